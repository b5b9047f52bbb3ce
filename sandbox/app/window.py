"""The window's frame loop, and what its keys and buttons do."""

from collections.abc import Callable
from concurrent.futures import wait
from contextlib import suppress
from pathlib import Path
from typing import Any

import pygame
from imgui_bundle import imgui

from sandbox.app.display import Display
from sandbox.app.events import forward
from sandbox.app.export_dialog import ExportDialog
from sandbox.app.loading import Loading
from sandbox.app.messages import Messages
from sandbox.app.pointer import Pointer
from sandbox.errors import RunError, SceneError
from sandbox.record.live import LiveRecording, default_path
from sandbox.render.renderer import Renderer
from sandbox.scene.load import shipped_titles
from sandbox.session.build import Build
from sandbox.session.clock import Clock
from sandbox.session.commands import Command, Pause, Restart, SetSpeed, SingleStep
from sandbox.session.file import open_source
from sandbox.session.journal import Journal
from sandbox.session.session import Session
from sandbox.ui import controls
from sandbox.ui.controls import BAR_HEIGHT, SPEEDS, Action
from sandbox.ui.gui import PANEL, Gui
from sandbox.ui.overlay import draw_notices
from sandbox.ui.plots import draw_plots
from sandbox.ui.screen import USUAL_OVERLAYS, Screen

MOST_FPS = 120


def play(
    make_session: Callable[[], Session],
    record: Path | None = None,
    save: Path | None = None,
    seconds: float | None = None,
) -> None:
    """Runs until the window is closed, or until `seconds` have been played."""
    window = Window()
    try:
        with suppress(KeyboardInterrupt):
            window.open(make_session, save)
            if record and window.running:
                window.recording = LiveRecording(record, window.display.size)
            while window.running and (seconds is None or window.screen.loop.steps_to(seconds) > 0):
                window.frame()
    finally:
        window.close()


