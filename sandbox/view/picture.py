"""Turns a running loop into a draw list: the leading solver solid, the others as tinted ghosts."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from sandbox.edit.moving import Motion
from sandbox.elements.rod import Rod
from sandbox.language import tr
from sandbox.physics.bundle import Floats, Ints
from sandbox.physics.model import Program
from sandbox.physics.rotations import composed
from sandbox.render.camera import Camera
from sandbox.render.drawlist import DrawList
from sandbox.session.history import SAMPLES
from sandbox.session.loop import Loop
from sandbox.session.session import Session
from sandbox.session.solver_run import SolverRun
from sandbox.view.bodies import BodyFigures
from sandbox.view.brush import Brush, material
from sandbox.view.fixtures import Fixtures
from sandbox.view.joints import JointFigures
from sandbox.view.links import LinkFigures
from sandbox.view.machines import MachineFigures
from sandbox.view.stage import Stage
from sandbox.view.strobe import Strobe
from sandbox.world.build import Build
from sandbox.world.connectors import Link
from sandbox.world.looks import rgb
from sandbox.world.pose import Ends, Pose, pose_of

TINTS = tuple(
    tuple(rgb(color))
    for color in ("#f2f4f8", "#ff5fb0", "#35e0d0", "#b6f03c", "#ff9a3c", "#a98bff", "#5cb4ff", "#ff6259")
)
FORMER_TINT = (1.0, 0.85, 0.35)
COINCIDENT = 1e-7  # of the scene's size
# In bodies' radii, the gaps over which a ghost fades in. A nearer one would be a sliver, like a fault in the picture.
GHOST_NEAR, GHOST_CLEAR = 0.4, 1.0
TRAIL_SHARE, SHORTEST_TRAIL = 0.25, 4.0  # of the scene's duration; and in seconds of play, so that a throw shows whole
TRAIL_SEGMENTS = 12_000


def tint(index: int) -> tuple[float, ...]:
    return TINTS[index and 1 + (index - 1) % (len(TINTS) - 1)]


@dataclass(frozen=True)
class ShownRun:
    """A solver's run as it is shown, and how it stands against the leader."""

    label: str
    loop: Loop
    solver_run: SolverRun
    tint: tuple[float, ...]
    leads: bool
    distance: float  # m: the greatest between a body and its twin
    twin: str | None  # an earlier solver that it coincides with
    is_of_scene: bool  # and not of one that an edit has since changed, whose forces the scene's laws would misread


