"""The weights of the objective, and the rates of the search. They were tuned on the density benchmark."""

from dataclasses import dataclass, replace

from layoutkit.jit.records import as_numpy
from layoutkit.place.kernels.state import Placer


@dataclass(frozen=True, slots=True)
class Tuning:
    # The objective. `StepCosts` says what the first seven are paid for.
    piece: int = 10
    curve: int = 1
    tunnel: int = 14
    tunnel_tile: int = 5
    inserter: int = 10
    long_inserter: int = 12
    upgrade: int = 0
    beacon: int = 90
    alignment: int = 0  # the reward for two neighbouring blocks in line
    tile: int = 1_000_000  # of the bounding box, where layouts of different sizes are compared
    # A*.
    estimate: int = 8
    weight: int = 160
    trail_length: int = 10
    max_expansions: int = 1500  # for one search within a move
    # Negotiation.
    overlap_cost: int = 36  # with no history
    history_cost: int = 9  # added to that each round that the overlap stays
    fading: float = 0.98  # the share of the added cost that outlasts a round
    temperature: float = 8
    focus: float = 0.7  # the share of moves that aim at an overlap
    move_weights: tuple[int, ...] = (16, 10, 30, 6, 10, 10, 7, 4, 3)  # in the order of the moves' numbers
    # Between cuts. Work is counted in expanded nodes.
    least_optimising: int = 300  # for each block
    optimising_share: float = 0.7  # of the work that the latest cuts took to legalise
    trial_share: float = 0.3  # of the same, spent on choosing a cut
    repair_work: int = 30_000  # times the square root of the number of blocks
    repair_growth: float = 1.25  # after each cut that fails

    def apply(self, state: Placer) -> None:
        costs, settings = state.board.costs, state.settings
        costs.piece, costs.curve, costs.tunnel, costs.tunnel_tile = (
            self.piece,
            self.curve,
            self.tunnel,
            self.tunnel_tile,
        )
        costs.inserter, costs.long_inserter, costs.upgrade = self.inserter, self.long_inserter, self.upgrade
        costs.estimate, costs.weight, state.search.query.trail_length = self.estimate, self.weight, self.trail_length
        settings.beacon, settings.alignment, settings.max_expansions = self.beacon, self.alignment, self.max_expansions
        settings.overlap_cost, settings.history_cost = self.overlap_cost, self.history_cost
        settings.fading, settings.temperature = self.fading, self.temperature
        settings.focus = self.focus
        as_numpy(settings.move_weights)[:] = self.move_weights

    def for_finishing(self) -> "Tuning":
        """At a fixed area: no new overlaps, straight belts, few and cheap tunnels, and machines in line."""
        return replace(
            self,
            curve=max(self.curve, 5),
            tunnel=self.tunnel + 20,
            tunnel_tile=max(self.tunnel_tile, 8),
            upgrade=max(self.upgrade, 15),
            long_inserter=15,
            alignment=max(self.alignment, 6),
            overlap_cost=600,
            temperature=2,
        )


DENSE = Tuning(weight=220, max_expansions=500, repair_work=60_000)
TIDY = Tuning(
    curve=30,
    tunnel=30,
    tunnel_tile=9,
    long_inserter=14,
    upgrade=30,
    alignment=8,
    tile=30,
    estimate=12,
    overlap_cost=80,
    history_cost=20,
    temperature=10,
)
