"""`layoutkit route`."""

from typing import Annotated

import typer

from layoutkit.cli.output import JsonFlag, interruptible, print_json


def route(
    problem: Annotated[str, typer.Argument(metavar="PROBLEM.json", help="A routing problem; - is standard input.")],
    method: Annotated[str | None, typer.Option(help="astar, sat, or auto (the default), which combines them.")] = None,
    weight: Annotated[float | None, typer.Option(help="Of the A* heuristic: 1.2 by default, and 1 is exact.")] = None,
    time_limit: Annotated[float | None, typer.Option(help="Seconds, after which the best so far is given.")] = None,
    seed: Annotated[int | None, typer.Option(help="Another seed gives other routes.")] = None,
    as_json: JsonFlag = False,
) -> None:
    """Route belts, pipes and poles across a map."""
    from layoutkit.route.nets import route_nets

    flags = {"method": method, "weight": weight, "time_limit": time_limit, "seed": seed}
    with interruptible() as control:
        result = route_nets(problem, control=control, **{key: flag for key, flag in flags.items() if flag is not None})
    if as_json:
        print_json(result)
    else:
        print(f"{result}\n\n{result.blueprint}" if result.blueprint else result)
    if not result.solved:
        raise typer.Exit(1)
