"""Says so when kernels are compiled, which happens on the first run and takes a while."""

from collections.abc import Callable

from numba.core import event


def compiles(load: Callable[[], None], announce: Callable[[], None]) -> bool:
    """Run `load`, and `announce` once if that has to compile anything. True if it had to."""
    listener = _Announcer(announce)
    with event.install_listener("numba:compile", listener):
        load()
    return listener.announced


class _Announcer(event.Listener):  # type: ignore[misc]
    def __init__(self, announce: Callable[[], None]) -> None:
        self._announce, self.announced = announce, False

    def on_start(self, _: event.Event) -> None:
        if not self.announced:
            self.announced = True
            self._announce()

    def on_end(self, _: event.Event) -> None:
        pass
