"""What belts, inserters, pipes and pumps carry a minute, and how much of that a plan may ask of them."""

import math
from collections.abc import Container, Iterable
from dataclasses import dataclass, replace
from typing import Literal

from layoutkit.game.prototypes import Belt, Pump
from layoutkit.model.errors import InputError
from layoutkit.rules.catalogue import Catalogue
from layoutkit.rules.geometry import inserter_reach

Swing = Literal["drop", "take", "direct", "lift"]
"""From a machine to a belt, from a belt to a machine, between machines, or between belts."""

TICKS_PER_MINUTE = 3600
_CONNECTION_PER_MINUTE = 4200 * 60  # what one fluid connection passes in practice
_ITEM_LENGTH = 0.25  # in tiles, on a belt


@dataclass(frozen=True, slots=True)
class Margins:
    """The share of its rating that each part may be asked for."""

    machine: float
    lane: float  # that inserters load
    fed_lane: float  # that a port keeps full
    inserter: float
    border: float  # the share of the tiles beside a machine that its inserters and pipes may take
    port: float = 1  # of a belt that enters or leaves


def whole(count: float) -> int:
    """Rounds up to at least one, but not over a rounding error."""
    return max(1, math.ceil(count - 1e-7))


def fits(flow: float, capacity: float) -> bool:
    return flow <= capacity * (1 + 1e-9)


def pumped_per_minute(pump: Pump) -> float:
    return pump.per_tick * TICKS_PER_MINUTE


@dataclass(frozen=True, slots=True)
class InserterRate:
    """A kind of inserter, with its hand at the catalogue's research."""

    name: str
    reach: int
    hand: int
    swing_ticks: int  # there and back
    waits_for_full_hand: bool
    pile: int = 1  # that it builds

    @property
    def singly_per_minute(self) -> float:
        """With its hand limited to one item."""
        return TICKS_PER_MINUTE / self.swing_ticks

    def per_minute(self, swing: Swing, belt: Belt, pile: int = 1) -> float:
        """A hand fills from a belt, where items lie in piles of `pile`, and empties onto one, a pile at a time."""
        spacing, onto_belt = _ITEM_LENGTH / belt.speed, swing in ("drop", "lift")
        hand = self.hand - self.hand % self.pile if onto_belt else self.hand
        ticks, grabs, drops = float(self.swing_ticks), math.ceil(hand / pile), hand // self.pile
        if swing in ("take", "lift"):
            ticks += max(2 * grabs, spacing * (grabs - 3))
        if onto_belt and drops > 1:
            ticks += max(drops - 1, spacing * (drops - 2))
        return TICKS_PER_MINUTE * hand / ticks


