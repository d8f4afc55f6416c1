"""Errors that users see. Each message gives the cause and a remedy."""

from layoutkit.model.text import escaped


class LayoutkitError(Exception):
    """The base of every error that layoutkit raises on purpose."""

    def __str__(self) -> str:
        return escaped(super().__str__())  # messages quote what users wrote


class InputError(LayoutkitError, ValueError):
    """The request, file or string is wrong. Commands exit with status 2."""


class NoSolutionError(LayoutkitError):
    """The input is well formed, but no answer was found. Commands exit with status 1."""


class InfeasibleError(NoSolutionError):
    """No answer exists. `clashing` names the items or nets that rule each other out."""

    def __init__(self, message: str, clashing: tuple[str, ...] = ()) -> None:
        super().__init__(message)
        self.clashing = clashing


class NotResearchedError(InfeasibleError):
    """A recipe or a building that is needed is not among the request's `unlocked`."""


class TimedOutError(NoSolutionError):
    """Time ran out, or the caller cancelled, before the first answer. One may still exist."""
