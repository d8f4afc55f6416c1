"""Takes ports to the sides that were asked for. A factory is composed with inputs west and outputs east."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from layoutkit.game.entities import at_origin, part, turned
from layoutkit.game.prototypes import Belt
from layoutkit.model.factory import Draft, Port
from layoutkit.model.geometry import Direction, Tile
from layoutkit.model.layout import Entity
from layoutkit.scale.kit import Kit

_PUMP_MARGIN = 20
_PIPE_PITCH = 3  # pipes may not touch, and a pump needs a pole


def quarter_turns(kit: Kit) -> int:
    """How far the composed factory turns clockwise, to have its inputs where they were asked for."""
    sides = kit.request.port_sides
    return (sides[0] - Direction.WEST) % 4 if sides else 0


def to_sides(kit: Kit, draft: Draft) -> Draft:
    sides, turns = kit.request.port_sides, quarter_turns(kit)
    outputs = sides[1].turned(-turns) if sides and draft.outputs else Direction.EAST
    if outputs in (Direction.NORTH, Direction.SOUTH):
        draft = _round_corner(kit, draft, outputs)
    elif outputs == Direction.WEST:
        draft = turned(_round_corner(kit, draft, Direction.NORTH), kit.game)
        draft, turns = _round_corner(kit, draft, Direction.NORTH), turns - 1
    for _ in range(turns % 4):
        draft = turned(draft, kit.game)
    return draft


def to_east_edge(kit: Kit, draft: Draft, right: int) -> Draft:
    """Lengthens the outputs, which face east, to this column."""
    return _rerouted(kit, draft, {(port.x, port.y): [(right, port.y)] for port in draft.outputs if port.x < right})


def _round_corner(kit: Kit, draft: Draft, side: Direction) -> Draft:
    """The output nearest that side takes the innermost column, so none cross."""
    _, top, x, bottom = draft.layout.bounds
    fluids = {(port.x, port.y) for port in draft.outputs if kit.game.items[port.item].fluid}
    rows = [port.y for port in draft.outputs]
    edge = min(top, min(rows) - 1) if side == Direction.NORTH else max(bottom, max(rows) + 1)
    ways: dict[Tile, list[Tile]] = {}
    x += 1  # the first column stays clear of what the edge might feed
    for tile in sorted({(port.x, port.y) for port in draft.outputs}, key=lambda tile: -tile[1] * side.step[1]):
        x += _PIPE_PITCH if tile in fluids else 1
        ways[tile] = [(x, tile[1]), (x, edge)]
    return at_origin(_rerouted(kit, draft, ways))


def _rerouted(kit: Kit, draft: Draft, ways: dict[Tile, list[Tile]]) -> Draft:
    """Each of these output tiles is continued through its waypoints, and its ports move to the last."""
    at = {(e.x, e.y): e for e in draft.layout.entities if (e.x, e.y) in ways}
    items = {(port.x, port.y): port.item for port in draft.outputs}
    left, top, right, bottom = draft.layout.bounds
    laid: list[Entity] = []
    for start, way in ways.items():
        belt = kit.tier_of(at[start]) if at[start].name in kit.game.belts else None
        extent = max(way[-1][0] - left, bottom - top, right - left) + _PUMP_MARGIN
        laid += _run(kit, belt, items[start], list(_steps([start, *way])), pumped=extent > kit.game.pipeline_extent)

    def moved(port: Port) -> Port:
        x, y = ways.get((port.x, port.y), [(port.x, port.y)])[-1]
        return port.model_copy(update={"x": x, "y": y})

    layout = replace(draft.layout, entities=(*draft.layout.entities, *laid))
    return replace(draft, layout=layout, outputs=tuple(map(moved, draft.outputs)))


def _steps(waypoints: Sequence[Tile]) -> Iterator[tuple[Tile, Direction]]:
    """Each tile after the first, with the heading on which it is reached."""
    tile = waypoints[0]
    for goal in waypoints[1:]:
        while tile != goal:
            heading = min(Direction, key=lambda d: sum(abs(a - b) for a, b in zip(d.ahead(tile), goal, strict=True)))
            tile = heading.ahead(tile)
            yield tile, heading


def _run(
    kit: Kit, belt: Belt | None, item: str, steps: Sequence[tuple[Tile, Direction]], *, pumped: bool
) -> Iterator[Entity]:
    """A pumped pipe gets a pump at its first chance, and then as often as the pipeline's extent demands."""
    place, next_pump = 0, 0 if pumped and belt is None else len(steps)
    while place < len(steps):
        tile, heading = steps[place]
        ahead = steps[place + 1 : place + 3]
        if place >= next_pump and [d for _, d in ahead] == [heading] * 2:
            yield part(kit.pump, min(tile, ahead[0][0]), heading, item)
            place, next_pump = place + 2, place + kit.game.pipeline_extent - _PUMP_MARGIN
        else:
            yield kit.piece(belt, tile, ahead[0][1] if ahead else heading, item)
            place += 1
