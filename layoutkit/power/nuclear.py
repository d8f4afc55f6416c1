"""A nuclear plant. Each reactor of two rows heats one lane of heat exchangers, which runs straight away from it.

Two belts pass between the reactors and their lanes, and dive under each heat pipe: one with fuel, one with what is
left of it. At the lanes' far ends lie a header for water and one for steam, and the turbines stand to the east.
"""

import math
from collections.abc import Iterable, Iterator, Sequence

from layoutkit.model.errors import InfeasibleError, InputError
from layoutkit.model.factory import Charge, Draft, Port
from layoutkit.model.geometry import Direction, Tile
from layoutkit.model.layout import Entity, Layout
from layoutkit.model.ratios import BOILING, GENERATING, HEATING
from layoutkit.power.rows import engine_column, flipped, shared_out, water_of
from layoutkit.rules.fuelling import fuel_inserter
from layoutkit.rules.geometry import fluid_openings, heat_openings, inserter_reach, part
from layoutkit.rules.heat import seconds_to_warm
from layoutkit.spec import FactorySpec

NORTH, EAST, SOUTH, WEST = Direction
_WEST_EDGE = -3  # leaves room for the inlet, the splitter and the belt round the corner
_UNDER = 2  # the span of a tunnel under one tile
_BETWEEN_GAPS = 2  # rows of turbines


def nuclear_plants(spec: FactorySpec) -> Iterator[Draft]:
    """The one plant, without poles."""
    yield _Plant(spec).draft()


