"""Compares what a plan wants with what FLE can do and with what stands."""

from collections.abc import Collection, Iterator, Sequence

from layoutkit import Entity, Game, Layout, Tile
from layoutkit_fle.character import fle_can_name, has_facing
from layoutkit_fle.report import Failure
from layoutkit_fle.sites import refused_shore
from layoutkit_fle.survey import MapScene, Spot, spot

_TWO_FACINGS = ("generator", "storage-tank")


def beyond_fle(game: Game, layout: Layout) -> list[Failure]:
    """Entities and settings for which FLE has no tool."""
    wired = {end for wire in layout.wires if wire.colour != "copper" for end in (wire.a, wire.b)}
    return [
        Failure.of(entity, f"FLE cannot {action}")
        for index, entity in enumerate(layout.entities)
        for action in _missing_tools(game, entity, index in wired)
    ]


def _missing_tools(game: Game, entity: Entity, wired: bool) -> Iterator[str]:
    if entity.name not in game.entities or not fle_can_name(entity.name):
        yield "place it"
    elif game.entities[entity.name].type == "assembling-machine" and not fle_can_name(
        entity.recipe or entity.name, recipe=True
    ):
        yield f"set the recipe {entity.recipe}"
    if entity.mirror:
        yield "mirror it (plan with mirror=False)"
    if wired or entity.condition:
        yield "lay circuits (plan with circuits=False)"
    one_filter = entity.name in game.inserters and len(entity.filters) == 1 and fle_can_name(entity.filters[0])
    if entity.blacklist or (entity.filters and not one_filter):
        yield "set these filters (plan with filters=False)"
    if entity.input_priority or entity.output_priority or entity.hand_limit:
        yield "set priorities or hand sizes (plan with filters=False)"
    if entity.bar is not None:
        yield "limit a chest"
    if entity.modules:
        yield "fit modules to every kind of machine, so none are fitted (plan without modules)"


def difference(game: Game, wanted: Entity, scene: MapScene) -> str | None:
    """How what stands differs from `wanted`, if it does."""
    if spot(wanted) not in scene.standing:
        return "it does not stand there"
    found, kind = scene.standing[spot(wanted)].entity, game.entities[wanted.name]
    if found.tunnel != wanted.tunnel:
        return f"it is a tunnel's {found.tunnel}, not its {wanted.tunnel}"
    if kind.type == "assembling-machine" and found.recipe != wanted.recipe:
        return f"its recipe is {found.recipe}, not {wanted.recipe}"
    if has_facing(game, wanted) and (found.direction - wanted.direction) % (2 if kind.type in _TWO_FACINGS else 4):
        return f"it faces {found.direction.name.lower()}, not {wanted.direction.name.lower()}"
    return None if found.filters == wanted.filters else f"its filters are {found.filters}, not {wanted.filters}"


def obstructions(
    game: Game, missing: Sequence[Entity], scene: MapScene, water: set[Tile], ours: Collection[Spot]
) -> list[Failure]:
    """What keeps `missing` from being placed. The spots that are `ours` will be vacated."""
    shore, failures = refused_shore(water), []
    for entity in missing:
        for tile in entity.tiles():
            there = scene.at.get(tile)
            name = there.name if there and spot(there) not in ours else scene.obstacles.get(tile)
            if name := "water" if tile in water else name:
                failures.append(Failure.of(entity, f"{name} is in the way on tile {tile}"))
                break
        else:
            if entity.width == entity.height == 1 and _needs_placing(game, entity) and (entity.x, entity.y) in shore:
                failures.append(Failure.of(entity, "FLE places nothing on the west or north shore of water"))
    return failures


def _needs_placing(game: Game, entity: Entity) -> bool:
    return entity.tunnel != "output" and game.entities[entity.name].type != "offshore-pump"


def read_back(game: Game, layout: Layout, wires: Sequence[tuple[Tile, Tile]], scene: MapScene) -> list[Failure]:
    """Every entity as planned, every tunnel paired as planned and every wire's two poles in one network.

    Of the `wires` to standing poles, one is enough.
    """
    failures = [Failure.of(e, reason) for e in layout.entities if (reason := difference(game, e, scene))]
    if failures:
        return failures
    found = [scene.standing[spot(entity)] for entity in layout.entities]
    for entrance, exit_ in partners(game, layout.entities).items():
        if entrance.tunnel == "input" and scene.standing[spot(entrance)].partner != scene.standing[spot(exit_)].unit:
            failures.append(Failure.of(entrance, f"it is not paired with the exit at {exit_.centre}"))
    for wire in layout.wires:
        a, b = found[wire.a], found[wire.b]
        if a.network != b.network:
            failures.append(Failure.of(a.entity, f"the game did not wire it to the pole at {b.entity.centre}"))
    networks = {(found.entity.x, found.entity.y): found.network for found in scene.standing.values()}
    if wires and not any(networks.get(new) == networks.get(old) for new, old in wires):
        failures.append(Failure.of(scene.at[wires[0][0]], f"the game did not wire it to the pole on {wires[0][1]}"))
    return failures


def partners(game: Game, entities: Sequence[Entity]) -> dict[Entity, Entity]:
    """The other end of each tunnel, of belts and of pipes."""
    ends = {spot(e): e for e in entities if e.tunnel or game.entities[e.name].type == "pipe-to-ground"}
    pairs = {}
    for end in ends.values():
        towards = end.direction if end.tunnel == "input" else end.direction.opposite
        longest = (game.belts.get(end.name) or game.pipes[end.name]).max_distance
        line = (ends.get((end.name, *towards.ahead((end.x, end.y), n))) for n in range(1, longest + 1))
        if other := next((e for e in line if e and e.direction % 2 == end.direction % 2), None):
            pairs[end] = other
    return pairs
