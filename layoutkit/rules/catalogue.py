"""The kinds of entity that a factory may be built from."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TypeVar

from layoutkit.game.cost import build_costs
from layoutkit.game.pack import Game
from layoutkit.game.prototypes import Belt, Chest, Other, Pipe, Pole, Prototype, Pump
from layoutkit.game.quality import plain, qualified, quality_of
from layoutkit.game.unlocks import locked_items
from layoutkit.model.errors import InfeasibleError
from layoutkit.model.geometry import Direction, Tile
from layoutkit.model.layout import Entity
from layoutkit.model.request import Request

_Kind = TypeVar("_Kind", bound=Prototype)


@dataclass(frozen=True)
class Catalogue:
    """The fields are those of `Request`, in the game's own names."""

    game: Game
    belt: str
    max_tunnel: int | None = None
    inserters: tuple[str, ...] = ()
    capacity_level: int = 0
    pole: str = ""
    mirror: bool = True
    filters: bool = True
    circuits: bool = True
    inventory: Mapping[str, int] | None = None
    belt_stack: int = 1
    locked: frozenset[str] = frozenset()  # the items that are not researched

    @classmethod
    def of(cls, game: Game, request: Request) -> "Catalogue":
        return cls(
            game,
            belt=request.belt,
            max_tunnel=request.max_tunnel,
            inserters=tuple(qualified(name, request.quality) for name in request.inserters),
            capacity_level=request.capacity_level,
            pole=qualified(request.pole, request.quality),
            mirror=request.mirror,
            filters=request.filters,
            circuits=request.circuits,
            inventory=request.inventory,
            belt_stack=request.belt_stack or 1,
            locked=locked_items(game, request.unlocked),
        )

    def stock(self, name: str) -> int:
        return (self.inventory or {}).get(name, 0)

    def has(self, name: str) -> bool:
        """Whether it is researched or in stock."""
        return plain(name) not in self.locked or self.stock(name) > 0

    def cost(self, name: str) -> float:
        return math.inf if plain(name) in self.locked else build_costs(self.game).get(plain(name), math.inf)

    def plainest(self, kinds: Iterable[_Kind], noun: str) -> _Kind:
        """The cheapest kind in stock, or else the cheapest to make."""
        costs = build_costs(self.game)  # of what is not researched, for the sake of the error
        best = min(
            kinds, key=lambda k: (not self.stock(k.name), self.cost(k.name), costs.get(k.name, 0), k.name), default=None
        )
        if best is None:
            raise InfeasibleError(f"This factory needs a {noun}, and {self.game.name} has none. Choose another `game`.")
        return best

    def _of_type(self, kinds: Mapping[str, _Kind], game_type: str) -> _Kind:
        return self.plainest((kind for kind in kinds.values() if kind.type == game_type), game_type)

    @cached_property
    def belts(self) -> list[Belt]:
        """The tiers allowed, the slowest first."""
        best = self.game.belts[self.belt]
        slower = (belt for belt in self.game.belts.values() if belt.type == best.type and belt.speed < best.speed)
        return [*sorted(slower, key=lambda belt: belt.speed), best]

    @cached_property
    def tunnels(self) -> list[Belt]:
        """The underground belts of those tiers."""
        return [self.game.belts[belt.underground] for belt in self.belts if belt.underground]

    def reach_of(self, tunnel: Belt) -> int:
        """The longest that a tunnel may be, centre to centre."""
        return tunnel.max_distance if self.max_tunnel is None else min(tunnel.max_distance, self.max_tunnel)

    @cached_property
    def belt_reach(self) -> int:
        return max(map(self.reach_of, self.tunnels), default=0)

    def tunnel_for(self, belt: Belt, span: int) -> Belt:
        """The slowest underground belt that keeps up with a belt and spans a distance, or else the belt itself."""
        return next((kind for kind in self.tunnels if kind.speed >= belt.speed and kind.max_distance >= span), belt)

    def tier_of(self, entity: Entity) -> Belt:
        """The plain belt that is as fast as this belt or tunnel."""
        return next(belt for belt in self.belts if belt.speed >= self.game.belts[entity.name].speed)

    def splitter(self, belt: Belt) -> Belt:
        fast_enough = {name: kind for name, kind in self.game.belts.items() if kind.speed >= belt.speed}
        return self._of_type(fast_enough, "splitter")

    @cached_property
    def pipe(self) -> Pipe:
        return self._of_type(self.game.pipes, "pipe")

    @cached_property
    def pipe_tunnel(self) -> Pipe:
        return self._of_type(self.game.pipes, "pipe-to-ground")

    @cached_property
    def heat_pipe(self) -> Other:
        return self._of_type(self.game.others, "heat-pipe")

    @cached_property
    def tank(self) -> Pipe:
        return self._of_type(self.game.pipes, "storage-tank")

    @cached_property
    def pump(self) -> Pump:
        return self._of_type(self.game.pumps, "pump")

    @cached_property
    def offshore_pump(self) -> Pump:
        return self._of_type(self.game.pumps, "offshore-pump")

    @cached_property
    def slim_pole(self) -> Pole:
        """For mines and the gaps between parts, which leave room only for poles of one tile."""
        asked = self.game.poles[self.pole]
        alike = (pole for pole in self.game.poles.values() if quality_of(pole.name) == quality_of(asked.name))
        slim = [pole for pole in alike if pole.width == pole.height == 1]
        best = max(slim, key=lambda pole: (self.stock(pole.name) > 0, self.has(pole.name), pole.wire_reach))
        return asked if asked in slim else best

    def chest(self, slots: float = 1) -> Chest:
        """The plainest of one tile that has so many slots, or else the largest."""
        kinds = [kind for kind in self.game.chests.values() if kind.type == "container" and kind.width == 1]
        most = max((kind.slots for kind in kinds if self.has(kind.name)), default=0)
        return self.plainest((kind for kind in kinds if kind.slots >= min(slots, most)), "chest")

    def piece(self, belt: Belt | None, tile: Tile, heading: Direction, item: str) -> Entity:
        return self.run(belt, tile, heading, (item,))[0]

    def run(
        self, belt: Belt | None, tile: Tile, heading: Direction, carries: tuple[str, ...], span: int = 0
    ) -> tuple[Entity, ...]:
        """A piece of belt, or without a `belt` of pipe. With a `span`, the two ends of a tunnel."""
        if belt is None:
            return run_of(self.pipe_tunnel if span else self.pipe, tile, heading, carries, span)
        return run_of(self.tunnel_for(belt, span) if span else belt, tile, heading, carries, span)


def run_of(kind: Prototype, tile: Tile, heading: Direction, carries: tuple[str, ...], span: int) -> tuple[Entity, ...]:
    """Both ends of a belt's tunnel face the way of travel; each end of a pipe's faces its opening."""
    name, is_belt = kind.name, isinstance(kind, Belt)
    if not span:
        return (Entity(name, *tile, direction=heading if is_belt else Direction.NORTH, carries=carries),)
    far_end = Entity(name, *heading.ahead(tile, span), direction=heading, carries=carries)
    if not is_belt:
        return Entity(name, *tile, direction=heading.opposite, carries=carries), far_end
    return Entity(name, *tile, direction=heading, tunnel="input", carries=carries), replace(far_end, tunnel="output")
