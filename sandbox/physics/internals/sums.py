"""A weighted sum of rows that stays in vector registers until it is whole.

As plain loops it would go through memory once for each row, which is most of what a Runge-Kutta step costs.
"""

from typing import Any

from llvmlite import ir
from numba.core import cgutils, types
from numba.extending import intrinsic

LANES, REGISTERS = 8, 4  # enough sums at once to hide the time that an addition takes
_WORD, _WIDE = ir.IntType(64), ir.VectorType(ir.DoubleType(), LANES)


@intrinsic
def sum_rows(_: Any, out: Any, base: Any, factor: Any, rows: Any, chosen: Any, weights: Any, terms: Any) -> Any:
    """out = base + factor·Σ weights[k]·rows[chosen[k]], in order, for k below `terms`.

    `out` has at least LANES entries, and is none of the others. An empty `base` counts as zeros.
    """

    def generate(context: Any, builder: Any, signature: Any, given: list[Any]) -> Any:
        out, base, factor, rows, chosen, weights, terms = (
            context.make_array(kind)(context, builder, value) if isinstance(kind, types.Array) else value
            for kind, value in zip(signature.args, given, strict=True)
        )

        def register(data: Any, start: Any) -> Any:
            return builder.bitcast(builder.gep(data, [start]), _WIDE.as_pointer())

        def spread(number: Any) -> Any:
            first = builder.insert_element(_WIDE(None), number, ir.IntType(32)(0))
            return builder.shuffle_vector(first, first, ir.VectorType(ir.IntType(32), LANES)([0] * LANES))

        last, width = builder.sub(out.nitems, _WORD(LANES)), builder.extract_value(rows.shape, 1)
        with cgutils.for_range_slice(builder, _WORD(0), out.nitems, _WORD(LANES * REGISTERS)) as (block, _):
            starts = [builder.add(block, _WORD(LANES * number)) for number in range(REGISTERS)]
            starts = [builder.select(builder.icmp_signed("<", each, last), each, last) for each in starts]
            sums = [cgutils.alloca_once_value(builder, _WIDE([0.0] * LANES)) for _ in starts]
            with cgutils.for_range(builder, terms) as term:
                number, weight = (builder.load(builder.gep(each.data, [term.index])) for each in (chosen, weights))
                row = builder.gep(rows.data, [builder.mul(number, width)])
                for total, start in zip(sums, starts, strict=True):
                    product = builder.fmul(spread(weight), builder.load(register(row, start), align=8))
                    builder.store(builder.fadd(builder.load(total), product), total)
            for total in sums:
                builder.store(builder.fmul(builder.load(total), spread(factor)), total)
            with builder.if_then(cgutils.is_not_null(builder, base.nitems)):
                for total, start in zip(sums, starts, strict=True):
                    own = builder.load(register(base.data, start), align=8)
                    builder.store(builder.fadd(builder.load(total), own), total)
            for total, start in zip(sums, starts, strict=True):
                builder.store(builder.load(total), register(out.data, start), align=8)
        return context.get_dummy_value()

    return types.none(out, base, types.float64, rows, chosen, weights, types.int64), generate
