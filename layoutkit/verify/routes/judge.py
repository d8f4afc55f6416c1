"""Whether new belts, pipes and poles solve a routing problem, and what they cost."""

from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import Any, Protocol, runtime_checkable

from layoutkit.blueprint.read import read_blueprint
from layoutkit.game.load import load_game
from layoutkit.game.pack import Game
from layoutkit.model.errors import InputError
from layoutkit.model.geometry import Tile
from layoutkit.model.layout import Entity, Layout
from layoutkit.model.routing import CLEARABLE, WALL
from layoutkit.model.routing_input import ProblemSource, read_problem
from layoutkit.model.value import Value
from layoutkit.model.verdict import Finding
from layoutkit.verify.routes.belts import belt_faults
from layoutkit.verify.routes.heat import heat_faults
from layoutkit.verify.routes.pipes import PipeJudge
from layoutkit.verify.routes.power import power_faults
from layoutkit.verify.routes.scene import RouteScene, fault
from layoutkit.verify.topology.grid import ahead

_PIECES = (
    "transport-belt", "underground-belt", "splitter", "pipe", "pipe-to-ground", "pump", "heat-pipe", "electric-pole",
)  # fmt: skip


@runtime_checkable
class _Result(Protocol):
    @property
    def layout(self) -> Layout: ...


class RouteVerdict(Value):
    faults: tuple[Finding, ...] = ()
    cost: float | None = None  # only of routes without faults

    @property
    def ok(self) -> bool:
        return not self.faults


def check_routes(
    problem: ProblemSource, pieces: _Result | Layout | str | Iterable[Entity], **changes: Any
) -> RouteVerdict:
    """Judge new pieces: a router's result, a blueprint string in map coordinates, or entities in any order.

    The problem and the keywords that override its fields are as for `route_nets`.
    """
    problem = read_problem(problem, **changes)
    game = load_game(problem.game)
    new = _layout_of(pieces, game)
    judge = _Judge(RouteScene(problem, game, new))
    wired = isinstance(pieces, str | Layout | _Result)
    faults = tuple(judge.misplaced()) or (*judge.broken_nets(wired), *judge.disturbances(), *judge.tunnel_faults())
    return RouteVerdict(faults=faults, cost=None if faults else judge.cost())


def _layout_of(pieces: object, game: Game) -> Layout:
    if isinstance(pieces, str):
        return read_blueprint(pieces, game)
    if isinstance(pieces, Layout | _Result):
        return pieces if isinstance(pieces, Layout) else pieces.layout
    found = tuple(pieces) if isinstance(pieces, Iterable) else (pieces,)
    if not all(isinstance(piece, Entity) for piece in found):
        raise InputError("The routes cannot be read. Give a routing result, a blueprint string or a list of entities.")
    return Layout(found)


