"""Compiles a whole small program of formulas, which then runs on several sets of numbers at once in vector registers.

A program is made of steps: assignments, and loops that go on while any lane needs them. Lanes share no numbers,
so a lane that leaves itself unchanged once it is done gives the same result beside any others.
"""

import ctypes
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sandbox.formula.graph import Node
from sandbox.formula.native import literal, machine_code
from sandbox.formula.wide import LANES, WideWriter, widened

_WIDE, _TRUTHS = f"<{LANES} x double>", f"<{LANES} x i1>"

Step = str  # its call


class _StepWriter(WideWriter):
    def __init__(self) -> None:
        super().__init__(lambda writer, leaf: writer.load(*leaf.part))

    def assignments(self, changes: Mapping[Node, Node]) -> tuple[list[str], set[str]]:
        """Their instructions, and what those need declared."""
        values = self.values(changes.values())
        for variable, value in changes.items():
            place = self._address(variable.part[0], variable.part[1], 0)
            self._lines.append(widened(f"store double {values[value]}, ptr {place}", LANES))
        return self._lines, self._declared


@dataclass(frozen=True, eq=False)
class Array:
    entries: list[Node]
    each: Node  # whichever entry a repeated assignment has come to


class Lockstep:
    def __init__(self) -> None:
        self._size, self._given = 0, list[tuple[Node, Any]]()
        self._functions, self._declared = list[str](), {f"declare i1 @llvm.vector.reduce.or.v{LANES}i1({_TRUTHS})"}
        self.instructions = 0

    def variable(self, start: Any = 0.0) -> Node:
        """It starts from one number, or from one for each run."""
        self._size += 1
        self._given.append((node := Node("variable", part=("%memory", self._size - 1)), start))
        return node

    def array(self, starts: Iterable[Any]) -> Array:
        each = Node("variable", part=("%each", self._size))
        return Array([self.variable(start) for start in starts], each)

    def assign(self, changes: Mapping[Node, Node], repeats: int = 1) -> Step:
        """All at once: every formula reads the variables as they were."""
        lines, declared = _StepWriter().assignments(changes)
        self._declared |= declared
        self.instructions += len(lines)
        return self._define(
            "br label %body\nbody:\n%entry = phi i64 [0, %start], [%next, %body]",
            f"%each = getelementptr {_WIDE}, ptr %memory, i64 %entry",
            *lines,
            f"%next = add i64 %entry, 1\n%more = icmp slt i64 %next, {repeats}\nbr i1 %more, label %body, label %end",
        )

    def while_any(self, variable: Node, steps: Sequence[Step]) -> Step:
        return self._define(
            "br label %test\ntest:",
            f"%place = getelementptr {_WIDE}, ptr %memory, i64 {variable.part[1]}",
            "%value = " + widened("load double, ptr %place", LANES),
            "%lanes = " + widened(f"fcmp one double %value, {literal(0)}", LANES),
            f"%any = call i1 @llvm.vector.reduce.or.v{LANES}i1({_TRUTHS} %lanes)",
            "br i1 %any, label %body, label %end\nbody:",
            *steps,
            "br label %test",
        )

    def _define(self, *lines: str) -> Step:
        name = f"@step{len(self._functions)}"
        body = "\n".join(lines)
        self._functions.append(f"define internal void {name}(ptr %memory) {{\nstart:\n{body}\nend:\nret void\n}}")
        return f"call void {name}(ptr %memory)"

    def memory(self, runs: int) -> "Memory":
        """With every variable as it starts. The last run fills out the last group of lanes."""
        groups = -(-runs // LANES)
        values, padded = np.zeros((groups, self._size, LANES)), np.minimum(np.arange(groups * LANES), runs - 1)
        for variable, start in self._given:
            if np.any(start):
                values[:, variable.part[1]] = np.broadcast_to(start, runs)[padded].reshape(groups, LANES)
        return Memory(values, runs)

    def compiled(self, *programs: Sequence[Step]) -> list[Callable[["Memory"], None]]:
        """A function for each list of steps, which takes all the runs through them. It releases the GIL."""
        cases = [(f"i64 {index}, label %case{index}", "\n".join(steps)) for index, steps in enumerate(programs)]
        main = [
            "define void @main(ptr %first, i64 %groups, i64 %program) {\nstart:\nbr label %body\nbody:",
            "%group = phi i64 [0, %start], [%next, %done]",
            f"%memory = getelementptr [{self._size} x {_WIDE}], ptr %first, i64 %group",
            f"switch i64 %program, label %done [{' '.join(label for label, _ in cases)}]",
            *(f"case{index}:\n{steps}\nbr label %done" for index, (_, steps) in enumerate(cases)),
            "done:\n%next = add i64 %group, 1\n%more = icmp slt i64 %next, %groups",
            "br i1 %more, label %body, label %end\nend:\nret void\n}",
        ]
        function = _function("\n".join([*sorted(self._declared), *self._functions, *main]))

        def entry(index: int) -> Callable[[Memory], None]:
            return lambda memory: function(memory.values.ctypes.data, len(memory.values), index)

        return [entry(index) for index in range(len(programs))]


@dataclass(frozen=True)
class Memory:
    values: NDArray[np.float64]  # by group, variable and lane
    runs: int

    def __getitem__(self, variable: Node) -> NDArray[np.float64]:
        return self.values[:, variable.part[1]].flatten()[: self.runs]


@lru_cache(64)
def _function(text: str) -> Any:
    return ctypes.CFUNCTYPE(None, ctypes.c_void_p, ctypes.c_int64, ctypes.c_int64)(machine_code(text))
