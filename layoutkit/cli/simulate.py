"""`layoutkit simulate`."""

from typing import Annotated

import typer

from layoutkit.cli.output import JsonFlag, interruptible, print_json
from layoutkit.cli.source_flags import BeltStackFlag, CapacityFlag, FileArgument, GameFlag, PageFlag, PlanetFlag


def simulate(
    file: FileArgument,
    game: GameFlag = None,
    capacity_level: CapacityFlag = None,
    belt_stack: BeltStackFlag = None,
    page: PageFlag = None,
    planet: PlanetFlag = None,
    block_seconds: Annotated[
        float, typer.Option(help="Once it is steady, block the outputs for so long, and report what follows.")
    ] = 0,
    time_limit: Annotated[float | None, typer.Option(help="Seconds, after which the rates so far are given.")] = None,
    as_json: JsonFlag = False,
) -> None:
    """Run a blueprint tick by tick until it is steady."""
    from layoutkit.verify.simulate import simulate as simulate_source

    with interruptible() as control:
        simulation = simulate_source(
            file,
            game=game,
            capacity_level=capacity_level,
            belt_stack=belt_stack,
            page=page,
            planet=planet,
            block_seconds=block_seconds,
            time_limit=time_limit,
            control=control,
        )
    if as_json:
        print_json(simulation)
    else:
        print(simulation)
    if simulation.failure:
        raise typer.Exit(1)
