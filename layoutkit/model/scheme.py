"""What `lines` hands to `place`: the blocks to place, and the belts and pipes that must join them."""

import math
from dataclasses import dataclass
from typing import Literal, NamedTuple

from layoutkit.model.factory import Charge
from layoutkit.model.geometry import Direction, Tile
from layoutkit.model.layout import Entity, Layout, Side


@dataclass(frozen=True, slots=True)
class Opening:
    """Where a block that faces north meets what is outside it: one of its tiles, and the side that this opens to.

    | Kind | Meaning |
    |---|---|
    | fluid | Any one opening of each `joint` of a `net` will do. No pipe may touch one that has no net |
    | spill | The machine throws its products onto the tile ahead, which must stay bare |
    | belt | The tile is a belt or a splitter. A line may begin or end here, and no other belt may point at it |
    | dead-end | The same, but it points outwards with no line to take its items, so no belt may stand ahead |
    | belt-tunnel, pipe-tunnel | One of the block's own passes under the tile, along the axis of `direction` |
    """

    x: int
    y: int
    direction: Direction
    net: int | None = None
    kind: Literal["fluid", "spill", "belt", "dead-end", "belt-tunnel", "pipe-tunnel"] = "fluid"
    joint: int = 0  # numbers the pipes of one net that do not meet within the block


@dataclass(frozen=True, slots=True)
class Beacons:
    """The beacons that must reach a block."""

    name: str
    count: int
    modules: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class Block:
    """A rigid rectangle that is placed and turned as one: a machine, a splitter, a valve, or a whole row.

    `parts` faces north and starts at (0, 0). A block with stops is a single entity.
    """

    group: str  # as a rule, the recipe
    parts: Layout
    openings: tuple[Opening, ...] = ()
    can_mirror: bool = False
    beacons: Beacons | None = None
    starter: tuple[Charge, ...] = ()  # in the coordinates of `parts`
    fixed: Tile | None = None  # the map tile of its corner, if it may neither move nor turn


@dataclass(frozen=True, slots=True)
class Stop:
    """One inserter between a block and a line. A transfer that needs two inserters is two stops."""

    block: int
    drops: bool  # onto the belt; otherwise it takes from it
    near: str | None  # the inserter to use beside the belt, if one can do the job
    far: str | None  # the long-handed inserter to use, if it can do the job
    rank: int  # a line visits lower ranks first, and equal ranks in any order
    lane: Side | None = None  # the lane that a drop must land on, if it matters
    filters: tuple[str, ...] = ()
    blacklist: bool = False
    far_pair: str | None = None  # where there is no `far`: the long-handed inserter of which two would do
    hand_limit: int | None = None


@dataclass(frozen=True, slots=True)
class PortFlow:
    item: str
    per_minute: float  # at the target rates
    lane: Side | None = None
    peak: float = 0  # what an input must be able to bring, where one target that runs ahead could starve another
    pile: int = 1  # as in Port


@dataclass(frozen=True, slots=True)
class EdgePort:
    """A line enters or leaves the factory, anywhere on the side that the frame allows."""

    flows: tuple[PortFlow, ...]
    side: Direction | None = None  # in place of the frame's


@dataclass(frozen=True, slots=True)
class BlockPort:
    """A belt begins or ends at one of a block's openings. If the block is mirrored, so are the lanes of its lines."""

    block: int
    opening: int


@dataclass(frozen=True, slots=True)
class PinnedPort(BlockPort):
    """A line enters or leaves the factory through a fixed block, which is the port's own belt or pipe."""

    flows: tuple[PortFlow, ...]


@dataclass(frozen=True, slots=True)
class DeadEnd:
    """A belt begins at its first stop, or ends at its last."""


@dataclass(frozen=True, slots=True)
class ChestPort(DeadEnd):
    """A line of one drop ends in a chest, which takes the tile of its belt and is an output port."""

    item: str
    chest: Entity


FactoryPort = EdgePort | PinnedPort
Terminal = EdgePort | PinnedPort | BlockPort | DeadEnd


@dataclass(frozen=True, slots=True)
class Line:
    """One belt that visits its stops. The placer may swap left and right for the whole line, ports included.

    A line of one drop and one take, between dead ends, becomes a single inserter where its blocks stand close enough.
    That inserter is `direct_near` or `direct_far`, with the filters of the drop.
    """

    items: tuple[str, ...]
    belt: str  # the cheapest tier that carries the flow; a long tunnel may use a better one
    stops: tuple[Stop, ...]
    source: Terminal = DeadEnd()
    sink: Terminal = DeadEnd()
    direct_near: str | None = None
    direct_far: str | None = None
    lift: str | None = None  # where tunnels are forbidden: a long-handed inserter that can carry the whole line

    def visits(self) -> list[tuple[float, int]]:
        """The rank and the block of each stop, and of each end that lies on a block, in the order of rank."""
        ends = ((-math.inf, self.source), (math.inf, self.sink))
        on_blocks = [(rank, end.block) for rank, end in ends if isinstance(end, BlockPort)]
        return sorted([*((stop.rank, stop.block) for stop in self.stops), *on_blocks], key=lambda visit: visit[0])


@dataclass(frozen=True, slots=True)
class PipeNet:
    """One tree of pipes, which joins the blocks that open to it. Two nets never touch, even with the same fluid."""

    fluid: str
    source: FactoryPort | None = None
    sink: FactoryPort | None = None


class Coupling(NamedTuple):
    """Outputs that come of the same recipes with several products, so that one which backs up may stop another."""

    targets: tuple[str, ...]
    surplus: tuple[str, ...]
    reliefs: tuple[str, ...]  # which flow only after more research, or when others are out of step


@dataclass(frozen=True, slots=True)
class Scheme:
    blocks: tuple[Block, ...]
    lines: tuple[Line, ...]
    nets: tuple[PipeNet, ...] = ()
    couplings: tuple[Coupling, ...] = ()

    def ports(self) -> list[tuple[FactoryPort, bool]]:
        """Each port, and whether it is an output."""
        lines: list[Line | PipeNet] = [*self.lines, *self.nets]
        ends = ((end, leaves) for each in lines for leaves, end in enumerate((each.source, each.sink)))
        return [(end, bool(leaves)) for end, leaves in ends if isinstance(end, FactoryPort)]
