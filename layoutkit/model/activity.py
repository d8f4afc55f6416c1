"""What each entity of a running factory uses, makes, moves and draws. Rates are per minute."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from layoutkit.model.factory import Port
from layoutkit.model.layout import Entity

Basis = Literal["simulated", "best case", "once mended"]
"""Where rates come from: a simulation, the flow check, or the flow check of the blueprint without its faults."""


class Watts(NamedTuple):
    idle: float = 0
    mean: float = 0
    most: float = 0


def total_watts(parts: Iterable[Watts]) -> Watts:
    return Watts(*map(sum, zip(*parts, strict=True)))


@dataclass(frozen=True, slots=True)
class EntityActivity:
    rated: bool = False  # if not, only the items and the idle and the most watts mean anything
    job: str | None = None  # the recipe, or what it mines, pumps or boils
    uses: Mapping[str, float] = field(default_factory=dict)  # fuel too
    makes: Mapping[str, float] = field(default_factory=dict)
    moves: Mapping[str, float] = field(default_factory=dict)
    load: float | None = None  # the share that is used of what it can do, where it has such a limit
    lane_loads: tuple[float, ...] = ()  # of a belt: left, then right
    draws: Watts | None = None  # electric power
    generates: Watts | None = None

    @property
    def items(self) -> tuple[str, ...]:
        """Products first."""
        return tuple({**self.makes, **self.moves, **self.uses})


_NO_ACTIVITY = EntityActivity()


@dataclass(frozen=True, slots=True)
class Activity:
    basis: Basis | None = None  # None where nothing has a rate
    entities: Mapping[tuple[str, int, int], EntityActivity] = field(default_factory=dict)  # by name and tile
    inputs: tuple[Port, ...] = ()  # with their rates on this basis
    outputs: tuple[Port, ...] = ()

    def of(self, entity: Entity) -> EntityActivity:
        return self.entities.get((entity.name, entity.x, entity.y), _NO_ACTIVITY)

    @property
    def draws(self) -> Watts:
        return total_watts(entity.draws for entity in self.entities.values() if entity.draws)

    @property
    def generates(self) -> Watts:
        return total_watts(entity.generates for entity in self.entities.values() if entity.generates)
