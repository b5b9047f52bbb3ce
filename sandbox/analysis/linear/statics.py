"""The forces on a scene that holds still, and their exact slopes.

Vectors here run over the *free axes*: each axis of each slot that can move, and then the controllers' states.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import splu

from sandbox.analysis.linear.slopes import Change, Slopes, Variables
from sandbox.analysis.mechanism.moment import Moment
from sandbox.analysis.mechanism.regime import Regime
from sandbox.formula.derivatives import loads, rate
from sandbox.formula.graph import ONE, ZERO, Node, leaves
from sandbox.formula.laws import Account, Acts, Term
from sandbox.formula.leaves import CONSTANT, Body, Sum, Taken
from sandbox.physics.bundle import Floats, Ints
from sandbox.physics.preparation import nudge
from sandbox.physics.rotations import rotated
from sandbox.physics.state import ANGLE, MUTE, State, copy_state
from sandbox.world.body_quantities import spin_momentum

TURNS = ["angle_x", "angle_y", "angle_z"]
LEAST_GYRATION = 1e-3  # of the scene's size: while a pose is sought, a point mass is taken to be as wide as this
ROUNDING = 1e-14  # of the sizes of the terms of a sum: what is left where they ought to cancel


@dataclass(frozen=True)
class Reading:
    """What a drive's value depends on."""

    value: list[Node]
    time: bool
    motion: bool
    controllers: set[int]


class Stack:
    """Formulas whose copies each add to one entry of a vector. An entry of −1 is none."""

    def __init__(self, variables: Variables, size: int, parts: Iterable[tuple[int, list[tuple[Ints, Node]]]]) -> None:
        self.size = size
        self._parts = [
            (np.array([np.broadcast_to(at, count) for at, _ in own]), Slopes(variables, [n for _, n in own], count))
            for count, own in parts
            if own and count
        ]

    def values(self, moment: Moment) -> Floats:
        total = np.zeros(self.size + 1)
        for places, part in self._parts:
            np.add.at(total, places, moment.values(part.nodes, part.count))
        return total[:-1]

    def slopes(self, moment: Moment, widths: list[int]) -> list[Any]:
        """A sparse matrix for each Change."""
        found: list[list[Any]] = [[np.zeros((3, 0))] for _ in Change]
        for places, part in self._parts:
            for change, columns, slopes in part.at(moment):
                rows, columns, _ = np.broadcast_arrays(places[:, None], columns, slopes)
                kept = (rows >= 0) & (columns >= 0) & (slopes != 0)
                found[change].append([rows[kept], columns[kept], slopes[kept]])
        return [_summed(np.hstack(each), (self.size, width)) for each, width in zip(found, widths, strict=True)]


def _summed(entries: Floats, shape: tuple[int, int]) -> Any:
    """An entry whose terms cancel is exactly 0."""
    places, which = np.unique(entries[0].astype(int) * shape[1] + entries[1].astype(int), return_inverse=True)
    total, bound = (np.bincount(which, values) for values in (entries[2], np.abs(entries[2])))
    kept = ~(np.abs(total) <= ROUNDING * bound)
    rows, columns = np.divmod(places[kept], max(shape[1], 1))
    return sparse.csr_array((total[kept], columns, np.searchsorted(rows, np.arange(shape[0] + 1))), shape, float)


