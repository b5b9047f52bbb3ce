"""From the shaky trail of a pointer to the few points that were meant. `grain` is about a pixel, in metres."""

import numpy as np

from sandbox.physics.bundle import Floats

CORNER = 4.0  # grains by which an outline may stray from the trail
BLUR = 7  # grains over which a curve is smoothed
CLOSING = 25.0  # grains: a trail that comes back this near to its start is closed
TURN_EACH, LENGTH_EACH = 0.55, 130.0  # a curve has a point for each so many radians, or grains
MOST_SAMPLES = 5000


def _evenly(trail: Floats, grain: float) -> Floats:
    lengths = np.append(0, np.cumsum(np.linalg.norm(np.diff(trail, axis=0), axis=1)))
    places = np.linspace(0, lengths[-1], min(int(lengths[-1] / grain) + 2, MOST_SAMPLES))
    return np.column_stack([np.interp(places, lengths, column) for column in trail.T])


def _cut_where_closed(points: Floats, grain: float) -> tuple[Floats, bool]:
    tail = 3 * len(points) // 4
    distances = np.linalg.norm(points - points[0], axis=1)
    is_closed = distances[tail:].min() < min(CLOSING * grain, distances.max() / 3)
    return (points[: tail + distances[tail:].argmin() + 1] if is_closed else points), bool(is_closed)


def outline(trail: Floats, grain: float) -> Floats:
    """Its corners, by the method of Douglas and Peucker. The last is the first again."""
    points = _cut_where_closed(_evenly(trail, grain), grain)[0]
    points = np.vstack([points, points[:1]])
    kept, stretches = {0, len(points) - 1}, [(0, len(points) - 1)]
    while stretches:
        first, last = stretches.pop()
        chord, offsets = points[last] - points[first], points[first : last + 1] - points[first]
        along = np.clip(offsets @ chord / (chord @ chord or 1), 0, 1)
        aside = np.linalg.norm(offsets - np.outer(along, chord), axis=1)
        if aside.max() > CORNER * grain:
            kept.add(corner := first + int(aside.argmax()))
            stretches += [(first, corner), (corner, last)]
    return points[sorted(kept)]


def curve(trail: Floats, grain: float) -> Floats:
    """Points for a spline to run through. If it is closed, the last is the first again."""
    points, is_closed = _cut_where_closed(_evenly(trail, grain), grain)
    if is_closed:
        points = _evenly(np.vstack([points, points[:1]]), grain)[:-1]
    weights, margin = np.exp(-0.5 * np.linspace(-3, 3, 6 * BLUR + 1) ** 2), ((3 * BLUR, 3 * BLUR), (0, 0))
    padded = np.pad(points, margin, "wrap") if is_closed else np.pad(points, margin, "reflect", reflect_type="odd")
    smooth = np.column_stack([np.convolve(column, weights / weights.sum(), "valid") for column in padded.T])
    smooth = np.vstack([smooth, smooth[:1]]) if is_closed else smooth
    steps = np.diff(smooth, axis=0)
    lengths = np.linalg.norm(steps, axis=1)
    turns = np.append(0, np.linalg.norm(np.diff(steps / np.maximum(lengths, 1e-9 * grain)[:, None], axis=0), axis=1))
    progress = np.append(0, np.cumsum(turns / TURN_EACH + lengths / (LENGTH_EACH * grain)))
    marks = np.linspace(0, progress[-1], int(np.ceil(progress[-1])) + 1)
    return smooth[np.unique(np.minimum(np.searchsorted(progress, marks), len(steps)))]


def passed(trail: Floats, centres: Floats, radii: Floats, may_circle: np.ndarray) -> list[int]:
    """Which circles a trail in a plane touches, in its order. Those that it `may_circle` count if it goes round."""
    points = _evenly(trail, float(np.ptp(trail, axis=0).max()) / 200 or 1.0)
    offsets = (points @ [1, 1j])[:, None] - centres @ [1, 1j]
    winding = np.angle(np.roll(offsets, -1, axis=0) * offsets.conj()).sum(axis=0)
    distances = np.abs(offsets)
    caught = np.flatnonzero((distances.min(axis=0) < radii) | (may_circle & (np.abs(winding) > np.pi)))
    return sorted(caught.tolist(), key=lambda circle: distances[:, circle].argmin())
