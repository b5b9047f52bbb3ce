"""The laws that are held, in whatever coordinates there are so far."""

from dataclasses import dataclass, field
from itertools import islice
from typing import Any

import numpy as np
import sympy

from sandbox.analysis.mechanism.refusal import OutOfReachError
from sandbox.analysis.symbolic.algebra import Expr
from sandbox.analysis.symbolic.kinematics import TIME
from sandbox.analysis.symbolic.translation import Translation
from sandbox.formula.laws import Term
from sandbox.language import tr

MOST_PARTS = 2000  # of a formula, written out
FLAT = 1e-9  # of the steepest slope


@dataclass(eq=False)
class Row:
    """One copy of a law that is held."""

    term: Term
    copy: int
    law: Any
    bodies: list[int]
    name: str
    way: Any = None  # of its force on the outermost body, where its law has no formula
    form: "Form | None" = field(default=None, repr=False)


class Form:
    """A row in the present coordinates: Σ slope·rate + offset = 0."""

    def __init__(self, translate: Translation, row: Row) -> None:
        self._kinematics = kinematics = translate.kinematics
        measure = getattr(row.law, "measure", None) or getattr(row.law, "gap", None)
        (formula,) = translate([measure or row.law.rate], int(row.term.entity[row.copy]), row.copy)
        if list(islice(sympy.preorder_traversal(formula), MOST_PARTS, MOST_PARTS + 1)):
            raise OutOfReachError(tr("the law of {name} has no short formula", name=row.name))
        self.measure: Any = formula if measure else None
        self.symbols, order = formula.free_symbols, int(not measure)
        slopes = {c: formula.diff(c.symbols[order]) for c in kinematics.coordinates if c.symbols[order] in self.symbols}
        self.rate = None if measure else formula
        self.offset = formula.diff(TIME) if measure else formula.xreplace({c.symbols[1]: 0 for c in slopes})
        sizes = {c: abs(self.samples(slope)).max() * c.scale for c, slope in slopes.items()}
        least = FLAT * max([*sizes.values(), 1e-2 * min(kinematics.world.size, 1)])
        self.slopes = {c: slope for c, slope in slopes.items() if not sizes[c] <= least}
        self.tried: set[Any] = set()

    def samples(self, expression: Expr) -> Any:
        kinematics = self._kinematics
        return np.array([kinematics.reader.value(expression, kinematics.nearby(draw)) for draw in range(3)])

    def is_constant(self, expression: Expr) -> bool:
        values = self.samples(expression)
        return bool(np.ptp(values) <= FLAT * abs(values).max())

    @property
    def is_geared(self) -> bool:
        """Whether it ties an angle to other coordinates in fixed ratios."""
        is_even = all(map(self.is_constant, self.slopes.values())) and not self.offset
        return is_even and any(each.is_angle for each in self.slopes)
