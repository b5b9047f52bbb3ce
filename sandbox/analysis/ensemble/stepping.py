"""The steps of `auto` as one program for many runs, which reduces their rows as it goes and keeps none.

It does only what is plain. A run that meets a singular position, stiffness or a NaN is declined, for the solver itself.
"""

import math
from collections.abc import Callable, Sequence
from typing import NamedTuple

from sandbox.analysis.ensemble.copies import Ensemble, require
from sandbox.analysis.ensemble.equations import ANGLE, Equations
from sandbox.formula.graph import ONE, ZERO, Node, apply, number, rewritten, total, where
from sandbox.formula.kernel_source import least, most, on_graph
from sandbox.formula.lockstep import Array, Lockstep, Memory, Step
from sandbox.physics.bundle import Flags, Floats
from sandbox.physics.joints.linear import DELICATE
from sandbox.physics.model import Model
from sandbox.physics.steppers import control, dop853
from sandbox.physics.steppers.flow import LONGEST
from sandbox.solvers.methods import Controlled

MOST_INSTRUCTIONS = 25_000  # about a second of compiling
SLICE = 200  # attempts at a step, between chances to be stopped
STIFF, GRACE = 10, 1000  # a run is declined after this many attempts for each dt, and so many more
CLOSED = 1e-9  # of the scene's size: a start with wider gaps must first be moved onto its joints


class Rows(NamedTuple):
    """Those that are measured. Row n is at n·`every`, but for the final one."""

    first: int
    final: int
    every: float  # s
    end: float  # s


