"""Fits the LightGBM half of a model.

It takes no class weights, which overstate the chances and do not improve the ranking.
"""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...evaluation.lightgbm_loader import lightgbm
from ..booster import Booster
from ..inputs.registry import DECLARED
from ..inputs.table import Feature

SETTINGS: dict[str, Any] = {
    "num_iterations": 500,
    "learning_rate": 0.04,
    "num_leaves": 16,
    "min_data_in_leaf": 100,
    "feature_fraction": 0.35,
    "lambda_l2": 5,
    "max_bin": 63,
}


def fit_booster(
    table: NDArray[np.floating],
    features: Sequence[Feature],
    labels: NDArray[np.floating],
    settings: Mapping[str, Any] | None = None,
    weights: NDArray[np.floating] | None = None,
) -> Booster:
    """Trees in which each input keeps to its declared direction: more acres never lower the score."""
    fixed = {
        "objective": "cross_entropy",
        "monotone_constraints": [
            DECLARED[feature.name][1].direction if feature.name in DECLARED else 0 for feature in features
        ],
        "min_data_in_leaf": int(np.clip(len(table) // 100, 5, SETTINGS["min_data_in_leaf"])),
        "num_threads": 1,
        "deterministic": True,
        "force_row_wise": True,
        "verbose": -1,
    }
    categories = [number for number, feature in enumerate(features) if feature.levels]
    rows = lightgbm.Dataset(table, labels, weight=weights, categorical_feature=categories)
    # Unless it is kept, LightGBM writes the booster out and reads it back.
    trees = lightgbm.train(SETTINGS | fixed | dict(settings or {}), rows, keep_training_booster=True)
    return Booster(trees.model_to_string(), features)
