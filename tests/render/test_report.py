import os
import shutil

import pytest

from layoutkit import Direction, Entity, Factory, Finding, Layout, Port, load_game
from layoutkit.model.simulation import MachineShare, Sample, Simulation
from layoutkit.render.report import write_report

GAME = load_game("base-2.0")
HOSTILE = '</script></textarea><img src=x onerror="document.title=1">'
FLAGS = (
    "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking "
    "--disable-component-update --disable-sync --window-size=1400,900"
)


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
    return write_report(layout, GAME, factory, faults=faults, simulation=simulation)


@pytest.fixture(scope="module")
def browser():
    webdriver = pytest.importorskip("selenium.webdriver")
    chromium, driver = shutil.which("chromium"), shutil.which("chromedriver")
    if not (chromium and driver):
        pytest.skip("no chromium and chromedriver on the PATH")
    options = webdriver.ChromeOptions()
    options.binary_location = chromium
    as_root = hasattr(os, "geteuid") and os.geteuid() == 0
    for flag in FLAGS.split() + ["--no-sandbox"] * as_root:
        options.add_argument(flag)
    with webdriver.Chrome(options, webdriver.ChromeService(driver)) as browser:
        yield browser


class Page:
    def __init__(self, browser):
        self.browser, self.run = browser, browser.execute_script

    def find(self, selector):
        return self.browser.find_element("css selector", selector)

    def settle(self):
        self.browser.execute_async_script("requestAnimationFrame(() => requestAnimationFrame(arguments[0]))")

    def offset(self, x, y):
        """From the middle of the canvas to a map position."""
        view = self.run("return view")
        return round((x - view["x"]) * view["scale"]), round((y - view["y"]) * view["scale"])

    def mouse_at(self, x, y):
        from selenium.webdriver import ActionChains

        return ActionChains(self.browser, duration=0).move_to_element_with_offset(self.find("#map"), *self.offset(x, y))

    def brightness(self, x, y):
        self.settle()
        pixel = "pen.getImageData(canvas.width / 2 + arguments[0], canvas.height / 2 + arguments[1], 1, 1).data"
        return max(self.run(f"return [...{pixel}]", *self.offset(x, y))[:3])


@pytest.fixture
def show(browser, tmp_path):
    def show(html):
        path = tmp_path / "report.html"
        path.write_text(html, encoding="utf-8")
        browser.get(path.as_uri())
        page = Page(browser)
        page.settle()
        return page

    yield show
    assert [entry for entry in browser.get_log("browser") if entry["level"] == "SEVERE"] == []


def test_the_page_tells_a_player_all_and_fetches_nothing(show):
    page = show(gear_report())

    assert "iron-plate 40 (0, 0)" in " ".join(page.find("#inputs").text.split())
    assert "transport-belt 6" in page.find("#bill").text
    assert "assembling-machine-2 5 kW 155 kW" in page.find("#power").text
    assert "iron gear wheel" in page.find("#graph").text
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
    page = show(write_report(Layout(entities), GAME, Factory(blueprint="0")))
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
