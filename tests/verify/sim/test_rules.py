"""The game's rules, each on a small rig whose answer is known."""

import pytest

from layoutkit import Charge, Direction, Patch, Simulator, Site
from layoutkit.model.factory import Research
from layoutkit.verify.simulate import simulate_factory

NORTH, EAST, SOUTH, WEST = Direction
IRON, COPPER, GEAR = "iron-plate", "copper-plate", "iron-gear-wheel"


def close(rate):
    return pytest.approx(rate, rel=0.003)


def port_rates(ports):
    return [port.per_minute for port in ports]


@pytest.mark.parametrize(("belt", "rate"), [("", 900), ("fast-", 1800), ("express-", 2700), ("turbo-", 3600)])
def test_a_belt_carries_its_rating_round_curves_and_through_tunnels(sketch, belt, rate):
    key = {sign: (f"{belt}transport-belt", {"direction": way}) for sign, way in ((">", EAST), ("v", SOUTH))}
    key |= {
        sign: (f"{belt}underground-belt", {"direction": EAST, "tunnel": end})
        for sign, end in (("[", "input"), ("]", "output"))
    }
    factory = sketch(">v..... .>[..]>", key, [(IRON, 0, 0)], [(IRON, 6, 1)], game="space-age-2.0")

    assert simulate_factory(factory).delivered_per_minute == {IRON: close(rate)}


def test_the_slowest_piece_sets_the_rate(sketch):
    key = {"B": ("express-transport-belt", {"direction": EAST}), "F": ("fast-transport-belt", {"direction": EAST})}

    assert simulate_factory(sketch("BBFBB", key, [(IRON, 0, 0)], [(IRON, 4, 0)])).delivered_per_minute[IRON] == close(
        1800
    )


def test_a_full_lane_shuts_a_side_load_out_and_an_empty_one_takes_one_lane_of_it(sketch):
    def side_load(lane):
        factory = sketch("..v. >>>>", None, [(IRON, 0, 1, None, lane), (COPPER, 2, 0)], [(IRON, 3, 1)])
        return port_rates(simulate_factory(factory).inputs)

    assert side_load("left") == [close(450), 0]
    assert side_load("right") == [close(450), close(450)]


@pytest.mark.parametrize(
    ("settings", "expected"),
    [({}, [450, 450]), ({"output_priority": "right"}, [0, 900]), ({"output_priority": "left"}, [900, 0])],
)
def test_a_splitter_alternates_unless_it_has_a_priority(sketch, settings, expected):
    key = {"S": ("splitter", {"direction": EAST, **settings})}
    factory = sketch(">S> ..>", key, [(IRON, 0, 0)], [(IRON, 2, 0), (IRON, 2, 1)])

    assert port_rates(simulate_factory(factory).outputs) == close(expected)


def test_a_splitter_takes_its_priority_input_first(sketch):
    key = {"S": ("splitter", {"direction": EAST, "input_priority": "right"})}
    factory = sketch(">S> >..", key, [(IRON, 0, 0), (COPPER, 0, 1)], [(COPPER, 2, 0)])

    assert port_rates(simulate_factory(factory).inputs) == [0, close(900)]


def test_a_filter_parts_the_items(sketch):
    key = {"S": ("splitter", {"direction": EAST, "output_priority": "right", "filters": (IRON,)})}
    inputs = [(IRON, 0, 0, None, "left"), (COPPER, 0, 0, None, "right")]

    result = simulate_factory(sketch(">S> ..>", key, inputs, [(COPPER, 2, 0), (IRON, 2, 1)]))

    assert port_rates(result.outputs) == close([450, 450])


@pytest.mark.parametrize(
    ("inserter", "hand", "target", "ticks"),
    [
        ("inserter", 1, "c", 70),
        ("fast-inserter", 3, "c", 24),
        ("bulk-inserter", 12, "c", 24),
        ("fast-inserter", 3, "^", 24 + 8),
        ("bulk-inserter", 12, "^", 24 + 80),
    ],
)
def test_an_inserter_takes_its_cycle_for_each_hand(sketch, inserter, hand, target, ticks):
    key = {"i": (inserter, {"direction": WEST})}
    factory = sketch(f"ci{target}", key, [(IRON, 0, 0)], [(IRON, 2, 0)], hand_sizes={inserter: hand})

    assert simulate_factory(factory).delivered_per_minute[IRON] == close(3600 * hand / ticks)


