from dataclasses import replace
from functools import cache

import pytest

from layoutkit import Control, Entity, check, read_blueprint, simulate
from layoutkit.plan.design import design_whole
from layoutkit.plan.proof import prove_districts
from layoutkit.scale.districts import in_districts, repeated
from layoutkit.verify.copies import copies_simulated
from tests.specs import spec_for


@cache
def districts(ports="west-east"):
    spec = spec_for({"automation-science-pack": 45}, effort="quick", inputs="iron, copper", ports=ports)
    one, count = in_districts(spec, largest=80)
    district = design_whole(one, Control())
    whole = prove_districts(spec, repeated(spec.catalogue, spec.frame, district.draft, count), district, Control())
    return spec, district, whole


@pytest.mark.parametrize("ports", ["west-east", "north-south"])
def test_one_district_stands_for_all_as_a_run_of_the_whole_shows(ports):
    _, _, whole = districts(ports)

    run = simulate(whole.factory)

    assert "like districts" in whole.simulation.notes[-1]
    assert not check(whole.factory).faults
    assert whole.simulation.delivered_per_minute == pytest.approx(run.delivered_per_minute, rel=0.01)
    assert {(m.x, m.y) for m in whole.simulation.machines} == {(m.x, m.y) for m in run.machines}


def test_the_wires_of_the_string_join_all_districts():
    spec, _, whole = districts()
    layout = read_blueprint(whole.factory.blueprint, spec.game)
    poles = {number for number, entity in enumerate(layout.entities) if entity.name in spec.game.poles}

    assert len(layout.wires) == len(poles) - 1
    assert {end for wire in layout.wires for end in (wire.a, wire.b)} == poles


@pytest.mark.parametrize("change", ["turned", "added"])
def test_a_copy_that_differs_is_not_taken_on_trust(change):
    spec, district, whole = districts()
    layout = read_blueprint(whole.factory.blueprint, spec.game)
    entities = list(layout.entities)
    last = max(number for number, entity in enumerate(entities) if entity.name in spec.game.inserters)
    if change == "turned":
        entities[last] = replace(entities[last], direction=entities[last].direction.opposite)
    else:
        entities.append(Entity("transport-belt", -1, 0))

    def verdict(layout):
        return copies_simulated(whole.factory, layout, district.factory, district.simulation, Control())

    assert verdict(layout)
    assert verdict(replace(layout, entities=tuple(entities))) is None


def test_limits_on_its_size_keep_a_factory_in_one_district():
    assert in_districts(spec_for({"automation-science-pack": 45}, max_height=50), largest=80)[1] == 1


def test_districts_in_which_things_spoil_each_need_their_starter():
    spec = spec_for({"yumako-mash": 600}, game="space-age-2.0", effort="quick")
    one, count = in_districts(spec, largest=60)
    district = design_whole(one, Control())

    whole = prove_districts(spec, repeated(spec.catalogue, spec.frame, district.draft, count), district, Control())
    cold = whole.factory.model_copy(update={"starter": district.factory.starter})

    assert "like districts" in whole.simulation.notes[-1]
    assert simulate(whole.factory).delivered_per_minute["yumako-mash"] >= 600
    assert (
        copies_simulated(
            cold, read_blueprint(cold.blueprint, spec.game), district.factory, district.simulation, Control()
        )
        is None
    )
