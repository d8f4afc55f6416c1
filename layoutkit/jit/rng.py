"""Random numbers for kernels, from Knuth's 64-bit linear congruential generator."""

import math

from layoutkit.jit.bits import next_random
from layoutkit.jit.decorators import kernel
from layoutkit.jit.records import Array, record


@record
class Rng:
    state: int


@kernel
def rand_int(rng: Rng, bound: int) -> int:
    """From 0 up to, but not including, `bound`."""
    rng.state = next_random(rng.state)
    return ((rng.state >> 33) & 0x7FFFFFFF) * bound >> 31


@kernel
def rand_offset(rng: Rng, radius: int) -> int:
    """From `-radius` to `radius`, both included."""
    return rand_int(rng, 2 * radius + 1) - radius


@kernel
def rand_sign(rng: Rng) -> int:
    return 2 * rand_int(rng, 2) - 1


@kernel
def one_in(rng: Rng, odds: int) -> bool:
    return rand_int(rng, odds) == 0


@kernel
def uniform(rng: Rng) -> float:
    """Above 0 and below 1."""
    return (rand_int(rng, 1 << 30) + 0.5) / (1 << 30)


@kernel
def weighted_choice(rng: Rng, weights: Array[int] | tuple[int, ...]) -> int:
    """An index, drawn in proportion to its weight."""
    total = index = 0
    for place in range(len(weights)):
        total += weights[place]
    draw = rand_int(rng, total)
    while draw >= weights[index]:
        draw -= weights[index]
        index += 1
    return index


@kernel
def acceptable_rise(rng: Rng, temperature: float) -> float:
    """The Metropolis rule, drawn before the move: how much worse the move may make things and still be kept."""
    return -temperature * math.log(uniform(rng))
