"""The wind that a scenario runs under, and the published rules for how a fire spreads in it.

The tenth rule was evaluated in winds over 30 km/h, and the grass data run from 20 to 62 km/h. We read the
papers' abstracts, the authors' summary of their 2020 evaluation, and the grass paper's Appendix B, whose
rates, ratios and areas the tests reproduce. The factor for a wind at 20 ft is the usual one in fire behavior
work, and like the length to breadth is taken second-hand. Gusts only set flags, and there is no map of fuel.
"""

from dataclasses import dataclass
from enum import StrEnum
from functools import lru_cache

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from ..errors import UserError
from .geometry import Floats
from .measurements import optional

SCENARIO_HOURS = (1, 3, 6, 12)
STRONGEST_KMH = 200.0
OPEN_WIND_PER_20_FT_WIND = 1.15
RULES_HOLD_FROM_KMH = 30.0
LEAST_SPREAD_KMH = 0.5  # ours: slope and a fire's own draft move it with no wind, and against one
DOUBT_DEGREES = {5.0: 180.0, 15.0: 60.0, RULES_HOLD_FROM_KMH: 30.0}  # ours: either side, by wind in km/h


class Fuel(StrEnum):
    GRASS = "grass"
    FOREST = "forest"  # or shrub


DEFAULT_FUEL = Fuel.GRASS  # the faster, until someone says what is burning
HEAD_SHARE = {Fuel.GRASS: 0.2, Fuel.FOREST: 0.1}


@dataclass(frozen=True, eq=False)
class Wind:
    """Sustained wind in the open at 10 m, in spells that follow one another from `start`.

    `spells` has `hours` (its length), `wind_kmh`, and `wind_from_degrees`, `gust_kmh`, `temperature_c` and
    `humidity_percent`, which may be missing. `is_filled` says that hours with no forecast took another's.
    """

    start: pd.Timestamp
    spells: pd.DataFrame
    is_typed: bool = False
    is_filled: bool = False


_MEASURES = ["wind_kmh", "wind_from_degrees", "gust_kmh", "temperature_c", "humidity_percent"]
_SPELL_COLUMNS = pd.Index([*_MEASURES, "hours"])


def typed_wind(start: pd.Timestamp, wind_kmh: float, from_degrees: float, is_at_20_ft: bool = False) -> Wind:
    """One steady wind. Fire weather stations and spot forecasts give it at 20 ft, where it is slower."""
    if not 0 <= wind_kmh <= STRONGEST_KMH:
        raise UserError(f"The wind must be from 0 to {STRONGEST_KMH:g} km/h, not {wind_kmh:g}.")
    spell = {
        "hours": SCENARIO_HOURS[-1],
        "wind_kmh": wind_kmh * (OPEN_WIND_PER_20_FT_WIND if is_at_20_ft else 1),
        "wind_from_degrees": from_degrees % 360,
    }
    return Wind(start, pd.DataFrame([spell], columns=["hours", *_MEASURES], dtype=float), is_typed=True)


def forecast_wind(start: pd.Timestamp, hours: pd.DataFrame) -> Wind | None:
    """From one place's hourly weather, as `Weather.hours_at` gives it. None if it has no wind to use.

    Each value holds for the hour that it begins. An hour with none takes the one before it.
    """
    stamps, lengths = _hours_from(start)
    stamp = stamps.get_indexer(hours["hour"])
    measures = np.column_stack([optional(hours, name) for name in _MEASURES])
    wind_kmh = measures[:, _MEASURES.index("wind_kmh")]
    usable = np.flatnonzero((stamp >= 0) & (wind_kmh >= 0) & (wind_kmh <= STRONGEST_KMH))
    if not len(usable):
        return None
    known, first = np.unique(stamp[usable], return_index=True)
    latest = np.maximum(np.searchsorted(known, np.arange(len(stamps)), side="right") - 1, 0)
    spells = np.column_stack([measures[usable[first[latest]]], lengths])
    return Wind(start, pd.DataFrame(spells, columns=_SPELL_COLUMNS), is_filled=len(known) < len(stamps))


@lru_cache(maxsize=4)  # every fire of a timetable has the same start
def _hours_from(start: pd.Timestamp) -> tuple[pd.DatetimeIndex, Floats]:
    """The hours of the clock that a scenario touches, and how much of each."""
    end = start + pd.Timedelta(hours=SCENARIO_HOURS[-1])
    stamps = pd.date_range(start.floor("h"), end, freq="h", inclusive="left")
    begins = np.maximum((stamps - start).to_numpy() / np.timedelta64(1, "h"), 0)
    return stamps, np.diff(begins, append=SCENARIO_HOURS[-1])


def head_rate_kmh(wind_kmh: ArrayLike, fuel: Fuel) -> Floats:
    """A tenth of the mean 10 m open wind in forest and shrub, and a fifth in cured grass.

    Cruz and Alexander (2019), Annals of Forest Science 76:44; Cruz, Alexander and Kilinc (2022), Fire 5:55.
    """
    return HEAD_SHARE[fuel] * np.asarray(wind_kmh, dtype=float)


def length_to_breadth(wind_kmh: ArrayLike, fuel: Fuel) -> Floats:
    """Equations 79 and 80 of the Canadian Forest Fire Behavior Prediction System, as cffdrs gives them."""
    wind = np.asarray(wind_kmh, dtype=float)
    if fuel == Fuel.GRASS:
        return np.where(wind >= 1, 1.1 * wind**0.464, 1.0)
    return 1 + 8.729 * (1 - np.exp(-0.030 * wind)) ** 2.155


def doubt_degrees(wind_kmh: ArrayLike) -> Floats:
    """How far to either side of downwind the head may go. A light wind says nothing of direction."""
    return np.interp(np.asarray(wind_kmh, dtype=float), list(DOUBT_DEGREES), list(DOUBT_DEGREES.values()))


def ellipse_rate_kmh(wind_kmh: ArrayLike, fuel: Fuel, off_wind_degrees: ArrayLike) -> Floats:
    """How fast a straight edge advances, facing so far off downwind, if each spark grows to an ellipse.

    The spark is the ellipse's rear focus.
    """
    ratio, off = length_to_breadth(wind_kmh, fuel), np.radians(off_wind_degrees)
    eccentricity = np.sqrt(1 - ratio**-2)
    half_length = head_rate_kmh(wind_kmh, fuel) / (1 + eccentricity)
    return half_length * (eccentricity * np.cos(off) + np.hypot(np.cos(off), np.sin(off) / ratio))


def edge_rates_kmh(wind: Wind, fuel: Fuel, facing_degrees: Floats) -> Floats:
    """For each spell and each way that an edge faces: the ellipse's rate, at the worst heading in doubt."""
    speed, source = (wind.spells[name].to_numpy()[:, None] for name in ("wind_kmh", "wind_from_degrees"))
    off_wind = np.abs((facing_degrees - source) % 360 - 180)
    # `fmax` takes a wind with no known direction to blow every way.
    rates = ellipse_rate_kmh(speed, fuel, np.fmax(off_wind - doubt_degrees(speed), 0))
    return np.maximum(rates, LEAST_SPREAD_KMH)
