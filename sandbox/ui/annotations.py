"""What is drawn over the scene: arrows, the selection's free-body diagram and controllers' targets."""

from functools import partial
from typing import TYPE_CHECKING

import numpy as np
from imgui_bundle import icons_fontawesome_6 as icons
from imgui_bundle import imgui

from sandbox.analysis.free_body import MOST_BODIES, Diagram, FreeBodies
from sandbox.physics.bundle import Floats
from sandbox.scene.presentation import ARROWS
from sandbox.ui.arrows import draw_arrows
from sandbox.ui.free_body import SIZE, draw_diagram
from sandbox.ui.overlay import MARGIN
from sandbox.ui.sketch import Sketch
from sandbox.ui.theme import theme
from sandbox.ui.widgets import card, figure, text, text_size, tip, window_box
from sandbox.view.forces import VELOCITY, Arrow, ArrowScales
from sandbox.view.picture import Runner
from sandbox.view.targets import Target, targets

if TYPE_CHECKING:
    from sandbox.ui.layout import Pane
    from sandbox.ui.screen import Screen


class Annotations:
    def __init__(self, screen: "Screen") -> None:
        self._screen = screen
        self.flags: list[tuple[Target, Floats]] = []  # each controller's, and where it is drawn
        self._diagram: tuple[Diagram, list[Arrow]] | None = None
        self._free_bodies: FreeBodies | None = None
        self._scales = ArrowScales()
        self._scaled: str | None = None  # the selection that those were made for

    @property
    def wanted(self) -> bool:
        screen = self._screen
        return bool(screen.show.intersection(ARROWS) or screen.selected_body or screen.loop.build.world.controllers)

    @property
    def has_diagram(self) -> bool:
        return self._diagram is not None

    def clear(self) -> None:
        self.flags, self._diagram = [], None

    def draw(self, sketch: Sketch, pane: "Pane", runner: Runner, lag: float) -> None:
        self._draw_flags(sketch, pane, runner, lag)
        screen, selected = self._screen, self._screen.selected_body
        if not (len(screen.loop.build.world.moving) and screen.show.intersection(ARROWS)) and (
            not selected or screen.building
        ):
            return
        if self._scaled != screen.selected:
            self._scales, self._scaled = ArrowScales(), screen.selected
        diagrams, pose = self._bodies().diagrams(runner.lane.latest), screen.picture.pose(runner.lane, lag)
        stage, scale = screen.picture.stage, screen.story.force_scale
        if stage.reference and "velocity" in screen.show:
            diagrams = stage.reference.relative(
                screen.loop.build, runner.lane.latest, screen.picture.pose(runner.lane), diagrams
            )
        arrows = self._scales.arrows(diagrams, pose, screen.show, selected, stage.radius / screen.director.zoom)
        for arrow in (arrow for arrow in arrows if scale and arrow.unit == "N"):
            arrow.span = arrow.span * (arrow.size * (scale or 0) / np.linalg.norm(arrow.span))
        if selected and runner.leads:
            self._diagram = diagrams[0], [a for a in arrows if a.body == selected and a.kind < VELOCITY]
            if not screen.layout.opened:
                with card("diagram", (screen.area[0] - MARGIN, MARGIN), pivot=(1, 0), clickable=True), text_size(16):
                    self.draw_diagram()
                    sketch.taken.append(window_box())
        draw_arrows(sketch, arrows, partial(screen.project, pane=pane), selected)

    def draw_diagram(self) -> None:
        """The selected body's, if there is one: in the panel, or with no panel on a card."""
        if self._diagram is None:
            return
        screen = self._screen
        world, stage = screen.loop.build.world, screen.picture.stage
        axes = np.eye(3)[:2] if world.settings.dimensions == 2 else stage.world_direction(screen.camera.axes[:2].T).T
        left = imgui.get_cursor_pos_x()
        imgui.align_text_to_frame_padding()
        text(f"Forces on {screen.selected}")
        if screen.interactive:
            imgui.same_line(left + SIZE[0] - 100)
            if imgui.checkbox("−ma", "inertia" in screen.show)[0]:
                screen.toggle("inertia")
            tip("The inertial force, which closes the sum")
            imgui.same_line(left + SIZE[0] - 26)
            screen.selected = None if imgui.button(icons.ICON_FA_XMARK) else screen.selected
        draw_diagram(world, *self._diagram, axes)
        if screen.layout.opened and not screen.layout.plots_below(screen.display):
            imgui.separator()

    def _bodies(self) -> FreeBodies:
        """The selection first, and then the rest if arrows are on."""
        build, selected, known = self._screen.picture.build, self._screen.selected_body, self._free_bodies
        bodies = np.array([selected] * (selected is not None), dtype=int)
        if self._screen.show.intersection(ARROWS):
            bodies = np.append(bodies, build.world.moving[build.world.moving != selected])
        if not known or known.build is not build or not np.array_equal(known.bodies, bodies[:MOST_BODIES]):
            self._free_bodies = known = FreeBodies(build, bodies)
        return known

    def _draw_flags(self, sketch: Sketch, pane: "Pane", runner: Runner, lag: float) -> None:
        build, stage = self._screen.loop.build, self._screen.picture.stage
        for target in targets(build, runner.lane.shown(lag)):
            rise = stage.up * (not stage.table_top) * (target.slopes[:3] @ stage.up == 0) * target.slopes[:3].any()
            top = target.point + rise * (build.world.bodies.extent[target.body].max() + 0.12 * stage.radius)
            self.flags.append((target, top))
            foot, flag = self._screen.project(np.array([target.point, top]), pane)
            if np.isfinite([foot, flag]).all():
                sketch.line(foot, flag, theme.good, 1.5)
                sketch.knob(flag, theme.good, 7)
                sketch.label(f"target {figure(target.value)}", theme.good, flag, flag - np.array([0, 8]))
