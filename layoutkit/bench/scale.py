"""Plans the six sciences at rising rates, each in a process of its own so that its peak memory can be read."""

import sys
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from typing import Any

from layoutkit.game.load import load_game
from layoutkit.model.request import Request, make_request
from layoutkit.model.value import Value
from layoutkit.plan.factory import plan_factory
from layoutkit.scale.jobs import cluster

SCIENCES = tuple(
    f"{kind}-science-pack" for kind in ("automation", "logistic", "military", "chemical", "production", "utility")
)
LATE_GAME: dict[str, Any] = {
    "tier": "late",
    "capacity_level": 7,
    "modules": ["productivity-module-3"] * 4 + ["speed-module-3"] * 4,
    "beacons": {"count": 8, "modules": "speed-module-3"},
}


class Measure(Value):
    case: str
    machines: int
    entities: int
    width: int
    height: int
    machine_share: float
    ports: int
    seconds: float
    cpu_seconds: float
    peak_megabytes: int | None  # Windows does not tell

    def __str__(self) -> str:
        return (
            f"{self.case:16}{self.machines:6,} machines {self.entities:7,} entities {self.width:4} x {self.height:<5}"
            f"share {self.machine_share:4.0%} {self.ports:4} ports {self.seconds:6.1f} s ({self.cpu_seconds:.0f} CPU s)"
            + (f" {self.peak_megabytes:,} MB" if self.peak_megabytes else "")
        )


def sciences(rate: float, effort: str, *, late: bool) -> Request:
    return make_request(SCIENCES, rate, effort=effort, **(LATE_GAME if late else {}))


def measure(case: str, request: Request, scheduler: str | None = None) -> Measure:
    with ProcessPoolExecutor(1, get_context("spawn")) as process:
        return process.submit(_measure_here, case, request, scheduler).result()


def _measure_here(case: str, request: Request, scheduler: str | None) -> Measure:
    with cluster(scheduler) as executor:
        start, cpu_start = time.perf_counter(), time.process_time()
        plan = plan_factory(request, executor=executor)
        seconds, cpu_seconds = time.perf_counter() - start, time.process_time() - cpu_start
    game = load_game(plan.game)
    machines = [(game.machines[name], count) for name, count in plan.bill.items() if name in game.machines]
    return Measure(
        case=case,
        machines=sum(count for _, count in machines),
        entities=sum(count for name, count in plan.bill.items() if name not in game.modules),
        width=plan.width,
        height=plan.height,
        machine_share=sum(kind.width * kind.height * count for kind, count in machines) / plan.area,
        ports=len(plan.inputs) + len(plan.outputs),
        seconds=seconds,
        cpu_seconds=cpu_seconds,
        peak_megabytes=_peak_megabytes(),
    )


def _peak_megabytes() -> int | None:
    if sys.platform == "win32":
        return None
    import resource

    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // (2**20 if sys.platform == "darwin" else 2**10)