class _Judge:
    def __init__(self, scene: RouteScene) -> None:
        self._scene, self._problem, self._game, self._claims = scene, scene.problem, scene.game, scene.claims
        self._new, self._trees = scene.new.entities, set(scene.problem.clearable)

    def misplaced(self) -> Iterator[Finding]:
        left, top, right, bottom = self._problem.bounds
        taken = set(self._scene.before.at) - self._scene.removed.keys()
        for entity, tile in ((each, own) for each in self._new for own in each.tiles()):
            x, y = tile
            if self._scene.type_of(entity) not in _PIECES:
                message = f"A route is made of belts, splitters, pipes, pumps, heat pipes and poles, not {entity.name}."
                yield from [fault("piece", tile, message)] if tile == (entity.x, entity.y) else ()
            elif not (left <= x <= right and top <= y <= bottom):
                yield fault("outside", tile, "This piece is outside the map.")
            elif self._cell(tile) == WALL or any(a <= x <= c and b <= y <= d for a, b, c, d in self._problem.avoid):
                yield fault("blocked", tile, "This piece stands on a blocked tile.")
            elif self._is_tree(tile) and not self._problem.clear:
                yield fault("blocked", tile, "This piece stands on a tree or rock that may not be cleared.")
            elif tile in taken:
                yield fault("overlap", tile, "This piece stands on another.")
            taken.add(tile)

    def broken_nets(self, wired: bool) -> Iterator[Finding]:
        scene, claims = self._scene, self._claims
        for number, net in enumerate(self._problem.nets):
            yield from belt_faults(scene, number) if net.sources else ()
        yield from PipeJudge(scene).faults()
        yield from heat_faults(scene)
        yield from power_faults(scene, wired=wired)
        if len(claims.owned) == len(self._problem.nets):
            strays = {(e.x, e.y) for e in self._new}.difference(claims.poles, *claims.owned.values())
            yield from (fault("stray", tile, "This piece belongs to no net.") for tile in sorted(strays))

    def disturbances(self) -> Iterator[Finding]:
        scene, claims, before, after = self._scene, self._claims, self._scene.before, self._scene.after
        wired = {(e.x, e.y) for wire in scene.drawn.wires for e in (scene.drawn.entities[n] for n in (wire.a, wire.b))}
        for tile, piece in before.belts.pieces.items():
            link, now = after.belts.links.get(tile), after.belts.pieces[tile]
            if link != before.belts.links.get(tile) and not (link and link.target in claims.firsts):
                yield fault("foreign-belt", tile, "This foreign belt no longer hands its items on as it did.")
            elif before.belts.partners.get(tile) != after.belts.partners.get(tile):
                yield fault("foreign-tunnel", tile, "This foreign tunnel has another partner now.")
            elif piece.inner != now.inner and tile not in claims.joined:
                yield fault("foreign-belt", tile, "This foreign belt is bent or straightened.")
            elif tile in scene.removed and (tile not in claims.taps or tile in wired):
                yield fault(
                    "foreign-belt", tile, "This foreign belt is replaced, though it is wired or no net taps it."
                )
        for index, entity in enumerate(before.layout.entities[: scene.first_new]):
            if before.fluids.partners.get(index) != after.fluids.partners.get(index):
                yield fault("foreign-tunnel", (entity.x, entity.y), "This foreign tunnel has another partner now.")
        working = {end.tile for ends in before.inserters.values() for end in ends} | {
            c.tile for c in before.drill_outputs.values()
        }
        for tile in sorted(working.intersection(tile for e in self._new for tile in e.tiles()) - claims.ends):
            yield fault("working-tile", tile, "An inserter or a drill works on this tile.")

    def tunnel_faults(self) -> Iterator[Finding]:
        problem, spans = self._problem, self._spans
        for entity in self._new:
            tile, is_belt = (entity.x, entity.y), entity.name in self._game.belts
            longest = problem.max_tunnel if is_belt else problem.max_pipe_tunnel
            if self._scene.is_tunnel(entity) and tile not in spans:
                yield fault("tunnel", tile, "This tunnel end has no partner.")
            elif longest is not None and spans.get(tile, 0) > longest:
                yield fault("tunnel", tile, f"This tunnel is longer than the {longest} tiles allowed.")
        limits = [(list(spans), problem.max_undergrounds)]
        limits += [(tiles, problem.nets[number].max_undergrounds) for number, tiles in self._claims.owned.items()]
        for tiles, most in limits:
            ends = [tile for tile in tiles if tile in spans]
            if most is not None and len(ends) > 2 * most:
                yield fault("tunnel", ends[0], f"{len(ends) // 2} tunnels are more than the {most} allowed.")

    def cost(self) -> float:
        costs, belts, standing = self._problem.costs, self._scene.after.belts, self._scene.before.belts.pieces
        total = costs.tap_shift * sum(self._claims.taps.values())
        total += costs.splitter * sum(self._scene.type_of(entity) == "splitter" for entity in self._new)
        for tile in (tile for entity in self._new for tile in entity.tiles()):
            if tile in self._spans:
                total += (costs.piece * (self._spans[tile] + 1) + costs.underground) / 2
            else:
                total += costs.piece + (
                    costs.curve if tile in belts.pieces and belts.pieces[tile].inner is not None else 0
                )
            link = belts.links.get(tile)
            total += costs.curve if link and link.kind == "side" and link.target not in standing else 0
            total += costs.clear * self._is_tree(tile)
            total += costs.beside_belt * any(ahead(tile, side) in standing for side in range(4))
        return round(total, 2)

    @cached_property
    def _spans(self) -> dict[Tile, int]:
        """How far each new tunnel end is from its partner."""
        entities, pairs = self._scene.after.layout.entities, list(self._scene.after.belts.partners.items())
        pairs += [
            ((entities[a].x, entities[a].y), (entities[b].x, entities[b].y))
            for a, b in self._scene.after.fluids.partners.items()
        ]
        return {a: abs(a[0] - b[0]) + abs(a[1] - b[1]) for a, b in pairs if self._scene.is_new(a)}

    def _cell(self, tile: Tile) -> str:
        left, top = self._problem.origin
        return self._problem.grid[tile[1] - top][tile[0] - left] if self._problem.grid else ""

    def _is_tree(self, tile: Tile) -> bool:
        return tile in self._trees or self._cell(tile) == CLEARABLE
