"""The belts, pipes and poles that join parts."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TypeVar

from layoutkit.game.cost import build_costs
from layoutkit.game.entities import part
from layoutkit.game.pack import Game
from layoutkit.game.prototypes import Belt, Pipe, Pole, Prototype, Pump
from layoutkit.model.geometry import Direction, Tile
from layoutkit.model.layout import Entity
from layoutkit.model.request import Request

Kind = TypeVar("Kind", bound=Prototype)

CROSSING = 3
"""How far apart the ends of a tunnel stand where one line of the bus passes under another."""


@dataclass(frozen=True)
class Kit:
    game: Game
    request: Request

    @cached_property
    def belts(self) -> list[Belt]:
        """The tiers allowed, the slowest first."""
        best = self.game.belts[self.request.belt].speed
        tiers = [belt for belt in self.game.belts.values() if belt.type == "transport-belt" and belt.speed <= best]
        return sorted(tiers, key=lambda belt: belt.speed)

    @property
    def can_cross(self) -> bool:
        return self.request.max_tunnel is None or self.request.max_tunnel >= CROSSING

    @cached_property
    def pipe(self) -> Pipe:
        return self._cheapest(self.game.pipes.values(), "pipe")

    @cached_property
    def pipe_tunnel(self) -> Pipe:
        return self._cheapest(self.game.pipes.values(), "pipe-to-ground")

    @cached_property
    def pump(self) -> Pump:
        return self._cheapest(self.game.pumps.values(), "pump")

    @cached_property
    def pole(self) -> Pole:
        """The holes between parts fit only poles of one tile."""
        asked = self.game.poles[self.request.pole]
        slim = [pole for pole in self.game.poles.values() if pole.width == pole.height == 1]
        return asked if asked in slim else max(slim, key=lambda pole: pole.wire_reach)

    def tier_of(self, entity: Entity) -> Belt:
        """The plain belt that is as fast as this belt or tunnel."""
        return next(belt for belt in self.belts if belt.speed >= self.game.belts[entity.name].speed)

    def splitter(self, belt: Belt) -> Belt:
        return self._cheapest((kind for kind in self.game.belts.values() if kind.speed >= belt.speed), "splitter")

    def piece(self, belt: Belt | None, tile: Tile, heading: Direction, item: str) -> Entity:
        """A belt, or without one a pipe."""
        return part(belt, tile, heading, item) if belt else part(self.pipe, tile, carries=item)

    def tunnel(self, belt: Belt | None, start: Tile, heading: Direction, item: str) -> tuple[Entity, Entity]:
        end = heading.ahead(start, CROSSING)
        if belt is None:
            return part(self.pipe_tunnel, start, heading.opposite, item), part(self.pipe_tunnel, end, heading, item)
        kind = self.game.belts[str(belt.underground)]
        return (
            replace(part(kind, start, heading, item), tunnel="input"),
            replace(part(kind, end, heading, item), tunnel="output"),
        )

    def _cheapest(self, kinds: Iterable[Kind], game_type: str) -> Kind:
        costs = build_costs(self.game)
        return min((kind for kind in kinds if kind.type == game_type), key=lambda kind: costs.get(kind.name, math.inf))
