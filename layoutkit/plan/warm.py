"""Gets the compiled kernels ready, and says so on the first run, when that takes a while."""

from functools import cache

from numba.core import event

from layoutkit.game.load import load_game
from layoutkit.model.control import Control
from layoutkit.model.factory import Factory
from layoutkit.model.layout import Entity, Layout
from layoutkit.place.squeeze import load_kernels
from layoutkit.route.first_run import Announcer
from layoutkit.verify.simulate import simulate_layout

_FIRST_RUN = "First run: compiling the search and the simulator. This takes about a minute, once."


def warm_up(control: Control | None = None) -> bool:
    """Load the kernels that planning needs. True if they had to be compiled."""
    announcer = Announcer((control or Control()).report, _FIRST_RUN)
    with event.install_listener("numba:compile", announcer):
        load_kernels()
        _load_simulator()
    return announcer.compiled


@cache
def _load_simulator() -> None:
    game = load_game("base-2.0")
    simulate_layout(Factory(blueprint=""), Layout((Entity(next(iter(game.chests)), 0, 0),)), game)
