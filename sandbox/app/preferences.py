"""The one choice that the window remembers: its theme."""

from contextlib import suppress

from platformdirs import user_config_path

from sandbox.ui.theme import THEMES


def saved_theme() -> str:
    with suppress(OSError, ValueError):
        if (name := (user_config_path("physics-sandbox") / "theme").read_text(encoding="utf-8").strip()) in THEMES:
            return name
    return "dark"


def save_theme(name: str) -> None:
    with suppress(OSError):
        (user_config_path("physics-sandbox", ensure_exists=True) / "theme").write_text(name, encoding="utf-8")
