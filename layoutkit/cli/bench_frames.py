"""`layoutkit bench frames`: does a factory fit where its ports are pinned?"""

from typing import Annotated

import typer

from layoutkit.cli.output import JsonFlag, print_json, progress


def frames(
    count: Annotated[int, typer.Option(min=1, help="How many frames.")] = 50,
    seed: Annotated[int, typer.Option(help="That of the first frame.")] = 0,
    effort: Annotated[str, typer.Option(help="quick, normal or thorough.")] = "normal",
    as_json: JsonFlag = False,
) -> None:
    """Plan factories in frames with pinned ports and obstacles, of 1.5 times the area that they take by themselves."""
    from layoutkit.bench.frames import try_frame

    trials = []
    for number in range(seed, seed + count):
        trials.append(try_frame(number, effort=effort))
        (progress if as_json else print)(str(trials[-1]))
    planned = sum(trial.error is None for trial in trials)
    if as_json:
        print_json({"planned": planned, "trials": [trial.model_dump() for trial in trials]})
    else:
        print(f"\n{planned} of {count} were planned and proven.")
    if planned < count:
        raise typer.Exit(1)
