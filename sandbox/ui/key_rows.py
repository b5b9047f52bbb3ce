"""A row of the inspector for each key: its value in force with its unit, and a slider where that helps."""

import math
from functools import lru_cache
from typing import Any

import numpy as np
from imgui_bundle import imgui

from sandbox.document.reference import CHOICES, is_flag
from sandbox.document.schema import Document, table_class
from sandbox.edit.draft import Draft
from sandbox.edit.in_force import unstated, value_of
from sandbox.edit.mentions import Role, role_of
from sandbox.edit.moving import Motion
from sandbox.edit.references import rename
from sandbox.edit.typed import in_degrees, shown, understood, with_degrees
from sandbox.errors import SceneError
from sandbox.language import name_text, tr
from sandbox.scene.expression import Expression, Number, names_in
from sandbox.scene.fields import Table, listed, read_scalar
from sandbox.scene.keys import Entity
from sandbox.scene.parser import constant
from sandbox.scene.source import Location
from sandbox.ui.context import ToolContext
from sandbox.ui.theme import theme
from sandbox.ui.widgets import SMALL, choose, draw_text, figure, packed, text_size, tip
from sandbox.world.looks import materials

KEY_WIDTH, SLIDER_WIDTH = 100.0, 108.0
_TOP_LEVEL = ("title", "description", "try", "seed")
_EVERYDAY = ("friction", "restitution", "position", "angle", "velocity", "spin", "fixed", "trail")
_SHARES = tuple(step / 20 for step in range(21))
_STOPS = {
    **dict.fromkeys(("friction", "static_friction", "restitution"), _SHARES),
    "angle": tuple(range(-180, 181, 15)),
    "slope": tuple(range(-90, 91, 5)),
}
_SIZES = ("mass", "radius", "length", "stiffness", "damping", "drag", "quadratic_drag", "density", "kp", "ki", "kd")
_AUTOMATIC = ("winds", "solvers", "center", "height", "azimuth", "elevation", "min", "max", "iterations", "error_bias")
_DECADE = (1, 1.5, 2, 2.5, 3, 4, 5, 6, 8)
_SIGNS = str.maketrans({"2": "²", "3": "³", "^": None, " ": "·"})


@lru_cache(4)
def _keys(text: str, place: Location) -> dict[str, Any]:
    return Draft(text).read(place)


@lru_cache
def _ordered(table: type[Table]) -> list[str]:
    """Always the same: the name, the mass, what is the element's own, what is most often changed, and the rest."""
    keys, inherited = list(table.attributes()), table.__mro__[1].attributes()  # type: ignore[attr-defined]
    if not issubclass(table, Entity):
        return list(_TOP_LEVEL) if table is Document else keys
    first = ["name", "mass", "between", "joins", *(key for key in keys if key not in inherited), *_EVERYDAY]
    last = [key for key in Entity.attributes() if key != "name"]
    return [key for key in dict.fromkeys([*first, *(key for key in keys if key not in last), *last]) if key in keys]


class KeyRows:
    def __init__(self) -> None:
        self._decades: dict[str, int] = {}  # where each slider is centred, which must not change under the hand
        self._found: tuple[object, dict[tuple[Location, str], tuple[str, str, str, float | None]]] = None, {}

    def draw(self, context: ToolContext, place: Location) -> None:
        table = table_class(str(place[0])) if place else Document
        written = _keys(context.world.file.source.text, place)
        with text_size(SMALL):
            for key in _ordered(table):
                _draw_label(key, key in written, tr(table.meaning_of(key) or ""))
                if (typed := self._draw_value(context, place, table, key, written.get(key))) is not None:
                    _enter(context, place, table, key, typed)
                if key == "normal" and context.loop.build.model.planar and (name := context.screen.selected):
                    self._draw_slope(context, name)

    def _draw_value(
        self, context: ToolContext, place: Location, table: type[Table], key: str, value: Any
    ) -> str | None:
        """Returns what was typed or chosen."""
        if self._found[0] is not context.world:
            self._found = context.world, {}
        if (place, key) not in self._found[1]:
            self._found[1][place, key] = _described(context, place, table, key, value)
        name, (text, usual, beside, number) = f"{place} {key}", self._found[1][place, key]
        if choices := tuple(materials()) if key == "material" else CHOICES.get(key):
            picked = choose(f"##{name}", text or usual, choices)
            return None if picked is None else choices[picked]
        is_switch = table.model_fields[table.attributes()[key]].annotation is bool
        if is_switch or (is_flag(table, key) and place[:1] != ("params",) and not isinstance(value, str)):
            clicked, on = imgui.checkbox(f"##on {name}", (text or usual) not in ("false", "0", "none"))
            if clicked or is_switch:
                return str(on) if clicked else None
            imgui.same_line(spacing=4)
            imgui.set_next_item_width(-1)
            return context.fields.entry(name, "", tr("or a formula"))
        stops = () if number is None else self._stops(name, key, number)
        typed = _entry(context, name, text, usual, beside, bool(stops))
        if stops and (slid := _slide(name, stops, number or 0.0)) is not None:
            setting = with_degrees(slid) if table.unit_of(key) == "rad" else slid
            context.later(lambda: context.editor.set_key(place, key, setting, gesture=name), name)
        return typed

    def _stops(self, name: str, key: str, number: float) -> tuple[float, ...]:
        if key not in _SIZES or number < 0:
            return _STOPS.get(key, ())
        power = math.log10(number or 1)
        if abs(power - self._decades.setdefault(name, round(power))) > 1 + 1e-9 and number:
            self._decades[name] = round(power)
        middle = self._decades[name]
        stops = [float(f"{step}e{decade}") for decade in (middle - 1, middle) for step in _DECADE] + [
            10.0 ** (middle + 1)
        ]
        return (0.0,) * (key not in ("mass", "radius", "length")) + tuple(stops)

    def _draw_slope(self, context: ToolContext, name: str) -> None:
        """A wall's normal, as teachers give it."""

        def slope() -> float:
            return (math.degrees(context.world.bodies.angle[context.world.body_rows[name]]) + 90) % 360 - 180

        def tilt(degrees: float) -> None:
            if name in context.world.body_rows:
                motion = Motion(rotation=np.array([0, 0, math.radians(degrees - slope())]))
                place = context.world.origin(context.world.ids[name])[0].location
                context.editor.set_key(
                    place, "normal", motion.of_entries(_keys(context.editor.version.text, place)["normal"]), "slope"
                )

        _draw_label("slope", True, tr("Its angle from the horizontal."))
        if (typed := _entry(context, "slope", figure(round(slope(), 6), 6), "", "°", True)) is not None:
            context.later(
                lambda: tilt(
                    math.degrees(constant(str(with_degrees(understood("wall", "slope", typed) or 0.0)), "rad"))
                )
            )
        if (slid := _slide("slope", _STOPS["slope"], slope())) is not None:
            context.later(lambda: tilt(slid), "slope")


