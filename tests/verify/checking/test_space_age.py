"""The expansion's machines and rules, in the flow check and the simulator alike."""

import pytest

from layoutkit.model.geometry import Direction
from layoutkit.verify.check import check, check_factory
from layoutkit.verify.simulate import simulate, simulate_factory
from layoutkit.verify.source import open_source

SPACE_AGE = "space-age-2.0"
IRON = "iron-plate"


@pytest.mark.parametrize(("water", "gas", "works"), [(0, 4, True), (2, 4, True), (0, 2, False)])
def test_the_second_of_two_fluids_takes_only_the_last_of_three_ports(sketch, water, gas, works):
    pipes = "".join("+" if x in (water, gas) else "." for x in range(5))
    key = {"M": ("cryogenic-plant", {"recipe": "sulfur"})}
    inputs = [("water", water, 5), ("petroleum-gas", gas, 5)]
    factory = sketch(f"M....rc . . . . {pipes}", key, inputs, [("sulfur", 6, 0)], game=SPACE_AGE)

    assert check_factory(factory).ok == works
    assert (simulate_factory(factory).delivered_per_minute["sulfur"] > 0) == works


def both(factory):
    """The rates of the check and of the simulator, for a factory without faults."""
    verdict, simulation = check(factory), simulate(factory)
    assert verdict.faults == () and simulation.failure is None
    assert simulation.delivered_per_minute == pytest.approx(verdict.max_per_minute, rel=0.01)
    return verdict.max_per_minute


def test_a_lone_fluid_passes_through_an_electromagnetic_plant(sketch):
    key = {"M": ("electromagnetic-plant", {"recipe": "superconductor"})}
    factory = sketch(".....M... .M....... . +", key, game=SPACE_AGE)
    (segment,) = open_source(factory).topology.fluids.segments

    assert {port.entity for port in segment.ports if port.flow == "input"} == {0, 1}


def test_plasma_ports_join_no_ordinary_pipe(sketch):
    ports = open_source(sketch(".+ R", {"R": "fusion-reactor"}, game=SPACE_AGE)).topology.fluids.ports[1]
    assert [port.segment for port in ports if port.outside == (1, 0)] == [None]


def test_a_recycler_unloads_by_itself_and_takes_several_items(sketch):
    inputs = [("iron-gear-wheel", 0, 6), ("pipe", 1, 6)]
    factory = sketch("c. R. .. .. .. uu cc", {"R": "recycler"}, inputs, game=SPACE_AGE)
    assert both(factory) == pytest.approx({"iron-plate": 51.43 * (0.5 + 0.25)}, rel=0.001)


def test_a_biolab_uses_half_a_pack_for_each_unit(sketch):
    factory = sketch("c d B", {"B": "biolab"}, game=SPACE_AGE)
    assert both(factory) == {"research": 4}
    assert check(factory).inputs[0].per_minute == 2


def test_a_platform_needs_no_poles_and_its_hub_gives_and_takes(sketch, edited):
    key = {"H": "space-platform-hub", "M": "iron-gear-wheel"}
    factory = edited(sketch("H.......rM.. ........l... *", key, game=SPACE_AGE), without="small-electric-pole")
    assert both(factory) == pytest.approx({"iron-gear-wheel": 25.71}, rel=0.001)


def test_quality_speeds_machines_and_modules_and_widens_poles(sketch, edited):
    key = {"M": ("assembling-machine-2", {"recipe": "engine-unit", "modules": ("speed-module",)})}
    factory = sketch("crM..rc.....*", key, game=SPACE_AGE)
    legendary = {"quality": "legendary"}
    module = [{"id": {"name": "speed-module", "quality": "rare"}, "items": {"in_inventory": [{"stack": 0}]}}]
    better = edited(factory, {(12, 0): {"name": "medium-electric-pole"} | legendary})
    assert [fault.kind for fault in check(better).faults] == ["unpowered"]  # it reaches the machine, and no further

    better = edited(
        sketch("crM..rc.*", key, game=SPACE_AGE), {(8, 0): legendary, (3, 1): legendary | {"items": module}}
    )
    better = better.model_copy(update={"hand_sizes": {"inserter": 4}})
    assert both(better) == pytest.approx({"engine-unit": 60 / 10 * 0.75 * 2.5 * 1.32})


