"""The window's frame loop, and what its keys and buttons do."""

from collections.abc import Callable
from concurrent.futures import wait
from contextlib import suppress
from pathlib import Path

import pygame
from imgui_bundle import imgui

from sandbox.app.display import Display
from sandbox.app.events import forward
from sandbox.app.loading import Loading
from sandbox.app.messages import Messages
from sandbox.app.pointer import Pointer
from sandbox.errors import RunError, SceneError
from sandbox.record.live import LiveRecording, default_path
from sandbox.render.renderer import Renderer
from sandbox.scene.load import read_scene, shipped_titles
from sandbox.session.build import Build, Setup
from sandbox.session.clock import Clock
from sandbox.session.commands import Command, Pause, Restart, SetSpeed, SingleStep
from sandbox.session.loop import Loop
from sandbox.ui import controls
from sandbox.ui.controls import BAR_HEIGHT, SPEEDS, Action
from sandbox.ui.gui import PANEL, Gui
from sandbox.ui.overlay import draw_notices
from sandbox.ui.plots import draw_plots
from sandbox.ui.screen import Screen

MOST_FPS = 120


def play(make_loop: Callable[[], Loop], record: Path | None = None, seconds: float | None = None) -> None:
    """Runs until the window is closed, or until `seconds` have been played."""
    window = Window(record)
    try:
        window.open(make_loop)
        with suppress(KeyboardInterrupt):
            while window.running and not (
                seconds and window.screen.loop.played * window.screen.loop.build.dt >= seconds
            ):
                window.frame()
    finally:
        window.close()


