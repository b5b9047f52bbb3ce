"""Draws a linear analysis: Bode plot, step response and pole-zero map."""

from typing import Any

from matplotlib.ticker import MultipleLocator

from sandbox.analysis.charts import COLORS, chart, logarithmic
from sandbox.analysis.linear.response import bode, frequencies_of
from sandbox.analysis.linear.study import Findings
from sandbox.language import tr
from sandbox.world.units import with_unit


def draw_findings(found: Findings, target: Any) -> None:
    response = found.response
    with chart(target, (10, 6.4) if response else (6, 3.6)) as figure:
        panels = figure.subplot_mosaic([["gain", "step"], ["phase", "poles"]] if response else [["poles"]])
        panels["poles"].axvline(0, color="0.5", linewidth=0.8)
        panels["poles"].plot(found.poles.real, found.poles.imag, "x", markersize=8, markeredgewidth=1.6)
        panels["poles"].set(
            title=tr("Poles × and zeros ○") if response else tr("Poles ×"),
            xlabel=tr("real (1/s)"),
            ylabel=tr("imaginary (rad/s)"),
        )
        if response:
            system, frequencies = response.system, frequencies_of(response.system)
            zeros, (gains, phases) = system.zeros_and_gain[0], bode(system, frequencies)
            panels["poles"].plot(zeros.real, zeros.imag, "o", color=COLORS[3], fillstyle="none", markersize=8)
            labels = {"gain": (tr("Bode gain"), tr("gain")), "phase": (tr("Bode phase"), tr("phase"))}
            for name, values, unit in (("gain", gains, response.gain_unit), ("phase", phases, "°")):
                panels[name].plot(frequencies, values)
                panels[name].set(
                    title=labels[name][0], xlabel=tr("frequency (rad/s)"), ylabel=with_unit(labels[name][1], unit)
                )
                logarithmic(panels[name], "x")
            logarithmic(panels["gain"], "y")
            panels["phase"].yaxis.set_major_locator(MultipleLocator(45 * (1 + (phases.max() - phases.min()) // 270)))
            panels["step"].plot(response.step.times, response.step.values)
            panels["step"].set(
                title=tr("Step response"), xlabel="t (s)", ylabel=with_unit(system.output, response.units[1])
            )
