"""`plan_factory`: the pipeline from end to end."""

from collections import Counter
from concurrent.futures import Executor
from contextlib import suppress
from typing import Any

from layoutkit.game.pack import Game
from layoutkit.model.control import Control
from layoutkit.model.errors import InputError, NoSolutionError
from layoutkit.model.layout import Layout
from layoutkit.model.ratios import Ratios
from layoutkit.model.request import Request, Target, make_request
from layoutkit.plan.in_parts import design_any_size
from layoutkit.plan.proof import Proven
from layoutkit.plan.result import Plan
from layoutkit.plan.warm import warm_up
from layoutkit.ratio.resolve import resolve_request
from layoutkit.ratio.solve import solve
from layoutkit.scale.book import book_of

_PROOF_SECONDS_PER_MACHINE = 0.01


def plan_factory(
    target: Target | None = None,
    rate: float | str | None = None,
    *,
    control: Control | None = None,
    executor: Executor | None = None,
    **options: Any,
) -> Plan:
    """Design a compact factory, and prove in the simulator that it reaches its rate.

    `target` is a name, a mapping of names to rates, or a `Request`; `options` are the fields of `Request`. Rates are
    per minute. `control` receives progress, and can stop the search, which then gives its best layout so far.
    An `executor` runs the parts of a large factory, and rival `seeds`, in place of the local cores.

    Raises `InputError` for a bad request, and `NoSolutionError` or one of its kinds where no plan was found.
    """
    asked = make_request(target, rate, **options)
    game, request = resolve_request(asked)
    ratios = solve(game, request)
    refuse_unheated(game, request, ratios)
    control = _timed(control or Control(), request, ratios)
    if request.site is None and request.inventory is None:
        return _plan(game, request, design_any_size(game, request, control, executor))

    # These bring in CP-SAT and shapely, whose import would add half a second to every small plan.
    from layoutkit.plan.on_site import design_on_site
    from layoutkit.site.stock import within_stock

    design = design_on_site if request.site else design_any_size
    *thrifty, last = within_stock(game, request, asked)
    for version in thrifty:
        with suppress(NoSolutionError):
            return _plan(game, version, design(game, version, control, executor))
    return _plan(game, last, design(game, last, control, executor))


def refuse_unheated(game: Game, request: Request, ratios: Ratios) -> None:
    """No layout has heat pipes, so one for a freezing planet is given only to those who name that planet."""
    if request.planet is None and ratios.planet in game.planets and game.planets[ratios.planet].freezes:
        raise InputError(
            f"This factory must stand on {ratios.planet}, where machines freeze, and heating is not planned. Supply "
            f"what comes from there as `inputs`, or set `planet` to {ratios.planet} for a layout without heat pipes."
        )


def _timed(control: Control, request: Request, ratios: Ratios) -> Control:
    """The search stops early enough to leave time for the proof. Compiling, on the first run, does not count."""
    limit = request.time_limit
    seconds = limit and limit - min(limit / 3, _PROOF_SECONDS_PER_MACHINE * (ratios.machine_count + 20))
    timed = control.within(seconds)
    return control.within(seconds) if warm_up(control) else timed


def _plan(game: Game, request: Request, proven: Proven) -> Plan:
    width, height = proven.draft.layout.size
    bill = _bill(game, proven.draft.layout)
    return Plan(
        **dict(proven.factory),
        targets=request.targets,
        book=book_of(proven.draft.layout, game),
        width=width,
        height=height,
        bill=bill,
        to_craft={} if request.inventory is None else Counter(bill) - Counter(request.inventory),
        request=request,
        ratios=proven.ratios,
        simulation=proven.simulation,
    )


def _bill(game: Game, layout: Layout) -> dict[str, int]:
    placed_by = {item.places: item.name for item in game.items.values() if item.places}
    items = Counter(e.name if e.name in game.items else placed_by.get(e.name, e.name) for e in layout.entities)
    items.update(module for entity in layout.entities for module in entity.modules)
    return dict(items.most_common())