class TransportRates:
    """Of a catalogue, within margins, with items in piles of `pile`. Where no belt is named, the best is meant.

    Where only the `piled` items ride so, `of` gives the rates for the others.
    """

    def __init__(
        self, catalogue: Catalogue, margins: Margins, pile: int = 1, piled: Container[str] | None = None
    ) -> None:
        self.catalogue, self.margins, self.pile = catalogue, margins, pile
        self.pipe = _CONNECTION_PER_MINUTE * margins.lane
        self.inserters, self._piled = _inserter_rates(catalogue), piled
        self._ratings: dict[tuple[Swing, str, bool], list[tuple[float, InserterRate]]] = {}
        self.flat: TransportRates = self if pile == 1 else TransportRates(catalogue, margins)

    def piling(self, items: Container[str]) -> "TransportRates":
        return TransportRates(self.catalogue, self.margins, self.pile, items)

    def filling(self) -> "TransportRates":
        """For a line that may take all of its belt."""
        return TransportRates(self.catalogue, replace(self.margins, lane=1), self.pile, self._piled)

    def singly(self, inserter: float | None = None) -> "TransportRates":
        """With hands of one item, which do the same whatever is researched. `inserter` replaces that margin."""
        catalogue = self.catalogue
        small = tuple(name for name in catalogue.inserters if catalogue.game.hand_size(name, 0) == 1)
        catalogue = replace(catalogue, inserters=small or catalogue.inserters, capacity_level=0)
        return TransportRates(catalogue, replace(self.margins, inserter=inserter or self.margins.inserter))

    def of(self, items: Iterable[str]) -> "TransportRates":
        """For a belt with these items."""
        return self if self._piled is None or all(item in self._piled for item in items) else self.flat

    def full_lane(self, belt: Belt | None = None) -> float:
        return (belt or self.catalogue.belts[-1]).lane_per_minute * self.pile

    def lane(self, belt: Belt | None = None) -> float:
        return self.full_lane(belt) * self.margins.lane

    def belt_for_either_lane(self, flow: float) -> Belt:
        """The slowest that carries a flow on one lane alone, or else the best."""
        return next((belt for belt in self.catalogue.belts if fits(flow, self.lane(belt))), self.catalogue.belts[-1])

    def most(self, swing: Swing, belt: Belt | None = None, *, mixed: bool = False) -> float:
        """What the best inserter may carry. `mixed` is for a source that holds several kinds of item."""
        return self._rated(swing, belt, mixed)[-1][0]

    def count(self, flow: float, swing: Swing, belt: Belt | None = None, *, mixed: bool = False) -> int:
        return whole(flow / self.most(swing, belt, mixed=mixed))

    def takes_both(self, flow: float, belt: Belt | None = None) -> bool:
        """Whether one inserter can take this much of two items from their belt."""
        return self.count(flow, "take", belt, mixed=True) == 1

    def cheapest(
        self, flow: float, swing: Swing, reach: int, belt: Belt | None = None, *, mixed: bool = False
    ) -> str | None:
        """The slowest inserter of this reach that carries the flow."""
        rated = self._rated(swing, belt, mixed)
        return next((kind.name for rating, kind in rated if kind.reach == reach and fits(flow, rating)), None)

    def nearest(self, flow: float, swing: Swing, reach: int, belt: Belt, *, mixed: bool) -> str | None:
        """The slowest inserter of this reach that carries the flow, or else the fastest."""
        most = max((rating for rating, kind in self._rated(swing, belt, mixed) if kind.reach == reach), default=0)
        return self.cheapest(min(flow, most), swing, reach, belt, mixed=mixed)

    def near(self, swing: Swing, belt: Belt) -> dict[str, float]:
        """What each inserter that reaches one tile may carry of mixed items, the slowest first."""
        return {kind.name: rating for rating, kind in self._rated(swing, belt, True) if kind.reach == 1}

    def rating(self, name: str, swing: Swing, belt: Belt | None = None) -> float:
        return next(rating for rating, kind in self._rated(swing, belt, False) if kind.name == name)

    def liftable(self) -> float | None:
        """The most that a long-handed inserter may lift over a belt, if one is allowed."""
        ratings = [rating for rating, kind in self._rated("lift", self.catalogue.belts[0], False) if kind.reach == 2]
        return max(ratings, default=None)

    def _rated(self, swing: Swing, belt: Belt | None, mixed: bool) -> list[tuple[float, InserterRate]]:
        belt = belt or self.catalogue.belts[-1]
        key = swing, belt.name, mixed
        if key not in self._ratings:
            # An inserter that waits for a full hand of one item would hold up the other.
            kinds = [kind for kind in self.inserters if not (mixed and kind.waits_for_full_hand)] or self.inserters
            if swing == "drop" and self.pile > 1:
                kinds = [kind for kind in self.inserters if kind.pile > 1]
            cap = self.lane(belt)
            rated = [
                (min(cap, kind.per_minute(swing, belt, self.pile) * self.margins.inserter), kind) for kind in kinds
            ]
            self._ratings[key] = sorted(rated, key=lambda entry: (entry[0], entry[1].hand))
        return self._ratings[key]


def inserter_rate(catalogue: Catalogue, name: str) -> InserterRate | None:
    """None for one whose reach no plan can use."""
    kind = catalogue.game.inserters[name]
    reach = inserter_reach(kind)
    if not reach or reach > 2:
        return None
    hand, ticks = catalogue.game.hand_size(name, catalogue.capacity_level), 0.5 / kind.rotation_speed
    pile = min(catalogue.belt_stack, hand) if kind.waits_for_full_hand else 1
    return InserterRate(name, reach, hand, 2 * math.floor(ticks), kind.waits_for_full_hand, pile)


def _inserter_rates(catalogue: Catalogue) -> list[InserterRate]:
    electric = (name for name in catalogue.inserters if catalogue.game.inserters[name].energy.source != "burner")
    rates = [rate for name in electric if (rate := inserter_rate(catalogue, name))]
    if not rates:
        raise InputError(
            f"A factory cannot run on {', '.join(catalogue.inserters)} alone: a burner inserter stops unless it "
            "handles fuel. Add an electric one, such as inserter, to `inserters`."
        )
    return rates
