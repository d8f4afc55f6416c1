"""What each belt and pipe carries and what each furnace smelts, for pictures."""

from dataclasses import replace

from layoutkit.model.layout import Entity, Layout
from layoutkit.verify.examination import Examination
from layoutkit.verify.flow.spread import Spread


def annotate(opened: Examination) -> Layout:
    """The layout with `carries` filled in, the left lane's items first, and a `recipe` on each furnace."""
    return carrying(opened.spread)


def carrying(spread: Spread) -> Layout:
    layout = spread.network.topology.layout
    return replace(layout, entities=tuple(_annotated(spread, index, e) for index, e in enumerate(layout.entities)))


def _annotated(spread: Spread, index: int, entity: Entity) -> Entity:
    network = spread.network
    if worker := network.workers.get(index):
        jobs = spread.jobs(worker)
        return replace(entity, recipe=jobs[0].name) if worker.duties.chooses and len(jobs) == 1 else entity
    nodes = network.nodes_at((entity.x, entity.y), leaving=True)
    items = dict.fromkeys(item for node in nodes for item in sorted(spread.present[node]))
    return replace(entity, carries=tuple(items)) if items else entity
