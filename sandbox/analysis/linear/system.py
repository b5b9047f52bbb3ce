"""A linear system in state space, and the transfer function from one input to one output."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from scipy import linalg

from sandbox.analysis.linear.roots import JOG, MARGIN, Roots, eigen, known, paired, rounded, with_twin
from sandbox.errors import RunError, SceneError
from sandbox.language import tr
from sandbox.physics.bundle import Floats


@dataclass(frozen=True, eq=False)
class System:
    """ẋ = A·x + B·u and y = C·x + D·u. The states are the coordinates, their rates, then the controllers'."""

    A: Floats
    B: Floats
    C: Floats
    D: Floats
    states: list[str]
    inputs: list[str]
    outputs: list[str]

    @property
    def input(self) -> str:
        return ", ".join(self.inputs)

    @property
    def output(self) -> str:
        return ", ".join(self.outputs)

    def __getitem__(self, pair: tuple[int, int]) -> "System":
        """The part that has one output and one input, in that order."""
        row, column = [pair[0]], [pair[1]]
        matrices = self.A, self.B[:, column], self.C[row], self.D[row][:, column]
        return System(*matrices, self.states, [self.inputs[pair[1]]], [self.outputs[pair[0]]])

    def to_scipy(self) -> Any:
        from scipy.signal import StateSpace

        return StateSpace(self.A, self.B, self.C, self.D)

    def to_control(self) -> Any:
        try:
            import control
        except ImportError:
            raise RunError(tr("python-control is not installed; `pip install control` adds it")) from None
        states, inputs, outputs = (
            [name.replace(".", "_") for name in names] for names in (self.states, self.inputs, self.outputs)
        )
        return control.ss(self.A, self.B, self.C, self.D, states=states, inputs=inputs, outputs=outputs)

    @property
    def poles(self) -> Roots:
        """Those of the transfer function: without the motions that the input cannot reach or the output cannot see."""
        return self._roots[0]

    @property
    def zeros_and_gain(self) -> tuple[Roots, float]:
        return self._roots[1:]

    @cached_property
    def _roots(self) -> tuple[Roots, Roots, float]:
        if self.D.size > 1:
            raise SceneError(tr("a transfer function has one input and one output; choose them, as in system[0, 1]"))
        held, gain = self._with_output_held()
        if not gain:
            return np.zeros(0, complex), np.zeros(0, complex), 0.0
        (poles, pole_doubts, _), (zeros, zero_doubts, _) = eigen(with_twin(self.A)), eigen(held)
        of_poles, of_zeros, apart = paired(poles, zeros)
        doubts = MARGIN * (pole_doubts[of_poles] + zero_doubts[of_zeros]) * (poles[of_poles] != 0)
        common = apart <= doubts + 1e-10 * np.abs(poles[of_poles])
        return np.delete(poles, of_poles[common]), np.delete(zeros, of_zeros[common]), gain

    def _with_output_held(self) -> tuple[Floats, float]:
        """The motion that is left when the input holds the output at 0, whose poles are the zeros; and the gain."""
        balanced, (scales, _) = linalg.matrix_balance(self.A, permute=False, separate=True)
        parts = balanced, self.B / scales[:, None], self.C * scales, self.D
        a, b, c, direct = (with_twin(part, seed) for seed, part in enumerate(parts))
        gain = 1.0
        while not direct[0].any():
            if not c[0].any():
                return a, 0.0
            # The output is held at 0 by holding its rate there, and one state then follows from the others.
            pivot = np.abs(c[0, 0]).argmax()
            kept, size = np.arange(c.shape[2]) != pivot, c[:, :, pivot, None]
            gain, c = gain * float(size[0, 0, 0]), c / size
            a = known(a[:, :, kept] - a[:, :, pivot, None] * c[:, :, kept])
            a, b, c, direct = a[:, kept], b[:, kept], known(c @ a), known(c @ b)
        return known(a - b @ c / direct), gain * float(direct[0, 0, 0])

    @property
    def transfer(self) -> tuple[Floats, Floats]:
        """Numerator and denominator, highest power first."""
        zeros, gain = self.zeros_and_gain
        with np.errstate(all="ignore"):
            return tuple(_polynomial(roots, factor) for roots, factor in ((zeros, gain), (self.poles, 1)))  # type: ignore[return-value]


def _polynomial(roots: Roots, factor: float) -> Floats:
    coefficients, bounds = (np.atleast_1d(np.poly(each)).real for each in (roots, -np.abs(roots)))
    return rounded(factor * coefficients * (np.abs(coefficients) > 100 * JOG * bounds), 10)
