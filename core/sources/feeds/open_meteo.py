"""Hourly weather from Open-Meteo's Forecast and Historical Forecast services (data under CC BY 4.0).

The rules are from its server's source (open-meteo/open-meteo: ForecastapiQuery, RateLimiter, ApiKeyManager).
Each place has its own span, in UTC, and counts as one call at least. A spent free limit is HTTP 429; a key
that is over its quota, or whose plan lacks a service, gets 403.
"""

import os
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd

from ...errors import FeedError
from ...settings import feed_url
from .web import ReplyError, get_json, host_of

# Its license asks for this link wherever its data shows.
CREDIT, CREDIT_URL = "Weather data by Open-Meteo.com", "https://open-meteo.com/"
KEY_SETTING = "SECOND_ENGINE_OPEN_METEO_KEY"
PLACES_PER_REQUEST = 50  # keeps the address under 4 KB; the service takes 1,000
DAYS_PER_CALL = 14  # a longer span at one place may count as more than one call
HISTORY_BEGINS = pd.Timestamp("2022-01-01", tz="UTC")

_HISTORY_HOST = "historical-forecast-api"
_NO_HISTORY_IN_PLAN = (
    "Open-Meteo gives past weather only to keys on its Professional or Enterprise plan. Set "
    "SECOND_ENGINE_WEATHER_HISTORY_URL to your own server or, for non-commercial use, to "
    f"https://{_HISTORY_HOST}.open-meteo.com/v1/forecast."
)
_VARIABLES = {
    "temperature_c": ("temperature_2m", "°C"),
    "humidity_percent": ("relative_humidity_2m", "%"),
    "wind_kmh": ("wind_speed_10m", "km/h"),
    "gust_kmh": ("wind_gusts_10m", "km/h"),
    "wind_from_degrees": ("wind_direction_10m", "°"),
}
WEATHER_COLUMNS = list(_VARIABLES)
PLACE = ["latitude", "longitude"]


@dataclass(frozen=True)
class Service:
    url: str
    key: str = field(default="", repr=False)
    is_free: bool = False  # non-commercial, and limited by the minute, hour and day
    if_forbidden: str = field(default="", compare=False)  # what to tell someone whose key it refuses


def forecast_service() -> Service:
    return _service("forecast", "api")


def history_service() -> Service:
    return replace(_service("weather_history", _HISTORY_HOST), if_forbidden=_NO_HISTORY_IN_PLAN)


def fetch_hours(service: Service, spans: pd.DataFrame) -> pd.DataFrame:
    """One row for each hour of each span: `latitude`, `longitude` (as asked), `hour` and the weather.

    A span is `latitude`, `longitude`, `start` and `end` (whole UTC hours, both included). Each counts
    as one call, however they are batched.
    """
    query = {
        "latitude": ",".join(map(str, spans["latitude"])),
        "longitude": ",".join(map(str, spans["longitude"])),
        "start_hour": ",".join(spans["start"].dt.strftime("%Y-%m-%dT%H:%M")),
        "end_hour": ",".join(spans["end"].dt.strftime("%Y-%m-%dT%H:%M")),
        "hourly": ",".join(name for name, _ in _VARIABLES.values()),
        "timeformat": "unixtime",
    }
    reply = _ask(service, query)
    try:
        return _read_hours(reply if isinstance(reply, list) else [reply], spans)
    except (KeyError, TypeError, ValueError) as error:
        raise FeedError(
            f"{host_of(service.url)} did not send the places, weather or units that were asked for."
        ) from error


def _ask(service: Service, query: dict[str, str]) -> Any:
    """One attempt: each counts against the limits, and callers come back later."""
    try:
        return get_json(service.url, query | ({"apikey": service.key} if service.key else {}), attempts=1)
    except ReplyError as error:
        if error.status == 403 and service.key and service.if_forbidden and "quota" not in str(error):
            raise FeedError(f"{error} {service.if_forbidden}") from error
        raise


def _read_hours(places: list[dict[str, Any]], spans: pd.DataFrame) -> pd.DataFrame:
    # Places come back in the order asked, but under their grid cell's position.
    counts = [len(place["hourly"]["time"]) for place, _ in zip(places, spans.index, strict=True)]
    hours = {name: np.repeat(spans[name].to_numpy(), counts) for name in PLACE}
    seconds = np.concatenate([np.array(place["hourly"]["time"], dtype=np.int64) for place in places])
    hours["hour"] = pd.to_datetime(seconds, unit="s", utc=True).as_unit("us")
    for ours, (theirs, unit) in _VARIABLES.items():
        if any(place["hourly_units"][theirs] not in (unit, "undefined") for place in places):
            raise ValueError(theirs)
        hours[ours] = np.concatenate([np.array(place["hourly"][theirs], dtype=float) for place in places])
    return pd.DataFrame(hours)


def _service(feed: str, host: str) -> Service:
    key = os.environ.get(KEY_SETTING, "")
    url = feed_url(feed, f"https://{'customer-' if key else ''}{host}.open-meteo.com/v1/forecast")
    is_free = host_of(url) == f"{host}.open-meteo.com"
    return Service(url, "" if is_free else key, is_free)
