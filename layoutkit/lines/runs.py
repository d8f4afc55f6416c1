"""Divides the consumers of an item among belts and direct inserters, for the least area."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from operator import mul

from layoutkit.lines.flowsheet import Channel, Stage
from layoutkit.lines.groups import BeltLoad, Draw, Member
from layoutkit.lines.sizing import DIRECT_TILES, LINE_TILES, PORT_TILES, STOP_TILES, Sizing
from layoutkit.rules.throughput import fits

_LONGEST_RUN = 64  # consumers; more would be slow to route and slow to fill
_ENDS_TRIED = 10  # a belt is best nearly as long as it can be, or ends where the recipe changes
_CROWDING_STOP_TILES = 9  # a flow that takes several inserters takes both lanes and the nearest track too
_FEWEST_IN_A_ROW = 3
_SPLIT_ROW_TILES = 6
_CELL_CONSUMERS = 3
_CELL_PRODUCERS = 4
_NEIGHBOURS = 4  # that one machine can be joined to directly


@dataclass(frozen=True, slots=True)
class Unit:
    """Consumers that stay together: one machine, or those that share a belt with a second item."""

    members: tuple[Member, ...]
    load: BeltLoad | None = None
    partner: Channel | None = None


@dataclass(frozen=True, slots=True)
class Run:
    """Consumers with producers of their own."""

    units: Sequence[Unit]
    direct: bool

    @property
    def members(self) -> list[Member]:
        return [member for unit in self.units for member in unit.members]


def direct_tiles(sizing: Sizing, maker: Stage, flow: float, makers: int, takers: int) -> float:
    """The area of a cell of directly joined machines, or infinity if such a cell is not allowed."""
    shared = makers > 1 and takers > 1
    if makers > _CELL_PRODUCERS or (shared and (not sizing.style.shared_cells or math.gcd(makers, takers) > 1)):
        return math.inf
    links = makers + takers - 1
    inserters = links * sizing.transport.count(flow / max(makers, takers), "take")
    # Each further link makes the cell harder to pack.
    return makers * sizing.machine_tiles(maker) + DIRECT_TILES * inserters + 0.25 * links * (links - 1)


class Divider:
    """Finds the cheapest division of a row of consumers into runs, by dynamic programming.

    `makers` has the stage behind each channel of the belt, or None where the item is supplied. `cuts` has the blocks
    at which other runs begin, and gains those of these.
    """

    def __init__(
        self, sizing: Sizing, makers: Mapping[Channel, Stage | None], neighbours: Mapping[int, int], cuts: set[int]
    ) -> None:
        self._sizing, self._makers, self._neighbours = sizing, makers, neighbours
        self._cuts = cuts
        self._crowding = [sizing.crowding(maker) for maker in makers.values()]

    def divide(self, units: Sequence[Unit]) -> list[Run]:
        best: dict[int, tuple[float, int, bool]] = {0: (0, 0, False)}
        take_tiles = [self._take_tiles(unit) for unit in units]
        for start in range(len(units)):
            if start not in best:
                continue
            for direct, options in ((False, self._belts(units, start)), (True, self._cells(units, start))):
                for end, tiles in options:
                    total = best[start][0] + tiles + (0 if direct else sum(take_tiles[start:end]))
                    if end not in best or total < best[end][0] - 1e-9:
                        best[end] = total, start, direct
        runs, end = [], len(units)
        while end:
            _, start, direct = best[end]
            runs.append(Run(units[start:end], direct))
            self._cuts.add(units[start].members[0].block)
            end = start
        return runs[::-1]

    def _take_tiles(self, unit: Unit) -> float:
        group = unit.members[0].group
        flow = group.share * sum(group.stage.takes[channel] for channel in self._makers)
        inserters = self._sizing.transport.count(flow, "take")
        crowds_a_row = self._sizing.style.for_rows and inserters > 1
        return 0 if unit.partner else (_CROWDING_STOP_TILES if crowds_a_row else STOP_TILES) * inserters

    def _belts(self, units: Sequence[Unit], start: int) -> Iterator[tuple[int, float]]:
        """The ends worth trying for a belt that begins at `start`, with the area of its supply."""
        draws = [Draw(channel) for channel in self._makers]
        capacity = self._sizing.belt if len(draws) == 1 else self._sizing.lane
        partner: Channel | None = None
        stages: set[Stage] = set()
        ends: list[tuple[int, list[float]]] = []
        for end, unit in enumerate(units[start : start + _LONGEST_RUN], start + 1):
            stage = unit.members[0].group.stage
            if unit.partner:
                if partner or any(self._is_disturbed(other, unit.partner) for other in stages):
                    break
                partner, capacity = unit.partner, self._sizing.lane
            elif partner and self._is_disturbed(stage, partner):
                break
            stages.add(stage)
            for draw in draws:
                for member in unit.members:
                    draw.add(member.group)
            needs = [draw.need for draw in draws]
            if ends and not fits(max(map(mul, needs, self._crowding)), capacity):
                break
            ends.append((end, needs))
        for end, needs in ends:
            if self._sizing.style.for_rows:
                splits_a_row = end < len(units) and units[end].members[0].block not in self._cuts
                yield end, self._supply_tiles(needs, end - start) + _SPLIT_ROW_TILES * splits_a_row
            elif (
                end > ends[-1][0] - _ENDS_TRIED
                or units[end].members[0].group.stage is not units[end - 1].members[0].group.stage
            ):
                yield end, self._supply_tiles(needs, ends[-1][0] - end)

    def _is_disturbed(self, stage: Stage, other: Channel) -> bool:
        """Whether a machine would help itself to another item that passes on its belt."""
        game, kind = self._sizing.sheet.game, stage.machine
        if any(channel.item == other.item for channel in stage.takes):
            return True
        if game.items[other.item].fuel_category in kind.energy.fuel_categories:
            return True
        return kind.type in ("furnace", "lab", "rocket-silo")  # no recipe limits what these take

    def _supply_tiles(self, needs: list[float], length: int) -> float:
        sizing = self._sizing
        tiles = PORT_TILES if None in self._makers.values() else LINE_TILES
        for need, (channel, maker) in zip(needs, self._makers.items(), strict=True):
            if maker:
                count = sizing.machines(maker, need / maker.gives[channel])
                tiles += count * (
                    sizing.machine_tiles(maker) + STOP_TILES * sizing.transport.count(need / count, "drop")
                )
        # Among equals, lines of like length are easier to route than a long one and a short one.
        return tiles + 1e-3 * length**2 / _LONGEST_RUN

    def _may_join_directly(self, channel: Channel, member: Member) -> bool:
        """A row's machines are joined directly in one step at most, so that its cell stays small."""
        if self._sizing.sheet.spoils(channel):
            return False  # the placer may lay a belt instead, which would need a way out for spoilage
        style, (block, group) = self._sizing.style, member
        if not style.for_rows or group.stage.load < _FEWEST_IN_A_ROW - 1:
            return style.direct or style.for_rows
        is_heavy = self._sizing.transport.count(group.share * group.stage.takes[channel], "take") > 1
        return not self._neighbours.get(block) and (style.direct or (is_heavy and style.shared_cells))

    def _cells(self, units: Sequence[Unit], start: int) -> Iterator[tuple[int, float]]:
        (channel, maker), *others = self._makers.items()
        if others or not maker or not self._may_join_directly(channel, units[start].members[0]):
            return
        draw, busiest = Draw(channel), 0
        for takers, unit in enumerate(units[start : start + _CELL_CONSUMERS], 1):
            if unit.partner:
                return
            block, group = unit.members[0]
            draw.add(group)
            busiest = max(busiest, self._neighbours.get(block, 0))
            makers = self._sizing.machines(maker, draw.need / maker.gives[channel])
            first = units[start].members[0].group
            alike = group is first
            if not alike and (group.works_in_bursts or first.works_in_bursts):
                return  # one's burst would starve the other, and only a belt can serve them in order
            if busiest + math.ceil(makers / takers) <= _NEIGHBOURS and (makers == 1 or alike):
                tiles = direct_tiles(self._sizing, maker, draw.need, makers, takers)
                if tiles < math.inf:
                    yield start + takers, tiles
