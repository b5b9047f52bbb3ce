"""One picture path: the window and the video both draw a session through a Screen."""

from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import replace
from functools import partial

import moderngl
import numpy as np
from imgui_bundle import imgui

from sandbox.errors import SceneError
from sandbox.physics.bundle import Floats
from sandbox.render.camera import SPREAD
from sandbox.render.drawlist import Color
from sandbox.render.renderer import Renderer
from sandbox.scene.presentation import ARROWS, OVERLAYS
from sandbox.session.commands import Aids, Look
from sandbox.session.session import Session
from sandbox.session.story import UNWRITTEN, Note, Shot, Story, read_story
from sandbox.ui.annotations import Annotations
from sandbox.ui.heading_room import HeadingRoom
from sandbox.ui.layout import Layout, Pane
from sandbox.ui.notes import Notes
from sandbox.ui.overlay import MARGIN, draw_heading, draw_pane_label
from sandbox.ui.sketch import sketching
from sandbox.ui.theme import theme
from sandbox.ui.widgets import PINNED, text_size
from sandbox.view.director import Clearance, Director
from sandbox.view.picture import Picture, ShownRun
from sandbox.view.reference_frame import centre_of
from sandbox.view.stage import Stage
from sandbox.world.build import Build

BAR_ROOM = 58.0  # of the window's foot, which labels stay above
CONTROLS_HEIGHT = 106.0  # of the window's foot, which captions stay above
VIDEO_LABEL_SIZE = 17.0  # of arrows' labels, which are read from farther off than in a window
MOST_PLACES = 300  # that words keep clear of
ARROW_ROOM = 0.1  # of the height, which the camera leaves on every side once there are arrows