class Runs:
    """`reductions` are `max`, `min`, `mean` or `last`, each with a formula that has a copy for each run."""

    def __init__(
        self,
        ensemble: Ensemble,
        model: Model,
        method: Controlled,
        dt: float,
        reductions: Sequence[tuple[str, Node]],
        rows: Rows,
    ) -> None:
        require(not model.pulse_indicators.width)
        self._program = program = Lockstep()
        self._equations = equations = Equations(ensemble, program)
        self.ensemble, self._model, self._method = ensemble, model, method
        self._times = rows
        self._dt, self._end, self._size = map(program.variable, (dt, rows.end, ensemble.sizes()))
        self._trial, self._now = equations.state, program.array(equations.start)
        self._reached = self._array()  # the end of the step
        self._slopes = [self._array() for _ in range(dop853.DENSE_STAGES + 1)]  # the last is the newest
        self._stride, self._going, self._weakest = map(program.variable, (dt, 1.0, 1.0))
        self._step, self._accepted, self._attempts, self._declined = (program.variable() for _ in range(4))
        newest = self._slopes[-1].entries
        self._find_slope = program.assign(
            dict(zip(newest, [ONE, *equations.rates, *equations.accelerations()], strict=True))
        )
        require(program.instructions <= MOST_INSTRUCTIONS / 2)
        self._settle = self._settling()
        self._reductions = [(kind, equations.quantity(formula)) for kind, formula in reductions]
        starts = {"max": -math.inf, "min": math.inf}
        self._results = [program.variable(starts.get(kind, 0.0)) for kind, _ in reductions]

    def compile(self) -> list[Callable[[Memory], None]]:
        """What begins the runs, takes them some way on, and finishes them."""
        program, fuel, working = self._program, self._program.variable(), self._program.variable()
        attempt = [*self._attempt(), *self._rows(), *self._accept()]
        attempt.append(program.assign({fuel: fuel - 1, working: self._going * (fuel > 1)}))
        some = [program.assign({fuel: number(SLICE), working: self._going}), program.while_any(working, attempt)]
        pairs = zip(self._results, self._reductions, strict=True)
        lasts = program.assign({result: self._at(self._now.entries, f) for result, (k, f) in pairs if k == "last"})
        beginning = self._beginning()
        require(program.instructions <= MOST_INSTRUCTIONS)
        return program.compiled(beginning, some, [lasts])

    def run(self) -> tuple[list[Floats], Flags]:
        """The value of each reduction in each run, and which runs were declined."""
        begin, go_on, finish = self.compile()
        begin(memory := self._program.memory(self.ensemble.runs))
        while memory[self._going].any():
            go_on(memory)
        finish(memory)
        return [memory[result] for result in self._results], memory[self._declined] != 0

    def _array(self) -> Array:
        return self._program.array([0.0] * len(self._trial.entries))

    def _each(self, changes: dict[Array, Node]) -> Step:
        repeated = {array.each: value for array, value in changes.items()}
        return self._program.assign(repeated, len(self._trial.entries))

    def _at(self, state: Sequence[Node], formula: Node) -> Node:
        return rewritten([formula], dict(zip(self._trial.entries, state, strict=True)).get)[0]

    def _settling(self) -> list[Step]:
        """Puts the trial state on its joints. A step leaves it so near them that one correction is enough."""
        equations, assign = self._equations, self._program.assign
        if not equations.has_joints:
            return []
        rates = dict(zip(equations.rates, equations.allowed_rates(), strict=True))
        places = dict(zip(equations.places, equations.closed_places(), strict=True))
        return [assign(places), assign(rates | {self._weakest: equations.weakest})]

    def _beginning(self) -> list[Step]:
        gap = most(ZERO, *(apply("abs", gap) for gap in self._equations.gaps))
        check = self._program.assign({self._declined: 1 - (gap < CLOSED * self._size)})
        keep = self._each({self._now: self._trial.each, self._slopes[0]: self._slopes[-1].each})
        return [check, *self._settle, self._find_slope, keep]

    def _combined(self, row: int, newest: int | None = None) -> Node:
        """The step times a row of the tableau's weights on the slopes. That of stage `newest` is not yet kept."""
        slopes = [self._slopes[-1 if stage == newest else stage].each for stage in range(dop853.DENSE_STAGES)]
        return self._step * total(slope * weight for slope, weight in zip(slopes, dop853.TABLEAU[row], strict=False))

    def _stages(self, first: int, last: int) -> list[Step]:
        steps: list[Step] = []
        for stage in range(first, last):
            newest = stage - 1 if stage > first else None
            kept = {} if newest is None else {self._slopes[newest]: self._slopes[-1].each}
            steps.append(self._each({self._trial: self._now.each + self._combined(stage, newest), **kept}))
            steps += [*(self._settle if stage == dop853.STAGES else ()), self._find_slope]
        return [*steps, self._each({self._slopes[last - 1]: self._slopes[-1].each})]

    def _attempt(self) -> list[Step]:
        program, time, step, stride = self._program, self._now.entries[0], self._step, self._stride
        longest = least(self._end - time, LONGEST * self._end)
        fifth, third = self._array(), self._array()
        estimates = {fifth: self._combined(dop853.FIFTH_ORDER_ERROR), third: self._combined(dop853.THIRD_ORDER_ERROR)}
        duration, budget, floor = map(program.variable, (self._model.duration, *self._method.tolerances(self._model)))
        high, low = (self._relative(each, on_graph(control.horizon)(step, duration)) for each in (fifth, third))
        error = on_graph(control.blend)(high, low, self._model.smooth)[0]
        error /= on_graph(control.allowance)(step, duration, budget, floor)
        is_plain = (self._weakest > DELICATE) * (self._attempts < GRACE + STIFF * time / self._dt)
        declined = where(self._going * (1 - is_plain), 1, self._declined)
        verdict = {
            self._accepted: self._going * apply("<=", error, 1),
            stride: on_graph(control.next_stride)(step, stride, on_graph(control.growth)(error)),
            self._attempts: self._attempts + 1,
            self._declined: declined,
            self._reached.entries[0]: where(step < self._end - time, time + step, self._end),
        }
        return [
            program.assign({step: least(stride, longest)}),
            *self._stages(1, dop853.STAGES + 1),
            self._each({self._reached: self._trial.each, **estimates}),
            program.assign(verdict),
        ]

    def _relative(self, error: Array, horizon: Node) -> Node:
        """The greatest error of a place against the scene's size, or of a velocity against itself."""
        equations, count = self._equations, len(self._equations.coordinates)
        squares, slots = [], dict[tuple[int, bool], list[int]]()
        for index, (body, axis) in enumerate(equations.coordinates):
            squares.append((error.entries[1 + index] * (1 if axis == ANGLE else 1 / self._size)) ** 2)
            slots.setdefault((body, axis == ANGLE), []).append(1 + count + index)
        for (_, is_angular), entries in slots.items():
            miss, speed = (total(each.entries[entry] ** 2 for entry in entries) for each in (error, self._reached))
            squares.append(miss / most(speed, ((ONE if is_angular else self._size) / horizon) ** 2))
        return apply("sqrt", most(*squares))

    def _accept(self) -> list[Step]:
        kept = {
            self._now: where(self._accepted, self._reached.each, self._now.each),
            self._slopes[0]: where(self._accepted, self._slopes[dop853.STAGES].each, self._slopes[0].each),
        }
        going = (self._now.entries[0] < self._end) * (1 - self._declined)
        return [self._each(kept), self._program.assign({self._going: going})]

    def _rows(self) -> list[Step]:
        """Takes in the rows that lie within an accepted step, from its dense output."""
        program, terms = self._program, [self._array() for _ in range(7)]
        if all(kind == "last" for kind, _ in self._reductions):
            return []
        times = self._times
        every, first_row, final_row, row = map(program.variable, (times.every, times.first, times.final, times.first))
        span = program.variable(times.end - times.first * times.every)
        last_time, is_due, is_wanted = (program.variable() for _ in range(3))

        def time_of(row: Node) -> Node:
            return where(row < final_row, row * every, self._end)

        def due(row: Node) -> Node:
            return self._accepted * (row - 1 < final_row) * apply("<=", time_of(row), self._reached.entries[0])

        change, start, end = self._reached.each - self._now.each, self._slopes[0], self._slopes[dop853.STAGES]
        fitted = [change, self._step * start.each - change, 2 * change - self._step * (start.each + end.each)]
        fitted += [self._combined(dop853.DENSE_TERMS + term) for term in range(4)]
        time = time_of(row)
        share, state = (time - self._now.entries[0]) * (1 / self._step), [time]
        for entry in range(1, len(self._trial.entries)):
            value = ZERO
            for order in reversed(range(len(terms))):
                value = (terms[order].entries[entry] + value) * (1 - share if order % 2 else share)
            state.append(self._now.entries[entry] + value)
        changes = {row: row + 1, last_time: time}
        for result, (kind, formula) in zip(self._results, self._reductions, strict=True):
            value = self._at(state, formula)
            if kind == "mean":
                changes[before := program.variable()] = value
                changes[result] = result + where(row > first_row, (value + before) * (time - last_time) / (2 * span), 0)
            elif kind != "last":
                changes[result] = apply(kind, result, value)
        changes = {variable: where(is_due, value, variable) for variable, value in changes.items()}
        take = program.assign(changes | {is_due: due(changes[row])})
        dense = [
            *self._stages(dop853.STAGES + 1, dop853.DENSE_STAGES),
            self._each(dict(zip(terms, fitted, strict=True))),
        ]
        once = [*dense, program.while_any(is_due, [take]), program.assign({is_wanted: ZERO})]
        return [program.assign({is_due: due(row), is_wanted: due(row)}), program.while_any(is_wanted, once)]
