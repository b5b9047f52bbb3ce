"""Free-body diagrams as numbers: each force on each body, from its own law or multiplier."""

from dataclasses import dataclass, field

import numpy as np

from sandbox.analysis.joints import entry_rows, joint_matrix
from sandbox.formula.graph import leaves
from sandbox.formula.laws import Pairs, Reacts, Term
from sandbox.formula.leaves import Body, Taken, derived
from sandbox.language import phrase, tr
from sandbox.physics.bundle import Floats, Ints
from sandbox.physics.frames import Frames
from sandbox.physics.model import HAND_FORCE
from sandbox.physics.state import GRAB_POINT, HELD, view_state
from sandbox.physics.touches import FIRST, FIRST_ARM, LOAD, NORMAL, SECOND, SECOND_ARM, SHAPES, SOURCE
from sandbox.world.build import Build
from sandbox.world.changing_mass import mass_of
from sandbox.world.components import Pairing, Points
from sandbox.world.fields import FIELDS
from sandbox.world.pose import Pose, pose_of
from sandbox.world.programs import Block
from sandbox.world.quantities import MEASURED
from sandbox.world.world import World

FIELD, LINK, JOINT, DRIVE, CONTACT, HAND, ACROSS, INERTIA = range(8)
MOST_BODIES = 300
MOST_LOADS = 12  # of contacts on one body, and of other forces: a packed ball has so many neighbours
MOST_ROWS = 300  # of joints, up to which the redundant ones are told from the rest
REDUNDANT = 1e-7


@dataclass
class Load:
    body: int
    kind: int
    name: str
    arm: Floats  # from the centre of mass, in world axes
    force: Floats
    indeterminate: bool = False
    normal: Floats | None = None  # that part of a contact's force; the rest is friction


@dataclass
class Diagram:
    """One body's. The loads sum to `mass_acceleration`."""

    body: int
    velocity: Floats
    acceleration: Floats
    mass_acceleration: Floats
    mass: float
    loads: list[Load] = field(default_factory=list)
    powers: dict[str, float] = field(default_factory=dict)  # W: what each rod of several bobs gives it
    summed: bool = False  # whether its joints' forces are known only together

    @property
    def inertial(self) -> Load:
        return Load(self.body, INERTIA, "−ma", np.zeros(3), -self.mass_acceleration)


