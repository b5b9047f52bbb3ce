"""Typesets notes' formulas and derived equations. It is slow to load, so the window asks another process."""

import re
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sandbox.analysis.background import equations_of
from sandbox.errors import SceneError
from sandbox.language import tr
from sandbox.scene.presentation import EQUATIONS
from sandbox.world.build import Setup

Ink = NDArray[np.uint8]  # how much each pixel is covered
Formula = tuple[str, str]  # a note's key, "math" or "equations", and its value

_JAPANESE = re.compile(r"\\text\{([^{}]*[\u3000-\uffef][^{}]*)\}")  # which the fonts for mathematics lack


def typeset_formulas(
    formulas: tuple[Formula, ...], setup: Setup | None, width: float, size: float
) -> dict[Formula, list[Ink] | str]:
    """The lines of each, or what is wrong with it. `width` and the type's `size` are in pixels."""
    from sandbox.analysis.symbolic.typeset import SIZE

    found: dict[Formula, list[Ink] | str] = {}
    sections: dict[str, Any] = {}
    for key, value in formulas:
        try:
            if key == "math":
                found[key, value] = [_ink(line, size) for line in value.splitlines() if line.strip("$ ")]
                continue
            assert setup is not None
            sections = sections or dict(equations_of(setup, width * SIZE / size, size / SIZE).sections)
            if EQUATIONS[value] not in sections:
                raise SceneError(tr("this scene has no {equations}", equations=EQUATIONS[value].lower()))
            found[key, value] = [ink for _, _, ink in sections[EQUATIONS[value]]]
        except SceneError as error:
            found[key, value] = str(error)
    return found


def _ink(latex: str, size: float) -> Ink:
    from matplotlib.font_manager import FontProperties
    from matplotlib.mathtext import MathTextParser

    from sandbox.analysis.charts import styled

    formula = latex.strip().strip("$").replace(r"\frac", r"\dfrac").replace(r"\tfrac", r"\frac")
    formula = _JAPANESE.sub(lambda found: r"\mathdefault{" + found[1].replace(" ", r"\ ") + "}", formula)
    try:
        with styled(**{"mathtext.fontset": "stix", "text.hinting": "no_hinting", "font.family": "IPAexGothic"}):
            return np.array(MathTextParser("agg").parse(f"${formula}$", 72, FontProperties(size=size)).image)
    except (ValueError, RecursionError) as error:
        cause = str(error).strip().splitlines()[-1].partition(": ")[2].partition(", found")[0].partition("  (at")[0]
        hint = tr(" Write it in single quotes, which keep backslashes.") * (not latex.isprintable())
        raise SceneError(
            tr("this cannot be typeset: {cause}.{hint}", cause=cause or "it is nested too deeply", hint=hint)
        ) from None
