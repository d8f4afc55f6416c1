"""Belt lanes cut into runs. Whatever enters a run does so before anything leaves, so one capacity bounds it all."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from layoutkit.model.control import Control
from layoutkit.model.geometry import Tile
from layoutkit.verify.topology.belts import LEFT, RIGHT, TILE, Belts
from layoutkit.verify.topology.read import Topology

LANES = (LEFT, RIGHT)
ITEM_SPACING = 64  # units
TICKS_A_MINUTE = 3600


@dataclass(slots=True)
class Runs:
    """Runs are numbered from 0, and each pair holds the left and the right lane."""

    starts: list[Tile] = field(default_factory=list)
    capacities: list[float] = field(default_factory=list)  # items a minute
    into: dict[Tile, tuple[int, int]] = field(default_factory=dict)
    out_of: dict[Tile, tuple[int, int]] = field(default_factory=dict)  # differs from `into` only on a splitter
    order: dict[Tile, int] = field(default_factory=dict)  # grows along a belt

    def add(self, tile: Tile, speed: int) -> int:
        self.starts.append(tile)
        self.capacities.append(speed * TICKS_A_MINUTE / ITEM_SPACING)
        return len(self.starts) - 1

    def dropped_on(self, tile: Tile, lane: int, position: int) -> int:
        return (self.into if position >= TILE // 2 else self.out_of)[tile][lane]


def cut_runs(topology: Topology, control: Control) -> Runs:
    belts = topology.belts
    entries, exits = _entries(topology), {inserter.pickup.tile for inserter in topology.inserters.values()}
    runs = Runs()
    for chain in _chains(belts):
        pair, speed, drawn = (0, 0), 0, [False, False]
        for tile in control.watching(chain):
            piece = belts.pieces[tile]
            for lane in LANES:
                if piece.speed != speed or (drawn[lane] and (tile, lane) in entries):
                    run, drawn[lane] = runs.add(tile, piece.speed), False
                    pair = (run, pair[RIGHT]) if lane == LEFT else (pair[LEFT], run)
            speed = piece.speed
            if tile in exits:
                drawn = [True, True]
            runs.order[tile] = len(runs.order)
            runs.into[tile] = runs.out_of[tile] = pair
            if piece.kind == "splitter":
                runs.out_of[tile] = runs.add(tile, speed), runs.add(tile, speed)
    return runs


def _entries(topology: Topology) -> set[tuple[Tile, int | None]]:
    drops = [*(inserter.drop for inserter in topology.inserters.values()), *topology.drill_outputs.values()]
    side_loads = [link for link in topology.belts.links.values() if link.kind == "side"]
    return {(end.tile, end.lane) for end in drops} | {
        (link.target, landing.lane) for link in side_loads for landing in link.lanes if landing
    }


def _chains(belts: Belts) -> Iterator[list[Tile]]:
    """Pieces that hand straight on to each other, in order. Each half of a splitter stands alone."""
    following = {
        tile: link.target
        for tile, link in belts.links.items()
        if link.kind != "side" and "splitter" not in (belts.pieces[tile].kind, belts.pieces[link.target].kind)
    }
    followers = set(following.values())
    seen: set[Tile] = set()
    for start in [*(tile for tile in belts.pieces if tile not in followers), *following]:  # what is left is a ring
        chain = []
        tile: Tile | None = start
        while tile is not None and tile not in seen:
            seen.add(tile)
            chain.append(tile)
            tile = following.get(tile)
        if chain:
            yield chain