class FreeBodies:
    def __init__(self, build: Build, bodies: Ints) -> None:
        world = build.world
        self.build, self.bodies = build, bodies[:MOST_BODIES]
        blocks, parts = list[Block](), [np.zeros((0, 6))]
        for each in world.terms:
            term = each.term(self.bodies) if isinstance(each, Pairs) else each
            for role, load in term.loads.items():
                rows = np.broadcast_to(role.rows, len(term))
                copies = np.flatnonzero(np.isin(rows, self.bodies) & (not role.is_controller))
                if len(copies) and not all(part.equals(0) for part in load.force):
                    blocks.append((len(copies), Taken(copies).nodes(load.force)))
                    labels = rows, _kinds(world, term), term.entity
                    parts.append(np.column_stack([*labels, _arms(term, role)])[copies])
        table = np.vstack(parts)
        sources, first, self._source = np.unique(table[:, :3].astype(int), True, True, axis=0)
        # A source that pulls at several points of one body is drawn at its centre.
        scattered = np.bincount(self._source, (table[:, 3:] != table[first[self._source], 3:]).any(axis=1)) > 0
        arms = table[first, 3:] * ~scattered[:, None]
        fields = {entity: name for name, entity in FIELDS.items()}
        self._sources = [(body, kind, fields.get(by) or world.names[by]) for body, kind, by in sources.tolist()]
        self._ends = build.ends(Points(sources[:, 0], world.bodies.position[sources[:, 0]] + arms))
        own = Body(self.bodies, world.settings.dimensions)
        blocks.append((len(self.bodies), [*own.acceleration, *[mass_of(world, own)] * 3]))
        blocks += [(1, [derived(MEASURED, HAND_FORCE + axis) for axis in range(3)])]
        self._program = build.compiled.program(block for block in blocks if block[0])

    def diagrams(self, frames: Frames) -> list[Diagram]:
        """At the first frame."""
        build = self.build
        state = view_state(build.model, frames.states[0])
        pose, values = pose_of(build.world, build.model, state), build.observe(self._program, frames[:1])
        shares, accelerations, (pull,) = np.split(np.nan_to_num(values).reshape(-1, 3), [len(self._source), -1])
        forces = np.column_stack([np.bincount(self._source, part) for part in shares.T])
        loose = self._indeterminate()
        diagrams = {
            body: Diagram(body, state.motion[body], acceleration, mass * acceleration, float(mass[0]))
            for body, (acceleration, mass) in zip(self.bodies.tolist(), accelerations.reshape(-1, 2, 3), strict=True)
        }
        arms = pose.arms(self._ends.body, self._ends.arm)
        kept, others = _largest(self._ends.body, forces, phrase("{count} other forces"))
        for index in kept.tolist():
            body, kind, name = self._sources[index]
            diagrams[body].loads.append(Load(body, kind, name, arms[index], forces[index], (name, body) in loose))
        for load in (*others, *self._contacts(frames[:1].touches)):
            diagrams[load.body].loads.append(load)
        if (held := int(state.ledger[HELD])) in diagrams:
            grip = pose.arms(np.array([held]), state.hand[None, GRAB_POINT])[0]
            diagrams[held].loads.append(Load(held, HAND, "hand", grip, pull))
        for diagram in diagrams.values():
            if frames.measured.size and np.isfinite(frames.measured[0, 0]):
                _lump_joints(diagram)
            self._split_rods(diagram, pose)
        return list(diagrams.values())

    def _contacts(self, touches: Floats) -> list[Load]:
        """One for each pair, where its points' forces balance."""
        world, sides = self.build.world, []
        for own, other, arm, sign in ((SECOND, FIRST, SECOND_ARM, 1), (FIRST, SECOND, FIRST_ARM, -1)):
            points = touches[(touches[:, SOURCE] == SHAPES) & np.isin(touches[:, own], self.bodies)]
            keys = (points[:, own] * len(world.bodies) + points[:, other]).astype(int)
            _, first, pair = np.unique(keys, return_index=True, return_inverse=True)
            forces, arms, normals = (points[:, column : column + 3] for column in (LOAD, arm, NORMAL))
            weights = np.linalg.norm(forces, axis=1, keepdims=True) + 1e-300
            pressing = (forces * normals).sum(axis=1, keepdims=True) * normals
            parts = np.hstack([sign * forces, sign * pressing, weights * arms, weights])
            sums = np.column_stack([np.bincount(pair, part) for part in parts.T])
            sides.append(np.hstack([points[first][:, [own, other]], sums])[np.argsort(first)])
        pairs, wholes, normals, moments, totals = np.split(np.vstack(sides), [2, 5, 8, 11], axis=1)
        (bodies, partners), arms = pairs.astype(int).T, moments / totals
        kept, others = _largest(bodies, wholes, phrase("{count} other contacts"))
        names = world.names_in(world.bodies[partners[kept]])
        return [
            Load(int(bodies[index]), CONTACT, name, arms[index], wholes[index], normal=normals[index])
            for index, name in zip(kept.tolist(), names, strict=True)
        ] + others

    def _indeterminate(self) -> set[tuple[str, int]]:
        """The joints and bodies between which a force can be added without changing any motion."""
        world, model, linear = self.build.world, self.build.model, self.build.work.current
        if not len(model.rows) or linear.weakest[0] > REDUNDANT:
            return set()
        if len(model.rows) > MOST_ROWS:
            return {(name, body) for body, kind, name in self._sources if kind == JOINT}
        matrix, stress = (
            joint_matrix(model, linear.jacobian).toarray(),
            np.random.default_rng(0).random(len(model.rows)),
        )
        stress -= matrix @ np.linalg.lstsq(matrix, stress, rcond=1e-8)[0]
        rows, sums = entry_rows(model), dict[tuple[str, int], Floats]()
        owners = model.rows.entity[rows].tolist()
        for entity, slot, force in zip(
            owners, model.sparsity.entry_slot.tolist(), linear.jacobian * stress[rows, None], strict=True
        ):
            sums[world.names[entity], slot] = sums.get((world.names[entity], slot), 0) + force
        return {pair for pair, force in sums.items() if np.abs(force).max() > 1e-6}

    def _split_rods(self, diagram: Diagram, pose: Pose) -> None:
        """A rod with only two ends has no force across it."""
        world, joints = self.build.world, self.build.world.joints
        for load in list(diagram.loads):
            joint = world.row(world.joints, load.name) if load.kind == JOINT else None
            if joint is not None and joints.kind[joint] == Pairing.STRUT and joints.end_count[joint] > 2:
                start = world.joint_start[joint]
                first, last = pose.points(self.build.ends(world.joint_points[start : start + 2]))
                along = (last - first) * (load.force @ (last - first)) / np.sum((last - first) ** 2)
                diagram.powers[load.name] = float(load.force @ diagram.velocity)
                across = Load(
                    load.body,
                    ACROSS,
                    tr("{name}, across", name=load.name),
                    load.arm,
                    load.force - along,
                    load.indeterminate,
                )
                load.name, load.force = tr("{name}, along", name=load.name), along
                diagram.loads.append(across)


