"""`layoutkit bench SUITE`."""

from collections.abc import Mapping
from importlib import import_module

import typer

# The module of each suite's command, whose function has the suite's name.
# These load with every command, so they import solvers only inside their functions.
_SUITES: Mapping[str, str] = {
    "density": "layoutkit.cli.bench_density",
    "players": "layoutkit.cli.bench_players",
    "speed": "layoutkit.cli.bench_speed",
    "scale": "layoutkit.cli.bench_scale",
    "products": "layoutkit.cli.bench_products",
    "malls": "layoutkit.cli.bench_malls",
    "like": "layoutkit.cli.bench_like",
    "frames": "layoutkit.cli.bench_frames",
    "fidelity": "layoutkit.cli.bench_fidelity",
    "faults": "layoutkit.cli.bench_faults",
    "sites": "layoutkit.cli.bench_sites",
    "routing": "layoutkit.cli.bench_routing",
}


def bench_app() -> typer.Typer:
    app = typer.Typer(help="Run a benchmark.", no_args_is_help=True, rich_markup_mode=None)
    for name, module in _SUITES.items():
        app.command(name)(getattr(import_module(module), name))
    return app
