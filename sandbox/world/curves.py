"""A smooth curve as pieces of polynomial, fitted until only rounding tells them from it."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.polynomial import polynomial

from sandbox.errors import SceneError
from sandbox.language import tr
from sandbox.physics.bundle import Floats
from sandbox.physics.collision.curves import TERMS

Sampler = Callable[[Floats], tuple[Floats, Floats]]  # gives the points and their derivatives, along a last axis

FIRST_PIECES, MOST_PIECES = 16, 3000
MOST_TURN, MOST_SPEEDUP = 0.12, 1.3  # within a piece, in radians and as a ratio: its chord is then a good first guess
SLOPE_ERROR = 1e-11  # at a piece's ends, relative
SHORTEST = 1e-9  # of the curve's size. A shorter piece is left out: it lies at a cusp, or where the curvature jumps.
JOINED, ALIGNED = 1e-5, 1e-3  # of that size, and in radians: two pieces that are nearer than this run on smoothly
STRAIGHT = 1e-6  # rad along half a piece: an inflection with less than this on one side is as good as at its end
_NODES = np.cos(np.pi * (np.arange(TERMS - 1) + 0.5) / (TERMS - 1))
_FIT = np.linalg.inv(polynomial.polyvander(_NODES, TERMS - 2))
_ENDS = np.array([-1.0, 1.0]) * (1 - 1e-9)  # just inside, so that a formula in parts gives this piece's part


@dataclass(frozen=True)
class Curve:
    terms: Floats  # (TERMS, pieces, 3): the coefficients of u, which runs from −1 to 1

    def __len__(self) -> int:
        return self.terms.shape[1]

    def moved(self, shift: Floats) -> "Curve":
        return Curve(np.vstack([self.terms[:1] + shift, self.terms[1:]]))

    def points(self, u: float) -> Floats:
        return np.asarray(polynomial.polyval(u, self.terms))

    def tangents(self, u: float) -> Floats:
        slopes = polynomial.polyval(u, polynomial.polyder(self.terms))
        return slopes / np.linalg.norm(slopes, axis=1, keepdims=True)

    def outline(self, each: int = 1) -> Floats:
        """Points along it, so many to a piece."""
        inner = np.stack([self.points(u) for u in np.linspace(-1, 1, each, endpoint=False)], axis=1)
        return np.vstack([inner.reshape(-1, 3), self.points(1.0)[-1:]])

    @cached_property
    def size(self) -> float:
        return float(np.ptp(self.outline(), axis=0).max())

    def joins(self) -> tuple[Floats, Floats]:
        """The gap and the angle from each piece to the next, and from the last to the first."""
        gaps, bends = (np.roll(of(-1.0), -1, axis=0) - of(1.0) for of in (self.points, self.tangents))
        return np.linalg.norm(gaps, axis=1) / self.size, np.linalg.norm(bends, axis=1)

    @cached_property
    def is_closed(self) -> bool:
        gaps, bends = self.joins()
        return bool(gaps[-1] < JOINED and bends[-1] < ALIGNED)


def fitted(sample: Sampler, breaks: Floats) -> Curve:
    """`breaks` are values of the parameter, from its first to its last, at which pieces must begin."""
    edges = np.interp(np.linspace(0, len(breaks) - 1, FIRST_PIECES + 1), np.arange(len(breaks)), breaks)
    edges = np.union1d(breaks, edges if len(breaks) == 2 else ())
    spans, kept, size = np.column_stack([edges[:-1], edges[1:]]), [], 0.0
    while len(spans):
        middle, half = spans.mean(axis=1), np.diff(spans)[:, 0] / 2
        points, slopes = sample(middle + np.array([*_NODES, *_ENDS, 0.0])[:, None] * half)
        if not (known := np.isfinite(points + slopes)[: TERMS - 1].all(axis=(0, 2))).all():
            raise SceneError(tr("is not a finite number near s = {middle:.4g}", middle=middle[~known][0]))
        slopes, size = slopes * half[:, None], size or float(np.ptp(points[: TERMS - 1], axis=(0, 1)).max())
        if not size:
            raise SceneError(tr("does not move; write it in terms of s"))
        slope_terms = np.tensordot(_FIT, slopes[: TERMS - 1], 1)
        terms = polynomial.polyint(slope_terms)
        terms[0], speeds = points[-1], np.linalg.norm(slopes, axis=2)
        with np.errstate(all="ignore"):
            misses = [
                np.linalg.norm(polynomial.polyval(u, slope_terms) - slopes[-3 + end], axis=1)
                for end, u in enumerate(_ENDS)
            ]
            bend = np.linalg.norm(slopes / speeds[..., None] - slopes[-1] / speeds[-1, :, None], axis=2).max(axis=0)
            is_good = (np.maximum(*misses) <= SLOPE_ERROR * speeds[-1] + 1e-15 * size) & (2 * bend <= MOST_TURN)
        is_good &= speeds.max(axis=0) <= MOST_SPEEDUP * speeds.min(axis=0)
        is_short = (speeds[: TERMS - 1].max(axis=0) < SHORTEST * size) | (np.abs(half) < 1e-14 * np.abs(middle))
        kept.append((middle[is_good & ~is_short], terms[:, is_good & ~is_short]))
        spans, middle = spans[~is_good & ~is_short], middle[~is_good & ~is_short]
        spans = np.vstack([np.column_stack([spans[:, 0], middle]), np.column_stack([middle, spans[:, 1]])])
        if len(spans) + sum(len(places) for places, _ in kept) > MOST_PIECES:
            raise SceneError(
                tr("winds too much: it would need more than {most_pieces:,} pieces", most_pieces=MOST_PIECES)
            )
    places = np.concatenate([places for places, _ in kept])
    return _smooth(_cut_at_inflections(np.concatenate([terms for _, terms in kept], axis=1)[:, np.argsort(places)]))


def _cut_at_inflections(terms: Floats) -> Curve:
    """In the x-y plane each piece then bends one way, so it lies along a given face at one place at most."""

    def bend(own: Floats, u: float) -> Floats:
        slope, change = (polynomial.polyval(u, polynomial.polyder(own, order)) for order in (1, 2))
        return np.cross(slope, change)[..., 2] / (slope**2).sum(axis=-1)

    pieces, grid = [], np.cos(np.pi * np.arange(TERMS) / (TERMS - 1))
    for own, first, last in zip(terms.swapaxes(0, 1), bend(terms, -1.0), bend(terms, 1.0), strict=True):
        if first * last >= 0 or min(abs(first), abs(last)) < STRAIGHT:
            pieces.append(own)
            continue
        cut = 0.0
        for halving in range(1, 31):
            cut += 0.5**halving * np.sign(bend(own, cut) * first)
        for ends in ((-1, cut), (cut, 1)):
            pieces.append(
                polynomial.polyfit(grid, polynomial.polyval(np.interp(grid, (-1, 1), ends), own).T, TERMS - 1)
            )
    return Curve(np.stack(pieces, axis=1))


def _smooth(curve: Curve) -> Curve:
    gaps, bends = curve.joins()
    for is_faulty, fault in ((gaps > JOINED, tr("a gap")), (bends > ALIGNED, tr("a corner"))):
        if is_faulty[:-1].any():
            place = ", ".join(
                f"{part:.3g}"
                for part in (curve.points(1.0)[is_faulty.argmax()] / curve.size).round(6) * curve.size + 0.0
            )
            raise SceneError(
                tr(
                    "has {fault} at ({place}); a track is smooth, so round it off or use two",
                    fault=fault,
                    place=place.removesuffix(", 0"),
                )
            )
    return curve


def through(points: Floats) -> Curve:
    """A cubic spline, which closes if its last point is its first."""
    from scipy.interpolate import CubicSpline  # slow to import

    chords = np.linalg.norm(np.diff(points, axis=0), axis=1)
    if not chords.all():
        raise SceneError(tr("has the same point twice in a row"))
    knots, is_closed = np.append(0, np.cumsum(chords)), np.linalg.norm(points[-1] - points[0]) < JOINED * chords.sum()
    ends = "periodic" if is_closed else "not-a-knot"
    spline = CubicSpline(knots, np.vstack([points[:-1], points[0 if is_closed else -1]]), bc_type=ends)
    return fitted(lambda s: (spline(s), spline(s, 1)), knots)
