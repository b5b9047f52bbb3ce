"""The lines of one plot, for each solver: as a spectrum, a table or a chart."""

from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from sandbox.analysis.signals import spectrum
from sandbox.files import replacing
from sandbox.physics.bundle import Floats
from sandbox.tables import write_cells
from sandbox.world.units import with_unit


@dataclass(frozen=True)
class Trace:
    solver: str
    tint: tuple[float, ...]
    leads: bool
    sound: bool  # its solver has not diverged
    series: int
    label: str
    times: Floats
    x: Floats
    y: Floats


@dataclass(frozen=True)
class Traces:
    title: str
    x_label: str
    x_unit: str
    y_unit: str
    traces: list[Trace]  # the leader's last

    @property
    def axis_labels(self) -> tuple[str, str]:
        names = dict.fromkeys(trace.label for trace in self.traces)
        return with_unit(self.x_label, self.x_unit), with_unit(
            next(iter(names)) if len(names) == 1 else self.title, self.y_unit
        )

    def spectra(self) -> "Traces":
        """Up to a little past the last peak that can be seen."""
        found = [spectrum(trace.times, trace.y) for trace in self.traces]
        rates, sizes = found[-1]
        highest = 2.5 * rates[sizes >= 0.02 * sizes.max()].max()
        traces = [
            replace(trace, x=f[f <= highest], y=a[f <= highest])
            for trace, (f, a) in zip(self.traces, found, strict=True)
        ]
        return replace(self, x_label="frequency", x_unit="Hz", traces=traces)

    def write_table(self, path: Path) -> None:
        """A row for each solver and sample, as solvers may have started at different times."""
        solvers: dict[str, list[Trace]] = {}
        for trace in sorted(self.traces, key=lambda trace: not trace.leads):
            solvers.setdefault(trace.solver, []).append(trace)
        with replacing(path) as stream:
            write_cells(stream, ["solver", self.x_label, *(trace.label for trace in next(iter(solvers.values())))])
            for solver, own in solvers.items():
                for row in np.column_stack([own[0].x, *(trace.y for trace in own)]).tolist():
                    write_cells(stream, [solver, *row])

    def write_chart(self, target: object) -> None:
        from sandbox.analysis.charts import COLORS, chart  # Matplotlib is slow to import

        solvers = list(dict.fromkeys(trace.solver for trace in reversed(self.traces)))
        with chart(target, (8, 4)) as figure:
            axes = figure.subplots()
            for trace in sorted(self.traces, key=lambda trace: (solvers.index(trace.solver), trace.series)):
                style = ("-", "--", ":", "-.")[solvers.index(trace.solver) % 4]
                name = trace.label + f", {trace.solver}" * (len(solvers) > 1)
                axes.plot(trace.x, trace.y, style, color=COLORS[trace.series % len(COLORS)], label=f" {name}")
            axes.set(title=self.title, xlabel=self.axis_labels[0], ylabel=self.axis_labels[1])
            figure.legend(loc="outside lower center", ncols=3)
