"""What a cell must hold, and what the solver answers. Neither names an item, so that one answer serves many recipes.

A row runs from west to east. Each belt and pipe is a track: it keeps to one row of tiles, on the surface or below it.
"""

from dataclasses import dataclass
from typing import Literal, NamedTuple

from layoutkit.model.geometry import Direction, Tile

Doubling = Literal["none", "mirrored", "stacked"]
"""How a second half is set below the cell: not at all, as its mirror image, or as a plain copy."""


class CellPort(NamedTuple):
    x: int
    y: int
    side: Direction
    track: int | None  # None where no pipe may touch


class MachinePose(NamedTuple):
    orientation: int
    width: int
    height: int
    ports: tuple[CellPort, ...]


@dataclass(frozen=True, slots=True)
class CellMachine:
    poses: tuple[MachinePose, ...]
    electric: bool
    beacons: int


@dataclass(frozen=True, slots=True)
class CellTrack:
    is_pipe: bool
    reach: int  # of its tunnels; 0 for none
    sharing: Literal["never", "may", "must"] = "never"  # between the two halves, in the middle
    one_lane: bool = False  # all drops must come from the same side


@dataclass(frozen=True, slots=True)
class CellLink:
    """An inserter between a machine and a track or, if `direct`, from a machine to another."""

    machine: int
    other: int
    near: bool
    far: bool
    drops: bool = True
    direct: bool = False


@dataclass(frozen=True, slots=True)
class CellProblem:
    machines: tuple[CellMachine, ...]
    tracks: tuple[CellTrack, ...]
    links: tuple[CellLink, ...]
    doubling: Doubling
    pole_size: int
    pole_margin: int
    beacon_size: int
    beacon_reach: int
    tunnel_tiles: float  # the area that a belt's tunnel must save


class PlacedInserter(NamedTuple):
    tile: Tile
    outward: Direction  # away from the link's machine
    reach: int


class PlacedTrack(NamedTuple):
    y: int
    hidden: tuple[int, int]  # the first column below the surface, and the first after them
    shared: bool


class PipeStub(NamedTuple):
    """Joins a machine's port to its track, which lies `distance` tiles from it."""

    machine: int
    port: CellPort
    distance: int


@dataclass(frozen=True, slots=True)
class Cell:
    """One period of one half. Bands of beacons lie outside it, above and below."""

    period: int
    height: int
    machines: tuple[tuple[Tile, MachinePose], ...]
    tracks: tuple[PlacedTrack, ...]
    inserters: tuple[PlacedInserter, ...]  # one for each link
    stubs: tuple[PipeStub, ...]
    poles: tuple[Tile, ...]
    bands: tuple[bool, bool]
    band_offset: int
    cost: float  # in tiles, of both halves
    least: bool  # proven, within these rules