class Statics:
    def __init__(self, regime: Regime) -> None:
        self.regime, self.build, self.model = regime, regime.build, regime.build.model
        world, bodies = self.build.world, self.model.bodies
        turning = np.flatnonzero(bodies.rotor >= 0)
        twisted = regime.twisted | (world.bodies.spin.any(axis=1) & (not self.model.planar))
        free = bodies.inverse_mass > 0
        free[len(bodies) + bodies.rotor[turning]] &= twisted[turning, None]  # the rest never turn
        given = np.concatenate(
            [world.bodies.given, world.bodies.given[turning], np.zeros(len(world.controllers), bool)]
        )
        self.given_axes = np.flatnonzero((bodies.inverse_mass > 0) & given[:, None])
        free[given] = False
        here = world.present[world.bodies.entity]
        free[: len(bodies) + len(turning)] &= np.append(here, here[turning])[:, None]
        gains = [each.keys[gain] for each in world.controllers.values() for gain in ("ki", "kd")]
        gains_now = Moment(self.build, self.build.start).values(map(self.build.formula, gains))
        free[len(bodies) + len(turning) :, :2] = gains_now.reshape(-1, 2) != 0
        self.axes = np.flatnonzero(free)
        slots = self.axes // 3
        self.mechanical, self.slides = slots < len(bodies) + len(turning), slots < len(bodies)
        self.owners = np.concatenate([np.arange(len(bodies)), turning, np.zeros(len(world.controllers), int)])[slots]
        self.scales = np.where(self.slides, world.size, 1.0)
        self.readings = [self._reading(entity) for entity in world.drives.entity]
        self.feedback = bool(world.controllers) or any(reading.motion for reading in self.readings)

        self.rows: dict[Any, Ints] = {}  # of each copy of each law that is held, or −1
        self.row_count = 0
        for law, held in regime.held.items():
            self.rows[law] = np.where(held, self.row_count + np.cumsum(held) - 1, -1)
            self.row_count += int(held.sum())
        terms = list(regime.terms)
        if not self.model.planar and world.bodies.spin.any():
            rotor = Body(turning, 3)
            pairs = zip(rotor.spin, spin_momentum(rotor), strict=True)
            terms.append(Term(turning, [Acts(spin, -rate(part), Account.STORED) for spin, part in pairs]))
        self.variables = variables = Variables(self.build, terms, self.rows)
        self._forces = Stack(variables, free.size, ((len(t), list(variables.entries(t.loads))) for t in terms))
        gaps = {law: getattr(law, "measure", None) or getattr(law, "gap", ZERO) for law in self.rows}
        self._gaps, self.rates = (
            Stack(variables, self.row_count, ((len(rows), [(rows, of(law))]) for law, rows in self.rows.items()))
            for of in (gaps.__getitem__, lambda law: law.rate)
        )
        self.biases = Stack(
            variables, self.row_count, ((len(rows), [(rows, rate(law.rate))]) for law, rows in self.rows.items())
        )
        self._jacobian = [(rows, list(variables.entries(loads([(law.rate, ONE)])))) for law, rows in self.rows.items()]

    def rest(self) -> State:
        """The starting pose, still, with the drives that only follow the clock switched off."""
        state = copy_state(self.model, self.build.start)
        state.motion[:] = 0
        state.orders[: len(self.readings), MUTE] = [reading.time and not reading.motion for reading in self.readings]
        return state

    def axis_names(self) -> tuple[list[str], list[str]]:
        """And their units."""
        bodies = self.build.world.names_in(self.build.world.bodies)
        turns = ["angle"] * 3 if self.model.planar else TURNS
        axes = zip(self.owners[self.mechanical].tolist(), (self.axes % 3).tolist(), self.slides.tolist(), strict=False)
        names = [f"{bodies[body]}.{('xyz' if slides else turns)[axis]}" for body, axis, slides in axes]
        return names, np.where(self.slides[self.mechanical], "m", "rad").tolist()

    def moment(self, state: State, multipliers: Floats | None = None) -> Moment:
        if multipliers is None:
            return Moment(self.build, state)
        padded = np.append(multipliers, 0.0)
        return Moment(self.build, state, {law: padded[rows] for law, rows in self.rows.items()})

    def shifted(self, state: State, by: Floats, as_velocity: bool = False) -> State:
        moved, shift = copy_state(self.model, state), np.zeros_like(state.motion)
        shift.flat[self.axes] = by
        if as_velocity:
            moved.motion[:] += shift
        else:
            nudge(self.model, moved, shift)
            moved.motion.flat[self.axes[~self.mechanical]] += by[~self.mechanical]
        return moved

    def forces(self, state: State, multipliers: Floats | None = None) -> Floats:
        """The applied forces, with those of the joints at these multipliers; for a controller, its rates."""
        return self._forces.values(self.moment(state, multipliers))[self.axes]

    def joints(self, state: State, columns: Ints | None = None) -> tuple[Any, Floats]:
        """J, by default over the free axes; and the gaps."""
        moment, parts, columns = self.moment(state), [np.zeros((3, 0))], self.axes if columns is None else columns
        column_of = np.full(state.motion.size + 1, -1)  # the last is for an axis of −1
        column_of[columns] = np.arange(len(columns))
        for rows, entries in self._jacobian:
            for (axes, _), values in zip(entries, moment.values([n for _, n in entries], len(rows)), strict=True):
                parts.append(np.array(np.broadcast_arrays(rows, column_of[axes], values)))
        found = np.hstack(parts)
        return _summed(found[:, (found[:2] >= 0).all(axis=0)], (self.row_count, len(columns))), self._gaps.values(
            moment
        )

    def mass(self, state: State, exact: bool = False) -> Any:
        if exact or (len(state.orientation) and not self.model.planar):
            return self._mass_at(state, exact)
        return self._constant_mass

    @cached_property
    def _constant_mass(self) -> Any:
        return self._mass_at(self.build.start, exact=False)

    def _mass_at(self, state: State, exact: bool) -> Any:
        bodies, inertia = self.model.bodies, self.model.bodies.inertia
        if not exact:
            inertia = np.maximum(
                inertia, bodies.mass[bodies.rotor >= 0, None] * (LEAST_GYRATION * self.model.size) ** 2
            )
        blocks = np.tile(np.eye(3), (len(state.motion), 1, 1))
        blocks[: len(bodies)] *= bodies.mass[:, None, None]
        own_axes = rotated(state.orientation[:, None, :ANGLE], np.eye(3)[None])
        blocks[len(bodies) :][: len(state.orientation)] = np.einsum("rai,ra,raj->rij", own_axes, inertia, own_axes)
        rows = np.arange(len(blocks) + 1)
        return sparse.bsr_array((blocks, rows[:-1], rows)).tocsr()[self.axes][:, self.axes]

    def balance(self, state: State) -> tuple[Floats, Floats]:
        """The way that it would start to move, and the joints' multipliers."""
        return constrained(self.mass(state), self.joints(state)[0])(self.forces(state), None)

    def slopes(
        self, state: State, multipliers: Floats, stack: Stack | None = None, with_given: bool = False
    ) -> list[Any]:
        """By Change; by default those of the forces. A controller's states count as part of the pose."""
        widths = [state.motion.size] * 3 + [self.row_count, state.orders.size]
        found = (stack or self._forces).slopes(self.moment(state, multipliers), widths)
        pose, motion, acceleration, *others = found if stack else [matrix[self.axes] for matrix in found]
        axes = np.append(self.axes, self.given_axes) if with_given else self.axes
        is_state = np.isin(axes, self.axes[~self.mechanical])
        states, moving, motion = (
            sparse.diags_array(1.0 * is_state),
            sparse.diags_array(1.0 * ~is_state),
            motion[:, axes],
        )
        return [pose[:, axes] + motion @ states, motion @ moving, acceleration[:, axes], *others]

    def stiffness(self, state: State, multipliers: Floats) -> Any:
        """−∂force/∂position, the joints' geometric stiffness included."""
        return -self.slopes(state, multipliers)[Change.POSE]

    def _reading(self, entity: int) -> Reading:
        element, copy = self.build.world.element(entity)
        value = Taken(np.searchsorted(element.copies, [copy])).nodes(element.value)
        found = list(leaves(value))
        for leaf in found:
            found += leaves(node for _, node in leaf.owner.parts) if isinstance(leaf.owner, Sum) else []
        read, count = {leaf.operation for leaf in found} - CONSTANT, len(self.build.world.controllers)
        states = (leaf.owner.rows + count for leaf in found if getattr(leaf.owner, "is_controller", False))
        return Reading(value, "time" in read, bool(read - {"time"}), {int(row) for rows in states for row in rows})


