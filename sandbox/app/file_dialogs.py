"""Choosing a file: with the system's own dialog, or with a list of ours where the system has none."""

import os
import shutil
import sys
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from imgui_bundle import icons_fontawesome_6 as icons
from imgui_bundle import imgui, portable_file_dialogs
from platformdirs import user_documents_path

from sandbox.language import tr
from sandbox.ui.theme import theme
from sandbox.ui.widgets import dialog, draw_text, label

WIDTH, LIST_HEIGHT, MOST_LISTED = 440.0, 220.0, 2000
_LINUX_HELPERS = ("zenity", "kdialog", "matedialog", "qarma")  # the library shows its dialogs through one of these


class SystemDialog:
    """It is another program's window, so ours goes on and asks after it in each frame."""

    def __init__(self) -> None:
        self._shown: portable_file_dialogs.open_file | portable_file_dialogs.save_file | None = None

    @property
    def exists(self) -> bool:
        return sys.platform in ("win32", "darwin") or any(map(shutil.which, _LINUX_HELPERS))

    @property
    def is_open(self) -> bool:
        return self._shown is not None

    def ask_to_open(self, folder: Path, suffixes: tuple[str, ...]) -> None:
        kinds = [tr("Scenes and sessions"), " ".join(f"*{suffix}" for suffix in suffixes), tr("All files"), "*"]
        self._shown = self._shown or portable_file_dialogs.open_file(tr("Open"), f"{folder}{os.sep}", kinds)

    def ask_to_save(self, path: str) -> None:
        self._shown = self._shown or portable_file_dialogs.save_file(
            tr("Save the scene"), path, [tr("Scenes"), "*.toml"]
        )

    def answer(self) -> str:
        """Empty until a file has been chosen."""
        if not self._shown or not self._shown.ready(0):
            return ""
        found, self._shown = self._shown.result(), None
        return found if isinstance(found, str) else "".join(found[:1])

    def close(self) -> None:
        if self._shown and not self._shown.ready(0):
            self._shown.kill()
        self._shown = None


class OpenDialog:
    SUFFIXES = (".toml", ".session")

    def __init__(self, chosen: Callable[[str], None]) -> None:
        self.system, self.is_open, self._chosen = SystemDialog(), False, chosen
        self.folder = user_documents_path() if user_documents_path().is_dir() else Path.home()
        self._typed, self._entries = "", list[tuple[bool, str]]()

    def ask(self) -> None:
        if self.system.exists:
            self.system.ask_to_open(self.folder, self.SUFFIXES)
        else:
            self.is_open = True
            self._go(self.folder)

    def draw(self, area: tuple[float, float]) -> None:
        if answer := self.system.answer():
            self._go(Path(answer))
        if not self.is_open:
            return
        with dialog(tr("Open a scene or a session"), area):
            imgui.set_next_item_width(WIDTH)
            entered, self._typed = imgui.input_text("##path", self._typed, imgui.InputTextFlags_.enter_returns_true)
            imgui.begin_child("files", (WIDTH, min(LIST_HEIGHT, area[1] - 170)))
            for is_file, name in self._entries:
                icon = icons.ICON_FA_FILE if is_file else icons.ICON_FA_FOLDER
                if imgui.selectable(f"{icon}  {label(name)}", False)[0]:
                    self._go(Path(os.path.normpath(self.folder / name)))
            if not any(is_file for is_file, _ in self._entries):
                draw_text(tr("There is no scene in this folder."), theme.muted)
            imgui.end_child()
            if imgui.button(tr("Open"), (90, 0)) or entered:
                self._go(Path(os.path.expanduser(self._typed.strip())))  # noqa: PTH111, which never raises
            imgui.same_line()
            self.is_open &= not imgui.button(tr("Cancel"), (90, 0))

    def _go(self, path: Path) -> None:
        if not os.path.isdir(path):  # noqa: PTH112
            self.is_open, self.folder = False, path.parent if os.path.isfile(path) else self.folder  # noqa: PTH113
            self._chosen(str(path))
            return
        self.folder, self._typed, found = path.absolute(), os.path.join(path.absolute(), ""), []  # noqa: PTH118
        with suppress(OSError):
            shown = (each for each in path.iterdir() if each.name.isprintable() and not each.name.startswith("."))
            found = [
                (not each.is_dir(), each.name)
                for each in shown
                if each.suffix.lower() in self.SUFFIXES or each.is_dir()
            ]
        self._entries = [(False, ".."), *sorted(found, key=lambda entry: (entry[0], entry[1].casefold()))[:MOST_LISTED]]
