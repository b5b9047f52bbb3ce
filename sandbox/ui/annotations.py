"""What is drawn over the scene, in the window and in videos alike: arrows, landmarks, instruments and their key."""

from functools import partial
from typing import TYPE_CHECKING

import numpy as np
from imgui_bundle import icons_fontawesome_6 as icons
from imgui_bundle import imgui

from sandbox.language import tr
from sandbox.physics.bundle import Floats
from sandbox.render.camera import SPREAD
from sandbox.scene.presentation import ARROW_UNITS
from sandbox.ui import landmarks
from sandbox.ui.free_body import SIZE, draw_diagram
from sandbox.ui.instruments import draw_instruments
from sandbox.ui.key import Entry, arrow_entry, draw_key, scale_bar, tint_entries
from sandbox.ui.landmarks import Project
from sandbox.ui.overlay import MARGIN
from sandbox.ui.scene_arrows import SceneArrows
from sandbox.ui.sketch import Sketch
from sandbox.ui.stopwatch import draw_stopwatch
from sandbox.ui.theme import theme
from sandbox.ui.widgets import card, draw_text, figure, text_size, tip, window_box
from sandbox.view.picture import ShownRun
from sandbox.view.targets import Target, targets
from sandbox.world.pose import Pose

if TYPE_CHECKING:
    from sandbox.ui.layout import Pane
    from sandbox.ui.screen import Screen


