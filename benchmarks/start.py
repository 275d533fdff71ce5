"""`rank` from a cold process, beside importing the libraries that a script of one's own would need."""

import os
from collections.abc import Iterator
from itertools import product
from pathlib import Path
from statistics import median
from unittest.mock import patch

import pandas as pd

from core.settings import SHIPPED_DATA
from tests.support.feeds import feed_server, wfigs_fire
from tests.support.goes import GoesBuckets
from tests.support.weather import weather_services

from .harness import Timing, is_chosen, sized, time_command, time_python
from .reading import simulated_fires

IMPORTS = "import pandas, lightgbm, sklearn"
ROUNDS = 5


def beside_imports(job: str, size: str, *words: object) -> Timing:
    """Medians of alternate runs, after one that warms the disk's cache."""
    time_command(*words)
    ours, theirs = zip(
        *((time_command(*words), time_python("-c", IMPORTS)[0]) for _ in range(ROUNDS)), strict=True
    )
    seconds, megabytes = zip(*ours, strict=True)
    return Timing(job, "command", size, median(seconds), f"`{IMPORTS}`", median(theirs), max(megabytes))


def timings(scratch: Path) -> Iterator[Timing]:
    if is_chosen("small"):
        yield beside_imports("`--help`", "", "--help")
        yield beside_imports("`rank FILE`", "The template", "rank", SHIPPED_DATA / "fires_template.csv")
        with feed_server() as server, weather_services() as weather:
            server.serve_fires([wfigs_fire(number, 38.0 + number) for number in (1, 2, 3)])
            with patch.dict(os.environ, server.with_no_perimeters() | weather.settings):
                yield beside_imports("`rank`, with a local feed and weather", "3 fires", "rank")
            buckets, now = GoesBuckets(server), pd.Timestamp.now("UTC").floor("5min")
            for satellite, back in product(("G18", "G19"), range(1, 13)):
                buckets.add(satellite, now - pd.Timedelta(minutes=5 * back))
            with patch.dict(os.environ, server.with_no_perimeters() | weather.settings | buckets.settings):
                yield beside_imports("The same, with an hour of scans already kept", "3 fires", "rank")
    for count in sized(3, 2_000, 20_000):
        simulated_fires(count).to_csv(path := scratch / "fires.csv", index=False)
        yield beside_imports("`rank FILE`", f"{count:,} fires", "rank", path)
