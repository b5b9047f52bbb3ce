"""Live Bode, step and pole-zero plots. A click on the Bode plot drives the scene, and marks what is measured."""

from collections import deque
from dataclasses import dataclass, field

import numpy as np
from imgui_bundle import imgui, implot

from sandbox.analysis.linear.response import bode, frequencies_of
from sandbox.analysis.linear.study import Findings, Response, Study
from sandbox.analysis.signals import phasor
from sandbox.language import tr
from sandbox.physics.bundle import Floats
from sandbox.session.commands import Pause, StartFrom
from sandbox.session.moments import Take
from sandbox.ui.context import ToolContext
from sandbox.ui.plots import canvas, name_axis, series_color
from sandbox.ui.theme import Color, theme
from sandbox.ui.widgets import figure, note, rgba, text_size
from sandbox.world.units import with_unit

FITTED_PERIODS = 3


@dataclass
class _Test:
    """The scene being shaken, and its output lately."""

    take: Take
    frequency: float
    amplitude: float
    output: str
    samples: deque[tuple[float, float]] = field(default_factory=deque)

    def measure(self, context: ToolContext) -> complex | None:
        now, period, samples = context.loop.time, 2 * np.pi / self.frequency, self.samples
        if samples and now < samples[-1][0]:
            samples.clear()
        if context.loop.leader.is_current and (not samples or now > samples[-1][0]):
            samples.append((now, context.loop.build.read(context.loop.leader.latest, self.output)[0]))
        while len(samples) > 40 and samples[0][0] < now - FITTED_PERIODS * period:
            samples.popleft()
        if len(samples) < 12 or now - samples[0][0] < period or not np.isfinite(samples).all():
            return None
        times, values = np.array(samples).T
        return phasor(times, values, self.frequency) / self.amplitude


class ResponsePlots:
    def __init__(self) -> None:
        self._test: _Test | None = None
        self._shown: Response | None = None

    def draw(self, context: ToolContext, response: Response, source: str | None) -> None:
        system, test = response.system, self._test
        if response is not self._shown:
            self._shown, self._frequencies = response, frequencies_of(system)
            self._curves = bode(system, self._frequencies)
        frequencies, (gains, phases) = self._frequencies, self._curves
        running = test and test.take is context.loop.take and test.output == system.output
        marks, measured = (list[float](), list[float]()), test.measure(context) if test and running else None
        if test and measured:
            expected = bode(system, np.array([test.frequency]))
            lead = np.degrees(np.angle(measured))
            marks = [abs(measured)], [lead + 360 * np.round((expected[1][0] - lead) / 360)]
        aligned = implot.begin_aligned_plots("bode")
        with text_size(13):
            for name, values, mark in (("gain", gains, marks[0]), ("phase", phases, marks[1])):
                clicked = _draw_bode(
                    name, response, frequencies, values, test.frequency if test and running else None, mark
                )
                if clicked:
                    context.later(lambda at=clicked: self._shake(context, source, system.output, at))  # type: ignore[misc]
        if aligned:
            implot.end_aligned_plots()
        if test and running:
            found = (
                tr(
                    "measured {measured}, predicted {expected}",
                    measured=figure(abs(measured), 4),
                    expected=figure(expected[0][0], 4),
                )
                if measured
                else "measuring…"
            )
            note(
                tr("Gain at {frequency} rad/s: {found}", frequency=figure(test.frequency, 4), found=found),
                theme.warning,
            )
        imgui.separator_text(tr("Step response"))
        with text_size(13), canvas("##step", 110, "", response.units[1]) as visible:
            if visible:
                _limits(response.step.times, response.step.values)
                name_axis("t (s)")
                _line(response.step.times[::20].copy(), response.step.values[::20].copy())
        note(response.step.summary, theme.text)

    def _shake(self, context: ToolContext, source: str | None, output: str, frequency: float) -> None:
        context.editor.reassert()
        state, amplitude = Study(context.loop.build).shaken(source, frequency)
        context.screen.session.submit(StartFrom(tuple(state.values.tolist())))
        context.screen.session.submit(Pause(False))
        self._test = _Test(context.loop.take, frequency, amplitude, output)


