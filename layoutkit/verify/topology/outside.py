"""Where the model ends: entities that robots, trains or rockets serve, and entities whose work is not known."""

from collections.abc import Iterator, Mapping, Set
from itertools import product
from typing import NamedTuple

from layoutkit.blueprint.unmodelled import ADJUSTED_INSERTER
from layoutkit.game.pack import Game
from layoutkit.game.prototypes import Chest, Prototype
from layoutkit.game.rockets import LANDING_PAD
from layoutkit.model.geometry import Tile
from layoutkit.model.layout import Entity, Layout

HUB = "space-platform-hub"

_DEPOT_TYPES = (
    HUB, LANDING_PAD, "cargo-wagon", "infinity-cargo-wagon", "artillery-wagon", "locomotive", "car", "spider-vehicle",
    "straight-rail", "legacy-straight-rail", "half-diagonal-rail", "curved-rail-a", "curved-rail-b",
    "legacy-curved-rail", "infinity-container", "linked-container", "proxy-container", "temporary-container",
    "agricultural-tower",
)  # fmt: skip
_CONSUMER_TYPES = ("fusion-reactor", "burner-generator", "roboport", "ammo-turret", "artillery-turret")
_MOVER_TYPES = ("loader", "loader-1x1", "linked-belt", "lane-splitter", "thruster")
_FILLED_BY_ROBOTS = ("requester", "buffer", "storage")
_WIDEST = 6  # tiles that an unknown entity is taken to reach past its middle


class Outside(NamedTuple):
    givers: Set[int]  # the outside fills these with whatever is needed
    takers: Set[int]  # and these it empties, or they use up what they get
    sealed: Set[int]  # nothing tells what inserters could take out of these
    movers: Set[int]  # these may give to, or take from, anything beside them
    covered: Mapping[Tile, int]  # the empty tiles on which an entity of unknown size may stand

    def holds_items(self, entity: int) -> bool:
        return entity in self.givers or entity in self.takers or entity in self.sealed


def read_outside(layout: Layout, game: Game, at: Mapping[Tile, int], working: Set[int]) -> Outside:
    """`working` are the machines whose recipe is known."""
    givers, takers, sealed, movers = set[int](), set[int](), set[int](), set[int]()
    covered: dict[Tile, int] = {}
    for index, entity in enumerate(layout.entities):
        kind = game.entities.get(entity.name)
        if kind is None:
            sealed.add(index)
            movers.add(index)
            covered.update(dict.fromkeys(_room_for(entity, at), index))
        elif kind.type in _MOVER_TYPES or ADJUSTED_INSERTER in entity.unmodelled:
            sealed.add(index)
            movers.add(index)
        elif index not in working and entity.name not in game.belts:
            for members, belongs in zip((givers, takers, sealed), _roles(game, kind), strict=True):
                if belongs:
                    members.add(index)
    return Outside(givers, takers, sealed, movers, covered)


def _roles(game: Game, kind: Prototype) -> tuple[bool, bool, bool]:
    """Whether it gives, takes and is sealed."""
    if isinstance(kind, Chest):
        return kind.logistic_mode in _FILLED_BY_ROBOTS, kind.logistic_mode not in (None, "requester"), False
    if kind.type in _DEPOT_TYPES:
        return True, True, False
    idle = (kind.name in game.machines and kind.type != "furnace") or kind.name in game.labs
    return kind.type == "asteroid-collector", kind.type in _CONSUMER_TYPES, idle or kind.type in _CONSUMER_TYPES


def _room_for(entity: Entity, at: Mapping[Tile, int]) -> Iterator[Tile]:
    """The tiles of each empty rectangle that has the entity in its middle."""
    tallest = _WIDEST
    for across in range(_WIDEST + 1):
        columns = entity.x - across, entity.x + entity.width - 1 + across
        for down in range(tallest + 1):
            tiles = list(product(columns, (entity.y - down, entity.y + entity.height - 1 + down)))
            if across or down:
                if any(tile in at for tile in tiles):
                    tallest = down - 1
                    break
                yield from tiles
