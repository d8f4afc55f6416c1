"""Rows of boilers, and the columns of engines that stand on a source of steam."""

import math
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from layoutkit.game.pack import Game
from layoutkit.game.prototypes import Boiler, Generator, Inserter, Pipe, Prototype
from layoutkit.model.geometry import Direction, Tile
from layoutkit.model.layout import Entity
from layoutkit.rules.geometry import UPSIDE_DOWN, as_stored, fluid_openings, oriented_entity, part

_SETTLING_SECONDS = 30  # for the first fuel to set out, and for the burners nearer its source to take their fill
_LEAST_FUEL = 5  # what an inserter would keep in a burner anyway


class SteamParts(NamedTuple):
    boiler: Boiler
    engine: Generator
    pipe: Pipe
    fuel_inserter: Inserter


class BoilerRow(NamedTuple):
    """Boilers from (0, 0) eastwards, with their engines to the north and their inserters to the south."""

    entities: list[Entity]
    water: Tile  # the pipe at its east end
    last_pickup: Tile  # the belt of fuel must run as far as this


def water_of(boiler: Boiler) -> str:
    return next(box.filter for box in boiler.fluid_boxes if box.role == "input" and box.filter)


def boiler_row(parts: SteamParts, engines: Sequence[int], between_gaps: int) -> BoilerRow:
    """`engines` are those of each boiler. The gaps, with a pipe in each, leave room for poles."""
    boiler, entities = parts.boiler, list[Entity]()
    for number, count in enumerate(engines):
        placed = part(boiler, (number * boiler.width + number // between_gaps, 0))
        steam = next(fluid_openings(placed, boiler, "output")).outside
        water = max(opening.outside for opening in fluid_openings(placed, boiler, "input"))
        entities.append(placed)
        if (number + 1) % between_gaps == 0 or number + 1 == len(engines):
            entities.append(part(parts.pipe, water, carries=water_of(boiler)))
        entities += engine_column(parts.engine, steam, Direction.NORTH, count)
        entities.append(part(parts.fuel_inserter, (steam[0], boiler.height), Direction.SOUTH))
    return BoilerRow(entities, water, (steam[0], boiler.height + 1))


def engine_column(engine: Generator, inlet: Tile, heading: Direction, count: int) -> Iterator[Entity]:
    """Engines end to end, the first of which takes its steam in on the tile `inlet`."""
    for number in range(count):
        ends = (heading.ahead(inlet, number * engine.height + step) for step in (0, engine.height - 1))
        x, y = min(ends)
        corner = (x, y - engine.width // 2) if heading % 2 else (x - engine.width // 2, y)
        yield part(engine, corner, Direction(heading % 2))


def shared_out(total: int, takers: int) -> list[int]:
    """As evenly as whole numbers allow, the larger shares first."""
    return [len(range(taker, total, takers)) for taker in range(takers)]


def flipped(game: Game, entities: Iterable[Entity], axis: int) -> Iterator[Entity]:
    """North for south, so that row y becomes row `axis` - y."""
    for entity in entities:
        yield as_stored(oriented_entity(entity, (0, axis + 1), UPSIDE_DOWN), game)


def starting_fuel(game: Game, burner: Prototype, watts: float, fuel: str, seconds: float) -> int:
    """What a burner must hold to work until its fuel arrives by belt, after `seconds`. It may be more than fits."""
    joules = game.items[fuel].fuel_joules * burner.energy.effectivity
    return max(min(_LEAST_FUEL, game.items[fuel].stack_size), math.ceil(watts * (seconds + _SETTLING_SECONDS) / joules))
