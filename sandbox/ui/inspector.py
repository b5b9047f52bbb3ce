"""Shows and edits every key of one table of the scene."""

from imgui_bundle import icons_fontawesome_6 as icons
from imgui_bundle import imgui

from sandbox.language import name_text, phrase, tr
from sandbox.scene.parameters import declared
from sandbox.scene.parser import normalise
from sandbox.scene.source import Location
from sandbox.ui.context import ToolContext
from sandbox.ui.key_rows import KeyRows
from sandbox.ui.widgets import choose, note, tip

MOST_LISTED = 300
_SETTINGS: dict[str, Location] = {
    phrase("Scene"): (),
    phrase("World"): ("world",),
    phrase("Run"): ("run",),
    phrase("View"): ("view",),
    phrase("Lesson"): ("lesson",),
}


class Inspector:
    def __init__(self) -> None:
        self._place: Location = ()  # what is shown while no entity is selected
        self._rows = KeyRows()

    def draw(self, context: ToolContext) -> None:
        world, screen = context.world, context.screen
        tables = {
            f"{name_text(b.kind)}  {world.names_from(b)[0]}{f' ×{b.count}' * (b.count > 1)}": b.location
            for b in world.blocks[:MOST_LISTED]
            if b.count
        }
        parameters: dict[str, Location] = {
            tr("parameter  {name}", name=name): ("params", name) for name in world.parameters
        }
        methods: dict[str, Location] = {
            tr("method  {name}", name=m.name): ("method", i) for i, m in enumerate(world.settings.methods)
        }
        places = {tr(text): place for text, place in _SETTINGS.items()} | tables | parameters | methods
        place = world.origin(world.ids[screen.selected])[0].location if screen.selected else self._place
        if not screen.selected and place not in places.values():
            place = ()
        if len(context.selection) > 1:
            note(
                tr(
                    "{count} things are selected. Drag one to move them all, or copy or delete them.",
                    count=len(context.selection),
                )
            )
            return
        imgui.set_next_item_width(-38)
        current = next((text for text, other in places.items() if other == place), screen.selected or "")
        if (picked := choose("##table", current, list(places))) is not None:
            self._place = list(places.values())[picked]
            screen.selected = next((world.names_from(b)[0] for b in world.blocks if b.location == self._place), None)
            self._place = () if screen.selected else self._place
        imgui.same_line(spacing=4)
        self._draw_adder(context)
        self._rows.draw(context, place)
        if place[:1] in (("params",), ("method",)) and imgui.button(tr("Remove")):
            context.edit(lambda draft, _: draft.remove(place))

    def _draw_adder(self, context: ToolContext) -> None:
        if imgui.button(icons.ICON_FA_PLUS, (34, 0)):
            imgui.open_popup("add")
        tip(tr("Add a parameter"))
        if imgui.begin_popup("add"):
            if (name := context.fields.entry("new parameter", "", tr("A new parameter's name"))) is not None:
                if (name := normalise(name)) not in declared(context.world.file):
                    context.later(lambda: context.editor.set_key(("params", name), "value", 1))
                self._place, context.screen.selected = ("params", name), None
                imgui.close_current_popup()
            imgui.end_popup()
