"""The look that every Matplotlib chart shares."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import matplotlib
from cycler import cycler
from matplotlib.figure import Figure
from matplotlib.font_manager import fontManager

from sandbox.resources import japanese_font

COLORS = (
    *("#2b6fd6", "#e0408a", "#12a594", "#e08a00", "#7d55d6", "#5c9c1e"),
    *("#d6452b", "#3aa6d9", "#8c6d3f", "#b84fc9", "#708090"),
)
_STYLE: Any = {
    "text.parse_math": False,  # a title with dollar signs is still text
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.grid": True,
    "axes.prop_cycle": cycler(color=COLORS),
    "grid.alpha": 0.25,
    "axes.titlelocation": "left",
    "legend.frameon": False,
    "font.size": 10,
    "font.family": ["DejaVu Sans", "IPAexGothic"],
}


@contextmanager
def styled(**more: str) -> Iterator[None]:
    if not any(font.name == "IPAexGothic" for font in fontManager.ttflist):
        fontManager.addfont(japanese_font())
    with matplotlib.rc_context(_STYLE | more):
        yield


@contextmanager
def chart(target: Any, size: tuple[float, float]) -> Iterator[Figure]:
    """A figure that is then saved to a path, or as a PNG to a stream."""
    with styled():
        yield (figure := Figure(figsize=size, layout="constrained"))
        figure.savefig(target, dpi=130)


def dots(axes: Any, across: Any, up: Any) -> None:
    """The more there are, the finer."""
    axes.plot(
        across.ravel(), up.ravel(), ".", markersize=min(8, max(1.2, 130 / max(up.size, 1) ** 0.5)), markeredgewidth=0
    )


def logarithmic(axes: Any, axis: str) -> None:
    axes.set(**{f"{axis}scale": "log"})
    getattr(axes, f"{axis}axis").set(major_formatter="{x:g}", minor_formatter="")
