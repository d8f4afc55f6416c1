"""Where a factory draws on the base and adds to it. Each way to draw is tried in the simulator before any design."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import islice

from layoutkit.model.errors import InputError, NoSolutionError, NotResearchedError
from layoutkit.model.factory import Draft, Port
from layoutkit.model.geometry import Tile
from layoutkit.model.layout import Layout, merged
from layoutkit.model.quantity import figure
from layoutkit.model.routing import TAP_REACH
from layoutkit.plan.base import BaseTrial, OverloadError
from layoutkit.route.standing import Standing
from layoutkit.route.taps import splitter_places
from layoutkit.rules.catalogue import Catalogue
from layoutkit.rules.geometry import part
from layoutkit.site.base import pipe_outlets
from layoutkit.site.ground import Ground
from layoutkit.site.transport import steps_between, with_priority
from layoutkit.spec import FactorySpec, Pin

_MOST_TRIED = 12  # ways for one item
_ENOUGH = 0.99  # of the need

_Way = tuple[Pin, Draft]
"""A pin, and the least that must be built to draw through it."""


class Taps:
    def __init__(self, spec: FactorySpec, standing: Standing, trial: BaseTrial) -> None:
        assert spec.site
        self._spec, self._standing, self._trial, self._game = spec, standing, trial, spec.game
        self._ground = Ground(spec.site, spec.game, standing.at)
        self._stubs = Draft(Layout(()))  # of the ways that are chosen so far
        self._taken = {pin.tile for pin in spec.frame.pins}
        self._locked: set[str] = set()  # the splitters that a tap lacked

    def pins(self, lines: Mapping[str, Sequence[Sequence[Tile]]]) -> tuple[Pin, ...]:
        """The spec's pins as they meet the base, and then one for each item that has `lines` to choose from."""
        given = self._spec.frame.pins
        counts = Counter(pin.item for pin in given if not pin.leaves)
        pins = [self._resolved(pin, counts[pin.item]) if pin.joins else pin for pin in given]
        for item, own in lines.items():
            pins.append(self._first_that_serves(item, self._ways_from(item, own), 1, f"The base's {item}"))
        return tuple(pins)

    def _resolved(self, pin: Pin, count: int) -> Pin:
        assert pin.joins
        there, lanes = self._standing.at[pin.joins], self._trial.base.carried(pin.joins)
        fluid, others = self._game.items[pin.item].fluid, [lane - {pin.item} for lane in lanes]
        if there.name not in (self._game.pipes if fluid else self._game.belts):
            kind = "pipe" if fluid else "belt"
            raise InputError(f"{pin} lies on a standing {there.name}. Move it onto a {kind}, or onto free ground.")
        if all(others) if pin.leaves else any(others):
            raise InputError(
                f"{pin} meets a line that carries {', '.join(sorted(set[str]().union(*others)))}, and the two would "
                f"jam. Choose a line of {pin.item} alone."
            )
        if pin.leaves and fluid and pin.is_on_base:
            for outlet, side in pipe_outlets(self._standing, pin.tile, self._is_open):
                return replace(pin, tile=outlet, heading=side.opposite)
            raise InputError(f"{pin} lies on a pipe that has no free side. Choose another piece of that pipeline.")
        if pin.leaves:
            return replace(pin, lane="right" if others[0] else "left" if others[-1] else None)
        if not any(lanes):
            raise InputError(
                f"{pin} meets a line that the machines behind it leave empty. Choose another, or feed them."
            )
        ways = self._ways_at(pin.item, pin.tile, TAP_REACH) if pin.is_on_base else iter([self._beside(pin)])
        return self._first_that_serves(pin.item, ways, count, f"The line of {pin.item} on {list(pin.joins)}")

    def _first_that_serves(self, item: str, ways: Iterator[_Way], count: int, subject: str) -> Pin:
        ratios = self._spec.ratios
        need = float(ratios.inputs[item]) / count
        # Machines come whole, so a factory whose outputs are free takes more than its ratios say.
        peak = need * min((float(step.whole_count / step.count) for step in ratios.machines.values()), default=1)
        setbacks = []
        for pin, stub in islice(ways, _MOST_TRIED):
            outlets = tuple(port.model_copy(update={"per_minute": peak}) for port in stub.outputs)
            layout, inputs = merged([self._stubs.layout, stub.layout]), (*self._stubs.inputs, *stub.inputs)
            stubs = Draft(layout, inputs, (*self._stubs.outputs, *outlets))
            outcome = self._trial.run(stubs, held=stubs.outputs)
            got = outcome.simulation.outputs[-1].per_minute or 0
            harm = self._trial.harm(outcome)
            if got >= _ENOUGH * need and not harm:
                self._stubs = stubs
                self._taken.update(tile for entity in stub.layout.entities for tile in entity.tiles())
                return pin
            setbacks.append((got, harm if got >= _ENOUGH * need else f"a branch gets {figure(got)} in the simulator"))
        raise self._refusal(subject, need, max(setbacks)[1] if setbacks else None)

    def _refusal(self, subject: str, need: float, setback: str | None) -> NoSolutionError | InputError:
        if self._locked:
            return NotResearchedError(
                f"{subject} can be tapped only with a {min(self._locked)}, which is neither researched nor in the "
                "inventory. Research that, or pin the free end of a belt.",
                tuple(self._locked),
            )
        if setback is None:
            return InputError(
                f"{subject} has no room for a branch. A belt needs a straight piece with two free tiles in a row "
                "beside it, and a pipe a free side. Clear some ground, or pin another line."
            )
        even = "" if self._spec.catalogue.filters else " Without `filters`, a splitter gives half of a moving belt."
        return OverloadError(
            f"{subject} cannot spare {figure(need)} a minute: {setback}.{even} Make more of it, or lower the rate."
        )

    def _ways_from(self, item: str, lines: Sequence[Sequence[Tile]]) -> Iterator[_Way]:
        """A stretch is tapped on its roomiest tile.

        An end behind inserters gets only what they leave, which the next tap would take. It is for want of splitters.
        """
        ends = [tile for tiles in lines for tile in tiles if self._is_end(tile)]
        unused = {(port.x, port.y) for port in self._trial.base.factory.outputs}
        for tiles in lines:
            roomiest = sorted(tiles, key=self._room, reverse=True)
            yield from (way for end in ends if end in unused and end in tiles for way in self._extension(item, end))
            yield from next(filter(None, (list(self._branches(item, tile, 0)) for tile in roomiest)), ())
        yield from (way for end in ends if self._locked and end not in unused for way in self._extension(item, end))

    def _ways_at(self, item: str, tile: Tile, reach: int) -> Iterator[_Way]:
        yield from self._extension(item, tile) if self._is_end(tile) else ()
        yield from self._branches(item, tile, reach)

    def _extension(self, item: str, tile: Tile) -> Iterator[_Way]:
        heading = self._standing.belts[tile].direction
        if all(self._is_open(heading.ahead(tile, steps)) for steps in (1, 2)):
            yield self._beside(Pin(item, heading.ahead(tile), heading, False, tile))

    def _branches(self, item: str, tile: Tile, reach: int) -> Iterator[_Way]:
        standing, catalogue = self._standing, self._spec.catalogue
        if self._game.items[item].fluid:
            for outlet, side in islice(pipe_outlets(standing, tile, self._is_open), 1):
                yield self._beside(Pin(item, outlet, side, False, tile))
            return
        places = splitter_places(standing, tile, self._taken - {tile}, self._is_clear)
        near = sorted((steps_between(tile, own), own, half) for own, half in places)
        if not near or near[0][0] > reach:
            return
        _, own, half = near[0]
        heading, belt = standing.belts[own].direction, self._game.belts[standing.belts[own].name]
        if not catalogue.has((kind := Catalogue(self._game, belt.name).splitter(belt)).name):
            self._locked.add(kind.name)
            return
        x, y = heading.ahead(half)
        for first in (None, "branch", "line") if catalogue.filters else (None,):
            pin = Pin(item, own, heading, False, own, first=first)
            splitter = with_priority(part(kind, min(own, half), heading), own, pin.first)
            yield pin, Draft(Layout((splitter, part(belt, (x, y), heading))), outputs=(Port(item=item, x=x, y=y),))

    def _beside(self, pin: Pin) -> _Way:
        belt = None if self._game.items[pin.item].fluid else self._spec.catalogue.belts[-1]
        port = Port(item=pin.item, x=pin.tile[0], y=pin.tile[1])
        piece = self._spec.catalogue.piece(belt, pin.tile, pin.heading, pin.item)
        return pin, Draft(Layout((piece,)), (port.model_copy(update={"joins": pin.joins}),), (port,))

    def _is_end(self, tile: Tile) -> bool:
        belt = self._standing.belts.get(tile)
        return (
            belt is not None
            and belt.tunnel != "input"
            and len(self._standing.feeders.get(belt.direction.ahead(tile), ())) == 1
        )

    def _room(self, tile: Tile) -> int:
        return sum(self._is_open((tile[0] + dx, tile[1] + dy)) for dx in range(-2, 3) for dy in range(-2, 3))

    def _is_open(self, tile: Tile) -> bool:
        used = tile in self._standing.at or tile in self._standing.working or tile in self._taken
        return not used and self._ground.is_buildable(self._ground.in_arrays(tile))

    def _is_clear(self, tile: Tile) -> bool:
        return self._is_open(tile) and tile not in self._standing.openings
