"""Opens pages in Chromium and in Firefox, behind one interface. A test is skipped if its browser is not installed."""

import os
import shutil
from contextlib import contextmanager

import pytest
from marionette_driver.keys import Keys
from marionette_driver.marionette import Marionette
from marionette_driver.wait import Wait
from playwright.sync_api import sync_playwright

HEIGHT = 800


def _program(*names):
    found = next(filter(None, map(shutil.which, names)), None)
    if not found:
        stop = pytest.fail if os.environ.get("PEGASUS_NEEDS_BROWSER") else pytest.skip
        stop(f"no {' or '.join(names)} on PATH")
    return found


class Chromium:
    def __init__(self, browser):
        self.browser, self.tabs, self.requests, self.complaints = browser, {}, [], []

    def open(self, file, width, zoom=1, dark=False):
        """Zoom is fewer CSS pixels in the same window, each drawn larger."""
        if zoom not in self.tabs:
            self.tabs[zoom] = tab = self.browser.new_page(offline=True, device_scale_factor=zoom)
            tab.on("request", lambda request: self.requests.append(request.url))
            tab.on("console", lambda message: self.complaints.append(message.text))
        self.tab = self.tabs[zoom]
        self.tab.set_viewport_size({"width": width // zoom, "height": HEIGHT // zoom})
        self.tab.emulate_media(color_scheme="dark" if dark else "light")
        self.tab.goto(file.resolve().as_uri())

    def run(self, script):
        return self.tab.evaluate(f"() => {{ {script} }}")

    def press(self, key, times=1):
        for _ in range(times):
            self.tab.keyboard.press(key)


class Firefox:
    def __init__(self, driver):
        self.driver = driver

    def open(self, file, width, zoom=1, dark=False):
        self.driver.navigate(file.resolve().as_uri())
        # Firefox's window cannot be as narrow as a phone, but the page within it can.
        script = """
            const [width, zoom, theme] = arguments, page = gBrowser.selectedBrowser;
            page.style.minWidth = page.style.maxWidth = width + "px";
            page.fullZoom = zoom;
            page.browsingContext.prefersColorSchemeOverride = theme;
            page.focus();
            page.getBoundingClientRect();
        """
        with self.driver.using_context("chrome"):
            self.driver.execute_script(script, [width, zoom, "dark" if dark else "light"])
        Wait(self.driver, 30, 0.02).until(lambda _: self.run("return innerWidth") == width // zoom)

    def run(self, script):
        return self.driver.execute_script(script)

    def press(self, key, times=1):
        code = {"Tab": Keys.TAB, "ArrowRight": Keys.ARROW_RIGHT}[key]
        self.driver.actions.sequence("key", "keyboard").send_keys(code * times).perform()


@contextmanager
def chromium(_folder):
    program = _program("chromium", "chromium-browser", "google-chrome")
    with sync_playwright() as playwright:
        flags = ["--disable-quic", "--host-resolver-rules=MAP * ~NOTFOUND"]
        yield Chromium(playwright.chromium.launch(executable_path=program, args=flags))


@contextmanager
def firefox(folder):
    """Playwright drives only its own build of Firefox, so this uses Mozilla's driver."""
    program = _program("firefox-esr", "firefox")
    prefs = {"network.dns.disabled": True, "general.smoothScroll": False}
    driver = Marionette(bin=program, headless=True, port=0, prefs=prefs, gecko_log=str(folder / "firefox.log"))
    try:
        driver.start_session()
        driver.set_window_rect(width=1300, height=HEIGHT)
        yield Firefox(driver)
    finally:
        driver.cleanup()
