"""The ways to lay one stretch of a line and the inserters of its stops, as moves for SAT.

These are the rules of the A* kernel, without lifts. A node is a place, a heading, a phase and the stops served.
"""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any, NamedTuple

from layoutkit.place.state import State
from layoutkit.route.board import BELTS, NO_BELT, SURFACE
from layoutkit.route.frontier import ANY, BUILT, STRAIGHT
from layoutkit.route.moves import ROOT, Move, Moves
from layoutkit.route.task import Demand, Step, Task

_SINK = ROOT - 1
_PLACES = 1 << 24


class Stretch(NamedTuple):
    """Steps of a line that follow each other, and the stops on them, as ranges of the drawing's arrays."""

    line: int
    steps: slice
    stops: slice


class StretchMoves(Moves):
    """Read from a board off which the stretch has been lifted. An inserter's step arrives with minus its reach."""

    def __init__(self, state: State, task: Task, stretch: Stretch) -> None:
        super().__init__(task, Demand(str(stretch.line), int(state["belt_reach"])))
        board, drawing = state["board"], state["drawing"]
        line, steps = drawing["lines"][stretch.line], drawing["steps"]
        stops = drawing["stops"][stretch.stops]
        self._board, self._taken, self._belts = board, board["layers"][SURFACE].data, board["layers"][BELTS].data
        self._start = _entering(steps[stretch.steps.start]) if stretch.steps.start > line["first_step"] else None
        is_tail = stretch.steps.stop == line["first_step"] + line["step_count"]
        self._goal = None if is_tail else _entering(steps[stretch.steps.stop])
        self._drops = stops["drops"].tolist()
        self._lanes = [1 - lane if lane >= 0 and line["flipped"] else lane for lane in stops["lane"].tolist()]
        self._arms = [self._arms_of(drawing["blocks"][stop["block"]], stop["near"], stop["far"]) for stop in stops]
        self._direct: list[Step] = []
        if self._start is None and is_tail and (line["direct_near"] or line["direct_far"]):
            source, target = (drawing["blocks"][block] for block in stops["block"])
            arms = self._arms_of(source, line["direct_near"], line["direct_far"])
            self._direct = [arm for place in arms if self._covers(target, place) for arm in arms[place]]

    def least_rest(self, node: int) -> int:
        return 0

    def leaving(self, node: int) -> Iterator[Move]:
        if node == ROOT:
            yield from self._beginnings()
        elif node >= 0:
            rest, heading = divmod(node, 4)
            rest, place = divmod(rest, _PLACES)
            served, phase = divmod(rest, 3)
            yield from self._serving(node, served, phase, place, heading)
            yield from self._building(node, served, phase, place, heading)

    def _beginnings(self) -> Iterator[Move]:
        yield from (Move(ROOT, _SINK, self._prices.piece, arm) for arm in self._direct)
        if self._start:
            yield from self._onto(ROOT, 0, *self._start, 0, None)
        else:
            for place in self._arms[0]:
                for heading in range(0 if self._barred[place] & NO_BELT else 4):
                    yield from self._serving(ROOT, 0, STRAIGHT, place, heading)

    def _serving(self, tail: int, served: int, phase: int, place: int, heading: int) -> Iterator[Move]:
        for arm in self._arms[served].get(place, ()) if served < len(self._arms) else ():
            turn = (arm[2] - heading) % 4
            if not self._drops[served]:
                yield Move(tail, _node(served + 1, phase, place, heading), self._prices.piece, arm)
            elif turn % 2 and self._lanes[served] != (turn == 3):
                straight = STRAIGHT if phase == ANY else phase
                yield Move(tail, _node(served + 1, straight, place, heading), self._prices.piece, arm)

    def _building(self, node: int, served: int, phase: int, place: int, heading: int) -> Iterator[Move]:
        if phase == BUILT:
            yield from self._onto(node, served, place + self._ahead[heading], heading, 0, None)
            return
        for leaves in (heading, (heading + 1) % 4, (heading + 3) % 4) if phase == ANY else (heading,):
            step = (place, heading, leaves, 0)
            yield from self._onto(node, served, place + self._ahead[leaves], leaves, self._prices.piece, step)
        for cost, span in self._tunnels(place, heading) if self._goal or served < len(self._arms) else ():
            if span > 1:
                far = _node(served, BUILT, place + span * self._ahead[heading], heading)
                yield Move(node, far, cost, (place, heading, heading, span))

    def _onto(self, tail: int, served: int, place: int, heading: int, cost: int, step: Step | None) -> Iterator[Move]:
        finished = served == len(self._arms)
        if finished and self._goal is None:
            if not self._belts[place]:
                yield Move(tail, _SINK, cost, step, guards=place)
        elif finished and self._goal == (place, heading):
            yield Move(tail, _SINK, cost, step)
        elif not self._barred[place] & NO_BELT:
            yield Move(tail, _node(served, ANY, place, heading), cost, step)

    def _arms_of(self, block: Any, near: bool, far: bool) -> dict[int, list[Step]]:
        """The inserters that could stand on free tiles with one hand in a block, by the place of the other hand."""
        corner, stride, arms = int(block["corner"]), self._ahead[2], defaultdict(list)
        inside = [corner + y * stride + x for y in range(block["height"]) for x in range(block["width"])]
        for reach in [1] * bool(near) + [2] * bool(far):
            for outward, forward in enumerate(self._ahead):
                for place in (tile + reach * forward for tile in inside):
                    if not self._taken[place] and not self._board["barred"][place]:
                        arms[place + reach * forward].append((place, -reach, outward, 0))
        return dict(arms)

    def _covers(self, block: Any, place: int) -> bool:
        (y, x), (top, left) = divmod(place, self._ahead[2]), divmod(int(block["corner"]), self._ahead[2])
        return bool(0 <= x - left < block["width"] and 0 <= y - top < block["height"])


def _entering(step: Any) -> tuple[int, int]:
    return int(step["tile"]), int(step["arrives"])


def _node(served: int, phase: int, place: int, heading: int) -> int:
    return ((served * 3 + phase) * _PLACES + place) * 4 + heading
