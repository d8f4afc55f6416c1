"""Where an output ends: chests beside a belt, or a tank."""

from collections.abc import Sequence
from dataclasses import replace

from layoutkit.model.factory import Draft, Port
from layoutkit.model.geometry import Direction
from layoutkit.model.layout import Layout
from layoutkit.rules.geometry import fluid_openings, part
from layoutkit.rules.throughput import Margins, TransportRates
from layoutkit.site.equipment import SiteEquipment

# A store is cheap, and must never hold up the factory.
_MARGINS = Margins(machine=1, lane=0.9, fed_lane=0.9, inserter=0.7, border=1)


def depot(equipment: SiteEquipment, flows: Sequence[Port]) -> Draft:
    """A store for what one belt or pipe brings. Only the items and rates of `flows` count."""
    return _tank(equipment, flows[0]) if equipment.game.items[flows[0].item].fluid else _chests(equipment, flows)


def _tank(equipment: SiteEquipment, flow: Port) -> Draft:
    kind = equipment.catalogue.tank
    tank = part(kind, (0, 0), carries=flow.item)
    x, y = min(opening.outside for opening in fluid_openings(tank, kind))
    return Draft(
        Layout((tank, part(equipment.catalogue.pipe, (x, y), carries=flow.item))),
        inputs=(Port(item=flow.item, x=x, y=y, per_minute=flow.per_minute),),
        outputs=(Port(item=flow.item, x=kind.width // 2, y=kind.height // 2, per_minute=flow.per_minute),),
    )


def _chests(equipment: SiteEquipment, flows: Sequence[Port]) -> Draft:
    total = sum(flow.per_minute or 0 for flow in flows)
    belt = equipment.belt_for(total, 1)
    short = tuple(kind.name for kind in equipment.inserters)
    transport = TransportRates(replace(equipment.catalogue, inserters=short), _MARGINS)
    count = transport.count(total, "take", belt, mixed=True)
    inserter = equipment.game.inserters[
        transport.cheapest(total / count, "take", 1, belt, mixed=True) or equipment.fuel_inserter.name
    ]
    # One belt more, so that the inlet is not hemmed in by the first inserter.
    entities = [part(belt, (x, 0), Direction.EAST, flows[0].item) for x in range(-1, count)]
    entities += [
        e for x in range(count) for e in (part(inserter, (x, 1), Direction.NORTH), part(equipment.chest, (x, 2)))
    ]
    return Draft(
        Layout(tuple(entities)),
        inputs=tuple(Port(item=flow.item, x=-1, y=0, per_minute=flow.per_minute) for flow in flows),
        outputs=tuple(
            Port(item=flow.item, x=x, y=2, per_minute=flow.per_minute and flow.per_minute / count)
            for flow in flows
            for x in range(count)
        ),
    )
