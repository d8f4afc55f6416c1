"""How far the parts outside the model reach into a network: what they may supply, take away or sort."""

from collections.abc import Iterable, Iterator, Mapping, Set
from dataclasses import dataclass, field

from layoutkit.blueprint.unmodelled import OPEN_FILTERS, OPEN_RATES, SWITCHES
from layoutkit.model.geometry import Tile
from layoutkit.verify.flow.network import Network
from layoutkit.verify.topology.grid import ahead

_PHASES = (False, True)  # solids, fluids
_LONGEST_REACH = 3  # of an inserter that a mod adds or adjusts

ByPhase = Mapping[bool, Set[int]]


@dataclass(frozen=True, slots=True)
class Unknowns:
    """Sets of nodes. Those by phase are looked up with whether the item is a fluid."""

    sources: Set[int]  # where something of unknown kind or amount comes in
    fed: ByPhase  # what those reach
    emptied: ByPhase  # from where things can reach an unknown taker
    served: Set[int]  # what robots, trains or rockets can bring solids to
    cleared: Set[int]  # from where they can take solids away
    switched: Set[int]  # what lies behind a circuit that chooses when things pass
    tiles: Set[Tile]  # where an unknown entity may stand or reach


@dataclass(slots=True)
class _Ends:
    sources: dict[bool, set[int]] = field(default_factory=lambda: {False: set(), True: set()})
    sinks: dict[bool, set[int]] = field(default_factory=lambda: {False: set(), True: set()})

    def add(self, fluid: bool, sources: Iterable[int] = (), sinks: Iterable[int] = ()) -> None:
        self.sources[fluid].update(sources)
        self.sinks[fluid].update(sinks)


def find_unknowns(network: Network, *, loose_cargo: bool) -> Unknowns:
    """With `loose_cargo`, whatever reaches a silo may be meant for a rocket that a player or a platform calls."""
    topology, entities = network.topology, network.topology.layout.entities
    outside, ends, tiles = topology.outside, _Ends(), set(_reach_of_movers(network))
    ends.add(False, network.sealed_outlets.values(), _stores(network, outside.sealed))
    _add_neighbours(network, ends, tiles, _PHASES)
    machines = (entities[index] for index in outside.sealed if entities[index].name in topology.game.machines)
    _add_neighbours(network, ends, {ahead(t, side) for e in machines for t in e.tiles() for side in range(4)}, [True])
    _add_fluid_boxes(network, ends)
    for tail, head in _passages(
        network, {i for i, e in enumerate(entities) if OPEN_FILTERS.intersection(e.unmodelled)}
    ):
        ends.add(network.is_pipeline(head), [head], [tail])
    for index, worker in network.workers.items():
        if any(OPEN_RATES.intersection(entities[i].unmodelled) for i in (index, *topology.beacons.get(index, ()))):
            ends.add(False, [worker.outlet])
    switches = {
        index
        for index, entity in enumerate(entities)
        if SWITCHES.intersection(entity.unmodelled) or (entity.condition and not topology.reads_only_tanks(index))
    }
    silos = [
        worker.intake
        for index, worker in network.workers.items()
        if loose_cargo and topology.game.entities[entities[index].name].type == "rocket-silo"
    ]
    heads = [head for _, head in _passages(network, switches)]
    return Unknowns(
        sources=ends.sources[False] | ends.sources[True],
        fed={fluid: _follow(network, ends.sources[fluid], fluid) for fluid in _PHASES},
        emptied={fluid: _follow(network, ends.sinks[fluid], fluid, backwards=True) for fluid in _PHASES},
        served=_follow(network, _stores(network, outside.givers), False),
        cleared=_follow(network, [*_stores(network, outside.takers), *silos], False, backwards=True),
        switched=_follow(network, heads, False) | _follow(network, heads, True),
        tiles=tiles,
    )


