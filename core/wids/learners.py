"""The third-placed entry's learners, with its published settings. XGBoost and CatBoost are optional."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from .survival import Floats, Predict

FIRST_SEED = 42


@dataclass(frozen=True)
class BoostingEffort:
    """At most `seeds` fits in a bag, each with `thinning` times fewer trees that learn as much faster."""

    seeds: int = 10
    thinning: int = 1

    def schedule(self, trees: int, rate: float) -> tuple[int, float]:
        return trees // self.thinning, min(rate * self.thinning, 0.3)


# Fits inputs to labels with weights, under a seed and an effort.
Learner = Callable[[pd.DataFrame, Floats, Floats, int, BoostingEffort], Predict]


def lightgbm_learner(
    inputs: pd.DataFrame, labels: Floats, weights: Floats, seed: int, effort: BoostingEffort
) -> Predict:
    from ..evaluation.lightgbm_loader import lightgbm

    trees, rate = effort.schedule(2000, 0.02)
    settings = {
        "objective": "binary",
        "learning_rate": rate,
        "max_depth": 3,
        "num_leaves": 15,
        "min_data_in_leaf": 10,
        "lambda_l1": 1,
        "lambda_l2": 8,
        "feature_fraction": 0.8,
        "seed": seed,
        "num_threads": 1,
        "force_col_wise": True,
        "verbose": -1,
    }
    booster = lightgbm.train(settings, lightgbm.Dataset(inputs.to_numpy(), labels, weight=weights), trees)
    return lambda new: np.asarray(booster.predict(new.to_numpy(), num_threads=1))


def logistic_learner(
    inputs: pd.DataFrame, labels: Floats, weights: Floats, seed: int, effort: BoostingEffort
) -> Predict:
    from sklearn.linear_model import LogisticRegression

    # The inputs are unscaled, on which Newton's method converges and the default solver does not.
    model = LogisticRegression(C=0.2, solver="newton-cg", max_iter=2000).fit(inputs, labels, weights)
    return lambda new: model.predict_proba(new)[:, 1]


def catboost_learner(
    inputs: pd.DataFrame, labels: Floats, weights: Floats, seed: int, effort: BoostingEffort
) -> Predict:
    from catboost import CatBoostClassifier

    trees, rate = effort.schedule(4000, 0.03)
    model = CatBoostClassifier(
        iterations=trees,
        learning_rate=rate,
        depth=6,
        l2_leaf_reg=8,
        random_seed=seed,
        thread_count=1,
        verbose=False,
        allow_writing_files=False,
    ).fit(inputs, labels, sample_weight=weights)
    return lambda new: model.predict_proba(new)[:, 1]


def xgboost_learner(
    inputs: pd.DataFrame, labels: Floats, weights: Floats, seed: int, effort: BoostingEffort
) -> Predict:
    settings = {"objective": "binary:logistic", "gamma": 2, "alpha": 0.5, "subsample": 0.9, "seed": seed}
    rows = {"label": labels, "weight": weights}
    return fit_xgboost(inputs, rows, settings | {"colsample_bytree": 0.6}, *effort.schedule(2500, 0.03))


def fit_failure_time_risk(inputs: pd.DataFrame, fires: pd.DataFrame, effort: BoostingEffort) -> Predict:
    """An accelerated-failure-time booster. Its prediction is negated, so that higher means sooner."""
    time = np.log1p(fires["hours"].to_numpy()).clip(min=1e-6)
    rows = {"label_lower_bound": time, "label_upper_bound": np.where(fires["hit"], time, np.inf)}
    settings = {
        "objective": "survival:aft",
        "aft_loss_distribution": "extreme",
        "aft_loss_distribution_scale": 1.5,
        "min_child_weight": 5,
        "subsample": 0.85,
        "colsample_bytree": 0.8,
        "alpha": 0.5,
        "lambda": 3,
    }
    predict = fit_xgboost(inputs, rows, settings, *effort.schedule(3000, 0.02))
    return lambda new: -predict(new)


def fit_cox_risk(inputs: pd.DataFrame, fires: pd.DataFrame, effort: BoostingEffort) -> Predict:
    """A proportional-hazards booster. XGBoost takes a censored time as a negative label."""
    rows = {"label": np.where(fires["hit"], 1, -1) * fires["hours"].to_numpy().clip(min=1e-6)}
    settings = {"objective": "survival:cox", "min_child_weight": 2, "subsample": 0.9, "colsample_bytree": 0.8}
    return fit_xgboost(inputs, rows, settings, *effort.schedule(3000, 0.02))


def fit_xgboost(inputs: pd.DataFrame, rows: dict, settings: dict, trees: int, rate: float) -> Predict:
    import xgboost

    shared = {"eta": rate, "max_depth": 8, "tree_method": "hist", "seed": FIRST_SEED, "nthread": 1}
    booster = xgboost.train(shared | settings, xgboost.DMatrix(inputs, **rows), trees)
    return lambda new: booster.predict(xgboost.DMatrix(new)).astype(float)
