"""Steam power: how much is needed, and the rows of boilers that make it."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from layoutkit.game.entities import part
from layoutkit.game.pack import Game
from layoutkit.game.prototypes import Inserter, Prototype
from layoutkit.model.factory import Draft, Port
from layoutkit.model.geometry import Direction
from layoutkit.model.layout import Entity, Layout
from layoutkit.model.ratios import Step
from layoutkit.site.kit import LANE_LOAD, Kit
from layoutkit.site.offsets import openings

HEADROOM = 1.2  # over the mean load, where the stock is too short for the peak
_BOILERS_IN_A_ROW = 12
_INSERTER_DUTY = 0.15  # of its peak draw, for an inserter that mostly waits


@dataclass(frozen=True, slots=True)
class Load:
    """Watts with everything working at once, and on average at the planned rate."""

    peak: float = 0
    mean: float = 0

    def __add__(self, other: "Load") -> "Load":
        return Load(self.peak + other.peak, self.mean + other.mean)


def peak_watts(kind: Prototype) -> float:
    if kind.energy.source != "electric":
        return 0
    if isinstance(kind, Inserter):
        per_tick = kind.joules_per_rotation * kind.rotation_speed + kind.joules_per_movement * kind.extension_speed
        return 60 * per_tick + kind.energy.drain
    return kind.energy.watts + kind.energy.drain


def inserter_watts(kind: Prototype) -> float:
    """The mean draw of an inserter in a factory."""
    return _INSERTER_DUTY * peak_watts(kind) + kind.energy.drain


def building_load(game: Game, layout: Layout, steps: Mapping[str, Step]) -> Load:
    peak, mean = 0.0, sum(float(step.count) * step.working_watts for step in steps.values())
    for entity in layout.entities:
        kind, step = game.entities[entity.name], steps.get(entity.recipe or "")
        if step:
            peak += step.working_watts + step.drain_watts
            mean += step.drain_watts
        else:
            peak += peak_watts(kind)
            mean += inserter_watts(kind) if isinstance(kind, Inserter) else peak_watts(kind)
    return Load(peak, mean)


def mining_load(kit: Kit, item: str, per_minute: float, spare: float) -> Load:
    """For the drills of one belt or pipeline. The site's poorest well stands for them all."""
    resource = kit.resource_for(item)
    if not resource or not kit.request.site:
        return Load()
    drill = kit.drill_for(resource)
    poorest = min(patch.well_yield for patch in kit.request.site.resources if patch.name == resource.name)
    working = per_minute / (kit.mining_rate(drill, resource) * (poorest if kit.game.items[item].fluid else 1))
    count = math.ceil(working * spare * 1.1)
    if drill.energy.source == "burner":
        return Load(count * peak_watts(kit.stoker), count * inserter_watts(kit.stoker))
    return Load(count * peak_watts(drill), working * peak_watts(drill))


def with_own_needs(kit: Kit, load: Load, spare: float) -> Load:
    """The load together with that of mining its fuel and stoking its boilers."""
    total = load
    for _ in range(3):  # each round adds a twentieth of the one before
        at_peak, on_average = (
            mining_load(kit, kit.fuel, kit.burnt(w, kit.boiler), spare) for w in (total.peak, total.mean)
        )
        stokers = math.ceil(total.peak / kit.boiler.energy.watts)
        own = Load(
            at_peak.peak + stokers * peak_watts(kit.stoker), on_average.mean + stokers * inserter_watts(kit.stoker)
        )
        total = load + own
    return total


def engines_for(kit: Kit, load: Load, frugal: bool) -> int:
    """Enough for the peak. To be `frugal` with an inventory is to craft only what the mean load calls for."""
    for_peak = math.ceil(load.peak / kit.engine.max_watts)
    if not frugal or kit.request.inventory is None:
        return for_peak
    in_stock = min(kit.stock(kit.engine.name), kit.stock(kit.boiler.name) * engines_per_boiler(kit))
    for_mean = load.mean / kit.engine.max_watts
    return min(for_peak, in_stock if in_stock >= for_mean else math.ceil(HEADROOM * for_mean))


def engines_per_boiler(kit: Kit) -> int:
    return max(1, math.floor(kit.boiler.output_per_tick / kit.engine.per_tick + 1e-9))


def boiler_rows(kit: Kit, engines: int, peak: float) -> Iterator[Draft]:
    """Rows of boilers and engines, each with an inlet for fuel and one for water.

    Their fuel is sized for the `peak` load even where the engines are not. A shortage slows the drills in proportion,
    so with that much they still mine more than is burnt, and the shortage cannot feed on itself.
    """
    fuel = kit.burnt(max(peak, engines * kit.engine.max_watts / 2), kit.boiler)
    each = engines_per_boiler(kit)
    rows = max(
        math.ceil(engines / (each * _BOILERS_IN_A_ROW)),
        math.ceil(fuel / (1.5 * LANE_LOAD * kit.belts[-1].lane_per_minute)),
    )
    for row in range(min(rows, engines)):
        share = len(range(row, engines, rows))
        yield _row(kit, [min(each, left) for left in range(share, 0, -each)], fuel * share / engines)


def _row(kit: Kit, engines: list[int], fuel: float) -> Draft:
    """Fuel comes from the west and water from the east. The gap beside each column of engines is for poles."""
    boiler, engine, pipe = kit.boiler, kit.engine, kit.of_type("pipe")
    entities: list[Entity] = []
    for number, count in enumerate(engines):
        placed = part(boiler, (number * (boiler.width + 1), 0))
        (steam_x, _), _ = openings(placed, boiler, "output")[0]
        water = max(tile for tile, _ in openings(placed, boiler, "input"))
        entities += [placed, part(pipe, water, carries=kit.water)]
        entities += [part(engine, (steam_x - engine.width // 2, -engine.height * (n + 1))) for n in range(count)]
        entities.append(part(kit.stoker, (steam_x, boiler.height), Direction.SOUTH))
    belt, y = kit.belt_for(fuel), boiler.height + 1
    entities += [part(belt, (x, y), Direction.EAST, kit.fuel) for x in range(steam_x + 1)]
    boiled = 3600 * boiler.input_per_tick * len(engines)
    inputs = (
        Port(item=kit.fuel, x=0, y=y, per_minute=fuel),
        Port(item=kit.water, x=water[0], y=water[1], per_minute=boiled),
    )
    return Draft(Layout(tuple(entities)), inputs)
