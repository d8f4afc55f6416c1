"""`layoutkit plan`."""

import atexit
import gc
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from layoutkit.cli.output import JsonFlag, SchedulerFlag, interruptible, print_json, progress
from layoutkit.cli.request_flags import TypedRequest, takes_request
from layoutkit.cli.source_flags import PageFlag
from layoutkit.model.errors import InputError

if TYPE_CHECKING:
    from layoutkit.model.request import Request
    from layoutkit.plan.result import Plan

_NEW_OBJECTS_PER_COLLECTION = 100_000  # a large layout is as many, and none of them garbage

Like = Annotated[
    str | None, typer.Option(metavar="FILE", help="Plan anew what this blueprint does. Other flags override it.")
]
Folder = Annotated[
    Path | None, typer.Option("-o", "--output", help="A folder for the blueprint, its JSON, a picture and a report.")
]


@takes_request(layout=True)
def plan(
    typed: TypedRequest,
    like: Like = None,
    page: PageFlag = None,
    output: Folder = None,
    scheduler: SchedulerFlag = None,
    as_json: JsonFlag = False,
) -> None:
    """Design a factory. Ctrl-C gives the best working layout so far."""
    if like is None and page is not None:
        raise InputError("--page chooses from the book that --like names. Give that, or leave it out.")
    if like is None:
        design(typed.request(), output, scheduler, as_json=as_json)
        return
    from layoutkit.model.request import Request

    fields = typed.fields()
    if unknown := fields.keys() - Request.model_fields.keys() - {"without"}:
        raise InputError(f"A request has no field '{min(unknown)[:60]}'. Remove it from {typed.file}.")
    _require_free(output)
    with _lasting_objects():
        from layoutkit.plan.like import plan_like
        from layoutkit.scale.jobs import cluster

    with cluster(scheduler) as executor, interruptible() as control:
        result = plan_like(like, page=page, control=control, executor=executor, **fields)
    _deliver(result, output, as_json=as_json)


def design(request: "Request", output: Path | None, scheduler: str | None, *, as_json: bool) -> None:
    from layoutkit.ratio.api import solve_ratios

    # A bad request or a bad path fails at once, before the planner is loaded.
    solve_ratios(request)
    _require_free(output)
    with _lasting_objects():
        from layoutkit.plan.factory import plan_factory
        from layoutkit.scale.jobs import cluster

    with cluster(scheduler) as executor, interruptible() as control:
        result = plan_factory(request, control=control, executor=executor)
    _deliver(result, output, as_json=as_json)


def _require_free(output: Path | None) -> None:
    from layoutkit.plan.folder import require_free

    if output:
        require_free(output)


def _deliver(result: "Plan", output: Path | None, *, as_json: bool) -> None:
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
        atexit.register(gc.freeze)  # or Python searches all the rest before it exits
        gc.set_threshold(_NEW_OBJECTS_PER_COLLECTION)
        gc.enable()
