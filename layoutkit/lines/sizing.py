"""What one machine of a stage can be asked for, and roughly how many tiles things take."""

from dataclasses import dataclass
from functools import cache

from layoutkit.lines.flowsheet import Flowsheet, Stage
from layoutkit.lines.manifold import PortRules
from layoutkit.rules.throughput import TransportRates, whole

# Tiles, estimated from squeezed layouts. They only choose among schemes that all work.
STOP_TILES = 3.0  # an inserter with its share of the belt
DIRECT_TILES = 2.5  # an inserter between two machines, and the freedom that it takes from them
LINE_TILES = 3.0
PORT_TILES = 8.0
SIDE_LOAD_TILES = 9.0  # to bring a supplied item onto one lane
_TILES_PER_BEACON = 3.0
_GAP_TILES = 3.0  # beside any machine: its share of the poles and of the holes

# Machines that finish large batches together fill a lane for a while, and shut out the last of them.
_BATCH = 4
_BATCH_CROWDING = 1.12

_BISECTIONS = 16
_FILLS_A_BELT = 0.85


@dataclass(frozen=True, slots=True)
class SchemeStyle:
    """Which ways of saving area a scheme may use."""

    direct: bool = True
    shared_cells: bool = False  # a producer may help two consumers that have other producers, as in three to two
    pairs: bool = True  # two items on a belt
    paired_inputs: bool = True
    ports: PortRules | None = None  # without them, each line that needs a port has its own, and may ask for a lane
    line_limit: float = float("inf")  # a minute, where every line must be light enough to lift
    for_rows: bool = False  # lines of like length that end together, so that machines are served alike
    fills_belts: bool = False  # inserters load an output belt until it is full


class Sizing:
    def __init__(self, sheet: Flowsheet, transport: TransportRates, style: SchemeStyle) -> None:
        self.sheet, self.transport, self.style = sheet, transport, style
        self.lane = min(transport.lane(), style.line_limit)
        self.belt = min(2 * transport.lane(), style.line_limit)
        self.port_lane = transport.full_lane() * transport.margins.port
        self.most_share = cache(self._most_share)
        self.machine_tiles = cache(self._machine_tiles)

    def crowding(self, maker: Stage | None) -> float:
        """The room on a belt that a flow from this stage, or from a port, takes for each item."""
        if self.lane == self.belt:
            return 1  # the limit is a lift's, not the belt's
        if not maker:
            return self.transport.margins.lane / self.transport.margins.fed_lane
        return _BATCH_CROWDING if max(maker.gives.values()) >= _BATCH * maker.step.crafts_per_minute else 1

    def machines(self, stage: Stage, load: float) -> int:
        return 1 if stage.is_landing_pad else whole(load / (stage.flat_out or self.most_share(stage)))

    def connections(self, stage: Stage, share: float) -> int:
        """The inserters and pipes of one machine that works this share of its time, if no belt holds two items."""
        takes, gives = self.sheet.solids(stage.takes), self.sheet.solids(stage.gives)
        return (
            sum(self.sheet.is_fluid(channel) for channel in (*stage.takes, *stage.gives))
            + sum(self.transport.count(rate * share, "take") for rate in takes.values())
            + sum(self.transport.count(rate * share, "drop") for rate in gives.values())
            + (self.transport.count(sum(stage.rest.values()) * share, "drop", mixed=True) if stage.rest else 0)
            + (self.transport.count(sum(stage.waste.values()) * share, "drop", mixed=True) if stage.waste else 0)
        )

    def room(self, stage: Stage) -> int:
        """How many connections a machine can have and still be routed to."""
        return int(2 * (stage.machine.width + stage.machine.height) * self.transport.margins.border)

    def _most_share(self, stage: Stage) -> float:
        """The share of its time that a machine can work, given the belts and the room for inserters."""
        rates = [*self.sheet.solids(stage.takes).values(), *self.sheet.solids(stage.gives).values()]
        piped = [rate for c, rate in (*stage.takes.items(), *stage.gives.items()) if self.sheet.is_fluid(c)]
        high = min(
            [
                self.transport.margins.machine * stage.least_speed,
                *(self.belt / self.crowding(stage) / rate for rate in rates),
                *(self.transport.pipe / rate for rate in piped),
            ]
        )
        room = max(self.room(stage), self.connections(stage, 0) + 1)
        if self.connections(stage, high) <= room:
            return high
        low = 0.0
        for _ in range(_BISECTIONS):
            middle = (low + high) / 2
            low, high = (middle, high) if self.connections(stage, middle) <= room else (low, middle)
        # Machines that only just fail to go round a belt once more would leave much of it unused.
        by_belt = self.belt / max(rates)
        filling = by_belt / whole(by_belt / (low or high))
        return filling if filling > _FILLS_A_BELT * low else low

    def _machine_tiles(self, stage: Stage) -> float:
        """One more machine, with what feeds it."""
        beacons = stage.step.beacons.count if stage.step.beacons else 0
        return (
            stage.machine.width * stage.machine.height
            + _GAP_TILES
            + STOP_TILES * len(stage.takes)
            + _TILES_PER_BEACON * beacons
        )
