"""The window's controls: transport buttons, the scene picker, sliders and help."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

from imgui_bundle import icons_fontawesome_6 as icons
from imgui_bundle import imgui

from sandbox.scene.parameters import Slider
from sandbox.session.commands import Command, Pause, SetParameters, SetSpeed
from sandbox.session.journal import describe, saved_sessions
from sandbox.session.loop import Loop
from sandbox.session.session import Session
from sandbox.ui.gui import ALARM, MUTED, TEXT, Color, card, rgba, text, text_size
from sandbox.ui.overlay import clock_time

SPEEDS = (0.05, 0.1, 0.25, 0.5, 1.0, 2.0, 4.0, 10.0)
BAR_HEIGHT = 66.0

_MOUSE_HELP = (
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
    perform: Callable[[], None]


def _button(label: str, action: Action, color: Color = TEXT, last: bool = False) -> None:
    imgui.push_style_color(imgui.Col_.text, rgba(color))
    if imgui.button(f"{label}###{action.description}", (36, 28)):
        action.perform()
    imgui.pop_style_color()
    imgui.set_item_tooltip(f"{action.description} ({action.keys[0].title()})")
    if not last:
        imgui.same_line(spacing=5)


def draw_transport(
    session: Session,
    submit: Callable[[Command], None],
    actions: Mapping[str, Action],
    area: tuple[float, float],
    flat: bool,
    recording: bool,
) -> None:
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
        _draw_timeline(session, submit, min(max(area[0] - 470, 60), 420))
        imgui.same_line(spacing=10)
        _button("3D" if flat else "2D", actions["view"])
        _button(icons.ICON_FA_EXPAND, actions["frame"])
        _button(icons.ICON_FA_STOP if recording else icons.ICON_FA_CIRCLE, actions["record"], ALARM)
        _button(icons.ICON_FA_FILM, actions["export"])
        _button(icons.ICON_FA_QUESTION, actions["help"], last=True)


def _draw_timeline(session: Session, submit: Callable[[Command], None], width: float) -> None:
    end = session.end
    label = clock_time(session.position, session.loop) + f" of {clock_time(end, session.loop)}" * session.has_future
    imgui.set_next_item_width(width)
    imgui.push_style_var(imgui.StyleVar_.frame_padding, (8, 6))
    flags = imgui.SliderFlags_.no_input | imgui.SliderFlags_.no_round_to_format
    moved, share = imgui.slider_float("##timeline", session.position / end if end else 1.0, 0, 1, label, flags)
    imgui.pop_style_var()
    if imgui.is_item_activated():
        submit(Pause(True))
    if moved:
        session.scrub(share * end)


def pick_scene(title: str, choices: Mapping[str, str]) -> str | None:
    """`choices` maps what to open to its title. The saved sessions follow them."""
    chosen = None
    imgui.set_next_item_width(-1)
    with text_size(19):
        if imgui.begin_combo("##scene", _label(title), imgui.ComboFlags_.height_largest):
            for index, (scene, name) in enumerate(choices.items()):
                if imgui.selectable(f"{_label(name)}##{index}", name == title)[0]:
                    chosen = scene
            imgui.separator_text("Recent sessions")
            for path in saved_sessions()[1:]:  # the newest is the one being played
                if imgui.selectable(f"{describe(path)}##{path.name}", False)[0]:
                    chosen = str(path)
            imgui.end_combo()
    return chosen


def _label(words: str) -> str:
    return words.replace("##", "#\u200b#")


def draw_description(loop: Loop) -> None:
    if description := loop.build.setup.file.document.description:
        with text_size(15):
            text(" ".join(description.split()), MUTED, wrap=0)


def draw_sliders(loop: Loop) -> SetParameters | None:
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
            if (value := _slide(slider, loop.build.world.parameters[slider.name])) is not None:
                edit = SetParameters({slider.name: value})
    return edit


def _slide(slider: Slider, value: float) -> float | None:
    if slider.switch:
        clicked, on = imgui.checkbox(f"##{slider.name}", value != 0)
        return float(on) if clicked else None
    imgui.set_next_item_width(-1)
    shown = f"{'%.0f' if slider.whole else '%.4g'} {_label(slider.unit).replace('%', '%%')}"
    changed, new = imgui.slider_float(f"##{slider.name}", value, slider.low, slider.high, shown)
    new = float(round(new)) if slider.whole else float(f"{new:.7g}")  # sheds the noise of single precision
    return new if changed and new != value else None


def draw_help(loop: Loop, actions: Mapping[str, Action], area: tuple[float, float]) -> None:
    keys = [(action.keys[0].title(), action.description) for action in actions.values()]
    solvers = [(lane.name, lane.description) for lane in loop.lanes]
    imgui.set_next_window_bg_alpha(0.96)
    with card("help", (area[0] / 2, (area[1] - BAR_HEIGHT) / 2), pivot=(0.5, 0.5)), text_size(15):
        for number, section in enumerate((_MOUSE_HELP, keys, solvers)):
            if number:
                imgui.separator()
            for name, meaning in section:
                text(name)
                imgui.same_line(160)
                text(meaning, MUTED)
