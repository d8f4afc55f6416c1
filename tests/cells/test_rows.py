"""Plans with rows. Each has passed the flow check and the simulator."""

import pytest

from layoutkit import load_game, plan_factory, read_blueprint, stated_factories
from layoutkit.bench.player_cases import MATCHES
from layoutkit.bench.players import figures_of
from layoutkit.bench.replays import failed_replay
from layoutkit.model.control import Control

PLATES = ["iron-plate", "copper-plate"]
BEACONED = {"tier": "late", "capacity_level": 7, "beacons": {"count": 8, "modules": "speed-module-3"}}


def planned(*target, **options):
    """A plan whose first layout, which had rows, passed."""
    reports = []
    plan = plan_factory(*target, effort="quick", control=Control(report=reports.append), **options)
    assert not [report for report in reports if "again" in report or "failed" in report]
    return plan


def lines_of_machines(plan, recipe):
    machines = [entity for entity in plan.layout.entities if entity.recipe == recipe]
    return min(len({entity.x for entity in machines}), len({entity.y for entity in machines}))


def bends(plan):
    figures = figures_of(plan.layout, load_game(plan.game))
    return figures.tunnels + figures.curves


def test_a_stone_smelter_is_one_column_round_one_full_belt():
    plan = planned("iron-plate", 900, tier="early")

    assert lines_of_machines(plan, "iron-plate") == 2
    assert bends(plan) < 25
    assert failed_replay(plan) == ""


def test_a_lone_row_has_its_ports_on_its_own_belts():
    plan = planned("iron-stick", 700, inputs=PLATES, capacity_level=2)

    assert (plan.width, bends(plan)) == (
        3 * plan.bill["assembling-machine-2"] // lines_of_machines(plan, "iron-stick"),
        0,
    )


def test_three_cable_machines_feed_two_circuit_machines_at_their_full_rate():
    plan = planned("green circuit", 720, inputs=PLATES, capacity_level=2)

    assert plan.bill["assembling-machine-2"] == 20
    assert not any("copper-cable" in entity.carries for entity in plan.layout.entities)


@pytest.mark.parametrize(
    ("item", "rate", "options"),
    [
        pytest.param("plastic-bar", 960, {"inputs": ["petroleum-gas"], "capacity_level": 2}, id="a pipe on each side"),
        pytest.param("sulfur", 480, {"inputs": ["petroleum-gas"], "mirror": False}, id="two fluids, not mirrored"),
        pytest.param("engine-unit", 45, {"inputs": ["steel", "gear", "pipe"], "ports": "north-south"}, id="turned"),
        pytest.param("iron-plate", 2700, BEACONED | {"modules": "productivity-module-3"}, id="shared beacons"),
        pytest.param("iron-plate", 450, {"pole": "substation"}, id="a large pole"),
        pytest.param("iron-plate", 450, {"tier": "early", "max_tunnel": 0}, id="no tunnels"),
    ],
)
def test_machines_stand_in_line(item, rate, options):
    plan = planned(item, rate, **options)

    assert lines_of_machines(plan, item) <= 4
    assert options.get("mirror", True) or not any(entity.mirror for entity in plan.layout.entities)


def test_a_frame_too_tight_for_rows_is_filled_with_free_machines():
    plan = plan_factory("red science", 54, inputs=["gear", "copper"], max_width=13, max_height=9)

    assert plan.width <= 13 and plan.height <= 9


def test_dense_takes_rows_where_they_are_smaller():
    plan = planned("iron-plate", 900, tier="early", style="dense", premixed=True)

    assert lines_of_machines(plan, "iron-plate") <= 4
    assert plan.area < 600


def test_our_count_of_the_players_figures_is_the_published_one(shared_data):
    game = load_game()
    for match in MATCHES:
        blueprint = stated_factories(shared_data / "players" / f"{match.id}.txt")[0].blueprint
        ours, theirs = figures_of(read_blueprint(blueprint, game), game), match.player
        assert (ours.area, ours.tunnels, ours.curves) == (theirs.area, theirs.tunnels, theirs.curves)
