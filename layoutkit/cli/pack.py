"""`layoutkit pack`."""

import contextlib
import sys
from pathlib import Path
from typing import Annotated

import typer

from layoutkit.cli.output import JsonFlag, print_json, progress


def pack(
    output: Annotated[Path, typer.Option("-o", "--output", metavar="FILE", help="The pack to write.")],
    factorio: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="Where Factorio is installed (default: the 2.1 data in draftsman)."),
    ] = None,
    mods: Annotated[
        Path | None, typer.Option(metavar="DIR", help="The mods folder. Its mod-list.json also chooses the expansions.")
    ] = None,
    space_age: Annotated[bool, typer.Option("--space-age", help="Without --mods: switch Space Age on.")] = False,
    as_json: JsonFlag = False,
) -> None:
    """Make a data pack from your own game and mods, for --game."""
    from layoutkit.game.extract import extract_game
    from layoutkit.game.load import pack_text

    progress("Loading the game and its mods...")
    with contextlib.redirect_stdout(sys.stderr):  # mods print
        game = extract_game(output.stem, factorio, mods, space_age=space_age)
    output.parent.mkdir(parents=True, exist_ok=True)
    output.write_text(pack_text(game), encoding="utf-8", newline="\n")
    version = ".".join(map(str, game.version))
    if as_json:
        print_json({"pack": str(output), "version": version, "recipes": len(game.recipes)})
    else:
        print(f'Wrote {len(game.recipes)} recipes of Factorio {version}. Use them with --game "{output}".')