class Window:
    screen: Screen

    def __init__(self, most_fps: int = MOST_FPS) -> None:
        self.display = Display()
        self.gui, self.renderer = Gui(self.display.context), Renderer(self.display.context)
        self.running, self.helping = True, False
        self.messages, self.ticker, self.most_fps = Messages(), pygame.time.Clock(), most_fps
        self.recording: LiveRecording | None = None
        self.scenes = shipped_titles()
        self.journal: Journal | None = None
        self.exporter = ExportDialog(self.messages.say)
        self._next_scene: str | None = None
        self._edit: Command | None = None
        self.actions = {
            "pause": Action(("space",), "Pause or play", lambda: self.submit(Pause(not self.screen.session.paused))),
            "step": Action(("right", "."), "One step", lambda: self.submit(SingleStep())),
            "back": Action(("left", ","), "Back a second", self._go_back),
            "restart": Action(("home", "backspace"), "Restart", lambda: self.submit(Restart())),
            "slower": Action(("-", "[-]"), "Slower", lambda: self._shift_speed(-1)),
            "faster": Action(("+", "=", "[+]"), "Faster", lambda: self._shift_speed(1)),
            "view": Action(("v",), "Flat or 3D view", self._toggle_view),
            "frame": Action(("f",), "Frame the motion", lambda: self.screen.reframe()),
            "record": Action(("r",), "Start or stop recording", self._toggle_recording),
            "export": Action(("e",), "Export what was played as a video", lambda: self.exporter.toggle(self.screen)),
            "forces": Action(("a",), "Force arrows", lambda: self.screen.show.symmetric_difference_update({"forces"})),
            "next": Action(("page down",), "Next scene", lambda: self._shift_scene(1)),
            "previous": Action(("page up",), "Previous scene", lambda: self._shift_scene(-1)),
            "panel": Action(
                ("p",), "Show or hide the panel", lambda: self.screen.show.symmetric_difference_update({"plots"})
            ),
            "help": Action(("h", "f1"), "Help", lambda: setattr(self, "helping", not self.helping)),
            "quit": Action(("ctrl+q",), "Quit", lambda: setattr(self, "running", False)),
        }

    def open(self, make_session: Callable[[], Session], save: Path | None = None) -> None:
        def make_screen() -> Screen:
            session = make_session()
            session.notices()
            return Screen(session, {*USUAL_OVERLAYS, "plots"})

        if not (screen := self._wait_for(make_screen, quietly=False)):
            return
        self.screen, self.clock, self.pointer = screen, Clock(), Pointer()
        file = self.screen.loop.build.setup.file
        self.scenes.setdefault(file.source.label, f"{file.title} ({Path(file.source.label).name})")
        self.display.window.title = f"{file.title} - Sandbox"
        if self.journal:
            self.journal.close()
        self.journal = Journal(self.screen.session, save, self.messages.say)
        self.ticker.tick()

    def _wait_for(self, work: Callable[[], Any], quietly: bool) -> Any:
        """Its result, or None if the user quits first. Quiet work shows progress only if it has to compile."""
        loading, target = Loading(work), self.display.context.screen
        while not wait([loading.outcome], timeout=0.1).done:
            if quietly and not loading.compiling:
                continue
            self._handle_events(ready=False)
            if not self.running:
                return None
            loading.draw(self.gui.begin(self.display.size, self.display.scale, 0.1))
            target.use()
            target.clear(*PANEL, viewport=(0, 0, *self.display.size))
            self.gui.draw(self.gui.end(), target)
            self.display.window.flip()
        return loading.outcome.result()

    def frame(self) -> None:
        elapsed = self.ticker.tick(self.most_fps) / 1000
        self._handle_events(ready=True)
        screen, size, target = self.screen, self.display.size, self.display.context.screen
        display = self.gui.begin(size, self.display.scale, elapsed)
        screen.sync(restage=not imgui.is_any_item_active())
        self.pointer.update(screen, self.submit)
        self._attempt(lambda: self.clock.tick(screen.session, elapsed))
        screen.sync(restage=False)
        screen.log_camera()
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
        if edit := self._edit:  # between frames, as switching collisions on may have to compile
            self._edit = None
            self._wait_for(lambda: self.submit(edit), quietly=True)
        if scene := self._next_scene:
            self._next_scene = None
            self._attempt(lambda: self.open(lambda: _new_session(scene)))

    def submit(self, command: Command) -> None:
        self._attempt(lambda: self.screen.session.submit(command))

    def close(self) -> None:
        try:
            if self.journal:
                self.journal.close()
            self._stop_recording()
            self.exporter.finish()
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
                if key == "escape":
                    self.helping = self.exporter.is_open = False
                for name, action in self.actions.items():
                    if key in action.keys and (name == "quit" or (ready and not self.gui.io.want_text_input)):
                        action.perform()

    def _draw_controls(self) -> None:
        screen, session, loop = self.screen, self.screen.session, self.screen.loop
        slow = [f"The solvers cannot keep up, so time runs at {self.clock.pace:.0%} of the chosen speed."]
        draw_notices(session.notices() + slow * (self.clock.pace < 0.9 and not session.paused), screen.area, BAR_HEIGHT)
        controls.draw_transport(
            session, self.submit, self.actions, screen.area, screen.camera.flat, bool(self.recording)
        )
        if "plots" in screen.show:
            with screen.side_panel():
                self._next_scene = controls.pick_scene(loop.build.setup.file.title, self.scenes) or self._next_scene
                controls.draw_description(loop)
                self._edit = controls.draw_sliders(loop)
                imgui.separator()
                draw_plots(loop, screen.runners, imgui.get_content_region_avail().y)
        self.exporter.draw(screen)
        if self.helping:
            controls.draw_help(loop, self.actions, screen.area)

    def _go_back(self) -> None:
        session = self.screen.session
        self.submit(Pause(True))
        session.scrub(max(session.position - session.loop.build.world.settings.speed, 0))

    def _shift_speed(self, by: int) -> None:
        self.submit(SetSpeed(SPEEDS[min(max(SPEEDS.index(self.screen.session.speed) + by, 0), len(SPEEDS) - 1)]))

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


def _new_session(source: str) -> Session:
    recording = open_source(source)
    return Session(Build(recording.setup), recording)
