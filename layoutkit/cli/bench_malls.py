"""`layoutkit bench malls`: how small is a mall beside a player's?"""

from statistics import geometric_mean
from typing import Annotated

import typer

from layoutkit.cli.output import JsonFlag, print_json, progress


def malls(
    style: Annotated[str, typer.Option(help="tidy or dense.")] = "tidy",
    effort: Annotated[str, typer.Option(help="quick, normal or thorough.")] = "normal",
    seed: Annotated[int, typer.Option(help="Another seed gives other layouts.")] = 0,
    as_json: JsonFlag = False,
) -> None:
    """Plan and prove malls with the items and inputs of three published ones."""
    from layoutkit.bench.malls import CASES, try_mall

    trials = []
    for case in CASES:
        trials.append(try_mall(case, style, effort, seed))
        (progress if as_json else print)(str(trials[-1]))
    share = geometric_mean(trial.share for trial in trials)
    if as_json:
        print_json({"share": share, "trials": [trial.model_dump() for trial in trials]})
    else:
        print(f"\n{share:.2f} of the players' area, as a geometric mean.")
    if any(trial.failure for trial in trials):
        raise typer.Exit(1)
