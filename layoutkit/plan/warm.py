"""Gets the compiled kernels ready, and says so on the first run, when that takes a while."""

import subprocess
import sys
from contextlib import ExitStack, suppress
from functools import cache

from layoutkit.game.load import load_game
from layoutkit.jit.announcer import compiles
from layoutkit.model.control import Control
from layoutkit.model.factory import Factory
from layoutkit.model.layout import Entity, Layout
from layoutkit.place.local_search import load_annealers, load_move_loop
from layoutkit.verify.simulate import simulate_layout

_FIRST_RUN = "First run: compiling the search and the simulator. This takes about 20 seconds, once."
_NOWHERE = subprocess.DEVNULL


def warm_up(control: Control | None = None) -> bool:
    """Load the kernels that planning needs. True if they had to be compiled."""
    report = (control or Control()).report
    with ExitStack() as helpers:

        def begin() -> None:
            report(_FIRST_RUN)
            # numba compiles on one core, so another process puts the rest into the cache meanwhile.
            with suppress(OSError):
                command = [sys.executable, "-m", __name__]
                helpers.enter_context(subprocess.Popen(command, stdin=_NOWHERE, stdout=_NOWHERE, stderr=_NOWHERE))

        compiled = compiles(_load_move_loop, begin)
    return compiles(_load_the_rest, lambda: None if compiled else report(_FIRST_RUN)) or compiled


@cache
def _load_move_loop() -> None:
    load_move_loop()


@cache
def _load_the_rest() -> None:
    load_annealers()
    game = load_game("base-2.0")
    simulate_layout(Factory(blueprint=""), Layout((Entity(next(iter(game.chests)), 0, 0),)), game)


if __name__ == "__main__":
    _load_the_rest()
