"""Chooses the belts of a mall: which items ride together, and from which belts each recipe takes them.

A mall has many recipes on few ingredients, so a belt of two items saves a whole belt and many inserters. The choice is
a local search on estimated tiles: a pair is opened for all who can use it, and then each recipe takes its best cover.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations

from layoutkit.lines.sizing import DIRECT_TILES, SIDE_LOAD_TILES, STOP_TILES
from layoutkit.rules.throughput import fits, whole

Items = tuple[str, ...]
"""The one or two on a belt, in the order of their names."""
Cover = tuple[Items, ...]

_ROUNDS = 3
_SPREAD = 0.25  # the fewer of the machines a belt visits, the further apart they lie
_CROWDED_TILES = 50.0  # for each belt past those that a machine has room for


@dataclass(frozen=True, slots=True)
class Consumer:
    """The machines of one recipe."""

    takes: Mapping[str, float]  # a minute, all together
    machines: int
    room: int  # for belts
    takes_anything: bool  # no recipe limits what it takes, so nothing foreign may pass it
    most_mixed: float  # what one machine can take from a belt of two items that it needs


@dataclass(frozen=True, slots=True)
class Supply:
    made: Mapping[str, float]  # what one machine gives of each item that is not supplied
    lane: float
    direct: int  # the most consumers that a lone producer serves by inserters alone


def choose_covers(consumers: Sequence[Consumer], supply: Supply) -> list[Cover]:
    """For each consumer, belts that bring each of its ingredients exactly once.

    A machine can lock for good when one inserter brings it two items and another brings one of the same.
    """
    best = _Choice(consumers, supply, [tuple((item,) for item in each.takes) for each in consumers])
    shared = Counter(pair for each in consumers for pair in combinations(sorted(each.takes), 2))
    for _ in range(_ROUNDS):
        before = best
        for pair, _count in shared.most_common():
            trials = (best.with_pair(pair, for_all=for_all) for for_all in (True, False))
            best = min((best, *trials), key=lambda choice: round(choice.tiles(), 6))
        if best is before:
            break
    return best.covers


class _Choice:
    def __init__(self, consumers: Sequence[Consumer], supply: Supply, covers: list[Cover]) -> None:
        self._consumers, self._supply, self.covers = consumers, supply, list(covers)
        self._machines = sum(each.machines for each in consumers)
        self._stops: Counter[Items] = Counter()
        self._flows: dict[tuple[Items, str], float] = defaultdict(float)
        for consumer, cover in zip(consumers, covers, strict=True):
            self._count(consumer, cover, 1)

    def tiles(self) -> float:
        crowding = sum(map(_crowding, self._consumers, self.covers))
        return crowding + sum(map(self._belt_tiles, self._stops))

    def with_pair(self, pair: Items, *, for_all: bool) -> "_Choice":
        """With the pair brought to those who need both items, or `for_all` who need either."""
        trial = _Choice(self._consumers, self._supply, self.covers)
        touched = [number for number, each in enumerate(self._consumers) if each.takes.keys() & pair]
        for number in touched:
            consumer, cover = self._consumers[number], self.covers[number]
            alone = all((item,) in cover for item in pair if item in consumer.takes)
            if self._suits(consumer, pair) and (consumer.takes.keys() >= {*pair} or (for_all and alone)):
                kept = [belt for belt in cover if not consumer.takes.keys() & belt & {*pair}]
                rest = [(item,) for item in consumer.takes if not any(item in belt for belt in (pair, *kept))]
                trial._move(number, (pair, *kept, *rest))
        for number in touched:
            trial._move(number, trial._best_cover(number))
        return trial

    def _move(self, number: int, cover: Cover) -> None:
        self._count(self._consumers[number], self.covers[number], -1)
        self._count(self._consumers[number], cover, 1)
        self.covers[number] = cover

    def _count(self, consumer: Consumer, cover: Cover, sign: int) -> None:
        for belt in cover:
            self._stops[belt] += sign * consumer.machines
            for item in belt:
                self._flows[belt, item] += sign * consumer.takes.get(item, 0)

    def _best_cover(self, number: int) -> Cover:
        consumer, now = self._consumers[number], self.covers[number]
        pairs = [belt for belt, stops in self._stops.items() if stops and len(belt) == 2]
        belts = [*((item,) for item in consumer.takes), *(pair for pair in pairs if self._suits(consumer, pair))]
        self._count(consumer, now, -1)
        added = {belt: self._belt_tiles(belt, consumer) - self._belt_tiles(belt) for belt in belts}
        self._count(consumer, now, 1)
        covers = _covers(list(consumer.takes), {belt: consumer.takes.keys() & belt for belt in belts})
        return min(covers, key=lambda cover: sum(added[belt] for belt in cover) + _crowding(consumer, cover))

    def _suits(self, consumer: Consumer, pair: Items) -> bool:
        flows = [consumer.takes[item] / consumer.machines for item in pair if item in consumer.takes]
        if not flows or not fits(max(flows), self._supply.lane):
            return False
        return fits(sum(flows), consumer.most_mixed) if len(flows) == 2 else not consumer.takes_anything

    def _belt_tiles(self, belt: Items, joining: Consumer | None = None) -> float:
        stops, supply = self._stops[belt] + (joining.machines if joining else 0), self._supply
        if not stops:
            return 0
        flows = {item: self._flows[belt, item] + (joining.takes.get(item, 0) if joining else 0) for item in belt}
        lines = whole(max(flows.values()) * len(belt) / 2 / supply.lane)
        drops = sum(max(lines, whole(flow / supply.made[item])) for item, flow in flows.items() if item in supply.made)
        ports = lines * sum(item not in supply.made for item in belt)
        if len(belt) == drops == 1 and stops <= supply.direct:
            return DIRECT_TILES * stops
        visits = stops + drops + ports
        junctions = SIDE_LOAD_TILES * ports * (len(belt) - 1)
        return (
            STOP_TILES * visits * math.pow(max(1, self._machines / visits), _SPREAD)
            + junctions
            + ports * math.sqrt(self._machines)
        )


def _crowding(consumer: Consumer, cover: Cover) -> float:
    return _CROWDED_TILES * max(0, len(cover) - consumer.room)


def _covers(needed: list[str], brings: Mapping[Items, set[str]]) -> Iterator[Cover]:
    if not needed:
        yield ()
        return
    for belt, items in brings.items():
        if needed[0] in items and items.issubset(needed):
            yield from ((belt, *rest) for rest in _covers([item for item in needed if item not in items], brings))
