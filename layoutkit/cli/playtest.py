"""`layoutkit playtest`."""

from pathlib import Path
from typing import Annotated

import typer

from layoutkit.cli.output import JsonFlag, interruptible, print_json
from layoutkit.cli.source_flags import CapacityFlag, FileArgument, GameFlag, PageFlag


def playtest(
    file: FileArgument,
    factorio: Annotated[str, typer.Option(metavar="PATH", help="The game's program, or the folder that holds it.")],
    game: GameFlag = None,
    capacity_level: CapacityFlag = None,
    page: PageFlag = None,
    warmup_minutes: Annotated[
        float | None, typer.Option(help="Game minutes before measuring; 15 or more by default.")
    ] = None,
    minutes: Annotated[float | None, typer.Option(help="Game minutes to measure; 30 or more by default.")] = None,
    keep: Annotated[Path | None, typer.Option(metavar="FOLDER", help="Keep the mod, save and logs here.")] = None,
    time_limit: Annotated[float | None, typer.Option(help="Seconds, after which the game is stopped.")] = None,
    as_json: JsonFlag = False,
) -> None:
    """Run a plan in your own Factorio, and compare it with the simulator."""
    from layoutkit.playtest.api import run_playtest

    with interruptible() as control:
        result = run_playtest(
            file,
            factorio,
            game=game,
            capacity_level=capacity_level,
            page=page,
            warmup_minutes=warmup_minutes,
            minutes=minutes,
            keep=keep,
            time_limit=time_limit,
            control=control,
        )
    if as_json:
        print_json(result)
    else:
        print(result)
    if not result.passed:
        raise typer.Exit(1)
