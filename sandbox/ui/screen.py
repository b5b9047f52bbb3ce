"""One picture path: the window and the video both draw a session through a Screen."""

import math
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass

import moderngl
import numpy as np
from imgui_bundle import imgui

from sandbox.physics.bundle import Floats
from sandbox.render.renderer import Renderer
from sandbox.session.commands import Look, as_point
from sandbox.session.session import Session
from sandbox.ui.annotations import ARROWS, Annotations
from sandbox.ui.overlay import draw_heading, draw_pane_label
from sandbox.ui.sketch import sketching
from sandbox.ui.theme import theme
from sandbox.ui.widgets import PINNED
from sandbox.view.picture import Picture, Runner
from sandbox.view.stage import Stage

USUAL_OVERLAYS = ("title", "clock", "legend", "trails", "hand")
OVERLAYS = (*USUAL_OVERLAYS, "plots", *ARROWS, "inertia", "tension", "paths")
PANEL_WIDTH = 350.0
PANE_GAP = 2.0


@dataclass(frozen=True)
class Pane:
    corner: Floats  # top left, in ImGui's units
    size: Floats
    runners: list[Runner]


class Screen:
    def __init__(
        self, session: Session, show: Collection[str], side_by_side: bool = False, interactive: bool = False
    ) -> None:
        self.session, self.loop, self.show, self.side_by_side = session, session.loop, set(show), side_by_side
        self.picture = Picture(session, Stage(self.loop.build))
        self.camera = self.picture.stage.camera()
        self.hover: int | None = None
        self.selected: str | None = None  # an entity's name
        self.interactive = interactive
        self.building = False  # while it is, the stage and the camera hold still through edits
        self.covered = 0.0  # how much of the frame's foot a sheet takes from the scene
        self.annotations = Annotations(self)
        self.pose = self.picture.pose(self.loop.leader)
        self.follows_scene = True  # until the user moves the camera
        self.circling = False  # whether to frame the scene for every azimuth
        self.area = (1.0, 1.0)  # the scene's part of the frame, in ImGui's units
        self.runners: list[Runner] = []
        self._staged, self._framed, self._held_still = self.loop.build, False, False
        self._followed: Look | None = None
        self._logged = self._look()

    def sync(self, restage: bool = True) -> None:
        """Catches up with an edit. Finding the new motion's bounds is slow, so it can wait for a slider's release."""
        build, staged = self.loop.build, self._staged
        reshaped = build.setup.file is not staged.setup.file or build.world.names != staged.world.names
        if (build is not staged and (restage or reshaped)) or (self._held_still and not self.building):
            self._stage(hold_still=self.building and build.model.planar == staged.model.planar)
        if build is not self.picture.build:
            self.picture = Picture(self.session, self.picture.stage)
        if self.hover is not None and self.hover >= len(build.world.bodies):
            self.hover = None
        if not build.world.ids.get(self.selected or ""):
            self.selected = None
        if self.session.replaying and self.loop.look is not self._followed and self.loop.look:
            self._followed = self.loop.look
            self._take(self.loop.look)

    def _stage(self, hold_still: bool) -> None:
        build = self.loop.build
        self.follows_scene &= not hold_still
        look, self._staged, self._held_still = self._look(), build, hold_still
        self.picture = Picture(self.session, Stage(build, self.picture.stage if hold_still else None))
        self._take(look)

    def log_camera(self) -> None:
        if (look := self._look()) != self._logged and not self.session.has_future and not self.session.paused:
            self._logged = look
            self.session.submit(look)

    def _look(self) -> Look:
        camera, stage = self.camera, self.picture.stage
        if self.follows_scene:
            return Look(camera.flat, camera.azimuth, camera.elevation, None, 0.0)
        target = as_point(stage.world_point(camera.target))
        return Look(camera.flat, camera.azimuth, camera.elevation, target, camera.distance * stage.radius)

    def _take(self, look: Look) -> None:
        camera, stage = self.camera, self.picture.stage
        camera.flat, camera.azimuth, camera.elevation = look.flat, look.azimuth, look.elevation
        self.follows_scene, self._framed = look.target is None, False
        if look.target is not None:
            camera.target, camera.distance = stage.place(np.array(look.target)), max(look.distance / stage.radius, 1e-3)

    def reframe(self) -> None:
        self.follows_scene, self._framed = True, False
        if self._held_still:
            self._stage(hold_still=False)

    def toggle(self, overlay: str) -> None:
        self.show ^= {overlay}

    @property
    def selected_body(self) -> int | None:
        """The selection's row, if it is a body that can move."""
        world = self.loop.build.world
        row = world.row(world.bodies, self.selected or "")
        return None if row is None or world.bodies.fixed[row] else row

    def project(self, points: Floats, pane: Pane | None = None) -> Floats:
        """World points in ImGui's units."""
        share = (self.camera.project(self.picture.stage.place(points)) * [1, -1] + 1) / 2
        return pane.corner + share * pane.size if pane else share * self.area

    def place(self, pointer: Floats) -> Floats:
        """A point in ImGui's units as a screen place of the camera."""
        return (2 * pointer / self.area - 1) * [1, -1]

    def lay_out(self, display: tuple[float, float], lag: float) -> None:
        """Between Gui.begin and Gui.end."""
        panel = min(PANEL_WIDTH, 0.42 * display[0]) * ("plots" in self.show)
        self.display, self.area, self.runners = (
            display,
            (display[0] - panel, display[1] - self.covered),
            self.picture.runners(),
        )
        panes = self._panes()
        aspect = panes[0].size[0] / panes[0].size[1]
        self._framed, self.camera.aspect = self._framed and aspect == self.camera.aspect, aspect
        if self.follows_scene and not self._framed:
            self.picture.stage.frame(self.camera, self.circling)
            self._framed = True
        self.pose = self.picture.pose(self.loop.leader, lag)
        self.annotations.clear()
        heading = draw_heading(self.session, [] if self.side_by_side else self.runners, self.show, lag)
        for pane in panes:
            leader = max(pane.runners, key=lambda runner: runner.leads)
            if self.side_by_side:
                draw_pane_label(
                    self.session, leader, (pane.corner[0] + pane.size[0] / 2, pane.corner[1] + pane.size[1])
                )
            if self.annotations.wanted and leader.lane.is_current and not self.picture.preview:
                with sketching(imgui.get_background_draw_list(), pane.corner, pane.size) as sketch:
                    sketch.taken += heading
                    self.annotations.draw(sketch, pane, leader, lag)

    def _panes(self) -> list[Pane]:
        groups = [[runner] for runner in self.runners] if self.side_by_side else [self.runners]
        rows = 1 if len(groups) <= 3 else math.isqrt(len(groups))
        columns = math.ceil(len(groups) / rows)
        pitch = (np.array(self.area) + PANE_GAP) / [columns, rows]
        return [
            Pane(pitch * divmod(index, columns)[::-1], pitch - PANE_GAP, group) for index, group in enumerate(groups)
        ]

    @contextmanager
    def side_panel(self) -> Iterator[None]:
        imgui.set_next_window_pos((self.area[0] - 1, 0))
        imgui.set_next_window_size((self.display[0] - self.area[0] + 2, self.display[1] + 1))
        imgui.begin("panel", flags=PINNED | imgui.WindowFlags_.no_background)  # clearing paints it more cheaply
        yield
        imgui.end()

    def draw(
        self,
        renderer: Renderer,
        target: moderngl.Framebuffer,
        size: tuple[int, int],
        lag: float,
        ready: Callable[[], None] = lambda: None,
    ) -> None:
        """`ready` is called once the draw lists are made, before the target is touched."""
        self.runners, scale = self.picture.runners(), size[0] / self.display[0]  # a control may have changed them
        looks = lag, self.hover, self.selected, self.show, theme.light
        drawn = [(pane, self.picture.draw(self.camera, pane.runners, *looks)) for pane in self._panes()]
        ready()
        target.use()
        target.clear(color=theme.panel, viewport=(0, 0, *size))
        for pane, drawlist in drawn:
            left, top, width, height = (round(part * scale) for part in (*pane.corner, *pane.size))
            renderer.draw(drawlist, self.camera, target, (left, size[1] - top - height, max(width, 1), max(height, 1)))
