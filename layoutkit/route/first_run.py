"""Says so when kernels are compiled, which happens on the first run and takes a while."""

from collections.abc import Callable
from typing import Any

from numba.core import event


class Announcer(event.Listener):  # type: ignore[misc]
    """Install it for the event "numba:compile". It reports its message once."""

    def __init__(self, report: Callable[[str], None], message: str) -> None:
        self.report, self.message, self.compiled = report, message, False

    def on_start(self, _: Any) -> None:
        if not self.compiled:
            self.compiled = True
            self.report(self.message)

    def on_end(self, _: Any) -> None:
        pass
