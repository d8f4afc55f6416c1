"""Whole factories: the lab tasks of the Factorio Learning Environment, and seeded maps of our own."""

import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from pydantic import ConfigDict

from layoutkit.bench.site_maps import seeded_request
from layoutkit.model.errors import NoSolutionError
from layoutkit.model.files import read_model
from layoutkit.model.site import Site
from layoutkit.model.value import Value
from layoutkit.plan.factory import plan_factory


class _Task(Value):
    key: str
    target: str
    per_minute: float


class _Lab(Value):
    model_config = ConfigDict(extra="ignore")

    site: Site
    inventory: dict[str, int]
    capacity_level: int
    mining_productivity: float
    tasks: tuple[_Task, ...]


class SiteOutcome(Value):
    case: str
    targets: tuple[str, ...]
    seconds: float
    cpu_seconds: float
    error: str | None = None
    entities: int = 0
    share_of_rate: float = 0  # simulated, for the target that comes off worst
    warmup_seconds: float = 0
    to_craft: dict[str, int] | None = None  # only with an inventory


def cases(data: Path | None, maps: int) -> Iterator[tuple[str, dict[str, Any]]]:
    """Each case's name and the options for `plan_factory`. The lab is read from `data`, if that is given."""
    if data:
        lab = read_model(_Lab, data / "fle-lab.json")
        setting = {field: value for field, value in lab if field != "tasks"}
        yield from (
            (f"lab-{task.target}", {"targets": {task.target: task.per_minute}, **setting}) for task in lab.tasks
        )
    yield from ((f"map-{seed}", seeded_request(seed)) for seed in range(maps))


def run_case(name: str, options: dict[str, Any], folder: Path | None = None) -> SiteOutcome:
    start, cpu_start = time.perf_counter(), time.process_time()

    def outcome(**fields: Any) -> SiteOutcome:
        seconds, cpu = time.perf_counter() - start, time.process_time() - cpu_start
        return SiteOutcome(case=name, targets=tuple(options["targets"]), seconds=seconds, cpu_seconds=cpu, **fields)

    try:
        plan = plan_factory(**options)
    except NoSolutionError as error:
        return outcome(error=str(error))
    result = outcome(
        entities=sum(plan.bill.values()),
        share_of_rate=min(plan.simulation.delivered_per_minute[item] / rate for item, rate in plan.targets.items()),
        warmup_seconds=plan.simulation.warmup_seconds,
        to_craft=plan.to_craft if "inventory" in options else None,
    )
    if folder:
        plan.save(folder / name)
    return result
