"""The window's controls: the scene picker, sliders and help."""

import sys
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cache
from itertools import zip_longest
from pathlib import Path

from imgui_bundle import imgui

from sandbox.language import ENGLISH, language, phrase, tr
from sandbox.scene.parameters import Slider
from sandbox.session.archive import describe, saved_sessions, sessions_folder
from sandbox.session.loop import Loop
from sandbox.ui.slider import thumbed_slider
from sandbox.ui.theme import theme
from sandbox.ui.widgets import dialog, draw_text, label, note, text_size
from sandbox.ui.wording import symbol

_CONTROL = "Cmd" if sys.platform == "darwin" else "Ctrl"
MOST_RECENT = 200  # sessions in a list
_recent_sessions = cache(saved_sessions)  # read as a list opens
_MOUSE_HELP = (
    (phrase("Click a body"), phrase("See its free-body diagram")),
    (phrase("Drag a body"), phrase("Pull it; let go while moving to throw it")),
    (phrase("Drag one while paused"), phrase("Place it; its green knob then throws it")),
    (phrase("Drag elsewhere"), phrase("Orbit (in the flat view, pan)")),
    (phrase("Right or middle drag"), phrase("Pan")),
    (phrase("Wheel"), phrase("Zoom")),
    (phrase("Drag the timeline"), phrase("Go back in time; play replays, and an action starts a new take")),
    (phrase("{control}+click a slider"), phrase("Type its value")),
)


@dataclass(frozen=True)
class Action:
    keys: tuple[str, ...]  # as pygame names them; the first is shown
    description: str
    perform: Callable[[], object]

    @property
    def key(self) -> str:
        return self.keys[0].title().replace("Ctrl", _CONTROL)

    @property
    def hint(self) -> str:
        return f"{self.description} ({self.key})"


def pick_scene(title: str, choices: Mapping[str, str], playing: Path | None) -> str | None:
    """`choices` maps what to open to its title. The saved sessions follow them."""
    chosen = None
    imgui.set_next_item_width(-1)
    if imgui.begin_combo("##scene", label(title), imgui.ComboFlags_.height_largest):
        for index, (scene, name) in enumerate(choices.items()):
            if imgui.selectable(f"{label(name)}##{index}", name == title)[0]:
                chosen = scene
        imgui.separator_text(tr("Recent sessions"))
        chosen = draw_recent_sessions(playing) or chosen
        imgui.end_combo()
    return chosen


def draw_recent_sessions(playing: Path | None) -> str | None:
    if imgui.is_window_appearing():
        _recent_sessions.cache_clear()
    paths = [path for path in _recent_sessions() if path != playing]
    picked = [path for path in paths[:MOST_RECENT] if imgui.selectable(f"{describe(path)}##{path.name}", False)[0]]
    if not paths or len(paths) > MOST_RECENT:
        draw_text(
            tr("The rest are in {sessions_folder}", sessions_folder=sessions_folder()) if paths else tr("None yet"),
            theme.muted,
        )
    return str(picked[0]) if picked else None


def draw_description(loop: Loop) -> None:
    file = loop.build.setup.file
    document = file.document
    if document.description:
        note(" ".join(file.shown(document.description).split()))
    if document.suggestion:
        note(
            tr("Try: ") + " ".join(file.shown(document.suggestion).split()),
            theme.accent if theme.light else (0.55, 0.76, 1.0),
        )


def draw_sliders(loop: Loop) -> dict[str, float] | None:
    sliders, edit = loop.build.sliders, None
    with text_size(15):
        names = list(map(_name_of, sliders))
        widths = [imgui.calc_text_size(name).x + 12 for name in names]
        column = min(max(widths, default=0) + 4, 0.6 * imgui.get_window_width())
        for slider, name, width in zip(sliders, names, widths, strict=True):
            imgui.align_text_to_frame_padding()
            draw_text(name)
            if width > column:  # the slider then has a line of its own
                imgui.dummy((0, 0))
            imgui.same_line(column)
            if (value := _slide(slider, loop.build.world.parameters.shown(slider.name))) is not None:
                edit = {slider.name: value}
    return edit


def _name_of(slider: Slider) -> str:
    says_all = slider.label and (slider.switch or slider.name.casefold() in slider.label.casefold().split())
    return slider.label if says_all else f"{slider.label}  {symbol(slider.name)}".strip()


def _slide(slider: Slider, value: float) -> float | None:
    if slider.switch:
        clicked, on = imgui.checkbox(f"##{slider.name}", value != 0)
        return float(on) if clicked else None
    imgui.set_next_item_width(-1)
    shown = f"{'%.0f' if slider.whole else '%.4g'} {label(slider.unit).replace('%', '%%')}"
    shown = shown.replace(" deg", "°").replace(" °", "°")
    changed, new = thumbed_slider(f"##{slider.name}", value, slider.low, slider.high, shown)
    new = float(round(new)) if slider.whole else float(f"{new:.7g}")  # sheds the noise of single precision
    return new if changed and new != value else None


def draw_help(actions: Mapping[str, Action], area: tuple[float, float]) -> None:
    keys = [(action.key, action.description) for action in actions.values()]
    mouse: list[tuple[str, ...]] = [(tr(gesture, control=_CONTROL), tr(effect)) for gesture, effect in _MOUSE_HELP]
    half = (len(keys) + 1) // 2
    with dialog(tr("Mouse and keys"), area), text_size(14.5):
        for number, rows in enumerate((mouse, [a + b for a, b in zip_longest(keys[:half], keys[half:], fillvalue=())])):
            imgui.separator()
            for row in rows:
                for column, text in enumerate(row):
                    if column:
                        imgui.same_line((0, 96, 290, 386)[column] if number else 160)
                    draw_text(text, theme.muted if column % 2 else theme.text)
        if language() != ENGLISH:
            imgui.separator()
            draw_text(tr("This translation was made by its contributors."), theme.muted)
