"""The graph that items and fluids move on. It depends on the layout alone: ports are attached to it later."""

import math
from collections.abc import Set
from dataclasses import dataclass, field
from typing import NamedTuple

from layoutkit.model.control import UNWATCHED, Control
from layoutkit.model.factory import Factory, Port
from layoutkit.model.geometry import Tile
from layoutkit.model.layout import Entity
from layoutkit.verify.flow.inserters import items_per_minute, joules_per_swing
from layoutkit.verify.flow.jobs import Duties, Job, duties_of, fuels_of
from layoutkit.verify.flow.lanes import LANES, TICKS_A_MINUTE, Runs, cut_runs
from layoutkit.verify.topology.ends import InserterEnds, ReachedTile
from layoutkit.verify.topology.piles import hand_of, pile_built
from layoutkit.verify.topology.read import Topology

_CONNECTION_PER_MINUTE = 4200 * 60  # what one fluid connection moves in practice
_NOTHING: frozenset[str] = frozenset()


class Arc(NamedTuple):
    tail: int
    head: int
    tile: Tile  # of the belt, inserter or fluid port that it stands for
    only: Set[str] | None = None
    barred: Set[str] = _NOTHING
    mover: int | None = None  # the inserter or pump whose rate it shares
    limit: float = math.inf


class Mover(NamedTuple):
    per_minute: float
    watts: float  # at that rate


class Worker(NamedTuple):
    intake: int
    outlet: int
    duties: Duties


@dataclass(slots=True)
class Network:
    """Nodes are numbered: first the runs of belt lanes, then fluid segments, then stores and workers."""

    topology: Topology
    runs: Runs
    tiles: list[Tile]  # by node
    arcs: list[Arc] = field(default_factory=list)
    leaving: list[list[int]] = field(default_factory=list)  # the arcs, by node
    entering: list[list[int]] = field(default_factory=list)
    accepts: dict[int, Set[str]] = field(default_factory=dict)  # by a worker's intake
    workers: dict[int, Worker] = field(default_factory=dict)  # by entity
    movers: dict[int, Mover] = field(default_factory=dict)  # by entity
    stores: dict[Tile, int] = field(default_factory=dict)  # chests and bare ground, by their first tile
    sealed_outlets: dict[int, int] = field(default_factory=dict)  # by entity; what it gives is not what it got
    counted_in_place: Set[str] = _NOTHING  # what needs no way out: rocket parts, research, and rockets with no pad

    def is_lane(self, node: int) -> bool:
        return node < len(self.runs.starts)

    def is_pipeline(self, node: int) -> bool:
        return 0 <= node - len(self.runs.starts) < len(self.topology.fluids.segments)

    def segment_node(self, segment: int) -> int:
        return len(self.runs.starts) + segment

    def passed(self, arc: Arc, items: Set[str]) -> Set[str]:
        """Those of `items` that can move along an arc."""
        if arc.only is not None:
            items = items & arc.only
        if arc.barred:
            items = items - arc.barred
        accepted = self.accepts.get(arc.head)
        return items if accepted is None else items & accepted

    def nodes_at(self, tile: Tile, *, leaving: bool = False) -> tuple[int, ...]:
        """Both lanes of a belt, or the segment of a pipe or tank, or a store. Empty for anything else."""
        if tile in self.runs.into:
            return (self.runs.out_of if leaving else self.runs.into)[tile]
        index = self.topology.at.get(tile)
        if index is None:
            return ()
        if index in self.topology.fluids.segment_of:
            return (self.segment_node(self.topology.fluids.segment_of[index]),)
        return self.store_of(index)

    def store_of(self, entity: int) -> tuple[int, ...]:
        """Its node, if inserters use it as a chest."""
        tile = self.first_tile(entity)
        return (self.stores[tile],) if tile in self.stores else ()

    def first_tile(self, entity: int) -> Tile:
        """Rails and wagons may lie partly under something else."""
        built = self.topology.layout.entities[entity]
        return next((tile for tile in built.tiles() if self.topology.at[tile] == entity), _corner(built))

    def port_nodes(self, port: Port, *, leaving: bool = False) -> tuple[int, ...]:
        tile = port.x, port.y
        on_pipe = self.topology.at.get(tile) in self.topology.fluids.segment_of
        if self.topology.game.items[port.item].fluid != on_pipe:
            return ()
        nodes = self.nodes_at(tile, leaving=leaving)
        return (nodes[port.lane == "right"],) if port.lane and len(nodes) == 2 else nodes

    def add_node(self, tile: Tile) -> int:
        self.tiles.append(tile)
        return len(self.tiles) - 1


