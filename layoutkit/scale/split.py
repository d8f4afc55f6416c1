"""Splits a large request into parts that stand alone: each makes a share of some targets from the inputs."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

from layoutkit.lines.margins import crafts_rarely
from layoutkit.lines.recycling.line import fewest_copies
from layoutkit.lines.schemes import schemes
from layoutkit.lines.spoiling.outlets import is_fleeting
from layoutkit.lines.upcycling.loop import fewest_loops
from layoutkit.model.errors import LayoutkitError
from layoutkit.model.ratios import Ratios, RecipeStep
from layoutkit.scale.landing import pad_of, with_pad_apart
from layoutkit.spec import FactorySpec

# Sizes are in machines, and a machine counts for more with its beacons.
LARGEST_WHOLE = 450
_LARGEST_IN_ROWS, _LARGEST_OF_FEW_RECIPES = 700, 1400  # above these, parts are no larger and far quicker
_FEW_RECIPES = 6
LARGEST_PART, _LARGEST_PART_IN_ROWS = 220, 400
_SMALL_PART = 110
_LOAD_AMONG_RIVALS = 0.96
_BEACONS_PER_MACHINE = 8
_TILES_PER_MACHINE, _TILES_PER_BEACON = 25, 8
_HEATED_WEIGHT = 7  # a large piece takes hours to thaw, so each small one gets a heating tower of its own
_SPOILING_WEIGHT = 9  # what spoils needs short belts
_COST_OF_A_COPY = 6  # its edges and its taps


@dataclass(frozen=True, slots=True)
class Part:
    spec: FactorySpec  # of one copy
    copies: int


def is_large(spec: FactorySpec) -> bool:
    # What spoils within minutes would not outlast the belts between parts.
    is_hurried = any(
        is_fleeting(spec.game.items[item]) for item in spec.ratios.perishables if item in spec.item_targets
    )
    size = spec.ratios.machine_count if is_hurried else size_of(spec.ratios)
    if fewest_copies(spec) > 1 or fewest_loops(spec) > 1:
        return True
    # Belts and inserters can call for several times the machines of the ratios.
    return size > LARGEST_WHOLE or (size > LARGEST_WHOLE / 8 and size * _swelling(spec) > LARGEST_WHOLE)


def fits_in_rows(spec: FactorySpec) -> bool:
    """Whether a large factory is worth trying in one piece, since each row is only one block."""
    has_bursts = len(spec.production.targets) > 1 and crafts_rarely(spec.ratios)  # which would starve other targets
    largest = _LARGEST_OF_FEW_RECIPES if len(spec.ratios.machines) <= _FEW_RECIPES else _LARGEST_IN_ROWS
    return _has_rows(spec) and not has_bursts and size_of(spec.ratios) <= largest


def _has_rows(spec: FactorySpec) -> bool:
    is_plain = not (spec.ratios.heating or spec.ratios.perishables) and fewest_copies(spec) == fewest_loops(spec) == 1
    return spec.search.style == "tidy" and is_plain


def split(spec: FactorySpec, largest: float | None = None) -> list[Part]:
    """Parts of about `largest` machines at most, which together reach the targets."""
    has_beacons = any(step.beacons for step in spec.ratios.machines.values())
    in_long_rows = _has_rows(spec) and spec.catalogue.belt_reach and not has_beacons
    largest = largest or (_LARGEST_PART_IN_ROWS if in_long_rows else LARGEST_PART)
    on_its_planet = replace(spec, production=replace(spec.production, planet=spec.ratios.planet))
    groups = _groups(with_time_to_spare(on_its_planet), largest)
    return [_divided(each, largest) for group in groups for each in with_pad_apart(group, LARGEST_WHOLE)]


def with_time_to_spare(spec: FactorySpec) -> FactorySpec:
    """In a large factory, targets take from each other while belts fill. One with no time to spare never catches up."""
    has_rivals = len(spec.production.targets) > 1 and not spec.production.supply
    return replace(spec, most_load=_LOAD_AMONG_RIVALS) if has_rivals else spec


def _groups(spec: FactorySpec, largest: float) -> list[FactorySpec]:
    """A group for each target, with small ones together. Targets that share a supply or a by-product stay together."""
    if spec.production.supply:
        return [spec]
    try:
        alone = {item: _only(spec, [item]) for item in spec.production.targets}
    except LayoutkitError:
        return [spec]
    for item in spec.ratios.flows:
        if sum(each.ratios.surplus.get(item, 0) for each in alone.values()) > spec.ratios.surplus.get(item, 0):
            return [spec]
    sizes = {item: size_of(each.ratios) for item, each in alone.items()}
    groups: list[list[str]] = []
    for item in sorted(sizes, key=sizes.__getitem__):
        size = sum(sizes[other] for other in groups[-1]) if groups else math.inf
        if size < _SMALL_PART and (size + sizes[item] <= largest or not size):
            groups[-1].append(item)
        else:
            groups.append([item])
    return [_only(spec, group) if len(group) > 1 else alone[group[0]] for group in groups]


def _only(spec: FactorySpec, items: Sequence[str]) -> FactorySpec:
    return spec.producing(replace(spec.production, targets={item: spec.production.targets[item] for item in items}))


def _divided(spec: FactorySpec, largest: float) -> Part:
    """The number of copies that wastes the least on rounding up to whole machines."""
    ratios = spec.ratios
    if pad_of(spec):
        return Part(spec.as_part(), 1)  # a surface can have only one
    fewest = _fewest_copies(ratios, largest / _swelling(share_of(spec, _fewest_copies(ratios, largest)).as_part()))
    fewest = max(fewest, fewest_copies(spec), fewest_loops(spec))
    copies = min(range(fewest, math.ceil(1.5 * fewest) + 1), key=lambda n: n * (size_of(ratios, n) + _COST_OF_A_COPY))
    return Part(share_of(spec, copies).as_part(), copies)


def _fewest_copies(ratios: Ratios, largest: float) -> int:
    """A long chain may need more than `largest` machines at any rate; it then gets half of that on top."""
    limit = max(largest, sum(_weight(ratios, step) for step in ratios.machines.values()) + largest / 2)
    copies = max(1, math.floor(size_of(ratios) / limit))
    while size_of(ratios, copies) > limit:
        copies += 1
    return copies


def share_of(spec: FactorySpec, copies: int) -> FactorySpec:
    targets = {item: rate / copies for item, rate in spec.production.targets.items()}
    # The slack keeps a rounding error from making an exact supply too little.
    supply = {item: float(rate) / copies * (1 + 1e-6) for item, rate in spec.production.supply.items()}
    return spec.producing(replace(spec.production, targets=targets, supply=supply))


def likely_tiles(ratios: Ratios) -> int:
    steps = ratios.machines.values()
    return sum(
        s.whole_count * (_TILES_PER_MACHINE + _TILES_PER_BEACON * (s.beacons.count if s.beacons else 0)) for s in steps
    )


def size_of(ratios: Ratios, copies: int = 1) -> float:
    return sum(math.ceil(step.count / copies) * _weight(ratios, step) for step in ratios.machines.values())


def _weight(ratios: Ratios, step: RecipeStep) -> float:
    weight = 1 + (step.beacons.count / _BEACONS_PER_MACHINE if step.beacons else 0)
    spoils = any(step.taken(item) or item in step.products for item in ratios.perishables)
    return weight * (_HEATED_WEIGHT if ratios.heating else _SPOILING_WEIGHT if spoils else 1)


def _swelling(spec: FactorySpec) -> float:
    """How many machines a layout has for each one of the ratios."""
    return max(1, len(schemes(spec)[0].blocks) / max(1, spec.ratios.machine_count))
