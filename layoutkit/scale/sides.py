"""Takes ports to the sides that were asked for. A factory is composed with inputs west and outputs east."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from layoutkit.model.factory import Draft, Port
from layoutkit.model.geometry import Direction, Tile
from layoutkit.model.layout import Entity
from layoutkit.rules.catalogue import Catalogue
from layoutkit.rules.geometry import at_origin, turned
from layoutkit.spec import Frame

_PIPE_PITCH = 3  # pipes may not touch, and a pump needs a pole


def quarter_turns(frame: Frame) -> int:
    """How far the composed factory turns clockwise, to have its inputs where they were asked for."""
    sides = frame.sides
    return (sides[0] - Direction.WEST) % 4 if sides else 0


def to_sides(catalogue: Catalogue, frame: Frame, draft: Draft) -> Draft:
    sides, turns = frame.sides, quarter_turns(frame)
    outputs = sides[1].turned(-turns) if sides and draft.outputs else Direction.EAST
    if outputs in (Direction.NORTH, Direction.SOUTH):
        draft = _round_corner(catalogue, draft, outputs)
    elif outputs == Direction.WEST:
        draft = turned(_round_corner(catalogue, draft, Direction.NORTH), catalogue.game)
        draft, turns = _round_corner(catalogue, draft, Direction.NORTH), turns - 1
    for _ in range(turns % 4):
        draft = turned(draft, catalogue.game)
    return draft


def to_east_edge(catalogue: Catalogue, draft: Draft, right: int) -> Draft:
    """Lengthens the outputs, which face east, to this column."""
    return _rerouted(
        catalogue, draft, {(port.x, port.y): [(right, port.y)] for port in draft.outputs if port.x < right}
    )


def _round_corner(catalogue: Catalogue, draft: Draft, side: Direction) -> Draft:
    """The output nearest that side takes the innermost column, so none cross."""
    _, top, x, bottom = draft.layout.bounds
    fluids = {(port.x, port.y) for port in draft.outputs if catalogue.game.items[port.item].fluid}
    rows = [port.y for port in draft.outputs]
    edge = min(top, min(rows) - 1) if side == Direction.NORTH else max(bottom, max(rows) + 1)
    ways: dict[Tile, list[Tile]] = {}
    x += 1  # the first column stays clear of what the edge might feed
    for tile in sorted({(port.x, port.y) for port in draft.outputs}, key=lambda tile: -tile[1] * side.step[1]):
        x += _PIPE_PITCH if tile in fluids else 1
        ways[tile] = [(x, tile[1]), (x, edge)]
    return at_origin(_rerouted(catalogue, draft, ways))


def _rerouted(catalogue: Catalogue, draft: Draft, ways: dict[Tile, list[Tile]]) -> Draft:
    """Each of these output tiles is continued through its waypoints, and its ports move to the last."""
    at = {(e.x, e.y): e for e in draft.layout.entities if (e.x, e.y) in ways}
    items = {(port.x, port.y): port.item for port in draft.outputs}
    laid: list[Entity] = []
    for start, way in ways.items():
        belt = catalogue.tier_of(at[start]) if at[start].name in catalogue.game.belts else None
        steps = list(_steps([start, *way]))
        onward = [heading for _, heading in (*steps[1:], steps[-1])]
        laid += [catalogue.piece(belt, tile, h, items[start]) for (tile, _), h in zip(steps, onward, strict=True)]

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
