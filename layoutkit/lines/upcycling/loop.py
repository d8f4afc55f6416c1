"""Takes the loop out of a factory's ratios. The rest is planned as a factory for the target of any quality."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from fractions import Fraction

from layoutkit.game.grades import has_grades
from layoutkit.game.pack import Game
from layoutkit.game.platform import PLATFORM
from layoutkit.game.quality import plain, quality_ladder, quality_of
from layoutkit.game.recycling import is_recycler
from layoutkit.lines.flowsheet import FactorySection
from layoutkit.lines.margins import margins_for
from layoutkit.model.errors import InputError
from layoutkit.model.quantity import summed
from layoutkit.model.ratios import Ratios, RecipeStep
from layoutkit.rules.throughput import TransportRates, whole
from layoutkit.spec import FactorySpec

_RATIO = "`layoutkit ratio` gives the machines, modules and flows."
_SPARE_CRAFTERS = Fraction(6, 5)  # what comes back comes by chance, and what they cannot take is lost
_SPARE_LANE = 1.1


@dataclass(frozen=True, slots=True)
class Loop:
    """Rates are per minute."""

    target: str
    crafters: Mapping[str, RecipeStep]
    lower: tuple[str, ...]  # the target's item, at the qualities below it that turn up
    recyclers: Mapping[str, RecipeStep]  # one for each quality, though the machines take any
    crafted: Mapping[str, Fraction]  # the target's item, by quality; where nothing crafts it, what is supplied
    returned: Mapping[str, Fraction]  # by the recyclers

    @property
    def is_of_itself(self) -> bool:
        """Whether recycling gives the item back, and not its ingredients."""
        return any(plain(item) == plain(self.target) for item in self.returned)

    @property
    def passing(self) -> dict[str, Fraction]:
        """All that comes to the target's sorters."""
        return summed([self.crafted, self.returned if self.is_of_itself else {}])


def loop_of(game: Game, ratios: Ratios) -> Loop | None:
    if not any(map(_mixes, ratios.machines.values())):
        return None
    target = next(iter(ratios.targets))
    recyclers = {name: step for name, step in ratios.machines.items() if is_recycler(game.machines[step.machine])}
    crafters = {
        name: step
        for name, step in ratios.machines.items()
        if name not in recyclers and plain(target) in map(plain, step.products)
    }
    supplied = {item: rate for item, rate in ratios.inputs.items() if plain(item) == plain(target)}
    crafted = {item: rate for item, rate in _made(crafters.values()).items() if plain(item) == plain(target)}
    rank = quality_ladder(game).index
    lower = [i for i in ratios.flows if plain(i) == plain(target) and rank(quality_of(i)) < rank(quality_of(target))]
    return Loop(target, crafters, (*lower,), recyclers, summed([crafted, supplied]), _made(recyclers.values()))


def _mixes(step: RecipeStep) -> bool:
    return len(step.products) > len({*map(plain, step.products)})


def fewest_loops(spec: FactorySpec) -> int:
    """A loop is one lane, so a larger factory comes in parts."""
    if (loop := loop_of(spec.game, spec.ratios)) is None:
        return 1
    lane = TransportRates(spec.catalogue, margins_for(0, spec.ratios)).lane()
    return whole(_SPARE_LANE * max(sum(loop.passing.values()), sum(loop.returned.values())) / lane)


def without_loop(game: Game, loop: Loop, ratios: Ratios) -> FactorySection:
    """Each crafter makes the plain item. Those that live on what comes back are apart from those that are supplied."""
    item, left = plain(loop.target), defaultdict(Fraction, {} if loop.is_of_itself else loop.returned)
    machines = {name: step for name, step in ratios.machines.items() if name not in {*loop.crafters, *loop.recyclers}}
    returning = []
    for name, step in loop.crafters.items():
        solids = [each for each in step.ingredients if has_grades(game, each)]
        count = min([step.count, *(left[each] / step.ingredients[each] for each in solids)]) if solids else Fraction(0)
        for each in solids:
            left[each] -= count * step.ingredients[each]
        products = summed({item if plain(each) == item else each: rate} for each, rate in step.products.items())
        parts = {name: step.count - count, f"{name}, returned": count * _SPARE_CRAFTERS}
        machines |= {key: step.model_copy(update={"count": n, "products": products}) for key, n in parts.items() if n}
        returning += [f"{name}, returned"] if count else []
    if unused := [each for each, rate in left.items() if rate != ratios.surplus.get(each, 0) and each in loop.returned]:
        raise InputError(
            f"This loop uses the {unused[0]} that it gets back for other things, and is not laid out. {_RATIO}"
        )
    total = sum(step.count * step.products.get(item, 0) for step in machines.values())
    targets = {item: total} if loop.crafters else {}
    surplus = {each: rate for each, rate in ratios.surplus.items() if each not in {*loop.crafted, *loop.returned}}
    inputs = {each: rate for each, rate in ratios.inputs.items() if plain(each) != item}
    rest = ratios.model_copy(update={"targets": targets, "machines": machines, "inputs": inputs, "surplus": surplus})
    return FactorySection({each: float(rate) for each, rate in targets.items()}, rest, rest, returning=tuple(returning))


def require_plain_loop(spec: FactorySpec) -> None:
    """Refuses what no loop is laid out for."""
    game, ratios, catalogue = spec.game, spec.ratios, spec.catalogue
    loop, steps = loop_of(game, ratios), ratios.machines.values()
    obstacles: dict[str, object] = {
        "for what spoils": ratios.perishables,
        "in a mall": spec.mall,
        "on a `site`": spec.site,
        "from scrap": any(is_recycler(game.machines[s.machine]) for s in steps) and not loop,
    }
    if loop:
        others = (item for step in loop.crafters.values() for item in step.products if has_grades(game, item))
        obstacles = {
            "for several targets at once": len(ratios.targets) > 1,
            **obstacles,
            "for a target that needs none": not loop.lower,
            "in machines that do not make the target": sum(map(_mixes, steps))
            > sum(map(_mixes, (*loop.crafters.values(), *loop.recyclers.values()))),
            "from scrap": any(plain(i) != plain(loop.target) for s in loop.recyclers.values() for i in s.ingredients),
            "for a recipe with several products": any(plain(item) != plain(loop.target) for item in others),
            "with `beacons`, which may lower the chance of any machine near them": any(step.beacons for step in steps),
            "with `tileable`": spec.frame.tileable,
            "without `filters`": not catalogue.filters,
            "without underground belts": catalogue.max_tunnel == 0,
            "with stack inserters alone": {*catalogue.inserters} <= {*game.stack_inserters},
            f"on {ratios.planet}": ratios.heating or ratios.planet == PLATFORM,
        }
    if obstacle := next((words for words, applies in obstacles.items() if applies), None):
        subject = "Quality modules" if loop else "Items of a higher quality"
        raise InputError(f"{subject} are not laid out {obstacle}. {_RATIO}")
    if loop:
        without_loop(game, loop, ratios)


def _made(steps: Iterable[RecipeStep]) -> dict[str, Fraction]:
    return summed({item: rate * step.count for item, rate in step.products.items()} for step in steps)
