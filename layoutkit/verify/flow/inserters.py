"""How fast an inserter can move items, when they are always there to take."""

import math

from layoutkit.game.prototypes import Inserter
from layoutkit.verify.flow.lanes import ITEM_SPACING, TICKS_A_MINUTE


def items_per_minute(inserter: Inserter, hand: int, belt_speed: int | None, pile: int = 1) -> float:
    """`belt_speed` is that of the belt that it drops on, if any: there a hand empties one `pile` at a time."""
    ticks = 2 * max(1, math.ceil(0.5 / inserter.rotation_speed) - 1)
    if belt_speed:
        drops = math.ceil(hand / pile)
        ticks += max(drops - 1, ITEM_SPACING * (drops - 2) // belt_speed)
    return hand * TICKS_A_MINUTE / ticks


def joules_per_swing(inserter: Inserter) -> float:
    stretch = abs(math.hypot(*inserter.drop) - math.hypot(*inserter.pickup))
    return inserter.joules_per_rotation + 2 * stretch * inserter.joules_per_movement
