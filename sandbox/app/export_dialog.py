"""The export dialog. The work is done by `sandbox record` in another process, so play goes on meanwhile."""

import os
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Thread

from imgui_bundle import imgui

from sandbox.errors import SceneError
from sandbox.record.live import default_path
from sandbox.record.video import FORMATS, discard
from sandbox.session.commands import Pause
from sandbox.session.file import write_session
from sandbox.session.session import Session
from sandbox.ui.screen import OVERLAYS, Screen
from sandbox.ui.theme import theme
from sandbox.ui.widgets import choose, dialog, text

SIZES = ("640x360", "1280x720", "1920x1080", "3840x2160", "1080x1920", "1080x1080")
RATES = ("24", "25", "30", "50", "60")
WIDTH = 380.0


class ExportJob:
    def __init__(self, session: Session, path: Path, options: list[str]) -> None:
        self.path, self.progress, self.last_words = path, 0.0, ""
        self._partial: Path | None = None
        self._folder = TemporaryDirectory()
        source = Path(self._folder.name) / "played.session"
        write_session(source, session.setup, session.log, session.end)
        command = [
            sys.executable,
            "-P",
            "-X",
            "utf8",
            "-m",
            "sandbox",
            "record",
            str(source),
            f"--output={path}",
            "--supervised",
        ]
        self._process = subprocess.Popen(
            [*command, *options], stdout=subprocess.PIPE, stderr=subprocess.STDOUT, encoding="utf-8"
        )
        self._reader = Thread(target=self._read)
        self._reader.start()

    @property
    def done(self) -> bool:
        return not self._reader.is_alive()

    def wait(self) -> None:
        self._reader.join()

    def cancel(self) -> None:
        self._process.kill()
        self.wait()
        if self._partial:
            discard(self._partial)

    def _read(self) -> None:
        with self._process, self._folder:
            for line in self._process.stdout or ():
                if line.startswith("partial\t"):
                    self._partial = Path(line.removeprefix("partial\t").removesuffix("\n"))
                    continue
                try:
                    self.progress = float(line)
                except ValueError:
                    self.last_words = line.strip()


class ExportDialog:
    def __init__(self, say: Callable[[object], None]) -> None:
        self._say = say
        self.is_open = False
        self.job: ExportJob | None = None
        self.path, self.size, self.rate = "", SIZES[2], RATES[-1]
        self.span, self.speed, self.orbit, self.panes = (0.0, 0.0), 1.0, 0.0, False
        self.show: set[str] = set()
        self.body: str | None = None

    def toggle(self, screen: Screen) -> None:
        self.is_open = not self.is_open
        if self.is_open:
            screen.session.submit(Pause(True))
            self.span, self.show = (0.0, screen.session.end), set(screen.show)
            self.body = screen.selected if screen.selected_body else None
            try:
                self.path = str(default_path(screen.session.setup.file.name))
            except SceneError as error:
                self._say(error)

    def finish(self) -> None:
        """Quitting waits for an export, which would otherwise be lost."""
        if self.job:
            self._say(f"Finishing the export to {self.job.path}")
            self.job.wait()
            self._say(self.job.last_words)

    def draw(self, screen: Screen) -> None:
        if self.job and self.job.done:
            self._say(self.job.last_words)
            self.job, self.is_open = None, False
        if not self.is_open:
            return
        with dialog("Export a video", screen.area):
            imgui.push_item_width(WIDTH)
            if self.job:
                self._draw_progress(self.job)
            else:
                self._draw_choices(screen.session)
            imgui.pop_item_width()

    def _draw_progress(self, job: ExportJob) -> None:
        text(str(job.path), theme.muted, wrap=WIDTH)
        imgui.progress_bar(job.progress, (WIDTH, 0))
        if imgui.button("Cancel"):
            job.cancel()
            self.job = None
        imgui.same_line()
        self.is_open = not imgui.button("Hide, and go on playing")

    def _draw_choices(self, session: Session) -> None:
        _, self.path = imgui.input_text("File", self.path)
        path = typed_path(self.path)
        if (suffix := _choose("Format", path.suffix, FORMATS)) != path.suffix and path.name:
            self.path = str(path.with_suffix(suffix))
            self.rate = "25" if suffix == ".gif" else self.rate
        self.size, self.rate = _choose("Size", self.size, SIZES), _choose("Frames a second", self.rate, RATES)
        _, start, end = imgui.drag_float_range2(
            "Clip", *self.span, session.end / 300, 0, session.end, "from %.2f s", "to %.2f s"
        )
        self.span = min(start, session.end), min(end, session.end)
        _, self.speed = imgui.slider_float("Speed", self.speed, 0.05, 10, "%.2f×", imgui.SliderFlags_.logarithmic)
        _, self.orbit = imgui.slider_float("Orbit", self.orbit, -45, 45, "%.0f° a second")
        for number, overlay in enumerate(OVERLAYS):
            if number % 4:
                imgui.same_line(12 + 116 * (number % 4))
            if imgui.checkbox(overlay.title(), overlay in self.show)[0]:
                self.show ^= {overlay}
        _, self.panes = imgui.checkbox("Solvers side by side", self.panes)
        if imgui.button("Export"):
            try:
                self.job = ExportJob(session, path, self._options())
            except SceneError as error:
                self._say(error)
        imgui.same_line()
        self.is_open = not imgui.button("Close")
        if os.path.exists(path):  # noqa: PTH110, which unlike pathlib takes any name without raising
            imgui.same_line()
            text("This replaces the file of that name.", theme.warning)

    def _options(self) -> list[str]:
        values = {
            "size": self.size,
            "fps": self.rate,
            "from": self.span[0],
            "to": self.span[1],
            "speed": round(self.speed, 2),
        }
        values |= {"orbit": round(self.orbit), "show": ",".join(self.show), "hide": ",".join(set(OVERLAYS) - self.show)}
        values |= {"theme": "light" if theme.light else "dark"} | ({"body": self.body} if self.body else {})
        return [f"--{name}={value}" for name, value in values.items()] + ["--panes"] * self.panes


def typed_path(typed: str) -> Path:
    """Unlike pathlib's, this expansion leaves `~x` alone where there is no such user."""
    return Path(os.path.expanduser(typed.strip() or "video.mp4"))  # noqa: PTH111


def _choose(name: str, current: str, choices: tuple[str, ...]) -> str:
    return current if (picked := choose(name, current, choices)) is None else choices[picked]
