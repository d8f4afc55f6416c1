"""What the router answers."""

from collections import Counter
from functools import cached_property
from typing import Literal

from pydantic import computed_field

from layoutkit.game.load import load_game
from layoutkit.model.base import BaseReport
from layoutkit.model.factory import Factory
from layoutkit.model.geometry import Tile
from layoutkit.model.layout import Entity, Layout, Side, Wire
from layoutkit.model.routing import Heading, Placed
from layoutkit.model.value import Value

Status = Literal["optimal", "feasible", "infeasible", "timed_out"]


class Route(Value):
    """One net's pieces: each branch of a belt in the order of travel, and each tunnel's ends together."""

    net: str
    item: str
    cost: float
    entities: tuple[Placed, ...]


class SideEffect(Value):
    """What a route does to something that was there before, on the tile `x`, `y`."""

    kind: Literal["extend", "side-load", "curve", "tap", "connect", "wire", "clear", "needs-pump", "needs-power"]
    net: str
    x: int
    y: int
    message: str


class Step(Value):
    """Clear a tile, remove the entity on it, or place one piece there."""

    action: Literal["clear", "remove", "place"]
    x: int
    y: int
    name: str | None = None
    direction: Heading | None = None
    tunnel: Literal["input", "output"] | None = None
    output_priority: Side | None = None


class RoutingResult(Value):
    """`timed_out` has routes only for the nets that were done. The rest may yet have some."""

    status: Status
    message: str
    cost: float | None = None
    lower_bound: float | None = None  # proven, where the search got that far
    clashing: tuple[str, ...] = ()  # the nets that rule each other out, or that were still stuck at the end
    routes: tuple[Route, ...] = ()  # in the order of the problem's nets
    unrouted: tuple[str, ...] = ()  # of a result that is timed out
    removed: tuple[Placed, ...] = ()  # the standing belts that splitters replace
    wires: tuple[tuple[Tile, Tile], ...] = ()  # between poles, new or standing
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
        """A pole that is built wires itself to standing ones, so only the wires between new poles are here."""
        entities = self.entities
        places = {(entity.x, entity.y): place for place, entity in enumerate(entities)} if self.wires else {}
        wires = tuple(Wire(places[a], places[b]) for a, b in self.wires if a in places and b in places)
        return Layout(entities, wires, label="Routes")

    @property
    def factory(self) -> Factory:
        """As a builder takes a plan: with what it replaces, the poles that it joins and what it still needs."""
        new = {(entity.x, entity.y) for entity in self.entities}
        wires = tuple((b, a) if b in new else (a, b) for a, b in self.wires if not new.issuperset((a, b)))
        needs = tuple(effect.message for effect in self.side_effects if effect.kind in ("needs-pump", "needs-power"))
        base = BaseReport(wires=wires, notes=needs)
        return Factory(game=self.game, blueprint=self.blueprint or "", pinned=True, removed=self.removed, base=base)

    @computed_field  # type: ignore[prop-decorator]
    @cached_property
    def blueprint(self) -> str | None:
        """The new pieces alone, at their map positions. Made on first use, as the exporter is slow to load."""
        from layoutkit.blueprint.write import write_blueprint

        return write_blueprint(self.layout, load_game(self.game)) if self.entities else None

    @computed_field  # type: ignore[prop-decorator]
    @property
    def bill(self) -> dict[str, int]:
        return dict(Counter(entity.name for entity in self.entities))

    @computed_field  # type: ignore[prop-decorator]
    @property
    def steps(self) -> tuple[Step, ...]:
        """A walk along each route in turn, which clears each tile just before building on it."""
        cleared: set[Tile] = {(effect.x, effect.y) for effect in self.side_effects if effect.kind == "clear"}
        removed, steps = {(e.x, e.y): e.name for e in self.removed}, []
        for e in self.entities:
            steps += [Step(action="clear", x=x, y=y) for x, y in e.tiles() if (x, y) in cleared]
            steps += [Step(action="remove", x=x, y=y, name=removed[x, y]) for x, y in e.tiles() if (x, y) in removed]
            steps.append(
                Step(
                    action="place",
                    x=e.x,
                    y=e.y,
                    name=e.name,
                    direction=e.direction,
                    tunnel=e.tunnel,
                    output_priority=e.output_priority,
                )
            )
        return tuple(steps)

    def __str__(self) -> str:
        lines = [f"{self.status}: {self.message}"]
        lines += [f"  {route.net}: {len(route.entities)} pieces, cost {route.cost:g}" for route in self.routes]
        if self.entities:
            lines.append("Bill: " + ", ".join(f"{count} {name}" for name, count in self.bill.items()))
        return "\n".join(lines + [effect.message for effect in self.side_effects])
