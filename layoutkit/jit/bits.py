"""Operations on 64-bit integers that are an instruction or two when compiled, and mean the same in plain Python."""

from collections.abc import Callable

import numpy as np
from numba.cpython.unsafe import numbers
from numba.extending import overload

_MULTIPLIER, _INCREMENT = 6364136223846793005, 1442695040888963407


def trailing_zeros(bits: int) -> int:
    return (bits & -bits).bit_length() - 1


def without_lowest(bits: int) -> int:
    """With its lowest set bit cleared."""
    return bits & (bits - 1) & 0xFFFF_FFFF_FFFF_FFFF


def next_random(state: int) -> int:
    """A step of Knuth's linear congruential generator, in the 64 bits of a signed integer."""
    return (int(state) * _MULTIPLIER + _INCREMENT + 2**63) % 2**64 - 2**63


def unsigned(index: int) -> int:
    """An index that is known not to be negative, which spares numba a test for that."""
    return index


def _compile_as(function: Callable[[int], int], body: Callable[[int], object]) -> None:
    overload(function, strict=False, jit_options={"_nrt": False})(lambda value: body)


_compile_as(trailing_zeros, lambda value: numbers.trailing_zeros(value))
# The compiler may assume that a signed integer never overflows, so whatever does is unsigned.
_compile_as(without_lowest, lambda value: value & np.int64(np.uint64(value) - np.uint64(1)))
_compile_as(next_random, lambda value: np.int64(np.uint64(value) * np.uint64(_MULTIPLIER) + np.uint64(_INCREMENT)))
_compile_as(unsigned, lambda value: np.uint64(value))
