"""`layoutkit plan`."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from layoutkit.cli.output import JsonFlag, SchedulerFlag, interruptible, print_json, progress
from layoutkit.cli.request_flags import takes_request
from layoutkit.model.errors import InputError

if TYPE_CHECKING:
    from layoutkit.model.request import Request

Folder = Annotated[
    Path | None, typer.Option("-o", "--output", help="A folder for the blueprint, its JSON, a picture and a report.")
]


@takes_request(layout=True)
def plan(request: "Request", output: Folder = None, scheduler: SchedulerFlag = None, as_json: JsonFlag = False) -> None:
    """Design a factory. Ctrl-C gives the best working layout so far."""
    from layoutkit.plan.folder import require_free
    from layoutkit.ratio.api import solve_ratios

    # A bad request or a bad path fails at once, before the planner is loaded.
    solve_ratios(request)
    if output:
        require_free(output)

    with _lasting_objects():
        from layoutkit.plan.factory import plan_factory
        from layoutkit.scale.jobs import cluster

    with cluster(scheduler) as executor, interruptible() as control:
        result = plan_factory(request, control=control, executor=executor)
    if as_json:
        print_json(result)
    else:
        print(result if output else f"{result}\n\n{result.blueprint}")
    if output:
        try:
            result.save(output)
        except InputError as error:
            if not as_json:
                print(f"\n{result.blueprint}")
            progress(f"Error: {error} The plan is not saved, but printed above.")
            raise typer.Exit(2) from None
        progress(f"Saved in {output}. Import blueprint.txt into the game, or open report.html.")


@contextmanager
def _lasting_objects() -> Iterator[None]:
    """Imports make many objects that never die. Searching them for garbage, again and again, slows the start."""
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.enable()
