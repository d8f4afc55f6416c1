"""A standing base as a factory that can be run: what feeds it, where its products end, and what powers it."""

from collections.abc import Iterator, Mapping, Set
from dataclasses import dataclass, replace

from layoutkit.game.pack import Game
from layoutkit.model.control import Control
from layoutkit.model.factory import Charge, Factory, Port
from layoutkit.model.geometry import Rect, Tile
from layoutkit.model.layout import Entity, Layout, Side
from layoutkit.model.site import Patch, Site
from layoutkit.verify.faults.words import middle
from layoutkit.verify.flow.network import Network
from layoutkit.verify.flow.spread import Spread, reached, spread_forwards, spread_items
from layoutkit.verify.infer.clues import Clues
from layoutkit.verify.infer.complete import likely_research, loop_starter, network_of, with_inputs
from layoutkit.verify.infer.ends import fluid_inputs, outputs
from layoutkit.verify.infer.solids import infer_solids, only_carries
from layoutkit.verify.infer.sources import UnfedSource, full_chests, likeliest, open_starts
from layoutkit.verify.topology.grid import ahead

_LANES: tuple[Side, Side] = ("left", "right")


@dataclass(frozen=True, slots=True)
class RunningBase:
    """The `factory` has no blueprint. Its inputs are assumed, and its site's power is steam if that is simulated."""

    layout: Layout
    factory: Factory
    spread: Spread
    mains: tuple[Entity, ...]  # the poles that are likeliest to have power

    def carried(self, tile: Tile) -> list[Set[str]]:
        """On the left and the right lane of a belt, or in a pipe."""
        return [self.spread.present[node] for node in self.spread.network.nodes_at(tile, leaving=True)]


def read_base(
    layout: Layout, game: Game, stated: Factory, drawn: Set[str], given: Set[str], control: Control
) -> RunningBase:
    """Entities' `carries` are believed. A new factory will take the items that are `drawn`, and add those `given`."""
    assert stated.site
    layout = replace(layout, icons=tuple(sorted({item for entity in layout.entities for item in entity.carries})))
    ground = _ground(layout, game, stated, stated.site, control)
    factory = stated.model_copy(update={"site": ground, "research": stated.research or likely_research(layout, game)})
    network = network_of(layout, game, factory, control)
    inputs = tuple(port for port in _inputs(network, control) if port.item not in given - drawn)
    factory = factory.model_copy(update={"inputs": inputs})
    network = network_of(layout, game, factory, control)
    ends = _outputs(spread_items(network, factory), ground.area)
    # A tank or an open pipe fills up, and then leaves the fluid to others.
    kept = tuple(port for port in ends if not (game.items[port.item].fluid and port.item in drawn))
    factory = factory.model_copy(update={"outputs": kept})
    spread = spread_items(network, factory)
    mains, is_simulated = _power(spread)
    site = ground.model_copy(update={"power": "steam" if is_simulated else "external"})
    factory = factory.model_copy(update={"site": site, "starter": (*_fuel(spread), *loop_starter(spread, factory))})
    return RunningBase(layout, factory, spread, mains)


def _ground(layout: Layout, game: Game, stated: Factory, site: Site, control: Control) -> Site:
    """With water before each pump, and ore under the drills where the site leaves that open."""
    drills = [entity for entity in layout.entities if entity.name in game.drills]
    patches = list(site.resources)
    if drills and not patches:
        guessed = with_inputs(layout, game, stated.model_copy(update={"site": None}), control)[0].site
        patches = list(guessed.resources) if guessed else []
    blind = {layout.entities[i] for i in network_of(layout, game, stated, control).topology.deposits} ^ set(drills)
    sources = {resource.products[0].item: name for name, resource in game.resources.items() if resource.products}
    # Of patches on one tile, the last counts.
    patches += [
        Patch(name=sources[item], tiles=(middle(drill),))
        for drill in drills
        for item in drill.carries[:1]
        if drill in blind and item in sources
    ]
    pumps = (e for e in layout.entities if e.name in game.pumps and game.pumps[e.name].type == "offshore-pump")
    water = (*site.water, *(ahead((pump.x, pump.y), pump.direction) * 2 for pump in pumps))
    return site.model_copy(update={"resources": tuple(patches), "water": water, "blueprint": None, "existing": ()})


def _inputs(network: Network, control: Control) -> Iterator[Port]:
    """First for what is known to be on a line that no machine fills, and then for what the machines lack."""
    noted = list(dict.fromkeys(_noted_inputs(network)))
    yield from noted
    signs: dict[Tile, set[str]] = {}
    for port in noted:
        signs.setdefault((port.x, port.y), set()).add(port.item)
    clues, fed = Clues(network.topology, signs), {node for port in noted for node in network.port_nodes(port)}
    solids = [] if only_carries(network) else infer_solids(network, clues, set(), control).inputs
    present = spread_forwards(network, [(node, {port.item}) for port in noted for node in network.port_nodes(port)])
    for port in (*solids, *(end.port for end in fluid_inputs(network, clues))):
        # A line that has the item already gets no more of it: that would prove a supply which is not there.
        line = (node for node in reached(network, network.port_nodes(port)) if node not in network.accepts)
        if fed.isdisjoint(network.port_nodes(port)) and not any(port.item in present[node] for node in line):
            yield port


