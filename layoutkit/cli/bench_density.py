"""`layoutkit bench density`: how small are the factories, and how soon do they come?"""

from pathlib import Path
from typing import Annotated

import typer

from layoutkit.cli.output import JsonFlag, print_json, progress

_MEANS = {"area": "tiles", "of_human": "of the human designs", "of_peer": "of the peer's"}


def density(
    names: Annotated[list[str] | None, typer.Argument(help="Only cases whose names hold one of these.")] = None,
    cases: Annotated[Path | None, typer.Option(help="A JSON file of cases, in place of the built-in ones.")] = None,
    effort: Annotated[str, typer.Option(help="quick, normal or thorough.")] = "normal",
    ports: Annotated[str | None, typer.Option(help="Sides for the ports, in place of each case's own.")] = None,
    style: Annotated[str, typer.Option(help="tidy or dense.")] = "tidy",
    premixed: Annotated[bool, typer.Option(help="Whether inputs may ask for lanes.")] = False,
    cp_sat: Annotated[bool, typer.Option(help="Whether CP-SAT may make rows.")] = True,
    seed: int = 0,
    plot: Annotated[Path | None, typer.Option(help="Draw area against time into this PNG file.")] = None,
    as_json: JsonFlag = False,
) -> None:
    """Area, machine share, build cost and seconds, beside human designs and another generator's."""
    from layoutkit.bench import density as suite
    from layoutkit.bench.density_cases import CASES, DensityCases
    from layoutkit.model.control import Control
    from layoutkit.model.errors import InputError
    from layoutkit.model.files import read_model
    from layoutkit.plan.warm import warm_up

    known = read_model(DensityCases, cases).cases if cases else CASES
    chosen = [case for case in known if not names or any(name in case.id for name in names)]
    if not chosen:
        raise InputError(f"No case has such a name. Choose from {', '.join(case.id for case in known)}.")
    options = {"effort": effort, "style": style, "premixed": premixed, "seed": seed} | (
        {"ports": ports} if ports else {}
    )
    show, results = progress if as_json else print, []
    warm_up(Control(report=progress))
    show(suite.HEADER)
    for case in chosen:
        results.append(suite.measure(case, cp_sat=cp_sat, **options))
        show(str(results[-1]))
    means = suite.means(results)
    if as_json:
        print_json({"means": means, "cases": [result.model_dump() for result in results]})
    else:
        print("\nGeometric mean: " + ", ".join(f"{value:.4g} {_MEANS[name]}" for name, value in means.items()))
    if plot:
        plot.write_bytes(suite.plot(results))
    if any(result.error for result in results):
        raise typer.Exit(1)
