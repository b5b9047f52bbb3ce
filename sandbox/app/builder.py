"""The mouse while building: placing, connecting, moving and turning."""

from collections.abc import Callable
from dataclasses import replace
from itertools import pairwise

import numpy as np

from sandbox.edit.draft import Draft
from sandbox.edit.making import BODIES, DRIVES, JOINTS, Connector, Gesture, Spot, add_body
from sandbox.edit.moving import Motion, coordinates, linkage, move, pivot_of
from sandbox.edit.references import block_of
from sandbox.physics.bundle import Floats
from sandbox.ui.lab import Handle, Lab
from sandbox.ui.sketch import Sketch
from sandbox.ui.theme import theme
from sandbox.ui.widgets import figure
from sandbox.view.picking import pick_connection
from sandbox.world.components import WALL, Pairing, Points
from sandbox.world.pose import Ends
from sandbox.world.world import World

TURN_STEP = np.radians(5)
KNOB_DISTANCE = 0.12  # of the stage, beyond the body

Stroke = Callable[[Floats, bool], None]  # takes the pointer's place, and whether the button has come up


class Builder:
    def __init__(self, lab: Lab) -> None:
        self.lab, self.tool = lab, "move"
        self._gesture: Gesture | None = None
        self._hovered: Spot | None = None

    def hover(self, place: Floats | None) -> None:
        self._hovered = None if place is None or self.tool == "move" else self._spot(place)

    def press(self, place: Floats) -> Stroke | None:
        """None where there is nothing to do, and the drag moves the camera."""
        if self.tool != "move":
            return self._draw_out(place)
        screen, spot = self.lab.screen, self._spots(place)[0]
        screen.selected = spot.body or pick_connection(screen.picture, screen.camera, place)
        return self._carry(spot.body, place) if spot.body else None

    def _spots(self, place: Floats) -> list[Spot]:
        return self.lab.plane.spots(self.lab.screen.picture, self.lab.screen.camera, place)

    def _spot(self, place: Floats) -> Spot:
        """A new bar may start on a body, but other new bodies go on the grid."""
        return self._spots(place)[-1 if self.tool in BODIES and self.tool != "bar" else 0]

    def _draw_out(self, place: Floats) -> Stroke:
        lab, tool, start, beneath = self.lab, self.tool, self._spot(place), self._spots(place)[1:2]

        def stroke(now: Floats, done: bool) -> None:
            end = self._spot(now) if (now != place).any() else start
            if end.body == start.body and tool in (*JOINTS, *DRIVES):
                loose = Spot(
                    lab.plane.snapped(
                        lab.screen.picture, lab.plane.point(lab.screen.picture, lab.screen.camera, now, start.point)
                    )
                )
                end = (
                    replace(start, body=beneath[0].body)
                    if beneath and end is start
                    else loose
                    if end is not start
                    else end
                )
            if tool in ("rail", "force") and lab.plane.snapping and end.body is None:
                end = Spot(start.point + _squared_up(end.point - start.point, lab.plane.axes))
            gesture = Gesture(start, end, lab.plane.axes, lab.screen.picture.stage.grid_spacing)
            self._gesture = None if done else gesture
            if done and tool in BODIES:
                lab.edit(lambda draft, world: add_body(draft, world, tool, gesture))
            elif done:
                lab.edit(lambda draft, world: self._connector(draft, world).add(tool, gesture))
                lab.screen.show |= {"forces"} if tool == "force" else set()

        return stroke

    def _connector(self, draft: Draft, world: World) -> Connector:
        pose = (
            self.lab.screen.picture.pose(self.lab.loop.leader) if world is self.lab.screen.picture.build.world else None
        )
        return Connector(
            draft, world, *((pose.position, pose.turn) if pose else (world.bodies.position, world.bodies.turn))
        )

    def _carry(self, name: str, place: Floats) -> Stroke:
        lab, screen = self.lab, self.lab.screen
        row = lab.world.row(lab.world.bodies, name) or 0
        centre = screen.pose.position[row].copy()
        grip = lab.plane.point(screen.picture, screen.camera, place, centre) - centre
        start = lab.world.bodies.position[row]

        def stroke(now: Floats, done: bool) -> None:
            if (now != place).any():
                goal = lab.plane.point(screen.picture, screen.camera, now, centre) - grip
                # The step is snapped where the start is off the grid, so that a sideways move keeps its height.
                on_grid = np.allclose(lab.plane.snapped(screen.picture, start), start) or not np.allclose(centre, start)
                shift = (
                    lab.plane.snapped(screen.picture, goal) - start
                    if on_grid
                    else lab.plane.snapped(screen.picture, goal - start)
                )
                self._show_or_make(name, Motion(shift), done)

        return stroke

    def _show_or_make(self, name: str, motion: Motion, done: bool) -> None:
        lab = self.lab
        lab.screen.picture.preview = None if done or name not in lab.world.ids else (linkage(lab.world, name), motion)
        if done and (motion.shift.any() or motion.rotation.any()):
            lab.edit(lambda draft, world: move(draft, world, name, motion))

    def draw(self, sketch: Sketch) -> None:
        lab, gesture = self.lab, self._gesture
        if not lab.loop.build.model.planar:
            self._draw_plane(sketch)
        if gesture:
            _draw_outline(sketch, lab, self.tool, gesture)
        elif self._hovered and np.isfinite(seen := lab.screen.project(self._hovered.point)).all():
            sketch.knob(seen, theme.accent, 4)
            words = ", ".join(figure(part, 4) for part in coordinates(lab.world, self._hovered.point))
            sketch.label(self._hovered.body or words, theme.text, seen, seen + np.array([8, -8]))
        if self.tool == "move" and (name := lab.screen.selected):
            for handle in self._handles(name):
                if np.isfinite(seen := lab.screen.project(handle.point)).all():
                    sketch.knob(seen, theme.accent)
                    lab.handles.append(handle)

    def _draw_plane(self, sketch: Sketch) -> None:
        plane, stage = self.lab.plane, self.lab.screen.picture.stage
        centre = stage.centre + plane.axes[2] * (plane.offset - stage.centre @ plane.axes[2])
        corners = self.lab.screen.project(
            centre + np.array([[1, 1], [-1, 1], [-1, -1], [1, -1]]) @ plane.axes[:2] * stage.radius
        )
        for first, second in (
            zip(corners, np.roll(corners, 1, axis=0), strict=True) if np.isfinite(corners).all() else ()
        ):
            sketch.line(first, second, (*theme.accent[:3], 0.6), 1.2)

    def _handles(self, name: str) -> list[Handle]:
        """A knob that turns a body, or one at each end of a link or at a hinge."""
        lab, world, pose = self.lab, self.lab.world, self.lab.screen.pose
        block, build = block_of(world, name), lab.loop.build
        if (row := world.row(world.bodies, name)) is not None:
            return [self._turning_knob(name, row)] if block.kind != "pole" else []
        ends: Ends = Ends.zeros(0)
        if (link := world.row(world.links, name)) is not None:
            ends = build.ends(Points.concatenate([world.links.first[[link]], world.links.second[[link]]]))
        elif (joint := world.row(world.joints, name)) is not None and world.joints.kind[joint] in (
            Pairing.STRUT,
            Pairing.PIVOT,
        ):
            start = world.joint_start[joint]
            ends = build.ends(world.joint_points)[
                start : start + (1 if block.kind == "hinge" else 2 * (len(block.spec.between) == 2))
            ]

        def dragger(index: int, first: Floats) -> Callable[[Spot, bool], None]:
            def drag(spot: Spot, done: bool) -> None:
                self._gesture = None if done else Gesture(Spot(first), spot, lab.plane.axes, 0.0)
                if done:
                    lab.edit(lambda draft, world: self._connector(draft, world).move_end(name, index, spot))

            return drag

        return (
            []
            if block.shape
            else [Handle(point, dragger(index, point)) for index, point in enumerate(pose.points(ends))]
        )

    def _turning_knob(self, name: str, row: int) -> Handle:
        lab, world, (_, up, out) = self.lab, self.lab.world, self.lab.plane.axes
        pivot, centre = pivot_of(world, linkage(world, name)), lab.screen.pose.position[row]
        reach = (
            np.abs(world.bodies.extent[row]).max() * (world.bodies.shape[row] != WALL)
            + KNOB_DISTANCE * lab.screen.picture.stage.radius
        )
        lever = up if pivot is None or np.allclose(pivot, centre) else (centre - pivot) / np.linalg.norm(centre - pivot)
        about, start = centre if pivot is None else pivot, world.bodies.position[row]
        rest = up if pivot is None or np.allclose(pivot, start) else start - pivot

        def turn(spot: Spot, done: bool) -> None:
            arm = spot.point - about
            angle = np.arctan2(np.cross(rest, arm) @ out, rest @ arm)
            angle = np.round(angle / TURN_STEP) * TURN_STEP if lab.plane.snapping else round(angle, 3)
            shift = centre - start if pivot is None else np.zeros(3)
            self._show_or_make(name, Motion(shift, angle * out, start if pivot is None else pivot), done)

        return Handle(centre + lever * reach, turn, snaps=False)


