"""`layoutkit-mcp`: the server, and the client that builds a plan through factorio-mcp."""

import json
import math
import os
import re
import sys
import tempfile
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

import layoutkit
from layoutkit import InputError, LayoutkitError

if TYPE_CHECKING:
    from mcp import Client

    from layoutkit_mcp.builder import BuildOutcome

_Command = Annotated[
    list[str], typer.Argument(metavar="COMMAND", help="After --, how to start the server: -- factorio-mcp serve")
]
_DryRun = Annotated[bool, typer.Option("--dry-run", help="Scan and check, but build nothing.")]
_Craft = Annotated[bool, typer.Option(help="Hand-craft what the character lacks.")]
_Json = Annotated[bool, typer.Option("--json", help="Print one JSON object and nothing else.")]

_report = partial(print, file=sys.stderr, flush=True)
app = typer.Typer(add_completion=False, rich_markup_mode=None, pretty_exceptions_enable=False)


def main() -> None:
    """Exits with 0 for success, 1 for a build that is blocked, short of items or stopped, and 2 for bad input."""
    try:
        app(prog_name="layoutkit-mcp")
    except LayoutkitError as error:
        print(f"Error: {error}", file=sys.stderr)
        sys.exit(2 if isinstance(error, InputError) else 1)


@app.callback(invoke_without_command=True)
def serve(context: typer.Context) -> None:
    """With no command, serves layoutkit's tools over MCP on standard input and output."""
    try:
        from layoutkit_mcp import server
    except ModuleNotFoundError as error:
        raise InputError(f'{error}. In the layoutkit folder, run: pip install ".[mcp]"') from None
    if context.invoked_subcommand is None:
        server.serve()


@app.command()
def build(
    plan: Annotated[str, typer.Argument(metavar="PLAN", help="A plan's JSON, or a file with a blueprint string.")],
    command: _Command,
    origin: Annotated[
        str | None,
        typer.Option(metavar="X,Y", help="The map tile for the north-west corner. Not for a plan on a site."),
    ] = None,
    dry_run: _DryRun = False,
    craft: _Craft = True,
    as_json: _Json = False,
) -> None:
    """Build a plan in a running game, through factorio-mcp. Run it again to resume."""
    import anyio

    from layoutkit_mcp import builder
    from layoutkit_mcp.steps import offset_to, work_of

    factory, *more = layoutkit.stated_factories(Path(plan))
    if more:
        raise InputError(f"{plan} is a book of {1 + len(more)} blueprints. Give one of them.")
    game = layoutkit.load_game(factory.game)
    layout = layoutkit.read_blueprint(factory.blueprint, game)
    if origin is None and not factory.on_map:
        raise InputError("Say where to build: --origin X,Y is the map tile for the plan's north-west corner.")
    offset = offset_to(layout, None if origin is None else _tile(origin), has_place=factory.on_map)
    work = work_of(factory, layout, game, offset)
    outcome = anyio.run(
        partial(builder.build, work, game, _server(command), dry_run=dry_run, report=_report, craft=craft)
    )
    _finish(outcome, as_json)


@app.command()
def extend(
    target: Annotated[str, typer.Argument(metavar="TARGET", help='Such as "red science"; several with commas.')],
    rate: Annotated[str, typer.Argument(metavar="RATE", help="A number a minute, or such as 1.5/s.")],
    command: _Command,
    inputs: Annotated[
        str | None, typer.Option("--from", metavar="ITEM,...", help="What to take from the base.")
    ] = None,
    options: Annotated[str | None, typer.Option(metavar="FILE", help="More request fields, as JSON.")] = None,
    at: Annotated[
        str | None, typer.Option(metavar="X,Y", help="The middle of the map; by default the character.")
    ] = None,
    radius: Annotated[int, typer.Option(min=5, max=99, help="How many tiles each way are read and built on.")] = 80,
    out: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Where the plan is kept; by default a temporary file.")
    ] = None,
    dry_run: _DryRun = False,
    craft: _Craft = True,
    as_json: _Json = False,
) -> None:
    """Read a running game through factorio-mcp, plan a factory that joins its base, and build it."""
    import anyio

    from layoutkit_mcp import extension

    asked = layoutkit.make_request(target, rate, **_fields(options) | ({"inputs": inputs} if inputs else {}))
    centre, saved = _tile(at) if at else None, out or Path(tempfile.mkdtemp(prefix="layoutkit-"), "plan.json")
    run = partial(extension.extend, asked, _server(command), saved, report=_report, centre=centre, radius=radius)
    _finish(anyio.run(partial(run, dry_run=dry_run, craft=craft)), as_json)


def _fields(path: str | None) -> dict[str, Any]:
    try:
        fields = json.loads(layoutkit.read_text(path)) if path else {}
    except (json.JSONDecodeError, RecursionError):
        fields = None
    if not isinstance(fields, dict):
        raise InputError(f'{path} must hold a JSON object, such as {{"effort": "quick"}}.')
    return fields


def _server(command: list[str]) -> "Client":
    from mcp import Client, StdioServerParameters

    # The server reads its connection settings from the environment.
    return Client(StdioServerParameters(command=command[0], args=command[1:], env=dict(os.environ)))


def _finish(outcome: "BuildOutcome", as_json: bool) -> None:
    # The server's words may hold characters that a Windows console lacks.
    typer.echo(outcome.model_dump_json(ensure_ascii=True, exclude_none=True) if as_json else str(outcome).encode())
    raise typer.Exit(outcome.status not in ("built", "ready"))


def _tile(text: str) -> tuple[int, int]:
    numbers = re.fullmatch(r"[\s(\[]*(-?\d{1,7}(?:\.\d+)?)\s*[,; ]\s*(-?\d{1,7}(?:\.\d+)?)[\s)\]]*", text)
    if not numbers:
        raise InputError(f"The place '{text[:40]}' is not a tile. Give two numbers, such as 10,-20.")
    return math.floor(float(numbers[1])), math.floor(float(numbers[2]))
