from collections import Counter
from itertools import pairwise
from random import Random

import pytest

from layoutkit import Direction, Entity, Factory, Layout, Port, Simulator

IRON, COPPER, GEAR = "iron-plate", "copper-plate", "iron-gear-wheel"
SIDE = 6


def test_a_furnace_is_worked_by_hand(sketch):
    simulator = Simulator(sketch("F. ..", {"F": "stone-furnace"}))
    assert simulator.put((0, 0), "iron-ore", 80) == 50
    assert simulator.put((1, 1), "stone", 5) == 0
    simulator.advance(1)
    assert simulator.status((0, 0)) == "no-fuel"

    simulator.put((0, 0), "wood", 5)
    simulator.advance(33)

    assert simulator.take((0, 0), IRON, 99) == simulator.produced[IRON] == 10
    assert simulator.contents((0, 0)) == {"iron-ore": 39, "wood": 3}


def test_a_chest_holds_its_stacks_and_no_more(sketch):
    simulator = Simulator(sketch("crc", None, [(IRON, 0, 0)]))
    simulator.put((2, 0), "coal", 51)

    simulator.advance(4000)

    assert simulator.contents((2, 0)) == {"coal": 51, IRON: 3000}


def test_blocked_outputs_take_nothing(sketch):
    simulator = Simulator(sketch(">>>", None, [(IRON, 0, 0)], [(IRON, 2, 0)]))
    simulator.block_outputs()
    simulator.advance(10)
    assert (simulator.delivered[IRON], simulator.contents((2, 0))) == (0, {IRON: 8})

    simulator.block_outputs(False)
    simulator.advance(10)

    assert simulator.delivered[IRON] == pytest.approx(150, abs=2)


def test_a_larger_layout_takes_over_what_lay_in_the_smaller(sketch):
    small, large = (Simulator(sketch(picture, {"A": GEAR})) for picture in ("crA..r>>", "crA..r>>>rc"))
    small.put((0, 0), IRON, 100)
    small.advance(12.3)

    large.adopt(small)
    large.advance(300)

    assert large.contents((10, 0)) == {GEAR: 50}


def _piece(kind, x, y, direction, tier):
    if kind == "belt":
        return Entity(f"{tier}transport-belt", x, y, direction=direction)
    if kind in ("input", "output"):
        return Entity(f"{tier}underground-belt", x, y, direction=direction, tunnel=kind)
    if kind == "splitter":
        return Entity(f"{tier}splitter", x, y, *((1, 2) if direction % 2 else (2, 1)), direction)
    return Entity(kind, x, y, direction=direction)


@pytest.fixture(params=range(25))
def tangle(request):
    """Belts that mostly run east, with anything thrown in, fed from the west and drained in the east."""
    kinds = ["belt"] * 7 + ["input", "output", "splitter", "inserter", "bulk-inserter", "iron-chest"]
    ways = [Direction.EAST] * 3 + list(Direction)
    draw = Random(request.param).choice
    entities, taken = [Entity("substation", 2, -3, 2, 2)], set()
    for y in range(SIDE):
        entities += [_piece("belt", x, y, Direction.EAST, "fast-") for x in (-1, SIDE + 1)]
        for x in range(SIDE):
            entity = _piece(draw(kinds), x, y, draw(ways), draw(["", "fast-", "express-"]))
            if taken.isdisjoint(entity.tiles()):
                taken.update(entity.tiles())
                entities.append(entity)
        if (SIDE, y) not in taken:
            entities.append(_piece("belt", SIDE, y, Direction.EAST, ""))
    inputs = [Port(item=draw([IRON, COPPER]), x=-1, y=y) for y in range(SIDE)]
    outputs = [Port(item=IRON, x=SIDE + 1, y=y) for y in range(SIDE)]
    return Factory(blueprint="", inputs=inputs, outputs=outputs), Layout(tuple(entities))


def test_no_item_is_lost_or_made_and_none_lies_on_another(tangle):
    simulator = Simulator(*tangle)

    simulator.advance(60)

    run = simulator._run
    found = Counter(simulator.delivered)
    for track in range(len(run.rows["tracks"])):
        load = run.load_of(track)
        assert all(b - a >= 64 for (a, *_), (b, *_) in pairwise(load))
        found.update(run.names[item] for _, item, _ in load)
    found.update(run.by_item(run.rows["slots"]["count"], run.rows["slots"]["endless"] == 0))
    found.update(run.names[inserter["item"]] for inserter in run.rows["inserters"] for _ in range(inserter["held"]))
    assert +found == run.by_item(run.rows["slots"]["total"], run.supplies)


def test_nothing_sleeps_through_its_turn(tangle):
    """Waking everything on every tick is the plain way to simulate, and must give the same."""
    sleepy, restless = Simulator(*tangle), Simulator(*tangle)

    sleepy.advance(20)
    for _ in range(1200):
        restless.block_outputs(False)
        restless.advance(ticks=1)

    assert sum(sleepy.delivered.values()) == pytest.approx(sum(restless.delivered.values()), rel=0.02, abs=3)
