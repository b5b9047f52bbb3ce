"""Uses the window at random. For a long run, under a display: `python tests/monkey.py SEED ACTIONS`.

The seed fixes its choices, though what they meet depends on how far the scene has run.
"""

import gc
import os
import sys
import tempfile
import time
import traceback
from collections import Counter, deque
from pathlib import Path
from random import Random

import numpy as np
import pygame
from user import SLIDERS, TEXT_BOXES, User

from sandbox.app.file_dialogs import SystemDialog
from sandbox.app.open_scene import TABS
from sandbox.elements import ELEMENTS
from sandbox.session.commands import Pause
from sandbox.ui.palette import TOOLS
from sandbox.world.drawing import Form

SIZES = ((640, 400), (640, 400), (700, 420), (801, 455), (1024, 640), (640, 700))
WORDS = (
    *("", "0", "-1", "2", "0.01", "1e9", "1e-9", "nan", "inf", "1/0", "sin(t)", "t", "[1, 2]", "0, 0", "true", "red"),
    *("ball1", "ball1.x", "energy.total", "~x", "%s%n", "a##b", "振り子", "２", '"', "clip.gif", "scene", "x" * 300),
)
EDITING_KEYS = ("return", "return", "return", "escape", "tab", "ctrl+z")
PAINTED = 0.1  # the share of actions whose pixels are filled in: without a GPU that is half of the work
GL_RASTERIZER_DISCARD = 0x8C89
LEAVING_KEYS = ("ctrl+q", "ctrl+o", "page up", "page down", "g")
SEVERAL_CLICKS = (Form.OUTLINE, Form.CURVE, Form.PAIR)


class Monkey:
    def __init__(self, user, seed, folder, scenes=None, sizes=SIZES):
        self.user, self.random, self.sizes = user, Random(seed), sizes
        self.file, self.scenes = folder / "followed.toml", scenes or list(user.window.scenes)
        self.used, self.trail = Counter(), deque(maxlen=30)
        self.keys = [key for action in user.window.actions.values() for key in action.keys] + ["escape"]
        user.window.scenes = {name: user.window.scenes[name] for name in self.scenes}

    def act(self):
        window, usual = self.user.window, {self.key: 30, self.widget: 32, self.gesture: 16, self.wheel: 3}
        acts = usual | {
            self.tool: 6,
            self.knob: 3,
            self.tab: 5,
            self.resize: 1,
            self.drop: 0.6,
            self.edit_file: 1,
            self.minimise: 0.3,
        }
        self.spare_pixels(self.random.random() > PAINTED)
        self.random.choices(list(acts), list(acts.values()))[0]()
        window.running = True  # it may have quit
        if (export := window.exporter.job) and self.random.random() < 0.3:
            export.cancel()
        if window.recorder.is_on and self.random.random() < 0.3:  # it is dear
            window.toggle_recording()

    def spare_pixels(self, spare):
        """All the drawing code still runs."""
        context = self.user.window.display.context
        (context.enable_direct if spare else context.disable_direct)(GL_RASTERIZER_DISCARD)

    def tour(self):
        """Every key, tab, tool and size once, with a random action after each."""
        steps = [(self.tool, tool) for tool in TOOLS] + [(self.tab, tab) for tab in TABS]
        steps += [(self.key, key) for key in self.keys] + [(self.resize, size) for size in dict.fromkeys(self.sizes)]
        self.random.shuffle(steps)
        for step, choice in steps:
            step(choice)
            self.act()

    def note(self, *what):
        self.used[what[0]] += 1
        self.trail.append(what)

    def key(self, key=None):
        while key is None:
            key = self.random.choice(self.keys)
            key = None if key in LEAVING_KEYS and self.random.random() < 0.8 else key
        self.note(key)
        self.user.press(key)

    def anywhere(self):
        width, height = self.user.window.display.window.size
        if self.user.scene and self.random.random() < 0.5 and (count := len(self.user.scene.screen.pose.position)):
            place = self.user.place_of_body(self.random.randrange(count))
            if np.isfinite(place).all():
                return place
        return self.random.uniform(0, width), self.random.uniform(0, height)

    def widget(self):
        """Those that it has used least are likeliest."""
        user, labels = self.user, list(self.user.widgets)
        if not labels:
            return user.wait()
        label = self.random.choices(labels, [1 / (1 + self.used[label]) for label in labels])[0]
        kind, places = user.widgets[label][0], [user.place(label, self.random.random()) for _ in range(3)]
        words = self.random.choice(WORDS)
        self.note(label, words)
        user.drag(*places[: 3 if kind in SLIDERS else 1])
        if kind in TEXT_BOXES and user.window.gui.io.want_text_input:
            user.post_key("ctrl+a")
            user.wait(2)
            user.type(words) if words else user.press("backspace")
            user.press(self.random.choice(EDITING_KEYS))
        user.wait()

    def gesture(self):
        places = [self.anywhere() for _ in range(self.random.choice((1, 1, 2, 2, 3, 5)))]
        button = self.random.choice((1, 1, 1, 1, 1, 2, 3, 6))
        self.note("gesture", places, button)
        if self.random.random() < 0.15:  # a key in the middle of a drag
            self.user.post(pygame.MOUSEBUTTONDOWN, pos=places[0], button=button)
            self.user.wait()
            self.key()
        self.user.drag(*places, button=button)

    def wheel(self):
        self.note("wheel")
        self.user.post(pygame.MOUSEMOTION, pos=self.anywhere())
        orientation = self.random.choice((-40, -3, -1, 1, 3, 40))
        self.user.post(pygame.MOUSEWHEEL, precise_x=self.random.choice((0, 0, 1)), precise_y=orientation)
        self.user.wait(2)

    def tab(self, tab=None):
        self.note(tab := tab or self.random.choice(TABS))
        if self.user.scene:
            self.user.window.in_gallery = False
            self.user.scene.show_tab(tab)
        self.user.wait()

    def tool(self, tool=None):
        self.user.press("escape")
        self.tab("Build")
        self.note(tool := tool or self.random.choice(list(TOOLS)))
        if TOOLS[tool][0] in self.user.widgets:
            self.user.drag(self.user.place(TOOLS[tool][0]))
        for _ in range(2 if tool in ELEMENTS and ELEMENTS[tool].tool.form in SEVERAL_CLICKS else 1):
            self.gesture()

    def knob(self):
        """Selects a body while paused, and drags one of the knobs that this shows."""
        user = self.user
        if not user.scene or user.window.in_gallery:
            return
        user.scene.context.submit(Pause(True))
        user.drag(self.anywhere())
        if user.scene and (count := len(user.scene.context.handles)):
            self.note("knob", places := [user.knob(self.random.randrange(count)), self.anywhere()])
            user.drag(*places) if np.isfinite(places).all() else None

    def resize(self, size=None):
        self.note(size := size or self.random.choice(self.sizes))
        self.user.window.display.window.size = size
        self.user.wait()

    def drop(self):
        (data := self.file.with_suffix(".csv")).write_text("t,x (cm),y\n0,1,2\n0.5,3,\n1,2,1\n")
        source = self.random.choice(
            [*self.scenes[:3], str(self.file), str(self.file), str(data), "New scene", "New 3D scene", "."]
        )
        self.note("drop", source)
        self.user.post(pygame.DROPFILE, file=source)
        self.user.wait(3)
        if "Discard" in self.user.widgets:
            self.user.click("Discard")

    def edit_file(self):
        self.note("edit file")
        balls = f"[[ball]]\nrepeat = {self.random.randint(1, 4)}\nposition = ['i/2', {self.random.randint(0, 2)}]\n"
        self.file.write_text(self.random.choice((balls, balls, balls + "[[wall]]\nposition = [0, -1]\n", "[[", "")))
        self.user.wait()

    def minimise(self):
        self.note("minimise")
        for kind in (pygame.WINDOWMINIMIZED, pygame.WINDOWRESTORED):
            self.user.post(kind)
            self.user.wait()


