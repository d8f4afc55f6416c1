"""Belts without machines carry anything, so they are run with an item of that name."""

from functools import lru_cache

from layoutkit.game.load import load_game
from layoutkit.game.pack import Game
from layoutkit.game.prototypes import Item
from layoutkit.game.research import with_research
from layoutkit.model.factory import Factory

ANYTHING = "anything"
_STACK_SIZE = 50


def game_of(factory: Factory, pack: Game | None = None) -> Game:
    """The factory's game, with the labs' research and the stand-in where it has them."""
    game = with_research(pack or load_game(factory.game), factory.research)
    return _with_stand_in(game) if any(port.item == ANYTHING for port in (*factory.inputs, *factory.outputs)) else game


@lru_cache(maxsize=8)
def _with_stand_in(game: Game) -> Game:
    return game.changed(items=game.items | {ANYTHING: Item(name=ANYTHING, stack_size=_STACK_SIZE)})
