"""Faults of single entities: where they stand and how they are set."""

from collections.abc import Iterable, Iterator
from itertools import chain

from layoutkit.blueprint.unmodelled import EMPTY_FILTER, OPEN_RECIPES
from layoutkit.game.effects import takes_module
from layoutkit.game.rockets import LANDING_PAD
from layoutkit.model.factory import Factory
from layoutkit.model.geometry import Rect, Tile
from layoutkit.model.layout import Entity
from layoutkit.model.site import Site
from layoutkit.model.verdict import Finding
from layoutkit.verify.faults.words import described, finding, listed, others
from layoutkit.verify.flow.spread import Spread
from layoutkit.verify.topology.grid import loose_entities
from layoutkit.verify.topology.ground import faces_water
from layoutkit.verify.topology.read import Topology

Complaint = tuple[str, Entity, str]


def standing_faults(topology: Topology, factory: Factory) -> list[Finding]:
    on_site = _on_site(topology, factory.site) if factory.site else ()
    return grouped(chain(_overlaps(topology), _settings(topology), _launches(topology, factory), on_site))


def grouped(complaints: Iterable[Complaint]) -> list[Finding]:
    """One finding for all the entities with the same complaint."""
    groups: dict[tuple[str, str], list[Entity]] = {}
    for kind, entity, message in complaints:
        groups.setdefault((kind, message), []).append(entity)
    return [finding(kind, group[0], message + others(len(group))) for (kind, message), group in groups.items()]


def _overlaps(topology: Topology) -> Iterator[Complaint]:
    game, entities = topology.game, topology.layout.entities
    if len(topology.at) == sum(entity.width * entity.height for entity in entities):
        return
    solid = game.entities.keys() - loose_entities(game)
    for index, entity in enumerate(entities):
        above = (entities[topology.at[tile]] for tile in entity.tiles() if topology.at[tile] != index)
        if entity.name in solid and (other := next((e for e in above if e.name in solid), None)):
            small, large = sorted((entity, other), key=lambda e: e.width * e.height)
            yield (
                "overlap",
                small,
                f"This {small.name} overlaps a {large.name}, and only one can be built. Move either.",
            )


def _settings(topology: Topology) -> Iterator[Complaint]:
    game = topology.game
    served = {end.entity for inserter in topology.inserters.values() for end in inserter}
    for index, entity in enumerate(topology.layout.entities):
        machine = game.machines.get(entity.name)
        unset = index not in topology.recipes and not OPEN_RECIPES.intersection(entity.unmodelled)
        if machine and machine.type not in ("furnace", LANDING_PAD) and unset:
            if entity.recipe in game.recipes:
                yield "recipe", entity, f"A {entity.name} cannot make {entity.recipe}. Use a machine that can."
            elif index in served:
                yield "recipe", entity, f"This {entity.name} has no recipe. Set one."
        for module in dict.fromkeys(entity.modules):
            if not takes_module(game.entities[entity.name], game.modules[module], topology.recipes.get(index)):
                yield "module", entity, f"This {described(entity)} cannot take {module}. Use another module."
        if EMPTY_FILTER in entity.unmodelled:
            yield "filter", entity, "This inserter's filter list is empty, so it moves nothing. Add its items."


def _launches(topology: Topology, factory: Factory) -> Iterator[Complaint]:
    game, entities = topology.game, topology.layout.entities
    pads = [e for e in entities if e.name in game.entities and game.entities[e.name].type == LANDING_PAD]
    for pad in pads[1:]:
        yield "launch", pad, "A surface can have only one landing pad. Remove this one."
    landing = {product.item for item in game.items.values() for product in item.launch_products}
    wanted = pads and landing.intersection(port.item for port in factory.outputs)
    if wanted and not any(recipe.set_as for recipe in topology.recipes.values()):
        for silo in (e for e in entities if e.name in game.machines and game.machines[e.name].parts_per_rocket):
            yield (
                "launch",
                silo,
                f"This silo waits for a player, so no {listed(wanted)} lands. Set it to launch by itself.",
            )


def _on_site(topology: Topology, site: Site) -> Iterator[Complaint]:
    game = topology.game
    unfit = _covered(topology, [*site.water, *site.blocked])
    left, top, right, bottom = site.area
    for index, entity in enumerate(topology.layout.entities):
        if not (left <= entity.x <= right + 1 - entity.width and top <= entity.y <= bottom + 1 - entity.height):
            yield "ground", entity, "This lies outside the site's area. Move it inside."
        elif index in unfit:
            yield "ground", entity, "This stands on water or on blocked ground. Move it."
        if entity.name in game.drills and index not in topology.deposits:
            yield "no-resource", entity, f"This {entity.name} has nothing under it to mine. Move it onto a patch."
        elif len(ores := {deposit.resource.name for deposit in topology.deposits.get(index, ())}) > 1:
            yield "mixed-ore", entity, f"This drill mines {listed(ores)} together. Move it onto one of them."
        pump = game.pumps.get(entity.name)
        if pump and pump.type == "offshore-pump" and not faces_water(entity, site):
            yield "no-water", entity, "This offshore pump does not face water. Put it on the shore, facing the water."


def _covered(topology: Topology, rects: Iterable[Rect]) -> set[int]:
    at, covered = topology.at, set[int]()
    for left, top, right, bottom in rects:
        tiles: Iterable[Tile] = at
        if (right - left + 1) * (bottom - top + 1) < len(at):
            tiles = ((x, y) for x in range(left, right + 1) for y in range(top, bottom + 1))
        covered.update(at[x, y] for x, y in tiles if left <= x <= right and top <= y <= bottom and (x, y) in at)
    return covered


def port_faults(spread: Spread, factory: Factory) -> list[Finding]:
    network, faults = spread.network, {}
    for role, ports in (("input", factory.inputs), ("output", factory.outputs)):
        for port in (port for port in ports if not network.port_nodes(port)):
            carrier = "pipe or tank" if network.topology.game.items[port.item].fluid else "belt or working chest"
            message = f"The {role} for {port.item} has no {carrier} on its tile. Build one there, or move the port."
            faults[port.x, port.y] = finding("port", (port.x, port.y), message)
    for inlet in set(factory.heat_ports) - set(network.topology.heat.ports.values()):
        message = "The input for heat has no heat pipe on its tile. Build one there, or move the port."
        faults[inlet.x, inlet.y] = finding("port", (inlet.x, inlet.y), message)
    return list(faults.values())
