"""M·q̈ + C·q̇ + K·q = 0 about one equilibrium, with its modes, and the systems from an input to an output."""

from functools import cached_property, partial
from typing import Any

import numpy as np
from scipy import linalg, sparse
from scipy.sparse.linalg import ArpackNoConvergence, LinearOperator, eigsh

from sandbox.analysis.linear.coordinates import minimal_coordinates
from sandbox.analysis.linear.modes import Mode, modes_of
from sandbox.analysis.linear.roots import Roots, Spectrum, rounded, spectrum_of
from sandbox.analysis.linear.statics import ROUNDING, Statics, constrained
from sandbox.physics.bundle import Floats
from sandbox.physics.state import MUTE, State, copy_state

STATES = ("integral", "lagged", "")  # of a controller, by axis
MOST_COORDINATES, MOST_AXES = 400, 1500  # beyond these, the lowest modes stand for the whole
LOWEST_MODES, RESTARTS = 20, 30
ARNOLDI = 1e-10  # the error of those modes
TRACE = 2e-15  # of a body's greatest stiffness: a few roundings


class LinearModel:
    """`basis` has a column for each coordinate and then for each controller state, over the free axes.

    Where a body spins, its coordinates turn its axis, and `precession` gives the change of spin that comes of that.
    """

    def __init__(self, statics: Statics, state: State) -> None:
        self.statics, self.state, world = statics, state, statics.build.world
        self.multipliers, moving = statics.balance(state)[1], statics.mechanical
        self._slopes: dict[bytes, list[Any]] = {}
        self.truncated = moving.sum() > MOST_AXES or moving.sum() - statics.row_count > MOST_COORDINATES
        if self.truncated:
            shapes = self._lowest_modes()
            self.names, self.units = [f"mode{number + 1}" for number in range(shapes.shape[1])], [""] * shapes.shape[1]
        else:
            chosen, shapes = minimal_coordinates(statics, state)
            self.names, self.units = [each.name for each in chosen], [each.unit for each in chosen]
        self.size, self.basis = len(self.names), linalg.block_diag(shapes, np.eye((~moving).sum()))
        labels = [f"{name}.{part}" for name in world.controllers for part in STATES]
        self.states = [*self.names, *(f"{name}_rate" for name in self.names)]
        self.states += [labels[axis - state.motion.size] for axis in statics.axes[~moving]]
        self.masses, self.precession = statics.mass(state, exact=True), self._precession()
        self.mass = product(self.basis.T, self.masses @ self.basis)

    @cached_property
    def matrices(self) -> tuple[Floats, Floats, Floats]:
        """M, C and K. Feedback by expressions is in them; a PID, having states of its own, is only in the poles."""
        return tuple(map(rounded, self._plant))  # type: ignore[return-value]

    @cached_property
    def _plant(self) -> list[Floats]:
        controlled = [drive for drive, reading in enumerate(self.statics.readings) if reading.controllers]
        stiffness, damping = self.resistance(self.holding(controlled))
        return [matrix[: self.size, : self.size] for matrix in (self.mass, damping, stiffness)]

    @cached_property
    def poles(self) -> Roots:
        return self._spectrum[0]

    @cached_property
    def _spectrum(self) -> Spectrum:
        return spectrum_of(self.dynamics(*self.resistance(self.state)), self.size)

    @cached_property
    def modes(self) -> list[Mode]:
        mass, damping, stiffness = self._plant
        dynamics, has_controllers = self.dynamics(stiffness, damping), bool(self.statics.build.world.controllers)
        spectrum = spectrum_of(dynamics, self.size) if has_controllers else self._spectrum
        return modes_of(mass, damping, stiffness, dynamics, spectrum)

    def holding(self, drives: list[int]) -> State:
        """The equilibrium with these drives frozen at their values there."""
        state, moment = copy_state(self.statics.model, self.state), self.statics.moment(self.state)
        for drive in drives:
            state.orders[drive, : MUTE + 1] = *moment.values(self.statics.readings[drive].value)[:, 0], 1
        return state

    def displaced(self, state: State, vector: Floats) -> State:
        """By a vector of the linear model's states."""
        statics, size = self.statics, self.size
        moved = statics.shifted(state, self.basis @ np.delete(vector, np.s_[size : 2 * size]))
        return statics.shifted(moved, self.basis[:, :size] @ vector[size : 2 * size], as_velocity=True)

    def resistance(self, state: State) -> list[Floats]:
        """Stiffness and damping."""
        pose, motion, *_ = self._sparse(state)
        return [
            self._projected(-pose, -motion @ self.precession),
            self._projected(-motion, self.masses @ self.precession),
        ]

    def dynamics(self, stiffness: Floats, damping: Floats) -> Floats:
        size, count = self.size, len(stiffness)
        resisting = np.hstack([stiffness[:, :size], damping[:, :size], stiffness[:, size:]])
        rates = product(linalg.inv(self.mass[:count, :count]), -resisting)
        return np.vstack([np.eye(size, size + count, size), rates])

    def _sparse(self, state: State) -> list[Any]:
        if (key := state.orders.tobytes()) not in self._slopes:
            self._slopes[key] = self.statics.slopes(state, self.multipliers)
        return self._slopes[key]

    @cached_property
    def _doubt(self) -> float:
        """Of the equilibrium, as a share of the scene's size."""
        statics = self.statics
        unmet = np.abs(statics.forces(self.state, self.multipliers) * statics.scales)[statics.mechanical].max()
        stiffest = (abs(self._sparse(self.state)[0]).diagonal() * statics.scales**2)[statics.mechanical].max()
        return min(20 * float(unmet / stiffest), 1e-9) if stiffest else 0.0

    def _precession(self) -> Any:
        statics, spins = self.statics, self.state.motion.copy()
        spins[: len(self.state.position)] = spins[len(self.state.position) + len(self.state.orientation) :] = 0
        rows = np.arange(len(spins) + 1)
        blocks = np.cross(spins[:, None], np.eye(3))
        return sparse.bsr_array((blocks, rows[:-1], rows)).tocsr()[statics.axes][:, statics.axes]

    def _projected(self, first: Any, second: Any) -> Floats:
        """Of their sum, less the trace of stiffness that rounding gives a body in every direction."""
        statics, basis, sizes = self.statics, self.basis, abs(first) + abs(second)
        total, bound = basis.T @ ((first + second) @ basis), np.abs(basis.T) @ (sizes @ np.abs(basis))
        by_body = np.zeros(len(statics.build.world.bodies))
        np.maximum.at(
            by_body, statics.owners, sizes.diagonal() * (statics.scales / statics.model.size) ** 2 * statics.mechanical
        )
        weights = np.abs(basis.T) * (by_body[statics.owners] * (statics.model.size / statics.scales) ** 2) ** 0.5
        trace = weights.max(axis=1, initial=0) * (np.arange(len(total)) < self.size)
        floor = (ARNOLDI if self.truncated else ROUNDING) * bound + (TRACE + self._doubt) * np.outer(trace, trace)
        return total * (np.abs(total) > floor) + 0.0

    def _lowest_modes(self) -> Floats:
        statics, moving = self.statics, self.statics.mechanical
        mass, stiffness = (
            m[moving][:, moving] for m in (statics.mass(self.state, exact=True), -self._sparse(self.state)[0])
        )
        stiffness, joints = (stiffness + stiffness.T) / 2, statics.joints(self.state)[0][:, moving]
        shift = 1e-9 * np.abs(stiffness.diagonal() / mass.diagonal()).max() or 1.0
        solve = constrained(stiffness + shift * mass, joints)
        inverse = LinearOperator(mass.shape, lambda force: solve(force, None)[0], dtype=float)
        seed = inverse @ np.random.default_rng(0).standard_normal(mass.shape[0])
        count = max(min(LOWEST_MODES, mass.shape[0] - joints.shape[0] - 2), 1)
        lowest = partial(eigsh, stiffness, count, mass, sigma=-shift, OPinv=inverse, v0=seed)
        try:
            shapes = lowest(tol=ARNOLDI, maxiter=RESTARTS)[1]
        except ArpackNoConvergence:  # hundreds of modes all but tie, as in a floppy net, and any of them will do
            shapes = lowest(tol=1e-3)[1]
        return shapes / np.abs(shapes).max(axis=0)


def product(first: Any, second: Floats) -> Floats:
    """Terms that cancel leave exactly 0."""
    total = first @ second
    return np.where(np.abs(total) <= ROUNDING * (abs(first) @ np.abs(second)), 0.0, total)