def build_network(topology: Topology, factory: Factory, control: Control = UNWATCHED) -> Network:
    runs = cut_runs(topology, control)
    control.check()
    entities = topology.layout.entities
    pipes = [_corner(entities[s.entities[0]]) if s.entities else s.ports[0].tile for s in topology.fluids.segments]
    network = Network(topology, runs, [*runs.starts, *pipes])
    _add_workers(network, factory)
    control.check()
    _link_belts(network)
    _link_splitters(network)
    immovable = frozenset(name for name, item in topology.game.items.items() if item.fluid or item.stays)
    for index, inserter in topology.inserters.items():
        _link_inserter(network, index, inserter, factory, immovable)
    control.check()
    _link_drill_outputs(network)
    _link_fluids(network)
    _link_rockets(network)
    network.leaving = [[] for _ in network.tiles]
    network.entering = [[] for _ in network.tiles]
    for number, arc in enumerate(network.arcs):
        network.leaving[arc.tail].append(number)
        network.entering[arc.head].append(number)
    return network


def _corner(entity: Entity) -> Tile:
    return entity.x, entity.y


def _add_workers(network: Network, factory: Factory) -> None:
    topology, game = network.topology, network.topology.game
    working = {*game.machines, *game.drills, *game.boilers, *game.reactors, *game.generators, *game.pumps}
    for index, entity in enumerate(topology.layout.entities):
        duties = duties_of(index, topology, factory) if entity.name in working else None
        if (inserter := game.inserters.get(entity.name)) and inserter.energy.source == "burner":
            watts = joules_per_swing(inserter) * items_per_minute(inserter, 1, None) / 60
            duties = Duties((Job(entity.name, {}, {}),), watts, fuels_of(game, inserter.energy))
        if duties:
            worker = Worker(network.add_node(_corner(entity)), network.add_node(_corner(entity)), duties)
            network.workers[index] = worker
            network.accepts[worker.intake] = duties.accepted


def _link_belts(network: Network) -> None:
    runs = network.runs
    for tile, link in network.topology.belts.links.items():
        tails, heads = runs.out_of[tile], runs.into[link.target]
        if tails != heads or runs.order[link.target] < runs.order[tile]:
            for tail, landing in zip(tails, link.lanes, strict=True):
                if landing and tail != heads[landing.lane]:
                    network.arcs.append(Arc(tail, heads[landing.lane], tile))


def _link_splitters(network: Network) -> None:
    runs = network.runs
    for index, halves in network.topology.belts.splitters.items():
        splitter = network.topology.layout.entities[index]
        sorted_out = frozenset(splitter.filters)
        for side, out in zip(("left", "right"), halves, strict=True):
            only, barred = (
                (sorted_out, _NOTHING) if sorted_out and side == splitter.output_priority else (None, sorted_out)
            )
            network.arcs += [
                Arc(runs.into[half][lane], runs.out_of[out][lane], out, only, barred)
                for half in halves
                for lane in LANES
            ]


