"""Only what is sure is blamed: robots, circuits, mods and parameters give notes, and no rate is made up."""

from threading import Event

import pytest

from layoutkit import Control, Direction, InputError, Layout, TimedOutError, check, draw, load_game, read_blueprint
from layoutkit import simulate as simulate_source
from layoutkit.blueprint.write import write_book
from layoutkit.verify import limits
from layoutkit.verify.check import check_factory

GEARS = {"M": "iron-gear-wheel"}
WIRED = {"control_behavior": {"set_recipe": True}}


def assert_no_fault_and_no_rate(factory):
    verdict, simulation = check(factory), simulate_source(factory)
    assert (verdict.faults, verdict.max_per_minute, verdict.megawatts) == ((), {}, 0)
    assert (simulation.delivered_per_minute, simulation.failure) == ({}, None)
    assert all(port.per_minute is None for port in (*verdict.outputs, *simulation.outputs))
    assert "not modelled" in str(verdict) and "not modelled" in str(simulation)
    assert draw(factory, "svg").startswith(b"<svg")


@pytest.mark.parametrize("setting", [{"recipe": "parameter-0"}, {"recipe": "mod-widget"}, WIRED, {"name": "mod-press"}])
def test_what_follows_a_machine_of_unknown_work_has_no_rate(sketch, edited, setting):
    factory = sketch("crN..rM..rc", GEARS | {"N": "copper-cable"}, wires=[((0, 0), (2, 0), "red")])
    assert_no_fault_and_no_rate(edited(factory, {(3, 1): setting}))


def test_a_product_may_go_to_a_machine_of_unknown_work(sketch, edited):
    factory = sketch("crM..rN..rc", GEARS | {"N": "copper-cable"})
    assert_no_fault_and_no_rate(edited(factory, {(7, 1): {"recipe": "parameter-1"}}))


def test_a_mods_pump_may_fill_a_row_of_boilers(sketch, edited):
    factory = sketch("E..E.. . . . . X..X.. ......c", {"E": "steam-turbine", "X": "heat-exchanger"})
    assert not check(factory).ok
    assert_no_fault_and_no_rate(edited(factory, {(6, 6): {"name": "mod-pump"}}))


def test_a_fault_elsewhere_is_still_found_and_a_rate_elsewhere_still_given(sketch, edited):
    def checked(picture):
        return check(edited(sketch(picture, GEARS | {"N": "pipe"}), {(3, 1): {"recipe": "parameter-0"}}))

    assert checked("crN..rc . . crM..rc").max_per_minute == pytest.approx({"iron-gear-wheel": 25.71}, rel=0.001)
    assert [(fault.kind, fault.y) for fault in checked("crN..rc . . crM..lc").faults] == [("inserter-direction", 3)]


def test_a_mods_pole_may_power_anything(sketch, edited):
    factory = sketch("crM..rc........*", GEARS)
    assert not check(factory).ok
    assert check(edited(factory, {(15, 0): {"name": "mod-tall-pole"}})).ok


def test_a_circuit_may_keep_two_ores_apart(sketch, edited):
    inputs = [("iron-ore", 0, 0), ("copper-ore", 0, 1)]
    factory = sketch("crF..rc cr", {"F": "electric-furnace"}, inputs, wires=[((0, 0), (1, 0), "red")])
    assert not check(factory).ok
    assert check(edited(factory, {(1, 0): {"control_behavior": {"circuit_enabled": True}}})).ok


def test_a_filter_on_quality_alone_is_not_empty(sketch, edited):
    sorting = {"use_filters": True, "filters": [{"index": 1, "quality": "rare", "comparator": "≥"}]}
    assert_no_fault_and_no_rate(edited(sketch("crM..rc", GEARS, game="space-age-2.0"), {(5, 0): sorting}))


@pytest.mark.parametrize("chest", ["passive-provider-chest", "iron-chest"])
def test_a_chest_is_a_way_out_though_an_idle_inserter_reaches_into_it(sketch, chest):
    factory = sketch("crM..rprN..rc .......... ......cr", GEARS | {"N": "pipe", "p": chest})
    verdict = check(factory)

    assert verdict.faults == ()
    assert verdict.max_per_minute["iron-gear-wheel"] == pytest.approx(25.71, rel=0.001)
    assert simulate_source(factory).delivered_per_minute["iron-gear-wheel"] == pytest.approx(25.71, rel=0.005)


