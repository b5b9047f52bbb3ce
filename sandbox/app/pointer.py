"""The mouse over the scene: selecting, pulling or placing a body, dragging a knob, building, and moving the camera.

It reads ImGui's view of the mouse, which spreads a quick click over frames and knows when a panel is in the way.
"""

import time
from functools import cache, partial

import numpy as np
from imgui_bundle import imgui

from sandbox.app.builder import Builder
from sandbox.app.strokes import MAGNET, Stroke, grain
from sandbox.edit.placing import Placing
from sandbox.physics.bundle import Floats
from sandbox.session.commands import Release
from sandbox.ui.context import Handle, ToolContext
from sandbox.view.picking import Drag, Hit, hits
from sandbox.world.drawing import Spot

ZOOM_STEP = 1.15
LEFT, RIGHT, MIDDLE = range(3)
CLICK_REACH, KNOB_REACH = 3.0, 11.0  # in ImGui's units
CLICK_SECONDS = 0.25  # a shorter press only selects, and leaves the motion alone


class Pointer:
    def __init__(self, context: ToolContext) -> None:
        self.context = context
        self._stroke: Stroke | None = None
        self._button, self._pressed, self._moved, self._pulling = LEFT, np.zeros(2), False, False

    def update(self, builder: Builder | None) -> None:
        screen, io = self.context.screen, imgui.get_io()
        if not imgui.is_mouse_pos_valid():
            return
        mouse = np.array([io.mouse_pos.x, io.mouse_pos.y])
        place, session = screen.place(mouse), screen.session
        if screen.loop.hand and not self._pulling and not session.paused and not session.has_future:
            self.context.submit(Release())  # going on from the middle of an old drag
        screen.hover = None
        if builder:
            builder.hover(None if self._stroke or io.want_capture_mouse else place)
        if self._stroke:
            self._moved |= bool(np.linalg.norm(mouse - self._pressed) > CLICK_REACH)
            done = not imgui.is_mouse_down(self._button)
            self._stroke(place if self._moved else screen.place(self._pressed), done)
            self._stroke = None if done else self._stroke
        elif not io.want_capture_mouse:
            self._idle(builder, mouse, place)

    def _idle(self, builder: Builder | None, mouse: Floats, place: Floats) -> None:
        screen = self.context.screen
        if wheel := imgui.get_io().mouse_wheel:
            screen.camera.zoom(ZOOM_STEP**wheel, place)
            screen.follows_scene = False
        hit = next(iter(hits(screen.picture, screen.camera, place, with_fixed=builder is not None)), None)
        screen.hover = hit.body if hit else None
        button = next((button for button in (LEFT, RIGHT, MIDDLE) if imgui.is_mouse_clicked(button)), None)
        if button is None:
            return
        self._button, self._pressed, self._moved = button, mouse, False
        knob = next(
            (h for h in self.context.handles if np.linalg.norm(screen.project(h.point) - mouse) < KNOB_REACH), None
        )
        if button == LEFT and knob:
            self._stroke = self._drag(knob)
        elif button == LEFT and builder:
            self._stroke = builder.press(place)
        elif button == LEFT and hit:
            self._stroke = (self._place if screen.session.paused else self._pull)(hit, place)
        self._stroke = self._stroke or self._steer(place, deselects=button == LEFT and not builder)

    def _drag(self, handle: Handle) -> Stroke:
        plane, screen = self.context.plane, self.context.screen

        def stroke(place: Floats, done: bool) -> None:
            if self._moved and handle.snaps:
                handle.move(plane.spots(screen.picture, screen.camera, place)[0], done)
            elif self._moved:
                handle.move(Spot(plane.point(screen.picture, screen.camera, place, handle.point)), done)

        return stroke

    def _pull(self, hit: Hit, first: Floats) -> Stroke:
        screen, began, last = self.context.screen, time.monotonic(), [first]
        drag = Drag(screen.picture, screen.camera, first, hit)

        def stroke(place: Floats, done: bool) -> None:
            if not self._pulling and (self._moved or (not done and time.monotonic() - began > CLICK_SECONDS)):
                self._pulling = True
                self.context.submit(drag.grab)
            if self._pulling and (place != last[0]).any():
                last[0] = place
                self.context.submit(drag.move(screen.camera, place))
            if done and not self._moved:
                screen.selected = drag.grab.body
            if done and self._pulling:
                self._pulling = False
                self.context.submit(Release())

        return stroke

    def _place(self, hit: Hit, first: Floats) -> Stroke:
        """While paused. Time starts again from what is then shown."""
        context, screen, build, last = self.context, self.context.screen, self.context.loop.build, [first]
        drag, magnet = Drag(screen.picture, screen.camera, first, hit), MAGNET * grain(screen) * context.plane.snapping
        held = np.array(drag.grab.target)

        @cache
        def placing() -> Placing:
            return Placing(context.loop, hit.body, held)

        def put(goal: Floats) -> None:
            if context.loop.build is build and screen.session.paused:
                screen.session.submit(placing().put(goal, magnet))

        def stroke(place: Floats, done: bool) -> None:
            if (place != last[0]).any():
                last[0], shift = place, np.array(drag.move(screen.camera, place).target) - held
                is_long = np.abs(shift).max() > 2 * magnet  # then a slight drift aside was not meant
                context.later(partial(put, held + shift * ~(is_long & (np.abs(shift) < magnet / 2))), "place")
            if done:
                screen.selected = drag.grab.body

        return stroke

    def _steer(self, first: Floats, deselects: bool) -> Stroke:
        screen, last = self.context.screen, [first]

        def stroke(place: Floats, done: bool) -> None:
            camera, shift, last[0] = screen.camera, place - last[0], place
            if shift.any():
                (camera.orbit if self._button == LEFT and not camera.flat else camera.pan)(shift)
                screen.follows_scene = False
            if done and deselects and not self._moved:
                screen.selected = None

        return stroke