class Window:
    screen: Screen

    def __init__(self, record: Path | None = None, most_fps: int = MOST_FPS) -> None:
        self.display = Display()
        self.gui, self.renderer = Gui(self.display.context), Renderer(self.display.context)
        self.running, self.helping = True, False
        self.messages, self.ticker, self.most_fps = Messages(), pygame.time.Clock(), most_fps
        self.recording: LiveRecording | None = None
        self.scenes = shipped_titles()
        self._first_recording = record
        self._next_scene: str | None = None
        self.actions = {
            "pause": Action(("space",), "Pause or play", lambda: self.submit(Pause(not self.screen.loop.paused))),
            "step": Action(("right", "."), "One step", lambda: self.submit(SingleStep())),
            "restart": Action(("home", "backspace"), "Restart", lambda: self.submit(Restart())),
            "slower": Action(("-", "[-]"), "Slower", lambda: self._shift_speed(-1)),
            "faster": Action(("+", "=", "[+]"), "Faster", lambda: self._shift_speed(1)),
            "view": Action(("v",), "Flat or 3D view", self._toggle_view),
            "frame": Action(("f",), "Frame the motion", lambda: self.screen.reframe()),
            "record": Action(("r",), "Start or stop recording", self._toggle_recording),
            "next": Action(("page down",), "Next scene", lambda: self._shift_scene(1)),
            "previous": Action(("page up",), "Previous scene", lambda: self._shift_scene(-1)),
            "panel": Action(
                ("p",), "Show or hide the panel", lambda: self.screen.show.symmetric_difference_update({"plots"})
            ),
            "help": Action(("h", "f1"), "Help", lambda: setattr(self, "helping", not self.helping)),
            "quit": Action(("ctrl+q",), "Quit", lambda: setattr(self, "running", False)),
        }

    def open(self, make_loop: Callable[[], Loop]) -> None:
        loading = Loading(make_loop)
        while not wait([loading.screen], timeout=0.1).done:
            self._handle_events(ready=False)
            if not self.running:
                return
            loading.draw(self.gui.begin(self.display.size, self.display.scale, 0.1))
            self.display.context.screen.use()
            self.display.context.screen.clear(*PANEL, viewport=(0, 0, *self.display.size))
            self.gui.draw(self.gui.end(), self.display.context.screen)
            self.display.window.flip()
        self.screen, self.clock, self.pointer = loading.screen.result(), Clock(), Pointer()
        file = self.screen.loop.build.setup.file
        self.scenes.setdefault(file.source.label, file.title)
        self.display.window.title = f"{file.title} - Sandbox"
        if self._first_recording:
            self.recording, self._first_recording = (LiveRecording(self._first_recording, self.display.size), None)
        self.ticker.tick()

    def frame(self) -> None:
        elapsed = self.ticker.tick(self.most_fps) / 1000
        self._handle_events(ready=True)
        screen, size, target = self.screen, self.display.size, self.display.context.screen
        display = self.gui.begin(size, self.display.scale, elapsed)
        screen.sync(restage=not imgui.is_any_item_active())
        self.pointer.update(screen, self.submit)
        self.clock.tick(screen.loop, elapsed)
        screen.lay_out(display, self.clock.lag)
        self._draw_controls()
        in_front = self.messages.draw(screen.area, self.recording.seconds if self.recording else None)
        lists = self.gui.end()

        screen.sync(restage=False)
        screen.draw(self.renderer, target, size, self.clock.lag)
        recorded = len(lists) - in_front
        self.gui.draw(lists[:recorded], target)
        if self.recording:
            try:
                self.recording.capture(target, size)
            except RunError as error:
                self.recording = None
                self.messages.say(error)
        self.gui.draw(lists[recorded:], target)
        self.display.window.flip()
        if scene := self._next_scene:
            self._next_scene = None
            self._attempt(lambda: self.open(lambda: Loop(Build(Setup(read_scene(scene))))))

    def submit(self, command: Command) -> None:
        self._attempt(lambda: self.screen.loop.submit(command))

    def close(self) -> None:
        try:
            self._stop_recording()
        finally:
            self.gui.close()
            self.display.close()

    def _attempt(self, action: Callable[[], None]) -> None:
        """Whatever goes wrong is said, and play goes on."""
        try:
            action()
        except (SceneError, RunError) as error:
            self.messages.say(error)

    def _handle_events(self, ready: bool) -> None:
        for event in pygame.event.get():
            forward(event, self.gui.io, self.display.scale)
            if event.type in (pygame.QUIT, pygame.WINDOWCLOSE):
                self.running = False
            elif event.type == pygame.KEYDOWN:
                key = "ctrl+" * bool(event.mod & (pygame.KMOD_CTRL | pygame.KMOD_GUI)) + pygame.key.name(event.key)
                self.helping &= key != "escape"
                for name, action in self.actions.items():
                    if key in action.keys and (name == "quit" or (ready and not self.gui.io.want_text_input)):
                        action.perform()

    def _draw_controls(self) -> None:
        screen, loop = self.screen, self.screen.loop
        slow = [f"The solvers cannot keep up, so time runs at {self.clock.pace:.0%} of the chosen speed."]
        draw_notices(loop.notices() + slow * (self.clock.pace < 0.9 and not loop.paused), screen.area, BAR_HEIGHT)
        controls.draw_transport(loop, self.submit, self.actions, screen.area, screen.camera.flat, bool(self.recording))
        if "plots" in screen.show:
            with screen.side_panel():
                self._next_scene = controls.pick_scene(loop.build.setup.file.title, self.scenes) or self._next_scene
                controls.draw_description(loop)
                controls.draw_sliders(loop, self.submit)
                imgui.separator()
                draw_plots(loop, imgui.get_content_region_avail().y)
        if self.helping:
            controls.draw_help(loop, self.actions, screen.area)

    def _shift_speed(self, by: int) -> None:
        self.submit(SetSpeed(SPEEDS[min(max(SPEEDS.index(self.screen.loop.speed) + by, 0), len(SPEEDS) - 1)]))

    def _shift_scene(self, by: int) -> None:
        scenes = list(self.scenes)
        self._next_scene = scenes[(scenes.index(self.screen.loop.build.setup.file.source.label) + by) % len(scenes)]

    def _toggle_view(self) -> None:
        self.screen.camera.flat = not self.screen.camera.flat
        self.screen.reframe()

    def _toggle_recording(self) -> None:
        def start() -> None:
            self.recording = LiveRecording(default_path(self.screen.loop.build.setup.file.name), self.display.size)

        self._attempt(self._stop_recording if self.recording else start)

    def _stop_recording(self) -> None:
        recording, self.recording = self.recording, None
        if recording:
            recording.video.finish()
            self.messages.say(f"Recorded {recording.seconds:.1f} s to {recording.video.path}")
