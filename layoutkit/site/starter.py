"""The fuel that must be put in by hand before the mines can supply it."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from layoutkit.game.prototypes import Prototype
from layoutkit.model.factory import Charge
from layoutkit.model.layout import Entity
from layoutkit.power.rows import starting_fuel
from layoutkit.site.equipment import SiteEquipment
from layoutkit.site.mines import Mine
from layoutkit.site.transport import BeltLine, steps_between

_DETOUR = 1.3  # a routed belt against the straight way


def with_safe_fuel_inserters(
    equipment: SiteEquipment, entities: Sequence[Entity], lines: Sequence[BeltLine]
) -> list[Entity]:
    """Where a boiler cannot hold enough to last until the fuel arrives, its inserter must work in the blackout."""
    if (
        not equipment.burner_inserter
        or _burnt(equipment, equipment.boiler, _to_boilers(equipment, lines))
        <= equipment.game.items[equipment.fuel].stack_size
    ):
        return list(entities)
    boilers = {tile for entity in entities if entity.name in equipment.game.boilers for tile in entity.tiles()}
    return [
        replace(e, name=equipment.burner_inserter.name)
        if e.name == equipment.fuel_inserter.name and e.direction.ahead((e.x, e.y), -1) in boilers
        else e
        for e in entities
    ]


def starter_fuel(
    equipment: SiteEquipment, entities: Sequence[Entity], mines: Sequence[Mine], lines: Sequence[BeltLine]
) -> Iterator[Charge]:
    """Boilers, and drills that mine their own fuel, get enough to work until it reaches them by belt.

    Other burner drills simply wait for it. A burner inserter gets one piece for its first swing.
    """
    game = equipment.game
    fuel_lines = [line for line in lines if line.item == equipment.fuel]
    to_boilers = _to_boilers(equipment, lines)
    own_loops = {
        drill: _seconds(line, len(mine.mine_rows) + len(mine.feeders))
        for mine in mines
        for line in fuel_lines
        if mine.feeders and line.stretches[:1] == mine.mine_rows[:1]
        for drill in mine.drills
    }
    for entity in entities:
        kind = game.entities[entity.name]
        if kind.energy.source == "burner" and (amount := _amount(equipment, entity, kind, to_boilers, own_loops)):
            yield Charge(item=equipment.fuel, amount=amount, x=entity.x, y=entity.y)


def _amount(
    equipment: SiteEquipment, entity: Entity, kind: Prototype, to_boilers: float, own_loops: Mapping[Entity, float]
) -> int:
    seconds = to_boilers if entity.name in equipment.game.boilers else own_loops.get(entity)
    if seconds is None:
        return int(entity.name in equipment.game.inserters)
    return min(equipment.game.items[equipment.fuel].stack_size, _burnt(equipment, kind, seconds))


def _burnt(equipment: SiteEquipment, kind: Prototype, seconds: float) -> int:
    return starting_fuel(equipment.game, kind, kind.energy.watts, equipment.fuel, seconds)


def _to_boilers(equipment: SiteEquipment, lines: Sequence[BeltLine]) -> float:
    return max((_seconds(line, len(line.stretches)) for line in lines if line.to_boilers), default=0)


def _seconds(line: BeltLine, stretches: int) -> float:
    """How long an item takes along a line's first stretches and the gaps that follow them."""
    tiles = sum(stretch.length for stretch in line.stretches[:stretches])
    tiles += sum(steps_between(start.tile, stop.tile) + 1 for start, stop in list(line.gaps())[:stretches])
    return _DETOUR * tiles / (60 * line.belt.speed)
