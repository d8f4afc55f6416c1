"""`layoutkit mall`."""

from dataclasses import replace
from typing import Annotated

import typer

from layoutkit.cli.output import JsonFlag, SchedulerFlag
from layoutkit.cli.plan import Folder, design
from layoutkit.cli.request_flags import TypedRequest, takes_request
from layoutkit.model.errors import InputError

_Items = Annotated[
    list[str] | None,
    typer.Argument(metavar="ITEM,...", help="Such as belt=400,splitter,inserter. early, mid and late are presets."),
]


@takes_request(layout=True, words=_Items, mall=True)
def mall(
    typed: TypedRequest, output: Folder = None, scheduler: SchedulerFlag = None, as_json: JsonFlag = False
) -> None:
    """Design a mall: a machine and a limited chest for each item."""
    flags = typed.flags | ({"mall": _items(typed.words)} if typed.words else {})
    request = replace(typed, words=[], flags=flags).request() if flags.get("mall") or typed.file else None
    if request is None or request.mall is None:
        raise InputError("Say what to keep, such as belt,splitter,inserter, or name a preset: early, mid or late.")
    design(request, output, scheduler, as_json=as_json)


def _items(words: list[str]) -> list[str]:
    """Commas part the items, so names need no quotes. Without any, each word is an item."""
    return [" ".join(words)] if any("," in word for word in words) else words
