"""How many recyclers each pass takes, and what feeds them."""

from collections.abc import Mapping

from layoutkit.game.effects import crafts_per_minute, machine_effects
from layoutkit.game.prototypes import Belt, Machine, Recipe
from layoutkit.lines.recycling.blocks import Feed
from layoutkit.rules.throughput import TransportRates, fits, whole


class Recyclers:
    """`recipes` are by the item that each takes."""

    def __init__(
        self, kind: Machine, modules: tuple[str, ...], recipes: Mapping[str, Recipe], transport: TransportRates
    ) -> None:
        self._recipes, self._transport, self._game = recipes, transport, transport.catalogue.game
        self.kind, self.modules = kind, modules
        self._singly = transport.singly(inserter=1)

    def for_scrap(self, recipe: Recipe, per_minute: float, belt: Belt) -> tuple[list[Feed], float]:
        """And what they take. Nothing else holds them back, so the last is fed no faster than it must be."""
        speed, width = self._per_minute(recipe), self.kind.width
        options = [
            (rating * count, Feed(name, count))
            for count in range(1, width + 1)
            for name, rating in self._transport.near("take", belt).items()
        ]
        fed, full = next((option for option in options if fits(speed, option[0])), max(options))
        each = min(speed, fed)
        count = whole(per_minute / each)
        rest = per_minute - (count - 1) * each
        slower = [
            (rating * inserters, Feed(name, inserters, 1))
            for inserters in range(1, width + 1)
            for name, rating in self._singly.near("take", belt).items()
            if rest <= rating * inserters < each and self._game.hand_size(name, 0) == 1
        ]
        last_rate, last = min(slower, default=(each, full))
        return [*[full] * (count - 1), last], (count - 1) * each + last_rate

    def for_qualities(self, item: str, per_minute: float, belt: Belt) -> list[Feed]:
        """For one item of several qualities. A second inserter holds the next ready, where that saves recyclers."""
        return min(
            (self.for_mixed({item: per_minute}, belt, count) for count in range(1, self.kind.width + 1)), key=len
        )

    def for_mixed(self, per_minute: Mapping[str, float], belt: Belt, inserters: int = 1) -> list[Feed]:
        """A recycler holds one kind of item, so its inserter may bring them singly, and it unloads before the next."""
        name, rating = max(self._singly.near("take", belt).items(), key=lambda option: option[1])
        swing = self._game.hand_size(name, 0) / rating / inserters
        minutes = 0.0
        for item, rate in per_minute.items():
            recipe = self._recipes[item]
            unloading = sum(p.amount * p.probability for p in recipe.products) / belt.lane_per_minute
            minutes += rate * max(swing, 1 / self._per_minute(recipe) + unloading)
        return [Feed(name, inserters)] * whole(minutes / self._transport.margins.inserter)

    def _per_minute(self, recipe: Recipe) -> float:
        """No beacon is sure to reach into a row."""
        effects = machine_effects(self._game, self.kind, recipe, self.modules)
        return float(crafts_per_minute(self.kind, recipe, effects))
