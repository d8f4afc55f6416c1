"""Runs a plan again, fed and drained as it might be in a real base."""

from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

from layoutkit.game.load import load_game
from layoutkit.game.quality import plain
from layoutkit.game.spoiling import hatching
from layoutkit.model.factory import Port
from layoutkit.plan.proof import shortfall
from layoutkit.plan.result import Plan
from layoutkit.verify.simulate import Phase, simulate_factory

Replays = Literal["all", "research"]

_OUTAGE = 600  # seconds


class Replay(NamedTuple):
    name: str
    plan: Plan
    phases: Sequence[Phase] = (Phase(),)
    excused: frozenset[str] = frozenset()  # the targets that may fall short


def failed_replay(plan: Plan, kinds: Replays = "all") -> str:
    """Why the plan falls short in one of the replays, if it does. Its proof was the run with full belts."""
    in_play = (*_feedings(plan), *_outages(plan)) if kinds == "all" else ()
    for name, changed, phases, excused in (*in_play, *_research(plan)):
        targets = {item: rate for item, rate in plan.targets.items() if item not in excused}
        if targets and (reason := shortfall(simulate_factory(changed, phases=phases), targets)):
            return f"{name}, {reason}."
    return ""


def _feedings(plan: Plan) -> Iterator[Replay]:
    game = load_game(plan.game)
    lane = game.belts[plan.request.belt].lane_per_minute
    # A lane that carries no more than the stated rate has nothing for a target that runs ahead.
    drawn = Phase(held=plan.outputs if len(plan.targets) > 1 else ())
    for side in () if plan.request.premixed else ("left", "right"):
        inputs = tuple(
            port
            if game.items[port.item].fluid or (port.per_minute or 0) > lane
            else port.model_copy(update={"lane": side})
            for port in plan.inputs
        )
        yield Replay(f"Fed on the {side} lane", plan.model_copy(update={"inputs": inputs}), [drawn])
    yield Replay("At the stated rates", plan, [Phase(held=(*plan.inputs, *plan.outputs))])


def _outages(plan: Plan) -> Iterator[Replay]:
    # Where the starter spoils or eggs can hatch, the plan says that it does not get over an outage.
    restarts = not any(charge.item in plan.ratios.perishables for charge in plan.starter)
    restarts &= not hatching(load_game(plan.game), plan.ratios.perishables)
    for item, ports in _by_item(plan.inputs if restarts else ()).items():
        yield Replay(f"With {item} late", plan, [Phase(_OUTAGE, ports), Phase()])
        yield Replay(f"After {item} ran dry", plan, [Phase(), Phase(_OUTAGE, ports), Phase()])
    for item, ports in _by_item(plan.outputs).items():
        stopped = {port.item for port in plan.outputs if any((port.x, port.y) == (p.x, p.y) for p in ports)}
        needy = {port.item for port in plan.outputs if stopped & set(port.needs_taken)}
        yield Replay(f"With {item} blocked", plan, [Phase(stopped=ports)], frozenset(stopped | needy))
        yield Replay(f"After {item} was blocked", plan, [Phase(), Phase(_OUTAGE, ports), Phase()])


def _research(plan: Plan) -> Iterator[Replay]:
    game = load_game(plan.game)
    hands = {name: game.hand_size(name, len(game.hand_bonuses) - 1) for name in plan.hand_sizes}
    if hands != plan.hand_sizes:
        yield Replay("With all inserter research", plan.model_copy(update={"hand_sizes": hands}))
    used = (
        game.recipes[name] for entity in plan.layout.entities if (name := plain(entity.recipe or "")) in game.recipes
    )
    if top := {recipe.name: recipe.max_productivity for recipe in used if recipe.productivity_per_level}:
        yield Replay("With top productivity", plan.model_copy(update={"hand_sizes": hands, "recipe_productivity": top}))


def _by_item(ports: Sequence[Port]) -> dict[str, tuple[Port, ...]]:
    return {port.item: tuple(other for other in ports if other.item == port.item) for port in ports}