def _squared_up(span: Floats, axes: Floats) -> Floats:
    """Turned to the nearest 15°: a body's centre is often off the grid, and its rail should still be level."""
    angle = np.round(np.arctan2(span @ axes[1], span @ axes[0]) / (3 * TURN_STEP)) * 3 * TURN_STEP
    return np.linalg.norm(span) * (np.cos(angle) * axes[0] + np.sin(angle) * axes[1])


def _draw_outline(sketch: Sketch, lab: Lab, tool: str, gesture: Gesture) -> None:
    start, span, (right, up, _) = gesture.start.point, gesture.span, gesture.plane
    points = np.array([start, start + span])
    if tool in ("ball", "pole", "polygon"):
        angles = np.linspace(0, 2 * np.pi, 49)[:, None]
        points = start + np.linalg.norm(span) * (np.cos(angles) * right + np.sin(angles) * up)
    elif tool == "box":
        points = (
            start + np.array([[0, 0], [1, 0], [1, 1], [0, 1], [0, 0]]) * (gesture.plane[:2] @ span) @ gesture.plane[:2]
        )
    seen, ends = lab.screen.project(points), lab.screen.project(np.array([start, start + span]))
    if np.isfinite(seen).all() and np.isfinite(ends).all():
        for first, second in pairwise(seen):
            sketch.line(first, second, theme.accent)
        for end in ends:
            sketch.knob(end, theme.accent, 4)
        sketch.label(f"{gesture.end.body or ''}  {figure(float(np.linalg.norm(span)))} m".strip(), theme.text, *ends)
