"""`layoutkit bench sites`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from layoutkit.cli.output import JsonFlag, print_json, progress
from layoutkit.model.errors import InputError

if TYPE_CHECKING:
    from layoutkit.bench.sites import SiteOutcome


def sites(
    data: Annotated[Path | None, typer.Option(help="A folder with fle-lab.json, to add its 24 tasks.")] = None,
    maps: Annotated[int, typer.Option(min=0, help="How many seeded maps to build on.")] = 24,
    only: Annotated[str, typer.Option(help="Run the cases whose names hold this text.")] = "",
    effort: Annotated[str, typer.Option(help="quick, normal or thorough.")] = "normal",
    output: Annotated[Path | None, typer.Option("--output", "-o", help="Save each plan in this folder.")] = None,
    as_json: JsonFlag = False,
) -> None:
    """Plan and prove whole factories, with mines and power, on maps."""
    from layoutkit.bench.sites import cases, run_case

    outcomes = []
    for name, options in cases(data, maps):
        if only in name:
            outcomes.append(run_case(name, options | {"effort": effort}, output))
            (progress if as_json else print)(_row(outcomes[-1]))
    if not outcomes:
        raise InputError("No case is left to run. They are named like map-3 and, with --data, like lab-iron-plate.")
    proven = sum(outcome.error is None for outcome in outcomes)
    if as_json:
        print_json({"proven": proven, "cases": [outcome.model_dump() for outcome in outcomes]})
    else:
        slowest = max(outcomes, key=lambda outcome: outcome.seconds)
        print(f"{proven} of {len(outcomes)} proven. The slowest, {slowest.case}, took {slowest.seconds:.1f} s.")
    if proven < len(outcomes):
        raise typer.Exit(1)


def _row(outcome: "SiteOutcome") -> str:
    start = f"{outcome.case:<30}{outcome.seconds:6.1f} s {outcome.cpu_seconds:6.1f} CPU s"
    if outcome.error:
        return f"{start}  FAILED: {outcome.error}"
    rate = f"{outcome.share_of_rate:5.0%} of the rate after {outcome.warmup_seconds:5.0f} s"
    if outcome.to_craft is None:
        note = ", ".join(outcome.targets)
    else:
        note = f"{sum(outcome.to_craft.values()):,} to craft" if outcome.to_craft else "within the stock"
    return f"{start} {outcome.entities:6,} entities  {rate}  {note}"
