"""Writes a graph for vector registers, so that it is worked out for several copies at once."""

import re
from collections.abc import Callable

from sandbox.formula.graph import READING, Node, ordered
from sandbox.formula.native import Loop, Write, Writer, elementary_routine

LANES = 8  # two registers of AVX2, so that one works while the other waits for a root or a quotient
MOST_OPERATIONS = 300  # a longer formula gains little, as it is bound by its own spills, and compiles slowly
_SCALAR_ONLY = (*READING, "hypot")  # these search, or would round differently
_LITERAL = re.compile(r"0x[0-9A-F]{16}")


def widened(instruction: str, lanes: int) -> str:
    """One for a single number, as one for a number in each lane."""
    wide = instruction.replace("<1 x", f"<{lanes} x").replace("double", f"<{lanes} x double>")
    wide = wide.replace(" i1 ", f" <{lanes} x i1> ")
    wide = _LITERAL.sub(r"splat (double \g<0>)", wide.replace(".f64", f".v{lanes}f64"))
    return wide + ", align 8" * wide.startswith(("load", "store"))


class WideWriter(Writer):
    @staticmethod
    def _spelt(instruction: str) -> str:
        return widened(instruction, LANES)

    def _elementary(self, name: str) -> int:
        return elementary_routine(name, WideWriter)

    def _fresh(self, instruction: str) -> str:
        return self._as_it_is(self._spelt(instruction))

    def _as_it_is(self, instruction: str) -> str:
        return super()._fresh(instruction)

    def _call(self, name: str, *operands: str) -> str:
        """LLVM takes the lanes one by one where the processor has no instruction."""
        if name == "hypot":
            a, b = (self._power(operand, 2) for operand in operands)
            return self._call("sqrt", self.put(f"fadd double {a}, {b}"))
        name = f"llvm.{name.removeprefix('llvm.').removesuffix('.f64')}.f64"
        self._declared.add(widened(f"declare double @{name}({', '.join(['double'] * len(operands))})", LANES))
        return f"call double @{name}({', '.join(f'double {operand}' for operand in operands)})"


class BatchWriter(Writer):
    """Takes its copies eight at a time, and the last few singly. It reads and writes in the order that a Writer does,
    and gives the very same numbers. No copy may read what another writes.
    """

    def loops(self, writes: list[Write], result: Node) -> list[Loop]:
        singly, nodes = super().loops(writes, result), ordered([*(write.value for write in writes), result])
        if len(nodes) > MOST_OPERATIONS or any(node.operation in _SCALAR_ONLY for node in nodes):
            return singly
        return [_Gathering(self, self._leaf).loop(writes, result), *singly]


class _Gathering(WideWriter):
    def __init__(self, single: Writer, leaf: Callable[[Writer, Node], str]) -> None:
        super().__init__(self._gather, "lanes")
        self._single_leaf, self._declared = leaf, single._declared
        self._copies = [Writer(leaf, self.name) for _ in range(LANES)]
        for lane, copy in enumerate(self._copies):
            copy._lines, copy._known = self._lines, self._known
            copy.indices, copy.parameters = single.indices, single.parameters
            copy.own_indices = copy.put(f"getelementptr i32, ptr {self.own_indices}, i64 {lane * len(single.indices)}")
            ahead = copy.put(f"mul i64 %step, {lane}")
            copy.own_parameters = copy.put(f"getelementptr double, ptr {self.own_parameters}, i64 {ahead}")

    def _gather(self, _: Writer, node: Node) -> str:
        wide, first = "poison", self._copies[0]
        for lane, copy in enumerate(self._copies):
            value = self._single_leaf(copy, node)
            wide = first.put(f"insertelement <{LANES} x double> {wide}, double {value}, i32 {lane}")
        return wide

    def loop(self, writes: list[Write], result: Node) -> Loop:
        values, total = self.values([*(write.value for write in writes), result]), f"%{self.name}_sum"

        def in_lane(node: Node, lane: int) -> str:
            if not values[node].startswith("%"):  # a literal
                return values[node]
            return self._as_it_is(f"extractelement <{LANES} x double> {values[node]}, i32 {lane}")

        for lane, copy in enumerate(self._copies):
            for write in writes:
                copy.store(write, in_lane(write.value, lane))
            total = total if result.equals(0) else copy.put(f"fadd double {total}, {in_lane(result, lane)}")
        return Loop(self.name, LANES, self._lines, total)
