"""The window's controls: transport buttons, the scene picker, sliders and help."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from itertools import zip_longest

from imgui_bundle import icons_fontawesome_6 as icons
from imgui_bundle import imgui

from sandbox.scene.parameters import Slider
from sandbox.session.commands import Command, Pause, SetSpeed
from sandbox.session.journal import describe, saved_sessions
from sandbox.session.loop import Loop
from sandbox.session.session import Session
from sandbox.ui.overlay import clock_time
from sandbox.ui.screen import Screen
from sandbox.ui.theme import Color, theme
from sandbox.ui.widgets import card, dialog, label, note, rgba, text, text_size, tip

SPEEDS = (0.05, 0.1, 0.25, 0.5, 1.0, 2.0, 4.0, 10.0)
BAR_HEIGHT = 66.0

_SWITCHES = {
    "forces": "Forces on every body",
    "inertia": "The inertial force, −ma",
    "velocity": "Velocity",
    "acceleration": "Acceleration",
    "tension": "Springs tinted by tension",
    "trails": "The scene's own trails",
    "paths": "A trail for every body",
}
_MOUSE_HELP = (
    ("Click a body", "See its free-body diagram"),
    ("Drag a body", "Pull it; let go while moving to throw it"),
    ("Drag elsewhere", "Orbit (in the flat view, pan)"),
    ("Right or middle drag", "Pan"),
    ("Wheel", "Zoom"),
    ("Drag the timeline", "Go back in time; play or drag a body to go on from there"),
    ("Ctrl+click a slider", "Type its value"),
)


@dataclass(frozen=True)
class Action:
    keys: tuple[str, ...]  # as pygame names them; the first is shown
    description: str
    perform: Callable[[], object]

    @property
    def hint(self) -> str:
        return f"{self.description} ({self.keys[0].title()})"


def _button(icon: str, action: Action, color: Color | None = None, last: bool = False) -> None:
    imgui.push_style_color(imgui.Col_.text, rgba(color or theme.text))
    if imgui.button(f"{icon}###{action.description}", (36, 28)):
        action.perform()
    imgui.pop_style_color()
    tip(action.hint)
    if not last:
        imgui.same_line(spacing=5)


def draw_transport(
    session: Session, submit: Callable[[Command], None], actions: Mapping[str, Action], screen: Screen, recording: bool
) -> None:
    area, flat = screen.area, screen.camera.flat
    with card("transport", (area[0] / 2, area[1] - 10), pivot=(0.5, 1), clickable=True):
        _button(icons.ICON_FA_BACKWARD_FAST, actions["restart"])
        _button(icons.ICON_FA_PLAY if session.paused else icons.ICON_FA_PAUSE, actions["pause"])
        _button(icons.ICON_FA_FORWARD_STEP, actions["step"])
        imgui.set_next_item_width(62)
        imgui.push_style_var(imgui.StyleVar_.frame_padding, (12, 6))
        if imgui.begin_combo("##speed", f"{session.speed:g}×", imgui.ComboFlags_.no_arrow_button):
            for speed in SPEEDS:
                if imgui.selectable(f"{speed:g}×", speed == session.speed)[0]:
                    submit(SetSpeed(speed))
            imgui.end_combo()
        imgui.pop_style_var()
        imgui.set_item_tooltip("Speed (− and +)")
        imgui.same_line(spacing=10)
        _draw_timeline(session, submit, min(max(area[0] - 510, 40), 420))
        imgui.same_line(spacing=10)
        _button("3D" if flat else "2D", actions["view"])
        _button(icons.ICON_FA_EXPAND, actions["frame"])
        _draw_switches(screen, actions)
        _button(icons.ICON_FA_STOP if recording else icons.ICON_FA_CIRCLE, actions["record"], theme.alarm)
        _button(icons.ICON_FA_FILM, actions["export"])
        _button(icons.ICON_FA_QUESTION, actions["help"], last=True)


def _draw_timeline(session: Session, submit: Callable[[Command], None], width: float) -> None:
    end = session.end
    shown = clock_time(session.position, session.loop) + f" of {clock_time(end, session.loop)}" * session.has_future
    imgui.set_next_item_width(width)
    imgui.push_style_var(imgui.StyleVar_.frame_padding, (8, 6))
    flags = imgui.SliderFlags_.no_input | imgui.SliderFlags_.no_round_to_format
    moved, share = imgui.slider_float("##timeline", session.position / end if end else 1.0, 0, 1, shown, flags)
    imgui.pop_style_var()
    if imgui.is_item_activated():
        submit(Pause(True))
    if moved:
        session.scrub(share * end)


def _draw_switches(screen: Screen, actions: Mapping[str, Action]) -> None:
    if imgui.button(icons.ICON_FA_EYE, (36, 28)):
        imgui.open_popup("switches")
    tip("Arrows, trails and theme")
    imgui.set_next_window_pos((imgui.get_item_rect_min().x - 60, imgui.get_item_rect_min().y - 14), pivot=(0, 1))
    if imgui.begin_popup("switches"):
        for overlay, words in _SWITCHES.items():
            if imgui.checkbox(words, overlay in screen.show)[0]:
                screen.toggle(overlay)
        imgui.separator()
        for name in ("theme", "present"):
            if imgui.selectable(actions[name].hint, False)[0]:
                actions[name].perform()
        imgui.end_popup()
    imgui.same_line(spacing=5)


def pick_scene(title: str, choices: Mapping[str, str]) -> str | None:
    """`choices` maps what to open to its title. The saved sessions follow them."""
    chosen = None
    imgui.set_next_item_width(-1)
    if imgui.begin_combo("##scene", label(title), imgui.ComboFlags_.height_largest):
        for index, (scene, name) in enumerate(choices.items()):
            if imgui.selectable(f"{label(name)}##{index}", name == title)[0]:
                chosen = scene
        imgui.separator_text("Recent sessions")
        chosen = draw_recent_sessions(skip=1) or chosen  # the newest is the one being played
        imgui.end_combo()
    return chosen


def draw_recent_sessions(skip: int) -> str | None:
    picked = [path for path in saved_sessions()[skip:] if imgui.selectable(f"{describe(path)}##{path.name}", False)[0]]
    return str(picked[0]) if picked else None


def draw_description(loop: Loop) -> None:
    document = loop.build.setup.file.document
    if document.description:
        note(" ".join(document.description.split()))
    if document.suggestion:
        note("Try: " + " ".join(document.suggestion.split()), theme.accent if theme.light else (0.55, 0.76, 1.0))


def draw_sliders(loop: Loop) -> dict[str, float] | None:
    sliders, edit = loop.build.sliders, None
    with text_size(15):
        names = [
            slider.label if slider.switch and slider.label else f"{slider.label}  {slider.name}".strip()
            for slider in sliders
        ]
        column = min(
            max((imgui.calc_text_size(name).x for name in names), default=0) + 24, 0.55 * imgui.get_window_width()
        )
        for slider, name in zip(sliders, names, strict=True):
            imgui.align_text_to_frame_padding()
            text(name)
            imgui.same_line(column)
            if (value := _slide(slider, loop.build.world.parameters.shown(slider.name))) is not None:
                edit = {slider.name: value}
    return edit


def _slide(slider: Slider, value: float) -> float | None:
    if slider.switch:
        clicked, on = imgui.checkbox(f"##{slider.name}", value != 0)
        return float(on) if clicked else None
    imgui.set_next_item_width(-1)
    shown = f"{'%.0f' if slider.whole else '%.4g'} {label(slider.unit).replace('%', '%%')}"
    changed, new = imgui.slider_float(f"##{slider.name}", value, slider.low, slider.high, shown)
    new = float(round(new)) if slider.whole else float(f"{new:.7g}")  # sheds the noise of single precision
    return new if changed and new != value else None


def draw_help(actions: Mapping[str, Action], area: tuple[float, float]) -> None:
    keys = [(action.keys[0].title(), action.description) for action in actions.values()]
    half = (len(keys) + 1) // 2
    with dialog("Mouse and keys", area), text_size(14.5):
        for number, rows in enumerate(
            (_MOUSE_HELP, [a + b for a, b in zip_longest(keys[:half], keys[half:], fillvalue=())])
        ):
            imgui.separator()
            for row in rows:
                for column, words in enumerate(row):
                    if column:
                        imgui.same_line((0, 96, 290, 386)[column] if number else 160)
                    text(words, theme.muted if column % 2 else theme.text)
