"""Entities made from game data, and drafts that are turned as one."""

from collections.abc import Callable
from dataclasses import replace

from layoutkit.game.pack import Game
from layoutkit.game.prototypes import Prototype
from layoutkit.model.factory import Charge, Draft, Port
from layoutkit.model.geometry import Direction, Tile
from layoutkit.model.layout import Entity, Layout


def part(kind: Prototype, tile: Tile, direction: Direction = Direction.NORTH, carries: str | None = None) -> Entity:
    width, height = (kind.height, kind.width) if direction % 2 else (kind.width, kind.height)
    return Entity(kind.name, *tile, width, height, direction, carries=(carries,) if carries else ())


def at_origin(draft: Draft) -> Draft:
    left, top, _, _ = draft.layout.bounds
    return draft.shifted(-left, -top)


def grid_shift(layout: Layout, game: Game) -> tuple[int, int, int]:
    """How far east and south a layout must move, and the step by which it may move on.

    The game builds some entities, such as a landing pad, only on every second tile.
    """
    entity = max(layout.entities, key=lambda entity: game.entities[entity.name].build_grid)
    step = game.entities[entity.name].build_grid
    return -entity.x % step, -entity.y % step, step


def turned(draft: Draft, game: Game) -> Draft:
    """A quarter turn clockwise, with the north-west corner at the origin."""
    entities = tuple(
        replace(e, x=1 - e.y - e.height, y=e.x, width=e.height, height=e.width, direction=_turned_facing(e, game))
        for e in draft.layout.entities
    )
    return at_origin(_carried(replace(draft, layout=replace(draft.layout, entities=entities)), lambda x, y: (-y, x)))


def _turned_facing(entity: Entity, game: Game) -> Direction:
    """The game stores no direction for what looks the same from every side, and only two for tanks and engines."""
    kind = game.entities[entity.name]
    if kind.type in ("storage-tank", "generator"):
        return Direction((entity.direction + 1) % 2)
    if kind.name in game.machines and kind.width == kind.height:
        recipe = game.recipes.get(entity.recipe or "")
        if not recipe or not any(game.items[a.item].fluid for a in (*recipe.ingredients, *recipe.products)):
            return entity.direction
    if kind.type == "pipe" or any(kind.name in table for table in (game.poles, game.chests, game.beacons)):
        return entity.direction
    return entity.direction.turned(1)


def _carried(draft: Draft, move: Callable[[int, int], Tile]) -> Draft:
    """The draft with its ports and starter charges moved."""

    def place(point: Port | Charge) -> dict[str, int]:
        return dict(zip("xy", move(point.x, point.y), strict=True))

    return replace(
        draft,
        inputs=tuple(port.model_copy(update=place(port)) for port in draft.inputs),
        outputs=tuple(port.model_copy(update=place(port)) for port in draft.outputs),
        starter=tuple(charge.model_copy(update=place(charge)) for charge in draft.starter),
    )
