"""The arrows on a screen's bodies: which there are, and on what scales."""

from collections.abc import Callable

import numpy as np

from sandbox.analysis.free_body import MOST_BODIES, Diagram, FreeBodies
from sandbox.physics.bundle import Floats, Ints
from sandbox.scene.presentation import ARROWS
from sandbox.ui.arrows import draw_arrows
from sandbox.ui.sketch import Sketch
from sandbox.ui.viewer import Viewer
from sandbox.view.arrow_scales import OVERSHOOT, ArrowScales
from sandbox.view.forces import Arrow, Kind, arrows_of, components
from sandbox.view.past import Past
from sandbox.view.picture import ShownRun
from sandbox.world.pose import Pose

FEW_BODIES = 24  # whose arrows can be prepared within a frame. In the window, more wait for `prepare`.


class SceneArrows:
    def __init__(self, viewer: Viewer) -> None:
        self._viewer = viewer
        self.scales: dict[str, float] = {}  # as last drawn: metres of arrow for each unit
        self.diagram: tuple[Diagram, list[Arrow], Pose, float] | None = None  # the selection's, with its largest force
        self._bodies: FreeBodies | None = None
        self._fitted: ArrowScales | None = None

    def prepare(self) -> None:
        """Finds now what `find` would find at its first need."""
        if len(rows := self._rows()):
            self._prepared(rows)

    def _rows(self) -> Ints:
        viewer, selected = self._viewer, self._viewer.selected_body
        if not viewer.show.intersection(ARROWS):
            return np.array([selected] * bool(selected and not viewer.building), dtype=int)
        rows = viewer.picture.build.world.moving[:MOST_BODIES]
        return np.append(rows[:-1], selected) if selected and selected not in rows else rows

    def find(self, shown_run: ShownRun, pose: Pose, lag: float) -> list[Arrow]:
        viewer, selected, rows = self._viewer, self._viewer.selected_body, self._rows()
        build, stage, solver_run = viewer.picture.build, viewer.picture.stage, shown_run.solver_run
        if not len(rows) or (viewer.is_live and len(rows) > FEW_BODIES and not self._is_prepared(rows)):
            return []
        bodies, fitted = self._prepared(rows)
        diagrams = bodies.diagrams(solver_run.latest)
        if stage.reference:
            diagrams = stage.reference.relative(build, solver_run.latest, viewer.picture.pose(solver_run), diagrams)
        axes = stage.frame_axes
        arrows = fitted.telling(arrows_of(build.world, diagrams, pose, viewer.show, selected, axes))
        if shown_run.leads:
            fitted.watch(arrows, viewer.time(lag), viewer.loop.hand is not None)
        self.scales = fitted.lengths(viewer.camera, viewer.frames_whole_motion) | viewer.aids.scales
        if selected and shown_run.leads:
            own = [arrow for arrow in arrows if arrow.body == selected and arrow.quantity == "force"]
            self.diagram = diagrams[rows.tolist().index(selected)], own, pose, fitted.largest_force_on(selected)
        if "strobe" in viewer.show and shown_run.leads and not stage.reference:
            viewer.picture.strobe.take(shown_run.loop, solver_run, pose, lag, viewer.strobe_interval)
            arrows += fitted.telling(self._on_images(shown_run, arrows, axes))
        return arrows

    def draw(self, sketch: Sketch, arrows: list[Arrow], project: Callable[[Floats], Floats]) -> None:
        """With a selection, the other bodies' arrows have no labels."""
        if not (arrows and self._fitted):
            return
        viewer, selected = self._viewer, self._viewer.selected_body
        vectors = np.array([(0 * a.vector, a.vector, a.vector if a.whole is None else a.whole) for a in arrows])
        scales = np.array([self.scales[arrow.quantity] for arrow in arrows])
        # A jolt is cut short, unless the scale is locked. Its label has the true size.
        most = [np.inf if a.quantity in viewer.aids.scales else self._fitted.largest[a.quantity] for a in arrows]
        scales *= np.minimum(OVERSHOOT * np.array(most) / np.linalg.norm(vectors[:, 2], axis=1), 1)
        lines = project(np.array([arrow.tail for arrow in arrows])[:, None] + vectors * scales[:, None, None])
        draw_arrows(sketch, arrows, lines, [bool(a.name) and selected in (None, a.body) for a in arrows])

    def _is_prepared(self, rows: Ints) -> bool:
        picture, known = self._viewer.picture, self._bodies
        is_current = known and known.build is picture.build and self._fitted and self._fitted.stage is picture.stage
        return bool(known and is_current and np.array_equal(known.bodies, rows))

    def _prepared(self, rows: Ints) -> tuple[FreeBodies, ArrowScales]:
        """While a slider moves, the stage is still that of the scene before, and the scales stay with it."""
        build, stage, known = self._viewer.picture.build, self._viewer.picture.stage, self._bodies
        same_rows = known is not None and np.array_equal(known.bodies, rows)
        if not (known and same_rows and known.build is build):
            self._bodies = known = FreeBodies(build, rows)
        if not (self._fitted and same_rows and self._fitted.stage is stage):
            self._fitted = ArrowScales(stage, known if stage.build is build else FreeBodies(stage.build, rows))
        return known, self._fitted

    def _on_images(self, shown_run: ShownRun, arrows: list[Arrow], axes: Floats) -> list[Arrow]:
        """Each strobe image keeps the velocity that it had, with no label."""
        if not any(arrow.kind == Kind.VELOCITY for arrow in arrows) and "velocity" not in self._viewer.show:
            return []
        past, found = Past(shown_run.loop, shown_run.solver_run), list[Arrow]()
        for time, pose, shown in self._viewer.picture.strobe.images:
            for body, velocity in zip(past.bodies.tolist(), past.velocities(time), strict=True):
                if shown[body]:
                    whole = Arrow(body, Kind.VELOCITY, "", pose.position[body], velocity)
                    parts = components(whole, axes) if "components" in self._viewer.show else []
                    found += [Arrow(body, Kind.VELOCITY, "", whole.tail, part.vector) for part in parts] or [whole]
        return found
