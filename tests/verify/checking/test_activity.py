"""What each entity uses, makes, moves and draws."""

import pytest

import layoutkit
from layoutkit.verify.activity.entities import checked_activity, simulated_activity, unrated_activity
from layoutkit.verify.source import open_source

# Two machines on one belt. The second is fed by two inserters.
ROW = ">>>>>> .d.dd. M..M.. ...... ...... .d..d. .>>>>>"
GEARS = {"M": "iron-gear-wheel"}


def by_tile(activity):
    return {(x, y): entity for (_, x, y), entity in activity.entities.items()}


@pytest.mark.parametrize("simulated", [False, True])
def test_a_belt_carries_less_after_each_inserter_and_inserters_share_a_machine(sketch, simulated):
    blueprint = sketch(ROW, GEARS).blueprint
    seen = open_source(blueprint)

    activity = simulated_activity(seen, layoutkit.simulate(blueprint)) if simulated else checked_activity(seen)

    at = by_tile(activity)
    first, second = (at[x, 2].uses["iron-plate"] for x in (0, 3))
    assert first > 0
    assert [at[x, 1].moves["iron-plate"] for x in (1, 3, 4)] == pytest.approx([first, second / 2, second / 2], 0.02)
    assert [at[x, 0].moves["iron-plate"] for x in (0, 2, 4, 5)] == pytest.approx(
        [first + second, second, second / 2, 0], 0.02
    )
    assert [at[x, 6].moves["iron-gear-wheel"] for x in (2, 5)] == pytest.approx([first / 2, (first + second) / 2], 0.02)
    assert sorted(at[5, 6].lane_loads) == [0, pytest.approx(at[5, 6].moves["iron-gear-wheel"] / 450)]
    assert at[1, 1].load > 0.9


def test_without_rates_the_items_are_still_known(sketch):
    at = by_tile(unrated_activity(open_source(sketch(ROW, GEARS).blueprint)))

    assert (at[1, 1].items, at[0, 2].items) == (("iron-plate",), ("iron-gear-wheel", "iron-plate"))
    assert not any(at[tile].rated for tile in [(0, 0), (1, 1), (0, 2)])


@pytest.mark.parametrize("name", ["green-beaconed-45", "smelting-stone-48", "sulfur-acid", "steam-power-70mw"])
def test_players_machines_add_up_to_what_the_simulator_counts(shared_data, name):
    path = shared_data / "players" / f"{name}.txt"
    simulation = layoutkit.simulate(path)

    activity = simulated_activity(open_source(path), simulation)

    for item, rate in simulation.produced_per_minute.items():
        assert sum(entity.makes.get(item, 0) for entity in activity.entities.values()) == pytest.approx(rate, 0.02)
    assert activity.generates.mean == pytest.approx(simulation.generated_watts)
