"""Oddities that do no harm, and what the check does not model."""

from collections.abc import Iterator

from layoutkit.blueprint.read import EMPTY_FILTER
from layoutkit.model.verdict import Finding
from layoutkit.verify.faults.standing import Complaint, grouped
from layoutkit.verify.faults.valves import reads_only_tanks
from layoutkit.verify.faults.words import finding, listed
from layoutkit.verify.flow.spread import Spread
from layoutkit.verify.topology.grid import ahead
from layoutkit.verify.topology.read import Topology

_SCENERY = ("lamp", "wall", "gate", "display-panel", "constant-combinator")  # they move nothing
_FAMILIES = {
    "Trains": ("rail", "wagon", "locomotive", "train"),
    "Robots": ("robo", "logistic"),
    "Circuits": ("combinator", "speaker", "switch"),
    "Heat and solar power": ("heat", "reactor", "solar", "accumulator", "fusion"),
}


def unmodelled_notes(topology: Topology) -> list[Finding]:
    game, entities = topology.game, topology.layout.entities
    families: dict[str, list[int]] = {}
    for index, entity in enumerate(entities):
        kind = game.entities.get(entity.name)
        if kind is None:
            families.setdefault(f"Entities that {game.name} lacks", []).append(index)
        elif (entity.name in game.others and kind.type not in _SCENERY) or kind.type == "logistic-container":
            family = next((f for f, words in _FAMILIES.items() if any(word in kind.type for word in words)), None)
            families.setdefault(family or "Some entities", []).append(index)
    notes = []
    for family, members in families.items():
        names = listed(entities[index].name for index in members)
        notes.append(finding("not-modelled", entities[members[0]], f"{family} are not modelled: {names}."))
    return notes + grouped(_unmodelled_settings(topology))


def _unmodelled_settings(topology: Topology) -> Iterator[Complaint]:
    game, entities = topology.game, topology.layout.entities
    for index, entity in enumerate(entities):
        if entity.name not in game.entities:
            continue
        settings = [setting for setting in entity.unmodelled if setting != EMPTY_FILTER]
        if entity.condition and not reads_only_tanks(topology, index):
            settings.append("a circuit condition")
        if game.entities[entity.name].energy.source == "other" and entity.name not in game.others:
            settings.append("a need for heat")
        for setting in settings:
            yield "not-modelled", entity, f"This has {setting}, which is not modelled: it is checked as if it had none."


def oddities(spread: Spread, ports: set[tuple[int, int]]) -> list[Finding]:
    return grouped(_oddities(spread, ports))


def _oddities(spread: Spread, ports: set[tuple[int, int]]) -> Iterator[Complaint]:
    network, topology = spread.network, spread.network.topology
    entities, belts = topology.layout.entities, topology.belts
    for index in sorted(spread.idle_inserters()):
        yield "idle-inserter", entities[index], "This inserter has nothing to move."
    for tile, piece in belts.pieces.items():
        if tile in belts.links and piece.kind != "exit":
            continue
        facing = belts.pieces.get(ahead(tile, piece.direction))
        if piece.kind in ("entrance", "exit") and tile not in belts.partners and tile not in ports:
            yield "unpaired-tunnel", entities[piece.entity], "This underground belt has no other end."
        elif piece.kind == "belt" and facing and facing.kind == "belt" and tile < facing.tile:
            yield "head-to-head", entities[piece.entity], "This belt ends head to head with another."
    for index in topology.fluids.segment_of.keys() - topology.fluids.partners.keys():
        entity = entities[index]
        if topology.game.pipes[entity.name].max_distance and (entity.x, entity.y) not in ports:
            yield "unpaired-pipe", entity, "This pipe-to-ground has no other end."
    for index, entity in enumerate(entities):
        if entity.name in topology.game.machines and index not in network.workers and not entity.recipe:
            yield "recipe", entity, f"This {entity.name} has no recipe."
