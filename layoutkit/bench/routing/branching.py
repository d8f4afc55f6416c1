"""Instances with splitters: trees, taps on a bus, and the belts of a balancer."""

from itertools import product
from random import Random
from typing import Any

from layoutkit.balancer.drawing import loose_drawing
from layoutkit.balancer.synthesis import balancing_networks
from layoutkit.bench.routing.planted import ITEMS
from layoutkit.model.geometry import Tile

Json = dict[str, Any]
_PITCH = 4  # between ends, and between the belts of a bus
_WALLS = 0.12
_LANES = (None, None, "left", "right")


def trees(size: int, nets: int, random: Random) -> Json:
    """Each net has one or two sources and two or three sinks, and half of them name a lane."""
    spots = _spots(range(1, size - 1, _PITCH), range(1, size - 1, _PITCH), random)
    listed: list[Json] = [
        {
            "item": ITEMS[number % len(ITEMS)],
            "from": [spots.pop() for _ in range(random.randint(1, 2))],
            "to": [spots.pop() for _ in range(random.randint(2, 3))],
            "lane": random.choice(_LANES),
        }
        for number in range(nets)
    ]
    ends = [end for net in listed for end in (*net["from"], *net["to"])]
    clear = {(x + dx, y + dy) for x, y in ends for dx, dy in product((-1, 0, 1), repeat=2)}
    grid = ["".join(".#"[random.random() < _WALLS and (x, y) not in clear] for x in range(size)) for y in range(size)]
    return {"grid": grid, "nets": listed}


def taps(size: int, nets: int, random: Random) -> Json:
    """A bus runs along the north of the map. Each net taps it for the south, and one more brings power there."""
    rows = range(2, size // 2, _PITCH)
    bus = [{"name": "fast-transport-belt", "x": x, "y": y, "direction": "east"} for y in rows for x in range(size)]
    named = _spots(range(2, size - 3, _PITCH), rows, random)
    spots = _spots(range(1, size - 1, _PITCH), range(rows[-1] + _PITCH + 1, size - 1, _PITCH), random)
    listed: list[Json] = []
    for x, y in named[: nets - 1]:
        lane = random.choice(_LANES)
        net = {"item": ITEMS[rows.index(y) % len(ITEMS)], "from": {"tap": [x, y]}, "lane": lane}
        sinks = [spots.pop() for _ in range(random.randint(1, 2))]
        listed.append(net | {"to": sinks, "rate": random.choice((300, 600, 600 if lane else 1200))})
    power = {"item": "power", "tiles": [(0, 0), spots.pop(), spots.pop()]}
    pole = {"name": "small-electric-pole", "x": 0, "y": 0}
    return {"area": [0, 0, size - 1, size - 1], "existing": [*bus, pole], "nets": [*listed, power]}


def balancer(size: int, belts: int, random: Random) -> Json:
    """The nets join the splitters of a balancer for so many belts. These stand in rows that fill the map."""
    network = balancing_networks(belts, belts)[-1]
    drawings = (loose_drawing(network, spacing, random) for spacing in range(size, 1, -1))
    drawing = next(each for each in drawings if max(each.width, each.height) <= size)

    def end(number: int, side: int) -> object:
        tile = drawing.spots[number].half(side)
        return [*tile, "north"] if number < 2 * belts else {"belt": tile}

    return {
        "area": [0, 0, drawing.width - 1, drawing.height - 1],
        "existing": [{"name": "splitter", "x": x, "y": y} for (x, y), _ in drawing.spots[2 * belts :]],
        "nets": [
            {"item": ITEMS[0], "from": end(wiring.tail, wiring.tail_side), "to": end(wiring.head, wiring.head_side)}
            for wiring in drawing.wirings
        ],
    }


def _spots(columns: range, rows: range, random: Random) -> list[Tile]:
    spots = list(product(columns, rows))
    random.shuffle(spots)
    return spots
