"""A layout as the steps of factorio-mcp's `build_plan`."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

from pydantic import BaseModel, Field

import layoutkit
from layoutkit import Charge, Entity, Factory, Game, InputError, Layout, Tile

MAX_STEPS = 100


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


@dataclass(frozen=True, slots=True)
class Work:
    """What to build, in walking order and map coordinates. `steps[i]` places `entities[i]`."""

    entities: tuple[Entity, ...]
    steps: tuple[BuildStep, ...]
    offset: Tile  # from the blueprint's coordinates to the map's
    by_hand: tuple[str, ...]  # what no step can do


def work_of(factory: Factory, layout: Layout, game: Game, origin: Tile | None) -> Work:
    """`origin` is the map tile for the layout's north-west corner. Without one, positions stay as they are."""
    _refuse_what_cannot_be_built(layout)
    left, top, _, _ = layout.bounds
    if origin and factory.site and origin != (left, top):
        raise InputError("This plan was made for its site, and is in map coordinates already. Leave out the origin.")
    dx, dy = (origin[0] - left, origin[1] - top) if origin else (0, 0)
    # A port's marker is of no use without its signal, which no step can set.
    entities = [entity for entity in layout.shifted(dx, dy).entities if not entity.marker]
    starter = [charge.model_copy(update={"x": charge.x + dx, "y": charge.y + dy}) for charge in factory.starter]
    fluids = [charge for charge in starter if game.items[charge.item].fluid]
    charges = _by_entity([charge for charge in starter if charge not in fluids], entities)
    # What gets fuel comes last, or it would burn out before its supply stands.
    order = layoutkit.walking_order([entity for entity in entities if entity not in charges])
    order += layoutkit.walking_order(list(charges), order[-1].centre if order else None)
    placers = {item.places: item.name for item in game.items.values()}
    steps = (_step(entity, placers.get(entity.name, entity.name), game, charges.get(entity, ())) for entity in order)
    by_hand = [f"Pipe {c.amount:g} {c.item} into ({c.x}, {c.y}), once, to start the factory." for c in fluids]
    return Work(tuple(order), tuple(steps), (dx, dy), (*_module_chores(order), *by_hand))


def _by_entity(charges: Sequence[Charge], entities: Sequence[Entity]) -> dict[Entity, list[Charge]]:
    standing = {tile: entity for entity in entities for tile in entity.tiles()} if charges else {}
    found: dict[Entity, list[Charge]] = {}
    for charge in charges:
        if (charge.x, charge.y) not in standing:
            raise InputError(f"The starter's {charge.item} has nothing to go into. Correct its tile, or plan again.")
        found.setdefault(standing[charge.x, charge.y], []).append(charge)
    return found


def batches(steps: Sequence[BuildStep], max_characters: float = math.inf) -> Iterator[slice]:
    """Runs of steps that one `build_plan` call takes."""
    start, length = 0, 0
    for index, step in enumerate(steps):
        size = len(step.model_dump_json(exclude_none=True)) + 1
        if index - start == MAX_STEPS or length + size > max_characters:
            yield slice(start, index)
            start, length = index, 0
        length += size
    if steps:
        yield slice(start, len(steps))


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


def _refuse_what_cannot_be_built(layout: Layout) -> None:
    entities = layout.entities
    needs = {
        "mirrored machines": any(entity.mirror for entity in entities),
        "filters": any(entity.filters for entity in entities),
        "splitter priorities": any(entity.input_priority or entity.output_priority for entity in entities),
        "limits on inserters' hands": any(entity.hand_limit for entity in entities),
        "circuit wires": any(wire.colour != "copper" for wire in layout.wires),
    }
    if lacking := [need for need, present in needs.items() if present]:
        raise InputError(
            f"This layout has {' and '.join(lacking)}, which factorio-mcp cannot build. "
            "Plan it again with mirror, filters and circuits false, or paste its blueprint in the game."
        )


def _module_chores(entities: Sequence[Entity]) -> Iterator[str]:
    holders = Counter((entity.recipe or entity.name, entity.modules) for entity in entities if entity.modules)
    for (holder, modules), count in holders.items():
        listed = ", ".join(f"{number} {module}" for module, number in Counter(modules).items())
        yield f"Put {listed} into each of the {count} for {holder}: the rate depends on them, and no step sets modules."
