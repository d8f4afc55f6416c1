"""Oddities that do no harm, and what the check does not model."""

from collections.abc import Iterator

from layoutkit.blueprint.unmodelled import CIRCUIT_CONDITION, EMPTY_FILTER, OPEN_RECIPES, QUALITY_MODULES, SWITCHES
from layoutkit.model.factory import Factory
from layoutkit.model.verdict import Finding
from layoutkit.verify.faults.spoiling import spoiling_notes, spoilt_tide
from layoutkit.verify.faults.standing import Complaint, grouped
from layoutkit.verify.faults.words import finding, listed
from layoutkit.verify.flow.spread import Spread
from layoutkit.verify.flow.unknowns import Unknowns
from layoutkit.verify.topology.grid import ahead
from layoutkit.verify.topology.power import has_unknown_poles, is_platform
from layoutkit.verify.topology.read import Topology
from layoutkit.verify.topology.sun import PANEL, modelled_panels

_SCENERY = ("lamp", "wall", "gate", "display-panel", "constant-combinator")  # they move nothing
_FAMILIES = {
    "Trains": ("rail", "wagon", "locomotive", "train"),
    "Robots": ("robo", "logistic"),
    "Circuits": ("combinator", "speaker", "switch"),
    "Sources of power and heat": ("heat", "solar", "accumulator", "fusion"),
}


def unmodelled_notes(topology: Topology, factory: Factory) -> list[Finding]:
    game, entities = topology.game, topology.layout.entities
    families: dict[str, list[int]] = {}
    solar = (PANEL, "accumulator") if modelled_panels(topology, factory) else ()
    known = {*_SCENERY, *solar, "reactor", "heat-pipe"}
    for index, entity in enumerate(entities):
        kind = game.entities.get(entity.name)
        if kind is None:
            families.setdefault(f"Entities that {game.name} lacks", []).append(index)
        elif (entity.name in game.others and kind.type not in known) or kind.type == "logistic-container":
            family = next((f for f, words in _FAMILIES.items() if any(word in kind.type for word in words)), None)
            families.setdefault(family or "Some entities", []).append(index)
    notes = []
    for family, members in families.items():
        names = listed(entities[index].name for index in members)
        notes.append(finding("not-modelled", entities[members[0]], f"{family} are not modelled: {names}."))
    if (heat := topology.heat).freezing:
        if factory.planet is None:
            notes.append(
                finding("assumed", entities[0], f"Its recipes put it on {heat.freezing}, where things freeze.")
            )
        if heat.granted:
            notes.append(finding("assumed", entities[0], "Its heat pipes are taken to be kept warm from outside."))
    if is_platform(topology.layout, game):
        notes.append(finding("assumed", entities[0], "It is taken to be on a space platform, which needs no poles."))
    elif has_unknown_poles(topology.layout, game):
        notes.append(
            finding("assumed", entities[0], "It may have poles that are unknown, so all is taken to have power.")
        )
    return notes + grouped(_unmodelled_settings(topology))


def _unmodelled_settings(topology: Topology) -> Iterator[Complaint]:
    game, entities = topology.game, topology.layout.entities
    for index, entity in enumerate(entities):
        if entity.name not in game.entities:
            continue
        settings = [setting for setting in entity.unmodelled if setting != EMPTY_FILTER]
        if entity.condition and not topology.reads_only_tanks(index):
            settings.append(CIRCUIT_CONDITION)
        unfed = game.entities[entity.name].energy.source == "other" and not topology.heat.is_modelled(index)
        if unfed and entity.name not in game.others:
            yield "not-modelled", entity, "This needs heat, which no reactor here gives. It is taken to get enough."
        for setting in settings:
            stance = " It is taken to run freely." * (setting in SWITCHES)
            stance += " Items of all qualities are counted together." * (setting == QUALITY_MODULES)
            yield "not-modelled", entity, f"This has {setting}, which is not modelled.{stance}"


def oddities(spread: Spread, unknowns: Unknowns, ports: set[tuple[int, int]]) -> list[Finding]:
    return grouped(_oddities(spread, unknowns, ports)) + spoiling_notes(spread)


def _oddities(spread: Spread, unknowns: Unknowns, ports: set[tuple[int, int]]) -> Iterator[Complaint]:
    network, topology = spread.network, spread.network.topology
    entities, belts = topology.layout.entities, topology.belts
    unseen = unknowns.fed[False] | unknowns.emptied[False] | unknowns.served | unknowns.cleared
    open_ended = {arc.mover for arc in network.arcs if arc.tail in unseen and arc.head in unseen}
    yield from _deadlocks(spread)
    spoilt = spoilt_tide(spread).present
    waiting = {arc.mover for arc in network.arcs if spoilt.get(arc.tail) and network.passed(arc, spoilt[arc.tail])}
    for index in sorted(spread.idle_inserters() - open_ended - waiting):
        yield "idle-inserter", entities[index], "This inserter has nothing to move."
    for tile, piece in belts.pieces.items():
        if tile in belts.links and piece.kind != "exit":
            continue
        facing = belts.pieces.get(ahead(tile, piece.direction))
        filters_a_lane = piece.kind == "exit" and tile in belts.feeders
        if piece.kind in ("entrance", "exit") and not (tile in belts.partners or tile in ports or filters_a_lane):
            yield "unpaired-tunnel", entities[piece.entity], "This underground belt has no other end."
        elif piece.kind == "belt" and facing and facing.kind == "belt" and tile < facing.tile:
            yield "head-to-head", entities[piece.entity], "This belt ends head to head with another."
    for index in topology.fluids.segment_of.keys() - topology.fluids.partners.keys():
        entity = entities[index]
        if topology.game.pipes[entity.name].max_distance and (entity.x, entity.y) not in ports:
            yield "unpaired-pipe", entity, "This pipe-to-ground has no other end."
    for index, entity in enumerate(entities):
        idle = index in topology.outside.sealed and not OPEN_RECIPES.intersection(entity.unmodelled)
        if entity.name in topology.game.machines and idle and not entity.recipe:
            yield "recipe", entity, f"This {entity.name} has no recipe."


def _deadlocks(spread: Spread) -> Iterator[Complaint]:
    """The simulator cannot show this one, since the room in a machine's slots is not published."""
    network, entities = spread.network, spread.network.topology.layout.entities
    for index, worker in network.workers.items():
        loads: dict[int, set[str]] = {}
        always_empties = worker.duties.chooses or index in network.topology.heat.neighbours
        for number in () if always_empties else network.entering[worker.intake]:
            if (mover := network.arcs[number].mover) is not None:
                loads.setdefault(mover, set()).update(spread.carried(number))
        if any(len(load) > 1 and load & other for a, load in loads.items() for b, other in loads.items() if a != b):
            cause = "One inserter brings this machine several items, and another brings one of the same."
            yield (
                "shared-ingredient",
                entities[index],
                f"{cause} That has been seen to jam in the game; filters prevent it.",
            )
