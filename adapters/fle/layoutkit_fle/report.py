"""What building tells the agent."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Self

from layoutkit import Entity, LayoutkitError

_LISTED = 8


@dataclass(frozen=True, slots=True)
class Failure:
    """What went wrong with one entity. `x`, `y` is its centre, as FLE's tools take it."""

    name: str
    x: float
    y: float
    reason: str

    @classmethod
    def of(cls, entity: Entity, reason: str) -> Self:
        return cls(entity.name, *entity.centre, reason)

    def __str__(self) -> str:
        return f"{self.name} at ({self.x:g}, {self.y:g}): {self.reason}"


class BuildError(LayoutkitError):
    """Building cannot go on. What was placed stays, and a later call carries on from there."""

    def __init__(self, message: str, failures: Iterable[Failure] = ()) -> None:
        self.failures = tuple(failures)
        listed = [str(failure) for failure in self.failures[:_LISTED]]
        if len(self.failures) > _LISTED:
            listed.append(f"and {len(self.failures) - _LISTED} more")
        # One line, because FLE shows an agent only the last line of a traceback.
        super().__init__(" ".join(f"{message} {'; '.join(listed)}".split()))


@dataclass(frozen=True, slots=True, repr=False)
class BuildReport:
    """True once everything stands, was read back and, where the plan feeds itself, runs at its rate."""

    done: bool
    message: str
    standing: int  # of the plan's entities
    total: int
    crafted: Mapping[str, int] = field(default_factory=dict)  # by hand, over all calls
    per_minute: Mapping[str, float] = field(default_factory=dict)  # the last reading of the game's statistics

    def __bool__(self) -> bool:
        return self.done

    # FLE's `print` shows the repr.
    def __repr__(self) -> str:
        return f"{self.standing} of {self.total} entities stand. {self.message}"


def listed(counts: Mapping[str, float]) -> str:
    return ", ".join(f"{round(count, 1):g} {item}" for item, count in counts.items())
