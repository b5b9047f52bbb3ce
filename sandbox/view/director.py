"""Points the camera: as the scene's shots say, until the user takes it, or as it was in a session."""

import math
from dataclasses import dataclass, replace

import numpy as np

from sandbox.physics.bundle import Floats
from sandbox.render.camera import SPREAD, USUAL_BOUNDS, Bounds
from sandbox.session.commands import Look, as_point
from sandbox.session.story import Shot, Story
from sandbox.view.reference_frame import centre_of
from sandbox.view.stage import Stage
from sandbox.world.pose import Pose
from sandbox.world.world import World

NARROW, WINDOW_ASPECT = 1.25, 16 / 9  # a narrower frame than any window's takes in the whole width of a usual one
NEAREST, FARTHEST = 1e-3, 1e4  # in stages


@dataclass(frozen=True)
class Clearance:
    """What the action must keep clear of, as shares of the viewport."""

    heading: tuple[float, float] = (0.0, 0.0)  # the width and height of the top left corner
    foot: float = 0.0  # the height of the captions
    arrows: float = 0.0  # the height that they need on every side


class Director:
    def __init__(self, stage: Stage, any_shape: bool) -> None:
        """With `any_shape`, a recorded camera draws back to suit a narrow frame."""
        self.camera, self._any_shape = stage.camera(), any_shape
        self.automatic = True  # until the user moves the camera
        self.circled: float | None = None  # an angle that the camera has gone round, whatever else it does
        self.zoom = 1.0  # of the shots
        self._unzoomed, self._foot = self.camera.distance, 0.0
        self._opening = np.array([self.camera.azimuth, self.camera.elevation])
        self._turned, self._carried = np.zeros(2), np.zeros(3)  # by shots, and not by the user
        self._followed: tuple[object, Floats] | None = None
        self._recorded_distance: float | None = None
        self._framing: tuple[list[object], Floats, float] = [], np.zeros(3), 1.0

    @property
    def handling(self) -> list[float]:
        """Changes only when the user moves the camera."""
        camera = self.camera
        place = [] if self.automatic else [*(camera.target - self._carried), camera.distance]
        return np.round([camera.flat, *(self._angles - self._turned), *place], 9).tolist()

    def look(self, stage: Stage) -> Look:
        camera = self.camera
        if self.automatic:
            azimuth, elevation = (self._angles - self._turned).tolist()
            return Look(camera.flat, azimuth, elevation, None, 0.0)
        target, distance = as_point(stage.world_point(camera.target)), self._recorded_distance or camera.distance
        return Look(camera.flat, camera.azimuth, camera.elevation, target, distance * stage.radius)

    def take(self, look: Look, stage: Stage) -> None:
        camera = self.camera
        camera.flat, camera.azimuth, camera.elevation = look.flat, look.azimuth, look.elevation
        self.automatic, self._turned, self._followed = look.target is None, np.zeros(2), None
        if look.target is not None:
            camera.target = stage.place(np.array(look.target))
            camera.distance = max(look.distance / stage.radius, NEAREST)
            self._recorded_distance = camera.distance if self._any_shape else None

    def release(self) -> None:
        """Gives the camera back to the shots."""
        self.automatic, (self.camera.azimuth, self.camera.elevation) = True, (self._opening + self._turned).tolist()

    def as_shot(self, stage: Stage, follow: str | None) -> dict[str, object]:
        """The keys of a shot that ends in the present view."""
        camera, dimensions = self.camera, stage.settings.dimensions
        centre, back = (
            stage.resting_point(camera.target + self._drop()),
            stage.resting_point(camera.axes[2]) - stage.centre,
        )
        # A 2D scene has no key for depth, so the centre slides along the line of sight into its plane.
        slide = centre[2] / back[2] if dimensions == 2 and abs(back[2]) > 0.1 * stage.radius else 0.0
        distance = max(camera.distance + slide * (not camera.flat), NEAREST)
        digits = 3 - math.floor(math.log10(stage.radius))
        aim = {"follow": follow} if follow else {"center": (centre - slide * back)[:dimensions].round(digits).tolist()}
        angles = {} if camera.flat else {"azimuth": round(camera.azimuth, 2), "elevation": round(camera.elevation, 2)}
        return {**aim, "zoom": float(f"{self._unzoomed / distance:.3g}"), **angles}

    def as_view(self, stage: Stage, follow: str | None) -> dict[str, object]:
        """The keys of `[view]` that open on the present view, as far as the user has changed it."""
        camera = self.camera
        keys: dict[str, object] = {"mode": "2d" if camera.flat else "3d"} if camera.flat != stage.settings.flat else {}
        if self.automatic:
            return keys
        keys |= {"center": None} | self.as_shot(stage, follow)
        height = self._unzoomed / keys["zoom"] * stage.radius * 2 * SPREAD * min(camera.aspect, 1)  # type: ignore[operator]
        return keys | {"zoom": None, "height": float(f"{height:.3g}")}

    def aim(self, stage: Stage, story: Story, world: World, pose: Pose, time: float, clearance: Clearance) -> None:
        camera, mix, self._foot = self.camera, story.mix(time), clearance.foot
        places = [_place(shot, stage, world, pose) for shot, _ in mix]
        weights = np.array([weight for _, weight in mix])
        if self.automatic:
            turned = weights @ [self._angles_of(shot) - self._opening for shot, _ in mix]
            if (turned != self._turned).any():
                camera.azimuth, camera.elevation = (self._angles + turned - self._turned).tolist()
            self._turned, self.zoom = turned, math.exp(weights @ np.log([shot.zoom for shot, _ in mix]))
        if self.circled is not None:
            camera.azimuth = float(self._opening[0] + self._turned[0] + self.circled)
        if not self.automatic:
            self._carry(mix[0][0].aim, places[0])
            return
        whole, distance = self._whole(stage, story, clearance)
        if story.height:
            distance = story.height / stage.radius / (2 * SPREAD * min(camera.aspect, 1))
        self._unzoomed, camera.distance = distance, min(max(distance / self.zoom, NEAREST), FARTHEST)
        camera.target = weights @ [whole if place is None else place - self._drop() for place in places]

    def _drop(self) -> Floats:
        """From the middle of what captions leave to the middle of the viewport."""
        return self._foot * SPREAD * self.camera.distance * self.camera.axes[1]

    @property
    def _angles(self) -> Floats:
        return np.array([self.camera.azimuth, self.camera.elevation])

    def _angles_of(self, shot: Shot) -> Floats:
        given = shot.azimuth, shot.elevation
        return np.array([usual if angle is None else angle for angle, usual in zip(given, self._opening, strict=True)])

    def _carry(self, aim: object, place: Floats | None) -> None:
        """The user's own camera still goes along with a body that is followed."""
        camera = self.camera
        if place is not None and self._followed and self._followed[0] == aim:
            shift = place - self._followed[1]
            camera.target, self._carried = camera.target + shift, self._carried + shift
        self._followed = None if place is None else (aim, place)
        if self._recorded_distance:
            camera.distance = self._recorded_distance * (WINDOW_ASPECT / camera.aspect if camera.aspect < NARROW else 1)

    def _whole(self, stage: Stage, story: Story, clearance: Clearance) -> tuple[Floats, float]:
        """The target and the distance from which all the motion is in view."""
        camera, circling = replace(self.camera), self.circled is not None
        self._followed = None
        view = [stage, camera.flat, circling or camera.azimuth, camera.elevation, camera.aspect, clearance]
        if view != self._framing[0]:
            width, height = clearance.heading
            corner = np.array([2 * width - 1, 1 - 2 * height])
            free = USUAL_BOUNDS._replace(bottom=max(USUAL_BOUNDS.bottom, min(2 * clearance.foot - 0.94, 0)))
            room = 2 * clearance.arrows * np.array([1 / camera.aspect, 1])
            free = Bounds(*np.add(free, [*room, *-room]).tolist())
            below = free._replace(top=min(free.top, max(corner[1] - 0.03, 0.3)))
            beside = free._replace(left=max(free.left, min(corner[0] + 0.03, 0.3)))

            def distance_within(bounds: Bounds) -> float:
                stage.frame(camera, bounds, circling)
                return camera.distance

            if circling or len(story.shots) > 1:
                distance_within(below)  # choosing afresh as the view changes would make the picture jump
            elif distance_within(free) and height and stage.reaches_corner(camera, corner):
                distance_within(min(below, beside, key=distance_within))
            self._framing = view, camera.target, camera.distance
        return self._framing[1:]


def _place(shot: Shot, stage: Stage, world: World, pose: Pose) -> Floats | None:
    """What it looks at, on the stage. A given point is one of the frame of reference."""
    if not isinstance(shot.aim, str):
        return None if shot.aim is None else stage.resting_place(np.array(shot.aim))
    centre = centre_of(world, shot.aim, pose)
    return None if centre is None else stage.place(centre)
