"""`layoutkit balancer`."""

from typing import Annotated

import typer

from layoutkit.cli.output import JsonFlag, interruptible, print_json


def balancer(
    inputs: Annotated[int, typer.Argument(metavar="N", help="Belts in, up to 16.")],
    outputs: Annotated[int, typer.Argument(metavar="M", help="Belts out, up to 16.")],
    belt: Annotated[
        str, typer.Option(metavar="NAME", help="The tier: red, or fast-transport-belt.")
    ] = "transport-belt",
    unlimited: Annotated[
        bool,
        typer.Option("--throughput-unlimited", "--tu", help="Lose no rate when inputs run dry or outputs back up."),
    ] = False,
    game: Annotated[str, typer.Option(help="The game data.")] = "base-2.0",
    effort: Annotated[float, typer.Option(help="More takes longer, and may find a smaller one.")] = 1,
    seed: Annotated[int, typer.Option(help="Another seed gives another layout.")] = 0,
    time_limit: Annotated[float | None, typer.Option(help="Seconds, after which the best so far is given.")] = None,
    as_json: JsonFlag = False,
) -> None:
    """Design a balancer from N belts to M."""
    from layoutkit.balancer.design import design_balancer

    with interruptible() as control:
        result = design_balancer(
            inputs, outputs, belt=belt, game=game, throughput_unlimited=unlimited, effort=effort, seed=seed,
            time_limit=time_limit, control=control,
        )  # fmt: skip
    if as_json:
        print_json(result.model_dump(mode="json", exclude_defaults=True) | {"game": result.game})
    else:
        print(f"{result}\n\n{result.blueprint}")
