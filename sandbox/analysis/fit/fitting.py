"""A fit, from the search to what is reported."""

import math
import os
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from sandbox.analysis.fit.problem import Problem
from sandbox.analysis.fit.search import Search
from sandbox.analysis.fit.statistics import INVOLVED, Estimate, covariance, follows_a_pattern, spread
from sandbox.errors import SceneError
from sandbox.files import check_suffix, check_writable
from sandbox.language import tr
from sandbox.physics.bundle import Floats
from sandbox.scene.parameters import declared, unit_label
from sandbox.session.file import Recording
from sandbox.session.replay import Replay

VAGUE = 0.5  # an error above this share of a parameter's size leaves it all but unknown


@dataclass(frozen=True, eq=False, repr=False)
class Fit:
    parameters: dict[str, Estimate]
    covariance: Floats  # in the order of the parameters; NaN for an undetermined one
    times: Floats  # the scene's
    residuals: dict[str, Floats]  # data less model for each column, in the quantity's unit; NaN at a gap
    notices: list[str]
    problem: Problem

    @property
    def values(self) -> dict[str, float]:
        """As `sandbox.load` takes them."""
        return {name: estimate.value for name, estimate in self.parameters.items()}

    @property
    def rms(self) -> float:
        """Of all the residuals together."""
        return _rms(np.concatenate(list(self.residuals.values())))

    def as_json(self) -> dict[str, Any]:
        parameters = {
            name: {"value": value, "error": error if math.isfinite(error) else None, "unit": unit}
            for name, (value, error, unit) in self.parameters.items()
        }
        columns = {name: {"rms": _rms(column), "points": _count(column)} for name, column in self.residuals.items()}
        return {"parameters": parameters, "rms": self.rms, "columns": columns, "notices": self.notices}

    def plot(self, path: str | os.PathLike[str]) -> None:
        """The data, the fitted curve and the residuals, as .png, .svg or .pdf."""
        from sandbox.analysis.fit.plot import draw_fit  # Matplotlib is slow to import

        check_suffix(Path(path), (".png", ".svg", ".pdf"))
        check_writable(Path(path))
        draw_fit(self.problem, self.parameters, Path(path))

    def __repr__(self) -> str:
        lines = [f"{name} = {estimate}" for name, estimate in self.parameters.items()]
        for match, column in zip(self.problem.matches, self.residuals.values(), strict=True):
            size = f"{_rms(column) / match.factor:.3g} {match.unit}".strip()
            lines.append(
                tr(
                    "{column} against {quantity}: rms residual {size}, over {count} points",
                    column=match.column,
                    quantity=match.quantity,
                    size=size,
                    count=_count(column),
                )
            )
        return "\n".join(lines)


def read_matches(given: str | Iterable[str] | Mapping[str, str]) -> dict[str, str]:
    """From texts such as "x=bob.x", where "x" alone means "x=x"."""
    if isinstance(given, Mapping):
        return {str(column): str(quantity) for column, quantity in given.items()}
    matches = {}
    for text in [given] if isinstance(given, str) else given:
        column, equals, quantity = (part.strip() for part in text.replace("＝", "=").partition("="))
        if not column or (equals and not quantity) or column in matches:
            raise SceneError(
                tr("a match is COLUMN=QUANTITY, such as x=bob.x, with each column once; unlike '{text}'", text=text)
            )
        matches[column] = quantity or column
    return matches


def fit(problem: Problem, on_run: Callable[[], None]) -> Fit:
    search, rows = Search(problem, on_run), len(problem.times)
    values = search.best()
    spreads, unseen = _uncertainty(search, values)
    undetermined = np.diag(unseen) > INVOLVED**2
    for at in np.flatnonzero(undetermined):  # one that has no effect may have wandered, which would look like a finding
        unmoved = np.where(np.arange(len(values)) == at, problem.guess, values)
        values = unmoved if search.cost(unmoved) <= search.cost(values) + 0.01 else values
    spreads[undetermined] = spreads[:, undetermined] = np.nan
    errors, specs = np.where(undetermined, np.inf, np.sqrt(np.diag(spreads))), declared(problem.setup.file)
    estimates = {
        name: Estimate(float(value), float(error), unit_label(specs[name]))
        for name, value, error in zip(problem.names, values, errors, strict=True)
    }
    residuals = dict(zip((match.column for match in problem.matches), search.misses(values, rows).T, strict=True))
    build = problem.build(values)
    notices = [
        *Replay(build, Recording(build.setup), None, problem.times).advice(),
        *problem.notices,
        *_doubts_of_parameters(problem, estimates, unseen),
        *_doubts_of_residuals(problem, residuals),
        *[tr("The search had not settled when it stopped; start it again from these values.")] * (not search.converged),
    ]
    return Fit(estimates, spreads, problem.times, residuals, notices, problem)


def _uncertainty(search: Search, values: Floats) -> tuple[Floats, Floats]:
    scale, rows = np.maximum(search.problem.scale, np.abs(values)), len(search.problem.times)
    points = _count(search.problem.measured)
    variance = points / (points - len(values))  # the weights have made each column's mean square 1
    jacobian, check = (search.jacobian(values, rows, stretch, central=True) * scale for stretch in (10, 3))
    scaled, unseen = covariance(jacobian, check, variance, search.signal(rows))
    return scaled * np.outer(scale, scale), unseen


def _doubts_of_parameters(problem: Problem, estimates: dict[str, Estimate], unseen: Floats) -> Iterator[str]:
    told = set[str]()
    for at, (name, (value, error, _)) in enumerate(estimates.items()):
        if math.isinf(error) and name not in told:
            tied = [
                other
                for other, part in zip(estimates, unseen[at], strict=True)
                if abs(part) > INVOLVED * unseen[at, at]
            ]
            told.update(tied)
            if len(tied) > 1:
                yield (
                    tr(
                        "The data cannot determine {value} apart: a change in one is made up for by the "
                        "rest. Fix one of them, or match another quantity.",
                        value=tr(" and ").join(tied),
                    )
                )
            else:
                yield tr(
                    "The data cannot determine {name}: what is matched does not depend on it, or not smoothly.",
                    name=name,
                )
        elif VAGUE * max(abs(value), problem.scale[at]) < error < math.inf:
            yield tr(
                "The data can hardly determine {name}: its error is about as large as it is, or larger.", name=name
            )


def _doubts_of_residuals(problem: Problem, residuals: dict[str, Floats]) -> Iterator[str]:
    for (name, column), measured in zip(residuals.items(), problem.measured.T, strict=True):
        if follows_a_pattern(column, measured):
            yield (
                tr(
                    "The scene does not match '{name}' to within its noise: the residuals are {value:.1%} of its "
                    "spread, and the errors given are too small. "
                    "Check its unit, sign, origin and start, the guess, and what the scene leaves out.",
                    name=name,
                    value=_rms(column) / spread(measured),
                )
            )


def _rms(values: Floats) -> float:
    return float(np.sqrt(np.nanmean(values**2)))


def _count(values: Floats) -> int:
    return int(np.count_nonzero(~np.isnan(values)))
