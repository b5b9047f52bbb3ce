"""Typesets equations with Matplotlib's mathtext, which needs no TeX."""

import re

import numpy as np
from matplotlib.font_manager import FontProperties
from matplotlib.mathtext import MathTextParser
from numpy.typing import NDArray

from sandbox.analysis.charts import styled
from sandbox.analysis.symbolic.inked import Typeset
from sandbox.analysis.symbolic.sheet import Equation, Sheet

Ink = NDArray[np.uint8]  # how much each pixel is covered
SIZE = 18  # of the type, in the units that `width` is in


def typeset(sheet: Sheet, width: float, density: float) -> Typeset:
    """`density` is pixels to a unit."""
    with styled(**{"mathtext.fontset": "stix", "text.hinting": "no_hinting", "font.family": "IPAexGothic"}):
        sections = [
            (title, [(each.label, each.text(), _picture(each, width * density, density)) for each in equations])
            for title, equations in sheet.sections()
        ]
    return Typeset(sections, sheet.key(), sheet.latex(), sheet.notices)


def _picture(equation: Equation, width: float, density: float) -> Ink:
    parser, font, gap = MathTextParser("agg"), FontProperties(size=SIZE * density), round(0.3 * SIZE * density)
    placed, x, line = list[tuple[int, int, int, Ink]](), 0, 0
    for piece in equation.latex():
        formula = piece.replace(r"\frac", r"\dfrac").replace(r"\text{", r"\mathdefault{")
        formula = re.sub(r" (?=\\(sin|cos|tan|min|max|log|op))", r"\\,", formula)
        try:
            drawn = parser.parse("${}" + formula + "$", 72, font)
        except ValueError:  # mathtext knows only part of LaTeX
            drawn = parser.parse(piece.replace("$", ""), 72, font)
        ink = np.asarray(drawn.image)
        if x + ink.shape[1] > width and placed:
            x, line = 6 * gap, line + 1
        placed.append((line, x, round(drawn.height - drawn.depth), ink))
        x += ink.shape[1]
    rows, right = [], max(x + ink.shape[1] for _, x, _, ink in placed)
    for number in range(line + 1):
        pieces = [piece[1:] for piece in placed if piece[0] == number]
        baseline = max(rise for _, rise, _ in pieces)
        row = np.zeros((baseline + max(len(ink) - rise for _, rise, ink in pieces) + gap, right), np.uint8)
        for x, rise, ink in pieces:
            row[baseline - rise :][: len(ink), x : x + ink.shape[1]] = ink
        rows.append(row)
    return np.vstack(rows)
