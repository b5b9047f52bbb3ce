"""Motion blur: several pictures averaged, as while a shutter is open."""

import moderngl

from sandbox.render.context import program


class Exposure:
    def __init__(self, context: moderngl.Context, size: tuple[int, int]) -> None:
        self._context = context
        self.plate = context.framebuffer(context.texture(size, 4), context.depth_renderbuffer(size))  # draw here
        self._sum = context.framebuffer(context.texture(size, 4, dtype="f4"))
        self._sum.clear()
        self._program = program(context, "screen", "expose")
        self._triangle = context.vertex_array(self._program, [])

    def add(self, weight: float) -> None:
        self._context.enable_only(moderngl.BLEND)
        self._context.blend_func = moderngl.ONE, moderngl.ONE
        self._copy(self.plate, self._sum, weight)

    def develop(self, target: moderngl.Framebuffer) -> None:
        """Puts the average there, and starts afresh."""
        self._context.enable_only(moderngl.NOTHING)
        self._copy(self._sum, target, 1.0)
        self._sum.clear()

    def _copy(self, source: moderngl.Framebuffer, target: moderngl.Framebuffer, weight: float) -> None:
        target.use()
        target.viewport = target.scissor = 0, 0, *target.size
        texture = source.color_attachments[0]
        assert isinstance(texture, moderngl.Texture)
        texture.use(0)
        self._program["weight"] = weight
        self._triangle.render(vertices=3)
