"""Turns the search's drawing into entities."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from layoutkit.blueprint.marker import port_marker
from layoutkit.model.factory import Charge, Draft, Port
from layoutkit.model.geometry import Direction, Tile
from layoutkit.model.layout import Entity, Layout, Side, merged
from layoutkit.model.scheme import Flow, Line
from layoutkit.place.poles import wired_poles
from layoutkit.place.squeeze import Attempt
from layoutkit.place.turning import turned_part, turned_tile
from layoutkit.route.board import DIRECT, LIFT, MARGIN, TUNNEL

_OTHER_LANE: dict[Side | None, Side | None] = {"left": "right", "right": "left", None: None}


def assemble(attempt: Attempt) -> Draft:
    return _Assembler(attempt).draft()


class _Assembler:
    def __init__(self, attempt: Attempt) -> None:
        self.problem, self.start, self.drawing = attempt.problem, attempt.start, attempt.layout
        self.game, self.scheme = self.problem.game, self.problem.scheme
        self.pipe, self.pipe_tunnel = self.problem.pipe("pipe").name, self.problem.pipe("pipe-to-ground").name

    def draft(self) -> Draft:
        pieces: list[Entity] = []
        ports: dict[int, list[Port]] = {}  # keyed as markers name them
        inputs: list[Port] = []
        outputs: list[Port] = []
        for index, record in enumerate(self.drawing.lines):
            steps = self.drawing.steps[record["first_step"] :][: record["step_count"]].tolist()
            if record["net"] < 0:
                line = self.scheme.lines[index]
                pieces += [*self._belt(line, record, steps), *self._inserters(line, record)]
                ports[2 * index] = self._ports(line.enters, steps[0][0], record["flipped"])
                ports[2 * index + 1] = self._ports(line.leaves, steps[-1][0], record["flipped"])
                inputs += ports[2 * index]
                outputs += ports[2 * index + 1]
                continue
            net = self.scheme.nets[record["net"]]
            pieces += self._pipes(net.fluid, steps)
            if record["block"] < 0:
                enters = net.enters > 0 and (index == record["root"] or self.drawing.lines[index - 1]["block"] >= 0)
                flow = Flow(net.fluid, net.enters if enters else net.leaves)
                ports[2 * index] = self._ports((flow,), steps[0][0] if steps else record["joins"], False)
                (inputs if enters else outputs).extend(ports[2 * index])
        poles = []
        for corner, _, port, _ in self.drawing.fixtures.tolist():
            if port < 0:
                poles.append(self._tile(corner))
            else:
                pieces.append(port_marker(self.game, ports[port].pop(0), self._tile(corner)))
        layout = merged([*self._blocks(), Layout((*self._beacons(), *pieces))])
        layout = merged([layout, wired_poles(self.game, self.problem.request.pole, poles, layout)])
        return _at_origin(Draft(layout, tuple(inputs), tuple(outputs), tuple(self._charges())))

    def _tile(self, tile: int) -> Tile:
        y, x = divmod(int(tile), self.drawing.stride)
        return x - MARGIN, y - MARGIN

    def _blocks(self) -> Iterator[Layout]:
        for block, record in zip(self.scheme.blocks, self.drawing.blocks, strict=False):
            parts = tuple(turned_part(part, block.parts.size, int(record["turn"])) for part in block.parts.entities)
            yield replace(block.parts, entities=parts).shifted(*self._tile(record["corner"]))

    def _charges(self) -> Iterator[Charge]:
        for block, record in zip(self.scheme.blocks, self.drawing.blocks, strict=False):
            left, top = self._tile(record["corner"])
            for charge in block.starter:
                x, y = turned_tile((charge.x, charge.y), block.parts.size, int(record["turn"]))
                yield charge.model_copy(update={"x": left + x, "y": top + y})

    def _beacons(self) -> Iterator[Entity]:
        records = self.drawing.blocks[len(self.scheme.blocks) :].tolist()
        for (kind, _), (corner, _, width, height, present) in zip(self.start.beacons, records, strict=True):
            if present:
                yield Entity(kind.name, *self._tile(corner), width, height, modules=kind.modules)

    def _belt(self, line: Line, record: Any, steps: list[Any]) -> Iterator[Entity]:
        for at, _, leaves, kind, span, reach, *_ in steps:
            tile, heading = self._tile(at), Direction(leaves)
            if kind == DIRECT:
                name = line.direct_near if reach == 1 else line.direct_far
                drop = next(stop for stop in line.stops if stop.drops)
                yield Entity(
                    str(name), *tile, direction=heading.opposite, filters=drop.filters, blacklist=drop.blacklist
                )
            elif kind == TUNNEL:
                name = self.problem.tunnel_for(line.belt, span).name
                yield Entity(name, *tile, direction=heading, tunnel="input", carries=line.items)
                yield Entity(name, *heading.ahead(tile, span), direction=heading, tunnel="output", carries=line.items)
            else:
                yield Entity(line.belt, *tile, direction=heading, carries=line.items)
            if kind == LIFT:
                yield Entity(str(line.lift), *heading.ahead(tile, span // 2), direction=heading.opposite)
                yield Entity(line.belt, *heading.ahead(tile, span), direction=heading, carries=line.items)

    def _inserters(self, line: Line, record: Any) -> Iterator[Entity]:
        for placed in self.drawing.stops[record["first_stop"] :][: record["stop_count"]]:
            if placed["inserter"] >= 0:
                stop, tile, belt = (
                    line.stops[placed["source"]],
                    self._tile(placed["inserter"]),
                    self._tile(placed["belt"]),
                )
                outward, reach = next((d, n) for d in Direction for n in (1, 2) if d.ahead(tile, n) == belt)
                # An inserter's direction points at its pickup.
                pickup = outward.opposite if stop.drops else outward
                name = str(stop.near if reach == 1 else stop.far)
                yield Entity(name, *tile, direction=pickup, filters=stop.filters, blacklist=stop.blacklist)

    def _pipes(self, fluid: str, steps: list[Any]) -> Iterator[Entity]:
        for at, _, leaves, kind, span, *_ in steps:
            tile, heading = self._tile(at), Direction(leaves)
            if kind == TUNNEL:
                yield Entity(self.pipe_tunnel, *tile, direction=heading.opposite, carries=(fluid,))
                yield Entity(self.pipe_tunnel, *heading.ahead(tile, span), direction=heading, carries=(fluid,))
            else:
                yield Entity(self.pipe, *tile, carries=(fluid,))

    def _ports(self, flows: tuple[Flow, ...], tile: int, flipped: bool) -> list[Port]:
        x, y = self._tile(tile)
        return [
            Port(item=f.item, x=x, y=y, per_minute=f.per_minute, lane=_OTHER_LANE[f.lane] if flipped else f.lane)
            for f in flows
        ]


def _at_origin(draft: Draft) -> Draft:
    """The outermost rows of the map may have stayed empty."""
    left, top, _, _ = draft.layout.bounds
    return draft.shifted(-left, -top)
