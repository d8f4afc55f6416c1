"""The standing belts and pipes that an item could be drawn from."""

from layoutkit.model.geometry import Tile
from layoutkit.verify.base.reading import RunningBase
from layoutkit.verify.flow.spread import reached


def supply_lines(base: RunningBase, item: str) -> list[list[Tile]]:
    """The tiles of each stretch that carries the item alone, the most promising first.

    Best is where the most machines' product has gathered, on its way to a store and to no other machine.
    """
    network, spread = base.spread.network, base.spread
    topology, entities = network.topology, base.layout.entities
    pipes = [(entities[index].x, entities[index].y) for index in topology.fluids.segment_of]
    stretches: dict[tuple[int, ...], list[Tile]] = {}
    for tile in pipes if topology.game.items[item].fluid else topology.belts.pieces:
        if set[str]().union(*base.carried(tile)) == {item}:
            stretches.setdefault(network.nodes_at(tile, leaving=True), []).append(tile)
    seen = {tile for e in entities if set(e.carries) - {item} for tile in e.tiles()}  # with something else on it
    stretches = {nodes: tiles for nodes, tiles in stretches.items() if seen.isdisjoint(tiles)}
    makers = {worker.outlet for worker in network.workers.values()}
    users = {worker.intake for worker in network.workers.values()}

    def rank(nodes: tuple[int, ...]) -> tuple[int, bool, int]:
        behind, ahead = reached(network, nodes, backwards=True), reached(network, nodes)
        return -len(behind & makers), ahead.isdisjoint(spread.drains), len(ahead & users)

    return [stretches[nodes] for nodes in sorted(stretches, key=rank)]
