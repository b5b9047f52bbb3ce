"""Adds to a scene what a gesture has drawn. Each element's own tool gives the keys."""

from dataclasses import replace
from typing import Any

import numpy as np

from sandbox.document.load import parse_scene
from sandbox.edit.draft import Draft
from sandbox.edit.moving import Motion, coordinates, linkage, move, moved_keys, tidy
from sandbox.edit.references import block_of, fresh_name
from sandbox.edit.resting import Shape, rested, threading_track
from sandbox.edit.saving import scene_from_tables
from sandbox.elements import ELEMENTS
from sandbox.physics.rotations import composed, inverted, rotations_of
from sandbox.scene.fields import listed
from sandbox.scene.file import UNTITLED, SceneFile
from sandbox.scene.source import Source
from sandbox.world.components import BALL
from sandbox.world.drawing import Drawing, Drawn, Form, Gesture, Spot
from sandbox.world.pose import Pose
from sandbox.world.solid import PlacedKeys
from sandbox.world.world import World

_HEAD = f'title = "{UNTITLED}"\n\n[run]\nsolvers = ["auto"]'  # ghosts are for later lessons
_FLAT = '[view]\nmode = "2d"'
_SPATIAL = '[world]\ndimensions = 3\n\n[[wall]]\nname = "floor"\nposition = [0, 0, 0]\nnormal = [0, 1, 0]'
_FASTENING = ("rod", "rope", "hinge", "rail", "weld", "gear", "track", "constraint")  # these hold bodies as they start


def empty_scene(label: str, dimensions: int) -> SceneFile:
    return parse_scene(Source(label, f"{_HEAD}\n\n{_FLAT if dimensions == 2 else _SPATIAL}\n"), "untitled")


class Maker:
    def __init__(self, draft: Draft, world: World, pose: Pose | None = None, magnet: float = 0.0) -> None:
        """`pose` is where the bodies are seen. A new body that is within `magnet` of a surface comes to rest on it."""
        bodies = world.bodies
        self.draft, self.world, self.magnet = draft, world, magnet
        self.pose = pose or Pose(bodies.position, bodies.orientation, np.ones(len(bodies), dtype=bool))
        self._restarted: set[int] = set()
        self._names: list[str] = []

    def add(self, kind: str, gesture: Gesture) -> str:
        element, drawing = ELEMENTS[kind], self._drawing(gesture, self._fresh(kind))
        for spot in (gesture.start, *gesture.via, gesture.end) if kind in _FASTENING else ():
            self._start_from_here(drawing.row(spot))
        keys = self._plain(element.tool.keys(drawing))
        if self.magnet and issubclass(element.Keys, PlacedKeys) and element.tool.form in (Form.CIRCLE, Form.FRAME):
            keys = self._settled(kind, drawing.name, keys)
        self.draft.add(kind, {"name": drawing.name, **keys})
        return drawing.name

    def move_end(self, name: str, index: int, spot: Spot) -> None:
        """Of a link or a rod; or a hinge's pin."""
        block, drawing = block_of(self.world, name), self._drawing(Gesture(spot, spot, np.eye(3), 0.0), name)
        if block.kind == "hinge":
            self.draft.set(block.location, "at", self._plain(drawing.at_start(spot)))
        else:
            ends = self.draft.read(block.location)["between"]
            ends[index] = self._plain(drawing.written(spot))
            self.draft.set(block.location, "between", ends)

    def _drawing(self, gesture: Gesture, name: str) -> Drawing:
        return Drawing(
            **vars(gesture), world=self.world, pose=self.pose, name=name, add=self._add, restarted=self._restarted
        )

    def _fresh(self, kind: str) -> str:
        self._names.append(fresh_name(self.world, kind, self._names))
        return self._names[-1]

    def _add(self, kind: str, keys: Drawn) -> str:
        self.draft.add(kind, {"name": (name := self._fresh(kind)), **self._plain(keys)})
        return name

    def _plain(self, value: Any) -> Any:
        if isinstance(value, np.ndarray):
            return coordinates(self.world, value)
        if isinstance(value, dict):
            return {key: self._plain(entry) for key, entry in value.items()}
        if isinstance(value, list):
            return list(map(self._plain, value))
        return tidy(value) if isinstance(value, float) else value

    def _settled(self, kind: str, name: str, keys: Drawn) -> Drawn:
        """On a track that crosses itself it could not get past the crossing, so it is threaded on."""
        world, settings = self.world, {"dimensions": self.world.settings.dimensions}
        shape = Shape.of(alone := World(scene_from_tables({"world": settings, kind: keys}), {}), 1)
        if found := threading_track(world, self.pose, shape, self.magnet):
            place = block_of(world, found[0]).location
            self.draft.set(place, "beads", [*listed(self.draft.read(place).get("beads", [])), name])
            return keys | {"position": coordinates(world, found[1])}
        return keys | moved_keys(kind, keys, rested(world, self.pose, shape, self.magnet), alone.bodies.orientation[1])

    def _start_from_here(self, row: int) -> None:
        """So that a loose body is jointed as it is seen."""
        world, pose, name = self.world, self.pose, self.world.names[self.world.bodies.entity[row]]
        if world.bodies.fixed[row] or row in self._restarted or row in world.joint_points.body:
            return
        if len(linkage(world, name)) == 1 and not block_of(world, name).shape:
            start = world.bodies.position[row]
            rotation = rotations_of(composed(pose.orientation[[row]], inverted(world.bodies.orientation[[row]])))[0]
            motion = Motion(pose.position[row] - start, pivot=start)
            if world.bodies.shape[row] != BALL and np.linalg.norm(rotation) > 1e-9:
                motion = replace(motion, rotation=rotation)
            if motion.shift.any() or motion.rotation.any():
                move(self.draft, world, name, motion)
                self._restarted.add(row)
