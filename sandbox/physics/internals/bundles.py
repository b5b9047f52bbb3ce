"""Teaches Numba to read a Bundle's fields from its table of addresses, and to view arrays without owning them."""

from typing import Any, NamedTuple

import numba
import numpy as np
from llvmlite import ir
from numba.core import cgutils, types
from numba.core.typing.templates import AttributeTemplate
from numba.extending import NativeValue, infer_getattr, intrinsic, lower_getattr_generic, models, register_model, unbox

SCALARS = {float: types.float64, int: types.int64, bool: types.boolean}
_WORD = ir.IntType(64)


class Layout(NamedTuple):
    dtype: str
    row: tuple[int, ...] = ()  # the shape of one row; -1 for any width


class BundleType(types.Type):
    def __init__(self, name: str, members: dict[str, Any]) -> None:
        super().__init__(name)
        self.members = members  # name: Layout, scalar type or BundleType


def member_type(member: Any) -> Any:
    if isinstance(member, Layout):
        return types.Array(numba.from_dtype(np.dtype(member.dtype)), 1 + len(member.row), "C")
    return member


register_model(BundleType)(models.OpaqueModel)


@unbox(BundleType)
def _unbox(_: BundleType, bundle: Any, c: Any) -> NativeValue:
    address = c.pyapi.object_getattr_string(bundle, "_address")
    pointer = c.pyapi.long_as_voidptr(address)
    c.pyapi.decref(address)
    return NativeValue(pointer)


@infer_getattr
class _FieldTypes(AttributeTemplate):
    key = BundleType

    def generic_resolve(self, bundle: BundleType, name: str) -> Any:
        return member_type(bundle.members.get(name))


def _view(context: Any, builder: Any, array_type: Any, data: Any, shape: list[Any]) -> Any:
    """Built field by field, as Numba's helpers take several times as long to compile."""
    layout, count = context.get_value_type(array_type), shape[0]
    strides = [_WORD(context.get_abi_sizeof(context.get_data_type(array_type.dtype)))]
    if shape[1:]:
        strides, count = [builder.mul(strides[0], shape[1]), strides[0]], builder.mul(count, shape[1])
    view = builder.insert_value(layout(None), count, 2)  # the first two fields say that nothing owns it
    view = builder.insert_value(
        builder.insert_value(view, strides[-1], 3), builder.bitcast(data, layout.elements[4]), 4
    )
    for axis, (extent, stride) in enumerate(zip(shape, strides, strict=True)):
        view = builder.insert_value(builder.insert_value(view, extent, [5, axis]), stride, [6, axis])
    return view


@lower_getattr_generic(BundleType)
def _read_field(context: Any, builder: Any, bundle: BundleType, table: Any, name: str) -> Any:
    def read(word: int, kind: Any) -> Any:
        offset = 24 * list(bundle.members).index(name) + 8 * word
        value = builder.load(builder.bitcast(builder.gep(table, [_WORD(offset)]), kind.as_pointer()))
        value.set_metadata("invariant.load", builder.module.add_metadata([]))
        return value

    member = bundle.members[name]
    if isinstance(member, Layout):
        shape = [read(1, _WORD), *(_WORD(width) if width > 0 else read(2, _WORD) for width in member.row)]
        return _view(context, builder, member_type(member), read(0, cgutils.voidptr_t), shape)
    if member == types.boolean:
        return cgutils.is_true(builder, read(0, _WORD))
    return read(0, context.get_value_type(member))


@intrinsic
def flat(_: Any, rows: Any) -> Any:
    """In a kernel, a contiguous array as one dimension: loops over that use vector instructions."""
    flat_type = rows.copy(ndim=1)

    def generate(context: Any, builder: Any, _: Any, arguments: list[Any]) -> Any:
        count, data = (builder.extract_value(arguments[0], field) for field in (2, 4))
        return _view(context, builder, flat_type, data, [count])

    return flat_type(rows), generate
