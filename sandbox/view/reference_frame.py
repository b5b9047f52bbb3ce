"""A frame of reference that rides on a body or on the centre of mass, and may turn with it."""

from dataclasses import replace

import numpy as np

from sandbox.analysis.free_body import Diagram
from sandbox.physics.bundle import Floats, Ints
from sandbox.physics.frames import Frames
from sandbox.physics.rotations import composed, inverted, quaternions_of, rotated, rotations_from_x
from sandbox.session.story import SYSTEM
from sandbox.world.build import Build
from sandbox.world.pose import Pose, pose_of
from sandbox.world.world import World

IDENTITY = np.array([[1.0, 0.0, 0.0, 0.0]])
AT_REST = 1e-6  # of the frame's own speed: less is the solver's error, and gets no arrow
TRACK_SAMPLES = 1200  # across the scene's duration, at most
LONGEST_GAP = 0.02  # of the duration: over a longer one, the frame's path is not known


def members(world: World, name: str) -> tuple[Ints, Floats]:
    """The bodies that a name stands for, and their shares of its mass. None, if it stands for nothing."""
    if (row := world.row(world.bodies, name)) is not None:
        return np.array([row]), np.ones(1)
    rows = world.moving if name == SYSTEM else world.moving[:0]
    return rows, world.bodies.mass[rows] / world.bodies.mass[rows].sum()


def centre_of(world: World, name: str, pose: Pose) -> Floats | None:
    rows, shares = members(world, name)
    return shares @ pose.position[rows] if len(rows) else None


def reference_frame(build: Build, name: str | None, turning: bool) -> "ReferenceFrame | None":
    return ReferenceFrame(build, name, turning) if name and len(members(build.world, name)[0]) else None


class ReferenceFrame:
    """At the start it coincides with the world's. The system's turns with the line to its first body."""

    def __init__(self, build: Build, name: str, turning: bool) -> None:
        self._rows, self._shares = members(build.world, name)
        self._turning, self._duration = turning, build.world.settings.duration
        self._names = build.world.names_in(build.world.bodies[self._rows])
        start = pose_of(build.world, build.model, build.start)
        self.home, self._first_orientation = self._shares @ start.position[self._rows], self._orientation(start)
        self.origin, self.orientation = self.home, IDENTITY
        self._track = np.array([[0, *self.origin, *self.orientation[0]]])  # rows of time, origin and turn, for trails

    @property
    def spacing(self) -> float:
        """How often `move` should be called, in seconds, for trails to be true."""
        return self._duration / TRACK_SAMPLES

    def move(self, pose: Pose, time: float) -> None:
        self.origin, self.orientation = self._placement(pose)
        kept = self._track[self._track[:, 0] < time][-TRACK_SAMPLES:]
        if len(kept) and time - kept[-1, 0] > LONGEST_GAP * self._duration:
            kept = kept[:0]
        if len(kept) > 1 and kept[-1, 0] - kept[-2, 0] < 0.999 * self.spacing:
            kept = kept[:-1]
        sign = -1 if len(kept) and kept[-1, 4:] @ self.orientation[0] < 0 else 1  # q and −q are one turn
        self._track = np.vstack([kept, [time, *self.origin, *sign * self.orientation[0]]])

    def seen(self, pose: Pose) -> Pose:
        """As it looks from this frame."""
        origin, orientation = self._placement(pose)
        back = inverted(orientation)
        return Pose(self.home + rotated(back, pose.position - origin), composed(back, pose.orientation), pose.turning)

    def brought(self, pose: Pose) -> Pose:
        """An earlier pose, as a picture that was taken in this frame then shows it now."""
        seen = self.seen(pose)
        position = self.origin + rotated(self.orientation, seen.position - self.home)
        return Pose(position, composed(self.orientation, seen.orientation), pose.turning)

    def carried(self, times: Floats, points: Floats) -> Floats:
        """Where marks left in this frame at those times are now. NaN for times before it was watched."""
        track = self._track
        then = np.column_stack([np.interp(times, track[:, 0], column, left=np.nan) for column in track[:, 1:].T])
        orientations = then[:, None, 3:] / np.linalg.norm(then[:, None, 3:], axis=2, keepdims=True)
        return self.origin + rotated(self.orientation, rotated(inverted(orientations), points - then[:, None, :3]))

    def relative(self, build: Build, frames: Frames, pose: Pose, diagrams: list[Diagram]) -> list[Diagram]:
        """With their velocities as seen from this frame."""
        velocities = build.read(frames, *(f"{name}.v{axis}" for name in self._names for axis in "xyz")).reshape(-1, 3)
        velocity, origin, spin = self._shares @ velocities, self._placement(pose)[0], np.zeros(3)
        if self._turning and len(self._rows) == 1:
            spin = build.read(frames, *(f"{self._names[0]}.w{axis}" for axis in "xyz"))
        elif self._turning and (arm := pose.position[self._rows[0]] - origin).any():
            spin = np.cross(arm, velocities[0] - velocity) / (arm @ arm)
        drifts = velocity + np.cross(spin, pose.position[[diagram.body for diagram in diagrams]] - origin)
        seen = np.reshape([diagram.velocity for diagram in diagrams], (-1, 3)) - drifts
        seen[np.linalg.norm(seen, axis=1) < AT_REST * np.linalg.norm(drifts, axis=1)] = 0
        return [replace(diagram, velocity=own) for diagram, own in zip(diagrams, seen, strict=True)]

    def _placement(self, pose: Pose) -> tuple[Floats, Floats]:
        return self._shares @ pose.position[self._rows], composed(
            self._orientation(pose), inverted(self._first_orientation)
        )

    def _orientation(self, pose: Pose) -> Floats:
        if not self._turning:
            return IDENTITY
        if len(self._rows) == 1:
            return pose.orientation[self._rows]
        return quaternions_of(
            rotations_from_x(pose.position[self._rows[:1]] - self._shares @ pose.position[self._rows])
        )
