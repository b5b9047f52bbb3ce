"""A linear analysis as text, and as JSON."""

from typing import Any

from sandbox.analysis.linear.roots import Roots
from sandbox.analysis.linear.study import Findings
from sandbox.language import tr
from sandbox.physics.bundle import Floats
from sandbox.world.units import with_unit

MOST_PRINTED = 12  # coordinates or states, up to which matrices are printed
MOST_ROWS = 20
_POWERS = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")


def sections(found: Findings) -> dict[str, list[str]]:
    """Lines of text, by heading. Columns line up in type of fixed width."""
    few = len(found.coordinates) <= MOST_PRINTED
    names = ", ".join(map(with_unit, found.coordinates[:MOST_PRINTED], found.units))
    model = [
        tr("At {equilibrium}.", equilibrium=found.equilibrium),
        f"q = {names}" + tr(" and {count:,} more", count=len(found.coordinates) - MOST_PRINTED) * (not few),
    ]
    if few and found.matrices:
        model += [tr("M·q̈ + C·q̇ + K·q = 0, with"), *_matrices(dict(zip("MCK", found.matrices, strict=True)))]
    swinging = [mode for mode in found.modes if mode.frequency or mode.growth]
    modes = [["rad/s", "Hz", tr("damping"), tr("shape") * few]] * bool(swinging)
    for mode in swinging[:MOST_ROWS]:
        rates = [f"{mode.frequency:.7g}", f"{mode.frequency / 6.283185307179586:.5g}", f"{mode.damping_ratio or 0:.4g}"]
        shape = ", ".join(f"{part:.4g}" for part in mode.shape) if few else ""
        modes.append(
            [*(rates if mode.frequency else [tr("falls at {growth:.5g}/s", growth=mode.growth), "", ""]), shape]
        )
    neutral = len(found.modes) - len(swinging)
    written = {
        tr("Linear model"): model,
        tr("Modes"): _columns(modes, "<")
        + [tr("{neutral} of frequency 0: nothing brings these back.", neutral=neutral)] * bool(neutral),
        tr("Poles"): [_roots(found.poles), found.stability, *[str(found.margins)] * bool(found.margins)],
    }
    if response := found.response:
        system, lines = response.system, []
        if len(system.poles) <= MOST_PRINTED:
            above, below = map(_polynomial, system.transfer)
            width = max(len(above), len(below))
            lines = [above.center(width).rstrip(), "─" * width, below.center(width).rstrip()]
        lines += [
            tr("Zeros: {zeros}", zeros=_roots(system.zeros_and_gain[0])),
            tr("Step response: {summary}", summary=response.step.summary),
        ]
        if len(system.states) <= MOST_PRINTED:
            lines += [f"x = {', '.join(system.states)}", *_matrices({name: getattr(system, name) for name in "ABCD"})]
        written[
            with_unit(tr("From {input} to {output}", input=system.input, output=system.output), response.gain_unit)
        ] = lines
    return written


def as_json(found: Findings) -> dict[str, Any]:
    matrices = [matrix.tolist() for matrix in found.matrices] if found.matrices else [None] * 3
    summary = {
        "equilibrium": found.equilibrium,
        "coordinates": found.coordinates,
        **dict(zip("MCK", matrices, strict=True)),
        "poles": [[pole.real, pole.imag] for pole in found.poles.tolist()],
        "modes": [vars(mode) | {"shape": mode.shape.tolist()} for mode in found.modes],
        "stable": found.verdict == "stable",
        "transfer": None,
        "margins": found.margins and vars(found.margins),
        "notices": found.notices,
    }
    if response := found.response:
        system, polynomials = response.system, response.system.transfer
        if all(abs(polynomial).max() < 1e300 for polynomial in polynomials):
            summary["transfer"] = {"num": polynomials[0].tolist(), "den": polynomials[1].tolist()}
        summary["state_space"] = {"states": system.states} | {name: getattr(system, name).tolist() for name in "ABCD"}
        summary["step"] = {key: getattr(response.step, key) for key in ("summary", "final", "overshoot", "settling")}
    return summary


def _columns(rows: list[list[str]], side: str) -> list[str]:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return [
        "  ".join(f"{cell:{side}{width}}" for cell, width in zip(row, widths, strict=True)).rstrip() for row in rows
    ]


def _matrices(matrices: dict[str, Floats]) -> list[str]:
    lines = []
    for name, matrix in matrices.items():
        rows = _columns([[f"{entry:.7g}" for entry in row] for row in matrix], ">")
        lines += [f"{'   ' if number else f'{name} ='} [ {row} ]" for number, row in enumerate(rows)]
    return lines


def _roots(roots: Roots) -> str:
    upper = [root for root in roots.tolist() if root.imag >= 0]
    listed = [f"{root.real:.6g}" + f" ± {root.imag:.6g}j" * bool(root.imag) for root in upper[:MOST_ROWS]]
    return ", ".join(listed) + ", …" * (len(upper) > MOST_ROWS) or "none"


def _polynomial(coefficients: Floats) -> str:
    terms = [
        f"{factor:.7g} " * (factor != 1 or not power) + "s" * (power > 0) + str(power).translate(_POWERS) * (power > 1)
        for power, factor in reversed(list(enumerate(coefficients.tolist()[::-1])))
        if factor
    ]
    return " + ".join(map(str.strip, terms)).replace("+ -", "− ") or "0"
