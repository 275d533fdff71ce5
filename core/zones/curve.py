"""The curve of a mapped fire: chance = there + (1 - there) x goes_on x reaches.

Each part is logistic in its terms. `goes_on` is the chance that the fire is still spreading, and `reaches`
that such a fire covers the distance in the time. `there` is the chance that it has come near already, since
it was mapped. Only a hot pixel can say that, so without one it is 0.

No weight of a zone's term or of heat may be negative, so these hold for any input:

- The chance rises with the horizon and the radius and, with the motion the same, falls with the gap.
- Of two zones equally far from one fire, the one that is nearer its heading, and closed on no less, has the
  higher chance.
- Within 72 hours of a perimeter, heat can only raise a chance, and only a clear look that finds the fire
  quiet can lower it.

It is trained on radii of 0 to 10 km. A wider one carries the same lines further, unchecked.
"""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.special import expit

from .geometry import Floats
from .measurements import optional
from .terms import (
    Terms,
    burning_hours,
    distance_terms,
    growth_terms,
    heat_terms,
    motion_terms,
    perimeter_age,
    place_terms,
    size_terms,
    time_terms,
)

Weights = dict[str, dict[str, float]]

# Heat shows what a fire has done since it was mapped, so an older perimeter adds no more unseen hours.
UNSEEN_HOURS_WITH_HEAT = 72.0


@dataclass(frozen=True)
class Curve:
    """`weights` holds each part's weights by term. A term that has none is not used."""

    format_version: ClassVar[int] = 2
    weights: Weights

    def chances(self, known: pd.DataFrame, radius_km: ArrayLike, hours: Floats) -> Floats:
        terms = curve_terms(known, radius_km, hours)
        there, goes_on, reaches = (
            expit(sum(weight * terms[name] for name, weight in self.weights[part].items()))
            for part in ("there", "goes_on", "reaches")
        )
        there = there * terms["has_pixel"] * bool(self.weights["there"])
        return there + (1 - there) * goes_on * reaches * (perimeter_age(known)[:, None] + hours > 0)


def curve_terms(known: pd.DataFrame, radius_km: ArrayLike, hours: Floats) -> Terms:
    """Every term, with a row for each pair. Those of time have a column for each of `hours`."""
    inside_km = np.asarray(radius_km, float) - optional(known, "heat_gap_km")
    steady = {
        "intercept": np.ones(len(known)),
        **size_terms(known),
        **place_terms(known),
        **growth_terms(known),
        **motion_terms(known),
        **distance_terms(known["gap_km"], radius_km),
        **heat_terms(known),
        "has_pixel": np.isfinite(inside_km).astype(float),
        "pixel_inside_km": np.nan_to_num(inside_km),
    }
    age = perimeter_age(known)
    unseen = np.where(np.isnan(optional(known, "is_running")), age, np.minimum(age, UNSEEN_HOURS_WITH_HEAT))
    solar_hour = known["solar_hour"].to_numpy() + (age - unseen)
    elapsed = np.maximum(unseen[:, None] + hours, 0)
    return {
        **{name: values[:, None] for name, values in steady.items()},
        **time_terms(burning_hours(solar_hour[:, None], elapsed)),
        **{f"{name}_by_clock": values for name, values in time_terms(elapsed).items()},
    }
