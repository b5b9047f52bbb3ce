"""Plain Python arithmetic, traced into a loop that works on several rows at once in vector registers.

Numbers that are known while tracing fold away, so that one formula serves 3D and, with its zeros, 2D.
"""

import hashlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from llvmlite import ir
from numba.core import cgutils
from numba.core.compiler_lock import global_compiler_lock
from numba.core.registry import cpu_target
from numba.extending import intrinsic

from sandbox.physics.cache import CACHE_FOLDER, keep, read_kept

LANES = 4
_DOUBLE, _INDEX, _WORD = ir.DoubleType(), ir.IntType(32), ir.IntType(64)
_WIDE, _PAIR = ir.VectorType(_DOUBLE, LANES), ir.VectorType(_DOUBLE, 2)
_LIBRARIES: list[Any] = []  # which own the machine code


class Lanes:
    """A number or a truth in each lane."""

    def __init__(self, builder: Any, value: Any) -> None:
        self.builder, self.value = builder, value

    def _with(self, operation: str, first: Any, second: Any) -> "Lanes":
        return Lanes(self.builder, getattr(self.builder, operation)(_raw(first), _raw(second), flags=["contract"]))

    def _call(self, name: str) -> "Lanes":
        shape = ir.FunctionType(_WIDE, [_WIDE])
        function = cgutils.get_or_insert_function(self.builder.module, shape, f"llvm.{name}.v{LANES}f64")
        return Lanes(self.builder, self.builder.call(function, [self.value]))

    def __add__(self, other: Any) -> Any:
        return self if other == 0 else self._with("fadd", self, other)

    def __mul__(self, other: Any) -> Any:
        return 0.0 if other == 0 else self if other == 1 else self._with("fmul", self, other)

    __radd__, __rmul__ = __add__, __mul__

    def __sub__(self, other: Any) -> Any:
        return self if other == 0 else self._with("fsub", self, other)

    def __rsub__(self, other: Any) -> Any:
        return -self + other

    def __neg__(self) -> "Lanes":
        return Lanes(self.builder, self.builder.fneg(self.value))

    def __truediv__(self, other: Any) -> "Lanes":
        return self._with("fdiv", self, other)

    def __rtruediv__(self, other: Any) -> "Lanes":
        return self._with("fdiv", other, self)

    def __abs__(self) -> "Lanes":
        return self._call("fabs")

    def sqrt(self: Any) -> Any:
        return self._call("sqrt")

    def __lt__(self, other: Any) -> "Lanes":
        return Lanes(self.builder, self.builder.fcmp_ordered("<", self.value, _raw(other)))

    def __gt__(self, other: Any) -> "Lanes":
        return Lanes(self.builder, self.builder.fcmp_ordered(">", self.value, _raw(other)))

    def __and__(self, other: "Lanes") -> "Lanes":
        return Lanes(self.builder, self.builder.and_(self.value, other.value))


def _raw(number: Any) -> Any:
    return number.value if isinstance(number, Lanes) else _WIDE([float(number)] * LANES)


def where(truth: Lanes | bool, yes: Any, no: Any) -> Any:
    if isinstance(truth, bool):
        return yes if truth else no
    return Lanes(truth.builder, truth.builder.select(truth.value, _raw(yes), _raw(no)))


def greater(first: Any, second: Any) -> Any:
    return where(first > second, first, second)


def lesser(first: Any, second: Any) -> Any:
    return where(first < second, first, second)


