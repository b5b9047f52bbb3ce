"""ImGui and ImPlot contexts, with our fonts and theme."""

from dataclasses import dataclass
from importlib.resources import files
from typing import Any

import moderngl
from imgui_bundle import imgui, implot

from sandbox.render.panels import PanelRenderer
from sandbox.resources import japanese_font, symbol_font
from sandbox.ui.theme import theme, use_theme

TEXT_SIZE = 16.0


@dataclass(frozen=True)
class Picture:
    texture: imgui.ImTextureRef
    size: tuple[int, int]


class Gui:
    """Sizes are in ImGui's units; `scale` pixels make one, so text and lines grow with the frame."""

    def __init__(self, context: moderngl.Context, theme_name: str = "dark") -> None:
        self._outer = imgui.get_current_context(), implot.get_current_context()
        self._create(theme_name)
        self.scale = 1.0
        self._renderer = PanelRenderer(context)

    def activate(self) -> None:
        _make_current(self._contexts)

    def reset(self) -> None:
        """Forgets a frame that was left half made, and every window's state with it. Pictures stay."""
        self.close()
        self._create("light" if theme.light else "dark")

    def _create(self, theme_name: str) -> None:
        self._contexts = imgui.create_context(), implot.create_context()
        self.activate()
        self.io = io = imgui.get_io()
        io.set_ini_filename("")
        io.backend_flags |= imgui.BackendFlags_.renderer_has_textures
        _load_fonts(io)
        use_theme(theme_name)

    def begin(self, size: tuple[int, int], scale: float, elapsed: float) -> tuple[float, float]:
        """Starts a frame of `size` pixels, and returns that size in units."""
        self.activate()
        self._size, self.scale = size, scale
        self.io.display_size = imgui.ImVec2(size[0] / scale, size[1] / scale)
        self.io.display_framebuffer_scale = imgui.ImVec2(scale, scale)
        self.io.delta_time = max(elapsed, 1e-4)
        imgui.new_frame()
        return size[0] / scale, size[1] / scale

    def end(self) -> list[Any]:
        """The frame's draw lists, from back to front."""
        imgui.render()
        return list(imgui.get_draw_data().cmd_lists)

    def draw(self, lists: list[Any], target: moderngl.Framebuffer) -> None:
        self._renderer.draw(lists, target, self._size, self.scale)

    def picture(self, pixels: Any) -> Picture:
        """From rows of RGBA bytes."""
        return Picture(imgui.ImTextureRef(self._renderer.add_image(pixels)), (pixels.shape[1], pixels.shape[0]))

    def forget(self, pictures: list[Picture]) -> None:
        for picture in pictures:
            self._renderer.remove_image(picture.texture.get_tex_id())

    def close(self) -> None:
        self.activate()
        implot.destroy_context(self._contexts[1])
        imgui.destroy_context(self._contexts[0])
        if self._outer[0] is not None:
            _make_current(self._outer)


def _make_current(contexts: tuple[Any, Any]) -> None:
    imgui.set_current_context(contexts[0])
    implot.set_current_context(contexts[1])


def _load_fonts(io: imgui.IO) -> None:
    folder = files("imgui_bundle") / "assets" / "fonts"
    io.fonts.add_font_from_file_ttf(str(folder / "Roboto" / "Roboto-Regular.ttf"), TEXT_SIZE)
    merged = imgui.ImFontConfig()
    merged.merge_mode = True
    io.fonts.add_font_from_file_ttf(str(folder / "Font_Awesome_6_Free-Solid-900.otf"), 0.85 * TEXT_SIZE, merged)
    for fallback in (symbol_font(), japanese_font()):
        io.fonts.add_font_from_file_ttf(str(fallback), TEXT_SIZE, merged)
