"""The boxes of the production graph: the inputs, each group of machines with one job, and the outputs."""

from collections import defaultdict
from collections.abc import Container, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal

from layoutkit.model.activity import Activity, EntityActivity, total_watts
from layoutkit.model.factory import Port
from layoutkit.model.geometry import Tile
from layoutkit.model.quantity import wattage

Flows = Mapping[str, float | None]
"""Items with their rates a minute, where those are known."""


@dataclass(frozen=True, slots=True, eq=False)
class ProductionStage:
    kind: Literal["input", "machines", "output", "missing"]
    heading: str
    uses: Flows = field(default_factory=dict)
    makes: Flows = field(default_factory=dict)
    job: str = ""
    power: str = ""  # that it generates


def production_stages(activity: Activity, guessed: Container[Tile] = ()) -> list[ProductionStage]:
    """Each comes after those that feed it, except round a loop. Empty if nothing makes anything."""
    machines = list(_machine_stages(activity))
    if not any(stage.makes or stage.power for stage in machines):
        return []
    inputs = [
        ProductionStage("input", name, makes=flow) for name, flow in _port_flows("Input", activity.inputs, guessed)
    ]
    outputs = [ProductionStage("output", name, flow) for name, flow in _port_flows("Output", activity.outputs, guessed)]
    supplied = {item for stage in (*inputs, *machines) for item in stage.makes}
    lacking = sorted({item for stage in machines for item in stage.uses} - supplied)
    missing = [ProductionStage("missing", "No source found", makes={item: None}) for item in lacking]
    return _feeders_first([*outputs, *machines, *inputs, *missing])


def _machine_stages(activity: Activity) -> Iterator[ProductionStage]:
    groups: dict[tuple[str, str], list[EntityActivity]] = defaultdict(list)
    for (name, _, _), entity in activity.entities.items():
        if entity.job or entity.uses:
            groups[entity.job or "", name].append(entity)
    for (job, name), group in sorted(groups.items()):
        uses = _summed((item, rate if e.rated else None) for e in group for item, rate in e.uses.items())
        makes = _summed((item, rate if e.rated else None) for e in group for item, rate in e.makes.items())
        watts = total_watts(entity.generates for entity in group if entity.generates)
        power = wattage(watts.mean) if all(entity.rated for entity in group) else f"up to {wattage(watts.most)}"
        yield ProductionStage("machines", f"{len(group):,} {name}", uses, makes, job, power if watts.most else "")


def _port_flows(heading: str, ports: Sequence[Port], guessed: Container[Tile]) -> Iterator[tuple[str, Flows]]:
    for in_doubt in (False, True):
        totals = _summed((port.item, port.per_minute) for port in ports if ((port.x, port.y) in guessed) == in_doubt)
        yield from ((heading + " (a guess)" * in_doubt, {item: rate}) for item, rate in totals.items())


def _summed(flows: Iterable[tuple[str, float | None]]) -> Flows:
    totals: dict[str, float | None] = {}
    for item, rate in flows:
        total = totals.get(item, 0)
        totals[item] = None if rate is None or total is None else total + rate
    return totals


def _feeders_first(stages: Sequence[ProductionStage]) -> list[ProductionStage]:
    """Depth first from the outputs, longest branch first, which keeps few items under way at a time."""
    makers: dict[str, list[ProductionStage]] = defaultdict(list)
    for stage in stages:
        for item in stage.makes:
            makers[item].append(stage)
    feeders = {stage: [maker for item in stage.uses for maker in makers[item]] for stage in stages}
    depths: dict[ProductionStage, int] = {}
    order: list[ProductionStage] = []
    entered: set[ProductionStage] = set()

    def depth(stage: ProductionStage) -> int:
        if stage not in depths:
            depths[stage] = 0  # what a loop sees when it comes back here
            depths[stage] = max((depth(feeder) + 1 for feeder in feeders[stage]), default=0)
        return depths[stage]

    def place(stage: ProductionStage) -> None:
        if stage not in entered:
            entered.add(stage)
            for feeder in sorted(feeders[stage], key=depth, reverse=True):
                place(feeder)
            order.append(stage)

    for stage in sorted(stages, key=depth, reverse=True):
        place(stage)
    return sorted(order, key=lambda stage: stage.kind == "output")
