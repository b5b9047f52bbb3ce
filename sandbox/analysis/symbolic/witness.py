"""Tries the finished equations against the solver's own accelerations, at the start and at states near it."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import sympy
from scipy.spatial.transform import Rotation

from sandbox.analysis.mechanism.moment import Moment
from sandbox.analysis.mechanism.refusal import OutOfReachError
from sandbox.analysis.symbolic.algebra import Expr
from sandbox.analysis.symbolic.kinematics import TIME
from sandbox.analysis.symbolic.sheet import Equation, Sheet
from sandbox.analysis.symbolic.translation import Translation
from sandbox.language import tr
from sandbox.physics import state as ledger
from sandbox.physics.bundle import Floats
from sandbox.physics.state import State, copy_state

AGREEING = 1e-6  # of the largest acceleration
NEARBY = (0.03, 0.01, 0.01, 3e-3, 3e-3, 1e-3, 1e-3, 1e-4, 1e-4, 1e-5)  # of the scene's size, or radians
NEAREST_EXCUSED = 1e-3
TRIALS = 2  # of those states, in which the conditions hold

Values = dict[Expr, Expr]


class Witness:
    """The sheet is in the symbols of the kinematics. `spins` has the formula of each ω and of its rate."""

    def __init__(self, sheet: Sheet, translate: Translation, spins: dict[Expr, Expr]) -> None:
        self.sheet, self.translate, self.kinematics, self.reader = (
            sheet,
            translate,
            translate.kinematics,
            translate.reader,
        )
        kinematics, self._spins = self.kinematics, spins
        self.regime, self.build = kinematics.regime, kinematics.regime.build
        self.places, self.rates, self.accelerations = ([c.symbols[k] for c in kinematics.coordinates] for k in range(3))
        self._bodies, size = kinematics.regime.moving.tolist(), self.build.world.size
        self._scales = np.array([each.scale for each in kinematics.coordinates])
        parts = [(kinematics.rate(kinematics.positions[b]), kinematics.attitudes[b].spin) for b in self._bodies]
        self._motion = [part for velocity, spin in parts for part in (*velocity, *spin)]
        self._changes = [kinematics.rate(part) for part in self._motion]
        self._weights = np.tile(np.repeat([1.0, size], 3), len(self._bodies))
        gaps = [equation.residual for equation in sheet.constraints]
        self._gaps = [gap for gap in gaps if not gap.has(*self.rates)]
        self._slips = [gap if gap.has(*self.rates) else kinematics.rate(gap) for gap in gaps]
        self._jolts = [kinematics.rate(slip) for slip in self._slips]

    def confirm(self) -> None:
        trials, doubted = 0, False
        # Farther off, a law may be in another of its cases, or something else may touch.
        is_local = bool(self.regime.bounds) or any(self.translate.cases.values())
        for reach, values in self._states():
            agrees = self._agrees(values, not reach)
            if not reach and not agrees:
                raise OutOfReachError(tr("what could be derived does not give the solver's accelerations at the start"))
            trials, doubted = (0, True) if agrees is False else (trials + bool(agrees and reach), doubted)
            if trials == TRIALS:
                return
            if agrees is False and not (is_local and reach > NEAREST_EXCUSED):
                break
        if doubted:
            raise OutOfReachError(tr("what could be derived does not give the solver's accelerations near the start"))

    def _linear(self, formulas: list[Expr], unknowns: list[Expr], values: Values) -> tuple[Floats, Floats]:
        """The matrix and the constant of formulas that are linear in the unknowns."""
        reduced = [sympy.expand(each.xreplace(values)) for each in formulas]
        matrix = [[each.coeff(unknown) for unknown in unknowns] for each in reduced]
        zeros = dict.fromkeys(unknowns, sympy.S.Zero)
        numbers = self.reader.numbers([entry for row in matrix for entry in row]).reshape(len(formulas), len(unknowns))
        return numbers, self.reader.numbers(each.xreplace(zeros) for each in reduced)

    def _states(self) -> Iterator[tuple[float, Values]]:
        build, start, random = self.build, self.build.start, np.random.default_rng(0)
        rotors = build.model.bodies.rotor[self._bodies]
        spins = np.where(rotors[:, None] >= 0, start.motion[len(start.position) + rotors], 0)
        given = np.hstack([start.motion[self._bodies], spins]).ravel()
        places, pace = self.reader.numbers(self.places), np.sqrt(self.regime.acceleration / build.world.size)
        values = self._closed(places, 0.0)
        matrix, rest = self._linear(self._motion, self.rates, values)
        rates = _solution(matrix * self._weights[:, None], (given - rest) * self._weights)
        yield 0.0, self._moving(values, rates)
        for reach in NEARBY:
            shifts = random.uniform(0.3, 1, (2, len(places))) * random.choice([-1, 1], (2, len(places))) * self._scales
            values = self._closed(places + reach * shifts[0], 10 * reach * random.uniform(0.5, 1) / pace)
            yield reach, self._moving(values, rates * (1 + reach) + 10 * reach * pace * shifts[1])

    def _closed(self, places: Floats, time: float) -> Values:
        for _ in range(12):
            values = self.reader.values | _floats([*self.places, TIME], [*places, time])
            gaps = self.reader.numbers(self._gaps, values)
            if not np.abs(gaps).max(initial=0) > 1e-14 * self.build.world.size:
                break
            slopes = [self.reader.numbers((gap.diff(each) for each in self.places), values) for gap in self._gaps]
            places = places - self._scales * np.linalg.lstsq(np.array(slopes) * self._scales, gaps, rcond=1e-9)[0]
        return values

    def _moving(self, values: Values, rates: Floats) -> Values:
        if self._slips:
            matrix, rest = self._linear(self._slips, self.rates, values)
            rates = rates - self._scales * np.linalg.lstsq(matrix * self._scales, matrix @ rates + rest, rcond=1e-9)[0]
        return values | _floats(self.rates, rates)

    def state(self, values: Values) -> State:
        kinematics, model, numbers = self.kinematics, self.build.model, self.reader.numbers
        state = copy_state(model, self.build.start)
        state.ledger[ledger.TIME] = values[TIME]
        for body in (*self._bodies, *kinematics.given):
            position = kinematics.position(body)
            state.position[body], state.motion[body] = (
                numbers(e, values) for e in (position, kinematics.rate(position))
            )
            if (rotor := model.bodies.rotor[body]) >= 0:
                attitude = kinematics.attitude(body)
                state.motion[len(state.position) + rotor] = numbers(attitude.spin, values)
                orientation = Rotation.from_matrix(numbers(attitude.orientation, values).reshape(3, 3)).as_quat(
                    scalar_first=True
                )
                state.orientation[rotor] = (
                    *orientation * np.copysign(1, orientation @ state.orientation[rotor, :4]),
                    self.reader.value(attitude.angle, values),
                )
        return state

    def _agrees(self, values: Values, is_start: bool) -> bool | None:
        """None where the conditions do not hold, or a formula has no value."""
        sheet, numbers = self.sheet, self.reader.numbers
        if not np.isfinite(numbers([*self._motion, *self._gaps], values)).all():
            return None
        state = self.state(values)
        state.motion[len(state.position) + len(state.orientation) :, :2] = 0.0 if is_start else 1e-3
        signals = self.translate.signals
        values |= _floats(list(signals), Moment(self.build, state).values(signals.values())[:, 0])
        values |= {each.left[0]: each.right[0].xreplace(values) for each in sheet.lengths}
        values |= {symbol: formula.xreplace(values) for symbol, formula in self._spins.items()}
        equations = [e.residual for e in (*sheet.motion, *sheet.balances, *sheet.reactions)] + self._jolts
        others = sympy.Tuple(*equations).free_symbols & (sheet.legend.keys() - set(self.places))
        unknowns = [*self.accelerations, *sorted(others, key=str)]
        matrix, rest = self._linear(equations, unknowns, values)
        if not np.isfinite(matrix).all() or not np.isfinite(rest).all():
            return None
        inertia = np.vstack([matrix[: len(sheet.motion)], matrix[len(matrix) - len(self._jolts) :]])[
            :, : len(self.places)
        ]
        if not (inertia.any(axis=0) & (inertia[: len(sheet.motion)].any(axis=1) | bool(self._jolts))).all():
            return False  # a coordinate has no inertia, so its equation does not give its motion
        found = _solution(matrix, -rest)
        values |= _floats(unknowns, found)
        mass = self.build.world.bodies.mass[self._bodies].sum()
        if not all(
            self._holds(each, values, AGREEING * is_start * mass * self.regime.acceleration)
            for each in sheet.conditions
        ):
            return None
        expected = self.regime.accelerations(state, self.regime.moving).ravel() * self._weights
        if not np.isfinite(expected).all():
            return None
        scale = max(np.abs(expected).max(), self.regime.acceleration)
        bound = (
            np.abs(matrix) @ np.abs(found)
            + np.abs(rest)
            + np.abs(matrix[:, : len(self.places)]) @ self._scales * scale / self.build.world.size
        )
        is_consistent = (np.abs(matrix @ found + rest) <= AGREEING * (bound + 1e-3 * bound.max(initial=0))).all()
        return bool(
            is_consistent
            and np.abs(numbers(self._changes, values) * self._weights - expected).max() <= AGREEING * scale
        )

    def _holds(self, condition: Equation, values: Values, allowance: float) -> bool:
        return self.reader.value(condition.residual, values) * (1 if condition.relation == ">" else -1) >= -allowance


def _floats(symbols: list[Expr], numbers: Any) -> Values:
    return dict(zip(symbols, map(sympy.Float, numbers), strict=True))


def _solution(matrix: Floats, known: Floats) -> Floats:
    """Least squares, whatever the units of the columns."""
    sizes = np.abs(matrix).max(axis=0, initial=0)
    sizes[sizes == 0] = 1
    return np.linalg.lstsq(matrix / sizes, known, rcond=1e-11)[0] / sizes if matrix.size else np.zeros(matrix.shape[1])
