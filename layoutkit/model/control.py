"""How long work reports progress and learns that it should stop."""

import math
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from threading import Event
from typing import TypeVar

from layoutkit.model.errors import TimedOutError

_Thing = TypeVar("_Thing")


@dataclass(slots=True)
class RetryBudget:
    """What all the retries of one plan share. The unit is the work allowed for one first placement.

    Each retry is charged a fixed amount before it starts, so a budget runs out at the same point on any machine.
    """

    left: float = math.inf

    def take(self, cost: float) -> bool:
        """Charge for a retry, or give False if too little is left for it."""
        if cost > self.left:
            return False
        self.left -= cost
        return True

    def charge(self, cost: float) -> bool:
        """For work that is done already. Gives whether any is left."""
        self.left -= cost
        return self.left > 0

    @contextmanager
    def at_most(self, share: float) -> Iterator[None]:
        """Keep the rest of what is left for later."""
        kept, self.left = self.left * (1 - share), self.left * share
        try:
            yield
        finally:
            self.left += kept

    def settle(self, branches: Iterable["RetryBudget"]) -> None:
        """After work that ran side by side, each on a copy of this budget: charge for the one that spent most."""
        self.left = min((branch.left for branch in branches), default=self.left)


@dataclass(frozen=True, slots=True)
class Control:
    """`report` gets a line of progress. Setting `cancel` asks for the best result so far."""

    report: Callable[[str], None] = lambda message: None
    cancel: Event = field(default_factory=Event)
    deadline: float = math.inf  # on the clock of time.monotonic
    proof_deadline: float = math.inf  # a layout found by the deadline may be proven until this
    retries: RetryBudget = field(default_factory=RetryBudget)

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

    def branch(self) -> "Control":
        """For work that runs beside other work: the same control, with a copy of the retry budget."""
        return replace(self, retries=replace(self.retries))

    def for_proof(self) -> "Control":
        """A proof goes on when the search is stopped, since an unproven layout is no result."""
        return Control(self.report, deadline=self.proof_deadline)


UNWATCHED = Control()
"""For work that nobody follows or stops."""
