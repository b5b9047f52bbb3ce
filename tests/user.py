"""A person at a real window in this process, who finds its widgets by their labels."""

import re
import time
from functools import wraps

import numpy as np
import pygame
from imgui_bundle import imgui

from sandbox.app.opening import new_session
from sandbox.app.window import Window

TEXT_BOXES = ("input_text", "input_text_with_hint")
SLIDERS = ("slider_float", "slider_int", "drag_float", "drag_float_range2")
BUTTONS = ("button", "invisible_button", "selectable", "checkbox", "tree_node_ex")
_MODIFIERS = {"ctrl": pygame.KMOD_CTRL, "shift": pygame.KMOD_SHIFT}


class User:
    def __init__(self, patch):
        """`patch` is as `setattr`."""
        self.widgets = {}  # of the last frame, by label: the kind, and the box in ImGui's units
        for kind in (*TEXT_BOXES, *SLIDERS, *BUTTONS, "begin_combo"):
            patch(imgui, kind, self._noting(kind, getattr(imgui, kind)))
        patch(imgui, "new_frame", lambda begin=imgui.new_frame: (self.widgets.clear(), begin()))
        self.window = Window(most_fps=1000)
        self.frame = self.window.frame

    @property
    def scene(self):
        return self.window.scene

    @property
    def session(self):
        return self.scene.session

    def _noting(self, kind, widget):
        @wraps(widget)
        def noted(label, *arguments, **options):
            result = widget(label, *arguments, **options)
            if imgui.is_item_visible() and not (kind == "begin_combo" and result):
                corner, size = imgui.get_item_rect_min(), imgui.get_item_rect_size()
                self.widgets[label] = kind, (corner.x, corner.y, size.x, size.y)
            return result

        return noted

    def open(self, source, save=None):
        self.window.open(lambda: new_session(str(source)), save)
        self.wait(3)

    def wait(self, frames=1):
        for _ in range(frames):
            self.window.idle.stay_awake()
            self.frame()

    def until(self, condition, seconds=120):
        deadline = time.monotonic() + seconds
        while not condition():
            assert time.monotonic() < deadline, "the window never came to what was expected"
            self.frame()

    def settle(self):
        """Until what was asked for is done, and the session is ours to look at."""
        self.wait(2)
        self.until(lambda: not self.scene.driver.has_work)

    def post(self, kind, **fields):
        pygame.event.post(pygame.event.Event(kind, fields))

    def post_key(self, name, scancode=0):
        """Such as "ctrl+z"; or a key's code."""
        *held, last = re.split(r"(?<=\w)\+", name) if isinstance(name, str) else [name]
        key = pygame.key.key_code(last) if isinstance(last, str) else last
        self.post(pygame.KEYDOWN, key=key, scancode=scancode, mod=sum(_MODIFIERS[each] for each in held))
        self.post(pygame.KEYUP, key=key, scancode=scancode, mod=0)

    def press(self, *names):
        for name in names:
            self.post_key(name)
            self.wait()

    def type(self, words):
        self.post(pygame.TEXTINPUT, text=words)
        self.wait()

    def place(self, label, across=0.5):
        left, top, width, height = next(
            box for name, (_, box) in self.widgets.items() if label in (name, *name.split("#"))
        )
        return self._points(np.array([left + across * width, top + height / 2]))

    def drag(self, *places, button=pygame.BUTTON_LEFT):
        self.post(pygame.MOUSEBUTTONDOWN, pos=places[0], button=button)
        self.wait()
        for place in places[1:]:
            self.post(pygame.MOUSEMOTION, pos=place)
            self.wait()
        self.post(pygame.MOUSEBUTTONUP, pos=places[-1], button=button)
        self.wait()

    def look(self):
        """With the panel drawn afresh, so that its widgets are known."""
        self.wait()
        self.window._panel.expire()
        self.wait()

    def click(self, target, across=0.5):
        """A label, or a place."""
        self.look()
        self.drag(self.place(target, across) if isinstance(target, str) else target)
        self.wait(2)

    def place_of_body(self, row):
        screen = self.scene.screen
        return self._points(screen.project(screen.pose.position[row]))

    def at(self, x, y):
        """The place of a point of the scene."""
        return self._points(self.scene.screen.project(np.array([x, y, 0.0])))

    def knob(self, index):
        return self._points(self.scene.screen.project(self.scene.context.handles[index].point))

    def _points(self, units):
        return (units * self.window.gui.scale / self.window.display.density).tolist()
