"""`layoutkit pack`."""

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
    from layoutkit.model.saving import replace_files, require_writable

    require_writable(output.parent, [output.name])
    progress("Loading the game and its mods...")
    game = extract_game(output.stem, factorio, mods, space_age=space_age)
    replace_files(output.parent, {output.name: pack_text(game).encode()})
    version = ".".join(map(str, game.version))
    if as_json:
        print_json({"pack": str(output), "version": version, "recipes": len(game.recipes)})
    else:
        print(f'Wrote {len(game.recipes)} recipes of Factorio {version}. Use them with --game "{output}".')
