"""Saving the scene, and asking before unsaved edits are left behind."""

import os
from collections.abc import Callable
from itertools import count
from pathlib import Path

from imgui_bundle import imgui
from platformdirs import user_documents_path

from sandbox.app.file_dialogs import SystemDialog
from sandbox.files import file_name, make_folder
from sandbox.language import phrase, tr
from sandbox.ui.context import ToolContext
from sandbox.ui.kept_view import view_keys
from sandbox.ui.theme import theme
from sandbox.ui.widgets import dialog, draw_text

WIDTH = 440.0
CONFLICT = phrase("This file was changed outside the sandbox. Saving keeps that version too, under a numbered name.")


class SaveDialog:
    def __init__(self, context: ToolContext) -> None:
        self.context, self.is_open, self._typed = context, False, ""
        self.discarded: str | None = None  # the text whose edits the user gave up
        self.system = SystemDialog()
        self._then: Callable[[], None] | None = None
        self._conflicts = False  # whether the scene's file had an unseen edit as the dialog opened

    def save(self) -> None:
        """At once, where the scene has a file that holds nothing newer."""
        editor = self.context.editor
        if (path := editor.path) and not editor.has_unseen_edit():
            self.context.later(lambda: self._write(path))
        else:
            self.ask()

    def ask(self, then: Callable[[], None] | None = None) -> None:
        stem = file_name(self.context.loop.build.setup.file.name)
        free = (user_documents_path() / f"{stem}{f'-{number}' * (number > 1)}.toml" for number in count(1))
        self._typed = str(self.context.editor.path or next(path for path in free if not path.exists()))
        self.is_open, self._then, self._conflicts = True, then, self.context.editor.has_unseen_edit()
        if self.system.exists and not then and not self._conflicts:
            self.is_open = False
            self.system.ask_to_save(self._typed)

    def leave(self, then: Callable[[], None]) -> None:
        if self.context.editor.unsaved:
            self.ask(then)
        else:
            then()

    def draw(self) -> None:
        if answer := self.system.answer():
            # It has asked before replacing a file, but only one of the very name that was typed.
            self._typed, chosen = answer, _with_suffix(answer)
            if str(chosen) != answer and os.path.exists(chosen):  # noqa: PTH110
                self.is_open = True
            else:
                self.context.later(lambda: self._write(chosen))
        if not self.is_open:
            return
        with dialog(tr("Save your changes first?") if self._then else tr("Save the scene"), self.context.screen.area):
            imgui.set_next_item_width(WIDTH)
            _, self._typed = imgui.input_text("##file", self._typed)
            entered = imgui.is_item_deactivated() and imgui.is_key_pressed(imgui.Key.enter)
            typed = os.path.expanduser(self._typed.strip())  # noqa: PTH111, which unlike pathlib never raises
            path = _with_suffix(typed)
            if imgui.button(tr("Save"), (90, 0)) or entered:
                self.context.later(lambda: self._write(path))
            imgui.same_line()
            if self._then and imgui.button(tr("Discard"), (90, 0)):
                self.is_open, self.discarded = False, self.context.editor.version.text
                self._then()
            imgui.same_line()
            self.is_open &= not imgui.button(tr("Cancel"), (90, 0))
            if self.system.exists:
                imgui.same_line()
                if imgui.button(tr("Browse…"), (90, 0)):
                    self.system.ask_to_save(str(path))
            if path == self.context.editor.path:
                if self._conflicts:
                    draw_text(tr(CONFLICT), theme.warning, wrap=WIDTH)
            elif os.path.exists(path):  # noqa: PTH110
                draw_text(tr("This replaces the file of that name."), theme.warning)

    def _write(self, path: Path) -> None:
        if path.parent == user_documents_path():
            make_folder(path.parent)
        kept = self.context.editor.save(path, view_keys(self.context.screen))
        self.context.say(
            tr("Saved {path}", path=path)
            + (tr(". The version from outside is kept as {name}", name=kept.name) if kept else "")
        )
        then, self._then, self.is_open = self._then if self.is_open else None, None, False
        if then:
            then()


def _with_suffix(typed: str) -> Path:
    return Path(typed + ".toml" * (not typed.lower().endswith(".toml")))
