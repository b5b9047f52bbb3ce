"""The mouse while building: selecting, moving, and drawing with an element's tool."""

from dataclasses import replace

import numpy as np
from imgui_bundle import imgui

from sandbox.app.drawer import Drawer
from sandbox.app.knobs import Knobs
from sandbox.app.strokes import MAGNET, Stroke, grain
from sandbox.edit.moving import Motion, linkage
from sandbox.edit.resting import Shape, rested
from sandbox.elements import ELEMENTS
from sandbox.physics.bundle import Floats
from sandbox.ui.context import ToolContext
from sandbox.ui.sketch import Sketch
from sandbox.ui.theme import theme
from sandbox.view.picking import pick_connection
from sandbox.world.components import ANCHOR, NOTHING, WALL

MOST_FRAMED = 40  # of a selection's bodies


class Builder:
    def __init__(self, context: ToolContext) -> None:
        self.context, self._tool, self._knobs = context, "move", Knobs(context)
        self._drawer: Drawer | None = None
        self._band: Floats | None = None  # two corners, in ImGui's units

    @property
    def tool(self) -> str:
        return self._tool

    @tool.setter
    def tool(self, tool: str) -> None:
        if tool != self._tool:
            self._tool, self._drawer = tool, Drawer(self.context, tool) if tool in ELEMENTS else None

    def finish(self) -> None:
        if self._drawer:
            self._drawer.finish()

    def hover(self, place: Floats | None) -> None:
        if self._drawer:
            self._drawer.hover(place)

    def press(self, place: Floats) -> Stroke | None:
        """None where there is nothing to do, and the drag moves the camera."""
        if self._drawer:
            return self._drawer.press(place)
        context, screen, adds = self.context, self.context.screen, imgui.get_io().key_shift
        name = context.spots(place)[0].body or pick_connection(screen.picture, screen.camera, place)
        if adds or (self.tool == "select" and name not in context.selection):
            return self._enclose(place, name, context.selection if adds else [])
        context.select(
            [
                *(other for other in context.selection if other != name and name in context.selection),
                *filter(None, [name]),
            ]
        )
        return self._carry(name, place) if name in context.world.body_rows else None

    def _enclose(self, first: Floats, clicked: str | None, before: list[str]) -> Stroke:
        context, screen = self.context, self.context.screen

        def stroke(place: Floats, done: bool) -> None:
            corners = (np.array([first, place]) * [1, -1] + 1) / 2 * screen.area
            self._band = None if done else corners
            if done and (place != first).any():
                context.select([*before, *self._within(corners.min(axis=0), corners.max(axis=0))])
            elif done:
                context.select(
                    [name for name in [*before, clicked] if name and not (name == clicked and name in before)]
                )

        return stroke

    def _within(self, low: Floats, high: Floats) -> list[str]:
        """Links and joints that are wholly inside, and then bodies whose centres are."""
        screen, world = self.context.screen, self.context.screen.picture.build.world

        def inside(points: Floats) -> np.ndarray:
            return np.asarray(((low <= (seen := screen.project(points))) & (seen <= high)).all(axis=1))

        entities, first, second = screen.picture.connections(screen.pose)
        whole = np.setdiff1d(entities, entities[~(inside(first) & inside(second))])
        shown = ~np.isin(world.bodies.shape, (NOTHING, ANCHOR, WALL)) & inside(screen.pose.position)
        return [world.names[entity] for entity in (*whole, *world.bodies.entity[shown])]

    def _carry(self, name: str, place: Floats) -> Stroke:
        context, screen, world, names = self.context, self.context.screen, self.context.world, self.context.selection
        row, rows, pose = world.body_rows[name], linkage(world, *names), screen.pose
        centre, start = pose.position[row].copy(), world.bodies.position[row]
        grip = context.point(place, centre) - centre

        def stroke(now: Floats, done: bool) -> None:
            if (now == place).all() or context.world is not world:
                screen.picture.preview = None
                return
            goal, snapped = (
                context.point(now, centre) - grip,
                lambda point: context.plane.snapped(screen.picture, point),
            )
            # The step is snapped where the start is off the grid, so that a sideways move keeps its height.
            on_grid = np.allclose(snapped(start), start) or not np.allclose(centre, start)
            motion = Motion(snapped(goal) - start if on_grid else snapped(goal - start), pivot=start)
            if context.plane.snapping and len(rows) == 1:
                shape = replace(Shape.of(world, row), position=start + motion.shift)
                resting = rested(world, pose, shape, MAGNET * grain(screen), rows.tolist())
                motion = Motion(motion.shift + resting.shift, resting.rotation, start)
            context.move(names, motion, done)

        return stroke

    def draw(self, sketch: Sketch) -> None:
        context = self.context
        if not context.loop.build.model.planar:
            self._draw_plane(sketch)
        if self._band is not None:
            sketch.frame(self._band, theme.accent)
        if self._drawer:
            self._drawer.draw(sketch)
        elif len(context.selection) > 1:
            self._draw_selection(sketch)
        elif context.screen.selected and self.tool != "pull":
            self._knobs.draw(sketch, context.screen.selected)

    def _draw_selection(self, sketch: Sketch) -> None:
        screen, world = self.context.screen, self.context.screen.picture.build.world
        rows = [world.body_rows[name] for name in self.context.selection if name in world.body_rows][:MOST_FRAMED]
        right, up = (screen.picture.stage.world_direction(axis) for axis in screen.camera.axes[:2])
        for shape in (Shape.of(world, row, screen.pose) for row in rows if not screen.picture.preview):
            corners = [sum(way * shape.reach(way) for way in (side * right, side * up)) for side in (-1, 1)]
            sketch.frame(
                screen.project(shape.position + np.array(corners)) + np.array([[-4, 4], [4, -4]]), theme.accent
            )

    def _draw_plane(self, sketch: Sketch) -> None:
        plane, stage = self.context.plane, self.context.screen.picture.stage
        centre = stage.centre + plane.axes[2] * (plane.offset - stage.centre @ plane.axes[2])
        corners = centre + np.array([[1, 1], [-1, 1], [-1, -1], [1, -1], [1, 1]]) @ plane.axes[:2] * stage.radius
        sketch.polyline(self.context.screen.project(corners), (*theme.accent[:3], 0.6), 1.2)
