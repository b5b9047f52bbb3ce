"""The mouse over the scene: hovering, dragging a body, and moving the camera.

It reads ImGui's view of the mouse, which spreads a quick click over frames and knows when a panel is in the way.
"""

from collections.abc import Callable

import numpy as np
from imgui_bundle import imgui

from sandbox.session.commands import Command, Release
from sandbox.ui.screen import Screen
from sandbox.view.picking import Drag, pick

ZOOM_STEP = 1.15
LEFT, RIGHT, MIDDLE = range(3)


class Pointer:
    def __init__(self) -> None:
        self._drag: Drag | None = None
        self._steering: int | None = None  # the button that moves the camera
        self._last = np.zeros(2)

    def update(self, screen: Screen, submit: Callable[[Command], None]) -> None:
        io, camera = imgui.get_io(), screen.camera
        if not imgui.is_mouse_pos_valid():
            return
        place = screen.place((io.mouse_pos.x, io.mouse_pos.y))
        shift, self._last = place - self._last, place
        if screen.loop.hand is None:
            self._drag = None  # a restart lets go
        elif not self._drag and not screen.session.paused and not screen.session.has_future:
            submit(Release())  # going on from the middle of an old drag
        if self._drag:
            if shift.any():
                submit(self._drag.move(camera, place))
            if not imgui.is_mouse_down(LEFT):
                submit(Release())
        elif self._steering is not None:
            if shift.any():
                (camera.orbit if self._steering == LEFT and not camera.flat else camera.pan)(shift)
                screen.follows_scene = False
            if not imgui.is_mouse_down(self._steering):
                self._steering = None
        screen.hover = None
        if self._drag or self._steering is not None or io.want_capture_mouse:
            return
        if io.mouse_wheel:
            camera.zoom(ZOOM_STEP**io.mouse_wheel, place)
            screen.follows_scene = False
        hit = pick(screen.picture, camera, place)
        screen.hover = hit.body if hit else None
        if hit and imgui.is_mouse_clicked(LEFT):
            self._drag = Drag(screen.picture, camera, place, hit)
            submit(self._drag.grab)
        else:
            self._steering = next((button for button in (LEFT, RIGHT, MIDDLE) if imgui.is_mouse_clicked(button)), None)
