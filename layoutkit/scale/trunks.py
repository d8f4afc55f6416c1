"""Which taps of a shelf share a belt or pipe of its bus, and in which row each of those trunks runs."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import count

from layoutkit.game.prototypes import Belt
from layoutkit.rules.catalogue import Catalogue
from layoutkit.rules.throughput import pumped_per_minute
from layoutkit.scale.cells import TAP_PITCH, BusTap


@dataclass(frozen=True, slots=True)
class TrunkLoading:
    """The share of its rating that a shared trunk may carry."""

    alike: float  # to copies of one part, where what one takes beyond its share still becomes the same product
    mixed: float  # to different parts, where a part that runs ahead would starve another target
    side_loaded: float
    at_ports: float  # where the shelves' belts are joined into the factory's own


LOADINGS = (TrunkLoading(0.95, 0.9, 0.85, 1), TrunkLoading(0.8, 0, 0.7, 0.85), TrunkLoading(0, 0, 0, 0))
"""By caution. The last shares no belt."""


@dataclass(frozen=True, slots=True)
class Trunk:
    """An input runs from the west edge to its last tap, and an output from its first tap to the east edge."""

    taps: tuple[BusTap, ...]
    belt: Belt | None
    row: int  # 0 is next to the parts
    # Two outputs of one lane each make a full belt: at `joins`, the further trunk comes down onto the nearer.
    joins: int | None = None
    far_lane: "Trunk | None" = None

    @property
    def enters(self) -> bool:
        return self.taps[0].enters

    @property
    def span(self) -> tuple[float, float]:
        return _span(self.taps)


def trunks_for(catalogue: Catalogue, taps: Sequence[BusTap], loading: TrunkLoading) -> list[Trunk]:
    """`taps` come from west to east."""
    groups: list[list[BusTap]] = []
    for tap in sorted(taps, key=lambda tap: -tap.peak):
        alike = (group for group in groups if (group[0].item, group[0].enters) == (tap.item, tap.enters))
        for group in alike:
            joined = sorted((*group, tap), key=lambda tap: tap.x)
            if _can_share(catalogue, joined, catalogue.belts[-1], loading):
                group[:] = joined
                break
        else:
            groups.append([tap])
    trunks: list[Trunk] = []
    # The trunks that end first lie nearest, so that few taps cross them. An output may take over such a row.
    for group in sorted(groups, key=lambda group: (_span(group)[1], -group[0].x)):
        row = next(row for row in count() if not any(_in_the_way(group, row, other) for other in trunks))
        trunks.append(Trunk(tuple(group), _cheapest_belt(catalogue, group, loading), row))
    room_for_pumps = TAP_PITCH if any(tap.belt is None and not tap.enters for tap in taps) else 0
    return _paired(catalogue, trunks, taps[-1].x + room_for_pumps, loading)


def _paired(catalogue: Catalogue, trunks: Sequence[Trunk], x: int, loading: TrunkLoading) -> list[Trunk]:
    """Joins pairs of outputs, east of column `x`."""
    result: list[Trunk] = []
    single: dict[str, Trunk] = {}
    for trunk in sorted(trunks, key=lambda trunk: trunk.row):
        item = trunk.taps[0].item
        if trunk.enters or trunk.belt is None or not _can_share(catalogue, trunk.taps, catalogue.belts[-1], loading):
            result.append(trunk)
        elif near := single.pop(item, None):
            x += TAP_PITCH
            far = replace(trunk, joins=x)
            belt = next(
                b for b in catalogue.belts if all(_can_share(catalogue, t.taps, b, loading) for t in (near, far))
            )
            result += [far, replace(near, belt=belt, far_lane=far)]
        else:
            single[item] = trunk
    return [*result, *single.values()]


def _span(taps: Sequence[BusTap]) -> tuple[float, float]:
    return (-math.inf, taps[-1].x) if taps[0].enters else (taps[0].x, math.inf)


def _in_the_way(taps: Sequence[BusTap], row: int, other: Trunk) -> bool:
    (start, end), (other_start, other_end) = _span(taps), other.span
    both_pipes = taps[0].belt is None and other.belt is None
    return abs(row - other.row) <= both_pipes and start < other_end + TAP_PITCH and other_start < end + TAP_PITCH


def _cheapest_belt(catalogue: Catalogue, taps: Sequence[BusTap], loading: TrunkLoading) -> Belt | None:
    if len(taps) == 1 or taps[0].belt is None:
        return taps[0].belt
    return next(belt for belt in catalogue.belts if _can_share(catalogue, taps, belt, loading))


def _can_share(catalogue: Catalogue, taps: Sequence[BusTap], belt: Belt, loading: TrunkLoading) -> bool:
    total = sum(tap.peak for tap in taps)
    if taps[0].belt is None:
        return total <= LOADINGS[0].alike * pumped_per_minute(catalogue.pump)
    if any(len(tap.ports) > 1 for tap in taps) or catalogue.game.items[taps[0].item].hatches:
        return False
    if not taps[0].enters:
        return total <= loading.side_loaded * belt.lane_per_minute  # every tap joins the near lane
    share = loading.alike if len({tap.part for tap in taps}) == 1 else loading.mixed
    return total <= share * 2 * belt.lane_per_minute and _lanes_suffice(catalogue, taps, belt)


def _lanes_suffice(catalogue: Catalogue, taps: Sequence[BusTap], belt: Belt) -> bool:
    """Splitters keep lanes. If all before it drain the same lane, a part on a slower belt gets little of the other."""
    drained = spared = belt.lane_per_minute
    for tap in taps:
        flow = tap.peak
        # The part's line may be slower than its port's tunnel, but it is never too slow for its flow.
        slowest = next((b.lane_per_minute for b in catalogue.belts if flow <= 2 * b.lane_per_minute), flow / 2)
        if min(drained, slowest) + min(spared, slowest) < flow:
            return False
        taken = min(flow, drained, tap.belt.lane_per_minute if tap.belt else flow)
        drained, spared = drained - taken, spared - (flow - taken)
    return True
