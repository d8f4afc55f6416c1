"""A layout as the steps of factorio-mcp's `build_plan`."""

import math
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

from pydantic import BaseModel, Field

from layoutkit import Charge, Entity, Factory, Game, InputError, Layout, Site, Tile, read_blueprint
from layoutkit_mcp.walking import build_stops

MAX_STEPS = 100
BUILDER_LIMITS = ("mirror", "filters", "circuits")
"""The fields of a request for what factorio-mcp cannot do."""


class Point(BaseModel):
    x: float
    y: float


class BuildStep(BaseModel):
    item: str
    x: float = Field(description="The entity's centre, on the map.")
    y: float
    direction: int | None = Field(None, description="0 north, 4 east, 8 south, 12 west.")
    drop_to: Point | None = Field(None, description="Where an inserter drops, which sets its direction.")
    recipe: str | None = None
    underground_type: Literal["input", "output"] | None = None
    insert: dict[str, int] | None = Field(None, description="What the factory needs to start.")


class Stand(Point):
    # From a tile further off, the character might step out of a building's way into a pocket.
    arrive_within: float = 0.5


class Rotation(Point):
    direction: int


@dataclass(frozen=True, slots=True)
class Work:
    """What to build, in order and in map coordinates. `steps[i]` places `entities[i]`, at the stop `stops[i]`."""

    entities: tuple[Entity, ...]
    steps: tuple[BuildStep, ...]
    stops: tuple[int, ...]
    stands: tuple[Stand | None, ...]  # where to walk to for each stop
    rotations: dict[int, Rotation]  # for the steps whose machine must be turned once it has its recipe
    offset: Tile  # from the blueprint's coordinates to the map's
    by_hand: tuple[str, ...]  # what no step can do
    removals: dict[int, Entity]  # for the steps whose splitter takes the place of a standing belt


def offset_to(layout: Layout, origin: Tile | None, *, has_place: bool) -> Tile:
    """`origin` is the map tile for the layout's north-west corner."""
    left, top, _, _ = layout.bounds
    if has_place and origin not in (None, (left, top)):
        raise InputError("This was made for its place, and is in map coordinates already. Leave out the origin.")
    if origin is None and not has_place:
        width, height = layout.size
        raise InputError(
            f"Say where it stands: `origin` is the map tile [x, y] for the north-west corner of its {width} x {height} "
            "tiles. factorio-mcp's find_buildable_area finds room."
        )
    return (origin[0] - left, origin[1] - top) if origin else (0, 0)


def work_of(factory: Factory, layout: Layout, game: Game, offset: Tile) -> Work:
    taps = {e: old for old in factory.removed for e in layout.entities if (old.x, old.y) in e.tiles()}
    _refuse_what_cannot_be_built(layout, taps)
    inlets = {(port.x, port.y) for port in factory.inputs if port.joins}
    dx, dy = offset
    # A port's marker is of no use without its signal, which no step can set.
    entities = [entity for entity in layout.shifted(dx, dy).entities if not entity.marker]
    if not entities:
        raise InputError("This blueprint holds nothing but markers. Give one with something to build.")
    starter = [charge.model_copy(update={"x": charge.x + dx, "y": charge.y + dy}) for charge in factory.starter]
    fluids = [charge for charge in starter if game.items[charge.item].fluid]
    charges = _by_entity([charge for charge in starter if charge not in fluids], entities)
    # factorio-mcp refuses some offshore pumps once their pipe stands, and a machine turns before pipes come near.
    first = {e: None for e in entities if _loses_direction(e, game) or _is_offshore_pump(e, game)}
    # What gets fuel comes last, or it would burn out before its supply stands. So does what lets the base's items in.
    last = {e: None for e in entities if e not in first and (e in charges or e in taps or (e.x, e.y) in inlets)}
    rest = [entity for entity in entities if entity not in first and entity not in last]
    stops = build_stops(list(first), rest, list(last), game, _obstacles(factory.site, layout, game))
    order = [entity for stop in stops for entity in stop.entities]
    placers = {item.places: item.name for item in game.items.values()}
    steps = (_step(entity, placers.get(entity.name, entity.name), game, charges.get(entity, ())) for entity in order)
    by_hand = [f"Pipe {c.amount:g} {c.item} into ({c.x}, {c.y}), once, to start the factory." for c in fluids]
    return Work(
        entities=tuple(order),
        steps=tuple(steps),
        stops=tuple(number for number, stop in enumerate(stops) for _ in stop.entities),
        stands=tuple(Stand(x=stop.stand[0] + 0.5, y=stop.stand[1] + 0.5) if stop.stand else None for stop in stops),
        rotations={
            index: Rotation(x=entity.centre[0], y=entity.centre[1], direction=4 * entity.direction)
            for index, entity in enumerate(order)
            if _loses_direction(entity, game)
        },
        offset=offset,
        by_hand=(*_module_chores(order), *_chest_chores(order), *_priority_chores(taps), *by_hand),
        removals={index: taps[entity] for index, entity in enumerate(order) if entity in taps},
    )


def uses_fluid(entity: Entity, game: Game) -> bool:
    recipe = game.recipes.get(entity.recipe or "")
    return recipe is not None and any(game.items[a.item].fluid for a in (*recipe.ingredients, *recipe.products))


