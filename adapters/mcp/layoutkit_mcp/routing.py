"""The `route` tool's problem, with a scan as its map."""

from typing import TYPE_CHECKING, Any

import layoutkit
from layoutkit import Control, InputError, RoutingProblem
from layoutkit_mcp.arguments import DEFAULT_SECONDS, RouteArguments
from layoutkit_mcp.maps import risky_tunnel_ends, routing_map
from layoutkit_mcp.scan import Scan, read_scan

if TYPE_CHECKING:
    from layoutkit import RoutingResult

_RETRIES = 8


def solve_routes(given: RouteArguments, control: Control) -> "RoutingResult":
    if sum(field is not None for field in (given.scan, given.grid, given.area)) != 1:
        raise InputError("Give the map in exactly one way: `scan` (scan_area's text), `grid` (rows) or `area`.")
    problem = given.model_dump(exclude_none=True, exclude={"scan", "scan_margins"})
    problem.setdefault("time_limit", DEFAULT_SECONDS)
    control = control.within(problem["time_limit"])
    if given.scan is not None:
        return _across_scan(read_scan(given.scan), problem, given.scan_margins, control)
    if isinstance(given.grid, str):
        problem["grid"] = given.grid.split()
    return layoutkit.route_nets(problem, control=control)


def _across_scan(scan: Scan, problem: dict[str, Any], margins: bool, control: Control) -> "RoutingResult":
    game = layoutkit.load_game(problem["game"])
    nets = layoutkit.validated(RoutingProblem, problem | {"area": scan.area}, "route").nets
    ends = {end.tile for net in nets for end in net.ends}
    pipes = any(net.is_fluid for net in nets)
    fields = routing_map(scan, game, ends, pipes=pipes, clear=problem["clear"], margins=margins)
    described = {(entity.get("x"), entity.get("y")) for entity in problem["existing"]}
    scanned = [entity for entity in fields["existing"] if (entity.x, entity.y) not in described]
    problem |= fields | {"existing": [*scanned, *problem["existing"]]}
    for _ in range(_RETRIES):
        result = layoutkit.route_nets(problem, control=control)
        risky = risky_tunnel_ends(scan, game, result.entities)
        if not risky:
            return result
        problem["avoid"] += [(x, y, x, y) for x, y in risky if (x, y) not in ends]
    return layoutkit.route_nets(problem | {"max_undergrounds": 0}, control=control)
