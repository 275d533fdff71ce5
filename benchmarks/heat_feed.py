"""The satellites' feeds: `rank` on a cold cache, a new scan to the board, and memory over a week."""

import gc
import os
import time
from collections.abc import Iterator
from pathlib import Path
from unittest.mock import patch

import numpy as np
import pandas as pd
import psutil

from core.ignitions.model import load_model
from core.sources.feeds.feed import Reading, look
from core.sources.feeds.goes import MEMORY, SATELLITES
from core.sources.feeds.goes_files import SCAN_EVERY, heat_of_scans
from core.sources.incidents import FIRES
from core.watch.board import BoardChoices, build_board
from core.watch.listing import live_listing
from core.watch.live import Watch
from tests.support.feeds import feed_server, wfigs_fire
from tests.support.goes import GoesBuckets, scan_key

from .harness import SHARED, Timing, is_chosen, time_command
from .heat import MOMENT, real_files
from .refreshes import made_up_feed

WEEK = pd.Timedelta(days=7)


def live(files: dict[str, bytes]) -> Iterator[Timing]:
    with feed_server() as server:
        buckets, now = GoesBuckets(server), pd.Timestamp.now("UTC")
        for began in pd.date_range(now - MEMORY, now - pd.Timedelta(minutes=8), freq=SCAN_EVERY):
            for satellite, content in files.items():
                buckets.put(satellite, scan_key(satellite, began), content, began + pd.Timedelta(minutes=4))
        server.serve_fires([*made_up_feed(300), wfigs_fire(999, 44.0, -120.0, IncidentSize=1)])
        with patch.dict(os.environ, server.with_no_perimeters() | buckets.settings):
            for job, options in (("rank --heat off", ["--heat", "off"]), ("rank, with a cold cache", [])):
                seconds, peak_mb = time_command("rank", *options)
                yield Timing(job, "command", "301 live fires", seconds, peak_mb=peak_mb)
            yield Timing(
                "A new scan on the board while catching up, published just after a look",
                "import",
                "301 fires",
                _publication_to_board(buckets),
            )


def _publication_to_board(buckets: GoesBuckets) -> float:
    model, watch = load_model(), Watch([FIRES, *SATELLITES])
    watch.start()
    try:
        watch.catch_up(FIRES, *SATELLITES, seconds=60)
        board = build_board(live_listing(watch), model, BoardChoices(), watch)
        asked = len(buckets.server.requests)
        while not any(request.path == "/goes18/" for request in buckets.server.requests[asked:]):
            time.sleep(0.01)
        time.sleep(0.2)
        now, start = pd.Timestamp.now("UTC"), time.perf_counter()
        buckets.add("G18", now - pd.Timedelta(minutes=3), [(44.0, -120.0, 900)], published=now)
        while board.fire("fire-999")["heat_mw"] != 900:
            time.sleep(1)  # as often as a page asks
            if time.perf_counter() - start > 120:
                raise RuntimeError("The scan never reached the board.")
            if board.is_behind(watch):
                board = build_board(live_listing(watch), model, BoardChoices(), watch)
        return time.perf_counter() - start
    finally:
        watch.stop()


def week(files: dict[str, bytes], scratch: Path) -> Timing:
    """Every scan of a week through both feeds, with a turn and a new record every half hour."""
    readings, megabytes, spans = [Reading(feed) for feed in SATELLITES], [], []
    with feed_server() as server:
        buckets, home = GoesBuckets(server), scratch / "week"
        with patch.dict(os.environ, server.settings() | buckets.settings | {"SECOND_ENGINE_HOME": str(home)}):
            for step, now in enumerate(pd.date_range(MOMENT, MOMENT + WEEK, freq="30min")):
                buckets.clock = lambda now=now: now
                for began in pd.date_range(end=now - pd.Timedelta(minutes=4), periods=6, freq=SCAN_EVERY):
                    for satellite, content in files.items():
                        buckets.put(satellite, scan_key(satellite, began), content, now)
                start = time.perf_counter()
                readings = [[*look(reading, now.to_pydatetime())][-1] for reading in readings]
                heat = heat_of_scans(scan for reading in readings for scan in reading.value.scans.values())
                for sky in heat.scans["sky"].tail(12):
                    sky.is_clear(np.array([40.0]), np.array([-120.0]))  # which unpacks it
                spans.append(time.perf_counter() - start)
                server.requests.clear()
                if step and step % 48 == 0:
                    gc.collect()
                    megabytes.append(psutil.Process().memory_info().rss / 2**20)
    kept = sum(path.stat().st_size for path in (home / "heat").iterdir()) / 2**20
    daily = ", ".join(f"{size:.0f}" for size in megabytes)
    return Timing(
        f"A week of scans; MB each day: {daily}; {kept:.0f} MB on disk",
        "import",
        "12 files a turn",
        float(np.median(spans)),
        peak_mb=max(megabytes),
    )


def timings(scratch: Path) -> Iterator[Timing]:
    if SHARED.is_dir() and is_chosen("usual"):
        yield from live(real_files())
        yield week(real_files(), scratch)
