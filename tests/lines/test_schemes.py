from collections import Counter

import pytest

from layoutkit.bench.product_cases import products_of, request_for
from layoutkit.game.load import load_game
from layoutkit.lines.schemes import schemes
from layoutkit.model.errors import InfeasibleError, InputError
from layoutkit.model.scheme import EdgePort
from tests.specs import spec_for

PLATES = ["iron-plate", "copper-plate"]


def variants(target, rate=None, *, caution=0, **options):
    return schemes(spec_for(target, rate, **options), caution)


def flows(end):
    return end.flows if isinstance(end, EdgePort) else ()


def first(target, rate=None, **options):
    return variants(target, rate, **options)[0]


def groups(scheme):
    return Counter(block.group for block in scheme.blocks)


def lines_of(scheme, item):
    return [line for line in scheme.lines if item in line.items]


def nets_of(scheme, group, fluid):
    openings = (opening for block in scheme.blocks if block.group == group for opening in block.openings)
    return {o.net for o in openings if o.net is not None and scheme.nets[o.net].fluid == fluid}


def ranks(scheme, line, group, drops):
    return [stop.rank for stop in line.stops if scheme.blocks[stop.block].group == group and stop.drops == drops]


def valves(scheme):
    return [block for block in scheme.blocks if block.parts.wires]


def assert_sound(game, ratios, scheme):
    """Every machine is served, and no belt can be plugged by an item that nobody takes."""
    assert all(groups(scheme)[recipe] >= step.whole_count for recipe, step in ratios.machines.items())
    served = {(stop.block, stop.drops, item) for line in scheme.lines for stop in line.stops for item in line.items}
    for index, block in enumerate(scheme.blocks):
        step = ratios.machines.get(block.group)
        piped = {scheme.nets[opening.net].fluid for opening in block.openings if opening.net is not None}
        for drops, items in ((False, [*step.ingredients, *step.fuel]), (True, step.products)) if step else ():
            assert all(item in piped or (index, drops, item) in served for item in items), block.group
    for line in scheme.lines:
        assert all(stop.near or stop.far for stop in line.stops)
        takers = [ratios.machines[scheme.blocks[stop.block].group] for stop in line.stops if not stop.drops]
        assert all(flows(line.sink) or any(step.taken(item) for step in takers) for item in line.items)
        if len(line.items) == 2:
            assert all(stop.lane for stop in line.stops if stop.drops) and all(flow.lane for flow in flows(line.source))
        capacity = 2 * game.belts[line.belt].lane_per_minute
        assert sum(flow.per_minute for flow in (*flows(line.source), *flows(line.sink))) <= capacity
    for item, rate in ratios.inputs.items():
        by_belt = sum(flow.per_minute for line in scheme.lines for flow in flows(line.source) if flow.item == item)
        assert by_belt + sum(
            flow.per_minute for net in scheme.nets for flow in flows(net.source) if net.fluid == item
        ) == pytest.approx(float(rate))


@pytest.mark.parametrize("options", [{}, {"tier": "early", "circuits": False}, {"tier": "late", "capacity_level": 7}])
def test_every_variant_of_a_sample_of_products_is_sound(options):
    for product in products_of(load_game())[len(options) :: 13]:
        spec = spec_for(request_for([product], (3, 60), 0, premixed=True, **options))
        for caution in range(3):
            for scheme in schemes(spec, caution):
                assert_sound(spec.game, spec.ratios, scheme)


def test_the_same_request_gives_the_same_distinct_schemes():
    found = variants("chemical-science-pack", 60)
    assert found == variants("chemical-science-pack", 60)
    assert len(set(found)) == len(found) > 1


def test_furnaces_hand_plates_straight_to_steel_furnaces():
    scheme = first("steel-plate", 30)
    assert [line.direct_near for line in lines_of(scheme, "iron-plate")] == ["inserter"] * 4


def test_three_cable_machines_may_serve_two_circuit_machines():
    found = variants("electronic-circuit", 180, inputs=PLATES, capacity_level=2)
    cells = [scheme for scheme in found if all(line.direct_near for line in lines_of(scheme, "copper-cable"))]
    assert {"copper-cable": 3, "electronic-circuit": 2} in [groups(scheme) for scheme in cells]


def test_ore_and_fuel_share_a_belt_but_not_a_port_unless_premixed():
    premixed, ordinary = (first("iron-plate", 300, tier="early", premixed=flag) for flag in (True, False))

    assert [set(line.items) for line in premixed.lines if flows(line.source)] == [{"iron-ore", "coal"}]
    assert sorted(line.items for line in ordinary.lines if flows(line.source)) == [("coal",), ("iron-ore",)]
    assert {"iron-ore", "coal"} in [set(line.items) for line in ordinary.lines if line.stops]


