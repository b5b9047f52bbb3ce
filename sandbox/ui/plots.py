"""The scene's plots, live, with a line for each solver."""

import math
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import numpy as np
from imgui_bundle import imgui, implot

from sandbox.analysis.traces import Trace, Traces
from sandbox.language import tr
from sandbox.physics.bundle import Floats
from sandbox.session.loop import Loop
from sandbox.ui.theme import Color, theme
from sandbox.ui.widgets import PINNED, dot, draw_text, label, packed, rgba, text_size
from sandbox.ui.wording import spoken
from sandbox.view.picture import ShownRun
from sandbox.world.components import Plot
from sandbox.world.looks import rgb
from sandbox.world.units import unit_of, with_unit
from sandbox.world.world import World

_COLORS = tuple(tuple(rgb(color)) for color in ("#5cb0ff", "#ffc24b", "#7ddc8c", "#c79bff", "#ff8a6b", "#6fe3e8"))
LEAST_HEIGHT, LEAST_WIDTH = 118.0, 220.0
MOST_POINTS = 400
SQUAT = 95.0  # below this height, ImPlot's own ticks run into each other


def series_color(number: int) -> Color:
    return theme.ink(_COLORS[number % len(_COLORS)])


def traces_of(loop: Loop, shown_runs: list[ShownRun], index: int) -> Traces:
    watchlist, world = loop.watchlist, loop.build.world
    plot, first, traces = watchlist.plots[index], watchlist.plot_start[index], []
    alike = [
        each for each in shown_runs if each.loop.watchlist.labels == watchlist.labels and not each.solver_run.behind
    ]
    for shown_run in sorted(alike or shown_runs[:1], key=lambda each: each.leads):
        columns, about = (
            shown_run.loop.recent(shown_run.solver_run),
            (shown_run.label, shown_run.tint, shown_run.leads or not alike, not shown_run.solver_run.failure),
        )
        traces += [
            Trace(*about, number, series.label, columns[0], columns[first], columns[first + 1 + number])
            for number, series in enumerate(plot.y)
        ]
    units = {unit_of(world, series.label) for series in plot.y}
    return Traces(plot.name, plot.x.label, unit_of(world, plot.x.label), units.pop() if len(units) == 1 else "", traces)


