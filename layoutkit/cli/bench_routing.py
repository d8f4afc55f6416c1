"""`layoutkit bench routing`: how cheap and how fast are a router's routes?"""

from pathlib import Path
from typing import Annotated

import typer

from layoutkit.cli.output import JsonFlag, print_json, progress


def routing(
    names: Annotated[
        list[str] | None, typer.Argument(help="Only these families or instances.", show_default=False)
    ] = None,
    router: Annotated[list[str] | None, typer.Option(help="baseline, astar, auto or sat; may be repeated.")] = None,
    command: Annotated[str | None, typer.Option(help="Your router: reads a problem, and prints its answer.")] = None,
    solutions: Annotated[Path | None, typer.Option(help="A folder of your answers, one NAME.json each.")] = None,
    export: Annotated[Path | None, typer.Option(help="Only write the problems into this folder.")] = None,
    max_size: Annotated[int, typer.Option(help="Only maps up to so many tiles wide.")] = 512,
    seed: Annotated[int, typer.Option(help="For our routers. The instances never change.")] = 0,
    plot: Annotated[Path, typer.Option(help="Where to draw cost against time.")] = Path("routing.png"),
    record: Annotated[Path | None, typer.Option(help="Write the best-known figures here, with any new ones.")] = None,
    as_json: JsonFlag = False,
) -> None:
    """Score routers on generated problems, against best-known costs."""
    from rich.console import Console

    from layoutkit.bench.routing import best, entrants, run, scores

    instances = run.choose(names or (), max_size)
    if export:
        run.export(instances, export)
        written = [instance.name for instance in instances]
        return print_json({"exported": written}) if as_json else print(f"Wrote {len(written)} problems to {export}.")
    ours = router or (() if command or solutions else ("baseline", "astar", "auto"))
    field = {name: entrants.built_in(name, seed) for name in ours}
    field |= {"command": entrants.from_command(command)} if command else {}
    field |= {"solutions": entrants.from_folder(solutions)} if solutions else {}
    scored, table = run.run(instances, field, progress)
    if as_json:
        summary, each = ([row.model_dump() for row in rows] for rows in (scores.summarise(scored), scored))
        print_json({"summary": summary, "speedups": scores.speedups(scored), "scores": each})
    else:
        Console(width=120).print(*scores.tables(scored))
    if record:
        best.write_best(table, record)
    plot.parent.mkdir(parents=True, exist_ok=True)
    plot.write_bytes(scores.cost_against_time(scored))
    progress(f"Drew {plot}.")