class _Entries(NamedTuple):
    """Of a sparse matrix. SciPy's own conversion checks them, which takes longer than a small solve."""

    row: Ints
    col: Ints
    data: Floats

    @classmethod
    def of(cls, matrix: Any) -> "_Entries":
        matrix = matrix.tocsr()
        return cls(np.repeat(np.arange(matrix.shape[0]), np.diff(matrix.indptr)), matrix.indices, matrix.data)


def constrained(matrix: Any, joints: Any) -> Callable[[Floats, Floats | None], tuple[Floats, Floats]]:
    """Solves matrix·x = force + Jᵀλ with J·x = −gaps, for x and λ. A slight give lets joints be redundant."""
    size, count = matrix.shape[0], joints.shape[0]
    diagonal, matrix, joints = np.maximum(np.abs(matrix.diagonal()), 1e-100), _Entries.of(matrix), _Entries.of(joints)
    give = 1e-13 * np.bincount(joints.row, joints.data**2 / diagonal[joints.col], count)
    rows = size + np.arange(count)
    places = (
        np.concatenate([matrix.row, joints.col, size + joints.row, rows]),
        np.concatenate([matrix.col, size + joints.row, joints.col, rows]),
    )
    entries = np.concatenate([matrix.data, joints.data, joints.data, -np.where(give > 0, give, 1)])
    factors = splu(
        sparse.csc_array((entries, places), (size + len(give),) * 2), permc_spec="COLAMD" if count else "MMD_AT_PLUS_A"
    )

    def solve(force: Floats, gaps: Floats | None) -> tuple[Floats, Floats]:
        known = np.concatenate([force, np.zeros(len(give)) if gaps is None else -gaps])
        solution = factors.solve(known)
        if len(give):  # again, to take the give back
            solution = factors.solve(known - np.concatenate([np.zeros(size), give * solution[size:]]))
        return solution[:size], -solution[size:]

    return solve
