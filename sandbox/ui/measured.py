"""Measured data laid over a plot of the scene's whole run, which follows the sliders: a fit by eye."""

import re
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import numpy as np
from imgui_bundle import icons_fontawesome_6 as icons
from imgui_bundle import imgui, implot

from sandbox.analysis.fit.cells import WORKBOOKS, is_number
from sandbox.analysis.fit.data import Column, Data, read_data
from sandbox.errors import RunError, SceneError
from sandbox.interrupt import aside
from sandbox.language import tr
from sandbox.physics.bundle import Floats
from sandbox.session.columns import Columns
from sandbox.session.file import Recording
from sandbox.session.replay import Replay
from sandbox.ui.context import ToolContext
from sandbox.ui.plots import canvas, name_axis, range_of, series_color
from sandbox.ui.theme import theme
from sandbox.ui.widgets import SMALL, choose, dot, draw_text, figure, note, rgba, text_size, tip
from sandbox.ui.wording import spoken, symbol
from sandbox.world.build import Build
from sandbox.world.quantities import suggestions
from sandbox.world.units import unit_of, with_unit

DATA_SUFFIXES = (".csv", ".tsv", ".txt", ".dat", ".zip", *WORKBOOKS)
CURVE_POINTS, MOST_DOTS, HEIGHT = 1200, 600, 170.0
MOST_STEPS = 200_000  # of a run that is made again at each move of a slider


@dataclass(frozen=True)
class Laid:
    """One column, in the unit of the quantity that it is laid over."""

    data: Data
    column: Column
    quantity: str
    times: Floats
    values: Floats


