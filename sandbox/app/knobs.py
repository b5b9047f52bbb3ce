"""The knobs on the selection: one that turns a body, one that throws it, and those at the ends of a link."""

from collections.abc import Callable
from functools import partial

import numpy as np

from sandbox.app.strokes import ANGLE_STEP, MAGNET, angle_of, grain, squared_up
from sandbox.edit.making import Maker
from sandbox.edit.moving import Motion, coordinates, linkage, pivot_of
from sandbox.edit.placing import Placing
from sandbox.edit.references import block_of
from sandbox.language import tr
from sandbox.physics.bundle import Floats
from sandbox.ui.context import Handle, ToolContext
from sandbox.ui.sketch import Sketch
from sandbox.ui.theme import theme
from sandbox.ui.widgets import figure
from sandbox.world.components import WALL, Pairing, Points
from sandbox.world.drawing import Spot
from sandbox.world.pose import Ends

KNOB_DISTANCE = 34.0  # in ImGui's units, beyond the body
LONGEST_ARROW = 0.55  # of the view's height, for a velocity that is not being dragged
THROW_STEP = np.radians(5)


class Knobs:
    def __init__(self, context: ToolContext) -> None:
        self.context, self._thrower = context, Thrower(context, edits=True)
        self._dragged: tuple[Floats, Floats, str] | None = None  # a line to draw, and its label

    def draw(self, sketch: Sketch, name: str) -> None:
        context, row = self.context, self.context.world.row(self.context.world.bodies, name)
        if self._dragged and np.isfinite(seen := context.screen.project(np.array(self._dragged[:2]))).all():
            sketch.line(seen[0], seen[1], theme.accent, 1.5)
            sketch.label(self._dragged[2], theme.text, *seen)
        if context.screen.picture.preview or self._dragged:
            return
        handles = self._at_ends(name) if row is None else self._turning(name, row)
        for handle in handles:
            if np.isfinite(seen := context.screen.project(handle.point)).all():
                sketch.knob(seen, theme.accent)
                context.handles.append(handle)
                if row is not None:
                    sketch.turning_mark(seen, theme.accent)
        # Later on, an arrow of the starting velocity would be taken for the present one.
        if row is not None and not context.world.bodies.fixed[row] and not context.loop.steps:
            aside = np.cross(handles[0].point - context.screen.pose.position[row], context.plane.axes[2])
            self._thrower.draw(sketch, name, row, aside / np.linalg.norm(aside) if aside.any() else None)

    def _at_ends(self, name: str) -> list[Handle]:
        context, world, build = self.context, self.context.world, self.context.loop.build
        block, ends = block_of(world, name), Ends.zeros(0)
        link, joint = world.row(world.links, name), world.row(world.joints, name)
        if link is not None:
            ends = build.ends(Points.concatenate([world.links.first[[link]], world.links.second[[link]]]))
        elif joint is not None and world.joints.kind[joint] in (Pairing.STRUT, Pairing.PIVOT):
            start, count = world.joint_start[joint], 1 if block.kind == "hinge" else 2 * (len(block.spec.between) == 2)
            ends = build.ends(world.joint_points)[start : start + count]

        def drag(index: int, first: Floats, spot: Spot, done: bool) -> None:
            self._dragged = None if done else (first, spot.point, spot.body or "")
            if done:
                context.edit(
                    lambda draft, world: Maker(draft, world, context.pose_in(world)).move_end(name, index, spot)
                )

        points = context.screen.pose.points(ends[:0] if block.shape else ends)
        return [Handle(point, partial(drag, index, point)) for index, point in enumerate(points)]

    def _turning(self, name: str, row: int) -> list[Handle]:
        """About the one fixed point that the body swings on, or else about its centre."""
        context, world, axes = self.context, self.context.world, self.context.plane.axes
        pivot, centre, start = (
            pivot_of(world, linkage(world, name)),
            context.screen.pose.position[row],
            world.bodies.position[row],
        )
        if world.bodies.shape[row] == WALL:  # its own point may be out of sight
            centre = context.screen.picture.fixtures.as_drawn(context.screen.pose.position, world.bodies.extent)[0][row]
        swings = pivot is not None and not np.allclose(pivot, start) and not np.allclose(pivot, centre)
        about, rest = (pivot, start - pivot) if pivot is not None and swings else (centre, axes[1])
        lever = (centre - about) / np.linalg.norm(centre - about) if swings else axes[1]
        tilt = angle_of(rest, axes) + np.pi / 2 if swings else world.bodies.angle[row] * context.loop.build.model.planar
        tilt -= np.pi / 2 * (world.bodies.shape[row] == WALL)
        is_carried = pivot is None and not world.bodies.fixed[row]

        def orientation(spot: Spot, done: bool) -> None:
            angle = tilt + angle_of(spot.point - about, axes) - angle_of(rest, axes)
            step = ANGLE_STEP if context.plane.snapping else np.radians(0.1)
            angle = round(((angle + np.pi) % (2 * np.pi) - np.pi) / step) * step
            self._dragged = None if done else (about, spot.point, f"{figure(np.degrees(angle), 4)}°")
            shift = centre - start if is_carried else np.zeros(3)
            context.move(
                [name],
                Motion(shift, (angle - tilt) * axes[2] * (abs(angle - tilt) > 1e-9), about if swings else start),
                done,
            )

        reach = world.bodies.extent[row, :2].max() + KNOB_DISTANCE * grain(context.screen)
        return [Handle(centre + lever * reach, orientation, snaps=False)] * (block_of(world, name).kind != "pole")


