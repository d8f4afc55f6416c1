"""The main loop."""

from layoutkit.jit.bits import trailing_zeros, without_lowest
from layoutkit.jit.decorators import entry, kernel
from layoutkit.verify.sim.kernels.clock import book
from layoutkit.verify.sim.kernels.fluids import run_segment
from layoutkit.verify.sim.kernels.frost import run_frost
from layoutkit.verify.sim.kernels.grids import run_grid
from layoutkit.verify.sim.kernels.heat import run_heat
from layoutkit.verify.sim.kernels.inserters import run_inserter
from layoutkit.verify.sim.kernels.junctions import run_drain, run_feed, run_pass, run_splitter
from layoutkit.verify.sim.kernels.machines import run_machine
from layoutkit.verify.sim.kernels.spoiling import run_spoiling
from layoutkit.verify.sim.state import (
    DRAIN,
    FEED,
    FROST,
    HEAT,
    INSERTER,
    MACHINE,
    NEVER,
    PASS,
    SEGMENT,
    SPLIT,
    SPOILING,
    WHEEL,
    World,
)


@entry
def advance(w: World, last_tick: int, last_event: int) -> None:
    """Run up to a tick, or to the end of the tick on which the count of events passes `last_event`."""
    while w.tick < last_tick and w.events < last_event:
        w.tick += 1
        row = w.tick & (WHEEL - 1)
        if not w.booked[row]:
            continue
        w.booked[row] = False
        for word in range(w.words):
            bits = w.wheel[row * w.words + word]
            w.wheel[row * w.words + word] = 0
            while bits:
                number = word * 64 + trailing_zeros(bits)
                bits = without_lowest(bits)
                due = w.actors[number].due
                if due == w.tick:
                    w.actors[number].due = NEVER
                    w.events += 1
                    if w.actors[number].frozen == 0:
                        _run(w, number)
                elif due != NEVER and due & (WHEEL - 1) == row:
                    book(w, number, due)  # it is for a later turn of the wheel


@kernel
def _run(w: World, number: int) -> None:
    kind, row = w.actors[number].kind, w.actors[number].row
    if kind == INSERTER:
        run_inserter(w, number, w.inserters[row])
    elif kind == MACHINE:
        run_machine(w, number, w.holders[row])
    elif kind == PASS:
        run_pass(w, w.junctions[row])
    elif kind == FEED:
        run_feed(w, w.junctions[row])
    elif kind == DRAIN:
        run_drain(w, w.junctions[row])
    elif kind == SPLIT:
        run_splitter(w, w.junctions[row])
    elif kind == SEGMENT:
        run_segment(w, w.segments[row])
    elif kind == FROST:
        run_frost(w, number, row)
    elif kind == SPOILING:
        run_spoiling(w, number)
    elif kind == HEAT:
        run_heat(w, number, w.heat_networks[row])
    else:
        run_grid(w, number, w.grids[row])
