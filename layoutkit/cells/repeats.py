"""Finds what repeats in a scheme: machines that are alike and are served alike, by the same lines."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import networkx as nx

from layoutkit.model.scheme import Block, Line, Scheme, Stop

_LARGEST_UNIT = 5  # machines; larger cells take CP-SAT too long
_FEWEST_MACHINES = 3


class UnitStop(NamedTuple):
    """An inserter on a line. Its stop's `block` counts within the unit, and `role` among the unit's lines."""

    role: int
    stop: Stop


class LineRole(NamedTuple):
    drops: bool
    rank: int
    both_lanes: bool  # half of the units must drop on each


@dataclass(frozen=True, slots=True)
class UnitShape:
    """One machine, or a few that hand items straight to each other, with their inserters."""

    blocks: tuple[Block, ...]
    roles: tuple[LineRole, ...]
    taps: tuple[UnitStop, ...]
    links: tuple[Line, ...]  # which become single inserters


class UnitPlace(NamedTuple):
    """Where one unit is in the scheme."""

    blocks: tuple[int, ...]
    lines: tuple[int, ...]  # one for each role
    links: tuple[int, ...]


@dataclass(frozen=True, slots=True)
class Repeat:
    """The units of a row. Where they come in two `sides`, each side has lines of its own for some roles."""

    shape: UnitShape
    sides: tuple[tuple[UnitPlace, ...], ...]

    @property
    def count(self) -> int:
        return sum(map(len, self.sides))

    def is_common(self, role: int) -> bool:
        return self.sides[0][0].lines[role] == self.sides[-1][0].lines[role]


def repeats_in(scheme: Scheme) -> list[Repeat]:
    classes: dict[tuple[UnitShape, tuple[int, ...]], list[UnitPlace]] = defaultdict(list)
    for shape, place in _units(scheme):
        classes[shape, place.lines].append(place)
    waiting = [Repeat(shape, (tuple(places),)) for (shape, _), places in classes.items()]
    repeats = []
    while waiting:
        repeat = waiting.pop(0)
        if partner := next((other for other in waiting if _can_face(repeat, other)), None):
            waiting.remove(partner)
            repeat = replace(repeat, sides=tuple(sorted((*repeat.sides, *partner.sides), key=len, reverse=True)))
        repeats.append(repeat)
    return [each for each in repeats if each.count > 1 and each.count * len(each.shape.blocks) >= _FEWEST_MACHINES]


def _can_face(a: Repeat, b: Repeat) -> bool:
    """Whether they can be the two sides of one row, which pays where they have a line or beacons in common."""
    if a.shape != b.shape or abs(a.count - b.count) > 1:
        return False
    common = [mine == theirs for mine, theirs in zip(a.sides[0][0].lines, b.sides[0][0].lines, strict=True)]
    suits = all(same or not role.both_lanes for same, role in zip(common, a.shape.roles, strict=True))
    return suits and (any(common) or a.shape.blocks[0].beacons is not None)


def _units(scheme: Scheme) -> Iterator[tuple[UnitShape, UnitPlace]]:
    stops_at: dict[int, list[tuple[int, Stop]]] = defaultdict(list)
    joined = nx.empty_graph(len(scheme.blocks))
    for number, line in enumerate(scheme.lines):
        for stop in line.stops:
            stops_at[stop.block].append((number, stop))
        if _is_link(line):
            joined.add_edge(*(stop.block for stop in line.stops))
    lanes = [_lanes(line) for line in scheme.lines]
    for members in map(sorted, nx.connected_components(joined)):
        blocks = tuple(scheme.blocks[member] for member in members)
        if len(members) <= _LARGEST_UNIT and all(map(_suits_a_cell, blocks)):
            stops = [
                (n, replace(stop, block=own)) for own, member in enumerate(members) for n, stop in stops_at[member]
            ]
            if unit := _unit(scheme, members, stops, lanes):
                yield unit


def _unit(
    scheme: Scheme, members: Sequence[int], stops: Sequence[tuple[int, Stop]], lanes: Sequence[int]
) -> tuple[UnitShape, UnitPlace] | None:
    """None if it has several dealings with one line, or if a named lane would have to be kept through the row."""
    roles: dict[int, LineRole] = {}
    links: dict[int, list[Stop]] = defaultdict(list)
    taps = []
    for number, stop in sorted(stops, key=lambda each: (each[1].block, each[1].drops, scheme.lines[each[0]].items)):
        line = scheme.lines[number]
        if _is_link(line):
            links[number].append(stop)
            continue
        role = LineRole(stop.drops, stop.rank, stop.drops and lanes[number] == 2)
        in_turn = stop.lane is not None and lanes[number] == 1
        before_a_drop = not stop.drops and any(other.lane and other.rank > stop.rank for other in line.stops)
        if roles.setdefault(number, role) != role or in_turn or before_a_drop:
            return None
        taps.append(UnitStop(list(roles).index(number), replace(stop, lane=None)))
    direct = (
        replace(scheme.lines[number], stops=tuple(sorted(ends, key=lambda stop: not stop.drops)))
        for number, ends in links.items()
    )
    taps = [tap for own in range(len(members)) for tap in _within_reach(taps, own, 1 if links else 2)]
    shape = UnitShape(tuple(scheme.blocks[m] for m in members), tuple(roles.values()), tuple(taps), tuple(direct))
    return shape, UnitPlace(tuple(members), tuple(roles), tuple(links))


def _within_reach(taps: Sequence[UnitStop], machine: int, sides: int) -> list[UnitStop]:
    """A machine's taps. Each free side has one near track, so other lines get pairs of long-handed inserters."""
    own = [tap for tap in taps if tap.stop.block == machine]
    near_only = Counter(role for role, stop in own if not stop.far)
    movable = [role for role in near_only if all(stop.far or stop.far_pair for r, stop in own if r == role)]
    moved = sorted(movable, key=near_only.__getitem__)[: max(len(near_only) - sides, 0)]
    pairs = [UnitStop(role, replace(stop, far=stop.far_pair)) for role, stop in own if role in moved and not stop.far]
    return [*(tap for tap in own if tap.role not in moved or tap.stop.far), *sorted(pairs * 2, key=pairs.index)]


def _lanes(line: Line) -> int:
    """How many lanes the drops of each item name."""
    return min(len({stop.lane for stop in line.stops if stop.lane}), 2 if len(line.items) == 1 else 1)


def _is_link(line: Line) -> bool:
    return bool(line.direct_near or line.direct_far)


def _suits_a_cell(block: Block) -> bool:
    is_machine = len(block.parts.entities) == 1 and block.parts.entities[0].recipe is not None
    return is_machine and not block.starter and all(opening.kind == "fluid" for opening in block.openings)
