"""Turns the search's solution into entities."""

from collections.abc import Iterator
from dataclasses import replace

from layoutkit.blueprint.marker import port_marker
from layoutkit.grid.board import DIRECT, LIFT, TUNNEL, PathStep
from layoutkit.model.factory import Charge, Draft, Port
from layoutkit.model.geometry import Direction
from layoutkit.model.layout import Entity, Layout, merged
from layoutkit.model.scheme import ChestPort, FactoryPort, Line, PinnedPort, Terminal
from layoutkit.place.compaction import Attempt
from layoutkit.place.kernels.state import RoutedLine
from layoutkit.place.load import pipe_branches
from layoutkit.place.trim import trimmed
from layoutkit.rules.geometry import as_stored, at_origin, oriented_entity, oriented_tile, other_side, part
from layoutkit.rules.poles import pruned, wired


def assemble(attempt: Attempt) -> Draft:
    """At its place on the map, or else with its north-west corner at (0, 0)."""
    draft, origin = _Assembler(attempt).draft(), attempt.start.origin
    if origin:
        return draft.shifted(*origin)
    return at_origin(trimmed(draft, attempt.problem.spec.game) if attempt.problem.rows else draft)


class _Assembler:
    def __init__(self, attempt: Attempt) -> None:
        self._problem, self._start, self._solution = attempt.problem, attempt.start, attempt.layout
        self._catalogue, self._scheme = attempt.problem.spec.catalogue, attempt.problem.scheme
        self._tile = attempt.layout.tile
        self._inputs: list[Port] = []
        self._outputs: list[Port] = []
        self._unmarked: dict[int, list[Port]] = {}  # keyed as fixtures name them

    def draft(self) -> Draft:
        game, pieces = self._catalogue.game, [*self._beacons(), *self._belts(), *self._pipes()]
        poles = []
        for fixture in self._solution.fixtures:
            if fixture.port < 0:
                poles.append(part(game.poles[self._catalogue.pole], self._tile(fixture.corner)))
            else:
                pieces.append(port_marker(game, self._unmarked[fixture.port].pop(0), self._tile(fixture.corner)))
        layout = merged([*self._blocks(), Layout(tuple(pieces))])
        own = [entity for entity in layout.entities if entity.name in game.poles]
        needed = pruned(game, [*own, *poles], layout.entities, len(own))[len(own) :]
        layout = wired(game, merged([layout, Layout(tuple(needed))]))
        return Draft(layout, tuple(self._inputs), tuple(self._outputs), tuple(self._charges()))

    def _steps(self, line: RoutedLine) -> list[PathStep]:
        return [self._solution.steps[line.first_step + which] for which in range(line.step_count)]

    def _blocks(self) -> Iterator[Layout]:
        for block, placed in zip(self._scheme.blocks, self._solution.blocks, strict=False):
            posed = (oriented_entity(each, block.parts.size, placed.orientation) for each in block.parts.entities)
            stored = (as_stored(each, self._catalogue.game) for each in posed)
            # Without leave to mirror, only machines that are their own mirror images stand in a mirrored row.
            parts = tuple(replace(each, mirror=each.mirror and self._catalogue.mirror) for each in stored)
            yield replace(block.parts, entities=parts).shifted(*self._tile(placed.corner))

    def _charges(self) -> Iterator[Charge]:
        for block, placed in zip(self._scheme.blocks, self._solution.blocks, strict=False):
            left, top = self._tile(placed.corner)
            for charge in block.starter:
                x, y = oriented_tile((charge.x, charge.y), block.parts.size, placed.orientation)
                yield charge.model_copy(update={"x": left + x, "y": top + y})

    def _beacons(self) -> Iterator[Entity]:
        for index, (kind, _) in enumerate(self._start.beacons, len(self._scheme.blocks) + len(self._start.obstacles)):
            placed = self._solution.blocks[index]
            if placed.present:
                yield Entity(kind.name, *self._tile(placed.corner), placed.width, placed.height, modules=kind.modules)

    def _belts(self) -> Iterator[Entity]:
        for index, line in enumerate(self._scheme.lines):
            routed = self._solution.lines[index]
            steps = self._steps(routed)
            if isinstance(line.sink, ChestPort):
                x, y = self._tile(self._solution.stops[routed.first_stop].belt)
                self._outputs.append(Port(item=line.sink.item, x=x, y=y))
                yield replace(line.sink.chest, x=x, y=y)
            else:
                yield from (piece for step in steps for piece in self._belt_step(line, step))
            yield from self._inserters(line, routed)
            self._inputs += self._ports(2 * index, line.source, steps[0].tile, routed.flipped)
            self._outputs += self._ports(2 * index + 1, line.sink, steps[-1].tile, routed.flipped)

    def _belt_step(self, line: Line, step: PathStep) -> Iterator[Entity]:
        tile, heading, belt = self._tile(step.tile), Direction(step.leaves), self._catalogue.game.belts[line.belt]
        if step.kind == DIRECT:
            name, drop = (
                line.direct_near if step.reach == 1 else line.direct_far,
                next(s for s in line.stops if s.drops),
            )
            yield Entity(str(name), *tile, direction=heading.opposite, filters=drop.filters, blacklist=drop.blacklist)
            return
        yield from self._catalogue.run(belt, tile, heading, line.items, step.span if step.kind == TUNNEL else 0)
        if step.kind == LIFT:
            yield Entity(str(line.lift), *heading.ahead(tile, step.span // 2), direction=heading.opposite)
            yield from self._catalogue.run(belt, heading.ahead(tile, step.span), heading, line.items)

    def _inserters(self, line: Line, routed: RoutedLine) -> Iterator[Entity]:
        for which in range(routed.first_stop, routed.first_stop + routed.stop_count):
            placed = self._solution.stops[which]
            if placed.inserter >= 0:
                stop, tile, belt = line.stops[placed.number], self._tile(placed.inserter), self._tile(placed.belt)
                outward, reach = next((d, n) for d in Direction for n in (1, 2) if d.ahead(tile, n) == belt)
                # An inserter's direction points at its pickup.
                pickup = outward.opposite if stop.drops else outward
                name = str(stop.near if reach == 1 else stop.far)
                inserter = Entity(name, *tile, direction=pickup, hand_limit=stop.hand_limit)
                yield replace(inserter, filters=stop.filters, blacklist=stop.blacklist)

    def _pipes(self) -> Iterator[Entity]:
        for index, branch in enumerate(pipe_branches(self._problem, self._start), len(self._scheme.lines)):
            routed, net = self._solution.lines[index], self._scheme.nets[branch.net]
            steps = self._steps(routed)
            for step in steps:
                yield from self._catalogue.run(
                    None, self._tile(step.tile), Direction(step.leaves), (net.fluid,), step.span
                )
            ports = self._outputs if branch.leaves else self._inputs
            ports += self._ports(2 * index, branch.source, steps[0].tile if steps else routed.sink.tile, False)

    def _ports(self, key: int, end: Terminal | None, tile: int, flipped: bool) -> list[Port]:
        x, y = self._tile(self._solution.blocks[end.block].corner if isinstance(end, PinnedPort) else tile)
        ports = [
            Port(
                item=f.item,
                x=x,
                y=y,
                per_minute=f.per_minute,
                lane=other_side(f.lane) if flipped else f.lane,
                pile=f.pile,
            )
            for f in (end.flows if isinstance(end, FactoryPort) else ())
        ]
        self._unmarked[key] = list(ports)
        return ports
