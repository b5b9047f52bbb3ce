"""The bar under the scene: play, the timeline, takes, the view and recording."""

from collections.abc import Mapping
from functools import partial

from imgui_bundle import icons_fontawesome_6 as icons
from imgui_bundle import imgui

from sandbox.language import tr
from sandbox.session.commands import Pause, SetSpeed
from sandbox.ui.context import ToolContext
from sandbox.ui.controls import Action
from sandbox.ui.overlay import clock_time
from sandbox.ui.screen import Screen
from sandbox.ui.slider import thumbed_slider
from sandbox.ui.theme import Color, theme
from sandbox.ui.view_menu import draw_view_menu
from sandbox.ui.widgets import card, rgba, tip

SPEEDS = (0.05, 0.1, 0.25, 0.5, 1.0, 2.0, 4.0, 10.0)
BAR_HEIGHT = 66.0

TAKE_WIDTH = 66.0


def _button(icon: str, action: Action, color: Color | None = None, last: bool = False) -> None:
    imgui.push_style_color(imgui.Col_.text, rgba(color or theme.text))
    if imgui.button(f"{icon}###{action.description}", (36, 28)):
        action.perform()
    imgui.pop_style_color()
    tip(action.hint)
    if not last:
        imgui.same_line(spacing=5)


def draw_transport(context: ToolContext, actions: Mapping[str, Action], recording: bool) -> None:
    screen, session = context.screen, context.screen.session
    area, flat, has_takes = screen.area, screen.camera.flat, len(session.takes) > 1
    with card("transport", (area[0] / 2, area[1] - 10), pivot=(0.5, 1), clickable=True):
        _button(icons.ICON_FA_BACKWARD_FAST, actions["restart"])
        _button(icons.ICON_FA_PLAY if session.paused else icons.ICON_FA_PAUSE, actions["pause"])
        _button(icons.ICON_FA_FORWARD_STEP, actions["step"])
        imgui.set_next_item_width(62)
        imgui.push_style_var(imgui.StyleVar_.frame_padding, (12, 6))
        if imgui.begin_combo("##speed", f"{session.speed:g}×", imgui.ComboFlags_.no_arrow_button):
            for speed in SPEEDS:
                if imgui.selectable(f"{speed:g}×", speed == session.speed)[0]:
                    context.submit(SetSpeed(speed))
            imgui.end_combo()
        imgui.pop_style_var()
        imgui.set_item_tooltip(tr("Speed (− and +)"))
        imgui.same_line(spacing=10)
        _draw_timeline(context, min(max(area[0] - 510 - (TAKE_WIDTH + 5) * has_takes, 40), 420))
        if has_takes:
            imgui.same_line(spacing=5)
            _draw_takes(context)
        imgui.same_line(spacing=10)
        _button("3D" if flat else "2D", actions["view"])
        _button(icons.ICON_FA_EXPAND, actions["frame"])
        _draw_switches(screen, actions)
        _button(icons.ICON_FA_STOP if recording else icons.ICON_FA_CIRCLE, actions["record"], theme.alarm)
        _button(icons.ICON_FA_FILM, actions["export"])
        _button(icons.ICON_FA_QUESTION, actions["help"], last=True)


def _draw_timeline(context: ToolContext, width: float) -> None:
    session = context.screen.session
    end = session.end
    shown = (
        clock_time(session.position, session.loop)
        + tr(" of {time}", time=clock_time(end, session.loop)) * session.has_future
    )
    imgui.set_next_item_width(width)
    imgui.push_style_var(imgui.StyleVar_.frame_padding, (8, 6))
    flags = imgui.SliderFlags_.no_input | imgui.SliderFlags_.no_round_to_format
    moved, share = thumbed_slider("##timeline", session.position / end if end else 1.0, 0, 1, shown, flags)
    imgui.pop_style_var()
    if imgui.is_item_activated():
        context.submit(Pause(True))
    if moved:
        context.scrub(share * end)


def _draw_takes(context: ToolContext) -> None:
    session, takes = context.screen.session, context.screen.session.takes
    if imgui.button(tr("Take {current}", current=takes.current + 1) + "###take", (TAKE_WIDTH, 28)):
        imgui.open_popup("takes")
    tip(tr("Acting after a rewind starts a new take. Choose one to play or to export."))
    if _begin_menu("takes"):
        for index, take in enumerate(takes.listed(session.log, session.end)):
            chosen = imgui.selectable(
                tr("Take {index}   {time}", index=index + 1, time=clock_time(take.end, context.loop)) + f"###{index}",
                index == takes.current,
            )
            if chosen[0] and index != takes.current:
                context.submit(Pause(True))
                context.later(partial(context.editor.choose_take, index))
        imgui.end_popup()


def _begin_menu(name: str, leftward: float = 60) -> bool:
    """Above the button just drawn."""
    corner = imgui.get_item_rect_min()
    imgui.set_next_window_pos((max(corner.x - leftward, 8), corner.y - 14), pivot=(0, 1))
    imgui.set_next_window_size_constraints((0, 0), (imgui.FLT_MAX, max(corner.y - 24, 60)))
    return imgui.begin_popup(name)


def _draw_switches(screen: Screen, actions: Mapping[str, Action]) -> None:
    if imgui.button(icons.ICON_FA_EYE, (36, 28)):
        imgui.open_popup("switches")
    tip(tr("Diagrams, the point of view and the theme"))
    if _begin_menu("switches", 280):
        draw_view_menu(screen)
        imgui.separator()
        for name in ("theme", "present"):
            if imgui.selectable(actions[name].hint, False)[0]:
                actions[name].perform()
        imgui.end_popup()
    imgui.same_line(spacing=5)
