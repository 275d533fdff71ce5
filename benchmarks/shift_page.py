"""The Shift page's views, Evidence's view of today's fires, and a decision while five desks look on."""

import time
from collections.abc import Iterator
from pathlib import Path
from statistics import median

from playwright.sync_api import Page

from core.shift.book import real_book
from tests.support.board import BoardPage
from tests.support.dashboard import SCREEN

from .browsing import dashboard_tab, time_visit, wait_until_drawn
from .harness import Timing, sized
from .live_day import FIRES_A_DAY, live_day, western_fires
from .shift import DAYS, RECORD_DAYS, board_row, fill, fill_record, sending

DESKS = 5
_VIEWS = {
    "Handoff": ("button", "Print"),
    "Units": ("h3", ""),
    "Log": ("h3", "Decisions, newest first"),
    "Record": ("h3", "recorded"),
}

# In the browser, from the click to the frame that shows "Saved".
_CLICK_TO_SAVED = """(root, [label, words]) => new Promise(done => {
    const buttons = [...root.querySelectorAll('[data-section="ranked"] button')]
    const button = buttons.find(each => each.textContent === label), start = performance.now()
    const look = () => root.querySelector('.last').textContent.includes(words)
        ? done((performance.now() - start) / 1000) : requestAnimationFrame(look)
    button.click()
    look()
})"""


def timings(scratch: Path) -> Iterator[Timing]:
    fire = board_row()
    inputs = (sized(*each) for each in (FIRES_A_DAY, DAYS, RECORD_DAYS, (20, 200, 2_000)))
    for fires, days, recorded, units in zip(*inputs, strict=True):
        size, home = f"{fires:,} fires, {days:,} days of log", scratch / str(days)
        with live_day(home, western_fires(fires)) as settings:
            fill(real_book(), days, fire)
            fill_record(real_book(), recorded, fire)
            with dashboard_tab(home, **settings) as page:
                yield Timing(f"A decision shown as saved, with {DESKS} desks", "page", size, _decide(page))
                sending(real_book(), units, fire)
                for view, answer in _VIEWS.items():
                    seconds = time_visit(page, f"/Shift?fires=live&view={view}", *answer)
                    own = {"Units": f"{units:,} units", "Record": f"{recorded} days of record"}
                    yield Timing(f"Open Shift, {view}", "page", own.get(view, size), seconds)
                seconds = time_visit(page, "/Evidence?fires=live&view=Today's fires", "h3", "board's fires")
                yield Timing("Open Evidence, Today's fires", "page", f"{fires:,} fires", seconds)
                yield Timing("Shift: end and score", "page", "the exercise", _score(page))


def _decide(page: Page) -> float:
    address = page.url.partition("?")[0]
    others = [page.context.browser.new_page(viewport=SCREEN) for _ in range(DESKS - 1)]
    for desk in (page, *others):
        BoardPage(desk, f"{address}?fires=live")
    spans = []
    for label, words in (("Send", "Engine sent"), ("Release", "Engine released")) * 2:
        time.sleep(3)  # the other desks catch up
        spans.append(page.locator(".board").evaluate(_CLICK_TO_SAVED, [label, words]))
    for desk in others:
        desk.close()
    return median(spans)


def _score(page: Page) -> float:
    time_visit(page, "/Shift?fires=exercise&view=Scorecard", "button", "End and score")
    start = time.perf_counter()
    page.get_by_role("button", name="End and score").click()
    wait_until_drawn(page, "h3", "EXERCISE")
    return time.perf_counter() - start
