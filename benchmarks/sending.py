"""A send, from its click to the first frame that says it is saved, beside a stock Streamlit page.

Both pages write the same entry to the same kind of log, and say "Saved" only once that is on the disk.
"""

import os
from collections.abc import Iterator
from pathlib import Path
from statistics import median

import pandas as pd
from playwright.sync_api import Browser

from core.shift.book import Desk, real_book
from tests.support.dashboard import SCREEN, chromium, name_browser, running_dashboard
from tests.support.feeds import feed_server

from .busy_day import STOCK_PAGE, busy_feed
from .harness import ROOT, Timing, sized

SIZES = ((200, 7), (2_000, 200), (20_000, 2_000))  # fires, units
SENDS = 7

# Playwright's own checks walk the whole page at each look, which takes seconds with 2,000 units.
_IS_AT_REST = """() => document.querySelector('[data-test-script-state="notRunning"]') !== null"""
_CLICK_TO_SAVED = """([target, line]) => new Promise(done => {
    const read = () => (line ?? document.querySelector('.st-key-saved'))?.textContent
    const before = read(), start = performance.now()
    const look = () => read() !== before && read()?.startsWith('Saved')
        ? requestAnimationFrame(() => done((performance.now() - start) / 1000)) : requestAnimationFrame(look)
    target.click()
    look()
})"""


def send_seconds(browser: Browser, script: str, home: Path, settings: dict[str, str]) -> float:
    with (
        running_dashboard(home, script=script, PYTHONPATH=str(ROOT), **settings) as address,
        browser.new_context(viewport=SCREEN) as context,
    ):
        name_browser(context)
        page, spans = context.new_page(), []
        page.set_default_timeout(120_000)
        page.goto(address)
        page.locator("canvas").first.wait_for()
        for number in range(SENDS):
            page.wait_for_timeout(1500)
            page.wait_for_function(_IS_AT_REST)
            if script == STOCK_PAGE:
                parts = [page.get_by_role("button", name="Send").nth(number).element_handle(), None]
            else:
                page.keyboard.press("n")
                page.keyboard.press("o")
                page.locator("dialog[open]").wait_for()
                if (reason := page.get_by_role("textbox", name="Reason")).is_visible():
                    reason.fill("Crew asks")
                page.wait_for_timeout(1000)
                page.wait_for_function(_IS_AT_REST)
                parts = [page.locator(part).first.element_handle() for part in ("dialog li button", ".last")]
            spans.append(page.evaluate(_CLICK_TO_SAVED, parts))
    return median(spans)


def timings(scratch: Path) -> Iterator[Timing]:
    with feed_server() as feeds, chromium() as browser:
        for fires, units in sized(*SIZES):
            listed = busy_feed(fires)
            feeds.serve_fires(listed)
            stations = [fire["geometry"]["coordinates"] for fire in listed[:units]]
            roster = pd.DataFrame(stations, columns=["longitude", "latitude"]).assign(
                unit=[f"E-{number}" for number in range(units)], kind="engine", station="", status="available"
            )
            os.environ["SECOND_ENGINE_HOME"] = str(home := scratch / str(fires))
            real_book().save_roster(Desk("Desk", "all"), roster)
            ours = send_seconds(browser, "app.py", home, feeds.settings())
            stock = send_seconds(browser, STOCK_PAGE, scratch / f"stock-{fires}", feeds.settings())
            size = f"{fires:,} fires, {units} units"
            yield Timing("A send shown as saved", "page", size, ours, "stock Streamlit", stock)
