"""Follows a belt net from its sources to its sinks, lane by lane."""

from collections.abc import Iterable, Iterator

import networkx as nx

from layoutkit.game.names import resolve_belt
from layoutkit.model.geometry import Tile
from layoutkit.model.quantity import figure
from layoutkit.model.routing import DEFAULT_BELT, TAP_REACH, End
from layoutkit.model.verdict import Finding
from layoutkit.verify.routes.scene import RouteScene, fault
from layoutkit.verify.topology.belts import LEFT, RIGHT, TILE
from layoutkit.verify.topology.grid import ahead

_Lane = tuple[Tile, int]


class _BrokenError(Exception):
    """Has the tile, and what the net does wrong there."""


def belt_faults(scene: RouteScene, number: int) -> Iterator[Finding]:
    try:
        _BeltNet(scene, number).judge()
    except _BrokenError as error:
        yield fault("belt", error.args[0], f"Net {scene.problem.net_names[number]} {error.args[1]}.")


class _BeltNet:
    def __init__(self, scene: RouteScene, number: int) -> None:
        self._scene, self._number, self._net, self._belts = scene, number, scene.problem.nets[number], scene.after.belts
        self._stops = {self._tile_of(end, starts=False): end for end in self._net.targets}
        self._taps: dict[Tile, Tile] = {}  # the replaced belt, by the other half of its splitter

    def judge(self) -> None:
        scene, claims = self._scene, self._scene.claims
        firsts = {self._first(end): end for end in dict.fromkeys(self._net.sources)}
        tiles = self._reached(firsts)
        if shared := claims.belts.intersection(tiles):
            raise _BrokenError(min(shared), "runs into another net")
        props = [prop for tile in tiles for prop in self._props(tile, tiles, firsts.get(tile))]
        for tile in (*tiles, *props):
            self._require_tier(tile)
        for tile in tiles:
            self._require_onward(tile)
        graph = nx.DiGraph(edge for tile in tiles for edge in self._lane_edges(tile, tiles))
        for first, source in firsts.items():
            self._require_delivery(graph, first, source, tiles)
        self._require_rate(graph, firsts)
        claims.owned[self._number] = [*tiles, *props, *self._taps.values()]
        claims.belts.update(tiles)
        claims.firsts |= firsts.keys()
        claims.ends |= {*firsts, *self._stops} - self._taps.keys()
        claims.joined |= {tile for tile in self._stops if not scene.is_new(tile)}
        for half, replaced in self._taps.items():
            claims.taps[replaced] = _distance(replaced, firsts[half].tile)

    def _first(self, source: End) -> Tile:
        if source.port == "tap":
            return self._tap(source)
        tile, belts = self._tile_of(source, starts=True), self._belts
        if tile not in belts.pieces or not self._scene.is_new(tile) or tile in self._scene.claims.firsts:
            raise _BrokenError(tile, "has no first piece")
        if source.direction not in (None, belts.pieces[tile].direction) or belts.pieces[tile].kind == "exit":
            raise _BrokenError(tile, "starts with a piece that faces the wrong way")
        if source.port == "belt" and tile not in belts.feeders:
            raise _BrokenError(tile, "is not fed as asked")
        return tile

    def _tap(self, source: End) -> Tile:
        """Of the splitters in that belt, the nearest that leads to this net's sinks."""
        scene, options = self._scene, []
        for replaced in scene.removed.keys() & _same_load(scene, source.tile):
            half = next(tile for tile in scene.on(replaced).tiles() if tile != replaced)
            taken = replaced in scene.claims.taps or half in self._taps or half in scene.removed
            if not taken and _distance(replaced, source.tile) <= TAP_REACH:
                links = map(self._belts.links.get, reached := self._reached([half]))
                if not self._stops.keys().isdisjoint([*reached, *(link.target for link in links if link)]):
                    options.append((_distance(replaced, source.tile), half, replaced))
        if not options:
            raise _BrokenError(
                source.tile, f"has no splitter in this belt within {TAP_REACH} tiles that leads to its end"
            )
        _, half, self._taps[min(options)[1]] = min(options)
        return half

    def _reached(self, firsts: Iterable[Tile]) -> dict[Tile, None]:
        """The new pieces downstream, without the halves that stand for replaced belts."""
        found = dict.fromkeys(waiting := list(firsts))
        while waiting:
            tile = waiting.pop()
            link = self._belts.links.get(tile)
            for onto in (*self._belts.splitters.get(self._belts.pieces[tile].entity, ()), *(link[:1] if link else ())):
                if onto not in found and self._scene.is_new(onto) and onto not in self._scene.removed:
                    found[onto] = None
                    waiting.append(onto)
        return found

    def _props(self, tile: Tile, tiles: dict[Tile, None], source: End | None) -> Iterator[Tile]:
        """Checks what feeds a tile. Gives the empty belt behind it, if one stands there to keep it from curving."""
        belts, feeders = self._belts, self._belts.feeders.get(tile, [])
        sideways = any(belts.links[feeder].kind == "side" for feeder in feeders)
        if source and (sideways or (source.port != "drop" and any(map(self._scene.is_new, feeders)))):
            raise _BrokenError(tile, "is not fed as asked")
        for feeder in feeders:
            if None in belts.links[feeder].lanes:
                raise _BrokenError(tile, "side-loads a tunnel's end, which blocks one lane")
            if feeder in tiles or (source and source.port != "tap" and not self._scene.is_new(feeder)):
                continue
            is_prop = sideways and belts.links[feeder].kind == "straight" and belts.pieces[feeder].kind == "belt"
            if not is_prop or feeder in belts.feeders or not self._scene.is_new(feeder):
                raise _BrokenError(tile, "is fed by a belt that is not its own")
            yield feeder

    def _require_tier(self, tile: Tile) -> None:
        scene, net, entity = self._scene, self._net, self._scene.on(tile)
        speed = scene.game.belts[entity.name].speed
        tier = scene.game.belts[resolve_belt(scene.game, net.belt or scene.problem.belt or DEFAULT_BELT)]
        if entity.filters or entity.input_priority or (entity.output_priority and tile not in self._taps):
            raise _BrokenError(tile, "has a splitter with a filter or a priority")
        if tile in self._taps:
            if speed < scene.game.belts[scene.removed[self._taps[tile]].name].speed:
                raise _BrokenError(tile, "slows the belt that it taps")
        elif (net.belt or not net.rate) and speed != tier.speed:
            raise _BrokenError(tile, f"should be built of {tier.name}")
        elif scene.problem.belt and speed > tier.speed:
            raise _BrokenError(tile, f"should be built of nothing faster than {tier.name}")

    def _require_onward(self, tile: Tile) -> None:
        belts, piece, link = self._belts, self._belts.pieces[tile], self._belts.links.get(tile)
        leaves = link is not None and (not self._scene.is_new(link.target) or link.target in self._scene.removed)
        target = self._stops.get(link.target if link and leaves else tile)
        if target and (target.direction not in (None, piece.direction) or (piece.kind == "entrance" and not link)):
            raise _BrokenError(tile, "stops with a piece that faces the wrong way")
        runs_past = link and target and target.port != "pickup"
        is_spare = any(half in belts.links for half in belts.splitters.get(piece.entity, ()))
        if link and leaves:
            curves = belts.pieces[link.target].inner is not None
            join = "side-load" if link.kind == "side" else "curve" if curves else "extend"
            if not target or target.port != "belt" or target.join not in (None, join) or None in link.lanes:
                raise _BrokenError(link.target, "feeds a foreign belt in a way that was not asked for")
        elif runs_past or not (link or target or is_spare):
            raise _BrokenError(tile, "stops short of its end, or runs past it")

    def _lane_edges(self, tile: Tile, tiles: dict[Tile, None]) -> Iterator[tuple[object, object, dict[str, float]]]:
        """From each lane of a tile, by way of its exit, to where it lands."""
        piece, link = self._belts.pieces[tile], self._belts.links.get(tile)
        rate = {"capacity": self._lane_rate(tile)}
        for lane in (LEFT, RIGHT):
            for half in self._belts.splitters.get(piece.entity, (tile,)):
                if half in tiles:
                    yield (tile, lane), ("exit", half, lane), {}
            if link and (landing := link.lanes[lane]):
                yield ("exit", tile, lane), (link.target, landing.lane), rate

    def _lane_rate(self, tile: Tile) -> float:
        return self._belts.pieces[tile].speed * 3600 / (TILE / 4)  # items lie a quarter of a tile apart

    def _fed_lanes(self, first: Tile, source: End) -> list[_Lane]:
        after, index = self._scene.after, self._scene.after.at.get(source.tile, -1)
        drop = after.inserters[index].drop if index in after.inserters else after.drill_outputs.get(index)
        dropped = drop.lane if drop and source.port == "drop" else None
        return [(first, lane) for lane in (LEFT, RIGHT) if dropped in (None, lane)]

    def _require_delivery(self, graph: nx.DiGraph, first: Tile, source: End, tiles: dict[Tile, None]) -> None:
        """Both lanes arrive, unless one is named, or a rate says how much must."""
        net, fed = self._net, self._fed_lanes(first, source)
        reached = set(fed).union(*(nx.descendants(graph, lane) for lane in fed))
        for stop in self._stops:
            lanes = [lane for lane in (LEFT, RIGHT) if (stop, lane) in reached]
            if not lanes:
                raise _BrokenError(stop, "stops short of its end, or runs past it")
            if net.lane and lanes != [RIGHT if net.lane == "right" else LEFT]:
                raise _BrokenError(stop, f"does not arrive on the {net.lane} lane alone")
            lasts = [stop] if stop in tiles else [tile for tile in self._belts.feeders[stop] if tile in tiles]
            kept = {lane for tile in lasts for lane in (LEFT, RIGHT) if (tile, lane) in reached}
            if not net.lane and not net.rate and len(kept) < len(fed):
                raise _BrokenError(stop, "side-loads a belt, so only one lane arrives")

    def _require_rate(self, graph: nx.DiGraph, firsts: dict[Tile, End]) -> None:
        if not self._net.rate:
            return
        for first, source in firsts.items():
            standing = [tile for tile in self._belts.feeders.get(first, ()) if not self._scene.is_new(tile)]
            rate = self._tapped_rate(first) if first in self._taps else min(map(self._lane_rate, (first, *standing)))
            graph.add_edges_from((("source", lane) for lane in self._fed_lanes(first, source)), capacity=rate)
        for stop in self._stops:
            graph.add_edges_from((((stop, lane), "sink") for lane in (LEFT, RIGHT)), capacity=self._lane_rate(stop))
        if (most := nx.maximum_flow_value(graph, "source", "sink")) < self._net.rate * (1 - 1e-9):
            raise _BrokenError(next(iter(firsts)), f"carries {figure(most)} a minute, not {figure(self._net.rate)}")

    def _tapped_rate(self, half: Tile) -> float:
        """What a lane of the branch is sure of, when the standing belt is full and wants all that it can get."""
        scene, replaced = self._scene, self._taps[half]
        side, halves = scene.on(half).output_priority, self._belts.splitters[scene.after.at[half]]
        share = 0.5 if side is None else float(halves[side == "right"] == half)
        return share * scene.game.belts[scene.removed[replaced].name].lane_per_minute

    def _tile_of(self, end: End, starts: bool) -> Tile:
        before = self._scene.before
        index = before.at.get(end.tile, -1)
        if end.port == "belt" and starts and end.tile in before.belts.pieces:
            return ahead(end.tile, before.belts.pieces[end.tile].direction)
        if end.port in ("pickup", "drop") and index in before.inserters:
            return before.inserters[index].drop.tile if end.port == "drop" else before.inserters[index].pickup.tile
        return before.drill_outputs[index].tile if end.port == "drop" and index in before.drill_outputs else end.tile


def _same_load(scene: RouteScene, named: Tile) -> set[Tile]:
    """The standing belts near a tile with no splitter, side-load or drop between them and it."""
    before, belts = scene.before, scene.before.belts
    drops = {ends.drop.tile for ends in before.inserters.values()} | {
        drop.tile for drop in before.drill_outputs.values()
    }
    graph = nx.empty_graph([named])
    for tile, link in belts.links.items():
        alone = belts.feeders[link.target] == [tile] and link.kind != "side" and link.target not in drops
        if alone and all(belts.pieces[end].kind != "splitter" or end == named for end in (tile, link.target)):
            graph.add_edge(tile, link.target)
    return set(nx.node_connected_component(graph, named))


def _distance(a: Tile, b: Tile) -> int:
    return abs(a[0] - b[0]) + abs(a[1] - b[1])
