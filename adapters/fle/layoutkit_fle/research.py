"""Keeps a plan to what the player's force has researched."""

from collections import Counter
from collections.abc import Callable, Collection

from layoutkit import Game, InfeasibleError, LayoutkitError, Plan, Request
from layoutkit_fle.materials import shopping
from layoutkit_fle.report import listed

_PLENTY = 10_000
_LOST_RESEARCH = (
    "If this is a lab task, a bare env.reset() has removed its research: "
    'reset with options={"game_state": task.starting_game_state}.'
)


def researched_plan(game: Game, request: Request, locked: Collection[str], design: Callable[[Request], Plan]) -> Plan:
    """`design(request)`, without `locked` recipes, and with no building that is neither in stock nor researched."""
    if not locked:
        return design(request)
    if request.only_recipes is None:
        request = request.changed(only_recipes=tuple(sorted(game.recipes.keys() - set(locked))))
        design = _blaming_research(design)
    plan = design(request)
    if lacking := _locked_buildings(game, plan, locked):
        stock = Counter(request.inventory)
        plan = design(_with_researched_buildings(game, request, locked, lacking))
        kept = plan.request.changed(inventory=request.inventory)
        plan = plan.model_copy(update={"to_craft": dict(Counter(plan.bill) - stock), "request": kept})
    if lacking := _locked_buildings(game, plan, locked):
        raise InfeasibleError(
            f"The factory takes {listed(lacking)} more than the character holds, and the recipes for that are not "
            f"researched. Research them, or ask for less. {_LOST_RESEARCH}",
            tuple(lacking),
        )
    return plan


def _blaming_research(design: Callable[[Request], Plan]) -> Callable[[Request], Plan]:
    """The agent never gave `only_recipes`, so an error must not name it."""

    def designed(request: Request) -> Plan:
        try:
            return design(request)
        except LayoutkitError as error:
            if "only_recipes" not in str(error):
                raise
            cause = str(error).replace("is not among only_recipes", "is not researched")
            raise InfeasibleError(f"{cause} {_LOST_RESEARCH}", getattr(error, "clashing", ())) from None

    return designed


def _locked_buildings(game: Game, plan: Plan, locked: Collection[str]) -> dict[str, int]:
    stock = plan.request.inventory or {}
    return {
        item: count
        for item, count in plan.to_craft.items()
        if not shopping(game, {item: stock.get(item, 0) + count}, stock, locked).unobtainable.keys().isdisjoint(locked)
    }


def _with_researched_buildings(
    game: Game, request: Request, locked: Collection[str], lacking: Collection[str]
) -> Request:
    """The planner keeps to the stock where it can, so it is told of plenty of every kind that can be crafted."""
    kinds = (*game.machines, *game.drills, *game.inserters, *game.poles)
    craftable = [name for name in kinds if not shopping(game, {name: 1}, {}, locked).unobtainable]
    request = request.changed(inventory={**(request.inventory or {}), **dict.fromkeys(craftable, _PLENTY)})
    lacks_tunnels = any(belt.underground in lacking for belt in game.belts.values())
    return request.changed(max_tunnel=0) if lacks_tunnels else request
