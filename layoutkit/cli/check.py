"""`layoutkit check`."""

from typing import TYPE_CHECKING

import typer

from layoutkit.cli.output import JsonFlag, print_json, progress
from layoutkit.cli.source_flags import BeltStackFlag, CapacityFlag, FileArgument, GameFlag, PageFlag, PlanetFlag

if TYPE_CHECKING:
    from layoutkit.model.verdict import Verdict


def check(
    file: FileArgument,
    game: GameFlag = None,
    capacity_level: CapacityFlag = None,
    belt_stack: BeltStackFlag = None,
    page: PageFlag = None,
    planet: PlanetFlag = None,
    as_json: JsonFlag = False,
) -> None:
    """Find a blueprint's faults, and the most that it can deliver."""
    from layoutkit.verify.check import check as check_source

    def show(number: int, verdict: "Verdict") -> None:
        if as_json:
            progress(f"Checked page {number}")
        else:
            print(verdict.as_page(number), end="\n\n", flush=True)

    verdict = check_source(
        file, game=game, capacity_level=capacity_level, belt_stack=belt_stack, page=page, planet=planet, on_page=show
    )
    if as_json:
        print_json(verdict)
    else:
        print(verdict.tally() if verdict.pages else verdict)
    if not verdict.ok:
        raise typer.Exit(1)
