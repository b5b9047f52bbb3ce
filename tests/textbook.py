"""Small scenes whose equations are in every textbook, and ways to read a sheet."""

import unicodedata
import warnings

import sympy

import sandbox

SMALL = [
    *("ten-ball-ring", "rod-pendulum", "coupled-oscillators", "beats", "cart-pole", "double-pendulum", "figure-eight"),
    *("four-bar", "gyroscope", "integrator-race", "newtons-cradle", "pendulum-wave", "pid-oscillators"),
    *("spring-pendulum", "tuned-mass-damper"),
]
SLOPE = {"name": "slope", "position": [0, 0], "normal": ["sin(a)", "cos(a)"]}
FLOOR = {"name": "floor", "position": [0, 0], "normal": [0, 1]}


def loaded(**tables):
    single = {name: [table] for name, table in tables.items() if isinstance(table, dict)}
    return sandbox.load(tables | {name: table for name, table in single.items() if name not in ("params", "world")})


def quietly(function, *arguments):
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        return function(*arguments)


def sheet_of(**tables):
    return quietly(loaded(**tables).equations)


def modes_of(**tables):
    return quietly(loaded(**tables).modes)


def cart(name, x, **keys):
    return {"name": name, "position": [x, 0], "size": [0.2, 0.2], **keys}


def rails(*names):
    return [{"joins": name, "direction": [1, 0]} for name in names]


def says(sheet, found, expected):
    """`expected` is text in the sheet's own symbols, with q, v and a for its coordinates and their derivatives."""
    equations = [*sheet.motion, *sheet.reactions, *sheet.balances, *sheet.conditions]
    names = {symbol.name: symbol for each in equations for symbol in each.residual.free_symbols}
    for number, symbols in enumerate(sheet.coordinates, 1):
        names |= {f"{letter}{number}": symbol for letter, symbol in zip("qva", symbols, strict=True)}
    lengths = {each.left[0]: each.right[0] for each in sheet.lengths}
    difference = (found - sympy.parse_expr(expected, names)).xreplace(lengths)
    # Three values of each symbol tell two formulas apart, and far sooner than `simplify`.
    symbols = sorted(difference.free_symbols, key=str)
    trials = (
        {s: sympy.Float(0.3 + 0.37 * ((k + 1) ** trial % 7)) for k, s in enumerate(symbols)} for trial in (1, 2, 3)
    )
    return all(abs(difference.xreplace(values)) < 1e-9 for values in trials)


def accelerations(sheet):
    unknowns = [acceleration for *_, acceleration in sheet.coordinates]
    residuals = sympy.Matrix([each.residual for each in sheet.motion])
    return list(residuals.jacobian(unknowns).LUsolve(-residuals.xreplace(dict.fromkeys(unknowns, 0))))


def reactions(sheet):
    return {each.left[0].name: sympy.Add(*each.right) for each in sheet.reactions}


def texts(equations):
    return [unicodedata.normalize("NFC", each.text()) for each in equations]
