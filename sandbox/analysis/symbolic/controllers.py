"""The equations of controllers, whose states are not coordinates."""

import numpy as np
import sympy

from sandbox.analysis.symbolic.algebra import Expr
from sandbox.analysis.symbolic.sheet import Equation, Moving
from sandbox.analysis.symbolic.translation import Translation
from sandbox.formula.laws import Acts
from sandbox.formula.leaves import Taken

_LETTERS = {"error": "e", "output": "u"}  # the quantities that get a symbol, each before those that read it


def controller_equations(translate: Translation) -> list[Equation]:
    """From here on, other formulas read a controller's error and output as symbols."""
    world, equations = translate.world, []
    for element in dict.fromkeys(world.element(world.ids[name])[0] for name in world.controllers):
        copies = list(enumerate(element.entities.tolist()))
        laws = [law for term in element.terms for law in term.of_kind(Acts)]
        for law in laws:  # a state that never changes stays at 0
            if all(translate([law.force], entity, copy) == [0] for copy, entity in copies):
                translate.given[law.rate] = lambda _: sympy.S.Zero
        for part, letter in _LETTERS.items():
            node, names = getattr(element, part), list[Expr]()
            for copy, entity in copies:
                names.append(
                    translate.signal(f"{letter}_{world.names[entity]}", Taken(np.array([copy])).nodes([node])[0])
                )
                (formula,) = translate([node], entity, copy)
                equations.append(Equation([names[-1]], list(sympy.Add.make_args(formula))))
            translate.given[node] = names.__getitem__
        # Its states follow their plain laws for as long as the limit is not reached.
        limit = {element.limit: lambda _: sympy.oo} if element.spec.limit is not None else {}
        translate.given |= limit
        for law in (law for law in laws if law.rate not in translate.given):
            for copy, entity in copies:
                state, rate = translate([law.rate, law.force], entity, copy)
                equations += [Equation([Moving(state.name.replace("_", "dot_", 1), real=True)], [rate])] * (rate != 0)
        translate.given = {node: symbols for node, symbols in translate.given.items() if node not in limit}
    return equations
