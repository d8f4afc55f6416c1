"""The judge of routes: whether new belts and pipes solve a routing problem, and what they cost.

It is told nothing but the pieces, and follows them as the game would.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any, Protocol, runtime_checkable

from layoutkit.blueprint.read import read_blueprint
from layoutkit.game.load import load_game
from layoutkit.game.names import match_name, resolve_belt
from layoutkit.game.pack import Game
from layoutkit.model.errors import InputError
from layoutkit.model.geometry import Tile
from layoutkit.model.layout import Entity, Layout
from layoutkit.model.routing import CLEARABLE, WALL, End, Net, RoutingProblem
from layoutkit.model.routing_input import ProblemSource, read_problem
from layoutkit.model.value import Value
from layoutkit.model.verdict import Finding
from layoutkit.verify.topology.grid import ahead
from layoutkit.verify.topology.read import Topology, read_topology

_PIECES = ("transport-belt", "underground-belt", "pipe", "pipe-to-ground")
_Member = tuple[int, int | None]  # a pipe or tank, or one fluid box of something else


@runtime_checkable
class _Built(Protocol):
    """A routing result or a layout."""

    @property
    def entities(self) -> Sequence[Entity]: ...


class RouteVerdict(Value):
    faults: tuple[Finding, ...] = ()
    cost: float | None = None  # only of routes without faults

    @property
    def ok(self) -> bool:
        return not self.faults


def check_routes(problem: ProblemSource, pieces: _Built | str | Iterable[Entity], **changes: Any) -> RouteVerdict:
    """Judge new pieces: a router's result, a blueprint string in map coordinates, or entities in any order.

    The problem and the keywords that override its fields are as for `route_nets`.
    """
    problem = read_problem(problem, **changes)
    game = load_game(problem.game)
    new = _entities_of(pieces, game)
    judge = _Judge(problem, game, new)
    faults = tuple(judge.misplaced()) or (*judge.broken_nets(), *judge.disturbances(), *judge.tunnel_faults())
    return RouteVerdict(faults=faults, cost=None if faults else judge.cost())


def _entities_of(pieces: object, game: Game) -> tuple[Entity, ...]:
    if isinstance(pieces, str):
        return read_blueprint(pieces, game).entities
    if isinstance(pieces, _Built):
        return tuple(pieces.entities)
    found = tuple(pieces) if isinstance(pieces, Iterable) else (pieces,)
    if not all(isinstance(piece, Entity) for piece in found):
        raise InputError("The routes cannot be read. Give a routing result, a blueprint string or a list of entities.")
    return found


def _fault(kind: str, tile: Tile, message: str) -> Finding:
    return Finding(kind=kind, x=tile[0], y=tile[1], message=message)


def _as_built(entity: Entity, game: Game) -> Entity:
    kind = game.entities.get(match_name(entity.name, game.entities) or "")
    if kind is None:
        return entity
    width, height = (kind.width, kind.height)[:: -1 if entity.direction % 2 else 1]
    return replace(entity, name=kind.name, width=width, height=height)


def _members(topology: Topology, segment: int) -> set[_Member]:
    found, entities = topology.fluids.segments[segment], topology.layout.entities
    pipes = {(index, None) for index in found.entities if entities[index].name in topology.game.pipes}
    return {*pipes, *((port.entity, port.box) for port in found.ports)}


class _Judge:
    def __init__(self, problem: RoutingProblem, game: Game, new: Sequence[Entity]) -> None:
        old = read_blueprint(problem.blueprint, game).entities if problem.blueprint else ()
        old += tuple(_as_built(entity, game) for entity in (*problem.existing, *problem.planned))
        self._problem, self._game, self._new, self._first_new = problem, game, new, len(old)
        self._before = read_topology(Layout(old), game)
        self._trees = set(problem.clearable)
        self._owned: dict[int, list[Tile]] = {}  # the tiles of each net that is whole
        self._ends: set[Tile] = set()
        self._firsts: set[Tile] = set()
        self._joined: set[Tile] = set()

    @cached_property
    def _after(self) -> Topology:
        return read_topology(Layout((*self._before.layout.entities, *self._new)), self._game)

    def misplaced(self) -> Iterator[Finding]:
        left, top, right, bottom = self._problem.bounds
        taken = set(self._before.at)
        for entity in self._new:
            x, y = tile = entity.x, entity.y
            kind = self._game.entities.get(entity.name)
            if kind is None or kind.type not in _PIECES:
                yield _fault("piece", tile, f"A route is made of belts, pipes and their tunnels, not {entity.name}.")
            elif not (left <= x <= right and top <= y <= bottom):
                yield _fault("outside", tile, "This piece is outside the map.")
            elif self._cell(tile) == WALL or any(a <= x <= c and b <= y <= d for a, b, c, d in self._problem.avoid):
                yield _fault("blocked", tile, "This piece stands on a blocked tile.")
            elif self._is_tree(tile) and not self._problem.clear:
                yield _fault("blocked", tile, "This piece stands on a tree or rock that may not be cleared.")
            elif tile in taken:
                yield _fault("overlap", tile, "This piece stands on another.")
            taken.add(tile)

    def broken_nets(self) -> Iterator[Finding]:
        segments: dict[int, list[int]] = defaultdict(list)
        for number, (net, name) in enumerate(zip(self._problem.nets, self._problem.net_names, strict=True)):
            if net.source and net.target:
                if fault := self._follow_belt(number, net, net.source, net.target):
                    yield _fault("belt", fault[0], f"Net {name} {fault[1]}.")
            elif shared := set.intersection(*(self._segments_at(end, net) for end in net.tiles)):
                segments[max(shared, key=lambda segment: len(self._new_pipes(segment)))].append(number)
            else:
                yield _fault("pipe", net.tiles[0].tile, f"Net {name} does not join all its ends with plain pipes.")
        for segment, numbers in segments.items():
            yield from self._mixing(segment, numbers)
        if len(self._owned) == len(self._problem.nets):
            strays = {(e.x, e.y) for e in self._new}.difference(*self._owned.values())
            yield from (_fault("stray", tile, "This piece belongs to no net.") for tile in sorted(strays))

    def disturbances(self) -> Iterator[Finding]:
        before, after = self._before, self._after
        for tile, piece in before.belts.pieces.items():
            link = after.belts.links.get(tile)
            if link != before.belts.links.get(tile) and not (link and link.target in self._firsts):
                yield _fault("foreign-belt", tile, "This foreign belt no longer hands its items on as it did.")
            elif before.belts.partners.get(tile) != after.belts.partners.get(tile):
                yield _fault("foreign-tunnel", tile, "This foreign tunnel has another partner now.")
            elif piece != after.belts.pieces[tile] and tile not in self._joined:
                yield _fault("foreign-belt", tile, "This foreign belt is bent or straightened.")
        for index, entity in enumerate(before.layout.entities):
            if before.fluids.partners.get(index) != after.fluids.partners.get(index):
                yield _fault("foreign-tunnel", (entity.x, entity.y), "This foreign tunnel has another partner now.")
        working = {end.tile for inserter in before.inserters.values() for end in inserter} | {
            c.tile for c in before.drill_outputs.values()
        }
        for tile in sorted(working.intersection((e.x, e.y) for e in self._new) - self._ends):
            yield _fault("working-tile", tile, "An inserter or a drill works on this tile.")

    def tunnel_faults(self) -> Iterator[Finding]:
        problem, spans = self._problem, self._spans
        for entity in self._new:
            tile, is_belt = (entity.x, entity.y), entity.name in self._game.belts
            longest = problem.max_tunnel if is_belt else problem.max_pipe_tunnel
            if self._is_tunnel(entity) and tile not in spans:
                yield _fault("tunnel", tile, "This tunnel end has no partner.")
            elif longest is not None and spans.get(tile, 0) > longest:
                yield _fault("tunnel", tile, f"This tunnel is longer than the {longest} tiles allowed.")
        limits = [(list(spans), problem.max_undergrounds)]
        limits += [(tiles, problem.nets[number].max_undergrounds) for number, tiles in self._owned.items()]
        for tiles, most in limits:
            ends = [tile for tile in tiles if tile in spans]
            if most is not None and len(ends) > 2 * most:
                yield _fault("tunnel", ends[0], f"{len(ends) // 2} tunnels are more than the {most} allowed.")

    def cost(self) -> float:
        costs, pieces, total = self._problem.costs, self._after.belts.pieces, 0.0
        for entity in self._new:
            tile = entity.x, entity.y
            if tile in self._spans:
                total += (costs.piece * (self._spans[tile] + 1) + costs.underground) / 2
            else:
                total += costs.piece + (costs.curve if tile in pieces and pieces[tile].inner is not None else 0)
            total += costs.clear * self._is_tree(tile)
            total += costs.beside_belt * any(ahead(tile, side) in self._before.belts.pieces for side in range(4))
        return round(total, 2)

    @cached_property
    def _spans(self) -> dict[Tile, int]:
        """How far each new tunnel end is from its partner."""
        entities, pairs = self._after.layout.entities, list(self._after.belts.partners.items())
        pairs += [
            ((entities[a].x, entities[a].y), (entities[b].x, entities[b].y))
            for a, b in self._after.fluids.partners.items()
        ]
        return {a: abs(a[0] - b[0]) + abs(a[1] - b[1]) for a, b in pairs if self._is_new(a)}

    def _follow_belt(self, number: int, net: Net, source: End, target: End) -> tuple[Tile, str] | None:
        """Gives where and how the belt goes wrong, if it does."""
        belts, tier = self._after.belts, self._game.belts[resolve_belt(self._game, net.belt or self._problem.belt)]
        tile, stop = self._tile_of(source, starts=True), self._tile_of(target, starts=False)
        if tile not in belts.pieces or not self._is_new(tile) or tile in self._firsts:
            return tile, "has no first piece"
        feeders = belts.feeders.get(tile, [])
        if source.direction not in (None, belts.pieces[tile].direction) or belts.pieces[tile].kind == "exit":
            return tile, "starts with a piece that faces the wrong way"
        if any(self._is_new(f) or belts.links[f].kind == "side" for f in feeders) or (
            source.port == "belt" and not feeders
        ):
            return tile, "is not fed as asked"
        tiles = [tile]
        while True:
            link = belts.links.get(tile)
            if self._after.layout.entities[self._after.at[tile]].name not in (tier.name, tier.underground):
                return tile, f"should be built of {tier.name}"
            if link is None or not self._is_new(link.target):
                break
            if link.kind == "side" or belts.feeders[link.target] != [tile] or link.target == tiles[0]:
                return link.target, "side-loads a belt, or is side-loaded"
            tiles.append(tile := link.target)
        if target.direction not in (None, belts.pieces[tile].direction) or belts.pieces[tile].kind == "entrance":
            return tile, "stops with a piece that faces the wrong way"
        if (link and link.target if target.port == "belt" else tile) != stop:
            return tile, "stops short of its end, or runs past it"
        if link:
            curves = belts.pieces[link.target].inner is not None
            join = "side-load" if link.kind == "side" else "curve" if curves else "extend"
            if target.port != "belt" or target.join not in (None, join) or None in link.lanes:
                return link.target, "feeds a foreign belt in a way that was not asked for"
            self._joined.add(link.target)
        self._owned[number] = tiles
        self._firsts.add(tiles[0])
        self._ends |= {tiles[0], stop}
        return None

    def _tile_of(self, end: End, starts: bool) -> Tile:
        before = self._before
        index = before.at.get(end.tile, -1)
        if end.port == "belt" and starts and end.tile in before.belts.pieces:
            return ahead(end.tile, before.belts.pieces[end.tile].direction)
        if end.port in ("pickup", "drop") and index in before.inserters:
            return before.inserters[index].drop.tile if end.port == "drop" else before.inserters[index].pickup.tile
        return before.drill_outputs[index].tile if end.port == "drop" and index in before.drill_outputs else end.tile

    def _segments_at(self, end: End, net: Net) -> set[int]:
        fluids, index = self._after.fluids, self._after.at.get(end.tile, -1)
        if end.port == "tile":
            self._ends.add(end.tile)
            if index < self._first_new or self._is_tunnel(self._after.layout.entities[index]):
                return set()
        if index in fluids.segment_of:
            return {fluids.segment_of[index]}
        ports = fluids.ports.get(index, ())
        return {port.segment for port in ports if port.segment is not None and port.fluid in (None, self._fluid(net))}

    def _mixing(self, segment: int, numbers: Sequence[int]) -> Iterator[Finding]:
        nets, entities = [self._problem.nets[number] for number in numbers], self._after.layout.entities
        found = self._after.fluids.segments[segment]
        fluids = {self._fluid(net) for net in nets} | {port.fluid for port in found.ports if port.fluid}
        fluids |= {entities[i].carries[0] for i in found.entities if i < self._first_new and entities[i].carries}
        if len(fluids) > 1:
            yield _fault(
                "mixed-fluids", nets[0].tiles[0].tile, f"One pipeline would hold {' and '.join(sorted(fluids))}."
            )
        invited = {member for net in nets for end in net.tiles for member in self._invited(end)}
        for index in sorted(
            {index for index, _ in _members(self._after, segment) - invited if index < self._first_new}
        ):
            yield _fault("foreign-pipe", (entities[index].x, entities[index].y), "A new pipe joins this, unasked.")
        self._owned |= dict.fromkeys(numbers, self._new_pipes(segment))

    def _invited(self, end: End) -> set[_Member]:
        """What an end may join: the entity that it names or those beside its tile, and all that is piped to them."""
        before, members = self._before, set[_Member]()
        tiles = [end.tile] if end.port == "fluid" else [ahead(end.tile, side) for side in range(4)]
        for index in (before.at[tile] for tile in tiles if tile in before.at):
            ports = before.fluids.ports.get(index, ())
            members |= {(index, port.box) for port in ports}
            for segment in (before.fluids.segment_of.get(index), *(port.segment for port in ports)):
                members |= set() if segment is None else _members(before, segment)
        return members

    def _new_pipes(self, segment: int) -> list[Tile]:
        entities = self._after.layout.entities
        return [
            (entities[i].x, entities[i].y)
            for i in self._after.fluids.segments[segment].entities
            if i >= self._first_new
        ]

    def _fluid(self, net: Net) -> str:
        return match_name(net.item, self._game.items) or net.item

    def _is_new(self, tile: Tile) -> bool:
        return self._after.at.get(tile, -1) >= self._first_new

    def _is_tunnel(self, entity: Entity) -> bool:
        return self._game.entities[entity.name].type in ("underground-belt", "pipe-to-ground")

    def _cell(self, tile: Tile) -> str:
        left, top = self._problem.origin
        return self._problem.grid[tile[1] - top][tile[0] - left] if self._problem.grid else ""

    def _is_tree(self, tile: Tile) -> bool:
        return tile in self._trees or self._cell(tile) == CLEARABLE
