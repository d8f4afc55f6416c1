"""Plans that take nothing which is neither researched nor in stock."""

from collections import Counter
from collections.abc import Callable, Collection

from layoutkit.game.load import load_game
from layoutkit.game.unlocks import locked_items
from layoutkit.model.errors import NotResearchedError
from layoutkit.model.request import Request
from layoutkit.plan.result import Plan
from layoutkit.spec import FactorySpec


def researched_plan(request: Request, plan_with: Callable[[Collection[str]], Plan]) -> Plan:
    """`plan_with` plans as if the inventory lacked some kinds: those that ran out, and of which no more can be made."""
    locked, stock = locked_items(load_game(request.game), request.unlocked), Counter(request.inventory)
    spent: set[str] = set()
    while True:
        plan = plan_with(spent)
        lacking = [item for item in Counter(plan.bill) - stock if item in locked]
        if not lacking:
            return plan
        if not (stocked := {item for item in lacking if stock[item]} - spent):
            raise _not_researched(lacking)
        spent |= stocked


def require_machines(spec: FactorySpec) -> None:
    """Fails before any time is spent on a layout."""
    parts = [
        name
        for step in spec.ratios.machines.values()
        for name in (step.machine, *step.modules, *((step.beacons.name, *step.beacons.modules) if step.beacons else ()))
    ]
    if lacking := [name for name in dict.fromkeys(parts) if not spec.catalogue.has(name)]:
        raise _not_researched(lacking)


def _not_researched(items: list[str]) -> NotResearchedError:
    return NotResearchedError(
        f"This factory takes {', '.join(items)}, which {'is' if len(items) == 1 else 'are'} not researched, and the "
        "inventory holds too few or none. Research that, or ask for something that does without.",
        tuple(items),
    )
