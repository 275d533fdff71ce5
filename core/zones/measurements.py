"""What a fire's perimeters so far say about each target. Training and service both call `describe`."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
import shapely

from .geometry import Floats, Shapes, area_km2, nearest_points, scale_at, to_degrees, to_plane

# Two aircraft map one fire minutes apart and disagree by more than it has moved.
PREFERRED_STEP_HOURS = 0.25
SHORTEST_STEP_HOURS = 0.05
DAY_HOURS = 20.0  # the longer look back: a daily flight may come a little early
LOOK_BACK_HOURS = {"lately": 12.0, "days": 72.0}
DAYS_PER_YEAR = 365.2425
MOTION = (
    "step_hours",
    "step_growth_kmh",
    "earlier_hours",
    "earlier_growth_kmh",
    "day_hours",
    "day_growth_kmh",
    "closing_kmh",
    "along_kmh",
    "cross_kmh",
    "mapped_hours",
    "lately_closed_km",
    "lately_along_km",
    "lately_drift_km",
    "days_grown_km",
    "days_closed_km",
)
KNOWN = ("gap_km", "fire_radius_km", "longitude", "day_of_year", "solar_hour", *MOTION)
# What heat says of the fire at the moment of the forecast. A table of pairs may lack these, or `age_hours`.
HEAT = ("is_running", "heat_gap_km")  # from `mapped_heat.describe_heat`

_LEAST_AREA_KEPT = 0.98


@dataclass(frozen=True)
class Track:
    """One fire's perimeters, oldest first: hours since 1970, and shapes on the plane."""

    hours: Floats
    shapes: Shapes

    @classmethod
    def from_perimeters(cls, perimeters: pd.DataFrame) -> "Track":
        hours = (perimeters["time"] - pd.Timestamp(0, tz="UTC")) / pd.Timedelta(hours=1)
        return cls(hours.to_numpy(), to_plane(perimeters["geometry"].to_numpy()))

    def __getitem__(self, rows: slice | np.ndarray) -> "Track":
        return Track(self.hours[rows], self.shapes[rows])

    def step_before(self, row: int, hours: float = PREFERRED_STEP_HOURS) -> int | None:
        """The newest perimeter at least `hours` before this one, else the oldest, if motion can be told."""
        earlier = max(int(np.searchsorted(self.hours, self.hours[row] - hours, side="right")) - 1, 0)
        return earlier if self.hours[row] - self.hours[earlier] >= SHORTEST_STEP_HOURS else None


def describe(track: Track, targets: Shapes) -> pd.DataFrame:
    """One row for each target on the plane, as of the track's newest perimeter.

    Motion is missing, not zero, where there is no earlier perimeter to tell it from. A remap that shrinks
    the fire gives speeds of zero: burnt ground does not come back.
    """
    now = len(track.hours) - 1
    fire = track.shapes[now]
    gap_km, near = nearest_points(fire, targets)
    longitude = to_degrees(fire.centroid).x
    described: dict[str, Any] = {
        "gap_km": gap_km,
        "fire_radius_km": _equal_area_radius_km(fire),
        "longitude": longitude,
        "day_of_year": track.hours[now] / 24 % DAYS_PER_YEAR,
        "solar_hour": (track.hours[now] + longitude / 15) % 24,
    }
    described |= dict.fromkeys(MOTION, np.nan)
    if (before := track.step_before(now)) is not None:
        past = _Past(track, near, gap_km)
        described |= _growth(track, before) | _approach(past, before) | _looks_back(past)
    return pd.DataFrame(
        np.column_stack(np.broadcast_arrays(*(described[name] for name in KNOWN))), columns=list(KNOWN)
    )


def optional(known: pd.DataFrame, column: str) -> Floats:
    """A column that a table need not have: missing throughout if it is absent."""
    return known[column].to_numpy(float, na_value=np.nan) if column in known else np.full(len(known), np.nan)


def _growth(track: Track, before: int) -> dict[str, float]:
    """How fast the radius of a circle of the fire's area grew: last step, the step before, and last day."""
    now = len(track.hours) - 1
    steps = {
        "step": (before, now),
        "earlier": (track.step_before(before), before),
        "day": (track.step_before(now, DAY_HOURS), now),
    }
    growth: dict[str, float] = {}
    for name, (start, end) in steps.items():
        if start is not None:
            hours = track.hours[end] - track.hours[start]
            gain_km = _equal_area_radius_km(track.shapes[end]) - _equal_area_radius_km(track.shapes[start])
            growth |= {f"{name}_hours": hours, f"{name}_growth_kmh": max(gain_km, 0) / hours}
    return growth


class _Past:
    """A track's perimeters as seen from each target's point nearest the newest one. Each is measured once."""

    def __init__(self, track: Track, near: Floats, gap_km: Floats) -> None:
        self.track, self.points, self.now = track, shapely.points(near), len(track.hours) - 1
        self.center = shapely.get_coordinates(track.shapes[-1].centroid)[0]
        outward = near - self.center
        self.outward = outward / np.maximum(np.linalg.norm(outward, axis=1, keepdims=True), 1e-9)
        self.gaps_km = {self.now: gap_km}

    def closed_km(self, row: int) -> Floats:
        if row not in self.gaps_km:
            self.gaps_km[row] = nearest_points(self.track.shapes[row], self.points)[0]
        return np.maximum(self.gaps_km[row] - self.gaps_km[self.now], 0)

    def grown_km(self, row: int) -> float:
        old, new = (_equal_area_radius_km(self.track.shapes[each]) for each in (row, self.now))
        return max(new - old, 0)

    def drift_km(self, row: int) -> Floats:
        """The center of a fire that was remapped smaller moves too, but no flame did."""
        old, new = self.track.shapes[[row, self.now]]
        moved = self.center - shapely.get_coordinates(old.centroid)[0]
        return moved * scale_at(new) * (new.area > old.area * _LEAST_AREA_KEPT)


def _approach(past: _Past, before: int) -> dict[str, Floats]:
    """Over the last step: how the edge closed on each target, and how the center moved along and across."""
    hours = past.track.hours[-1] - past.track.hours[before]
    drift = past.drift_km(before) / hours
    return {
        "closing_kmh": past.closed_km(before) / hours,
        "along_kmh": past.outward @ drift,
        "cross_kmh": np.abs(past.outward @ [-drift[1], drift[0]]),
    }


def _looks_back(past: _Past) -> dict[str, Any]:
    """How far the fire came in fixed spans of time, or since its first perimeter if that is later.

    It is taken to move evenly between perimeters, so one more map of the same ground changes little.
    """
    hours = past.track.hours

    def over(span: str, change: Callable[[int], Any]) -> Any:
        row, part = divmod(np.interp(hours[-1] - LOOK_BACK_HOURS[span], hours, np.arange(len(hours))), 1)
        return change(int(row)) * (1 - part) + (change(int(row) + 1) * part if part else 0)

    drift = over("lately", past.drift_km)
    return {
        "mapped_hours": hours[-1] - hours[0],
        "lately_along_km": past.outward @ drift,
        "lately_drift_km": np.hypot(*drift),
        "days_grown_km": over("days", past.grown_km),
        **{f"{span}_closed_km": over(span, past.closed_km) for span in LOOK_BACK_HOURS},
    }


def _equal_area_radius_km(shape: shapely.Geometry) -> float:
    return float(np.sqrt(area_km2(shape) / np.pi))
