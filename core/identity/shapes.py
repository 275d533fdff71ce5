"""Which perimeters show one fire, and which report that fire is."""

import numpy as np
import pandas as pd
import shapely

from .limits import (
    FINAL_RECORD_WITHIN,
    LEAST_SIZE_RATIO,
    MAPPED_BEFORE_DISCOVERY,
    NAMESAKE_SHAPE_DEGREES,
    REPORT_TO_SHAPE_DEGREES,
    SHAPES_WITHIN,
    SHARED_GROUND,
)
from .merging import all_ids, split_fires
from .names import plain_ids, plain_names
from .reports import Rows, components


def link_fires(perimeters: pd.DataFrame) -> np.ndarray:
    """A number for each row, shared by the rows that show one fire, for layers with no common id.

    Within two weeks, two shapes are one fire if they have one name and lie within 3 km, or if one covers
    half of the other. A named fire that one ten times its size overruns stays its own.
    A map may also hold pieces of another fire, and even bear its name. So where names are at odds, only
    the largest pieces link. Rows that already share a `fire_id` stay together.
    """
    hulls = shapely.convex_hull(perimeters["geometry"].to_numpy())
    one, other = shapely.STRtree(hulls).query(hulls, predicate="dwithin", distance=NAMESAKE_SHAPE_DEGREES)
    times = perimeters["time"].dt.tz_convert(None).to_numpy()
    known = pd.factorize(plain_ids(perimeters["fire_id"]))[0]
    is_open = (one < other) & ((known[one] != known[other]) | (known[one] < 0))
    is_open &= np.abs(times[one] - times[other]) <= SHAPES_WITHIN
    one, other = one[is_open], other[is_open]

    names = pd.factorize(plain_names(perimeters["name"]))[0]
    smaller, larger = np.sort(shapely.area(hulls)[np.stack([one, other])], axis=0)
    shared = shapely.area(shapely.intersection(hulls[one], hulls[other]))
    is_nameless = (names[one] < 0) & (names[other] < 0)
    is_linked = (names[one] == names[other]) & (names[one] >= 0)
    is_linked |= (shared > SHARED_GROUND * smaller) & (is_nameless | (smaller > LEAST_SIZE_RATIO * larger))

    bodies = _bodies(perimeters["geometry"].to_numpy())
    is_apart = ~shapely.dwithin(bodies[one], bodies[other], NAMESAKE_SHAPE_DEGREES)
    is_renamed = (names[one] != names[other]) & (names[one] >= 0) & (names[other] >= 0)
    disputed = np.stack([one, other])[:, is_linked & is_renamed & ~is_apart]
    is_linked &= ~(is_apart & (is_renamed | np.isin(one, disputed) | np.isin(other, disputed)))

    count = len(perimeters)
    with_id = np.flatnonzero(known >= 0)
    start = np.concatenate([one[is_linked], with_id])
    end = np.concatenate([other[is_linked], count + known[with_id]])
    return components(2 * count, start, end)[:count]


def perimeter_ids(reports: pd.DataFrame, fires: pd.DataFrame) -> pd.Series:
    """For each report, the id of the mapped fire that it is, or missing. `fires` is `newest_perimeters`.

    Ids agree within WFIGS, and any id of a merged fire will do. Otherwise the names must agree, nearby and
    since the discovery: a new start inside an old burn scar is not that fire.
    """
    mapped = pd.Series(fires.index, index=plain_ids(fires.index.to_series()))
    by_id = plain_ids(all_ids(reports)).map(mapped[~mapped.index.duplicated()]).astype("str").dropna()
    records = split_fires(reports.assign(row=np.arange(len(reports))))
    record, fire = _namesakes(records, fires, REPORT_TO_SHAPE_DEGREES)
    is_since = fires["time"].array[fire] > records["discovered_at"].array[record] - MAPPED_BEFORE_DISCOVERY
    rows = reports.index[records["row"].to_numpy()[record[is_since]]]
    found = pd.concat([by_id, pd.Series(fires.index[fire[is_since]], index=rows, dtype="str")])
    return found[~found.index.duplicated()].reindex(reports.index)


def final_records(records: pd.DataFrame, fires: pd.DataFrame) -> tuple[Rows, Rows]:
    """Positions of the final records and the last perimeters that agree in name, place and time."""
    record, fire = _namesakes(records, fires, NAMESAKE_SHAPE_DEGREES)
    is_then = abs(fires["time"].array[fire] - records["started"].array[record]) <= FINAL_RECORD_WITHIN
    return record[is_then], fire[is_then]


def _bodies(shapes: np.ndarray) -> np.ndarray:
    """The hull of each shape's largest piece."""
    pieces, owner = shapely.get_parts(shapes, return_index=True)
    largest = pd.Series(shapely.area(pieces)).groupby(owner).idxmax()
    bodies = shapes.copy()
    bodies[largest.index] = pieces[largest]
    return shapely.convex_hull(bodies)


def _namesakes(records: pd.DataFrame, fires: pd.DataFrame, degrees: float) -> tuple[Rows, Rows]:
    origins = shapely.points(records["longitude"], records["latitude"])
    origins[~shapely.is_valid(origins)] = None  # a record with no position
    tree = shapely.STRtree(shapely.envelope(fires["geometry"].to_numpy()))
    record, fire = tree.query(origins, predicate="dwithin", distance=degrees)
    is_same = plain_names(records["name"]).array[record] == plain_names(fires["name"]).array[fire]
    return record[is_same], fire[is_same]
