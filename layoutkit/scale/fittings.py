"""What goes into the holes of a composed factory: markers at its ports, and the poles that make one network."""

import heapq
import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

import networkx as nx
import numpy as np

from layoutkit.blueprint.marker import port_marker
from layoutkit.game.entities import part
from layoutkit.model.errors import NoSolutionError
from layoutkit.model.factory import Draft
from layoutkit.model.geometry import Tile
from layoutkit.model.layout import Entity, Wire
from layoutkit.scale.kit import Kit

_MARKER_RANGE = 8
_GOALS = 30  # the nearest poles of the network, any of which a new line of poles may reach
_MOST_STEPS = 2000


def fitted(kit: Kit, draft: Draft, *, markers: bool) -> Draft:
    """The draft, whose corner is at (0, 0), with its markers and with power for its pumps, wired as one."""
    work = _Fitter(kit, draft)
    if markers:
        work.mark_ports()
    work.power_pumps()
    work.join_networks()
    return replace(draft, layout=replace(draft.layout, entities=tuple(work.entities), wires=tuple(work.wires)))


class _Fitter:
    def __init__(self, kit: Kit, draft: Draft) -> None:
        self.kit, self.draft = kit, draft
        self.entities, self.wires = list(draft.layout.entities), list(draft.layout.wires)
        self.width, self.height = draft.layout.size
        self.taken = np.zeros((self.width, self.height), bool)
        for e in self.entities:
            self.taken[e.x : e.x + e.width, e.y : e.y + e.height] = True

    def mark_ports(self) -> None:
        for port in (*self.draft.inputs, *self.draft.outputs):
            along = 0 if port.x in (0, self.width - 1) else 1

            def distance(offset: Tile, along: int = along) -> float:
                # Further aside than one tile, a marker would seem to belong to another belt.
                return abs(offset[along]) + 1.5 * offset[1 - along] ** 2

            if spot := self._nearest((port.x, port.y), _MARKER_RANGE, distance):
                self._add(port_marker(self.kit.game, port, spot))

    def power_pumps(self) -> None:
        """The parts' own pumps have poles already, and only they have conditions."""
        reach = math.ceil(self.kit.pole.supply_distance - 0.5)
        for pump in [e for e in self.entities if e.name == self.kit.pump.name and not e.condition]:
            spot = self._nearest((pump.x, pump.y), reach, lambda offset: math.hypot(*offset))
            if spot:
                self._add(part(self.kit.pole, spot))

    def join_networks(self) -> None:
        graph = nx.Graph()
        graph.add_nodes_from(place for place, e in enumerate(self.entities) if e.name in self.kit.game.poles)
        graph.add_edges_from((wire.a, wire.b) for wire in self.wires if wire.colour == "copper")
        networks = sorted(map(sorted, nx.connected_components(graph)))
        joined = networks[0] if networks else []
        centres = self._centres(joined)
        for network in networks[1:]:
            nearest = np.min([np.hypot(*(centres - own).T) for own in self._centres(network)], axis=0)
            new = network + self._link(network, [joined[place] for place in np.argsort(nearest, stable=True)[:_GOALS]])
            joined, centres = joined + new, np.vstack([centres, self._centres(new)])

    def _centres(self, places: Sequence[int]) -> "np.typing.NDArray[np.float64]":
        return np.array([self.entities[place].centre for place in places])

    def _link(self, network: Sequence[int], goals: Sequence[int]) -> list[int]:
        """Wires a network to one of the goals, through as few new poles as a greedy search finds. Gives those poles."""
        line = self._line([self.entities[place] for place in network], [self.entities[place] for place in goals])
        new = [self._add(pole) for pole in line[1:-1]]
        ends = {id(self.entities[place]): place for place in (*network, *goals)}
        places = [ends[id(line[0])], *new, ends[id(line[-1])]]
        self.wires += map(Wire, places, places[1:])
        return new

    def _line(self, starts: Sequence[Entity], goals: Sequence[Entity]) -> list[Entity]:
        def remaining(pole: Entity) -> float:
            return min(math.dist(pole.centre, goal.centre) for goal in goals)

        lines = [[pole] for pole in starts]
        queue = sorted((remaining(pole), number) for number, pole in enumerate(starts))
        seen: set[Tile] = set()
        for _ in range(_MOST_STEPS):
            if not queue:
                break
            line = lines[heapq.heappop(queue)[1]]
            last = line[-1]
            if goal := next((goal for goal in goals if self._reaches(last, goal)), None):
                return [*line, goal]
            for tile in self._free_around((last.x, last.y), math.ceil(self.kit.pole.wire_reach)):
                if tile not in seen and self._reaches(last, pole := part(self.kit.pole, tile)):
                    seen.add(tile)
                    heapq.heappush(queue, (remaining(pole), len(lines)))
                    lines.append([*line, pole])
        raise NoSolutionError("No line of poles joins the parts. Another `seed`, or poles with more reach, may do it.")

    def _reaches(self, a: Entity, b: Entity) -> bool:
        poles = self.kit.game.poles
        return math.dist(a.centre, b.centre) <= min(poles[a.name].wire_reach, poles[b.name].wire_reach)

    def _nearest(self, tile: Tile, radius: int, distance: Callable[[Tile], float]) -> Tile | None:
        spots = self._free_around(tile, radius)
        return min(spots, key=lambda spot: distance((spot[0] - tile[0], spot[1] - tile[1])), default=None)

    def _free_around(self, tile: Tile, radius: int) -> Iterator[Tile]:
        left, top = max(0, tile[0] - radius), max(0, tile[1] - radius)
        window = self.taken[left : tile[0] + radius + 1, top : tile[1] + radius + 1]
        return ((left + x, top + y) for x, y in np.argwhere(~window).tolist())

    def _add(self, entity: Entity) -> int:
        self.taken[entity.x, entity.y] = True
        self.entities.append(entity)
        return len(self.entities) - 1
