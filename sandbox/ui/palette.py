"""The Build tab's tools, and what can be done to the document and to the selection."""

from collections.abc import Mapping

from imgui_bundle import icons_fontawesome_6 as icons
from imgui_bundle import imgui

from sandbox.ui.controls import Action
from sandbox.ui.lab import Lab
from sandbox.ui.widgets import SMALL, choose, note, share_of_row, text_size, tip, toggle
from sandbox.view.workplane import PLANES

COLUMNS = 5
TOOLS = {
    "move": "Drag a thing to move it, or its knob to turn it. Click one to inspect it.",
    "pull": "Drag a body to pull it while the scene runs.",
    "ball": "Click to place a ball, or drag out its radius.",
    "box": "Click to place a box, or drag from corner to corner.",
    "bar": "Drag from one end of the bar to the other.",
    "polygon": "Drag from the polygon's centre to a corner.",
    "pole": "Click to place a fixed anchor.",
    "wall": "Click for a floor, or drag along a wall or a slope.",
    "spring": "Drag from a body to another, or to a fixed point.",
    "damper": "Drag from a body to another, or to a fixed point.",
    "rod": "Drag from a body to another, or to a fixed point. Balls on the way are threaded on.",
    "rope": "Drag from a body to another, or to a fixed point.",
    "hinge": "Click to pin a body there, or two that overlap; or drag from one body to another.",
    "rail": "Drag from a body along the way that it may slide.",
    "weld": "Drag from one body to another, or click one to fix it.",
    "force": "Drag from a body along the force.",
    "torque": "Click a body.",
}
_BUTTONS = {
    "undo": icons.ICON_FA_ROTATE_LEFT,
    "redo": icons.ICON_FA_ROTATE_RIGHT,
    "duplicate": icons.ICON_FA_CLONE,
    "delete": icons.ICON_FA_TRASH,
    "save": f"{icons.ICON_FA_FLOPPY_DISK} Save",
}


def draw_palette(lab: Lab, tool: str, actions: Mapping[str, Action]) -> str:
    """Returns the tool in use."""
    editor, width = lab.editor, share_of_row(COLUMNS)
    allowed = editor.past, editor.undone, lab.screen.selected, lab.screen.selected, True
    with text_size(SMALL):
        for (name, words), enabled in zip(_BUTTONS.items(), allowed, strict=True):
            imgui.begin_disabled(not enabled)
            if toggle(words, name == "save" and editor.unsaved, width):
                actions[name].perform()
            imgui.end_disabled()
            tip(actions[name].hint)
            imgui.same_line(spacing=4)
        imgui.new_line()
        imgui.separator()
        imgui.push_style_var(imgui.StyleVar_.frame_padding, (2, 5))
        for index, name in enumerate(TOOLS):
            if index % COLUMNS:
                imgui.same_line(spacing=4)
            imgui.begin_disabled(name == "polygon" and not lab.loop.build.model.planar)
            tool = name if toggle(name.title(), name == tool, width) else tool
            imgui.end_disabled()
        imgui.pop_style_var()
        imgui.same_line(spacing=12)
        _, lab.plane.snapping = imgui.checkbox("Snap", lab.plane.snapping)
        tip("To the grid, and to bodies' centres, corners and ends")
        if not lab.loop.build.model.planar:
            _draw_work_plane(lab)
    top = imgui.get_cursor_pos_y()
    note(TOOLS[tool])
    imgui.set_cursor_pos_y(top + 2 * SMALL + 6)  # so that what follows keeps its place
    imgui.separator()
    return tool


def _draw_work_plane(lab: Lab) -> None:
    plane, names = lab.plane, [f"{name} plane" for name in PLANES]
    imgui.set_next_item_width(share_of_row(2))
    if (picked := choose("##plane", f"{plane.name} plane", names)) is not None:
        plane.name = list(PLANES)[picked]
    imgui.same_line(spacing=4)
    imgui.set_next_item_width(-1)
    normal, spacing = "xyz"[abs(plane.axes[2]).argmax()], lab.screen.picture.stage.grid_spacing
    _, offset = imgui.drag_float("##offset", plane.offset, spacing / 20, format=f"at {normal} = %.3g m")
    plane.offset = round(offset, 6)
