"""Records from annotated classes: mypy checks their fields, and kernels take them by pointer.

    @record
    class Path:
        length: int
        tiles: Array[Int32] = sized(1000)

A record is a ctypes structure, so Python reads the same memory as the kernels, and with the same arithmetic. A field
that is a dataclass becomes a record with the same fields.
"""

import ctypes
import mmap
from collections.abc import Iterator
from dataclasses import is_dataclass
from typing import Annotated, Any, Protocol, TypeVar, cast, get_args, get_origin

import numba
import numpy as np
from numba.extending import typeof_impl
from numpy.typing import NDArray

_T = TypeVar("_T")

# A plain `int` or `float` takes 64 bits.
Int8 = Annotated[int, ctypes.c_int8]
UInt8 = Annotated[int, ctypes.c_uint8]
Int16 = Annotated[int, ctypes.c_int16]
Int32 = Annotated[int, ctypes.c_int32]
Float32 = Annotated[float, ctypes.c_float]
_PLAIN = {int: ctypes.c_int64, float: ctypes.c_double, bool: ctypes.c_bool}


class Array(Protocol[_T]):
    def __len__(self) -> int: ...
    def __iter__(self) -> Iterator[_T]: ...
    def __getitem__(self, index: int, /) -> _T: ...
    def __setitem__(self, index: int, value: _T, /) -> None: ...


class Matrix(Protocol[_T]):
    def __getitem__(self, index: tuple[int, int], /) -> _T: ...
    def __setitem__(self, index: tuple[int, int], value: _T, /) -> None: ...


class _Structure(ctypes.Structure):
    @property
    def data(self) -> memoryview:
        """Where numba looks for a record's bytes."""
        return memoryview(self)


class _PairIndexed:
    """Lets an array of arrays be indexed as numba does it."""

    def __getitem__(self, index: tuple[int, int]) -> object:
        return super().__getitem__(index[0])[index[1]]  # type: ignore[misc]

    def __setitem__(self, index: tuple[int, int], value: object) -> None:
        super().__getitem__(index[0])[index[1]] = value  # type: ignore[misc]


def sized(*shape: int) -> Any:
    """The length of an `Array` field, or the rows and columns of a `Matrix`."""
    return shape


def record(declared: type[_T]) -> type[_T]:
    fields = [(name, _c_type(hint, getattr(declared, name, ()))) for name, hint in declared.__annotations__.items()]
    namespace = {"_fields_": fields, "__module__": declared.__module__, "__doc__": declared.__doc__}
    structure = type(declared.__name__, (_Structure,), namespace)
    kind = numba.from_dtype(np.dtype(structure))
    typeof_impl.register(structure, lambda value, context: kind)
    return cast(type[_T], structure)


def _c_type(hint: Any, shape: tuple[int, ...]) -> Any:
    if get_origin(hint) is Array:
        (item,) = get_args(hint)
        return _c_type(UInt8 if item is bool else item, ()) * shape[0]  # numba has no arrays of bool in records
    if get_origin(hint) is Matrix:
        return type("Matrix", (_PairIndexed, _c_type(get_args(hint)[0], ()) * shape[1] * shape[0]), {})
    if is_dataclass(hint):
        return record(cast(type, hint))
    return get_args(hint)[1] if get_origin(hint) is Annotated else _PLAIN.get(hint, hint)


def blank(kind: type[_T]) -> _T:
    """A record of zeros. Its arrays have a fixed size, but take memory only where they are written."""
    structure = cast(type[_Structure], kind)  # numpy would ask for huge pages, and fill one for each field
    return cast(_T, structure.from_buffer(mmap.mmap(-1, ctypes.sizeof(structure), access=mmap.ACCESS_COPY)))


def as_numpy(values: Array[Any] | Matrix[Any]) -> NDArray[Any]:
    """A view of a field of numbers, or of records whose fields are all of one size."""
    return np.asarray(memoryview(values))  # type: ignore[arg-type]


def copied(values: Array[_T], count: int) -> Array[_T]:
    """The first values of an array, in memory of their own."""
    return cast(Array[_T], (cast(Any, values)._type_ * count).from_buffer_copy(values))


def copy_into(target: Array[_T], values: Array[_T]) -> None:
    """Overwrite the first values of an array."""
    source = _bytes(values)
    _bytes(target)[: len(source)] = source


def clear(values: Array[Any], count: int) -> None:
    """Set the first values of an array to zeros."""
    _bytes(values)[: count * ctypes.sizeof(cast(Any, values)._type_)] = 0


def _bytes(values: Any) -> NDArray[np.uint8]:
    return np.frombuffer(values, np.uint8)
