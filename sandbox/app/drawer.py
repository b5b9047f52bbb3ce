"""Turns presses and drags into gestures, in the form that an element's tool asks for, and shows them on the way."""

from dataclasses import replace

import numpy as np

from sandbox.app.strokes import MAGNET, Stroke, angle_of, grain, squared_up
from sandbox.edit import freehand
from sandbox.edit.making import Maker
from sandbox.edit.moving import coordinates
from sandbox.elements import ELEMENTS
from sandbox.language import tr
from sandbox.physics.bundle import Floats
from sandbox.ui.context import ToolContext
from sandbox.ui.sketch import Sketch
from sandbox.ui.theme import theme
from sandbox.ui.widgets import figure
from sandbox.world.components import BALL, CONE, CYLINDER, DRUM
from sandbox.world.drawing import Form, Gesture, Spot

_BY_POINTS = (Form.OUTLINE, Form.CURVE)
_ON_THE_GRID = (Form.CIRCLE, Form.FRAME, Form.OUTLINE)  # the rest may start on a body
_CIRCLE = np.linspace(0, 2 * np.pi, 49)[:, None]


class Drawer:
    def __init__(self, context: ToolContext, kind: str) -> None:
        self.context, self.kind, self.form = context, kind, ELEMENTS[kind].tool.form
        self.clicked: list[Spot] = []  # of something that takes several clicks
        self._trail: list[Floats] = []
        self._gesture: Gesture | None = None
        self._hovered: Spot | None = None

    def hover(self, place: Floats | None) -> None:
        self._hovered = None if place is None else self._spot(place)

    def press(self, place: Floats) -> Stroke:
        start, beneath = self._spot(place), self.context.spots(place)[1:2]
        self._trail = [self.context.point(place)]

        def stroke(now: Floats, done: bool) -> None:
            moved = bool((now != place).any())
            if ((point := self.context.point(now)) != self._trail[-1]).any():
                self._trail.append(point)
            if self.form in _BY_POINTS:
                if done:
                    self._end_freehand(start) if moved and not self.clicked else self._add_point(self._spot(now))
            elif self.form is Form.PAIR and not moved:
                if done:
                    self._add_body(start)
            else:
                end = self._end(start, now) if moved else start
                if self.form is Form.JOINT and not moved and beneath:
                    end = replace(start, body=beneath[0].body)
                self._gesture = self._gesture_of([start, *self._pulleys(start, end), end])
                if done:
                    self._make(self._gesture)
            if done:
                self._trail, self._gesture = [], None

        return stroke

    def finish(self) -> None:
        """Ends a line of points where it is."""
        spots, self.clicked = self.clicked, []
        if self.form is Form.OUTLINE and len(spots) > 2:
            self._make(self._gesture_of([*spots, spots[0]]))
        elif self.form is Form.CURVE and len(spots) > 1:
            self._make(self._gesture_of(spots))
        elif self.form in _BY_POINTS and spots:
            self.context.say(tr("That is too few points. Click some more, or drag to draw freehand."))
            self.clicked = spots

    def _spot(self, place: Floats) -> Spot:
        spots, world = self.context.spots(place), self.context.world
        if self.form is Form.CURVE:  # only its first point is on a body, which becomes a bead
            row = world.row(world.bodies, spots[0].body or "") or 0
            is_bead = not self.clicked and not world.bodies.fixed[row]
            return Spot(self.context.screen.pose.position[row].copy(), spots[0].body) if is_bead else spots[-1]
        return spots[-1 if self.form in _ON_THE_GRID or self.kind in ("wall", "fluid") else 0]

    def _end(self, start: Spot, place: Floats) -> Spot:
        context, end = self.context, self._spot(place)
        if end.body == start.body is not None and self.form in (Form.JOINT, Form.ARROW, Form.CLICK):
            end = Spot(context.plane.snapped(context.screen.picture, context.point(place, start.point)))
        if self.form in (Form.ARROW, Form.LINE) and context.plane.snapping and end.body is None:
            # A body's centre is often off the grid, and its rail should still be level.
            span = squared_up(context.point(place, start.point) - start.point, context.plane.axes)
            step, reach = context.screen.picture.stage.grid_spacing / 5, float(np.linalg.norm(span)) or 1.0
            return Spot(start.point + span / reach * round(reach / step) * step)
        return end

    def _pulleys(self, start: Spot, end: Spot) -> list[Spot]:
        """A loose ball counts only if the pointer went over it, as it may just be lying there."""
        context, world = self.context, self.context.world
        if self.form is not Form.THREAD or len(self._trail) < 2:
            return []
        bodies, flat, places = world.bodies, context.plane.axes[:2].T, context.screen.pose.position
        is_round = np.isin(bodies.shape, (BALL, DRUM, CYLINDER, CONE))
        is_round[[world.body_rows[spot.body] for spot in (start, end) if spot.body in world.body_rows]] = False
        is_round &= np.abs((places - start.point) @ context.plane.axes[2]) <= bodies.extent.max(axis=1)
        rows = np.flatnonzero(is_round)
        is_mounted = (bodies.shape[rows] != BALL) | bodies.fixed[rows] | np.isin(rows, world.joint_points.body)
        reach = bodies.extent[rows, 0] + MAGNET * grain(context.screen) * is_mounted
        rows = rows[freehand.passed(np.array(self._trail) @ flat, places[rows] @ flat, reach, is_mounted)]
        return [Spot(places[row].copy(), name) for row, name in zip(rows, world.names_in(bodies[rows]), strict=True)]

    def _add_point(self, spot: Spot) -> None:
        def is_at(other: Spot) -> bool:
            return bool(np.linalg.norm(other.point - spot.point) < MAGNET * grain(self.context.screen) / 2)

        closes = len(self.clicked) > 2 and is_at(self.clicked[0])
        if closes and self.form is Form.CURVE:
            self.clicked.append(Spot(self.clicked[0].point))
        if closes or (self.clicked and is_at(self.clicked[-1])):
            self.finish()
        else:
            self.clicked.append(spot)

    def _add_body(self, spot: Spot) -> None:
        first, self.clicked = self.clicked, [] if self.clicked or not spot.body else [spot]
        if not self.clicked:
            self._make(self._gesture_of([*(first or [spot]), spot]))

    def _end_freehand(self, start: Spot) -> None:
        size, trail = grain(self.context.screen), np.array(self._trail)
        if start.body:
            trail = np.vstack([start.point, trail[np.linalg.norm(trail - start.point, axis=1) > MAGNET * size]])
        if np.ptp(trail, axis=0).max() < 2 * MAGNET * size:  # a click, by an unsteady hand
            self._add_point(start)
            return
        points = (freehand.outline if self.form is Form.OUTLINE else freehand.curve)(trail, size)
        spots = [Spot(point) for point in points.round(1 - int(np.floor(np.log10(size))))]
        self._make(self._gesture_of([start if start.body else spots[0], *spots[1:]]))

    def _gesture_of(self, spots: list[Spot]) -> Gesture:
        context = self.context
        return Gesture(
            spots[0], spots[-1], context.plane.axes, context.screen.picture.stage.grid_spacing, tuple(spots[1:-1])
        )

    def _make(self, gesture: Gesture) -> None:
        context, kind, magnet = (
            self.context,
            self.kind,
            MAGNET * grain(self.context.screen) * self.context.plane.snapping,
        )
        context.edit(lambda draft, world: Maker(draft, world, context.pose_in(world), magnet).add(kind, gesture))
        context.screen.show |= {"forces"} if kind == "force" else set()

    def draw(self, sketch: Sketch) -> None:
        project, hovered = self.context.screen.project, self._hovered
        if self._gesture:
            self._draw_gesture(sketch, self._gesture)
        elif len(self._trail) > 1 and not self.clicked:
            sketch.polyline(project(np.array(self._trail)), theme.accent)
        elif self.clicked:
            sketch.polyline(
                project(np.array([spot.point for spot in [*self.clicked, *filter(None, [hovered])]])), theme.accent
            )
        for spot in [*self.clicked, *filter(None, [hovered])]:
            if np.isfinite(seen := project(spot.point)).all():
                sketch.knob(seen, theme.accent, 4)
        if hovered and np.isfinite(seen := project(hovered.point)).all():
            text = ", ".join(figure(part, 4) for part in coordinates(self.context.world, hovered.point))
            sketch.label(hovered.body or text, theme.text, seen, seen + np.array([8, -8]))

    def _draw_gesture(self, sketch: Sketch, gesture: Gesture) -> None:
        start, (right, up, _), project = gesture.start.point, gesture.plane, self.context.screen.project
        points, text = gesture.points, f"{figure(gesture.reach)} m"
        if self.form is Form.CIRCLE:
            points = start + gesture.reach * (np.cos(_CIRCLE) * right + np.sin(_CIRCLE) * up)
        elif self.form is Form.FRAME:
            sides = gesture.plane[:2] @ gesture.span
            points = start + np.array([[0, 0], [1, 0], [1, 1], [0, 1], [0, 0]]) * sides @ gesture.plane[:2]
            text = f"{figure(abs(sides[0]))} × {figure(abs(sides[1]))} m"
        elif self.form in (Form.LINE, Form.ARROW):
            slope = abs((np.degrees(angle_of(gesture.span, gesture.plane)) + 90) % 180 - 90)
            text = f"{slope:.0f}°" if self.kind == "wall" else f"{text}   {slope:.0f}°"
        elif gesture.via:
            points, text = np.array(self._trail), " → ".join(str(spot.body) for spot in gesture.via)
        if np.isfinite(seen := project(gesture.points)).all():
            sketch.polyline(project(points), theme.accent)
            for place in seen:
                sketch.knob(place, theme.accent, 4)
            if gesture.reach:
                sketch.label(f"{text}   {gesture.end.body or ''}".strip(), theme.text, seen[-2], seen[-1])
