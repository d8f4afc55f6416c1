"""A blueprint together with what it needs to run."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TypeVar

from pydantic import ConfigDict, Field

from layoutkit.model.base import BaseReport
from layoutkit.model.geometry import Tile
from layoutkit.model.layout import Layout, Side, merged
from layoutkit.model.routing import Placed
from layoutkit.model.site import Site
from layoutkit.model.value import Value


class Port(Value):
    """Where an item or fluid enters or leaves: a belt or pipe tile, or on a site a chest or tank."""

    item: str
    x: int
    y: int
    per_minute: float | None = None
    lane: Side | None = None  # only where the item has one lane to itself
    needs_taken: tuple[str, ...] = ()  # the other outputs that must keep flowing for an output to keep its rate
    pile: int = Field(default=1, ge=1, le=4)  # the items that an input's belt must bring on each place
    freshness: float | None = None  # the mean, from 0 to 1, of an output that spoils, while the inputs come fresh
    joins: Tile | None = None  # the standing belt or pipe that feeds it, or that it feeds


class Charge(Value):
    """Something to put by hand into the entity on a tile, once, so that the factory starts."""

    item: str
    amount: float
    x: int
    y: int


class HeatPort(Value):
    """A heat pipe that the user keeps at `degrees` or more. The factory draws `watts` from it."""

    x: int
    y: int
    degrees: float = Field(default=500, ge=0, le=1e6)
    watts: float | None = None


_Placed = TypeVar("_Placed", Port, Charge, HeatPort)


class Research(Value):
    """What the labs work on: one of each pack for a unit that takes `seconds`."""

    packs: tuple[str, ...] = Field(min_length=1)
    seconds: float = Field(default=30, gt=0, allow_inf_nan=False)
    pack_drain: float = Field(default=1, gt=0, le=1)  # the share of a pack that a unit uses up, in the labs planned for


class Tiling(Value):
    """The offset of the next copy, and how many copies were proven to run from one set of belts."""

    dx: int
    dy: int
    copies: int


class Factory(Value):
    """All that the checker and the simulator are told. A plan's JSON is one of these, with more fields."""

    model_config = ConfigDict(extra="ignore")

    game: str = "base-2.0"
    blueprint: str
    inputs: tuple[Port, ...] = ()
    outputs: tuple[Port, ...] = ()
    hand_sizes: dict[str, int] = Field(default_factory=dict)
    belt_stack: int | None = Field(default=None, ge=1, le=4)  # the pile that stack inserters build, if it is known
    recipe_productivity: dict[str, float] = Field(default_factory=dict)
    mining_productivity: float = 0
    max_quality: str | None = None  # the highest that is researched, where that is not the game's highest
    starter: tuple[Charge, ...] = ()
    site: Site | None = None
    research: Research | None = None
    made_in_place: dict[str, float] = Field(default_factory=dict)  # targets with no port: rocket parts, research
    tiling: Tiling | None = None
    load_watts: float = 0  # what a power plant must generate, day and night
    planet: str | None = None  # its sun, the length of its day, and whether things freeze
    heat_ports: tuple[HeatPort, ...] = ()
    stock: dict[str, int] = Field(default_factory=dict)  # of a mall: what the chest at each output holds when full
    pinned: bool = False  # whether the user placed its ports
    removed: tuple[Placed, ...] = ()  # the standing belts that its splitters replace
    base: BaseReport | None = None  # where it is built into one

    @property
    def on_map(self) -> bool:
        """Whether its coordinates are the map's."""
        return self.pinned or self.site is not None


@dataclass(frozen=True, slots=True)
class Draft:
    """A layout with its ports, before it is exported and proven."""

    layout: Layout
    inputs: tuple[Port, ...] = ()
    outputs: tuple[Port, ...] = ()
    starter: tuple[Charge, ...] = ()
    peaks: tuple[float, ...] = ()  # what each input takes while the outputs drain freely, where that matters
    heat_ports: tuple[HeatPort, ...] = ()

    def with_layout(self, layout: Layout, move: Callable[[Tile], Tile]) -> "Draft":
        """With a layout that was moved or turned, and with the ports and the starter where `move` takes their tiles."""

        def moved(things: tuple[_Placed, ...]) -> tuple[_Placed, ...]:
            return tuple(t.model_copy(update=dict(zip("xy", move((t.x, t.y)), strict=True))) for t in things)

        return Draft(
            layout, moved(self.inputs), moved(self.outputs), moved(self.starter), self.peaks, moved(self.heat_ports)
        )

    def shifted(self, dx: int, dy: int) -> "Draft":
        return self.with_layout(self.layout.shifted(dx, dy), lambda tile: (tile[0] + dx, tile[1] + dy))


def joined(drafts: Sequence[Draft]) -> Draft:
    """All of several drafts, which share one coordinate system."""
    return Draft(
        merged(draft.layout for draft in drafts),
        tuple(port for draft in drafts for port in draft.inputs),
        tuple(port for draft in drafts for port in draft.outputs),
        tuple(charge for draft in drafts for charge in draft.starter),
        tuple(peak for draft in drafts for peak in draft.peaks or [0] * len(draft.inputs)),
    )
