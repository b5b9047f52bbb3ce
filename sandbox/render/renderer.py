"""Draws a DrawList: shadows on the floor, then the bodies with multisampling, then both onto the target."""

from typing import Any

import moderngl
import numpy as np

from sandbox.render import meshes
from sandbox.render.camera import Camera
from sandbox.render.context import program
from sandbox.render.drawlist import DrawList, Instances, Layer, Mesh

Viewport = tuple[int, int, int, int]  # x and y of the lower left corner, width, height

SHADOW_SIZE = 512
BEVEL = 0.14  # of a box's least half size
_SHADOWS, _BODIES = 1, 2  # texture units
_FRAGMENT = {"LIT": "surface", "GHOST": "surface", "SHADOW": "shadow"}


class Renderer:
    def __init__(self, context: moderngl.Context) -> None:
        self.context = context
        self._programs: dict[tuple[str, ...], moderngl.Program] = {}
        self._arrays: dict[tuple[Any, ...], tuple[moderngl.VertexArray, moderngl.Buffer]] = {}
        self._uniforms: dict[str, Any] = {}
        self._size = (0, 0)
        self._sharp, self._soft = (self._image((SHADOW_SIZE, SHADOW_SIZE), 1) for _ in range(2))

    def draw(self, drawlist: DrawList, camera: Camera, target: moderngl.Framebuffer, viewport: Viewport) -> None:
        context = self.context
        self._resize(viewport[2:])
        self._uniforms = {
            "projection": camera.matrix().T.ravel(),
            "eye": (*camera.axes[2], 0) if camera.flat else (*camera.eye, 1),
            "floor_height": drawlist.floor_height,
            "sink": 0.0,
            "viewport": viewport[2:],
            "corner": viewport[:2],
            "shadows": _SHADOWS,
            "bodies": _BODIES,
        }
        self._cast_shadows(drawlist.solid)

        self._samples.use()
        self._samples.depth_mask = True
        self._samples.clear()
        context.enable_only(moderngl.DEPTH_TEST | moderngl.CULL_FACE)
        self._draw_layer(drawlist.solid, "LIT")
        self._samples.depth_mask = False
        context.enable(moderngl.BLEND)
        context.blend_func = moderngl.SRC_ALPHA, moderngl.ONE_MINUS_SRC_ALPHA, moderngl.ONE, moderngl.ONE_MINUS_SRC_ALPHA
        self._draw_layer(drawlist.glass, "LIT")
        if drawlist.lines:
            self._draw_instances(("line", "line"), None, 0, np.concatenate(drawlist.lines))
        self._uniforms["sink"] = drawlist.ghost_sink
        self._draw_layer(drawlist.ghost, "GHOST")
        context.copy_framebuffer(self._resolved, self._samples)

        target.use()
        target.viewport = target.scissor = viewport
        context.enable_only(moderngl.NOTHING)
        self._resolved.color_attachments[0].use(_BODIES)  # type: ignore[union-attr]
        self._draw_backdrop(drawlist, camera)

    def _cast_shadows(self, layer: Layer) -> None:
        self._sharp.use()
        self._sharp.clear()
        self.context.enable_only(moderngl.BLEND)
        self.context.blend_equation = moderngl.MAX
        self._draw_layer(layer, "SHADOW")
        self.context.blend_equation = moderngl.FUNC_ADD
        self.context.enable_only(moderngl.NOTHING)
        self._soft.use()
        self._sharp.color_attachments[0].use(_SHADOWS)  # type: ignore[union-attr]
        self._uniforms |= {"image": _SHADOWS, "stride": (1.3 / SHADOW_SIZE, 0.5 / SHADOW_SIZE)}
        self._cover(("screen", "blur"))
        self._soft.color_attachments[0].use(_SHADOWS)  # type: ignore[union-attr]

    def _draw_backdrop(self, drawlist: DrawList, camera: Camera) -> None:
        axes = camera.axes
        if camera.flat:
            rays = np.diag([*camera.spread * camera.distance, 1.0])
            rays[2, :2] = axes[:2] @ camera.target
        else:
            rays = axes * np.append(camera.spread, -1)[:, None]
        self._uniforms |= {"rays": rays.ravel(), "grid": drawlist.paper_grid if camera.flat else drawlist.grid}
        self._cover(("screen", "backdrop", "FLAT" if camera.flat else "DEEP"))

    def _draw_layer(self, layer: Layer, style: str) -> None:
        for mesh, parts in layer.parts.items():
            rows = np.concatenate(parts)
            detail = max(meshes.detail_for(len(rows)), style != "LIT")
            shader = "coil" if mesh == "coil" else "solid", _FRAGMENT[style], style, *[f"BEVEL {BEVEL}"] * (mesh == "box")
            self._draw_instances(shader, mesh, detail, rows)

    def _draw_instances(self, shader: tuple[str, ...], mesh: Mesh | None, detail: int, rows: Instances) -> None:
        """Without a mesh, each instance is a strip of four vertices."""
        shading = self._program(shader)
        if (shader, mesh, detail) not in self._arrays:
            buffer = self.context.buffer(reserve=rows.nbytes, dynamic=True)
            fields = {name: rows.dtype[name].shape[0] for name in rows.dtype.names or ()}
            content, indices = [_bind(shading, buffer, fields, "/i")], None
            if mesh is not None:
                vertices, triangles = meshes.build(mesh, detail)
                inputs = {"vertex": 2} if mesh == "coil" else {"vertex": 3, "vertex_normal": 3}
                content.append(_bind(shading, self.context.buffer(vertices), inputs, ""))
                indices = self.context.buffer(triangles)
            self._arrays[shader, mesh, detail] = self.context.vertex_array(shading, content, indices), buffer
        array, buffer = self._arrays[shader, mesh, detail]
        buffer.orphan(rows.nbytes)
        buffer.write(rows.view("f4"))
        if mesh is None:
            array.render(moderngl.TRIANGLE_STRIP, vertices=4, instances=len(rows))
        else:
            array.render(instances=len(rows))

    def _cover(self, shader: tuple[str, ...]) -> None:
        shading = self._program(shader)
        if shading.extra is None:
            shading.extra = self.context.vertex_array(shading, [])
        shading.extra.render(vertices=3)

    def _program(self, shader: tuple[str, ...]) -> moderngl.Program:
        """The program, with this frame's uniforms set."""
        if shader not in self._programs:
            self._programs[shader] = program(self.context, *shader)
        shading = self._programs[shader]
        for name in self._uniforms.keys() & set(shading):
            shading[name] = self._uniforms[name]
        return shading

    def _image(self, size: tuple[int, int], channels: int) -> moderngl.Framebuffer:
        texture = self.context.texture(size, channels)
        texture.repeat_x = texture.repeat_y = False
        return self.context.framebuffer(texture)

    def _resize(self, size: tuple[int, int]) -> None:
        if size != self._size:
            context, samples = self.context, min(self.context.max_samples, 8)
            self._size, self._resolved = size, self._image(size, 4)
            color, depth = context.renderbuffer(size, samples=samples), context.depth_renderbuffer(size, samples=samples)
            self._samples = context.framebuffer(color, depth)
            context.gc()


def _bind(shading: moderngl.Program, buffer: moderngl.Buffer, widths: dict[str, int], rate: str) -> tuple[Any, ...]:
    """A buffer's layout, with padding for the inputs that this program has optimised away."""
    used = [name for name in widths if name in set(shading)]
    layout = " ".join(f"{width}f" if name in used else f"{width}x4" for name, width in widths.items())
    return buffer, layout + rate, *used
