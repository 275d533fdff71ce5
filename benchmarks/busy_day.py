"""A made-up busy day behind local feeds, with weather and satellite heat, and a dashboard that watches it."""

import os
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import numpy as np
import pandas as pd
import psutil

from tests.support.dashboard import free_port, wait_for_port
from tests.support.feeds import feed_server, wfigs_fire
from tests.support.goes import GoesBuckets, goes_file, scan_key
from tests.support.weather import weather_services

from .harness import ROOT

STOCK_PAGE = "benchmarks/stock_board.py"
STATES = {"NV": (39.5, -117.0), "UT": (39.3, -111.5), "CO": (39.0, -105.5), "OR": (44.0, -120.5)}
HOT_FIRES = 40
SCAN_MINUTES = range(-120, 60, 5)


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


@contextmanager
def busy_day(fires: int) -> Iterator[dict[str, str]]:
    """Yield the settings that send a dashboard to these feeds. Scans keep coming for an hour."""
    with feed_server() as feeds, weather_services() as weather:
        feeds.serve_fires(listed := busy_feed(fires))
        buckets, now = GoesBuckets(feeds), pd.Timestamp.now("UTC").floor("5min")
        hot = [(*fire["geometry"]["coordinates"][::-1], 80) for fire in listed[:HOT_FIRES]]
        for satellite in buckets.files:
            content = goes_file(satellite, hot)
            for time in (now + pd.Timedelta(minutes=minutes) for minutes in SCAN_MINUTES):
                buckets.put(satellite, scan_key(satellite, time), content, time + pd.Timedelta(seconds=210))
        yield feeds.settings() | weather.settings | buckets.settings


@contextmanager
def launched(
    home: Path, settings: dict[str, str], is_stock: bool = False, root: Path = ROOT
) -> Iterator[tuple[str, psutil.Process]]:
    """Start `second-engine`, or the stock page as its author would. Yields once a browser can connect."""
    port = free_port()
    stock = ["streamlit", "run", STOCK_PAGE, f"--server.port={port}"]
    command = [sys.executable, "-m", *(stock if is_stock else ["core.cli", f"--port={port}"])]
    own = {"SECOND_ENGINE_HOME": str(home), "STREAMLIT_SERVER_HEADLESS": "true", "PYTHONPATH": str(root)}
    with subprocess.Popen(
        command, cwd=root, env=os.environ | settings | own, stdout=subprocess.DEVNULL
    ) as run:
        process = psutil.Process(run.pid)
        try:
            wait_for_port(port, run)
            yield f"http://localhost:{port}", process
        finally:
            for each in family_of(process):
                with suppress(psutil.NoSuchProcess):
                    each.kill()


def family_of(process: psutil.Process) -> list[psutil.Process]:
    return [*process.children(recursive=True), process]


def cpu_seconds(processes: list[psutil.Process]) -> float:
    total = 0.0
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            total += sum(process.cpu_times()[:2])
    return total
