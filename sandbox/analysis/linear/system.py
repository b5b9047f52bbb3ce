"""A linear system with one input and one output."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from scipy import linalg

from sandbox.analysis.linear.roots import NOISE, Roots, eigenvalues, rounded
from sandbox.errors import RunError
from sandbox.physics.bundle import Floats


@dataclass(frozen=True, eq=False)
class System:
    """ẋ = A·x + B·u and y = C·x + D·u. The states are the coordinates, their rates, then the controllers'."""

    A: Floats
    B: Floats
    C: Floats
    D: Floats
    states: list[str]
    input: str
    output: str

    def to_scipy(self) -> Any:
        from scipy.signal import StateSpace

        return StateSpace(self.A, self.B, self.C, self.D)

    def to_control(self) -> Any:
        try:
            import control
        except ImportError:
            raise RunError("python-control is not installed; `pip install control` adds it") from None
        states, inputs, outputs = (
            [name.replace(".", "_") for name in names] for names in (self.states, [self.input], [self.output])
        )
        return control.ss(self.A, self.B, self.C, self.D, states=states, inputs=inputs, outputs=outputs)

    @cached_property
    def minimal(self) -> tuple[Floats, Floats, Floats]:
        """A, b and c without the motions that the input cannot reach or the output cannot see."""
        a, (scales, _) = linalg.matrix_balance(self.A, permute=False, separate=True)
        b, c = self.B[:, 0] / scales, self.C[0] * scales
        for _ in range(2):
            basis = _reachable(a, b)
            seen = basis @ c if np.linalg.norm(basis @ c) > 10 * NOISE * np.linalg.norm(c) else np.zeros(len(basis))
            a, b, c = (basis @ a @ basis.T).T, seen, basis @ b
        return a, b, c

    @cached_property
    def poles(self) -> Roots:
        """Those of the transfer function."""
        return eigenvalues(self.minimal[0])

    @cached_property
    def zeros_and_gain(self) -> tuple[Roots, float]:
        """The zeros are the poles of the motion that is left when the input holds the output at 0."""
        (a, b, c), direct, gain = self.minimal, float(self.D[0, 0]), 1.0
        scale = np.abs(a).max(initial=0)
        while not direct and len(a):
            # The output is held at 0 by holding its rate there, in the states that it does not see.
            size, unseen = float(np.linalg.norm(c)), linalg.null_space(c[None])
            gain, c = gain * size, c / size
            direct = float(c @ b) if abs(c @ b) > 10 * NOISE * np.linalg.norm(b) else 0.0
            a, b, c = unseen.T @ a @ unseen, unseen.T @ b, c @ a @ unseen
        return eigenvalues(a - np.outer(b, c) / (direct or 1), scale), gain * direct

    @property
    def transfer(self) -> tuple[Floats, Floats]:
        """Numerator and denominator, highest power first."""
        zeros, gain = self.zeros_and_gain
        with np.errstate(all="ignore"):
            return tuple(_polynomial(roots, factor) for roots, factor in ((zeros, gain), (self.poles, 1)))  # type: ignore[return-value]


def _reachable(a: Floats, b: Floats) -> Floats:
    """Rows that span b, A·b, A²·b and so on."""
    basis, vector, least = np.empty((0, len(b))), b, 0.0
    while len(basis) < len(b) and np.linalg.norm(vector) > least:
        basis = np.vstack([basis, vector / np.linalg.norm(vector)])
        vector, least = a @ basis[-1], 10 * NOISE * np.abs(a).max()
        for _ in range(2):
            vector = vector - (basis @ vector) @ basis
    return basis


def _polynomial(roots: Roots, factor: float) -> Floats:
    coefficients, bounds = (np.atleast_1d(np.poly(each)).real for each in (roots, -np.abs(roots)))
    return rounded(factor * coefficients * (np.abs(coefficients) > NOISE * bounds), 10)
