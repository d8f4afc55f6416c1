"""The `route` tool's problem, with a scan as its map and earlier plans on it."""

from collections.abc import Mapping
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import layoutkit
from layoutkit import Control, Entity, Game, InputError, Layout, Port, RoutingProblem
from layoutkit_mcp.arguments import DEFAULT_SECONDS, RouteArguments
from layoutkit_mcp.coordinates import as_entity, in_tiles
from layoutkit_mcp.exports import read_export
from layoutkit_mcp.maps import placed_export, risky_tunnel_ends, routing_map
from layoutkit_mcp.scan import Scan, read_scan
from layoutkit_mcp.steps import offset_to
from layoutkit_mcp.store import Store

if TYPE_CHECKING:
    from layoutkit import RoutingResult

_RETRIES = 8

_FreePorts = dict[tuple[str, str], list[Port]]  # by a plan's id and "inputs" or "outputs"


def solve_routes(given: RouteArguments, control: Control, store: Store) -> "RoutingResult":
    if sum(field is not None for field in (given.scan, given.grid, given.area)) != 1:
        raise InputError("Give the map in exactly one way: `scan` (scan_area's text), `grid` (rows) or `area`.")
    game = layoutkit.load_game(given.game)
    problem = given.model_dump(exclude_none=True, exclude={"scan", "scan_margins", "plans", "blueprint"})
    problem.setdefault("time_limit", DEFAULT_SECONDS)
    control = control.within(problem["time_limit"])
    entities, ports = _placed_plans(given, store, game)
    problem["nets"] = [_with_ports(in_tiles(net), ports, game) for net in given.nets]
    problem["existing"] = [as_entity(entity, game) for entity in given.existing]
    problem["planned"] = [*(as_entity(entity, game) for entity in given.planned), *entities]
    if given.scan is not None:
        return _across_scan(read_scan(given.scan), given, problem, control)
    if isinstance(given.grid, str):
        problem["grid"] = given.grid.split()
    if given.blueprint:
        _add_standing(problem, read_export(given.blueprint, game))
    return layoutkit.route_nets(problem, control=control)


def _placed_plans(given: RouteArguments, store: Store, game: Game) -> tuple[list[Entity], _FreePorts]:
    entities: list[Entity] = []
    ports: _FreePorts = {}
    for key, origin in given.plans.items():
        stored = store.get(key)
        layout = stored.layout(game)
        dx, dy = offset_to(layout, origin, has_place=stored.has_place)
        entities += (entity for entity in layout.shifted(dx, dy).entities if not entity.marker)
        for side in ("inputs", "outputs"):
            moved = (p.model_copy(update={"x": p.x + dx, "y": p.y + dy}) for p in getattr(stored.factory, side))
            ports[key, side] = list(moved)
    return entities, ports


def _with_ports(net: Mapping[str, Any], ports: _FreePorts, game: Game) -> dict[str, Any]:
    """An id becomes that plan's next port for the net's item. A balancer's ports take any."""

    def resolved(end: Any, *sides: str) -> Any:
        if isinstance(end, list) and end and not isinstance(end[0], int):
            return [resolved(each, *sides) for each in end]
        if not isinstance(end, str):
            return end
        if (end, sides[0]) not in ports:
            raise InputError(f"The end '{end[:40]}' is not in `plans`. Add it there with its origin, or give [x, y].")
        item = layoutkit.resolve_item(game, str(net.get("item")))
        for free in (ports[end, side] for side in sides):
            if port := next((port for port in free if port.item == item or port.item not in game.items), None):
                free.remove(port)
                return {"fluid" if game.items[item].fluid else "belt": [port.x, port.y]}
        raise InputError(f"{end} has no {item} left among its {' and '.join(sides)}. get_blueprint lists its ports.")

    sides = {"from": ("outputs",), "to": ("inputs",), "tiles": ("inputs", "outputs")}
    return {key: resolved(value, *sides[key]) if key in sides else value for key, value in net.items()}


def _add_standing(problem: dict[str, Any], export: Layout) -> None:
    """Without what is described already, such as a plan that has been built."""
    described = {
        tile
        for entity in (*problem["existing"], *problem["planned"])
        for tile in (entity.tiles() if isinstance(entity, Entity) else [(entity.get("x"), entity.get("y"))])
    }
    problem["existing"] += (entity for entity in export.entities if (entity.x, entity.y) not in described)


def _across_scan(scan: Scan, given: RouteArguments, problem: dict[str, Any], control: Control) -> "RoutingResult":
    game = layoutkit.load_game(given.game)
    if given.blueprint:
        _add_standing(problem, placed_export(read_export(given.blueprint, game), scan, game))
    stated = layoutkit.validated(RoutingProblem, problem | {"area": scan.area}, "route")
    ends = {end.tile for net in stated.nets for end in net.ends}
    described = [_sized(entity, game) for entity in (*stated.existing, *stated.planned)]
    known = {tile for entity in described for tile in entity.tiles()}
    if guessed := [end.tile for net in stated.nets for end in net.ends if end.port == "tap" and end.tile not in known]:
        raise InputError(
            f"A scan does not show the tier of the belt on {list(guessed[0])}, and a slower splitter would hold it "
            "up. Give export_blueprint's answer for that belt as `blueprint`."
        )
    scan = scan.without(known)
    pipes = any(net.is_fluid for net in stated.nets)
    fields = routing_map(scan, game, ends, pipes=pipes, clear=given.clear, margins=given.scan_margins)
    problem |= fields | {"existing": [*fields["existing"], *problem["existing"]]}
    for _ in range(_RETRIES):
        result = layoutkit.route_nets(problem, control=control)
        risky = risky_tunnel_ends(scan, game, result.entities)
        if not risky:
            return result
        problem["avoid"] += [(x, y, x, y) for x, y in risky if (x, y) not in ends]
    return layoutkit.route_nets(problem | {"max_undergrounds": 0}, control=control)


def _sized(entity: Entity, game: Game) -> Entity:
    if (kind := game.entities.get(entity.name)) is None:
        return entity
    width, height = (kind.height, kind.width) if entity.direction % 2 else (kind.width, kind.height)
    return replace(entity, width=width, height=height)
