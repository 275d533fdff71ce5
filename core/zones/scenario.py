"""If it runs with the wind: where a fire would be, and when it would reach each zone. A rule, not a chance.

Every point of the edge grows as a convex shape (Huygens' principle). Under one wind for the whole fire,
how far a convex piece of it reaches in any one direction is then a plain sum over the hours. So the fire is
cut into convex pieces, and outlines and arrivals both come from those sums, with no time step.
"""

from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np
import shapely

from .geometry import Floats, Shapes, nearest_points, scale_at, to_degrees, to_plane
from .scenario_wind import DEFAULT_FUEL, SCENARIO_HOURS, Fuel, Wind, edge_rates_kmh

_FACING_DEGREES = np.arange(0.0, 360, 3)
_FACING = np.stack([np.sin(np.radians(_FACING_DEGREES)), np.cos(np.radians(_FACING_DEGREES))])
_FOLLOWING = np.roll(np.arange(len(_FACING_DEGREES)), -1)
_TURNED = _FACING[:, _FOLLOWING]
_STEP_SINE = np.sin(np.radians(_FACING_DEGREES[1]))
_MOST_PIECES = 32
_BAY_KM2 = 0.02  # a piece whose hull adds less than this is convex enough
_DETAIL_KM = 0.01
_LONGEST_SIDE_KM = 1.0
_SAME_HOURS = 1 / 120


@dataclass(frozen=True, eq=False)
class Scenario:
    """`fire` is any shape in longitude and latitude, taken as where the fire is at `wind.start`."""

    fire: shapely.Geometry
    wind: Wind
    fuel: Fuel = DEFAULT_FUEL

    def outline(self, hours: float) -> shapely.Geometry:
        """The ground that would be burning or burnt, in longitude and latitude."""
        sides = self._pieces + self._run(hours)
        following = sides[:, _FOLLOWING]
        east = (following * _FACING[1] - sides * _TURNED[1]) / _STEP_SINE
        north = (sides * _TURNED[0] - following * _FACING[0]) / _STEP_SINE
        hulls = shapely.convex_hull(shapely.linestrings(np.stack([east, north], axis=-1)))
        return to_degrees(shapely.union_all(hulls))

    @cached_property
    def outlines(self) -> dict[int, shapely.Geometry]:
        """`outline` at 1, 3, 6 and 12 hours."""
        *earlier, last = SCENARIO_HOURS
        return {hours: self.outline(hours) for hours in earlier} | {last: self.reached}

    @cached_property
    def reached(self) -> shapely.Geometry:
        """The last of `outlines`."""
        return self.outline(SCENARIO_HOURS[-1])

    def run_km(self, hours: float) -> float:
        """The furthest that any edge would have moved."""
        return float(self._run(hours).max()) * self._scale

    def arrival_hours(self, zones: Shapes) -> Floats:
        """When the fire's edge would first touch each shape: 0 if it does now, missing if not in 12 hours."""
        hours = np.full(len(zones), np.nan)
        shapely.prepare(self.reached)
        rows = np.flatnonzero(shapely.intersects(self.reached, zones))
        if not len(rows):
            return hours
        plane = to_plane(zones[rows])
        found = self._first_touch(plane)
        # A piece's hull may cover a bay of unburnt ground, which the fire has yet to cross.
        is_close = shapely.intersects(self._plane.convex_hull, plane)
        gap_km = nearest_points(self._plane, plane[is_close])[0]
        crossing = np.interp(gap_km / self._scale, self._reach.max(axis=1), self._hours)
        found[is_close] = np.where(gap_km > 0, np.maximum(found[is_close], crossing), 0)
        hours[rows] = found
        return hours

    @cached_property
    def _plane(self) -> shapely.Geometry:
        return to_plane(self.fire)

    @cached_property
    def _scale(self) -> float:
        return scale_at(self._plane)

    @cached_property
    def _pieces(self) -> Floats:
        return _convex_pieces(self._plane)

    @cached_property
    def _hours(self) -> Floats:
        return np.append(0, self.wind.spells["hours"].to_numpy().cumsum())

    @cached_property
    def _reach(self) -> Floats:
        """How far an edge has moved on the plane, by each of `_hours` and for each way that it faces."""
        steps = np.diff(self._hours)[:, None] * edge_rates_kmh(self.wind, self.fuel, _FACING_DEGREES)
        return np.vstack([np.zeros(len(_FACING_DEGREES)), steps.cumsum(axis=0)]) / self._scale

    def _run(self, hours: float) -> Floats:
        """`_reach` at any time, in every direction at once."""
        if hours >= self._hours[-1]:
            return self._reach[-1]
        spell = max(int(np.searchsorted(self._hours, hours, side="right")) - 1, 0)
        rates = (self._reach[spell + 1] - self._reach[spell]) / (self._hours[spell + 1] - self._hours[spell])
        return rates * max(hours - self._hours[spell], 0) + self._reach[spell]

    def _first_touch(self, zones: Shapes) -> Floats:
        """A zone's hull is reached no later than the zone, so few pieces need be tried against its sides."""
        ends, counts = _sides(zones)
        first = np.cumsum(counts) - counts
        fronts = np.minimum(_FACING.T @ ends[0].T, _FACING.T @ ends[1].T)
        hulls = np.minimum.reduceat(fronts, first, axis=1)
        soonest = self._crossing(hulls, self._pieces.T[:, :, None])
        best = np.full(len(zones), np.inf)
        for tried in np.argsort(soonest, axis=0):
            rows = np.flatnonzero(soonest[tried, np.arange(len(zones))] < best - _SAME_HOURS)
            if not len(rows):
                break
            starts = np.cumsum(counts[rows]) - counts[rows]
            sides = np.arange(counts[rows].sum()) + (first[rows] - starts).repeat(counts[rows])
            hours = self._crossing(fronts[:, sides], self._pieces[tried[rows].repeat(counts[rows])].T)
            best[rows] = np.minimum(best[rows], np.minimum.reduceat(hours, starts))
        return best

    def _crossing(self, fronts: Floats, piece: Floats) -> Floats:
        """Two convex shapes touch once the gap between them has closed in every direction."""
        hours = np.zeros_like(fronts[0] - piece[0])
        for front, edge, reach in zip(fronts, piece, self._reach.T, strict=True):
            np.maximum(hours, np.interp(front - edge, reach, self._hours), out=hours)
        return hours