class Thrower:
    """The knob that sets a starting velocity: in the scene's text if it `edits`, and else for this run alone."""

    def __init__(self, context: ToolContext, edits: bool) -> None:
        self.context, self._edits = context, edits
        self._dragged: tuple[Floats, float] | None = None  # the velocity, and the seconds of it that the arrow shows

    def draw(self, sketch: Sketch, name: str, row: int, aside: Floats | None = None) -> None:
        """On a body at rest the knob lies `aside`, or else to the right."""
        context, screen, world = self.context, self.context.screen, self.context.world
        aside = context.plane.axes[0] if aside is None else aside
        size, centre = grain(screen), screen.pose.position[row].copy()
        velocity = world.bodies.velocity[row] if self._edits else context.loop.leader.shown().motion[row]
        # A drag across half the view throws it across the whole.
        fall, reach = float(np.linalg.norm(world.settings.gravity)), size * screen.area[1] / 2
        seconds = np.sqrt(reach / fall / 2) if fall else world.settings.speed
        seconds = min(seconds, LONGEST_ARROW * 2 * reach / (np.linalg.norm(velocity) or 1e-300))
        velocity, seconds = self._dragged or (velocity, seconds)
        speed, radius = float(np.linalg.norm(velocity)), world.bodies.extent[row, :2].max()
        is_still = speed * seconds < 1e-6 * size
        tip = centre + (aside * (radius + KNOB_DISTANCE * size) if is_still else velocity * seconds)
        tip = tip if is_still else centre + (tip - centre) * max(1, (radius + MAGNET * size) / (speed * seconds))
        if not np.isfinite(seen := screen.project(np.array([centre, tip]))).all():
            return
        if is_still:
            sketch.arrow(seen[1], screen.project(tip + aside * 20 * size), theme.good)
        else:
            sketch.arrow(seen[0], seen[1], theme.good)
        sketch.knob(seen[1], theme.good, 6 if is_still else 3.5)
        angle = round(np.degrees(angle_of(velocity, context.plane.axes)), 1) + 0.0
        text = (
            tr("Drag to throw")
            if is_still
            else tr("{speed} m/s at {angle}°", speed=figure(speed), angle=figure(angle, 4))
        )
        sketch.label(text, theme.good, seen[0], screen.project(tip + aside * 20 * size * is_still))
        context.handles.append(Handle(tip, self._drag(name, row, centre, radius, seconds), snaps=False))

    def _drag(self, name: str, row: int, centre: Floats, radius: float, seconds: float) -> Callable[[Spot, bool], None]:
        context, world = self.context, self.context.world

        def drag(spot: Spot, done: bool) -> None:
            span = spot.point - centre
            speed, least = np.linalg.norm(span) / seconds, 6 * grain(context.screen) / seconds
            decade = 10 ** np.floor(np.log10(least))
            step = decade * (next(n for n in (1, 5, 10) if n * decade >= least) if context.plane.snapping else 1)
            span = squared_up(span, context.plane.axes, THROW_STEP) if context.plane.snapping else span
            is_off = np.linalg.norm(span) > min(radius, 2 * MAGNET * grain(context.screen))
            velocity = span / np.linalg.norm(span) * round(speed / step) * step if is_off else np.zeros(3)
            self._dragged = None if done else (velocity, seconds)
            if done and context.world is world and self._edits:
                value = coordinates(world, velocity) if velocity.any() else None
                context.later(lambda: context.editor.set_key(block_of(context.world, name).location, "velocity", value))
            elif done and context.world is world:
                context.later(lambda: context.screen.session.submit(Placing(context.loop, row).throw(velocity)))

        return drag
