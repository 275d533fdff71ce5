"""A fire that is large for its age has shown what it can do, wherever and whenever it burns.

With it, each shipped US model gives an uncontained fire half an hour old at least 8% at 30 acres and 22% at
70, in any place, month and weather. The slope and `SAY_KEPT` are set, not fitted, at the end of what the
records allow that is cautious about fast fires.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from ...evaluation.tally import Floats
from ..wording import Texts
from .fading import faded, follows_fires, log_age
from .likelihood import ANY, NOT_NEGATIVE, likeliest, year_levels
from .term import Term, numbers

_START_HOURS = 6
# Few fires lie below the line, so a free slope swings from 1.5 to 4 with the years fitted, for little gain.
_BY_LOG_SIZE = 1.5


@dataclass(frozen=True)
class Size(Term):
    """A line of log odds from size, age and containment alone, below which all else fades."""

    name = "size for age"

    threshold_acres: float
    at_threshold: float
    by_log_age: float
    by_containment: float

    @classmethod
    def fit(cls, rows: pd.DataFrame, log_odds: Floats, threshold_acres: float) -> Self | None:
        if not follows_fires(rows):
            return None
        # A row for every rise would count a fire as often as its record was edited.
        is_sized = ((rows["acres"] >= threshold_acres / 100) & (rows["grown_at"] != rows["as_of"])).to_numpy()
        own, inputs = log_odds[is_sized], _inputs(rows[is_sized], threshold_acres)
        fitted = likeliest(
            lambda weights: faded(own, _line(inputs, *weights)),
            own + year_levels(rows, log_odds)[is_sized],
            rows["outcome"][is_sized],
            [0, 0.5, 1],
            [ANY, NOT_NEGATIVE, NOT_NEGATIVE],
        )
        return cls(threshold_acres, *fitted) if fitted else None

    def shift(self, fires: pd.DataFrame, log_odds: Floats) -> Floats:
        inputs = _inputs(fires, self.threshold_acres)
        return np.nan_to_num(
            faded(log_odds, _line(inputs, self.at_threshold, self.by_log_age, self.by_containment))
        )

    def phrases(self, fires: pd.DataFrame, shift: Floats) -> Texts:
        return np.where(fires["age_hours"] <= _START_HOURS, "a fast start", "large for its age").astype(
            object
        )


def _line(inputs: Floats, at_threshold: float, by_log_age: float, by_containment: float) -> Floats:
    return at_threshold + inputs @ np.array([_BY_LOG_SIZE, -by_log_age, -by_containment])


def _inputs(fires: pd.DataFrame, threshold_acres: float) -> Floats:
    acres = numbers(fires, "acres")
    size = np.log(np.where(acres > 0, acres, np.nan) / threshold_acres)
    contained = np.nan_to_num(numbers(fires, "percent_contained")) / 100
    return np.column_stack([size, log_age(fires), contained])
