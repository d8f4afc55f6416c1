"""`layoutkit-mcp`: the server, and the client that builds a plan through factorio-mcp."""

import math
import os
import re
import sys
from functools import partial
from pathlib import Path
from typing import Annotated

import typer

import layoutkit
from layoutkit import InputError, LayoutkitError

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
    command: Annotated[
        list[str],
        typer.Argument(metavar="COMMAND", help="After --, how to start the server: -- factorio-mcp serve"),
    ],
    origin: Annotated[
        str | None,
        typer.Option(metavar="X,Y", help="The map tile for the north-west corner. Not for a plan on a site."),
    ] = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Scan and check, but build nothing.")] = False,
    craft: Annotated[bool, typer.Option(help="Hand-craft what the character lacks.")] = True,
    as_json: Annotated[bool, typer.Option("--json", help="Print one JSON object and nothing else.")] = False,
) -> None:
    """Build a plan in a running game, through factorio-mcp. Run it again to resume."""
    import anyio
    from mcp import Client, StdioServerParameters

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
    report = partial(print, file=sys.stderr, flush=True)
    # The server reads its connection settings from the environment.
    server = Client(StdioServerParameters(command=command[0], args=command[1:], env=dict(os.environ)))
    outcome = anyio.run(partial(builder.build, work, game, server, dry_run=dry_run, report=report, craft=craft))
    # The server's words may hold characters that a Windows console lacks.
    typer.echo(outcome.model_dump_json(ensure_ascii=True) if as_json else str(outcome).encode())
    raise typer.Exit(outcome.status not in ("built", "ready"))


def _tile(text: str) -> tuple[int, int]:
    numbers = re.fullmatch(r"[\s(\[]*(-?\d{1,7}(?:\.\d+)?)\s*[,; ]\s*(-?\d{1,7}(?:\.\d+)?)[\s)\]]*", text)
    if not numbers:
        raise InputError(f"The origin '{text[:40]}' is not a tile. Give two numbers, such as --origin 10,-20.")
    return math.floor(float(numbers[1])), math.floor(float(numbers[2]))
