"""What to export: the file, its size and rate, the stretch of time, the camera and the overlays."""

import math
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path

from sandbox.errors import SceneError, suggest
from sandbox.files import check_writable
from sandbox.record.video import FASTEST_GIF, LARGEST_SIDE, Size, check_format
from sandbox.ui.screen import OVERLAYS, USUAL_OVERLAYS
from sandbox.ui.theme import THEMES

FASTEST = 1000
MOST_FRAMES = 10_000_000


@dataclass(frozen=True)
class Shot:
    path: Path
    size: Size = (1280, 720)
    fps: float | None = None  # 60, or 25 for a GIF
    start: float = 0.0
    end: float | None = None
    speed: float = 1.0
    view: str | None = None  # "2d" or "3d"; otherwise as played, or the scene's
    orbit: float = 0.0  # degrees each second of video
    panes: bool = False
    show: str | Collection[str] = ()  # overlays beyond the usual ones
    hide: str | Collection[str] = ()
    body: str | None = None  # whose free-body diagram is drawn
    theme: str = "dark"

    def __post_init__(self) -> None:
        limit = FASTEST_GIF if check_format(self.path) == ".gif" else FASTEST
        if not 0.01 <= self.rate <= limit:
            raise SceneError(f"this format takes from 0.01 to {limit} frames a second, not {self.rate:g}")
        if not all(16 <= side <= LARGEST_SIDE for side in self.size):
            raise SceneError(f"each side of a frame must be from 16 to {LARGEST_SIDE} pixels")
        if not (0 < self.speed < math.inf and math.isfinite(self.orbit)):
            raise SceneError("the speed must be a number above 0, and the orbit a finite number")
        if self.view is not None and self.view.lower() not in ("2d", "3d"):
            raise SceneError(f"the view is 2d or 3d, not '{self.view}'")
        if self.theme.lower() not in THEMES:
            raise SceneError(f"there is no theme '{self.theme}'{suggest(self.theme, THEMES)}")
        for overlay in (_names(self.show) | _names(self.hide)) - set(OVERLAYS):
            raise SceneError(f"there is no overlay '{overlay}'{suggest(overlay, OVERLAYS)}")
        check_writable(self.path)

    @property
    def rate(self) -> float:
        return self.fps if self.fps is not None else 25 if check_format(self.path) == ".gif" else 60

    @property
    def overlays(self) -> set[str]:
        return (_names(self.show) | set(USUAL_OVERLAYS)) - _names(self.hide)

    def frame_times(self, duration: float, scene_speed: float) -> tuple[float, float, int]:
        """The first frame's time, the interval and the count. A PNG shows the last moment."""
        end = duration if self.end is None else self.end
        if not 0 <= self.start <= end <= duration * (1 + 1e-9):
            raise SceneError(
                f"the clip must run forwards within 0 to {duration:g} s, not from {self.start:g} to {end:g} s"
            )
        interval = self.speed * scene_speed / self.rate
        if check_format(self.path) == ".png":
            return end, interval, 1
        if (end - self.start) / interval > MOST_FRAMES:
            raise SceneError(f"that would be more than {MOST_FRAMES:,} frames; raise the speed or shorten the clip")
        return self.start, interval, max(1, round((end - self.start) / interval))


def _names(given: str | Collection[str]) -> set[str]:
    return set((given if isinstance(given, str) else ",".join(given)).lower().replace(",", " ").split())
