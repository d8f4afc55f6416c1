"""FLE's own client and Lua tools, connected to the stand-in."""

import io
import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, redirect_stdout
from typing import Any

from fle.cluster.run_envs import RCON_PASSWORD
from fle.env import FactorioInstance

from layoutkit import Site, load_game
from layoutkit_fle.session import GAME
from layoutkit_fle.standin.conditions import ServerConditions
from layoutkit_fle.standin.engine import Engine
from layoutkit_fle.standin.labmap import lab_site
from layoutkit_fle.standin.rcon import ADDRESS, rcon_server


class StandIn:
    """`instance` is a real FactorioInstance. Its tools do not sleep: the game jumps ahead instead."""

    def __init__(self, engine: Engine, instance: Any) -> None:
        self.instance = instance
        self._engine = engine
        self._skipped = 0.0

    def clock(self) -> float:
        """Wall time, with the waits that were skipped."""
        return time.monotonic() + self._skipped

    def impose(self, conditions: ServerConditions) -> None:
        self._engine.conditions = conditions

    def wait(self, wall_seconds: float) -> None:
        self._skipped += wall_seconds
        self._engine.run_for(wall_seconds)


@contextmanager
def stand_in(site: Site | None = None, conditions: ServerConditions | None = None) -> Iterator[StandIn]:
    """A game on FLE's lab map, or on `site`, served on a free loopback port. Only the one opened last can be played."""
    engine = Engine(load_game(GAME), site or lab_site(), conditions or ServerConditions())
    with rcon_server(engine.command, RCON_PASSWORD) as port, connected(ADDRESS, port) as instance, ExitStack() as stack:
        game = StandIn(engine, instance)
        # FLE loads each tool's module anew for an instance, and imports it again for the tools that use it.
        modules = [type(tool).__call__.__globals__ for tool in instance.controllers.values()]
        modules += [vars(module) for name, module in list(sys.modules.items()) if name.startswith("fle.env.tools.")]
        for names in modules:
            if callable(names.get("sleep")):
                stack.callback(names.update, sleep=names["sleep"])
                names["sleep"] = game.wait
        yield game


@contextmanager
def connected(address: str, port: int) -> Iterator[Any]:
    """A FactorioInstance that starts without its chatter and ends without its wait for other threads."""
    with redirect_stdout(io.StringIO()):
        instance = FactorioInstance(address=address, tcp_port=port, fast=True, all_technologies_researched=True)
    try:
        yield instance
    finally:
        instance.rcon_client.close()
        instance._executor.shutdown(wait=False, cancel_futures=True)
