"""The character, who changes the world through FLE's agent tools and in no other way."""

import math
from collections import Counter
from collections.abc import Collection, Iterable
from contextlib import suppress
from typing import Any

from fle.env import Direction as Facing
from fle.env import Position
from fle.env.game_types import RecipeName, prototype_by_name

from layoutkit import Direction, Entity, Game, Rect, Tile
from layoutkit_fle.report import BuildError, Failure
from layoutkit_fle.session import Session
from layoutkit_fle.survey import spot

_REACH = 9.5  # the game allows 10
_WALKING_TRIES = 3  # FLE gives up on a slow pathfinder
_PLACING_TRIES = 3  # a running drill may drop another ore between two calls
_REVERSED_TYPES = ("inserter", "offshore-pump", "pipe-to-ground")
_REVERSED_NAMES = ("chemical-plant",)
_RECIPES = {**prototype_by_name, **{recipe.value: recipe for recipe in RecipeName}}
_NEARBY = sorted(((dx, dy) for dx in range(-7, 8) for dy in range(-7, 8)), key=lambda step: math.hypot(*step))[:150]


def fle_can_name(name: str, *, recipe: bool = False) -> bool:
    return name in (_RECIPES if recipe else prototype_by_name)


def has_facing(game: Game, entity: Entity) -> bool:
    """Whether it matters which way the entity faces."""
    kind = game.entities[entity.name]
    if entity.name in game.machines:
        recipe = game.recipes.get(entity.recipe or "")
        return recipe is not None and any(game.items[a.item].fluid for a in (*recipe.ingredients, *recipe.products))
    turns = entity.name in game.belts or entity.name in game.inserters or entity.name in game.drills
    return turns or kind.width != kind.height or (bool(kind.fluid_boxes) and kind.type != "pipe")


