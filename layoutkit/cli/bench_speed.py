"""`layoutkit bench speed`: how long does a user wait?"""

from pathlib import Path
from typing import Annotated

import typer

from layoutkit.cli.output import JsonFlag, print_json, progress


def speed(
    names: Annotated[list[str] | None, typer.Argument(help="Cases to run (default: all but the longest).")] = None,
    baseline: Annotated[
        str | None, typer.Option(metavar="PROGRAM", help="Another installed layoutkit, to time in the same run.")
    ] = None,
    as_json: JsonFlag = False,
) -> None:
    """Time whole commands, with no solved cells in the cache."""
    from tempfile import TemporaryDirectory

    from layoutkit.bench.speed import OURS, chosen_cases, time_case

    say, results = progress if as_json else print, []
    with TemporaryDirectory() as folder:
        for case in chosen_cases(names or ()):
            theirs = time_case(case, [baseline], Path(folder, "baseline")) if baseline else None
            ours = time_case(case, OURS, Path(folder, "ours"))
            result = {"case": case.name, **ours.model_dump()}
            if theirs:
                share = ours.seconds / theirs.seconds
                result |= {"baseline": theirs.model_dump(), "share": share}
            say(f"{case.name:14}{ours}" + (f"\n{'  baseline':14}{theirs}  share {share:.2f}" if theirs else ""))
            results.append(result)
    if as_json:
        print_json({"cases": results})
