"""Breaks planned factories one entity at a time, and sees whether the check blames that entity."""

import math
import random
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Literal

from layoutkit.bench.product_cases import choose_products, request_for
from layoutkit.blueprint.read import read_blueprint
from layoutkit.blueprint.write import write_blueprint
from layoutkit.game.load import load_game
from layoutkit.game.pack import Game
from layoutkit.model.factory import Factory
from layoutkit.model.layout import Entity, Layout, Wire
from layoutkit.model.verdict import Verdict
from layoutkit.plan.factory import plan_factory
from layoutkit.verify.check import check_factory
from layoutkit.verify.simulate import simulate_factory

Outcome = Literal["on the spot", "elsewhere", "several", "harmless", "missed"]

SLIPS = {  # the type of entity, and its quarter turns; none removes it
    "flip an inserter": ("inserter", (2,)),
    "turn a belt": ("transport-belt", (1, 2, 3)),
    "remove a belt": ("transport-belt", ()),
    "remove a tunnel end": ("underground-belt", ()),
    "remove a pipe": ("pipe", ()),
    "remove a pipe-to-ground": ("pipe-to-ground", ()),
    "remove a pole": ("electric-pole", ()),
}
_MACHINES = (3, 30)
_SHORT = 0.99  # of a stated rate, in the simulator


def planned(count: int, seed: int, report: Callable[[str], None]) -> list[Factory]:
    """Factories for products picked at random, from raw inputs."""
    products = choose_products("base-2.0", (), 1, seed)
    factories: list[Factory] = []
    for items in random.Random(seed).sample(products, min(count, len(products))):
        report(f"Planning {items[0]}")
        factories.append(plan_factory(request_for(items, _MACHINES, seed, effort="quick")))
    return factories


def slipped(factory: Factory, slip: str, count: int, seed: int = 0) -> Iterator[tuple[Entity, Factory]]:
    """Up to `count` copies of a factory with one slip each, and the entity that it befell."""
    game = load_game(factory.game)
    layout, rng = read_blueprint(factory.blueprint, game), random.Random(seed)
    kind, turns = SLIPS[slip]
    fitting = [index for index, entity in enumerate(layout.entities) if game.entities[entity.name].type == kind]
    for index in rng.sample(fitting, min(count, len(fitting))):
        broken = _turned(layout, index, rng.choice(turns)) if turns else _without(layout, index)
        yield layout.entities[index], factory.model_copy(update={"blueprint": write_blueprint(broken, game)})


def outcome(victim: Entity, broken: Factory, verdict: Verdict) -> Outcome:
    """Where the check sees no fault, the simulator tells whether there was one."""
    if len(verdict.faults) > 1:
        return "several"
    if verdict.faults:
        (fault,) = verdict.faults
        named = str((victim.x, victim.y)) in fault.message
        near = math.dist((fault.x, fault.y), (victim.x, victim.y)) <= _leeway(victim, load_game(broken.game))
        return "on the spot" if named or near else "elsewhere"
    delivered = zip(broken.outputs, simulate_factory(broken).outputs, strict=True)
    short = any((got.per_minute or 0) < _SHORT * (stated.per_minute or 0) for stated, got in delivered)
    return "missed" if short else "harmless"


def tally(factories: list[Factory], count: int, report: Callable[[str], None]) -> dict[str, Counter[Outcome]]:
    tallies: dict[str, Counter[Outcome]] = {}
    for slip in SLIPS:
        report(f"Trying to {slip}")
        cases = (case for factory in factories for case in slipped(factory, slip, count))
        tallies[slip] = Counter(outcome(victim, broken, check_factory(broken)) for victim, broken in cases)
    return tallies


def _leeway(victim: Entity, game: Game) -> float:
    """A missing pole shows at what it reached. For anything else, only the next tile will do."""
    return game.poles[victim.name].wire_reach if victim.name in game.poles else 1


def _turned(layout: Layout, index: int, quarters: int) -> Layout:
    entities = list(layout.entities)
    entities[index] = replace(entities[index], direction=entities[index].direction.turned(quarters))
    return replace(layout, entities=tuple(entities))


def _without(layout: Layout, index: int) -> Layout:
    kept = (wire for wire in layout.wires if index not in (wire.a, wire.b))
    wires = tuple(Wire(wire.a - (wire.a > index), wire.b - (wire.b > index), wire.colour) for wire in kept)
    return replace(layout, entities=layout.entities[:index] + layout.entities[index + 1 :], wires=wires)
