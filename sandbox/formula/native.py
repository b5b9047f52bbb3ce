"""Writes a graph as LLVM's IR, in one loop over its copies, and compiles that to machine code.

Every routine has one signature, so that kernels can call any of them by address: see `physics/batches.py`.
"""

import struct
import threading
from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass
from functools import cache
from itertools import count
from math import inf
from typing import Any, NamedTuple

import llvmlite.binding as llvm

from sandbox.errors import SceneError
from sandbox.formula.elementary import ELEMENTARY
from sandbox.formula.graph import READING, Node, ordered
from sandbox.formula.leaves import ATTRIBUTES
from sandbox.formula.search import NEAREST

MOST_OPERATIONS = 40_000  # in one routine: about a second of compiling
OPTIMISED_OPERATIONS = 2_000  # past this, LLVM's scheduling grows faster than the routine does
MULTIPLIED = range(-32, 33)  # the powers that are multiplied out
_ARGUMENTS = (
    "i64 %count, ptr %indices, ptr %parameters, i64 %stride, ptr %values, ptr %motion, ptr %orientation, ptr %derived, "
    "ptr %rotor, ptr %attributes, i64 %bodies, ptr %out0, ptr %out1, ptr %out2"
)
_ARITHMETIC = {"+": "fadd", "-": "fsub", "*": "fmul", "/": "fdiv"}
_COMPARISONS = {"<": "olt", "<=": "ole", "==": "oeq", "!=": "une"}
_CALLS = {
    **{name: name for name in ("tan", "asin", "acos", "atan", "sinh", "cosh", "log")},
    **{"sqrt": "llvm.sqrt.f64", "norm": "llvm.sqrt.f64", "abs": "llvm.fabs.f64", "floor": "llvm.floor.f64"},
    **{"^": "pow", "atan2": "atan2", "hypot": "hypot"},
}
_LOCK, _NUMBERS = threading.Lock(), count()


@dataclass(frozen=True)
class Write:
    """out[base + offset] = value; or += with `adds`."""

    out: int
    base: Callable[["Writer"], str]
    offset: int
    value: Node
    adds: bool = False


class Loop(NamedTuple):
    """It goes on while there are `width` copies left."""

    name: str  # of its block, and the stem of its variables
    width: int
    lines: list[str]
    total: str  # the sum of the results after a turn


def literal(value: float) -> str:
    return f"0x{struct.unpack('Q', struct.pack('d', value))[0]:016X}"


_ZERO, _ONE = literal(0), literal(1)


