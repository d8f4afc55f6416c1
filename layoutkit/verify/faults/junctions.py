"""Where in a mixed pipeline the pipes of two fluids touch."""

from collections import deque
from collections.abc import Iterator

from layoutkit.model.geometry import Tile
from layoutkit.verify.flow.spread import Spread
from layoutkit.verify.topology.grid import ahead
from layoutkit.verify.topology.read import Topology


def junction(spread: Spread, node: int) -> Tile:
    """The middle of the shortest way from the pipes that one fluid needs to those that another needs."""
    network, topology = spread.network, spread.network.topology
    segment = topology.fluids.segments[node - network.segment_node(0)]
    members = set(segment.entities)
    ends: dict[str, list[int]] = {}
    for port in segment.ports:
        if port.fluid and (pipe := topology.at.get(port.outside)) in members:
            ends.setdefault(port.fluid, []).append(pipe)
    for fluid, tile in spread.inlets.get(node, ()):
        ends.setdefault(fluid, []).append(topology.at[tile])
    if len(ends) < 2:
        return next((port.outside for port in segment.ports if port.fluid), network.tiles[node])
    first, second = (_needed(topology, members, pipes) for pipes in list(ends.values())[:2])
    came_from = _search(topology, members, first)
    bridge = _way_back(came_from, next((pipe for pipe in came_from if pipe in second), next(iter(second))))
    entity = topology.layout.entities[bridge[len(bridge) // 2]]
    return entity.x, entity.y


def _needed(topology: Topology, members: set[int], ends: list[int]) -> dict[int, None]:
    """The pipes on the ways between one fluid's ends."""
    came_from = _search(topology, members, {ends[0]: None})
    needed: dict[int, None] = {}
    for end in ends:
        pipe: int | None = end
        while pipe is not None and pipe not in needed:
            needed[pipe] = None
            pipe = came_from.get(pipe)
    return needed


def _search(topology: Topology, members: set[int], starts: dict[int, None]) -> dict[int, int | None]:
    came_from: dict[int, int | None] = dict(starts)
    pending = deque(starts)
    while pending:
        pipe = pending.popleft()
        for other in _neighbours(topology, pipe):
            if other in members and other not in came_from and pipe in _neighbours(topology, other):
                came_from[other] = pipe
                pending.append(other)
    return came_from


def _way_back(came_from: dict[int, int | None], pipe: int) -> list[int]:
    way = [pipe]
    while (before := came_from.get(way[-1])) is not None:
        way.append(before)
    return way


def _neighbours(topology: Topology, pipe: int) -> Iterator[int | None]:
    entity = topology.layout.entities[pipe]
    underground = topology.game.entities[entity.name].type == "pipe-to-ground"
    yield topology.fluids.partners.get(pipe)
    for tile in entity.tiles():
        yield from (topology.at.get(ahead(tile, side)) for side in ([entity.direction] if underground else range(4)))
