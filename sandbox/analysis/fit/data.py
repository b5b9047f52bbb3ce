"""Measured data as Tracker, phyphox and spreadsheets save it: named columns with units. It knows no scene."""

import math
import os
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import zip_longest
from pathlib import Path
from typing import Any

import numpy as np

from sandbox.analysis.fit.cells import Row, is_blank, is_number, is_word, read_rows
from sandbox.errors import SceneError, suggest
from sandbox.language import tr
from sandbox.physics.bundle import Floats
from sandbox.scene.expression import FUNCTIONS
from sandbox.scene.parser import normalise, parse_unit
from sandbox.scene.units import ACCELERATION, Unit, as_typed

STANDARD_GRAVITY = 9.80665  # m/s²: the g in which accelerometers read
TIME_NAMES = ("t", "time", "zeit", "temps", "tiempo", "時間", "時刻")

_BRACKETED = re.compile(r"(.*?)\s*(?:\[(.*)\]|\((.*)\))")  # x (cm), x [cm]
_UNBRACKETED = re.compile(r"(.+?)(?:\s*/\s*|\s+in\s+|_)((?:[cmk]?m|m?s|rad|deg|°|N|J)(?:[ /^²⁻].*)?)")  # x/cm, x_cm
_MAYBE_THOUSANDS = re.compile(r"[-+]?[1-9]\d{0,2},\d{3}")


@dataclass(frozen=True, eq=False)
class Column:
    heading: str
    name: str  # without its unit
    unit: str
    cells: Sequence[str]
    group: str = ""  # from a row above the headings, such as a track's name


