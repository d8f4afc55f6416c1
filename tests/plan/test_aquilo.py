from dataclasses import replace
from functools import cache

import pytest

from layoutkit import InputError, Plan, check, load_game, plan_factory, simulate, solve_ratios
from layoutkit.blueprint.write import write_blueprint
from layoutkit.heating.plot import Plot
from layoutkit.heating.tunnels import dig_at
from layoutkit.model.geometry import Direction
from layoutkit.model.layout import Entity, Layout
from layoutkit.rules.catalogue import Catalogue

SPACE_AGE = "space-age-2.0"
EAST, SOUTH, WEST = Direction.EAST, Direction.SOUTH, Direction.WEST


@cache
def lithium(**options):
    return plan_factory("lithium-plate", 15, game=SPACE_AGE, effort="quick", **options)


def with_chest_for(plan, entity):
    """Chests neither freeze nor carry heat, and the wires keep their places."""
    layout = plan.layout
    entities = tuple(Entity("iron-chest", e.x, e.y) if e == entity else e for e in layout.entities)
    return plan.model_copy(
        update={"blueprint": write_blueprint(replace(layout, entities=entities), load_game(SPACE_AGE))}
    )


def test_ratios_give_the_heat_of_the_machines_and_the_fuel_of_a_tower():
    heating = solve_ratios("lithium-plate", 15, game=SPACE_AGE).heating

    assert (heating.machine_watts, heating.fuel, float(heating.fuel_per_minute)) == (300e3, "rocket-fuel", 9.6)
    assert solve_ratios("lithium-plate", 15, game=SPACE_AGE, fuel="solid-fuel").heating.fuel_per_minute == 80
    assert solve_ratios("gears", 15, game=SPACE_AGE).heating is None


def test_a_plan_for_aquilo_has_a_fuelled_tower_and_heat_beside_all_that_freezes(tmp_path):
    lithium().save(tmp_path)
    plan, game = Plan.load(tmp_path), load_game(SPACE_AGE)
    hot = {tile for e in plan.layout.entities if game.entities[e.name].heat for tile in e.tiles()}
    near = {(x + dx, y + dy) for x, y in hot for dx in (-1, 0, 1) for dy in (-1, 0, 1)}

    assert all(near & set(e.tiles()) for e in plan.layout.entities if game.entities[e.name].heating_watts)
    assert plan.planet == "aquilo" and plan.bill["heating-tower"] == 1
    assert plan.simulation.consumed_per_minute["rocket-fuel"] == pytest.approx(9.6, rel=0.01)
    assert all(port.x == 0 for port in plan.inputs) and all(port.x == plan.width - 1 for port in plan.outputs)
    assert "against freezing" in str(plan)


def test_a_tower_does_not_start_without_its_first_fuel():
    assert simulate(lithium().model_copy(update={"starter": ()})).failure


@pytest.mark.parametrize("options", [{}, {"heating": "port"}])
def test_the_bare_string_runs_on_aquilo_too(options):
    string = lithium(**options).blueprint

    assert check(string, planet="aquilo").ok
    assert simulate(string, planet="aquilo").delivered_per_minute["lithium-plate"] >= 15 * 0.995


def test_heat_may_come_in_at_a_port():
    plan = lithium(heating="port")
    (port,) = plan.heat_ports

    assert "heating-tower" not in plan.bill and port.x == 0 and f"at {port.degrees:g} degrees" in str(plan)
    assert simulate(plan.model_copy(update={"heat_ports": (port.model_copy(update={"degrees": 32}),)})).failure
    assert {fault.kind for fault in check(plan.model_copy(update={"heat_ports": ()})).faults} == {"frozen"}


def test_a_plan_that_loses_its_tower_fails_both_proofs():
    tower = next(entity for entity in lithium().layout.entities if entity.name == "heating-tower")
    cold = with_chest_for(lithium(), tower)

    assert "frozen" in {fault.kind for fault in check(cold).faults}
    assert {machine.lacks for machine in simulate(cold).machines} == {"heat"}


def test_a_large_factory_has_a_tower_in_each_part():
    options = {"inputs": ["iron-plate"], "machines": ["assembling-machine-1"], "planet": "aquilo", "effort": "quick"}
    plan = plan_factory("iron-stick", 7900, game=SPACE_AGE, **options)

    assert plan.bill["heating-tower"] > 1 and check(plan).ok


def test_pins_are_refused_where_things_freeze():
    with pytest.raises(InputError, match="port_tiles"):
        plan_factory(
            "ammonia", 600, game=SPACE_AGE, port_tiles=[{"item": "ammonia", "x": 0, "y": 0, "direction": "east"}]
        )


def dug(pieces, tile):
    dig = dig_at(Plot(Layout(tuple(pieces)), Catalogue(load_game(SPACE_AGE), "transport-belt")), tile)
    return dig and [(end.x, end.direction) for end in dig.new]


def row(name, direction=Direction.NORTH):
    return [Entity(name, x, 0, direction=direction) for x in range(5)]


def test_a_straight_belt_or_pipe_dives_under_a_tile():
    assert dug(row("transport-belt", EAST), (2, 0)) == [(1, EAST), (3, EAST)]
    assert dug(row("pipe"), (2, 0)) == [(1, WEST), (3, EAST)]


@pytest.mark.parametrize(
    ("pieces", "tile"),
    [
        ([*row("transport-belt", EAST), Entity("transport-belt", 3, -1, direction=SOUTH)], (2, 0)),  # a side-load
        ([*row("transport-belt", EAST), Entity("inserter", 2, 1)], (2, 0)),
        ([*row("pipe"), Entity("pipe", 1, 1)], (2, 0)),  # a branch
        ([*row("pipe"), Entity("pipe-to-ground", -2, 0, direction=WEST)], (2, 0)),  # it passes under
        (row("pipe"), (4, 0)),
    ],
)
def test_no_tunnel_is_dug_where_it_would_change_the_flow(pieces, tile):
    assert dug(pieces, tile) is None
