"""One picture path: the window and the video both draw a session through a Screen."""

import math
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass

import moderngl
import numpy as np
from imgui_bundle import icons_fontawesome_6 as icons
from imgui_bundle import imgui

from sandbox.analysis.free_body import MOST_BODIES, Diagram, FreeBodies
from sandbox.physics.bundle import Floats
from sandbox.render.renderer import Renderer
from sandbox.session.commands import Look, as_point
from sandbox.session.session import Session
from sandbox.ui.arrows import draw_arrows
from sandbox.ui.free_body import SIZE, draw_diagram
from sandbox.ui.overlay import MARGIN, draw_heading, draw_pane_label
from sandbox.ui.sketch import Sketch, sketching
from sandbox.ui.theme import theme
from sandbox.ui.widgets import PINNED, card, figure, text, text_size, tip, window_box
from sandbox.view.forces import VELOCITY, Arrow, ArrowScales
from sandbox.view.picture import Picture, Runner
from sandbox.view.stage import Stage
from sandbox.view.targets import Target, targets

USUAL_OVERLAYS = ("title", "clock", "legend", "trails", "hand")
ARROWS = ("forces", "velocity", "acceleration")
OVERLAYS = (*USUAL_OVERLAYS, "plots", *ARROWS, "inertia", "tension", "paths")
PANEL_WIDTH = 350.0
PANE_GAP = 2.0


@dataclass(frozen=True)
class Pane:
    corner: Floats  # top left, in ImGui's units
    size: Floats
    runners: list[Runner]


