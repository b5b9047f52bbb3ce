"""One picture path: the window and the video both draw a loop through a Screen."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager

import moderngl
import numpy as np
from imgui_bundle import imgui

from sandbox.physics.bundle import Floats
from sandbox.render.renderer import Renderer
from sandbox.session.loop import Loop
from sandbox.ui.gui import PANEL, PINNED
from sandbox.ui.overlay import draw_heading
from sandbox.view.picture import Picture
from sandbox.view.stage import Stage

OVERLAYS = ("title", "clock", "legend", "trails", "plots")
PANEL_WIDTH = 350.0


class Screen:
    def __init__(self, loop: Loop, show: Collection[str]) -> None:
        self.loop, self.show = loop, set(show)
        self.picture = Picture(loop, Stage(loop.build))
        self.camera = self.picture.stage.camera()
        self.hover: int | None = None
        self.follows_scene = True  # until the user moves the camera
        self.area = (1.0, 1.0)  # the scene's part of the frame, in ImGui's units
        self._staged, self._framed = loop.build, False

    def sync(self, restage: bool = True) -> None:
        """Catches up with an edit. Finding the new motion's bounds is slow, so it can wait for a slider's release."""
        loop, stage = self.loop, self.picture.stage
        if loop.build is not self._staged and (restage or loop.build.world.names != self._staged.world.names):
            stage, self._staged, self._framed = Stage(loop.build), loop.build, False
        if loop.build is not self.picture.build or stage is not self.picture.stage:
            self.picture, self.hover = Picture(loop, stage), None

    def reframe(self) -> None:
        self.follows_scene, self._framed = True, False

    def place(self, pointer: tuple[float, float]) -> Floats:
        """A point in ImGui's units as a screen place of the camera."""
        return (2 * np.array(pointer) / self.area - 1) * [1, -1]

    def lay_out(self, display: tuple[float, float], lag: float) -> None:
        """Between Gui.begin and Gui.end."""
        panel = min(PANEL_WIDTH, 0.42 * display[0]) * ("plots" in self.show)
        area = (display[0] - panel, display[1])
        self._display, self._framed, self.area = display, self._framed and area == self.area, area
        self.camera.aspect = area[0] / area[1]
        if self.follows_scene and not self._framed:
            self.picture.stage.frame(self.camera)
            self._framed = True
        draw_heading(self.picture, self.show, lag)

    @contextmanager
    def side_panel(self) -> Iterator[None]:
        imgui.set_next_window_pos((self.area[0] - 1, 0))
        imgui.set_next_window_size((self._display[0] - self.area[0] + 2, self._display[1] + 1))
        imgui.begin("panel", flags=PINNED | imgui.WindowFlags_.no_background)  # clearing paints it more cheaply
        yield
        imgui.end()

    def draw(self, renderer: Renderer, target: moderngl.Framebuffer, size: tuple[int, int], lag: float) -> None:
        drawlist = self.picture.draw(self.camera, lag, self.hover, "trails" in self.show)
        width = max(1, round(size[0] * self.area[0] / self._display[0]))
        target.use()
        target.clear(*PANEL, viewport=(0, 0, *size))
        renderer.draw(drawlist, self.camera, target, (0, 0, width, size[1]))
