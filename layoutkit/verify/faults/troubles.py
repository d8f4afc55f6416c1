"""Signs that something cannot flow. One cause may give many of them."""

from collections.abc import Iterator, Set
from typing import Literal, NamedTuple

from layoutkit.model.factory import Factory
from layoutkit.model.geometry import Tile
from layoutkit.verify.flow.jobs import Job
from layoutkit.verify.flow.network import Worker
from layoutkit.verify.flow.spread import Spread, reached

FUEL = "fuel"
ORE = "anything to smelt"

Kind = Literal["starved", "stuck", "two-ores", "plugged", "mixed-fluids", "long-pipeline", "undelivered", "stray"]
CLOSING: Set[Kind] = {"plugged", "mixed-fluids", "long-pipeline"}  # nothing passes their node


class Trouble(NamedTuple):
    kind: Kind
    node: int
    tile: Tile
    items: tuple[str, ...]  # for a plugged lane, the plug and then what it holds up


def find_troubles(spread: Spread, factory: Factory) -> list[Trouble]:
    network = spread.network
    troubles = [*_fluid_troubles(spread), *_plugged_lanes(spread), *_output_troubles(spread, factory)]
    idle = spread.idle_inserters() if network.workers.keys() & network.movers.keys() else ()
    for index, worker in network.workers.items():
        if index not in idle:  # a burner inserter with nothing to move needs no fuel
            troubles += _worker_troubles(spread, index, worker)
    return troubles


def _worker_troubles(spread: Spread, index: int, worker: Worker) -> Iterator[Trouble]:
    tile = spread.network.tiles[worker.intake]
    arriving, jobs = spread.present[worker.intake], spread.jobs(worker)
    missing = [item for job in jobs for item in job.needs if item not in arriving] if jobs else [ORE]
    missing += [
        item for job in jobs[:1] for item in job.needs if item in arriving and _runs_out(spread, worker, job, item)
    ]
    if worker.duties.fuels and arriving.isdisjoint(worker.duties.fuels):
        missing.append(FUEL)
    yield from (Trouble("starved", worker.intake, tile, (item,)) for item in missing)
    if len(jobs) > 1 and index not in spread.network.topology.drill_outputs:  # a recycler takes one thing after another
        yield Trouble("two-ores", worker.intake, tile, tuple(item for job in jobs for item in job.needs))
    for item in sorted(spread.present[worker.outlet] - spread.useful[worker.outlet]):
        if item not in spread.network.counted_in_place:
            yield Trouble("stuck", worker.outlet, tile, (item,))


def _runs_out(spread: Spread, worker: Worker, job: Job, item: str) -> bool:
    """Whether all that comes of an ingredient is the lesser part that such machines give back."""
    if worker.duties.chooses or not 0 < job.gives.get(item, 0) < job.needs[item]:
        return False
    upstream = reached(spread.network, [worker.intake], backwards=True)
    makers = (other for other in spread.network.workers.values() if other.outlet in upstream)
    fed = any(item == brought for node in upstream for brought, _ in spread.inlets.get(node, ()))
    return not fed and not any(job.gains(item) for maker in makers for job in spread.jobs(maker))


def _fluid_troubles(spread: Spread) -> Iterator[Trouble]:
    network = spread.network
    for number, segment in enumerate(network.topology.fluids.segments):
        node = network.segment_node(number)
        fluids = spread.present[node] | {port.fluid for port in segment.ports if port.fluid}
        if len(fluids) > 1:
            yield Trouble("mixed-fluids", node, network.tiles[node], tuple(sorted(fluids)))
        if segment.extent > network.topology.game.pipeline_extent:
            yield Trouble("long-pipeline", node, network.tiles[node], tuple(sorted(fluids)))


def _plugged_lanes(spread: Spread) -> Iterator[Trouble]:
    """Where items share a lane, one that nothing takes from its front stops the others for good."""
    for node, tile in enumerate(spread.network.runs.starts):
        present, useful = spread.present[node], spread.useful[node]
        if len(present) > 1 and useful and node not in spread.drains:
            moving = _taken_last(spread, node) or useful
            if plugs := present - moving:
                yield Trouble("plugged", node, tile, (min(plugs), min(moving)))


def _taken_last(spread: Spread, node: int) -> Set[str]:
    """What is taken at the last place on a run where anything is, if nothing goes on from its end."""
    network = spread.network
    taken: dict[int, Set[str]] = {}
    for number in network.leaving[node]:
        if items := spread.delivered(number):
            inserter = network.topology.at[network.arcs[number].tile]
            if inserter not in network.topology.inserters:
                return frozenset()
            place = network.runs.order[network.topology.inserters[inserter].pickup.tile]
            taken[place] = items | taken.get(place, frozenset())
    return taken[max(taken)]


def _output_troubles(spread: Spread, factory: Factory) -> Iterator[Trouble]:
    network = spread.network
    expected: dict[Tile, set[str]] = {}
    for port in factory.outputs:
        expected.setdefault((port.x, port.y), set()).add(port.item)
        nodes = network.port_nodes(port, leaving=True)
        if nodes and not any(port.item in spread.present[node] for node in nodes):
            yield Trouble("undelivered", nodes[0], (port.x, port.y), (port.item,))
    for tile, items in expected.items():
        for node in network.nodes_at(tile, leaving=True):
            if strays := spread.present[node] - items:
                yield Trouble("stray", node, tile, tuple(sorted(strays)))
