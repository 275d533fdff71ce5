"""US states and counties, from the Census Bureau's outlines."""

from functools import cache

import numpy as np
import pandas as pd
import shapely
from numpy.typing import ArrayLike

from .making import SIDES
from .tables import open_table

_SHORE_DEGREES = 0.05  # the outlines are coarse, and leave beaches and islets outside every county
_FEW_POSITIONS = 100  # for so few, only the outlines beside them are opened


@cache
def county_names() -> pd.DataFrame:
    """Every `state` and `county`."""
    return open_table("counties").select(["state", "county"]).to_pandas()


@cache
def _bounds() -> np.ndarray:
    return np.column_stack([open_table("counties")[side].to_numpy() for side in SIDES])


def _outlines(rows: np.ndarray) -> np.ndarray:
    return shapely.from_wkb(open_table("counties")["outline"].take(rows).to_numpy())


@cache
def _every_outline() -> shapely.STRtree:
    return shapely.STRtree(shapely.from_wkb(open_table("counties")["outline"].to_numpy()))


@cache
def _surroundings() -> shapely.STRtree:
    """Boxes that hold all the counties' shores. The Aleutians' one box would go round the earth."""
    is_wide = _bounds()[:, 2] - _bounds()[:, 0] > 180
    islands = shapely.bounds(shapely.get_parts(_outlines(np.flatnonzero(is_wide))))
    boxes = np.r_[_bounds()[~is_wide], islands] + 2 * _SHORE_DEGREES * np.array([-1, -1, 1, 1])
    return shapely.STRtree(shapely.box(*boxes.T))


def locate(latitude: ArrayLike, longitude: ArrayLike) -> pd.DataFrame:
    """`state` (two letters) and `county` for each position; missing outside the US."""
    north, east = np.asarray(latitude, float), np.asarray(longitude, float)
    points, rows = shapely.points(east, north), np.full(len(north), -1)
    if len(north) <= _FEW_POSITIONS:
        positions, reach = np.c_[east, north][:, None], 2 * _SHORE_DEGREES
        is_near = ((positions >= _bounds()[:, :2] - reach) & (positions <= _bounds()[:, 2:] + reach)).all(2)
        near = np.flatnonzero(is_near.any(axis=0))
        outline, inside = shapely.STRtree(points).query(_outlines(near), predicate="intersects")
        rows[inside] = near[outline]
        is_open = (rows < 0) & is_near.any(axis=1)
    else:
        is_open = np.isin(np.arange(len(north)), _surroundings().query(points)[0])
    if is_open.any():
        rows[is_open] = outline_at(points[is_open], _every_outline(), _SHORE_DEGREES)
    return county_names().reindex(rows).reset_index(drop=True)


def outline_at(points: np.ndarray, outlines: shapely.STRtree, shore_degrees: float) -> np.ndarray:
    """The row of the outline that holds each point, else of the nearest within `shore_degrees`, else -1."""
    rows = np.full(len(points), -1)
    # Asked this way round, each outline is prepared once instead of walked for each point.
    outline, inside = shapely.STRtree(points).query(outlines.geometries, predicate="intersects")
    rows[inside] = outline
    outside = np.flatnonzero((rows < 0) & np.isfinite(shapely.get_x(points) + shapely.get_y(points)))
    near, outline = outlines.query_nearest(points[outside], max_distance=shore_degrees, all_matches=False)
    rows[outside[near]] = outline
    return rows


def county_bounds(states: list[str], county: str | None = None) -> np.ndarray:
    """West, south, east and north of each county of these states, or of the one named."""
    return _bounds()[_named(states, county)]


def _named(states: list[str], county: str | None) -> np.ndarray:
    names = county_names()
    is_named = names["county"].str.lower() == county.lower() if county else True
    return np.flatnonzero(names["state"].isin(states) & is_named)


def county_lines(bounds: tuple[float, float, float, float]) -> np.ndarray:
    """The outlines of the counties that touch (west, south, east, north)."""
    tree = _every_outline()
    return shapely.boundary(tree.geometries[tree.query(shapely.box(*bounds))])


@cache
def outline_of(state: str, county: str | None = None) -> shapely.Geometry | None:
    """A state's or a county's; None where there is no such name."""
    outlines = _outlines(_named([state], county))
    return shapely.union_all(shapely.make_valid(outlines)) if len(outlines) else None
