"""Sets plans beside the blueprints that players made for the same requests."""

import time
from collections.abc import Sequence
from functools import cache
from statistics import geometric_mean
from typing import Any

from layoutkit.bench.player_cases import LayoutFigures, PlayerMatch
from layoutkit.game.load import load_game
from layoutkit.game.pack import Game
from layoutkit.model.control import Control
from layoutkit.model.errors import NoSolutionError
from layoutkit.model.geometry import Direction
from layoutkit.model.layout import Layout
from layoutkit.model.request import make_request
from layoutkit.model.value import Value
from layoutkit.plan.factory import plan_request
from layoutkit.plan.result import Plan
from layoutkit.rules.throughput import whole

HEADER = f"{'Ours, and the player':28}{'Area':>18}{'Plates':>20}{'Tunnels':>10}{'Curves':>10}{'Ports':>9}{'CPU s':>7}"

_PLATES = ("iron-plate", "copper-plate")


class MatchResult(Value):
    id: str
    player: LayoutFigures
    cpu_seconds: float
    ours: LayoutFigures | None = None
    ports: int = 0
    least_ports: int = 0
    error: str | None = None

    def __str__(self) -> str:
        ours, theirs = self.ours, self.player
        if ours is None:
            return f"{self.id:28}{self.error}"
        return (
            f"{self.id:28}{ours.area:7}{theirs.area:6}{ours.area / theirs.area:5.2f}"
            f"{ours.plates:8.0f}{theirs.plates:7.0f}{ours.plates / theirs.plates:5.2f}"
            f"{ours.tunnels:6}{theirs.tunnels:4}{ours.curves:6}{theirs.curves:4}"
            f"{f'{self.ports} of {self.least_ports}':>9}{self.cpu_seconds:7.1f}"
        )


def compare(match: PlayerMatch, *, cp_sat: bool = True, **options: Any) -> tuple[MatchResult, Plan | None]:
    began = time.process_time()
    try:
        plan = plan_request(make_request(**match.request | options), Control(), cp_sat=cp_sat)
    except NoSolutionError as error:
        return MatchResult(
            id=match.id, player=match.player, cpu_seconds=time.process_time() - began, error=str(error)
        ), None
    seconds, game = time.process_time() - began, load_game(plan.game)
    return MatchResult(
        id=match.id,
        player=match.player,
        cpu_seconds=seconds,
        ours=figures_of(plan.layout, game),
        ports=len(plan.inputs) + len(plan.outputs),
        least_ports=_least_ports(plan, game),
    ), plan


def totals(results: Sequence[MatchResult]) -> dict[str, float]:
    """Ours over the players'. Area and plates are geometric means, and tunnels and curves are summed."""
    pairs = [(result.ours, result.player) for result in results if result.ours]
    if not pairs:
        return {}
    bends = [sum(figures.tunnels + figures.curves for figures in side) for side in zip(*pairs, strict=True)]
    return {
        "area": geometric_mean(ours.area / theirs.area for ours, theirs in pairs),
        "worst area": max(ours.area / theirs.area for ours, theirs in pairs),
        "plates": geometric_mean(ours.plates / theirs.plates for ours, theirs in pairs),
        "tunnels and curves": bends[0] / max(bends[1], 1),
    }


def figures_of(layout: Layout, game: Game) -> LayoutFigures:
    carriers = (
        *game.belts,
        *game.inserters,
        *(name for name, kind in game.pipes.items() if kind.type != "storage-tank"),
    )
    return LayoutFigures(
        area=layout.size[0] * layout.size[1],
        tunnels=sum(entity.tunnel == "input" for entity in layout.entities),
        curves=_curves(layout, game),
        plates=sum(_plates(game, entity.name) for entity in layout.entities if entity.name in carriers),
    )


def _curves(layout: Layout, game: Game) -> int:
    """A belt turns where it is fed from one side alone."""
    belts = [entity for entity in layout.entities if entity.name in game.belts]
    fed = {(e.direction.ahead(tile), e.direction) for e in belts if e.tunnel != "input" for tile in e.tiles()}
    feeds = (
        (belt, [way for way in Direction if way != belt.direction.opposite and ((belt.x, belt.y), way) in fed])
        for belt in belts
        if game.belts[belt.name].type == "transport-belt"
    )
    return sum(len(ways) == 1 and ways[0] != belt.direction for belt, ways in feeds)


@cache
def _plates(game: Game, item: str) -> float:
    if item in _PLATES or item not in game.recipes or game.items[item].fluid:
        return float(item in _PLATES)
    recipe = game.recipes[item]
    return sum(each.amount * _plates(game, each.item) for each in recipe.ingredients) / recipe.products[0].amount


def _least_ports(plan: Plan, game: Game) -> int:
    belt, ratios = 2 * game.belts[plan.request.belt].lane_per_minute, plan.ratios
    rates = (*ratios.inputs.items(), *ratios.targets.items(), *ratios.surplus.items())
    return sum(1 if game.items[item].fluid else whole(rate / belt) for item, rate in rates)
