"""Finds a small frame for a network: a loose layout first, then one row or column less at a time."""

from collections.abc import Sequence
from itertools import cycle, islice
from random import Random

from layoutkit.balancer.annealer import Annealer
from layoutkit.balancer.drawing import Drawing, loose_drawing, resized
from layoutkit.balancer.network import SplitterNetwork
from layoutkit.model.control import Control
from layoutkit.model.errors import NoSolutionError

_ROUNDS = 3
_COOLING = 8  # steps from hot to cold
_HOT, _COLD = 8.0, 3.0
_SPACINGS = (2, 3, 4, 5, 6)  # of the first layout, tried in turn
_CUTS_TRIED = 5
# Work for each strand.
_EASING_WORK = 1500  # after each cut
_SETTLING_WORK = 12_000  # on the first try at a smaller frame


def smallest_drawing(
    networks: Sequence[SplitterNetwork], reach: int, work: int, seed: int, control: Control
) -> Drawing:
    """Successive halving: short runs, of which the smaller go on. Raises TimedOutError if stopped too soon."""
    search = _Shrinker(Annealer(reach, seed, control), Random(seed), control)
    count, share = 1 << (_ROUNDS - 1), work // _ROUNDS
    runs: list[Drawing] = []
    for network in islice(cycle(networks), count):
        if first := search.first(network):
            runs.append(search.shrunk(first, share // count))
    if not runs:
        control.check()
        raise NoSolutionError("No layout was found for the balancer. Try another seed, or a belt with longer tunnels.")
    while len(runs) > 1:
        runs = sorted(runs, key=lambda drawing: drawing.area)[: len(runs) // 2]
        runs = [search.shrunk(drawing, share // len(runs)) for drawing in runs]
    return runs[0]


class _Shrinker:
    def __init__(self, annealer: Annealer, random: Random, control: Control) -> None:
        self._annealer, self._random, self._control = annealer, random, control

    def first(self, network: SplitterNetwork) -> Drawing | None:
        for spacing in _SPACINGS:
            fits = self._annealer.load(loose_drawing(network, spacing, self._random)) is not None
            if fits and self._settles(_SETTLING_WORK * len(network.strands) * spacing, _HOT):
                return self._annealer.drawing()
        return None

    def shrunk(self, best: Drawing, work: int) -> Drawing:
        annealer, end, failures = self._annealer, self._annealer.work + work, 0
        while annealer.work < end and not self._control.stopped:
            frame = self._next_frame(best, failures)
            if frame is None:
                break
            effort = min(_SETTLING_WORK * len(best.wirings) * (2 + failures) // 2, end - annealer.work)
            hot = _HOT if failures and self._random.random() < 0.5 else 0
            if self._squeezed(best, *frame) and self._settles(effort, hot):
                best, failures = annealer.drawing(), 0
            else:
                failures += 1
        return best

    def _settles(self, work: int, hot: float) -> bool:
        for step in range(_COOLING if hot else 0):
            self._annealer.run(work // _COOLING, hot + (_COLD - hot) * step / _COOLING, until_legal=True)
        self._annealer.run(work, _COLD, until_legal=True)
        return self._annealer.is_legal

    def _next_frame(self, best: Drawing, failures: int) -> tuple[int, int] | None:
        """A frame of less area. Those that give up least are the likeliest."""
        narrowest = max(best.inputs, best.outputs)
        tiles = 2 * len(best.spots) - best.inputs - best.outputs
        widths = range(max(best.width - 1, narrowest), best.width + (2 if failures > 1 else 1))
        frames = [(width, min((best.area - 1) // width, best.height + (failures > 1))) for width in widths]
        frames = [(width, height) for width, height in frames if height >= 3 and width * height >= tiles]
        weights = [(width * height / best.area) ** 10 for width, height in frames]
        return self._random.choices(frames, weights)[0] if frames else None

    def _squeezed(self, drawing: Drawing, width: int, height: int) -> bool:
        """Load a drawing in another frame. Of a few rows or columns, the one is cut whose loss costs least."""
        annealer = self._annealer
        while (drawing.width, drawing.height) != (width, height):
            sizes = (drawing.width, drawing.height)
            axis = 0 if width > sizes[0] or (width < sizes[0] and height <= sizes[1]) else 1
            change, lines = 1 if (width, height)[axis] > sizes[axis] else -1, range(axis, sizes[axis] - axis)
            tried = [
                resized(drawing, axis, n, change) for n in self._random.sample(lines, min(len(lines), _CUTS_TRIED))
            ]
            costs = [(cost, number) for number, each in enumerate(tried) if (cost := annealer.load(each)) is not None]
            if not costs or annealer.load(tried[min(costs)[1]]) is None:
                return False
            annealer.run(_EASING_WORK * len(drawing.wirings), _COLD, until_legal=False)
            drawing = annealer.drawing()
        return True
