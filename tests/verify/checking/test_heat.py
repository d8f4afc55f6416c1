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
