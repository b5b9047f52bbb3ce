"""Draws a DrawList. Every shape is ray-cast and smooths its own edges, which is cheap even without a GPU."""

from functools import cache
from typing import Any
from weakref import WeakKeyDictionary

import moderngl
import numpy as np

from sandbox.render.camera import SPREAD, Camera
from sandbox.render.context import image
from sandbox.render.drawlist import Color, DrawList, Instances, Layer, Mesh, Prisms, joined
from sandbox.render.grid import grid_lines
from sandbox.render.overdraw import coarseness
from sandbox.render.panels import OVER
from sandbox.render.patches import TILE, patches
from sandbox.render.programs import Shader, ready_program
from sandbox.render.still import Still

Viewport = tuple[int, int, int, int]  # x and y of the lower left corner, width, height

BACKDROP_HEIGHT = 216
COIL_SEGMENTS = {"SHADOW": 72, "GHOST": 100, "PLAIN": 168, "LIT": 204, "FINE": 420}
FINE_HEIGHT = 900  # pixels, from which a coil's corners would show
CROWD, SPECK = 400, 9.0  # balls; and the radius in pixels below which each of a crowd is a point
MOST_COMPILED = 128  # corners of a lone outline that go into the shader itself: a table is slow to read without a GPU
TABLE_WIDTH = 1024  # corners in each row of a table of outlines, as solid.frag has it
_DEFINES = {"box": "BOX", "cone": "TAPER 1.0", "cylinder": "TAPER 0.0", "sphere": "SPHERE"}
_DEFINES |= {"ellipsoid": "ELLIPSOID", "tube": "TAPER 0.0\n#define TUBE"}
# A soft edge hides whatever is drawn behind it later, so the large and usually rearmost shapes go first.
_ORDER = {"box": 0, "cone": 2, "cylinder": 3, "sphere": 4, "coil": 5}

# Triangle strips, wound so that culling keeps a cube's far faces, which show even from inside it.
_CUBE = [(-1, 1, 1), (1, 1, 1), (-1, -1, 1), (1, -1, 1), (1, -1, -1), (1, 1, 1), (1, 1, -1)]
_CUBE += [(-1, 1, 1), (-1, 1, -1), (-1, -1, 1), (-1, -1, -1), (1, -1, -1), (-1, 1, -1), (1, 1, -1)]
_SQUARE = [(-1, -1, 0), (1, -1, 0), (-1, 1, 0), (1, 1, 0)]


def _ribbon(segments: int) -> list[tuple[float, ...]]:
    return [(along, side, 0) for along in np.linspace(0, 1, segments + 1) for side in (-1, 1)]


