"""The Model tab: stability, controllers, modes and response, which follow the sliders."""

from typing import TYPE_CHECKING

import numpy as np
from imgui_bundle import imgui

from sandbox.analysis.background import findings_of
from sandbox.language import tr
from sandbox.scene.expression import Name, Number
from sandbox.session.commands import Pause, StartFrom
from sandbox.ui.analyst import Analyst
from sandbox.ui.context import ToolContext
from sandbox.ui.equations import EquationSheet
from sandbox.ui.gui import Gui
from sandbox.ui.theme import theme
from sandbox.ui.widgets import SMALL, choose, draw_text, figure, note, text_size, tip, toggle

if TYPE_CHECKING:
    from sandbox.analysis.linear.study import Findings
    from sandbox.ui.response import ResponsePlots

LISTED_MODES = 20


class ModelPanel:
    def __init__(self, gui: Gui) -> None:
        self.sheet, self._worker = EquationSheet(gui), Analyst()
        self._input: str | None = None
        self._output: str | None = None
        self._plots: ResponsePlots | None = None

    @property
    def is_busy(self) -> bool:
        return self._worker.is_busy

    def close(self) -> None:
        self._worker.close()
        self.sheet.close()

    def draw(self, context: ToolContext) -> None:
        self.sheet.is_open ^= toggle(tr("Show the equations"), self.sheet.is_open, -1)
        self._input = self._input if self._input in context.world.inputs else None
        found = self._worker.latest(findings_of, context.loop.build.setup, self._input, self._output)
        with text_size(SMALL):
            if found is None:
                note(tr("Finding the equilibrium…"))
            elif isinstance(found, str):
                note(found, theme.warning)
                if self._output and imgui.button(tr("Use the usual output")):
                    self._output = None
            else:
                note(found.stability, {"stable": theme.good, "unstable": theme.alarm}.get(found.verdict, theme.warning))
                tip(" ".join([tr("Linearised at {equilibrium}.", equilibrium=found.equilibrium), *found.notices]))
            for name in list(context.world.controllers)[:4]:
                _draw_gains(context, name)
            if found is not None and not isinstance(found, str):
                self._draw_findings(context, found)

    def _draw_findings(self, context: ToolContext, found: "Findings") -> None:
        from sandbox.ui.response import ResponsePlots, draw_poles  # SciPy has been loaded by now

        imgui.separator_text(tr("Modes: click one to start in it"))
        _draw_modes(context, found)
        if response := found.response:
            imgui.separator_text(tr("Response: click the curve to drive it there"))
            imgui.set_next_item_width(110)
            if (picked := choose("##input", response.system.input, context.world.inputs)) is not None:
                self._input = context.world.inputs[picked]
            imgui.same_line()
            draw_text(tr("to"))
            imgui.same_line()
            imgui.set_next_item_width(-1)
            if (typed := context.fields.entry("output", response.system.output)) is not None:
                self._output = typed.strip() or None
            tip(tr("The output: any quantity or expression"))
            self._plots = self._plots or ResponsePlots()
            self._plots.draw(context, response, self._input)
            if found.margins:
                note(str(found.margins))
        imgui.separator_text(tr("Poles × and zeros ○") if response else tr("Poles"))
        draw_poles(found)
        note(" ".join([tr("Linearised at {equilibrium}.", equilibrium=found.equilibrium), *found.notices]))


def _draw_gains(context: ToolContext, name: str) -> None:
    imgui.separator_text(tr("Controller {name}", name=name))
    block = context.world.origin(context.world.ids[name])[0]
    for place, key in enumerate(("target", "kp", "ki", "kd")):
        given = block.given(key)
        value = (
            given.value
            if isinstance(given, Number)
            else context.world.parameters.get(given.text)
            if isinstance(given, Name)
            else None
        )
        if place % 2:
            imgui.same_line(spacing=4)
        imgui.set_next_item_width(-1 if place % 2 else imgui.get_content_region_avail().x / 2)
        imgui.begin_disabled(value is None)
        pace = context.world.size / 600 if key == "target" else max(abs(value or 0), 1) / 150
        changed, new = imgui.drag_float(
            f"##{name} {key}", value or 0, pace, format=f"{key}  {tr('(an expression)') if value is None else '%.4g'}"
        )
        imgui.end_disabled()
        tip(tr("Drag sideways, or double-click to type"))
        if changed:
            context.set_number(name, key, float(f"{new:.4g}"), gesture=(name, key))


def _draw_modes(context: ToolContext, found: "Findings") -> None:
    swinging = [(index, mode) for index, mode in enumerate(found.modes) if mode.frequency or mode.growth]
    for index, mode in swinging[:LISTED_MODES]:
        rate = (
            f"{figure(mode.frequency, 4)} rad/s"
            if mode.frequency
            else tr("falls at {growth}/s", growth=figure(mode.growth))
        )
        if imgui.selectable(f"{rate}###mode{index}", False)[0]:
            context.later(lambda index=index: _start_in_mode(context, index))  # type: ignore[misc]
        largest = sorted(np.argsort(-np.abs(mode.shape))[:6])
        tip("\n".join(f"{found.coordinates[place]}  {figure(mode.shape[place], 4)}" for place in largest))
        imgui.same_line(104)
        draw_text(f"ζ {figure(mode.damping_ratio or 0, 2)}" * bool(mode.frequency), theme.muted)
        imgui.same_line(176)
        draw_text(" : ".join(figure(part) for part in mode.shape) if 1 < len(mode.shape) < 4 else "", theme.muted)
    if neutral := len(found.modes) - len(swinging):
        note(tr("{neutral} of frequency 0: nothing brings these back.", neutral=neutral))


def _start_in_mode(context: ToolContext, index: int) -> None:
    from sandbox.analysis.linear.study import Study

    context.editor.reassert()
    context.screen.session.submit(StartFrom(tuple(Study(context.loop.build).in_mode(index).values.tolist())))
    context.screen.session.submit(Pause(False))
