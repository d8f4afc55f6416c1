"""The argument and flags of the commands that take a blueprint."""

from typing import Annotated

import typer

FileArgument = Annotated[
    str,
    typer.Argument(metavar="FILE", help="A file with a blueprint string or a plan's JSON, or - for standard input."),
]
GameFlag = Annotated[
    str | None, typer.Option(help="A game or a data pack. By default, the one that FILE was made for.")
]
CapacityFlag = Annotated[
    int | None, typer.Option(help="Inserter capacity research, from 0. By default the plan's, or none.")
]
PlanetFlag = Annotated[
    str | None, typer.Option(help="Where it stands: on aquilo things freeze. By default the plan's, or its recipes'.")
]
BeltStackFlag = Annotated[
    int | None, typer.Option(help="The pile that stack inserters build. By default the plan's, or 4.")
]
PageFlag = Annotated[int | None, typer.Option(help="The page of a book, counted from 1.")]
