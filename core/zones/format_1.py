"""The curve of a threat model folder of format 1. It gives the chances that were fitted, and takes no heat.

A fire is in one of two states. In each, the distance that it advances is log-logistic.

Release 0.1.0 wrote such folders. Its floor of 55%, for a zone that the fire would come near within an hour,
is not applied. A small redraw moves this curve more than that of format 2, which training again gives.
"""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.special import expit

from .geometry import Floats
from .terms import MAPPING_ERROR_KM, burning_hours, distance_terms, perimeter_age, place_terms, time_terms

_SPURT_HOURS = 6.0
_STILL_KMH = 0.002
_CREEP_KMH = 0.005
_RUN_KMH = 0.1


@dataclass(frozen=True)
class TwoStateCurve:
    """`advance` holds each term's weight in the two states; `state` its weight on the odds of the first."""

    format_version: ClassVar[int] = 1
    advance: dict[str, list[float]]
    state: dict[str, float]

    def chances(self, known: pd.DataFrame, radius_km: ArrayLike, hours: Floats) -> Floats:
        hours = np.maximum(perimeter_age(known)[:, None] + hours, 0)
        steady = {"intercept": np.ones(len(known))} | _fire_terms(known) | _motion_terms(known)
        steady |= distance_terms(known["gap_km"], radius_km)
        terms = {name: values[:, None] for name, values in steady.items()}
        terms |= time_terms(burning_hours(known["solar_hour"].to_numpy()[:, None], hours))
        first_state = expit(sum(weight * terms[name] for name, weight in self.state.items()))
        first, second = (
            expit(sum(weights[state] * terms[name] for name, weights in self.advance.items()))
            for state in (0, 1)
        )
        return (first_state * first + (1 - first_state) * second) * (hours > 0)


def _fire_terms(known: pd.DataFrame) -> dict[str, Floats]:
    """Size, growth, season and how well the fire is mapped."""
    step_hours = known["step_hours"].to_numpy()
    is_single = np.isnan(step_hours).astype(float)
    size = np.log(known["fire_radius_km"].to_numpy() + MAPPING_ERROR_KM)
    step, earlier, day = (
        _pace(known[f"{name}_growth_kmh"], known[f"{name}_hours"], _STILL_KMH)
        for name in ("step", "earlier", "day")
    )
    step_burning = burning_hours(known["solar_hour"].to_numpy() - step_hours, step_hours)
    return {
        "size": size,
        "smallness": np.minimum(size + 1, 0),
        "single_perimeter": is_single,
        "size_if_single": size * is_single,
        "radial_growth": step,
        "radial_growth_over_day": day,
        "acceleration": (step - earlier) * known["earlier_hours"].notna().to_numpy(),
        "step_in_afternoon": np.nan_to_num(np.log(step_burning / step_hours)),
        **place_terms(known),
    }


def _motion_terms(known: pd.DataFrame) -> dict[str, Floats]:
    """Zone terms that rise with the closing speed, and as a zone swings from behind the fire to ahead."""
    along, cross = (np.nan_to_num(known[name].to_numpy()) for name in ("along_kmh", "cross_kmh"))
    drift_kmh = np.hypot(along, cross)
    drift = np.log1p(drift_kmh / _CREEP_KMH)
    along, cross = (part / np.maximum(drift_kmh, 1e-12) for part in (along, cross))
    return {
        "closing_speed": _pace(known["closing_kmh"], known["step_hours"], _CREEP_KMH),
        "fast_closing_speed": _pace(known["closing_kmh"], known["step_hours"], _RUN_KMH),
        "heading_toward": drift * np.maximum(along, 0),
        "cross_track": drift * np.where(along < 0, cross - 1, 0),
    }


def _pace(speed_kmh: pd.Series, hours: pd.Series, unit_kmh: float) -> Floats:
    """A speed on a log scale, discounted if it was kept up only briefly. Zero where it is unknown."""
    sustained = speed_kmh.to_numpy() * hours.to_numpy() / (hours.to_numpy() + _SPURT_HOURS)
    return np.nan_to_num(np.log1p(sustained / unit_kmh))
