"""Checks before a shift. Each asks its service afresh, since a saved copy would hide a failure."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial

import pandas as pd

from .. import words
from ..decisions.dispatch.arrivals import OFF_MAP_KM
from ..decisions.dispatch.travel import agency_pace, flies
from ..ignitions.model import available_models, load_model
from ..settings import is_offline
from ..shift.book import real_book
from ..shift.health import check_log
from ..sources.feeds.census import census_url, probe_census
from ..sources.feeds.feed import Caution, failure_in_words
from ..sources.feeds.open_meteo import history_service
from ..sources.feeds.osrm import ROADS, place_keys
from ..sources.feeds.stations import FireStations
from ..sources.feeds.tiles import probe_tiles, tiles_url
from ..sources.feeds.web import host_of
from ..sources.incidents import FIRES, calfire_url, fetch_calfire
from ..weather.live import probe_weather
from ..zones.model import load_threat_model
from .feeds import FEEDS
from .known import read_log
from .remedies import remedy


@dataclass(frozen=True)
class Check:
    name: str
    find: Callable[[], str | Caution]
    url: str = ""
    feed: str = ""  # as in SECOND_ENGINE_<FEED>_URL
    is_needed: bool = False  # its failure fails the command


def run_checks(more: Sequence[Check] = ()) -> pd.DataFrame:
    """A row for each `check`: `status` (ok, warning, failed, off), `host`, `found`, `to_do`, `is_needed`."""
    history, month_ago = history_service(), pd.Timestamp.now("UTC") - pd.Timedelta(days=30)
    feeds = [*(feed for feed in FEEDS if feed is not ROADS), FireStations()]
    checks = [
        Check("Log", _log, is_needed=True),
        Check("Models", _models, is_needed=True),
        *(Check(feed.title, feed.probe, feed.url, feed.name, is_needed=feed is FIRES) for feed in feeds),
        *([] if ROADS.is_off else [Check(ROADS.title, _roads, ROADS.url, ROADS.name)]),  # most have none
        Check("Estimated drive times", lambda: f"Taken as {agency_pace().words}."),
        Check("CAL FIRE fires", lambda: f"{len(fetch_calfire()):,} incidents.", calfire_url(), "calfire"),
        Check("Past weather", partial(probe_weather, history, month_ago), history.url, "weather_history"),
        Check("The census's population", probe_census, census_url(), "census"),
        Check("Map tiles", probe_tiles, tiles_url(), "tiles"),
        *more,
    ]
    with ThreadPoolExecutor(4) as pool:
        return pd.DataFrame(pool.map(_run, checks))


def _run(check: Check) -> dict[str, object]:
    host = host_of(check.url) if "//" in check.url else ""
    status, found, to_do = _outcome(check, host)
    row = {"check": check.name, "status": status, "host": host, "found": found, "to_do": to_do}
    return row | {"is_needed": check.is_needed}


def _outcome(check: Check, host: str) -> tuple[str, str, str]:
    if check.url and is_offline():
        return "off", "Not tried: SECOND_ENGINE_OFFLINE is set.", ""
    if check.url.lower() == "off":
        return "off", "Not tried: its address is set to off.", ""
    try:
        found = check.find()
    except Exception as error:
        to_do = remedy(check.feed, host, error) if check.feed else getattr(error, "advice", "")
        return "failed", failure_in_words(error), to_do
    return ("warning", found.words, found.to_do) if isinstance(found, Caution) else ("ok", found, "")


def _log() -> str | Caution:
    health = check_log(real_book())
    to_do = "Keep `second-engine` or `second-engine watch` running, on a clock that is set right."
    return Caution(health.words, to_do) if health.needs_attention else health.words


def _roads() -> str | Caution:
    """A server answers as readily for ground that is not on its map, so the roster's stations are tried."""
    found, units = ROADS.probe(), read_log(real_book())[0].units
    units = units[~flies(units["kind"])]
    is_off_map = [km > OFF_MAP_KM for km in ROADS.off_road_km(place_keys(units))]
    if not any(is_off_map):
        return found
    return Caution(
        f"{found} Its map has no road near {words.listed(units['unit'][is_off_map])}.",
        "Give the road server a map that covers those stations. Until then, their times are estimates.",
    )


def _models() -> str:
    load_threat_model()
    for folder in (models := available_models()).values():
        load_model(folder)
    return f"Opened {', '.join(models)} and the threat model."
