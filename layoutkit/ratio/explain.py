"""Why a request has no balance."""

from layoutkit.game.pack import Game
from layoutkit.model.errors import InfeasibleError, InputError, LayoutkitError
from layoutkit.model.quantity import figure
from layoutkit.model.request import Request
from layoutkit.ratio.balance import best_balance
from layoutkit.ratio.menu import Menu

_CAUSES_SHOWN = 3


def why_infeasible(game: Game, request: Request, menu: Menu) -> LayoutkitError:
    """Lifts the request's limits one at a time, and blames the first whose lifting helps."""
    targets = ", ".join(request.targets)
    unlimited = request.changed(supply={})
    if request.supply and (balance := best_balance(menu, unlimited)):
        short = {i: rate for i, rate in balance.inputs.items() if rate > float(request.supply.get(i, rate + 1))}
        needs = ", ".join(
            f"{figure(short[i])}/min of {i} (supplied: {figure(float(request.supply[i]))})" for i in short
        )
        return InfeasibleError(
            f"{targets} needs {needs}. Supply more, or leave out the rate to get the most that it allows.", tuple(short)
        )
    if request.surplus is not None and (balance := best_balance(menu, unlimited.changed(surplus=None))):
        stuck = tuple(item for item in balance.surplus if item not in request.surplus)
        return InfeasibleError(
            f"Making {targets} also makes {' and '.join(stuck)}, which nothing uses up. "
            f"Add {'it' if len(stuck) == 1 else 'them'} to `surplus`, or add a target that takes the excess.",
            (*request.targets, *stuck),
        )
    return _missing_source(game, request, menu)


def _missing_source(game: Game, request: Request, menu: Menu) -> LayoutkitError:
    lacking = _lacking(request, menu)
    causes = [
        (item, name, bar)
        for item in lacking
        for name, bar in menu.barred.items()
        if any(product.item == item for product in game.recipes[name].products)
    ]
    target = lacking[0] if lacking else ", ".join(request.targets)
    if not causes:
        makers = [step for step in menu.steps.values() if target in step.products]
        if lacking and not makers:
            return InfeasibleError(
                f"No recipe makes {target}, and it is not mined or pumped on {menu.planet.name}. "
                "Choose a target that machines craft.",
                (target,),
            )
        items = tuple(lacking or request.targets)
        return InfeasibleError(
            f"The recipes for {', '.join(items)} only feed each other. Supply one of these through `inputs`.", items
        )
    # One cause for each item says more than every recipe of the first.
    shown = list({item: (item, name, bar) for item, name, bar in reversed(causes)}.values())[::-1][:_CAUSES_SHOWN]
    shown.sort(key=lambda cause: lacking.index(cause[0]))
    reasons = " ".join(f"The recipe {name}{f' for {item}' * (item != name)} {bar.reason}." for item, name, bar in shown)
    suppliable = [item for item, _, _ in shown if item not in request.targets and not game.items[item].spoils]
    remedy = f"Supply {' and '.join(suppliable)} through `inputs`, or change" if suppliable else "Change"
    message = f"{target} cannot be made. {reasons} {remedy} the request."
    if any(bar.refused for _, _, bar in shown):
        return InputError(message)
    return InfeasibleError(message, tuple(dict.fromkeys((target, *(item for item, _, _ in shown)))))


def _lacking(request: Request, menu: Menu) -> list[str]:
    """The items that cannot be had, from the targets down their chains."""
    had = set(menu.prices)
    size = -1
    while size < len(had):
        size = len(had)
        for step in menu.steps.values():
            if all(item in had or step.net(item) >= 0 for item in (*step.ingredients, *step.fuel)):
                had |= {item for item in step.products if step.net(item) > 0}
    lacking = [item for item in request.targets if item not in had]
    for item in lacking:  # grows
        for step in menu.steps.values():
            if item in step.products:
                lacking += [i for i in (*step.ingredients, *step.fuel) if i not in had and i not in lacking]
    return lacking
