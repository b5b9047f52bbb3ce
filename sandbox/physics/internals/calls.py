"""Calls from a kernel to machine code that it knows only by address."""

from typing import Any

from llvmlite import ir
from numba.core import cgutils, types
from numba.extending import intrinsic

from sandbox.physics.cache import CHECKED


@intrinsic
def call_routine(_: Any, address: Any, arguments: Any) -> Any:
    """A C function that returns a double. An array among the tuple of arguments is passed as its data pointer."""

    def generate(context: Any, builder: Any, _: Any, given: list[Any]) -> Any:
        values = [
            context.make_array(kind)(context, builder, value).data if isinstance(kind, types.Array) else value
            for kind, value in zip(arguments, cgutils.unpack_tuple(builder, given[1]), strict=True)
        ]
        shape = ir.FunctionType(ir.DoubleType(), [value.type for value in values])
        return builder.call(builder.inttoptr(given[0], shape.as_pointer()), values)

    return types.float64(types.int64, arguments), generate


@intrinsic
def call_entry(_: Any, address: Any, arguments: Any) -> Any:
    """An entry that returns a whole number. It takes Bundles, or their addresses, and numbers."""
    kinds = types.Tuple([types.unliteral(kind) for kind in arguments])

    def generate(context: Any, builder: Any, _: Any, given: list[Any]) -> Any:
        shape = context.call_conv.get_function_type(types.int64, tuple(kinds))
        function, values = builder.inttoptr(given[0], shape.as_pointer()), cgutils.unpack_tuple(builder, given[1])
        values = context.get_arg_packer(tuple(kinds)).as_arguments(builder, values)
        result, error = (cgutils.alloca_once(builder, each.pointee) for each in shape.args[:2])
        code = builder.call(function, [result, error, *values])
        if CHECKED:
            status = context.call_conv._get_return_status(builder, code, builder.load(error))
            with cgutils.if_unlikely(builder, status.is_error):
                context.call_conv.return_status_propagate(builder, status)
        return builder.load(result)

    return types.int64(types.int64, kinds), generate


def entry_address(dispatcher: Any, arguments: tuple[Any, ...]) -> int:
    dispatcher.compile(arguments)
    compiled = dispatcher.overloads[arguments]
    return int(compiled.library.get_pointer_to_function(compiled.fndesc.llvm_func_name))
