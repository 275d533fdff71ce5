"""Towns of 500 people and more, from GeoNames (CC BY 4.0)."""

from dataclasses import dataclass
from functools import cache

import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.typing import ArrayLike, NDArray
from scipy.spatial import KDTree

from ..units import EARTH_RADIUS_KM
from .sphere import arc_km, is_on_earth, to_points_km
from .tables import open_table

NEARBY_KM = 10.0

# Home is north of the equator and west of this meridian. Its towns are a quarter of the world's, and so
# much quicker to index. The world's are searched only where one beyond home's edge could matter.
_HOME_EAST = -50.0
_HOME_WALLS = to_points_km([90, 0, 0], [0, -90, _HOME_EAST - 90]) / EARTH_RADIUS_KM  # each points inward


@cache
def towns() -> pd.DataFrame:
    """Every town: name, country, state (US only), population, latitude, longitude."""
    table = open_table("towns")
    kinds = dict.fromkeys(["name", "country", "state"], pa.large_string()) | {"population": pa.int64()}
    return table.cast(pa.schema({field.name: field.type for field in table.schema} | kinds)).to_pandas()


@dataclass(frozen=True)
class _Index:
    tree: KDTree
    rows: NDArray[np.intp]  # in `towns()`


@cache
def _index(least_population: int, is_home: bool) -> _Index:
    north, east, population = (_column(name) for name in ("latitude", "longitude", "population"))
    is_chosen = population >= least_population
    rows = np.flatnonzero(is_chosen & (north >= 0) & (east <= _HOME_EAST) if is_home else is_chosen)
    return _Index(
        KDTree(to_points_km(north[rows], east[rows]), balanced_tree=False, compact_nodes=False), rows
    )


def _column(name: str) -> NDArray:
    return open_table("towns")[name].to_numpy()


@cache
def _twins() -> NDArray[np.intp]:
    """Home's towns that share a position. Which of them is found depends on the index."""
    rows = _index(0, True).rows
    return rows[pd.Index(_column("latitude")[rows] + 1j * _column("longitude")[rows]).duplicated(keep=False)]


def _km_inside_home(points: NDArray[np.float64]) -> NDArray[np.float64]:
    return (points @ _HOME_WALLS.T).min(axis=-1)


def _nearest(
    points: NDArray[np.float64], least_population: int, doubtful: ArrayLike = ()
) -> tuple[NDArray[np.intp], NDArray[np.float64]]:
    home, inside_km = _index(least_population, True), _km_inside_home(points)
    rows, chord_km = np.full(len(points), -1), np.full(len(points), np.inf)
    at = np.flatnonzero(inside_km > 0)
    chord_km[at], found = home.tree.query(points[at])
    rows[at] = home.rows[found]
    if len(at := np.flatnonzero(~(chord_km < inside_km) | np.isin(rows, doubtful))):
        world = _index(least_population, False)
        chord_km[at], found = world.tree.query(points[at])
        rows[at] = world.rows[found]
    return rows, arc_km(chord_km)


def nearest_town(
    latitude: ArrayLike, longitude: ArrayLike, least_population: int = 0
) -> tuple[NDArray[np.intp], NDArray[np.float64]]:
    """The row in `towns()` of the nearest town of at least that size, and the km to its centre."""
    return _nearest(to_points_km(latitude, longitude), least_population, _twins())


def town_km(latitude: ArrayLike, longitude: ArrayLike, least_population: int = 0) -> NDArray[np.float64]:
    """The km of `nearest_town`, which needs no choice between towns at one position."""
    return _nearest(to_points_km(latitude, longitude), least_population)[1]


def people_nearby(latitude: ArrayLike, longitude: ArrayLike) -> NDArray[np.float64]:
    """Population of the towns whose centres lie within `NEARBY_KM`.

    A rough guide: it misses people outside towns, and counts a city's named districts again.
    """
    points = to_points_km(latitude, longitude)
    index = _index(0, bool((_km_inside_home(points) > NEARBY_KM).all()))
    population = _column("population")[index.rows]
    totals = []
    for batch in np.array_split(points, len(points) // 50_000 + 1):
        near = KDTree(batch).sparse_distance_matrix(index.tree, NEARBY_KM, output_type="ndarray")
        totals.append(np.bincount(near["i"], population[near["j"]], minlength=len(batch)))
    return np.concatenate(totals).astype(float)


def describe_places(latitude: ArrayLike, longitude: ArrayLike) -> pd.DataFrame:
    """`town`, `town_km` and `people_nearby` for each position; missing where the position is."""
    north, east = np.asarray(latitude, float), np.asarray(longitude, float)
    known = np.flatnonzero(is_on_earth(north, east))
    rows, km = nearest_town(north[known], east[known])
    described = {
        "town": pd.array(open_table("towns")["name"].take(rows), "str"),
        "town_km": km,
        "people_nearby": people_nearby(north[known], east[known]),
    }
    return pd.DataFrame(described, index=known).reindex(range(len(north)))
