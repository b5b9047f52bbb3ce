"""How a frame is shared between the scene, its panes and the plots. Sizes are in ImGui's units."""

import math
from dataclasses import dataclass

import numpy as np
from imgui_bundle import imgui

from sandbox.physics.bundle import Floats
from sandbox.view.picture import ShownRun

Size = tuple[float, float]

PANEL_WIDTH = 350.0
PANEL_SHARE = 0.34  # of the height, where the plots go below
PANE_GAP = 2.0
SQUARISH = 1.15  # the widest shape of frame whose plots go below
SLIDE = 0.5  # seconds that the plots take to come or go in a video


@dataclass(frozen=True)
class Pane:
    corner: Floats  # top left
    size: Floats
    shown_runs: list[ShownRun]


class Layout:
    def __init__(self, side_by_side: bool, interactive: bool) -> None:
        self.side_by_side, self._interactive = side_by_side, interactive
        self.foot = 0.0  # the height that captions take
        self.opened: float | None = None  # how far the panel has slid in, from 0 to 1

    @property
    def settled(self) -> bool:
        return self.opened in (0, 1)

    def plots_below(self, display: Size) -> bool:
        return not self._interactive and display[0] <= SQUARISH * display[1]

    def narrowest(self, display: Size, plots: bool) -> float:
        """The scene's width once the panel is in."""
        return display[0] - self._panel_size(display)[0] * (plots and not self.plots_below(display))

    def scene_area(self, display: Size, plots: bool) -> Size:
        """Called once a frame, since it moves the panel."""
        step = imgui.get_io().delta_time / SLIDE
        sliding = self.opened is not None and not self._interactive
        self.opened = share = min(max((self.opened or 0) + (step if plots else -step), 0), 1) if sliding else plots
        width, height = (side * share**2 * (3 - 2 * share) for side in self._panel_size(display))
        return (display[0], display[1] - height) if self.plots_below(display) else (display[0] - width, display[1])

    def panel(self, display: Size, area: Size) -> tuple[Size, Size]:
        """Its corner and size."""
        width, height = self._panel_size(display)
        return (-1, area[1]) if self.plots_below(display) else (area[0] - 1, 0), (width + 2, height + 1)

    def panes(self, area: Size, shown_runs: list[ShownRun]) -> list[Pane]:
        if not self.side_by_side:
            return [Pane(np.zeros(2), np.array(area), shown_runs)]
        few = 1 if len(shown_runs) <= 3 else math.isqrt(len(shown_runs))
        many = math.ceil(len(shown_runs) / few)
        columns, rows = (many, few) if area[0] >= area[1] else (few, many)
        pitch = (np.array([area[0], max(area[1] - self.foot, area[1] / 2)]) + PANE_GAP) / [columns, rows]
        return [Pane(pitch * divmod(n, columns)[::-1], pitch - PANE_GAP, [each]) for n, each in enumerate(shown_runs)]

    def _panel_size(self, display: Size) -> Size:
        if self.plots_below(display):
            return display[0], PANEL_SHARE * display[1]
        return min(PANEL_WIDTH, 0.42 * display[0]), display[1]
