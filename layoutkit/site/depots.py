"""Where an output ends: chests beside a belt, or a tank."""

from collections.abc import Sequence

from layoutkit.game.entities import part
from layoutkit.lines.carriers import Carriers
from layoutkit.lines.margins import Margins
from layoutkit.model.factory import Draft, Port
from layoutkit.model.geometry import Direction
from layoutkit.model.layout import Layout
from layoutkit.site.kit import Kit
from layoutkit.site.offsets import openings

# A store is cheap, and must never hold up the factory.
_MARGINS = Margins(machine=1, lane=0.9, fed_lane=0.9, inserter=0.7, border=1)


def depot(kit: Kit, flows: Sequence[Port]) -> Draft:
    """A store for what one belt or pipe brings. Only the items and rates of `flows` count."""
    return _tank(kit, flows[0]) if kit.game.items[flows[0].item].fluid else _chests(kit, flows)


def _tank(kit: Kit, flow: Port) -> Draft:
    kind = kit.of_type("storage-tank")
    tank = part(kind, (0, 0), carries=flow.item)
    x, y = min(tile for tile, _ in openings(tank, kind))
    return Draft(
        Layout((tank, part(kit.of_type("pipe"), (x, y), carries=flow.item))),
        inputs=(Port(item=flow.item, x=x, y=y, per_minute=flow.per_minute),),
        outputs=(Port(item=flow.item, x=kind.width // 2, y=kind.height // 2, per_minute=flow.per_minute),),
    )


def _chests(kit: Kit, flows: Sequence[Port]) -> Draft:
    total = sum(flow.per_minute or 0 for flow in flows)
    belt = kit.belt_for(total, 1)
    carriers = Carriers(kit.game, kit.request.changed(inserters=[kind.name for kind in kit.inserters]), _MARGINS)
    count = carriers.count(total, "take", belt, mixed=True)
    inserter = kit.game.inserters[carriers.cheapest(total / count, "take", 1, belt, mixed=True) or kit.stoker.name]
    # One belt more, so that the inlet is not hemmed in by the first inserter.
    entities = [part(belt, (x, 0), Direction.EAST, flows[0].item) for x in range(-1, count)]
    entities += [e for x in range(count) for e in (part(inserter, (x, 1), Direction.NORTH), part(kit.chest, (x, 2)))]
    return Draft(
        Layout(tuple(entities)),
        inputs=tuple(Port(item=flow.item, x=-1, y=0, per_minute=flow.per_minute) for flow in flows),
        outputs=tuple(
            Port(item=flow.item, x=x, y=2, per_minute=flow.per_minute and flow.per_minute / count)
            for flow in flows
            for x in range(count)
        ),
    )