class Patience:
    """A person stops work that goes on for long. This notes how long the window then takes to come back."""

    SECONDS = 5

    def __init__(self):
        self.frame_began, self.stopped_at, self.longest_stop = time.monotonic(), None, 0.0

    def timed(self, frame):
        def timed_frame():
            self.frame_began, self.stopped_at = time.monotonic(), None
            frame()
            if self.stopped_at:
                self.longest_stop = max(self.longest_stop, time.monotonic() - self.stopped_at)

        return timed_frame

    def is_over(self, window):
        now = time.monotonic()
        if window._waiting.compiling:
            self.frame_began = now
        if is_over := now > self.frame_began + self.SECONDS:
            self.frame_began, self.stopped_at = now, self.stopped_at or now
            print(f"stopping slow work, {now - self.stopped_at:.0f} s after the first try", flush=True)
        return is_over


def _clocks():
    return np.array([time.monotonic(), time.thread_time()])


def run(seed, actions, folder):
    """Returns the number of exceptions, and the longest that the window did not listen, by both clocks, or to stop."""
    os.environ.setdefault("XDG_CACHE_HOME", str(Path.home() / ".cache"))
    for name in ("HOME", "XDG_DATA_HOME", "XDG_CONFIG_HOME"):
        os.environ[name] = str(folder)
    os.chdir(folder)
    gc.freeze()  # as `play` does
    SystemDialog.exists = False  # nobody would answer one
    user, heard, longest = User(setattr), [_clocks()], np.zeros(2)
    monkey, exceptions, patience = Monkey(user, seed, folder), 0, Patience()
    user.frame = patience.timed(user.frame)

    def listen(get=pygame.event.get):
        gap, heard[0] = _clocks() - heard[0], _clocks()
        np.maximum(longest, gap, out=longest)
        if patience.is_over(user.window):
            user.post_key("escape")
        if gap[0] > 1:
            print(
                f"deaf for {gap[0]:.2f} s, {gap[1]:.2f} s of them its own work, at", list(monkey.trail)[-2:], flush=True
            )
        return get()

    pygame.event.get = listen
    monkey.resize(SIZES[0])
    for count in range(1, actions + 1):
        try:
            monkey.act()
        except Exception:
            exceptions += 1
            print(*list(monkey.trail)[-4:], traceback.format_exc(), sep="\n", flush=True)
            user.window.start_afresh(close_scene=True)
        if count % 500 == 0:
            print(count, "actions", flush=True)
    user.window.close()
    return exceptions, *longest, patience.longest_stop


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        outcome = run(*map(int, sys.argv[1:3]), Path(scratch))
    print("{} exceptions. The longest frame took {:.2f} s on the wall; the dearest, {:.2f} s of work.".format(*outcome))
    print(f"The slowest stop took {outcome[-1]:.2f} s.")