def test_belts_and_inserters_are_the_cheapest_that_do_the_job():
    slow, quick = (first("iron-gear-wheel", rate, inputs=PLATES) for rate in (10, 50))
    assert {(line.belt, stop.near, stop.far) for line in slow.lines for stop in line.stops} == {
        ("transport-belt", "inserter", "long-handed-inserter")
    }
    assert [(stop.near, stop.far) for stop in lines_of(quick, "iron-plate")[0].stops] == [("fast-inserter", None)]


def test_research_spares_inserters():
    counts = [
        sum(len(line.stops) for line in first("iron-gear-wheel", 360, inputs=PLATES, capacity_level=level).lines)
        for level in (0, 7)
    ]
    assert counts == [12, 8]


def test_a_recipe_that_outruns_its_inserters_gets_more_machines():
    scheme = first("landfill", 90)  # one machine's worth of crafting
    assert groups(scheme)["landfill"] > 4
    assert max(Counter(stop.block for line in scheme.lines for stop in line.stops).values()) <= 8


def test_a_flow_above_one_lane_loads_both_and_a_flow_above_one_belt_takes_two():
    (line,) = lines_of(first("iron-plate", 1500), "iron-plate")
    assert Counter(stop.lane for stop in line.stops) == {"left": 20, "right": 20}
    assert len(lines_of(first("iron-plate", 3000), "iron-plate")) == 2


def test_eight_ingredients_leave_a_machine_room_to_be_reached():
    game = load_game()
    inputs = [amount.item for amount in game.recipes["spidertron"].ingredients]
    scheme = first("spidertron", 1, inputs=inputs, premixed=True)
    assert len(inputs) == 8
    assert sum(len(line.stops) for line in scheme.lines) <= 7


def test_more_caution_never_gives_fewer_machines_for_a_tight_ratio():
    counts = [len(first("iron-plate", 375, caution=caution).blocks) for caution in range(3)]
    assert counts == [10, 11, 12]


def test_cracking_gets_only_the_heavy_oil_that_lubricant_leaves():
    scheme = first("utility-science-pack", 10)
    (valve,) = valves(scheme)
    (needed,), (spare,) = nets_of(scheme, "lubricant", "heavy-oil"), nets_of(scheme, "heavy-oil-cracking", "heavy-oil")
    assert needed != spare
    assert [opening.net for opening in valve.openings] == [needed, needed, needed, spare]
    assert valve.parts.entities[1].condition.comparator == ">"


def test_cracking_that_has_no_rival_needs_no_valve():
    assert not valves(first("plastic-bar", 600))


def test_without_circuits_rival_users_get_refineries_of_their_own():
    scheme = first("utility-science-pack", 10, circuits=False, mirror=False)
    assert not valves(scheme) and not any(block.can_mirror for block in scheme.blocks)
    assert nets_of(scheme, "lubricant", "heavy-oil").isdisjoint(nets_of(scheme, "heavy-oil-cracking", "heavy-oil"))


def test_fuel_from_leftover_gas_gets_onto_the_belt_first():
    scheme = first("rocket-fuel", 10)
    (line,) = lines_of(scheme, "solid-fuel")
    gas, light = (ranks(scheme, line, f"solid-fuel-from-{fluid}", True) for fluid in ("petroleum-gas", "light-oil"))
    assert max(gas) < min(light)
    assert len({stop.lane for stop in line.stops if stop.drops}) == 1


def test_basic_oil_processing_opens_only_the_boxes_that_it_names():
    scheme = first("petroleum-gas", 500, only_recipes=["basic-oil-processing"])
    used = {(o.x, o.y): scheme.nets[o.net].fluid for o in scheme.blocks[0].openings if o.net is not None}
    assert used == {(3, 4): "crude-oil", (4, 0): "petroleum-gas"}


def test_enrichment_takes_back_its_catalyst_before_anyone_else_and_has_a_starter_charge():
    scheme = first("uranium-fuel-cell", 10)
    (line,) = lines_of(scheme, "uranium-235")
    loop = "kovarex-enrichment-process"
    assert max(ranks(scheme, line, loop, True)) < max(ranks(scheme, line, loop, False))
    assert max(ranks(scheme, line, loop, False)) < min(ranks(scheme, line, "uranium-fuel-cell", False))
    assert {stop.filters for stop in line.stops if stop.drops} == {("uranium-235",)}
    assert {(c.item, c.amount) for block in scheme.blocks for c in block.starter} == {("uranium-235", 80)}


