"""What stands on a site, as the builder must heed it."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace

from layoutkit.blueprint.write import write_blueprint
from layoutkit.game.pack import Game
from layoutkit.model.factory import Port
from layoutkit.model.geometry import Direction, Tile
from layoutkit.model.layout import Entity, Layout, Wire, merged
from layoutkit.model.site import Site
from layoutkit.route.standing import Standing, read_standing
from layoutkit.rules.poles import wire_graph

_ELBOW_ROOM = 4  # tiles that are looked at before a pipe's opening


def wired_layout(standing: Standing) -> Layout:
    """Poles that no blueprint speaks for have wired themselves to those in reach."""
    return _self_wired(standing.game, Layout(tuple(standing.entities), tuple(standing.wires)), standing.drawn)


def built_over(game: Game, base: Layout, new: Layout) -> tuple[Layout, tuple[Entity, ...]]:
    """The base with the new entities after its own, and those of its own that they replace."""
    tiles = {tile for entity in new.entities for tile in entity.tiles()}
    removed = tuple(entity for entity in base.entities if not tiles.isdisjoint(entity.tiles()))
    places = {old: place for place, old in enumerate(n for n, e in enumerate(base.entities) if e not in removed)}
    wires = (Wire(places[w.a], places[w.b], w.colour) for w in base.wires if w.a in places and w.b in places)
    kept = Layout(tuple(base.entities[old] for old in places), tuple(wires))
    return _self_wired(game, merged([kept, new]), len(places), among_new=False), removed


def grown_site(game: Game, site: Site, new: Layout, inputs: Iterable[Port]) -> Site:
    """It keeps what was known of the base's belts and pipes, and leaves the power open again."""
    whole, _ = built_over(game, wired_layout(read_standing(game, site.blueprint, site.existing)), new)
    fed, own = {(port.x, port.y) for port in inputs}, set(new.entities)
    noted = (e for e in whole.entities if e.carries and (e not in own or not fed.isdisjoint(e.tiles())))
    ground = {field: getattr(site, field) for field in ("area", "resources", "water", "blocked")}
    return Site(**ground, blueprint=write_blueprint(whole, game), existing=tuple(noted))


def _self_wired(game: Game, layout: Layout, first_new: int, *, among_new: bool = True) -> Layout:
    poles = [place for place, entity in enumerate(layout.entities) if entity.name in game.poles]
    pairs = (sorted((poles[a], poles[b])) for a, b in wire_graph(game, [layout.entities[p] for p in poles]).edges)
    added = (Wire(a, b) for a, b in pairs if b >= first_new and (among_new or a < first_new))
    return replace(layout, wires=(*layout.wires, *added))


def touched_tiles(standing: Standing) -> set[Tile]:
    """The empty tiles on which a new entity would be fed, emptied or joined."""
    return {*standing.working, *standing.feeders, *standing.openings} - standing.at.keys()


def tunnelled_tiles(standing: Standing) -> set[Tile]:
    return {tile for end in standing.entities if standing.is_tunnel(end) for tile in standing.underground(end)}


def pipe_outlets(standing: Standing, tile: Tile, is_open: Callable[[Tile], bool]) -> Iterator[tuple[Tile, Direction]]:
    """Where a new pipe would join the one on a tile and nothing else, and which way it leads. The roomiest first."""

    def room(start: Tile, side: Direction) -> int:
        return next((n for n in range(_ELBOW_ROOM) if not is_open(side.ahead(start, n))), _ELBOW_ROOM)

    for opening in sorted(standing.openings_near(tile), key=lambda opening: -room(opening.outside, opening.side)):
        if room(opening.outside, opening.side) > 1 and standing.openings[opening.outside] == [opening]:
            yield opening.outside, opening.side
