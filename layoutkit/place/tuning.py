"""The costs and rates of the search. They were tuned on the density benchmark."""

from dataclasses import dataclass, replace

from layoutkit.place.state import State


@dataclass(frozen=True, slots=True)
class Tuning:
    piece: int = 10
    curve: int = 1
    tunnel: int = 14
    tunnel_tile: int = 5
    inserter: int = 10
    long_inserter: int = 12
    estimate: int = 8
    weight: int = 160
    upgrade: int = 0
    memory: int = 10
    price: int = 36
    history: int = 9
    fading: float = 0.98
    temperature: float = 8
    focus: float = 0.7
    patience: int = 1500
    beacon: int = 90
    alignment: int = 0
    keep_rows: bool = False
    # Reroute, region, shift, swap, jump, restop, reverse, turn, beacon.
    move_weights: tuple[int, ...] = (16, 10, 30, 6, 10, 10, 7, 4, 3)
    # Between cuts. Work is counted in expanded nodes.
    least_polish: int = 300  # for each block
    polish_share: float = 0.7  # of the work that the latest cuts took to heal
    trial_share: float = 0.3
    repair_work: int = 30_000  # times the square root of the number of blocks
    repair_growth: float = 1.25

    def apply(self, state: State) -> None:
        for name in state.board.costs.dtype.names:
            state.board.costs[name] = getattr(self, name)
        state.search.memory = self.memory
        for name in state.tuning.dtype.names:
            state.tuning[name] = getattr(self, name)

    def for_finishing(self) -> "Tuning":
        """At a fixed area: no new overlaps, straight belts, few and cheap tunnels, and machines in line."""
        return replace(
            self,
            curve=max(self.curve, 5),
            tunnel=self.tunnel + 20,
            tunnel_tile=8,
            upgrade=15,
            long_inserter=15,
            alignment=6,
            price=600,
            temperature=2,
        )


DENSE = Tuning()
TIDY = Tuning(curve=9, tunnel=30, tunnel_tile=9, estimate=10, price=60, history=15, alignment=14, keep_rows=True)
