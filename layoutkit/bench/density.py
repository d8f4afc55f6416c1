"""Measures how small and how soon the plans come."""

import time
from collections.abc import Sequence
from statistics import geometric_mean
from typing import Any

from layoutkit.bench.density_cases import DensityCase
from layoutkit.bench.plot import plot_against_time
from layoutkit.game.cost import build_costs
from layoutkit.game.load import load_game
from layoutkit.model.control import Control
from layoutkit.model.errors import NoSolutionError
from layoutkit.model.request import make_request
from layoutkit.model.value import Value
from layoutkit.plan.factory import plan_request

HEADER = f"{'Case':34}{'Machines':>9}{'Area':>8}{'Share':>7}{'Cost':>9}{'Seconds':>9}{'/ human':>9}{'/ peer':>8}"


class Measurement(Value):
    id: str
    seconds: float
    cpu_seconds: float
    error: str | None = None
    machines: int = 0
    area: int = 0
    machine_share: float = 0  # of the area
    build_cost: float = 0  # in raw resources
    of_human: float | None = None
    of_peer: float | None = None

    def __str__(self) -> str:
        if self.error:
            return f"{self.id:34} {self.error}"
        human, peer = (f"{ratio:.2f}" if ratio else "" for ratio in (self.of_human, self.of_peer))
        size = f"{self.machines:9}{self.area:8}{self.machine_share:7.0%}{self.build_cost:9.0f}"
        return f"{self.id:34}{size}{self.seconds:9.1f}{human:>9}{peer:>8}"


def measure(case: DensityCase, *, cp_sat: bool = True, **options: Any) -> Measurement:
    began, cpu_began = time.perf_counter(), time.process_time()
    try:
        plan, error = plan_request(make_request(**case.request | options), Control(), cp_sat=cp_sat), None
    except NoSolutionError as failure:
        plan, error = None, str(failure)
    timed = Measurement(
        id=case.id, seconds=time.perf_counter() - began, cpu_seconds=time.process_time() - cpu_began, error=error
    )
    if plan is None:
        return timed
    game = load_game(plan.game)
    counts = [(game.machines[name], count) for name, count in plan.bill.items() if name in game.machines]
    return timed.model_copy(
        update={
            "machines": sum(count for _, count in counts),
            "area": plan.area,
            "machine_share": sum(machine.width * machine.height * count for machine, count in counts) / plan.area,
            "build_cost": sum(build_costs(game)[name] * count for name, count in plan.bill.items()),
            "of_human": case.human_area and plan.area / case.human_area,
            "of_peer": case.peer_area and plan.area / case.peer_area,
        }
    )


def means(results: Sequence[Measurement]) -> dict[str, float]:
    """Geometric means, each over the cases that have the figure."""
    columns = {
        name: [getattr(r, name) for r in results if getattr(r, name)] for name in ("area", "of_human", "of_peer")
    }
    return {name: geometric_mean(values) for name, values in columns.items() if values}


def plot(results: Sequence[Measurement]) -> bytes:
    series = {
        "of the human design": [(result.seconds, result.of_human) for result in results if result.of_human],
        "of the peer's": [(result.seconds, result.of_peer) for result in results if result.of_peer],
    }
    return plot_against_time(series, "Area against planning time", "area, as a share")
