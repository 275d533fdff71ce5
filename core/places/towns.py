"""Towns of 500 people and more, from GeoNames (CC BY 4.0)."""

from functools import cache

import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.typing import ArrayLike, NDArray
from scipy.spatial import KDTree

from .sphere import arc_km, is_on_earth, to_points_km
from .tables import open_table

NEARBY_KM = 10.0


@cache
def towns() -> pd.DataFrame:
    """Every town: name, country, state (US only), population, latitude, longitude."""
    table = open_table("towns")
    kinds = dict.fromkeys(["name", "country", "state"], pa.large_string()) | {"population": pa.int64()}
    return table.cast(pa.schema({field.name: field.type for field in table.schema} | kinds)).to_pandas()


@cache
def _points_km() -> NDArray[np.float64]:
    return to_points_km(towns()["latitude"].to_numpy(), towns()["longitude"].to_numpy())


@cache
def _index(least_population: int) -> tuple[KDTree, NDArray[np.intp]]:
    rows = np.flatnonzero(towns()["population"] >= least_population)
    return KDTree(_points_km()[rows], balanced_tree=False, compact_nodes=False), rows


def nearest_town(
    latitude: ArrayLike, longitude: ArrayLike, least_population: int = 0
) -> tuple[NDArray[np.intp], NDArray[np.float64]]:
    """The row in `towns()` of the nearest town of at least that size, and the km to its centre."""
    tree, rows = _index(least_population)
    chord_km, found = tree.query(to_points_km(latitude, longitude))
    return rows[found], arc_km(chord_km)


def people_nearby(latitude: ArrayLike, longitude: ArrayLike) -> NDArray[np.float64]:
    """Population of the towns whose centres lie within `NEARBY_KM`.

    A rough guide: it misses people outside towns, and counts a city's named districts again.
    """
    tree, rows = _index(0)
    points = to_points_km(latitude, longitude)
    population = towns()["population"].to_numpy()[rows]
    totals = []
    for batch in np.array_split(points, len(points) // 50_000 + 1):
        near = KDTree(batch).sparse_distance_matrix(tree, NEARBY_KM, output_type="ndarray")
        totals.append(np.bincount(near["i"], population[near["j"]], minlength=len(batch)))
    return np.concatenate(totals).astype(float)


def describe_places(latitude: ArrayLike, longitude: ArrayLike) -> pd.DataFrame:
    """`town`, `town_km` and `people_nearby` for each position; missing where the position is."""
    north, east = np.asarray(latitude, float), np.asarray(longitude, float)
    known = np.flatnonzero(is_on_earth(north, east))
    rows, town_km = nearest_town(north[known], east[known])
    described = {
        "town": towns()["name"].array[rows],
        "town_km": town_km,
        "people_nearby": people_nearby(north[known], east[known]),
    }
    return pd.DataFrame(described, index=known).reindex(range(len(north)))
