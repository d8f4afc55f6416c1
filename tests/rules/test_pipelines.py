from layoutkit import Direction, load_game
from layoutkit.rules.catalogue import Catalogue
from layoutkit.rules.pipelines import Pipeline, pumps_for

CATALOGUE = Catalogue(load_game("base-2.0"), "transport-belt")
ARROWS = {Direction.EAST: ">", Direction.WEST: "<"}


def pumped(picture, limit):
    """A row of pipes between sources `S` and sinks `T`. No pump may stand on an `x`."""
    pipes = {(x, 0): CATALOGUE.piece(None, (x, 0), Direction.EAST, "water") for x in range(len(picture))}
    sources, sinks = (tuple((x, 0) for x, mark in enumerate(picture) if mark == role) for role in "ST")
    pumps = pumps_for(
        CATALOGUE, Pipeline("water", sources, sinks), pipes, limit, lambda p: "x" not in picture[p.x : p.x + 2]
    )
    if pumps is None:
        return None
    arrows = {x: ARROWS[pump.direction] for pump in pumps for x, _ in pump.tiles()}
    return "".join(arrows.get(x, mark) for x, mark in enumerate(picture))


def test_a_pipeline_within_the_limit_gets_no_pump():
    assert pumped("S--------T", 10) == "S--------T"


def test_pumps_face_the_flow_and_are_as_few_as_will_do():
    assert pumped("S------------------T", 10) == "S------>>------>>--T"
    assert pumped("T------------------S", 10) == "T--<<------<<------S"


def test_a_pump_stands_earlier_where_it_may_not_stand_later():
    assert pumped("S---xxxxxx--T", 12) == "S->>xxxxxx--T"
    assert pumped("Sxxxxxxxxxxx--T", 10) is None
