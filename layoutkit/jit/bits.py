"""Operations on 64-bit integers that are one instruction when compiled, and mean the same in plain Python."""

from collections.abc import Callable

import numpy as np
from numba.cpython.unsafe import numbers
from numba.extending import overload


def trailing_zeros(bits: int) -> int:
    return (bits & -bits).bit_length() - 1


def without_lowest(bits: int) -> int:
    """With its lowest set bit cleared."""
    return bits & (bits - 1) & 0xFFFF_FFFF_FFFF_FFFF


def unsigned(index: int) -> int:
    """An index that is known not to be negative, which spares numba a test for that."""
    return index


def _compile_as(function: Callable[[int], int], body: Callable[[int], object]) -> None:
    overload(function, strict=False, jit_options={"_nrt": False})(lambda value: body)


_compile_as(trailing_zeros, lambda value: numbers.trailing_zeros(value))
_compile_as(without_lowest, lambda value: value & (value - 1))
_compile_as(unsigned, lambda value: np.uint64(value))