@pytest.mark.parametrize(("blacklist", "item"), [(False, IRON), (True, COPPER)])
def test_an_inserter_keeps_to_its_filter(sketch, blacklist, item):
    key = {"i": ("inserter", {"filters": (IRON,), "blacklist": blacklist})}
    inputs = [(IRON, 0, 0, None, "left"), (COPPER, 0, 0, None, "right")]

    delivered = simulate_factory(sketch(">> .i .c", key, inputs, [(item, 1, 2)])).delivered_per_minute

    assert delivered == {item: close(3600 / 70)}


def test_a_dead_end_tile_takes_three_items_from_an_inserter(sketch):
    simulator = Simulator(sketch("cr^", None, [(IRON, 0, 0)]))

    simulator.advance(30)

    assert simulator.lane((2, 0), "right") == [(0, IRON), (64, IRON), (128, IRON)]


def test_a_stack_inserter_waits_for_a_full_hand(sketch):
    key = {"i": ("stack-inserter", {"direction": WEST})}
    simulator = Simulator(sketch("cic", key, game="space-age-2.0"))

    simulator.put((0, 0), IRON, 11)
    simulator.advance(10)

    assert (simulator.contents((1, 0)), simulator.contents((2, 0))) == ({IRON: 5}, {IRON: 6})


def test_inserters_stop_feeding_a_machine_whose_products_pile_up(sketch):
    simulator = Simulator(sketch("crA.. ..... .....", {"A": GEAR}, [(IRON, 0, 0)]))

    simulator.advance(300)

    assert (simulator.contents((2, 0), "output"), simulator.status((2, 0))) == ({GEAR: 3}, "output-full")


def test_a_furnace_burns_fuel_and_smelts_what_it_is_given(sketch):
    inputs = [("stone", 0, 0, None, "left"), ("coal", 0, 0, None, "right")]

    result = simulate_factory(sketch(">rF.rc ......", {"F": "stone-furnace"}, inputs, [("stone-brick", 5, 0)]))

    assert result.delivered_per_minute == {"stone-brick": close(60 / 3.2)}
    assert result.consumed_per_minute["coal"] == close(0.0225 * 60)


def test_modules_change_speed_and_yield(sketch):
    key = {"P": ("chemical-plant", {"recipe": "lubricant", "modules": ("productivity-module",)})}
    factory = sketch("+.. P.. ... ... +..", key, [("heavy-oil", 0, 0)], [("lubricant", 0, 4)])

    assert simulate_factory(factory).delivered_per_minute["lubricant"] == close(600 * 0.95 * 1.04)


def test_two_outlets_on_one_pipe_deliver_only_what_is_made(sketch):
    key = {"P": ("chemical-plant", {"recipe": "lubricant"})}
    factory = sketch("+++ P.. ... ... +++", key, [("heavy-oil", 0, 0)], [("lubricant", 0, 4)])

    assert simulate_factory(factory).delivered_per_minute["lubricant"] == close(600)


def test_pipes_that_would_mix_fluids_carry_nothing(sketch):
    key = {"P": ("chemical-plant", {"recipe": "sulfur"})}

    result = simulate_factory(sketch("+++ P.. ... ... .d. .c.", key, [("water", 0, 0)], [("sulfur", 1, 5)]))

    assert result.delivered_per_minute == {"sulfur": 0}
    assert "petroleum-gas and water" in result.notes[0]


@pytest.mark.parametrize(("length", "flows"), [(320, True), (321, False)])
def test_a_pipeline_stops_beyond_its_extent(sketch, length, flows):
    picture = "+" + "(.........)" * 28 + "+" * (length - 309)

    result = simulate_factory(sketch(picture, None, [("water", 0, 0)], [("water", length - 1, 0)]))

    assert (result.delivered_per_minute["water"] > 0) == flows


