"""What to export: the file, its size and rate, the stretch of time, the camera and the overlays."""

import math
from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from PIL import ImageColor

from sandbox.errors import SceneError, suggest
from sandbox.language import tr
from sandbox.record.video import ALPHA_FORMATS, FASTEST_GIF, LARGEST_SIDE, Size, check_format, is_sequence
from sandbox.scene.presentation import OVERLAYS
from sandbox.ui.theme import THEMES

FASTEST = 1000
PACES = ("played", "even")
TRANSPARENT = "transparent"


@dataclass(frozen=True)
class ExportOptions:
    path: Path
    size: Size = (1280, 720)
    fps: float | None = None  # 60, or 25 for a GIF
    start: float = 0.0
    end: float | None = None
    speed: float = 1.0
    view: str | None = None  # "2d" or "3d"; otherwise as played, or the scene's
    orbit: float = 0.0  # degrees each second of video
    panes: bool = False
    show: str | Collection[str] = ()  # overlays to have throughout
    hide: str | Collection[str] = ()
    body: str | None = None  # whose free-body diagram is drawn
    theme: str | None = None  # dark, unless the background is light
    background: str | None = None  # "transparent" or a colour, in place of the floor and the grid
    pace: str = "played"  # or "even", for one speed and no pauses
    blur: float = 0.0  # the share of each frame's time for which the shutter is open

    def __post_init__(self) -> None:
        limit = FASTEST_GIF if check_format(self.path) == ".gif" else FASTEST
        if not 0.01 <= self.rate <= limit:
            raise SceneError(
                tr("this format takes from 0.01 to {limit} frames a second, not {rate:g}", limit=limit, rate=self.rate)
            )
        if not all(16 <= side <= LARGEST_SIDE for side in self.size):
            raise SceneError(
                tr("each side of a frame must be from 16 to {largest_side} pixels", largest_side=LARGEST_SIDE)
            )
        if not (0 < self.speed < math.inf and math.isfinite(self.orbit)):
            raise SceneError(tr("the speed must be a number above 0, and the orbit a finite number"))
        if not 0 <= self.blur <= 1:
            raise SceneError(
                tr(
                    "the blur is from 0 to 1, the share of the time that the shutter is open, not {blur:g}",
                    blur=self.blur,
                )
            )
        if self.view is not None and self.view.lower() not in ("2d", "3d"):
            raise SceneError(tr("the view is 2d or 3d, not '{view}'", view=self.view))
        if self.pace.lower() not in PACES:
            raise SceneError(tr("there is no pace '{pace}'{hint}", pace=self.pace, hint=suggest(self.pace, PACES)))
        if self.theme_name not in THEMES:
            raise SceneError(
                tr("there is no theme '{theme}'{hint}", theme=self.theme, hint=suggest(self.theme_name, THEMES))
            )
        for overlay in (_names(self.show) | _names(self.hide)) - set(OVERLAYS):
            raise SceneError(
                tr("there is no overlay '{overlay}'{hint}", overlay=overlay, hint=suggest(overlay, OVERLAYS))
            )
        if self.is_transparent and check_format(self.path) not in ALPHA_FORMATS:
            raise SceneError(
                tr(
                    "a {suffix} file cannot be transparent; use {alpha_formats}",
                    suffix=self.path.suffix,
                    alpha_formats=", ".join(ALPHA_FORMATS),
                )
            )

    @property
    def rate(self) -> float:
        return self.fps if self.fps is not None else 25 if check_format(self.path) == ".gif" else 60

    @property
    def as_played(self) -> bool:
        return self.pace.lower() == "played"

    @property
    def is_still(self) -> bool:
        return check_format(self.path) == ".png" and not is_sequence(self.path)

    @property
    def is_transparent(self) -> bool:
        return self.ground is not None and not self.ground[3]

    @cached_property
    def ground(self) -> tuple[float, float, float, float] | None:
        """The plain background, as RGBA."""
        if self.background is None:
            return None
        if (name := self.background.strip().lower()) == TRANSPARENT:
            return 0.0, 0.0, 0.0, 0.0
        try:
            red, green, blue, *_ = ImageColor.getrgb(name)
        except ValueError:
            close = suggest(name, [TRANSPARENT, *ImageColor.colormap])
            raise SceneError(
                tr(
                    "the background is transparent, '#rrggbb' or a colour's name, not '{name}'{close}",
                    name=name,
                    close=close,
                )
            ) from None
        return red / 255, green / 255, blue / 255, 1.0

    @property
    def theme_name(self) -> str:
        red, green, blue, _ = self.ground or (0, 0, 0, 0)
        return (self.theme or ("light" if 0.21 * red + 0.72 * green + 0.07 * blue > 0.55 else "dark")).lower()

    def overlays(self, otherwise: set[str]) -> set[str]:
        return (otherwise | _names(self.show)) - _names(self.hide)

    def span(self, duration: float) -> tuple[float, float]:
        """The first and the last time played. A still shows the last."""
        end = duration if self.end is None else self.end
        if not 0 <= self.start <= end <= duration * (1 + 1e-9):
            raise SceneError(
                tr(
                    "the clip must run forwards within 0 to {duration:g} s, not from {start:g} to {end:g} s",
                    duration=duration,
                    start=self.start,
                    end=end,
                )
            )
        return end if self.is_still else self.start, end

    def frames(self, seconds: float) -> int:
        return max(1, round(seconds * self.rate))


def _names(given: str | Collection[str]) -> set[str]:
    return set((given if isinstance(given, str) else ",".join(given)).lower().replace(",", " ").split())
