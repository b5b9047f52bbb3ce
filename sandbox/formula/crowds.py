"""Routines for a law between every two members of a crowd, which work on several pairs at once in vector registers.

One call takes one member, `count`, with all that come before it. `values`, `attributes` and `out0` have a row for each
axis or attribute, and a column for each member; `bodies` is their width, which leaves room to read past the last.
"""

from collections.abc import Callable

from sandbox.formula.graph import Node, ordered
from sandbox.formula.leaves import ATTRIBUTES, Body
from sandbox.formula.native import MULTIPLIED, OPTIMISED_OPERATIONS, Write, Writer, literal, loaded
from sandbox.formula.wide import widened
from sandbox.physics.model import CROWD_LANES as LANES

_WIDE, _LANE_NUMBERS = f"<{LANES} x double>", f"<{', '.join(f'i64 {lane}' for lane in range(LANES))}>"
# What is smooth and has instructions of its own: a call of the C library would take one lane at a time.
_OPERATIONS = {"+", "-", "*", "/", "negate", "sqrt", "norm", "reciprocal"}
_LEAVES = {"number", "parameter", "position", "attribute"}


def suits_lanes(energy: Node) -> bool:
    nodes = ordered([energy])
    return 10 * len(nodes) < OPTIMISED_OPERATIONS and all(
        node.operation in _OPERATIONS | _LEAVES
        or (node.operation == "^" and node.operands[1].operation == "number" and node.operands[1].part in MULTIPLIED)
        for node in nodes
    )


class CrowdWriter(Writer):
    """A Write's `out` is 0 for the force on the `earlier` members and 1 for the last; its offset is an axis."""

    def __init__(self, leaf: Callable[[Writer, Node], str], earlier: Body) -> None:
        super().__init__(self._member_leaf)
        self._other_leaf, self._earlier = leaf, earlier
        self._before = list[str]()  # the lines before the loop

    def put(self, instruction: str) -> str:
        return super().put(widened(instruction, LANES))

    def parameter(self, name: object) -> str:
        return self._spread("%parameters", str(self.parameters.setdefault(name, len(self.parameters))))

    def _once(self, instruction: str) -> str:
        self._before.append(f"%once{len(self._before)} = {instruction}")
        return f"%once{len(self._before) - 1}"

    def _spread(self, array: str, index: str) -> str:
        place = self._once(f"getelementptr double, ptr {array}, i64 {index}")
        return self._in_every_lane("double", self._once(f"load double, ptr {place}"))

    def _in_every_lane(self, kind: str, value: str) -> str:
        wide = f"<{LANES} x {kind}>"
        first = self._once(f"insertelement {wide} poison, {kind} {value}, i32 0")
        return self._once(f"shufflevector {wide} {first}, {wide} poison, <{LANES} x i32> zeroinitializer")

    def _row(self, array: str, row: int) -> str:
        return self._once(f"getelementptr double, ptr {array}, i64 {self._once(f'mul i64 %bodies, {row}')}")

    def _lanes_of(self, row: str) -> str:
        return self._fresh(f"getelementptr double, ptr {row}, i64 %copy")

    def _member_leaf(self, _: Writer, node: Node) -> str:
        if not isinstance(node.owner, Body):
            return self._other_leaf(self, node)
        is_position = node.operation == "position"
        row = self._row(*(("%values", node.part) if is_position else ("%attributes", ATTRIBUTES.index(node.part))))
        if node.owner is self._earlier:
            return self._fresh(f"load {_WIDE}, ptr {self._lanes_of(row)}, align 8")
        return self._spread(row, "%count")

    def _operate(self, node: Node, *operands: str) -> str:
        if node.operation == "/":  # the divider sets the pace, and one distance is divided by again and again
            return self.put(f"fmul double {operands[0]}, {self._power(operands[1], -1)}")
        return super()._operate(node, *operands)

    def _total(self, wide: str, onto: str, lines: list[str]) -> str:
        for lane in range(LANES):
            name = f"%after{len(lines)}"
            lines += [f"{name}.lane = extractelement {_WIDE} {wide}, i32 {lane}"]
            lines += [f"{name} = fadd double {onto}, {name}.lane"]
            onto = name
        return onto

    def compiled(self, writes: list[Write], result: Node) -> int:
        values, limit = self.values([*(write.value for write in writes), result]), self._in_every_lane("i64", "%count")
        inside = self._fresh(f"icmp slt <{LANES} x i64> %members, {limit}")
        phis, after = list[str](), list[str]()

        def masked(node: Node) -> str:
            return self._select(inside, values[node], literal(0))

        def summed(node: Node, onto: str) -> str:
            more = self.put(f"fadd double {(name := f'%sum{len(phis)}')}, {masked(node)}")
            phis.append(f"{name} = phi {_WIDE} [zeroinitializer, %start], [{more}, %body]")
            return self._total(name, onto, after)

        for number, write in enumerate(writes):
            row = self._row("%out0", write.offset)
            if write.out:
                place, old = self._once(f"getelementptr double, ptr {row}, i64 %count"), f"%old{number}"
                after.append(f"{old} = load double, ptr {place}")
                after.append(f"store double {summed(write.value, old)}, ptr {place}")
            else:
                old = self._fresh(f"load {_WIDE}, ptr {(place := self._lanes_of(row))}, align 8")
                new = self.put(f"fadd double {old}, {masked(write.value)}")
                self._lines.append(f"store {_WIDE} {new}, ptr {place}, align 8")
        total = literal(0) if result.equals(0) else summed(result, literal(0))
        body = [
            "start:",
            *self._before,
            "br label %test\ntest:\n%copy = phi i64 [0, %start], [%next, %body]",
            f"%members = phi <{LANES} x i64> [{_LANE_NUMBERS}, %start], [%next_members, %body]",
            *phis,
            "%going = icmp slt i64 %copy, %count\nbr i1 %going, label %body, label %end\nbody:",
            *self._lines,
            f"%next = add i64 %copy, {LANES}",
            f"%next_members = add <{LANES} x i64> %members, <{', '.join([f'i64 {LANES}'] * LANES)}>",
            "br label %test\nend:",
            *after,
            f"ret double {total}",
        ]
        return loaded([widened(each, LANES) for each in self._declared], body)
