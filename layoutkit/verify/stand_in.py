"""Belts without machines carry anything, so they are run with an item of that name."""

from functools import lru_cache

from layoutkit.game.grades import is_graded, names_a_quality, with_graded_recipes
from layoutkit.game.load import load_game
from layoutkit.game.pack import Game
from layoutkit.game.prototypes import Item
from layoutkit.game.research import with_research
from layoutkit.model.factory import Factory

ANYTHING = "anything"
_STACK_SIZE = 50


def pack_of(factory: Factory) -> Game:
    """The qualities of items are told apart where a port names one."""
    return _graded_for(factory, load_game(factory.game))


def _graded_for(factory: Factory, pack: Game) -> Game:
    is_named = names_a_quality(port.item for port in (*factory.inputs, *factory.outputs))
    return with_graded_recipes(pack) if is_named and not is_graded(pack) else pack


def game_of(factory: Factory, pack: Game | None = None) -> Game:
    """The factory's game, with the labs' research and the stand-in where it has them."""
    game = with_research(_graded_for(factory, pack or load_game(factory.game)), factory.research)
    return _with_stand_in(game) if any(port.item == ANYTHING for port in (*factory.inputs, *factory.outputs)) else game


@lru_cache(maxsize=8)
def _with_stand_in(game: Game) -> Game:
    return game.changed(items=game.items | {ANYTHING: Item(name=ANYTHING, stack_size=_STACK_SIZE)})
