"""New bodies, links, joints and drives from a gesture, with values that suit the scene."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from sandbox.document.load import SceneFile, parse_scene
from sandbox.edit.draft import Draft
from sandbox.edit.moving import Motion, coordinates, linkage, move, tidy
from sandbox.edit.references import block_of, fresh_name
from sandbox.elements.rod import OUT_OF_LINE
from sandbox.errors import SceneError
from sandbox.physics.bundle import Floats
from sandbox.physics.rotations import composed, inverted, rotated, rotations_of
from sandbox.scene.source import Source
from sandbox.world.components import BALL, WALL
from sandbox.world.world import World

BODIES = ("ball", "box", "bar", "polygon", "pole", "wall")
LINKS = ("spring", "damper", "rod", "rope")
JOINTS = ("hinge", "rail", "weld")
FLOOR = '[[wall]]\nname = "floor"\nposition = [0, 0, 0]\nnormal = [0, 1, 0]'
DRIVES = ("force", "torque")


@dataclass(frozen=True)
class Spot:
    """A point as it is shown now, and the body that it is on."""

    point: Floats
    body: str | None = None


@dataclass(frozen=True)
class Gesture:
    start: Spot
    end: Spot  # at the same point, for a click
    plane: Floats  # rows: right, up and out of the work plane
    unit: float  # m: a handy size at this zoom

    @property
    def span(self) -> Floats:
        return self.end.point - self.start.point


def empty_scene(label: str, dimensions: int) -> SceneFile:
    settings = '[view]\nmode = "2d"' if dimensions == 2 else f"[world]\ndimensions = 3\n\n{FLOOR}"
    return parse_scene(Source(label, f'title = "Untitled"\n\n{settings}\n'), "untitled")


def _handy(number: float) -> float:
    return float(f"{number:.2g}")


def add_body(draft: Draft, world: World, kind: str, gesture: Gesture) -> str:
    name, unit, (right, up, out) = fresh_name(world, kind), gesture.unit, gesture.plane
    start, span, dragged = gesture.start.point, gesture.span, gesture.span.any()
    reach = float(np.linalg.norm(span))
    keys: dict[str, Any] = {"position": start}
    if kind in ("ball", "pole"):
        keys["radius"] = _handy(reach or unit * (0.3 if kind == "ball" else 0.1))
    elif kind == "box":
        sides = np.maximum(np.abs(gesture.plane[:2] @ span), unit / 5) if dragged else np.array([0.8, 0.8]) * unit
        keys = {"position": start + span / 2, "size": np.append(sides, sides.min()) @ np.abs(gesture.plane)}
    elif kind == "bar":
        keys = {"from": start, "to": start + (span if dragged else 2 * unit * right)}
    elif kind == "polygon":
        angles = np.arange(5) * 2 * np.pi / 5
        arm = span if dragged else 0.6 * unit * up
        corners = np.outer(np.cos(angles), arm) + np.outer(np.sin(angles), np.cross(out, arm))
        digits = 2 - int(np.floor(np.log10(np.linalg.norm(arm))))
        keys = {"vertices": [coordinates(world, start + corner) for corner in corners.round(digits)]}
    else:  # a wall runs along the drag, and faces the bodies
        normal = np.cross(out, span / reach).round(3) if dragged else up
        inside = world.bodies.position[world.moving].mean(axis=0) - start if len(world.moving) else up
        keys["normal"] = normal if normal @ inside >= 0 else -normal
    keys = {key: coordinates(world, value) if isinstance(value, np.ndarray) else value for key, value in keys.items()}
    draft.add(kind, {"name": name, **keys})
    return name


class Connector:
    """Turns spots on bodies, which may have moved since the start, into what the file needs: points at the start."""

    def __init__(self, draft: Draft, world: World, position: Floats, turn: Floats) -> None:
        self.draft, self.world, self.position, self.turn = draft, world, position, turn
        self._restarted: set[int] = set()  # bodies whose start has been moved to where they are

    def add(self, kind: str, gesture: Gesture) -> str:
        world, name = self.world, fresh_name(self.world, kind)
        spots = [self._attachable(spot) for spot in (gesture.start, gesture.end)]
        moving = [row for spot in spots if (row := self._row(spot)) and not world.bodies.fixed[row]]
        if not moving:
            raise SceneError(f"a {kind} needs a body that can move: start or end the drag on one")
        if kind in ("rod", *JOINTS):
            for row in moving:
                self._start_from_here(row)
        mass = float(world.bodies.mass[moving].min())
        make = self._link if kind in LINKS else self._joint if kind in JOINTS else self._drive
        self.draft.add(kind, {"name": name, **make(kind, spots, gesture, mass)})
        return name

    def move_end(self, name: str, index: int, spot: Spot) -> None:
        """Of a link or a rod; or a hinge's pin."""
        block = block_of(self.world, name)
        if block.kind == "hinge":
            self.draft.set(block.location, "at", coordinates(self.world, self.at_start(spot)))
        else:
            ends = self.draft.read(block.location)["between"]
            self.draft.set(
                block.location, "between", [self.end(spot) if at == index else end for at, end in enumerate(ends)]
            )

    def end(self, spot: Spot) -> Any:
        spot = self._attachable(spot)
        row, at = self._row(spot), coordinates(self.world, self.at_start(spot))
        if not row:
            return at
        central = np.linalg.norm(spot.point - self.position[row]) <= 1e-9 * self.world.size
        return spot.body if central else {"body": spot.body, "at": at}

    def at_start(self, spot: Spot) -> Floats:
        row, bodies = self._row(spot), self.world.bodies
        if not row or row in self._restarted:
            return spot.point
        own = rotated(inverted(self.turn[row]), spot.point - self.position[row])
        return bodies.position[row] + rotated(bodies.turn[row], own)

    def _row(self, spot: Spot) -> int:
        return self.world.row(self.world.bodies, spot.body or "") or 0

    def _attachable(self, spot: Spot) -> Spot:
        return Spot(spot.point) if self.world.bodies.shape[self._row(spot)] == WALL else spot

    def _start_from_here(self, row: int) -> None:
        """So that a loose body is jointed as it is seen."""
        world, name = self.world, self.world.names[self.world.bodies.entity[row]]
        loose = row not in world.joint_points.body and len(linkage(world, name)) == 1
        if loose and row not in self._restarted and not block_of(world, name).shape:
            start = world.bodies.position[row]
            rotation = rotations_of(composed(self.turn[[row]], inverted(world.bodies.turn[[row]])))[0]
            turns = world.bodies.shape[row] != BALL and np.linalg.norm(rotation) > 1e-9
            if turns or (self.position[row] != start).any():
                move(self.draft, world, name, Motion(self.position[row] - start, rotation * turns, start))
                self._restarted.add(row)

    def _link(self, kind: str, spots: list[Spot], gesture: Gesture, mass: float) -> dict[str, Any]:
        if spots[0].body == spots[1].body:
            raise SceneError(f"drag a {kind} from a body to another, or to a fixed point")
        ends, length = [self.end(spot) for spot in spots], tidy(float(np.linalg.norm(gesture.span)))
        if kind == "rod":
            return {"between": [ends[0], *self._threaded(spots), ends[1]]}
        spring = {"stiffness": _handy(40 * mass), "length": length}
        return {"between": ends} | {"spring": spring, "damper": {"damping": _handy(mass)}, "rope": {"length": length}}[
            kind
        ]

    def _threaded(self, spots: list[Spot]) -> list[str]:
        """The balls whose centres a rod passes through."""
        bodies, (first, last) = self.world.bodies, map(self.at_start, spots)
        offsets, span = bodies.position - first, last - first
        share = offsets @ span / (span @ span or 1)
        aside = np.linalg.norm(offsets - np.outer(share, span), axis=1)
        on_it = (bodies.shape == BALL) & (abs(share - 0.5) < 0.499) & (aside < OUT_OF_LINE * np.linalg.norm(span) / 2)
        return self.world.names_in(bodies[np.flatnonzero(on_it)[np.argsort(share[on_it])]])

    def _joint(self, kind: str, spots: list[Spot], gesture: Gesture, _: float) -> dict[str, Any]:
        held = [spot for spot in spots if spot.body]
        keys: dict[str, Any] = {"joins": list(dict.fromkeys(spot.body for spot in held))}
        if kind == "hinge":
            keys["at"] = coordinates(self.world, self.at_start(spots[0]))
            if self.world.settings.dimensions == 3:
                keys["axis"] = coordinates(self.world, gesture.plane[2])
        if kind == "rail":
            keys["direction"] = self._direction(gesture)
        return keys

    def _drive(self, kind: str, spots: list[Spot], gesture: Gesture, mass: float) -> dict[str, Any]:
        spot = next(spot for spot in spots if spot.body)
        if kind == "force":
            size = _handy(5 * mass * (float(np.linalg.norm(gesture.span)) / gesture.unit or 1))
            return {"on": self.end(spot), "direction": self._direction(gesture), "value": size}
        size = _handy(2 * self.world.bodies.inertia[self._row(spot)].max())
        about = coordinates(self.world, size * gesture.plane[2])
        return {"on": spot.body, "value": size if len(about) == 2 else about}

    def _direction(self, gesture: Gesture) -> list[float]:
        span = gesture.span if gesture.span.any() else gesture.plane[0]
        return coordinates(self.world, (span / np.linalg.norm(span)).round(3))
