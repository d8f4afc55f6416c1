"""Fills in whatever a factory leaves unsaid: inputs, outputs, the ground under drills, research and a starter."""

from collections.abc import Iterable, Iterator, Mapping, Set
from dataclasses import dataclass, replace

from layoutkit.game.pack import Game
from layoutkit.game.prototypes import Resource
from layoutkit.model.control import Control
from layoutkit.model.factory import Charge, Factory, Port, Research
from layoutkit.model.geometry import Tile
from layoutkit.model.layout import Layout
from layoutkit.model.site import Patch, Site
from layoutkit.verify.faults.words import listed, middle
from layoutkit.verify.flow.loops import find_loops
from layoutkit.verify.flow.network import Network, build_network
from layoutkit.verify.flow.spread import Spread, spread_items
from layoutkit.verify.flow.unknowns import ByPhase, Unknowns, find_unknowns
from layoutkit.verify.infer.clues import Clues, commonest
from layoutkit.verify.infer.ends import fluid_inputs, outputs
from layoutkit.verify.infer.solids import infer_solids, minable, only_carries
from layoutkit.verify.infer.stacking import with_stacking
from layoutkit.verify.stand_in import ANYTHING, game_of
from layoutkit.verify.topology.grid import ahead
from layoutkit.verify.topology.read import read_topology


@dataclass(frozen=True, slots=True)
class Completed:
    factory: Factory
    spread: Spread
    unknowns: Unknowns
    assumed: tuple[str, ...] = ()
    inside: tuple[Port, ...] = ()  # inferred ports that are not open to the outside
    doubtful: frozenset[Port] = frozenset()  # those, and others that may be a break in a line


def complete(layout: Layout, game: Game, stated: Factory, control: Control) -> Completed:
    """A factory that names an input or a site is taken at its word about what comes in; likewise for outputs."""
    guess_inputs = not stated.inputs and stated.site is None
    stated, stacking = with_stacking(layout, game, stated) if guess_inputs else (stated, ())
    if guess_inputs:
        factory, network, inside = with_inputs(layout, game, stated, control)
    else:
        factory, network, inside = stated, network_of(layout, game, stated, control), []
    unknowns = find_unknowns(network, loose_cargo=not (stated.outputs or stated.made_in_place))
    control.check()
    if not guess_inputs and (stated.outputs or stated.made_in_place):
        return Completed(stated, spread_items(network, stated), unknowns)
    if guess_inputs:
        kept = _unexplained(network, factory.inputs, set(inside), unknowns.fed)
        factory = factory.model_copy(update={"inputs": kept})
    clues = Clues(network.topology)
    control.check()
    if not stated.outputs:
        ends = outputs(spread_items(network, factory), clues, everything=only_carries(network))
        inside += [end.port for end in ends if end.inside]
        kept = _unexplained(network, [end.port for end in ends], set(inside), unknowns.emptied)
        factory = factory.model_copy(update={"outputs": kept})
    control.check()
    spread = spread_items(network, factory)
    if guess_inputs and not stated.starter:
        factory = factory.model_copy(update={"starter": loop_starter(spread, factory)})
    inferred = {*factory.inputs, *factory.outputs} - {*stated.inputs, *stated.outputs}
    inside = [port for port in inside if port in inferred]
    doubtful = frozenset((*inside, *_unexpected(spread, clues, inferred)))
    return Completed(factory, spread, unknowns, (*stacking, *_assumptions(stated, factory)), tuple(inside), doubtful)


def _unexplained(network: Network, ports: Iterable[Port], inside: Set[Port], reach: ByPhase) -> tuple[Port, ...]:
    """Without the mere guesses, on pipes and away from the edge, where an unknown part may serve the line."""

    def explained(port: Port) -> bool:
        fluid = network.topology.game.items[port.item].fluid
        return (fluid or port in inside) and not reach[fluid].isdisjoint(network.port_nodes(port))

    return tuple(port for port in ports if not explained(port))


def with_inputs(layout: Layout, game: Game, stated: Factory, control: Control) -> tuple[Factory, Network, list[Port]]:
    """The factory with its inputs, ore and research; its network; and the inputs that are not at the edge."""
    piped = _piped_drills(layout, game, control)
    research = stated.research or likely_research(layout, game)
    factory = stated.model_copy(update={"research": research, "site": _site(layout, game, piped)})
    network = network_of(layout, game, factory, control)
    clues = Clues(network.topology)
    control.check()
    drills = network.topology.drill_outputs.keys() & network.topology.deposits.keys()
    solids = infer_solids(network, clues, drills - piped.keys(), control)
    fluids = list(fluid_inputs(network, clues))
    belts, piled = network.topology.belts.pieces, {"pile": stated.belt_stack or 1}

    def fed(port: Port) -> Port:
        return port.model_copy(update=piled) if (port.x, port.y) in belts else port

    inputs = (*map(fed, solids.inputs), *(end.port for end in fluids))
    factory = factory.model_copy(update={"inputs": inputs, "site": _site(layout, game, piped | solids.mined)})
    inside = [*map(fed, solids.inside), *(end.port for end in fluids if end.inside)]
    if solids.mined:
        return factory, network_of(layout, game, factory, control), inside
    return factory, replace(network, topology=replace(network.topology, game=game_of(factory, game))), inside


