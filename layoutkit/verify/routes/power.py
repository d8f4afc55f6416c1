"""Follows the wires of the power nets, and of the poles that feed new pumps."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence

import networkx as nx

from layoutkit.game.names import resolve_pole
from layoutkit.model.geometry import Tile
from layoutkit.model.layout import Entity, Layout
from layoutkit.model.verdict import Finding
from layoutkit.verify.routes.scene import RouteScene, fault


def power_faults(scene: RouteScene, *, wired: bool) -> Iterator[Finding]:
    """Unless the new poles come `wired`, they are taken to be built by hand, and so to join all in their reach."""
    game, problem = scene.game, scene.problem
    pumps = [entity for entity in scene.new.entities if entity.name in game.pumps]
    laid = {(entity.x, entity.y): entity for entity in scene.new.entities if entity.name in game.poles}
    if not (laid or pumps or any(net.is_power for net in problem.nets)):
        return
    poles = [entity for entity in scene.after.layout.entities if entity.name in game.poles]
    networks = list(nx.connected_components(_wiring(scene, poles, wired)))
    # Where any pole stands on the map, a network has power only by way of one.
    standing = {(p.x, p.y) for p in poles if (p.x, p.y) not in laid and _on_map(scene, p)}
    serving: set[Tile] = set()

    def networks_at(entity: Entity) -> set[int]:
        over = {(p.x, p.y) for p in poles if (p == entity if entity.name in game.poles else _covers(scene, p, entity))}
        return {n for n, own in enumerate(networks) if own & over and (not standing or own - laid.keys())}

    for number, (net, name) in enumerate(zip(problem.nets, problem.net_names, strict=True)):
        if net.is_power:
            wanted = (scene.on(t) if t in scene.before.at else Entity("", *t) for t in (end.tile for end in net.tiles))
            if shared := set.intersection(*map(networks_at, wanted)):
                scene.claims.owned[number] = []
                serving.update(*(networks[n] for n in shared))
            else:
                yield fault(
                    "power", net.tiles[0].tile, f"Net {name} does not have all its tiles on one powered network."
                )
    for pump in pumps if poles else ():
        serving.update(*(networks[n] for n in networks_at(pump)))
        if not networks_at(pump):
            yield fault("power", (pump.x, pump.y), "This pump has no power.")
    kinds = {resolve_pole(game, net.pole or problem.pole) for net in problem.nets if net.tiles}
    for tile, pole in laid.items():
        if pole.name not in kinds:
            yield fault("power", tile, f"No net asks for a {pole.name}.")
    scene.claims.poles |= serving


def _wiring(scene: RouteScene, poles: Sequence[Entity], wired: bool) -> nx.Graph:
    """Poles of one blueprint have only its wires. Any other two in reach have joined as the later was built."""
    sources = [scene.drawn, *[scene.new] * wired]
    origin = {(e.x, e.y): number for number, layout in enumerate(sources) for e in layout.entities}
    drawn = {wire for layout in sources for wire in _copper(layout)}
    reach = {(pole.x, pole.y): scene.game.poles[pole.name].wire_reach for pole in poles}
    cell, graph = max(reach.values(), default=1), nx.empty_graph(reach)
    near: dict[Tile, list[Entity]] = defaultdict(list)
    for pole in poles:
        a, (column, row) = (pole.x, pole.y), (math.floor(value / cell) for value in pole.centre)
        for other in (each for dx in (-1, 0, 1) for dy in (-1, 0, 1) for each in near[column + dx, row + dy]):
            b = other.x, other.y
            joins = origin.get(a, a) != origin.get(b, b) or frozenset((a, b)) in drawn
            if joins and math.dist(pole.centre, other.centre) <= min(reach[a], reach[b]):
                graph.add_edge(a, b)
        near[column, row].append(pole)
    return graph


def _copper(layout: Layout) -> Iterator[frozenset[Tile]]:
    for wire in (wire for wire in layout.wires if wire.colour == "copper"):
        yield frozenset((layout.entities[end].x, layout.entities[end].y) for end in (wire.a, wire.b))


def _covers(scene: RouteScene, pole: Entity, entity: Entity) -> bool:
    (x, y), (other_x, other_y), reach = pole.centre, entity.centre, scene.game.poles[pole.name].supply_distance
    return abs(x - other_x) < reach + entity.width / 2 and abs(y - other_y) < reach + entity.height / 2


def _on_map(scene: RouteScene, pole: Entity) -> bool:
    left, top, right, bottom = scene.problem.bounds
    return left <= pole.x <= right and top <= pole.y <= bottom
