"""Puts the copies of designed parts together as one factory.

Parts stand on shelves, each under a bus that joins their ports into full belts. Where their ports are nearly full belts
already, or the builder has no tunnels, they stand in a stack and keep their own ports.
"""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from layoutkit.game.entities import at_origin
from layoutkit.game.pack import Game
from layoutkit.model.errors import NoSolutionError
from layoutkit.model.factory import Draft
from layoutkit.model.layout import merged
from layoutkit.model.request import Request
from layoutkit.scale.arrange import arrange
from layoutkit.scale.cells import cell_of
from layoutkit.scale.fittings import fitted
from layoutkit.scale.kit import Kit
from layoutkit.scale.shelf import draw_bus
from layoutkit.scale.sides import quarter_turns, to_east_edge, to_sides
from layoutkit.scale.split import Part
from layoutkit.scale.trunks import LOADINGS

_WORTH_JOINING = 1.4  # ports before, for each port after
_BELT_LOAD = 0.9
_ROOM_FOR_THE_BUS = (14, 20)  # beside a part, and above it
_SMALLEST_PART_SIDE = 12


@dataclass(frozen=True, slots=True)
class Composer:
    """Says what to design for each part, and then composes the designs."""

    kit: Kit
    parts: Sequence[Part]
    on_shelves: bool

    @property
    def cautions(self) -> range:
        """A higher caution loads shared belts less."""
        return range(len(LOADINGS) if self.on_shelves else 1)

    def requests(self) -> list[Request]:
        """Each is to be designed with one item to an input belt, and without markers."""
        room = _ROOM_FOR_THE_BUS if self.on_shelves else (0, 0)
        width, height = (
            None if math.isinf(limit) else max(_SMALLEST_PART_SIDE, int(limit) - margin)
            for limit, margin in zip(_limits(self.kit), room, strict=True)
        )
        ports = "north-north" if self.on_shelves else "west-east"
        return [part.request.changed(ports=ports, max_width=width, max_height=height) for part in self.parts]

    def compose(self, drafts: Sequence[Draft], caution: int = 0, *, markers: bool = True) -> Draft:
        """One powered factory at (0, 0), from the designs for `requests()`."""
        draft = self._shelved(drafts, caution) if self.on_shelves else self._stacked(drafts)
        draft = to_sides(self.kit, at_origin(draft))
        width, height = draft.layout.size
        if width > (self.kit.request.max_width or width) or height > (self.kit.request.max_height or height):
            raise _too_large(f"They take {width} x {height} tiles")
        return fitted(self.kit, draft, markers=markers)

    def _shelved(self, drafts: Sequence[Draft], caution: int) -> Draft:
        cells = [cell_of(self.kit, draft, number) for number, draft in enumerate(drafts)]
        gap, copies = self._gap(drafts), [part.copies for part in self.parts]
        shelves = arrange(self.kit, cells, copies, gap, LOADINGS[caution], _limits(self.kit))
        if shelves is None:
            area = sum(cell.width * cell.height * count for cell, count in zip(cells, copies, strict=True))
            raise _too_large(f"They take {area:,} tiles without their bus")
        width, y, pieces = max(shelf.width for shelf in shelves), 0, []
        for shelf in shelves:
            y += shelf.bus_height
            pieces += [cell.draft.shifted(x, y) for x, cell in shelf.cells]
            pieces.append(draw_bus(self.kit, shelf, width).shifted(0, y))
            y += shelf.height - shelf.bus_height + gap
        return _joined(pieces)

    def _stacked(self, drafts: Sequence[Draft]) -> Draft:
        right, gap = max(draft.layout.size[0] for draft in drafts) - 1, self._gap(drafts)
        y, pieces = 0, []
        for draft, part in zip(drafts, self.parts, strict=True):
            widened = to_east_edge(self.kit, draft, right)
            for _ in range(part.copies):
                pieces.append(widened.shifted(0, y))
                y += draft.layout.size[1] + gap
        return _joined(pieces)

    def _gap(self, drafts: Sequence[Draft]) -> int:
        """Belts and pipes at the edges must not meet, and no beacon may reach a machine that was not sized for it."""
        beacons = self.kit.game.beacons
        names = {entity.name for draft in drafts for entity in draft.layout.entities} & beacons.keys()
        return max((math.ceil(beacons[name].supply_distance) for name in names), default=1)


def composer_for(game: Game, request: Request, parts: Sequence[Part]) -> Composer:
    kit = Kit(game, request)
    return Composer(kit, parts, kit.can_cross and (_limits(kit)[1] < math.inf or _worth_joining(kit, parts)))


def _worth_joining(kit: Kit, parts: Sequence[Part]) -> bool:
    lane = _BELT_LOAD * kit.belts[-1].lane_per_minute
    before = 0
    after: dict[str, float] = defaultdict(float)
    for part in parts:
        outputs = part.ratios.targets | part.ratios.surplus
        for rates, lanes in ((part.ratios.inputs, 2), (outputs, 1)):
            for item, rate in rates.items():
                ports = 1 if kit.game.items[item].fluid else math.ceil(rate / (2 * lane))
                before += ports * part.copies
                # A joined belt takes only as many whole ports as fit on it.
                share = 0 if kit.game.items[item].fluid else 1 / max(1, lanes * lane * ports // rate)
                after[item] += share * ports * part.copies
    return before >= _WORTH_JOINING * sum(max(1, math.ceil(belts)) for belts in after.values())


def _limits(kit: Kit) -> tuple[float, float]:
    """On width and height, before the factory is turned."""
    width, height = kit.request.max_width or math.inf, kit.request.max_height or math.inf
    return (height, width) if quarter_turns(kit) % 2 else (width, height)


def _joined(pieces: Sequence[Draft]) -> Draft:
    return Draft(
        merged(piece.layout for piece in pieces),
        inputs=tuple(port for piece in pieces for port in piece.inputs),
        outputs=tuple(port for piece in pieces for port in piece.outputs),
        starter=tuple(charge for piece in pieces for charge in piece.starter),
    )


def _too_large(size: str) -> NoSolutionError:
    return NoSolutionError(f"The parts do not fit within `max_width` and `max_height`. {size}. Raise the limits.")
