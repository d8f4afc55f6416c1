"""`plan_factory`: the pipeline from end to end."""

import time
from collections import Counter
from collections.abc import Collection
from concurrent.futures import Executor
from contextlib import suppress
from dataclasses import replace
from typing import Any

from layoutkit.game.cost import bill_of
from layoutkit.game.grades import is_graded
from layoutkit.lines.spoiling.limits import require_safe
from layoutkit.lines.upcycling.loop import require_plain_loop
from layoutkit.model.control import Control, RetryBudget
from layoutkit.model.errors import NoSolutionError
from layoutkit.model.request import Request, Target, make_request
from layoutkit.plan.heated import require_heatable
from layoutkit.plan.in_parts import design_any_size
from layoutkit.plan.mall import design_mall
from layoutkit.plan.pins import with_pins
from layoutkit.plan.plant import design_plant
from layoutkit.plan.proof import Proven
from layoutkit.plan.result import Plan
from layoutkit.plan.tileable import require_tileable
from layoutkit.plan.unlocked import require_machines, researched_plan
from layoutkit.plan.warm import warm_up
from layoutkit.ratio.researched import within_research
from layoutkit.ratio.resolve import resolve_request
from layoutkit.scale.book import book_of
from layoutkit.scale.split import is_large
from layoutkit.spec import FactorySpec

_PROOF_SECONDS_PER_MACHINE = 0.01
_HEATING_SHARE = 0.7  # of a time limit, where heat pipes must be laid before the proof
_RETRIES = {"quick": 16, "normal": 80, "thorough": 400}  # see RetryBudget
_THRIFTY_SHARE = 0.5  # of the retries, for a version that keeps closer to the inventory than the last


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
    return plan_request(make_request(target, rate, **options), control or Control(), executor)


def plan_request(asked: Request, control: Control, executor: Executor | None = None, *, cp_sat: bool = True) -> Plan:
    began = time.monotonic()
    game, request = resolve_request(asked)

    def spec_without(spent: Collection[str]) -> FactorySpec:
        stock = request.inventory and {item: n for item, n in request.inventory.items() if item not in spent}
        limited = within_research(game, request.changed(inventory=stock))
        spec = with_pins(FactorySpec.of(game, limited), request.port_tiles)
        if is_graded(spec.game):
            require_plain_loop(spec)
        require_safe(spec)
        require_heatable(spec)
        if request.tileable:
            require_tileable(spec)
        require_machines(spec)
        return replace(spec, search=replace(spec.search, cp_sat=cp_sat))

    def plan_without(spent: Collection[str]) -> Plan:
        return _plan(spec, request, _design(spec_without(spent) if spent else spec, asked, control, executor))

    spec = spec_without(())
    if warm_up(control):
        began = time.monotonic()  # compiling, on the first run, is no part of the time limit
    control = replace(control, retries=RetryBudget(_RETRIES[request.effort]))
    if request.time_limit:
        control = _timed(control, began + request.time_limit, request.time_limit, spec)
    return researched_plan(request, plan_without)


def _timed(control: Control, end: float, limit: float, spec: FactorySpec) -> Control:
    """The search stops early enough to leave time for the proof."""
    for_proof = min(limit / 3, _PROOF_SECONDS_PER_MACHINE * (spec.ratios.machine_count + 20))
    for_proof = limit * _HEATING_SHARE if spec.ratios.heating else for_proof
    return replace(control, deadline=min(control.deadline, end - for_proof), proof_deadline=end)


def _design(spec: FactorySpec, asked: Request, control: Control, executor: Executor | None) -> Proven:
    if spec.load_watts and not spec.site:
        return design_plant(spec, control)
    if spec.mall:
        return design_mall(spec, control, executor)
    # The placer fills a frame itself. Mines, a base and a factory in parts are joined to their pins by long lines.
    needs_links = (
        bool(spec.frame.base or (spec.site and spec.site.resources)) or is_large(spec)
        if spec.frame.pins
        else spec.site is not None
    )
    if not needs_links and spec.catalogue.inventory is None:
        return design_any_size(spec, control, executor)

    # These bring in CP-SAT, whose import would add half a second to every small plan.
    from layoutkit.plan.on_site import design_on_site
    from layoutkit.site.stock import within_stock

    design = design_on_site if needs_links else design_any_size
    *thrifty, last = [spec] if spec.load_watts else within_stock(spec, asked)
    for version in thrifty:
        with suppress(NoSolutionError), control.retries.at_most(_THRIFTY_SHARE):
            return design(version, control, executor)
    return design(last, control, executor)


def _plan(spec: FactorySpec, request: Request, proven: Proven) -> Plan:
    game = spec.game
    width, height = proven.draft.layout.size
    bill = bill_of(game, proven.draft.layout)
    return Plan(
        **dict(proven.factory),
        targets={} if spec.mall else dict(spec.production.targets),
        book=book_of(proven.draft.layout, game),
        width=width,
        height=height,
        bill=bill,
        to_craft={} if request.inventory is None else Counter(bill) - Counter(request.inventory),
        request=request.changed(site=proven.factory.site) if spec.frame.base else request,  # with its power settled
        ratios=proven.ratios,
        simulation=proven.simulation,
    )
