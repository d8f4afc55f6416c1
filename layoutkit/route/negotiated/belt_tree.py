"""A belt net with junctions, grown greedily: a trunk, then each further source, the change of lane, and each sink.

All merges lie upstream of all forks, so every source feeds every sink.
"""

from collections.abc import Iterator, Sequence
from random import Random
from typing import TypeVar

from layoutkit.grid.search import ANY
from layoutkit.route.negotiated.kernels import Flags, Rows
from layoutkit.route.negotiated.legs import Choice, Legs, as_rows, start_row
from layoutkit.route.negotiated.trunk import Need, TreeTrunk, with_detours
from layoutkit.route.task import BeltJunction, Goal, Start, Step

_TRIES = 3  # while the best tree so far overlaps something
_MOST_TRIES = 12  # while there is none
_NEAREST = 100  # steps that are looked at for a junction
_STARVING = 30  # pieces: the cost of passing one inserter on the way to another, where only inserters feed the net

_Way = TypeVar("_Way", bound=Start | Goal)
_Key = tuple[int, int]  # a place, and the heading on which it is entered


def grow_tree(legs: Legs, random: Random) -> tuple[Rows, Flags, tuple[BeltJunction, ...]] | None:
    """The best of a few trees, at the board's costs."""
    found: list[tuple[int, int, int, _BeltTree]] = []
    for attempt in range(_MOST_TRIES):
        tree = _BeltTree(legs, random)
        if tree.grow(detours=attempt > 0):
            with legs.beside(tree.steps, tree.dead_ends) as (cost, overlaps):
                found.append((cost + sum(junction.cost for junction in tree.junctions), overlaps, attempt, tree))
        elif not tree.steps and not attempt:
            return None  # not even the trunk
        if found and (not min(found)[1] or attempt + 1 >= _TRIES):
            best = min(found)[3]
            return *as_rows(best.steps, best.dead_ends), tuple(best.junctions)
    return None


