"""CPU-seconds that a minute with nobody at the desk costs the server and the browser, on each page."""

import os
import time
from collections.abc import Iterator
from pathlib import Path
from unittest.mock import patch

import psutil
import shapely

from core.sources.my_places import add_places, make_place
from tests.support.dashboard import SCREEN, chromium
from tests.support.settling import settle

from .busy_day import STATES, busy_day, cpu_seconds, family_of, launched
from .harness import ROOT, Timing, sized

PAGES = {"Board": "", "Threat": "Threat", "My places": "Places", "Shift": "Shift", "Budget": "Budget"}
SETTLING_SECONDS = 20
MINUTES = 2  # the threat is worked out again so often, and the board every minute


def idle_minute(server: psutil.Process) -> tuple[float, float]:
    """Of the server and of the browser. A satellite scan, which comes every five minutes, adds a redraw."""
    servers = family_of(server)
    browsers = [each for each in psutil.Process().children(recursive=True) if "chrom" in each.name()]
    before = cpu_seconds(servers), cpu_seconds(browsers)
    time.sleep(60 * MINUTES)
    return (cpu_seconds(servers) - before[0]) / MINUTES, (cpu_seconds(browsers) - before[1]) / MINUTES


def idle_pages(
    home: Path, fires: int, pages: list[str], root: Path = ROOT
) -> Iterator[tuple[str, float, float]]:
    """With no tab, which is what watching the feeds costs, or with one tab on a page."""
    with patch.dict(os.environ, SECOND_ENGINE_HOME=str(home)):
        add_places(
            make_place(state, shapely.Point(east, north), 10) for state, (north, east) in STATES.items()
        )
    with (
        busy_day(fires) as settings,
        launched(home, settings, root=root) as (address, server),
        chromium() as browser,
    ):
        for title in pages:
            with browser.new_page(viewport=SCREEN) as page:
                if title in PAGES:
                    page.goto(f"{address}/{PAGES[title]}")
                    page.locator(".st-key-navigation").wait_for(timeout=120_000)
                    settle(page)
                time.sleep(SETTLING_SECONDS)
                yield title, *idle_minute(server)


def timings(scratch: Path) -> Iterator[Timing]:
    for fires in sized(200, 2_000, 20_000):
        for title, *seconds in idle_pages(scratch / str(fires), fires, [*PAGES, "No tab"]):
            for part, spent in zip(("server", "browser"), seconds, strict=True):
                yield Timing(f"CPU of an idle minute: {title}, {part}", "page", f"{fires:,} fires", spent)