def _draw_bode(
    name: str, response: Response, frequencies: Floats, values: Floats, driven: float | None, mark: list[float]
) -> float | None:
    """Returns the frequency that was clicked."""
    is_gain, clicked = name == "gain", None
    unit = response.gain_unit if is_gain else "°"
    with canvas(
        f"##{name}",
        112 if is_gain else 108,
        "" if is_gain else tr("frequency (rad/s)"),
        with_unit(tr("gain") if is_gain else tr("phase"), unit),
        clickable=True,
    ) as visible:
        if not visible:
            return None
        for axis in (implot.ImAxis_.x1, implot.ImAxis_.y1)[: 1 + is_gain]:
            implot.setup_axis_scale(axis, implot.Scale_.log10)
        low, high = (
            (max(values.min(), 1e-6 * values.max()) / 2, 2 * values.max())
            if is_gain
            else (values.min() - 20, values.max() + 20)
        )
        implot.setup_axes_limits(frequencies[0], frequencies[-1], low, high, implot.Cond_.always)
        decades = 10.0 ** np.arange(np.floor(np.log10(frequencies[0])), np.log10(frequencies[-1]))
        if len(decades) <= 4:
            implot.setup_axis_ticks(implot.ImAxis_.x1, np.outer(decades, [1, 2, 5]).ravel().tolist(), [], False)
        if not is_gain:
            pitch = 90 * np.ceil((high - low) / 360)
            implot.setup_axis_ticks(
                implot.ImAxis_.y1, list(np.arange(np.ceil(low / pitch), high / pitch) * pitch), [], False
            )
        _line(frequencies, values)
        pointed = implot.get_plot_mouse_pos().x if implot.is_plot_hovered() else None
        for at, color in ((driven, theme.warning), (pointed, theme.muted)):
            if at:
                implot.plot_inf_lines(f"##{color}", np.array([at]), implot.Spec(line_color=rgba(color, 0.7)))
        if pointed:
            imgui.set_tooltip(f"{pointed:.3g} rad/s")
            clicked = float(f"{pointed:.3g}") if imgui.is_mouse_clicked(0) else None
        _marks(np.full(len(mark), driven), np.array(mark), implot.Marker_.circle, theme.warning, filled=True)
    return clicked


def draw_poles(found: Findings) -> None:
    zeros = found.response.system.zeros_and_gain[0] if found.response else found.poles[:0]
    roots = np.concatenate([found.poles, zeros, [0]])
    with text_size(13), canvas("##poles", 170, tr("real (1/s)"), tr("imaginary (rad/s)")) as visible:
        if visible:
            _limits(roots.real, roots.imag, margin=0.12 * max(np.ptp(roots.real), 0.1 * np.ptp(roots.imag), 0.1))
            implot.plot_inf_lines("##axis", np.zeros(1), implot.Spec(line_color=rgba(theme.muted)))
            _marks(zeros.real, zeros.imag, implot.Marker_.circle, series_color(1))
            for poles, color in (
                (found.poles[found.poles.real <= 0], series_color(0)),
                (found.poles[found.poles.real > 0], theme.alarm),
            ):
                _marks(poles.real, poles.imag, implot.Marker_.cross, color)


def _limits(x: Floats, y: Floats, margin: float = 0.0) -> None:
    spare = 0.1 * np.ptp(y) or 1.0
    implot.setup_axes_limits(x.min() - margin, x.max() + margin, y.min() - spare, y.max() + spare, implot.Cond_.always)


def _line(x: Floats, y: Floats) -> None:
    implot.plot_line("##line", x, y, implot.Spec(line_color=rgba(series_color(0)), line_weight=2))


def _marks(x: Floats, y: Floats, marker: int, color: Color, filled: bool = False) -> None:
    if len(x):
        spec = implot.Spec(
            line_weight=2,
            marker=marker,
            marker_size=5,
            marker_line_color=rgba(color),
            marker_fill_color=rgba(color, filled),
        )
        implot.plot_scatter(f"##{marker}{color}", np.array(x, dtype=float), np.array(y, dtype=float), spec)