class Data:
    """A column's cells are checked only when it is asked for, so that notes in another do no harm."""

    def __init__(self, label: str, columns: list[Column], places: Sequence[str]) -> None:
        """`places` say where each row is, as in "line 7"."""
        self.label, self.columns, self._places = label, columns, places
        numbers = [cell for column in columns for cell in column.cells if is_number(cell)]
        commas = [cell for cell in numbers if "," in cell]
        is_decimal = len(commas) > sum("." in cell for cell in numbers)
        self._decimal_mark = "," if is_decimal and not all(map(_MAYBE_THOUSANDS.fullmatch, commas)) else "."

    def column(self, name: str) -> Column:
        """By its heading, with or without the unit, or by its number from 1."""
        wanted = name.strip()
        for spelling in (normalise, _loosely):
            found = [c for c in self.columns if spelling(wanted) in map(spelling, (c.heading, c.name, _full_name(c)))]
            if len(found) == 1:
                return found[0]
            if found:
                choices = (
                    tr("'{name}' (number {count})", name=_full_name(c), count=self.columns.index(c) + 1) for c in found
                )
                raise SceneError(
                    tr(
                        "{label}: '{wanted}' could be {choices}; give one, or its number",
                        label=self.label,
                        wanted=wanted,
                        choices=" or ".join(choices),
                    )
                )
        if wanted.isdecimal() and 1 <= int(wanted) <= len(self.columns):
            return self.columns[int(wanted) - 1]
        names = [column.name for column in self.columns if column.name]
        hint = suggest(wanted, names) if names else tr("; it has no headings, so give a column's number")
        raise SceneError(tr("{label} has no column '{wanted}'{hint}", label=self.label, wanted=wanted, hint=hint))

    def time_column(self) -> Column:
        """The first that is called time, or else the first that has numbers."""
        filled = [column for column in self.columns if any(map(is_number, column.cells))] or self.columns
        return next((column for column in filled if _loosely(column.name) in TIME_NAMES), filled[0])

    def times(self, column: Column) -> Floats:
        """In seconds, and in order. NaN where a cell is blank."""
        times = self.numbers(column) * self.factor(column, "s")
        rows = np.flatnonzero(~np.isnan(times))
        if len(backward := np.flatnonzero(np.diff(times[rows]) < 0)):
            problem = tr(
                "is earlier than the time before it; keep one run in a file, in order, or name the column of times"
            )
            raise self._error(column, int(rows[backward[0] + 1]), problem)
        return times

    def numbers(self, column: Column) -> Floats:
        """As they are written, with NaN where a cell is blank."""
        values, other_mark = np.full(len(column.cells), np.nan), "." if self._decimal_mark == "," else ","
        for row, cell in enumerate(column.cells):
            if is_blank(cell):
                continue
            if other_mark in cell and not re.search(r"[^-+\d.,eE]", cell):
                raise self._error(
                    column, row, tr("is unclear; use one decimal mark throughout, and no thousands separator")
                )
            values[row] = float(cell.replace(",", ".")) if is_number(cell) else math.inf
            if math.isinf(values[row]):
                raise self._error(column, row, tr("is not a plain, finite number; correct it, or leave the cell blank"))
        if np.isnan(values).all():
            raise SceneError(
                tr("{label}: the column {column} has no numbers", label=self.label, column=self._title(column))
            )
        return values

    def factor(self, column: Column, unit: str) -> float:
        """What takes the column's numbers into `unit`, or into SI if that is "". No unit means no conversion."""
        if not column.unit or column.unit == unit:
            return 1.0
        if column.unit.lower() in ("px", "pixel", "pixels"):
            raise SceneError(
                tr(
                    "{label}: {column} is in pixels; calibrate the video, and export again",
                    label=self.label,
                    column=self._title(column),
                )
            )
        own, wanted = parse_unit(column.unit), parse_unit(unit) if unit else None
        if column.unit == "g" and wanted and wanted.kind == ACCELERATION:
            own = Unit("g", STANDARD_GRAVITY, ACCELERATION)
        if own is None:
            problem = tr(
                "'{unit}' is not a known unit; correct it, or take it away if the numbers are in SI", unit=column.unit
            )
            raise SceneError(
                tr(
                    "{label}, heading {column}: {problem}",
                    label=self.label,
                    column=self._title(column),
                    problem=problem,
                )
            )
        if wanted and own.kind.powers != wanted.kind.powers:
            raise SceneError(
                tr(
                    "{label}: {column} is {kind}, where {wanted} is needed",
                    label=self.label,
                    column=self._title(column),
                    kind=own.kind,
                    wanted=wanted.kind,
                )
            )
        turns = 2 * math.pi if own.kind.cycles and wanted and wanted.kind.angle else 1.0
        return turns * own.size / (wanted.size if wanted else 1.0)

    def _title(self, column: Column) -> str:
        return f"'{column.heading}'" if column.heading else f"number {self.columns.index(column) + 1}"

    def _error(self, column: Column, row: int, problem: str) -> SceneError:
        place = f"{self.label}, {self._places[row]}, column {self._title(column)}"
        return SceneError(f"{place}: '{column.cells[row][:40]}' {problem}")


def read_data(path: str | os.PathLike[str]) -> Data:
    """From separated text or a workbook. Titles above the headings and notes below the numbers are passed over."""
    rows = read_rows(Path(path))
    start = _first_data_row(rows)
    if start is None:
        raise SceneError(
            tr("{path}: there is no table here, with a column of times and at least one of values", path=path)
        )
    names, units, groups = _headings([row.cells for row in rows[:start]])
    body = [row for row in rows[start:] if any(map(is_number, row.cells))]
    for row in body:
        if names and any(map(is_number, row.cells[len(names) :])):
            problem = tr(
                "it has more cells than there are headings; with decimal commas, separate the cells by ; or tabs"
            )
            raise SceneError(tr("{path}, line {line}: {problem}", path=path, line=row.line, problem=problem))
    cells = list(zip_longest(*(row.cells for row in body), fillvalue=""))
    blank = ("",) * len(body)
    columns = [
        _column(heading or "", unit or "", group or "", column or blank)
        for heading, unit, group, column in zip_longest(names, units, groups, cells)
    ]
    return Data(str(path), columns, [f"line {row.line}" for row in body])


