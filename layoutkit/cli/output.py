"""What every command shares: results on standard output, progress on standard error, and Ctrl-C."""

import io
import json
import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from typing import Annotated, TextIO

import typer

from layoutkit.model.control import Control
from layoutkit.model.text import escaped

JsonFlag = Annotated[bool, typer.Option("--json", help="Print one JSON object and nothing else.")]
SchedulerFlag = Annotated[
    str | None, typer.Option("--scheduler", metavar="ADDRESS", help="Design on this Dask cluster: tcp://HOST:PORT.")
]


class _EscapingStream(io.TextIOBase):
    def __init__(self, stream: TextIO) -> None:
        self._stream = stream

    def write(self, text: str) -> int:
        self._stream.write(escaped(text))
        return len(text)

    def flush(self) -> None:
        self._stream.flush()

    def close(self) -> None:
        """The stream is only borrowed."""


@contextmanager
def plain_text() -> Iterator[None]:
    """No control code from a file, a mod or an argument reaches the terminal, whichever command prints it."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")  # a Windows code page lacks most characters of a label
    with redirect_stdout(_EscapingStream(sys.stdout)), redirect_stderr(_EscapingStream(sys.stderr)):
        yield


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
