"""The trunk of a belt tree: from one source to one sink, by a detour where its junctions need one."""

from collections.abc import Collection, Iterator, Sequence
from itertools import product
from random import Random
from typing import Literal, NamedTuple

from layoutkit.grid.search import ANY
from layoutkit.route.negotiated.legs import Choice, Legs
from layoutkit.route.task import Step

Need = Literal["merge", "lane", "fork"]
_RADII = (2, 3, 5)  # of the square in which a detour looks for room


class TreeTrunk(NamedTuple):
    steps: list[Step]
    marks: dict[Need, int]  # the step that was made for each need


class _Room(NamedTuple):
    cost: int
    step: Step
    beside: tuple[int, ...]  # the further tiles that its junction will take


def with_detours(
    legs: Legs,
    direct: Sequence[Step],
    ends: tuple[Sequence[Choice], Sequence[Choice]],
    opened: Collection[int],
    needs: Sequence[Need],
    random: Random,
) -> TreeTrunk | None:
    """Near some points of the `direct` way, it passes through a piece with room for each junction in turn."""
    (starts, goals), trunk, held = ends, TreeTrunk([], {}), list[Step]()
    finish = {goal[:2] for goal in goals}
    for need, anchor in zip(needs, sorted(random.randrange(len(direct)) for _ in needs), strict=True):
        with legs.beside([*trunk.steps, *held]):
            rooms: dict[tuple[int, int], _Room] = {}
            for room in sorted(_rooms(legs, need, direct[anchor][0], goals, opened, random), reverse=True):
                rooms[room.step[:2]] = room
            leg = legs.seek(starts, [(*key, False, room.cost) for key, room in rooms.items()], opened)
        if leg is None:
            return None
        room = rooms[legs.onward(leg[-1])]
        trunk.steps.extend([*leg, room.step])
        trunk.marks[need] = len(trunk.steps) - 1
        held += [(place, 0, 0, 0) for place in room.beside]
        starts = [(*legs.onward(room.step), ANY, 0)]
    if starts[0][:2] in finish:
        return trunk
    with legs.beside([*trunk.steps, *held]):
        leg = legs.seek(starts, goals, opened)
    return TreeTrunk(trunk.steps + leg, trunk.marks) if leg else None


def _rooms(
    legs: Legs, need: Need, centre: int, goals: Sequence[Choice], opened: Collection[int], random: Random
) -> Iterator[_Room]:
    """Each costs what it takes to stand there, and a guess at the rest of the way."""
    ahead, costs, radius = legs.ahead, legs.task.costs, random.choice(_RADII)
    finish, span = {goal[:2] for goal in goals}, range(-radius, radius + 1)
    for place in (centre + dx + dy * ahead[2] for dx, dy in product(span, span)):
        if not legs.is_free(place, opened if need == "lane" else ()):
            continue
        for arrives in range(4):
            leaves = (arrives + legs.demand.lane_turn) & 3 if need == "lane" else arrives
            onto = place + ahead[leaves]
            if (onto, leaves) not in finish and (place in opened or not legs.is_free(onto, opened)):
                continue
            forward = ahead[leaves] * (1 if need == "fork" else -1)
            halves = (place + ahead[(leaves + side) & 3] for side in (1, 3))
            for beside in [(place + forward,)] if need == "lane" else [(half, half + forward) for half in halves]:
                if all(
                    legs.is_free(tile, legs.ends if tile == beside[-1] and need != "lane" else ()) for tile in beside
                ):
                    rest = min(legs.distance(onto, goal[0]) for goal in goals) * costs.piece
                    cost = sum(map(legs.piece_cost, (place, *beside))) + rest + random.randrange(3 * costs.piece)
                    yield _Room(cost, (place, arrives, leaves, 0), beside)
