"""What every command shares: results on standard output, progress on standard error, and Ctrl-C."""

import json
import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Annotated

import typer

from layoutkit.model.control import Control

JsonFlag = Annotated[bool, typer.Option("--json", help="Print one JSON object and nothing else.")]
SchedulerFlag = Annotated[
    str | None, typer.Option("--scheduler", metavar="ADDRESS", help="Design on this Dask cluster: tcp://HOST:PORT.")
]


def print_json(result: object) -> None:
    """Prints a pydantic model or plain data, in ASCII, which survives every console and pipe."""
    dump = getattr(result, "model_dump", None)
    print(json.dumps(dump(mode="json") if dump else result, indent=1))


def progress(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


@contextmanager
def interruptible() -> Iterator[Control]:
    """A control that reports on standard error. The first Ctrl-C cancels it, and the second ends the program."""
    control = Control(report=progress)

    def interrupt(number: int, frame: object) -> None:
        if control.cancel.is_set():
            raise KeyboardInterrupt
        control.cancel.set()

    before = signal.signal(signal.SIGINT, interrupt)
    try:
        yield control
    finally:
        signal.signal(signal.SIGINT, before)
