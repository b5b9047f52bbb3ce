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
from typing import Annotated, Any, ClassVar, Self, dataclass_transform, get_args, get_type_hints

import numpy as np
from numpy.typing import NDArray

from sandbox.physics.internals.bundles import SCALARS, BundleType, Layout, member_type

Floats = Annotated[NDArray[Any], Layout("float64")]
Ints = Annotated[NDArray[Any], Layout("int64")]
Indices = Annotated[NDArray[Any], Layout("uint32")]  # unsigned, which spares the test for a[-1]
Flags = Annotated[NDArray[Any], Layout("bool")]
Vectors = Annotated[NDArray[np.float64], Layout("float64", (3,))]
Quaternions = Annotated[NDArray[np.float64], Layout("float64", (4,))]
Matrix = Annotated[NDArray[np.float64], Layout("float64", (-1,))]
WholeMatrix = Annotated[NDArray[np.int64], Layout("int64", (-1,))]
IndexPairs = Annotated[NDArray[Any], Layout("uint32", (2,))]
Triples = Annotated[NDArray[np.integer], Layout("uint32", (3,))]

_CLASSES: dict[str, type["Bundle"]] = {}  # by the name of their type in Numba


@dataclass_transform(frozen_default=True)
class Bundle:
    """Subclasses declare fields: arrays by the annotations above, numbers, or other Bundles."""

    _numba_type_: ClassVar[BundleType]
    _arrays: ClassVar[list[tuple[str, str, tuple[int, ...] | None]]]  # the name, type and row of each

    def __init_subclass__(cls) -> None:
        dataclass(frozen=True, eq=False)(cls)
        members = {
            name: _member(annotation)
            for name, annotation in get_type_hints(cls, include_extras=True).items()
            if name[0] != "_"
        }
        cls._numba_type_ = BundleType(f"{cls.__module__}.{cls.__name__}", members)
        _CLASSES[cls._numba_type_.name] = cls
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
            if type(member) is Layout:
                words += _address_of(value), len(value), value.shape[-1]
            elif type(member) is BundleType:
                words += value._address, 0, 0
            else:
                words += _bits_of(value) if member is SCALARS[float] else int(value), 0, 0
        # If two threads come here at once, both get the same table.
        return self.__dict__.setdefault("_table", array("q", words)).buffer_info()[0]

    @property
    def address(self) -> int:
        """What a kernel receives. It holds as long as the Bundle lives."""
        return self._address

    def __reduce__(self) -> tuple[type[Self], tuple[Any, ...]]:
        # A copy must build its own table of addresses.
        return type(self), tuple(getattr(self, name) for name in self._numba_type_.members)

    @classmethod
    def zeros(cls, rows: int, /, **given: Any) -> Self:
        """A table of zeros, but for the columns that are given. Every field must be a column or a table."""
        members = cls._numba_type_.members
        return cls(**given, **{name: _zeros(member, rows) for name, member in members.items() if name not in given})

    @classmethod
    def concatenate(cls, parts: Sequence[Self]) -> Self:
        """The rows of several tables, in order. Every field must be a column or a table."""
        columns: dict[str, Any] = {}
        for name, member in cls._numba_type_.members.items():
            pieces = [getattr(part, name) for part in parts]
            if isinstance(member, Layout):
                columns[name] = np.concatenate(pieces) if pieces else []
            else:
                columns[name] = _CLASSES[member.name].concatenate(pieces)
        return cls(**columns)

    def __getitem__(self, rows: Any) -> Self:
        return type(self)(**{name: getattr(self, name)[rows] for name in self._numba_type_.members})

    def __len__(self) -> int:
        return len(getattr(self, next(iter(self._numba_type_.members))))


def _zeros(member: Any, rows: int) -> Any:
    return (
        np.zeros((rows, *member.row), member.dtype) if isinstance(member, Layout) else _CLASSES[member.name].zeros(rows)
    )


def _address_of(values: NDArray[Any]) -> int:
    if values.size and values.flags.writeable:  # three times as quick
        return ctypes.addressof(ctypes.c_char.from_buffer(values.data))
    return values.ctypes.data if values.size else 0


def _bits_of(number: float) -> int:
    return int(struct.unpack("q", struct.pack("d", number))[0])


def numba_type(annotation: Any) -> Any:
    return member_type(_member(annotation))


def _member(annotation: Any) -> Any:
    if get_args(annotation):
        return get_args(annotation)[1]
    return SCALARS.get(annotation) or annotation._numba_type_
