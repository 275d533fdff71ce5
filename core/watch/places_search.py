"""Finds towns and evacuation zones by name, as places that can be kept."""

import threading

import pandas as pd
from cachetools import LRUCache, cached

from ..places.hamlets import plain_town_names, towns_and_hamlets
from ..places.states import state_names
from ..sources.feeds.feed import Needs
from ..sources.feeds.places import PLACES
from ..sources.feeds.status_layers import STATUS_LAYERS
from ..sources.feeds.zone_layers import ZONES, tiles_under, zones_in
from ..sources.my_places import DEFAULT_TRIGGER_KM, LONGEST_NAME, Places, make_place
from ..zones.geometry import boxes_around
from ..zones.kept import kept_revision, kept_zones
from ..zones.people import town_circles
from ..zones.threat import REACH_KM
from .live import Watch
from .places_fires import as_zones
from .snapshot import Snapshot

MOST_FOUND = 20


def find_towns(typed: str, watch: Watch | None = None, trigger_km: float = DEFAULT_TRIGGER_KM) -> Places:
    """US towns named like `Paradise, CA`: whole names first, then those that start so, the largest first.

    `paradise`, `Paradise CA` and `Paradise, California` all do. Each is the circle that the threat uses.
    """
    every = towns_and_hamlets(watch.snapshot()[PLACES].value if watch else None)
    wanted, towns = _plain(typed), every[every["country"] == "US"]
    states = state_names()
    names = plain_town_names(towns["name"])
    forms = [
        names,
        *(names + " " + state.str.lower() for state in (towns["state"], towns["state"].map(states))),
    ]
    is_whole = pd.concat([form == wanted for form in forms], axis=1).any(axis=1)
    starts = pd.concat([form.str.startswith(wanted) for form in forms], axis=1).any(axis=1)
    found = towns.assign(is_whole=is_whole)[starts & bool(wanted)]
    return town_places(
        found.sort_values(["is_whole", "population"], ascending=False)[:MOST_FOUND], trigger_km
    )


def town_places(towns: pd.DataFrame, trigger_km: float = DEFAULT_TRIGGER_KM) -> Places:
    names = towns["name"] + ", " + towns["state"]
    return tuple(
        make_place(*town, trigger_km, "town") for town in zip(names, town_circles(towns), strict=True)
    )


def find_zones(typed: str, watch: Watch, near: Places = (), trigger_km: float = DEFAULT_TRIGGER_KM) -> Places:
    """Zones whose id or name holds some text, the closest match first: kept ones and official ones.

    California's zones come a degree at a time. Those `near` some places are sent for, and come in a moment.
    """
    boxes = boxes_around(as_zones(near)["geometry"].to_numpy(), REACH_KM)
    snapshot = watch.snapshot(ZONES, needs=Needs(tiles=tiles_under(box.bounds for box in boxes)))
    key = (watch, snapshot.revision(ZONES, *STATUS_LAYERS), kept_revision())
    zones, wanted = _labeled_zones(key, snapshot), _plain(typed)
    found = zones[zones["plain"].str.contains(wanted, regex=False) & bool(wanted)]
    found = found.sort_values("plain", key=lambda plain: plain.str.len(), kind="stable")
    return tuple(
        make_place(
            zone.label[:LONGEST_NAME],
            zone.geometry,
            trigger_km,
            "zone",
            None if pd.isna(zone.clearance_minutes) else zone.clearance_minutes,
        )
        for zone in found[:MOST_FOUND].itertuples()
    )


@cached(LRUCache(1), lambda key, _: key, threading.Lock())
def _labeled_zones(key: tuple, snapshot: Snapshot) -> pd.DataFrame:
    tiles, statuses = frozenset(snapshot[ZONES].value or ()), {feed: snapshot[feed] for feed in STATUS_LAYERS}
    public = zones_in(tiles, snapshot[ZONES], statuses, pd.Timestamp.now("UTC")).table
    zones = pd.concat([*([kept.zones] if (kept := kept_zones()) else []), public], ignore_index=True)
    names = zones["name"].mask(zones["name"] == zones["zone_id"])
    labels = (names + " (" + zones["zone_id"] + ")").fillna(zones["zone_id"])
    return zones.assign(label=labels, plain=plain_town_names(labels)).drop_duplicates("zone_id")


def _plain(typed: str) -> str:
    return plain_town_names(pd.Series([typed[:LONGEST_NAME]], dtype="str"))[0]
