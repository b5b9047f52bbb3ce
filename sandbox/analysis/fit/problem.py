"""What a fit compares: columns of data, and the scene's quantities at the same times."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from sandbox.analysis.fit.data import Data
from sandbox.errors import RunError, SceneError
from sandbox.language import tr
from sandbox.physics.bundle import Floats
from sandbox.scene.expression import Switch
from sandbox.scene.parameters import declared, resolve, sliders
from sandbox.scene.parser import normalise
from sandbox.session.columns import Columns
from sandbox.session.file import Recording
from sandbox.session.replay import Replay
from sandbox.world.build import Build, Setup
from sandbox.world.units import unit_of

MOST_PARAMETERS = 20
MOST_STEPS = 5_000_000  # in a run, of which a fit makes hundreds. More is likely a time that is not in seconds.


@dataclass(frozen=True)
class Match:
    column: str  # as it was asked for
    name: str  # its heading, less the unit
    quantity: str
    unit: str  # the column's, for showing it
    factor: float  # from that unit to the quantity's


class Problem:
    """`measured` has a row for each of the `times` and a column for each match, with NaN where the data has a gap."""

    def __init__(
        self, build: Build, data: Data, vary: Sequence[str], match: Mapping[str, str], time: str | None, start: float
    ) -> None:
        self.names = [normalise(name) for name in vary]
        self.title, self.notices = build.setup.file.title, list[str]()
        if not 1 <= len(self.names) <= MOST_PARAMETERS or not match:
            raise SceneError(
                tr(
                    "a fit varies from 1 to {most_parameters} parameters, and needs a column to match",
                    most_parameters=MOST_PARAMETERS,
                )
            )
        self._read_parameters(build)
        self._read_data(build, data, match, time, start)
        self.setup: Setup = replace(build.setup, duration=float(self.times[-1]))

    def simulate(self, values: Floats, times: Floats) -> Floats:
        """Raises SceneError or RunError where the scene cannot be built or run with these values."""
        build = self.build(values)
        replay, columns = Replay(build, Recording(build.setup), None, times), Columns(build, self.quantities)
        rows = np.vstack([columns.read_soundly(*batch) for batch in replay.batches(lambda _: None)])
        replay.conclude()
        if len(rows) < len(times):
            raise RunError(tr("the run ends before the data does, at {times:g} s", times=times[len(rows)]))
        if not np.isfinite(rows).all():
            row, column = np.argwhere(~np.isfinite(rows))[0]
            raise RunError(
                tr(
                    "'{quantities}' is not a finite number at t = {times:g} s",
                    quantities=self.quantities[column],
                    times=times[row],
                )
            )
        return rows

    def build(self, values: Floats) -> Build:
        return Build(self.setup.with_parameters(dict(zip(self.names, values.tolist(), strict=True))))

    def _read_parameters(self, build: Build) -> None:
        file = build.setup.file
        ranges = {slider.name: slider for slider in sliders(file)}
        values, specs = resolve(file, build.setup.parameters), declared(file)
        for name in self.names:
            if name not in specs:
                resolve(file, {name: 0})  # for its message
            if self.names.count(name) > 1:
                raise SceneError(tr("'{name}' is varied twice", name=name))
            if isinstance(specs[name].value, Switch) or (name in ranges and ranges[name].whole):
                raise SceneError(tr("'{name}' takes only whole values, so it cannot be fitted; try a sweep", name=name))
        self.guess = np.array([values.shown(name) for name in self.names])
        # The size of a notable change. A guess of 0 says nothing of it, but its slider does.
        spans = [abs(ranges[name].high - ranges[name].low) if name in ranges else 0.0 for name in self.names]
        self.scale = np.array([max(abs(at), span / 20) or 1.0 for at, span in zip(self.guess, spans, strict=True)])

    def _read_data(self, build: Build, data: Data, match: Mapping[str, str], time: str | None, start: float) -> None:
        self.quantities = [quantity.strip() for quantity in match.values()]
        Columns(build, self.quantities)  # for its messages
        clock = data.time_column() if time is None else data.column(time)
        self.matches, columns = list[Match](), []
        for name, quantity in zip(match, self.quantities, strict=True):
            column, unit = data.column(name), unit_of(build.world, quantity)
            if column is clock:
                raise SceneError(
                    tr("{label}: '{name}' is taken for the time; name the column of times", label=data.label, name=name)
                )
            factor = data.factor(column, unit)
            self.matches.append(Match(name.strip(), column.name or quantity, quantity, column.unit or unit, factor))
            columns.append(data.numbers(column) * factor)
        times, measured = data.times(clock) - start, np.column_stack(columns)
        filled = ~np.isnan(measured).all(axis=1)
        if early := int(np.count_nonzero(filled & (times < 0))):
            self.notices.append(
                tr("Left out {count} rows from before the scene starts.", count=early)
                if early > 1
                else tr("Left out 1 row from before the scene starts.")
            )
        self.times, self.measured = times[filled & (times >= 0)], measured[filled & (times >= 0)]
        counts = np.count_nonzero(~np.isnan(self.measured), axis=0)
        if counts.min() <= len(self.names):
            sparse = self.matches[int(counts.argmin())].column
            raise SceneError(
                tr(
                    "{label}: '{sparse}' has {counts} values, and needs more than are varied",
                    label=data.label,
                    sparse=sparse,
                    counts=counts.min(),
                )
            )
        if self.times[-1] / build.dt > MOST_STEPS:
            raise SceneError(
                tr(
                    "{label}: its times run to {times:g} s, which is over {most_steps:,} steps; put their unit "
                    "in the heading, as in 't (ms)', or give the time at which the scene starts",
                    label=data.label,
                    times=self.times[-1],
                    most_steps=MOST_STEPS,
                )
            )
