"""One slip gives one fault, on its own tile."""

from collections import Counter

import pytest

from layoutkit import load_game, plan_factory, read_blueprint, write_blueprint
from layoutkit.bench.faults import tally
from layoutkit.model.geometry import Direction
from layoutkit.model.layout import Layout
from layoutkit.model.site import Site
from layoutkit.verify.check import check_factory

NORTH, EAST, SOUTH, WEST = Direction
CIRCUITS = """
    >>>.......<<<<
    .d.........d..
    C.........E...
    ..............
    ..............
    .d........u.d.
    .>>>[..]>>>.>>
"""
KEY = {"C": "copper-cable", "E": "electronic-circuit"}
PORTS = {"inputs": [("copper-plate", 0, 0), ("iron-plate", 13, 0)], "outputs": [("electronic-circuit", 13, 6, 15)]}


def edited(picture, x, y, sign):
    rows = picture.split()
    rows[y] = rows[y][:x] + sign + rows[y][x + 1 :]
    return " ".join(rows)


def faults(factory):
    return [(fault.kind, fault.x, fault.y) for fault in check_factory(factory).faults]


@pytest.mark.parametrize("ports", [PORTS, {}], ids=["declared", "inferred"])
@pytest.mark.parametrize(
    ("x", "y", "sign", "fault"),
    [
        (1, 1, "u", ("inserter-direction", 1, 1)),
        (1, 5, "u", ("inserter-direction", 1, 5)),
        (10, 5, "d", ("inserter-direction", 10, 5)),
        (9, 6, "<", ("head-to-head", 9, 6)),
        (2, 6, "^", ("belt-direction", 2, 6)),
        (2, 6, ".", ("belt-gap", 2, 6)),
        (7, 6, ".", ("unpaired-tunnel", 4, 6)),
        (4, 6, ".", ("unpaired-tunnel", 7, 6)),
        (7, 6, "[", ("unpaired-tunnel", 7, 6)),
        (11, 1, ".", ("missing-ingredient", 11, 3)),
        (1, 5, ".", ("stuck-product", 1, 3)),
    ],
)
def test_a_slip_is_blamed_and_its_effects_are_not(sketch, ports, x, y, sign, fault):
    assert faults(sketch(CIRCUITS, KEY, **ports)) == []
    assert faults(sketch(edited(CIRCUITS, x, y, sign), KEY, **ports)) == [fault]


def test_two_slips_give_two_faults(sketch):
    picture = edited(edited(CIRCUITS, 2, 6, "."), 11, 1, "u")
    assert sorted(faults(sketch(picture, KEY, **PORTS))) == [("belt-gap", 2, 6), ("inserter-direction", 11, 1)]


def test_tunnel_ends_too_far_apart_are_named(sketch):
    (fault,) = check_factory(sketch("*>[.........]>", inputs=[("coal", 1, 0)], outputs=[("coal", 13, 0)])).faults
    assert (fault.kind, fault.x) == ("unpaired-tunnel", 12)
    assert "at most 5 tiles" in fault.message


def test_an_accidental_side_load_is_blamed(sketch):
    picture = ".v..... >>>>>>. .....d. ....M.. ....... ....... .....d. .....c."
    inputs = [("iron-plate", 0, 1), ("coal", 1, 0)]
    assert faults(sketch(picture, {"M": "iron-gear-wheel"}, inputs, [("iron-gear-wheel", 5, 7)])) == [
        ("side-load", 1, 0)
    ]


def test_a_furnace_may_be_passed_by_only_one_ore(sketch):
    inputs = [("iron-ore", 0, 0, None, "left"), ("stone", 0, 0, None, "right")]
    factory = sketch(
        ">> .d F. .. .. .d .c", {"F": "electric-furnace"}, inputs, [("iron-plate", 1, 6), ("stone-brick", 1, 6)]
    )
    assert faults(factory) == [("wrong-item", 1, 3)]


REFINERY = """
    +.+.+
    O....
    .....
    .....
    .....
    .....
    .+.+.
    .+.+.
"""
OIL_IN = [("water", 1, 7), ("crude-oil", 3, 7)]
OIL_OUT = [("heavy-oil", 0, 0), ("light-oil", 2, 0), ("petroleum-gas", 4, 0)]


def refinery(**settings):
    return {"O": ("oil-refinery", {"recipe": "advanced-oil-processing", **settings})}


