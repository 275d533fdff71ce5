"""Who lives in each zone: towns where there are no zones, census estimates, and overlaps counted once.

The census estimate has not been checked against zones' true counts. A settlement that neither GeoNames nor
the census lists is not shown.
"""

import numpy as np
import pandas as pd
import shapely

from ..places.sphere import to_points_km
from ..sources.zones import conform_zones
from ..units import EARTH_RADIUS_KM
from .geometry import Shapes

TOWN_PEOPLE_PER_KM2 = 1_200
TOWN_RADIUS_KM = (0.5, 8.0)
CITY_REACH = 1.25  # times the radius that would hold all its people: how far out its districts are looked for
DOTS_PER_GROUP = 300
SPREAD = 0.35  # of the distance to a block group's third-nearest neighbour
WIDEST_SPREAD_KM = 12.0

_KM_PER_DEGREE = np.radians(EARTH_RADIUS_KM)
_PROBES_ACROSS = 5


def town_zones(boxes: Shapes, places: pd.DataFrame | None = None) -> pd.DataFrame:
    """A zone for each town in the boxes: a circle large enough for its people at a suburb's density.

    The census's `places` add the hamlets, and give counts in place of estimates.
    """
    from ..places.hamlets import towns_and_hamlets

    every = towns_and_hamlets(places)
    west, south, east, north = shapely.total_bounds(boxes) if len(boxes) else np.full(4, np.nan)
    every = every[every["longitude"].between(west, east) & every["latitude"].between(south, north)]
    is_near = np.zeros(len(every), dtype=bool)
    east, north = every["longitude"].to_numpy(), every["latitude"].to_numpy()
    for box in shapely.bounds(boxes):
        is_near |= (east >= box[0]) & (north >= box[1]) & (east <= box[2]) & (north <= box[3])
    near = every[is_near]
    name = near["name"] + " " + near["state"].fillna(near["country"])
    place = " " + near["latitude"].round(3).astype("str") + " " + near["longitude"].round(3).astype("str")
    zones = {
        "zone_id": name.mask(name.duplicated(keep=False), name + place),
        "name": near["name"],
        "geometry": town_circles(near),
        "population": near["population"],
        "is_estimate": ~near["is_counted"],
    }
    return conform_zones(pd.DataFrame(zones).assign(is_town=True).drop_duplicates("zone_id"))


def town_circles(towns: pd.DataFrame) -> Shapes:
    radius_km = _full_radius_km(towns["population"].fillna(0).to_numpy()).clip(*TOWN_RADIUS_KM)
    ring = np.exp(2j * np.pi * np.arange(32) / 32)
    return shapely.polygons(_scatter(towns, np.outer(radius_km, ring)))


def with_census(zones: pd.DataFrame, census: pd.DataFrame | None) -> pd.DataFrame:
    """Estimate the population of each zone that has an area and no figure of its own."""
    shapes = zones["geometry"].to_numpy()
    rows = np.flatnonzero(zones["population"].isna() & (shapely.area(shapes) > 0))
    if census is None or not len(rows):
        return zones
    estimate = pd.Series(spread_census(shapes[rows], census), index=zones.index[rows])
    is_estimate = zones["is_estimate"] | zones.index.isin(estimate.dropna().index)
    return zones.assign(population=zones["population"].fillna(estimate), is_estimate=is_estimate)


def spread_census(shapes: Shapes, census: pd.DataFrame) -> np.ndarray:
    """People in each shape, with every block group spread as a bell as wide as its neighbours are far.

    The census gives one point for a whole group, and most zones contain none. A shape that no group's
    bell reaches is unknown.
    """
    from scipy.spatial import KDTree

    margin = 4 * WIDEST_SPREAD_KM / _KM_PER_DEGREE
    west, south, east, north = shapely.total_bounds(shapes) + np.array([-2, -1, 2, 1]) * margin
    groups = census[census["longitude"].between(west, east) & census["latitude"].between(south, north)]
    if groups.empty:
        return np.full(len(shapes), np.nan)
    centres = to_points_km(groups["latitude"], groups["longitude"])
    spread_km = np.minimum(SPREAD * KDTree(centres).query(centres, k=[4])[0][:, 0], WIDEST_SPREAD_KM)
    # A sunflower's pattern covers the bell evenly, and needs no random numbers.
    turn = np.arange(DOTS_PER_GROUP) + 0.5
    bell = np.sqrt(-2 * np.log(1 - turn / DOTS_PER_GROUP)) * np.exp(1j * np.pi * (1 + 5**0.5) * turn)
    corners = _scatter(groups, np.outer(spread_km * np.abs(bell).max(), [-1 - 1j, 1 + 1j])).reshape(-1, 4)
    zone, group = shapely.STRtree(shapely.box(*corners.T)).query(shapes)
    used, group = np.unique(group, return_inverse=True)
    dots = _scatter(groups.iloc[used], np.outer(spread_km[used], bell))
    weight = groups["population"].to_numpy()[used] / DOTS_PER_GROUP
    people = np.full(len(shapes), np.nan)
    for row, pairs in pd.Series(zone).groupby(zone).indices.items():
        near = group[pairs]
        people[row] = (
            shapely.contains_xy(shapes[row], dots[near, :, 0], dots[near, :, 1]).sum(1) @ weight[near]
        )
    return np.where(people > 0, np.ceil(people), np.nan)


