"""Fits a line or a curve to one of a plot's quantities, and draws it over the plot."""

import time

import numpy as np
from imgui_bundle import imgui, implot

from sandbox.analysis.traces import Traces
from sandbox.analysis.trend import Trend, fit_trend
from sandbox.language import phrase, tr
from sandbox.ui.theme import theme
from sandbox.ui.widgets import choose, draw_text, figure, note, rgba
from sandbox.ui.wording import spoken, symbol
from sandbox.world.world import World

_CURVES = {
    None: phrase("nothing"),
    "line": phrase("a line"),
    "parabola": phrase("a parabola"),
    "sine": phrase("a sine"),
    "exponential": phrase("an exponential"),
    "power": phrase("a power"),
}
REFIT_SECONDS = 0.2  # while the plot grows: figures that changed faster could not be read


class TrendPanel:
    def __init__(self) -> None:
        self.curve: str | None = None
        self.trend: Trend | None = None
        self._series, self._fitted_at = 0, 0.0
        self._fitted: tuple[object, ...] = ()

    def fit(self, shown: Traces, between: list[float]) -> None:
        """To the leader's points: between two places, or else all of them."""
        leading = [trace for trace in shown.traces if trace.leads]
        self._series = min(self._series, len(leading) - 1)
        trace = leading[self._series]
        inside = (trace.x >= min(between, default=-np.inf)) & (trace.x <= max(between, default=np.inf))
        wanted = self.curve, trace.label, shown.x_label, trace.x[inside].tobytes(), trace.y[inside].tobytes()
        is_due = wanted[:3] != self._fitted[:3] or time.monotonic() > self._fitted_at + REFIT_SECONDS
        if wanted != self._fitted and is_due:
            self.trend = fit_trend(self.curve, trace.x[inside], trace.y[inside]) if self.curve else None
            self._fitted, self._fitted_at = wanted, time.monotonic()

    def draw_curve(self) -> None:
        """Inside the plot."""
        if self.trend:
            x = np.linspace(*self.trend.span, 400)
            implot.plot_line("##trend", x, self.trend.at(x), implot.Spec(line_color=rgba(theme.text), line_weight=1.3))

    def draw(self, world: World, shown: Traces, has_cursors: bool) -> None:
        names = [spoken(world, trace.label) for trace in shown.traces if trace.leads]
        imgui.align_text_to_frame_padding()
        draw_text(tr("Fit"))
        imgui.same_line()
        imgui.set_next_item_width(124)
        if (picked := choose("##curve", tr(_CURVES[self.curve]), list(map(tr, _CURVES.values())))) is not None:
            self.curve = list(_CURVES)[picked]
        if self.curve and len(names) > 1:
            imgui.same_line(spacing=4)
            imgui.set_next_item_width(-1)
            picked = choose("##fitted", names[min(self._series, len(names) - 1)], names)
            self._series = self._series if picked is None else picked
        if self.curve and not self.trend:
            note(tr("There are too few points to fit."))
        elif self.curve and (trend := self.trend):
            draw_text(trend.formula.format(x=symbol(shown.x_label) if shown.x_label.isidentifier() else "x"))
            draw_text(",   ".join(f"{letter}\u00a0=\u00a0{figure(v, 4)}" for letter, v in trend.values.items()), wrap=0)
            miss = f"{figure(trend.rms, 2)} {shown.y_unit}".strip()
            note(
                tr("Between the cursors, it misses by {miss} (rms).", miss=miss)
                if has_cursors
                else tr("It misses by {miss} (rms). Cursors choose a part to fit.", miss=miss)
            )