class Loop:
    """One turn of the loop: a block of `width` columns in a table, and its columns of indices into other arrays."""

    def __init__(self, builder: Any, table: Any, indices: Any, total: Any) -> None:
        self._builder, self._table, self._indices, self._total = builder, table, indices, total

    def _at(self, array: Any, place: Any, kind: Any) -> Any:
        place = _WORD(place) if isinstance(place, int) else place
        return self._builder.bitcast(self._builder.gep(array, [place]), kind.as_pointer())

    def _shuffle(self, first: Any, second: Any, order: Sequence[int]) -> Any:
        return self._builder.shuffle_vector(first, second, ir.VectorType(_INDEX, len(order))(list(order)))

    def load(self, column: int) -> Lanes:
        return Lanes(self._builder, self._builder.load(self._at(self._table, LANES * column, _WIDE), align=8))

    def store(self, column: int, number: Any) -> None:
        self._builder.store(_raw(number), self._at(self._table, LANES * column, _WIDE), align=8)

    def shared(self, array: Any, place: int) -> Lanes:
        """One number in every lane."""
        number = self._builder.load(self._at(array, place, _DOUBLE))
        first = self._builder.insert_element(_WIDE(None), number, _INDEX(0))
        return Lanes(self._builder, self._shuffle(first, first, [0] * LANES))

    def rows(self, array: Any, column: int) -> list[Any]:
        """In each lane, the place in `array` that this column of indices gives."""
        places = (self._builder.load(self._at(self._indices, LANES * column + lane, _INDEX)) for lane in range(LANES))
        return [self._builder.gep(array, [self._builder.zext(place, _WORD)]) for place in places]

    def gather(self, rows: list[Any], first: int, count: int = 1) -> list[Any]:
        """Neighbouring numbers are moved two at a time."""
        builder, found = self._builder, []
        for place in range(first, first + count - 1, 2):
            a, b, c, d = (builder.load(self._at(row, place, _PAIR), align=8) for row in rows)
            even, odd = self._shuffle(a, c, range(4)), self._shuffle(b, d, range(4))
            found += [self._shuffle(even, odd, order) for order in ((0, 4, 2, 6), (1, 5, 3, 7))]
        if count % 2:
            found.append(_WIDE(None))
            for lane, row in enumerate(rows):
                number = builder.load(self._at(row, first + count - 1, _DOUBLE))
                found[-1] = builder.insert_element(found[-1], number, _INDEX(lane))
        return [Lanes(builder, each) for each in found]

    def scatter(self, rows: list[Any], first: int, numbers: Sequence[Any]) -> None:
        builder, values = self._builder, [_raw(number) for number in numbers]
        for place in range(0, len(values) - 1, 2):
            for lane, row in enumerate(rows):
                pair = self._shuffle(values[place], values[place + 1], (lane, LANES + lane))
                builder.store(pair, self._at(row, first + place, _PAIR), align=8)
        for lane, row in enumerate(rows if len(values) % 2 else []):
            number = builder.extract_element(values[-1], _INDEX(lane))
            builder.store(number, self._at(row, first + len(values) - 1, _DOUBLE))

    def tally(self, number: Any) -> None:
        """Adds to the sum that the routine returns."""
        self._builder.store(self._builder.fadd(self._builder.load(self._total), _raw(number)), self._total)

    @contextmanager
    def if_any(self, truth: Lanes) -> Iterator[None]:
        bits = self._builder.bitcast(truth.value, ir.IntType(LANES))
        with self._builder.if_then(cgutils.is_not_null(self._builder, bits)):
            yield


@global_compiler_lock
def compile_loops(
    key: str, bodies: Sequence[Callable[..., None]], width: int, index_width: int, arrays: int
) -> list[int]:
    """The addresses of C functions of (blocks, table, indices, *arrays), each of which runs body(loop, *arrays).

    They are kept on disk under `key`, which must tell them from any others of the same sources.
    """
    codegen = cpu_target.target_context.codegen()
    stem = f"lanes_{hashlib.sha256(repr((key, codegen.magic_tuple())).encode()).hexdigest()[:16]}"
    names = [f"{stem}_{number}" for number in range(len(bodies))]
    if kept := read_kept(CACHE_FOLDER / stem):
        library = codegen.unserialize_library(kept)
    else:
        library = codegen.create_library(stem)
        library.enable_object_caching()
        module = library.create_ir_module(stem)
        for name, body in zip(names, bodies, strict=True):
            _write_loop(module, name, body, (width, index_width), arrays)
        library.add_ir_module(module)
        keep(CACHE_FOLDER / stem, library.serialize_using_object_code())
    _LIBRARIES.append(library)
    return [library.get_pointer_to_function(name) for name in names]


def _write_loop(module: Any, name: str, body: Callable[..., None], widths: tuple[int, int], arrays: int) -> None:
    doubles = _DOUBLE.as_pointer()
    shape = ir.FunctionType(_DOUBLE, [_WORD, doubles, _INDEX.as_pointer(), *[doubles] * arrays])
    function = ir.Function(module, shape, name)
    builder, (blocks, table, indices, *rest) = ir.IRBuilder(function.append_basic_block()), function.args
    for own in (table, indices):
        own.add_attribute("noalias")
    total = cgutils.alloca_once_value(builder, _raw(0))
    with cgutils.for_range(builder, blocks) as loop:
        starts = (builder.mul(loop.index, _WORD(LANES * columns)) for columns in widths)
        here = [builder.gep(array, [start]) for array, start in zip((table, indices), starts, strict=True)]
        body(Loop(builder, here[0], here[1], total), *rest)
    result = _DOUBLE(0)
    for lane in range(LANES):
        result = builder.fadd(result, builder.extract_element(builder.load(total), _INDEX(lane)))
    builder.ret(result)


@intrinsic
def lowest_bit(_: Any, word: Any) -> Any:
    """In a kernel, the place of the lowest bit that is set."""
    return word(word), lambda _, builder, __, given: builder.cttz(given[0], cgutils.false_bit)
