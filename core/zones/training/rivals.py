"""The threat model and what it is measured against.

The trees beat the model on agency fires that were mapped again. But with WFIGS left out they are far worse
than distance alone once the fires that stopped are counted, so the smooth curve is the one shipped.
"""

from collections.abc import Callable

import numpy as np
import pandas as pd

from ..curve import curve_terms
from ..geometry import Floats
from ..model import HORIZONS, ThreatModel
from .fitting import DISTANCE_ALONE, NEVER_NEGATIVE, PERIMETERS, add_heat, fit_threat_model

RADIUS_KM = 5.0
LONGEST_STEP_HOURS = 48.0


def label_cases(samples: pd.DataFrame) -> pd.DataFrame:
    """A row for each target and each horizon at which the whole fire's outcome is known.

    The choice goes by fire, never by target: keeping early crossings from a series that then ends, while
    its clear targets drop out, would inflate every rate.
    """
    samples = samples[~samples["is_history_hidden"]]
    cases = []
    for horizon in HORIZONS:
        end = samples["age_hours"] + horizon
        is_followed = samples["followed_hours"] >= end
        is_known = np.where(
            is_followed, samples[f"step_at_{horizon}h"] <= LONGEST_STEP_HOURS, samples["has_stopped"]
        )
        outcome = (samples["likely_hours"] <= end).astype(float)
        cases.append(samples.assign(horizon=horizon, outcome=outcome, is_followed=is_followed)[is_known])
    return pd.concat(cases, ignore_index=True)


def forecast_all(training: pd.DataFrame, cases: pd.DataFrame) -> pd.DataFrame:
    """A column of chances for the model and for each rival, all fitted on `training`.

    `model` is fitted by the calls that fit the shipped one. `distance` gets every correction that it gets.
    `speed` is certain either way by the arrival time at the closing speed. `trees` is LightGBM on the
    model's own terms. `leveled` has no heat, but its level is refitted on the moments that fit heat.
    """

    def forecast(model: ThreatModel) -> Floats:
        return model.curves(cases, cases["radius_km"].to_numpy(), cases[["horizon"]])[:, 0]

    without_heat = fit_threat_model(training)
    distance = forecast(fit_threat_model(training, DISTANCE_ALONE))
    arrives = cases["closing_kmh"] * cases["horizon"] >= cases["gap_km"] - cases["radius_km"]
    forecasts = {
        "model": forecast(add_heat(without_heat, training)),
        "without_heat": forecast(without_heat),
        "leveled": forecast(add_heat(without_heat, training, dict.fromkeys(PERIMETERS, ("intercept",)))),
        "distance": distance,
        "uncorrected_distance": forecast(fit_threat_model(training, DISTANCE_ALONE, is_corrected=False)),
        "speed": np.where(cases["is_single"], distance, arrives),
        "trees": _fit_trees(label_cases(training[training["age_hours"] == 0]))(cases),
    }
    return pd.DataFrame(forecasts, index=cases.index)


def _fit_trees(training: pd.DataFrame) -> Callable[[pd.DataFrame], Floats]:
    from ...evaluation.lightgbm_loader import lightgbm

    names = sorted({*PERIMETERS["goes_on"], *PERIMETERS["reaches"]} - {"intercept"})

    def table(cases: pd.DataFrame) -> Floats:
        terms = curve_terms(cases, cases["radius_km"].to_numpy(), cases[["horizon"]].to_numpy(float))
        return np.hstack([terms[name] for name in names])

    settings = {
        "objective": "binary",
        "learning_rate": 0.1,
        "num_leaves": 12,
        "min_data_in_leaf": 2000,
        "max_bin": 31,
        "monotone_constraints": [int(name in NEVER_NEGATIVE) for name in names],
        "num_threads": 1,
        "deterministic": True,
        "force_row_wise": True,
        "verbose": -1,
    }
    rows = lightgbm.Dataset(
        table(training), training["outcome"].to_numpy(), weight=training["weight"].to_numpy()
    )
    booster = lightgbm.train(settings, rows, num_boost_round=80)
    return lambda cases: np.asarray(booster.predict(table(cases), num_threads=1))
