"""Each move alone must reach the best layout of a case that is made for it."""

from dataclasses import replace

from layoutkit import Direction
from layoutkit.model.scheme import Opening, PipeNet
from layoutkit.place.kernels.state import BEACON, JUMP, REGION, REINSERT, REROUTE, REVERSE, SHIFT, SWAP, TURN
from tests.place.pictures import BEACONS, COLD, PORT, belt, chain, machine, picture, sketch

DIGGING = replace(COLD, tunnel=0, tunnel_tile=1)
APART = """
    AAA......BBB
    AAA......BBB
    AAA......BBB
"""
ROW = """
    .............
    .............
    .............
    ..AAA.BBB.CCC
    ..AAA.BBB.CCC
    ..AAA.BBB.CCC
"""
IN_ORDER = picture("""
    >>>>>>>>>>>..
    ..i...i...i..
    ..AAA.BBB.CCC
    ..AAA.BBB.CCC
    ..AAA.BBB.CCC
""")


def rows(drawn):
    """For a case whose line may take any row."""
    return sorted(str(drawn).split())


def test_reroute_replaces_a_needless_tunnel():
    with sketch("......AAA " * 3, [belt("-A")], tuning=DIGGING) as drawn:
        assert rows(drawn)[-1] == ">[..]iAAA"
        drawn.move(REROUTE)
        assert rows(drawn) == ["......AAA", "......AAA", ">>>>>iAAA"]


def test_region_reroutes_whatever_stands_there():
    with sketch(APART, [belt("AB")], tuning=DIGGING) as drawn:
        assert "[" in str(drawn)
        drawn.move(REGION)
        assert rows(drawn) == ["AAA......BBB", "AAA......BBB", "AAAi>>>>iBBB"]


def test_shift_draws_two_machines_together_until_one_inserter_joins_them():
    with sketch(APART, chain("AB")) as drawn:
        drawn.move(SHIFT)
        assert rows(drawn) == ["AAA.BBB", "AAA.BBB", "AAAiBBB"]


def test_jump_does_the_same_in_one_go():
    with sketch(APART, chain("AB")) as drawn:
        drawn.move(JUMP)
        assert rows(drawn)[-1] in ("AAAiBBB", "BBBiAAA")


def test_swap_puts_a_chain_in_order():
    with sketch("AAA.CCC.BBB " * 3 + "........... " * 2, chain("ABC")) as drawn:
        drawn.move(SWAP)
        assert rows(drawn)[-1] in ("AAAiBBBiCCC", "CCCiBBBiAAA")


def test_reinsert_serves_a_machine_where_the_belt_passes_it():
    with sketch(ROW, [belt("-BCA")]) as drawn:
        drawn.move(REINSERT)
        assert str(drawn) == IN_ORDER


def test_reverse_turns_round_a_belt_that_doubles_back():
    with sketch(ROW, [belt("-CBA")]) as drawn:
        assert "<<<" in str(drawn)
        drawn.move(REVERSE)
        assert str(drawn) == IN_ORDER


def test_turn_faces_a_fluid_connection_towards_its_port():
    wet = machine("A", openings=(Opening(1, 0, Direction.NORTH, 0),))
    with sketch("....... " + "...AAA. " * 3, nets=[PipeNet("water", PORT)], blocks=[wet]) as drawn:
        assert str(drawn) == picture("ooooo. ...AAA ...AAA ...AAA")
        drawn.move(TURN)
        assert str(drawn) == picture("...AAA oooAAA ...AAA")


def test_beacon_removes_one_that_no_machine_needs():
    with sketch("***.AAA.*** " * 3, blocks=[machine("A", beacons=replace(BEACONS, count=1))]) as drawn:
        drawn.move(BEACON)
        assert set(rows(drawn)) in ({"***.AAA"}, {"AAA.***"})


def test_a_cut_takes_a_straight_piece_out_of_a_belt():
    with sketch(APART, [belt("AB")]) as drawn:
        assert drawn.search.cut(0, 0.3, 0)
        assert rows(drawn) == ["AAA.....BBB", "AAA.....BBB", "AAAi>>>iBBB"]


def test_a_cut_bends_round_machines():
    with sketch("AAA... " * 3 + "...... " + "..BBB. " * 3, blocks=[]) as drawn:
        assert drawn.search.cut(0, 0.3, 0)
        assert drawn.search.cut(0, 0.3, 0)
        assert drawn.search.cut(0, 0.3, 0)
        assert str(drawn) == picture("AAA AAA AAA ... BBB BBB BBB")


def test_poles_power_every_machine_and_reach_each_other():
    with sketch("AAA.BBB...........CCC " * 3, chain("AB")) as drawn:
        assert drawn.search.legalise(1000)
        assert str(drawn) == picture("""
            AAAiBBB.........+.CCC
            AAA+BBB...+.......CCC
            AAA.BBB...........CCC
        """)


def test_a_pole_with_no_hole_claims_a_tile_from_a_belt():
    with sketch(".....AAA " * 3, [belt("-A")] * 3, pole="medium") as drawn:
        assert "." not in str(drawn)
        drawn.allow(REROUTE)
        assert drawn.search.legalise(1_000_000)
        assert rows(drawn) == [">>>>iAAA", ">>>>iAAA", ">[+]iAAA"]
