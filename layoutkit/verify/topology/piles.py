"""What piles items on belts, and what an inserter's hand holds."""

from layoutkit.model.factory import Factory
from layoutkit.verify.topology.read import Topology


def pile_built(topology: Topology, index: int, factory: Factory) -> int:
    """The most items that an entity puts on one place of a belt. Drills are taken to put one, as most do."""
    game, name = topology.game, topology.layout.entities[index].name
    builds = game.inserters[name].waits_for_full_hand if name in game.inserters else name in game.machines
    return (factory.belt_stack or 1) if builds else 1


def hand_of(topology: Topology, index: int, factory: Factory) -> int:
    """A stack inserter takes only whole piles to a belt."""
    entity = topology.layout.entities[index]
    hand = factory.hand_sizes.get(entity.name) or topology.game.hand_size(entity.name, 0)
    hand = max(1, min(hand, entity.hand_limit or hand))
    pile = pile_built(topology, index, factory) if topology.inserters[index].drop.lane is not None else 1
    return hand - hand % pile or hand