class _Plant:
    """The northern row of reactors ends at y = -1, and the southern half is its mirror image."""

    def __init__(self, spec: FactorySpec) -> None:
        self._spec, self._catalogue = spec, spec.catalogue
        game, steps = spec.game, spec.ratios.machines
        self._reactor, self._exchanger = game.reactors[steps[HEATING].machine], game.boilers[steps[BOILING].machine]
        self._turbine = game.generators[steps[GENERATING].machine]
        ((self._fuel, self._burnt),) = steps[HEATING].fuel.items()
        self._spent = next(iter(steps[HEATING].products), None)
        self._water, self._steam = water_of(self._exchanger), next(iter(steps[BOILING].products))
        self._belt, self._halves = spec.catalogue.belts[0], min(2, steps[HEATING].whole_count)
        lanes = shared_out(steps[BOILING].whole_count, steps[HEATING].whole_count)
        self._lanes = [lanes[half :: self._halves] for half in range(self._halves)]
        self._turbines = shared_out(steps[GENERATING].whole_count, self._halves)

        size = self._reactor.width
        self._spine_x = size * len(self._lanes[0])
        self._inserter_y, self._fuel_y, self._spent_y = (-size - step for step in (1, 2, 3))
        self._lane_end = self._spent_y - 1 - max(lanes) * self._exchanger.width  # the first row past the exchangers
        ports = sorted(
            tile for tile, side in heat_openings(part(self._reactor, (0, 0)), self._reactor) if side == NORTH
        )
        self._heat_x = ports[len(ports) // 2][0]
        self._require_means()

    def _require_means(self) -> None:
        extent = self._spec.game.pipeline_extent
        if self._spine_x + 1 + self._turbine.height * math.ceil(self._turbines[0] / len(self._turbine_rows())) > extent:
            raise InputError(
                f"The steam of one such plant would span more than {extent} tiles, and stop. "
                "Plan a share of the power, and build that several times."
            )
        if self._halves > 1 and self._spine_x > self._reactor.width and self._catalogue.belt_reach < _UNDER:
            raise InfeasibleError("The belts of a nuclear plant pass under its heat pipes. Raise `max_tunnel` to 2.")

    def draft(self) -> Draft:
        game, halves = self._spec.game, [list(self._half(half)) for half in range(self._halves)]
        entities = [*halves[0], *(entity for half in halves[1:] for entity in flipped(game, half, -1))]
        east = max(self._spine_x + 2, *(entity.bounds[2] for entity in entities))
        fuel_y, spent_y = (-1, -1) if self._halves > 1 else (self._fuel_y, self._spent_y)
        if self._halves > 1:
            entities.append(part(self._catalogue.splitter(self._belt), (_WEST_EDGE + 1, -1), EAST, self._fuel))
            entities += self._belts([(_WEST_EDGE, -1)], EAST, self._fuel)
            # Both belts of spent fuel side-load the one that leaves.
            entities += self._belts([(self._spine_x + 1, 0)], NORTH, self._spent)
        else:
            entities += self._belts(((x, fuel_y) for x in range(_WEST_EDGE, 0)), EAST, self._fuel)
        entities += self._belts(((x, spent_y) for x in range(self._spine_x + 1, east + 1)), EAST, self._spent)

        ratios, header = self._spec.ratios, self._lane_end - _UNDER - 1
        inputs = [Port(item=self._fuel, x=_WEST_EDGE, y=fuel_y, per_minute=float(ratios.inputs[self._fuel]))]
        for y, lanes in zip((header, -1 - header), self._lanes, strict=False):
            water = ratios.inputs[self._water] * sum(lanes) / ratios.machines[BOILING].whole_count
            inputs.append(Port(item=self._water, x=_WEST_EDGE, y=y, per_minute=float(water)))
        outputs = (Port(item=item, x=east, y=spent_y, per_minute=float(rate)) for item, rate in ratios.surplus.items())
        return Draft(Layout(tuple(entities)), tuple(inputs), tuple(outputs), tuple(self._starter(entities)))

    def _half(self, half: int) -> Iterator[Entity]:
        size, lanes = self._reactor.width, self._lanes[half]
        for number, exchangers in enumerate(lanes):
            yield from self._fuelled_reactor(number * size, first=number == 0, last=number + 1 == len(lanes))
            yield from self._lane(number * size + self._heat_x, exchangers)
        yield from self._pipes(
            ((x, self._lane_end - _UNDER - 1) for x in range(_WEST_EDGE, self._spine_x - 1)), self._water
        )
        yield from self._pipes(((x, self._lane_end - 1) for x in range(size, self._spine_x + 1)), self._steam)
        rows = self._turbine_rows()
        for y, count in zip(rows, shared_out(self._turbines[half], len(rows)), strict=True):
            yield from engine_column(self._turbine, (self._spine_x + 1, y), EAST, count)
        yield from self._belts([(self._spine_x, self._spent_y)], EAST, self._spent)
        if self._halves > 1:
            yield from self._belts([(-1, self._fuel_y)], EAST, self._fuel)
            yield from self._belts(((-1, y) for y in range(self._fuel_y + 1, 0)), NORTH, self._fuel)
            yield from self._belts(((self._spine_x + 1, y) for y in range(self._spent_y, -1)), SOUTH, self._spent)
            # One pipe joins the steam of both halves, so that the turbines need be whole only in sum.
            yield from self._catalogue.run(None, (self._spine_x, self._spent_y - 1), SOUTH, (self._steam,), _UNDER)
            yield from self._pipes(((self._spine_x, y) for y in range(self._inserter_y, 0)), self._steam)

    def _turbine_rows(self) -> list[int]:
        """The middle line of each, from the header inwards, as far as the last lane's steam pipe runs."""
        width, rows = self._turbine.width, list[int]()
        while (y := self._lane_end - 1 + len(rows) * width + (len(rows) + 1) // _BETWEEN_GAPS) < self._spent_y - 1:
            rows.append(y)
        return rows

    def _fuelled_reactor(self, left: int, *, first: bool, last: bool) -> Iterator[Entity]:
        """Fuel goes in at its west corner, and out at its east one."""
        size, heat_x = self._reactor.width, left + self._heat_x
        yield part(self._reactor, (left, -size))
        inserter = fuel_inserter(self._catalogue, self._reactor, self._fuel, float(self._burnt), self._belt)
        yield part(inserter, (left, self._inserter_y), NORTH)
        passing = range(left, left + size)
        yield from self._belt_under(passing[:1] if last else passing, heat_x, self._fuel_y, self._fuel)
        if self._spent:
            kinds = (self._spec.game.inserters[name] for name in self._catalogue.inserters)
            long = next((k for k in kinds if inserter_reach(k) == 2 and k.energy.source == "electric"), None)
            if long is None:
                raise InfeasibleError("Spent fuel is lifted over a belt. Add a long-handed one to `inserters`.")
            yield part(long, (passing[-1], self._inserter_y), SOUTH)
            yield from self._belt_under(passing[-1:] if first else passing, heat_x, self._spent_y, self._spent)

    def _belt_under(self, columns: Sequence[int], heat_x: int, y: int, item: str) -> Iterator[Entity]:
        if heat_x in columns:
            yield from self._catalogue.run(self._belt, (heat_x - 1, y), EAST, (item,), _UNDER)
        yield from self._belts(((x, y) for x in columns if abs(x - heat_x) > 1), EAST, item)

    def _lane(self, heat_x: int, count: int) -> Iterator[Entity]:
        """A heat pipe, the exchangers to its east, and their steam beyond. Water passes through them."""
        kind, end = self._exchanger, self._lane_end
        row = [part(kind, (heat_x + 1, self._spent_y - kind.width * n), EAST) for n in range(1, count + 1)]
        water_x, water_y = min(
            (opening.outside for opening in fluid_openings(row[-1], kind, "input")), key=lambda t: t[1]
        )
        steam_x, steam_y = next(fluid_openings(row[0], kind, "output")).outside
        (_, last_y), _ = next(heat_openings(row[-1], kind))
        yield from row
        yield from (part(self._catalogue.heat_pipe, (heat_x, y)) for y in range(last_y, self._inserter_y + 1))
        yield from self._pipes(((steam_x, y) for y in range(end, steam_y + 1)), self._steam)
        yield from self._pipes(((water_x, y) for y in range(end + 1, water_y + 1)), self._water)
        yield from self._catalogue.run(None, (water_x, end), NORTH, (self._water,), _UNDER)

    def _belts(self, tiles: Iterable[Tile], heading: Direction, item: str | None) -> list[Entity]:
        return [part(self._belt, tile, heading, item) for tile in tiles] if item else []

    def _pipes(self, tiles: Iterable[Tile], fluid: str) -> list[Entity]:
        return [part(self._catalogue.pipe, tile, carries=fluid) for tile in tiles]

    def _starter(self, entities: Sequence[Entity]) -> Iterator[Charge]:
        """The inserters have no power until the exchangers boil, so the reactors must hold fuel for that long."""
        assert self._exchanger.heat
        watts = float(sum(self._spec.ratios.targets.values()))
        seconds = seconds_to_warm(self._spec.game, entities, self._exchanger.heat.working_temperature, watts)
        amount = min(math.ceil(seconds * self._burnt / 60) + 1, self._spec.game.items[self._fuel].stack_size)
        reactors = (entity for entity in entities if entity.name == self._reactor.name)
        return (Charge(item=self._fuel, amount=amount, x=reactor.x, y=reactor.y) for reactor in reactors)