def downstream(network: Network, nodes: Iterable[int], *, backwards: bool = False) -> set[int]:
    """The nodes that depend on `nodes`, through machines too; or, `backwards`, those that they depend on."""
    pairs = ((worker.intake, worker.outlet) for worker in network.workers.values())
    return _closure(network, nodes, {b: a for a, b in pairs} if backwards else dict(pairs), None, backwards)


def _follow(network: Network, nodes: Iterable[int], fluid: bool, *, backwards: bool = False) -> set[int]:
    """Along pipes, or along belts and inserters. What a furnace gives is as open as what it gets."""
    furnaces = {w.intake: w.outlet for w in network.workers.values() if w.duties.chooses and not backwards}
    return _closure(network, nodes, furnaces, fluid, backwards)


def _closure(
    network: Network, nodes: Iterable[int], through: Mapping[int, int], fluid: bool | None, backwards: bool
) -> set[int]:
    seen = set(nodes)
    pending = list(seen)
    while pending:
        node = pending.pop()
        arcs = (network.arcs[number] for number in (network.entering if backwards else network.leaving)[node])
        others = {
            arc.tail if backwards else arc.head
            for arc in arcs
            if fluid in (None, network.is_pipeline(arc.tail) or network.is_pipeline(arc.head))
        }
        new = (others | {through.get(node, node)}) - seen
        seen |= new
        pending += new
    return seen


def _stores(network: Network, holders: Iterable[int]) -> list[int]:
    return [node for index in holders for node in network.store_of(index)]


def _reach_of_movers(network: Network) -> Iterator[Tile]:
    """Anything of one tile may be a long-handed inserter, and one that is called an inserter may reach further."""
    topology = network.topology
    for tile in topology.outside.covered:
        yield from (ahead(tile, side) for side in range(4))
    for index in topology.outside.movers:
        entity = topology.layout.entities[index]
        small = entity.width * entity.height == 1 and entity.name not in topology.game.entities
        reach = _LONGEST_REACH if "inserter" in entity.name else 1 + small
        yield from (ahead(t, side, n) for t in entity.tiles() for side in range(4) for n in range(reach + 1))


def _add_neighbours(network: Network, ends: _Ends, tiles: Set[Tile], phases: Iterable[bool]) -> None:
    topology = network.topology
    for fluid in phases:
        for tile in tiles:
            # Fluid may pass through a boiler or an engine, and on along its pipeline.
            ports = topology.fluids.ports.get(topology.at.get(tile, -1), ()) if fluid else ()
            piped = [network.segment_node(p.segment) for p in ports if p.tile == tile and p.segment is not None]
            ends.add(fluid, piped, piped)
            if worker := network.workers.get(topology.at.get(tile, -1)):
                if not fluid or ports:
                    ends.add(fluid, [worker.intake], [worker.outlet])
            else:
                nodes = {*network.nodes_at(tile), *network.nodes_at(tile, leaving=True)}
                nodes = {node for node in nodes if network.is_pipeline(node) == fluid}
                ends.add(fluid, nodes, nodes)


def _add_fluid_boxes(network: Network, ends: _Ends) -> None:
    """Fusion reactors and generators, valves and turrets have known ports, but do no known work."""
    topology = network.topology
    for index, ports in topology.fluids.ports.items():
        kind = topology.game.others.get(topology.layout.entities[index].name)
        for port in ports if kind else ():
            if kind and port.segment is not None:
                node, role = network.segment_node(port.segment), kind.fluid_boxes[port.box].role
                ends.add(True, [node] * (role != "input"), [node] * (role != "output"))


def _passages(network: Network, entities: Set[int]) -> Iterator[tuple[int, int]]:
    """From node to node, through these inserters, pumps, splitters and belts."""
    yield from ((arc.tail, arc.head) for arc in (network.arcs if entities else ()) if arc.mover in entities)
    for index in entities:
        for tile in network.topology.layout.entities[index].tiles():
            if tile in network.runs.into:
                yield from zip(network.runs.into[tile], network.runs.out_of[tile], strict=True)
