"""Inserters with a hand of one item, which pass a known rate whatever is researched."""

from itertools import combinations_with_replacement
from typing import NamedTuple

from layoutkit.rules.throughput import InserterRate, TransportRates, fits, whole


class Meters(NamedTuple):
    inserters: tuple[InserterRate, ...] = ()

    @property
    def per_minute(self) -> float:
        return sum(kind.singly_per_minute for kind in self.inserters)


def meters_for(transport: TransportRates, per_minute: float, spare: int = 0) -> Meters:
    """Those that pass the least above a rate, with up to `spare` inserters more than the fewest."""
    kinds = transport.inserters
    fewest = whole(per_minute / max(kind.singly_per_minute for kind in kinds))
    counts = range(fewest, fewest + spare + 1)
    options = (Meters(chosen) for count in counts for chosen in combinations_with_replacement(kinds, count))
    return min(
        (meters for meters in options if fits(per_minute, meters.per_minute)),
        key=lambda meters: (round(meters.per_minute), len(meters.inserters), sum(k.hand for k in meters.inserters)),
    )
