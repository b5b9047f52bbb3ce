"""The Measure tab: a plot of anything, with cursors, a spectrum, a fit, a period timer and export."""

import re
from collections.abc import Callable
from pathlib import Path

import numpy as np
from imgui_bundle import icons_fontawesome_6 as icons
from imgui_bundle import imgui, implot
from platformdirs import user_documents_path

from sandbox.analysis.signals import period
from sandbox.analysis.traces import Trace, Traces
from sandbox.edit.draft import Draft
from sandbox.edit.typed import understood
from sandbox.errors import SceneError
from sandbox.files import stamped_path
from sandbox.language import tr
from sandbox.ui.context import ToolContext
from sandbox.ui.energy_bars import EnergyBars
from sandbox.ui.instrument_panel import draw_instrument_panel
from sandbox.ui.plots import draw_key, plotting, title_of, traces_of
from sandbox.ui.theme import theme
from sandbox.ui.trend_panel import TrendPanel
from sandbox.ui.widgets import SMALL, choose, dot, draw_text, figure, note, rgba, share_of_row, text_size, tip, toggle
from sandbox.ui.wording import spoken
from sandbox.world.quantities import suggestions
from sandbox.world.world import World

HEIGHT = 190.0


class Scope:
    def __init__(self) -> None:
        self.trends, self._bars = TrendPanel(), EnergyBars()
        self._typed = {"y": "", "x": "t"}
        self._chosen, self._spectral = 0, False
        self._cursors: list[float] = []  # as shares of the width, so that they stay in view

    def draw(self, context: ToolContext) -> None:
        self._draw_new_plot(context)
        plots = context.loop.watchlist.plots
        self._chosen = min(self._chosen, len(plots) - 1)
        imgui.set_next_item_width(-34)
        titles = [title_of(context.world, plot) for plot in plots]
        if (picked := choose("##plot", titles[self._chosen], titles)) is not None:
            self._chosen = picked
        imgui.same_line(spacing=4)
        imgui.begin_disabled(not context.world.plots)
        if imgui.button(icons.ICON_FA_TRASH, (30, 0)):
            context.edit(lambda draft, _, place=plots[self._chosen].x.value.location[:2]: draft.remove(place))  # type: ignore[misc]
        imgui.end_disabled()
        tip(tr("Remove this plot"))

        timed = traces_of(context.loop, context.screen.shown_runs, self._chosen)
        shown = timed.spectra() if self._spectral else timed
        with text_size(13.5):
            draw_key(context.world, plots[self._chosen])
            imgui.new_line()
            with plotting("##scope", shown, HEIGHT, context.loop, labelled=True) as limits:
                self._drag_cursors(limits)
                if np.isfinite(limits[0]):
                    self.trends.fit(shown, self._cursor_places(limits))
                    self.trends.draw_curve()
        self._draw_buttons(context, shown)
        with text_size(SMALL):
            self._draw_readings(context.world, shown, limits)
            self.trends.draw(context.world, shown, bool(self._cursors))
            draw_instrument_panel(context)
            imgui.separator_text(tr("Period timer"))
            self._draw_periods(context.world, timed)
            imgui.separator_text(tr("Energy"))
        self._bars.draw(context)

    def _draw_new_plot(self, context: ToolContext) -> None:
        entered = False
        for axis, text, hint, room in (
            ("y", tr("Plot"), tr("a quantity or expression"), 0),
            ("x", tr("against"), "t", 56),
        ):
            imgui.align_text_to_frame_padding()
            draw_text(text)
            imgui.same_line(72)
            imgui.set_next_item_width(-24 - room)
            _, self._typed[axis] = imgui.input_text_with_hint(f"##{axis}", hint, self._typed[axis])
            entered |= imgui.is_item_deactivated() and imgui.is_key_pressed(imgui.Key.enter)
            imgui.same_line(spacing=2)
            known = suggestions(context.world, context.screen.selected)
            if (
                picked := choose(
                    f"##known {axis}",
                    "",
                    [spoken(context.world, each) for each in known],
                    imgui.ComboFlags_.no_preview | imgui.ComboFlags_.popup_align_left,
                )
            ) is not None:
                self._typed[axis] = known[picked]
        imgui.same_line(spacing=6)
        if (imgui.button(tr("Add"), (-1, 0)) or entered) and self._typed["y"].strip():
            context.later(lambda: self._add_plot(context))

    def _add_plot(self, context: ToolContext) -> None:
        def add(draft: Draft, _: World) -> None:
            x = self._typed["x"].strip() or "t"
            draft.add("plot", ({} if x == "t" else {"x": x}) | {"y": understood("plot", "y", self._typed["y"])})

        if secret := set(re.findall(r"\w+", " ".join(self._typed.values()))).intersection(context.loop.build.hidden):
            raise SceneError(tr("The lesson hides {name}. Find it by measuring.", name=min(secret)))
        context.editor.change(add)
        self._chosen, self._typed["y"] = len(context.world.plots) - 1, ""

    def _draw_buttons(self, context: ToolContext, shown: Traces) -> None:
        width = share_of_row(4)
        if toggle(tr("Cursors"), bool(self._cursors), width):
            self._cursors = [] if self._cursors else [0.3, 0.7]
        imgui.same_line(spacing=4)
        self._spectral ^= toggle(tr("Spectrum"), self._spectral, width)
        for suffix, write in ((".csv", shown.write_table), (".png", shown.write_chart)):
            imgui.same_line(spacing=4)
            if imgui.button(suffix[1:].upper(), (width, 0)):
                context.later(lambda suffix=suffix, write=write: _export(context, suffix, write))  # type: ignore[misc]
            tip(tr("Save this plot in your documents folder"))

    def _drag_cursors(self, limits: tuple[float, float]) -> None:
        for index, share in enumerate(self._cursors if np.isfinite(limits[0]) else ()):
            place = implot.drag_line_x(index, limits[0] + share * (limits[1] - limits[0]), rgba(theme.text), 1.2)[1]
            self._cursors[index] = min(max((place - limits[0]) / (limits[1] - limits[0]), 0.0), 1.0)

    def _cursor_places(self, limits: tuple[float, float]) -> list[float]:
        return [limits[0] + share * (limits[1] - limits[0]) for share in self._cursors]

    def _draw_readings(self, world: World, shown: Traces, limits: tuple[float, float]) -> None:
        leading = [trace for trace in shown.traces if trace.leads]
        if self._spectral:
            peak = leading[0].x[leading[0].y.argmax()]
            note(
                tr(
                    "{quantity} peaks at {peak} Hz, or {angular} rad/s.",
                    quantity=spoken(world, leading[0].label),
                    peak=figure(peak),
                    angular=figure(2 * np.pi * peak),
                )
            )
        if self._cursors:
            places = self._cursor_places(limits)
            rows = [(shown.x_label, places)] + [(t.label, [_nearest(t, place) for place in places]) for t in leading]
            for name, (first, second) in rows:
                draw_text(text := spoken(world, name))
                if imgui.calc_text_size(text).x > 86:  # the figures then have a line of their own
                    imgui.dummy((0, 0))
                for column, value in ((92, first), (166, second)):
                    imgui.same_line(column)
                    draw_text(f"{value:.5g}")
                imgui.same_line(240)
                draw_text(f"Δ {second - first:.4g}", theme.muted)

    def _draw_periods(self, world: World, timed: Traces) -> None:
        for trace in reversed([trace for trace in timed.traces if trace.series == 0]):
            found = period(trace.times, trace.y)
            dot(trace.tint)
            draw_text(trace.solver)
            imgui.same_line(130)
            if found is None:
                draw_text(tr("waiting for a whole swing"), theme.muted)
            else:
                draw_text(f"{found[0]:#.5g} s")
                imgui.same_line()
                draw_text(
                    tr("in {quantity}", quantity=spoken(world, trace.label))
                    if found[1]
                    else tr("on average; it varies"),
                    theme.muted,
                )


def _nearest(trace: Trace, place: float) -> float:
    """Between samples where x only rises; otherwise at the last sample that is as near as any."""
    if (np.diff(trace.x) > 0).all():
        return float(np.interp(place, trace.x, trace.y))
    return float(trace.y[::-1][np.nan_to_num(np.abs(trace.x[::-1] - place), nan=np.inf).argmin()])


def _export(context: ToolContext, suffix: str, write: Callable[[Path], None]) -> None:
    write(path := stamped_path(user_documents_path(), context.loop.build.setup.file.name, suffix))
    context.say(tr("Wrote {path}", path=path))
