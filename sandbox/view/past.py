"""Where the bodies have been, from a solver run's history: for strobe images and photogates."""

from dataclasses import dataclass

import numpy as np

from sandbox.physics.bundle import Floats
from sandbox.physics.rotations import composed, quaternions_of
from sandbox.session.loop import Loop
from sandbox.session.solver_run import SolverRun
from sandbox.world.pose import Pose


@dataclass(frozen=True)
class Passage:
    time: float
    body: int
    speed: float


class Past:
    """Over the span that plots show. It has every moving body of a small scene, and else those with trails."""

    def __init__(self, loop: Loop, solver_run: SolverRun) -> None:
        watchlist, samples = loop.watchlist, loop.recent(solver_run)
        self.bodies, self._start, self.times = watchlist.posed, loop.build.world.bodies, samples[0]
        self._places = samples[watchlist.trail_start :][: 3 * len(self.bodies)].T.reshape(len(self.times), -1, 3)
        self._orientations = samples[watchlist.orientations_offset : watchlist.trail_start].T

    def pose(self, time: float, now: Pose) -> Pose:
        """Bodies that it does not know stay as they are `now`."""
        rows, (nearest, weights, _) = self.bodies, self._round(time)
        position, orientation = now.position.copy(), now.orientation.copy()
        places, orientations = (
            np.tensordot(weights, self._places[nearest], 1),
            (weights @ self._orientations[nearest]).reshape(len(rows), -1),
        )
        if orientations.shape[1] == 1:
            orientations = composed(
                quaternions_of((orientations - self._start.angle[rows, None]) * [0, 0, 1]),
                self._start.orientation[rows],
            )
        known = np.isfinite(places).all(axis=1) & np.isfinite(orientations).all(axis=1)  # one may have been added since
        position[rows[known]] = places[known]
        orientation[rows[known]] = orientations[known] / np.linalg.norm(orientations[known], axis=1, keepdims=True)
        return Pose(position, orientation, now.turning)

    def velocities(self, time: float) -> Floats:
        nearest, _, rates = self._round(time)
        return np.tensordot(rates, self._places[nearest], 1)

    def passages(self, first: Floats, second: Floats, until: float, most: int) -> list[Passage]:
        """The latest times at which a body's centre crossed between two points, as seen along z."""
        beam = second - first
        across = np.cross(beam, [0, 0, 1]) if beam[:2].any() else np.array([1.0, 0, 0])
        sides, found = (self._places - first) @ across, list[Passage]()
        samples, columns = np.nonzero(((sides[:-1] < 0) != (sides[1:] < 0)) & np.isfinite(np.diff(sides, axis=0)))
        shares = sides[samples, columns] / (sides[samples, columns] - sides[samples + 1, columns])
        before, after = self._places[samples, columns], self._places[samples + 1, columns]
        along = (before + shares[:, None] * (after - before) - first) @ beam
        times = self.times[samples] + shares * np.diff(self.times)[samples]
        within = np.flatnonzero((along >= 0) & (along < beam @ beam) & (times <= until))
        for index in within[np.argsort(times[within])][-most:]:
            speed = np.linalg.norm(self.velocities(times[index])[columns[index]])
            found.append(Passage(float(times[index]), int(self.bodies[columns[index]]), float(speed)))
        return found

    def _round(self, time: float) -> tuple[slice, Floats, Floats]:
        """The three nearest samples, and their weights in the value and the slope of a parabola through them."""
        first = max(min(int(np.abs(self.times - time).argmin()) - 1, len(self.times) - 3), 0)
        offsets = self.times[(nearest := slice(first, first + 3))] - time
        unit = np.ptp(offsets) or 1.0
        weights = np.linalg.inv(np.vander(offsets / unit, increasing=True))
        return nearest, weights[0], weights[1] / unit if len(offsets) > 1 else np.zeros(1)