def test_the_game_is_told_from_a_quality(sketch, edited):
    assert check(edited(sketch("*"), {(0, 0): {"quality": "epic"}}).blueprint).game == SPACE_AGE


def stacking_rig(sketch, picture, inputs=(), outputs=(), quality="legendary", **fields):
    key = {
        "s": ("stack-inserter", {"direction": Direction.WEST, "quality": quality}),
        "T": ("turbo-transport-belt", {"direction": Direction.SOUTH}),
    }
    research = {"hand_sizes": {"stack-inserter": 16}, "belt_stack": 4} | fields
    return sketch(picture, key, inputs, outputs, game=SPACE_AGE, **research)


def piled(factory, pile):
    return factory.model_copy(update={"inputs": [port.model_copy(update={"pile": pile}) for port in factory.inputs]})


@pytest.mark.parametrize(
    ("picture", "source", "sink", "per_second"),
    [("csc", (0, 0), (2, 0), 120), ("csT ..T", (0, 0), (2, 1), 80), ("T Tsc T", (0, 0), (2, 1), 87.47)],
)
def test_a_legendary_stack_inserter_moves_what_was_measured(sketch, picture, source, sink, per_second):
    factory = piled(stacking_rig(sketch, picture, [(IRON, *source)], [(IRON, *sink)]), 4)

    assert simulate_factory(factory).delivered_per_minute[IRON] / 60 == pytest.approx(per_second, rel=0.01)
    assert check_factory(factory).max_per_minute[IRON] / 60 >= per_second


@pytest.mark.parametrize("pile", [1, 3, 4])
def test_piles_pass_splitters_and_tunnels_whole(sketch, pile):
    key = {"S": ("splitter", {"direction": Direction.EAST})}
    factory = sketch(">S[.]>", key, [(IRON, 0, 0)], [(IRON, 5, 0)], game=SPACE_AGE)

    assert both(piled(factory, pile)) == pytest.approx({IRON: 900 * pile})


def test_an_ordinary_inserter_takes_a_pile_apart(sketch):
    factory = sketch(">r>>", None, [(IRON, 0, 0)], [(IRON, 3, 0)], game=SPACE_AGE, belt_stack=4)
    simulation = simulate_factory(piled(factory, 4))

    assert simulation.delivered_per_minute == pytest.approx(simulate_factory(factory).delivered_per_minute, 0.01)
    assert simulation.inputs[0].per_minute == pytest.approx(simulation.delivered_per_minute[IRON], rel=0.01)


def test_a_stack_inserter_takes_only_whole_piles_to_a_belt(sketch):
    def rate(hand):
        rig = stacking_rig(sketch, "csT ..T", [(IRON, 0, 0)], [(IRON, 2, 1)], hand_sizes={"stack-inserter": hand})
        return simulate_factory(rig).delivered_per_minute[IRON], check_factory(rig).max_per_minute[IRON]

    assert rate(7) == pytest.approx(rate(4))
    assert rate(8)[0] > 1.5 * rate(7)[0]


def test_a_blueprint_with_stack_inserters_is_read_with_all_research_unless_told(sketch):
    blueprint = stacking_rig(sketch, "cs>>", quality="normal").blueprint

    assert "piles of 4" in str(check(blueprint))
    assert check(blueprint).max_per_minute["anything"] > 3 * check(blueprint, belt_stack=1).max_per_minute["anything"]


def test_the_published_legendary_circuits_reach_their_authors_rate(shared_data):
    assert both(shared_data / "space-age/sa-green-circuits-legendary.txt") == {"electronic-circuit": 28_800}


def test_what_an_item_spoils_into_may_be_an_ingredient(sketch):
    factory = sketch("crcrF..rc", {"F": "electric-furnace"}, [("iron-bacteria", 0, 0)], game=SPACE_AGE)
    verdict = check(factory)
    assert (verdict.faults, verdict.max_per_minute) == ((), {})
    assert not check(sketch("crcrF..rc", {"F": "electric-furnace"}, [("wood", 0, 0)], game=SPACE_AGE)).ok
