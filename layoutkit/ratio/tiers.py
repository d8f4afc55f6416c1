"""The presets that a request's `tier` chooses."""

from typing import NamedTuple

from layoutkit.game.pack import Game
from layoutkit.model.request import Request


class _Tier(NamedTuple):
    machines: tuple[str, ...]
    belt: str
    inserters: tuple[str, ...]
    pole: str
    row_pole: str | None = None  # where that is too large to stand between a row's inserters


_TIERS = {
    "early": _Tier(
        machines=("assembling-machine-1", "stone-furnace"),
        belt="transport-belt",
        inserters=("inserter", "long-handed-inserter"),
        pole="small-electric-pole",
    ),
    "mid": _Tier(
        machines=("assembling-machine-2", "electric-furnace"),
        belt="fast-transport-belt",
        inserters=("inserter", "long-handed-inserter", "fast-inserter"),
        pole="medium-electric-pole",
    ),
    "late": _Tier(
        machines=("assembling-machine-3", "electric-furnace"),
        belt="express-transport-belt",
        inserters=("inserter", "long-handed-inserter", "fast-inserter", "bulk-inserter"),
        pole="substation",
        row_pole="medium-electric-pole",
    ),
}


def with_presets(game: Game, request: Request) -> Request:
    preset = _TIERS[request.tier]
    stacking = game.stack_inserters if (request.belt_stack or 1) > 1 else ()
    return request.changed(
        machines=(*request.machines, *_fallbacks(game, request)) if request.machines else _machines(game, request),
        belt=request.belt or preset.belt,
        inserters=request.inserters or (*preset.inserters, *stacking),
        pole=request.pole or (preset.pole if request.style == "dense" else preset.row_pole or preset.pole),
    )


def named_machines(game: Game, request: Request) -> list[str]:
    """The machines of a resolved request that neither its tier nor its inventory put there."""
    if request.machines == _machines(game, request) or request.inventory is not None:
        return []
    return [name for name in request.machines if name not in _fallbacks(game, request)]


def _machines(game: Game, request: Request) -> tuple[str, ...]:
    return tuple(name for name in _TIERS[request.tier].machines if name in game.machines)


def _fallbacks(game: Game, request: Request) -> tuple[str, ...]:
    """A chosen tier still stands behind the machines named, or `late` with foundries would mean assembler 1."""
    return _machines(game, request) if request.tier != Request.model_fields["tier"].default else ()
