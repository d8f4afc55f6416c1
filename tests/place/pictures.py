"""Small placements as text.

A letter is a machine, and `*` a beacon. `>`, `<`, `^` and `v` are belts, `[` and `]` a tunnel's entrance and exit,
`i` an inserter, `l` a long-handed one, `o` a pipe, `u` a pipe-to-ground and `+` a pole.
"""

from contextlib import contextmanager
from dataclasses import replace
from itertools import pairwise

from layoutkit.model.control import Control
from layoutkit.model.layout import Entity, Layout
from layoutkit.model.scheme import Beacons, Block, DeadEnd, EdgePort, Line, PortFlow, Scheme, Stop
from layoutkit.place.assemble import assemble
from layoutkit.place.compaction import Attempt
from layoutkit.place.initial.start import LooseStart
from layoutkit.place.kernels.state import MOVES
from layoutkit.place.local_search import local_search
from layoutkit.place.problem import PlacementProblem
from layoutkit.place.tuning import DENSE
from tests.specs import spec_for

PORT = EdgePort((PortFlow("coal", 1),))
BEACONS = Beacons("beacon", 0, ("speed-module",))
# Greedy, and with overlaps too dear to pay, so that each move has to earn its place.
COLD = replace(DENSE, temperature=0.01, overlap_cost=600, curve=3, tunnel=60, weight=100)
_MARKS = {
    "long-handed-inserter": "l",
    "inserter": "i",
    "pipe": "o",
    "pipe-to-ground": "u",
    "small-electric-pole": "+",
    "medium-electric-pole": "+",
    "beacon": "*",
}


def machine(name, **fields):
    return Block(name, Layout((Entity("assembling-machine-1", 0, 0, 3, 3, recipe=name),)), **fields)


def belt(route, direct=False):
    """A line from the first of a route's letters to the others, in this order. A dash at either end is a port."""
    letters = route.strip("-")
    drops = [place == 0 and route[0] != "-" for place in range(len(letters))]
    stops = tuple(Stop(ord(x) - ord("A"), d, "inserter", None, int(not d)) for x, d in zip(letters, drops, strict=True))
    source, sink = (PORT if end == "-" else DeadEnd() for end in (route[0], route[-1]))
    return Line(
        ("coal",), "transport-belt", stops, source, sink, *(("inserter", "long-handed-inserter") if direct else ())
    )


def chain(letters):
    return [belt(a + b, direct=True) for a, b in pairwise(letters)]


class Sketch:
    def __init__(self, search, problem, start):
        self.search, self._problem, self._start = search, problem, start

    def allow(self, kind):
        replace(COLD, move_weights=tuple(int(other == kind) for other in range(MOVES))).apply(self.search.state)

    def move(self, kind):
        """Make many moves of one kind alone."""
        self.allow(kind)
        self.search.optimise(150_000)

    def __str__(self):
        layout = assemble(Attempt(self._problem, COLD, self._start, self.search.keep())).layout
        assert self.search.state.board.overlaps == 0
        marks = {tile: _mark(entity) for entity in layout.entities for tile in entity.tiles()}
        width, height = layout.size
        return " ".join("".join(marks.get((x, y), ".") for x in range(width)) for y in range(height))


def _mark(entity):
    tunnel = {"input": "[", "output": "]"}.get(entity.tunnel)
    return entity.recipe or _MARKS.get(entity.name) or tunnel or "^>v<"[entity.direction]


@contextmanager
def sketch(picture, lines=(), nets=(), blocks=(), tuning=COLD, pole="small"):
    """The machines and beacons of a picture, with their lines routed. `blocks` replace the first plain machines."""
    rows = picture.split()
    tiles = [(x, y) for y, row in enumerate(rows) for x in range(len(row))]
    letters = sorted(set(filter(str.isupper, picture)))
    corners = tuple(next((x, y) for x, y in tiles if rows[y][x] == letter) for letter in letters)
    beacons = tuple(
        (BEACONS, (x, y))
        for x, y in tiles
        if rows[y][x] == "*" and "*" not in (rows[y][x - 1 : x], rows[y - 1][x] * (y > 0))
    )
    scheme = Scheme((*blocks, *map(machine, letters[len(blocks) :])), tuple(lines), tuple(nets))
    problem = PlacementProblem(replace(spec_for("pipe", 1, tier="early", pole=pole), markers=False), scheme)
    start = LooseStart(
        len(rows[0]),
        len(rows),
        corners,
        tuple(tuple(range(len(x.stops))) for x in lines),
        tuple(tuple(problem.users(n)) for n in range(len(nets))),
        beacons,
    )
    with local_search(problem, tuning, start, 0, Control()) as search:
        assert search.route_broken()
        yield Sketch(search, problem, start)


def picture(text):
    return " ".join(text.split())
