"""Every place that the 2020 census counted, down to hamlets, from the Census Bureau's TIGERweb."""

from datetime import timedelta

import pandas as pd

from ...errors import FeedError
from .arcgis import query_features
from .gazetteer import Gazetteer, Rows
from .odd_records import fields_of

_LAYERS = (26, 28)  # incorporated places, and census designated places
_FIELDS = {
    "BASENAME": "name",
    "STATE": "state_fips",
    "POP100": "population",
    "INTPTLAT": "latitude",
    "INTPTLON": "longitude",
}
_SECONDS = 30


class CensusPlaces(Gazetteer):
    """`name`, `state_fips`, `population`, and a `latitude` and `longitude` inside the place."""

    name, title = "places", "The census's towns and hamlets"
    fresh_for = timedelta(days=180)  # the count is fixed until the next census
    default_url = (
        "https://tigerweb.geo.census.gov/arcgis/rest/services/TIGERweb/tigerWMS_Census2020/MapServer"
    )

    @property
    def every(self) -> timedelta:
        return timedelta(hours=1)

    def ask(self) -> Rows:
        return [row for layer in _LAYERS for row in self._ask(layer)]

    def table(self, rows: Rows) -> pd.DataFrame:
        table = pd.DataFrame(rows, columns=list(_FIELDS.values())).astype(
            {"name": "str", "state_fips": "str"}
        )
        numbers = ["population", "latitude", "longitude"]
        table[numbers] = table[numbers].apply(pd.to_numeric, errors="coerce").astype(float)
        table = table.dropna(subset=["name", "latitude", "longitude"], ignore_index=True)
        if table.empty:
            raise FeedError("None of its places has a name and a position.")
        return table

    def probe(self) -> str:
        places = self.table(self.ask())
        if places["population"].isna().all():
            raise FeedError("None of its places has a population.")
        return f"{len(places):,} places, with {places['population'].sum():,.0f} people."

    def _ask(self, layer: int) -> Rows:
        params = {"outFields": ",".join(["OBJECTID", *_FIELDS]), "returnGeometry": "false"}
        features = query_features(f"{self.url.rstrip('/')}/{layer}/query", params, seconds=_SECONDS)
        if not features:
            raise FeedError("It sent no places.")
        return [[fields_of(feature).get(name) for name in _FIELDS] for feature in features]


PLACES = CensusPlaces()
