"""The few simplifications that mechanics needs. SymPy's general ones take minutes on a triple pendulum."""

import math
from collections.abc import Callable, Collection, Mapping
from typing import Any

import sympy
from sympy.core.parameters import distribute
from sympy.simplify.fu import TR5, TR6, TR8

from sandbox.analysis.mechanism.refusal import OutOfReachError
from sandbox.language import tr

Expr = Any
Matrix = Any

MOST_TERMS = 20_000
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


def monomial(value: float, powers: Mapping[Expr, float], value_of: Callable[[Expr], float]) -> Expr | None:
    """The product of symbols to these powers that has this value; or None, unless they are all whole."""
    if not all(abs(power) < 9 and abs(power - round(power)) < 1e-4 for power in powers.values()):
        return None
    product = sympy.Mul(*(symbol ** round(power) for symbol, power in powers.items()))
    return _shortened(exact(value / value_of(product))) * product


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

    if _terms(hidden := hide(sympy.sympify(expression))) > MOST_TERMS:
        raise OutOfReachError(
            tr("multiplied out, a formula would have more than {most_terms:,} terms", most_terms=MOST_TERMS)
        )
    result = sympy.expand(hidden, power_exp=False, power_base=False, log=False)
    return result.xreplace({dummy: part for part, dummy in whole.items()})


def _terms(expression: Expr) -> int:
    """At most, once it is multiplied out."""
    if expression.is_Pow and expression.exp > 0:
        return math.comb(_terms(expression.base) + int(expression.exp) - 1, int(expression.exp))
    counts = map(_terms, expression.args)
    return sum(counts) if expression.is_Add else math.prod(counts) if expression.is_Mul else 1


def simplest(expression: Expr) -> Expr:
    """The shortest of its forms under sin² + cos² = 1 and the sum formulas."""
    forms = [expression := _chopped(expanded(expression))]
    angles = {function.args[0] for function in expression.atoms(sympy.sin, sympy.cos)}
    if angles and expression.is_Add:
        forms += [_chopped(expanded(rule(expression, max=8, pow=False))) for rule in (TR5, TR6)]
        shortest = min(forms, key=sympy.count_ops)
        if len(angles) > 1 and len(sympy.Add.make_args(shortest)) < 60:
            joined = _chopped(expanded(TR8(shortest)))
            forms += [joined] * (len(sympy.Add.make_args(joined)) < len(sympy.Add.make_args(shortest)))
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
        is_quotient = any(power.base.is_Add and power.exp.is_negative for power in expression.atoms(sympy.Pow))
        return fraction(expression) if is_quotient else factored(simplest(expression))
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
    if (largest := max(abs(term.as_coeff_Mul()[0]) for term in sympy.Add.make_args(below))) > 10**4:
        above, below = (_chopped(expanded(part / largest)) for part in (above, below))  # decimals were cleared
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
    if expression.is_Add and 2 < len(expression.args) < 10 and not expression.has(sympy.Dummy, sympy.Function):
        whole = sympy.factor(expression) if expression.is_polynomial() else expression
        if any(factor.is_Pow and factor.base.is_Add for factor in sympy.Mul.make_args(whole)):
            return whole  # a square, such as (R + r)²
    number, rest = sympy.factor_terms(expression).as_coeff_Mul()
    sums = [factor for factor in sympy.Mul.make_args(rest) if factor.is_Add]
    if sums and 12 % getattr(number, "q", 1) and any(abs(term.as_coeff_Mul()[0]) != 1 for term in sums[0].args):
        return rest / sums[0] * sympy.Add(*(abs(number) * term for term in sums[0].args)) * sympy.sign(number)
    return sympy.factor_terms(expression)


def _product(constant: Expr, varying: Expr) -> Expr:
    """SymPy would multiply a number into a sum."""
    return sympy.Mul(*sympy.Mul.make_args(constant), varying) if varying != 1 else constant