@pytest.mark.parametrize(
    ("picture", "settings", "outputs", "found"),
    [
        (REFINERY, {}, OIL_OUT, []),
        (edited(REFINERY, 1, 6, "."), {}, OIL_OUT, [("pipe-gap", 1, 6)]),
        (edited(REFINERY, 2, 7, "+"), {}, OIL_OUT, [("mixed-fluids", 2, 7)]),
        (REFINERY, {"direction": EAST}, OIL_OUT, [("missed-port", 2, 3)]),
        (REFINERY, {"mirror": True}, OIL_OUT, [("missed-port", 2, 3)]),
        (REFINERY, {}, OIL_OUT[1:], [("stuck-by-product", 2, 3)]),
    ],
)
def test_slips_in_pipework(sketch, picture, settings, outputs, found):
    factory = sketch(picture, refinery(**settings), OIL_IN, outputs)
    assert faults(factory) == found
    assert check_factory(factory).max_per_minute["petroleum-gas"] == (0 if found else 660)


def test_a_missing_pipe_to_ground_is_named(sketch):
    factory = sketch("+(....+", inputs=[("water", 0, 0)], outputs=[("water", 6, 0)])
    (fault,) = check_factory(factory).faults
    assert (fault.kind, fault.x) == ("unpaired-pipe", 1)
    assert "(5, 0)" in fault.message


LIFTS = ">r>>>>>>r>>>>>>r> .*......*......*."
LIFT_PORTS = {"inputs": [("coal", 0, 0)], "outputs": [("coal", 16, 0)]}
WIRES = [((1, 1), (8, 1), "copper"), ((8, 1), (15, 1), "copper")]


def test_a_missing_pole_is_one_fault_though_it_also_splits_the_network(sketch):
    assert faults(sketch(LIFTS, wires=WIRES, **LIFT_PORTS)) == []
    broken = sketch(edited(LIFTS, 8, 1, "."), **LIFT_PORTS)
    assert faults(broken) == [("unpowered", 8, 0)]
    assert check_factory(broken).max_per_minute == {"coal": 0}


def test_poles_without_wires_are_one_fault(sketch):
    assert faults(sketch(LIFTS, **LIFT_PORTS)) == [("unwired", 1, 1)]


def test_a_wire_too_long_to_exist_joins_nothing(sketch):
    picture = ">r>>>>>>>>>>>>>r> .*.............*."
    assert faults(sketch(picture, wires=[((1, 1), (15, 1), "copper")], **LIFT_PORTS)) == [("split-power", 15, 1)]


@pytest.mark.parametrize(
    ("picture", "key", "fault"),
    [
        ("M.. .c.", {"M": "assembling-machine-1"}, ("overlap", 1, 1)),
        ("crM", {"M": "assembling-machine-1"}, ("recipe", 3, 1)),
        ("M", {"M": ("assembling-machine-1", {"recipe": "plastic-bar"})}, ("recipe", 1, 1)),
        ("M", {"M": ("beacon", {"modules": ("productivity-module",)})}, ("module", 1, 1)),
    ],
)
def test_entities_that_cannot_be_built_or_set_so(sketch, picture, key, fault):
    assert faults(sketch(picture, key)) == [fault]


def test_ports_and_ground_are_checked(sketch):
    site = Site(area=(0, -3, 30, 5), blocked=((1, 0, 1, 0),), power="external")
    assert faults(sketch(">>>", inputs=[("coal", 0, 0)], outputs=[("coal", 2, 0)], site=site)) == [("ground", 1, 0)]
    assert faults(sketch(">>>", inputs=[("coal", 0, 0)], outputs=[("coal", 2, 1)])) == [("port", 2, 1)]


def test_harmless_oddities_and_what_is_not_modelled_are_notes(sketch):
    picture = edited(edited(edited(edited(CIRCUITS, 4, 0, ">"), 5, 0, "<"), 4, 2, "["), 6, 2, "Q")
    verdict = check_factory(sketch(picture, KEY | {"Q": "roboport"}, hand_sizes={"inserter": 1}, **PORTS))

    assert verdict.ok
    assert sorted(note.kind for note in verdict.notes) == ["head-to-head", "not-modelled", "unpaired-tunnel"]
    assert "Robots" in str(verdict)


def test_without_poles_the_rate_is_still_told(sketch):
    factory = sketch(">r> ...", inputs=[("coal", 0, 0)], outputs=[("coal", 2, 0)])
    layout = read_blueprint(factory.blueprint, load_game())
    bare = factory.model_copy(update={"blueprint": write_blueprint(Layout(layout.entities[:3]), load_game())})

    assert faults(bare) == [("unpowered", 1, 0)]
    assert "With power, it could deliver 51.43 coal" in str(check_factory(bare))


def test_slips_in_a_planned_factory_are_found_on_the_spot():
    plan = plan_factory("plastic-bar", 100, effort="quick")
    counts = sum(tally([plan], 2, lambda message: None).values(), Counter())

    assert counts["missed"] == counts["several"] == 0
    assert counts["on the spot"] >= 0.7 * counts.total()
