"""The strips west and east of a composed factory, in which a few whole belts meet the many ports of its shelves.

A strip is a small factory of splitters with no machines. The placer lays it out, with the shelves' ports as fixed
blocks on one edge. Taking a column out leaves those in their rows, so the strip can be compacted like any layout.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import groupby
from typing import NamedTuple

import networkx as nx
import numpy as np

from layoutkit.game.spoiling import hatching
from layoutkit.lines.manifold import PortRules, with_ordinary_ports
from layoutkit.model.control import Control
from layoutkit.model.factory import Draft, Port
from layoutkit.model.geometry import Direction, Tile, bounding
from layoutkit.model.layout import Entity, Layout, merged
from layoutkit.model.masks import count_in, window
from layoutkit.model.scheme import Block, BlockPort, EdgePort, Line, Opening, PipeNet, PortFlow, Scheme
from layoutkit.place.assemble import assemble
from layoutkit.place.compaction import Attempt, compacted, finished, first_work
from layoutkit.place.initial.start import LooseStart
from layoutkit.place.load import problem_fits
from layoutkit.place.local_search import local_search
from layoutkit.place.problem import PlacementProblem
from layoutkit.place.tuning import DENSE
from layoutkit.rules.catalogue import Catalogue
from layoutkit.rules.pipelines import pipe_graph
from layoutkit.rules.throughput import Margins, TransportRates, fits, pumped_per_minute
from layoutkit.scale.fittings import longest_pipe
from layoutkit.spec import FactorySpec, Frame

# Few tunnels, so that belts can be followed and pipes have room for pumps.
_TUNING = replace(DENSE, curve=4, tunnel=30, tunnel_tile=10, estimate=10, overlap_cost=120, history_cost=20)
_WIDENINGS = (1, 1.5, 2.5, 4)
_WORK_PER_LINE = {"quick": 15_000, "normal": 60_000, "thorough": 300_000}
_PUMP_LOAD = 0.95
_DETOURS = 20  # rows by which a pipe in a strip may pass its ends
_RELAXATIONS = 30
_TOGETHER = 4  # rows for each port
_MOST_TOGETHER = 24  # ports; more lie level with their shelves, as gathering them would take a wide strip


class _Pipe(NamedTuple):
    flow: PortFlow
    rows: range


def with_headers(spec: FactorySpec, draft: Draft, load: float, control: Control) -> Draft:
    """The draft has its corner at (0, 0), its inputs west and its outputs east. `load` is the most on any belt.

    A side for which no strip is found keeps its ports.
    """
    width, height = draft.layout.size
    transport = TransportRates(
        spec.catalogue, Margins(machine=1, lane=0.9, fed_lane=1, inserter=1, border=1, port=load)
    )
    at = {(entity.x, entity.y): entity for entity in draft.layout.entities if entity.x in (0, width - 1)}
    spans = _pipe_spans(spec, draft)
    for leaves in (False, True):
        ports = draft.outputs if leaves else draft.inputs
        peaks = () if leaves else draft.peaks
        rows = {port.y for port in ports}
        if len(rows) < 2:
            continue
        problem = _problem(spec, transport, list(_shelf_ports(ports, peaks, at)), spans, leaves=leaves)
        is_together = max(rows) - min(rows) < _TOGETHER * len(rows) or not problem.spec.frame.together
        if is_together and len(problem.scheme.ports()) >= len(rows):
            continue
        if found := _laid_out(problem, height, control):
            strip, strip_width = found
            # A column of plain pieces keeps the strip clear of whatever the parts have at their edge.
            stubs = [
                _stub(spec, at[tile], width if leaves else -1) for tile in dict.fromkeys((p.x, p.y) for p in ports)
            ]
            strip = strip.shifted(width + 1 if leaves else -1 - strip_width, 0)
            draft = replace(draft, layout=merged([draft.layout, Layout(tuple(stubs)), strip.layout]))
            draft = replace(draft, outputs=strip.outputs) if leaves else replace(draft, inputs=strip.inputs, peaks=())
    return draft


def _shelf_ports(
    ports: Sequence[Port], peaks: Sequence[float], at: dict[Tile, Entity]
) -> Iterator[tuple[Entity, tuple[PortFlow, ...]]]:
    """From north to south, each belt or pipe with all that it carries."""
    flows = [
        (port.y, port.x, PortFlow(port.item, port.per_minute or 0, None, max(peak, port.per_minute or 0)))
        for port, peak in zip(ports, peaks or [0] * len(ports), strict=True)
    ]
    for (y, x), together in groupby(sorted(flows, key=lambda each: each[:2]), key=lambda each: each[:2]):
        yield at[x, y], tuple(flow for _, _, flow in together)


def _stub(spec: FactorySpec, port: Entity, x: int) -> Entity:
    belt = spec.catalogue.tier_of(port) if port.name in spec.game.belts else None
    return spec.catalogue.piece(belt, (x, port.y), Direction.EAST, port.carries[0])


def _problem(
    spec: FactorySpec,
    transport: TransportRates,
    ports: Sequence[tuple[Entity, tuple[PortFlow, ...]]],
    spans: Mapping[Tile, range],
    *,
    leaves: bool,
) -> PlacementProblem:
    """A fixed block's column is set once the strip's width is known."""
    inwards = Direction.EAST if leaves else Direction.WEST
    blocks, lines, pipes = list[Block](), list[Line](), list[_Pipe]()
    for entity, flows in ports:
        piece = replace(_stub(spec, entity, 0), y=0)
        if piece.name in spec.game.belts:
            openings = [Opening(0, 0, inwards, kind="belt")]
            ends = BlockPort(len(blocks), 0), EdgePort(flows)
            lines.append(Line(tuple(flow.item for flow in flows), piece.name, (), *(ends if leaves else ends[::-1])))
        else:
            net = _share_a_pipe(spec.catalogue, pipes, _Pipe(flows[0], spans[entity.x, entity.y]))
            openings = [Opening(0, 0, way, net) for way in Direction]
        blocks.append(Block(flows[0].item, Layout((piece,)), tuple(openings), fixed=(0, entity.y)))
    nets = [PipeNet(f.item, *((None, EdgePort((f,))) if leaves else (EdgePort((f,)), None))) for f, _ in pipes]
    rules = PortRules({}, hatching(spec.game, spec.ratios.inputs), in_order=True)
    scheme = with_ordinary_ports(Scheme(tuple(blocks), tuple(lines), tuple(nets)), transport, rules)
    # No strip is as narrow as this, so every cut takes a column.
    frame = Frame((Direction.WEST, Direction.EAST), max_width=1, together=len(scheme.ports()) <= _MOST_TOGETHER)
    return PlacementProblem(replace(spec, frame=frame, markers=False), scheme)


def _pipe_spans(spec: FactorySpec, draft: Draft) -> dict[Tile, range]:
    """For each port that is a pipe, the rows that its pipeline covers."""
    kinds = spec.catalogue.pipe.name, spec.catalogue.pipe_tunnel.name
    graph = pipe_graph(spec.game, {(e.x, e.y): e for e in draft.layout.entities if e.name in kinds})
    tiles = ((port.x, port.y) for port in (*draft.inputs, *draft.outputs))
    bounds = {t: bounding((*p, *p) for p in nx.node_connected_component(graph, t)) for t in tiles if t in graph}
    return {tile: range(top, bottom + 1) for tile, (_, top, _, bottom) in bounds.items()}


def _share_a_pipe(catalogue: Catalogue, pipes: list[_Pipe], new: _Pipe) -> int:
    """The number of the first pipe that has room for a flow and needs no pump to reach it, or of a new one."""
    for number, (flow, rows) in enumerate(pipes):
        rows = range(min(rows.start, new.rows.start), max(rows.stop, new.rows.stop))
        has_room = fits(flow.peak + new.flow.peak, _PUMP_LOAD * pumped_per_minute(catalogue.pump))
        if flow.item == new.flow.item and has_room and len(rows) <= longest_pipe(catalogue) - _DETOURS:
            both = replace(flow, per_minute=flow.per_minute + new.flow.per_minute, peak=flow.peak + new.flow.peak)
            pipes[number] = _Pipe(both, rows)
            return number
    pipes.append(new)
    return len(pipes) - 1


def _laid_out(problem: PlacementProblem, height: int, control: Control) -> tuple[Draft, int] | None:
    """The strip, and its width."""
    scheme, search = problem.scheme, problem.spec.search
    ports, work = scheme.ports(), _WORK_PER_LINE[search.effort] * (len(scheme.lines) + len(scheme.nets))
    items = {port.flows[0].item for port, _ in ports}
    side_by_side = len(ports) if problem.spec.frame.together else 2 * len(items)
    # The shelves' designs are in hand by now, so a strip is finished even after the search was stopped.
    unstoppable = control.for_proof()
    for widening in _WIDENINGS:
        start = _start(problem, round(widening * (8 + side_by_side)), height, leaves=ports[0][1])
        if not problem_fits(problem, start):
            break
        with local_search(problem, _TUNING, start, search.seed, unstoppable) as run:
            legal = run.route_broken() and run.legalise(first_work(problem) / 2)
            attempt = Attempt(problem, _TUNING, start, run.keep()) if legal else None
        if attempt:
            attempt = finished(compacted(attempt, work, search.seed, control), work // 10, search.seed, control)
            return assemble(attempt), attempt.layout.width
    return None


def _start(problem: PlacementProblem, width: int, height: int, *, leaves: bool) -> LooseStart:
    """Each splitter begins in a clear spot, as near as it can to the shelves' ports that it serves."""
    blocks, edge = problem.scheme.blocks, 0 if leaves else width - 1
    taken, corners = np.zeros((width, height), np.bool_), []
    taken[window((edge, 0, edge, height), 2)] = True
    xs, ys = np.ogrid[:width, :height]
    for block, row in zip(blocks, _rows(problem.scheme, height), strict=True):
        if block.fixed:
            corners.append((edge, block.fixed[1]))
            continue
        crowded = count_in(np.pad(taken, 2, constant_values=True), 2, 2, 1)[2:-2, 2:-2]
        x, y = divmod(int((1000 * crowded + 2 * abs(xs - edge) + abs(ys - row)).argmin()), height)
        corners.append((x, y))
        taken[window((x, y, x + 1, y + 1), 1)] = True
    orientations = tuple(0 if block.fixed else Direction.EAST for block in blocks)
    orders, pipe_orders = (
        ((),) * len(problem.scheme.lines),
        tuple(tuple(problem.users(n)) for n in range(len(problem.scheme.nets))),
    )
    return LooseStart(width, height, tuple(corners), orders, pipe_orders, orientations=orientations, origin=(0, 0))


def _rows(scheme: Scheme, height: int) -> list[float]:
    """The row of each block: its own if it is fixed, and otherwise the mean of its neighbours', fixed ones first."""
    rows = [float(block.fixed[1]) if block.fixed else height / 2 for block in scheme.blocks]
    neighbours: list[list[int]] = [[] for _ in rows]
    for ends in ([block for _, block in line.visits()] for line in scheme.lines):
        for one, other in (ends, ends[::-1]) if len(ends) == 2 else ():
            neighbours[one].append(other)
    for _ in range(_RELAXATIONS):
        for number, block in enumerate(scheme.blocks):
            near = [other for other in neighbours[number] if scheme.blocks[other].fixed] or neighbours[number]
            rows[number] = rows[number] if block.fixed else float(np.mean([rows[other] for other in near]))
    return rows
