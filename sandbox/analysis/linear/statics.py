"""The forces on a scene at rest, and their slopes, found by differencing the solver's own force laws.

Vectors here run over the *free axes*: each axis of each slot that can move, and then the controllers' states.
"""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import count
from typing import Any

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import splu

from sandbox.analysis.joints import entry_rows, joint_matrix
from sandbox.errors import SceneError
from sandbox.physics.bundle import Floats, Ints
from sandbox.physics.frames import bare_frames
from sandbox.physics.measure import STORED
from sandbox.physics.preparation import nudge, survey
from sandbox.physics.rotations import rotated
from sandbox.physics.state import ANGLE, MUTE, TIME, State, copy_state
from sandbox.world.build import Build
from sandbox.world.model import twisted_bodies

STEP = 1e-4  # of each axis's scale: with a fourth-order rule, errors are near 1e-12
TURNS = ["angle_x", "angle_y", "angle_z"]
MOST_COUPLED_AXES = 2000  # where any body may act on any other


def slope(function: Callable[[float], Floats]) -> Floats:
    return (8 * (function(STEP) - function(-STEP)) - function(2 * STEP) + function(-2 * STEP)) / (12 * STEP)


@dataclass(frozen=True)
class Reading:
    """What a drive's value depends on."""

    time: bool
    motion: bool
    controllers: set[int]


