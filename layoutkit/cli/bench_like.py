"""`layoutkit bench like`: is a blueprint that is planned anew any larger?"""

import time
from pathlib import Path
from statistics import geometric_mean
from typing import Annotated

import typer

from layoutkit.model.errors import InputError, NoSolutionError


def like(
    files: Annotated[list[Path], typer.Argument(metavar="FILE...", help="Each holds a blueprint string.")],
    effort: Annotated[str, typer.Option(help="quick, normal or thorough.")] = "normal",
) -> None:
    """Run `plan --like` on each file. It fails where no plan is found, or one is over 10% larger than its original."""
    from layoutkit.plan.like import MOST_GROWTH, plan_like

    shares, failures = [], 0
    for file in files:
        started = time.process_time()
        try:
            plan = plan_like(file, effort=effort)
        except (InputError, NoSolutionError) as error:
            failures += isinstance(error, NoSolutionError)
            print(f"{file.stem:30}{error}")
            continue
        shares.append(plan.area / plan.original.area if plan.original else 1)
        failures += shares[-1] > MOST_GROWTH
        form = f"{plan.request.style}, ports {plan.request.ports}" + ", premixed" * plan.request.premixed
        print(f"{file.stem:30}{plan.area:6} tiles {shares[-1]:5.2f} {time.process_time() - started:6.1f} s  {form}")
    if shares:
        print(f"\n{len(shares)} planned, on {geometric_mean(shares):.2f} of the area; the worst on {max(shares):.2f}.")
    if failures:
        raise typer.Exit(1)
