"""Frozen dataclasses of arrays that kernels receive as one pointer.

A named tuple of arrays is copied field by field at every call, which costs more than a whole step of a
small scene. A Bundle keeps its arrays' addresses in a table instead, and `bundle.field` reads that table.
"""

import ctypes
import struct
from array import array
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Annotated, Any, ClassVar, NamedTuple, Self, dataclass_transform, get_args, get_type_hints

import numba
import numpy as np
from llvmlite import ir
from numba.core import cgutils, types
from numba.core.typing.templates import AttributeTemplate
from numba.extending import NativeValue, infer_getattr, intrinsic, lower_getattr_generic, models, register_model, unbox
from numpy.typing import NDArray


class Layout(NamedTuple):
    dtype: str
    row: tuple[int, ...] = ()  # the shape of one row; -1 for any width


Floats = Annotated[NDArray[Any], Layout("float64")]
Ints = Annotated[NDArray[Any], Layout("int64")]
Indices = Annotated[NDArray[Any], Layout("uint32")]  # unsigned, which spares the test for a[-1]
Flags = Annotated[NDArray[Any], Layout("bool")]
Vectors = Annotated[NDArray[np.float64], Layout("float64", (3,))]
Quaternions = Annotated[NDArray[np.float64], Layout("float64", (4,))]
Matrix = Annotated[NDArray[np.float64], Layout("float64", (-1,))]
WholeMatrix = Annotated[NDArray[np.int64], Layout("int64", (-1,))]
Triples = Annotated[NDArray[np.integer], Layout("uint32", (3,))]

_SCALARS = {float: types.float64, int: types.int64, bool: types.boolean}
_WORD = ir.IntType(64)


class _BundleType(types.Type):
    def __init__(self, name: str, members: dict[str, Any]) -> None:
        super().__init__(name)
        self.members = members  # name: Layout, scalar type or _BundleType


@dataclass_transform(frozen_default=True)
class Bundle:
    """Subclasses declare fields: arrays by the annotations above, numbers, or other Bundles."""

    _numba_type_: ClassVar[_BundleType]
    _arrays: ClassVar[list[tuple[str, str, tuple[int, ...] | None]]]  # the name, type and row of each

    def __init_subclass__(cls) -> None:
        dataclass(frozen=True, eq=False)(cls)
        members = {
            name: _member(annotation)
            for name, annotation in get_type_hints(cls, include_extras=True).items()
            if name[0] != "_"
        }
        cls._numba_type_ = _BundleType(f"{cls.__module__}.{cls.__name__}", members)
        cls._arrays = [
            (n, m.dtype, None if -1 in m.row else m.row) for n, m in members.items() if isinstance(m, Layout)
        ]

    def __post_init__(self) -> None:
        fields = self.__dict__
        for name, dtype, row in self._arrays:
            value = np.ascontiguousarray(fields[name], dtype)
            fields[name] = value if row is None or value.shape[1:] == row else value.reshape(-1, *row)

    @cached_property
    def _address(self) -> int:
        words: list[int] = []
        for name, member in self._numba_type_.members.items():
            value = self.__dict__[name]
            if isinstance(member, Layout):
                words += _address_of(value), len(value), value.shape[-1]
            elif isinstance(member, _BundleType):
                words += value._address, 0, 0
            else:
                words += (
                    *(struct.unpack("q", struct.pack("d", value)) if member == types.float64 else [int(value)]),
                    0,
                    0,
                )
        # If two threads come here at once, both get the same table.
        return self.__dict__.setdefault("_table", array("q", words)).buffer_info()[0]

    def __reduce__(self) -> tuple[type[Self], tuple[Any, ...]]:
        # A copy must build its own table of addresses.
        return type(self), tuple(getattr(self, name) for name in self._numba_type_.members)

    @classmethod
    def zeros(cls, rows: int) -> Self:
        """A table of zeros. Every field must be a column."""
        return cls(
            **{name: np.zeros((rows, *layout.row), layout.dtype) for name, layout in cls._numba_type_.members.items()}
        )

    @classmethod
    def concatenate(cls, parts: Sequence[Self]) -> Self:
        """The rows of several tables, in order. Every field must be a column or a table."""
        columns: dict[str, Any] = {}
        for name, member in cls._numba_type_.members.items():
            pieces = [getattr(part, name) for part in parts]
            if isinstance(member, Layout):
                columns[name] = np.concatenate(pieces) if pieces else []
            else:
                columns[name] = get_type_hints(cls)[name].concatenate(pieces)
        return cls(**columns)

    def __getitem__(self, rows: Any) -> Self:
        return type(self)(**{name: getattr(self, name)[rows] for name in self._numba_type_.members})

    def __len__(self) -> int:
        return len(getattr(self, next(iter(self._numba_type_.members))))


def _address_of(values: NDArray[Any]) -> int:
    if values.size and values.flags.writeable:  # three times as quick
        return ctypes.addressof(ctypes.c_char.from_buffer(values.data))
    return values.ctypes.data


def numba_type(annotation: Any) -> Any:
    return _numba_type(_member(annotation))


def _member(annotation: Any) -> Any:
    if get_args(annotation):
        return get_args(annotation)[1]
    return _SCALARS.get(annotation) or annotation._numba_type_


def _numba_type(member: Any) -> Any:
    if isinstance(member, Layout):
        return types.Array(numba.from_dtype(np.dtype(member.dtype)), 1 + len(member.row), "C")
    return member


register_model(_BundleType)(models.OpaqueModel)


@unbox(_BundleType)
def _unbox(_: _BundleType, bundle: Any, c: Any) -> NativeValue:
    address = c.pyapi.object_getattr_string(bundle, "_address")
    pointer = c.pyapi.long_as_voidptr(address)
    c.pyapi.decref(address)
    return NativeValue(pointer)


@infer_getattr
class _FieldTypes(AttributeTemplate):
    key = _BundleType

    def generic_resolve(self, bundle: _BundleType, name: str) -> Any:
        return _numba_type(bundle.members.get(name))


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


@lower_getattr_generic(_BundleType)
def _read_field(context: Any, builder: Any, bundle: _BundleType, table: Any, name: str) -> Any:
    def read(word: int, kind: Any) -> Any:
        offset = 24 * list(bundle.members).index(name) + 8 * word
        value = builder.load(builder.bitcast(builder.gep(table, [_WORD(offset)]), kind.as_pointer()))
        value.set_metadata("invariant.load", builder.module.add_metadata([]))
        return value

    member = bundle.members[name]
    if isinstance(member, Layout):
        shape = [read(1, _WORD), *(_WORD(width) if width > 0 else read(2, _WORD) for width in member.row)]
        return _view(context, builder, _numba_type(member), read(0, cgutils.voidptr_t), shape)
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
