"""Free-body diagrams as numbers: each force on each body, from its own law or multiplier."""

from dataclasses import dataclass, field

import numpy as np

from sandbox.analysis.joints import entry_rows, joint_matrix
from sandbox.physics import measure
from sandbox.physics.bundle import Floats, Ints
from sandbox.physics.contacts.store import FIRST, FIRST_ARM, LOAD, SECOND, SECOND_ARM, SHAPES, SOURCE
from sandbox.physics.frames import Frames
from sandbox.physics.state import GRIP, HELD, view_state
from sandbox.world.build import Build
from sandbox.world.components import Pairing
from sandbox.world.pose import Ends, Pose, pose_of
from sandbox.world.quantities import Meaning, Measurement

FIELD, LINK, JOINT, DRIVE, CONTACT, HAND, ACROSS, INERTIA = range(8)
MOST_BODIES = 300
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


@dataclass
class Diagram:
    """One body's. The loads sum to `mass_acceleration`."""

    body: int
    velocity: Floats
    acceleration: Floats
    mass_acceleration: Floats
    loads: list[Load] = field(default_factory=list)
    powers: dict[str, float] = field(default_factory=dict)  # W: what each rod of several bobs gives it
    summed: bool = False  # whether its joints' forces are known only together

    @property
    def inertial(self) -> Load:
        return Load(self.body, INERTIA, "−ma", np.zeros(3), -self.mass_acceleration)


