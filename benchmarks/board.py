"""The board's launch and redraws in a browser, beside a stock Streamlit page on the same core."""

import time
from collections.abc import Iterator
from pathlib import Path
from statistics import median
from tempfile import mkdtemp

import psutil
from playwright.sync_api import Browser, Locator, Page

from tests.support.dashboard import SCREEN, chromium, name_browser

from .busy_day import STATES, busy_day, cpu_seconds, family_of, launched
from .harness import ROOT, Timing, sized

LAUNCHES = 5
USUAL = 2_000
_REST_SECONDS = 2.2  # longer than the board's wait between asking for news

# Each ends with the first frame that shows both the headline and the rows, on either page.
_READING = """
const headline = () => document.querySelector('h1')?.textContent
const rows = () => [...document.querySelectorAll('.st-key-board_lists *')].find(part => part.shadowRoot)
    ?.shadowRoot.querySelector('.main') ?? document.querySelector('[data-testid="stColumn"]')
const frameOnce = (isShown, wait) => new Promise(done => {
    const look = () => isShown() ? requestAnimationFrame(done) : wait(look)
    look()
})
"""
_DRAWN_AT = """async () => { %s
    const isDrawn = () => headline()?.includes('engines free') && rows()?.textContent.includes('Send')
    await frameOnce(isDrawn, look => setTimeout(look, 10))
    return Date.now() / 1000
}""".replace("%s", _READING)
_CLICK_SECONDS = """async target => { %s
    const before = [headline(), rows().textContent], start = performance.now()
    target.click()
    await frameOnce(() => headline() !== before[0] && rows().textContent !== before[1], requestAnimationFrame)
    return (performance.now() - start) / 1000
}""".replace("%s", _READING)


def page_seconds(
    browser: Browser, scratch: Path, settings: dict[str, str], is_stock: bool = False, root: Path = ROOT
) -> dict[str, float]:
    """Medians. Each launch has an empty home and browser cache, and no area is visited twice."""
    launches, redraws = [], {}
    for number in range(1, LAUNCHES + 1):
        with browser.new_page(viewport=SCREEN) as page:
            name_browser(page.context)
            start = time.time()
            with launched(Path(mkdtemp(dir=scratch)), settings, is_stock, root) as (address, server):
                page.goto(address, wait_until="commit")
                launches.append(page.evaluate(_DRAWN_AT) - start)
                if number == LAUNCHES:
                    redraws = _redraw_seconds(page, server)
    return {"Launch to a drawn board": median(launches), **redraws}


def _redraw_seconds(page: Page, server: psutil.Process) -> dict[str, float]:
    def click(target: Locator) -> float:
        target.wait_for()
        return target.evaluate(_CLICK_SECONDS)

    areas, engines = [], []
    for state in STATES:
        _let_rest(server)
        page.get_by_role("combobox", name="Area").click()
        page.get_by_role("combobox", name="Area").fill(f"{state}, whole")
        areas.append(click(page.get_by_role("option", name=f"{state}, whole state")))
    _let_rest(server)
    for _ in range(3):
        engines.append(click(page.get_by_test_id("stNumberInputStepUp")))
        time.sleep(1)
    return {"Change the area": median(areas), "Change the engines": median(engines)}


def _let_rest(server: psutil.Process) -> None:
    """Until the weather and the heat have come, and the page has drawn them."""
    while True:
        before = cpu_seconds(family_of(server))
        time.sleep(_REST_SECONDS)
        if cpu_seconds(family_of(server)) - before < 0.3:
            return


def timings(scratch: Path) -> Iterator[Timing]:
    with chromium() as browser:
        for fires in sized(200, USUAL, 20_000):
            with busy_day(fires) as settings:
                ours = page_seconds(browser, scratch, settings)
                stock = page_seconds(browser, scratch, settings, is_stock=True) if fires == USUAL else {}
            for job, seconds in ours.items():
                yield Timing(job, "page", f"{fires:,} fires", seconds, "stock Streamlit", stock.get(job))
