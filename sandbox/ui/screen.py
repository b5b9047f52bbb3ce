"""One picture path: the window and the video both draw a session through a Screen."""

import math
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass

import moderngl
import numpy as np
from imgui_bundle import imgui

from sandbox.physics.bundle import Floats
from sandbox.render.renderer import Renderer
from sandbox.session.commands import Look, as_point
from sandbox.session.session import Session
from sandbox.ui.arrows import draw_arrows
from sandbox.ui.gui import PANEL, PINNED
from sandbox.ui.overlay import draw_heading, draw_pane_label
from sandbox.view.forces import Forces
from sandbox.view.picture import Picture, Runner
from sandbox.view.stage import Stage

USUAL_OVERLAYS = ("title", "clock", "legend", "trails", "hand")
OVERLAYS = (*USUAL_OVERLAYS, "plots", "forces")
PANEL_WIDTH = 350.0
PANE_GAP = 2.0


@dataclass(frozen=True)
class Pane:
    corner: Floats  # top left, in ImGui's units
    size: Floats
    runners: list[Runner]


class Screen:
    def __init__(self, session: Session, show: Collection[str], side_by_side: bool = False) -> None:
        self.session, self.loop, self.show, self.side_by_side = session, session.loop, set(show), side_by_side
        self.picture = Picture(session, Stage(self.loop.build))
        self.camera = self.picture.stage.camera()
        self.hover: int | None = None
        self.follows_scene = True  # until the user moves the camera
        self.circling = False  # whether to frame the scene for every azimuth
        self.area = (1.0, 1.0)  # the scene's part of the frame, in ImGui's units
        self.runners: list[Runner] = []
        self._staged, self._framed = self.loop.build, False
        self._forces: Forces | None = None
        self._followed: Look | None = None
        self._logged = self._look()

    def sync(self, restage: bool = True) -> None:
        """Catches up with an edit. Finding the new motion's bounds is slow, so it can wait for a slider's release."""
        build, stage = self.loop.build, self.picture.stage
        if build is not self._staged and (restage or build.world.names != self._staged.world.names):
            look = self._look()
            stage, self._staged, self._framed = Stage(build), build, False
            self.picture = Picture(self.session, stage)
            self._take(look)
        if build is not self.picture.build:
            self.picture = Picture(self.session, stage)
        if self._forces and self._forces.picture is not self.picture:
            self.hover, self._forces = None, None
        if self.hover is not None and self.hover >= len(build.world.bodies):
            self.hover = None
        if self.session.replaying and self.loop.look is not self._followed and self.loop.look:
            self._followed = self.loop.look
            self._take(self.loop.look)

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

    def place(self, pointer: tuple[float, float]) -> Floats:
        """A point in ImGui's units as a screen place of the camera."""
        return (2 * np.array(pointer) / self.area - 1) * [1, -1]

    def lay_out(self, display: tuple[float, float], lag: float) -> None:
        """Between Gui.begin and Gui.end."""
        panel = min(PANEL_WIDTH, 0.42 * display[0]) * ("plots" in self.show)
        self._display, self.area, self.runners = display, (display[0] - panel, display[1]), self.picture.runners()
        panes = self._panes()
        aspect = panes[0].size[0] / panes[0].size[1]
        self._framed, self.camera.aspect = self._framed and aspect == self.camera.aspect, aspect
        if self.follows_scene and not self._framed:
            self.picture.stage.frame(self.camera, self.circling)
            self._framed = True
        draw_heading(self.session, [] if self.side_by_side else self.runners, self.show, lag)
        for pane in panes:
            leader = max(pane.runners, key=lambda runner: runner.leads)
            if self.side_by_side:
                draw_pane_label(
                    self.session, leader, (pane.corner[0] + pane.size[0] / 2, pane.corner[1] + pane.size[1])
                )
            if "forces" in self.show and leader.lane.is_current:
                self._forces = self._forces or Forces(self.picture)
                draw_arrows(self._forces.arrows(leader.lane, lag), self.camera, pane.corner, pane.size)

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
        imgui.set_next_window_size((self._display[0] - self.area[0] + 2, self._display[1] + 1))
        imgui.begin("panel", flags=PINNED | imgui.WindowFlags_.no_background)  # clearing paints it more cheaply
        yield
        imgui.end()

    def draw(self, renderer: Renderer, target: moderngl.Framebuffer, size: tuple[int, int], lag: float) -> None:
        target.use()
        target.clear(*PANEL, viewport=(0, 0, *size))
        self.runners, scale = self.picture.runners(), size[0] / self._display[0]  # a control may have changed them
        for pane in self._panes():
            (left, top), (width, height) = (
                (pane.corner * scale).round().astype(int),
                np.maximum((pane.size * scale).round().astype(int), 1),
            )
            drawlist = self.picture.draw(self.camera, pane.runners, lag, self.hover, self.show)
            renderer.draw(
                drawlist, self.camera, target, (int(left), int(size[1] - top - height), int(width), int(height))
            )
