"""Estimated minutes from places to places, from the order to the arrival.

A drive is the straight line times a detour factor, at a steady speed. Aircraft fly straight. Nothing here
knows of rivers, ridges or locked gates, so whatever shows these minutes calls them an estimate.
"""

import os
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.spatial.distance import cdist

from ...errors import UserError
from ...evaluation.tally import Floats
from ...places.sphere import arc_km, is_placed, to_points_km
from ...sources.roster import DOZER, ENGINE, FLYING
from ...units import KM_PER_MILE

# Past this an engine is no help to a new fire: it is never proposed, though a desk may still pick it.
REACH_MINUTES = 120.0
# The Super Huey's cruise, in CAL FIRE's aviation guide. Airplanes are faster, so theirs errs late.
FLYING_MPH = 126.0
# To get rolling. An engine has NFPA 1710's 80 seconds to turn out and RAND's 39 to get up to speed. The
# others are our own allowances, to load a dozer and to start an aircraft.
ROLLING_MINUTES = 2.0
_SLOWER_TO_ROLL = dict.fromkeys((DOZER, *FLYING), 10.0)


@dataclass(frozen=True)
class Pace:
    """How ground units travel."""

    # Road miles to a straight mile. On a square grid of roads it runs from 1 to 1.41, and we take the top.
    detour: float = 1.4
    # RAND's mean for fire apparatus, as in ISO's "Response-Time Considerations". It was checked to 8 miles.
    mph: float = 35.0

    @property
    def words(self) -> str:
        return f"{self.detour:g} times the straight line, at {self.mph:g} mph"


USUAL_PACE = Pace()


def agency_pace() -> Pace:
    """The usual pace, but for what `SECOND_ENGINE_DETOUR` and `SECOND_ENGINE_DRIVE_MPH` state."""
    return Pace(_setting("DETOUR", USUAL_PACE.detour, 1, 5), _setting("DRIVE_MPH", USUAL_PACE.mph, 5, 80))


def travel_minutes(
    origins: pd.DataFrame, destinations: pd.DataFrame, pace: Pace = USUAL_PACE, is_rolling: ArrayLike = False
) -> Floats:
    """A row for each origin and a column for each destination; NaN where either has no position.

    Both need `latitude` and `longitude`. Origins are engines unless they have a `kind`. Those that
    `is_rolling` marks are under way already.
    """
    kinds = origins["kind"].tolist() if "kind" in origins else [ENGINE] * len(origins)
    minutes_per_km = 60 / KM_PER_MILE * np.where(flies(kinds), 1 / FLYING_MPH, pace.detour / pace.mph)
    minutes = arc_km(cdist(_points_km(origins), _points_km(destinations)))
    minutes *= minutes_per_km[:, None]  # in place, as a large roster on a busy day has millions of pairs
    minutes += np.where(is_rolling, 0, rolling_minutes(kinds))[:, None]
    return minutes


def reach_km(minutes: float, pace: Pace = USUAL_PACE) -> float:
    """How far in a straight line an engine gets from its station."""
    return (minutes - ROLLING_MINUTES) / 60 * pace.mph / pace.detour * KM_PER_MILE


def flies(kinds: Iterable[str]) -> np.ndarray:
    return np.array([kind in FLYING for kind in kinds], bool)


def rolling_minutes(kinds: Iterable[str]) -> Floats:
    return np.array([_SLOWER_TO_ROLL.get(kind, ROLLING_MINUTES) for kind in kinds], float)


def _points_km(places: pd.DataFrame) -> Floats:
    latitude, longitude = (
        places[name].to_numpy(float, na_value=np.nan) for name in ("latitude", "longitude")
    )
    return to_points_km(np.where(is_placed(latitude, longitude), latitude, np.nan), longitude)


def _setting(name: str, usual: float, least: float, most: float) -> float:
    text = os.environ.get(f"SECOND_ENGINE_{name}", "").strip()
    number = float(pd.to_numeric(text or usual, errors="coerce"))
    if not least <= number <= most:
        raise UserError(f"SECOND_ENGINE_{name} is '{text}'. It must be a number from {least} to {most}.")
    return number