class Screen:
    def __init__(
        self, session: Session, show: Collection[str], side_by_side: bool = False, interactive: bool = False
    ) -> None:
        self.session, self.loop, self.show, self.side_by_side = session, session.loop, set(show), side_by_side
        self.picture = Picture(session, Stage(self.loop.build))
        self.camera = self.picture.stage.camera()
        self.hover: int | None = None
        self.selected: str | None = None  # an entity's name
        self.interactive = interactive
        self.building = False  # while it is, the stage and the camera hold still through edits
        self.covered = 0.0  # how much of the frame's foot a sheet takes from the scene
        self.flags: list[tuple[Target, Floats]] = []  # each controller's, and where it is drawn
        self.pose = self.picture.pose(self.loop.leader)
        self.follows_scene = True  # until the user moves the camera
        self.circling = False  # whether to frame the scene for every azimuth
        self.area = (1.0, 1.0)  # the scene's part of the frame, in ImGui's units
        self.runners: list[Runner] = []
        self._staged, self._framed, self._held_still = self.loop.build, False, False
        self._free_bodies: FreeBodies | None = None
        self._diagram: tuple[Diagram, list[Arrow]] | None = None
        self._scales = ArrowScales()
        self._scaled: str | None = None  # the selection that those were made for
        self._followed: Look | None = None
        self._logged = self._look()

    def sync(self, restage: bool = True) -> None:
        """Catches up with an edit. Finding the new motion's bounds is slow, so it can wait for a slider's release."""
        build, staged = self.loop.build, self._staged
        reshaped = build.setup.file is not staged.setup.file or build.world.names != staged.world.names
        if (build is not staged and (restage or reshaped)) or (self._held_still and not self.building):
            self._stage(hold_still=self.building and build.model.planar == staged.model.planar)
        if build is not self.picture.build:
            self.picture = Picture(self.session, self.picture.stage)
        if self.hover is not None and self.hover >= len(build.world.bodies):
            self.hover = None
        if not build.world.ids.get(self.selected or ""):
            self.selected = None
        if self.session.replaying and self.loop.look is not self._followed and self.loop.look:
            self._followed = self.loop.look
            self._take(self.loop.look)

    def _stage(self, hold_still: bool) -> None:
        build = self.loop.build
        self.follows_scene &= not hold_still
        look, self._staged, self._held_still = self._look(), build, hold_still
        self.picture = Picture(self.session, Stage(build, self.picture.stage if hold_still else None))
        self._take(look)

    def log_camera(self) -> None:
        if (look := self._look()) != self._logged and not self.session.has_future and not self.session.paused:
            self._logged = look
            self.session.submit(look)

    def _look(self) -> Look:
        camera, stage = self.camera, self.picture.stage
        if self.follows_scene:
            return Look(camera.flat, camera.azimuth, camera.elevation, None, 0.0)
        target = as_point(stage.world_point(camera.target))
        return Look(camera.flat, camera.azimuth, camera.elevation, target, camera.distance * stage.radius)

    def _take(self, look: Look) -> None:
        camera, stage = self.camera, self.picture.stage
        camera.flat, camera.azimuth, camera.elevation = look.flat, look.azimuth, look.elevation
        self.follows_scene, self._framed = look.target is None, False
        if look.target is not None:
            camera.target, camera.distance = stage.place(np.array(look.target)), max(look.distance / stage.radius, 1e-3)

    def reframe(self) -> None:
        self.follows_scene, self._framed = True, False
        if self._held_still:
            self._stage(hold_still=False)

    def toggle(self, overlay: str) -> None:
        self.show ^= {overlay}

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

    def lay_out(self, display: tuple[float, float], lag: float) -> None:
        """Between Gui.begin and Gui.end."""
        panel = min(PANEL_WIDTH, 0.42 * display[0]) * ("plots" in self.show)
        self.display, self.area, self.runners = (
            display,
            (display[0] - panel, display[1] - self.covered),
            self.picture.runners(),
        )
        panes = self._panes()
        aspect = panes[0].size[0] / panes[0].size[1]
        self._framed, self.camera.aspect = self._framed and aspect == self.camera.aspect, aspect
        if self.follows_scene and not self._framed:
            self.picture.stage.frame(self.camera, self.circling)
            self._framed = True
        self.pose, self._diagram, self.flags = self.picture.pose(self.loop.leader, lag), None, []
        heading = draw_heading(self.session, [] if self.side_by_side else self.runners, self.show, lag)
        for pane in panes:
            leader = max(pane.runners, key=lambda runner: runner.leads)
            if self.side_by_side:
                draw_pane_label(
                    self.session, leader, (pane.corner[0] + pane.size[0] / 2, pane.corner[1] + pane.size[1])
                )
            wanted = self.show.intersection(ARROWS) or self.selected_body or self.loop.build.world.controllers
            if wanted and leader.lane.is_current and not self.picture.preview:
                with sketching(imgui.get_background_draw_list(), pane.corner, pane.size) as sketch:
                    sketch.taken += heading
                    self._annotate(sketch, pane, leader, lag)

    def _annotate(self, sketch: Sketch, pane: Pane, runner: Runner, lag: float) -> None:
        build, stage, selected = self.loop.build, self.picture.stage, self.selected_body
        pose = self.picture.pose(runner.lane, lag)
        for target in targets(build, runner.lane.shown(lag)):
            rise = stage.up * (not stage.table_top) * (target.slopes[:3] @ stage.up == 0) * target.slopes[:3].any()
            self.flags.append(
                (target, target.point + rise * (build.world.bodies.extent[target.body].max() + 0.12 * stage.radius))
            )
            foot, flag = self.project(np.array([target.point, self.flags[-1][1]]), pane)
            if np.isfinite([foot, flag]).all():
                sketch.line(foot, flag, theme.good, 1.5)
                sketch.knob(flag, theme.good, 7)
                sketch.label(f"target {figure(target.value)}", theme.good, flag, flag - np.array([0, 8]))

        bodies = np.array([selected] * (selected is not None), dtype=int)
        if self.show.intersection(ARROWS):
            bodies = np.append(bodies, build.world.moving[build.world.moving != selected])
        if not len(bodies) or (self.building and not self.show.intersection(ARROWS)):
            return
        known = self._free_bodies
        if not known or known.build is not build or not np.array_equal(known.bodies, bodies[:MOST_BODIES]):
            self._free_bodies = known = FreeBodies(build, bodies)
        if self._scaled != self.selected:
            self._scales, self._scaled = ArrowScales(), self.selected
        diagrams = known.diagrams(runner.lane.latest)
        arrows = self._scales.arrows(diagrams, pose, self.show, selected, stage.radius)
        if selected and runner.leads:
            self._diagram = diagrams[0], [a for a in arrows if a.body == selected and a.kind < VELOCITY]
            if "plots" not in self.show:
                with card("diagram", (self.area[0] - MARGIN, MARGIN), pivot=(1, 0), clickable=True), text_size(16):
                    self.draw_diagram()
                    sketch.taken.append(window_box())
        draw_arrows(sketch, arrows, lambda points: self.project(points, pane), selected)

    def draw_diagram(self) -> None:
        """The selected body's, if there is one: in the panel, or with no panel on a card."""
        if self._diagram is None:
            return
        world, stage = self.loop.build.world, self.picture.stage
        axes = np.eye(3)[:2] if world.settings.dimensions == 2 else stage.world_direction(self.camera.axes[:2].T).T
        left = imgui.get_cursor_pos_x()
        imgui.align_text_to_frame_padding()
        text(f"Forces on {self.selected}")
        if self.interactive:
            imgui.same_line(left + SIZE[0] - 100)
            if imgui.checkbox("−ma", "inertia" in self.show)[0]:
                self.toggle("inertia")
            tip("The inertial force, which closes the sum")
            imgui.same_line(left + SIZE[0] - 26)
            self.selected = None if imgui.button(icons.ICON_FA_XMARK) else self.selected
        draw_diagram(world, *self._diagram, axes)
        if "plots" in self.show:
            imgui.separator()

    def _panes(self) -> list[Pane]:
        groups = [[runner] for runner in self.runners] if self.side_by_side else [self.runners]
        rows = 1 if len(groups) <= 3 else math.isqrt(len(groups))
        columns = math.ceil(len(groups) / rows)
        pitch = (np.array(self.area) + PANE_GAP) / [columns, rows]
        return [
            Pane(pitch * divmod(index, columns)[::-1], pitch - PANE_GAP, group) for index, group in enumerate(groups)
        ]

    @contextmanager
    def side_panel(self) -> Iterator[None]:
        imgui.set_next_window_pos((self.area[0] - 1, 0))
        imgui.set_next_window_size((self.display[0] - self.area[0] + 2, self.display[1] + 1))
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
        self.runners, scale = self.picture.runners(), size[0] / self.display[0]  # a control may have changed them
        looks = lag, self.hover, self.selected, self.show, theme.light
        drawn = [(pane, self.picture.draw(self.camera, pane.runners, *looks)) for pane in self._panes()]
        ready()
        target.use()
        target.clear(color=theme.panel, viewport=(0, 0, *size))
        for pane, drawlist in drawn:
            left, top, width, height = (round(part * scale) for part in (*pane.corner, *pane.size))
            renderer.draw(drawlist, self.camera, target, (left, size[1] - top - height, max(width, 1), max(height, 1)))