def test_labs_use_up_packs_and_count_as_an_output(sketch):
    pack = "automation-science-pack"
    factory = sketch("crL..rL.. ......... .........", {"L": "lab"}, [(pack, 0, 0)], research=Research(packs=(pack,)))

    assert simulate_factory(factory).delivered_per_minute == {"research": close(2 * 2)}


def test_a_silo_never_fills(sketch):
    parts = ("processing-unit", "low-density-structure", "rocket-fuel")
    picture = "crS........ cr......... cr........."
    factory = sketch(picture, {"S": "rocket-silo"}, [(part, 0, y) for y, part in enumerate(parts)])

    assert simulate_factory(factory).delivered_per_minute == {"rocket-part": close(3600 / 70 / 10)}


def test_drills_mine_what_lies_under_them(sketch):
    patches = (Patch(name="coal", rects=((-1, -1, 3, 0),)), Patch(name="stone", rects=((-1, 1, 3, 3),)))
    site = Site(area=(-9, -9, 9, 9), resources=patches, power="external")
    key = {"M": ("electric-mining-drill", {"direction": EAST})}
    factory = sketch("M... ...c ....", key, outputs=[("coal", 3, 1)], site=site, mining_productivity=0.2)

    assert simulate_factory(factory).delivered_per_minute == {"coal": close(36 * 0.4), "stone": close(36 * 0.6)}


def test_a_pumpjack_fills_a_tank_at_its_yield(sketch):
    site = Site(
        area=(-9, -9, 9, 9), resources=(Patch(name="crude-oil", tiles=((1, 1),), well_yield=2),), power="external"
    )
    key = {"J": ("pumpjack", {"direction": EAST}), "T": "storage-tank"}
    simulator = Simulator(sketch("J..T.. ...... ......", key, site=site))

    simulator.advance(100.5)

    assert simulator.contents((4, 1)) == {"crude-oil": close(2000)}


def power_station(sketch, beacons, **fields):
    """One engine, which gives 900 kW, and a chemical plant, with so many beacons of 480 kW as a load."""
    key = {"E": "steam-engine", "O": "boiler", "S": "substation", "B": "beacon"}
    key |= {"P": ("chemical-plant", {"recipe": "lubricant"})}
    picture = f"""
        .E..*..+..
        .......P..
        ....S.....
        ..........
        .......+..
        .O..{"B" if beacons > 0 else "."}..{"B" if beacons > 1 else "."}..
        +.........
    """
    inputs = [("water", 0, 6), ("heavy-oil", 7, 0)]
    starter = (Charge(item="coal", amount=50, x=1, y=5),)
    return sketch(picture, key, inputs, [("lubricant", 7, 4)], [((4, 0), (4, 2), "copper")], starter=starter, **fields)


@pytest.mark.parametrize(("beacons", "share"), [(1, 1), (2, 900 / (960 + 217))])
def test_a_shortage_of_power_slows_machines_in_proportion(sketch, beacons, share):
    simulator = Simulator(power_station(sketch, beacons))

    simulator.advance(200)

    assert simulator.produced["lubricant"] == pytest.approx(2000 * share, rel=0.01)


def test_a_factory_that_lives_on_its_starter_fuel_is_dead(sketch):
    result = simulate_factory(power_station(sketch, 0))

    assert result.delivered_per_minute == {"lubricant": 0}
    assert {machine.name: machine.lacks for machine in result.machines} == {"boiler": "fuel", "chemical-plant": "power"}


def test_a_burner_inserter_fuels_itself_but_only_from_fuel(sketch):
    def rate(item):
        factory = sketch("cic", {"i": ("burner-inserter", {"direction": WEST})}, [(item, 0, 0)], [(item, 2, 0)])
        return simulate_factory(factory).delivered_per_minute[item]

    assert rate("coal") == pytest.approx(3600 / 76, rel=0.02)
    assert rate(IRON) == 0