class Writer:
    """One routine. Each instruction is written once, so equal parts of the graph share their work."""

    def __init__(self, leaf: Callable[["Writer", Node], str], name: str = "body") -> None:
        self.name, self.own_indices, self.own_parameters = name, f"%{name}_indices", f"%{name}_parameters"
        self.indices: dict[Hashable, int] = {}  # the columns that it reads, by the caller's own names for them
        self.parameters: dict[Hashable, int] = {}
        self._leaf, self._lines, self._known = leaf, list[str](), dict[str, str]()
        self._declared = set[str]()

    def put(self, instruction: str) -> str:
        if instruction not in self._known:
            self._known[instruction] = self._fresh(instruction)
        return self._known[instruction]

    def _fresh(self, instruction: str) -> str:
        self._lines.append(f"%{self.name}{len(self._lines)} = {instruction}")
        return f"%{self.name}{len(self._lines) - 1}"

    def affine(self, index: str, factor: int | str, offset: int | str = 0) -> str:
        return self.put(f"add i64 {self.put(f'mul i64 {index}, {factor}')}, {offset}")

    def load(self, array: str, index: int | str, offset: int = 0, kind: str = "double") -> str:
        return self.put(f"load {kind}, ptr {self._address(array, index, offset, kind)}")

    def _address(self, array: str, index: int | str, offset: int, kind: str = "double") -> str:
        start = self.put(f"getelementptr {kind}, ptr {array}, i64 {index}")
        return self.put(f"getelementptr {kind}, ptr {start}, i64 {offset}") if offset else start

    def index(self, name: Hashable) -> str:
        column = self.indices.setdefault(name, len(self.indices))
        return self.put(f"zext i32 {self.load(self.own_indices, column, kind='i32')} to i64")

    def parameter(self, name: Hashable) -> str:
        return self.load(self.own_parameters, self.parameters.setdefault(name, len(self.parameters)))

    def values(self, results: Iterable[Node]) -> dict[Node, str]:
        nodes, found = ordered(results), dict[Node, str]()
        if len(nodes) > MOST_OPERATIONS:
            raise SceneError(f"with its derivatives, a formula may have at most {MOST_OPERATIONS:,} operations")
        for node in nodes:
            if node.operation in READING:
                found[node] = self._read(node, *(found[operand] for operand in node.operands))
            elif node.operands:
                found[node] = self._operate(node, *(found[operand] for operand in node.operands))
            else:
                found[node] = literal(node.part) if node.operation == "number" else self._leaf(self, node)
        return found

    def _read(self, node: Node, index: str, *more: str) -> str:
        """The tables follow the attributes. Their indices come of searches, which never leave them."""
        place = self.affine("%bodies", len(ATTRIBUTES), self.put(f"fptosi double {index} to i64"))
        if node.operation == "entry":
            return self.load("%attributes", place)
        self._declared.add(NEAREST)
        arguments = ", ".join(f"double {each}" for each in more)
        return self.put(f"call double @nearest(ptr {self._address('%attributes', place, 0)}, {arguments})")

    def _test(self, comparison: str, a: str, b: str) -> str:
        return self.put(f"fcmp {comparison} double {a}, {b}")

    def _select(self, test: str, chosen: str, otherwise: str) -> str:
        return self.put(f"select i1 {test}, double {chosen}, double {otherwise}")

    def _call(self, name: str, *operands: str) -> str:
        self._declared.add(f"declare double @{name}({', '.join(['double'] * len(operands))})")
        return f"call double @{name}({', '.join(f'double {operand}' for operand in operands)})"

    def _operate(self, node: Node, a: str, b: str = _ZERO, c: str = _ZERO) -> str:
        operation, exponent = node.operation, node.operands[-1]
        if operation in _ARITHMETIC:
            a, b = sorted((a, b)) if operation in "+*" else (a, b)
            return self.put(f"{_ARITHMETIC[operation]} double {a}, {b}")
        if operation in _COMPARISONS:
            return self._select(self._test(_COMPARISONS[operation], a, b), _ONE, _ZERO)
        known = exponent.part if operation == "^" and exponent.operation == "number" else inf
        if known in MULTIPLIED:
            return self._power(a, int(known))
        if known - 0.5 in MULTIPLIED:  # as in Hertz's law
            root = self.put(self._call(_CALLS["sqrt"], a))
            rising = self.put(f"fmul double {self._power(a, int(abs(known)))}, {root}")
            return rising if known > 0 else self._power(rising, -1)
        match operation:
            case "frozen":
                return a
            case "negate":
                return self.put(f"fneg double {a}")
            case "if":
                return self._select(self._test("une", a, _ZERO), b, c)
            case "min" | "max":  # NaN wins, as in NumPy
                first = self._test("olt" if operation == "min" else "ogt", a, b)
                return self._select(self.put(f"or i1 {first}, {self._test('uno', a, a)}"), a, b)
            case "sign":
                below = self._select(self._test("olt", a, _ZERO), literal(-1), a)
                return self._select(self._test("ogt", a, _ZERO), _ONE, below)
            case "%":
                rest = self.put(f"frem double {a}, {b}")
                opposed = self._test("olt", self.put(f"fmul double {rest}, {b}"), _ZERO)
                return self._select(opposed, self.put(f"fadd double {rest}, {b}"), rest)
            case "reciprocal":
                return self._select(self._test("oeq", a, _ZERO), _ZERO, self.put(f"fdiv double {_ONE}, {a}"))
            case "gate":
                return self._select(self._test("oeq", a, _ZERO), _ZERO, self.put(f"fmul double {a}, {b}"))
            case "two to":
                return self._two_to(a)
        if operation in ELEMENTARY:
            return self.put(f"call double inttoptr (i64 {self._elementary(operation)} to ptr)(double {a})")
        return self.put(self._call(_CALLS[operation], *(a, b)[: len(node.operands)]))

    def _power(self, base: str, exponent: int) -> str:
        if exponent < 0:
            return self._power(self.put(f"fdiv double {_ONE}, {base}"), -exponent)
        if exponent < 2:
            return base if exponent else _ONE
        half = self._power(base, exponent // 2)
        square = self.put(f"fmul double {half}, {half}")
        return self.put(f"fmul double {square}, {base}") if exponent % 2 else square

    def _two_to(self, power: str) -> str:
        """The sum has the biased exponent as its last bits."""
        bits = self.put(f"bitcast double {self.put(f'fadd double {power}, {literal(2**52 + 1023)}')} to <1 x i64>")
        return self.put(f"bitcast <1 x i64> {self.put(f'shl <1 x i64> {bits}, splat (i64 52)')} to double")

    @staticmethod
    def _spelt(instruction: str) -> str:
        return instruction

    def _elementary(self, name: str) -> int:
        return elementary_routine(name, Writer)

    def store(self, write: Write, value: str) -> None:
        place = self._address(f"%out{write.out}", write.base(self), write.offset)
        if write.adds:
            value = self._fresh(f"fadd double {self._fresh(f'load double, ptr {place}')}, {value}")
        self._lines.append(f"store double {value}, ptr {place}")

    def loops(self, writes: list[Write], result: Node) -> list[Loop]:
        """Each takes over the copies that the one before has left."""
        values, total = self.values([*(write.value for write in writes), result]), f"%{self.name}_sum"
        for write in writes:
            self.store(write, values[write.value])
        total = total if result.equals(0) else self.put(f"fadd double {total}, {values[result]}")
        return [Loop(self.name, 1, self._lines, total)]

    def compiled(self, writes: list[Write], result: Node) -> int:
        """The address of a routine that makes the writes for each copy, and returns the sum of the results."""
        loops, block = self.loops(writes, result), "start"
        left, total, indices, parameters = "%count", _ZERO, "%indices", "%parameters"
        body = [f"start:\n%step = mul i64 %stride, {len(self.parameters)}"]
        for name, width, lines, more in loops:
            body += [
                f"br label %{name}_test\n{name}_test:",
                f"%{name}_left = phi i64 [{left}, %{block}], [%{name}_fewer, %{name}]",
                f"%{name}_sum = phi double [{total}, %{block}], [{more}, %{name}]",
                f"%{name}_indices = phi ptr [{indices}, %{block}], [%{name}_next_indices, %{name}]",
                f"%{name}_parameters = phi ptr [{parameters}, %{block}], [%{name}_next_parameters, %{name}]",
                f"%{name}_going = icmp sge i64 %{name}_left, {width}",
                f"br i1 %{name}_going, label %{name}, label %{name}_end\n{name}:",
                *lines,
                f"%{name}_fewer = sub i64 %{name}_left, {width}\n%{name}_step = mul i64 %step, {width}",
                f"%{name}_next_indices = getelementptr i32, ptr %{name}_indices, i64 {width * len(self.indices)}",
                f"%{name}_next_parameters = getelementptr double, ptr %{name}_parameters, i64 %{name}_step",
                f"br label %{name}_test\n{name}_end:",
            ]
            left, total, indices, parameters = (f"%{name}_{each}" for each in ("left", "sum", "indices", "parameters"))
            block = f"{name}_end"
        is_long = len(self._lines) > OPTIMISED_OPERATIONS
        return loaded(self._declared, [*body, f"ret double {total}"], "noinline optnone" if is_long else "")


@cache
def elementary_routine(name: str, kind: type[Writer]) -> int:
    """Its address. It is compiled once, so that it adds nothing to a routine's length."""
    writer, result = kind(lambda *_: "%x"), ELEMENTARY[name](Node("variable"))
    head, ending = "define double @main(double %x) {", f"ret double {writer.values([result])[result]}\n}}"
    return machine_code("\n".join([*writer._declared, kind._spelt(head), *writer._lines, kind._spelt(ending)]))


def loaded(declarations: Iterable[str], body: list[str], attributes: str = "") -> int:
    """The address of a routine with this body."""
    head = f"define double @main({_ARGUMENTS}) {attributes} {{"
    return machine_code("\n".join([*sorted(declarations), head, *body, "}"]))


def machine_code(module: str) -> int:
    """The address of its function `main`."""
    with _LOCK:
        (engine, context), name = _engine(), f"formula{next(_NUMBERS)}"
        engine.add_module(llvm.parse_assembly(module.replace("@main(", f"@{name}("), context))
        engine.finalize_object()
        return int(engine.get_function_address(name))


@cache
def _engine() -> tuple[Any, Any]:
    """For this processor. Nothing is reordered or fused, so every processor gives the same numbers."""
    llvm.initialize_native_target()
    llvm.initialize_native_asmprinter()
    machine = llvm.Target.from_triple(llvm.get_process_triple()).create_target_machine(
        llvm.get_host_cpu_name(), llvm.get_host_cpu_features().flatten(), opt=2, jit=True
    )
    context = llvm.create_context()
    return llvm.create_mcjit_compiler(llvm.parse_assembly("", context), machine), context
