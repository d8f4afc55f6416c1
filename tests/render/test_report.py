import math
from itertools import combinations

import pytest

from layoutkit import Direction, Entity, Factory, Finding, Layout, Port, load_game
from layoutkit.model.activity import Activity
from layoutkit.model.simulation import MachineShare, Sample, Simulation
from layoutkit.render.report import write_report

GAME = load_game("base-2.0")
HOSTILE = '</script></textarea><img src=x onerror="document.title=1">'


def gear_cell(x=0, y=0):
    return (
        *(Entity("transport-belt", x + i, y, direction=Direction.EAST, carries=("iron-plate",)) for i in range(3)),
        Entity("inserter", x + 1, y + 1),
        Entity("assembling-machine-2", x, y + 2, 3, 3, recipe="iron-gear-wheel"),
        Entity("inserter", x + 1, y + 5),
        Entity("small-electric-pole", x, y + 5),
        *(Entity("transport-belt", x + i, y + 6, 1, 1, Direction.EAST, carries=("iron-gear-wheel",)) for i in range(3)),
    )


def gear_report(text="Gears"):
    factory = Factory(
        blueprint="0eNq" + text,
        inputs=[Port(item="iron-plate", x=0, y=0, per_minute=40)],
        outputs=[Port(item="iron-gear-wheel", x=2, y=6, per_minute=20)],
    )
    share = MachineShare(name="m", x=0, y=2, recipe=None, working=0.25, starved=0.75, blocked=0, lacks="iron-plate")
    rate = {"iron-gear-wheel": 20}
    simulation = Simulation(
        produced_per_minute=rate,
        delivered_per_minute=rate,
        warmup_seconds=10,
        machines=[share],
        history=[Sample(seconds=10, per_minute={}), Sample(seconds=20, per_minute=rate)],
    )
    layout = Layout((*gear_cell(), Entity(text, 2, 5, recipe=text)), label=text, description=text)
    faults = [Finding(kind="unpowered", x=1, y=1, message=f"No pole reaches {text}.")]
    return write_report(layout, GAME, factory, Activity(), faults=faults, simulation=simulation)


def test_the_page_tells_a_player_all_and_fetches_nothing(show):
    page = show(gear_report())

    assert "iron-plate 40 (0, 0)" in page.text("#inputs")
    assert "transport-belt 6" in page.find("#bill").text
    assert page.find("#history .rate").size["height"] > 50
    assert page.run("return performance.getEntriesByType('resource')") == []


def test_hovering_describes_an_entity_and_its_fault(show):
    page = show(gear_report())

    page.mouse_at(1.5, 3.5).perform()
    assert "Recipe: iron-gear-wheel\nWorking 25%, starved of iron-plate 75%" in page.find("#tip").text
    page.mouse_at(1.5, 1.5).perform()
    assert "Fault 1: No pole reaches Gears." in page.find("#tip").text


def test_a_click_on_a_belt_dims_all_but_its_item(show):
    page = show(gear_report())
    iron, gears = (2.1, 0.5), (1.1, 6.5)
    before = page.brightness(*iron), page.brightness(*gears)

    page.mouse_at(*iron).click().perform()
    assert page.brightness(*iron) == before[0]
    assert page.brightness(*gears) < before[1] / 2

    page.find('#items [data-item="iron-gear-wheel"]').click()
    assert page.brightness(*gears) == before[1]


def test_dragging_pans_and_the_wheel_zooms_about_the_pointer(show):
    from selenium.webdriver.common.actions.wheel_input import ScrollOrigin

    page = show(gear_report())
    x, y = page.offset(2, 2)

    page.mouse_at(2, 2).click_and_hold().move_by_offset(40, 30).release().perform()
    assert page.offset(2, 2) == (x + 40, y + 30)

    scale = page.run("return view.scale")
    origin = ScrollOrigin.from_element(page.find("#map"), x + 40, y + 30)
    page.mouse_at(2, 2).scroll_from_origin(origin, 0, -200).perform()
    page.settle()
    assert page.run("return view.scale") > scale
    assert page.offset(2, 2) == pytest.approx((x + 40, y + 30), abs=2)


def test_a_fault_is_ringed_and_its_link_goes_there(show):
    page = show(gear_report())

    page.find("#faults .place").click()

    assert page.offset(1.5, 1.5) == (0, 0)
    assert page.brightness(1.5 - 0.72, 1.5) == 255


def test_the_button_copies_the_blueprint(show):
    page = show(gear_report())

    page.find("#copy").click()
    page.settle()

    page.browser.execute_cdp_cmd("Browser.grantPermissions", {"permissions": ["clipboardReadWrite"]})
    assert page.browser.execute_async_script("navigator.clipboard.readText().then(arguments[0])") == "0eNqGears"


def test_text_from_a_blueprint_stays_text(show):
    page = show(gear_report(HOSTILE))
    page.mouse_at(2.5, 5.5).perform()

    assert page.run("return document.querySelectorAll('img').length") == 0
    assert all(HOSTILE in page.find(selector).text for selector in ("h1", "#description", "#faults", "#bill", "#tip"))
    assert page.find("#blueprint").get_property("value") == "0eNq" + HOSTILE


