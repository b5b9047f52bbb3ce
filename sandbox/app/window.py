"""The window's frame loop: the gallery, or one open scene."""

from collections.abc import Callable
from contextlib import ExitStack
from functools import partial
from pathlib import Path

import pygame
from imgui_bundle import imgui

from sandbox.app.actions import ALWAYS, key_actions
from sandbox.app.display import Display
from sandbox.app.events import forward, is_quit, share_clipboard
from sandbox.app.export_dialog import ExportDialog
from sandbox.app.file_dialogs import OpenDialog
from sandbox.app.idle import Idle
from sandbox.app.job import Job
from sandbox.app.kept_panel import KeptPanel
from sandbox.app.keyboard import TextInput, key_name
from sandbox.app.messages import Messages
from sandbox.app.open_scene import OpenScene
from sandbox.app.opening import make_screen, new_session
from sandbox.app.portrait import Portrait
from sandbox.app.preferences import save_theme, saved_theme
from sandbox.app.recorder import Recorder
from sandbox.app.recovery import RecoveryOffer
from sandbox.app.waiting import Waiting
from sandbox.document.load import shipped_summaries
from sandbox.errors import RunError, SceneError
from sandbox.language import tr
from sandbox.physics.compiler import CompilationWatch
from sandbox.render.renderer import Renderer
from sandbox.session.archive import Unsaved
from sandbox.session.commands import Pause
from sandbox.session.session import Session
from sandbox.ui import controls
from sandbox.ui.gallery import NEW, Gallery
from sandbox.ui.gui import Gui
from sandbox.ui.measured import DATA_SUFFIXES
from sandbox.ui.screen import Screen
from sandbox.ui.theme import theme, use_theme

MOST_FPS, GALLERY_FPS = 120, 30
PATIENCE = 0.06  # seconds that a frame waits for the solvers: about twice the clock's own budget


