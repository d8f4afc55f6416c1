"""A routing problem: belts and pipes to lay on a map that may already be built on."""

from typing import Annotated, Any, Literal, Self, get_args

from pydantic import (
    AliasChoices,
    BeforeValidator,
    ConfigDict,
    Field,
    PlainSerializer,
    WrapSerializer,
    model_serializer,
    model_validator,
)

from layoutkit.model.geometry import Direction, Rect, Tile
from layoutkit.model.layout import Entity, Side
from layoutkit.model.quantity import Rate
from layoutkit.model.value import Value

MAX_TILES = 1024 * 1024
MAX_NETS = 1000
MAX_ENDS = 64  # of one belt net
TAP_REACH = 6  # tiles from the one that a tap names to its splitter
DEFAULT_BELT = "transport-belt"
POWER, HEAT = "power", "heat"
FREE, WALL, CLEARABLE = ".", "#", "T"

Join = Literal["extend", "side-load", "curve"]
Port = Literal["tile", "pickup", "drop", "belt", "tap", "fluid", "heat"]
Method = Annotated[Literal["auto", "astar", "sat"], BeforeValidator(lambda word: str(word).strip().lower())]

_HEADINGS = {
    word: direction
    for direction, other in zip(Direction, ("up", "right", "down", "left"), strict=True)
    for word in (direction.name.lower(), direction.name[0].lower(), other)
}


def _heading(value: object) -> Direction:
    # Numbers are refused: east is 1, 2 or 4, depending on who counts.
    heading = value if isinstance(value, Direction) else _HEADINGS.get(str(value).strip().lower())
    if heading is None:
        raise ValueError(f"{value!r} is not a direction: write north, east, south or west")
    return heading


def _entity(value: Any) -> Any:
    if isinstance(value, dict) and "direction" in value:
        return {**value, "direction": _heading(value["direction"])}
    return value


def entity_json(entity: Entity) -> dict[str, Any]:
    """An entity as problems and results spell it: a direction by name, and nothing that is left at its default."""
    written = {"name": entity.name, "x": entity.x, "y": entity.y, "direction": entity.direction.name.lower()}
    settings = (
        "tunnel",
        "recipe",
        "mirror",
        "output_priority",
        "carries",
        "input_priority",
        "filters",
        "blacklist",
        "modules",
    )
    return written | {key: value for key in settings if (value := getattr(entity, key))}


Heading = Annotated[Direction, BeforeValidator(_heading), PlainSerializer(lambda d: d.name.lower(), return_type=str)]
Placed = Annotated[Entity, BeforeValidator(_entity), PlainSerializer(entity_json)]
Price = Annotated[float, Field(ge=0, le=100, allow_inf_nan=False)]


class End(Value):
    """Where a net starts or stops: a tile, or a port of the entity that covers the tile `x`, `y`.

    Written as `[x, y]`, `[x, y, "east"]`, or `{PORT: [x, y]}` with one of the ports below.

    - `pickup`: the tile that this inserter takes from.
    - `drop`: the tile that this inserter or drill drops on.
    - `belt`: as a start, this belt is continued; as a stop, it is joined, in the way of `join` if that is given.
    - `tap`: a splitter goes into this belt, at or near this tile, and the belt keeps running.
    - `fluid`: a connection of this pipe, tank, pump or machine that suits the net's fluid.
    - `heat`: a connection of this heat pipe, reactor or heat exchanger.
    """

    x: int
    y: int
    direction: Heading | None = None  # how the net's piece there faces; any way if absent
    port: Port = "tile"
    join: Join | None = None

    @model_validator(mode="before")
    @classmethod
    def _from_short_form(cls, value: Any) -> Any:
        if isinstance(value, dict):
            port = next((key for key in get_args(Port) if key in value), None)
            if port is None:
                return value
            return {**cls._fields_of(value[port]), "port": port, **{k: v for k, v in value.items() if k != port}}
        return value if isinstance(value, End) else cls._fields_of(value)

    @staticmethod
    def _fields_of(value: Any) -> dict[str, Any]:
        if not isinstance(value, list | tuple) or len(value) not in (2, 3):
            raise ValueError(f'{value!r} is not a tile: write [x, y] or [x, y, "east"]')
        return dict(zip(("x", "y", "direction"), value, strict=False))

    @model_serializer
    def _in_short_form(self) -> list[Any] | dict[str, Any]:
        short = [self.x, self.y, *(() if self.direction is None else [self.direction.name.lower()])]
        return short if self.port == "tile" else {self.port: short, **({"join": self.join} if self.join else {})}

    @property
    def tile(self) -> Tile:
        return self.x, self.y


def _listed(value: Any) -> Any:
    """One end is a list of one."""
    several = isinstance(value, list | tuple) and all(isinstance(end, list | tuple | dict | End) for end in value)
    return () if value is None else value if several else (value,)


BeltEnds = Annotated[
    tuple[End, ...],
    BeforeValidator(_listed),
    WrapSerializer(lambda ends, write: write(ends)[0] if len(ends) == 1 else write(ends)),
]


