"""Strobe images: the bodies as they were at equal steps of time, left standing."""

import math

import numpy as np

from sandbox.physics.bundle import Flags
from sandbox.physics.state import view_state
from sandbox.render.drawlist import DrawList
from sandbox.session.loop import Loop
from sandbox.session.solver_run import SolverRun
from sandbox.view.bodies import BodyFigures
from sandbox.view.brush import Brush
from sandbox.view.past import Past
from sandbox.view.stage import round_up
from sandbox.world.pose import Pose

MOST_IMAGES = 30
FAINTEST, STRONGEST = 0.45, 0.95  # the oldest image and the newest
UNMOVED = 0.01  # of the stage: an image nearer than this to the last would only thicken it


class Strobe:
    def __init__(self, figures: BodyFigures) -> None:
        self._figures, self.stage = figures, figures.stage
        self.images: list[tuple[float, Pose, Flags]] = []  # each one's time and pose, and the bodies that it shows
        self._taken: tuple[list[object], DrawList] = [], self.stage.drawlist(0.0)
        build = self.stage.build
        motions = [
            view_state(build.model, frames.states[0]).motion[build.world.moving] for frames in self.stage.moments
        ]
        fastest = np.linalg.norm(motions, axis=2).max(initial=0)
        apart = max(2.5 * figures.typical_radius, 0.13 * self.stage.radius)
        self.usual_interval = round_up(
            min(apart / fastest if fastest else math.inf, build.world.settings.duration / 20)
        )

    def take(self, loop: Loop, solver_run: SolverRun, now: Pose, lag: float, interval: float) -> DrawList:
        last = math.floor(max(loop.time - lag * loop.build.dt, 0) / interval + 1e-9)
        view = [solver_run.history, last, interval]
        if view != self._taken[0] or self.stage.reference:
            self._taken = view, self.stage.drawlist(0.0)
            self._expose(
                Past(loop, solver_run),
                now,
                [count * interval for count in range(max(last + 1 - MOST_IMAGES, 0), last + 1)],
            )
        return self._taken[1]

    def _expose(self, past: Past, now: Pose, times: list[float]) -> None:
        self.images, reference = [], self.stage.reference
        known, shown = np.isin(np.arange(len(now.position)), past.bodies), np.full_like(now.position, np.inf)
        for age, time in enumerate(reversed([time for time in times if time >= past.times[0] and len(past.bodies)])):
            pose = reference.brought(past.pose(time, now)) if reference else past.pose(time, now)
            moved = known & (np.linalg.norm(pose.position - shown, axis=1) > UNMOVED * self.stage.radius)
            shown[moved] = pose.position[moved]
            opacity = STRONGEST + (FAINTEST - STRONGEST) * age / MOST_IMAGES
            self._figures.draw(Brush(self.stage, self._taken[1], opacity=opacity), pose, moved)
            self.images.append((time, pose, moved))
