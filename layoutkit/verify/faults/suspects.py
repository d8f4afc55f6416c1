"""Small slips that a layout might hold, each with the one edit that would undo it."""

from collections.abc import Container, Iterator
from dataclasses import replace
from itertools import chain
from typing import NamedTuple

from layoutkit.model.geometry import Direction, Rect, Tile
from layoutkit.model.layout import Entity, Layout
from layoutkit.verify.flow.spread import Spread
from layoutkit.verify.topology.belts import Piece
from layoutkit.verify.topology.grid import ahead, point_of, tile_of
from layoutkit.verify.topology.read import Topology

GLARING, ODD, POSSIBLE = range(3)


class Suspect(NamedTuple):
    oddness: int
    kind: str
    tile: Tile
    message: str
    replaces: int | None  # the place of an entity, or None to add one
    entity: Entity
    partner: Tile | None = None  # the far end of a tunnel

    def applied(self, layout: Layout) -> Layout:
        entities = list(layout.entities)
        if self.replaces is None:
            entities.append(self.entity)
        else:
            entities[self.replaces] = self.entity
        return replace(layout, entities=tuple(entities))


def way(direction: int) -> str:
    return Direction(direction % 4).name.lower()


def belt_suspects(topology: Topology) -> Iterator[Suspect]:
    belts, bounds = topology.belts, topology.layout.bounds
    bare = {
        end.tile: None
        for end in chain(topology.drill_outputs.values(), *topology.inserters.values())
        if end.entity is None
    }
    for tile, piece in belts.pieces.items():
        link = belts.links.get(tile)
        if piece.kind in ("entrance", "exit") and tile not in belts.partners:
            yield from _lone_tunnel_end(topology, piece, bare, bounds)
        if piece.kind == "belt":
            yield from _turned_belt(topology, piece)
        if piece.kind != "entrance" and link is None:
            yield from _gap(topology, piece)
    for tile in bare:
        yield from _missing_first_belt(topology, tile)


def _takes_from(topology: Topology, tile: Tile, direction: int) -> Piece | None:
    """The piece that a belt on `tile` would hand on to."""
    target = topology.belts.pieces.get(ahead(tile, direction))
    if target is None or (target.direction - direction) % 4 == 2:
        return None
    return None if target.kind == ("exit" if target.direction == direction else "splitter") else target


def _is_unfed(topology: Topology, piece: Piece) -> bool:
    return all(topology.belts.links[tile].kind == "side" for tile in topology.belts.feeders.get(piece.tile, ()))


def _turned_belt(topology: Topology, piece: Piece) -> Iterator[Suspect]:
    belts, entity = topology.belts, topology.layout.entities[piece.entity]
    link, facing = belts.links.get(piece.tile), belts.pieces.get(ahead(piece.tile, piece.direction))
    head_on = facing is not None and facing.direction == piece.direction.opposite and facing.kind != "entrance"
    side_loads = link is not None and link.kind == "side"
    loose = link is None or side_loads or _is_unfed(topology, piece)
    for direction in (piece.direction.turned(turn) for turn in (2, 1, 3)):
        target = _takes_from(topology, piece.tile, direction)
        mends = target is not None and _is_unfed(topology, target)
        if not (mends or loose):
            continue
        kind, cause = "belt-direction", "This belt points the wrong way, and breaks its line."
        if head_on:
            kind, cause = "head-to-head", "This belt runs head to head with the next, so nothing passes."
        elif side_loads:
            kind, cause = "side-load", "This belt side-loads the line beside it by accident."
        oddness = GLARING if mends and (link is None or side_loads) else ODD if mends or head_on else POSSIBLE
        message = f"{cause} Turn it to run {way(direction)}."
        yield Suspect(oddness, kind, piece.tile, message, piece.entity, replace(entity, direction=direction))


def _surface_belt(topology: Topology, piece: Piece) -> str:
    belts = topology.game.belts
    speed = belts[topology.layout.entities[piece.entity].name].speed
    plain = [belt for belt in belts.values() if belt.type == "transport-belt"]
    return min(plain, key=lambda belt: abs(belt.speed - speed)).name


def _new_belt(topology: Topology, oddness: int, tile: Tile, direction: Direction, like: Piece) -> Suspect:
    name = _surface_belt(topology, like)
    message = f"A belt is missing here. Add a {name} that runs {way(direction)}."
    return Suspect(oddness, "belt-gap", tile, message, None, Entity(name, *tile, direction=direction))


