"""The approach of team BTT_Heatwave, third in the WiDS Datathon 2026, rebuilt from a description of it.

It keeps the entry's fault too: with no known miss at 72 hours to learn from, it gives even the farthest fires
a high chance by then. So it is never the default.

On the 95 test fires it differs from the team's own submission by 0.003 on average, and by 0.44 at worst.
"""

from functools import partial

import numpy as np
import pandas as pd

from ..evaluation.blending import hill_climb
from ..evaluation.metrics import brier
from .branches import CLASSIFIERS, RISKS, calibrate_risk, fit_classifier_branch, fit_risk
from .folds import assign_folds, predict_held_out
from .learners import BoostingEffort
from .survival import HORIZONS, Floats, Predict, labels_at, ordered

# The team's weights at 12, 24, 48 and 72 hours. Their Cox model had none.
PUBLISHED_WEIGHTS = {
    "lightgbm": np.array([0.3, 0, 0, 0]),
    "xgboost": np.array([0.4, 0, 0, 0.1]),
    "catboost": np.array([0, 0.3, 0.1, 0.1]),
    "failure_time": np.array([0.3, 0.7, 0.9, 0.8]),
}
INNER_FOLDS = 3


def fit_as_published(fires: pd.DataFrame, effort: BoostingEffort) -> Predict:
    """The team's fixed weights, with the survival risk calibrated on its own training rows as theirs was."""
    branches = {name: fit_classifier_branch(fires, name, effort) for name in CLASSIFIERS}
    risk = fit_risk(fires, "failure_time", effort)
    to_chances = calibrate_risk(fires, risk(fires))
    branches["failure_time"] = lambda new: to_chances(risk(new))
    return partial(blend_branches, branches, PUBLISHED_WEIGHTS)


def fit_out_of_fold(fires: pd.DataFrame, effort: BoostingEffort) -> Predict:
    """The same branches and the Cox model, calibrated and blended on this table's out-of-fold predictions."""
    folds = assign_folds(fires, INNER_FOLDS)
    branches, held_out = {}, {}
    for name in CLASSIFIERS:
        fit = partial(fit_classifier_branch, name=name, effort=effort)
        branches[name], held_out[name] = fit(fires), predict_held_out(fit, fires, folds)
    for name in RISKS:
        branches[name], held_out[name] = fit_calibrated_risk(fires, name, effort, folds)

    climbed = []
    for column, horizon in enumerate(HORIZONS):
        labels = labels_at(fires, horizon)
        known = np.isfinite(labels)
        chances = pd.DataFrame({name: curves[known, column] for name, curves in held_out.items()})
        climbed.append(hill_climb(chances, labels[known], brier))
    weights = {name: np.array([horizon[name] for horizon in climbed]) for name in branches}
    return partial(blend_branches, branches, weights)


def fit_calibrated_risk(
    fires: pd.DataFrame, name: str, effort: BoostingEffort, folds: np.ndarray
) -> tuple[Predict, Floats]:
    """The branch, and its curves for the training fires from risks that were out of fold."""
    fit = partial(fit_risk, name=name, effort=effort)
    risk, held_out = fit(fires), predict_held_out(fit, fires, folds)
    to_chances = calibrate_risk(fires, held_out)
    return lambda new: to_chances(risk(new)), to_chances(held_out)


def blend_branches(branches: dict[str, Predict], weights: dict[str, Floats], fires: pd.DataFrame) -> Floats:
    return ordered(np.sum([weights[name] * predict(fires) for name, predict in branches.items()], axis=0))
