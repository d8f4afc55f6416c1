"""Steam power: how much is needed, and the rows of boilers that make it."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from layoutkit.game.pack import Game
from layoutkit.game.prototypes import Inserter, Prototype
from layoutkit.model.factory import Draft, Port
from layoutkit.model.geometry import Direction
from layoutkit.model.layout import Layout
from layoutkit.model.ratios import RecipeStep
from layoutkit.power.rows import SteamParts, boiler_row
from layoutkit.rules.geometry import part
from layoutkit.site.equipment import LANE_LOAD, SiteEquipment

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


def building_load(game: Game, layout: Layout, steps: Mapping[str, RecipeStep]) -> Load:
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


def mining_load(equipment: SiteEquipment, item: str, per_minute: float, spare: float) -> Load:
    """For the drills of one belt or pipeline. The site's poorest well stands for them all."""
    resource = equipment.resource_for(item)
    if not resource or not equipment.spec.site:
        return Load()
    drill = equipment.drill_for(resource)
    poorest = min(patch.well_yield for patch in equipment.spec.site.resources if patch.name == resource.name)
    working = per_minute / (
        equipment.mining_rate(drill, resource) * (poorest if equipment.game.items[item].fluid else 1)
    )
    count = math.ceil(working * spare * 1.1)
    if drill.energy.source == "burner":
        return Load(count * peak_watts(equipment.fuel_inserter), count * inserter_watts(equipment.fuel_inserter))
    return Load(count * peak_watts(drill), working * peak_watts(drill))


def with_own_needs(equipment: SiteEquipment, load: Load, spare: float) -> Load:
    """The load together with that of mining its fuel and fuelling its boilers."""
    total = load
    for _ in range(3):  # each round adds a twentieth of the one before
        at_peak, on_average = (
            mining_load(equipment, equipment.fuel, equipment.burnt(w, equipment.boiler), spare)
            for w in (total.peak, total.mean)
        )
        fuel_inserters = math.ceil(total.peak / equipment.boiler.energy.watts)
        own = Load(
            at_peak.peak + fuel_inserters * peak_watts(equipment.fuel_inserter),
            on_average.mean + fuel_inserters * inserter_watts(equipment.fuel_inserter),
        )
        total = load + own
    return total


def engines_for(equipment: SiteEquipment, load: Load, frugal: bool) -> int:
    """Enough for the peak. To be `frugal` with an inventory is to craft only what the mean load calls for."""
    for_peak = math.ceil(load.peak / equipment.engine.max_watts)
    if not frugal or equipment.catalogue.inventory is None:
        return for_peak
    in_stock = min(
        equipment.catalogue.stock(equipment.engine.name),
        equipment.catalogue.stock(equipment.boiler.name) * engines_per_boiler(equipment),
    )
    for_mean = load.mean / equipment.engine.max_watts
    return min(for_peak, in_stock if in_stock >= for_mean else math.ceil(HEADROOM * for_mean))


def engines_per_boiler(equipment: SiteEquipment) -> int:
    return max(1, math.floor(equipment.boiler.output_per_tick / equipment.engine.per_tick + 1e-9))


def boiler_rows(equipment: SiteEquipment, engines: int, peak: float) -> Iterator[Draft]:
    """Rows of boilers and engines, each with an inlet for fuel and one for water.

    Their fuel is sized for the `peak` load even where the engines are not. A shortage slows the drills in proportion,
    so with that much they still mine more than is burnt, and the shortage cannot feed on itself.
    """
    fuel = equipment.burnt(max(peak, engines * equipment.engine.max_watts / 2), equipment.boiler)
    each = engines_per_boiler(equipment)
    rows = max(
        math.ceil(engines / (each * _BOILERS_IN_A_ROW)),
        math.ceil(fuel / (1.5 * LANE_LOAD * equipment.catalogue.belts[-1].lane_per_minute)),
    )
    for row in range(min(rows, engines)):
        share = len(range(row, engines, rows))
        yield _row(equipment, [min(each, left) for left in range(share, 0, -each)], fuel * share / engines)


def _row(equipment: SiteEquipment, engines: list[int], fuel: float) -> Draft:
    """Fuel comes from the west and water from the east. The gap beside each column of engines is for poles."""
    parts = SteamParts(equipment.boiler, equipment.engine, equipment.catalogue.pipe, equipment.fuel_inserter)
    entities, water, (last, y) = boiler_row(parts, engines, between_gaps=1)
    entities += [part(equipment.belt_for(fuel), (x, y), Direction.EAST, equipment.fuel) for x in range(last + 1)]
    boiled = 3600 * equipment.boiler.input_per_tick * len(engines)
    inputs = (
        Port(item=equipment.fuel, x=0, y=y, per_minute=fuel),
        Port(item=equipment.water, x=water[0], y=water[1], per_minute=boiled),
    )
    return Draft(Layout(tuple(entities)), inputs)
