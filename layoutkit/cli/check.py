"""`layoutkit check`."""

import typer

from layoutkit.cli.output import JsonFlag, print_json
from layoutkit.cli.source_flags import CapacityFlag, FileArgument, GameFlag, PageFlag


def check(
    file: FileArgument,
    game: GameFlag = None,
    capacity_level: CapacityFlag = None,
    page: PageFlag = None,
    as_json: JsonFlag = False,
) -> None:
    """Find a blueprint's faults, and the most that it can deliver."""
    from layoutkit.verify.check import check as check_source

    verdict = check_source(file, game=game, capacity_level=capacity_level, page=page)
    if as_json:
        print_json(verdict)
    else:
        print(verdict)
    if not verdict.ok:
        raise typer.Exit(1)
