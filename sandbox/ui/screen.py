"""One picture path: the window and the video both draw a session through a Screen."""

from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager, nullcontext
from functools import partial

import moderngl
import numpy as np
from imgui_bundle import imgui

from sandbox.physics.bundle import Floats
from sandbox.render.camera import SPREAD
from sandbox.render.renderer import Renderer
from sandbox.scene.presentation import ARROWS
from sandbox.session.session import Session
from sandbox.session.story import Note
from sandbox.ui.annotations import Annotations
from sandbox.ui.heading_room import HeadingRoom
from sandbox.ui.layout import Pane
from sandbox.ui.notes import Notes
from sandbox.ui.overlay import MARGIN, draw_heading, draw_pane_label
from sandbox.ui.sketch import sketching
from sandbox.ui.theme import theme
from sandbox.ui.viewer import Viewer
from sandbox.ui.widgets import PINNED, text_size
from sandbox.view.director import Clearance
from sandbox.view.picture import ShownRun
from sandbox.view.reference_frame import centre_of

BAR_ROOM = 58.0  # of the window's foot, which labels stay above
CONTROLS_HEIGHT = 106.0  # of the window's foot, which captions stay above
VIDEO_LABEL_SIZE = 17.0  # of arrows' labels, which are read from farther off than in a window
MOST_PLACES = 300  # that words keep clear of
ARROW_ROOM = 0.1  # of the height, which the camera leaves on every side once there are arrows


class Screen(Viewer):
    def __init__(
        self,
        session: Session,
        show: Collection[str],
        side_by_side: bool = False,
        interactive: bool = False,
        beside: Viewer | None = None,
    ) -> None:
        """One that is `beside` another waits for no typesetting."""
        super().__init__(session, show, side_by_side, interactive, beside)
        self.annotations, self.notes = Annotations(self), Notes(patient=not (interactive or beside))
        self._heading = HeadingRoom(interactive)
        self.preview: Screen | None = None  # one that is beside this

    def prepare(self) -> None:
        """Does between frames what would be too slow within one."""
        self.annotations.arrows.prepare()
        if self.preview:
            self.preview.sync()
            self.preview.prepare()

    @property
    def settled(self) -> bool:
        """Whether the picture stays as it is while time stands still."""
        if self._rides_another:
            return False
        told = self.notes.settled or "notes" not in self.show or not self.story.notes
        return told and self.layout.settled and self._heading.settled

    @property
    def _drawn_runs(self) -> list[ShownRun]:
        everyone = "ghosts" in self.show or self.layout.side_by_side
        return [each for each in self.shown_runs if everyone or each.leads]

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
            if leader.solver_run.is_current and leader.is_of_scene and not self.picture.preview:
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
