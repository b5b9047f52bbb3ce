"""A lesson's steps, and the values that it leaves for its students to find."""

import math

from imgui_bundle import icons_fontawesome_6 as icons
from imgui_bundle import imgui

from sandbox.language import tr
from sandbox.scene.kinds import has_units
from sandbox.scene.parameters import declared, unit_label
from sandbox.scene.parser import constant, parse
from sandbox.scene.units import Unit
from sandbox.ui.context import ToolContext
from sandbox.ui.theme import theme
from sandbox.ui.widgets import SMALL, draw_text, note, text_size

CLOSE_ENOUGH = 0.03  # about as well as a plot can be read


class LessonPanel:
    def __init__(self) -> None:
        self.step = 0
        self._answers: dict[str, tuple[str, float]] = {}  # as typed, and in the parameter's own unit

    def draw(self, context: ToolContext) -> None:
        steps, hidden = context.world.file.document.lesson.steps, context.loop.build.hidden
        with text_size(SMALL):
            if steps:
                self._draw_step(list(map(context.world.file.shown, steps)))
            for name in hidden:
                self._draw_question(context, name)
        if steps or hidden:
            imgui.separator()

    def is_right(self, context: ToolContext, name: str) -> bool:
        truth = context.world.parameters.shown(name)
        return abs(self._answers.get(name, ("", math.nan))[1] - truth) <= CLOSE_ENOUGH * abs(truth)

    def _draw_step(self, steps: list[str]) -> None:
        self.step = min(self.step, len(steps) - 1)
        imgui.align_text_to_frame_padding()
        draw_text(tr("Step {step} of {count}", step=self.step + 1, count=len(steps)), theme.accent)
        imgui.same_line(imgui.get_window_width() - 100)
        for by, icon in (
            (-1, f"{icons.ICON_FA_CHEVRON_LEFT}##previous step"),
            (1, f"{icons.ICON_FA_CHEVRON_RIGHT}##next step"),
        ):
            imgui.begin_disabled(not 0 <= self.step + by < len(steps))
            self.step += by * imgui.button(icon, (42, 0))
            imgui.end_disabled()
            imgui.same_line(spacing=4)
        imgui.new_line()
        with text_size(16):
            draw_text(" ".join(steps[self.step].split()), wrap=0)

    def _draw_question(self, context: ToolContext, name: str) -> None:
        parameter, (text, _) = declared(context.world.file)[name], self._answers.get(name, ("", 0.0))
        imgui.align_text_to_frame_padding()
        draw_text(f"{context.world.file.shown(parameter.label) or name} =")
        imgui.same_line()
        imgui.set_next_item_width(90)
        if (typed := context.fields.entry(f"answer {name}", text, "?")) is not None:
            self._answers.pop(name, None)
            if typed.strip():
                context.later(lambda: self._answers.update({name: (typed, _number(context, name, typed))}))
        imgui.same_line()
        draw_text(unit_label(parameter), theme.muted)
        if text:
            if self.is_right(context, name):
                note(tr("Yes: that is within {close_enough:.0%} of it.", close_enough=CLOSE_ENOUGH), theme.good)
            else:
                note(tr("Not yet. Measure again."), theme.warning)


def _number(context: ToolContext, name: str, typed: str) -> float:
    """In the parameter's own unit. It takes no names, as the parameter's own would always be right."""
    unit = context.world.parameters.units.get(name, Unit())
    return unit.from_si(constant(typed, unit.text or None)) if has_units(parse(typed), {}) else constant(typed)
