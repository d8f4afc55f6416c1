"""Which of a recipe's fluids takes which of a machine's fluid boxes."""

from layoutkit.game.pack import Game
from layoutkit.game.prototypes import Prototype, Recipe


def fluids_by_box(game: Game, machine: Prototype, recipe: Recipe) -> dict[int, str]:
    """The fluid of each box that the recipe opens, by its place in `machine.fluid_boxes`.

    A fluid that names a box has only that one. The others divide the rest in the recipe's order, and the earlier get
    what is left over: a lone fluid opens every box of its side, and of three boxes the first of two fluids takes two.
    """
    fluids: dict[int, str] = {}
    for role, amounts in (("input", recipe.ingredients), ("output", recipe.products)):
        boxes = [number for number, box in enumerate(machine.fluid_boxes) if box.role == role]
        piped = [amount for amount in amounts if game.items[amount.item].fluid]
        fluids |= {boxes[a.box]: a.item for a in piped if a.box is not None and a.box < len(boxes)}
        free = [box for box in boxes if box not in fluids]
        sharing = [amount.item for amount in piped if amount.box is None]
        for order, fluid in enumerate(sharing):
            count = -(-len(free) // (len(sharing) - order))
            fluids |= dict.fromkeys(free[:count], fluid)
            free = free[count:]
    return fluids
