"""The window's frame loop: the gallery, or one open scene."""

import signal
from collections.abc import Callable
from concurrent.futures import wait
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

import pygame
from imgui_bundle import imgui

from sandbox.app.actions import ALWAYS, window_actions
from sandbox.app.desk import Desk
from sandbox.app.display import Display
from sandbox.app.events import forward, key_name, share_clipboard
from sandbox.app.export_dialog import ExportDialog
from sandbox.app.loading import Loading
from sandbox.app.messages import Messages
from sandbox.app.preferences import save_theme, saved_theme
from sandbox.edit.making import empty_scene
from sandbox.errors import RunError, SceneError
from sandbox.record.live import LiveRecording, default_path
from sandbox.render.renderer import Renderer
from sandbox.render.still import Still
from sandbox.scene.load import shipped_summaries
from sandbox.session.file import Recording, open_source
from sandbox.session.session import Session
from sandbox.ui import controls
from sandbox.ui.gallery import NEW, Gallery
from sandbox.ui.gui import Gui
from sandbox.ui.screen import USUAL_OVERLAYS, Screen
from sandbox.ui.theme import theme, use_theme
from sandbox.world.build import Build, Setup

MOST_FPS, GALLERY_FPS = 120, 30
LARGE_TYPE = 1.5
PANEL_REUSE = 2  # frames: without a GPU, a panel that is not in use is shown again as it was


def play(
    make_session: Callable[[], Session] | None,
    record: Path | None = None,
    save: Path | None = None,
    seconds: float | None = None,
) -> None:
    """Runs until the window is closed, or until `seconds` have been played. With no session it opens the gallery."""
    # Being told to stop asks nothing: any edits are in the saved session. SDL leaves a handler that is set alone.
    former = signal.signal(signal.SIGTERM, signal.default_int_handler)
    window = Window()
    try:
        with suppress(KeyboardInterrupt):
            if make_session:
                window.open(make_session, save)
            if record and window.running:
                window.recording = LiveRecording(record, window.display.size)
            while window.running and (seconds is None or not window.desk or window.desk.lab.loop.steps_to(seconds) > 0):
                window.frame()
    finally:
        signal.signal(signal.SIGTERM, former)
        window.close()


