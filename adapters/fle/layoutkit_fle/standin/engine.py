"""The stub of the game's Lua API, joined to the simulator."""

import json
import math
from collections.abc import Callable
from importlib.resources import files
from threading import RLock
from typing import Any

from lupa.lua52 import LuaRuntime

from layoutkit import Game, Site
from layoutkit_fle.standin import prototypes
from layoutkit_fle.standin.conditions import ServerConditions
from layoutkit_fle.standin.paths import find_path
from layoutkit_fle.standin.production import Production
from layoutkit_fle.survey import Surveyor

_SCRIPTS = ("basics", "force", "inventory", "world", "entity", "surface", "litter")
_COMMANDS = ("/c", "/sc", "/command", "/silent-command")


class Engine:
    """Game time passes only in `run_for`."""

    def __init__(self, game: Game, site: Site, conditions: ServerConditions) -> None:
        self.conditions = conditions
        self._lock = RLock()
        # As in the game, scripts reach neither files nor the host's Python.
        self._lua = LuaRuntime(register_eval=False, register_builtins=False, attribute_filter=_no_attributes)
        self._stub = self._lua.table()
        self._production = Production(game, site, Surveyor(self.command, game), self._count)
        host = self._table(
            {
                "prototypes": prototypes.prototypes(game),
                "research": prototypes.research(game),
                "scenery": prototypes.scenery(game, site),
                "spawn": prototypes.spawn(site),
                "tiles": prototypes.water(site),
                "parse_json": lambda text: self._table(json.loads(text)),
                "loses_replies": lambda: self.conditions.lost_replies,
                "find_path": self._find_path,
                "contents": lambda unit, part: self._table(self._production.contents(unit, part)),
                "status": self._production.status,
                "put": self._production.put,
                "take": self._production.take,
                "changed": self._production.changed,
                "catch_up": self._production.catch_up,
            }
        )
        for name in _SCRIPTS:
            script = files(__package__).joinpath("lua", f"{name}.lua").read_text(encoding="utf-8")
            self._lua.compile(script, name=f"={name}.lua")(host, self._stub)

    def command(self, text: str) -> str:
        """The reply to one console command."""
        word, _, code = text.partition(" ")
        if word not in _COMMANDS:
            return f'Unknown command "{word}".'
        with self._lock:
            return str(self._stub.run(code))

    def run_for(self, wall_seconds: float) -> None:
        with self._lock:
            game = self._lua.globals().game
            if not game.tick_paused:
                ticks = round(wall_seconds * game.speed * 60 * self.conditions.speed)
                self._stub["pass"](ticks)
                self._production.pass_time(ticks / 60)

    def _table(self, data: Any) -> Any:
        return self._lua.table_from(data, recursive=True)

    def _count(self, item: str, amount: float) -> None:
        self._stub.count_production(item, amount)

    def _find_path(self, x0: float, y0: float, x1: float, y1: float, is_free: Callable[[int, int], bool]) -> Any:
        start, goal = (math.floor(x0), math.floor(y0)), (math.floor(x1), math.floor(y1))
        tiles = find_path(start, goal, is_free)
        if tiles and len(tiles) > 2 and self.conditions.swerving_paths:
            middle = tiles[len(tiles) // 2]
            tiles = find_path(start, goal, lambda x, y: (x, y) != middle and is_free(x, y)) or tiles
        return tiles and self._table([{"position": {"x": x + 0.5, "y": y + 0.5}} for x, y in tiles])


def _no_attributes(thing: object, name: str, is_setting: bool) -> str:
    raise AttributeError(name)
