"""The belts and inserters that a request allows, and what each may be asked to carry a minute."""

import math
from dataclasses import dataclass
from typing import Literal

from layoutkit.game.pack import Game
from layoutkit.game.prototypes import Belt
from layoutkit.lines.margins import Margins, fits, whole
from layoutkit.model.errors import InputError
from layoutkit.model.request import Request

Move = Literal["drop", "take", "direct", "lift"]
"""From a machine to a belt, from a belt to a machine, between machines, or between belts."""

_TICKS_PER_MINUTE = 3600
_CONNECTION_PER_MINUTE = 4200 * 60  # what one fluid connection passes in practice
_ITEM_LENGTH = 0.25  # in tiles, on a belt


@dataclass(frozen=True, slots=True)
class Arm:
    """A kind of inserter, with its hand at the request's research."""

    name: str
    reach: int
    hand: int
    swing_ticks: int  # there and back
    waits_for_full_hand: bool

    def per_minute(self, move: Move, belt: Belt) -> float:
        """A hand fills from a belt, and empties onto one, an item at a time."""
        spacing = _ITEM_LENGTH / belt.speed
        ticks = float(self.swing_ticks)
        if move in ("take", "lift"):
            ticks += max(2 * self.hand, spacing * (self.hand - 3))
        if move in ("drop", "lift") and self.hand > 1:
            ticks += max(self.hand - 1, spacing * (self.hand - 2))
        return _TICKS_PER_MINUTE * self.hand / ticks


class Carriers:
    def __init__(self, game: Game, request: Request, margins: Margins) -> None:
        self.margins = margins
        self.filters = request.filters
        self.best_belt = game.belts[request.belt]
        allowed = (b for b in game.belts.values() if b.type == "transport-belt" and b.speed < self.best_belt.speed)
        self.belts = [*sorted(allowed, key=lambda belt: belt.speed), self.best_belt]
        self.pipe = _CONNECTION_PER_MINUTE * margins.lane
        self._arms = _arms(game, request)
        self._ratings: dict[tuple[Move, str, bool], list[tuple[float, Arm]]] = {}

    def lane(self, belt: Belt | None = None) -> float:
        return (belt or self.best_belt).lane_per_minute * self.margins.lane

    def most(self, move: Move, belt: Belt | None = None, *, mixed: bool = False) -> float:
        """What the best inserter may carry. `mixed` is for a source that holds several kinds of item."""
        return self._rated(move, belt, mixed)[-1][0]

    def count(self, flow: float, move: Move, belt: Belt | None = None, *, mixed: bool = False) -> int:
        return whole(flow / self.most(move, belt, mixed=mixed))

    def takes_both(self, flow: float, belt: Belt | None = None) -> bool:
        """Whether one inserter can take this much of two items from their belt."""
        return self.count(flow, "take", belt, mixed=True) == 1

    def cheapest(
        self, flow: float, move: Move, reach: int, belt: Belt | None = None, *, mixed: bool = False
    ) -> str | None:
        """The slowest inserter of this reach that carries the flow."""
        rated = self._rated(move, belt, mixed)
        return next((arm.name for rating, arm in rated if arm.reach == reach and fits(flow, rating)), None)

    def rating(self, name: str, move: Move, belt: Belt | None = None) -> float:
        return next(rating for rating, arm in self._rated(move, belt, False) if arm.name == name)

    def liftable(self) -> float | None:
        """The most that a long-handed inserter may lift over a belt, if one is allowed."""
        ratings = [rating for rating, arm in self._rated("lift", self.belts[0], False) if arm.reach == 2]
        return max(ratings, default=None)

    def _rated(self, move: Move, belt: Belt | None, mixed: bool) -> list[tuple[float, Arm]]:
        belt = belt or self.best_belt
        key = move, belt.name, mixed
        if key not in self._ratings:
            # An arm that waits for a full hand of one item would hold up the other.
            arms = [arm for arm in self._arms if not (mixed and arm.waits_for_full_hand)] or self._arms
            cap = self.lane(belt)
            rated = [(min(cap, arm.per_minute(move, belt) * self.margins.inserter), arm) for arm in arms]
            self._ratings[key] = sorted(rated, key=lambda entry: (entry[0], entry[1].hand))
        return self._ratings[key]


def _arms(game: Game, request: Request) -> list[Arm]:
    arms = []
    for name in request.inserters:
        kind = game.inserters[name]
        reach = round(-kind.pickup[1])
        if kind.energy.source != "burner" and reach in (1, 2) and round(kind.drop[1]) == reach:
            hand = game.hand_size(name, request.capacity_level)
            arms.append(Arm(name, reach, hand, 2 * math.floor(0.5 / kind.rotation_speed), kind.waits_for_full_hand))
    if not arms:
        raise InputError(
            f"A factory cannot run on {', '.join(request.inserters)} alone: a burner inserter stops unless it "
            "handles fuel. Add an electric one, such as inserter, to `inserters`."
        )
    return arms
