"""The towns of GeoNames, joined with the places of the US census, which go down to a few houses."""

import threading

import numpy as np
import pandas as pd
from cachetools import LRUCache, cached
from scipy.spatial import KDTree

from .sphere import to_points_km
from .states import states_by_fips
from .towns import towns

SAME_NAME_KM = 60.0  # the census's point for San Francisco is 54 km out to sea
SAME_SIZE_KM, SAME_SIZE_RATIO = 5.0, 1.5


def towns_and_hamlets(places: pd.DataFrame | None) -> pd.DataFrame:
    """`towns()`, and the census `places` that it lacks. A population that is not known is missing.

    `is_counted` marks a place of the census, with its count. No two of those overlap, so none is a district
    of another. A town keeps its position from GeoNames, which is its center and not any point inside it.
    """
    return _joined(places)[0]


@cached(LRUCache(2), id, threading.Lock())
def _joined(places: pd.DataFrame | None) -> tuple[pd.DataFrame, object]:
    """`places` is held too, so that no other table can take its `id`."""
    every = towns().assign(
        population=towns()["population"].where(towns()["population"] > 0), is_counted=False
    )
    if places is None:
        return every, places
    census = places.assign(state=places["state_fips"].map(states_by_fips()), country="US", is_counted=True)
    census = census[census["state"].notna()].reset_index(drop=True)
    pairs = _same_places(every[every["country"] == "US"], census)
    counts = census["population"][pairs["place"]].set_axis(pairs["town"]).dropna()
    every.loc[counts.index, "population"], every.loc[counts.index, "is_counted"] = counts, True
    return pd.concat([every, census.drop(index=pairs["place"])[every.columns]], ignore_index=True), places


def _same_places(home: pd.DataFrame, census: pd.DataFrame) -> pd.DataFrame:
    """Labels of each `town` and `place` that are one: by name, or else by a shared word, size and site."""
    town, place = _described(home, "town"), _described(census, "place")
    named = town.merge(place, on=["key", "state"])
    named = _nearest_pairs(named, SAME_NAME_KM)
    town, place = town[~town["town"].isin(named["town"])], place[~place["place"].isin(named["place"])]
    near = KDTree(town[list("xyz")]).sparse_distance_matrix(
        KDTree(place[list("xyz")]), SAME_SIZE_KM, output_type="ndarray"
    )
    others = town.iloc[near["i"]].assign(row=near["j"])
    others = others.merge(place.assign(row=range(len(place))), on="row")
    is_alike = (others["people_x"] / others["people_y"]).between(1 / SAME_SIZE_RATIO, SAME_SIZE_RATIO)
    words = zip(others["key_x"].str.split(), others["key_y"].str.split(), strict=True)
    is_alike &= np.array([set(one) <= set(other) or set(other) <= set(one) for one, other in words], bool)
    return pd.concat([named, _nearest_pairs(others[is_alike], SAME_SIZE_KM)])


def _described(table: pd.DataFrame, label: str) -> pd.DataFrame:
    points = to_points_km(table["latitude"].to_numpy(), table["longitude"].to_numpy())
    columns = {"key": plain_town_names(table["name"]), "state": table["state"], "people": table["population"]}
    return pd.DataFrame({label: table.index, **columns, **dict(zip("xyz", points.T, strict=True))})


def _nearest_pairs(pairs: pd.DataFrame, within_km: float) -> pd.DataFrame:
    km = np.sqrt(sum((pairs[f"{axis}_x"] - pairs[f"{axis}_y"]) ** 2 for axis in "xyz"))
    pairs = pairs.assign(km=km).query(f"km <= {within_km}").sort_values("km")
    return pairs.drop_duplicates("town").drop_duplicates("place")[["town", "place"]]


def plain_town_names(names: pd.Series) -> pd.Series:
    """Without case, accents or punctuation, and with Saint, Mount and Fort written out."""
    bare = names.str.normalize("NFKD").str.replace("[\u0300-\u036f'\u2019]", "", regex=True).str.lower()
    bare = bare.str.replace(r"[-.,()/\s]+", " ", regex=True).str.strip()
    for short, whole in {"st": "saint", "mt": "mount", "ft": "fort"}.items():
        bare = bare.str.replace(rf"\b{short} ", f"{whole} ", regex=True)  # a last word may be a state
    return bare
