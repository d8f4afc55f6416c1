"""`layoutkit render`."""

import re
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from layoutkit.cli.output import JsonFlag, interruptible, print_json
from layoutkit.cli.source_flags import FileArgument, GameFlag, PageFlag
from layoutkit.model.errors import InputError

if TYPE_CHECKING:
    from layoutkit.model.geometry import Rect


def render(
    file: FileArgument,
    output: Annotated[Path, typer.Option("-o", "--output", help="A .png, .svg or .html file to write.")],
    game: GameFlag = None,
    page: PageFlag = None,
    every_page: Annotated[
        bool, typer.Option("--all", help="Draw each page of a book, as NAME-1.png and so on.")
    ] = False,
    region: Annotated[str | None, typer.Option(metavar="L,T,R,B", help="Only these tiles, both ends included.")] = None,
    check: Annotated[bool, typer.Option(help="Mark the faults.")] = True,
    simulate: Annotated[bool, typer.Option("--simulate", help="Add the output over time to a report.")] = False,
    as_json: JsonFlag = False,
) -> None:
    """Draw a blueprint, a book or a plan, as a picture or as a page to explore."""
    from layoutkit.plan.drawing import KINDS, draw, read_pages
    from layoutkit.verify.source import pick_page

    kind = next((kind for kind in KINDS if output.suffix.lower() == f".{kind}"), None)
    if kind is None:
        raise InputError(f"Cannot tell what to write to {output}. End its name in .png, .svg or .html.")
    if every_page and page is not None:
        raise InputError("Give either --page or --all.")
    rect = None if region is None else _rect(region)
    pages = read_pages(file, game)
    chosen = {output: pick_page(pages, 1 if page is None else page)}
    if every_page:
        chosen = {output.with_stem(f"{output.stem}-{number}"): factory for number, factory in enumerate(pages, 1)}
    output.parent.mkdir(parents=True, exist_ok=True)
    with interruptible() as control:
        for path, factory in chosen.items():
            path.write_bytes(draw(factory, kind, region=rect, check=check, simulate=simulate, control=control))
            control.report(f"Wrote {path}")
            if control.stopped:
                raise typer.Abort
        if len(pages) > 1 and page is None and not every_page:
            control.report(f"That is page 1 of a book of {len(pages)}. Choose another with --page, or give --all.")
    if as_json:
        print_json({"files": [str(path) for path in chosen], "pages": len(pages)})


def _rect(text: str) -> "Rect":
    numbers = re.fullmatch(r"[\s(\[]*" + r"[,;\s]+".join([r"(-?\d{1,9})"] * 4) + r"[\s)\]]*", text)
    if not numbers:
        raise InputError("The region must be four whole numbers, left, top, right and bottom: --region 0,0,40,30.")
    left, top, right, bottom = map(int, numbers.groups())
    return left, top, right, bottom
