"""The few simplifications that mechanics needs. SymPy's general ones take minutes on a triple pendulum."""

from collections.abc import Callable, Collection
from typing import Any

import sympy
from sympy.core.parameters import distribute
from sympy.simplify.fu import TR5, TR6, TR8

Expr = Any
Matrix = Any

MOST_CANCELLED = 200  # operations: the search for common factors grows fast


def exact(number: float) -> Expr:
    """The decimal or the simple multiple of π that a float stands for."""
    number = float(number)
    degrees = number * 180 / float(sympy.pi)
    if round(degrees) and abs(degrees - round(degrees)) < 1e-11 * abs(degrees) < 1e-8:
        return sympy.pi * sympy.Rational(round(degrees), 180)
    return sympy.Rational(f"{number:.14g}")


def measured(values: Any) -> Matrix:
    """Numbers that came out of arithmetic, rid of its rounding."""
    matrix = sympy.Matrix(values)
    least = 1e-13 * max(abs(float(value)) for value in matrix)
    return matrix.applyfunc(lambda value: sympy.Rational(f"{float(value) * (abs(float(value)) > least):.13g}"))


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
    if angles and expression.is_Add:
        forms += [_chopped(expanded(rule(expression, max=8, pow=False))) for rule in (TR5, TR6)]
        shortest = min(forms, key=sympy.count_ops)
        if len(angles) > 1 and len(sympy.Add.make_args(shortest)) < 60:
            forms.append(_chopped(expanded(TR8(shortest))))
    return min(forms, key=sympy.count_ops)


def _chopped(expression: Expr) -> Expr:
    """Without the specks that are left where measured numbers ought to cancel."""
    terms = [term.as_coeff_Mul() for term in sympy.Add.make_args(expression)]
    largest = max(abs(number) for number, _ in terms)
    kept = ((number, rest) for number, rest in terms if not _is_long(number) or abs(number) > largest / 10**11)
    return sympy.Add(*(_shortened(number) * rest for number, rest in kept))


def _is_long(number: Expr) -> bool:
    return bool(number.is_Rational and number.q > 10**10)


def _shortened(number: Expr) -> Expr:
    """0.99999999999994 is 1."""
    if not _is_long(number):
        return number
    simple = number.limit_denominator(10**4)
    return simple if abs(simple - number) < abs(number) / 10**11 else sympy.Rational(f"{float(number):.14g}")


def root(squared: Expr, value_of: Callable[[Expr], float]) -> Expr:
    """Where it can be taken, it has the sign that it has at the start; or if that is NaN or 0, bars round it."""
    if not squared.free_symbols:
        return exact(float(squared) ** 0.5)
    if squared.is_Pow and squared.exp == 2:
        taken = simplest(squared.base)
    else:
        multiplied = simplest(squared)
        is_simple = multiplied.is_polynomial() or multiplied.is_Mul or multiplied.is_Pow
        number, factors = _factors(multiplied) if is_simple else (1, [(multiplied, 1)])
        if any(power % 2 for _, power in factors):
            return sympy.sqrt(min(squared, multiplied, key=sympy.count_ops))
        taken = exact(float(number) ** 0.5) * sympy.Mul(*(factor ** (power // 2) for factor, power in factors))
    value = value_of(taken)
    return taken if value > 0 else -taken if value < 0 else sympy.Abs(taken)


def _factors(expression: Expr) -> tuple[Expr, list[tuple[Expr, int]]]:
    number, rest = sympy.factor(expression).as_coeff_Mul()
    return number, [factor.as_base_exp() for factor in sympy.Mul.make_args(rest) if factor != 1]


def length(vector: Matrix, value_of: Callable[[Expr], float]) -> Expr:
    return root(sum((simplest(part) ** 2 for part in vector), sympy.S.Zero), value_of)


def roots_in(expression: Expr) -> list[Expr]:
    """The squares under its roots."""
    powers = sorted(expression.atoms(sympy.Pow), key=sympy.default_sort_key)
    return list(dict.fromkeys(p.base for p in powers if getattr(p.exp, "q", 1) == 2 and p.base.is_Add))


def tidy(expression: Expr) -> Expr:
    """As a product of short factors. One with a root in it is not multiplied out."""
    if not (squares := roots_in(expression)):
        return factored(simplest(expression))
    hidden = {square: sympy.Dummy(positive=True) for square in squares}
    powers = {p: hidden[p.base] ** (2 * p.exp) for p in expression.atoms(sympy.Pow) if p.base in hidden}
    factors = sympy.Mul.make_args(factored(expression.xreplace(powers)))
    plain = sympy.Mul(*(factor for factor in factors if not factor.has(*hidden.values())))
    product = sympy.Mul(*sympy.Mul.make_args(tidy(plain)), *(each for each in factors if each.has(*hidden.values())))
    with distribute(False):
        return product.xreplace({symbol: sympy.sqrt(square) for square, symbol in hidden.items()})


def fraction(expression: Expr) -> Expr:
    """Over one denominator, in lowest terms."""
    above, below = map(simplest, sympy.fraction(sympy.together(expression)))
    if sympy.count_ops(above) + sympy.count_ops(below) < MOST_CANCELLED:
        above, below = map(simplest, sympy.fraction(sympy.cancel(above / below)))
    return factored(above) / factored(below)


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
