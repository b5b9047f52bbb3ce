"""The export dialog: what to record and how, beside a live preview."""

import os
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from imgui_bundle import icons_fontawesome_6 as icons
from imgui_bundle import imgui

from sandbox.app.export_job import ExportJob
from sandbox.app.export_preview import ExportPreview
from sandbox.errors import SceneError
from sandbox.language import name_text, phrase, tr
from sandbox.record.live import default_path
from sandbox.record.options import TRANSPARENT, ExportOptions
from sandbox.record.pace import Pace
from sandbox.record.video import ALPHA_FORMATS, FORMATS
from sandbox.scene.presentation import OVERLAYS
from sandbox.session.commands import Pause, Physical, Rewrite
from sandbox.session.file import Recording
from sandbox.ui.screen import Screen
from sandbox.ui.slider import thumbed_slider
from sandbox.ui.theme import theme
from sandbox.ui.widgets import SMALL, choose, dialog, draw_text, text_size, tip, toggle

PRESETS = {  # size, frames a second, background
    phrase("Slides"): ("1280x720", "30", "white"),
    "YouTube": ("1920x1080", "60", "studio"),
    phrase("Phone"): ("1080x1920", "30", "studio"),
    phrase("Square"): ("1080x1080", "30", "studio"),
    phrase("Editor"): ("1920x1080", "30", TRANSPARENT),
}
SIZES = ("640x360", "1280x720", "1920x1080", "3840x2160", "1080x1920", "1080x1080")
RATES = ("24", "25", "30", "50", "60")
BACKGROUNDS = ("studio", "white", "black", TRANSPARENT)
PLAYED, EVEN, SCRIPTED = SOURCES = (
    phrase("What was played, at its pace"),
    phrase("What was played, at one speed"),
    phrase("The whole scene, afresh"),
)
WIDTH, LABEL_WIDTH = 290.0, 120.0
PREVIEW, LEAST_PREVIEW = (416.0, 370.0), 100.0
FILM_BLUR = 0.5
_MARKS = {None: "", True: f"{icons.ICON_FA_CHECK} ", False: f"{icons.ICON_FA_XMARK} "}


