"""`watch` with 500 places, on a busy day of real fires and heat: how soon it tells, and what idling costs."""

import time
from collections.abc import Iterator
from pathlib import Path
from statistics import median

import pandas as pd
import psutil

from core.sources.feeds.goes import SATELLITES
from core.sources.incidents import FIRES
from core.watch.feeds import FEEDS
from core.weather.live import FORECAST, WARNINGS
from tests.support.alerts import Webhook, running_watch, webhook
from tests.support.feeds import INCIDENTS, FeedServer, feed_server, layer, reports_at, wfigs_fire
from tests.support.goes import GoesBuckets
from tests.support.waiting import eventually
from tests.support.weather import weather_services

from .harness import SHARED, Timing, is_chosen
from .live_day import western_towns

PLACES = 500
MOMENT = pd.Timestamp("2026-06-29T00:00Z")
HEAT_HOURS = 12
IDLE_SECONDS = 300  # five polls of the fire feed, and a new scan from each satellite
CHANGES = 3


def timings(scratch: Path) -> Iterator[Timing]:
    if not SHARED.is_dir() or not is_chosen("usual"):
        return
    (places := western_towns(PLACES)).to_csv(path := scratch / "places.csv", index=False)
    with feed_server() as feeds, weather_services() as weather, webhook() as hook:
        goes = GoesBuckets(feeds)
        shift = goes.play(pd.read_parquet(SHARED / "season-2026" / "goes_heat.parquet"), MOMENT, HEAT_HOURS)
        feeds.serve_fires(fires := reports_at(SHARED, MOMENT, shift=shift))
        unserved = set(FEEDS) - {FIRES, FORECAST, WARNINGS, *SATELLITES}
        settings = {f"SECOND_ENGINE_{feed.name.upper()}_URL": "off" for feed in unserved}
        settings |= feeds.settings() | weather.settings | goes.settings
        with running_watch("--places", path, "--notify", hook.url(), **settings) as command:
            process, size = psutil.Process(command.pid), f"{PLACES} places, {len(fires):,} fires"
            _wait_until_caught_up(goes, hook)
            before = _cpu(process)
            time.sleep(IDLE_SECONDS)
            used = _cpu(process) - before
            yield Timing(
                f"CPU in {IDLE_SECONDS} idle seconds: {used / IDLE_SECONDS:.1%} of a core",
                "command",
                size,
                used,
                peak_mb=process.memory_info().rss / 2**20,
            )
            spans = [
                _time_a_change(feeds, hook, process, fires, number, place)
                for number, place in enumerate(places[:CHANGES].itertuples(), 1)
            ]
    walls, cpus = zip(*spans, strict=True)
    job = f"From the poll that meets a new fire to the webhook ({median(cpus):.1f} s of CPU)"
    yield Timing(job, "command", size, median(walls))


def _cpu(process: psutil.Process) -> float:
    return sum(process.cpu_times()[:2])


def _wait_until_caught_up(goes: GoesBuckets, hook: Webhook) -> None:
    eventually(lambda: hook.taken, 600)
    count = -1
    while count != (count := len(goes.downloads())):
        time.sleep(45)


def _time_a_change(
    feeds: FeedServer, hook: Webhook, process: psutil.Process, fires: list[dict], number: int, place: tuple
) -> tuple[float, float]:
    name, asked = f"Benchmark{number}", []
    fires.append(
        wfigs_fire(
            10**9 + number, place.latitude + 0.03, place.longitude, IncidentName=name, IncidentSize=2000
        )
    )
    answer = layer(fires)

    def note(request: object) -> object:
        asked.append((time.perf_counter(), _cpu(process)))
        return answer(request)

    feeds.routes[INCIDENTS] = note
    eventually(lambda: any(name in str(message) for message in hook.taken), 600)
    return time.perf_counter() - asked[0][0], _cpu(process) - asked[0][1]