class Character:
    """A tool's refusal becomes a BuildError that names the entity and its place."""

    def __init__(self, session: Session) -> None:
        self._session, self._tools, self._game = session, session.namespace, session.game
        self.keep_off: Collection[Tile] = ()  # where something will be built
        self.position = (0.0, 0.0)
        self._locate()

    def stock(self) -> Counter[str]:
        return Counter(dict(self._tools.inspect_inventory().items()))

    def approach(self, entities: Collection[Entity]) -> None:
        """Walks among the entities, unless all are in reach from off their tiles."""
        here = math.floor(self.position[0]), math.floor(self.position[1])
        if any(math.dist(e.centre, self.position) > _REACH or here in e.tiles() for e in entities):
            middle = [math.floor(sum(e.centre[axis] for e in entities) / len(entities)) for axis in (0, 1)]
            theirs = {tile for entity in entities for tile in entity.tiles()}
            near = [(middle[0] + dx, middle[1] + dy) for dx, dy in _NEARBY]
            self.walk_to(min(near, key=lambda tile: (tile in theirs, tile in self.keep_off)))

    def walk_to(self, tile: Tile) -> None:
        for tries_left in reversed(range(_WALKING_TRIES)):
            try:
                arrived = self._tools.move_to(_middle(tile))
            except Exception as refusal:
                self._locate()
                if not tries_left:
                    raise BuildError(f"The character cannot walk to {tile}: {refusal}") from None
            else:
                self.position = arrived.x, arrived.y
                return

    def place(self, entity: Entity) -> None:
        arguments = prototype_by_name[entity.name], self._facing(entity), Position(*entity.centre)
        if self._game.entities[entity.name].type == "offshore-pump":  # which FLE puts elsewhere if its spot is blocked
            self.approach([entity])
            self.sweep((entity.x - 1, entity.y - 1, entity.x + 1, entity.y + 1))
        for tries_left in reversed(range(_PLACING_TRIES)):
            self.approach([entity])
            try:
                self._use("place_entity", entity, *arguments)
                break
            except BuildError:
                self._locate()  # FLE moves a character who is in the way, and does not say so
                if spot(entity) in self._session.surveyor.scene(entity.bounds).standing:
                    break  # FLE can raise after it has created the entity
                if not tries_left:
                    raise
                self.sweep(entity.bounds)
        self.set_up(entity)

    def sweep(self, area: Rect) -> None:
        """Picks up the items on the ground, which block building."""
        for item, x, y in self._session.surveyor.scene(area).litter:
            with suppress(Exception):  # what stays is named by the placement that it blocks
                self._tools.pickup_entity(prototype_by_name[item], Position(x, y))

    def set_up(self, entity: Entity) -> None:
        """Gives an entity that stands its recipe or filter."""
        setting = entity.recipe if self._game.entities[entity.name].type == "assembling-machine" else None
        if setting := setting or next(iter(entity.filters), None):
            found = self._use("set_entity_recipe", entity, self.look_at(entity), _RECIPES[setting])
            # An assembler forgets its direction while it has no recipe with a fluid.
            if entity.recipe and has_facing(self._game, entity) and found.direction.value != 4 * entity.direction:
                self._use("rotate_entity", entity, found, self._facing(entity))

    def pick_up(self, entity: Entity) -> None:
        self.approach([entity])
        self._use("pickup_entity", entity, prototype_by_name[entity.name], Position(*entity.centre))

    def lay_belt(self, exit_: Entity, first: Tile, last: Tile, belt: str) -> None:
        """Lets FLE lay a belt, with a tunnel where it runs straight."""
        # A set that keeps its order: FLE takes the first kind for the pieces above ground.
        kinds = dict.fromkeys([prototype_by_name[belt], prototype_by_name[exit_.name]]).keys()
        try:
            self._use("connect_entities", exit_, _middle(first), _middle(last), kinds)
        finally:
            self._locate()

    def look_at(self, entity: Entity) -> Any:
        """FLE's own object for an entity. The one that `place_entity` returns may be a neighbour."""
        found = self._use("get_entity", entity, prototype_by_name[entity.name], Position(*entity.centre))
        if found is None or math.dist((found.position.x, found.position.y), entity.centre) > 0.1:
            raise BuildError("Something is missing.", [Failure.of(entity, "it no longer stands there")])
        return found

    def contents(self, entity: Entity, slots: Iterable[str]) -> Counter[str]:
        """What lies in some of an entity's inventories, which FLE names `fuel`, `furnace_result` and so on."""
        found = self.look_at(entity)
        return sum((_held(found, slot) for slot in slots), Counter())

    def give(self, entity: Entity, item: str, count: int) -> None:
        if count > 0:
            self.approach([entity])
            self._use("insert_item", entity, prototype_by_name[item], self.look_at(entity), count)

    def take(self, entity: Entity, slot: str, item: str, most: int) -> int:
        self.approach([entity])
        found = self.look_at(entity)
        # Asked for more than there is, FLE conjures up the difference.
        count = min(most, _held(found, slot)[item])
        return int(self._use("extract_item", entity, prototype_by_name[item], found, count)) if count > 0 else 0

    def craft(self, item: str, count: int) -> None:
        try:
            self._tools.craft_item(item, count)
        except Exception as refusal:
            raise BuildError(f"Could not craft {count} {item}: {refusal}") from None

    def mine(self, tile: Tile, item: str, count: int) -> None:
        self.walk_to(tile)
        try:
            self._tools.harvest_resource(_middle(tile), count)
        except Exception as refusal:
            raise BuildError(f"Could not mine {item} at {tile}: {refusal}") from None

    def wait(self, game_seconds: float, doing: str) -> None:
        """Sleeps, but not past the end of the step."""
        self._session.checkpoint(doing)
        affordable = self._session.seconds_left * self._session.instance.get_speed()
        self._tools.sleep(math.ceil(min(game_seconds, affordable)))

    def _locate(self) -> None:
        self.position = self._session.surveyor.state().position
        self._tools.player_location = Position(*self.position)  # where FLE's client starts its next path

    def _facing(self, entity: Entity) -> Any:
        reverse = self._game.entities[entity.name].type in _REVERSED_TYPES or entity.name in _REVERSED_NAMES
        direction: Direction = entity.direction.opposite if reverse else entity.direction
        return Facing(4 * direction)

    def _use(self, tool: str, entity: Entity, *arguments: Any) -> Any:
        try:
            return getattr(self._tools, tool)(*arguments)
        except Exception as refusal:  # FLE raises nothing narrower
            raise BuildError("FLE refused.", [Failure.of(entity, f"{tool}: {str(refusal)[:300]}")]) from None


def _held(found: Any, slot: str) -> Counter[str]:
    return Counter(dict((getattr(found, slot, None) or {}).items()))


def _middle(tile: Tile) -> Any:
    return Position(tile[0] + 0.5, tile[1] + 0.5)