class Screen:
    def __init__(
        self,
        session: Session,
        show: Collection[str],
        side_by_side: bool = False,
        interactive: bool = False,
        beside: "Screen | None" = None,
    ) -> None:
        """One that is `beside` another of the same session borrows its stage, and waits for no typesetting."""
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
        self.annotations, self.notes = Annotations(self), Notes(patient=not (interactive or beside))
        self.pose = self.picture.pose(self.loop.leader)
        self.display = self.area = (1.0, 1.0)  # the frame and the scene's part of it, in ImGui's units
        self.shown_runs: list[ShownRun] = []
        self._staged, self._told, self._held_still = self.loop.build, self.loop.build, False
        self._followed: Look | None = None
        self._logged = self.director.handling
        self._shot = Shot()
        self._unswitched: dict[str, bool] = {}  # the overlays that shots have set, as they were before
        self._clearance, self._heading = Clearance(), HeadingRoom(interactive)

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
    def settled(self) -> bool:
        """Whether the picture stays as it is while time stands still."""
        if self._rides_another:
            return False
        told = self.notes.settled or "notes" not in self.show or not self.story.notes
        return told and self.layout.settled and self._heading.settled

    @property
    def _rides_another(self) -> bool:
        return not self._beside and (self.aids.frame, self.aids.turning) != self.picture.stage.ridden

    @property
    def _drawn_runs(self) -> list[ShownRun]:
        everyone = "ghosts" in self.show or self.layout.side_by_side
        return [each for each in self.shown_runs if everyone or each.leads]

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

    def lay_out(self, display: tuple[float, float], lag: float) -> None:
        """Between Gui.begin and Gui.end."""
        self.cue(lag)
        layout, story = self.layout, self.story
        plots, told = "plots" in self.show, "notes" in self.show and bool(story.notes)
        # In a narrow frame the selection's card would cover the scene, so it too goes below.
        width, height = layout.scene_area(display, plots or (layout.plots_below(display) and bool(self.selected_body)))
        self.display, self.area, self.shown_runs = display, (width, height - self.covered), self.picture.shown_runs()
        if told:
            ever = plots or any(shot.switches.get("plots") for shot in story.shots)
            self.notes.prepare(story, self._told, layout.narrowest(display, ever))
            self.notes.fade(story, self._told, self.time(lag))
        bottom = CONTROLS_HEIGHT if self.interactive else 1.5 * MARGIN
        layout.foot = self.notes.foot + bottom if told and self.notes.foot else 0.0
        legend = [] if layout.side_by_side else self.shown_runs
        taken = draw_heading(self.session, legend, self.show, self.time(lag), self._heading.opacity, self.interactive)
        panes = layout.panes(self.area, self._drawn_runs)
        self._heading.grow(taken)
        self._clear(panes[0])
        self.aim(lag)
        if taken:
            self._heading.give_way(self._places(panes[0]))
        self.annotations.clear()
        draw_notes = told and self.notes.arrange(
            partial(self._read, lag),
            partial(self._locate, panes[0]),
            partial(self._places, panes[0]),
            (self.area[0], self.area[1] - bottom),
            taken,
        )
        for pane in panes:
            leader = max(pane.shown_runs, key=lambda each: each.leads)
            if layout.side_by_side:
                foot = pane.corner[0] + pane.size[0] / 2, pane.corner[1] + pane.size[1]
                draw_pane_label(self.session, leader, foot)
            if leader.solver_run.is_current and not self.picture.preview:
                with sketching(imgui.get_background_draw_list(), pane.corner, pane.size) as sketch:
                    sketch.taken += taken + [(0, self.area[1] - BAR_ROOM, *self.area)] * self.interactive
                    with nullcontext() if self.interactive else text_size(VIDEO_LABEL_SIZE):
                        self.annotations.draw(sketch, pane, leader, lag)
        if draw_notes:
            draw_notes()

    def _clear(self, pane: Pane) -> None:
        """Finds what the action must keep clear of."""
        self.camera.aspect, (width, height) = pane.size[0] / pane.size[1], (self._heading.box[2:] / pane.size).tolist()
        foot = self.layout.foot / pane.size[1] * (not self.layout.side_by_side)
        # The room is kept once made, and made at once for a story, so that the camera does not jump.
        told = any(shot.selected or any(map(shot.switches.get, ARROWS)) for shot in self.story.shots)
        arrows = told or self.show.intersection(ARROWS) or (self.selected_body and not self.interactive)
        self._clearance = Clearance((width, height), foot, ARROW_ROOM if arrows else self._clearance.arrows)

    def _places(self, pane: Pane) -> Floats:
        """Of the bodies; of a crowd, a sample."""
        moving = self.loop.build.world.moving
        return self.project(self.pose.position[moving[:: 1 + len(moving) // MOST_PLACES]], pane)

    def _read(self, lag: float, *quantities: str) -> Floats:
        """Between steps, as the picture is."""
        frames = self.loop.leader.latest.copy()
        frames.states[0] = self.loop.leader.shown(lag).values
        return self.loop.build.read(frames, *quantities)

    def _locate(self, pane: Pane, note: Note) -> tuple[Floats, float] | None:
        """Where a label points, and how large the thing there looks. None if it is out of view."""
        world, stage = self.loop.build.world, self.picture.stage
        point = centre_of(world, note.on, self.pose) if note.on else np.array(note.at)
        if point is None or not (np.abs((place := self.project(point, pane)) / pane.size - 0.5) <= 0.5).all():
            return None
        row = world.row(world.bodies, note.on or "")
        radius = 0.0 if row is None else world.bodies.extent[row, :2].min() / stage.radius
        return place, min(radius * pane.size[1] / (2 * SPREAD * self.camera.distance), 0.2 * pane.size[1])

    @contextmanager
    def side_panel(self) -> Iterator[None]:
        corner, size = self.layout.panel(self.display, self.area)
        imgui.set_next_window_pos(corner)
        imgui.set_next_window_size(size)
        imgui.begin("panel", flags=PINNED | imgui.WindowFlags_.no_background)  # clearing paints it more cheaply
        yield
        imgui.end()

    def draw(
        self,
        renderer: Renderer,
        target: moderngl.Framebuffer,
        size: tuple[int, int],
        lag: float,
        ready: Callable[[], None] = lambda: None,
    ) -> None:
        """`ready` is called once the draw lists are made, before the target is touched."""
        self.shown_runs, scale = self.picture.shown_runs(), size[0] / self.display[0]  # a control may have changed them
        looks = (
            lag,
            self.hover,
            self.selected,
            self.show,
            theme.light,
            self.strobe_interval if "strobe" in self.show else None,
        )
        panes = []
        for pane in self.layout.panes(self.area, self._drawn_runs):
            drawlist = self.picture.draw(self.camera, pane.shown_runs, *looks)
            drawlist.background = self.background
            left, top, width, height = (round(part * scale) for part in (*pane.corner, *pane.size))
            panes.append((drawlist, (left, size[1] - top - height, max(width, 1), max(height, 1))))
        ground = self.background or theme.panel
        if not ground[3]:  # plots need something to stand on, whatever they will be laid over
            red, green, blue, opacity = theme.card
            ground = red * opacity, green * opacity, blue * opacity, opacity
        ready()
        renderer.draw(panes, self.camera, target, size, ground)


def _story_or_mistake(build: Build) -> Story:
    """An edit that breaks a note must not stop the scene, so the mistake becomes the caption."""
    try:
        return read_story(build)
    except SceneError as error:
        return Story((Note(UNWRITTEN, 0.0, np.inf, (str(error),)),))
