"""One scale for each quantity's arrows. It is found from the run ahead, so that it holds still."""

import math

import numpy as np

from sandbox.analysis.free_body import FreeBodies
from sandbox.interrupt import checkpoint
from sandbox.physics.bundle import Floats
from sandbox.render.camera import SPREAD, Camera
from sandbox.scene.presentation import ARROW_UNITS
from sandbox.view.forces import Arrow, Kind, arrows_of
from sandbox.view.stage import Stage

LONGEST, LEAST_FITTED = 0.2, 0.5  # of the picture's shorter side; and the least share of that, to stay in view
OVERSHOOT = 1.6  # times the longest: beyond that the scale gives way, or the arrow is cut short
PATIENCE = 0.3  # seconds of play that a force must last to change the scale. A jolt would shrink the rest for good.
MOST_MOMENTS, MOST_DIAGRAMS, MOST_ARROWS = 30, 1200, 10_000  # of the run ahead
NOISE = 1e-6  # of the largest
EDGE = 0.93  # of the picture, which leaves a little for a label
_JOLTING = (Kind.NORMAL, Kind.FRICTION, Kind.HAND, Kind.INERTIA, Kind.ACCELERATION)


class ArrowScales:
    def __init__(self, stage: Stage, bodies: FreeBodies) -> None:
        """`bodies` are of the build that the stage was made for."""
        self.stage = stage
        ahead, usual = _run_ahead(stage, bodies), _usual_sizes(stage, bodies)
        self._foreseen, self._ahead = dict[str, float](), dict[str, tuple[Floats, Floats]]()
        for quantity in ARROW_UNITS:
            own = [[arrow for arrow in moment if arrow.quantity == quantity] for moment in ahead]
            every = [arrow for moment in own for arrow in moment]
            largest = _usual_peak(own)
            is_known = largest > 1e-4 * usual[quantity] and (len(ahead) > 1 or quantity == "force")
            self._foreseen[quantity] = largest if is_known else max(largest, usual[quantity])
            self._ahead[quantity] = tuple(  # type: ignore[assignment]
                np.reshape([getattr(arrow, part) for arrow in every], (-1, 3)) for part in ("tail", "vector")
            )
        self._forces = [[arrow for arrow in moment if arrow.quantity == "force"] for moment in ahead]
        self._shares: dict[int, float] = {}
        self.largest, self._time = dict(self._foreseen), 0.0
        self._over_since: dict[str, float] = {}
        self._fitted: tuple[list[float], dict[str, float]] = [], {}

    def largest_force_on(self, body: int) -> float:
        """For its diagram apart, which then fills its place however hard the others are pushed."""
        if body not in self._shares:
            own = _usual_peak([[arrow for arrow in moment if arrow.body == body] for moment in self._forces])
            self._shares[body] = min(own / self._foreseen["force"], 1.0) or 1.0
        return self._shares[body] * self.largest["force"]

    def watch(self, arrows: list[Arrow], time: float, is_pulled: bool) -> None:
        """A scale gives way to what was not foreseen, in one step, and comes back at a restart."""
        if time == 0 < self._time:
            self.largest = dict(self._foreseen)
        self._time, sizes = time, _sizes(arrows)
        quantities = np.array([arrow.quantity for arrow in arrows])
        for quantity, largest in self.largest.items():
            size = sizes[quantities == quantity].max(initial=0) if arrows else 0.0
            if is_pulled or not size > OVERSHOOT * largest:
                self._over_since.pop(quantity, None)
            elif time - self._over_since.setdefault(quantity, time) > PATIENCE * self.stage.settings.speed:
                self.largest[quantity] = float(size) * OVERSHOOT

    def telling(self, arrows: list[Arrow]) -> list[Arrow]:
        """Without those that are only the solver's error."""
        sizes = _sizes(arrows).tolist()
        return [a for a, size in zip(arrows, sizes, strict=True) if size > NOISE * self.largest[a.quantity]]

    def lengths(self, camera: Camera, is_framed: bool) -> dict[str, float]:
        """Metres of arrow for each unit. With the whole motion `is_framed`, they are short enough to stay in view."""
        longest = LONGEST * 2 * SPREAD * min(camera.aspect, 1) * camera.distance * self.stage.radius
        view = [is_framed, *camera.eye, *camera.target, camera.aspect, camera.flat]
        if view != self._fitted[0]:
            self._fitted = view, {q: self._room(camera, q, longest) if is_framed else 1.0 for q in ARROW_UNITS}
        return {quantity: longest * self._fitted[1][quantity] / size for quantity, size in self.largest.items()}

    def _room(self, camera: Camera, quantity: str, longest: float) -> float:
        tails, vectors = self._ahead[quantity]
        starts, ends = (
            camera.project(self.stage.place(points))
            for points in (tails, tails + vectors * longest / self._foreseen[quantity])
        )
        leaving = (np.abs(ends) > EDGE) & (np.abs(starts) < EDGE).all(axis=1, keepdims=True)
        shares = (EDGE * np.sign(ends) - starts)[leaving] / (ends - starts)[leaving]
        return max(float(shares.min(initial=1)), LEAST_FITTED)


def _sizes(arrows: list[Arrow]) -> Floats:
    return np.linalg.norm(np.reshape([arrow.vector for arrow in arrows], (-1, 3)), axis=1)


def _usual_peak(moments: list[list[Arrow]]) -> float:
    """The longest arrow, jolts aside."""
    peaks = [_sizes(moment).max(initial=0) for moment in moments]
    steady = _sizes([arrow for moment in moments for arrow in moment if arrow.kind not in _JOLTING]).max(initial=0)
    return max(float(np.quantile(peaks, 0.9, method="higher")), steady) if peaks else 0.0


def _run_ahead(stage: Stage, bodies: FreeBodies) -> list[list[Arrow]]:
    build, found = bodies.build, []
    count = min(MOST_MOMENTS, max(MOST_DIAGRAMS // len(bodies.bodies), 2))
    for index in np.unique(np.linspace(0, len(stage.moments) - 1, count).round().astype(int)):
        checkpoint()
        frames, pose = stage.moments[index], stage.poses[index]
        diagrams = bodies.diagrams(frames)
        diagrams = stage.reference.relative(build, frames, pose, diagrams) if stage.reference else diagrams
        found.append(arrows_of(build.world, diagrams, pose, ("forces", *ARROW_UNITS), None, np.eye(3)))
        if sum(map(len, found)) > MOST_ARROWS:
            break
    return found


def _usual_sizes(stage: Stage, bodies: FreeBodies) -> dict[str, float]:
    """For a quantity that the run ahead says nothing of: as in a fall across the stage."""
    settings, mass = stage.settings, float(bodies.build.world.bodies.mass[bodies.bodies].max()) or 1.0
    acceleration = float(np.linalg.norm(settings.gravity)) or stage.radius / (settings.duration / 4) ** 2
    speed = math.sqrt(2 * acceleration * stage.radius)
    return {"force": mass * acceleration, "velocity": speed, "acceleration": acceleration, "momentum": mass * speed}
