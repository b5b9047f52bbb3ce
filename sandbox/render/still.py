"""A part of the frame that is kept, to be shown again without being drawn again."""

import moderngl

from sandbox.render.context import image
from sandbox.render.programs import ready_program


class Still:
    def __init__(self, context: moderngl.Context, smooth: bool = False) -> None:
        self._context, self._smooth = context, smooth
        self._copy = context.vertex_array(ready_program(context, ("screen", "enlarge"), {}), [])
        self._image: moderngl.Framebuffer | None = None

    def target(self, size: tuple[int, int]) -> moderngl.Framebuffer:
        """Where to draw it."""
        if self._image is None or self._image.size != size:
            texture = image(self._context, size, self._smooth).extra
            self._image = self._context.framebuffer(texture, self._context.depth_renderbuffer(size))
            self._image.extra = texture
            self._context.gc()
        return self._image

    def restore(self, target: moderngl.Framebuffer) -> None:
        """Starts a frame as the whole of it, with the depth cleared."""
        assert self._image is not None
        whole = 0, 0, *self._image.size
        target.use()
        target.scissor = whole
        if target.glo:  # copying is ten times as quick, but does nothing to a window's own buffer
            self._context.copy_framebuffer(target, self._image)
        else:
            target.clear(viewport=whole)
            self.show(target, whole)

    def show(self, target: moderngl.Framebuffer, box: tuple[int, int, int, int], zoom: int = 1) -> None:
        assert self._image is not None
        target.use()
        target.viewport, target.scissor = (0, 0, zoom * self._image.width, zoom * self._image.height), box
        self._context.enable_only(moderngl.NOTHING)
        self._image.extra.use(0)
        self._copy.render(vertices=3)
