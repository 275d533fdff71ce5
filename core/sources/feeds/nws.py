"""Red flag warnings and fire weather watches from the National Weather Service.

The parameters, fields and paging are those of its OpenAPI description (weather-gov/api). It asks for a
User-Agent, and blocks a caller that is too fast for some seconds, at a rate that it does not publish.
"""

import os
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from datetime import timedelta
from typing import Any
from urllib.parse import parse_qsl, urlsplit

import pandas as pd
import shapely
from shapely.geometry import shape

from ...errors import FeedError
from ...places.states import states_by_fips
from ...settings import feed_url
from .saved import fetch_or_saved
from .web import USER_AGENT, get_json, host_of

WARNING = "Red Flag Warning"
WATCH = "Fire Weather Watch"
OUTLINES_FRESH_FOR = timedelta(days=30)

_ZONE = re.compile(r"/zones/((?:fire|forecast|county)/[A-Z]{2}[CZ]\d{3})$")
_ENDED = re.compile(r"/O\.(CAN|EXP|UPG)\.")  # VTEC actions: cancelled, expired, upgraded
_MAX_PAGES = 20  # of up to 500 alerts
_MALFORMED = (AttributeError, KeyError, TypeError, ValueError, shapely.errors.ShapelyError)


@dataclass(frozen=True)
class Alert:
    """One alert over one piece of ground. Most name zones, and come with no outline."""

    event: str
    headline: str
    begins: pd.Timestamp
    ends: pd.Timestamp | None
    zone: str | None = None  # such as fire/CAZ212
    outline: shapely.Geometry | None = None
    states: frozenset[str] = frozenset()  # that its zone may reach into


def fetch_alerts() -> list[Alert]:
    """Every warning and watch that is in force or yet to begin, nationwide. It is usually one request."""
    path, query = "alerts/active", {"event": f"{WARNING},{WATCH}", "status": "actual"}
    alerts: list[Alert] = []
    for _ in range(_MAX_PAGES):
        reply = _get(path, query)
        try:
            alerts += [alert for feature in reply["features"] for alert in _read_alerts(feature)]
            if not (reply["features"] and reply.get("pagination")):
                return alerts
            link = urlsplit(reply["pagination"]["next"])
        except _MALFORMED as error:
            raise FeedError(f"{host_of(address())} sent alerts that cannot be read.") from error
        # As with a zone, the link gives only the question, and not whom we ask.
        path = "alerts/active" if link.path.endswith("/active") else "alerts"
        query = dict(parse_qsl(link.query))
    raise FeedError(f"{host_of(address())} sent a list of alerts with no end.")


def fetch_outline(zone: str) -> shapely.Geometry:
    """A zone's ground. Fire and forecast zones share numbers, so the kind is part of the name."""
    reply = _get(f"zones/{zone}")
    try:
        return _read_outline(reply["geometry"])
    except _MALFORMED as error:
        raise FeedError(f"{host_of(address())} sent no outline for zone {zone}.") from error


def zone_outline(zone: str) -> shapely.Geometry:
    """`fetch_outline`, kept on the disk."""
    saved = fetch_or_saved(
        "zone", f"{address()}/{zone}", lambda: fetch_outline(zone).wkb_hex, OUTLINES_FRESH_FOR
    )
    return shapely.from_wkb(saved.data)


def address() -> str:
    return feed_url("nws", "https://api.weather.gov").rstrip("/")


def _read_alerts(feature: Mapping[str, Any]) -> Iterator[Alert]:
    fields = feature["properties"]
    events = (fields.get("parameters") or {}).get("VTEC") or []
    is_over = fields.get("messageType") == "Cancel" or (events and all(map(_ENDED.match, events)))
    if is_over or fields["status"] != "Actual" or fields["event"] not in (WARNING, WATCH):
        return
    begins = pd.Timestamp(fields.get("onset") or fields["effective"]).tz_convert("UTC")
    # `expires` is when the next message is due, often long before the hazard ends.
    ends = pd.Timestamp(fields["ends"]).tz_convert("UTC") if fields.get("ends") else None
    about = (fields["event"], fields.get("headline") or fields["event"], begins, ends)
    if feature.get("geometry"):
        yield Alert(*about, outline=_read_outline(feature["geometry"]))
        return
    # Only the zone's name is taken from its address: a reply does not choose whom we call next.
    codes = (fields.get("geocode") or {}).get("UGC") or []
    links = fields.get("affectedZones") or [
        f"/zones/{'county' if code[2:3] == 'C' else 'fire'}/{code}" for code in codes
    ]
    zones = [match[1] for match in map(_ZONE.search, links) if match]
    if not zones:
        raise ValueError("An alert has neither an outline nor a zone.")
    # A zone is named for one state, but may cross into another. The alert's county codes give them all.
    counties = (fields.get("geocode") or {}).get("SAME") or []
    states = frozenset(filter(None, (states_by_fips().get(str(code)[-5:-3]) for code in counties)))
    yield from (Alert(*about, zone=zone, states=states | {zone.partition("/")[2][:2]}) for zone in zones)


def _read_outline(geometry: Mapping[str, Any]) -> shapely.Geometry:
    return shapely.make_valid(shape(geometry))


def _get(path: str, query: Mapping[str, str] | None = None) -> Any:
    agent = f"{USER_AGENT} {os.environ.get('SECOND_ENGINE_CONTACT', '')}".strip()
    return get_json(f"{address()}/{path}", query, {"User-Agent": agent, "Accept": "application/geo+json"})
