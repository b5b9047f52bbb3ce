"""Equations as lists of terms, and their text and LaTeX."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field

import sympy
from sympy.core.parameters import distribute
from sympy.printing.latex import LatexPrinter
from sympy.printing.pretty.pretty_symbology import pretty_symbol
from sympy.printing.str import StrPrinter

from sandbox.analysis.symbolic.algebra import Expr
from sandbox.language import phrase, tr


@dataclass
class Equation:
    """Its terms keep the order in which they are to be read."""

    left: list[Expr]
    right: list[Expr]
    label: str = ""
    relation: str = "="

    def __post_init__(self) -> None:
        self.left, self.right = ([term for term in side if term != 0] for side in (self.left, self.right))

    @property
    def residual(self) -> Expr:
        return sympy.Add(*self.left) - sympy.Add(*self.right)

    def mapped(self, change: Callable[[Expr], Expr]) -> "Equation":
        return Equation(list(map(change, self.left)), list(map(change, self.right)), self.label, self.relation)

    def text(self) -> str:
        return " ".join(self._pieces(_Text())).replace("-", "−").replace("e−", "e-")

    def latex(self) -> list[str]:
        """In pieces, between which a line may break."""
        return self._pieces(_Latex())

    def _pieces(self, printer: "_Text | _Latex") -> list[str]:
        pieces = []
        for opening, side in (("", self.left), (f"{self.relation} ", self.right)):
            for number, term in enumerate(side or [sympy.S.Zero]):
                with distribute(False):
                    text = printer.doprint(_arranged(_decimals(term if number else _upright(term))))
                negative = text.startswith("-") and not term.is_Add
                text = text.removeprefix("-").strip() if negative else text
                text = printer.bracketed(text) if term.is_Add and len(side) > 1 else text
                pieces.append((("- " if negative else "+ ") if number else opening + "-" * bool(negative)) + text)
        return pieces


@dataclass
class Sheet:
    """All the equations of a scene."""

    coordinates: list[tuple[Expr, Expr, Expr]]  # each with its rate and its acceleration
    legend: dict[Expr, str]
    values: dict[Expr, float]  # of the parameters
    definition: Equation  # of the Lagrangian
    motion: list[Equation]
    constraints: list[Equation]
    controllers: list[Equation]
    balances: list[Equation]
    lengths: list[Equation]  # what each ℓ stands for
    spins: list[Equation]  # what each ω stands for
    reactions: list[Equation]  # normal forces, friction and tensions, solved for
    conditions: list[Equation]  # inequalities, under which all this holds
    notices: list[str] = field(default_factory=list)

    @property
    def lagrangian(self) -> Expr:
        return sympy.Add(*self.definition.right)

    def sections(self) -> list[tuple[str, list[Equation]]]:
        """By their titles in English."""
        sections = [
            (phrase("Lagrangian"), [self.definition]),
            (phrase("Equations of motion"), self.motion),
            (phrase("Reactions"), self.reactions),
            (phrase("Conditions"), self.conditions),
            (phrase("Distances"), self.lengths),
            (phrase("Constraints"), self.constraints),
            (phrase("Controllers"), self.controllers),
            (phrase("Force balance"), self.balances),
            (phrase("Spins"), self.spins),
        ]
        return [(title, equations) for title, equations in sections if equations]

    def key(self) -> list[str]:
        """What each symbol stands for."""
        lines = [f"{_Text().doprint(symbol)}: {meaning}" for symbol, meaning in self.legend.items()]
        values = ", ".join(f"{_Text().doprint(symbol)} = {value:.6g}" for symbol, value in self.values.items())
        return lines + [values] * bool(values)

    def text(self) -> str:
        lines = []
        for title, equations in self.sections():
            width = max(len(equation.label) for equation in equations)
            lines += [
                tr(title),
                *(f"  {e.label + ':':{width + 3}}{e.text()}" if width else f"  {e.text()}" for e in equations),
                "",
            ]
        return "\n".join([*lines, tr("where"), *(f"  {line}" for line in self.key())])

    def latex(self) -> str:
        blocks = []
        for title, equations in self.sections():
            rows = " \\\\\n".join(
                "  " + " ".join(e.latex()).replace(f" {e.relation} ", f" &{e.relation} ", 1) for e in equations
            )
            blocks.append(f"% {tr(title)}\n\\begin{{align*}}\n{rows}\n\\end{{align*}}")
        return "\n".join([*blocks, *(f"% {line}" for line in (*self.key(), *self.notices))])

    def __str__(self) -> str:
        return "\n".join([self.text(), *[""] * bool(self.notices), *self.notices])

    def _repr_latex_(self) -> str:
        return re.sub(r"(?m)^%.*\n?", "", self.latex())

    def _repr_markdown_(self) -> str:
        """For a notebook, with the words that the equations need. Those are set as code, so that they stay text."""
        text = "".join(f"    {line}\n" for line in (*self.key(), *self.notices))
        return f"{self._repr_latex_()}\n\n{text}"


class Moving(sympy.Symbol):
    """Something that changes with time. It is printed after the constants, as in m·g·x."""


def _arranged(expression: Expr) -> Expr:
    """In the order of a textbook: masses, other constants, sums of them, then what moves; and a plus sign first."""

    def place(factor: Expr) -> tuple[object, ...]:
        base = factor.as_base_exp()[0]
        moving, mass = base.has(Moving), base.is_Symbol and base.name[0] in "mM"
        kind = 2 if base.is_Function else int(base.is_Add != moving)
        return not factor.is_number, moving, kind, not mass, getattr(base, "name", "")

    if expression.is_Mul:
        return sympy.Mul._from_args(tuple(map(_arranged, sorted(expression.args, key=place))))
    if expression.is_Add:
        terms = sorted(expression.as_ordered_terms(), key=lambda term: bool(term.as_coeff_Mul()[0] < 0))
        return sympy.Add._from_args(tuple(map(_arranged, terms)))
    if expression.is_Pow or isinstance(expression, sympy.sin | sympy.cos):
        return expression.func(*map(_arranged, expression.args), evaluate=False)
    return expression


def _upright(term: Expr) -> Expr:
    """g·(a − b), and not −g·(b − a)."""
    number, rest = term.as_coeff_Mul()
    for factor in sympy.Mul.make_args(rest) if number < 0 else ():
        if factor.is_Add and not factor.has(Moving) and any(each.as_coeff_Mul()[0] < 0 for each in factor.args):
            return sympy.Mul(-number, rest / factor, sympy.Add(*(-each for each in factor.args)))
    return term


def _decimals(expression: Expr) -> Expr:
    """Fractions other than the simplest read better as decimals."""
    long = [
        n
        for n in expression.atoms(sympy.Rational)
        if (12 % n.q and (n.q > 30 or 10**6 % n.q == 0)) or abs(n.p) > (99 if n.q > 1 else 1e6)
    ]
    degrees = {each.as_coeff_Mul()[0] for each in expression.atoms(sympy.Mul) if sympy.pi in each.args}
    return expression.xreplace({n: sympy.Float(n, 6) for n in long if n not in degrees or 360 % n.q})


class _Text(StrPrinter):
    def __init__(self) -> None:
        super().__init__({"order": "none"})

    def doprint(self, expression: Expr) -> str:
        return (
            re.sub(r"\*\*2\b(?!\.)", "²", super().doprint(expression))
            .replace("**", "^")
            .replace("*", "·")
            .replace("Min(", "min(")
            .replace("Max(", "max(")
        )

    def bracketed(self, text: str) -> str:
        return f"({text})"

    def _print_Symbol(self, symbol: Expr) -> str:
        head, bar, tail = symbol.name.replace("Lcal", "ℒ").partition("_")
        return pretty_symbol(symbol.name if tail.isdigit() else re.sub(r"^ell(?=\d*$)", "ℓ", head)) + (bar + tail) * (
            not tail.isdigit()
        )

    def _print_Unequality(self, test: Expr) -> str:
        return f"{self._print(test.lhs)} ≠ {self._print(test.rhs)}"

    def _print_Pi(self, _: Expr) -> str:
        return "π"

    def _print_Abs(self, size: Expr) -> str:
        return f"|{self._print(size.args[0])}|"

    def _print_Float(self, number: Expr) -> str:
        return f"{float(number):.6g}"

    def _print_Piecewise(self, choice: Expr) -> str:
        return _choices(self, choice, " if ", " else ")


class _Latex(LatexPrinter):
    def __init__(self) -> None:
        super().__init__({"order": "none"})

    def doprint(self, expression: Expr) -> str:
        return re.sub(r"[^\x00-\x7f]+", r"\\text{\g<0>}", super().doprint(expression))

    def bracketed(self, text: str) -> str:
        return rf"\left({text}\right)"

    def _print_Piecewise(self, choice: Expr) -> str:
        return _choices(self, choice, r"\ \mathrm{if}\ ", r"\ \mathrm{else}\ ")


def _choices(printer: _Text | _Latex, choice: Expr, when: str, otherwise: str) -> str:
    *tested, (last, _) = choice.args
    parts = [printer._print(value) + when + printer._print(test) for value, test in tested]
    return printer.bracketed(otherwise.join([*parts, printer._print(last)]))
