"""Loops that cannot start from empty, such as a recipe that needs its own product."""

from collections.abc import Mapping, Set
from typing import NamedTuple

from layoutkit.model.factory import Factory
from layoutkit.verify.flow.network import Worker
from layoutkit.verify.flow.spread import Spread, Tide, input_seeds, products_of, reached


class Loops(NamedTuple):
    starters: list[tuple[int, str]]  # a worker in each loop, and the item that would start it
    stalled: set[int]  # the workers that wait for those


def find_loops(spread: Spread, factory: Factory) -> Loops:
    network = spread.network
    tide = Tide(network)
    waiting = {worker.intake: index for index, worker in network.workers.items()}
    # What never arrives at all is another fault, so it is granted here.
    granted = {intake: set(network.accepts[intake] - spread.present[intake]) for intake in waiting}
    charges: list[tuple[int, Set[str]]] = []
    for charge in factory.starter:
        worker = network.workers.get(network.topology.at.get((charge.x, charge.y), -1))
        if worker:
            granted[worker.intake].add(charge.item)
        charges += [(node, {charge.item}) for node in network.nodes_at((charge.x, charge.y))]
    tide.pour([*input_seeds(network, factory), *charges])

    def lacking(intake: int) -> list[str]:
        return _lacking(spread, network.workers[waiting[intake]], tide.present[intake] | granted[intake])

    stirred, loops = list(waiting), Loops([], set())
    while waiting:
        ready = [network.workers[waiting.pop(n)] for n in dict.fromkeys(stirred) if n in waiting and not lacking(n)]
        stirred = tide.pour(products_of(ready, spread.present))
        if waiting and not stirred:
            intake, item = _loop_member(spread, {intake: lacking(intake) for intake in waiting}, waiting)
            loops.starters.append((waiting[intake], item))
            loops.stalled.update(waiting.values())
            granted[intake].add(item)
            stirred = [intake]
    return loops


def _lacking(spread: Spread, worker: Worker, held: Set[str]) -> list[str]:
    lacking = min(
        ([item for item in job.needs if item not in held] for job in spread.jobs(worker)), key=len, default=[]
    )
    fuels = spread.present[worker.intake] & worker.duties.fuels.keys()
    return lacking + sorted(fuels)[:1] if fuels.isdisjoint(held) else lacking


def _loop_member(spread: Spread, lacks: Mapping[int, list[str]], waiting: Mapping[int, int]) -> tuple[int, str]:
    """Follows lacking items back to their makers until a worker comes round again."""
    workers = spread.network.workers
    intake, seen = next(iter(lacks)), set()
    while intake not in seen:
        seen.add(intake)
        item, upstream = lacks[intake][0], reached(spread.network, [intake], backwards=True)
        outlets = ((other, workers[waiting[other]].outlet) for other in lacks)
        intake = next((o for o, outlet in outlets if outlet in upstream and item in spread.present[outlet]), intake)
    return intake, lacks[intake][0]
