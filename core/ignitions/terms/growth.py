"""A fire that is still growing when most have stopped.

It raises a fire of over a tenth of the threshold that grew after its sixth hour: more as it is larger and
older, and has multiplied. The effect fades with the hours since the rise.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from ...evaluation.tally import Floats
from ..wording import Texts, each, size_slot
from .likelihood import NOT_NEGATIVE, likeliest
from .term import Term, numbers

_FADES_IN_HOURS = 6
# Before this age a rise is mostly the size-up taking a placeholder's place, and size says all there is.
_COUNTS_FROM_HOURS, _COUNTS_IN_FULL_HOURS = 6, 192
_GREATEST_RATIO = 4
# What a late rise means has changed with how agencies edit their records, and older years overstate it.
_LEARNS_FROM_LAST = pd.Timedelta(days=365)


@dataclass(frozen=True)
class Growth(Term):
    """It only raises: a fire that was not seen to grow may not have been watched."""

    name = "growth"

    threshold_acres: float
    for_any_rise: float
    for_greatest_rise: float

    @classmethod
    def fit(cls, rows: pd.DataFrame, log_odds: Floats, threshold_acres: float) -> Self | None:
        inputs = _inputs(rows, threshold_acres)
        is_recent = rows["discovered_at"] > rows["discovered_at"].max() - _LEARNS_FROM_LAST
        grew = (inputs[:, 0] > 0) & is_recent.to_numpy()
        own = inputs[grew]
        fitted = likeliest(
            lambda weights: own @ weights, log_odds[grew], rows["outcome"][grew], [0, 0], [NOT_NEGATIVE] * 2
        )
        return cls(threshold_acres, *fitted) if fitted else None

    def shift(self, fires: pd.DataFrame, log_odds: Floats) -> Floats:
        return _inputs(fires, self.threshold_acres) @ np.array([self.for_any_rise, self.for_greatest_rise])

    def phrases(self, fires: pd.DataFrame, shift: Floats) -> Texts:
        before = pd.Series(np.nan_to_num(numbers(fires, "previous_acres"))).round(2).where(shift > 0)
        return each(before, lambda acres: f"grew from {size_slot(acres)}" if acres else "still growing")


def hours_since_growth(fires: pd.DataFrame) -> Floats:
    """Missing where no growth is known. A rise from `previous_acres` with no time was just seen."""
    acres, previous = numbers(fires, "acres"), numbers(fires, "previous_acres")
    hours = ((fires["as_of"] - fires["grown_at"]) / pd.Timedelta(hours=1)).to_numpy(float).clip(0)
    hours = np.where(np.isnan(hours) & (acres > previous), 0, hours)
    return np.where((acres > 0) & ~(acres <= previous), hours, np.nan)


def _inputs(fires: pd.DataFrame, threshold_acres: float) -> Floats:
    previous = numbers(fires, "previous_acres")
    ratio = numbers(fires, "acres") / np.where(previous > 0, previous, np.nan)
    lateness = _log_ramp(numbers(fires, "age_hours"), _COUNTS_FROM_HOURS, _COUNTS_IN_FULL_HOURS)
    weight = np.nan_to_num(np.exp(-hours_since_growth(fires) / _FADES_IN_HOURS)) * lateness
    weight *= _log_ramp(numbers(fires, "acres"), threshold_acres / 10, threshold_acres)
    return np.column_stack([weight, weight * _log_ramp(ratio, 1, _GREATEST_RATIO)])


def _log_ramp(values: Floats, low: float, high: float) -> Floats:
    """From 0 at `low`, or where unknown, to 1 at `high`."""
    return np.nan_to_num(np.log(values.clip(low, high) / low) / np.log(high / low))