def _piped_drills(layout: Layout, game: Game, control: Control) -> dict[int, Resource]:
    """Drills on a pipeline that may hold what an ore needs are taken to mine that ore."""
    ore = next((resource for resource in game.resources.values() if resource.fluid), None)
    if ore is None or ore.fluid is None:
        return {}
    able = {name for name, drill in game.drills.items() if ore.category in drill.categories}
    trial = {index: ore for index, entity in enumerate(layout.entities) if entity.name in able}
    if not trial:
        return {}
    on_ore = Factory(blueprint="", site=_site(layout, game, trial))
    segments = read_topology(layout, game, on_ore, control).fluids.segments
    return {
        port.entity: ore
        for segment in segments
        if any(layout.entities[index].name in game.pipes for index in segment.entities)
        and {port.fluid for port in segment.ports} <= {None, ore.fluid.item}
        for port in segment.ports
        if port.entity in trial
    }


def _unexpected(spread: Spread, clues: Clues, inferred: set[Port]) -> Iterator[Port]:
    """Ports with no sign, for an item that has a sign elsewhere, or that comes in although it is made here."""
    made = set[str]().union(*(spread.present[worker.outlet] for worker in spread.network.workers.values()))
    fed = {item for inlets in spread.inlets.values() for item, _ in inlets}
    odd = clues.on_signs | (made & fed)
    return (port for port in inferred if port.item in odd and port.item not in clues.signed((port.x, port.y)))


def network_of(layout: Layout, game: Game, factory: Factory, control: Control) -> Network:
    return build_network(read_topology(layout, game_of(factory, game), factory, control), factory, control)


def likely_research(layout: Layout, game: Game) -> Research | None:
    """Labs take the packs that are made beside them, or else those on the signs, or else the first kind."""
    lab = next((game.labs[entity.name] for entity in layout.entities if entity.name in game.labs), None)
    if lab is None or not lab.inputs:
        return None
    recipes = {entity.recipe for entity in layout.entities if entity.recipe in game.recipes}
    made = {product.item for name in recipes for product in game.recipes[name].products}
    signed = {name for entity in layout.entities if entity.marker for name in (entity.marker[0], *entity.filters)}
    packs = [pack for pack in lab.inputs if pack in made] or [pack for pack in lab.inputs if pack in signed]
    return Research(packs=tuple(packs) or lab.inputs[:1])


def _site(layout: Layout, game: Game, mined: Mapping[int, Resource]) -> Site | None:
    """Ore under each drill and water before each offshore pump. None where there are no drills."""
    patches: dict[str, list[Tile]] = {}
    for index, entity in enumerate(layout.entities):
        if entity.name in game.drills and (ores := minable(game, entity.name)):
            resource = mined.get(index) or ores[commonest(game, ores.keys() & layout.icons or ores)]
            patches.setdefault(resource.name, []).append(middle(entity))
    if not patches:
        return None
    pumps = [e for e in layout.entities if e.name in game.pumps and game.pumps[e.name].type == "offshore-pump"]
    return Site(
        area=layout.bounds,
        resources=tuple(Patch(name=name, tiles=tuple(tiles)) for name, tiles in patches.items()),
        water=tuple(ahead((pump.x, pump.y), pump.direction) * 2 for pump in pumps),
        power="steam" if any(entity.name in game.generators for entity in layout.entities) else "external",
    )


def loop_starter(spread: Spread, factory: Factory) -> tuple[Charge, ...]:
    charges = []
    for index, item in find_loops(spread, factory).starters:
        worker = spread.network.workers[index]
        recipe = spread.network.topology.recipes.get(index)
        amount = max([1, *(a.amount for a in recipe.ingredients if a.item == item)]) if recipe else 1
        x, y = spread.network.tiles[worker.intake]
        stack = spread.network.topology.game.items[item].stack_size
        charges.append(Charge(item=item, amount=stack if item in worker.duties.fuels else 2 * amount, x=x, y=y))
    return (*charges, *_tower_fuel(spread))


def _tower_fuel(spread: Spread) -> Iterator[Charge]:
    """Where things freeze, so do the belts that would bring a tower its first fuel."""
    network = spread.network
    for worker in (
        network.workers[index] for index in network.topology.heat.neighbours if network.topology.heat.freezing
    ):
        for fuel in sorted(spread.present[worker.intake] & worker.duties.fuels.keys())[:1]:
            x, y = network.tiles[worker.intake]
            yield Charge(item=fuel, amount=network.topology.game.items[fuel].stack_size, x=x, y=y)


def _assumptions(stated: Factory, factory: Factory) -> tuple[str, ...]:
    assumed = []
    if any(port.item == ANYTHING for port in factory.inputs):
        assumed.append("It makes nothing, so its rates are those of any item, with the inputs full.")
    elif factory.inputs != stated.inputs:
        assumed.append(f"The inputs were inferred, and are taken to be full: {listed(p.item for p in factory.inputs)}.")
    if factory.site and not stated.site:
        assumed.append(f"The drills are taken to stand on {listed(patch.name for patch in factory.site.resources)}.")
    if factory.research and not stated.research:
        research = factory.research
        assumed.append(f"The labs are taken to use {listed(research.packs)}, {research.seconds:g} s a unit.")
    if factory.starter != stated.starter:
        assumed.append(f"It starts only once some {listed(c.item for c in factory.starter)} is put in by hand.")
    return tuple(assumed)
