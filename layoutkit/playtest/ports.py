"""Where the mod feeds and drains a factory."""

import math
from collections import Counter
from collections.abc import Iterator
from typing import Any

from layoutkit.game.pack import Game
from layoutkit.model.errors import InputError
from layoutkit.model.factory import Charge, Factory, Port
from layoutkit.model.geometry import Tile
from layoutkit.model.layout import Entity, Layout

_LANES = {"left": 1, "right": 2}
_ITEM_SPACING = 0.25  # tiles


def goods(item: str, game: Game) -> dict[str, Any]:
    """An item or a fluid as the game's API takes it."""
    if not game.items[item].fluid:
        name, _, quality = item.partition("@")
        return {"item": item, "name": name, "quality": quality or "normal"}
    heats = [
        b.temperature
        for b in game.boilers.values()
        for box in b.fluid_boxes
        if (box.role, box.filter) == ("output", item)
    ]
    return {"item": item, "name": item, "fluid": True} | ({"temperature": min(heats)} if heats else {})


class PortRig:
    """A port's belt gets one more outside it where there is room, as it would in a base. Those are its `belts`."""

    def __init__(self, factory: Factory, layout: Layout, game: Game) -> None:
        self._factory, self._layout, self._game = factory, layout, game
        self._numbers = {tile: number for number, e in enumerate(layout.entities, 1) for tile in e.tiles()}
        self._reached = Counter(tile for entity in layout.entities for tile in _tiles_served(entity, game))
        self.belts: list[Entity] = []

    def number_at(self, place: Port | Charge) -> int:
        if (place.x, place.y) not in self._numbers:
            raise InputError(f"Nothing stands at ({place.x}, {place.y}) for the {place.item}. Correct that tile.")
        return self._numbers[place.x, place.y]

    def feeds(self) -> Iterator[dict[str, Any]]:
        """Two ports that share a belt and name no lane get one each, as in the simulator."""
        lanes: dict[tuple[Tile, int], Port] = {}
        for port in sorted(self._factory.inputs, key=lambda port: port.lane is not None):
            tile = port.x, port.y
            if self._entity(port).name not in self._game.belts:
                yield goods(port.item, self._game) | {"entity": self.number_at(port)}
                continue
            own = (_LANES[port.lane],) if port.lane else (2,) if (tile, 1) in lanes else (1, 2)
            lanes |= {(tile, lane): port for lane in own}
        numbers = {tile: self._extended(port, -1) for tile, port in {t: p for (t, _), p in lanes.items()}.items()}
        for (tile, lane), port in lanes.items():
            ticks = _ITEM_SPACING / self._game.belts[self._entity(port).name].speed
            where = {"entity": numbers[tile], "lane": lane, "pack": not ticks.is_integer()}
            yield (
                goods(port.item, self._game) | where | {"pile": min(port.pile, self._game.items[port.item].stack_size)}
            )

    def drains(self) -> Iterator[dict[str, Any]]:
        drained: set[Tile] = set()
        for port in self._factory.outputs:
            if self._entity(port).name not in self._game.belts:
                yield goods(port.item, self._game) | {"entity": self.number_at(port)}
            elif (port.x, port.y) not in drained:
                drained.add((port.x, port.y))
                number = self._extended(port, 1)
                yield from ({"entity": number, "lane": lane} for lane in _LANES.values())

    def _entity(self, port: Port) -> Entity:
        return self._layout.entities[self.number_at(port) - 1]

    def _extended(self, port: Port, way: int) -> int:
        """The number of the belt to use: a new one behind the port or ahead of it, or else the port's own."""
        entity = self._entity(port)
        kind, tile = self._game.belts[entity.name], entity.direction.ahead((port.x, port.y), way)
        is_ahead, is_open = way > 0, entity.tunnel != ("input" if way > 0 else "output")
        is_free = tile not in self._numbers and self._reached[tile] == is_ahead
        if is_open and is_free and not (is_ahead and entity.direction.ahead(tile) in self._numbers):
            plain = (belt for belt in self._game.belts.values() if belt.type == "transport-belt")
            name = min(plain, key=lambda belt: abs(belt.speed - kind.speed)).name
            self.belts.append(Entity(name, *tile, direction=entity.direction))
            self._numbers[tile] = len(self._layout.entities) + len(self.belts)
            return self._numbers[tile]
        if kind.type == "splitter":
            raise InputError(f"The splitter at ({port.x}, {port.y}) is a port with no room for a belt. Make room.")
        return self.number_at(port)


def _tiles_served(entity: Entity, game: Game) -> Iterator[Tile]:
    """Those that it takes from or puts on."""
    kind = game.entities[entity.name]
    if entity.name in game.belts and entity.tunnel != "input":
        yield from map(entity.direction.ahead, entity.tiles())
    for dx, dy in filter(None, (getattr(kind, "pickup", None), getattr(kind, "drop", None))):
        for _ in range(entity.direction):
            dx, dy = -dy, dx
        yield math.floor(entity.centre[0] + dx), math.floor(entity.centre[1] + dy)
