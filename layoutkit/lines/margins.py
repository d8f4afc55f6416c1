"""How hard a scheme may work its parts."""

import math
from dataclasses import dataclass, replace

from layoutkit.model.ratios import Ratios


@dataclass(frozen=True, slots=True)
class Margins:
    """The share of its rating that each part may be asked for."""

    machine: float
    lane: float  # that inserters load
    fed_lane: float  # that a port keeps full
    inserter: float
    border: float  # the share of the tiles beside a machine that its inserters and pipes may take


_BY_CAUTION = (Margins(1, 0.9, 1, 0.85, 0.67), Margins(0.96, 0.8, 0.9, 0.7, 0.67), Margins(0.87, 0.65, 0.75, 0.55, 0.6))

# After each of a target's rare crafts the whole factory draws at once, and machines need time to catch up.
_RARE_CRAFTS = 1  # a minute
_CATCHING_UP = (0.96, 0.85, 0.7)  # by caution


def margins_for(caution: int, ratios: Ratios) -> Margins:
    caution = min(caution, len(_BY_CAUTION) - 1)
    margins = _BY_CAUTION[caution]
    last_steps = (step for step in ratios.machines.values() if step.products.keys() & ratios.targets.keys())
    if any(step.count * step.crafts_per_minute < _RARE_CRAFTS for step in last_steps):
        return replace(margins, machine=margins.machine * _CATCHING_UP[caution])
    return margins


def whole(count: float) -> int:
    """Rounds up to at least one, but not over a rounding error."""
    return max(1, math.ceil(count - 1e-7))


def fits(flow: float, capacity: float) -> bool:
    return flow <= capacity * (1 + 1e-9)
