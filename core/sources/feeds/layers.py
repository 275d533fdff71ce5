"""An ArcGIS layer of shapes as a feed: generalized outlines, fetched only where they have changed."""

import json
from abc import abstractmethod
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from typing import Any

import msgspec
import numpy as np
import pandas as pd

from ...errors import FeedError, UserError
from ..maps.crs import to_longitude_latitude
from ..maps.reader import repair
from ..maps.shapes import shapes_from_geojson
from ..options import ReadOptions
from ..tables.json_records import feature_table
from . import saved
from .arcgis import query_features
from .feed import Caution, Feed, Needs, Reading
from .odd_records import Features, fields_of, read_around_odd

# In degrees: about 10 m, which is finer than a fire is mapped, and coordinates to a metre.
GENERALIZED = {"maxAllowableOffset": 0.0001, "geometryPrecision": 5}
DOUBTED_FOR = timedelta(minutes=15)  # a layer that is being reloaded answers with little or nothing
US_OPTIONS = ReadOptions(decimal=".", day_first=False)
ASK_THE_AGENCY = "Look those records up on the agency's own map. The rest are in use."

_IDS_PER_REQUEST = 100  # keeps the address under 2,048 characters, with ids of ten digits
_SECONDS = 60


@dataclass(frozen=True, eq=False)
class Layer:
    features: Features  # as saved
    rows: pd.DataFrame  # as read
    notices: tuple[str, ...] = ()


@dataclass(frozen=True)
class JoinedLayers:
    """Several layers as one table."""

    table: pd.DataFrame
    source: str
    fetched_at: datetime | None = None  # of the oldest part
    is_stale: bool = False
    notices: tuple[str, ...] = ()


class LayerFeed(Feed[Layer]):
    """A subclass says how to `read` its table, and may `keep` more than the current features."""

    fields = "*"

    def __init__(self, name: str, title: str, service: str) -> None:
        self.name, self.title, self.default_url = name, title, f"{service}/FeatureServer/0/query"

    @abstractmethod
    def read(self, table: pd.DataFrame) -> pd.DataFrame: ...

    def keep(self, before: Features, current: Features, now: datetime) -> Features:
        return current

    def shown(self, kept: Features) -> Features:
        return kept

    def fetch(self, last: Reading[Layer], needs: Needs, now: datetime) -> Iterator[tuple[Layer, datetime]]:
        before = last.value.features if last.value else []
        current = query_changed(self.url, before, self.fields)
        if last.fetched_at:
            count = sum(not feature.get("is_earlier") for feature in before)
            saved.refuse_shrunken(count, len(current), now - last.fetched_at, DOUBTED_FOR)
        kept = self.keep(before, current, now)
        layer = last.value if last.value and kept == before else self._layer(kept)
        yield layer, saved.save(self.name, self.url, kept).fetched_at

    def restore(self) -> tuple[Layer, datetime] | None:
        copy = saved.load(self.name, self.url)
        return (self._layer(copy.data), copy.fetched_at) if copy else None

    def probe(self) -> str | Caution:
        """Both of a poll's questions: the whole layer, and then what has changed in it."""
        whole = query_changed(self.url, [], self.fields)
        current = query_changed(self.url, whole, self.fields) if whole else whole
        layer = self._layer(self.keep([], current, datetime.now(UTC)))
        found, doubts = f"{len(current):,} records.", " ".join(self.doubts(layer))
        return Caution(f"{found} {doubts}", ASK_THE_AGENCY) if doubts else found

    def doubts(self, layer: Layer) -> list[str]:
        """What `doctor` warns of in a layer that was read."""
        return list(layer.notices)

    def _layer(self, kept: Features) -> Layer:
        rows, odd = read_around_odd(self.shown(kept), lambda part: self.read(shape_table(part, self.title)))
        return Layer(kept, rows, (f"{self.title}: {len(odd)} of its records cannot be read.",) if odd else ())


def query_shapes(url: str, params: Mapping[str, Any] | None = None) -> Features:
    return query_features(url, {**GENERALIZED, **(params or {})}, seconds=_SECONDS)


def _query_fields(url: str, fields: str) -> Features:
    return query_features(url, {"outFields": fields, "returnGeometry": "false"}, seconds=_SECONDS)


def query_changed(url: str, before: Features, fields: str) -> Features:
    """The whole layer, asking for every record's fields but only for the shapes that are not in `before`."""
    asked = {"outFields": fields}
    if not before:
        return query_shapes(url, asked)
    shapes = {_version(feature): feature.get("geometry") for feature in before}
    listed = _query_fields(url, fields)
    wanted = [
        feature.get("id")
        for feature in listed
        if not feature.get("geometry") and _version(feature) not in shapes
    ]
    if len(wanted) > max(len(listed) // 2, 1) or not all(isinstance(number, int) for number in wanted):
        return query_shapes(url, asked)
    fetched = {
        feature.get("id"): feature
        for first in range(0, len(wanted), _IDS_PER_REQUEST)
        for feature in query_shapes(
            url, asked | {"objectIds": ",".join(map(str, wanted[first:][:_IDS_PER_REQUEST]))}
        )
    }
    if not fetched.keys() >= set(wanted):  # the layer was reloaded between the two requests
        return query_shapes(url, asked)
    return [
        fetched.get(feature.get("id"))
        or feature | {"geometry": feature.get("geometry") or shapes[_version(feature)]}
        for feature in listed
    ]


def shape_table(features: Features, title: str) -> pd.DataFrame:
    """As a map file's reader would give it."""
    shapes = shapes_from_geojson([msgspec.json.encode(feature.get("geometry")) for feature in features])
    table = feature_table(features) if features else pd.DataFrame({"time": pd.Series(dtype="str")})
    try:
        table["geometry"] = repair(to_longitude_latitude(shapes, None)) if features else np.empty(0, object)
    except UserError as error:  # whose own words are for someone with a file
        raise FeedError("Its outlines are not in longitude and latitude.") from error
    table.attrs["source"] = title
    if features and table["geometry"].isna().all():
        raise FeedError("It sent no outlines.")
    return table


def joined(table: pd.DataFrame, readings: list[Reading[Layer]], now: datetime) -> JoinedLayers:
    """`table` with where it is from, how old it is, and what failed."""
    had = [reading for reading in readings if reading.value]
    notices = [reading.notice(now) for reading in readings]
    notices += [notice for reading in had if reading.value for notice in reading.value.notices]
    return JoinedLayers(
        table,
        ", ".join(reading.feed.title for reading in had),
        min((reading.fetched_at for reading in had if reading.fetched_at), default=None),
        any(reading.is_old(now) for reading in had),
        (*filter(None, notices), *table.attrs["notices"]),
    )


def _version(feature: dict[str, Any]) -> str:
    """What changes whenever the shape does: the area and length that ArcGIS keeps, or else any field."""
    fields = fields_of(feature)
    sizes = {name: size for name, size in fields.items() if size and name.lower().startswith("shape_")}
    return json.dumps([feature.get("id"), sizes or fields], sort_keys=True)
