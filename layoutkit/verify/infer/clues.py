"""What a layout tells about its ports: which ends are open to the outside, and what its signs say."""

from collections import Counter
from collections.abc import Iterable, Mapping, Set
from functools import lru_cache

from layoutkit.game.pack import Game
from layoutkit.model.geometry import Tile
from layoutkit.verify.topology.grid import ahead
from layoutkit.verify.topology.read import Topology

_SIGN_REACH = 2  # tiles from a sign to the belt or pipe that it labels


class Clues:
    def __init__(self, topology: Topology, noted: Mapping[Tile, Set[str]] | None = None) -> None:
        """What is `noted` of a tile counts as a sign for that tile alone."""
        self._noted = noted or {}
        game, layout = topology.game, topology.layout
        self._at, self._entities = topology.at, layout.entities
        self._slight = {*game.poles, *(name for name, kind in game.others.items() if kind.width * kind.height == 1)}
        self._rows: dict[int, tuple[int, int]] = {}
        self._columns: dict[int, tuple[int, int]] = {}
        for (x, y), index in topology.at.items():
            if layout.entities[index].name not in self._slight:
                west, east = self._rows.get(y, (x, x))
                north, south = self._columns.get(x, (y, y))
                self._rows[y], self._columns[x] = (min(west, x), max(east, x)), (min(north, y), max(south, y))
        self._signs = {
            (e.x, e.y): {name for name in e.filters or e.marker[:1] if name in game.items}
            for e in layout.entities
            if e.marker
        }
        panels = (e for e in layout.entities if e.shows and e.name not in game.chests and e.shows[0] in game.items)
        self._signs |= {(panel.x, panel.y): set(panel.shows) for panel in panels}
        self.on_signs = set[str]().union(*self._signs.values())
        self.mentioned = self.on_signs.union(layout.icons)

    def depth(self, tile: Tile, direction: int) -> int:
        """How far the built-up part goes on past a built tile. At 0 the tile is open to the outside."""
        (x, y), (west, east), (north, south) = tile, self._rows[tile[1]], self._columns[tile[0]]
        return (y - north, east - x, south - y, x - west)[direction % 4]

    def has_room(self, tile: Tile, direction: int) -> bool:
        index = self._at.get(ahead(tile, direction))
        return index is None or self._entities[index].name in self._slight

    def requested(self, tile: Tile) -> Set[str]:
        """What the chest on a tile asks robots for."""
        return frozenset(self._entities[self._at[tile]].shows if tile in self._at else ())

    def signed(self, tile: Tile) -> Set[str]:
        """What the nearest signs show."""
        if tile in self._noted:
            return self._noted[tile]
        for distance in range(1, _SIGN_REACH + 1) if self._signs else ():
            if shown := set[str]().union(*(self._signs.get(ahead(tile, side, distance), ()) for side in range(4))):
                return shown
        return frozenset()


def commonest(game: Game, items: Iterable[str]) -> str:
    """The item that the most recipes use, as it is or once smelted: the best guess where nothing else tells."""
    uses = _uses(game)
    return max(sorted(items), key=uses.__getitem__)


@lru_cache(maxsize=8)
def _uses(game: Game) -> Counter[str]:
    recipes = [recipe for recipe in game.recipes.values() if not recipe.hidden]
    direct = Counter(amount.item for recipe in recipes for amount in recipe.ingredients)
    uses = direct.copy()
    mined = {product.item for resource in game.resources.values() for product in resource.products}
    for recipe in recipes:
        if len(recipe.ingredients) == len(recipe.products) == 1 and recipe.ingredients[0].item in mined:
            uses[recipe.ingredients[0].item] += direct[recipe.products[0].item] - 2
    return uses
