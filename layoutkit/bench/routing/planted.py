"""Dense instances made backwards: lay random belts and pipes that do not clash, and keep only their ends."""

from random import Random
from typing import Any

from layoutkit.game.load import load_game
from layoutkit.model.geometry import Direction, Tile
from layoutkit.model.layout import Entity

ITEMS = ("iron-plate", "copper-plate", "coal", "stone", "steel-plate", "plastic-bar", "sulfur", "battery")
FLUIDS = ("water", "crude-oil", "petroleum-gas", "light-oil", "heavy-oil", "lubricant", "sulfuric-acid", "steam")
_TRIES = 300
_SHORTEST = 4  # tiles between a net's ends


class Plantation:
    """`entities` is a solution of `problem()`."""

    def __init__(self, size: int, random: Random) -> None:
        self.entities: list[Entity] = []
        self._size, self._random = size, random
        self._nets: list[dict[str, Any]] = []
        self._taken: set[object] = set()  # tiles, and (kind, axis, tile) under the ground
        self._piped: set[Tile] = set()
        self._reach = load_game().belts["underground-belt"].max_distance

    def plant_belt(self, length: int) -> None:
        for _ in range(_TRIES):
            pieces, claims = self._walk(self._any_tile(), length, fluid=False)
            if (
                self._is_long(pieces, length)
                and (beyond := _ahead(pieces[-1])) not in self._taken
                and beyond not in claims
            ):
                ends = [[piece.x, piece.y, piece.direction.name.lower()] for piece in (pieces[0], pieces[-1])]
                self._keep(pieces, {*claims, beyond})
                self._nets.append({"item": ITEMS[len(self._nets) % len(ITEMS)], "from": ends[0], "to": ends[1]})
                return

    def plant_pipes(self, length: int, branches: int) -> None:
        """A trunk, and up to so many branches from its plain pipes."""
        plain: list[Tile] = []
        ends: list[Tile] = []
        for _ in range(_TRIES):
            start = (
                self._random.choice(list(Direction)).ahead(self._random.choice(plain)) if plain else self._any_tile()
            )
            pieces, claims = self._walk(start, length, fluid=True)
            if self._is_long(pieces, length) and pieces[0].name == pieces[-1].name == "pipe":
                ends += [(piece.x, piece.y) for piece in (pieces[-1:] if plain else (pieces[0], pieces[-1]))]
                plain += [(piece.x, piece.y) for piece in pieces if piece.name == "pipe"]
                self._keep(pieces, claims)
                if len(ends) == branches + 2:
                    break
        self._piped.update(plain)
        if ends:
            self._nets.append({"item": FLUIDS[len(self._nets) % len(FLUIDS)], "tiles": ends})

    def problem(self, walls: float) -> dict[str, Any]:
        """`walls` is the share of the unused tiles that are blocked."""
        built, tiles = {(entity.x, entity.y) for entity in self.entities}, range(self._size)
        grid = ["".join(".#"[(x, y) not in built and self._random.random() < walls] for x in tiles) for y in tiles]
        return {"grid": grid, "nets": self._nets}

    def _any_tile(self) -> Tile:
        return self._random.randrange(self._size), self._random.randrange(self._size)

    def _keep(self, pieces: list[Entity], claims: set[object]) -> None:
        self.entities += pieces
        self._taken |= claims

    @staticmethod
    def _is_long(pieces: list[Entity], length: int) -> bool:
        apart = abs(pieces[0].x - pieces[-1].x) + abs(pieces[0].y - pieces[-1].y) if pieces else 0
        return apart >= max(_SHORTEST, length // 4)

    def _walk(self, tile: Tile, length: int, fluid: bool) -> tuple[list[Entity], set[object]]:
        """Mostly straight on, and under whatever is in the way."""
        random, heading = self._random, self._random.choice(list(Direction))
        pieces: list[Entity] = []
        claims: set[object] = set()

        def is_free(spot: Tile) -> bool:
            return min(spot) >= 0 and max(spot) < self._size and spot not in self._taken and spot not in claims

        while len(pieces) < length and is_free(tile):
            way = heading.turned(random.choice((1, -1))) if pieces and random.random() < 0.25 else heading
            touches = fluid and any(side.ahead(tile) in self._piped for side in Direction)
            spans = [span for span in range(2, self._reach + 1) if is_free(heading.ahead(tile, span))]
            under = {(fluid, heading % 2, heading.ahead(tile, i)) for i in range(spans[0] + 1)} if spans else set()
            if under and (touches or not is_free(way.ahead(tile))) and not under & self._taken and not under & claims:
                far = heading.ahead(tile, spans[0])
                pieces += _tunnel(tile, far, heading, fluid)
                claims |= {tile, far, *under}
                tile = heading.ahead(far)
            elif touches:
                break
            else:
                pieces.append(Entity("pipe", *tile) if fluid else Entity("transport-belt", *tile, direction=way))
                claims.add(tile)
                tile, heading = way.ahead(tile), way
        return pieces, claims


def _ahead(piece: Entity) -> Tile:
    return piece.direction.ahead((piece.x, piece.y))


def _tunnel(near: Tile, far: Tile, way: Direction, fluid: bool) -> list[Entity]:
    if fluid:
        return [Entity("pipe-to-ground", *near, direction=way.opposite), Entity("pipe-to-ground", *far, direction=way)]
    entrance = Entity("underground-belt", *near, direction=way, tunnel="input")
    return [entrance, Entity("underground-belt", *far, direction=way, tunnel="output")]
