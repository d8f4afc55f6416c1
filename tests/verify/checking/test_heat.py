import pytest

from layoutkit import check, simulate

KEY = {"N": "nuclear-reactor", "=": "heat-pipe", "X": "heat-exchanger"}


def steam_made(sketch, pipes, exchangers=4):
    """One reactor, a line of heat pipes, and exchangers along its end. Their steam is taken away."""
    lead, end = "." * pipes, 5 + pipes + 3 * exchangers
    picture = f"""
        .....{lead}{"+++" * exchangers}
        N....{lead}{"X.." * exchangers}
        .....{lead}{"..." * exchangers}+
        .....{"=" * pipes}{"===" * exchangers}
        .
        .
        ud*
        cc
    """
    inputs = [("water", end, 2), ("uranium-fuel-cell", 0, 7)]
    return sketch(picture, KEY, inputs, [("steam", end - 1, 0), ("depleted-uranium-fuel-cell", 1, 7)])


@pytest.mark.parametrize(("pipes", "share"), [(120, 1), (200, 0.54)])
def test_heat_gets_only_so_far(sketch, pipes, share):
    """Carrying P MW costs 1 + P / 15 degrees a tile, out of 500: 40 MW gets 136 tiles, and 21.6 MW gets 205."""
    made = simulate(steam_made(sketch, pipes)).delivered_per_minute["steam"]

    assert made == pytest.approx(share * 4 * 103.09 * 60, rel=0.02)


def test_exchangers_get_no_more_than_their_reactor_gives(sketch):
    factory = steam_made(sketch, 2, exchangers=6)
    result = simulate(factory)

    assert check(factory).max_per_minute["steam"] == pytest.approx(4 * 103.09 * 60, rel=1e-3)
    assert result.delivered_per_minute["steam"] == pytest.approx(4 * 103.09 * 60, rel=5e-3)
    assert {machine.lacks for machine in result.machines} == {None, "heat"}


def test_an_exchanger_that_no_reactor_heats_is_a_fault(sketch, edited):
    faults = check(edited(steam_made(sketch, 2), without="heat-pipe")).faults

    assert [fault.kind for fault in faults] == ["no-heat"]


def test_a_bare_solar_field_gives_seven_tenths_of_its_rating(sketch):
    field = sketch("S..S..", {"S": "solar-panel"})

    assert check(field).megawatts == pytest.approx(0.084)
    assert simulate(field).generated_watts == pytest.approx(84_000, rel=1e-3)


def test_a_players_legendary_plant_gives_what_its_author_says(shared_data):
    path = shared_data / "space-age" / "sa-nuclear.txt"

    assert simulate(path).generated_watts == pytest.approx(2.8e9, rel=0.01)


def on_aquilo(sketch, picture, **fields):
    """A belt of ice along the top, and a tower that is fed from a chest by a burner inserter."""
    key = {"=": "heat-pipe", "H": "heating-tower", "b": ("burner-inserter", {"direction": 2})}
    rows = picture.split()
    inputs = [("ice", 0, 0, 900), ("rocket-fuel", 0, len(rows) - 1, 9.6)]
    outputs = [("ice", len(rows[0]) - 1, 0, 900)]
    return sketch(picture, key, inputs, outputs, **{"game": "space-age-2.0", "planet": "aquilo"} | fields)


def test_a_corner_is_enough_to_keep_a_belt_from_freezing(sketch):
    factory = on_aquilo(sketch, ">>>>>> .==== H.. . . b c")

    assert check(factory).ok and simulate(factory).delivered_per_minute["ice"] == pytest.approx(900, rel=0.01)


def test_one_frozen_belt_stops_its_run_but_only_where_things_freeze(sketch):
    factory = on_aquilo(sketch, ">>>>>>> .==== H.. . . b c")
    verdict, result = check(factory), simulate(factory)

    assert [(fault.kind, fault.x) for fault in verdict.faults] == [("frozen", 6)]
    assert verdict.max_per_minute["ice"] == result.delivered_per_minute["ice"] == 0
    assert check(factory, planet="nauvis").ok and not simulate(factory, planet="nauvis").failure


def test_a_tower_can_keep_only_so_much_warm(sketch):
    key = {"=": "heat-pipe", "H": "heating-tower", "B": "beacon"}

    def faults(beacons):
        picture = f"...{'B..' * beacons} . H.. ...{'===' * beacons}"
        verdict = check(sketch(picture, key, game="space-age-2.0", planet="aquilo"))
        return [fault.message for fault in verdict.faults if fault.kind == "frozen"]

    assert faults(100) == [] and "takes 40.4 MW" in faults(101)[0]


def test_recipes_that_run_only_on_aquilo_put_a_blueprint_there(sketch):
    key = {"C": ("cryogenic-plant", {"recipe": "cryogenic-science-pack"})}

    assert "frozen" in {fault.kind for fault in check(sketch("C", key, game="space-age-2.0")).faults}


def test_nothing_freezes_in_a_players_design_for_aquilo(shared_data):
    assert check(shared_data / "space-age" / "sa-aquilo-rocket-fuel.txt", planet="aquilo").ok
