"""What is drawn over the scene, in the window and in videos alike: arrows, landmarks, instruments and their key."""

from functools import partial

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
from sandbox.ui.layout import Pane
from sandbox.ui.overlay import MARGIN
from sandbox.ui.scene_arrows import SceneArrows
from sandbox.ui.sketch import Sketch
from sandbox.ui.stopwatch import draw_stopwatch
from sandbox.ui.theme import theme
from sandbox.ui.viewer import Viewer
from sandbox.ui.widgets import card, draw_text, figure, text_size, tip, window_box
from sandbox.view.picture import ShownRun
from sandbox.view.targets import Target, targets
from sandbox.world.pose import Pose


class Annotations:
    def __init__(self, viewer: Viewer) -> None:
        self._viewer, self.arrows = viewer, SceneArrows(viewer)
        self.flags: list[tuple[Target, Floats]] = []  # each controller's, and where it is drawn
        self.zero_knob: Floats | None = None  # where the zero of height is dragged by
        self.dragged_zero: float | None = None
        self.taken: list[tuple[float, float, float, float]] = []  # the room that labels and cards took

    @property
    def has_diagram(self) -> bool:
        return self.arrows.diagram is not None

    def clear(self) -> None:
        self.flags, self.arrows.diagram, self.zero_knob = [], None, None

    def draw(self, sketch: Sketch, pane: Pane, shown_run: ShownRun, lag: float) -> None:
        """What comes first has first choice of room for its labels."""
        viewer, project, self.taken = self._viewer, partial(self._viewer.project, pane=pane), sketch.taken
        pose, stage = (
            viewer.pose if shown_run.leads else viewer.picture.pose(shown_run.solver_run, lag),
            viewer.picture.stage,
        )
        metre = pane.size[1] / (2 * SPREAD * viewer.camera.distance * stage.radius)
        arrows = self.arrows.find(shown_run, pose, lag)
        if shown_run.leads:
            top = self._draw_cards(sketch, lag)
            if entries := self._key(metre, {arrow.quantity for arrow in arrows}):
                draw_key(sketch, entries, sketch.high[0], max(top, sketch.low[1] + MARGIN))
        numbers = landmarks.draw_axes(sketch, stage, viewer.camera, project) if "axes" in viewer.show else []
        if shown_run.leads:
            draw_instruments(sketch, viewer.aids.instruments, viewer.loop, pose, viewer.time(lag), project)
        self._draw_flags(sketch, project, shown_run, lag)
        self.arrows.draw(sketch, arrows, project)
        self._draw_landmarks(sketch, shown_run, pose, project, metre, lag)
        landmarks.write_numbers(sketch, numbers)

    def draw_diagram(self) -> None:
        """The selected body's, if there is one: in the panel, or with no panel on a card."""
        if self.arrows.diagram is None:
            return
        viewer, (diagram, arrows, pose, largest) = self._viewer, self.arrows.diagram
        world, stage = viewer.loop.build.world, viewer.picture.stage
        axes = np.eye(3)[:2] if world.settings.dimensions == 2 else stage.world_direction(viewer.camera.axes[:2].T).T
        left = imgui.get_cursor_pos_x()
        imgui.align_text_to_frame_padding()
        draw_text(tr("Forces on {selected}", selected=viewer.selected))
        if viewer.interactive:
            imgui.same_line(left + SIZE[0] - 100)
            if imgui.checkbox("−ma", "inertia" in viewer.show)[0]:
                viewer.toggle("inertia")
            tip(tr("The inertial force, which closes the sum"))
            imgui.same_line(left + SIZE[0] - 26)
            viewer.selected = None if imgui.button(icons.ICON_FA_XMARK) else viewer.selected
        draw_diagram(world, diagram, arrows, pose, axes, largest)
        if viewer.layout.opened and not viewer.layout.plots_below(viewer.display):
            imgui.separator()

    def _draw_cards(self, sketch: Sketch, lag: float) -> float:
        """One under another in the top right corner. Returns where the next thing goes."""
        viewer, top = self._viewer, MARGIN
        cards = {
            "diagram": self.draw_diagram if self.has_diagram and not viewer.layout.opened else None,
            "stopwatch": partial(draw_stopwatch, viewer, lag) if "stopwatch" in viewer.show else None,
        }
        for name, fill in cards.items():
            if fill:
                with card(name, (viewer.area[0] - MARGIN, top), pivot=(1, 0), clickable=True), text_size(16):
                    fill()
                    sketch.taken.append(box := window_box())
                top = box[3] + MARGIN / 2
        return top

    def _key(self, metre: float, quantities: set[str]) -> list[Entry]:
        viewer = self._viewer
        entries = [
            arrow_entry(quantity, self.arrows.scales[quantity] * metre, quantity in viewer.aids.scales)
            for quantity in ARROW_UNITS
            if quantity in quantities
        ]
        entries += [scale_bar(metre)] if "axes" in viewer.show else []
        entries += tint_entries() if "tension" in viewer.show else []
        if "strobe" in viewer.show:
            entries.append(
                Entry(
                    tr("an image every {strobe_interval} s", strobe_interval=figure(viewer.strobe_interval)), theme.text
                )
            )
        if viewer.picture.stage.reference:
            name = viewer.aids.frame
            is_body = name in viewer.loop.build.world.body_rows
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
        viewer, build = self._viewer, self._viewer.picture.build
        world, stage = build.world, viewer.picture.stage
        if "center" in viewer.show and len(world.moving):
            masses = world.bodies.mass[world.moving]
            if world.changing_masses:
                masses = build.read(
                    shown_run.solver_run.latest, *(f"{n}.mass" for n in world.names_in(world.bodies[world.moving]))
                )
            landmarks.draw_centre_of_mass(sketch, project(masses @ pose.position[world.moving] / masses.sum()))
        if "names" in viewer.show:
            landmarks.draw_names(sketch, world, pose, project, metre)
        if "legend" in viewer.show and not viewer.layout.side_by_side:
            for ghost, point in viewer.picture.ghosts(viewer.shown_runs, pose, lag) if "ghosts" in viewer.show else ():
                place = project(point)
                if ((place > sketch.low) & (place < sketch.high)).all():
                    below = place + np.array([0, min(metre * viewer.picture.bodies.typical_radius, 30)])
                    sketch.label(tr("ghost: {label}", label=ghost.label), theme.ink(ghost.tint), place, below)
        if "zero" in viewer.show and world.settings.gravity.any():
            height = world.settings.zero_height if self.dragged_zero is None else self.dragged_zero
            self.zero_knob = landmarks.draw_zero_of_height(sketch, stage, viewer.camera, height, project)

    def _draw_flags(self, sketch: Sketch, project: Project, shown_run: ShownRun, lag: float) -> None:
        build, stage = self._viewer.loop.build, self._viewer.picture.stage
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
