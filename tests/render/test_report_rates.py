"""The figures in a report, of plans and of bare blueprints, as a browser shows them."""

import re
from dataclasses import replace

import pytest

from layoutkit import Direction, Entity, Layout, check, draw, load_game, plan_factory, simulate, write_blueprint
from layoutkit.model.layout import Wire

GAME = load_game("base-2.0")
NORTH, EAST, SOUTH, WEST = Direction


def belts(y, xs):
    return [Entity("transport-belt", x, y, direction=EAST) for x in xs]


def blueprint(*entities):
    """With two substations above, which power the first seven rows."""
    poles = [Entity("substation", x, -2, 2, 2) for x in (5, 15)]
    return write_blueprint(Layout((*poles, *entities), (Wire(0, 1),)), GAME)


def gear_row():
    machines = [Entity("assembling-machine-2", x, 2, 3, 3, recipe="iron-gear-wheel") for x in (0, 6)]
    inserters = [Entity("inserter", x, y) for x in (1, 7) for y in (1, 5)]
    return [*belts(0, range(-2, 8)), *machines, *inserters, *belts(6, range(1, 20))]


def rate_of(item, text):
    return float(re.search(rf"{item}(?: left lane| right lane)?\s+([\d,.]+)", text)[1].replace(",", ""))


@pytest.fixture(scope="module")
def plastic():
    """Oil with cracking: several products, and items that several recipes make and use."""
    return plan_factory("plastic-bar", 120, effort="quick")


GRAPH = """
    const all = (selector, within = document) => [...within.querySelectorAll(selector)];
    const boxes = all("#graph rect").map((rect) => rect.getBoundingClientRect());
    const middle = (element) => { const r = element.getBoundingClientRect(); return (r.top + r.bottom) / 2; };
    return {
        hidden: all("#graph .line").filter((line) =>
            boxes.some((box) => line.getBoundingClientRect().right > box.left + 1)).length,
        rows: all("#graph .used, #graph .made").map((row) => ({
            item: row.dataset.item,
            made: row.matches(".made"),
            rate: row.lastElementChild.textContent,
            arrows: all("#graph .arrow").filter((arrow) => Math.abs(middle(arrow) - middle(row)) < 4)
                .map((arrow) => arrow.parentNode.dataset.item),
        })),
    };
"""


@pytest.mark.parametrize("width", [1366, 390])
def test_the_graph_has_an_arrow_and_a_rate_for_each_ingredient_and_hides_no_line(show, plastic, width):
    graph = show(draw(plastic, "html"), width).run(GRAPH)

    assert graph["hidden"] == 0
    assert all(row["arrows"] == ([] if row["made"] else [row["item"]]) for row in graph["rows"])
    assert {row["item"] for row in graph["rows"]} == plastic.ratios.flows.keys()
    for item in plastic.ratios.flows:
        made, used = (
            sum(rate_of("", f" {row['rate']}") for row in graph["rows"] if (row["item"], row["made"]) == (item, side))
            for side in (True, False)
        )
        assert made == pytest.approx(used, 0.03)
        assert made == pytest.approx(plastic.simulation.produced_per_minute.get(item, made), 0.01)


def test_a_plan_has_its_planned_and_its_simulated_rates_under_their_names(show, plastic):
    outputs = show(draw(plastic, "html")).text("#outputs")

    assert "planned a minute simulated a minute tile A plastic-bar 120 " in outputs


@pytest.mark.parametrize("simulated", [False, True])
def test_inserters_and_belts_give_their_item_rate_and_load(show, simulated):
    page = show(draw(blueprint(*gear_row()), "html", simulate=simulated))
    fed = rate_of("iron-plate", page.text("#inputs"))

    inserter, before, after = (page.details_at(*tile) for tile in [(1, 1), (0, 0), (4, 0)])

    assert rate_of("Moves: iron-plate", inserter) == pytest.approx(fed / 2, 0.02)
    assert rate_of("Load:", inserter) > 90
    assert rate_of("Carries: iron-plate", before) == pytest.approx(fed, 0.02)
    assert rate_of("Carries: iron-plate", after) == pytest.approx(fed / 2, 0.02)
    assert f"Load: {fed / 900:.0%}" in before
    assert ("simulation" if simulated else "best case") in before


