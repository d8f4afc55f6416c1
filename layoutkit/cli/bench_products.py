"""`layoutkit bench products`: does every product of a game get a factory that works?"""

from functools import partial
from typing import Annotated

import typer

from layoutkit.cli.output import JsonFlag, SchedulerFlag, print_json, progress


def products(
    names: Annotated[list[str] | None, typer.Argument(help="Only these products.", show_default=False)] = None,
    game: Annotated[str, typer.Option(help="A shipped game, or the path of a data pack.")] = "base-2.0",
    tier: Annotated[str, typer.Option(help="early, mid or late.")] = "mid",
    capacity_level: Annotated[int, typer.Option(min=0, help="Inserter capacity research.")] = 0,
    effort: Annotated[str, typer.Option(help="quick, normal or thorough.")] = "quick",
    seed: Annotated[int, typer.Option(help="For the rates and the layouts.")] = 0,
    every: Annotated[int, typer.Option(min=1, help="Only every n-th case; the seed says where to start.")] = 1,
    targets: Annotated[int, typer.Option(min=1, help="Products in each plan.")] = 1,
    most_machines: Annotated[int, typer.Option(min=3, help="Rates need from 3 machines to this many.")] = 60,
    replay: Annotated[
        bool,
        typer.Option(help="Also run each plan on one lane, at its stated rates, with outages and with all research."),
    ] = False,
    research: Annotated[bool, typer.Option(help="Of those replays, only the ones with research.")] = False,
    scheduler: SchedulerFlag = None,
    as_json: JsonFlag = False,
) -> None:
    """Plan and prove every product of a game from raw inputs, at random rates."""
    from layoutkit.bench.product_cases import choose_products
    from layoutkit.bench.products import try_products
    from layoutkit.bench.replays import Replays
    from layoutkit.model.errors import InputError
    from layoutkit.model.request import make_request
    from layoutkit.ratio.resolve import resolve_request
    from layoutkit.scale.jobs import cluster

    options = {"game": game, "tier": tier, "capacity_level": capacity_level, "effort": effort}
    cases = choose_products(game, names or (), targets, seed)[seed % every :: every]
    if not cases:
        raise InputError("No case is left. Lower --every.")
    resolve_request(make_request(cases[0], 1, **options))  # so that a bad option is not taken for a refused product
    replays: Replays | None = "all" if replay else "research" if research else None
    run, trials = partial(try_products, (3, most_machines), seed, replays, options), []
    with cluster(scheduler) as executor:
        for trial in (executor.map if executor else map)(run, cases):
            trials.append(trial)
            (progress if as_json else print)(str(trial))
    counts = {outcome: sum(t.outcome == outcome for t in trials) for outcome in ("passed", "failed", "refused")}
    at_once = sum(trial.outcome == "passed" and not trial.setbacks for trial in trials)
    if as_json:
        print_json(counts | {"passed_at_once": at_once, "trials": [trial.model_dump() for trial in trials]})
    else:
        print(
            f"\n{counts['passed']} of {counts['passed'] + counts['failed']} passed the flow check and the simulator, "
            f"{at_once} with their first layout. {counts['refused']} were refused for a mechanic that is not planned."
        )
    if counts["failed"]:
        raise typer.Exit(1)
