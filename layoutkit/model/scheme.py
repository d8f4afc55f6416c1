"""What `lines` hands to `place`: the blocks to place, and the belts and pipes that must join them."""

from dataclasses import dataclass

from layoutkit.model.factory import Charge
from layoutkit.model.geometry import Direction
from layoutkit.model.layout import Layout, Side


@dataclass(frozen=True, slots=True)
class Opening:
    """A fluid connection of a block that faces north: a tile of the block, and the side that it opens to.

    Any one of a block's openings to a net will do. No pipe may touch an opening whose `net` is None.
    """

    x: int
    y: int
    direction: Direction
    net: int | None
    spills: bool = False  # the machine throws its products onto the tile ahead, which must stay bare


@dataclass(frozen=True, slots=True)
class Beacons:
    """The beacons that must reach a block."""

    name: str
    count: int
    modules: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class Block:
    """A rigid rectangle that is placed and turned as one: a machine, or a valve's tank and pump.

    `parts` faces north and starts at (0, 0). A block with stops is a single entity.
    """

    group: str  # blocks of a group form a district; as a rule, the recipe
    parts: Layout
    openings: tuple[Opening, ...] = ()
    can_mirror: bool = False
    beacons: Beacons | None = None
    starter: tuple[Charge, ...] = ()  # in the coordinates of `parts`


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


@dataclass(frozen=True, slots=True)
class PortFlow:
    item: str
    per_minute: float
    lane: Side | None = None


@dataclass(frozen=True, slots=True)
class EdgePort:
    """A line enters or leaves the factory, anywhere on the side that the frame allows."""

    flows: tuple[PortFlow, ...]


@dataclass(frozen=True, slots=True)
class DeadEnd:
    """A belt begins at its first stop, or ends at its last."""


Terminal = EdgePort | DeadEnd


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


@dataclass(frozen=True, slots=True)
class PipeNet:
    """One tree of pipes, which joins the blocks that open to it. Two nets never touch, even with the same fluid."""

    fluid: str
    source: EdgePort | None = None
    sink: EdgePort | None = None


@dataclass(frozen=True, slots=True)
class Scheme:
    blocks: tuple[Block, ...]
    lines: tuple[Line, ...]
    nets: tuple[PipeNet, ...] = ()
