"""Turns a running loop into a draw list: the leading solver solid, the others as tinted ghosts."""

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np

from sandbox.physics.bundle import Floats
from sandbox.render.camera import Camera
from sandbox.render.drawlist import DrawList
from sandbox.session.history import SAMPLES
from sandbox.session.lane import Lane
from sandbox.session.loop import Loop
from sandbox.session.session import Session
from sandbox.view.bodies import BodyFigures
from sandbox.view.brush import Brush, material
from sandbox.view.fixtures import Fixtures
from sandbox.view.joints import JointFigures
from sandbox.view.links import LinkFigures
from sandbox.world.pose import Pose, pose_of
from sandbox.view.stage import Stage
from sandbox.world.looks import rgb

TINTS = tuple(
    tuple(rgb(color))
    for color in ("#f2f4f8", "#ff5fb0", "#35e0d0", "#b6f03c", "#ff9a3c", "#a98bff", "#5cb4ff", "#ff6259")
)
FORMER_TINT = (1.0, 0.85, 0.35)
COINCIDENT = 1e-7  # of the scene's size
VISIBLY_APART = 1.5e-3  # of the stage; a nearer ghost would be hidden anyway
LINKS_APART = 8e-3
TRAIL_SHARE = 0.25  # of the scene's duration
TRAIL_SEGMENTS = 12_000


def tint(index: int) -> tuple[float, ...]:
    return TINTS[index and 1 + (index - 1) % (len(TINTS) - 1)]


@dataclass(frozen=True)
class Runner:
    """A lane as it is shown, and how it stands against the leader."""

    label: str
    loop: Loop
    lane: Lane
    tint: tuple[float, ...]
    leads: bool
    distance: float  # m: the greatest between a body and its twin
    twin: str | None  # an earlier solver that it coincides with


class Picture:
    def __init__(self, session: Session, stage: Stage) -> None:
        self.session, self.loop, self.build, self.stage = session, session.loop, session.loop.build, stage
        self.bodies = BodyFigures(self.build, stage)
        self._fixtures = Fixtures(self.build, self.bodies)
        self._moving = self.bodies, LinkFigures(self.build, self.bodies), JointFigures(self.build, self.bodies)

    def pose(self, lane: Lane, lag: float = 0.0) -> Pose:
        return pose_of(self.build.world, self.build.model, lane.shown(lag))

    def runners(self) -> list[Runner]:
        """Each solver, and then the future that a rewind left behind, while it has the same bodies."""
        loop, former = self.loop, self.session.former
        shown = [(lane.name, loop, lane, tint(index)) for index, lane in enumerate(loop.lanes)]
        if former and np.array_equal(former.loop.build.model.bodies.rotor, self.build.model.bodies.rotor):
            shown.append(("before the rewind", former.loop, former.loop.lanes[0], FORMER_TINT))
        places = {lane: lane.shown().position for _, _, lane, _ in shown}

        def apart(a: Lane, b: Lane) -> float:
            return float(np.linalg.norm(places[a] - places[b], axis=1).max())

        found: list[Runner] = []
        for label, owner, lane, color in shown:
            twins = (other.label for other in found if apart(lane, other.lane) <= COINCIDENT * self.build.model.size)
            found.append(
                Runner(label, owner, lane, color, lane is loop.leader, apart(lane, loop.leader), next(twins, None))
            )
        return found

    def draw(
        self, camera: Camera, runners: list[Runner], lag: float, hover: int | None, show: Collection[str]
    ) -> DrawList:
        """The leader among `runners` is solid, or else the first."""
        stage, leader = self.stage, max(runners, key=lambda runner: runner.leads)
        drawlist = stage.drawlist(ghost_sink=0.6 * self.bodies.typical_radius / stage.radius)
        solid, leading = Brush(stage, drawlist), self.pose(leader.lane, lag)
        self._fixtures.draw(solid, camera)
        for runner in runners:
            pose = leading if runner is leader else self.pose(runner.lane, lag)
            apart = max(runner.distance / stage.radius, np.abs(pose.turn - leading.turn).max() / 10)
            if runner is leader or (runner.lane.is_current and apart > VISIBLY_APART):
                brush = solid if runner is leader else Brush(stage, drawlist, runner.tint)
                # A ghost this near shows only as a rim on the bodies, and its links not at all.
                for figures in self._moving[: 3 if runner is leader or apart > LINKS_APART else 1]:
                    figures.draw(brush, pose)
                if "trails" in show:
                    self._draw_trails(brush, runner, pose)
        if hover is not None:
            self.bodies.highlight(solid, leading, hover)
        if "hand" in show:
            self._draw_hand(solid, leading)
        return drawlist

    def _draw_trails(self, brush: Brush, runner: Runner, pose: Pose) -> None:
        watchlist = runner.loop.watchlist
        bodies = watchlist.trails
        if not len(bodies):
            return
        length = min(
            round(TRAIL_SHARE * self.stage.settings.duration / (watchlist.stride * self.build.dt)),
            TRAIL_SEGMENTS // len(bodies),
            SAMPLES,
        )
        # The newest sample may lie ahead of the body as drawn, so the body itself takes its place.
        past = runner.loop.recent(runner.lane)[watchlist.trail_start :, -length - 1 : -1].T.reshape(-1, len(bodies), 3)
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
