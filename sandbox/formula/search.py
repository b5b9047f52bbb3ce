"""The operation `nearest`: the place on a chain of chords that is nearest to a point.

It gives the number of the chord, plus the share of the way along it. Each row of the table begins with a chord's start,
the chord itself and 1/length². Where chords tie, as at a crossing, the one that is more nearly along `lean` wins.
"""

from typing import Any

import numpy as np

LAST_SHARE = 1 - 2**-30  # so that the floor of a place is its chord


def nearest(table: Any, *operands: Any) -> Any:
    """On arrays. The operands are the first entry, the number of rows and their width, the point and the lean."""
    found = []
    for start, count, width, *given in np.broadcast(*operands):
        rows = table[int(start) : int(start + count * width)].reshape(int(count), -1)
        way, chords, inverse = given[:3] - rows[:, :3], rows[:, 3:6], rows[:, 6]
        shares = np.clip((way * chords).sum(axis=1) * inverse, 0, LAST_SHARE)
        best = (((way - shares[:, None] * chords) ** 2).sum(axis=1) - (chords @ given[3:]) ** 2 * inverse).argmin()
        found.append(best + shares[best])
    return np.array(found)


def _dot(name: str, a: str, b: str) -> str:
    products = "".join(f"%{name}{axis} = fmul double %{a}{axis}, %{b}{axis}\n" for axis in "xyz")
    return f"{products}%{name}xy = fadd double %{name}x, %{name}y\n%{name} = fadd double %{name}xy, %{name}z"


def _each_axis(line: str) -> str:
    return "\n".join(line.replace("@", axis) for axis in "xyz")


_COLUMNS = [*(f"{name}{axis}" for name in ("start", "chord") for axis in "xyz"), "inverse"]
_LOADS = "\n".join(
    f"%at_{name} = getelementptr double, ptr %row, i64 {column}\n%{name} = load double, ptr %at_{name}"
    for column, name in enumerate(_COLUMNS)
)
NEAREST = f"""
declare double @llvm.minnum.f64(double, double)
declare double @llvm.maxnum.f64(double, double)
define internal double @nearest(ptr %first, double %count, double %width, {_each_axis("double %point@,")}
  double %leanx, double %leany, double %leanz) {{
begin:
%stride = fptosi double %width to i64
br label %look
look:
%row = phi ptr [%first, %begin], [%next_row, %look]
%number = phi double [0.0, %begin], [%next_number, %look]
%least = phi double [0x7FF0000000000000, %begin], [%new_least, %look]
%best = phi double [0.0, %begin], [%new_best, %look]
{_LOADS}
{_each_axis("%way@ = fsub double %point@, %start@")}
{_dot("along", "way", "chord")}
%free = fmul double %along, %inverse
%above = call double @llvm.maxnum.f64(double %free, double 0.0)
%share = call double @llvm.minnum.f64(double %above, double 0x{np.float64(LAST_SHARE).view(np.uint64):X})
{_each_axis("%part@ = fmul double %share, %chord@")}
{_each_axis("%miss@ = fsub double %way@, %part@")}
{_dot("squared", "miss", "miss")}
{_dot("leaning", "lean", "chord")}
%scaled = fmul double %leaning, %inverse
%bonus = fmul double %leaning, %scaled
%cost = fsub double %squared, %bonus
%place = fadd double %number, %share
%better = fcmp olt double %cost, %least
%new_least = select i1 %better, double %cost, double %least
%new_best = select i1 %better, double %place, double %best
%next_row = getelementptr double, ptr %row, i64 %stride
%next_number = fadd double %number, 1.0
%going = fcmp olt double %next_number, %count
br i1 %going, label %look, label %end
end:
ret double %new_best
}}
"""
