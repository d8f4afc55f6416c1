import math
import random
from itertools import pairwise

from layoutkit import walking_order, walking_stops
from layoutkit.model.layout import Entity


def shuffled(tiles):
    entities = [Entity("transport-belt", x, y) for x, y in tiles]
    random.Random(0).shuffle(entities)
    return entities


def test_every_entity_is_built_once_within_reach_of_its_group():
    entities = shuffled((x, y) for x in range(-20, 20) for y in range(30))

    groups = walking_stops(entities)

    assert sorted((e.x, e.y) for group in groups for e in group) == sorted((e.x, e.y) for e in entities)
    assert all(math.dist(group[0].centre, e.centre) < 10 for group in groups for e in group)


def test_a_long_bent_belt_is_walked_once_from_the_end_nearest_the_start():
    tiles = [(0, y) for y in range(200)] + [(x, 200) for x in range(40)] + [(40, y) for y in range(200)]

    stops = [group[0].centre for group in walking_stops(shuffled(tiles), start=(45, 0))]

    assert stops[0] == (40.5, 0.5)
    assert sum(math.dist(a, b) for a, b in pairwise(stops)) < 1.05 * len(tiles)


def test_nothing_to_build_is_no_walk():
    assert walking_order([]) == []
