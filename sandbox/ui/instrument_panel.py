"""Takes instruments out and puts them away, lets them be dragged, and lists what the photogates saw."""

from dataclasses import replace
from functools import partial

import numpy as np
from imgui_bundle import icons_fontawesome_6 as icons
from imgui_bundle import imgui

from sandbox.language import tr
from sandbox.physics.bundle import Floats
from sandbox.scene.presentation import MOST_INSTRUMENTS
from sandbox.session.commands import Instrument, Pin, Restart, as_point
from sandbox.ui.context import Handle, ToolContext
from sandbox.ui.instruments import MOST_PASSAGES, passages, pin_at, place_of
from sandbox.ui.overlay import clock_time
from sandbox.ui.theme import theme
from sandbox.ui.widgets import draw_text, figure, note, share_of_row, tip, toggle
from sandbox.view.past import Past
from sandbox.world.drawing import Spot

_FIRST_PLACES = {  # on the screen, above any caption
    "ruler": [(-0.3, 0.3), (0.3, 0.3)],
    "protractor": [(0.3, 0.0), (0.0, 0.0), (0.2, 0.35)],
    "photogate": [(0.0, -0.35), (0.0, 0.55)],
}
GATE_PITCH = 0.2  # of the screen, from one new gate to the next
COLUMNS = (0, 56, 130, 200, 268)


def draw_instrument_panel(context: ToolContext) -> None:
    screen, width = context.screen, share_of_row(2)
    imgui.separator_text(tr("Instruments"))
    for kind, text in (("ruler", tr("Ruler")), ("protractor", tr("Protractor"))):
        if toggle(text, is_out := bool(_of_kind(context, kind)), width):
            _put_away(context, kind) if is_out else _take_out(context, kind)
        tip(tr("An end that you drop on a body follows it"))
        imgui.same_line(spacing=4)
    imgui.new_line()
    if toggle(tr("Stopwatch"), "stopwatch" in screen.show, width):
        screen.toggle("stopwatch")
        screen.aids = replace(screen.aids, clicks=(), laps=())
    imgui.same_line(spacing=4)
    gates = _of_kind(context, "photogate")
    if imgui.button(tr("Add a photogate"), (width - 30 * bool(gates), 0)) and len(gates) < MOST_INSTRUMENTS:
        _take_out(context, "photogate")
    tip(tr("It times each body whose centre crosses its beam. Drag its ends, or the beam by its middle."))
    if gates:
        imgui.same_line(spacing=4)
        if imgui.button(f"{icons.ICON_FA_XMARK}##gate", (26, 0)):
            _put_away(context, "photogate")
        tip(tr("Remove the last photogate"))
        _list_passages(context, gates)


def handles_of(context: ToolContext) -> list[Handle]:
    screen, handles = context.screen, []
    for index, instrument in enumerate(screen.aids.instruments):
        points = [place_of(end, context.world, screen.pose) for end in instrument.ends]
        is_gate = instrument.kind == "photogate"
        handles += [Handle(at, partial(_move_end, context, index, end), not is_gate) for end, at in enumerate(points)]
        if is_gate:
            handles.append(Handle(np.mean(points, axis=0), partial(_move_gate, context, index), snaps=False))
    if (knob := screen.annotations.zero_knob) is not None:
        handles.append(Handle(knob, partial(_move_zero, context), snaps=False))
    return handles


def _of_kind(context: ToolContext, kind: str) -> list[Instrument]:
    return [instrument for instrument in context.screen.aids.instruments if instrument.kind == kind]


def _take_out(context: ToolContext, kind: str) -> None:
    screen, count = context.screen, len(_of_kind(context, kind))
    places = np.array(_FIRST_PLACES[kind]) + np.array([GATE_PITCH * ((count + 1) // 2) * (1 if count % 2 else -1), 0])
    ends = tuple(_on_grid(context, context.plane.point(screen.picture, screen.camera, place)) for place in places)
    screen.aids = replace(screen.aids, instruments=(*screen.aids.instruments, Instrument(kind, ends)))


def _put_away(context: ToolContext, kind: str) -> None:
    last, aids = _of_kind(context, kind)[-1], context.screen.aids
    context.screen.aids = replace(aids, instruments=tuple(each for each in aids.instruments if each is not last))


def _on_grid(context: ToolContext, point: Floats) -> Pin:
    return Pin(as_point(context.plane.snapped(context.screen.picture, point)))


def _set_ends(context: ToolContext, index: int, ends: dict[int, Pin]) -> None:
    instruments = list(context.screen.aids.instruments)
    if index < len(instruments):  # a replay may have put it away in mid-drag
        moved = tuple(ends.get(end, pin) for end, pin in enumerate(instruments[index].ends))
        instruments[index] = replace(instruments[index], ends=moved)
        context.screen.aids = replace(context.screen.aids, instruments=tuple(instruments))


def _move_end(context: ToolContext, index: int, end: int, spot: Spot, dropped: bool) -> None:
    pin = pin_at(spot.point, spot.body if dropped else None, context.world, context.screen.pose)
    _set_ends(context, index, {end: pin if spot.body else _on_grid(context, spot.point)})


def _move_gate(context: ToolContext, index: int, spot: Spot, _: bool) -> None:
    for gate in context.screen.aids.instruments[index : index + 1]:
        points = np.array([end.at for end in gate.ends])
        shift = np.array(_on_grid(context, spot.point - points.mean(axis=0)).at) * (np.abs(context.plane.axes[2]) < 0.5)
        _set_ends(context, index, {end: Pin(as_point(point + shift)) for end, point in enumerate(points)})


def _move_zero(context: ToolContext, spot: Spot, dropped: bool) -> None:
    """The scene starts again, or its plots of energy would have a step that no force made."""
    gravity = context.world.settings.gravity
    height = (
        round(float(np.array(_on_grid(context, spot.point).at) @ -gravity / (np.linalg.norm(gravity) or 1)), 12) + 0.0
    )
    context.screen.annotations.dragged_zero = None if dropped else height
    if dropped and height != context.world.settings.zero_height:
        context.edit(lambda draft, _: draft.set(("world",), "zero_height", height or None))
        context.submit(Restart())


def _list_passages(context: ToolContext, gates: list[Instrument]) -> None:
    loop, past = context.loop, Past(context.loop, context.loop.leader)
    seen = [(each, number) for number, gate in enumerate(gates, 1) for each in passages(gate, past, loop.time)]
    seen.sort(key=lambda entry: entry[0].time)
    if not len(past.bodies):
        note(tr("In a large scene, photogates see only bodies that have a trail."))
    elif not seen:
        note(tr("Nothing has crossed a beam yet."))
    rows = [(tr("Gate"), tr("Body"), tr("Time"), tr("Since last"), "m/s")] * bool(seen)
    for index, (passage, number) in list(enumerate(seen))[-MOST_PASSAGES:]:
        earlier = [each.time for each, _ in seen[:index] if each.body == passage.body]
        since = clock_time(passage.time - earlier[-1], loop, 3) if earlier else ""
        name = context.world.names[context.world.bodies.entity[passage.body]]
        rows.append((str(number), name[:9], clock_time(passage.time, loop, 3), since, figure(passage.speed, 4)))
    for index, row in enumerate(rows):
        for left, text in zip(COLUMNS, row, strict=True):
            if left:
                imgui.same_line(left)
            draw_text(text, theme.text if index else theme.muted)
