"""A steam plant: pairs of boiler rows, each pair on both sides of one belt of fuel."""

import math
from collections.abc import Iterator, Sequence

from layoutkit.model.factory import Charge, Draft, Port, joined
from layoutkit.model.geometry import Direction
from layoutkit.model.layout import Layout
from layoutkit.model.ratios import BOILING, GENERATING
from layoutkit.power.rows import SteamParts, boiler_row, flipped, shared_out, starting_fuel, water_of
from layoutkit.rules.fuelling import belt_for_fuel, fuel_inserter, most_fuel_on_a_belt
from layoutkit.rules.geometry import at_origin, part
from layoutkit.spec import FactorySpec

_BETWEEN_GAPS = 2  # boilers, so that each column of engines has a gap for poles on one side


def steam_plants(spec: FactorySpec) -> Iterator[Draft]:
    """With as few belts as will carry the fuel, and then ever narrower. They have no poles yet."""
    boiling, game = spec.ratios.machines[BOILING], spec.game
    engines = shared_out(spec.ratios.machines[GENERATING].whole_count, boiling.whole_count)
    longest = 2 * ((game.pipeline_extent - 2) // (game.boilers[boiling.machine].width + 1))
    most = min(longest, max(1, math.floor(most_fuel_on_a_belt(spec.catalogue) / sum(boiling.fuel.values()))))
    for pairs in dict.fromkeys(math.ceil(len(engines) / length) for length in range(most, 0, -1)):
        drafts, top = [], 0
        for pair in range(pairs):
            drafts.append(at_origin(_pair_of_rows(spec, engines[pair::pairs])).shifted(0, top))
            top += drafts[-1].layout.size[1]
        yield joined(drafts)


def _pair_of_rows(spec: FactorySpec, engines: Sequence[int]) -> Draft:
    """Fuel and water enter in the west. The water runs east through one row, and back through the other."""
    game, catalogue, steps = spec.game, spec.catalogue, spec.ratios.machines
    boiler, ((fuel, burnt),) = game.boilers[steps[BOILING].machine], steps[BOILING].fuel.items()
    belt, water = belt_for_fuel(catalogue, float(burnt) * len(engines)), water_of(boiler)
    inserter = fuel_inserter(catalogue, boiler, fuel, float(burnt), belt)
    parts = SteamParts(boiler, game.generators[steps[GENERATING].machine], catalogue.pipe, inserter)
    north = boiler_row(parts, engines[::2], _BETWEEN_GAPS)
    (east, water_y), (last, belt_y) = north.water, north.last_pickup
    entities = [*north.entities, *(part(belt, (x, belt_y), Direction.EAST, fuel) for x in range(-1, last + 1))]
    pipes = [(-1, water_y)]
    if len(engines) > 1:
        south, back_y = boiler_row(parts, engines[1::2], _BETWEEN_GAPS), 2 * belt_y - water_y
        entities += flipped(game, south.entities, 2 * belt_y)
        pipes += [(east, y) for y in range(water_y + 1, back_y)]
        pipes += [(x, back_y) for x in range(south.water[0] + 1, east + 1)]
    entities += [part(catalogue.pipe, tile, carries=water) for tile in pipes]

    share = sum(engines) / steps[GENERATING].whole_count
    inputs = (
        Port(item=fuel, x=-1, y=belt_y, per_minute=share * float(spec.ratios.inputs[fuel])),
        Port(item=water, x=-1, y=water_y, per_minute=share * float(spec.ratios.inputs[water])),
    )
    # One pair of boilers is lit by hand, and powers the inserters of the others.
    amount = starting_fuel(game, boiler, boiler.energy.watts, fuel, last / (60 * belt.speed))
    lit = [entity for entity in entities if entity.name == boiler.name and entity.x == 0]
    starter = [Charge(item=fuel, amount=min(amount, game.items[fuel].stack_size), x=e.x, y=e.y) for e in lit]
    if inserter.energy.source == "burner":
        starter = [Charge(item=fuel, amount=1, x=e.x, y=e.y) for e in entities if e.name == inserter.name]
    return Draft(Layout(tuple(entities)), inputs, starter=tuple(starter))
