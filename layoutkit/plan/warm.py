"""Gets the compiled kernels ready, and says so on the first run, when that takes a while."""

from functools import cache

from layoutkit.game.load import load_game
from layoutkit.jit.announcer import compiles
from layoutkit.model.control import Control
from layoutkit.model.factory import Factory
from layoutkit.model.layout import Entity, Layout
from layoutkit.place.local_search import load_kernels
from layoutkit.verify.simulate import simulate_layout

_FIRST_RUN = "First run: compiling the search and the simulator. This takes about a minute, once."


def warm_up(control: Control | None = None) -> bool:
    """Load the kernels that planning needs. True if they had to be compiled."""
    return compiles(_load_all, lambda: (control or Control()).report(_FIRST_RUN))


@cache
def _load_all() -> None:
    load_kernels()
    game = load_game("base-2.0")
    simulate_layout(Factory(blueprint=""), Layout((Entity(next(iter(game.chests)), 0, 0),)), game)