class Annotations:
    def __init__(self, screen: "Screen") -> None:
        self._screen, self.arrows = screen, SceneArrows(screen)
        self.flags: list[tuple[Target, Floats]] = []  # each controller's, and where it is drawn
        self.zero_knob: Floats | None = None  # where the zero of height is dragged by
        self.dragged_zero: float | None = None
        self.taken: list[tuple[float, float, float, float]] = []  # the room that labels and cards took

    @property
    def has_diagram(self) -> bool:
        return self.arrows.diagram is not None

    def clear(self) -> None:
        self.flags, self.arrows.diagram, self.zero_knob = [], None, None

    def draw(self, sketch: Sketch, pane: "Pane", shown_run: ShownRun, lag: float) -> None:
        """What comes first has first choice of room for its labels."""
        screen, project, self.taken = self._screen, partial(self._screen.project, pane=pane), sketch.taken
        pose, stage = (
            screen.pose if shown_run.leads else screen.picture.pose(shown_run.solver_run, lag),
            screen.picture.stage,
        )
        metre = pane.size[1] / (2 * SPREAD * screen.camera.distance * stage.radius)
        arrows = self.arrows.find(shown_run, pose, lag)
        if shown_run.leads:
            top = self._draw_cards(sketch, lag)
            if entries := self._key(metre, {arrow.quantity for arrow in arrows}):
                draw_key(sketch, entries, sketch.high[0], max(top, sketch.low[1] + MARGIN))
        numbers = landmarks.draw_axes(sketch, stage, screen.camera, project) if "axes" in screen.show else []
        if shown_run.leads:
            draw_instruments(sketch, screen.aids.instruments, screen.loop, pose, screen.time(lag), project)
        self._draw_flags(sketch, project, shown_run, lag)
        self.arrows.draw(sketch, arrows, project)
        self._draw_landmarks(sketch, shown_run, pose, project, metre, lag)
        landmarks.write_numbers(sketch, numbers)

    def draw_diagram(self) -> None:
        """The selected body's, if there is one: in the panel, or with no panel on a card."""
        if self.arrows.diagram is None:
            return
        screen, (diagram, arrows, pose, largest) = self._screen, self.arrows.diagram
        world, stage = screen.loop.build.world, screen.picture.stage
        axes = np.eye(3)[:2] if world.settings.dimensions == 2 else stage.world_direction(screen.camera.axes[:2].T).T
        left = imgui.get_cursor_pos_x()
        imgui.align_text_to_frame_padding()
        draw_text(tr("Forces on {selected}", selected=screen.selected))
        if screen.interactive:
            imgui.same_line(left + SIZE[0] - 100)
            if imgui.checkbox("−ma", "inertia" in screen.show)[0]:
                screen.toggle("inertia")
            tip(tr("The inertial force, which closes the sum"))
            imgui.same_line(left + SIZE[0] - 26)
            screen.selected = None if imgui.button(icons.ICON_FA_XMARK) else screen.selected
        draw_diagram(world, diagram, arrows, pose, axes, largest)
        if screen.layout.opened and not screen.layout.plots_below(screen.display):
            imgui.separator()

    def _draw_cards(self, sketch: Sketch, lag: float) -> float:
        """One under another in the top right corner. Returns where the next thing goes."""
        screen, top = self._screen, MARGIN
        cards = {
            "diagram": self.draw_diagram if self.has_diagram and not screen.layout.opened else None,
            "stopwatch": partial(draw_stopwatch, screen, lag) if "stopwatch" in screen.show else None,
        }
        for name, fill in cards.items():
            if fill:
                with card(name, (screen.area[0] - MARGIN, top), pivot=(1, 0), clickable=True), text_size(16):
                    fill()
                    sketch.taken.append(box := window_box())
                top = box[3] + MARGIN / 2
        return top

    def _key(self, metre: float, quantities: set[str]) -> list[Entry]:
        screen = self._screen
        entries = [
            arrow_entry(quantity, self.arrows.scales[quantity] * metre, quantity in screen.aids.scales)
            for quantity in ARROW_UNITS
            if quantity in quantities
        ]
        entries += [scale_bar(metre)] if "axes" in screen.show else []
        entries += tint_entries() if "tension" in screen.show else []
        if "strobe" in screen.show:
            entries.append(
                Entry(
                    tr("an image every {strobe_interval} s", strobe_interval=figure(screen.strobe_interval)), theme.text
                )
            )
        if screen.picture.stage.reference:
            name = screen.aids.frame
            is_body = name in screen.loop.build.world.body_rows
            entries.append(
                Entry(
                    tr("as seen from {name}", name=name) if is_body else tr("as seen from the centre of mass"),
                    theme.text,
                )
            )
        return entries

    def _draw_landmarks(
        self, sketch: Sketch, shown_run: ShownRun, pose: Pose, project: Project, metre: float, lag: float
    ) -> None:
        screen, build = self._screen, self._screen.picture.build
        world, stage = build.world, screen.picture.stage
        if "center" in screen.show and len(world.moving):
            masses = world.bodies.mass[world.moving]
            if world.changing_masses:
                masses = build.read(
                    shown_run.solver_run.latest, *(f"{n}.mass" for n in world.names_in(world.bodies[world.moving]))
                )
            landmarks.draw_centre_of_mass(sketch, project(masses @ pose.position[world.moving] / masses.sum()))
        if "names" in screen.show:
            landmarks.draw_names(sketch, world, pose, project, metre)
        if "legend" in screen.show and not screen.layout.side_by_side:
            for ghost, point in screen.picture.ghosts(screen.shown_runs, pose, lag) if "ghosts" in screen.show else ():
                place = project(point)
                if ((place > sketch.low) & (place < sketch.high)).all():
                    below = place + np.array([0, min(metre * screen.picture.bodies.typical_radius, 30)])
                    sketch.label(tr("ghost: {label}", label=ghost.label), theme.ink(ghost.tint), place, below)
        if "zero" in screen.show and world.settings.gravity.any():
            height = world.settings.zero_height if self.dragged_zero is None else self.dragged_zero
            self.zero_knob = landmarks.draw_zero_of_height(sketch, stage, screen.camera, height, project)

    def _draw_flags(self, sketch: Sketch, project: Project, shown_run: ShownRun, lag: float) -> None:
        build, stage = self._screen.loop.build, self._screen.picture.stage
        for target in targets(build, shown_run.solver_run.shown(lag)) if build.world.controllers else ():
            rise = stage.up * (not stage.table_top) * (target.slopes[:3] @ stage.up == 0) * target.slopes[:3].any()
            top = target.point + rise * (build.world.bodies.extent[target.body].max() + 0.12 * stage.radius)
            self.flags.append((target, top))
            foot, flag = project(np.array([target.point, top]))
            if np.isfinite([foot, flag]).all():
                sketch.line(foot, flag, theme.good, 1.5)
                sketch.knob(flag, theme.good, 7)
                sketch.label(
                    tr("target {value}", value=figure(target.value)), theme.good, flag, flag - np.array([0, 8])
                )