def test_a_target_that_is_also_an_ingredient_has_a_belt_to_its_port_that_nobody_takes_from():
    scheme = first({"iron-gear-wheel": 80, "automation-science-pack": 60})
    (port,) = [line for line in lines_of(scheme, "iron-gear-wheel") if flows(line.sink)]
    assert all(stop.drops for stop in port.stops)


def test_a_small_target_cannot_draw_on_the_furnaces_of_another():
    scheme = first({"iron-gear-wheel": 1, "pipe": 100})
    for line in lines_of(scheme, "iron-plate"):
        assert len({scheme.blocks[stop.block].group for stop in line.stops if not stop.drops}) == 1
    assert groups(scheme)["iron-plate"] == 4


def test_without_tunnels_some_scheme_can_lift_every_line():
    found = variants("automation-science-pack", 30, max_tunnel=0)
    assert any(all(line.lift for line in scheme.lines) for scheme in found)


def test_a_silo_has_no_belt_for_its_rocket_parts():
    assert not lines_of(first("rocket-part", 0.1), "rocket-part")


def test_two_solid_products_cannot_be_parted_without_filters():
    with pytest.raises(InfeasibleError, match="Allow `filters`"):
        variants("uranium-235", 1, filters=False)


def test_burner_inserters_are_used_never_and_refused_alone():
    scheme = first("iron-plate", 10, inserters=["burner-inserter", "inserter"])
    assert {stop.near for line in scheme.lines for stop in line.stops} == {"inserter"}
    with pytest.raises(InputError, match="Add an electric one"):
        variants("iron-plate", 10, inserters=["burner-inserter"])


def test_without_tunnels_a_recycler_keeps_one_product_and_has_its_spout_left_bare():
    scheme = first("holmium-plate", 3, game="space-age-2.0", max_tunnel=0)
    recyclers = [index for index, block in enumerate(scheme.blocks) if block.group == "scrap-recycling"]
    for index in recyclers:
        drops = [stop for line in scheme.lines for stop in line.stops if stop.block == index and stop.drops]
        assert {stop.blacklist for stop in drops} == {True, False}
        assert len({stop.filters for stop in drops}) == 1
        assert [(o.x, o.y, o.kind) for o in scheme.blocks[index].openings] == [(0, 0, "spill")]
    assert recyclers


def test_more_fluid_than_a_pipe_passes_takes_several_ports():
    rates = [flow.per_minute for net in first("steam", 600_000, game="space-age-2.0").nets for flow in flows(net.sink)]
    assert max(rates) <= 4200 * 60
    assert sum(rates) == pytest.approx(600_000)


def test_without_circuits_a_cautious_scheme_gives_lubricant_a_refinery_apart():
    scheme = first("express-splitter", 1, circuits=False, caution=1)
    assert nets_of(scheme, "advanced-oil-processing", "petroleum-gas").isdisjoint(
        nets_of(scheme, "plastic-bar", "petroleum-gas")
    )


def test_the_second_fluid_of_a_cryogenic_plant_opens_only_at_the_last_port():
    scheme = first("sulfur", 120, game="space-age-2.0", machines=["cryogenic-plant"], inputs=["petroleum-gas", "water"])
    ports = {(o.x, o.y): scheme.nets[o.net].fluid for o in scheme.blocks[0].openings if o.net is not None}

    assert ports == {(0, 4): "water", (2, 4): "water", (4, 4): "petroleum-gas"}


@pytest.mark.parametrize("filters", [True, False])
def test_an_inserter_that_brings_two_items_is_the_only_one_for_both(filters):
    options = {"inputs": ["iron-plate", "copper-cable"], "inserters": ["inserter"], "filters": filters}
    scheme = first("green circuit", 40, premixed=True, **options)
    shared = [stop.filters for line in scheme.lines if len(line.items) == 2 for stop in line.stops]

    assert set(shared) == ({("iron-plate",), ("copper-cable",)} if filters else set())
    assert filters or not any(stop.filters for line in scheme.lines for stop in line.stops)


ROCKET_INPUTS = ["processing-unit", "low-density-structure", "rocket-fuel", "satellite"]


def test_one_landing_pad_fills_every_belt_and_satellites_ride_alone():
    scheme = first("space science", 1200, inputs=ROCKET_INPUTS, belt="yellow", capacity_level=7)

    assert groups(scheme) == {"satellite-launch": 6, "satellite-landing": 1}
    assert [flows(line.sink)[0].per_minute for line in lines_of(scheme, "space-science-pack")] == [600, 600]
    assert {line.items for line in lines_of(scheme, "satellite")} == {("satellite",)}


def test_more_than_one_landing_pad_can_unload_is_refused():
    with pytest.raises(InfeasibleError, match="round the one landing pad"):
        first("space science", 5000, inputs=ROCKET_INPUTS)
