"""Offers the scenes that a crash or a kill left unsaved."""

from contextlib import suppress
from pathlib import Path

from imgui_bundle import imgui

from sandbox.language import tr
from sandbox.session.archive import Unsaved, describe, left_unsaved, unsaved_path
from sandbox.ui.theme import theme
from sandbox.ui.widgets import dialog, draw_text

WIDTH = 420.0
MOST_OFFERED = 4  # at a time


class RecoveryOffer:
    def __init__(self) -> None:
        self.found: list[tuple[Path, Unsaved]] = []

    def look(self) -> None:
        self.found = left_unsaved()

    def forget(self, session: Path) -> None:
        """The session itself stays."""
        with suppress(OSError):
            unsaved_path(session).unlink()
        self.found = [each for each in self.found if each[0] != session]

    def draw(self, area: tuple[float, float]) -> tuple[Path, Unsaved] | None:
        """Returns the one to recover."""
        chosen = None
        if self.found:
            with dialog(tr("Recover your unsaved scene?"), area):
                draw_text(tr("The sandbox closed before these edits were saved."), theme.muted, wrap=WIDTH)
                for session, unsaved in self.found[:MOST_OFFERED]:
                    if imgui.button(tr("Recover") + f"##{session.name}", (90, 0)):
                        chosen = session, unsaved
                    imgui.same_line()
                    if imgui.button(tr("Discard") + f"##{session.name}", (90, 0)):
                        self.forget(session)
                    imgui.same_line()
                    draw_text(describe(session))
                if imgui.button(tr("Ask me next time")) or chosen:
                    self.found = []
        return chosen
