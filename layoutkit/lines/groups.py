"""Whole machines, and what greedy inserters make them draw from a line."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

from layoutkit.lines.flowsheet import Channel, Stage
from layoutkit.rules.throughput import InserterRate

_LONG_PULSE = 20  # seconds; belts and buffers smooth out shorter bursts
_URGENCIES = (0.92, 0.8, 0.6)


@dataclass(eq=False)
class MachineGroup:
    """Machines of one stage that serve the same consumers. Loads are in machines at full speed."""

    stage: Stage
    blocks: range
    need: float  # what they must be able to do together
    actual: float  # what they do at the target rates
    peak: float  # the most that their consumers let them do
    urgency: float  # how busy they are, or the busiest group on their way to the target
    pulse: float  # the seconds between their crafts, or the most of any group on that way

    @property
    def share(self) -> float:
        return self.need / len(self.blocks)

    @property
    def works_in_bursts(self) -> bool:
        return self.pulse > _LONG_PULSE

    @property
    def priority(self) -> int:
        """A rank among rival consumers. A group that works in long bursts, and has time to catch up, goes last."""
        return sum(self.urgency < limit for limit in _URGENCIES) if self.works_in_bursts else 0


class Member(NamedTuple):
    block: int
    group: MachineGroup


class Draw:
    """The supply that a line needs so that each consumer gets its share even when it is served last.

    The consumers before it are greedy: each runs flat out until its group or its whole stage has done enough. It is
    sufficient to look at a factory that is short of its target, and there no stage does more than its planned load.
    """

    def __init__(self, channel: Channel, members: Iterable[Member] = ()) -> None:
        self._channel = channel
        self.peak = 0.0
        self.need = 0.0
        self._by_group: dict[MachineGroup, int] = {}
        self._by_stage: dict[Stage, float] = {}
        self._last: MachineGroup | None = None
        self._slack = self._earlier_slack = float("inf")
        for member in members:
            self.add(member.group)

    def add(self, group: MachineGroup) -> None:
        """Adds one machine."""
        stage = group.stage
        rate, top, share = stage.takes[self._channel], stage.top_speed, group.share
        others = self._by_group.get(group, 0)
        self._by_group[group] = others + 1
        greedy = min((others + 1) * top, group.peak)
        before = self._by_stage.get(stage, 0)
        self._by_stage[stage] = after = before + greedy - min(others * top, group.peak)
        self.peak += rate * (min(after, stage.load) - min(before, stage.load))
        if group is not self._last:
            self._last, self._earlier_slack = group, min(self._earlier_slack, self._slack)
        # The last consumer needs only its share, not all that it could take.
        self._slack = 0 if after > stage.load else rate * (greedy - min(others * top + share, group.peak))
        self.need = self.peak - min(self._slack, self._earlier_slack)
        if len(self._by_group) == 1 and len(stage.step.ingredients) == 1:
            # With one ingredient, it does not matter which machine of a group gets it.
            self.need = min(self.need, rate * share * (others + 1))


@dataclass(slots=True)
class Transfer:
    """What one machine puts on a line or takes from it, a minute."""

    block: int
    per_minute: float
    rank: int = 0
    filters: tuple[str, ...] = ()
    blacklist: bool = False
    catches: bool = False  # must take back all that its machine has just dropped
    meters: tuple[InserterRate, ...] = ()  # its inserters, where they are to limit it


@dataclass(eq=False)
class LineFlow:
    """One item on a belt, or by-products that leave together."""

    items: tuple[str, ...]
    per_minute: float  # what the belt must be able to carry
    drops: list[Transfer] = field(default_factory=list)
    takes: list[Transfer] = field(default_factory=list)
    enters: float = 0  # at the target rates
    peak: float = 0  # as in PortFlow
    leaves: dict[str, float] = field(default_factory=dict)
    ordered: bool = False  # its producers take turns by rank, which holds only within one lane
    fills: bool = False  # it may take all of its belt
    merges: bool = False  # into a full belt, whose tier it then shares


BeltLoad = list[LineFlow]
"""The one or two items that share a belt."""
