"""How hard a scheme may work its parts."""

from dataclasses import replace

from layoutkit.model.ratios import Ratios
from layoutkit.rules.throughput import Margins

_BY_CAUTION = (
    Margins(1, 0.9, 1, 0.85, 0.67),
    Margins(0.96, 0.8, 0.9, 0.7, 0.67),
    Margins(0.87, 0.65, 0.75, 0.55, 0.6, 0.9),
)

# After each of a target's rare crafts the whole factory draws at once, and machines need time to catch up.
_RARE_CRAFTS = 1  # a minute
_CATCHING_UP = (0.96, 0.85, 0.7)  # by caution


def margins_for(caution: int, ratios: Ratios, load: float = 1) -> Margins:
    caution = min(caution, len(_BY_CAUTION) - 1)
    margins = _BY_CAUTION[caution]
    margins = replace(margins, **{part: min(getattr(margins, part), load) for part in ("machine", "fed_lane", "port")})
    if crafts_rarely(ratios):
        return replace(margins, machine=margins.machine * _CATCHING_UP[caution])
    return margins


def crafts_rarely(ratios: Ratios) -> bool:
    last_steps = (step for step in ratios.machines.values() if step.products.keys() & ratios.targets.keys())
    return any(step.count * step.crafts_per_minute < _RARE_CRAFTS for step in last_steps)
