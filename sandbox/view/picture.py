"""Turns a running loop into a draw list: the leading solver solid, the others as tinted ghosts."""

from dataclasses import dataclass

import numpy as np

from sandbox.physics.bundle import Floats
from sandbox.render.camera import Camera
from sandbox.render.drawlist import DrawList
from sandbox.session.history import SAMPLES
from sandbox.session.lane import Lane
from sandbox.session.loop import Loop
from sandbox.view.bodies import BodyFigures
from sandbox.view.brush import Brush, material
from sandbox.view.fixtures import Fixtures
from sandbox.view.joints import JointFigures
from sandbox.view.links import LinkFigures
from sandbox.view.pose import Pose, pose_of
from sandbox.view.stage import Stage
from sandbox.world.looks import rgb

TINTS = tuple(
    tuple(rgb(color))
    for color in ("#f2f4f8", "#ff5fb0", "#35e0d0", "#b6f03c", "#ff9a3c", "#a98bff", "#5cb4ff", "#ff6259")
)
COINCIDENT = 1e-7  # of the scene's size
VISIBLY_APART = 1.5e-3  # of the stage; a nearer ghost would be hidden anyway
TRAIL_SHARE = 0.25  # of the scene's duration
TRAIL_SEGMENTS = 12_000


def tint(index: int) -> tuple[float, ...]:
    return TINTS[index and 1 + (index - 1) % (len(TINTS) - 1)]


@dataclass(frozen=True)
class Standing:
    """How one solver stands against the leader."""

    lane: Lane
    tint: tuple[float, ...]
    leads: bool
    distance: float  # m: the greatest between a body and its twin
    twin: str | None  # an earlier solver that it coincides with


class Picture:
    def __init__(self, loop: Loop, stage: Stage) -> None:
        self.loop, self.build, self.stage = loop, loop.build, stage
        self.bodies = BodyFigures(loop.build, stage)
        self._fixtures = Fixtures(loop.build, self.bodies)
        self._moving = (self.bodies, LinkFigures(loop.build, self.bodies), JointFigures(loop.build, self.bodies))

    def pose(self, lane: Lane, lag: float = 0.0) -> Pose:
        return pose_of(self.build.world, self.build.model, lane.shown(lag))

    def standings(self) -> list[Standing]:
        lanes, leader = self.loop.lanes, self.loop.leader
        places = {lane.name: lane.shown().position for lane in lanes}

        def apart(a: Lane, b: Lane) -> float:
            return float(np.linalg.norm(places[a.name] - places[b.name], axis=1).max())

        found = []
        for index, lane in enumerate(lanes):
            twins = (other.name for other in lanes[:index] if apart(lane, other) <= COINCIDENT * self.build.model.size)
            found.append(Standing(lane, tint(index), lane is leader, apart(lane, leader), next(twins, None)))
        return found

    def draw(self, camera: Camera, lag: float = 0.0, hover: int | None = None, trails: bool = True) -> DrawList:
        stage = self.stage
        drawlist = stage.drawlist(ghost_sink=0.6 * self.bodies.typical_radius / stage.radius)
        solid = Brush(stage, drawlist)
        self._fixtures.draw(solid, camera)
        leading = self.pose(self.loop.leader, lag)
        for index, lane in enumerate(self.loop.lanes):
            leads = lane is self.loop.leader
            pose = leading if leads else self.pose(lane, lag)
            apart = max(
                np.abs(pose.position - leading.position).max() / stage.radius,
                np.abs(pose.turn - leading.turn).max() / 10,
            )
            if leads or (lane.solver.failure is None and apart > VISIBLY_APART):
                brush = solid if leads else Brush(stage, drawlist, tint(index))
                for figures in self._moving:
                    figures.draw(brush, pose)
                if trails:
                    self._draw_trails(brush, lane, pose)
        if hover is not None:
            self.bodies.highlight(solid, leading, hover)
        self._draw_hand(solid, leading)
        return drawlist

    def _draw_trails(self, brush: Brush, lane: Lane, pose: Pose) -> None:
        watchlist = self.loop.watchlist
        bodies = watchlist.trails
        if not len(bodies):
            return
        length = min(
            round(TRAIL_SHARE * self.stage.settings.duration / (watchlist.stride * self.build.dt)),
            TRAIL_SEGMENTS // len(bodies),
            SAMPLES,
        )
        # The newest sample may lie ahead of the body as drawn, so the body itself takes its place.
        past = lane.history.columns[watchlist.trail_start :, -length - 1 : -1].T.reshape(-1, len(bodies), 3)
        points: Floats = np.concatenate([past, pose.position[None, bodies]])
        fade = (np.arange(len(past)) + length + 1 - len(past)) / (length + 1)
        colors = np.ones((len(past), len(bodies), 4))
        colors[..., :3], colors[..., 3] = (
            0.25 + 0.75 * self.bodies.paint.color[bodies, :3],
            0.9 * fade[:, None] ** 1.5,
        )
        brush.lines(points[:-1].reshape(-1, 3), points[1:].reshape(-1, 3), colors.reshape(-1, 4), 2.2)

    def _draw_hand(self, brush: Brush, pose: Pose) -> None:
        if hand := self.loop.hand:
            body = self.loop.movable_body(hand.body)
            self.bodies.highlight(brush, pose, body)
            grip = pose.position[[body]] + pose.arms(np.array([body]), np.array([hand.grip]))
            target = np.array([hand.target])
            brush.tubes(grip, target, 0.004 * self.stage.radius, material("gold"))
            brush.spheres(target, 0.014 * self.stage.radius, material("gold"))
