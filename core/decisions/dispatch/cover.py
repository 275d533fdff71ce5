"""What a send would leave behind: too few engines, or towns with none near. Times are always estimates.

Cover is judged at towns of 500 people or more, so ground with no town raises no warning.
"""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np
import pandas as pd
from scipy.spatial import KDTree

from ...evaluation.tally import Floats
from ...places.counties import locate
from ...places.sphere import is_placed, to_points_km
from ...places.towns import towns
from .areas import Area
from .travel import Pace, reach_km, travel_minutes

COVER_MINUTES = 60.0
LATER_MINUTES = 30.0  # a town on the rim, whose next engine is hardly later, has lost little
_EXCEPTIONAL_SHARE = 1 / 3


@dataclass(frozen=True)
class Drawdown:
    left: int  # engines free after the send
    level: int


@dataclass(frozen=True)
class Uncovered:
    town: str  # the largest that would have no free engine `within` so many minutes
    minutes: float  # for the next engine to get there
    others: int = 0  # towns in the same case
    within: float = COVER_MINUTES


def usual_drawdown(engines: int) -> int:
    """A quarter of the engines in service. With one or two it is none, or most sends would warn."""
    return (engines + 1) // 4


def uncovered_by(free: pd.DataFrame, at_home: pd.DataFrame, area: Area, pace: Pace) -> dict[str, Uncovered]:
    """By `unit`, for those of the `free` engines that are the last near some town of the area.

    `at_home` is every engine in service, at its station. Where most of those are alone even then, each send
    would warn and none would be news, so only towns that usually have a second engine count.
    """
    if len(free) < 2:
        return {}
    stations = at_home[is_placed(at_home["latitude"], at_home["longitude"])]
    near = _towns_near(tuple(zip(stations["latitude"], stations["longitude"], strict=True)), area, pace)
    lone, _ = _last_engines(travel_minutes(at_home, near, pace))
    if len(set(lone[lone >= 0])) > _EXCEPTIONAL_SHARE * len(at_home):
        near = near[lone < 0]
    last, later = _last_engines(travel_minutes(free, near, pace))
    rows, largest, counts = np.unique(last, return_index=True, return_counts=True)
    return {
        free["unit"].iloc[row]: Uncovered(near["name"].iloc[town], float(later[town]), int(count) - 1)
        for row, town, count in zip(rows, largest, counts, strict=True)
        if row >= 0
    }


def _last_engines(minutes: Floats) -> tuple[np.ndarray, Floats]:
    """For each town, the row of the one engine that covers it (else -1), and the next engine's minutes."""
    minutes = np.nan_to_num(minutes, nan=np.inf)
    first, second = np.partition(minutes, 1, axis=0)[:2]
    is_last = (first <= COVER_MINUTES) & (second > np.maximum(COVER_MINUTES, first + LATER_MINUTES))
    return np.where(is_last & np.isfinite(second), minutes.argmin(axis=0), -1), second


@lru_cache(maxsize=16)
def _towns_near(stations: tuple[tuple[float, float], ...], area: Area, pace: Pace) -> pd.DataFrame:
    """The area's towns that a station might cover, largest first."""
    every = towns()
    if not stations:
        return every[:0]
    gap_km, _ = KDTree(to_points_km(*np.transpose(stations))).query(
        to_points_km(every["latitude"], every["longitude"]),
        distance_upper_bound=reach_km(COVER_MINUTES, pace),
    )
    near = every[np.isfinite(gap_km)].assign(county="", area=pd.Series(dtype="str"))
    if area.county and len(near):
        near = near.assign(county=locate(near["latitude"], near["longitude"])["county"].array)
    return near[area.holds(near)].sort_values(["population", "name"], ascending=[False, True])
