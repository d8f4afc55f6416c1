"""Fills in whatever a factory leaves unsaid: inputs, outputs, the ground under drills, research and a starter."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from layoutkit.game.pack import Game
from layoutkit.game.research import with_research
from layoutkit.model.factory import Charge, Factory, Port, Research
from layoutkit.model.geometry import Tile
from layoutkit.model.layout import Layout
from layoutkit.model.site import Patch, Site
from layoutkit.verify.faults.words import listed, middle
from layoutkit.verify.flow.loops import find_loops
from layoutkit.verify.flow.network import Network, build_network
from layoutkit.verify.flow.spread import Spread, spread_items
from layoutkit.verify.infer.clues import Clues, commonest
from layoutkit.verify.infer.ends import fluid_inputs, outputs
from layoutkit.verify.infer.solids import infer_solids, minable
from layoutkit.verify.topology.grid import ahead
from layoutkit.verify.topology.read import read_topology


@dataclass(frozen=True, slots=True)
class Completed:
    factory: Factory
    spread: Spread
    assumed: tuple[str, ...] = ()
    inside: tuple[Port, ...] = ()  # inferred ports that are not open to the outside
    doubtful: frozenset[Port] = frozenset()  # those, and others that may be a break in a line


def complete(layout: Layout, game: Game, stated: Factory) -> Completed:
    """A factory that names an input or a site is taken at its word about what comes in; likewise for outputs."""
    factory, inside = stated, []
    guess_inputs = not stated.inputs and stated.site is None
    if guess_inputs:
        research = stated.research or _research(layout, game)
        factory = stated.model_copy(update={"research": research, "site": _site(layout, game, {})})
    network = _network(layout, game, factory)
    if not guess_inputs and (stated.outputs or stated.made_in_place):
        return Completed(factory, spread_items(network, factory))

    clues = Clues(network.topology)
    if guess_inputs:
        drills = network.topology.chutes.keys() & network.workers.keys()
        solids, fluids = infer_solids(network, clues, drills), list(fluid_inputs(network, clues))
        inputs = (*solids.inputs, *(end.port for end in fluids))
        inside += [*solids.inside, *(end.port for end in fluids if end.inside)]
        factory = factory.model_copy(update={"inputs": inputs, "site": _site(layout, game, solids.mined)})
        network = _network(layout, game, factory) if solids.mined else network
    if not stated.outputs:
        ends = outputs(spread_items(network, factory), clues, everything=not network.workers)
        inside += [end.port for end in ends if end.inside]
        factory = factory.model_copy(update={"outputs": tuple(end.port for end in ends)})
    spread = spread_items(network, factory)
    unexpected = _unexpected(spread, clues, {*factory.inputs, *factory.outputs} - {*stated.inputs, *stated.outputs})
    if guess_inputs and not stated.starter:
        factory = factory.model_copy(update={"starter": _starter(spread, factory)})
    return Completed(
        factory,
        spread,
        _assumptions(stated, factory, belts_only=bool(factory.inputs) and not network.workers),
        tuple(inside),
        frozenset((*inside, *unexpected)),
    )


def _unexpected(spread: Spread, clues: Clues, inferred: set[Port]) -> Iterator[Port]:
    """Ports with no sign, for an item that has a sign elsewhere, or that comes in although it is made here."""
    made = set[str]().union(*(spread.present[worker.outlet] for worker in spread.network.workers.values()))
    fed = {item for inlets in spread.inlets.values() for item, _ in inlets}
    odd = clues.on_signs | (made & fed)
    return (port for port in inferred if port.item in odd and port.item not in clues.signed((port.x, port.y)))


def _network(layout: Layout, game: Game, factory: Factory) -> Network:
    fed = [(port.x, port.y) for port in factory.inputs]
    return build_network(read_topology(layout, with_research(game, factory.research), factory.site, fed), factory)


def _research(layout: Layout, game: Game) -> Research | None:
    """Labs take the packs that are made beside them, or else those on the signs, or else the first kind."""
    lab = next((game.labs[entity.name] for entity in layout.entities if entity.name in game.labs), None)
    if lab is None or not lab.inputs:
        return None
    recipes = {entity.recipe for entity in layout.entities if entity.recipe in game.recipes}
    made = {product.item for name in recipes for product in game.recipes[name].products}
    signed = {name for entity in layout.entities if entity.marker for name in (entity.marker[0], *entity.filters)}
    packs = [pack for pack in lab.inputs if pack in made] or [pack for pack in lab.inputs if pack in signed]
    return Research(packs=tuple(packs) or lab.inputs[:1])


def _site(layout: Layout, game: Game, mined: Mapping[int, str]) -> Site | None:
    """Ore under each drill and water before each offshore pump. None where there are no drills."""
    patches: dict[str, list[Tile]] = {}
    for index, entity in enumerate(layout.entities):
        if entity.name in game.drills and (ores := minable(game, entity.name)):
            item = mined.get(index) or commonest(game, ores.keys() & layout.icons or ores)
            patches.setdefault(ores[item].name, []).append(middle(entity))
    if not patches:
        return None
    pumps = [e for e in layout.entities if e.name in game.pumps and game.pumps[e.name].type == "offshore-pump"]
    return Site(
        area=layout.bounds,
        resources=tuple(Patch(name=name, tiles=tuple(tiles)) for name, tiles in patches.items()),
        water=tuple(ahead((pump.x, pump.y), pump.direction) * 2 for pump in pumps),
        power="steam" if any(entity.name in game.generators for entity in layout.entities) else "external",
    )


def _starter(spread: Spread, factory: Factory) -> tuple[Charge, ...]:
    charges = []
    for index, item in find_loops(spread, factory).starters:
        worker = spread.network.workers[index]
        recipe = spread.network.topology.recipes.get(index)
        amount = max([1, *(a.amount for a in recipe.ingredients if a.item == item)]) if recipe else 1
        x, y = spread.network.tiles[worker.intake]
        charges.append(Charge(item=item, amount=2 * amount, x=x, y=y))
    return tuple(charges)


def _assumptions(stated: Factory, factory: Factory, *, belts_only: bool) -> tuple[str, ...]:
    assumed = []
    if belts_only and not stated.inputs:
        assumed.append(f"These belts carry anything: {listed(p.item for p in factory.inputs)} stands in for it.")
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
