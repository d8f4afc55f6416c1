"""The places where solids could come from, pooled where their lanes run together."""

from collections.abc import Iterator, Sequence, Set
from dataclasses import dataclass, field
from typing import NamedTuple

from networkx.utils import UnionFind

from layoutkit.model.geometry import Tile
from layoutkit.verify.flow.network import Network
from layoutkit.verify.flow.spread import reached
from layoutkit.verify.infer.clues import Clues


class UnfedSource(NamedTuple):
    """A lane that nothing feeds, or a chest that nothing fills."""

    node: int
    tile: Tile
    lane: int | None
    inside: bool  # not open to the outside
    spare: bool = False  # a belt that is side-loaded, or the idle half of a splitter


@dataclass(slots=True)
class Pool:
    nodes: list[int] = field(default_factory=list)
    starts: list[UnfedSource] = field(default_factory=list)
    makers: list[int] = field(default_factory=list)  # furnaces and drills

    @property
    def best_starts(self) -> list[UnfedSource]:
        return likeliest(self.starts)


def likeliest(starts: Sequence[UnfedSource]) -> list[UnfedSource]:
    best = min(((start.spare, start.inside) for start in starts), default=None)
    return [start for start in starts if (start.spare, start.inside) == best]


def open_starts(network: Network, clues: Clues) -> Iterator[UnfedSource]:
    topology = network.topology
    loaded = {
        end.tile
        for end in (*topology.drill_outputs.values(), *(inserter.drop for inserter in topology.inserters.values()))
    }
    for tile, piece in topology.belts.pieces.items():
        feeders = topology.belts.feeders.get(tile, ())
        if any(topology.belts.links[feeder].kind != "side" for feeder in feeders):
            continue
        behind = piece.direction + 2
        signed = clues.has_room(tile, behind) and bool(clues.signed(tile))
        outside = signed or (clues.depth(tile, behind) == 0 and tile not in loaded)
        sides = (behind, behind + 1, behind + 3) if piece.kind == "belt" else (behind,)
        could = piece.kind == "exit" or any(clues.has_room(tile, side) for side in sides)
        if outside or (could and not feeders and tile not in loaded):
            spare = any(half in topology.belts.feeders for half in topology.belts.splitters.get(piece.entity, (tile,)))
            yield from (
                UnfedSource(node, tile, lane, not outside, spare) for lane, node in enumerate(network.runs.into[tile])
            )


def full_chests(network: Network) -> list[UnfedSource]:
    """Robots, trains or the player fill these. Where only items are moved, what inserters fill is a way out."""
    topology = network.topology
    holders = ((tile, node, topology.at[tile]) for tile, node in network.stores.items() if tile in topology.at)
    return [
        UnfedSource(node, tile, None, False)
        for tile, node, index in holders
        if network.leaving[node]
        and (not network.entering[node] or (index in topology.outside.givers and network.workers))
    ]


def pooled(network: Network, starts: Sequence[UnfedSource], makers: Set[int]) -> list[Pool]:
    groups = UnionFind()
    sources = {start.node for start in starts} | {network.workers[index].outlet for index in makers}
    loaded = {worker.outlet for worker in network.workers.values()}
    live = reached(network, sources | loaded)  # a lane that nothing can reach ties nothing together
    for arc in (arc for arc in network.arcs if arc.tail in live):
        sorted_out = arc.only is not None or (arc.barred and arc.mover is None)
        if not sorted_out and network.is_lane(arc.head) and (network.is_lane(arc.tail) or arc.tail in sources):
            groups.union(arc.tail, arc.head)
    pools: dict[int, Pool] = {}
    for start in starts:
        pools.setdefault(groups[start.node], Pool()).starts.append(start)
    for index in sorted(makers):
        pools.setdefault(groups[network.workers[index].outlet], Pool()).makers.append(index)
    for node in range(len(network.runs.starts)):
        if pool := pools.get(groups[node]):
            pool.nodes.append(node)
    return list(pools.values())
