"""Draws ropes: spans that sag as far as they are slack, and arcs round what they wrap."""

import numpy as np

from sandbox.physics.bundle import Floats
from sandbox.physics.frames import bare_frames
from sandbox.physics.rotations import quaternions_of, rotated
from sandbox.view.brush import Brush, Paint, material, paint_of
from sandbox.view.stage import Stage
from sandbox.world.build import Build
from sandbox.world.figures import Cord
from sandbox.world.pose import Pose

SPAN_PIECES, ARC_PIECES = 12, 24
ROPE_RADIUS = 0.005  # of the stage's gauge
ARRIVAL, CENTRE, AXIS, SWEEP, SLACK = slice(0, 3), slice(3, 6), slice(6, 9), 9, 10


def hanging(stage: Stage, first: Floats, second: Floats, slack: Floats) -> Floats:
    """Points along each span, by a first axis: a parabola of about its own length."""
    span, slack = np.linalg.norm(second - first, axis=1), np.maximum(slack, 0)
    along = (second - first) / np.maximum(span, 1e-9 * stage.radius)[:, None]
    down = np.array([0.0, -1.0, 0.0]) if stage.table_top else -stage.up
    aside = down - 0.9 * along * (along @ down)[:, None] + [1e-3, 0, 0]
    bow = aside / np.linalg.norm(aside, axis=1, keepdims=True) * np.sqrt(3 * span * slack / 8 + slack**2 / 4)[:, None]
    share = np.linspace(0, 1, SPAN_PIECES + 1)[:, None, None]
    return first + share * (second - first) + 4 * share * (1 - share) * bow


def draw_strands(brush: Brush, points: Floats, radius: float, paint: Paint) -> None:
    """`points` has the shape (along, strands, 3), and `paint` a row for each strand. Pieces overlap a little."""
    steps = np.diff(points, axis=0)
    lengths = np.linalg.norm(steps, axis=2, keepdims=True)
    along, strands = np.nonzero(lengths[..., 0] > 1e-6 * radius)
    overlap = 0.8 * radius * steps[along, strands] / lengths[along, strands]
    brush.tubes(points[along, strands] - overlap, points[along + 1, strands] + overlap, radius, paint[strands])


class CordFigures:
    """Those that are led through eyelets, over pulleys or off drums."""

    def __init__(self, build: Build, stage: Stage, cords: list[Cord]) -> None:
        self.build, self.stage = build, stage
        self._program = build.compiled.program(
            (
                len(cord.entities),
                [part for b in cord.bends for part in (*b.arrival, *b.centre, *b.axis, b.sweep, b.slack)],
            )
            for cord in cords
        )
        self.entities = np.concatenate([np.repeat(cord.entities, len(cord.bends)) for cord in cords])
        self._goes_on = np.flatnonzero(np.diff(self.entities) == 0)
        self._is_eyelet = np.concatenate(
            [
                np.tile(
                    [0 < n < len(c.bends) - 1 and b.sweep.equals(0) for n, b in enumerate(c.bends)], len(c.entities)
                )
                for c in cords
            ]
        )
        self._paint = paint_of(build.world, self.entities)

    def _bends(self, pose: Pose) -> tuple[Floats, Floats]:
        """A row for each, and points along its arc. More than one turn looks as one does."""
        bends = np.nan_to_num(self.build.observe(self._program, bare_frames(pose.values[None]))).reshape(-1, SLACK + 1)
        sweep = np.abs(bends[:, SWEEP])
        sweep = np.copysign(np.where(sweep > 2 * np.pi, 2 * np.pi + sweep % (2 * np.pi), sweep), bends[:, SWEEP])
        rotations = np.linspace(0, 1, ARC_PIECES + 1)[:, None, None] * sweep[:, None] * bends[:, AXIS]
        orientations = quaternions_of(rotations.reshape(-1, 3)).reshape(ARC_PIECES + 1, -1, 4)
        return bends, bends[:, CENTRE] + rotated(orientations, bends[:, ARRIVAL] - bends[:, CENTRE])

    def spans(self, pose: Pose) -> tuple[Floats, Floats, Floats]:
        """The entity and the two ends of each."""
        arcs, first = self._bends(pose)[1], self._goes_on
        return self.entities[first], arcs[-1, first], arcs[0, first + 1]

    def draw(self, brush: Brush, pose: Pose) -> None:
        (bends, arcs), first, radius = self._bends(pose), self._goes_on, ROPE_RADIUS * self.stage.gauge
        spans = hanging(self.stage, arcs[-1, first], arcs[0, first + 1], bends[first + 1, SLACK])
        draw_strands(brush, spans, radius, self._paint[first])
        draw_strands(brush, arcs, radius, self._paint)
        brush.spheres(bends[self._is_eyelet, CENTRE], 3 * radius, material("brass"))