def _noted_inputs(network: Network) -> Iterator[Port]:
    """A tile may show only some of what passes it, so all that is noted downstream of the same starts is pooled."""
    starts = [*open_starts(network, Clues(network.topology)), *full_chests(network)]
    makers, pools = {worker.outlet for worker in network.workers.values()}, dict[tuple[UnfedSource, ...], list[str]]()
    for nodes, items in _notes(network).items():
        if not makers.isdisjoint(behind := reached(network, nodes, backwards=True)):
            continue
        if network.is_pipeline(nodes[0]):
            x, y = min(tile for tile in network.topology.at if network.nodes_at(tile) == nodes)
            yield Port(item=items[0], x=x, y=y)
            continue
        own = [start for start in starts if start.node in behind]
        pools.setdefault(tuple(own), []).extend(items)
    fed: dict[UnfedSource, str] = {}
    for pool in sorted(pools, key=len):
        lacking = [item for item in dict.fromkeys(pools[pool]) if item not in map(fed.get, pool)]
        unfed = [start for start in pool if start not in fed and lacking]
        for start in [start for start in unfed if start.lane is None] or likeliest(unfed):
            (x, y), lane = start.tile, _LANES[start.lane] if len(lacking) > 1 and start.lane is not None else None
            fed[start] = lacking[lane == "right"]
            yield Port(item=fed[start], x=x, y=y, lane=lane)


def _notes(network: Network) -> dict[tuple[int, ...], list[str]]:
    notes: dict[tuple[int, ...], list[str]] = {}
    for entity in network.topology.layout.entities:
        items = [item for item in entity.carries if item in network.topology.game.items]
        if items and (nodes := network.nodes_at((entity.x, entity.y), leaving=True)):
            notes.setdefault(nodes, []).extend(items)
    return notes


def _outputs(spread: Spread, area: Rect) -> list[Port]:
    """Ends that no machine's needs explain, the last chests, and belts that leave the area."""
    network, clues = spread.network, Clues(spread.network.topology)
    belts = network.topology.belts
    ends = [end.port for everything in (False, True) for end in outputs(spread, clues, everything) if not end.midway]
    emptied = {inserter.pickup.tile for inserter in network.topology.inserters.values()}
    ends = [port for port in ends if (port.x, port.y) not in emptied]  # such a belt leads to its inserter
    places = [
        tile for tile, node in network.stores.items() if tile in network.topology.at and not network.leaving[node]
    ]
    for tile, piece in belts.pieces.items():
        x, y = ahead(tile, piece.direction)
        if tile not in belts.links and not (area[0] <= x <= area[2] and area[1] <= y <= area[3]):
            places.append(tile)
    for x, y in places:
        items = set[str]().union(*(spread.present[node] for node in network.nodes_at((x, y), leaving=True)))
        ends += [Port(item=item, x=x, y=y) for item in sorted(items)]
    return list({(port.item, port.x, port.y): port for port in ends}.values())


def _fuel(spread: Spread) -> Iterator[Charge]:
    """The base is running, so what keeps its own fuel coming has some."""
    network, game = spread.network, spread.network.topology.game
    entities, fuels = network.topology.layout.entities, list[str]()
    for index, worker in network.workers.items():
        arriving = sorted(worker.duties.fuels.keys() & spread.present[worker.intake])
        fuels += arriving
        if arriving and entities[index].name not in game.machines:
            x, y = entities[index].x, entities[index].y
            yield Charge(item=arriving[0], amount=game.items[arriving[0]].stack_size, x=x, y=y)
    for entity in (entities[index] for index in network.topology.inserters if fuels):
        if game.inserters[entity.name].energy.source == "burner":
            yield Charge(item=fuels[0], amount=1, x=entity.x, y=entity.y)


def _power(spread: Spread) -> tuple[tuple[Entity, ...], bool]:
    """The poles to join, and whether all the power comes from engines whose boilers get fuel by themselves."""
    network, game = spread.network, spread.network.topology.game
    power, entities = network.topology.power, network.topology.layout.entities
    steamed = _steamed(spread)
    fuelled = [i for i in power.generators if i in network.workers and network.workers[i].intake in steamed]
    on: Mapping[int, list[int]] = power.networks_of
    live, driven = (
        {number for index in group for number in on.get(index, ())} for group in (fuelled, power.generators)
    )
    chosen = live or driven or range(len(power.networks))
    working = [index for index in on if entities[index].name not in game.others]
    is_simulated = bool(live) and all(entities[index].name in game.generators for index in power.generators)
    return (
        tuple(entities[pole] for number in sorted(chosen) for pole in power.networks[number]),
        is_simulated and all(live.intersection(on[index]) for index in working),
    )


def _steamed(spread: Spread) -> set[int]:
    """The nodes downstream of the boilers that get water and fuel."""
    network, entities = spread.network, spread.network.topology.layout.entities
    outlets = [
        worker.outlet
        for index, worker in network.workers.items()
        if entities[index].name in network.topology.game.boilers
        and not spread.present[worker.intake].isdisjoint(worker.duties.fuels)
        and all(job.needs.keys() <= spread.present[worker.intake] for job in worker.duties.jobs)
    ]
    return reached(network, outlets)