def draw_plots_in_columns(loop: Loop, shown_runs: list[ShownRun], ghosts: bool) -> None:
    """Fills a panel that is wider than it is tall, with as few columns as will hold them."""
    room, count = imgui.get_content_region_avail(), len(loop.watchlist.plots)
    rows = min(max(int(room.y // (1.3 * LEAST_HEIGHT)), 1), count)
    columns = min(math.ceil(count / rows), max(int(room.x // LEAST_WIDTH), 1))
    for column, indices in enumerate(np.array_split(np.arange(min(count, rows * columns)), columns)):
        size = (room.x + imgui.get_style().item_spacing.x) / columns - imgui.get_style().item_spacing.x, room.y
        imgui.begin_child(f"column{column}", size, window_flags=PINNED | imgui.WindowFlags_.no_scrollbar)
        draw_plots(loop, shown_runs, room.y, ghosts, indices.tolist())
        imgui.end_child()
        imgui.same_line()


def draw_plots(
    loop: Loop, shown_runs: list[ShownRun], height: float, ghosts: bool = True, indices: Sequence[int] = ()
) -> None:
    """Shares `height` among the plots, or among some of them. Without `ghosts`, only the leader has lines."""
    plots = {index: loop.watchlist.plots[index] for index in indices or range(len(loop.watchlist.plots))}
    each = min(max(height / len(plots), LEAST_HEIGHT), 360) - imgui.get_style().item_spacing.y
    for index, plot in plots.items():
        if not imgui.is_rect_visible((1, each)):
            imgui.dummy((1, each))
            continue
        top, traces = imgui.get_cursor_pos_y(), traces_of(loop, shown_runs, index)
        draw_text(with_unit(title_of(loop.build.world, plot), traces.y_unit), wrap=0)
        with text_size(13.5):
            if len(plot.y) == 1 and plot.title:
                imgui.same_line(spacing=10)
            if len(plot.y) > 1 or plot.title:
                draw_key(loop.build.world, plot)
                imgui.new_line()
            with plotting(
                f"##plot{index}", traces, max(each - (imgui.get_cursor_pos_y() - top), 60), loop, ghosts=ghosts
            ):
                pass


def title_of(world: World, plot: Plot) -> str:
    title = plot.title or ", ".join(spoken(world, series.label) for series in plot.y)
    return (
        title
        if plot.x.label == "t"
        else tr("{title} against {quantity}", title=title, quantity=spoken(world, plot.x.label))
    )


def draw_key(world: World, plot: Plot) -> None:
    for number, series in enumerate(plot.y):
        text = spoken(world, series.label)
        if imgui.get_content_region_avail().x < imgui.calc_text_size(text).x + 16:
            imgui.new_line()
        dot(series_color(number))
        draw_text(text, theme.muted)
        imgui.same_line(spacing=10)


@contextmanager
def plotting(
    name: str, shown: Traces, height: float, loop: Loop, labelled: bool = False, ghosts: bool = True
) -> Iterator[tuple[float, float]]:
    """Draws the lines, and yields the limits of x while more can be added."""
    watchlist, timed = loop.watchlist, shown.x_label == "t"
    # A solver that has diverged does not set the range, which would flatten the rest.
    sound = [trace for trace in shown.traces if trace.sound] or shown.traces[-1:]
    low, high = range_of([trace.y for trace in sound])
    limits = (
        (max(loop.time - watchlist.span, 0), max(loop.time, watchlist.span / 4))
        if timed
        else range_of([t.x for t in sound])
    )
    if shown.x_unit == "Hz":
        low, limits = 0.0, (0.0, float(sound[-1].x[-1]) or 1.0)
    names = [spoken(loop.build.world, each) for each in dict.fromkeys(trace.label for trace in shown.traces)]
    x_label = with_unit(spoken(loop.build.world, shown.x_label), shown.x_unit)
    y_label = with_unit(names[0], shown.y_unit) if len(names) == 1 else shown.y_unit
    with canvas(name, height, *((x_label, y_label) if labelled else ("", "")), clickable=labelled) as visible:
        if visible:
            implot.setup_axes_limits(*limits, low, high, implot.Cond_.always)
            if height < SQUAT and 1e-300 < high - low < 1e300:
                implot.setup_axis_ticks(implot.ImAxis_.y1, _few_ticks(low, high))
            if not labelled:
                name_axis(shown.axis_labels[0] if timed else x_label)
        leading = {trace.series: trace for trace in shown.traces if trace.leads}
        for order, trace in enumerate(shown.traces if visible else ()):
            if not (ghosts or trace.leads) or (
                timed and _is_hidden(trace, leading[trace.series], (high - low) / height)
            ):
                continue
            color = rgba(series_color(trace.series)) if trace.leads else rgba(theme.ink(trace.tint), 0.9)
            kept = _thinned(trace.y, round(trace.x[0] / (watchlist.stride * loop.build.dt))) if timed else slice(None)
            spec = implot.Spec(line_color=color, line_weight=max(2.8 - 1.2 * trace.series, 1.6) if trace.leads else 1.6)
            y = (
                trace.y[kept]
                if trace.sound
                else np.clip(trace.y[kept], low - 1e3 * (high - low), high + 1e3 * (high - low))
            )
            implot.plot_line(f"##{order}", np.ascontiguousarray(trace.x[kept]), np.ascontiguousarray(y), spec)
        yield limits if visible else (np.nan, np.nan)


def _few_ticks(low: float, high: float) -> list[float]:
    least = (high - low) / 3.3
    decade = 10.0 ** np.floor(np.log10(least))
    step = next(factor * decade for factor in (1, 1.5, 2, 3, 5, 10) if factor * decade >= least)
    return (np.arange(np.ceil(low / step), np.floor(high / step) + 1) * step + 0.0).tolist()


def _is_hidden(trace: Trace, leader: Trace, pixel: float) -> bool:
    return (
        trace is not leader and len(trace.y) == len(leader.y) and bool(np.abs(trace.y - leader.y).max() < 0.3 * pixel)
    )


def name_axis(text: str) -> None:
    """Inside the plot's corner, which takes no room."""
    corner, size = implot.get_plot_pos() + implot.get_plot_size(), imgui.calc_text_size(text)
    imgui.get_window_draw_list().add_text((corner.x - size.x - 1, corner.y - size.y), packed(theme.muted), text)


@contextmanager
def canvas(name: str, height: float, x_label: str, y_label: str, clickable: bool = False) -> Iterator[bool]:
    """Yields whether the plot is in view."""
    flags = implot.Flags_.canvas_only | (0 if clickable else implot.Flags_.no_inputs)
    if visible := implot.begin_plot(name, (-1, height), flags):
        for axis, text in ((implot.ImAxis_.x1, x_label), (implot.ImAxis_.y1, y_label)):
            implot.setup_axis(axis, label(text), implot.AxisFlags_.no_highlight | implot.AxisFlags_.no_side_switch)
            implot.setup_axis_format(axis, "%.6g")
    yield visible
    if visible:
        implot.end_plot()


def range_of(columns: list[Floats]) -> tuple[float, float]:
    values = np.concatenate(columns)
    finite = values[np.isfinite(values)]
    low, high = (float(finite.min()), float(finite.max())) if finite.size > len(columns) else (0.0, 0.0)
    margin = max(0.1 * (high - low), 1e-4 * max(abs(low), abs(high))) or 1.0
    return low - margin, high + margin


def _thinned(values: Floats, first_sample: int) -> Floats:
    """Indices that keep each bucket's peak and trough. Buckets are fixed in time, so a scrolling line is steady."""
    width = 2 * len(values) // MOST_POINTS
    if width < 3:
        return np.arange(len(values))
    start = -first_sample % width
    buckets = values[start : start + (len(values) - start) // width * width].reshape(-1, width)
    extremes = np.sort(np.column_stack([buckets.argmin(axis=1), buckets.argmax(axis=1)]), axis=1)
    inner = (extremes + start + width * np.arange(len(buckets))[:, None]).ravel()
    return np.concatenate([[0], inner, [len(values) - 1]])
