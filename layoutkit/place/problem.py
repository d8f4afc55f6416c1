"""A scheme together with the rules of the builder: all that the placer needs to know."""

from dataclasses import dataclass

from layoutkit.game.cost import build_costs
from layoutkit.game.pack import Game
from layoutkit.game.prototypes import Belt, Pipe
from layoutkit.model.request import Request
from layoutkit.model.scheme import Scheme

ANY_SIDE = 0b1111


@dataclass(frozen=True, slots=True)
class PlacementProblem:
    game: Game
    request: Request
    scheme: Scheme
    markers: bool = True

    @property
    def sides(self) -> tuple[int, int]:
        """Where inputs and outputs may lie, with a bit for each direction."""
        sides = self.request.port_sides
        return (ANY_SIDE, ANY_SIDE) if sides is None else (1 << sides[0], 1 << sides[1])

    @property
    def belt_reach(self) -> int:
        reach = max((tunnel.max_distance for tunnel in self._tunnels()), default=0)
        return reach if self.request.max_tunnel is None else min(reach, self.request.max_tunnel)

    def tunnel_for(self, belt: str, span: int) -> Belt:
        """The cheapest underground belt that keeps up with a belt and spans a distance, or else the belt itself."""
        kind = self.game.belts[belt]
        fitting = (tunnel for tunnel in self._tunnels() if tunnel.speed >= kind.speed and tunnel.max_distance >= span)
        return min(fitting, key=lambda tunnel: tunnel.speed, default=kind)

    def _tunnels(self) -> list[Belt]:
        belts = self.game.belts
        best = belts[self.request.belt].speed
        return [belts[belt.underground] for belt in belts.values() if belt.underground and belt.speed <= best]

    def users(self, net: int) -> list[int]:
        """The blocks that open to a net."""
        return [index for index, block in enumerate(self.scheme.blocks) if any(o.net == net for o in block.openings)]

    def pipe(self, kind: str) -> Pipe:
        """The cheapest `pipe` or `pipe-to-ground`."""
        costs = build_costs(self.game)
        fitting = (pipe for pipe in self.game.pipes.values() if pipe.type == kind)
        return min(fitting, key=lambda pipe: costs.get(pipe.name, float("inf")))
