"""Keeps the heading and the action out of each other's way."""

import numpy as np
from imgui_bundle import imgui

from sandbox.physics.bundle import Floats
from sandbox.ui.notes import FADE, Box

GROWTH = 80.0  # units a second at which a video makes room for it, so that the camera does not jump
FAINTEST = 0.12  # while a body passes behind it


class HeadingRoom:
    def __init__(self, grows_at_once: bool) -> None:
        self.box = np.zeros(4)  # the most that it has taken, which the camera keeps the action clear of
        self.opacity, self._grows_at_once = 1.0, grows_at_once

    @property
    def settled(self) -> bool:
        return self.opacity in (FAINTEST, 1)

    def grow(self, taken: list[Box]) -> None:
        most = np.inf if self._grows_at_once else GROWTH * imgui.get_io().delta_time
        for box in taken:
            self.box += np.clip(box - self.box, 0, most)

    def give_way(self, places: Floats) -> None:
        """To bodies that a close or a hand-held camera cannot keep clear of it."""
        covers = ((places > self.box[:2]) & (places < self.box[2:])).all(axis=1).any()
        step = imgui.get_io().delta_time / FADE
        self.opacity = min(max(self.opacity + (-step if covers else step), FAINTEST), 1.0)