def people_counted_once(zones: pd.DataFrame) -> pd.Series:
    """Each zone's population, less those whom a smaller zone that overlaps it has counted already.

    A town's circle is no boundary, so it takes in only a zone that lies wholly inside it. Towns among
    themselves are left to `people_expected`.
    """
    known = zones[zones["population"].notna()]
    known = known.assign(area=shapely.area(known["geometry"].to_numpy())).sort_values(["area", "zone_id"])
    shapes, area = known["geometry"].to_numpy(), known["area"].to_numpy()
    small, large = _overlaps(shapes)
    shared = shapely.area(shapely.intersection(shapes[small], shapes[large]))
    share = np.divide(shared, area[small], out=np.ones(len(small)), where=area[small] > 0)
    is_town = known["is_town"].to_numpy()
    share *= ~is_town[large] | ((share > 0.99) & ~is_town[small])
    counted = known["population"].to_numpy().copy()
    for inner, outer, part in zip(small, large, share, strict=True):
        counted[outer] = max(counted[outer] - counted[inner] * part, 0)
    return pd.Series(counted, index=known.index).reindex(zones.index)


def people_expected(zones: pd.DataFrame, chances: pd.DataFrame) -> pd.DataFrame:
    """The people that each zone adds to a total, for each column of chances. `zones` has `counted`.

    The list of towns has a city's districts beside the city. A town that may be one counts only as far as
    its own chance is the higher, and a total may then be too low.
    """
    town, city = possible_districts(zones)
    cities = chances.iloc[city].set_axis(zones.index[town]).groupby(level=0).max().reindex(zones.index)
    return (chances - cities.fillna(0)).clip(lower=0).mul(zones["counted"], axis=0)


def possible_districts(zones: pd.DataFrame) -> tuple[np.ndarray, np.ndarray]:
    """Row numbers of each town, and of a larger one that it may be a part of.

    A place that the census counted is part of no other. Any other town in a larger one's reach may be.
    """
    from scipy.spatial import KDTree

    rows = np.flatnonzero(zones["is_town"] & zones["population"].notna())
    if not len(rows):
        return rows, rows
    east, north = shapely.get_coordinates(shapely.centroid(zones["geometry"].to_numpy()[rows])).T
    people, centres = zones["population"].to_numpy()[rows], to_points_km(north, east)
    reached = KDTree(centres).query_ball_point(centres, CITY_REACH * _full_radius_km(people))
    town, city = np.concatenate(reached), np.repeat(np.arange(len(rows)), list(map(len, reached)))
    may_be = (people[town] < people[city]) & zones["is_estimate"].to_numpy()[rows[town]]
    return rows[town[may_be]], rows[city[may_be]]


def _full_radius_km(people: np.ndarray) -> np.ndarray:
    return np.sqrt(people / TOWN_PEOPLE_PER_KM2 / np.pi)


def _overlaps(shapes: Shapes) -> tuple[np.ndarray, np.ndarray]:
    """Pairs of rows, earlier then later and in that order, that share more than a sliver of ground."""
    bounds = shapely.bounds(shapes)
    steps = (np.arange(_PROBES_ACROSS) + 0.5) / _PROBES_ACROSS
    grid = np.stack(np.meshgrid(steps, steps), axis=-1).reshape(-1, 2)
    probes = bounds[:, None, :2] + grid * (bounds[:, None, 2:] - bounds[:, None, :2])
    owner, probe = np.nonzero(shapely.contains_xy(shapes[:, None], probes[..., 0], probes[..., 1]))
    points = np.append(shapely.points(probes[owner, probe]), shapely.point_on_surface(shapes))
    owner = np.append(owner, np.arange(len(shapes)))
    cover, point = shapely.STRtree(points).query(shapes, predicate="contains")
    pairs = np.unique(np.sort([owner[point], cover], axis=0), axis=1)
    small, large = pairs[:, pairs[0] != pairs[1]]
    return small, large


def _scatter(places: pd.DataFrame, offsets_km: np.ndarray) -> np.ndarray:
    """Longitude and latitude at each place's own row of offsets, given as east + north times i."""
    north, east = (places[name].to_numpy()[:, None] for name in ("latitude", "longitude"))
    degrees = offsets_km / _KM_PER_DEGREE
    return np.stack([east + degrees.real / np.cos(np.radians(north)), north + degrees.imag], axis=-1)
