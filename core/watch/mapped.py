"""Which perimeters may size a list's fires: today's, for the live list alone."""

import threading
from dataclasses import dataclass, field

import pandas as pd
from cachetools import LRUCache, cached
from shapely.errors import ShapelyError

from ..sources.feeds.feed import Reading
from ..sources.feeds.layers import Layer
from ..sources.feeds.perimeter_layers import PERIMETER_LAYERS, perimeters_in
from ..zones.states import newest_perimeters
from .listing import Listing
from .live import Watch

_DOUBT = "a fire may be larger than shown."


@dataclass(frozen=True)
class SeenMaps:
    """Equal for as long as the perimeters are the same."""

    key: tuple = ()
    perimeters: pd.DataFrame | None = field(default=None, compare=False)  # `newest_perimeters`
    notices: tuple[str, ...] = field(default=(), compare=False)
    is_awaited: bool = field(default=False, compare=False)  # a layer has neither answered nor failed yet


def maps_for(listing: Listing, as_of: pd.Timestamp, watch: Watch | None) -> SeenMaps:
    """A layer that fails keeps its last shapes, so no fire turns small again for that."""
    if watch is None or not _is_mapped(listing):
        return SeenMaps()
    snapshot, now = watch.snapshot_in_time(*PERIMETER_LAYERS), pd.Timestamp.now("UTC")
    readings = [snapshot[feed] for feed in PERIMETER_LAYERS if not feed.is_off]
    lacking = [reading.feed.title for reading in readings if reading.is_down(now)]
    is_awaited = any(reading.value is None and reading.failure is None for reading in readings)
    state = "still to come" if is_awaited else "not current"
    notices = (f"{' and '.join(lacking)} are {state}: {_DOUBT}",) if lacking else ()
    layers = tuple(reading.value for reading in readings if reading.value and len(reading.value.rows))
    if not layers:
        return SeenMaps(notices=notices, is_awaited=is_awaited)
    if (joined := _joined(layers, readings)) is None:
        return SeenMaps(notices=(f"The perimeters cannot be read: {_DOUBT}",))
    key = (layers, int((joined["time"] <= as_of).sum()))
    return SeenMaps(key, _newest(key, joined, as_of) if key[1] else None, notices, is_awaited)


def maps_revision(listing: Listing, watch: Watch | None) -> int:
    """Rises when `maps_for` has news."""
    return watch.snapshot().revision(*PERIMETER_LAYERS) if watch and _is_mapped(listing) else 0


def _is_mapped(listing: Listing) -> bool:
    return listing.kind == "live" and listing.is_today


@cached(LRUCache(2), lambda layers, _: layers, condition=threading.Condition())
def _joined(layers: tuple[Layer, ...], readings: list[Reading[Layer]]) -> pd.DataFrame | None:
    try:
        return perimeters_in(readings, pd.Timestamp.now("UTC")).table
    except ShapelyError:
        return None


@cached(LRUCache(4), lambda key, *_: key, condition=threading.Condition())
def _newest(key: tuple, joined: pd.DataFrame, as_of: pd.Timestamp) -> pd.DataFrame:
    newest = newest_perimeters(joined, as_of)
    newest.attrs = {}
    return newest
