"""Plans one request of the products benchmark, and replays the plan under other conditions."""

import time
from typing import Any, Literal

from layoutkit.bench.product_cases import request_for
from layoutkit.bench.replays import Replays, failed_replay
from layoutkit.model.control import Control
from layoutkit.model.errors import InputError, LayoutkitError
from layoutkit.model.request import Request
from layoutkit.model.value import Value
from layoutkit.plan.factory import plan_factory
from layoutkit.plan.spoiling import overdraw


class Trial(Value):
    targets: dict[str, float]
    outcome: Literal["passed", "failed", "refused"]
    reason: str = ""
    machines: int = 0
    area: int = 0
    cpu_seconds: float = 0
    overdraw: float | None = None  # where things spoil or are recycled: the most of any input, in times the ratios'
    setbacks: tuple[str, ...] = ()  # the proofs that failed before one passed

    def __str__(self) -> str:
        targets = ", ".join(f"{item} {rate:g}" if rate else item for item, rate in self.targets.items())
        figures = f"{self.machines:4} machines {self.area:6} tiles {self.cpu_seconds:5.1f} s" if self.area else ""
        figures += f" {self.overdraw:5.2f} times the inputs" if self.overdraw else ""
        lines = [f"{self.outcome:8}{targets:44} {figures}".rstrip(), *self.setbacks, self.reason]
        return "\n        ".join(filter(None, lines))


def try_products(
    machines: tuple[int, int], seed: int, replay: Replays | None, options: dict[str, Any], items: list[str]
) -> Trial:
    try:
        request = request_for(items, machines, seed, **options)
    except InputError as error:
        return Trial(targets=dict.fromkeys(items, 0), outcome="refused", reason=str(error))
    return run_trial(request, replay)


def run_trial(request: Request, replay: Replays | None) -> Trial:
    reports: list[str] = []
    started = time.process_time()
    try:
        plan = plan_factory(request, control=Control(report=reports.append))
    except LayoutkitError as error:
        return Trial(
            targets={item: float(rate) for item, rate in request.targets.items()},
            outcome="refused" if isinstance(error, InputError) and not reports else "failed",
            reason=str(error),
            setbacks=_setbacks(reports),
        )
    seconds = time.process_time() - started
    reason = failed_replay(plan, replay) if replay else ""
    return Trial(
        targets={item: float(rate) for item, rate in request.targets.items()},
        outcome="failed" if reason else "passed",
        reason=reason,
        machines=len(plan.simulation.machines),
        area=plan.width * plan.height,
        cpu_seconds=seconds,
        overdraw=overdraw(plan.ratios, plan) if plan.ratios.perishables or plan.ratios.destroyed else None,
        setbacks=_setbacks(reports),
    )


def _setbacks(reports: list[str]) -> tuple[str, ...]:
    return tuple(report for report in reports if "failed its proof" in report or "wider margins" in report)
