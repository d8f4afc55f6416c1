"""The public entry to the ratio calculator."""

from typing import Any

from layoutkit.game.pack import Game
from layoutkit.model.errors import InputError
from layoutkit.model.ratios import Ratios
from layoutkit.model.request import POWER, Target, make_request
from layoutkit.ratio.power import power_ratios
from layoutkit.ratio.problem import RatioProblem
from layoutkit.ratio.resolve import resolve_request
from layoutkit.ratio.solve import solve


def solve_ratios(target: Target | None = None, rate: float | str | None = None, **options: Any) -> Ratios:
    """Exact machine counts, flows, belts and power, without a layout. `options` are the fields of `Request`.

    >>> solve_ratios("green circuit", "1/s", inputs=["iron-plate", "copper-plate"]).machines["copper-cable"].count
    Fraction(1, 1)
    """
    game, request = resolve_request(make_request(target, rate, **options))
    return solve_as_asked(game, RatioProblem.of(game, request))


def solve_as_asked(game: Game, problem: RatioProblem) -> Ratios:
    """For a user's whole request. Unlike a part of it, that must be able to use the modules and beacons named."""
    if POWER in problem.targets:
        return power_ratios(game, problem)
    ratios = solve(game, problem)
    _check_shared_equipment(problem, ratios)
    return ratios


def _check_shared_equipment(problem: RatioProblem, ratios: Ratios) -> None:
    """Modules and beacons for the whole request may pass over some machines, but not over all."""
    steps = ratios.machines.values()
    open_to = {
        field: [step for step in steps if getattr(problem.recipes.get(step.recipe), field, None) is None]
        for field in ("modules", "beacons")
    }
    for field, asked in (("modules", problem.modules), ("beacons", problem.beacons and problem.beacons.count)):
        if asked and open_to[field] and not any(getattr(step, field) for step in open_to[field]):
            kinds = ", ".join(f"{step.machine} for {step.recipe}" for step in open_to[field][:3])
            raise InputError(
                f"No machine of this factory can take these {field} ({kinds}). Choose machines with module slots, "
                f"other modules where a recipe allows no productivity, or leave `{field}` out."
            )
