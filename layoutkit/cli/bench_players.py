"""`layoutkit bench players`: would a player keep these factories?"""

from pathlib import Path
from typing import Annotated

import typer

from layoutkit.cli.output import JsonFlag, print_json, progress


def players(
    names: Annotated[list[str] | None, typer.Argument(help="Only matches whose names hold one of these.")] = None,
    cases: Annotated[Path | None, typer.Option(help="A JSON file of matches, in place of the built-in ones.")] = None,
    effort: Annotated[str, typer.Option(help="quick, normal or thorough.")] = "normal",
    style: Annotated[str, typer.Option(help="tidy or dense.")] = "tidy",
    cp_sat: Annotated[bool, typer.Option(help="Whether CP-SAT may make rows.")] = True,
    seed: int = 0,
    out: Annotated[Path | None, typer.Option("--out", "-o", help="Save each plan in a folder below this.")] = None,
    as_json: JsonFlag = False,
) -> None:
    """Area, cost, tunnels, curves and ports, beside players' blueprints for the same requests."""
    from layoutkit.bench import players as suite
    from layoutkit.bench.player_cases import MATCHES, PlayerMatches
    from layoutkit.model.control import Control
    from layoutkit.model.errors import InputError
    from layoutkit.model.files import read_model
    from layoutkit.plan.warm import warm_up

    known = read_model(PlayerMatches, cases).cases if cases else MATCHES
    chosen = [match for match in known if not names or any(name in match.id for name in names)]
    if not chosen:
        raise InputError(f"No match has such a name. Choose from {', '.join(match.id for match in known)}.")
    show, results = progress if as_json else print, []
    warm_up(Control(report=progress))
    show(suite.HEADER)
    for match in chosen:
        result, plan = suite.compare(match, cp_sat=cp_sat, effort=effort, style=style, seed=seed)
        results.append(result)
        show(str(result))
        if plan and out:
            plan.save(out / Path(match.id).name)
    totals = suite.totals(results)
    if as_json:
        print_json({"totals": totals, "cases": [result.model_dump() for result in results]})
    else:
        print("\nOf the players': " + ", ".join(f"{name} {value:.2f}" for name, value in totals.items()))
    if any(result.error for result in results):
        raise typer.Exit(1)
