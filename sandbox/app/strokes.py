"""What the tools of the mouse share."""

from collections.abc import Callable

import numpy as np

from sandbox.physics.bundle import Floats
from sandbox.render.camera import SPREAD
from sandbox.ui.screen import Screen

Stroke = Callable[[Floats, bool], None]  # takes the pointer's place, and whether the button has come up
ANGLE_STEP = np.radians(15)
MAGNET = 12.0  # in ImGui's units


def grain(screen: Screen) -> float:
    """Metres to one of ImGui's units, in the middle of the view."""
    return 2 * SPREAD * screen.camera.distance * screen.picture.stage.radius / screen.area[1]


def angle_of(span: Floats, axes: Floats) -> float:
    return float(np.arctan2(span @ axes[1], span @ axes[0]))


def squared_up(span: Floats, axes: Floats, step: float = ANGLE_STEP) -> Floats:
    angle = np.round(angle_of(span, axes) / step) * step
    return np.linalg.norm(span) * (np.cos(angle) * axes[0] + np.sin(angle) * axes[1])
