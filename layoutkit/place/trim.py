"""A line takes at least one tile between a port and a row. Where a whole edge holds no more than that, it can go."""

from dataclasses import replace

from layoutkit.game.pack import Game
from layoutkit.model.factory import Draft, Port
from layoutkit.model.geometry import Direction, Tile
from layoutkit.model.layout import Entity

_MARKER_RANGE = 5


def trimmed(draft: Draft, game: Game) -> Draft:
    for side in Direction:
        while smaller := _without_edge(draft, game, side):
            draft = smaller
    return draft


def _without_edge(draft: Draft, game: Game, side: Direction) -> Draft | None:
    layout, axis = draft.layout, 1 - side % 2
    edge = layout.bounds[(1, 2, 3, 0)[side]]
    at = {tile: entity for entity in layout.entities for tile in entity.tiles()}
    ports = {(port.x, port.y) for port in (*draft.inputs, *draft.outputs) if (port.x, port.y)[axis] == edge}
    going = [entity for tile, entity in at.items() if tile[axis] == edge]
    if not all(entity.marker or _can_move_in(entity, at, ports, side, game) for entity in going):
        return None

    def moved(port: Port) -> Port:
        x, y = side.opposite.ahead((port.x, port.y)) if (port.x, port.y) in ports else (port.x, port.y)
        return port.model_copy(update={"x": x, "y": y})

    draft, (left, top, right, bottom) = (
        replace(draft, inputs=tuple(map(moved, draft.inputs)), outputs=tuple(map(moved, draft.outputs))),
        layout.bounds,
    )
    entities: list[Entity | None] = []
    for entity in layout.entities:
        if entity not in going:
            entities.append(entity)
        elif entity.marker:
            own = (port for port in (*draft.inputs, *draft.outputs) if port.item == entity.marker[0])
            port = min(own, key=lambda port: abs(port.x - entity.x) + abs(port.y - entity.y))
            spots = [
                (abs(x - port.x) + abs(y - port.y), x, y)
                for x in range(max(port.x - _MARKER_RANGE, left), min(port.x + _MARKER_RANGE, right) + 1)
                for y in range(max(port.y - _MARKER_RANGE, top), min(port.y + _MARKER_RANGE, bottom) + 1)
                if (x, y) not in at
                if (x, y)[axis] != edge
            ]
            if not spots:
                return None
            _, x, y = min(spots)
            at[x, y] = replace(entity, x=x, y=y)
            entities.append(at[x, y])
        else:
            entities.append(None)
    return replace(draft, layout=layout.keeping(entities))


def _can_move_in(entity: Entity, at: dict[Tile, Entity], ports: set[Tile], side: Direction, game: Game) -> bool:
    """Whether it is a port that nothing uses but the like piece behind it."""
    tile = entity.x, entity.y
    inner = at.get(side.opposite.ahead(tile))
    if tile not in ports or inner is None or (inner.name, inner.direction) != (entity.name, entity.direction):
        return False
    beside = [at.get(side.turned(turn).ahead(tile, reach)) for turn in (1, 2, 3) for reach in (1, 2)]
    return not any(other and other.name in game.inserters for other in beside) and (
        entity.name in game.belts or not any(other and not other.marker for other in (beside[0], beside[4]))
    )