class Window:
    def __init__(self, most_fps: int = MOST_FPS) -> None:
        self.display = Display()
        self.gui, self.renderer = (
            Gui(self.display.context, saved_theme()),
            Renderer(self.display.context, self.display.software),
        )
        self._panel, self._panel_age = Still(self.display.context), PANEL_REUSE
        share_clipboard()
        self.running, self.helping, self.presenting, self.in_gallery = True, False, False, True
        self.messages, self.ticker, self.most_fps = Messages(), pygame.time.Clock(), most_fps
        self.desk: Desk | None = None
        self.recording: LiveRecording | None = None
        self.scenes = {name: summary.title for name, summary in shipped_summaries().items()}
        self.exporter, self.actions = ExportDialog(self.messages.say), window_actions(self)
        self._gallery: Gallery | None = None
        self._next_scene: str | None = None

    @property
    def scale(self) -> float:
        return self.display.scale * (LARGE_TYPE if self.presenting else 1)

    def open(self, make_session: Callable[[], Session], save: Path | None = None) -> None:
        def make_screen() -> Screen:
            session = make_session()
            session.notices()
            return Screen(session, {*USUAL_OVERLAYS, *["plots"] * (not self.presenting)}, interactive=True)

        if not (screen := self._wait_for(make_screen, quietly=False)):
            return
        if self.desk:
            self.desk.close()
        self.desk, self.in_gallery = Desk(screen, self.gui, self.messages.say, save), False
        file = screen.loop.build.setup.file
        if file.source.label not in NEW:
            self.scenes.setdefault(file.source.label, f"{file.title} ({Path(file.source.label).name})")
        if len(screen.loop.build.world.names) == 1 and not screen.session.replaying:
            self.desk.show_tab("Build")
        self.ticker.tick()

    def frame(self) -> None:
        elapsed = self.ticker.tick(GALLERY_FPS if self.in_gallery else self.most_fps) / 1000
        self._handle_events(ready=True)
        display = self.gui.begin(self.display.size, self.scale, elapsed)
        if (desk := self.desk) and not self.in_gallery:
            self._show_desk(desk, display, elapsed)
        else:
            self._gallery = self._gallery or Gallery(self.gui)
            if (chosen := self._gallery.draw(display, can_return=desk is not None)) is not None:
                self.in_gallery = desk is None
                self.choose_scene(chosen)
            self.messages.draw(display, None)
            self._show_panels_alone()
        while desk and desk.waiting:
            self._wait_for(partial(desk.attempt, desk.waiting.pop(0)), quietly=True)
        if scene := self._next_scene:
            self._next_scene = None
            try:
                self.open(partial(_new_session, scene))
            except (SceneError, RunError) as error:
                self.messages.say(error)

    def _show_desk(self, desk: Desk, display: tuple[float, float], elapsed: float) -> None:
        screen, size, target = desk.screen, self.display.size, self.display.context.screen
        desk.advance(elapsed)
        screen.lay_out(display, desk.clock.lag)
        kept = self.display.software and not self.recording and "plots" in screen.show and not desk.is_using_panel()
        kept = kept and not screen.selected_body  # the diagram's numbers must be those on the body
        self._panel_age = (self._panel_age + 1) % (PANEL_REUSE + 1) if kept else PANEL_REUSE
        self.choose_scene(desk.draw(self.actions, self.scenes, bool(self.recording), not (kept and self._panel_age)))
        self.exporter.draw(screen)
        if self.helping:
            controls.draw_help(self.actions, screen.area)
        in_front = self.messages.draw(screen.area, self.recording.seconds if self.recording else None)
        lists = self.gui.end()

        screen.sync(restage=False)
        screen.draw(self.renderer, target, size, desk.clock.lag, self.display.show_last)
        if kept:
            lists = self._show_kept_panel(lists, screen.area[0])
        recorded = len(lists) - in_front
        self.gui.draw(lists[:recorded], target)
        if self.recording:
            try:
                self.recording.capture(target, size)
            except RunError as error:
                self.recording = None
                self.messages.say(error)
        self.gui.draw(lists[recorded:], target)
        self.display.entitle(f"{'• ' * desk.lab.editor.unsaved}{screen.loop.build.setup.file.title} - Sandbox")
        self.display.finish_frame()

    def _show_kept_panel(self, lists: list[Any], left: float) -> list[Any]:
        """Returns the draw lists that are not the panel's."""
        size, edge = self.display.size, round(left * self.scale)
        own = [each for each in lists if each.cmd_buffer.size() and each.cmd_buffer[0].clip_rect.x >= left - 2]
        if not self._panel_age:
            (still := self._panel.target(size)).clear(color=theme.panel)
            self.gui.draw(own, still)
        self._panel.show(self.display.context.screen, (edge, 0, size[0] - edge, size[1]))
        return [each for each in lists if not any(each is other for other in own)]

    def _show_panels_alone(self) -> None:
        self.display.show_last()
        target = self.display.context.screen
        target.use()
        target.clear(color=theme.panel, viewport=(0, 0, *self.display.size))
        self.gui.draw(self.gui.end(), target)
        self.display.window.flip()

    def _wait_for(self, work: Callable[[], Any], quietly: bool) -> Any:
        """Its result, or None if the user quits first. Quiet work shows progress only if it has to compile."""
        loading = Loading(work)
        while not wait([loading.outcome], timeout=0.1).done:
            if quietly and not loading.compiling:
                continue
            self._handle_events(ready=False)
            if not self.running:
                return None
            loading.draw(self.gui.begin(self.display.size, self.scale, 0.1))
            self._show_panels_alone()
        return loading.outcome.result()

    def close(self) -> None:
        try:
            if self.desk:
                self.desk.close()
            self._stop_recording()
            self.exporter.finish()
        finally:
            self.gui.close()
            self.display.close()

    def _handle_events(self, ready: bool) -> None:
        for event in pygame.event.get():
            forward(event, self.gui.io, self.scale)
            if event.type in (pygame.KEYDOWN, pygame.WINDOWSIZECHANGED):
                self._panel_age = PANEL_REUSE
            if event.type in (pygame.QUIT, pygame.WINDOWCLOSE):
                self.quit()
            elif event.type == pygame.DROPFILE:
                self.choose_scene(event.file)
            elif event.type == pygame.KEYDOWN and (key := key_name(event)) == "escape":
                self._escape()
            elif event.type == pygame.KEYDOWN:
                for name, action in self.actions.items():
                    usable = ready and not self.gui.io.want_text_input and (name in ALWAYS or not self.in_gallery)
                    if key in action.keys and (usable or name == "quit"):
                        action.perform()

    def _escape(self) -> None:
        imgui.internal.close_popups_except_modals()
        self.helping = self.exporter.is_open = False
        if (desk := self.desk) and not self.gui.io.want_text_input:
            self.in_gallery = desk.saver.is_open = False
            desk.screen.selected, desk.builder.tool = None, "move"

    def _leave(self, then: Callable[[], None]) -> None:
        if self.desk:
            self.in_gallery &= not self.desk.lab.editor.unsaved
            self.desk.saver.leave(then)
        else:
            then()

    def quit(self) -> None:
        self._leave(lambda: setattr(self, "running", False))

    def choose_scene(self, source: str | None) -> None:
        if source:
            self._leave(lambda: setattr(self, "_next_scene", source))

    def shift_scene(self, by: int) -> None:
        scenes, label = list(self.scenes), self.desk.session.setup.file.source.label if self.desk else ""
        self.choose_scene(scenes[(scenes.index(label) + by) % len(scenes) if label in scenes else 0])

    def toggle_gallery(self) -> None:
        self.in_gallery = not (self.in_gallery and self.desk)

    def toggle_theme(self) -> None:
        use_theme(name := "dark" if theme.light else "light")
        save_theme(name)

    def toggle_presentation(self) -> None:
        self.presenting = not self.presenting
        if self.desk and ("plots" in self.desk.screen.show) == self.presenting:
            self.desk.screen.toggle("plots")

    def toggle_recording(self) -> None:
        def start(name: str) -> None:
            self.recording = LiveRecording(default_path(name), self.display.size)

        if self.desk:
            self.desk.attempt(
                self._stop_recording if self.recording else partial(start, self.desk.session.setup.file.name)
            )

    def _stop_recording(self) -> None:
        recording, self.recording = self.recording, None
        if recording:
            recording.video.finish()
            self.messages.say(f"Recorded {recording.seconds:.1f} s to {recording.video.path}")


def _new_session(source: str) -> Session:
    recording = Recording(Setup(empty_scene(source, NEW[source]))) if source in NEW else open_source(source)
    return Session(Build(recording.setup), recording)