class Window:
    def __init__(self, most_fps: int = MOST_FPS) -> None:
        self.display = display = Display()
        self.gui, self.renderer = Gui(display.context, saved_theme()), Renderer(display.context, display.software)
        share_clipboard()
        self.running, self.helping, self.presenting, self.in_gallery = True, False, False, True
        self.messages, self.ticker, self.most_fps = Messages(), pygame.time.Clock(), most_fps
        self.scene: OpenScene | None = None
        self.recorder = Recorder(display, self.messages.say)
        self.scenes = {name: summary.title for name, summary in shipped_summaries().items()}
        self.opener, self._portrait = OpenDialog(self._take_file), Portrait()
        self.exporter, self.actions = (
            ExportDialog(self.messages.say),
            key_actions(lambda: self.scene, self._own_actions()),
        )
        self.offer, self.idle, self.text_input = RecoveryOffer(), Idle(), TextInput()
        self._waiting, self._panel = Waiting(display, self.gui), KeptPanel(display, self.gui)
        self._gallery: Gallery | None = None
        self._next_scene: Callable[[], object] | None = None
        self._closing = ExitStack()
        for close in (display.close, self.gui.close, self._waiting.close, self._finish_export, self.recorder.stop):
            self._closing.callback(close)
        self._closing.callback(self.opener.system.close)
        self._closing.enter_context(CompilationWatch(self._waiting.note_compiling))

    @property
    def scale(self) -> float:
        """Pixels to one of ImGui's units."""
        has_panel = self.in_gallery or self.scene is None or "plots" in self.scene.screen.show
        return self.display.scale(self.presenting, has_panel)

    def open(
        self, make_session: Callable[[], Session], save: Path | None = None, may_pause: bool = True
    ) -> OpenScene | None:
        """None if the user stops it."""
        made: list[Screen] = []
        job = Job(lambda: made.append(make_screen(make_session, with_panel=not self.presenting)))
        self.running &= self._waiting.until(job.wait, job.stop, tr("Opening the scene"))
        if job.stopped:
            return None
        if job.error:
            raise job.error
        self._close_scene()
        self.scene = scene = OpenScene(made[0], self.gui, self.messages.say, save)
        self.in_gallery = self.exporter.is_open = False
        file = scene.context.loop.build.setup.file
        if file.source.label not in NEW:
            self.scenes.setdefault(file.source.label, f"{file.title} ({Path(file.source.label).name})")
        if (file.source.label in NEW or len(scene.context.world.names) == 1) and not scene.session.replaying:
            scene.show_tab("Build")
        if file.document.lesson.paused and may_pause and not scene.session.replaying:
            scene.context.submit(Pause(True))
        self.ticker.tick()
        self.idle.stay_awake()
        return scene

    def frame(self) -> None:
        elapsed = self.ticker.tick(GALLERY_FPS if self.in_gallery else self.most_fps) / 1000
        if self.scene and not self._take_over(self.scene):
            return
        if not self.display.software:
            self.display.show_last()
        self._handle_events()
        scene = None if self.in_gallery else self.scene
        if imgui.is_any_mouse_down() or (scene and scene.is_active()):
            self.idle.stay_awake()
        expecting = self.messages.is_showing or self.gui.io.want_text_input or bool(self.exporter.job)
        expecting |= self.opener.system.is_open or bool(scene and scene.saver.system.is_open)
        if not self.idle.wants_frame(expecting or bool(scene and scene.awaits_analysis), self.recorder.is_on):
            self._rest()
        elif scene:
            self._show_scene(scene, elapsed)
        else:
            self._show_gallery(elapsed)
        if (open_next := self._next_scene) and self.running:
            self._next_scene = None
            try:
                open_next()
            except (SceneError, RunError, OSError) as error:
                self.messages.say(error)

    def start_afresh(self, close_scene: bool) -> None:
        """After an error in mid-frame. Whatever may have caused it is put away."""
        self.gui.reset()
        share_clipboard()
        self.helping = self.exporter.is_open = self.opener.is_open = False
        self.offer.found = []
        self.idle.stay_awake()
        if close_scene:
            self._close_scene()
            self.offer.look()
        elif self.scene:
            self.scene.start_afresh()

    def close(self) -> None:
        with self._closing:
            self._close_scene()

    def _own_actions(self) -> dict[str, Callable[[], object]]:
        return {
            "record": self.toggle_recording,
            "export": lambda: self.exporter.toggle(self.scene.screen) if self.scene else None,
            "open": self.opener.ask,
            "gallery": self.toggle_gallery,
            "next": partial(self.shift_scene, 1),
            "previous": partial(self.shift_scene, -1),
            "theme": self.toggle_theme,
            "present": self.toggle_presentation,
            "help": lambda: setattr(self, "helping", not self.helping),
            "quit": self.quit,
        }

    def _close_scene(self) -> None:
        scene, self.scene, self.in_gallery = self.scene, None, True
        if scene:
            scene.close()

    def _take_over(self, scene: OpenScene) -> bool:
        def ready(seconds: float) -> bool:
            return scene.driver.take_over(seconds, may_borrow=not self._waiting.compiling)

        if not ready(PATIENCE / 2 if scene.driver.is_slow else PATIENCE):
            self.running &= self._waiting.until(ready, scene.driver.halt, tr("Working on the scene"))
        return self.running

    def _rest(self) -> None:
        self.display.show_last()
        if self.scene:
            self.scene.driver.rest()
        self.idle.nap()
        self.ticker.tick()

    def _show_gallery(self, elapsed: float) -> None:
        display, scene = self.gui.begin(self.display.size, self.scale, elapsed), self.scene
        self._gallery = self._gallery or Gallery(self.gui, self.opener.ask)
        if (chosen := self._gallery.draw(display, scene is not None, scene.journal.own if scene else None)) is not None:
            self.in_gallery = scene is None
            self.choose_scene(chosen)
        self.opener.draw(display)
        if not self.opener.is_open:
            self._draw_offer(display)
        self.text_input.draw(self.gui.scale / self.display.density)
        self.messages.draw(display, None)
        self.display.show_last()
        self.display.clear(theme.panel)
        self.gui.draw(self.gui.end(), self.display.context.screen)
        self.display.finish_frame()
        if scene:
            scene.driver.rest()

    def _show_scene(self, scene: OpenScene, elapsed: float) -> None:
        screen, size, target, lag = (
            scene.screen,
            self.display.size,
            self.display.context.screen,
            scene.driver.clock.lag,
        )
        display = self.gui.begin(size, self.scale, elapsed)
        scene.take_input()
        screen.lay_out(display, lag)
        draws_panel = self._panel.is_due(may_keep=not self.recorder.is_on and scene.panel_may_lag())
        self.choose_scene(scene.draw(self.actions, self.scenes, self.recorder.is_on, draws_panel))
        self.exporter.draw(screen)
        self.opener.draw(screen.area)
        if self.helping:
            controls.draw_help(self.actions, screen.area)
        if not (self.helping or self.exporter.is_open or scene.saver.is_open or self.opener.is_open):
            self._draw_offer(screen.area)
        self.text_input.draw(self.gui.scale / self.display.density)
        in_front = self.messages.draw(screen.area, self.recorder.seconds)
        lists = self.gui.end()

        screen.draw(self.renderer, target, size, lag, self.display.show_last)
        self._portrait.take(scene.context, target, size)
        lists = self._panel.show(lists, screen.area[0])
        recorded = len(lists) - in_front
        self.gui.draw(lists[:recorded], target)
        self.recorder.capture(size)
        self.gui.draw(lists[recorded:], target)
        self.display.entitle(f"{'• ' * scene.context.editor.unsaved}{screen.loop.build.setup.file.title} - Sandbox")
        self.display.finish_frame()
        scene.hand_over(elapsed)

    def _draw_offer(self, area: tuple[float, float]) -> None:
        if chosen := self.offer.draw(area):
            self._leave(lambda: setattr(self, "_next_scene", partial(self._recover, *chosen)))

    def _recover(self, session: Path, unsaved: Unsaved) -> None:
        if (scene := self.open(partial(new_session, str(session)))) and scene.recover(unsaved):
            self.offer.forget(session)

    def _handle_events(self) -> None:
        events, self._waiting.backlog = self._waiting.backlog + pygame.event.get(), []
        for event in events:
            self.idle.see(event)
            if self.text_input.takes(event):
                continue
            forward(event, self.gui.io, self.scale / self.display.density)
            if event.type in (pygame.KEYDOWN, pygame.WINDOWSIZECHANGED):
                self._panel.expire()
            if is_quit(event):
                self.quit()
            elif event.type == pygame.DROPFILE:
                self._take_file(event.file)
            elif event.type == pygame.KEYDOWN and (key := key_name(event)) == "escape":
                self._escape()
            elif event.type == pygame.KEYDOWN and not self.gui.io.want_text_input:
                for name, action in self.actions.items():
                    if key in action.keys and (name in ALWAYS or not self.in_gallery):
                        action.perform()

    def _take_file(self, path: str) -> None:
        if Path(path).suffix.lower() not in DATA_SUFFIXES:
            self.choose_scene(path)
        elif self.scene:
            self.in_gallery = False
            self.scene.lay_data(path)
        else:
            self.messages.say(tr("Open a scene first, and then drop the data on it."))

    def _escape(self) -> None:
        imgui.internal.close_popups_except_modals()
        self.helping = self.exporter.is_open = self.opener.is_open = False
        self.offer.found = []
        self.messages.dismiss()
        if self.scene and not self.gui.io.want_text_input:
            self.in_gallery = False
            self.scene.escape()

    def _leave(self, then: Callable[[], None]) -> None:
        if self.scene:
            self.in_gallery &= not self.scene.context.editor.unsaved
            self.scene.leave(then)
        else:
            then()

    def quit(self) -> None:
        if self.idle.minimised and self.scene and self.scene.context.editor.unsaved:
            self.display.window.restore()  # or the question would go unseen
        self._leave(lambda: setattr(self, "running", False))

    def choose_scene(self, source: str | None) -> None:
        if source:
            self._leave(lambda: setattr(self, "_next_scene", partial(self.open, partial(new_session, source))))

    def shift_scene(self, by: int) -> None:
        scenes, label = list(self.scenes), self.scene.session.setup.file.source.label if self.scene else ""
        self.choose_scene(scenes[(scenes.index(label) + by) % len(scenes) if label in scenes else 0])

    def toggle_gallery(self) -> None:
        self.in_gallery = not (self.in_gallery and self.scene)

    def toggle_theme(self) -> None:
        use_theme(name := "dark" if theme.light else "light")
        save_theme(name)

    def toggle_presentation(self) -> None:
        self.presenting = not self.presenting
        pygame.display.set_allow_screensaver(not self.presenting)
        if self.scene and ("plots" in self.scene.screen.show) == self.presenting:
            self.scene.screen.toggle("plots")

    def toggle_recording(self) -> None:
        if self.scene:
            self.recorder.toggle(self.scene.session.setup.file.name)

    def _finish_export(self) -> None:
        if export := self.exporter.job:
            self._waiting.backlog.clear()
            self._waiting.until(Job(self.exporter.finish).wait, export.cancel, tr("Finishing the export"))
