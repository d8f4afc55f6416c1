"""`layoutkit bench faults`: does the check put its finger on a slip?"""

from typing import Annotated, get_args

import typer

from layoutkit.cli.output import JsonFlag, print_json, progress
from layoutkit.model.text import table


def faults(
    plans: Annotated[int, typer.Option(min=1, help="How many products to plan.")] = 12,
    slips: Annotated[int, typer.Option(min=1, help="How often to make each kind of slip in each plan.")] = 5,
    seed: Annotated[int, typer.Option(help="For the products, their rates and their layouts.")] = 0,
    as_json: JsonFlag = False,
) -> None:
    """Break planned factories one entity at a time, and count how often the check blames that entity."""
    from layoutkit.bench.faults import Outcome, planned, tally

    tallies = tally(planned(plans, seed, progress), slips, progress)
    if as_json:
        print_json(tallies)
    else:
        outcomes = get_args(Outcome)
        rows = [(slip, *(str(counts[outcome]) for outcome in outcomes)) for slip, counts in tallies.items()]
        print(table(("slip", *outcomes), rows, range(1, len(outcomes) + 1)))
    if any(counts["missed"] for counts in tallies.values()):
        raise typer.Exit(1)
