"""How long work reports progress and learns that it should stop."""

import time
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from threading import Event
from typing import TypeVar

from layoutkit.model.errors import TimedOutError

_Thing = TypeVar("_Thing")


@dataclass(frozen=True, slots=True)
class Control:
    """`report` gets a line of progress. Setting `cancel` asks for the best result so far."""

    report: Callable[[str], None] = lambda message: None
    cancel: Event = field(default_factory=Event)
    deadline: float = float("inf")  # on the clock of time.monotonic

    @property
    def stopped(self) -> bool:
        return self.cancel.is_set() or time.monotonic() >= self.deadline

    def check(self) -> None:
        """Raise TimedOutError if work should stop."""
        if self.stopped:
            raise TimedOutError("Stopped before an answer was found. Allow more time.")

    def watching(self, things: Iterable[_Thing]) -> Iterator[_Thing]:
        """The same things, with a `check` before each."""
        for thing in things:
            self.check()
            yield thing

    def within(self, seconds: float | None) -> "Control":
        """The same control, which also stops `seconds` from now."""
        return self if seconds is None else replace(self, deadline=min(self.deadline, time.monotonic() + seconds))


UNWATCHED = Control()
"""For work that nobody follows or stops."""
