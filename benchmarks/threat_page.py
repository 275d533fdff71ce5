"""A typed wind on the Threat page, from the key to the redrawn answer, list and map.

The fire is made up, and burns above Los Angeles: the most towns that a run can reach. The baseline is the
same wind given in the address, which draws the whole page again, as a page with no fragment would.
"""

import time
from collections.abc import Iterator
from pathlib import Path
from statistics import median

import psutil

from tests.support.dashboard import SCREEN, chromium, running_dashboard
from tests.support.feeds import feed_server, wfigs_fire
from tests.support.settling import settle
from tests.support.threat import type_wind

from .harness import Timing

SPEEDS_MPH = (20, 50, 30, 45, 25, 40, 35)
_OTHER_FEEDS = ("perimeters", "firis", "zones", "zone_status", "evacuations", "forecast", "nws")

# From Enter to the frame after the one in which the run has ended with the new wind on the screen.
_WATCH = """(mph) => {
  const frame = () => new Promise(requestAnimationFrame);
  const has = (selector) => document.querySelector(selector);
  window.redrawn = new Promise((resolve) => addEventListener("keydown", async () => {
    const start = performance.now();
    while (!has(".scenario-note")?.textContent.includes(` ${mph} mph`)
      || !has('[data-test-script-state="notRunning"]')) await frame();
    await frame();
    resolve((performance.now() - start) / 1000);
  }, { once: true, capture: true }));
}"""


def timings(scratch: Path) -> Iterator[Timing]:
    size, job = "one unmapped fire, the towns of Los Angeles", "Threat page, a typed wind"
    with feed_server() as feed:
        feed.serve_fires([wfigs_fire(1, 34.2, -118.1, IncidentSize=200)])
        settings = feed.settings(**{name: f"/{name}" for name in _OTHER_FEEDS})
        with running_dashboard(scratch / "wind home", **settings) as address, chromium() as browser:
            (server,) = (each for each in psutil.Process().children() if "streamlit" in each.cmdline())
            page = browser.new_page(viewport=SCREEN)
            page.set_default_timeout(120_000)
            for mph in SPEEDS_MPH[:2]:
                start = time.perf_counter()
                page.goto(f"{address}/Threat?fires=live&fire=fire-1&wind_kmh={mph * 1.609}")
                page.locator(".threat-legend").wait_for()
                whole = time.perf_counter() - start
            type_wind(page, 10, "NE")
            # With no graphics card, most of the wait is the processor painting the map.
            for painted in ("", ", map built but not painted"):
                spans, used = [], sum(server.cpu_times()[:2])
                for mph in SPEEDS_MPH:
                    settle(page)
                    page.get_by_role("spinbutton", name="Sustained wind").fill(str(mph))
                    page.evaluate(_WATCH, mph)
                    page.keyboard.press("Enter")
                    spans.append(page.evaluate("() => window.redrawn"))
                used = (sum(server.cpu_times()[:2]) - used) / len(spans)
                yield Timing(job + painted, "page", size, median(spans), "The whole page", whole)
                page.add_style_tag(content="#deckgl-overlay { display: none }")
            yield Timing(f"{job}, the server's processor time", "page", size, used)
