"""Belt nets with several ends, taps, lanes and rates. Each answer passes the judge, and some are simulated too."""

from dataclasses import replace
from random import Random

import pytest

from layoutkit import Direction, Factory, InputError, Layout, Port, RoutingProblem, Simulator, check_routes, route_nets
from tests.route.maps import belt, belts, cluttered_problem, entity, routed

OPEN = [0, 0, 13, 9]
BUS = belts(["", "", ">" * 14])


def running(result, existing, inputs, outputs):
    """The simulator, a minute after the routes were built among what stood."""
    stood = RoutingProblem(area=OPEN, existing=existing, nets=[belt([0, 0], [1, 0])]).existing
    gone = {(e.x, e.y) for e in result.removed}
    ports = ([Port(item="iron-plate", x=x, y=y) for x, y in tiles] for tiles in (inputs, outputs))
    factory = Factory(blueprint="", **dict(zip(("inputs", "outputs"), ports, strict=True)))
    simulator = Simulator(factory, Layout((*(e for e in stood if (e.x, e.y) not in gone), *result.entities)))
    simulator.advance(60)
    return simulator


def rates(simulator, tiles):
    before = [simulator.delivered_at(tile).get("iron-plate", 0) for tile in tiles]
    simulator.advance(60)
    return [simulator.delivered_at(t).get("iron-plate", 0) - start for t, start in zip(tiles, before, strict=True)]


def test_one_belt_feeds_three_sinks_through_two_splitters():
    sinks = [(13, 1), (13, 5), (6, 9)]
    result = routed(area=OPEN, nets=[belt([0, 4, "east"], sinks)])
    delivered = rates(running(result, [], [(0, 4)], sinks), sinks)

    assert result.bill["splitter"] == 2
    assert min(delivered) > 200 and sum(delivered) == pytest.approx(900, abs=6)


@pytest.mark.parametrize("source", [(0, 1), (0, 8)])
def test_each_of_two_sources_can_fill_both_sinks(source):
    sinks = [(13, 1), (13, 8)]
    result = routed(area=OPEN, nets=[belt([[0, 1, "east"], [0, 8, "east"]], sinks)])

    assert rates(running(result, [], [source], sinks), sinks) == pytest.approx([450, 450], abs=4)


def test_sources_merge_by_a_side_load_where_one_lane_carries_the_rate():
    net = belt([[0, 1, "east"], [0, 8, "east"]], [13, 1, "east"])

    assert "splitter" not in routed(area=OPEN, nets=[net | {"rate": 450}]).bill
    assert routed(area=OPEN, nets=[net | {"rate": 451}]).bill["splitter"] == 1


def test_one_belt_passes_a_row_of_inserters():
    row = [entity("inserter", x, 6) for x in (5, 6, 7, 8)]
    result = routed(area=OPEN, existing=row, nets=[belt([0, 5, "east"], [{"pickup": [e["x"], 6]} for e in row])])

    assert result.bill == {"transport-belt": 9}


def test_a_tapped_belt_keeps_running():
    result = routed(area=OPEN, existing=BUS, nets=[belt({"tap": [4, 2]}, [8, 9, "south"])])
    ends = [(13, 2), (8, 9)]

    assert result.status == "optimal"
    assert [(e["name"], e["x"], e["y"]) for e in result.model_dump(mode="json")["removed"]] == [
        ("transport-belt", 4, 2)
    ]
    assert [step.action for step in result.steps[:2]] == ["remove", "place"]
    assert rates(running(result, BUS, [(0, 2)], ends), ends) == pytest.approx([450, 450], abs=4)


def test_a_tap_for_more_than_half_the_belt_is_served_first():
    result = routed(area=OPEN, existing=BUS, nets=[belt({"tap": [4, 2]}, [8, 9, "south"], rate=700)])

    assert rates(running(result, BUS, [(0, 2)], [(13, 2), (8, 9)]), [(8, 9)])[0] >= 700


def test_a_tap_moves_along_its_belt_but_not_past_a_side_load():
    walls = [[3, 1, 8, 1], [3, 3, 8, 3]]
    net = belt({"tap": [4, 2]}, [1, 9])

    assert routed(area=OPEN, existing=BUS, avoid=walls, nets=[net]).removed[0].x == 1
    assert routed(area=OPEN, existing=[*BUS, *belts(["", "   v"])], avoid=walls, nets=[net]).removed[0].x == 9


def test_a_tap_with_no_room_is_named():
    with pytest.raises(InputError, match=r"Net iron-plate.*\[4, 2\].*no room for a splitter"):
        routed(area=OPEN, existing=BUS, avoid=[[0, 1, 13, 1], [0, 3, 13, 3]], nets=[belt({"tap": [4, 2]}, [8, 9])])