class Picture:
    def __init__(self, session: Session, stage: Stage) -> None:
        self.session, self.loop, self.build, self.stage = session, session.loop, session.loop.current, stage
        self.bodies = BodyFigures(self.build, stage)
        self.fixtures = Fixtures(self.build, self.bodies)
        self._links, self._joints = LinkFigures(self.build, self.bodies), JointFigures(self.build, self.bodies)
        self.machines = MachineFigures(self.build, self.bodies, self.fixtures)
        self.preview: tuple[Ints, Motion] | None = None  # bodies that are being dragged to a new start
        self._greatest_tension = 0.0
        self._fixed: tuple[list[object], DrawList] = [], stage.drawlist(0.0)  # the fixtures, as seen from there

    def pose(self, solver_run: SolverRun, lag: float = 0.0) -> Pose:
        return pose_of(self.build.world, self.build.model, solver_run.shown(lag))

    def shown_runs(self) -> list[ShownRun]:
        """Each solver, and then the future that a rewind left behind, while it has the same bodies."""
        loop, former = self.loop, self.session.former
        shown = [(solver_run.name, loop, solver_run, tint(index)) for index, solver_run in enumerate(loop.solver_runs)]
        if former and np.array_equal(former.loop.build.model.bodies.rotor, self.build.model.bodies.rotor):
            shown.append((tr("before the rewind"), former.loop, former.loop.solver_runs[0], FORMER_TINT))
        places = {solver_run: solver_run.shown().position for _, _, solver_run, _ in shown}

        def apart(a: SolverRun, b: SolverRun) -> float:
            shifts = places[a] - places[b]
            return 0.0 if a is b else float(np.einsum("ij,ij->i", shifts, shifts).max() ** 0.5)

        found: list[ShownRun] = []
        for label, owner, solver_run, color in shown:
            twins = (
                other.label
                for other in found
                if apart(solver_run, other.solver_run) <= COINCIDENT * self.build.model.size
            )
            found.append(
                ShownRun(
                    label,
                    owner,
                    solver_run,
                    color,
                    solver_run is loop.leader,
                    apart(solver_run, loop.leader),
                    next(twins, None),
                    owner is loop or _is_same_scene(owner.build, loop.build),
                )
            )
        return found

    def draw(
        self,
        camera: Camera,
        shown_runs: list[ShownRun],
        lag: float,
        hover: int | None,
        selected: str | None,
        show: Collection[str],
        light: bool,
        strobe: float | None = None,
    ) -> DrawList:
        """The leader among `runners` is solid, or else the first. `strobe` is the time between its images."""
        stage, leader = self.stage, max(shown_runs, key=lambda each: each.leads)
        drawlist = stage.drawlist(ghost_sink=0.6 * self.bodies.typical_radius / stage.radius)
        drawlist.light = light
        solid, leading = Brush(stage, drawlist), self._previewed(self.pose(leader.solver_run, lag))
        if (
            self._fixed[0] != (view := [*camera.eye, camera.flat, camera.aspect, self.preview is None, stage.has_floor])
            or self.preview
            or stage.reference
            or self.fixtures.move
        ):
            self._fixed = view, stage.drawlist(0.0)
            self.fixtures.draw(Brush(stage, self._fixed[1]), camera, leading)
        drawlist.include(self._fixed[1])
        for shown_run in shown_runs if not self.preview else [leader]:
            pose = leading if shown_run is leader else self.pose(shown_run.solver_run, lag)
            gaps = np.zeros(1) if shown_run is leader else self._gaps(pose, leading)
            if shown_run is leader or (shown_run.solver_run.is_current and gaps.max() > GHOST_NEAR):
                opacity = min(float(gaps.max() - GHOST_NEAR) / (GHOST_CLEAR - GHOST_NEAR), 1.0)
                brush = solid if shown_run is leader else Brush(stage, drawlist, shown_run.tint, opacity)
                self.bodies.draw(brush, pose, None if shown_run is leader else gaps > GHOST_NEAR)
                is_strained = "tension" in show and shown_run is leader and shown_run.is_of_scene
                links, rods = self._strains(shown_run.solver_run) if is_strained else (None, None)
                self._links.draw(brush, pose, links)
                self._joints.draw(brush, pose, rods)
                self.machines.draw(brush, pose)
                if "trails" in show or "paths" in show:
                    self._draw_trails(brush, shown_run, pose, "paths" in show)
        if strobe and not self.preview:
            drawlist.include(self.strobe.take(leader.loop, leader.solver_run, leading, lag, strobe))
        world = self.build.world
        for body in {hover, world.row(world.bodies, selected or "")} - {None}:
            self.bodies.highlight(solid, leading, body or 0)
        if selected and world.row(world.bodies, selected) not in self.bodies.drawn:
            entities, first, second = self.connections(leading)
            chosen = entities == world.ids[selected]
            solid.tubes(first[chosen], second[chosen], 0.025 * stage.nearby, material("gold", opacity=0.3))
        if "hand" in show:
            self._draw_hand(solid, leading)
        return drawlist

    def ghosts(self, shown_runs: list[ShownRun], leading: Pose, lag: float) -> Iterator[tuple[ShownRun, Floats]]:
        """Those that stand clear, each with the place of the body that has strayed most."""
        for shown_run in shown_runs:
            if not shown_run.leads and shown_run.solver_run.is_current and not shown_run.twin:
                gaps = self._gaps(pose := self.pose(shown_run.solver_run, lag), leading)
                yield from [(shown_run, pose.position[gaps.argmax()])] if gaps.max() > GHOST_CLEAR else []

    @cached_property
    def strobe(self) -> Strobe:
        return Strobe(self.bodies)

    def _gaps(self, pose: Pose, other: Pose) -> Floats:
        """How far each body is from its twin, in its own least radius. Turning counts as far as it moves its ends."""
        (lever, radius), shifts = self._gauges, pose.position - other.position
        turned = np.sqrt(np.maximum(1 - np.einsum("ij,ij->i", pose.orientation, other.orientation) ** 2, 0))
        gaps = np.sqrt(np.einsum("ij,ij->i", shifts, shifts)) + 2 * turned * lever
        return gaps / radius

    @cached_property
    def _gauges(self) -> tuple[Floats, Floats]:
        extent, radius = self.bodies.extent, self.stage.radius
        return np.ptp(extent[:, :2], axis=1), np.clip(extent.min(axis=1), 0.015 * radius, 0.08 * radius)

    def connections(self, pose: Pose) -> tuple[Ints, Floats, Floats]:
        """The entity and the two ends of each link, rod and hinge, and of each stretch of a rope or a track."""
        world, links, joints = self.build.world, self._links, self._joints
        rows = np.append(joints.rods, joints.hinges)
        ends = (Ends.concatenate([a, b[rows]]) for a, b in ((links.first, joints.first), (links.second, joints.second)))
        own = np.append(world.links.entity, world.joints.entity[rows]), *map(pose.points, ends)
        entities, first, second = map(np.concatenate, zip(own, *self.machines.lines(pose), strict=True))
        return entities, first, second

    def _previewed(self, pose: Pose) -> Pose:
        if self.preview is None:
            return pose
        (rows, motion), start, orientation = self.preview, self.build.world.bodies, pose.orientation.copy()
        pose.position[rows], orientation[rows] = (
            motion.of(start.position[rows]),
            composed(motion.orientation, start.orientation[rows]),
        )
        return Pose(pose.position, orientation, pose.turning, pose.values)

    @cached_property
    def _tensions(self) -> Program:
        """Of every link, and then of every rod."""
        return self.build.compiled.program((each.block.count, [each.tension]) for each in self._strained)

    @cached_property
    def _strained(self) -> list[Link | Rod]:
        elements = self.build.world.elements
        links: list[Link | Rod] = [each for each in elements if isinstance(each, Link) and each.links]
        return links + [each for each in elements if isinstance(each, Rod)]

    def _strains(self, solver_run: SolverRun) -> list[Floats]:
        """The links' and the rods', from −1 to 1, against the most that they have borne."""
        entities = np.concatenate([np.zeros(0, int), *(each.entities for each in self._strained)])
        tensions = np.nan_to_num(self.build.observe(self._tensions, solver_run.latest)[0])
        tensions = tensions[self.build.world.present[entities]]
        self._greatest_tension = max(self._greatest_tension, np.abs(tensions).max(initial=1e-300))
        strains = np.sign(tensions) * np.sqrt(np.abs(tensions) / self._greatest_tension)  # so that slight ones show
        return np.split(strains, [len(self.build.world.links)])

    def _draw_trails(self, brush: Brush, shown_run: ShownRun, pose: Pose, of_all: bool) -> None:
        watchlist = shown_run.loop.watchlist
        chosen = np.flatnonzero(self.build.world.bodies.trail[watchlist.trails] | of_all)
        bodies = watchlist.trails[chosen]
        if not len(bodies):
            return
        settings = self.stage.settings
        length = min(
            round(
                max(TRAIL_SHARE * settings.duration, SHORTEST_TRAIL * settings.speed)
                / (watchlist.stride * self.build.dt)
            ),
            TRAIL_SEGMENTS // len(bodies),
            SAMPLES,
        )
        # The newest sample may lie ahead of the body as drawn, so the body itself takes its place.
        samples = shown_run.loop.recent(shown_run.solver_run)[:, -length - 1 : -1]
        past = samples[watchlist.trail_start :].T.reshape(-1, len(watchlist.trails), 3)[:, chosen]
        past = self.stage.reference.carried(samples[0], past) if self.stage.reference else past
        past = past[np.isfinite(past).all(axis=(1, 2))]  # a body that was added has no earlier past
        points: Floats = np.concatenate([past, pose.position[None, bodies]])
        fade = (np.arange(len(past)) + length + 1 - len(past)) / (length + 1)
        colors = np.ones((len(past), len(bodies), 4))
        colors[..., :3], colors[..., 3] = (
            0.25 * (not brush.drawlist.light) + 0.75 * self.bodies.paint.color[bodies, :3],
            0.9 * fade[:, None] ** 1.5,
        )
        brush.lines(points[:-1].reshape(-1, 3), points[1:].reshape(-1, 3), colors.reshape(-1, 4), 2.2)

    def _draw_hand(self, brush: Brush, pose: Pose) -> None:
        if hand := self.loop.hand:
            body = self.build.world.movable_body(hand.body)
            self.bodies.highlight(brush, pose, body)
            grip = pose.position[[body]] + pose.arms(np.array([body]), np.array([hand.grip]))
            target = np.array([hand.target])
            brush.tubes(grip, target, 0.004 * self.stage.radius, material("gold"))
            brush.spheres(target, 0.014 * self.stage.radius, material("gold"))


def _is_same_scene(first: Build, second: Build) -> bool:
    return (first.setup.file.source, first.world.overrides) == (second.setup.file.source, second.world.overrides)
