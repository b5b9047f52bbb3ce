"""The Build tab's tools, and what can be done to the document and to the selection."""

from collections.abc import Mapping

from imgui_bundle import icons_fontawesome_6 as icons
from imgui_bundle import imgui

from sandbox.elements import ELEMENTS
from sandbox.language import phrase, tr
from sandbox.ui.context import ToolContext
from sandbox.ui.controls import Action
from sandbox.ui.widgets import SMALL, choose, note, share_of_row, text_size, tip, toggle
from sandbox.view.workplane import PLANES

COLUMNS, GAP, TOOL_SIZE = 5, 3.0, 13.5
TOOLS = {  # each with its label and its hint
    "move": (
        phrase("Move"),
        phrase("Drag a thing to move it, or a knob to turn or throw it. Click one to inspect it."),
    ),
    "select": (phrase("Select"), phrase("Drag a frame round several things. Shift+click adds one, or takes it away.")),
    "pull": (phrase("Pull"), phrase("Drag a body to pull it. While paused, this places it as its joints allow.")),
    **{kind: (element.tool.label, element.tool.hint) for kind, element in ELEMENTS.items()},
}
_BUTTONS = {
    "undo": icons.ICON_FA_ROTATE_LEFT,
    "redo": icons.ICON_FA_ROTATE_RIGHT,
    "copy": icons.ICON_FA_COPY,
    "paste": icons.ICON_FA_PASTE,
    "delete": icons.ICON_FA_TRASH,
    "open": icons.ICON_FA_FOLDER_OPEN,
    "save": icons.ICON_FA_FLOPPY_DISK,
}


def draw_palette(context: ToolContext, tool: str, actions: Mapping[str, Action]) -> str:
    """Returns the tool in use."""
    _draw_buttons(context, actions)
    width, planar = share_of_row(COLUMNS, GAP), context.loop.build.model.planar
    imgui.push_style_var(imgui.StyleVar_.frame_padding, (0, 4))
    imgui.push_style_var(imgui.StyleVar_.item_spacing, (GAP, GAP))
    with text_size(TOOL_SIZE):
        for index, (name, (label, _)) in enumerate(TOOLS.items()):
            if index % COLUMNS:
                imgui.same_line()
            imgui.begin_disabled(name in ELEMENTS and ELEMENTS[name].tool.only_2d and not planar)
            tool = name if toggle(tr(label), name == tool, width) else tool
            imgui.end_disabled()
    imgui.pop_style_var(2)
    if not planar:
        with text_size(SMALL):
            _draw_work_plane(context)
    top = imgui.get_cursor_pos_y()
    note(tr(TOOLS[tool][1]))
    imgui.set_cursor_pos_y(top + 2 * SMALL + 6)  # so that what follows keeps its place
    imgui.separator()
    return tool


def _draw_buttons(context: ToolContext, actions: Mapping[str, Action]) -> None:
    editor, width = context.editor, share_of_row(len(_BUTTONS) + 1, GAP)
    needs = {"undo": editor.past, "redo": editor.undone, "copy": context.selection, "delete": context.selection}
    with text_size(SMALL):
        for name, icon in _BUTTONS.items():
            imgui.begin_disabled(not needs.get(name, True))
            if toggle(f"{icon}##{name}", name == "save" and editor.unsaved, width):
                actions[name].perform()
            imgui.end_disabled()
            tip(actions[name].hint)
            imgui.same_line(spacing=GAP)
        context.plane.snapping ^= toggle(f"{icons.ICON_FA_MAGNET}##snap", context.plane.snapping, width)
        tip(tr("Snap to the grid, to bodies and surfaces, and to steps of 15°"))


def _draw_work_plane(context: ToolContext) -> None:
    plane, names = context.plane, [tr("{name} plane", name=name) for name in PLANES]
    imgui.set_next_item_width(share_of_row(2))
    if (picked := choose("##plane", tr("{name} plane", name=plane.name), names)) is not None:
        plane.name = list(PLANES)[picked]
    imgui.same_line(spacing=4)
    imgui.set_next_item_width(-1)
    normal, spacing = "xyz"[abs(plane.axes[2]).argmax()], context.screen.picture.stage.grid_spacing
    _, offset = imgui.drag_float(
        "##offset", plane.offset, spacing / 20, format=tr("at {normal} = %.3g m", normal=normal)
    )
    plane.offset = round(offset, 6)
