"""Chooses which ingredients of a stage share a belt, so that one inserter takes both."""

from collections.abc import Mapping
from itertools import combinations

from layoutkit.lines.flowsheet import Channel, Stage, taken
from layoutkit.lines.runs import direct_tiles
from layoutkit.lines.sizing import LINE_TILES, PORT_TILES, SIDE_LOAD_TILES, STOP_TILES, Sizing
from layoutkit.rules.throughput import fits, whole

Pair = tuple[Channel, Channel]


def choose_pairs(sizing: Sizing, makers: Mapping[Channel, Stage | None]) -> dict[Pair, list[Stage]]:
    """The stages that take each pair. `makers` has the channels that may be paired, with None for a supplied one."""
    chooser = _Chooser(sizing, makers)
    for stage in sorted(sizing.sheet.stages, key=lambda stage: -stage.load):
        chooser.pair_up(stage)
    return chooser.pairs


class _Chooser:
    def __init__(self, sizing: Sizing, makers: Mapping[Channel, Stage | None]) -> None:
        self._sizing, self._makers = sizing, makers
        self.pairs: dict[Pair, list[Stage]] = {}

    def pair_up(self, stage: Stage) -> None:
        sizing = self._sizing
        count = sizing.machines(stage, stage.load)
        excess = sizing.connections(stage, stage.load / count) - sizing.room(stage) + 1
        if not sizing.style.pairs and excess <= 1:
            return
        # A silo takes cargo only while a rocket waits, so an inserter that holds some could bring nothing else.
        cargo = [amount.item for amount in sizing.sheet.game.recipes[stage.step.recipe].ingredients if amount.cargo]
        free = [
            channel
            for channel in stage.takes
            if channel in self._makers
            and channel.item not in cargo
            and (sizing.style.paired_inputs or not channel.supplied)
            and fits(stage.takes[channel] * min(1, stage.load, sizing.most_share(stage)), sizing.lane)
        ]
        direct = {channel: self._direct_gain(stage, count, channel) for channel in free}
        while options := [pair for pair in combinations(sorted(free), 2) if self._can_take(stage, pair)]:
            if excess > 1:
                options = [pair for pair in options if self._saves_inserter(stage, count, pair)] or options
            gain, pair = max((self._gain(stage, count, (a, b)) - direct[a] - direct[b], (a, b)) for a, b in options)
            if gain <= 0 and excess <= 1:
                return
            self.pairs.setdefault(pair, []).append(stage)
            free = [channel for channel in free if channel not in pair]
            excess -= self._saves_inserter(stage, count, pair)

    def _can_take(self, stage: Stage, pair: Pair) -> bool:
        """Where one inserter is too slow for both items, each needs a filter."""
        sizing = self._sizing
        flow = sum(stage.takes[channel] for channel in pair) * min(stage.load, sizing.most_share(stage))
        return sizing.transport.catalogue.filters or sizing.transport.takes_both(flow)

    def _saves_inserter(self, stage: Stage, count: int, pair: Pair) -> bool:
        return self._sizing.transport.takes_both(sum(stage.takes[channel] for channel in pair) * stage.load / count)

    def _gain(self, stage: Stage, count: int, pair: Pair) -> float:
        flows = [stage.takes[channel] * stage.load / count for channel in pair]
        saved = self._saves_inserter(stage, count, pair)
        lines = whole(count * max(flows) / self._sizing.lane)
        supplied = sum(channel.supplied for channel in pair)
        gain = STOP_TILES * count * saved + lines * (LINE_TILES, 0, PORT_TILES)[supplied]
        gain -= lines * supplied * SIDE_LOAD_TILES if self._sizing.style.ports else 0
        return gain - sum(self._splitting_tiles(stage, channel, pair, lines) for channel in pair)

    def _splitting_tiles(self, stage: Stage, channel: Channel, pair: Pair, lines: int) -> float:
        """The cost of giving the stage lines of its own for the channel: more lines, and more part-idle producers."""
        sizing, maker = self._sizing, self._makers[channel]
        flow, total = taken([stage], channel), taken(sizing.sheet.users(channel), channel)
        line_tiles = LINE_TILES if maker else PORT_TILES
        tiles = (lines - whole(flow / sizing.belt)) * (line_tiles + (sizing.machine_tiles(maker) / 2 if maker else 0))
        elsewhere = any(channel in other and other != pair for other in self.pairs)
        if fits(total, flow) or (fits(total, sizing.lane) and not elsewhere):
            return tiles
        if maker:
            counts = [sizing.machines(maker, part / maker.gives[channel]) for part in (flow, total - flow, total)]
            tiles += (counts[0] + counts[1] - counts[2]) * sizing.machine_tiles(maker)
        return tiles + line_tiles

    def _direct_gain(self, stage: Stage, count: int, channel: Channel) -> float:
        """What direct insertion of the channel would save over a belt, if anything. A pair gives that up."""
        sizing, maker = self._sizing, self._makers[channel]
        if not maker or not sizing.style.direct:
            return 0
        transport, rate = sizing.transport, maker.gives[channel]
        flow, total = taken([stage], channel), taken(sizing.sheet.users(channel), channel)
        sole = fits(total, flow)
        makers = sizing.machines(maker, total / rate) - (0 if sole else sizing.machines(maker, (total - flow) / rate))
        by_belt = (
            makers * (sizing.machine_tiles(maker) + STOP_TILES * transport.count(flow / max(1, makers), "drop"))
            + count * STOP_TILES * transport.count(flow / count, "take")
            + (LINE_TILES if sole else 0)
        )
        cells = ((takers, flow * takers / count) for takers in range(1, min(count, 3) + 1))
        directly = min(
            whole(count / takers) * direct_tiles(sizing, maker, part, sizing.machines(maker, part / rate), takers)
            for takers, part in cells
        )
        return max(0, by_belt - directly)
