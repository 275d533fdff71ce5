"""Fire and EMS stations, from the USGS National Map's structures. It says nothing of what each houses."""

from dataclasses import dataclass
from datetime import timedelta
from typing import Any

import pandas as pd

from ...errors import FeedError
from ...places.sphere import is_placed
from ..tables.values import parse_text
from .arcgis import query_features
from .gazetteer import Gazetteer, Rows
from .odd_records import fields_of

_SECONDS = 60


@dataclass(frozen=True)
class FireStations(Gazetteer):
    """`station`, `city`, `latitude` and `longitude` in a box. It is asked on request, and never polled."""

    box: tuple[float, float, float, float] = (-121.6, 43.8, -121.0, 44.4)  # west, south, east, north

    name, title = "stations", "The USGS's fire stations"
    fresh_for = timedelta(days=30)
    default_url = "https://carto.nationalmap.gov/arcgis/rest/services/structures/MapServer/51/query"

    def table(self, rows: Rows) -> pd.DataFrame:
        kinds = {"station": "str", "city": "str", "latitude": "float64", "longitude": "float64"}
        table = pd.DataFrame(rows, columns=[*kinds]).astype(kinds)
        table = table[is_placed(table["latitude"], table["longitude"])]
        if rows and table.empty:
            raise FeedError("None of its stations has a position.")
        names = parse_text(table["station"]).fillna("Fire station")
        return table.assign(station=names, city=parse_text(table["city"])).drop_duplicates(ignore_index=True)

    def probe(self) -> str:
        if not (count := len(self.table(self.ask()))):
            raise FeedError("It sent no stations for Bend, Oregon, which has several.")
        return f"{count:,} stations around Bend, Oregon."

    @property
    def key(self) -> str:
        return f"{self.url} {self.box}"

    def ask(self) -> Rows:
        params = {
            **{"geometry": ",".join(map(str, self.box)), "geometryType": "esriGeometryEnvelope"},
            **{"inSR": 4326, "spatialRel": "esriSpatialRelIntersects", "outFields": "OBJECTID,NAME,CITY"},
        }
        return [_row(feature) for feature in query_features(self.url, params, seconds=_SECONDS)]


def _row(feature: dict[str, Any]) -> list[Any]:
    fields = {name.lower(): value for name, value in fields_of(feature).items()}
    match feature.get("geometry"):
        case {"coordinates": [int() | float() as east, int() | float() as north, *_]}:
            return [fields.get("name"), fields.get("city"), north, east]
    return [None] * 4