def test_a_machine_that_breeds_its_ingredient_has_ports_and_a_rate(sketch):
    key = {"K": ("centrifuge", {"recipe": "kovarex-enrichment-process"})}
    assert not check(sketch("K.. ... ... d.u >>>>>", key)).ok  # nothing brings more uranium-238

    verdict = check(sketch(".K.. ... ... .d.u >>>>>", key))
    assert verdict.max_per_minute == pytest.approx({"uranium-235": 1})
    assert [(port.item, port.per_minute) for port in verdict.inputs] == [("uranium-238", pytest.approx(3))]


def test_belts_alone_carry_no_named_item(sketch):
    factory = sketch(">>>")
    assert check(factory).max_per_minute == {"anything": 900}
    assert simulate_source(factory).delivered_per_minute == pytest.approx({"anything": 900}, rel=0.005)


def test_an_input_that_is_also_an_output_has_no_bound_to_show(sketch):
    verdict = check(sketch("++", inputs=[("water", 0, 0)], outputs=[("water", 1, 0)]))
    assert (verdict.max_per_minute, verdict.outputs[0].per_minute) == ({}, None)


@pytest.mark.parametrize(("boiler", "megawatts"), [("heat-exchanger", 5.82), ("boiler", 1.8)])
def test_a_turbine_gives_what_its_steam_holds(sketch, boiler, megawatts):
    factory = sketch("E.. . . . . X..lc ...++", {"E": "steam-turbine", "X": boiler})
    assert check(factory).megawatts == pytest.approx(megawatts)
    assert simulate_source(factory).generated_watts == pytest.approx(megawatts * 1e6, rel=0.005)


def test_a_lone_exit_that_is_fed_from_the_side_filters_a_lane(sketch):
    verdict = check(sketch("v...... v...... ]>>>>>> ...d... ..M..rc", GEARS))
    assert verdict.ok and "unpaired-tunnel" not in [note.kind for note in verdict.notes]


def test_a_balancer_that_does_not_balance_has_a_fault(sketch):
    verdict = check(sketch("^^^ ^S. S.^ ^^^", {"S": ("splitter", {"direction": Direction.NORTH})}))
    assert [fault.kind for fault in verdict.faults] == ["unbalanced"]


def test_two_inserters_with_one_ingredient_get_a_warning(sketch):
    inputs = [("iron-plate", 0, 0), ("copper-cable", 0, 0), ("iron-plate", 0, 1)]
    verdict = check(sketch("crM..rc cr", {"M": "electronic-circuit"}, inputs))
    assert verdict.ok and "shared-ingredient" in [note.kind for note in verdict.notes]


def test_a_book_is_reported_page_by_page(sketch):
    game, cancel = load_game(), Event()
    page = read_blueprint(sketch(">>>").blueprint, game)
    seen = []

    def stop_after(number, verdict):
        seen.append((number, verdict.ok))
        cancel.set()

    with pytest.raises(TimedOutError):
        check(write_book([page, Layout(page.entities)], game), control=Control(cancel=cancel), on_page=stop_after)
    assert seen == [(1, True)]


def test_work_that_is_stopped_gives_no_result(sketch):
    factory = sketch("crM..rc", GEARS)
    with pytest.raises(TimedOutError):
        check_factory(factory, Control(deadline=0))
    with pytest.raises(TimedOutError):
        simulate_source(factory, time_limit=1e-9)


def test_a_blueprint_that_is_too_large_is_refused_before_the_work(sketch, monkeypatch):
    monkeypatch.setattr(limits, "MAX_ENTITIES", 3)
    assert check(sketch(">>*")).ok
    for work in (check, simulate_source, draw):
        with pytest.raises(InputError, match="the limit is 3"):
            work(sketch(">>>*"))


def test_too_many_inserters_are_refused_before_the_run(sketch, monkeypatch):
    monkeypatch.setattr(limits, "MAX_SIMULATED_INSERTERS", 1)
    assert simulate_source(sketch("crc")).settled
    with pytest.raises(InputError, match="has 2 inserters"):
        simulate_source(sketch("crcrc"))
