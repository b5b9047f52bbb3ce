"""Shows and edits every key of one table of the scene."""

from functools import lru_cache
from typing import Any

from imgui_bundle import icons_fontawesome_6 as icons
from imgui_bundle import imgui

from sandbox.document.reference import CHOICES, is_flag
from sandbox.document.schema import Document, table_class
from sandbox.edit.draft import Draft
from sandbox.edit.references import fresh_name, rename
from sandbox.edit.typed import shown, understood
from sandbox.scene.expression import Number
from sandbox.scene.keys import Entity
from sandbox.scene.parameters import declared
from sandbox.scene.parser import normalise
from sandbox.scene.source import Location
from sandbox.ui.lab import Lab
from sandbox.ui.theme import theme
from sandbox.ui.widgets import SMALL, choose, text, text_size, tip
from sandbox.world.looks import materials
from sandbox.world.solid import SolidKeys
from sandbox.world.world import World

KEY_WIDTH = 104.0
MOST_LISTED = 300
_TOP_LEVEL = ("title", "description", "try", "seed")
_SETTINGS: dict[str, Location] = {"Scene": (), "World": ("world",), "Run": ("run",), "View": ("view",)}
_STARTERS: dict[str, dict[str, Any]] = {
    "probe": {"value": "energy.total"},
    "plot": {"y": ["energy.total"]},
    "pid": {"measure": 0, "kp": 10},
}


@lru_cache(1)
def _draft(text: str) -> Draft:
    return Draft(text)


@lru_cache(4)
def _keys(text: str, place: Location) -> dict[str, Any]:
    return _draft(text).read(place)


class Inspector:
    def __init__(self) -> None:
        self._place: Location = ()  # what is shown while no entity is selected

    def draw(self, lab: Lab) -> None:
        world, screen = lab.world, lab.screen
        tables = {
            f"{block.kind}  {world.names_from(block)[0]}{f' ×{block.count}' * (block.count > 1)}": block.location
            for block in world.blocks[:MOST_LISTED]
            if block.count
        }
        parameters: dict[str, Location] = {f"parameter  {name}": ("params", name) for name in world.parameters}
        methods: dict[str, Location] = {
            f"method  {m.name}": ("method", i) for i, m in enumerate(world.settings.methods)
        }
        places = _SETTINGS | tables | parameters | methods
        place = world.origin(world.ids[screen.selected])[0].location if screen.selected else self._place
        if not screen.selected and place not in places.values():
            place = ()
        imgui.set_next_item_width(-38)
        current = next((words for words, other in places.items() if other == place), screen.selected or "")
        if (picked := choose("##table", current, list(places))) is not None:
            self._place = list(places.values())[picked]
            screen.selected = next((world.names_from(b)[0] for b in world.blocks if b.location == self._place), None)
            self._place = () if screen.selected else self._place
        imgui.same_line(spacing=4)
        self._draw_adder(lab)
        draw_keys(lab, place)
        if place[:1] in (("params",), ("method",)) and imgui.button("Remove"):
            lab.edit(lambda draft, _: draft.remove(place))

    def _draw_adder(self, lab: Lab) -> None:
        if imgui.button(icons.ICON_FA_PLUS, (34, 0)):
            imgui.open_popup("add")
        tip("Add a parameter, probe, plot or controller")
        if imgui.begin_popup("add"):
            if (name := lab.fields.entry("new parameter", "", "A new parameter's name")) is not None:
                if (name := normalise(name)) not in declared(lab.world.file):
                    lab.later(lambda: lab.editor.set_key(("params", name), "value", 1))
                self._place, lab.screen.selected = ("params", name), None
                imgui.close_current_popup()
            for kind in _STARTERS:
                if imgui.selectable(f"A new {kind}", False)[0]:
                    lab.edit(lambda draft, world, kind=kind: _add(draft, world, kind))  # type: ignore[misc]
            imgui.end_popup()


def _add(draft: Draft, world: World, kind: str) -> str:
    draft.add(kind, {"name": (name := fresh_name(world, kind)), **_STARTERS[kind]})
    return name


def draw_keys(lab: Lab, place: Location) -> None:
    kind, written = str(place[0]) if place else "", _keys(lab.world.file.source.text, place)
    table = table_class(kind) if place else Document
    keys = list(table.attributes() if place else _TOP_LEVEL)
    keys.sort(
        key=lambda key: (key != "name", key not in written, key in Entity.attributes(), key in SolidKeys.attributes())
    )
    with text_size(SMALL):
        for key in keys:
            default = table.model_fields[table.attributes()[key]].default
            imgui.align_text_to_frame_padding()
            text(key, theme.text if key in written else theme.muted)
            tip(table.meaning_of(key) or "")
            imgui.same_line(KEY_WIDTH)
            imgui.set_next_item_width(-1)
            _draw_value(
                lab, place, key, written.get(key), f"{default.value:.6g}" if isinstance(default, Number) else default
            )


def _draw_value(lab: Lab, place: Location, key: str, value: Any, default: Any) -> None:
    kind, name, typed = str(place[0]) if place else "", f"{place} {key}", None
    hint = str(default) if isinstance(default, str | int) else ""
    if choices := tuple(materials()) if key == "material" else CHOICES.get(key):
        picked = choose(f"##{name}", shown(value) or hint, choices)
        typed = None if picked is None else choices[picked]
    else:
        if is_flag(table_class(kind) if place else Document, key) and not isinstance(value, str):
            clicked, on = imgui.checkbox(
                f"##on {name}", bool(value) if value is not None else hint == "1" or (not hint and kind != "pole")
            )
            typed, hint, value = str(on) if clicked else None, "or an expression", None
            imgui.same_line(spacing=4)
            imgui.set_next_item_width(-1)
        entered = lab.fields.entry(name, " ".join(shown(value).split()), hint or "default")
        typed = typed if entered is None else entered
    if typed is None:
        return
    if key == "name" and (selected := lab.screen.selected):
        lab.edit(lambda draft, world: rename(draft, world, selected, typed.strip()))
    else:
        lab.later(lambda: lab.editor.set_key(place, key, understood(kind, key, typed)))
