"""The research that a blueprint with stack inserters is taken to have."""

from layoutkit.game.pack import HIGHEST_PILE, Game
from layoutkit.model.factory import Factory
from layoutkit.model.layout import Layout


def with_stacking(layout: Layout, game: Game, stated: Factory) -> tuple[Factory, tuple[str, ...]]:
    """The factory, and what was assumed. Stack inserters come late in a game, so none is without research."""
    if {entity.name for entity in layout.entities}.isdisjoint(game.stack_inserters):
        return stated, ()
    assumed, pile = [], stated.belt_stack or HIGHEST_PILE
    if pile > 1:
        remedy = "" if stated.belt_stack else " Set the belt stack if yours is less."
        assumed.append(f"Stack inserters are taken to build piles of {pile}, and input belts to bring them.{remedy}")
    hands = stated.hand_sizes or {name: game.hand_size(name, len(game.hand_bonuses)) for name in game.inserters}
    if not stated.hand_sizes:
        assumed.append("It has stack inserters, so all capacity research is assumed. Set the level if you have less.")
    return stated.model_copy(update={"belt_stack": pile, "hand_sizes": hands}), tuple(assumed)