class Measured:
    def __init__(self) -> None:
        self.laid: Laid | None = None
        self.run: tuple[Laid, Floats, Floats, float] | None = None  # the scene's times and values, and its rms miss
        self._asked: tuple[Build, Laid] | None = None
        self._problem = ""

    def open(self, context: ToolContext, path: str) -> None:
        """Takes the first column that has a quantity's name, or else the first that could be one of those plotted."""
        with aside():
            data = read_data(path)
        build, quantities = context.loop.build, _quantities(context)
        pairs = [(column, quantity) for column in _columns(data) for quantity in quantities]
        if not pairs:
            raise SceneError(tr("{path}: it needs a column of times, and one of values", path=path))
        pairs.sort(key=lambda pair: not _is_named(*pair))
        for pair in pairs[: 20 * len(quantities)]:
            with suppress(SceneError):
                self.laid = _laid(build, data, *pair)
                return
        _laid(build, data, *pairs[0])  # for its message

    def draw(self, context: ToolContext) -> None:
        if not (laid := self.laid):
            return
        if not self._asked or self._asked[0] is not context.loop.build or self._asked[1] is not laid:
            self._asked = context.loop.build, laid
            context.later(partial(self._run, *self._asked), "measured", False)
        unit = unit_of(context.world, laid.quantity) if laid.quantity in _quantities(context) else ""
        with text_size(SMALL):
            imgui.align_text_to_frame_padding()
            draw_text(with_unit(Path(laid.data.label).name[:36], unit))
            imgui.same_line(imgui.get_content_region_avail().x - 26)
            self.laid = None if imgui.button(f"{icons.ICON_FA_XMARK}##data", (26, 0)) else laid
            tip(tr("Take the data away"))
            self._draw_choices(context, laid)
            self._draw_plot(context, laid)
            if self._problem:
                note(self._problem, theme.warning)
            elif self.run:
                miss = f"{figure(self.run[3])} {unit}".strip()
                note(tr("The scene misses by {miss} (rms). Move the sliders to make that less.", miss=miss))
        imgui.separator()

    def _draw_choices(self, context: ToolContext, laid: Laid) -> None:
        columns, quantities = _columns(laid.data), _quantities(context)
        headings = [
            column.heading or tr("column {index}", index=laid.data.columns.index(column) + 1) for column in columns
        ]
        dot(series_color(1))
        imgui.set_next_item_width(100)
        column = choose("##column", headings[columns.index(laid.column)], headings)
        imgui.same_line()
        dot(series_color(0))
        imgui.set_next_item_width(-1)
        quantity = choose(
            "##quantity", spoken(context.world, laid.quantity), [spoken(context.world, q) for q in quantities]
        )
        if column is not None or quantity is not None:
            context.later(partial(self._choose, context, laid, None if column is None else columns[column], quantity))

    def _choose(self, context: ToolContext, laid: Laid, column: Column | None, quantity: int | None) -> None:
        """A new column takes the quantity of its name, if there is one."""
        quantities, column = _quantities(context), column or laid.column
        named = (each for each in quantities if _is_named(column, each))
        wanted = next(named, laid.quantity) if quantity is None else quantities[quantity]
        self.laid = _laid(context.loop.build, laid.data, column, wanted)

    def _draw_plot(self, context: ToolContext, laid: Laid) -> None:
        _, times, values, _ = self.run if self.run and self.run[0] is laid else (laid, np.zeros(0), np.zeros(0), 0)
        with canvas("##measured", HEIGHT, "", "") as visible:
            if not visible:
                return
            implot.setup_axes_limits(0, laid.times[-1], *range_of([laid.values]), implot.Cond_.always)
            name_axis("t (s)")
            every, ink = 1 + len(laid.times) // MOST_DOTS, rgba(series_color(1))
            dots = implot.Spec(
                marker=implot.Marker_.circle, marker_size=1.8, marker_fill_color=ink, marker_line_color=ink
            )
            implot.plot_line("##run", times, values, implot.Spec(line_color=rgba(series_color(0)), line_weight=2.0))
            implot.plot_scatter("##data", laid.times[::every].copy(), laid.values[::every].copy(), dots)
            implot.plot_inf_lines(
                "##now", np.array([context.loop.time]), implot.Spec(line_color=rgba(theme.muted, 0.6))
            )

    def _run(self, build: Build, laid: Laid) -> None:
        """From the start, with the sliders as they are now."""
        self.run, self._problem = None, ""
        times = np.union1d(np.linspace(0, laid.times[-1], CURVE_POINTS), laid.times)
        try:
            with aside():
                build = build.with_choices(replace(build.setup, duration=float(times[-1])))
                replay, columns = Replay(build, Recording(build.setup), None, times), Columns(build, [laid.quantity])
                values = np.concatenate([[], *(columns.read(*batch)[:, 0] for batch in replay.batches(lambda _: None))])
                replay.conclude()
        except (SceneError, RunError) as error:
            self._problem = str(error)
            return
        times = times[: len(values)]  # an event may have ended the run
        rms = np.sqrt(np.mean((np.interp(laid.times, times, values) - laid.values) ** 2))
        kept = slice(None, None, 1 + len(times) // (3 * CURVE_POINTS))
        self.run = laid, times[kept].copy(), values[kept].copy(), float(rms)


def _is_named(column: Column, quantity: str) -> bool:
    """Tracker's v_{x} is bob.vx, and θ is theta."""
    own, *names = (
        symbol(re.sub(r"[\W_]", "", name).lower()) for name in (column.name, quantity, quantity.split(".")[-1])
    )
    return own in names


def _columns(data: Data) -> list[Column]:
    clock = data.time_column()
    return [column for column in data.columns if column is not clock and any(map(is_number, column.cells))]


def _quantities(context: ToolContext) -> list[str]:
    """Those that the scene plots come first, and then those of the body that it draws attention to."""
    plotted = [series.label for plot in context.world.plots for series in plot.y if "{" not in series.label]
    bodies = context.world.bodies[context.world.moving]
    first = context.screen.selected or next(
        iter(context.world.names_in(bodies[np.argsort(~bodies.trail, kind="stable")[:1]])), None
    )
    return [each for each in dict.fromkeys([*plotted, *suggestions(context.world, first)]) if each != "t"]


def _laid(build: Build, data: Data, column: Column, quantity: str) -> Laid:
    factor = data.factor(column, unit_of(build.world, quantity))
    times, values = data.times(data.time_column()), data.numbers(column) * factor
    kept = (times >= 0) & ~np.isnan(values)
    if kept.sum() < 2 or not times[kept][-1]:
        raise SceneError(
            tr(
                "{label}: '{heading}' needs at least two values, at times from 0 on",
                label=data.label,
                heading=column.heading,
            )
        )
    if times[kept][-1] > MOST_STEPS * build.dt:
        raise SceneError(
            tr(
                "{label}: its times run to {times:g} s, which is over {most_steps:,} steps. Put their unit "
                "in the heading, as in 't (ms)', or use 'sandbox fit'.",
                label=data.label,
                times=times[kept][-1],
                most_steps=MOST_STEPS,
            )
        )
    return Laid(data, column, quantity, times[kept], values[kept])
