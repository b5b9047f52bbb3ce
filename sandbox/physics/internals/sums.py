"""A weighted sum of rows that stays in vector registers until it is whole.

As plain loops it would go through memory once for each row, which is most of what a Runge-Kutta step costs.
"""

from typing import Any

from llvmlite import ir
from numba.core import cgutils, types
from numba.extending import intrinsic

LANES, REGISTERS = 4, 4  # enough sums at once to hide the time that an addition takes
BLOCK = LANES * REGISTERS
_WIDE = ir.VectorType(ir.DoubleType(), LANES)


@intrinsic
def sum_block(_: Any, out: Any, at: Any, rows: Any, starts: Any, weights: Any, terms: Any) -> Any:
    """out[at + i] = Σ weights[k]·rows.flat[starts[k] + at + i], in order, for i below BLOCK and k below `terms`."""

    def generate(context: Any, builder: Any, signature: Any, given: list[Any]) -> Any:
        out, at, rows, starts, weights, terms = (
            context.make_array(kind)(context, builder, value).data if isinstance(kind, types.Array) else value
            for kind, value in zip(signature.args, given, strict=True)
        )

        def registers(array: Any, start: Any) -> list[Any]:
            first = builder.bitcast(builder.gep(array, [start]), _WIDE.as_pointer())
            return [builder.gep(first, [start.type(number)]) for number in range(REGISTERS)]

        sums = [cgutils.alloca_once_value(builder, _WIDE([0.0] * LANES)) for _ in range(REGISTERS)]
        with cgutils.for_range(builder, terms) as loop:
            start, weight = (builder.load(builder.gep(array, [loop.index])) for array in (starts, weights))
            weight = builder.insert_element(_WIDE(None), weight, ir.IntType(32)(0))
            weight = builder.shuffle_vector(weight, weight, ir.VectorType(ir.IntType(32), LANES)([0] * LANES))
            for total, place in zip(sums, registers(rows, builder.add(start, at)), strict=True):
                term = builder.fmul(weight, builder.load(place, align=8))
                builder.store(builder.fadd(builder.load(total), term), total)
        for total, place in zip(sums, registers(out, at), strict=True):
            builder.store(builder.load(total), place, align=8)
        return context.get_dummy_value()

    return types.none(out, types.int64, rows, starts, weights, types.int64), generate
