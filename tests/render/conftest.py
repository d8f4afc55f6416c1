import os
import shutil

import pytest

FLAGS = (
    "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking "
    "--disable-component-update --disable-sync --window-size=1400,900"
)


@pytest.fixture(scope="session")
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

    def text(self, selector):
        return " ".join(self.find(selector).text.split())

    def box(self, selector):
        """Left, top, right and bottom in the window."""
        rect = self.run("return arguments[0].getBoundingClientRect()", self.find(selector))
        return rect["left"], rect["top"], rect["right"], rect["bottom"]

    def shows_whole(self, selector):
        left, top, right, bottom = self.box(selector)
        width, height = self.run("return [innerWidth, innerHeight]")
        return self.find(selector).is_displayed() and left >= 0 and top >= 0 and right <= width and bottom <= height

    def details_at(self, x, y):
        self.mouse_at(x + 0.5, y + 0.5).perform()
        return self.find("#tip").text

    def tap(self, x, y):
        left, top, right, bottom = self.box("#map")
        dx, dy = self.offset(x, y)
        point = {"x": (left + right) / 2 + dx, "y": (top + bottom) / 2 + dy}
        for kind, points in (("touchStart", [point]), ("touchEnd", [])):
            self.browser.execute_cdp_cmd("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})
        self.settle()

    def press(self, key):
        from selenium.webdriver import ActionChains, Keys

        ActionChains(self.browser, duration=0).send_keys(getattr(Keys, key)).perform()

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
    def show(html, width=1400, height=800, touch=False):
        screen = {"width": width, "height": height, "deviceScaleFactor": 1, "mobile": touch}
        browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", screen)
        browser.execute_cdp_cmd("Emulation.setTouchEmulationEnabled", {"enabled": touch})
        path = tmp_path / "report.html"
        path.write_bytes(html if isinstance(html, bytes) else html.encode())
        browser.get(path.as_uri())
        page = Page(browser)
        page.settle()
        return page

    yield show
    assert [entry for entry in browser.get_log("browser") if entry["level"] == "SEVERE"] == []
