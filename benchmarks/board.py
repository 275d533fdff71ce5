"""The board: launch and redraws in a browser beside a stock Streamlit page."""

import time
from collections.abc import Iterator
from pathlib import Path
from statistics import median

import numpy as np
import pandas as pd
from playwright.sync_api import Browser, Locator

from tests.support.dashboard import SCREEN, chromium, running_dashboard
from tests.support.feeds import feed_server, wfigs_fire
from tests.support.weather import weather_services

from .harness import ROOT, Timing, sized

FIRES = (200, 2_000, 20_000)
USUAL = 2_000
STOCK_PAGE = "benchmarks/stock_board.py"
STATES = {"NV": (39.5, -117.0), "UT": (39.3, -111.5), "CO": (39.0, -105.5), "OR": (44.0, -120.5)}

# In the browser, from a click or a key to the first frame after the headline has changed.
_ACT_TO_HEADLINE = """target => new Promise(done => {
    const read = () => document.querySelector('h1')?.textContent, before = read(), start = performance.now()
    const look = () => read() && read() !== before
        ? requestAnimationFrame(() => done((performance.now() - start) / 1000)) : requestAnimationFrame(look)
    target.click()
    look()
})"""


def busy_feed(fires: int) -> list[dict]:
    """Made-up fires of the last two days. Each state has a different number, so each has its own headline."""
    random, now = np.random.default_rng(0), pd.Timestamp.now("UTC")
    features = []
    for number, state in enumerate(random.choice(list(STATES), fires, p=[0.1, 0.2, 0.3, 0.4]), 1):
        north, east = STATES[state] + random.uniform(-1.8, 1.8, 2)
        acres = round(random.lognormal(0, 2.5), 2) if random.random() < 0.8 else None
        found = now - pd.Timedelta(hours=random.uniform(0, 48))
        features.append(wfigs_fire(number, north, east, found, IncidentSize=acres, POOState=f"US-{state}"))
    return features


def page_seconds(browser: Browser, script: str, home: Path, settings: dict[str, str]) -> dict[str, float]:
    start = time.perf_counter()
    with (
        running_dashboard(home, script=script, PYTHONPATH=str(ROOT), **settings) as address,
        browser.new_page(viewport=SCREEN) as page,
    ):
        page.set_default_timeout(120_000)
        page.goto(address)
        page.locator("h1", has_text="engines free").wait_for()
        page.get_by_role("button", name="Send").first.wait_for()
        launch = time.perf_counter() - start
        page.locator("canvas").first.wait_for()

        def redraw(target: Locator) -> float:
            page.wait_for_timeout(1000)
            return target.evaluate(_ACT_TO_HEADLINE)

        page.wait_for_timeout(3000)  # the weather arrives
        slots = [redraw(page.get_by_test_id("stNumberInputStepUp")) for _ in range(5)]
        areas = []
        for state in list(STATES)[:3]:
            page.get_by_role("combobox", name="Area").click()
            page.get_by_role("combobox", name="Area").fill(f"{state}, whole")
            areas.append(redraw(page.get_by_role("option", name=f"{state}, whole state")))
    return {
        "Launch to a drawn board": launch,
        "Change the engines": median(slots),
        "Change the area": median(areas),
    }


def timings(scratch: Path) -> Iterator[Timing]:
    with feed_server() as feeds, weather_services() as weather, chromium() as browser:
        for count in sized(*FIRES):
            feeds.serve_fires(busy_feed(count))
            settings, home = feeds.settings() | weather.settings, scratch / str(count)
            board = page_seconds(browser, "app.py", home, settings)
            plain = page_seconds(browser, STOCK_PAGE, scratch / "stock", settings) if count == USUAL else {}
            for job, seconds in board.items():
                yield Timing(job, "page", f"{count:,} fires", seconds, "stock Streamlit", plain.get(job))