@pytest.mark.parametrize(("lane", "other"), [("left", "right"), ("right", "left")])
def test_a_net_arrives_on_its_lane_alone(lane, other):
    result = routed(area=OPEN, nets=[belt([0, 4, "east"], [13, 4, "east"], lane=lane)])
    simulator = running(result, [], [(0, 4)], [])

    assert simulator.lane((13, 4), lane) and not simulator.lane((13, 4), other)


def test_a_lane_of_a_standing_belt_is_side_loaded_from_that_side():
    result = routed(area=OPEN, existing=BUS, nets=[belt([2, 8], {"belt": [8, 2]}, lane="left")])

    assert (result.entities[-1].x, result.entities[-1].y) == (8, 1)


@pytest.mark.parametrize(
    ("more", "tier"),
    [({"rate": 900}, ""), ({"rate": "16/s"}, "fast-"), ({"per_minute": 1000, "lane": "left"}, "express-")],
)
def test_a_rate_picks_the_slowest_tier_that_carries_it(more, tier):
    assert routed(area=OPEN, nets=[belt([0, 4], [13, 4], **more)]).bill.keys() == {f"{tier}transport-belt"}


@pytest.mark.parametrize(
    "fields",
    [
        {"nets": [belt([0, 4], [13, 4], rate=2701)]},
        {"nets": [belt([0, 4], [13, 4], rate=901, belt="yellow")]},
        {"nets": [belt([0, 4], [13, 4], rate=901)], "belt": "yellow"},
        {"nets": [belt({"tap": [4, 2]}, [13, 4], rate=901)]},
        {"nets": [belt([0, 4], {"belt": [8, 2]}, rate=451)]},
    ],
)
def test_a_rate_beyond_the_belt_is_named(fields):
    with pytest.raises(InputError, match=r"Net iron-plate: its rate of [\d,]+ a minute is beyond"):
        routed(area=OPEN, existing=BUS, **fields)


def test_two_ends_on_one_tile_are_named():
    with pytest.raises(InputError, match=r"two ends that need \[4, 4\]"):
        routed(area=OPEN, nets=[belt([[0, 0], [4, 4]], [[4, 4], [6, 6]])])


def test_sat_refuses_a_net_with_a_splitter():
    with pytest.raises(InputError, match='Use method "auto"'):
        routed(area=OPEN, nets=[belt([0, 4], [[13, 1], [13, 8]])], method="sat")


def test_the_judge_refuses_routes_for_another_lane_rate_or_tap():
    net = belt({"tap": [4, 2]}, [8, 9, "south"], lane="left")
    problem = {"area": OPEN, "existing": BUS, "nets": [net]}
    pieces = route_nets(problem).entities

    def first_fault(changes, entities=pieces):
        return check_routes(problem, entities, nets=[net | changes]).faults[0].message

    assert "right lane alone" in first_fault({"lane": "right"})
    assert "only one lane arrives" in first_fault({"lane": None})
    assert "carries 450 a minute" in first_fault({"rate": 451})
    assert "no splitter" in first_fault({"from": {"tap": [13, 2]}})
    assert "stands on another" in first_fault({}, [replace(pieces[0], direction=Direction.WEST), *pieces[1:]])
    assert "slows the belt" in str(
        check_routes(problem, pieces, existing=[b | {"name": "fast-transport-belt"} for b in BUS])
    )


def forked_problem(random):
    """Cluttered belt nets that are joined into one, perhaps with a tap and a lane."""
    fields = cluttered_problem(random, 3)
    first, *rest = [net for net in fields["nets"] if "from" in net] or [belt([0, 0], [8, 8])]
    sources = [first["from"], *(net["from"] for net in rest if random.random() < 0.4)]
    standing = [[e["x"], e["y"]] for e in fields["existing"] if e["name"] == "transport-belt"]
    if standing and random.random() < 0.4:
        sources[0] = {"tap": random.choice(standing)}
    sinks = [first["to"], *(net["to"] for net in rest if random.random() < 0.6)]
    net = belt(sources, sinks, lane=random.choice((None, None, "left", "right")), rate=random.choice((None, 300)))
    return fields | {"area": [-2, -2, 10, 10], "nets": [net, *(net for net in fields["nets"] if "tiles" in net)]}


def test_the_judge_accepts_trees_among_clutter():
    results = []
    for seed in range(16):
        try:
            results.append(routed(**forked_problem(Random(seed))))
        except InputError:
            continue

    assert sum(result.solved for result in results) >= 5
    assert all((result.lower_bound or 0) <= result.cost for result in results if result.solved)