def _largest(bodies: Ints, forces: Floats, rest: str) -> tuple[Ints, list[Load]]:
    """Which forces are shown one by one; and for each body that has more, the sum of the rest under that name."""
    sizes = np.round(8 * np.log2(np.linalg.norm(forces, axis=1) + 1e-300))  # roughly, or equal ones would flicker
    order = np.lexsort((-sizes, bodies))
    is_kept = np.arange(len(order)) - np.searchsorted(bodies[order], bodies[order]) < MOST_LOADS
    left = order[~is_kept]
    crowded, first, counts = np.unique(bodies[left], return_index=True, return_counts=True)
    sums = zip(crowded.tolist(), counts.tolist(), np.add.reduceat(forces[left], first), strict=True)
    return np.sort(order[is_kept]), [
        Load(body, FIELD, tr(rest, count=count), np.zeros(3), force) for body, count, force in sums
    ]


def _kinds(world: World, term: Term) -> Ints:
    """Of arrow, for each copy."""
    tables = [np.isin(term.entity, table.entity) for table in (world.drives, world.links)]
    return np.select(tables, [DRIVE, LINK], JOINT if term.of_kind(Reacts) else FIELD)


def _arms(term: Term, role: Body) -> Floats:
    """To the one point of a body that a term's laws read, as it starts; otherwise to its centre."""
    owners = {leaf.owner for leaf in leaves(law.rate for law in term.laws) if leaf.operation == "carried"}
    arms = [owner.vectors for owner in owners if owner.is_arm and owner.body is role]
    return np.broadcast_to(arms[0] if len(arms) == 1 else 0.0, (len(term), 3))


def _lump_joints(diagram: Diagram) -> None:
    """pymunk gives no direction for a joint's impulse, so a body's joints have what m·a leaves unexplained."""
    if joints := [load for load in diagram.loads if load.kind == JOINT]:
        diagram.loads = [load for load in diagram.loads if load.kind != JOINT]
        force = diagram.mass_acceleration - sum(load.force for load in diagram.loads)
        diagram.summed = len(joints) > 1
        name, arm = (tr("sum of joints"), np.zeros(3)) if diagram.summed else (joints[0].name, joints[0].arm)
        diagram.loads.append(Load(diagram.body, JOINT, name, arm, force))
