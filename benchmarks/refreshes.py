"""Memory over 500 refreshes of the live board, each with a changed feed and its weather."""

import gc
import os
import time
from collections.abc import Iterator
from pathlib import Path
from unittest.mock import patch

import numpy as np
import pandas as pd
import psutil
from streamlit.testing.v1 import AppTest

from core.sources.incidents import FIRES as FIRE_FEED
from core.sources.incidents import REFRESH_SETTING
from core.watch.service import running_watch
from tests.support.feeds import feed_server, wfigs_fire
from tests.support.weather import alert, weather_services

from .harness import ROOT, Timing

FIRES = 300
REFRESHES = 500
WARM_UP = 50  # until the bounded caches are full


def made_up_feed(fires: int, step: int = 0) -> list[dict]:
    """Each step, the oldest fire leaves and another is reported."""
    features = []
    for number in range(step, step + fires):
        north, east, size = np.random.default_rng(number).random(3)
        found = pd.Timestamp.now("UTC").floor("h") - pd.Timedelta(hours=(step + fires - number) / 2)
        features.append(
            wfigs_fire(
                number + 1, 37 + 4 * north, -121.5 + 8 * east, found, IncidentSize=round(60 * size**3, 1)
            )
        )
    return features


def timings(scratch: Path) -> Iterator[Timing]:
    with feed_server() as feeds, weather_services() as weather:
        weather.alerts = [alert(pd.Timestamp.now("UTC"))]
        settings = feeds.settings() | weather.settings | {REFRESH_SETTING: "100000"}
        with patch.dict(os.environ, settings):
            board, spans, megabytes = AppTest.from_file(str(ROOT / "app.py"), default_timeout=120), [], []
            for step in range(WARM_UP + REFRESHES + 1):
                feeds.serve_fires(made_up_feed(FIRES, step))
                running_watch().catch_up(FIRE_FEED, seconds=120)  # instead of waiting for its timer
                start = time.perf_counter()
                board.run()
                spans.append(time.perf_counter() - start)
                if board.exception or board.error or board.session_state["choices"]["fires"] != "live":
                    raise RuntimeError(f"The live board did not draw: {[*board.exception, *board.error]}")
                feeds.requests.clear()
                weather.requests.clear()
                if step >= WARM_UP and (step - WARM_UP) % 100 == 0:
                    gc.collect()
                    megabytes.append(psutil.Process().memory_info().rss / 2**20)
            running_watch().stop()
    yield Timing(
        f"{REFRESHES} refreshes; MB at each 100th: {', '.join(f'{size:.0f}' for size in megabytes)}",
        "page",
        f"{FIRES} fires",
        float(np.median(spans)),
        peak_mb=max(megabytes),
    )
