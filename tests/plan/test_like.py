import json

import pytest

from layoutkit import Control, Entity, InputError, Layout, load_game, plan_factory, plan_like, write_blueprint
from layoutkit.cli import main
from layoutkit.plan import like
from layoutkit.plan.reading import read_factory
from layoutkit.verify.source import stated_factories

QUICK = {"effort": "quick"}


@pytest.fixture(scope="module")
def smelter():
    return plan_factory("iron-plate", 75, tier="early", style="dense", **QUICK).blueprint


@pytest.fixture(scope="module")
def beaconed():
    beacons = {"count": 2, "modules": "speed-module-2"}
    plan = plan_factory("gears", 100, inputs=["iron-plate"], tier="late", modules="prod 1", beacons=beacons, **QUICK)
    return read_factory(stated_factories(plan.blueprint)[0], Control())


def test_a_bare_string_gives_the_same_product_inputs_and_equipment(smelter):
    plan = plan_like(smelter, **QUICK)

    assert plan.targets == {"iron-plate": 75}
    assert {port.item for port in plan.inputs} == {"iron-ore", "coal"}
    assert (plan.bill["stone-furnace"], plan.original.bill["stone-furnace"]) == (4, 4)
    assert (plan.request.belt, plan.request.pole) == ("transport-belt", "small-electric-pole")
    assert set(plan.request.inserters) == {"inserter", "long-handed-inserter"}


def test_a_tier_upgrades_it_at_the_same_rate(smelter):
    plan = plan_like(smelter, tier="late", **QUICK)

    assert (plan.targets, plan.bill["electric-furnace"]) == ({"iron-plate": 75}, 2)
    assert [port.item for port in plan.inputs] == ["iron-ore"]
    rows = {line.split()[0]: line.split()[1:] for line in str(plan).split("Beside the original\n")[1].splitlines()}
    assert rows["Machines"] == ["4", "2", "-50%"]
    assert rows["Tiles"][:2] == [str(plan.original.area), str(plan.area)]


def test_modules_and_beacons_stay_as_far_as_they_fit(beaconed):
    def choice(**options):
        return like.request_like(beaconed, options).recipes["iron-gear-wheel"]

    assert (choice().machine, choice().modules) == ("assembling-machine-3", ("productivity-module",) * 4)
    assert choice().beacons.modules == ("speed-module-2",) * 2
    assert len(choice(tier="mid").modules) == 2
    assert (choice(tier="early").modules, choice(tier="early").beacons) == ((), None)
    assert choice(modules="speed 1").modules is None


def test_a_plan_that_is_too_large_gives_up_only_what_was_left_open(smelter, monkeypatch):
    asked, plan_request = [], like.plan_request
    monkeypatch.setattr(like, "MOST_GROWTH", 0)
    monkeypatch.setattr(like, "plan_request", lambda *given: asked.append(plan_request(*given)) or asked[-1])

    plan = plan_like(smelter, style="tidy", **QUICK)

    assert {(each.request.style, each.request.ports) for each in asked} == {("tidy", "west-east"), ("tidy", "any")}
    assert plan.area == min(each.area for each in asked)


def test_tidy_falls_back_on_dense(smelter, monkeypatch):
    styles, plan_request = [], like.plan_request
    monkeypatch.setattr(like, "MOST_GROWTH", 0)
    monkeypatch.setattr(like, "plan_request", lambda *given: styles.append(given[0].style) or plan_request(*given))

    plan_like(smelter, ports="any", seed=0, **QUICK)

    assert styles == ["tidy", "dense"]


def test_the_command_adds_the_original_to_its_json(smelter, tmp_path, capsys):
    (tmp_path / "old.txt").write_text(smelter)
    with pytest.raises(SystemExit):
        main(["plan", "--like", str(tmp_path / "old.txt"), "iron plate", "150", "--effort", "quick", "--json"])

    plan = json.loads(capsys.readouterr().out)
    assert plan["bill"]["stone-furnace"] == 8
    assert plan["original"]["width"] * plan["original"]["height"] < plan["width"] * plan["height"]


@pytest.mark.parametrize(
    ("entity", "reason"),
    [
        (Entity("transport-belt", 0, 0), "crafts nothing"),
        (Entity("electric-mining-drill", 0, 0, 3, 3), "only mines"),
        (Entity("assembling-machine-2", 0, 0, 3, 3), "Nothing tells"),
    ],
)
def test_a_blueprint_that_delivers_nothing_is_refused(entity, reason):
    with pytest.raises(InputError, match=reason):
        plan_like(write_blueprint(Layout((entity,)), load_game()))


@pytest.mark.parametrize("name", ["gears-4", "green-4", "bus45-red-green-labs", "oil-advanced-5"])
def test_a_players_blueprint_is_not_outgrown(shared_data, name):
    plan = plan_like(shared_data / "players" / f"{name}.txt", **QUICK)

    assert plan.area <= 1.1 * plan.original.area
    for item, rate in plan.original.per_minute.items():
        assert plan.simulation.delivered_per_minute[item] >= 0.995 * rate


def test_a_steam_plant_is_planned_for_the_power_that_it_can_give():
    plan = plan_like(plan_factory({"power": "3.6MW"}).blueprint)

    assert plan.load_watts == plan.original.generated_watts == pytest.approx(1.8e6 * plan.original.bill["boiler"], 0.2)
    assert "Generates" in str(plan)


def test_it_says_what_research_would_raise_the_rate(shared_data):
    factory = stated_factories(shared_data / "players" / "green-beaconed-45.txt")[0]

    assert "makes electronic-circuit 2,700/min" in read_factory(factory, Control()).original.notes[0]