class FreeBodies:
    def __init__(self, build: Build, bodies: Ints) -> None:
        world, model = build.world, build.model
        self.build, self.bodies = build, bodies[:MOST_BODIES]
        centres = Ends(self.bodies, np.zeros((len(self.bodies), 3)))
        weighed = centres[: len(centres) * bool(world.settings.gravity.any() or model.gravitation)]
        pushes = ~world.drives.is_torque
        groups = [
            (FIELD, np.full(len(weighed), -measure.GRAVITY), weighed),
            (FIELD, np.full(len(centres), -measure.DRAG), centres),
            (LINK, world.links.entity, model.links.first),
            (LINK, world.links.entity, model.links.second),
            (JOINT, np.repeat(world.joints.entity, world.joints.end_count), model.joints.ends),
            (DRIVE, world.drives.entity[pushes], model.drives.on[pushes]),
        ]
        found: dict[tuple[int, int], tuple[int, Floats]] = {}  # by body and source; a field's source is negative
        for kind, sources, ends in groups:
            for end in np.flatnonzero(np.isin(ends.body, self.bodies)).tolist():
                body, source = int(ends.body[end]), int(sources[end])
                if source != -measure.DRAG or model.bodies.drag[body]:
                    found.setdefault((body, source), (kind, ends.arm[end]))
        fields = {-measure.GRAVITY: "gravity", -measure.DRAG: "drag"}
        self._sources = [
            (body, kind, fields.get(source) or world.names[source]) for (body, source), (kind, _) in found.items()
        ]
        self._ends = Ends(np.array([body for body, _ in found]), np.array([arm for _, arm in found.values()]))

        vectors: list[Meaning] = [
            Measurement(-source, body, axis=axis)
            if source < 0
            else build.vocabulary.force(world.names[source], body, axis)
            for body, source in found
            for axis in range(3)
        ]
        for kind in (measure.ACCELERATION, measure.HAND):
            vectors += [Measurement(kind, body, axis=axis) for body in self.bodies.tolist() for axis in range(3)]
        self._program = build.program(vectors)

    def diagrams(self, frames: Frames) -> list[Diagram]:
        """At the first frame."""
        build, count = self.build, len(self._sources)
        state = view_state(build.model, frames.states[0])
        pose, values = pose_of(build.world, build.model, state), build.observe(self._program, frames[:1])
        forces, accelerations, pulls = np.split(np.nan_to_num(values).reshape(-1, 3), [count, count + len(self.bodies)])
        loose, masses = self._indeterminate(), build.model.bodies.mass
        diagrams = {
            body: Diagram(body, state.motion[body], acceleration, masses[body] * acceleration)
            for body, acceleration in zip(self.bodies.tolist(), accelerations, strict=True)
        }
        arms = pose.arms(self._ends.body, self._ends.arm)
        for (body, kind, name), arm, force in zip(self._sources, arms, forces, strict=True):
            diagrams[body].loads.append(Load(body, kind, name, arm, force, (name, body) in loose))
        for load in self._contacts(frames[:1].touches):
            diagrams[load.body].loads.append(load)
        if (held := int(state.ledger[HELD])) in diagrams:
            grip = pose.arms(np.array([held]), state.hand[None, GRIP])[0]
            diagrams[held].loads.append(Load(held, HAND, "hand", grip, pulls[list(diagrams).index(held)]))
        for diagram in diagrams.values():
            if frames.measured.size and np.isfinite(frames.measured[0, 0]):
                _lump_joints(diagram)
            self._split_rods(diagram, pose)
        return list(diagrams.values())

    def _contacts(self, touches: Floats) -> list[Load]:
        """One for each pair, where its points' forces balance."""
        world, loads = self.build.world, []
        for own, other, arm, sign in ((SECOND, FIRST, SECOND_ARM, 1), (FIRST, SECOND, FIRST_ARM, -1)):
            pairs: dict[tuple[int, int], list[Floats]] = {}
            for touch in touches[(touches[:, SOURCE] == SHAPES) & np.isin(touches[:, own], self.bodies)]:
                pairs.setdefault((int(touch[own]), int(touch[other])), []).append(touch)
            for (body, partner), points in pairs.items():
                forces, arms = (np.array(points)[:, column : column + 3] for column in (LOAD, arm))
                weights = np.linalg.norm(forces, axis=1) + 1e-300
                name = world.names[world.bodies.entity[partner]]
                loads.append(Load(body, CONTACT, name, weights @ arms / weights.sum(), sign * forces.sum(axis=0)))
        return loads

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
        owners = world.joints.entity[model.rows.joint[rows]].tolist()
        for entity, slot, force in zip(
            owners, model.sparsity.entry_slot.tolist(), linear.jacobian * stress[rows, None], strict=True
        ):
            sums[world.names[entity], slot] = sums.get((world.names[entity], slot), 0) + force
        return {pair for pair, force in sums.items() if np.abs(force).max() > 1e-6}

    def _split_rods(self, diagram: Diagram, pose: Pose) -> None:
        """A rod with only two ends has no force across it."""
        world, joints = self.build.world, self.build.model.joints
        for load in list(diagram.loads):
            joint = world.row(world.joints, load.name) if load.kind == JOINT else None
            if joint is not None and joints.kind[joint] == Pairing.STRUT and world.joints.end_count[joint] > 2:
                first, last = pose.points(joints.ends[joints.start[joint] : joints.start[joint] + 2])
                along = (last - first) * (load.force @ (last - first)) / np.sum((last - first) ** 2)
                diagram.powers[load.name] = float(load.force @ diagram.velocity)
                across = Load(
                    load.body, ACROSS, f"{load.name}, across", load.arm, load.force - along, load.indeterminate
                )
                load.name, load.force = f"{load.name}, along", along
                diagram.loads.append(across)


def _lump_joints(diagram: Diagram) -> None:
    """pymunk gives no direction for a joint's impulse, so a body's joints have what m·a leaves unexplained."""
    if joints := [load for load in diagram.loads if load.kind == JOINT]:
        diagram.loads = [load for load in diagram.loads if load.kind != JOINT]
        force = diagram.mass_acceleration - sum(load.force for load in diagram.loads)
        diagram.summed = len(joints) > 1
        name, arm = ("sum of joints", np.zeros(3)) if diagram.summed else (joints[0].name, joints[0].arm)
        diagram.loads.append(Load(diagram.body, JOINT, name, arm, force))
