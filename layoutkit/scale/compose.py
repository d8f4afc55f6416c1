"""Puts the copies of designed parts together as one factory.

They stand in one stack, between strips that join their ports. Where the height is limited they stand on shelves, each
under a bus.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

from layoutkit.game.spoiling import hatching
from layoutkit.model.control import Control
from layoutkit.model.errors import NoSolutionError
from layoutkit.model.factory import Draft, joined
from layoutkit.model.geometry import Direction
from layoutkit.rules.geometry import at_origin
from layoutkit.scale.arrange import arrange
from layoutkit.scale.cells import CROSSING, cell_of
from layoutkit.scale.fittings import fitted
from layoutkit.scale.headers import with_headers
from layoutkit.scale.shelf import draw_bus
from layoutkit.scale.sides import quarter_turns, to_east_edge, to_sides
from layoutkit.scale.split import Part, likely_tiles
from layoutkit.scale.trunks import LOADINGS
from layoutkit.spec import FactorySpec, Frame

_ROOM_FOR_THE_BUS = (14, 20)  # beside a part, and above it
_SMALLEST_PART_SIDE = 12
_HEADERS_LEAST_WIDTH = 14
_LEAST_WORK_SHARE = 0.35
_PART_ASPECT = 1.8  # of the largest in a stack; wide parts need less of the strips


@dataclass(frozen=True, slots=True)
class Composer:
    """Says what to design for each part, and then composes the designs."""

    spec: FactorySpec
    parts: Sequence[Part]
    on_shelves: bool

    @property
    def cautions(self) -> range:
        """A higher caution loads shared belts less.

        While a shared belt fills, the last part on it gets little. Where that part has eggs, they would hatch.
        """
        if not (self.on_shelves or self._has_headers):
            return range(1)
        has_eggs = hatching(self.spec.game, self.spec.ratios.perishables)
        return range(len(LOADINGS) - 1 if has_eggs else 0, len(LOADINGS))

    @property
    def _has_headers(self) -> bool:
        """Mines bring a belt of their own to each port."""
        return not (self.spec.frame.premixed or self.spec.frame.own_belts)

    def specs(self) -> list[FactorySpec]:
        room = _ROOM_FOR_THE_BUS if self.on_shelves else (0, 0)
        width, height = (
            None if math.isinf(limit) else max(_SMALLEST_PART_SIDE, int(limit) - margin)
            for limit, margin in zip(_limits(self.spec.frame), room, strict=True)
        )
        sides = (Direction.NORTH, Direction.NORTH) if self.on_shelves else (Direction.WEST, Direction.EAST)
        frame = Frame(sides, width, height, own_belts=self.spec.frame.own_belts, piles=False)
        if not self.on_shelves and len(self.parts) > 1:
            tiles = max(likely_tiles(part.spec.ratios) for part in self.parts)
            frame = replace(frame, stack_width=round(min(math.sqrt(_PART_ASPECT * tiles), width or math.inf)))
        search = replace(self.spec.search, work_share=max(1 / len(self.parts), _LEAST_WORK_SHARE))
        return [replace(part.spec, frame=frame, search=search) for part in self.parts]

    def compose(self, drafts: Sequence[Draft], control: Control, caution: int = 0) -> Draft:
        """One powered factory at (0, 0), from the designs for `specs()`."""
        catalogue, frame = self.spec.catalogue, self.spec.frame
        if len(self.spec.production.targets) == 1:
            # What one part takes beyond its share becomes the same product.
            drafts = [replace(draft, peaks=()) for draft in drafts]
        copies, links = self._shelved(drafts, caution) if self.on_shelves else self._stacked(drafts)
        options = [at_origin(joined([*copies, *links]))]
        if self._has_headers and (load := LOADINGS[caution].at_ports):
            options.insert(0, at_origin(with_headers(self.spec, options[0], load, control)))
        for option in options:
            draft = to_sides(catalogue, frame, option)
            width, height = draft.layout.size
            if width <= (frame.max_width or width) and height <= (frame.max_height or height):
                break
        else:
            raise _too_large(f"They take {width} x {height} tiles")
        return fitted(catalogue, draft, sum(len(copy.layout.entities) for copy in copies), markers=self.spec.markers)

    def _shelved(self, drafts: Sequence[Draft], caution: int) -> tuple[list[Draft], list[Draft]]:
        """The copies of the parts, and the buses."""
        cells = [cell_of(self.spec.catalogue, draft, number) for number, draft in enumerate(drafts)]
        gap, copies = self._gap(drafts), [part.copies for part in self.parts]
        (most_width, most_height), beside = _limits(self.spec.frame), self._header_width()
        for limit in dict.fromkeys((max(most_width - beside, 1), most_width)):
            if shelves := arrange(self.spec.catalogue, cells, copies, gap, LOADINGS[caution], (limit, most_height)):
                break
        if shelves is None:
            area = sum(cell.width * cell.height * count for cell, count in zip(cells, copies, strict=True))
            raise _too_large(f"They take {area:,} tiles without their bus")
        width, y, pieces, buses = max(shelf.width for shelf in shelves), 0, [], []
        for shelf in shelves:
            y += shelf.bus_height
            pieces += [cell.draft.shifted(x, y) for x, cell in shelf.cells]
            buses.append(draw_bus(self.spec.catalogue, shelf, width).shifted(0, y))
            y += shelf.height - shelf.bus_height + gap
        return pieces, buses

    def _stacked(self, drafts: Sequence[Draft]) -> tuple[list[Draft], list[Draft]]:
        right, gap = max(draft.layout.size[0] for draft in drafts) - 1, self._gap(drafts)
        y, pieces = 0, []
        for draft, part in zip(drafts, self.parts, strict=True):
            widened = to_east_edge(self.spec.catalogue, draft, right)
            for _ in range(part.copies):
                pieces.append(widened.shifted(0, y))
                y += draft.layout.size[1] + gap
        return pieces, []

    def _header_width(self) -> int:
        """Of both strips, at a guess."""
        ratios, belt = self.spec.ratios, 2 * self.spec.catalogue.belts[-1].lane_per_minute
        rates = [*ratios.inputs.items(), *ratios.targets.items(), *ratios.surplus.items()]
        ports = sum(1 if self.spec.game.items[item].fluid else math.ceil(rate / belt) for item, rate in rates)
        return (_HEADERS_LEAST_WIDTH + ports) * self._has_headers

    def _gap(self, drafts: Sequence[Draft]) -> int:
        """Belts and pipes at the edges must not meet, and no beacon may reach a machine that was not sized for it."""
        beacons = self.spec.catalogue.game.beacons
        names = {entity.name for draft in drafts for entity in draft.layout.entities} & beacons.keys()
        return max((math.ceil(beacons[name].supply_distance) for name in names), default=1)


def composer_for(spec: FactorySpec, parts: Sequence[Part]) -> Composer:
    # Heat pipes would not get to the inner belts of a bus.
    can_cross = spec.catalogue.belt_reach >= CROSSING and not spec.ratios.heating
    return Composer(spec, parts, can_cross and _limits(spec.frame)[1] < math.inf)


def _limits(frame: Frame) -> tuple[float, float]:
    """On width and height, before the factory is turned."""
    width, height = frame.max_width or math.inf, frame.max_height or math.inf
    return (height, width) if quarter_turns(frame) % 2 else (width, height)


def _too_large(size: str) -> NoSolutionError:
    return NoSolutionError(f"The parts do not fit within `max_width` and `max_height`. {size}. Raise the limits.")
