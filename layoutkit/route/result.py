"""What the router answers."""

from collections import Counter
from functools import cached_property
from typing import Literal

from pydantic import computed_field

from layoutkit.game.load import load_game
from layoutkit.model.geometry import Tile
from layoutkit.model.layout import Entity, Layout
from layoutkit.model.routing import Heading, Placed
from layoutkit.model.value import Value

Status = Literal["optimal", "feasible", "infeasible", "timed_out"]


class Route(Value):
    """One net's pieces: a belt's in the order of travel, and each tunnel's ends one after the other."""

    net: str
    item: str
    cost: float
    entities: tuple[Placed, ...]


class SideEffect(Value):
    """What a route does to something that was there before, on the tile `x`, `y`."""

    kind: Literal["extend", "side-load", "curve", "connect", "clear", "needs-pump"]
    net: str
    x: int
    y: int
    message: str


class Step(Value):
    """Clear a tile, or place one piece on it."""

    action: Literal["clear", "place"]
    x: int
    y: int
    name: str | None = None
    direction: Heading | None = None
    tunnel: Literal["input", "output"] | None = None


class RoutingResult(Value):
    """Routes for every net, or none. `timed_out` means that none were found, not that none exist."""

    status: Status
    message: str
    cost: float | None = None
    lower_bound: float | None = None  # proven, where the search got that far
    clashing: tuple[str, ...] = ()  # the nets that rule each other out, or that were still stuck at the end
    routes: tuple[Route, ...] = ()  # in the order of the problem's nets
    side_effects: tuple[SideEffect, ...] = ()
    game: str = "base-2.0"

    @property
    def solved(self) -> bool:
        return self.status in ("optimal", "feasible")

    @property
    def entities(self) -> tuple[Entity, ...]:
        return tuple(entity for route in self.routes for entity in route.entities)

    @property
    def layout(self) -> Layout:
        return Layout(self.entities, label="Routes")

    @computed_field  # type: ignore[prop-decorator]
    @cached_property
    def blueprint(self) -> str | None:
        """The new pieces alone, at their map positions. Made on first use, as the exporter is slow to load."""
        from layoutkit.blueprint.write import write_blueprint

        return write_blueprint(self.layout, load_game(self.game)) if self.solved else None

    @computed_field  # type: ignore[prop-decorator]
    @property
    def bill(self) -> dict[str, int]:
        return dict(Counter(entity.name for entity in self.entities))

    @computed_field  # type: ignore[prop-decorator]
    @property
    def steps(self) -> tuple[Step, ...]:
        """A walk along each route in turn, which clears each tile just before building on it."""
        cleared: set[Tile] = {(effect.x, effect.y) for effect in self.side_effects if effect.kind == "clear"}
        steps = []
        for e in self.entities:
            if (e.x, e.y) in cleared:
                steps.append(Step(action="clear", x=e.x, y=e.y))
            steps.append(Step(action="place", x=e.x, y=e.y, name=e.name, direction=e.direction, tunnel=e.tunnel))
        return tuple(steps)

    def __str__(self) -> str:
        lines = [f"{self.status}: {self.message}"]
        lines += [f"  {route.net}: {len(route.entities)} pieces, cost {route.cost:g}" for route in self.routes]
        if self.solved:
            lines.append("Bill: " + ", ".join(f"{count} {name}" for name, count in self.bill.items()))
        return "\n".join(lines + [effect.message for effect in self.side_effects])