def _sides(zones: Shapes) -> tuple[Floats, np.ndarray]:
    """Both ends of each short side of the zones, and how many each zone has. A point is one side."""
    zones = shapely.simplify(zones, _DETAIL_KM, preserve_topology=True)
    parts, zone = shapely.get_parts(zones, return_index=True)
    is_area = shapely.get_dimensions(parts) == 2
    parts[is_area] = shapely.boundary(parts[is_area])
    lines, part = shapely.get_parts(shapely.segmentize(parts, _LONGEST_SIDE_KM), return_index=True)
    points, line = shapely.get_coordinates(lines, return_index=True)
    following = np.arange(len(line)) + np.append(line[1:] == line[:-1], False)
    return np.stack([points, points[following]]), np.bincount(zone[part][line], minlength=len(zones))


@lru_cache(maxsize=32)
def _convex_pieces(fire: shapely.Geometry) -> Floats:
    """How far each nearly convex piece of a fire reaches in each direction. The worst is halved in turn."""

    def bay(piece: shapely.Geometry) -> float:
        hull = piece.convex_hull
        return hull.area - piece.area + hull.length * _DETAIL_KM * (shapely.get_num_geometries(piece) > 1)

    pieces = [(bay(fire), fire)]
    while len(pieces) < _MOST_PIECES and pieces[-1][0] > _BAY_KM2:
        piece = pieces.pop()[1]
        west, south, east, north = piece.bounds
        x, y = (
            ((west + east) / 2, north + 1) if east - west > north - south else (east + 1, (south + north) / 2)
        )
        first = shapely.box(west - 1, south - 1, x, y)
        piece = shapely.make_valid(piece)
        pieces += [(bay(half), half) for half in (piece & first, piece - first) if not half.is_empty]
        pieces.sort(key=lambda pair: pair[0])
    return np.stack(
        [(shapely.get_coordinates(piece.convex_hull) @ _FACING).max(axis=0) for _, piece in pieces]
    )
