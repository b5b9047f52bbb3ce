"""What is shown of a session, and from where: its stage, camera, overlays and selection."""

from collections.abc import Collection
from dataclasses import replace

import numpy as np

from sandbox.errors import SceneError
from sandbox.physics.bundle import Floats
from sandbox.render.drawlist import Color
from sandbox.scene.presentation import OVERLAYS
from sandbox.session.commands import Aids, Look
from sandbox.session.session import Session
from sandbox.session.story import UNWRITTEN, Note, Shot, Story, read_story
from sandbox.ui.layout import Layout, Pane
from sandbox.view.director import Clearance, Director
from sandbox.view.picture import Picture, ShownRun
from sandbox.view.stage import Stage
from sandbox.world.build import Build


class Viewer:
    def __init__(
        self,
        session: Session,
        show: Collection[str],
        side_by_side: bool = False,
        interactive: bool = False,
        beside: "Viewer | None" = None,
    ) -> None:
        """One that is `beside` another of the same session borrows its stage."""
        self._beside = beside
        self.session, self.loop, self.show, self.interactive = session, session.loop, set(show), interactive
        self.story = read_story(self.loop.build)
        self.chosen: Aids | None = None  # where they are not the scene's own
        stage = beside.picture.stage if beside else Stage(self.loop.build, aids=self.aids)
        self.picture: Picture = Picture(session, stage)
        self.director, self.layout = Director(self.picture.stage, not interactive), Layout(side_by_side, interactive)
        self.camera = self.director.camera
        self.hover: int | None = None
        self.selected: str | None = None  # an entity's name
        self.building = False  # while it is, the stage and the camera hold still through edits
        self.covered = 0.0  # how much of the frame's foot a sheet takes from the scene
        self.background: Color | None = None  # in place of the studio
        self.script: Build | None = None  # whose notes and shots count, if not those of the moment's own scene
        self.pose = self.picture.pose(self.loop.leader)
        self.display = self.area = (1.0, 1.0)  # the frame and the scene's part of it, in ImGui's units
        self.shown_runs: list[ShownRun] = []
        self._staged, self._told, self._held_still = self.loop.build, self.loop.build, False
        self._followed: Look | None = None
        self._logged = self.director.handling
        self._shot = Shot()
        self._unswitched: dict[str, bool] = {}  # the overlays that shots have set, as they were before
        self._clearance = Clearance()

    @property
    def is_live(self) -> bool:
        """Whether it is drawn in the window's own frames, which must not wait."""
        return self.interactive or self._beside is not None

    @property
    def follows_scene(self) -> bool:
        """Until the user moves the camera."""
        return self.director.automatic

    @follows_scene.setter
    def follows_scene(self, automatic: bool) -> None:
        self.director.automatic = automatic

    @property
    def aids(self) -> Aids:
        return self.chosen or self.story.aids

    @aids.setter
    def aids(self, aids: Aids) -> None:
        self.chosen = None if aids == self.story.aids else aids

    @property
    def strobe_interval(self) -> float:
        return self.aids.strobe or self.picture.strobe.usual_interval

    @property
    def frames_whole_motion(self) -> bool:
        """Whether the camera stands still where the scene put it."""
        still = self.director.automatic and self.director.circled is None and len(self.story.shots) == 1
        return still and not (self.aids.follow or self.aids.frame)

    @property
    def _rides_another(self) -> bool:
        return not self._beside and (self.aids.frame, self.aids.turning) != self.picture.stage.ridden

    def time(self, lag: float) -> float:
        """The scene's, as it is shown."""
        return max(self.loop.time - lag * self.loop.build.dt, 0)

    def sync(self, restage: bool = True, runs_ahead: bool = True) -> None:
        """Catches up with an edit.

        Finding the new motion's bounds is slow, so it can wait for a slider's release, or be given up after a stop.
        """
        build, staged = self.loop.build, self._staged
        reshaped = build.setup.file is not staged.setup.file or build.world.names != staged.world.names
        if (script := self.script or build) is not self._told:
            former, self._told, self.story = self.story, script, _story_or_mistake(script)
            self.chosen = self.chosen if self.story.aids == former.aids else None
        if self._beside:
            if self._beside.picture.stage is not self.picture.stage:
                self._move_to(self._beside.picture.stage)
        elif (build is not staged and (restage or reshaped)) or (self._held_still and not self.building):
            self._stage(self.building and build.model.planar == staged.model.planar, runs_ahead)
        if self._rides_another:
            self.director.automatic = True
            self._stage(False, runs_ahead)
        if self.loop.current is not self.picture.build:
            self.picture = Picture(self.session, self.picture.stage)
        if self.hover is not None and self.hover >= len(build.world.bodies):
            self.hover = None
        if not build.world.ids.get(self.selected or ""):
            self.selected = None
        if (self.session.replaying or not self.interactive) and (look := self.loop.look) and look is not self._followed:
            self._followed = look
            self.director.take(look, self.picture.stage)

    def _stage(self, hold_still: bool, runs_ahead: bool = True) -> None:
        stage = Stage(self.loop.build, self.picture.stage if hold_still else None, self.aids, runs_ahead)
        self.director.automatic &= not hold_still
        self._staged, self._held_still = self.loop.build, hold_still
        self._move_to(stage)

    def _move_to(self, stage: Stage) -> None:
        look, self.picture = self.director.look(self.picture.stage), Picture(self.session, stage)
        self.director.take(look, stage)

    def log_camera(self) -> None:
        if (handling := self.director.handling) != self._logged and not self.session.has_future:
            self._logged = handling
            self.session.submit(self.director.look(self.picture.stage))

    def reframe(self) -> None:
        self.director.automatic = True
        if self._held_still:
            self._stage(hold_still=False)

    def frame_motion(self) -> None:
        """Sets a saved camera aside too, unless shots build on it."""
        self.aids = replace(self.aids, whole=self.story.height is not None and len(self.story.shots) == 1)
        self.reframe()

    def toggle(self, overlay: str) -> None:
        self.show ^= {overlay}

    def cue(self, lag: float) -> None:
        """Switches overlays and the selection when a shot begins. In between, they are the user's."""
        shot, last = self.story.shots_until(self.time(lag))[-1], self._shot
        for overlay in OVERLAYS:
            if (on := shot.switches.get(overlay)) != last.switches.get(overlay):
                before = self._unswitched.setdefault(overlay, overlay in self.show)
                (self.show.add if (before if on is None else on) else self.show.discard)(overlay)
        selected, self._shot = self.selected if shot.selected == last.selected else shot.selected, shot
        self.selected = selected if selected in self.loop.build.world.ids else None

    @property
    def selected_body(self) -> int | None:
        """The selection's row, if it is a body that can move."""
        world = self.loop.build.world
        row = world.row(world.bodies, self.selected or "")
        return None if row is None or world.bodies.fixed[row] else row

    def project(self, points: Floats, pane: Pane | None = None) -> Floats:
        """World points in ImGui's units."""
        share = (self.camera.project(self.picture.stage.place(points)) * [1, -1] + 1) / 2
        return pane.corner + share * pane.size if pane else share * self.area

    def place(self, pointer: Floats) -> Floats:
        """A point in ImGui's units as a screen place of the camera."""
        return (2 * pointer / self.area - 1) * [1, -1]

    def aim(self, lag: float) -> None:
        """Points the camera for the moment that is shown."""
        stage, self.pose = self.picture.stage, self.picture.pose(self.loop.leader, lag)
        stage.ride(self.pose, self.time(lag))
        story, follow = self.story, self.aids.follow
        if follow != story.aids.follow:
            story = replace(story, shots=tuple(replace(shot, aim=follow) for shot in story.shots))
        if self.aids.whole:
            story = replace(story, height=None, shots=(replace(story.shots[0], aim=follow), *story.shots[1:]))
        self.director.aim(stage, story, self.loop.build.world, self.pose, self.time(lag), self._clearance)
        if not self._beside:
            stage.refine_grid(None if self.director.automatic else self.camera)


def _story_or_mistake(build: Build) -> Story:
    """An edit that breaks a note must not stop the scene, so the mistake becomes the caption."""
    try:
        return read_story(build)
    except SceneError as error:
        return Story((Note(UNWRITTEN, 0.0, np.inf, (str(error),)),))
