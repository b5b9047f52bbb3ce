"""Draws ImGui's output with moderngl, the same in a window and without one."""

import ctypes
from collections.abc import Iterable
from itertools import count
from typing import Any
from weakref import WeakKeyDictionary, WeakValueDictionary

import moderngl
import numpy as np
from imgui_bundle import imgui

from sandbox.render.programs import ready_program

# Each layer goes over those behind it. A transparent frame ends up with its colours multiplied by its alpha.
OVER: Any = moderngl.SRC_ALPHA, moderngl.ONE_MINUS_SRC_ALPHA, moderngl.ONE, moderngl.ONE_MINUS_SRC_ALPHA
_BITMAPS: "WeakValueDictionary[int, Bitmap]" = WeakValueDictionary()
_NUMBERS = count(2**30)  # above any that OpenGL gives a texture


class Bitmap:
    """Rows of RGBA bytes that ImGui can show in any context, for as long as this is kept."""

    def __init__(self, pixels: Any) -> None:
        self.pixels, self.reference = pixels, imgui.ImTextureRef(number := next(_NUMBERS))
        _BITMAPS[number] = self

    @classmethod
    def of_ink(cls, cover: Any) -> "Bitmap":
        """White, to be tinted."""
        return cls(np.dstack([np.full((*cover.shape, 3), 255, np.uint8), cover]))


class PanelRenderer:
    def __init__(self, context: moderngl.Context) -> None:
        self.context = context
        self._textures: dict[int, moderngl.Texture] = {}
        self._uploaded: WeakKeyDictionary[Bitmap, moderngl.Texture] = WeakKeyDictionary()
        self._program = ready_program(context, ("panel", "panel"), {})
        self._vertices, self._indices = (context.buffer(reserve=1024, dynamic=True) for _ in range(2))
        layout = [(self._vertices, "2f 2f 4f1", "place", "texel", "color")]
        self._array = context.vertex_array(self._program, layout, self._indices, index_element_size=imgui.INDEX_SIZE)

    def draw(self, lists: Iterable[Any], target: moderngl.Framebuffer, size: tuple[int, int], scale: float) -> None:
        """`size` is in pixels, and `scale` is pixels to one of ImGui's units."""
        self._serve_textures()
        target.use()
        target.viewport = 0, 0, *size
        self.context.enable_only(moderngl.BLEND)
        self.context.blend_func = OVER
        self._program["display"] = size[0] / scale, size[1] / scale
        for drawn in lists:
            for buffer, data, stride in (
                (self._vertices, drawn.vtx_buffer, imgui.VERTEX_SIZE),
                (self._indices, drawn.idx_buffer, imgui.INDEX_SIZE),
            ):
                buffer.orphan(data.size() * stride)
                buffer.write(ctypes.string_at(data.data_address(), data.size() * stride))
            for command in drawn.cmd_buffer:
                left, top, right, bottom = (round(edge * scale) for edge in command.clip_rect)
                if command.elem_count and right > left and bottom > top:
                    target.scissor = left, size[1] - bottom, right - left, bottom - top
                    self._texture(command.tex_ref.get_tex_id()).use(0)
                    self._array.render(vertices=command.elem_count, first=command.idx_offset)
        target.scissor = 0, 0, *size

    def add_image(self, pixels: Any) -> int:
        texture = self._upload(pixels)
        self._textures[texture.glo] = texture
        return texture.glo

    def remove_image(self, image: int) -> None:
        """The context collects it. Released by hand, it would be released again when it is collected."""
        del self._textures[image]
        self.context.gc()

    def _texture(self, image: int) -> moderngl.Texture:
        if (bitmap := _BITMAPS.get(image)) is None:
            return self._textures[image]
        if bitmap not in self._uploaded:
            self.context.gc()
            self._uploaded[bitmap] = self._upload(bitmap.pixels)
        return self._uploaded[bitmap]

    def _upload(self, pixels: Any) -> moderngl.Texture:
        texture = self.context.texture((pixels.shape[1], pixels.shape[0]), 4, pixels.tobytes())
        texture.repeat_x = texture.repeat_y = False
        return texture

    def _serve_textures(self) -> None:
        status = imgui.ImTextureStatus
        for image in imgui.get_platform_io().textures:
            if image.status == status.want_create:
                image.set_tex_id(self.add_image(image.get_pixels_array().reshape(image.height, image.width, 4)))
                image.status = status.ok
            elif image.status == status.want_updates:
                self._textures[image.tex_id].write(image.get_pixels_array())
                image.status = status.ok
            elif image.status == status.want_destroy and image.unused_frames > 0:
                self.remove_image(image.tex_id)
                image.set_tex_id(0)
                image.status = status.destroyed
