"""The link to one agent in a running FLE instance: its step's deadline and what it remembers between steps."""

import math
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from threading import Lock
from types import FrameType
from typing import Any, TypeVar

from layoutkit import InputError, LayoutkitError, load_game
from layoutkit_fle.survey import Surveyor

GAME = "base-2.0"
STEP_SECONDS = 120
_USABLE_SHARE = 0.8  # the rest is for the action under way and for FLE's own scoring

Kept = TypeVar("Kept")


class OutOfTime(Exception):  # a signal between the builder's parts, which users never see
    """The step is nearly over. The argument says what was under way."""


class Session:
    def __init__(self, namespace: Any) -> None:
        self.namespace = namespace
        self.instance = namespace.instance
        self.game = load_game(GAME)
        self.surveyor = Surveyor(self._send, self.game, namespace.agent_index)
        self.clock: Callable[[], float] = time.monotonic
        self._deadline = math.inf
        self._busy = Lock()
        self._step_ends = self.clock() + _USABLE_SHARE * STEP_SECONDS
        self._watch_steps()

    @property
    def seconds_left(self) -> float:
        return self._deadline - self.clock()

    def checkpoint(self, doing: str) -> None:
        if self.seconds_left <= 0:
            raise OutOfTime(doing)

    @contextmanager
    def call(self, seconds: float | None = None) -> Iterator[None]:
        """One call by the agent or the host. Only a program has a deadline, unless `seconds` sets one."""
        if seconds is not None and not (isinstance(seconds, int | float) and seconds > 0):
            raise InputError(f"`seconds` must be a positive number, not {seconds!r}.")
        if not self._busy.acquire(blocking=False):
            raise LayoutkitError("An earlier call is still at work, as FLE does not stop a late program. Try again.")
        try:
            self._deadline = self._step_ends if _running_namespace() is self.namespace else math.inf
            self._deadline = min(self._deadline, self.clock() + (seconds or math.inf))
            yield
        finally:
            self._busy.release()

    def memory(self, kind: type[Kept]) -> dict[Any, Kept]:
        """What is kept of one kind until the environment is reset, which blanks the namespace's attributes."""
        if getattr(self.namespace, "layoutkit_memory", None) is None:
            self.namespace.layoutkit_memory = {}
        kept: dict[Any, Kept] = self.namespace.layoutkit_memory.setdefault(kind, {})
        return kept

    def _send(self, command: str) -> str | None:
        reply: str | None = self.instance.rcon_client.send_command(command)
        return reply

    def _watch_steps(self) -> None:
        evaluate = self.instance.eval_with_error

        def timed(expr: str, agent_idx: int = 0, timeout: float = 60) -> Any:
            if agent_idx == self.namespace.agent_index and not self._busy.locked():
                self._step_ends = self.clock() + _USABLE_SHARE * timeout
            return evaluate(expr, agent_idx, timeout)

        self.instance.eval_with_error = timed


def session_of(namespace: Any) -> Session:
    if "_layoutkit" not in vars(namespace):
        namespace._layoutkit = Session(namespace)
    session: Session = namespace._layoutkit
    return session


def namespaces_of(instance: Any) -> list[Any]:
    """Takes a FactorioInstance, a gym environment or one agent's namespace."""
    instance = getattr(instance, "unwrapped", instance)
    if hasattr(instance, "agent_index"):
        return [instance]
    instance = getattr(instance, "instance", instance)
    if not hasattr(instance, "namespaces"):
        raise InputError(f"Expected a FactorioInstance or its gym environment, not {type(instance).__name__}.")
    return list(instance.namespaces)


def find_session(instance: Any = None) -> Session:
    """The session of `instance`, or else of the agent whose program is calling."""
    namespace = _running_namespace() if instance is None else namespaces_of(instance)[0]
    if namespace is None:
        raise InputError("Outside an agent's program, say which game is meant: pass instance=your FactorioInstance.")
    return session_of(namespace)


def _running_namespace() -> Any:
    frame: FrameType | None = sys._getframe()
    while frame and frame.f_code.co_name != "eval_with_timeout":
        frame = frame.f_back
    return frame and frame.f_locals.get("self")
