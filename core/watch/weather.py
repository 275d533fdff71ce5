"""Which weather goes with which fires. Today's real weather goes with today's real fires alone."""

import pandas as pd

from ..settings import is_offline
from ..sources.feeds.feed import Needs
from ..weather.live import FORECAST, WARNINGS, live_weather, places_of
from ..weather.report import Weather
from ..weather.simulated import simulated_weather
from .live import Watch


def weather_for(
    fires: pd.DataFrame, as_of: pd.Timestamp, is_today: bool, watch: Watch | None, sends_for: bool = True
) -> Weather:
    """Simulated weather for simulated fires, the watch's for today's, and none for a past day.

    Unless it `sends_for` the places that the watch lacks, they stay unknown.
    """
    as_of, now = pd.Timestamp(as_of).tz_convert("UTC"), pd.Timestamp.now("UTC")
    if watch is None:
        return Weather(as_of)
    if fires["is_exercise"].any():
        return simulated_weather(fires, as_of)
    if not is_today:
        return Weather(
            as_of, notices=("No forecast or warnings for a past day: only what its records hold.",)
        )
    if is_offline():
        return Weather(now, notices=("No forecast or warnings: the network is switched off.",))
    places = places_of(fires)
    snapshot = watch.snapshot(FORECAST, WARNINGS, needs=Needs(places if sends_for else ()))
    return live_weather(places, snapshot[FORECAST], snapshot[WARNINGS], now)


def weather_revision(watch: Watch | None) -> int:
    """Rises when `weather_for` has news for today's fires."""
    return watch.snapshot().revision(FORECAST, WARNINGS) if watch else 0
