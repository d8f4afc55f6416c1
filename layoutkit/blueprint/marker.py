"""The sign that stands by a port in the game."""

from layoutkit.game.pack import Game
from layoutkit.model.factory import Port
from layoutkit.model.geometry import Tile
from layoutkit.model.layout import Entity, Side

LANE_SIGNALS: dict[Side, str] = {"left": "signal-L", "right": "signal-R"}


def marker_name(game: Game) -> str:
    return next(name for name, kind in game.others.items() if kind.type == "constant-combinator")


def port_marker(game: Game, port: Port, tile: Tile) -> Entity:
    """A constant combinator on `tile` that shows the port's item and its rate a minute. It needs no power."""
    # A count of 0 would show nothing, so a trickle reads as 1.
    shown = port.item, max(1, round(port.per_minute or 0))
    return Entity(marker_name(game), *tile, marker=shown, marker_lane=port.lane)