def _link_inserter(network: Network, index: int, inserter: InserterEnds, factory: Factory, immovable: Set[str]) -> None:
    topology = network.topology
    entity = topology.layout.entities[index]
    kind = topology.kind(index, topology.game.inserters)
    hand = hand_of(topology, index, factory)
    belt = topology.belts.pieces.get(inserter.drop.tile)
    per_minute = items_per_minute(kind, hand, belt.speed if belt else None, pile_built(topology, index, factory))
    network.movers[index] = Mover(per_minute, joules_per_swing(kind) * per_minute / hand / 60)

    listed = frozenset(entity.filters)
    only = listed if listed and not entity.blacklist else None
    barred = immovable | listed if entity.blacklist else immovable
    head = _drop_node(network, inserter.drop)
    for tail in _pickup_nodes(network, inserter.pickup):
        if head is not None and head != tail:
            network.arcs.append(Arc(tail, head, _corner(entity), only, barred, index))
        if index in network.workers:  # a burner inserter helps itself to fuel
            network.arcs.append(Arc(tail, network.workers[index].intake, _corner(entity)))


def _pickup_nodes(network: Network, end: ReachedTile) -> tuple[int, ...]:
    if end.lane is not None:
        return network.runs.out_of[end.tile]
    if end.entity in network.workers:
        worker = network.workers[end.entity]
        kind = network.topology.game.entities[network.topology.layout.entities[end.entity].name]
        # Labs and boilers hand on what they were given.
        return (worker.intake if kind.type in ("lab", "boiler") else worker.outlet,)
    if end.entity is not None and end.entity in network.topology.outside.sealed:
        if end.entity not in network.sealed_outlets:
            network.sealed_outlets[end.entity] = network.add_node(_corner(network.topology.layout.entities[end.entity]))
        return (network.sealed_outlets[end.entity],)
    store = _store_node(network, end)
    return () if store is None else (store,)


def _drop_node(network: Network, end: ReachedTile) -> int | None:
    if end.lane is not None:
        return network.runs.dropped_on(end.tile, end.lane, end.position)
    if end.entity in network.workers:
        return network.workers[end.entity].intake
    return _store_node(network, end)


def _store_node(network: Network, end: ReachedTile) -> int | None:
    """Bare ground holds an item too. Wagons, hubs and whatever else takes items unseen count as chests."""
    game, tile = network.topology.game, end.tile
    if end.entity is not None:
        entity = network.topology.layout.entities[end.entity]
        if not (entity.name in game.chests or network.topology.outside.holds_items(end.entity)):
            return None
        tile = network.first_tile(end.entity)
    if tile not in network.stores:
        network.stores[tile] = network.add_node(tile)
    return network.stores[tile]


def _link_drill_outputs(network: Network) -> None:
    for index, end in network.topology.drill_outputs.items():
        if index in network.workers and (head := _drop_node(network, end)) is not None:
            outlet = network.workers[index].outlet
            network.arcs.append(Arc(outlet, head, network.tiles[outlet]))


def _link_rockets(network: Network) -> None:
    """What no belt carries counts where it is made, unless a landing pad takes it."""
    staying = frozenset(name for name, item in network.topology.game.items.items() if item.stays)
    network.counted_in_place = staying
    for pad in network.workers.values():
        if rockets := staying & network.accepts[pad.intake]:
            network.counted_in_place -= rockets
            silos = (w.outlet for w in network.workers.values() if any(rockets & j.gives.keys() for j in w.duties.jobs))
            network.arcs += [Arc(silo, pad.intake, network.tiles[silo], rockets) for silo in silos]


def _link_fluids(network: Network) -> None:
    topology = network.topology
    for index, ports in topology.fluids.ports.items():
        joined = [(port, network.segment_node(port.segment)) for port in ports if port.segment is not None]
        entity = topology.layout.entities[index]
        if worker := network.workers.get(index):
            for port, node in joined:
                ends = (node, worker.intake) if port.flow == "input" else (worker.outlet, node)
                only = frozenset([port.fluid]) if port.fluid else None
                network.arcs.append(Arc(*ends, port.tile, only, limit=_CONNECTION_PER_MINUTE))
        elif (pump := topology.game.pumps.get(entity.name)) and len(joined) == 2:
            network.movers[index] = Mover(pump.per_tick * TICKS_A_MINUTE, pump.energy.watts)
            nodes = {port.flow: node for port, node in joined}
            if nodes["input"] != nodes["output"]:
                network.arcs.append(Arc(nodes["input"], nodes["output"], _corner(entity), mover=index))
