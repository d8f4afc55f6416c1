"""The command line. Each command has a module, and imports its solvers only when it runs."""

import re
import sys
from collections.abc import Sequence
from importlib import import_module
from typing import Annotated, NoReturn

import typer

from layoutkit.cli.output import plain_text, print_json
from layoutkit.model.errors import InfeasibleError, InputError, LayoutkitError

# Each name is a module of this package that holds a function of the same name.
_COMMANDS = (
    "plan",
    "mall",
    "ratio",
    "route",
    "balancer",
    "check",
    "simulate",
    "playtest",
    "render",
    "pack",
    "warm_up",
)


def main(arguments: Sequence[str] | None = None) -> NoReturn:
    """Exits with 0 for success, 1 for no solution or a faulty blueprint, and 2 for bad input."""
    words = list(sys.argv[1:] if arguments is None else arguments)
    try:
        with plain_text():
            _app()(_guard_negatives(words), prog_name="layoutkit")
    except LayoutkitError as error:
        _fail(error, as_json="--json" in words)
    except OSError as error:
        cause = f"Cannot use {error.filename}: {error.strerror}" if error.filename else str(error)
        _fail(InputError(f"{cause}. Check the path, and that no other program has it open."), as_json="--json" in words)
    sys.exit(0)


def _app() -> typer.Typer:
    from layoutkit.cli.bench import bench_app

    app = typer.Typer(
        help="Designs compact Factorio factories and proves their rate. Rates are per minute.",
        no_args_is_help=True,
        add_completion=False,
        rich_markup_mode=None,
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 120},
    )
    app.callback()(_options)
    for name in _COMMANDS:
        app.command(name.replace("_", "-"))(getattr(import_module(f"layoutkit.cli.{name}"), name))
    app.add_typer(bench_app(), name="bench")
    return app


def _show_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import PackageNotFoundError, version

        try:
            print(f"layoutkit {version('layoutkit')}")
        except PackageNotFoundError:
            print("layoutkit, run from its source folder")
        raise typer.Exit


def _options(
    version: Annotated[
        bool, typer.Option("--version", help="Show the version.", callback=_show_version, is_eager=True)
    ] = False,
) -> None:
    pass


def _guard_negatives(words: list[str]) -> list[str]:
    """A leading space keeps a rate of -5 from being read as an option, so that it gets its own message."""
    return [
        f" {word}" if re.match(r"-[\d.]", word) and not before.startswith("-") else word
        for before, word in zip(["", *words], words, strict=False)
    ]


def _fail(error: LayoutkitError, *, as_json: bool) -> NoReturn:
    print(f"Error: {error}", file=sys.stderr)
    if as_json:
        clashing = {"clashing": error.clashing} if isinstance(error, InfeasibleError) else {}
        print_json({"error": str(error), "kind": type(error).__name__, **clashing})
    sys.exit(2 if isinstance(error, InputError) else 1)