def _draw_label(key: str, is_written: bool, meaning: str) -> None:
    imgui.align_text_to_frame_padding()
    draw_text(name_text(key), theme.text if is_written else theme.muted)
    tip(f"{key}: {meaning}" if meaning else key)
    imgui.same_line(KEY_WIDTH)
    imgui.set_next_item_width(-1)


def _described(
    context: ToolContext, place: Location, table: type[Table], key: str, value: Any
) -> tuple[str, str, str, float | None]:
    """What is written, what holds if nothing is, what stands beside it, and the number for a slider."""
    unit, hidden = table.unit_of(key), context.loop.build.hidden
    if place[:1] == ("params",) and place[1] in hidden and key == "value":
        return "", tr("hidden by the lesson"), "", None
    usual, is_angle = unstated(context.world, place, key) if value is None else None, unit == "rad"
    sign = "°" if is_angle else (unit or "").translate(_SIGNS)
    entries = listed(usual if value is None else value)
    is_formula = bool(place) and role_of(str(place[0]), key) is Role.FORMULA
    trees = [_tree(entry) for entry in entries] if is_formula else [None]
    is_plain = all(isinstance(entry, int | float) or (is_angle and in_degrees(entry) is not entry) for entry in entries)
    number = trees[0].value if len(trees) == 1 and isinstance(trees[0], Number) else None
    beside = sign if is_plain else ""
    if (
        not is_plain
        and "random" not in str(value)
        and all(tree and set(hidden).isdisjoint(names_in(tree)) for tree in trees)
    ):
        values = [value_of(context.world, place, tree) for tree in trees if tree]
        figures = [figure(math.degrees(each) if is_angle else each, 4) for each in values if each is not None]
        beside = f"= {', '.join(figures)}{' ' * (not is_angle)}{sign}" if len(figures) == len(trees) else sign
    if value is None and hidden and key == "inertia":  # it would give a hidden mass away
        return "", tr("from its shape"), "", None
    value = " | ".join(listed(value)) if key == "steps" and value else value
    text, hint = (" ".join(shown(in_degrees(each) if is_angle else each).split()) for each in (value, usual))
    return (
        text,
        hint or (tr("automatic") if key in _AUTOMATIC else "none"),
        beside,
        math.degrees(number) if is_angle and number else number,
    )


def _tree(entry: Any) -> Expression | None:
    try:
        return read_scalar(entry)
    except SceneError:
        return None


def _entry(context: ToolContext, name: str, text: str, usual: str, beside: str, leaves_room: bool) -> str | None:
    imgui.set_next_item_width(-1 - SLIDER_WIDTH * leaves_room)
    typed = context.fields.entry(name, text, usual)
    low, high, size = imgui.get_item_rect_min(), imgui.get_item_rect_max(), imgui.calc_text_size(beside)
    if imgui.calc_text_size(text or usual).x + size.x + 20 < high.x - low.x and not imgui.is_item_active():
        imgui.get_window_draw_list().add_text((high.x - size.x - 7, low.y + 3), packed(theme.muted), beside)
    elif beside:
        tip(beside)
    return typed


def _slide(name: str, stops: tuple[float, ...], number: float) -> float | None:
    imgui.same_line(spacing=4)
    imgui.set_next_item_width(-1)
    nearest = int(np.abs(np.array(stops) - number).argmin())
    moved, index = imgui.slider_int(f"##slide {name}", nearest, 0, len(stops) - 1, "", imgui.SliderFlags_.no_input)
    return float(stops[index]) if moved else None


def _enter(context: ToolContext, place: Location, table: type[Table], key: str, typed: str) -> None:
    def perform() -> None:
        value = understood(str(place[0]) if place else "", key, typed)
        context.editor.set_key(place, key, with_degrees(value) if table.unit_of(key) == "rad" else value)

    if key == "name" and (selected := context.screen.selected):
        context.edit(lambda draft, world: rename(draft, world, selected, typed.strip()))
    else:
        context.later(perform)
