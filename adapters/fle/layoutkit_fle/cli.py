"""The `layoutkit-fle` command."""

import json
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, redirect_stdout
from dataclasses import asdict
from importlib.util import find_spec
from typing import TYPE_CHECKING, Annotated, Any, NoReturn

import typer
from rich.console import Console
from rich.table import Column, Table

from layoutkit import InputError, LayoutkitError
from layoutkit_fle.standin.conditions import ServerConditions

if TYPE_CHECKING:
    from layoutkit_fle.lab import TaskOutcome

_STAND_IN = "the stand-in{}, a stub of the game whose production is simulated by layoutkit; not measured in the game"
_FIGURES = ("quota", "verified", "held", "steps", "longest s", "entities", "crafted")

app = typer.Typer(
    help="layoutkit in the Factorio Learning Environment (FLE).",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 120},
)


def main(arguments: Sequence[str] | None = None) -> NoReturn:
    """Exits with 0 if every task passed, 1 if one did not, and 2 for bad input."""
    words = list(sys.argv[1:] if arguments is None else arguments)
    try:
        app(words, prog_name="layoutkit-fle")
    except LayoutkitError as error:
        _tell(f"Error: {error}")
        if "--json" in words:
            print(json.dumps({"error": str(error), "kind": type(error).__name__}))
        sys.exit(2 if isinstance(error, InputError) else 1)
    sys.exit(0)


@app.command()
def tasks() -> None:
    """List the lab tasks."""
    _require_fle()
    from layoutkit_fle.lab import task_keys

    print("\n".join(task_keys([])))


@app.command()
def lab(
    names: Annotated[
        list[str] | None, typer.Argument(metavar="[TASK]...", help="Keys or targets; all if none.")
    ] = None,
    address: Annotated[
        str | None, typer.Option(metavar="HOST:PORT", help="The RCON address of a real FLE server, which is RESET.")
    ] = None,
    hold: Annotated[int, typer.Option(min=0, max=600, help="Game minutes for which the rate must then last.")] = 30,
    speed: Annotated[float, typer.Option(help="The share of its set speed that the stand-in holds, such as 0.7.")] = 1,
    as_json: Annotated[bool, typer.Option("--json", help="Print one JSON object and nothing else.")] = False,
) -> None:
    """Solve FLE's lab tasks, on a stand-in for the game unless an address is given."""
    server = None if address is None else _host_and_port(address)
    conditions = ServerConditions(speed=speed)
    if server and speed != 1:
        raise InputError("--speed slows the stand-in. A real server has its own: leave out --speed or --address.")
    _require_fle()
    with redirect_stdout(sys.stderr):  # FLE prints as it goes
        from layoutkit_fle.lab import run_task, task_keys

        keys = task_keys(names or [])
        with _game(server, conditions) as (instance, clock):
            outcomes = [run_task(instance, key, clock, hold, _tell) for key in keys]
    passed = sum(outcome.passed for outcome in outcomes)
    game = f"the server at {address}" if server else _STAND_IN.format(f" at {speed:.0%} speed" if speed < 1 else "")
    if as_json:
        summary = {"game": game, "passed": passed, "hold_minutes": hold, "tasks": list(map(asdict, outcomes))}
        print(json.dumps(summary, indent=1))
    else:
        _print_table(outcomes)
        print(f"{passed} of {len(outcomes)} passed on {game}.")
    raise typer.Exit(0 if passed == len(outcomes) else 1)


@contextmanager
def _game(server: tuple[str, int] | None, conditions: ServerConditions) -> Iterator[tuple[Any, Callable[[], float]]]:
    from factorio_rcon import RCONBaseError

    from layoutkit_fle.standin.game import connected, stand_in

    with ExitStack() as stack:
        if server is None:
            game = stack.enter_context(stand_in(conditions=conditions))
            yield game.instance, game.clock
            return
        try:
            yield stack.enter_context(connected(*server)), time.monotonic
        except (RCONBaseError, ConnectionError) as error:
            raise InputError(
                f"No FLE server answers at {server[0]}:{server[1]} ({error}). Start one with `fle cluster start`."
            ) from None


def _host_and_port(address: str) -> tuple[str, int]:
    host, _, port = address.strip().rpartition(":")
    if not host or not port.isdecimal() or not 0 < int(port) < 65536:
        raise InputError(f"'{address}' is not an address. Give the host and the RCON port, as in localhost:27000.")
    return host, int(port)


def _require_fle() -> None:
    if find_spec("fle") is None:
        raise InputError('FLE is not installed. Install layoutkit with its extra: pip install ".[fle]"')


def _print_table(outcomes: Sequence["TaskOutcome"]) -> None:
    table = Table("task", *(Column(name, justify="right") for name in _FIGURES), "", box=None, pad_edge=False)
    for o in outcomes:
        held = "-" if o.held is None else f"{o.held:.1f}"
        figures = o.quota, o.verified, held, o.steps, round(o.longest_step), o.entities, o.crafted
        table.add_row(o.task, *map(str, figures), "pass" if o.passed else "FAIL")
    Console(width=120).print(table)


def _tell(message: str) -> None:
    print(message, file=sys.stderr, flush=True)