def _loses_direction(entity: Entity, game: Game) -> bool:
    """A machine that has fluid ports only for some recipes faces north when it is placed, having no recipe yet."""
    machine = game.machines.get(entity.name)
    if machine is None or not entity.direction or not uses_fluid(entity, game):
        return False
    recipes = (recipe for recipe in game.recipes.values() if {*recipe.categories} & {*machine.categories})
    return any(not any(game.items[a.item].fluid for a in (*r.ingredients, *r.products)) for r in recipes)


def _is_offshore_pump(entity: Entity, game: Game) -> bool:
    return entity.name in game.pumps and game.pumps[entity.name].type == "offshore-pump"


def _obstacles(site: Site | None, layout: Layout, game: Game) -> set[Tile]:
    """Those near the layout."""
    left, top, right, bottom = layout.bounds
    drawn = read_blueprint(site.blueprint, game).entities if site and site.blueprint else ()
    solid = [entity.bounds for entity in (*drawn, *(site.existing if site else ())) if entity.name not in game.belts]
    return {
        (x, y)
        for x0, y0, x1, y1 in ((*site.water, *site.blocked, *solid) if site else ())
        for x in range(max(x0, left - 3), min(x1, right + 3) + 1)
        for y in range(max(y0, top - 3), min(y1, bottom + 3) + 1)
    }


def _by_entity(charges: Sequence[Charge], entities: Sequence[Entity]) -> dict[Entity, list[Charge]]:
    standing = {tile: entity for entity in entities for tile in entity.tiles()} if charges else {}
    found: dict[Entity, list[Charge]] = {}
    for charge in charges:
        if (charge.x, charge.y) not in standing:
            raise InputError(f"The starter's {charge.item} has nothing to go into. Correct its tile, or plan again.")
        found.setdefault(standing[charge.x, charge.y], []).append(charge)
    return found


def batches(work: Work, chosen: Iterable[int], max_characters: float = math.inf) -> Iterator[list[int]]:
    """The chosen steps in runs that one `build_plan` call takes, from one place."""
    batch, length = list[int](), 0
    for index in chosen:
        size = len(work.steps[index].model_dump_json(exclude_none=True)) + 1
        is_full = len(batch) == MAX_STEPS or length + size > max_characters
        if batch and (is_full or work.stops[index] != work.stops[batch[0]]):
            yield batch
            batch, length = [], 0
        batch.append(index)
        length += size
    if batch:
        yield batch


def _step(entity: Entity, item: str, game: Game, charges: Sequence[Charge]) -> BuildStep:
    x, y = entity.centre
    drop_to = None
    if inserter := game.inserters.get(entity.name):
        reach = round(math.hypot(*inserter.drop))
        dx, dy = entity.direction.opposite.step  # an inserter's direction is the side that it takes from
        drop_to = Point(x=x + dx * reach, y=y + dy * reach)
    # On a machine that chooses its own recipe, setting one fails the step.
    machine = game.machines.get(entity.name)
    takes_recipe = machine and machine.type == "assembling-machine" and not machine.fixed_recipe
    insert: Counter[str] = Counter()
    for charge in charges:
        insert[charge.item] += math.ceil(charge.amount)
    return BuildStep(
        item=item,
        x=x,
        y=y,
        direction=None if drop_to else 4 * entity.direction or None,
        drop_to=drop_to,
        recipe=entity.recipe if takes_recipe else None,
        underground_type=entity.tunnel,
        insert=dict(insert) or None,
    )


def _refuse_what_cannot_be_built(layout: Layout, taps: Collection[Entity]) -> None:
    entities = layout.entities
    needs = {
        "mirrored machines": any(entity.mirror for entity in entities),
        "filters": any(entity.filters for entity in entities),
        "splitter priorities": any(e.input_priority or (e.output_priority and e not in taps) for e in entities),
        "limits on inserters' hands": any(entity.hand_limit for entity in entities),
        "circuit wires": any(wire.colour != "copper" for wire in layout.wires),
    }
    if lacking := [need for need, present in needs.items() if present]:
        raise InputError(
            f"This layout has {' and '.join(lacking)}, which factorio-mcp cannot build. "
            "Plan it again with mirror, filters and circuits false, or paste its blueprint in the game."
        )


def _chest_chores(entities: Sequence[Entity]) -> Iterator[str]:
    """By limit, but for the commonest, which holds for all the rest."""
    limited = [entity for entity in entities if entity.bar is not None]
    if limited:
        usual, *others = (bar for bar, _ in Counter(chest.bar for chest in limited).most_common())
        places = (f"{bar} at " + ", ".join(f"({c.x}, {c.y})" for c in limited if c.bar == bar) for bar in others)
        limits = "; ".join([*places, f"{usual} in each of the others" if others else f"{usual} in each"])
        yield f"No step limits a chest, so do that, or the first ones take all. Slots to leave open: {limits}."


def _priority_chores(taps: Iterable[Entity]) -> Iterator[str]:
    for splitter in (tap for tap in taps if tap.output_priority):
        yield (
            f"Set the output priority of the splitter at {splitter.centre} to {splitter.output_priority}: no step "
            "can, and until then it shares a moving belt evenly, which misses the rate."
        )


def _module_chores(entities: Sequence[Entity]) -> Iterator[str]:
    holders = Counter((entity.recipe or entity.name, entity.modules) for entity in entities if entity.modules)
    for (holder, modules), count in holders.items():
        listed = ", ".join(f"{number} {module}" for module, number in Counter(modules).items())
        yield f"Put {listed} into each of the {count} for {holder}: the rate depends on them, and no step sets modules."
