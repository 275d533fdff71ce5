"""How long each unit would take to each fire: by the agency's road server where it knows, else estimated."""

from dataclasses import dataclass
from enum import StrEnum

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ...evaluation.tally import Floats
from ...sources.feeds.osrm import Roads, place_keys
from ...units import KM_PER_MILE
from .travel import Pace, flies, rolling_minutes, travel_minutes

# Our own allowance for the tracks between a mapped road and a fire, which a road server leaves out.
OFF_ROAD_MPH = 10.0
# A place farther than this from the server's roads is taken to be off its map.
OFF_MAP_KM = 10 * KM_PER_MILE


class Basis(StrEnum):
    ESTIMATE = "estimate"
    ROAD = "road"
    FLIGHT = "flight"  # also an estimate


@dataclass(frozen=True, eq=False)
class Arrivals:
    """A row for each unit and a column for each fire."""

    minutes: Floats
    is_by_road: NDArray[np.bool_]
    has_no_route: NDArray[np.bool_]  # the server looked and found none, so the minutes are an estimate

    @property
    def trusted_minutes(self) -> Floats:
        """Unknown for a unit that no road leads from, where one does from another."""
        if not self.has_no_route.any():
            return self.minutes
        return np.where(self.has_no_route & self.is_by_road.any(axis=0), np.nan, self.minutes)


def goes_by_road(units: pd.DataFrame) -> NDArray[np.bool_]:
    """Those worth asking a road server about. The place of one that `is_moving` is only a guess."""
    return ~flies(units["kind"]) & ~units["is_moving"].to_numpy(bool)


def time_arrivals(
    units: pd.DataFrame, fires: pd.DataFrame, pace: Pace, roads: Roads | None = None
) -> Arrivals:
    minutes = travel_minutes(units, fires, pace, units["is_moving"].to_numpy(bool))
    if roads is None:
        return Arrivals(minutes, *np.zeros((2, *minutes.shape), bool))
    starts, ends = place_keys(units), place_keys(fires)
    driven = roads.minutes.reindex(index=starts, columns=ends).to_numpy(float)
    start_km, end_km = (
        np.array([roads.off_road_km.get(key, np.nan) for key in keys]) for keys in (starts, ends)
    )
    is_on_map = np.outer(goes_by_road(units) & (start_km <= OFF_MAP_KM), end_km <= OFF_MAP_KM)
    off_road = np.add.outer(start_km, end_km) * pace.detour / KM_PER_MILE / OFF_ROAD_MPH * 60
    is_by_road = is_on_map & np.isfinite(driven)
    by_road = rolling_minutes(units["kind"])[:, None] + driven + off_road
    return Arrivals(np.where(is_by_road, by_road, minutes), is_by_road, is_on_map & np.isinf(driven))
