"""What the report says about the entity under the pointer."""

from collections import Counter
from collections.abc import Iterator, Mapping
from itertools import repeat

from layoutkit.game.pack import Game
from layoutkit.game.quality import NORMAL, qualified
from layoutkit.model.activity import Basis, EntityActivity
from layoutkit.model.layout import Entity
from layoutkit.model.quantity import rough, wattage
from layoutkit.model.simulation import MachineShare


def entity_details(
    entity: Entity, game: Game, activity: EntityActivity, basis: Basis | None, share: MachineShare | None
) -> str:
    lines = [*_settings(entity, game), *_work(entity, game, activity, share), *_power(activity)]
    if activity.rated and (activity.items or activity.generates):
        worked_out = basis == "simulated" and activity.moves
        lines.append("Rates: worked out from the simulation" if worked_out else f"Rates: {basis}")
    return "\n".join(lines)


def parts_of(entity: Entity) -> list[str]:
    """The entity and then its modules, each with its quality."""
    modules = map(qualified, entity.modules, entity.module_qualities or repeat(NORMAL))
    return [qualified(entity.name, entity.quality), *modules]


def _settings(entity: Entity, game: Game) -> Iterator[str]:
    name, *modules = parts_of(entity)
    yield name + {"input": " (entrance)", "output": " (exit)", None: ""}[entity.tunnel]
    if entity.name in game.belts:
        yield f"Runs {entity.direction.name.lower()}"
    elif entity.name in game.inserters:
        yield f"Takes from the {entity.direction.name.lower()}"
    settings = {
        "Recipe": [entity.recipe] if entity.recipe else [],
        "Modules": [f"{count} {module}" for module, count in Counter(modules).items()],
        "Blocks" if entity.blacklist else "Filter": entity.filters,
        "Marks": [f"{entity.marker[0]}, {entity.marker[1]:,} a minute"] if entity.marker else [],
        "Not modelled": entity.unmodelled,
    }
    yield from (f"{setting}: {', '.join(values)}" for setting, values in settings.items() if values)
    if entity.condition:
        yield f"Runs while {entity.condition.signal} {entity.condition.comparator} {entity.condition.constant:,}"


def _work(entity: Entity, game: Game, activity: EntityActivity, share: MachineShare | None) -> Iterator[str]:
    def listed(rates: Mapping[str, float]) -> str:
        return ", ".join(f"{item} {rough(rate)}/min" if activity.rated else item for item, rate in rates.items())

    moving = "Moves" if entity.name in game.inserters or entity.name in game.pumps else "Carries"
    if entity.name in game.pipes and activity.rated:
        moving = "Its pipeline carries"
    flows = {moving: activity.moves, "Uses": activity.uses, "Makes": activity.makes}
    yield from (f"{verb}: {listed(rates)}" for verb, rates in flows.items() if rates)
    if not activity.items and entity.carries:
        yield f"Carries: {', '.join(entity.carries)}"
    elif not activity.items and activity.load is not None:
        yield "No item reaches it"
    if share:
        lack = f" of {share.lacks}" if share.lacks and share.starved >= 0.005 else ""
        yield f"Working {share.working:.0%}, starved{lack} {share.starved:.0%}, blocked {share.blocked:.0%}"
    elif activity.rated and activity.items and activity.load is not None:
        lanes = " (left lane {:.0%}, right {:.0%})".format(*activity.lane_loads) if activity.lane_loads else ""
        yield f"Load: {activity.load:.0%}{lanes}"
    elif activity.items and not activity.rated:
        yield "Its rate is not known"


def _power(activity: EntityActivity) -> Iterator[str]:
    for verb, watts in (("Draws", activity.draws), ("Generates", activity.generates)):
        if watts and watts.idle == watts.most:
            yield f"{verb}: {wattage(watts.most)}"
        elif watts:
            yield f"{verb}: " + (f"{wattage(watts.mean)} of " if activity.rated else "up to ") + wattage(watts.most)
