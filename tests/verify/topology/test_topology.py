import pytest

from layoutkit import Direction, Entity, Layout, Patch, Site, Wire, load_game, read_blueprint
from layoutkit.verify.topology.belts import LEFT, RIGHT
from layoutkit.verify.topology.read import read_topology

NORTH, EAST, SOUTH, WEST = Direction
GAME = load_game("base-2.0")


@pytest.fixture
def read(sketch):
    def topology(*args, fed=(), site=None):
        factory = sketch(*args, inputs=[("coal", *tile) for tile in fed], site=site)
        return read_topology(read_blueprint(factory.blueprint, GAME), GAME, factory)

    return topology


def test_a_belt_curves_only_when_one_side_alone_feeds_it(read):
    assert read(">v").belts.pieces[1, 0].inner == RIGHT
    assert read("v<").belts.pieces[0, 0].inner == LEFT
    assert read(">v<").belts.pieces[1, 0].inner is None
    assert read(".v >v").belts.pieces[1, 1].inner is None
    assert read(">v", fed=[(1, 0)]).belts.pieces[1, 0].inner is None


def test_a_side_load_puts_both_lanes_on_the_near_lane(read):
    links = read(">^< .^.").belts.links

    assert links[0, 0].lanes == ((LEFT, 67), (LEFT, 188))
    assert links[2, 0].lanes == ((RIGHT, 188), (RIGHT, 67))


def test_a_hood_lets_one_lane_in_from_the_side(read):
    links = read("v.v [.]").belts.links

    assert links[0, 0].lanes == (None, (LEFT, 188))
    assert links[2, 0].lanes == ((LEFT, 67), None)


@pytest.mark.parametrize("picture", ["><", ">]", "[>"])
def test_belts_that_pass_nothing(read, picture):
    assert read(picture).belts.links == {}


def test_tunnels_pair_with_the_nearest_end_of_their_tier_in_reach(read):
    red = {"R": ("fast-underground-belt", {"direction": EAST, "tunnel": "input"})}

    assert read("[.R..]", red).belts.partners == {(0, 0): (5, 0), (5, 0): (0, 0)}
    assert read("[.[..]").belts.partners == {(2, 0): (5, 0), (5, 0): (2, 0)}
    assert read("[.....]").belts.partners == {}


def test_where_inserters_drop(read):
    def drop(picture):
        (inserter,) = read(picture).inserters.values()
        return inserter.drop.lane, inserter.drop.position

    assert drop("d >") == (RIGHT, 128)
    assert drop("> u") == (LEFT, 128)
    assert drop("r>") == (RIGHT, 77)
    assert drop("r<") == (RIGHT, 179)
    assert drop(".d >v") == (RIGHT, 53)


def test_a_drill_loads_the_near_lane(read):
    (drill_output,) = read(
        "M.. ... ... >>>", {"M": ("electric-mining-drill", {"direction": SOUTH})}
    ).drill_outputs.values()

    assert (drill_output.tile, drill_output.lane) == ((1, 3), LEFT)


@pytest.mark.parametrize(
    ("settings", "expected"),
    [
        ({"recipe": "basic-oil-processing"}, {(3, 5): "crude-oil", (4, -1): "petroleum-gas"}),
        ({"recipe": "basic-oil-processing", "mirror": True}, {(1, 5): "crude-oil", (0, -1): "petroleum-gas"}),
        ({"recipe": "basic-oil-processing", "direction": EAST}, {(-1, 3): "crude-oil", (5, 4): "petroleum-gas"}),
        ({}, {}),
    ],
)
def test_a_recipe_opens_its_own_boxes(settings, expected):
    ports = read_topology(Layout((Entity("oil-refinery", 0, 0, 5, 5, **settings),)), GAME).fluids.ports

    assert {port.outside: port.fluid for port in ports.get(0, ())} == expected


def test_pipes_to_ground_join_ten_apart_and_only_by_their_opening(read):
    assert len(read("+(.........)+").fluids.segments) == 1
    assert len(read("+(..........)+").fluids.segments) == 2
    assert len(read("( +").fluids.segments) == 2


def test_a_pumpjack_turned_east_opens_at_its_north_east_corner(read):
    site = Site(area=(0, 0, 9, 9), resources=(Patch(name="crude-oil", tiles=((1, 1),)),))

    ((port,),) = read("J.. ... ...", {"J": ("pumpjack", {"direction": EAST})}, site=site).fluids.ports.values()

    assert (port.outside, port.fluid) == ((3, 0), "crude-oil")


def test_poles_join_only_by_wires_that_reach():
    poles = tuple(Entity("small-electric-pole", x, 0) for x in (0, 7, 15, 17))
    inserters = (Entity("inserter", 2, 2), Entity("inserter", 3, 2))

    topology = read_topology(Layout(poles + inserters, (Wire(0, 1), Wire(1, 2))), GAME)

    assert topology.power.networks == ((0, 1), (2,), (3,))
    assert (topology.is_powered(4), topology.is_powered(5)) == (True, False)


def test_beacons_in_reach_share_their_effect(read):
    key = {"A": "iron-gear-wheel", "B": ("beacon", {"modules": ("speed-module-3",) * 2})}

    topology = read("B....A..B..B..", key)

    assert topology.boost(1).speed == pytest.approx(3.12)  # 2 * 150% / sqrt(2), to a whole percent
