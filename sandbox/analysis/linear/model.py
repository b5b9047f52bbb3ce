"""M·q̈ + C·q̇ + K·q = 0 about one equilibrium, with its modes, and the systems from an input to an output."""

from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any

import numpy as np
from scipy import linalg
from scipy.sparse.linalg import ArpackNoConvergence, LinearOperator, eigsh

from sandbox.analysis.linear.coordinates import minimal_coordinates
from sandbox.analysis.linear.modes import Mode, modes_of
from sandbox.analysis.linear.roots import NOISE, Roots, eigenvalues, rounded
from sandbox.analysis.linear.statics import STEP, Statics, constrained, slope
from sandbox.analysis.linear.system import System
from sandbox.physics.bundle import Floats
from sandbox.physics.program import Program
from sandbox.physics.state import MUTE, State, copy_state
from sandbox.world.controllers import STATES

MOST_COORDINATES, MOST_AXES = 400, 1500  # beyond these, the lowest modes stand for the whole
LOWEST_MODES, RESTARTS = 20, 30


@dataclass(frozen=True)
class Input:
    name: str
    row: int  # of the state's orders
    direction: Floats
    unit: str


class LinearModel:
    """`basis` has a column for each coordinate and then for each controller state, over the free axes."""

    def __init__(self, statics: Statics, state: State) -> None:
        self.statics, self.state, world = statics, state, statics.build.world
        self._multipliers, moving = statics.balance(state)[1], statics.mechanical
        self._slopes: dict[bytes, list[Any]] = {}
        self.truncated = moving.sum() > MOST_AXES or moving.sum() - len(statics.model.rows) > MOST_COORDINATES
        if self.truncated:
            shapes = self._lowest_modes()
            self.names, self.units = [f"mode{number + 1}" for number in range(shapes.shape[1])], [""] * shapes.shape[1]
        else:
            chosen, shapes = minimal_coordinates(statics, state)
            self.names, self.units = [each.name for each in chosen], [each.unit for each in chosen]
        self.size, self.basis = len(self.names), linalg.block_diag(shapes, np.eye((~moving).sum()))
        labels = [f"{name}.{part}" for name in world.controllers for part in (*STATES, "")]
        self.states = [*self.names, *(f"{name}_rate" for name in self.names)]
        self.states += [labels[axis - state.motion.size] for axis in statics.axes[~moving]]
        self._mass = self.basis.T @ (statics.mass(state) @ self.basis)
        self._mass = self._cleaned(self._mass)

    @cached_property
    def matrices(self) -> tuple[Floats, Floats, Floats]:
        """M, C and K. Feedback by expressions is in them; a PID, having states of its own, is only in the poles."""
        controlled = [drive for drive, reading in enumerate(self.statics.readings) if reading.controllers]
        stiffness, damping = self._projected(self.holding(controlled))
        return tuple(matrix[: self.size, : self.size] for matrix in (self._mass, damping, stiffness))  # type: ignore[return-value]

    @cached_property
    def poles(self) -> Roots:
        return eigenvalues(self._dynamics(self.state))

    @cached_property
    def modes(self) -> list[Mode]:
        return modes_of(*self.matrices)

    def holding(self, drives: list[int]) -> State:
        """The equilibrium with these drives frozen at their values there."""
        build, state = self.statics.build, copy_state(self.statics.model, self.state)
        for drive in drives:
            values = self.statics.observe(build.program(build.world.drive_values[3 * drive : 3 * drive + 3]), state)
            state.orders[drive, : MUTE + 1] = *values, 1
        return state

    def displaced(self, state: State, vector: Floats) -> State:
        """By a vector of the linear model's states."""
        statics, size = self.statics, self.size
        moved = statics.shifted(state, self.basis @ np.delete(vector, np.s_[size : 2 * size]))
        return statics.shifted(moved, self.basis[:, :size] @ vector[size : 2 * size], as_velocity=True)

    def system(self, state: State, source: Input, output: Program, name: str) -> System:
        statics, size = self.statics, self.size

        def driven(by: float) -> State:
            ordered = copy_state(statics.model, state)
            ordered.orders[source.row, :MUTE] += by / STEP * source.direction
            return ordered

        pushes = self.basis.T @ slope(lambda by: statics.forces(driven(by))) * STEP
        pushes[np.abs(pushes) < NOISE * np.abs(pushes).max()] = 0
        column = np.concatenate([np.zeros(size), np.linalg.solve(self._mass, pushes)])
        steps = 1 / np.abs(self.basis / statics.scales[:, None]).max(axis=0)
        steps = np.concatenate([steps[:size], steps])

        def observed(vector: Floats, by: float) -> Floats:
            return statics.observe(output, self.displaced(state, by * vector))

        changes = np.array([slope(partial(observed, vector))[0] for vector in np.diag(steps)])
        changes = np.append(changes, slope(lambda by: statics.observe(output, driven(by * STEP))))
        changes[np.abs(changes) < NOISE * max(np.abs(changes).max(), abs(statics.observe(output, state)[0]))] = 0
        row = rounded(changes / np.append(steps, 1))[None]
        return System(
            self._dynamics(state), rounded(column)[:, None], row[:, :-1], row[:, -1:], self.states, source.name, name
        )

    def _dynamics(self, state: State) -> Floats:
        size, (stiffness, damping) = self.size, self._projected(state)
        rates = -np.linalg.solve(self._mass, np.hstack([stiffness[:, :size], damping[:, :size], stiffness[:, size:]]))
        return np.vstack([np.eye(size, len(self.states), size), rates]) + 0.0

    def _sparse(self, state: State) -> list[Any]:
        if (key := state.orders.tobytes()) not in self._slopes:
            stiffness = self.statics.stiffness(state, self._multipliers)
            still = self.statics.model.conservative
            self._slopes[key] = [
                stiffness,
                0 * stiffness if still else self.statics.stiffness(state, np.zeros(0), True),
            ]
        return self._slopes[key]

    def _projected(self, state: State) -> list[Floats]:
        """Stiffness and damping."""
        mass = self.statics.mass(state).diagonal()
        return [
            self._cleaned(self.basis.T @ (matrix @ self.basis), np.abs(matrix.diagonal() / mass).max(initial=0))
            for matrix in self._sparse(state)
        ]

    def _cleaned(self, matrix: Floats, scale: float = 0.0) -> Floats:
        weights = np.sqrt(np.diag(self._mass))
        sizes = np.abs(matrix) / np.outer(weights, weights)
        return rounded(matrix * (sizes > NOISE / 10 * max(sizes.max(initial=0), scale)))

    def _lowest_modes(self) -> Floats:
        statics, moving = self.statics, self.statics.mechanical
        mass, stiffness = (m[moving][:, moving] for m in (statics.mass(self.state), self._sparse(self.state)[0]))
        stiffness, joints = (stiffness + stiffness.T) / 2, statics.joints(self.state)[0][:, moving]
        shift = 1e-9 * np.abs(stiffness.diagonal() / mass.diagonal()).max() or 1.0
        solve = constrained(stiffness + shift * mass, joints)
        inverse = LinearOperator(mass.shape, lambda force: solve(force, None)[0], dtype=float)
        seed = inverse @ np.random.default_rng(0).standard_normal(mass.shape[0])
        count = max(min(LOWEST_MODES, mass.shape[0] - joints.shape[0] - 2), 1)
        lowest = partial(eigsh, stiffness, count, mass, sigma=-shift, OPinv=inverse, v0=seed)
        try:
            shapes = lowest(tol=1e-10, maxiter=RESTARTS)[1]
        except ArpackNoConvergence:  # hundreds of modes all but tie, as in a floppy net, and any of them will do
            shapes = lowest(tol=1e-3)[1]
        return shapes / np.abs(shapes).max(axis=0)