def test_no_frame_redraws_ten_thousand_entities_while_panning_or_zooming(show):
    entities = tuple(entity for i in range(1000) for entity in gear_cell(i % 50 * 3, i // 50 * 7))
    page = show(write_report(Layout(entities), GAME, Factory(blueprint="0"), Activity()))
    most_copies_in_a_frame = """
        let copies = 0, most = 0;
        const brush = CanvasRenderingContext2D.prototype, drawImage = brush.drawImage;
        brush.drawImage = function (...rest) { copies++; drawImage.apply(this, rest); };
        for (let frame = 0; frame < 30; frame++) {
            copies = 0; pan(1, 1); zoom(arguments[0]); draw(); most = Math.max(most, copies);
        }
        return most;
    """

    assert len(entities) == 10_000
    assert 0 < page.run(most_copies_in_a_frame, 1) < 100
    assert page.run(most_copies_in_a_frame, 1.07) < 2000
    assert page.run("return view.scale") > 30


SCREENS = [(390, 750, True), (720, 650, False), (844, 390, True)]


@pytest.mark.parametrize("screen", SCREENS)
def test_on_a_small_screen_the_map_stays_in_sight_and_shows_what_is_chosen(show, screen):
    page = show(gear_report("A label that is much too long for the header of a small screen " * 3), *screen)
    assert page.shows_whole("#size")
    assert page.text("#size") == "3 x 7 tiles, 11 entities"

    for link, tile, details in [("#outputs", (2.5, 6.5), "Output A"), ("#faults", (1.5, 1.5), "Fault 1")]:
        page.find(f"{link} .place").click()
        assert page.offset(*tile) == (0, 0)
        assert page.shows_whole("#map")
        assert page.shows_whole("#tip")
        assert details in page.text("#tip")

    page.run("zoom(3)")
    page.find('#items [data-item="iron-gear-wheel"]').click()
    assert page.shows_whole("#map")
    assert page.run("return inSight([0, 6, 3, 7])")
    assert page.run("return document.documentElement.scrollWidth") == screen[0]


@pytest.mark.parametrize("screen", [screen for screen in SCREENS if screen[2]])
def test_a_tap_on_a_machine_shows_its_details_until_the_ground_is_tapped(show, screen):
    page = show(gear_report(), *screen)

    page.tap(1.5, 3.5)
    assert "Recipe: iron-gear-wheel" in page.text("#tip")
    assert page.shows_whole("#tip")

    page.tap(-1.5, 3.5)
    assert not page.find("#tip").is_displayed()


def test_keys_work_without_a_click_on_the_map(show):
    page = show(gear_report())
    x, y = page.offset(0, 0)

    page.press("ARROW_RIGHT")
    assert page.offset(0, 0) == (x - 80, y)

    lit = page.brightness(1.1, 6.5)
    page.find('#items [data-item="iron-plate"]').click()
    assert page.brightness(1.1, 6.5) < lit
    page.press("ESCAPE")
    assert page.brightness(1.1, 6.5) == lit

    page.run("canvas.focus()")
    assert page.find("#map").value_of_css_property("outline-style") == "solid"


@pytest.mark.parametrize(
    ("screen", "size"), [((1366, 650), (200, 12)), ((1366, 650), (100, 60)), ((390, 750, True), (12, 200))]
)
def test_the_whole_map_shows_every_port_uncovered(show, screen, size):
    right, bottom = size
    tiles = [(x, y) for x in (0, right) for y in (0, 1, 2, bottom)] + [(1, 0), (2, 0), (1, bottom)]
    belts = tuple(Entity("transport-belt", x, y, direction=Direction.EAST) for x, y in tiles)
    factory = Factory(blueprint="0", inputs=[Port(item="coal", x=x, y=y) for x, y in tiles])
    page = show(write_report(Layout(belts), GAME, factory, Activity()), *screen)

    on_map = """
        const map = canvas.getBoundingClientRect();
        return tags.filter(({ at: [x, y], size }) => [[-1, -1], [-1, 1], [1, -1], [1, 1]].every(([dx, dy]) =>
            document.elementFromPoint(map.left + x + dx * size * 0.45, map.top + y + dy * size * 0.45) === canvas));
    """
    tags = page.run(on_map)

    assert sorted(tuple(tag["tile"]) for tag in tags) == sorted(tiles)
    assert all(math.dist(a["at"], b["at"]) > 0.95 * a["size"] for a, b in combinations(tags, 2))


def test_the_chart_has_a_scale_on_each_axis(show):
    page = show(gear_report(), 1366, 650)

    def labels(style):
        return page.run(f"return [...document.querySelectorAll('#history .{style}')].map((e) => e.textContent)")

    assert labels("rate-tick") == labels("time-tick") == ["0", "5", "10", "15", "20"]
    assert labels("axis") == ["a minute", "seconds from an empty start", "dashed: planned, 20"]
