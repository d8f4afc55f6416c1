"""Where fluids come in, and where products leave."""

from collections.abc import Iterator, Sequence, Set
from typing import NamedTuple

from layoutkit.model.factory import Port
from layoutkit.model.geometry import Tile
from layoutkit.verify.flow.network import Network, Worker
from layoutkit.verify.flow.spread import Spread, reached, spread_backwards, spread_forwards
from layoutkit.verify.infer.clues import Clues


class OpenEnd(NamedTuple):
    port: Port
    inside: bool  # not open to the outside
    meant: bool = False  # at the edge and signed, so an output even where machines take the item too
    midway: bool = False  # a chest that inserters also take from


def fluid_inputs(network: Network, clues: Clues) -> Iterator[OpenEnd]:
    """Each pipeline that machines draw on and nothing fills, or the one furthest up the pumps that feed it."""
    present = spread_forwards(network, ())
    segments = {network.segment_node(number) for number in range(len(network.topology.fluids.segments))}
    wanted = {
        (arc.tail, fluid)
        for worker in network.workers.values()
        for arc in (network.arcs[number] for number in network.entering[worker.intake])
        for job in worker.duties.jobs
        for fluid in job.needs
        if arc.tail in segments and fluid not in present[worker.intake] and (arc.only is None or fluid in arc.only)
    }
    tops = {(top, fluid) for node, fluid in wanted for top in reached(network, [node], backwards=True) & segments}
    for node, fluid in sorted(tops):
        if not network.entering[node]:
            yield from _pipe_end(network, clues, node, fluid)


def _pipe_end(network: Network, clues: Clues, node: int, fluid: str) -> Iterator[OpenEnd]:
    """The likeliest place to join a pipeline: by a sign, at a lone pipe-to-ground, or nearest to the outside."""
    topology = network.topology
    segment = topology.fluids.segments[node - network.segment_node(0)]
    ranked = []
    for index in filter(topology.fluids.segment_of.__contains__, segment.entities):
        entity = topology.layout.entities[index]
        tile, kind = (entity.x, entity.y), topology.game.pipes[entity.name]
        sides: Sequence[int] = range(4)
        if kind.max_distance:
            sides = (
                (entity.direction,) if index in topology.fluids.partners else (entity.direction, entity.direction + 2)
            )
        depth = min(clues.depth(tile, side) for side in sides) - (entity.width - 1)
        lone = bool(kind.max_distance) and index not in topology.fluids.partners and depth < kind.max_distance
        signed = fluid in clues.signed(tile)
        ranked.append((not signed, max(0, depth), not lone, tile))
    if ranked:
        unsigned, depth, _, (x, y) = min(ranked)
        yield OpenEnd(Port(item=fluid, x=x, y=y), unsigned and depth > 0, not unsigned and depth == 0)


def outputs(spread: Spread, clues: Clues, everything: bool) -> list[OpenEnd]:
    """The ends that products reach when no machine takes them. With `everything`, what is fed in may leave too."""
    network, present = spread.network, spread.present
    takers = [(worker.intake, _used_up(spread, worker)) for worker in network.workers.values()]
    origins = list(spread.inlets) if everything else [worker.outlet for worker in network.workers.values()]
    made = set[str]().union(*(present[node] for node in origins))
    ends = list(_possible_ends(spread, clues, made))
    found = [end for end in ends if end.meant]
    # To make an item, send it out and bring it in too is a broken line, unless robots carry it between chests.
    fed = {item for inlets in spread.inlets.values() for item, _ in inlets}
    ends = [end for end in ends if everything or end.port.item not in fed or (end.port.x, end.port.y) in network.stores]
    passes = [[end for end in ends if end.inside == inside and not end.midway] for inside in (False, True)]
    for candidates in (*passes, [end for end in ends if end.midway]):
        useful = spread_backwards(network, present, [n for end in found for n in _nodes(network, end)], takers)
        stuck = {node: present[node] - useful[node] for node in origins if present[node] - useful[node]}
        items, behind = set[str]().union(*stuck.values()), reached(network, stuck)
        found += [
            end
            for end in candidates
            if end.port.item in items
            and any(node in behind and end.port.item not in useful[node] for node in _nodes(network, end))
        ]
    # If machines take everything, as where coal drills fuel themselves, the chests get what is left over.
    chests = [end for end in ends if (end.port.x, end.port.y) in network.stores and not end.midway]
    return found or ([] if made & network.counted_in_place else chests)


def _used_up(spread: Spread, worker: Worker) -> Set[str]:
    """A machine that breeds an item is no way out for it."""
    items, jobs = spread.network.topology.game.items, () if worker.duties.chooses else worker.duties.jobs
    bred = {item for job in jobs for item in job.needs if job.gains(item) and not items[item].fluid}
    return spread.present[worker.intake] - bred


def _nodes(network: Network, end: OpenEnd) -> tuple[int, ...]:
    return network.port_nodes(end.port, leaving=True)


def _possible_ends(spread: Spread, clues: Clues, made: Set[str]) -> Iterator[OpenEnd]:
    network, topology, present = spread.network, spread.network.topology, spread.present
    for tile, piece in topology.belts.pieces.items():
        if tile not in topology.belts.links and (piece.kind == "entrance" or clues.has_room(tile, piece.direction)):
            spare = any(half in topology.belts.links for half in topology.belts.splitters.get(piece.entity, ()))
            edge, signed = not spare and clues.depth(tile, piece.direction) == 0, clues.signed(tile)
            left, right = (present[node] & made for node in network.runs.out_of[tile])
            for item in sorted(left | right):
                port = _belt_port(item, tile, item in left, item in right)
                yield OpenEnd(port, not (edge or signed), edge and item in signed)
    for (x, y), node in network.stores.items():
        index, outside = topology.at.get((x, y)), topology.outside
        if index is not None and (index in outside.takers or index not in outside.sealed):
            for item in sorted(present[node] & made - {item for item, _ in spread.inlets.get(node, ())}):
                yield OpenEnd(Port(item=item, x=x, y=y), False, midway=bool(network.leaving[node]))
    for number in range(len(topology.fluids.segments)):
        node = network.segment_node(number)
        if all(network.arcs[arc].mover is None for arc in network.leaving[node]):
            yield from (end for fluid in sorted(present[node] & made) for end in _pipe_end(network, clues, node, fluid))


def _belt_port(item: str, tile: Tile, left: bool, right: bool) -> Port:
    return Port(item=item, x=tile[0], y=tile[1], lane=None if left and right else "left" if left else "right")
