"""How much faster than the game the simulator runs."""

import time
from collections.abc import Iterable
from dataclasses import dataclass

from layoutkit.game.pack import Game
from layoutkit.model.factory import Factory, Port
from layoutkit.model.layout import Layout, merged
from layoutkit.verify.sim.simulator import Simulator
from layoutkit.verify.simulate import simulate_layout

_WARM_SECONDS, _TIMED_SECONDS = 600, 600
_GAP = 4  # tiles between copies


@dataclass(frozen=True, slots=True)
class Speed:
    entities: int
    times_the_game: float  # at full production, with no time skipped
    seconds_to_settle: float  # of CPU, from the layout to the steady state's figures


def measure_speed(factory: Factory, layout: Layout, game: Game, entities: int) -> Speed:
    """Run as many copies of a factory, side by side, as make up so many entities."""
    shifts = [copy * (layout.size[0] + _GAP) for copy in range(-(-entities // len(layout.entities)))]

    def copied(ports: Iterable[Port]) -> tuple[Port, ...]:
        return tuple(port.model_copy(update={"x": port.x + dx}) for port in ports for dx in shifts)

    whole = merged(layout.shifted(dx, 0) for dx in shifts)
    factory = factory.model_copy(update={"inputs": copied(factory.inputs), "outputs": copied(factory.outputs)})
    simulator = Simulator(factory, whole)
    simulator.advance(_WARM_SECONDS)
    start = time.process_time()
    simulator.advance(_TIMED_SECONDS)
    stepped = time.process_time()
    simulate_layout(factory, whole, game)
    tick = time.get_clock_info("process_time").resolution
    return Speed(len(whole.entities), _TIMED_SECONDS / max(stepped - start, tick), time.process_time() - stepped)
