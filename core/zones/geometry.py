"""Distances between shapes on the ground.

Shapes are projected once, to the Mercator plane of the WGS 84 ellipsoid (EPSG:3395, in km). That plane
keeps angles, so the nearest points of two shapes are the same on it as on the ground, and a short line's
true length is its length on the plane times the scale at its middle.
"""

from functools import cache, partial
from typing import Any

import numpy as np
import shapely
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Shapes = NDArray[np.object_]

_ECCENTRICITY_SQUARED = 0.00669437999014133  # of WGS 84, as PROJ has it
_LATITUDE_LIMIT = 89.0
_LEAST_KM_PER_DEGREE = 110.5
_WORTH_TRIMMING = 50


@cache
def _plane() -> Any:
    from pyproj import Proj

    return Proj(proj="merc", ellps="WGS84", units="km", over=True)  # `over`: no jump at the date line


def to_plane(shapes: Any) -> Any:
    """One shape or an array of them, from longitude and latitude to the plane."""
    return shapely.transform(
        shapes,
        lambda east, north: _plane()(east, north.clip(-_LATITUDE_LIMIT, _LATITUDE_LIMIT)),
        interleaved=False,
    )


def to_degrees(shapes: Any) -> Any:
    """The inverse of `to_plane`."""
    return shapely.transform(shapes, partial(_plane(), inverse=True), interleaved=False)


def ground_scale(northing: Any) -> Any:
    """Kilometres on the ground for each kilometre on the plane."""
    latitude = np.radians(_plane()(0 * northing, northing, inverse=True)[1])
    return np.cos(latitude) / np.sqrt(1 - _ECCENTRICITY_SQUARED * np.sin(latitude) ** 2)


def scale_at(shape: shapely.Geometry) -> float:
    """`ground_scale` in the middle of a shape."""
    _, south, _, north = shape.bounds
    return float(ground_scale((south + north) / 2))


def area_km2(shape: shapely.Geometry) -> float:
    return shape.area * scale_at(shape) ** 2


def widen(shape: shapely.Geometry, km: float) -> shapely.Geometry:
    """All the ground within `km` of a shape, to about 1%: for drawing, not for measuring."""
    reach = km / scale_at(shape)
    return shape.simplify(reach / 200).buffer(reach, quad_segs=16)


def nearest_points(fire: shapely.Geometry, targets: Shapes) -> tuple[Floats, Floats]:
    """The edge-to-edge gap to each target in km (0 where they touch), and each target's nearest point."""
    shapely.prepare(fire)
    if len(targets) > _WORTH_TRIMMING:
        targets = _near_sides(fire, targets)
    ends = shapely.get_coordinates(shapely.shortest_line(fire, targets)).reshape(-1, 2, 2)
    length = np.linalg.norm(ends[:, 1] - ends[:, 0], axis=1)
    return length * ground_scale(ends[:, :, 1].mean(axis=1)), ends[:, 1]


def boxes_around(shapes: Shapes, km: float) -> Shapes:
    """For shapes in degrees, boxes that hold all the ground within `km` of each."""
    west, south, east, north = shapely.bounds(shapes).T
    up = km / _LEAST_KM_PER_DEGREE
    across = up / np.cos(np.radians(np.minimum(np.maximum(-south, north) + up, _LATITUDE_LIMIT)))
    return shapely.box(west - across, south - up, east + across, north + up)


def box_gaps_km(bounds: Floats, others: Floats) -> Floats:
    """For two arrays of bounds in degrees, a distance that the true gap is never under."""
    apart = np.maximum(np.maximum(bounds[:, :2] - others[:, 2:], others[:, :2] - bounds[:, 2:]), 0)
    furthest_north = np.abs(np.hstack([bounds[:, 1::2], others[:, 1::2]])).max(axis=1)
    return _LEAST_KM_PER_DEGREE * np.hypot(apart[:, 0] * np.cos(np.radians(furthest_north)), apart[:, 1])


def _near_sides(fire: shapely.Geometry, targets: Shapes) -> Shapes:
    """Each plain polygon cut down to the stretch of its edge that can hold the nearest point.

    Look from the fire toward a target, and take the fire's foremost corner. No point is nearer the fire than
    it is ahead of that corner, so a side that lies further ahead than some vertex is distant cannot win.
    """
    rows = np.flatnonzero(
        (shapely.get_type_id(targets) == 3) & (shapely.get_num_interior_rings(targets) == 0)
    )
    if not len(rows):
        return targets
    xy = shapely.get_coordinates(targets[rows])
    counts = shapely.get_num_coordinates(targets[rows])
    first = np.cumsum(counts) - counts
    corners = shapely.get_coordinates(fire.convex_hull)
    toward = np.add.reduceat(xy, first) / counts[:, None] - corners.mean(axis=0)
    toward /= np.maximum(np.linalg.norm(toward, axis=1, keepdims=True), 1e-9)
    foremost = corners[(toward @ corners.T).argmax(axis=1)]
    east, north = (xy[:, axis] - foremost[:, axis].repeat(counts) for axis in (0, 1))
    ahead = east * toward[:, 0].repeat(counts) + north * toward[:, 1].repeat(counts)
    within = np.sqrt(np.minimum.reduceat(east**2 + north**2, first)) + 1e-6
    candidates = np.flatnonzero(ahead <= within.repeat(counts))
    start = np.maximum(candidates[np.searchsorted(candidates, first)] - 1, first)
    stop = np.minimum(candidates[np.searchsorted(candidates, first + counts) - 1] + 2, first + counts)
    is_clear = np.minimum.reduceat(ahead, first) > 0  # else the target may hold the fire, or touch it
    start, lengths = start[is_clear], (stop - start)[is_clear]
    kept = np.arange(lengths.sum()) + (start - np.cumsum(lengths) + lengths).repeat(lengths)
    trimmed = targets.copy()
    trimmed[rows[is_clear]] = shapely.linestrings(xy[kept], indices=np.arange(len(start)).repeat(lengths))
    return trimmed
