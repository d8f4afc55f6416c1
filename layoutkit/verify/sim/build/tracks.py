"""Belts as tracks: lanes merged for as far as they keep their speed, and the junctions between them."""

from collections.abc import Container

from layoutkit.model.geometry import Tile
from layoutkit.verify.sim.build.outside import add_sink, add_source, ports_of
from layoutkit.verify.sim.build.tables import Stretch, Tables, add
from layoutkit.verify.sim.state import DRAIN, FEED, PASS, SPACING, SPLIT, Junction, Tap, Track
from layoutkit.verify.topology.belts import LEFT, RIGHT, TILE, Belts, Piece

_SIDES = {None: -1, "left": LEFT, "right": RIGHT}
_SPLITTER_BUFFER = 51  # units
_FEED_QUEUE = 4 * SPACING


def build_tracks(tables: Tables) -> None:
    belts, factory = tables.topology.belts, tables.factory
    drains: dict[Tile, list[int]] = {}
    for number, port in ports_of(tables, factory.outputs, fluid=False):
        if (port.x, port.y) in belts.pieces:
            drains.setdefault((port.x, port.y), []).append(number)
    ends = _lay_tracks(tables, {(port.x, port.y) for port in factory.inputs}, drains)
    # Within a tick, what goes straight on moves before what joins from the side.
    links = [(tile, belts.links[tile]) for tile in ends if tile in belts.links and tile not in drains]
    for tile, link in sorted(links, key=lambda pair: pair[1].kind == "side"):
        landings = [(landing, lane) for lane, landing in enumerate(link.lanes) if landing]
        for landing, lane in sorted(landings, reverse=True):
            slack = SPACING - 1 if link.kind == "side" else 0
            actor = _add_junction(tables, PASS, Junction(tables.stretches[tile, lane][0].track, tap=len(tables.taps)))
            add_dropper(tables, actor, link.target, landing.lane, landing.position, slack)
    for entity, halves in belts.splitters.items():
        _add_splitter(tables, entity, halves)
    for tile, ports in drains.items():
        sink = add_sink(tables, ports)
        for lane in (LEFT, RIGHT):
            _add_junction(tables, DRAIN, Junction(tables.stretches[tile, lane][0].track, store=sink))
    _add_feeds(tables)


def add_dropper(tables: Tables, actor: int, tile: Tile, lane: int, position: int, slack: int) -> int:
    """A tap that aims at a position on a tile, and may land `slack` units behind it."""
    stretch, *input_half = tables.stretches[tile, lane]
    if input_half and position >= TILE // 2:
        stretch, position = input_half[0], position - TILE // 2
    return add(tables.taps, Tap(actor, stretch.track, stretch.low + position, stretch.low + position + slack))


def _lay_tracks(tables: Tables, fed: Container[Tile], drained: Container[Tile]) -> list[Tile]:
    """Fill in the stretches, from each track's end backwards. Gives the tiles at whose front edge tracks end."""
    pieces = tables.topology.belts.pieces
    behind = {
        link.target: tile
        for tile, link in tables.topology.belts.links.items()
        if link.kind != "side" and pieces[tile].speed == pieces[link.target].speed
        if tile not in drained and link.target not in fed
    }
    merged = set(behind.values())
    ends = [tile for tile in pieces if tile not in merged]
    for tile in ends:
        _lay_run(tables, tile, behind)
    for tile, piece in pieces.items():
        if piece.kind == "splitter":
            _lay_run(tables, tile, behind, input_half=True)
    for tile in pieces:
        if (tile, LEFT) not in tables.stretches:  # a closed loop, which is cut anywhere
            ends.append(tile)
            _lay_run(tables, tile, behind)
    return ends


def _lay_run(tables: Tables, last: Tile, behind: dict[Tile, Tile], *, input_half: bool = False) -> None:
    """Two tracks that end on a tile, or in the middle of a splitter, and reach back as far as they can."""
    belts = tables.topology.belts
    run = [belts.pieces[last]]
    while run[-1].tile in behind and (run[-1].kind != "splitter" or (input_half and len(run) == 1)):
        if behind[run[-1].tile] == last and not input_half:
            break
        run.append(belts.pieces[behind[run[-1].tile]])
    for lane in (LEFT, RIGHT):
        number, length = len(tables.tracks), 0
        for place, piece in enumerate(tables.control.watching(run)):
            high = length + (TILE // 2 if piece.kind == "splitter" else piece.length(lane))
            stretches = tables.stretches.setdefault((piece.tile, lane), [])
            stretches.insert(len(stretches) if input_half and place == 0 else 0, Stretch(number, length, high))
            length = high + _buried(piece, belts)
        tables.tracks.append(Track(run[0].speed, length))


def _buried(piece: Piece, belts: Belts) -> int:
    """The length of the tunnel behind an exit."""
    if piece.kind != "exit" or piece.tile not in belts.partners:
        return 0
    (x, y), (entrance_x, entrance_y) = piece.tile, belts.partners[piece.tile]
    return TILE * (abs(x - entrance_x) + abs(y - entrance_y) - 1)


def _add_junction(tables: Tables, kind: int, junction: Junction) -> int:
    actor = tables.add_actor(kind, add(tables.junctions, junction))
    for track in (junction.track, junction.right_track):
        if track >= 0:
            tables.tracks[track].exit = actor
    return actor


def _add_splitter(tables: Tables, index: int, halves: tuple[Tile, Tile]) -> None:
    if any(tables.topology.belts.pieces[tile].entity != index for tile in halves):
        return  # something else was put on top of it
    entity = tables.topology.layout.entities[index]
    sorts = tables.items.get(entity.filters[0], len(tables.items)) if entity.filters else -1
    output_priority = _SIDES[entity.output_priority or ("left" if entity.filters else None)]
    for lane in (LEFT, RIGHT):
        (left_out, left_in), (right_out, right_in) = (tables.stretches[tile, lane] for tile in halves)
        junction = Junction(left_in.track, right_in.track, len(tables.taps), filter=sorts)
        junction.input_priority, junction.output_priority = _SIDES[entity.input_priority], output_priority
        actor = _add_junction(tables, SPLIT, junction)
        tables.taps += [Tap(actor, out.track, out.high, out.high + _SPLITTER_BUFFER) for out in (left_out, right_out)]


def _add_feeds(tables: Tables) -> None:
    for (tile, lane), number in _fed_lanes(tables).items():
        slot = tables.holders[add_source(tables, [number])].first_slot
        pile = tables.factory.inputs[number].pile
        actor = _add_junction(tables, FEED, Junction(tap=len(tables.taps), store=slot, pile=pile))
        start = tables.stretches[tile, lane][-1]
        tables.taps.append(Tap(actor, start.track, start.high, start.high + _FEED_QUEUE))


def _fed_lanes(tables: Tables) -> dict[tuple[Tile, int], int]:
    """The input port of each lane. Two ports that share a belt and name no lane get one each."""
    lanes: dict[tuple[Tile, int], int] = {}
    ports = ports_of(tables, tables.factory.inputs, fluid=False)
    for number, port in sorted(ports, key=lambda pair: pair[1].lane is not None):
        tile = port.x, port.y
        if (tile, LEFT) in tables.stretches:
            own = (_SIDES[port.lane],) if port.lane else (RIGHT,) if (tile, LEFT) in lanes else (LEFT, RIGHT)
            lanes.update({(tile, lane): number for lane in own})
    return lanes