class Renderer:
    def __init__(self, context: moderngl.Context, thrifty: bool = False) -> None:
        """A `thrifty` one draws crowds as points, lights wire simply, moves shadows every other frame, and draws
        coarsely what would take too long.
        """
        self.context, self.thrifty = context, thrifty
        self._arrays: dict[Shader, tuple[moderngl.VertexArray, moderngl.Buffer]] = {}
        self._uniforms: dict[str, Any] = {}
        self._tables: WeakKeyDictionary[Prisms, moderngl.Texture] = WeakKeyDictionary()
        self._view_drawn: list[object] = []  # what the last frame's floor was drawn for
        self._floor, self._floor_kept, self._shadows_fresh = Still(context), False, False
        self._coarse = Still(context, smooth=True)
        self._backdrop = self._sharp = self._soft = image(context, (1, 1))
        self._patches, self._patch_corners = context.buffer(reserve=1024, dynamic=True), 0

    def draw(
        self,
        panes: list[tuple[DrawList, Viewport]],
        camera: Camera,
        target: moderngl.Framebuffer,
        size: tuple[int, int],
        ground: Color,
    ) -> None:
        """A whole frame of that size. The panes show one stage, and `ground` fills what they leave."""
        step = coarseness(panes[0][0], camera, size) if self.thrifty else 1
        if step == 1:
            self._draw(panes, camera, target, size, ground)
            return
        small = [(drawlist, _shrunk(viewport, step)) for drawlist, viewport in panes]
        small_size = _shrunk(size, step)
        self._draw(small, camera, self._coarse.target(small_size), small_size, ground)
        self._coarse.show(target, (0, 0, *size), step)

    def _draw(
        self,
        panes: list[tuple[DrawList, Viewport]],
        camera: Camera,
        target: moderngl.Framebuffer,
        size: tuple[int, int],
        ground: Color,
    ) -> None:
        stage, viewports = panes[0][0], [viewport for _, viewport in panes]
        self._look(stage, camera, viewports[0])
        view = [self._uniforms.copy(), *stage.grid_origin, stage.grid_spacing, viewports, size, ground]
        # Without a GPU the floor takes a third of a frame's time, so it is kept while the camera is still.
        if view != self._view_drawn:
            self._view_drawn, self._floor_kept, self._shadows_fresh = view, False, False
            self._draw_backdrop(camera)
            self._draw_floor(stage, camera, target, size, viewports, ground)
        else:
            if not self._floor_kept:
                self._draw_floor(stage, camera, self._floor.target(size), size, viewports, ground)
            self._floor_kept = True
            self._floor.restore(target)
        for drawlist, viewport in panes:
            if not self._shadows_fresh:
                self._cast_shadows(drawlist, camera)
            self._shadows_fresh = self.thrifty and len(panes) == 1 and not self._shadows_fresh
            self._draw_pane(drawlist, target, viewport)

    def _look(self, stage: DrawList, camera: Camera, viewport: Viewport) -> None:
        self._view, self._speck = camera.axes[2], SPECK * 2 * SPREAD * camera.distance / viewport[3]
        self._uniforms = {
            "projection": camera.matrix().T.ravel().tolist(),
            "eye": (*self._view, 0) if camera.flat else (*camera.eye, 1),
            "rays": (camera.axes * np.append(camera.spread, -1)[:, None]).ravel().tolist(),
            "floor_height": stage.floor_height,
            "sink": 0.0,
            "corners": 1,
            "daylight": float(stage.light),
            "floored": stage.has_floor and not camera.flat,
            "plain": stage.background is not None,
            "ground": stage.background or (0.0, 0.0, 0.0, 1.0),
            "viewport": viewport[2:],
        }

    def _draw_pane(self, drawlist: DrawList, target: moderngl.Framebuffer, viewport: Viewport) -> None:
        context = self.context
        target.use()
        target.viewport = target.scissor = viewport
        self._uniforms["pixel_size"] = 2 * SPREAD / viewport[3]
        context.enable_only(moderngl.BLEND)
        context.blend_func = OVER
        self._soft.extra.use(0)
        self._cover_shadows(("patch", "enlarge"))
        self._draw_crowd(drawlist.ghost, "GHOST")  # first, as points leave no depth for a ghost to hide behind
        context.enable(moderngl.DEPTH_TEST)
        self._draw_layer(drawlist.solid, "FINE" if viewport[3] >= FINE_HEIGHT else "LIT")
        target.depth_mask = False
        self._draw_layer(drawlist.glass, "LIT")
        self._uniforms["sink"] = drawlist.ghost_sink
        self._draw_layer(drawlist.ghost, "GHOST")
        self._draw_lines(drawlist.ghost)
        self._uniforms["sink"] = 0.0
        self._draw_lines(drawlist.solid)
        target.depth_mask = True

    def _draw_backdrop(self, camera: Camera) -> None:
        size = TILE * max(1, round(BACKDROP_HEIGHT * min(camera.aspect, 8) / TILE)), BACKDROP_HEIGHT
        if size != self._backdrop.size:
            self._backdrop, self._sharp, self._soft = (image(self.context, size) for _ in range(3))
            self.context.gc()
        self._backdrop.use()
        self.context.enable_only(moderngl.NOTHING)
        self._cover(("screen", "backdrop"))

    def _draw_floor(
        self,
        stage: DrawList,
        camera: Camera,
        target: moderngl.Framebuffer,
        size: tuple[int, int],
        viewports: list[Viewport],
        ground: Color,
    ) -> None:
        target.use()
        target.clear(color=ground, viewport=(0, 0, *size))
        for viewport in viewports:
            target.viewport = target.scissor = viewport
            self.context.enable_only(moderngl.NOTHING)
            self._backdrop.extra.use(0)
            self._cover(("screen", "enlarge"))
            if stage.background is None and (camera.flat or stage.has_floor):
                self.context.enable(moderngl.BLEND)
                self.context.blend_func = OVER
                grid = grid_lines(stage, camera)
                self._draw_instances(("line", "line", "ON_PAPER" if camera.flat else "ON_FLOOR"), grid)

    def _cast_shadows(self, drawlist: DrawList, camera: Camera) -> None:
        """Leaves them in a small image, and finds the patches where they fall."""
        context, self._patch_corners = self.context, 0
        if camera.flat or not drawlist.has_floor or camera.eye[1] <= drawlist.floor_height:
            return
        self._sharp.use()
        self._sharp.clear()
        self._uniforms["pixel_size"] = 2 * SPREAD / BACKDROP_HEIGHT
        context.enable_only(moderngl.BLEND)
        context.blend_equation = moderngl.MAX, moderngl.MAX
        self._draw_layer(Layer(dict(drawlist.solid.parts)), "SHADOW")
        context.blend_equation = moderngl.FUNC_ADD, moderngl.FUNC_ADD
        context.enable_only(moderngl.NOTHING)
        corners = patches(np.frombuffer(self._sharp.read(components=4), np.uint32).reshape(BACKDROP_HEIGHT, -1) != 0)
        if len(corners):
            self._patches.orphan(corners.nbytes)
            self._patches.write(corners)
        self._patch_corners = len(corners)
        self._soft.use()
        self._soft.clear()
        self._sharp.extra.use(0)
        self._cover_shadows(("patch", "blur"))

    def _cover_shadows(self, shader: Shader) -> None:
        if self._patch_corners:
            shading = self._program(shader)
            if shader not in self._arrays:
                array = self.context.vertex_array(shading, [(self._patches, "2f", "corner")])
                self._arrays[shader] = array, self._patches
            self._arrays[shader][0].render(vertices=self._patch_corners)

    def _draw_layer(self, layer: Layer, style: str) -> None:
        for mesh in sorted(layer.parts, key=lambda mesh: _ORDER.get(mesh, 1)):  # type: ignore[arg-type]
            if mesh == "sphere":
                self._draw_crowd(layer, style)
            elif isinstance(mesh, Prisms):
                self._table(mesh).use(1)
            rows = layer.rows(mesh)
            if style != "SHADOW":
                places = rows["start"] + rows["end"] if mesh == "coil" else rows["place"]
                rows = rows.take(np.argsort(places @ self._view))
            self._draw_instances(
                ("coil", "coil", style, *["PLAIN"] * self.thrifty)
                if mesh == "coil"
                else ("solid", "solid", style, _define(mesh)),
                rows,
            )

    def _table(self, prisms: Prisms) -> moderngl.Texture:
        if prisms not in self._tables:
            corners = np.pad(prisms.corners, ((0, -len(prisms.corners) % TABLE_WIDTH), (0, 0))).astype("f4", order="C")
            self._tables[prisms] = self.context.texture(
                (TABLE_WIDTH, len(corners) // TABLE_WIDTH), 2, corners, dtype="f4"
            )
            self.context.gc()
        return self._tables[prisms]

    def _draw_crowd(self, layer: Layer, style: str) -> None:
        """Takes the small balls of a crowd out of the layer, and draws them as points."""
        if not self.thrifty or sum(map(len, layer.parts.get("sphere", ()))) <= CROWD:
            return
        rows = layer.rows("sphere")
        small = rows["extent"][:, 0] < self._speck
        layer.parts["sphere"], chosen = [rows[~small]], np.flatnonzero(small)
        rows = rows.take(chosen[np.argsort(rows["place"][chosen] @ self._view)] if style == "LIT" else chosen)
        shading = self._program(("speck", "speck", style))
        if shading.extra is None:
            buffer = self.context.buffer(reserve=1024, dynamic=True)
            shading.extra = (
                self.context.vertex_array(shading, [(buffer, *_layout(shading, rows, ""))], mode=moderngl.POINTS),
                buffer,
            )
        self.context.enable(moderngl.PROGRAM_POINT_SIZE)
        target = self.context.fbo
        writing, target.depth_mask = target.depth_mask, False  # they are sorted, and their corners are clear
        _render(shading.extra[0], shading.extra[1], rows, vertices=len(rows))
        target.depth_mask = writing

    def _draw_lines(self, layer: Layer) -> None:
        if layer.lines:
            self._draw_instances(("line", "line"), joined(layer.lines))

    def _draw_instances(self, shader: Shader, rows: Instances) -> None:
        shading, strip = self._program(shader), _strip(shader)
        if shader not in self._arrays:
            buffer = self.context.buffer(reserve=1024, dynamic=True)
            content = [
                (self.context.buffer(np.array(strip, dtype="f4")), "3f", "vertex"),
                (buffer, *_layout(shading, rows, "/i")),
            ]
            self._arrays[shader] = (self.context.vertex_array(shading, content, mode=moderngl.TRIANGLE_STRIP), buffer)
        array, buffer = self._arrays[shader]
        (self.context.enable if strip is _CUBE else self.context.disable)(moderngl.CULL_FACE)
        _render(array, buffer, rows, vertices=len(strip), instances=len(rows))

    def _cover(self, shader: Shader) -> None:
        shading = self._program(shader)
        if shading.extra is None:
            shading.extra = self.context.vertex_array(shading, [])
        shading.extra.render(vertices=3)

    def _program(self, shader: Shader) -> moderngl.Program:
        return ready_program(self.context, shader, self._uniforms)


def _shrunk(pixels: tuple[int, ...], step: int) -> Any:
    return tuple(-(-each // step) for each in pixels)


def _layout(shading: moderngl.Program, rows: Instances, step: str) -> list[str]:
    """Inputs that this program has optimised away become padding."""
    widths = {name: rows.dtype[name].shape[0] for name in rows.dtype.names or ()}
    used = [name for name in widths if name in set(shading)]
    return [" ".join(f"{width}f" if name in used else f"{width}x4" for name, width in widths.items()) + step, *used]


def _render(array: moderngl.VertexArray, buffer: moderngl.Buffer, rows: Instances, **counts: int) -> None:
    if len(rows):
        buffer.orphan(rows.nbytes)
        buffer.write(rows.view("f4"))
        array.render(**counts)


def _define(mesh: Mesh) -> str:
    if not isinstance(mesh, Prisms):
        return _DEFINES[mesh]
    defines = ["PRISM", *["CONCAVE"] * (not mesh.are_convex)]
    if len(mesh.spans) == 1 and len(mesh.corners) <= MOST_COMPILED:
        defines.append(f"OUTLINE vec2[]({', '.join(f'vec2({x:.5f}, {y:.5f})' for x, y in mesh.corners.tolist())})")
    return "\n#define ".join(defines)


@cache
def _strip(shader: Shader) -> list[Any]:
    if shader[0] == "solid":
        return _SQUARE if "SPHERE" in shader else _CUBE
    return _ribbon(
        1 if shader[0] == "line" else COIL_SEGMENTS["PLAIN" if shader[2:] == ("LIT", "PLAIN") else shader[2]]
    )