def data_from(columns: Any) -> Data:
    """From a dict of arrays, a DataFrame or a Result."""
    try:
        arrays = {str(name): _magnitudes(columns[name]) for name in columns}
    except (TypeError, KeyError, IndexError):
        raise SceneError(tr("the data must be a file's path, or a mapping from headings to arrays")) from None
    lengths = {len(cells) for cells, _ in arrays.values()}
    if len(lengths) != 1:
        raise SceneError(tr("the data needs columns, all of one length"))
    found = [_column(name, unit, "", cells) for name, (cells, unit) in arrays.items()]
    return Data(tr("the data"), found, [f"index {row}" for row in range(lengths.pop())])


def _magnitudes(values: Any) -> tuple[list[str], str]:
    """With the unit of a Pint quantity."""
    unit = as_typed(type(values)(1, values.units)).partition(" ")[2] if hasattr(values, "unit_items") else ""
    return [str(value) for value in np.asarray(getattr(values, "magnitude", values)).tolist()], unit


def _first_data_row(rows: list[Row]) -> int | None:
    """The one after the last row of words that comes before the numbers proper."""
    later = rows[len(rows) // 2 :]
    counts = Counter(at for row in later for at, cell in enumerate(row.cells) if is_number(cell))
    numeric = [at for at, count in counts.items() if 2 * count >= max(counts.values())]
    for index, row in enumerate(rows):
        cells = [row.cells[at] for at in numeric if at < len(row.cells)]
        if sum(map(is_number, row.cells)) > 1 and not any(map(is_word, cells)):
            while index and _is_mostly_numbers(rows[index - 1].cells):  # one with a slip, which must not be lost
                index -= 1
            return index
    return None


def _is_mostly_numbers(cells: list[str]) -> bool:
    return len(cells) > 1 and sum(map(is_number, cells)) >= sum(map(is_word, cells))


def _headings(above: list[list[str]]) -> tuple[list[str], list[str], list[str]]:
    """Names, units and groups, from the rows above the numbers."""
    units: list[str] = []
    if len(above) > 1 and sum(map(bool, above[-2])) >= max(2, sum(map(bool, above[-1]))) and _are_units(above[-1]):
        units = [_unbracketed(cell) for cell in above.pop()]
    if not above or sum(map(bool, above[-1])) < 2:  # only a title
        return [], [], []
    groups, upper = [""], above[-2] if len(above) > 1 else []
    for cell in (upper + [""] * len(above[-1]))[: len(above[-1])]:
        groups.append(cell or groups[-1])  # a name stands over the first column of its group
    return above[-1], units, groups[1:]


def _are_units(cells: list[str]) -> bool:
    filled = [cell for cell in cells if not is_blank(cell)]
    units = [cell for cell in filled if cell != _unbracketed(cell) or (cell.lower() != "t" and parse_unit(cell))]
    return "t" not in filled and 2 * len(units) > len(filled)


def _unbracketed(cell: str) -> str:
    return "" if is_blank(cell) else cell[1:-1].strip() if cell[0] + cell[-1] in ("()", "[]") else cell


def _column(heading: str, unit: str, group: str, cells: Sequence[str]) -> Column:
    name = heading
    if not unit and (parts := _BRACKETED.fullmatch(heading) or _UNBRACKETED.fullmatch(heading)):
        inside = next(part for part in parts.groups()[1:] if part is not None).strip()
        if inside != "t" and parts[1].lower() not in FUNCTIONS:  # x(t) and abs(x) have no unit
            name, unit = parts[1], inside
    return Column(heading, name, "" if unit in ("-", "1") else unit, cells, group)


def _full_name(column: Column) -> str:
    return f"{column.group}.{column.name}" if column.group else column.name


def _loosely(name: str) -> str:
    """Tracker writes v_{x} for what it shows as vx."""
    return re.sub(r"[\s_{}]", "", normalise(name)).casefold()
