"""What the stages design from: a request with its ratios solved, in values that a stage may narrow for a part."""

import math
from dataclasses import dataclass, replace
from typing import Literal

from layoutkit.blueprint.marker import marker_name
from layoutkit.game.grades import with_graded_items
from layoutkit.game.pack import Game
from layoutkit.model.factory import Research, Tiling
from layoutkit.model.geometry import Direction, Rect, Tile
from layoutkit.model.layout import Entity, Layout, Side
from layoutkit.model.mall import Mall
from layoutkit.model.ratios import Ratios
from layoutkit.model.request import POWER, Request
from layoutkit.model.site import Site
from layoutkit.ratio.api import solve_as_asked
from layoutkit.ratio.problem import RatioProblem
from layoutkit.ratio.solve import solve
from layoutkit.ratio.upcycling import mixes_qualities
from layoutkit.rules.catalogue import Catalogue

_NARROW = 30  # tiles


@dataclass(frozen=True, slots=True)
class Pin:
    """Where the user wants a port."""

    item: str
    tile: Tile
    heading: Direction
    leaves: bool
    joins: Tile | None = None  # the standing belt or pipe that it meets: on its tile, or just outside
    lane: Side | None = None  # of that belt, where the other carries something else
    first: Literal["branch", "line"] | None = None  # which of them a tap serves first

    def __str__(self) -> str:
        return f"The pin for {self.item} on {list(self.tile)}"

    @property
    def is_on_base(self) -> bool:
        return self.joins == self.tile

    @property
    def outside(self) -> Tile:
        """Where the user's own belt or pipe will stand."""
        return (self.heading if self.leaves else self.heading.opposite).ahead(self.tile)

    def ways_in(self, *, fluid: bool) -> list[Direction]:
        """The sides by which the factory may meet it, the straight way first. An output belt may be a curve."""
        inwards = self.heading.opposite if self.leaves else self.heading
        return [inwards, inwards.turned(1), inwards.turned(-1)] if fluid or self.leaves else [inwards]


@dataclass(frozen=True, slots=True)
class Base:
    """What stands on a site."""

    layout: Layout
    drawn: int  # so many of its entities come from a blueprint, which holds their wires
    mains: tuple[Entity, ...] = ()  # the poles to take power from


@dataclass(frozen=True, slots=True)
class Frame:
    """Where a factory and its ports may lie, and what its ports may ask for."""

    sides: tuple[Direction, Direction] | None  # of the inputs and of the outputs; None where any will do
    max_width: int | None = None
    max_height: int | None = None
    premixed: bool = False
    together: bool = False  # whether the ports of a side must lie near each other
    own_belts: frozenset[str] = frozenset()  # inputs whose lines each have a belt from a mine
    pins: tuple[Pin, ...] = ()
    area: Rect | None = None  # the ground round the pins
    blocked: tuple[Rect, ...] = ()
    tileable: bool = False
    piles: bool = True  # whether belts may be stacked; those from mines and between parts are not
    base: Base | None = None
    stack_width: int | None = None  # for a part: any width up to this is free, and a little more is allowed

    @property
    def limits(self) -> tuple[int | None, int | None]:
        """On the width and the height, from the request and from the ground."""
        if self.area is None:
            return self.stack_width or self.max_width, self.max_height
        width, height = self.area[2] - self.area[0] + 1, self.area[3] - self.area[1] + 1
        return min(width, self.max_width or width), min(height, self.max_height or height)

    @property
    def rows_run_down(self) -> bool:
        """They run along a frame that is narrow, and otherwise the way that the inputs flow."""
        width, height = (limit or math.inf for limit in self.limits)
        if min(width, height) < _NARROW and max(width, height) > 1.5 * min(width, height):
            return width < height
        return self.sides is not None and self.sides[0] % 2 == 0


@dataclass(frozen=True, slots=True)
class SearchOptions:
    style: str
    effort: str
    seed: int
    seeds: int
    work_share: float = 1  # of what the effort allows; the parts of a large factory have it between them
    cp_sat: bool = True  # the density benchmark turns it off, to see what it earns


@dataclass(frozen=True, slots=True)
class FactorySpec:
    catalogue: Catalogue
    production: RatioProblem
    ratios: Ratios  # which solve `production`
    frame: Frame
    search: SearchOptions
    research: Research | None
    site: Site | None
    mining_productivity: float
    markers: bool
    tiling: Tiling | None = None  # once a tile is proven
    mall: Mall | None = None
    most_load: float = 1  # of any machine or belt

    @classmethod
    def of(cls, game: Game, request: Request) -> "FactorySpec":
        """Of a request that `resolve_request` gave."""
        production = RatioProblem.of(game, request)
        if mixes_qualities(game, production):
            game, production = with_graded_items(game), replace(production, one_loop=True)
        catalogue = Catalogue.of(game, request)
        return cls(
            catalogue,
            production,
            solve_as_asked(game, production),
            Frame(
                request.port_sides,
                request.max_width,
                request.max_height,
                request.premixed,
                not request.premixed,
                tileable=request.tileable,
            ),
            SearchOptions(request.style, request.effort, request.seed, request.seeds),
            request.research,
            request.site,
            request.mining_productivity,
            # No stock should have to cover the markers.
            markers=request.inventory is None and catalogue.has(marker_name(game)),
            mall=Mall({i: n for i, n in request.mall.items() if n}, request.robots) if request.mall else None,
        )

    @property
    def game(self) -> Game:
        return self.catalogue.game

    @property
    def load_watts(self) -> float:
        """What a power plant is to generate; 0 for any other factory."""
        return self.production.targets.get(POWER, 0)

    @property
    def item_targets(self) -> dict[str, float]:
        return {item: rate for item, rate in self.production.targets.items() if item != POWER}

    @property
    def on_map(self) -> bool:
        """Whether the layout is in map coordinates."""
        return self.site is not None or bool(self.frame.pins)

    def producing(self, production: RatioProblem) -> "FactorySpec":
        """For another production, whose ratios are solved here."""
        if production == self.production:
            return self
        return replace(self, production=production, ratios=solve(self.game, production))

    def as_part(self) -> "FactorySpec":
        """For a part of something larger: no site round it, no markers, and ordinary ports that are not pinned."""
        return replace(
            self,
            site=None,
            markers=False,
            frame=replace(
                self.frame, premixed=False, together=False, pins=(), area=None, blocked=(), piles=False, base=None
            ),
        )
