"""The scene's plots, live, with a line for each solver."""

import numpy as np
from imgui_bundle import imgui, implot

from sandbox.physics.bundle import Floats
from sandbox.session.loop import Loop
from sandbox.ui.gui import MUTED, dot, rgba, text, text_size
from sandbox.view.picture import Runner
from sandbox.world.looks import rgb
from sandbox.world.units import unit_of

SERIES_COLORS = tuple(tuple(rgb(color)) for color in ("#5cb0ff", "#ffc24b", "#7ddc8c", "#c79bff", "#ff8a6b", "#6fe3e8"))
LEAST_HEIGHT = 118.0
MOST_POINTS = 400


def draw_plots(loop: Loop, runners: list[Runner], height: float) -> None:
    """Shares `height` among the plots."""
    watchlist = loop.watchlist
    each = min(max(height / len(watchlist.plots), LEAST_HEIGHT), 360)
    for index in range(len(watchlist.plots)):
        top = imgui.get_cursor_pos_y()
        _draw_caption(loop, index)
        with text_size(13.5):
            _draw_plot(
                loop,
                runners,
                index,
                max(each - (imgui.get_cursor_pos_y() - top) - imgui.get_style().item_spacing.y, 60),
            )


def _draw_caption(loop: Loop, index: int) -> None:
    plot, world = loop.watchlist.plots[index], loop.build.world
    units = {unit_of(world, series.label) for series in plot.y}
    unit = f" ({units.pop()})" if len(units) == 1 and all(units) else ""
    against = f" against {plot.x.label}" * (plot.x.label != "t")
    text((plot.title or plot.y[0].label) + unit + against, wrap=0)
    with text_size(13.5):
        for number, series in enumerate(plot.y):
            if number or len(plot.y) == 1:
                imgui.same_line(spacing=10)
                if imgui.get_content_region_avail().x < imgui.calc_text_size(series.label).x + 16:
                    imgui.new_line()
            dot(SERIES_COLORS[number % len(SERIES_COLORS)])
            text(series.label, MUTED)


def _draw_plot(loop: Loop, runners: list[Runner], index: int, height: float) -> None:
    watchlist = loop.watchlist
    plot, first = watchlist.plots[index], watchlist.plot_start[index]
    # The leader goes last, on top. A solver that has diverged does not set the range, which would flatten the rest.
    alike = [runner for runner in runners if runner.loop.watchlist.width == watchlist.width and not runner.lane.behind]
    shown = [
        (runner, runner.loop.recent(runner.lane))
        for runner in sorted(alike or runners[:1], key=lambda runner: runner.leads)
    ]
    sound = [columns for runner, columns in shown if runner.lane.failure is None] or [shown[-1][1]]
    values = np.hstack([columns[first : first + 1 + len(plot.y)] for columns in sound])
    if not implot.begin_plot(f"##plot{index}", (-1, height), implot.Flags_.canvas_only | implot.Flags_.no_inputs):
        return
    low, high = _range(values[1:], len(sound))
    timed = plot.x.label == "t"
    times = max(loop.time - watchlist.span, 0), max(loop.time, watchlist.span / 4)
    implot.setup_axes_limits(*(times if timed else _range(values[:1], len(sound))), low, high, implot.Cond_.always)
    for axis in (implot.ImAxis_.x1, implot.ImAxis_.y1):
        implot.setup_axis_format(axis, "%.6g")
    for order, (runner, columns) in enumerate(shown):
        for number in range(len(plot.y)):
            leads = runner.leads
            color = rgba(SERIES_COLORS[number % len(SERIES_COLORS)]) if leads else rgba(runner.tint, 0.9)
            x, y = columns[first], columns[first + 1 + number]
            kept = _thinned(y, round(columns[0, 0] / (watchlist.stride * loop.build.dt))) if timed else slice(None)
            spec = implot.Spec(line_color=color, line_weight=max(2.8 - 1.2 * number, 1.6) if leads else 1.6)
            implot.plot_line(
                f"##{order}.{number}",
                x[kept],
                np.clip(y[kept], low - 1e3 * (high - low), high + 1e3 * (high - low)),
                spec,
            )
    implot.end_plot()


def _range(values: Floats, solvers: int) -> tuple[float, float]:
    finite = values[np.isfinite(values)]
    low, high = (float(finite.min()), float(finite.max())) if finite.size > len(values) * solvers else (0.0, 0.0)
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