def _gap(topology: Topology, piece: Piece) -> Iterator[Suspect]:
    tile = ahead(piece.tile, piece.direction)
    if tile in topology.at:
        return
    for direction in (piece.direction.turned(turn) for turn in (0, 1, 3)):
        if target := _takes_from(topology, tile, direction):
            yield _new_belt(topology, GLARING if _is_unfed(topology, target) else POSSIBLE, tile, direction, piece)


def _missing_first_belt(topology: Topology, tile: Tile) -> Iterator[Suspect]:
    """An inserter or a drill reaches for bare ground where a line might have begun or ended."""
    for direction in Direction:
        if (target := _takes_from(topology, tile, direction)) and _is_unfed(topology, target):
            yield _new_belt(topology, ODD, tile, direction, target)
        before = topology.belts.pieces.get(ahead(tile, direction.opposite))
        if before and before.direction == direction and before.kind != "entrance":
            yield from (_new_belt(topology, ODD, tile, direction.turned(turn), before) for turn in (0, 1, 3))


def _lone_tunnel_end(topology: Topology, piece: Piece, bare: Container[Tile], bounds: Rect) -> Iterator[Suspect]:
    """`bare` are the empty tiles that inserters and drills reach for."""
    entity = topology.layout.entities[piece.entity]
    is_entrance = piece.kind == "entrance"
    along = piece.direction if is_entrance else piece.direction.opposite
    missing = "exit" if is_entrance else "entrance"
    lone = f"This underground {piece.kind} has no {missing}."
    partner = replace(entity, tunnel="output" if is_entrance else "input")
    reach = topology.game.belts[entity.name].max_distance
    (left, top, right, bottom), (x, y) = bounds, ahead(piece.tile, along, reach)
    # Its other end may lie in the next blueprint, and an exit that is fed from the side filters a lane.
    may_be_meant = not (left <= x <= right and top <= y <= bottom) or (
        not is_entrance and piece.tile in topology.belts.feeders
    )
    for distance in range(1, reach + 1):
        tile = ahead(piece.tile, along, distance)
        other = topology.belts.pieces.get(tile)
        fitted = replace(partner, x=tile[0], y=tile[1])
        if tile not in topology.at:
            near = tile in bare or ahead(tile, along) in topology.belts.pieces
            oddness = GLARING if near and (not may_be_meant or _continues(topology, fitted)) else ODD
            yield Suspect(oddness, "unpaired-tunnel", piece.tile, f"{lone} Add one at {tile}.", None, fitted)
        elif other and other.kind in ("entrance", "exit") and tile not in topology.belts.partners:
            remedy = f"Make it the {missing} of a {entity.name} that runs {way(piece.direction)}."
            message = f"This end does not pair with the one at {piece.tile}. {remedy}"
            oddness = GLARING if not may_be_meant or _continues(topology, fitted) else ODD
            yield Suspect(oddness, "unpaired-tunnel", tile, message, other.entity, fitted, piece.tile)


def _continues(topology: Topology, end: Entity) -> bool:
    """Whether a tunnel end would join a line of belts that is broken off there."""
    belts, tile = topology.belts, (end.x, end.y)
    if end.tunnel == "output":
        target = _takes_from(topology, tile, end.direction)
        return target is not None and target.kind == "belt" and _is_unfed(topology, target)
    before = belts.pieces.get(ahead(tile, end.direction.opposite))
    return before is not None and before.direction == end.direction and before.kind != "entrance"


def inserter_suspects(spread: Spread) -> Iterator[Suspect]:
    topology = spread.network.topology
    idle = spread.idle_inserters()
    # One that has nothing before it may only be waiting for a line that is broken elsewhere.
    offered = {arc.mover for arc in spread.network.arcs if spread.present[arc.tail]}
    for index in topology.inserters:
        entity = topology.layout.entities[index]
        if entity.unmodelled:
            continue  # a circuit or a filter that we cannot follow may give it its purpose
        kind = topology.game.inserters[entity.name]
        for turn in (2, 1, 3) if index in idle else (2,):
            turned = replace(entity, direction=entity.direction.turned(turn))
            if all(tile_of(point_of(turned, offset)) in topology.at for offset in (kind.pickup, kind.drop)):
                cause = "is the wrong way round" if turn == 2 else "faces the wrong way"
                message = f"This {entity.name} {cause}. Turn it to take from the {way(turned.direction)}."
                oddness = POSSIBLE if index not in idle else GLARING if turn == 2 and index in offered else ODD
                yield Suspect(oddness, "inserter-direction", (entity.x, entity.y), message, index, turned)
