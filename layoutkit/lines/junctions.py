"""The blocks at which belts meet. Each faces north, and its openings are numbered as the constants say."""

from dataclasses import replace

from layoutkit.game.prototypes import Belt
from layoutkit.model.geometry import Direction
from layoutkit.model.layout import Entity, Layout, Side
from layoutkit.model.scheme import Block, Opening
from layoutkit.rules.catalogue import Catalogue
from layoutkit.rules.geometry import part

LEFT_IN, RIGHT_IN, LEFT_OUT, RIGHT_OUT = range(4)
OUT = LEFT_OUT  # of a block with one way out
PASSAGE_IN, PASSAGE_OUT = range(2)


def splitter(catalogue: Catalogue, belt: Belt, item: str, group: str, outputs: int, *, prefers_left: bool) -> Block:
    """Items keep their lanes. With one output, that is the left."""
    entity = part(catalogue.splitter(belt), (0, 0), carries=item)
    openings = (
        Opening(0, 0, Direction.SOUTH, kind="belt"),
        Opening(1, 0, Direction.SOUTH, kind="belt"),
        Opening(0, 0, Direction.NORTH, kind="belt"),
        Opening(1, 0, Direction.NORTH, kind="belt" if outputs == 2 else "dead-end"),
    )
    return Block(group, Layout((replace(entity, output_priority="left" if prefers_left else None),)), openings, True)


def passage(belt: Belt, items: tuple[str, ...], group: str) -> Block:
    """One belt, between two lines."""
    openings = (Opening(0, 0, Direction.SOUTH, kind="belt"), Opening(0, 0, Direction.NORTH, kind="belt"))
    return Block(group, Layout((Entity(belt.name, 0, 0, carries=items),)), openings)


def side_loads(belt: Belt, items: tuple[str, ...], group: str, lanes: tuple[Side, ...]) -> Block:
    """A belt whose `lanes` are each filled from their own side, by whatever lanes the feeder has.

    Fed from one side alone it would be a curve, so there an empty belt stands behind it.
    """
    parts = tuple(Entity(belt.name, 0, y, carries=items) for y in range(2 if len(lanes) == 1 else 1))
    openings = [Opening(0, 0, side, kind="belt") for side in (Direction.WEST, Direction.EAST, Direction.NORTH)]
    openings += [Opening(0, 1, Direction.SOUTH, kind="belt")] if len(lanes) == 1 else []
    return Block(group, Layout(parts), tuple(openings), can_mirror=True)
