"""The few simplifications that mechanics needs. SymPy's general ones take minutes on a triple pendulum."""

from collections.abc import Callable, Collection
from typing import Any

import sympy
from sympy.simplify.fu import TR5, TR6, TR8

Expr = Any
Matrix = Any


def exact(number: float) -> Expr:
    """The decimal or the simple multiple of π that a float stands for."""
    number = float(number)
    degrees = number * 180 / float(sympy.pi)
    if round(degrees) and abs(degrees - round(degrees)) < 1e-11 * abs(degrees) < 1e-8:
        return sympy.pi * sympy.Rational(round(degrees), 180)
    return sympy.Rational(f"{number:.14g}")


def measured(values: Any) -> Matrix:
    """Numbers that came out of arithmetic, rid of its rounding."""
    return sympy.Matrix(values).applyfunc(lambda value: sympy.Rational(f"{float(value):.12f}"))


def expanded(expression: Expr) -> Expr:
    """Multiplied out, but not inside a root, a denominator or a function."""
    whole: dict[Expr, Expr] = {}

    def hide(part: Expr) -> Expr:
        if part.is_Atom or isinstance(part, sympy.sin | sympy.cos):
            return part
        if (
            part.is_Add
            or part.is_Mul
            or (part.is_Pow and part.exp.is_Integer and (0 < part.exp <= 4 or part.base.is_Atom))
        ):
            return part.func(*map(hide, part.args))
        return whole.setdefault(part, sympy.Dummy())

    result = sympy.expand(hide(sympy.sympify(expression)), power_exp=False, power_base=False, log=False)
    return result.xreplace({dummy: part for part, dummy in whole.items()})


def simplest(expression: Expr) -> Expr:
    """The shortest of its forms under sin² + cos² = 1 and the sum formulas."""
    forms = [expression := _chopped(expanded(expression))]
    angles = {function.args[0] for function in expression.atoms(sympy.sin, sympy.cos)}
    if angles:
        forms += [_chopped(expanded(rule(expression, max=8, pow=False))) for rule in (TR5, TR6)]
        shortest = min(forms, key=sympy.count_ops)
        if len(angles) > 1 and len(sympy.Add.make_args(shortest)) < 60:
            forms.append(_chopped(expanded(TR8(shortest))))
    return min(forms, key=sympy.count_ops)


def _chopped(expression: Expr) -> Expr:
    """Without the specks that are left where measured numbers ought to cancel."""
    terms = [(abs(term.as_coeff_Mul()[0]), term) for term in sympy.Add.make_args(expression)]
    largest = max(size for size, _ in terms)
    return sympy.Add(*(term for size, term in terms if size > largest / 10**11))


def length(vector: Matrix, value_of: Callable[[Expr], float]) -> Expr:
    """Where the root can be taken, it has the sign that it has at the start."""
    parts = [part for part in map(simplest, vector) if part != 0]
    squared = sum((part**2 for part in parts), sympy.S.Zero)
    if not squared.free_symbols:
        return exact(float(squared) ** 0.5)
    if len(parts) == 1:
        root = parts[0]
    else:
        multiplied = simplest(squared)
        number, factors = sympy.factor_list(multiplied) if multiplied.is_polynomial() else (1, [(multiplied, 1)])
        if any(power % 2 for _, power in factors):
            return sympy.sqrt(min(squared, multiplied, key=sympy.count_ops))
        root = sympy.sqrt(number) * sympy.Mul(*(factor ** (power // 2) for factor, power in factors))
    return -root if value_of(root) < 0 else root


def grouped(expression: Expr, variables: Collection[Expr]) -> list[Expr]:
    """Its terms, with like ones gathered: those with the first of the variables come first."""
    groups: dict[Expr, Expr] = {}
    for term in sympy.Add.make_args(_chopped(expanded(expression))):
        constant, varying = term.as_independent(*variables, as_Add=False)
        groups[varying] = groups.get(varying, 0) + constant
    ranks = {variable: rank for rank, variable in enumerate(variables)}

    def rank(varying: Expr) -> Any:
        return min((ranks[s] for s in varying.free_symbols if s in ranks), default=len(ranks)), sympy.count_ops(varying)

    return [_product(factored(groups[v]), v) for v in sorted(groups, key=rank) if groups[v] != 0]


def factored(expression: Expr) -> Expr:
    """With common factors taken out, but no number that would leave long ones behind."""
    number, rest = sympy.factor_terms(expression).as_coeff_Mul()
    sums = [factor for factor in sympy.Mul.make_args(rest) if factor.is_Add]
    if sums and 12 % getattr(number, "q", 1):
        return rest / sums[0] * sympy.Add(*(abs(number) * term for term in sums[0].args)) * sympy.sign(number)
    return sympy.factor_terms(expression)


def _product(constant: Expr, varying: Expr) -> Expr:
    """SymPy would multiply a number into a sum."""
    return sympy.Mul(*sympy.Mul.make_args(constant), varying) if varying != 1 else constant