@pytest.mark.parametrize(
    ("item", "lit"),
    [("coal", {"furnace"}), ("iron-ore", {"drill", "furnace"}), ("automation-science-pack", {"lab"})],
)
def test_following_an_item_lights_the_burners_drills_and_labs_that_handle_it(show, item, lit):
    kinds = {
        "drill": Entity("electric-mining-drill", 0, 2, 3, 3, EAST),
        "furnace": Entity("stone-furnace", 3, 2, 2, 2),
        "lab": Entity("lab", 10, 2, 3, 3),
    }
    chests = [Entity("iron-chest", x, y) for x, y in [(3, 0), (6, 3), (11, 0)]]
    inserters = [Entity("inserter", 3, 1), Entity("inserter", 5, 3, direction=WEST), Entity("inserter", 11, 1)]
    page = show(draw(blueprint(*kinds.values(), *chests, *inserters), "html"))

    def rims():
        return {name: page.brightness(entity.centre[0], entity.y + 0.09) for name, entity in kinds.items()}

    before = rims()
    page.find(f'#items [data-item="{item}"]').click()

    assert {name for name, brightness in rims().items() if brightness == before[name]} == lit


def test_an_engine_shows_the_power_that_it_makes(show):
    plant = [
        Entity("steam-engine", 4, 0, 3, 5),
        Entity("boiler", 4, 5, 3, 2),
        Entity("pipe", 3, 6),
        Entity("burner-inserter", 5, 7, direction=SOUTH),
        *belts(8, range(3, 6)),
    ]
    page = show(draw(blueprint(*plant), "html"))

    assert "Power: 900 kW, best case" in page.text("#outputs")
    assert "steam-engine 900 kW 900 kW" in page.text("#power")
    assert "Generates: 900 kW of 900 kW" in page.details_at(5, 2)
    assert rate_of("water", page.text("#inputs")) == pytest.approx(180)


@pytest.mark.parametrize("simulated", [False, True])
def test_a_faulty_blueprint_shows_its_real_inputs_and_what_they_will_take(show, simulated):
    sound = gear_row()
    broken = blueprint(*(replace(e, direction=WEST) if (e.x, e.y) == (4, 0) else e for e in sound))
    (real,) = check(blueprint(*sound)).inputs
    assert len(check(broken).inputs) > 1

    page = show(draw(broken, "html", simulate=simulated))

    assert page.text("#inputs").count("iron-plate") == 1
    assert "once mended" in page.text("#inputs")
    assert page.text("#inputs").endswith(f"{real.per_minute:.2f} (-2, 0)")
    if simulated:  # only the first machine is fed
        assert rate_of("iron-plate", page.text("#inputs")) == pytest.approx(real.per_minute / 2, 0.05)


def test_a_blueprint_without_poles_shows_what_it_takes_with_them(show):
    page = show(draw(write_blueprint(Layout(tuple(gear_row())), GAME), "html"))

    assert rate_of("iron-plate", page.text("#inputs")) > 100


def test_a_simulated_report_has_only_the_simulated_outputs(show):
    string = blueprint(*gear_row())
    rate = simulate(string).delivered_per_minute["iron-gear-wheel"]

    page = show(draw(string, "html", simulate=True))

    assert [rate_of("iron-gear-wheel", page.text(s)) for s in ("#outputs", "#history")] == [round(rate, 2)] * 2
    assert "best case" not in page.text("aside")


def test_a_players_refinery_has_one_set_of_outputs(show, shared_data):
    page = show(draw(shared_data / "players" / "oil-advanced-5.txt", "html", simulate=True))

    for item in ("light-oil", "lubricant", "petroleum-gas"):
        listed = rate_of(item, page.text("#outputs"))
        assert rate_of(item, page.text("#history")) == listed
        assert rate_of(f"Output: {item}", page.text("#graph")) == pytest.approx(listed, abs=0.5)


def test_a_players_power_plant_shows_its_power_and_its_inputs(show, shared_data):
    page = show(draw(shared_data / "players" / "steam-power-70mw.txt", "html"))

    assert "steam-engine 60 MW 72 MW" in page.text("#power")
    assert re.findall(r"(coal|water) ([\d,]+)", page.text("#inputs")) == [("coal", "900"), *[("water", "6,000")] * 2]


def test_a_port_that_may_be_a_break_is_listed_apart_where_there_are_faults(show):
    gapped = (e for e in gear_row() if (e.x, e.y) not in [(3, 0), (4, 0), (5, 0)])
    stray = Entity("assembling-machine-2", 12, 2, 3, 3, recipe="pipe")  # nothing feeds it

    page = show(draw(blueprint(*gapped, stray), "html"))

    assert re.findall(r"\(.*?\)", page.text("#inputs")) == ["(-2, 0)"]
    assert re.findall(r"\(.*?\)", page.text("#loose")) == ["(6, 0)"]