class Statics:
    def __init__(self, build: Build) -> None:
        self.build, self.model = build, build.model
        world, bodies = build.world, build.model.bodies
        turning = np.flatnonzero(bodies.rotor >= 0)
        free = bodies.inverse_mass > 0
        free[len(bodies) + bodies.rotor[turning]] &= twisted_bodies(world)[turning, None]  # the rest never turn
        gains = [controller.keys[gain] for controller in world.controllers.values() for gain in ("ki", "kd")]
        free[len(bodies) + len(turning) :, :2] = self.observe(build.program(gains), build.start).reshape(-1, 2) != 0
        self.axes = np.flatnonzero(free)
        slots = self.axes // 3
        self.mechanical, self.slides = slots < len(bodies) + len(turning), slots < len(bodies)
        self.owners = np.concatenate([np.arange(len(bodies)), turning, np.zeros(len(world.controllers), int)])[slots]

        lengths = np.abs(np.concatenate([world.links.rest_length, self.model.rows.length, [world.size]]))
        self.scales = np.where(self.slides, lengths[lengths > 1e-3 * world.size].min(), 1.0)
        self.readings = [self._reading(drive) for drive in range(len(world.drives))]
        self.feedback = bool(world.controllers) or any(reading.motion for reading in self.readings)
        self._groups = self._independent_groups()

    def rest(self) -> State:
        """The starting pose, still, with the drives that only follow the clock switched off."""
        state = copy_state(self.model, self.build.start)
        state.motion[:] = 0
        state.orders[: len(self.readings), MUTE] = [reading.time and not reading.motion for reading in self.readings]
        return state

    def axis_names(self) -> tuple[list[str], list[str]]:
        """And their units."""
        bodies, turns = (
            self.build.world.names_in(self.build.world.bodies),
            ["angle"] * 3 if self.model.planar else TURNS,
        )
        axes = zip(self.owners[self.mechanical].tolist(), (self.axes % 3).tolist(), self.slides.tolist(), strict=False)
        names = [f"{bodies[body]}.{('xyz' if slides else turns)[axis]}" for body, axis, slides in axes]
        return names, np.where(self.slides[self.mechanical], "m", "rad").tolist()

    def observe(self, program: Any, state: State) -> Floats:
        return self.build.observe(program, bare_frames(state.values[None]))[0]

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
        model, work = self.model, self.build.work
        survey(model, state, work)
        total = work.force.copy()
        if multipliers is not None and len(multipliers):
            np.add.at(total, model.sparsity.entry_slot, work.current.jacobian * multipliers[entry_rows(model), None])
        return total.ravel()[self.axes]

    def joints(self, state: State) -> tuple[Any, Floats]:
        """J and the gaps."""
        survey(self.model, state, work := self.build.work)
        return joint_matrix(self.model, work.current.jacobian)[:, self.axes], work.gap.copy()

    def mass(self, state: State) -> Any:
        bodies = self.model.bodies
        blocks = np.tile(np.eye(3), (len(state.motion), 1, 1))
        blocks[: len(bodies)] *= bodies.mass[:, None, None]
        own_axes = rotated(state.turn[:, None, :ANGLE], np.eye(3)[None])
        blocks[len(bodies) :][: len(state.turn)] = np.einsum("rai,ra,raj->rij", own_axes, bodies.inertia, own_axes)
        rows = np.arange(len(blocks) + 1)
        return sparse.bsr_array((blocks, rows[:-1], rows)).tocsr()[self.axes][:, self.axes]

    def balance(self, state: State) -> tuple[Floats, Floats]:
        """The accelerations, and the joints' multipliers."""
        return constrained(self.mass(state), self.joints(state)[0])(self.forces(state), None)

    def stiffness(self, state: State, multipliers: Floats, as_velocity: bool = False) -> Any:
        """−∂force/∂position, the joints' geometric stiffness included; or −∂force/∂velocity."""
        size, parts = len(self.axes), [sparse.coo_array((len(self.axes),) * 2)]
        for members, rows, columns in self._groups:
            direction = np.zeros(size)
            direction[members] = self.scales[members] * (self.mechanical[members] | (not as_velocity))
            change = slope(lambda by, d=direction: self.forces(self.shifted(state, by * d, as_velocity), multipliers))  # type: ignore[misc]
            parts.append(sparse.coo_array((-change[rows] / self.scales[columns], (rows, columns)), (size, size)))
        rows, columns, values = (np.concatenate([getattr(p, name) for p in parts]) for name in ("row", "col", "data"))
        return sparse.csr_array((values[values != 0], (rows[values != 0], columns[values != 0])), (size, size))

    def _reading(self, drive: int) -> Reading:
        program = self.build.program(self.build.world.drive_values[3 * drive : 3 * drive + 3])
        starts, controllers = self.build.vocabulary.starts, self.model.drives.controllers
        stored = program.input_subject[program.input_kind == STORED, 0].astype(int)
        moving = (program.input_kind != STORED).any() or ((stored != TIME) & (stored < starts.orders)).any()
        states = (stored - starts.turn) // 3 + controllers
        return Reading(TIME in stored, bool(moving), set(states[(states >= 0) & (states < controllers)].tolist()))

    def _independent_groups(self) -> list[tuple[Ints, Ints, Ints]]:
        """Axes that can be moved at once, as no body feels two of them; and the matrix entries that this gives."""
        size, world = len(self.axes), self.build.world
        if size <= 24 or self.feedback or self.model.gravitation:
            if size > MOST_COUPLED_AXES:
                raise SceneError(f"with feedback or gravitation, a linear model can have {MOST_COUPLED_AXES} freedoms")
            return [(np.array([axis]), np.arange(size), np.full(size, axis)) for axis in range(size)]
        links, bodies = np.arange(len(world.links)), len(world.bodies)
        ties = np.concatenate(
            [links, links, len(links) + np.repeat(np.arange(len(world.joints)), world.joints.end_count)]
        )
        ends = np.concatenate([world.links.first.body, world.links.second.body, world.joint_points.body])
        tied = sparse.csr_array(
            (1.0 * ~world.bodies.fixed[ends], (ends, ties)), (bodies, len(links) + len(world.joints))
        )
        near = tied @ tied.T + sparse.eye_array(bodies)
        clashes, colors = (near @ near).tolil().rows, [-1] * bodies
        for body in world.moving.tolist():
            taken = {colors[other] for other in clashes[body]}
            colors[body] = next(color for color in count() if color not in taken)
        groups = 6 * np.array(colors)[self.owners] + self.axes % 3 + 3 * ~self.slides
        pattern = near.tocsr()[self.owners][:, self.owners].tocoo()
        found = []
        for group in np.unique(groups):
            entries = groups[pattern.col] == group
            found.append((np.flatnonzero(groups == group), pattern.row[entries], pattern.col[entries]))
        return found


def constrained(matrix: Any, joints: Any) -> Callable[[Floats, Floats | None], tuple[Floats, Floats]]:
    """Solves matrix·x = force + Jᵀλ with J·x = −gaps, for x and λ. A slight give lets joints be redundant."""
    size = matrix.shape[0]
    give = 1e-13 * (joints.multiply(joints) @ (1 / np.maximum(np.abs(matrix.diagonal()), 1e-100)))
    whole = sparse.block_array([[matrix, joints.T], [joints, sparse.diags_array(-np.where(give > 0, give, 1))]])
    factors = splu(whole.tocsc(), permc_spec="COLAMD" if joints.shape[0] else "MMD_AT_PLUS_A")

    def solve(force: Floats, gaps: Floats | None) -> tuple[Floats, Floats]:
        solution = factors.solve(np.concatenate([force, np.zeros(len(give)) if gaps is None else -gaps]))
        return solution[:size], -solution[size:]

    return solve