class Net(Value):
    """Belts from each end in `from` to each in `to`, or pipes, heat pipes or poles that join its `tiles`."""

    model_config = ConfigDict(populate_by_name=True, serialize_by_alias=True)

    item: str = Field(min_length=1)
    name: str | None = None  # what messages call it, if not by its item
    sources: BeltEnds = Field((), validation_alias=AliasChoices("from", "source"), serialization_alias="from")
    targets: BeltEnds = Field((), validation_alias=AliasChoices("to", "target"), serialization_alias="to")
    tiles: tuple[End, ...] = ()
    belt: str | None = None  # if not the problem's
    pole: str | None = None
    lane: Side | None = None  # on which alone it arrives
    rate: Rate | None = Field(None, validation_alias=AliasChoices("rate", "per_minute"))  # over all its ends
    max_undergrounds: int | None = Field(None, ge=0)  # pairs

    @model_validator(mode="after")
    def _has_ends(self) -> Self:
        name, given = self.name or self.item, (bool(self.sources), bool(self.targets), bool(self.tiles))
        if self.is_power and given != (False, False, True):
            raise ValueError(f'net {name} needs "tiles", the ones to power or the poles to join, and no "from" or "to"')
        if self.is_heat and (given != (False, False, True) or self.rate):
            raise ValueError(f'net {name} needs "tiles", the ends to join, and no rate, "from" or "to"')
        if given not in ((True, True, False), (False, False, True)):
            raise ValueError(f'net {name} needs "from" and "to" for a belt, or "tiles" for pipes')
        if self.tiles and self.lane:
            raise ValueError(f'net {name} is no belt, and has no lanes: leave "lane" out')
        if self.is_power and (self.rate or any(end.port != "tile" for end in self.tiles)):
            raise ValueError(f"net {name} takes only tiles, each as [x, y], and no rate")
        if len(self.sources) + len(self.targets) > MAX_ENDS:
            raise ValueError(f"net {name} is past the limit of {MAX_ENDS} ends: make several nets of it")
        return self

    @property
    def is_power(self) -> bool:
        return self.item.strip().lower() == POWER

    @property
    def is_heat(self) -> bool:
        return self.item.strip().lower() == HEAT

    @property
    def is_fluid(self) -> bool:
        return bool(self.tiles) and not (self.is_power or self.is_heat)

    @property
    def ends(self) -> tuple[End, ...]:
        return (*self.sources, *self.targets, *self.tiles)


class Costs(Value):
    """What a route pays, to the nearest hundredth."""

    piece: Price = Field(default=1, ge=0.01)  # a surface piece, and each tile that a tunnel spans, its ends included
    curve: Price = 0.5  # more for a belt that turns
    underground: Price = 4  # more for each pair
    splitter: Price = 4  # more than for its two pieces
    tap_shift: Price = 2  # for each tile between the one that a tap names and its splitter
    clear: Price = 3  # more for a piece where a tree or rock stands
    beside_belt: Price = 0.2  # more for a piece next to a foreign belt


class RoutingProblem(Value):
    """Nets, and the map that they cross. Every position is in map coordinates."""

    nets: tuple[Net, ...] = Field(min_length=1, max_length=MAX_NETS)
    grid: tuple[str, ...] = ()  # rows of "." free, "#" blocked and "T" tree or rock
    origin: Tile = (0, 0)  # where the grid's first character lies
    area: Rect | None = None  # the map, in place of a grid
    game: str = "base-2.0"
    belt: str | None = None  # for a net with a rate, the fastest allowed
    pole: str = "small-electric-pole"
    pumps: bool = True  # whether pumps go into a pipeline that is too long to flow
    blueprint: str | None = None  # what stands on the map
    existing: tuple[Placed, ...] = ()  # more of it, as entities
    planned: tuple[Placed, ...] = ()  # not built yet, but respected and joined all the same
    avoid: tuple[Rect, ...] = ()  # no piece stands here; tunnels pass under
    clearable: tuple[Tile, ...] = ()  # more trees and rocks
    clear: bool = False  # whether they may be removed
    max_tunnel: int | None = Field(None, ge=0)  # between a belt tunnel's ends, centre to centre; 0 for none
    max_pipe_tunnel: int | None = Field(None, ge=0)
    max_undergrounds: int | None = Field(None, ge=0)  # pairs, of belts and pipes, over all nets
    costs: Costs = Field(default_factory=Costs)
    method: Method = "auto"
    weight: float = Field(1.2, ge=1, le=10)  # of the A* heuristic
    time_limit: float | None = Field(60, gt=0)  # seconds
    seed: int = 0

    @model_validator(mode="after")
    def _has_a_sound_map(self) -> Self:
        if bool(self.grid) == (self.area is not None):
            raise ValueError('give the map either as "grid" rows or as an "area" [left, top, right, bottom]')
        for left, top, right, bottom in (self.bounds, *self.avoid):
            if right < left or bottom < top:
                raise ValueError(f"{[left, top, right, bottom]} holds no tile: write [left, top, right, bottom]")
        left, top, right, bottom = self.bounds
        width, height = right - left + 1, bottom - top + 1
        if width * height > MAX_TILES:
            raise ValueError(f"a map of {width}x{height} is past the limit of {MAX_TILES:,} tiles: route it in parts")
        for number, row in enumerate(self.grid):
            if len(row) != width:
                raise ValueError(f"the grid is ragged: row {number} has {len(row)} tiles but row 0 has {width}")
            if row.count(FREE) + row.count(WALL) + row.count(CLEARABLE) != width:
                odd = row.strip(FREE + WALL + CLEARABLE)[0]
                raise ValueError(f'grid row {number} holds {odd!r}: write "." free, "#" blocked or "T" tree or rock')
        return self

    @property
    def bounds(self) -> Rect:
        x, y = self.origin
        return self.area or (x, y, x + len(self.grid[0]) - 1, y + len(self.grid) - 1)

    @property
    def net_names(self) -> tuple[str, ...]:
        """What messages call each net. Where names repeat, its place in `nets` follows, counted from 0."""
        names = [net.name or net.item for net in self.nets]
        return tuple(name if names.count(name) == 1 else f"{name}[{place}]" for place, name in enumerate(names))