class _BeltTree:
    def __init__(self, legs: Legs, random: Random) -> None:
        self.steps: list[Step] = []
        self.dead_ends: set[int] = set()
        self.junctions: list[BeltJunction] = []
        self._legs, self._random, self._costs, self._ahead = legs, random, legs.task.costs, legs.ahead
        # By their numbers in `steps`: those that may yet take a merge or a fork, and the ends that may be run on.
        self._upstream: set[int] = set()
        self._downstream: set[int] = set()
        self._pinned: set[int] = set()  # the pieces that ends name, which stay as they are
        self._inline_firsts: set[int] = set()
        self._inline_lasts: set[int] = set()

    def grow(self, *, detours: bool) -> bool:
        demand = self._legs.demand
        sources = self._ordered(demand.sources, self._random.choice(demand.sinks)[0].place)
        sinks = self._ordered(demand.sinks, sources[0][0].place)
        wanted: dict[Need, object] = {"merge": sources[1:], "lane": demand.lane_turn, "fork": sinks[1:]}
        needs = [need for need, is_wanted in wanted.items() if is_wanted]
        return (
            self._lay_trunk(sources[0], sinks[0], needs, detours=detours)
            and all(map(self._merge, sources[1:]))
            and all(map(self._fork, sinks[1:]))
        )

    def _ordered(self, ends: Sequence[tuple[_Way, ...]], other: int) -> list[tuple[_Way, ...]]:
        """Roughly the nearest first, but often with the furthest for the trunk, which then passes the rest."""
        noise = self._random.choice((1, 1.5, 4))
        order = sorted(ends, key=lambda end: self._legs.distance(end[0].place, other) * self._random.uniform(1, noise))
        return order if self._random.random() < 0.5 else [order[-1], *order[:-1]]

    def _lay_trunk(
        self, source: tuple[Start, ...], sink: tuple[Goal, ...], needs: list[Need], *, detours: bool
    ) -> bool:
        legs = self._legs
        starts, goals, opened = self._starts(source), self._goals(sink), self._firsts(source) | self._lasts(sink)
        direct = legs.seek(starts, goals, opened)
        if direct is None:
            return False
        trunk: TreeTrunk | None = TreeTrunk(direct, {})
        if detours and needs:
            chosen = [need for need in needs if self._random.random() < 0.8] or needs
            trunk = with_detours(legs, direct, (starts, goals), opened, chosen, self._random)
        if trunk is None:
            self.steps = direct
            return False
        numbers = self._add(trunk.steps, source, sink)
        marks = {need: numbers[step] for need, step in trunk.marks.items()}
        first, last = marks.get("merge", numbers[0]), marks.get("fork", numbers.stop)
        if "lane" in needs:
            with legs.beside(self.steps, self.dead_ends):
                cut = self._change_lane([marks["lane"]] if "lane" in marks else range(first, last))
            if cut is None:
                return False
        elif "merge" in needs and "fork" in needs:
            cut = self._random.randint(first, max(first, last - 1))
        else:
            cut = numbers[-1] if "merge" in needs else -1
        self._upstream = {number for number in numbers if number <= cut}
        self._downstream = {number for number in numbers if number > cut}
        return True

    def _change_lane(self, numbers: Sequence[int]) -> int | None:
        """A belt behind a curve straightens it, and so makes it a side-load. Gives the step that was chosen."""
        options = []
        for number in numbers:
            place, arrives, leaves, _ = self.steps[number]
            behind = place - self._ahead[leaves]
            is_first = number == 0  # whose feeder is not the net's own
            if (leaves - arrives) & 3 == self._legs.demand.lane_turn and not is_first and self._legs.is_free(behind):
                options.append(
                    (self._legs.piece_cost(behind), self._random.random(), number, (behind, leaves, leaves, 0))
                )
        if not options:
            return None
        _, _, number, step = min(options)
        self._inline_lasts.discard(number)
        self.steps.append(step)
        return number

    def _merge(self, source: tuple[Start, ...]) -> bool:
        legs, opened = self._legs, self._firsts(source)
        with legs.beside(self.steps, self.dead_ends):
            ways = {key: (cost, number) for cost, key, number in sorted(self._ways_in(source), reverse=True)}
            leg = legs.seek(self._starts(source), [(*key, False, cost) for key, (cost, _) in ways.items()], opened)
        if leg is None:
            return False
        onto, heading = legs.onward(leg[-1])
        number = ways[onto, heading][1]
        place, _, leaves, span = self.steps[number]
        if number in self._inline_firsts:
            self.steps[number] = place, heading, leaves, span
            self._inline_firsts.remove(number)
        elif onto == place:
            self.junctions.append(BeltJunction(place, None, self._costs.curve))
        else:
            self.dead_ends.add(len(self.steps))
            self._add_splitter(place, onto, heading)
        self._upstream.discard(number)
        self._upstream.update(self._add(leg, source, None))
        return True

    def _ways_in(self, source: tuple[Start, ...]) -> Iterator[tuple[int, _Key, int]]:
        legs = self._legs
        for number, half, heading in self._sites(self._upstream, source[0].place):
            place = self.steps[number][0]
            if legs.demand.side_loads:
                yield self._costs.curve, (place, self._ahead.index(place - half)), number
            spill = half + self._ahead[heading]
            if legs.is_free(half) and legs.may_spill_on(spill):
                yield self._costs.splitter + legs.piece_cost(half) + legs.spill_cost(spill), (half, heading), number
        for number in sorted(self._inline_firsts) if source[0].inline else ():
            place, _, leaves, span = self.steps[number]
            for turn in (0,) if span else (0, 1, 3):
                yield self._costs.curve * bool(turn), (place, (leaves + turn) & 3), number

    def _fork(self, sink: tuple[Goal, ...]) -> bool:
        legs, opened = self._legs, self._lasts(sink)
        with legs.beside(self.steps, self.dead_ends):
            ways = {key: (cost, number) for cost, key, number in sorted(self._ways_out(sink), reverse=True)}
            leg = legs.seek([(*key, ANY, cost) for key, (cost, _) in ways.items()], self._goals(sink), opened)
        if leg is None:
            return False
        first, heading = leg[0][:2]
        number = ways[first, heading][1]
        place, arrives, _, span = self.steps[number]
        if number in self._inline_lasts:
            self.steps[number] = place, arrives, heading, span
            self._inline_lasts.remove(number)
            self.dead_ends.discard(number)
        else:
            self._add_splitter(place, first - self._ahead[heading], heading)
        self._downstream.discard(number)
        self._downstream.update(self._add(leg, None, sink))
        return True

    def _ways_out(self, sink: tuple[Goal, ...]) -> Iterator[tuple[int, _Key, int]]:
        legs = self._legs
        for number, half, heading in self._sites(self._downstream, sink[0].place):
            if legs.is_free(half):
                yield self._costs.splitter + legs.piece_cost(half), (half + self._ahead[heading], heading), number
        starving = _STARVING * self._costs.piece * all(source[0].inline for source in legs.demand.sources)
        for number in sorted(self._inline_lasts) if sink[0].inline else ():
            place, arrives, _, span = self.steps[number]
            for turn in (0,) if span else (0, 1, 3):
                yield (
                    starving + self._costs.curve * bool(turn),
                    legs.onward((place, 0, (arrives + turn) & 3, span)),
                    number,
                )

    def _sites(self, numbers: set[int], near: int) -> Iterator[tuple[int, int, int]]:
        """The straight pieces nearest to a place, each with the tile on either side of it, and its heading."""
        steps = self.steps
        straight = [n for n in sorted(numbers) if steps[n][1] == steps[n][2] and not steps[n][3]]
        for number in sorted(straight, key=lambda n: self._legs.distance(steps[n][0], near))[:_NEAREST]:
            place, heading, _, _ = steps[number]
            if number not in self._pinned:
                yield from ((number, place + self._ahead[(heading + side) & 3], heading) for side in (1, 3))

    def _add_splitter(self, place: int, half: int, heading: int) -> None:
        self.steps.append((half, heading, heading, 0))
        self.junctions.append(BeltJunction(place, half, self._costs.splitter))

    def _add(self, leg: list[Step], source: tuple[Start, ...] | None, sink: tuple[Goal, ...] | None) -> range:
        """Gives the numbers of the leg's steps."""
        if source:
            start = min((each for each in self._usable(source) if each[:2] == leg[0][:2]), key=self._tap_cost)
            if start.tap and start.tap.other:
                self.steps += [(half, start.heading, start.heading, 0) for half in (start.tap.place, start.tap.other)]
                self.junctions.append(start.tap)
            else:
                self._pinned.add(len(self.steps))
            if start.inline:
                self._inline_firsts.add(len(self.steps))
        numbers = range(len(self.steps), len(self.steps) + len(leg))
        self.steps += leg
        if sink:
            goal = next(goal for goal in sink if goal[:2] == self._legs.onward(leg[-1]))
            self._pinned.add(numbers[-1])
            self.dead_ends.update([numbers[-1]] * goal.guarded)
            self._inline_lasts.update([numbers[-1]] * goal.inline)
        return numbers

    def _usable(self, source: tuple[Start, ...]) -> list[Start]:
        return [start for start in source if not start.tap or self._legs.is_free(start.tap.other or 0)]

    def _tap_cost(self, start: Start) -> int:
        tap = start.tap
        return tap.cost + self._legs.piece_cost(tap.place) + self._legs.piece_cost(tap.other or 0) if tap else 0

    def _starts(self, source: tuple[Start, ...]) -> list[Choice]:
        return [start_row(start, self._tap_cost(start)) for start in self._usable(source)]

    def _goals(self, sink: tuple[Goal, ...]) -> list[Choice]:
        """The net's other ends may not be on the board yet, so pointing at one is charged for here."""
        dear = 2 * self._costs.piece
        return [(goal.place, goal.heading, goal.guarded, dear * (goal.place in self._legs.ends)) for goal in sink]

    @staticmethod
    def _firsts(source: tuple[Start, ...]) -> set[int]:
        return {start.place for start in source}

    def _lasts(self, sink: tuple[Goal, ...]) -> set[int]:
        return {goal.place - self._ahead[goal.heading] for goal in sink}
