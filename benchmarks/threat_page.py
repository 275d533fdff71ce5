"""The Threat page: an upload, a change of horizon, a live day, and a typed wind.

With no graphics card, much of a redraw's time is the processor painting the map.
"""

from collections.abc import Iterator
from pathlib import Path
from statistics import median

from playwright.sync_api import Page

from tests.support.feeds import wfigs_fire
from tests.support.threat import type_wind

from .browsing import dashboard_tab, time_key, time_upload, time_visit, uploader
from .ground import MAPPED_FIRES_AND_ZONES, write_inputs
from .harness import Timing, sized
from .live_day import FIRES_A_DAY, live_day, western_fires

_ANSWER = ".threat-answer"
_ABOVE_LOS_ANGELES = 34.2, -118.1  # the most towns that a run can reach

# From the click to the frame after the one in which the new choice shows. The map is sent before it.
_CHANGE_HORIZON = """async (hours) => {
  const frame = () => new Promise(requestAnimationFrame);
  await new Promise((resolve) => setTimeout(resolve, 700));
  const start = performance.now();
  document.querySelector(`.st-key-threat_${hours}h button`).click();
  while (!document.querySelector(`.st-key-threat_${hours}h button[kind=primary]`)) await frame();
  await frame();
  return (performance.now() - start) / 1000;
}"""


def timings(scratch: Path) -> Iterator[Timing]:
    for (mapped, zones), count in zip(sized(*MAPPED_FIRES_AND_ZONES), sized(*FIRES_A_DAY), strict=True):
        fires = [*western_fires(count - 1), wfigs_fire(count, *_ABOVE_LOS_ANGELES, IncidentSize=200)]
        home = scratch / str(count)
        with live_day(home, fires) as settings, dashboard_tab(home, **settings) as page:
            size = f"{count:,} live fires, towns"
            yield Timing("Open Threat", "page", size, time_visit(page, "/Threat?fires=live", _ANSWER))
            yield Timing("Threat: a typed wind", "page", size, _typed_wind(page, f"fire-{count}"))
            size = f"{mapped:,} mapped fires, {zones:,} zones"
            yield from _uploaded(page, *write_inputs(scratch, mapped, zones), size)


def _typed_wind(page: Page, fire_id: str) -> float:
    time_visit(page, f"/Threat?fires=live&fire={fire_id}&wind_kmh=30", ".threat-legend")
    type_wind(page, 10, "NE")
    spans = []
    for mph in (20, 50, 30, 45, 25):
        page.get_by_role("spinbutton", name="Sustained wind").fill(str(mph))
        spans.append(time_key(page, "Enter", ".scenario-note", f" {mph} mph"))
    return median(spans)


def _uploaded(page: Page, perimeters: Path, zones: Path, size: str) -> Iterator[Timing]:
    time_visit(page, "/Threat?fires=exercise", _ANSWER)
    page.get_by_role("button", name="Perimeters and zones").click()
    seconds = time_upload(page, {uploader("zones"): zones}, "body", f"perimeters; {zones.name}")
    yield Timing("Threat: upload the zones", "page", size, seconds)
    seconds = time_upload(page, {uploader("perimeters"): perimeters}, _ANSWER, "2019")
    yield Timing("Threat: then from the perimeters' upload to the answer", "page", size, seconds)
    page.keyboard.press("Escape")
    page.wait_for_timeout(2_000)
    spans = [page.evaluate(_CHANGE_HORIZON, hours) for hours in (12, 48, 72, 24, 48)]
    yield Timing("Threat: a change of horizon", "page", size, median(spans))
