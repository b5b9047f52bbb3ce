"""Takes the gallery's picture of a scene of the user's own, as it is opened and as it is saved."""

import moderngl
from PIL import Image

from sandbox.ui.context import ToolContext
from sandbox.ui.own_scenes import remember


class Portrait:
    def __init__(self) -> None:
        self._taken: tuple[object, ...] = ()

    def take(self, context: ToolContext, target: moderngl.Framebuffer, size: tuple[int, int]) -> None:
        """Once the scene is drawn, and before the controls are."""
        editor, screen = context.editor, context.screen
        if editor.path and not editor.unsaved and (subject := (editor.path, editor.version.text)) != self._taken:
            self._taken, width = subject, max(round(size[0] * screen.area[0] / screen.display[0]), 1)
            pixels = Image.frombytes("RGB", (width, size[1]), target.read((0, 0, width, size[1])))
            remember(editor.path, pixels.transpose(Image.Transpose.FLIP_TOP_BOTTOM))
