"""Splits a large request into parts that stand alone: each makes a share of some targets from the inputs."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from layoutkit.game.pack import Game
from layoutkit.game.rockets import LANDING_PAD
from layoutkit.lines.schemes import schemes
from layoutkit.model.errors import LayoutkitError
from layoutkit.model.ratios import Ratios, Step
from layoutkit.model.request import Request
from layoutkit.ratio.solve import solve

# Sizes are in machines, and a machine counts for more with its beacons.
LARGEST_WHOLE = 450
LARGEST_PART = 220
_SMALL_PART = 110
_BEACONS_PER_MACHINE = 8
_COST_OF_A_COPY = 6  # its edges and its taps


@dataclass(frozen=True, slots=True)
class Part:
    """`request` and `ratios` are for one copy."""

    request: Request
    ratios: Ratios
    copies: int


def is_large(game: Game, request: Request, ratios: Ratios) -> bool:
    size = _size(ratios)
    # Belts and inserters can call for several times the machines of the ratios.
    return size > LARGEST_WHOLE or (
        size > LARGEST_WHOLE / 8 and size * _swelling(game, request, ratios) > LARGEST_WHOLE
    )


def split(game: Game, request: Request, ratios: Ratios, largest: float = LARGEST_PART) -> list[Part]:
    """Parts of about `largest` machines at most, which together reach the targets."""
    request = request.changed(planet=ratios.planet)
    return [_divided(game, group, largest) for group in _groups(game, request, ratios, largest)]


def _groups(game: Game, request: Request, ratios: Ratios, largest: float) -> list[Request]:
    """A group for each target, with small ones together. Targets that share a supply or a by-product stay together."""
    if request.supply:
        return [request]
    try:
        alone = {item: solve(game, _only(request, [item])) for item in request.targets}
    except LayoutkitError:
        return [request]
    if any(sum(r.surplus.get(item, 0) for r in alone.values()) > ratios.surplus.get(item, 0) for item in ratios.flows):
        return [request]
    sizes = {item: _size(each) for item, each in alone.items()}
    groups: list[list[str]] = []
    for item in sorted(sizes, key=sizes.__getitem__):
        size = sum(sizes[other] for other in groups[-1]) if groups else math.inf
        if size < _SMALL_PART and (size + sizes[item] <= largest or not size):
            groups[-1].append(item)
        else:
            groups.append([item])
    return [_only(request, group) for group in groups]


def _only(request: Request, items: Sequence[str]) -> Request:
    return request.changed(targets={item: request.targets[item] for item in items})


def _divided(game: Game, request: Request, largest: float) -> Part:
    """The number of copies that wastes the least on rounding up to whole machines."""
    ratios = solve(game, request)
    if any(game.machines[step.machine].type == LANDING_PAD for step in ratios.machines.values()):
        return Part(request, ratios, 1)  # a surface can have only one
    copies = _fewest_copies(ratios, largest)
    trial = _share(game, request, copies)
    fewest = _fewest_copies(ratios, largest / _swelling(game, trial.request, trial.ratios))
    copies = min(range(fewest, math.ceil(1.5 * fewest) + 1), key=lambda n: n * (_size(ratios, n) + _COST_OF_A_COPY))
    return _share(game, request, copies)


def _fewest_copies(ratios: Ratios, largest: float) -> int:
    """A long chain may need more than `largest` machines at any rate; it then gets half of that on top."""
    limit = max(largest, sum(map(_weight, ratios.machines.values())) + largest / 2)
    copies = max(1, math.floor(_size(ratios) / limit))
    while _size(ratios, copies) > limit:
        copies += 1
    return copies


def _share(game: Game, request: Request, copies: int) -> Part:
    shared = request.changed(
        targets={item: rate / copies for item, rate in request.targets.items()},
        # The slack keeps a rounding error from making an exact supply too little.
        supply={item: float(rate) / copies * (1 + 1e-6) for item, rate in request.supply.items()},
    )
    return Part(shared, solve(game, shared), copies)


def _size(ratios: Ratios, copies: int = 1) -> float:
    return sum(math.ceil(step.count / copies) * _weight(step) for step in ratios.machines.values())


def _weight(step: Step) -> float:
    return 1 + (step.beacons.count / _BEACONS_PER_MACHINE if step.beacons else 0)


def _swelling(game: Game, request: Request, ratios: Ratios) -> float:
    """How many machines a layout has for each one of the ratios."""
    return max(1, len(schemes(game, request, ratios)[0].blocks) / max(1, ratios.machine_count))
