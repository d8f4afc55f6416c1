import pytest

from layoutkit import Simulator, check, simulate

SPACE_AGE, MINUTE = "space-age-2.0", 60
MASHER = {"M": ("biochamber", {"recipe": "yumako-processing"})}


def notes_on_spoiling(factory):
    return [note.message for note in check(factory).notes if note.kind == "spoiling"]


@pytest.mark.parametrize("picture", ["c", ">"])
def test_mash_spoils_after_three_minutes_in_a_chest_or_on_a_belt(sketch, picture):
    simulator = Simulator(sketch(picture, game=SPACE_AGE))
    simulator.put((0, 0), "yumako-mash", 4)

    simulator.advance(3 * MINUTE - 2)
    assert simulator.contents((0, 0)) == {"yumako-mash": 4}
    simulator.advance(4)
    assert simulator.contents((0, 0)) == {"spoilage": 4}


def test_merged_stacks_take_the_mean_freshness(sketch):
    simulator = Simulator(sketch("c", game=SPACE_AGE))
    simulator.put((0, 0), "yumako-mash", 10)
    simulator.advance(2 * MINUTE)
    simulator.put((0, 0), "yumako-mash", 30)

    simulator.advance(2.5 * MINUTE - 2)
    assert simulator.contents((0, 0)) == {"yumako-mash": 40}
    simulator.advance(4)
    assert simulator.contents((0, 0)) == {"spoilage": 40}


def test_an_item_keeps_its_age_through_hands_and_belts(sketch):
    simulator = Simulator(sketch("cr>>>rc", game=SPACE_AGE))
    simulator.put((0, 0), "iron-bacteria", 3)

    simulator.advance(MINUTE - 2)
    assert simulator.contents((6, 0)) == {"iron-bacteria": 3}
    simulator.advance(4)
    assert simulator.contents((6, 0)) == {"iron-ore": 3}


def test_a_product_inherits_the_freshness_of_its_ingredient_but_not_of_its_fuel(sketch):
    simulator = Simulator(sketch("M..rc", MASHER, game=SPACE_AGE))
    simulator.put((0, 0), "yumako", 1)
    simulator.advance(40 * MINUTE)
    simulator.put((0, 0), "nutrients", 1)

    simulator.advance(MINUTE - 3)
    assert simulator.contents((4, 0)) == {"yumako-mash": 3}
    simulator.advance(6)
    assert simulator.contents((4, 0)) == {"spoilage": 3}


def test_what_spoils_in_a_machine_stops_it_until_it_is_taken_out(sketch):
    simulator = Simulator(sketch("M", MASHER, game=SPACE_AGE))
    simulator.put((0, 0), "nutrients", 5)
    simulator.advance(6 * MINUTE)
    simulator.put((0, 0), "nutrients", 5)
    simulator.put((0, 0), "yumako", 50)

    simulator.advance(1)
    assert simulator.status((0, 0)) == "output-full"
    assert simulator.take((0, 0), "spoilage", 50) == 5
    simulator.advance(1)
    assert simulator.status((0, 0)) == "working"


def test_eggs_that_stand_still_hatch_and_fail_the_run(sketch):
    factory = sketch(">>>", inputs=[("pentapod-egg", 0, 0)], outputs=[("pentapod-egg", 2, 0)], game=SPACE_AGE)

    flowing, blocked = simulate(factory), simulate(factory, block_seconds=16 * MINUTE)

    assert flowing.failure is None and flowing.freshness["pentapod-egg"] > 0.99
    assert "pentapod-egg hatch" in blocked.failure


def test_a_belt_and_a_machine_that_spoilage_cannot_leave_are_noted(sketch):
    key = {"A": "nutrients-from-fish", "f": ("inserter", {"direction": 3, "filters": ("nutrients",)})}
    ports = {"inputs": [("raw-fish", 0, 0)], "outputs": [("nutrients", 7, 0)], "game": SPACE_AGE}

    machine, belt = notes_on_spoiling(sketch(">>rA..f>", key, **ports))

    assert "No inserter takes spoilage" in machine and "Nothing takes spoilage off this belt" in belt
    assert notes_on_spoiling(sketch(">>rA..r> .d .c", key, **ports)) == []


def test_the_published_bioflux_block_reaches_its_authors_rate(shared_data):
    path = shared_data / "space-age/sa-gleba-bioflux.txt"

    assert check(path).ok
    assert simulate(path).delivered_per_minute["bioflux"] == pytest.approx(14_400, rel=0.05)