class ExportDialog:
    def __init__(self, say: Callable[[object], None]) -> None:
        self._say = say
        self.is_open = False
        self.job: ExportJob | None = None
        self.path, self.source = "", PLAYED
        self.size, self.rate, self.background = PRESETS["YouTube"]
        self.span, self.speed, self.orbit, self.panes, self.blur = (0.0, 0.0), 1.0, 0.0, False, False
        self.switches: dict[str, bool] = {}  # overlays that are on or off throughout
        self.body: str | None = None
        self._preview: ExportPreview | None = None
        self._previewed: object = None
        self._length: tuple[object, float] = None, 0.0  # of the video, and the choices that it was found for

    def toggle(self, screen: Screen) -> None:
        self.is_open = not self.is_open
        if not self.is_open:
            return
        session, story = screen.session, screen.story
        session.submit(Pause(True))
        handled = any(isinstance(e.command, Physical) and not isinstance(e.command, Rewrite) for e in session.log)
        self.source = SCRIPTED if session.setup.file.document.shot and not handled else PLAYED
        self.span, self.body = (0.0, self._duration(screen)), None
        self.switches = {} if "plots" in story.shots[-1].switches else {"plots": "plots" in screen.show}
        try:
            self.path = str(default_path(session.setup.file.name))
        except SceneError as error:
            self._say(error)
        self._suit_background()

    def finish(self) -> None:
        """Quitting waits for an export, which would otherwise be lost."""
        if self.job:
            self._say(tr("Finishing the export to {path}", path=self.job.path))
            self.job.wait()
            self._say(self.job.last_line)

    def draw(self, screen: Screen) -> None:
        if self.job and self.job.done:
            self._say(self.job.last_line)
            self.job, self.is_open = None, False
        if self._preview and (not self.is_open or self._previewed != (screen, self.source)):
            self._preview.close()
            self._preview = None
        self._previewed = screen, self.source
        if not self.is_open:
            return
        room = min(PREVIEW[0], screen.display[0] - WIDTH - LABEL_WIDTH - 50), PREVIEW[1]
        with suppress(SceneError):  # the dialog says what is wrong, and the last preview stays
            if room[0] > LEAST_PREVIEW and not self.job:
                options = replace(self._options(), pace="played" if self.source == PLAYED else "even")
                self._preview = self._preview or ExportPreview(screen, options)
                self._preview.render(options, room)
        with dialog(tr("Export a video"), (screen.display[0], screen.display[1] - 60)), text_size(SMALL):
            imgui.push_item_width(WIDTH)
            if self.job:
                self._draw_progress(self.job)
            else:
                imgui.begin_group()
                self._draw_file()
                self._draw_timing(screen)
                self._draw_overlays(screen)
                imgui.end_group()
                self._draw_outcome(screen, room)
            imgui.pop_item_width()

    def _draw_progress(self, job: ExportJob) -> None:
        draw_text(str(job.path), theme.muted, wrap=WIDTH + LABEL_WIDTH)
        imgui.progress_bar(job.progress, (WIDTH + LABEL_WIDTH, 0))
        if imgui.button(tr("Cancel")):
            job.cancel()
            self.job = None
        imgui.same_line()
        self.is_open = not imgui.button(tr("Hide, and go on playing"))

    def _draw_file(self) -> None:
        background = self.background
        for name, preset in PRESETS.items():
            if toggle(tr(name), preset == (self.size, self.rate, self.background), 75):
                self.size, self.rate, self.background = preset
                self._set_format(".mp4")
                background = ""
            imgui.same_line(spacing=4)
        imgui.new_line()
        _, self.path = imgui.input_text(tr("File"), self.path)
        tip(tr("A name such as frame%04d.png gives numbered frames."))
        if (suffix := _choose(tr("Format"), former := typed_path(self.path).suffix, FORMATS)) != former:
            self._set_format(suffix)
            self.rate = "25" if suffix == ".gif" else self.rate
        self.size, self.rate = _choose(tr("Size"), self.size, SIZES), _choose(tr("Frames a second"), self.rate, RATES)
        self.background = _choose(tr("Background"), self.background, BACKGROUNDS, name_text)
        if self.background != background:
            self._suit_background()

    def _set_format(self, suffix: str) -> None:
        if (path := typed_path(self.path)).name:
            self.path = str(path.with_suffix(suffix))

    def _suit_background(self) -> None:
        if self.background == TRANSPARENT and typed_path(self.path).suffix.lower() not in ALPHA_FORMATS:
            self._set_format(ALPHA_FORMATS[0])

    def _draw_timing(self, screen: Screen) -> None:
        former, self.source = self._duration(screen), _choose(tr("Record"), self.source, SOURCES, tr)
        whole = self._duration(screen)
        self.span = self.span if whole == former else (0.0, whole)
        moved, *span = imgui.drag_float_range2(
            tr("Clip"), *self.span, whole / 300, 0, whole, tr("from %.2f s"), tr("to %.2f s")
        )
        start, end = (min(max(time, 0.0), whole) for time in (span if moved else self.span))
        self.span = min(start, end), end
        _, self.speed = thumbed_slider(tr("Speed"), self.speed, 0.05, 10, "%.2f×", imgui.SliderFlags_.logarithmic)
        _, self.orbit = thumbed_slider(tr("Orbit"), self.orbit, -45, 45, tr("%.0f° a second"))

    def _draw_overlays(self, screen: Screen) -> None:
        draw_text(tr("Overlays are as played, or as the scene says. Click for on or off."), theme.muted)
        for number, overlay in enumerate(OVERLAYS):
            if number % 4:
                imgui.same_line(spacing=4)
            state = self.switches.get(overlay)
            if toggle(f"{_MARKS[state]}{name_text(overlay).title()}###{overlay}", bool(state), 95):
                self.switches.pop(overlay, None)
                self.switches |= {} if state is False else {overlay: state is None}
        _, self.panes = imgui.checkbox(tr("Solvers side by side"), self.panes)
        imgui.same_line(196)
        _, self.blur = imgui.checkbox(tr("Motion blur"), self.blur)
        if name := self.body or (screen.selected if screen.selected_body else None):
            self.body = (
                name if imgui.checkbox(tr("The forces on {name} throughout", name=name), bool(self.body))[1] else None
            )

    def _draw_outcome(self, screen: Screen, room: tuple[float, float]) -> None:
        """The preview, and the buttons with what they would do."""
        options, remark = None, ""
        try:
            options = self._options()
        except SceneError as error:
            remark = str(error)
        if self._preview and room[0] > LEAST_PREVIEW:
            imgui.same_line()
            self._preview.draw(room)
            imgui.dummy(room)
            tip(tr("The present moment, as it will look. Drag the timeline to see another."))
        if imgui.button(tr("Export")) and options:
            try:
                self.job = ExportJob(self._recording(screen), options)
            except SceneError as error:
                self._say(error)
        imgui.same_line()
        self.is_open = not imgui.button(tr("Close"))
        if options:
            imgui.same_line()
            draw_text(
                tr("One picture.")
                if options.is_still
                else tr("{seconds:.1f} s of video.", seconds=self._seconds(screen, options)),
                theme.muted,
            )
            # Unlike pathlib's, this takes any name without raising.
            remark = tr("This replaces the file of that name.") * os.path.exists(options.path)  # noqa: PTH110
        imgui.same_line()
        draw_text(remark, theme.warning, wrap=WIDTH + LABEL_WIDTH + max(room[0], 0))

    def _duration(self, screen: Screen) -> float:
        return (screen.script or screen.loop.build).duration if self.source == SCRIPTED else screen.session.end

    def _recording(self, screen: Screen) -> Recording:
        if self.source == SCRIPTED:
            return Recording((screen.script or screen.loop.build).setup, (), self._duration(screen))
        return Recording(screen.session.setup, tuple(screen.session.log), screen.session.end)

    def _seconds(self, screen: Screen, options: ExportOptions) -> float:
        if (choices := (self.source, self.span, options.speed, screen.story, len(screen.session.log))) != self._length[
            0
        ]:
            pace = Pace(self._recording(screen).log, screen.story, self.span, options.speed, not options.as_played)
            self._length = choices, pace.seconds
        return self._length[1]

    def _options(self) -> ExportOptions:
        width, height = map(int, self.size.split("x"))
        studio = self.background == "studio"
        return ExportOptions(
            typed_path(self.path),
            (width, height),
            int(self.rate),
            *self.span,
            speed=round(self.speed, 2),
            orbit=round(self.orbit, 0),
            panes=self.panes,
            show=[overlay for overlay, on in self.switches.items() if on],
            hide=[overlay for overlay, on in self.switches.items() if not on],
            body=self.body,
            theme=("light" if theme.light else "dark") if studio or self.background == TRANSPARENT else None,
            background=None if studio else self.background,
            pace="even" if self.source == EVEN else "played",
            blur=FILM_BLUR * self.blur,
        )


def typed_path(typed: str) -> Path:
    """Unlike pathlib's, this expansion leaves `~x` alone where there is no such user."""
    return Path(os.path.expanduser(typed.strip() or "video.mp4"))  # noqa: PTH111


def _choose(name: str, current: str, choices: tuple[str, ...], worded: Callable[[str], str] = str) -> str:
    picked = choose(name, worded(current), list(map(worded, choices)))
    return current if picked is None else choices[picked]
