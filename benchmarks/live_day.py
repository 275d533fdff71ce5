"""A simulated day on local feeds, and towns to watch, for the topics that need a live server."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from unittest.mock import patch

import numpy as np
import pandas as pd

from core.places.towns import towns
from core.sources.incidents import FIRES
from core.watch.feeds import FEEDS
from core.watch.live import Watch
from research.figures.alerts import WESTERN_STATES
from tests.support.feeds import LAYERS, feed_server, layer, wfigs_fire
from tests.support.weather import weather_services

FIRES_A_DAY = (50, 700, 7_000)


def western_fires(count: int) -> list[dict]:
    """Fires an hour old in a square of the West, ten degrees across. One in eight has grown, to 60 acres."""
    north, east, size = np.random.default_rng(count).random((3, count))
    acres = np.where(np.arange(count) % 8, 0.1, 0.1 + (60 * size**3).round(1))
    return [
        wfigs_fire(row, 36 + 10 * north[row], -120 + 10 * east[row], IncidentSize=acres[row])
        for row in range(count)
    ]


def western_towns(count: int) -> pd.DataFrame:
    """If there are too few, some come twice, a little apart."""
    every = towns()[towns()["state"].isin(WESTERN_STATES)].sample(frac=1, random_state=0)
    lap, row = np.divmod(np.arange(count), len(every))
    picked = every.iloc[row].reset_index(drop=True)
    names = picked["name"] + ", " + picked["state"] + [f" {turn}" * bool(turn) for turn in lap]
    return picked.assign(name=names, latitude=picked["latitude"] + lap / 20)[
        ["name", "latitude", "longitude"]
    ]


@contextmanager
def live_day(home: Path, fires: list[dict], perimeters: list[dict] | None = None) -> Iterator[dict[str, str]]:
    """Serve the fires, which may be changed later, with weather. Yields the settings, which are in force."""
    with feed_server() as feeds, weather_services() as weather:
        feeds.routes |= {f"/{name}": layer([]) for name in LAYERS} | {"/perimeters": layer(perimeters or [])}
        feeds.serve_fires(fires)
        settings = feeds.settings(**{name: f"/{name}" for name in LAYERS}) | weather.settings
        with patch.dict(os.environ, settings, SECOND_ENGINE_HOME=str(home)):
            yield settings


@contextmanager
def started_watch() -> Iterator[Watch]:
    (watch := Watch()).start()
    try:
        catch_up(watch)
        yield watch
    finally:
        watch.stop()


def catch_up(watch: Watch) -> None:
    """The fires first, since the other feeds are asked about them."""
    for feeds in ([FIRES], FEEDS):
        watch.catch_up(*feeds, seconds=120)
