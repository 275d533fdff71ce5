import lightgbm
import numpy as np
import pytest

from core.ignitions.booster import Booster
from core.ignitions.inputs.table import Feature
from core.ignitions.model import available_models, load_model

FEATURES = [Feature(name, name, name) for name in ("gaps", "whole", "zeros", "few", "many")]


def rows(count, seed):
    random = np.random.default_rng(seed)
    table = random.normal(size=(count, 5)).round(1)
    table[:, 2] *= random.random(count) < 0.5
    table[:, 3:] = random.integers([4, 70], size=(count, 2))
    table[random.random((count, 5)) < [0.2, 0, 0, 0.1, 0]] = np.nan
    return table.astype(np.float32)


def fitted(**settings):
    table = rows(3000, 0)
    known = np.nan_to_num(table, nan=2)
    outcome = known[:, :3].sum(1) + (known[:, 2] == 0) + np.sin(known[:, 3:] * 7).sum(1)
    fixed = {
        "num_leaves": 16,
        "min_data_in_leaf": 5,
        "min_data_per_group": 5,
        "num_threads": 1,
        "verbose": -1,
    }
    return lightgbm.train(fixed | settings, lightgbm.Dataset(table, outcome, categorical_feature=[3, 4]), 30)


@pytest.mark.parametrize(
    "settings",
    [
        {},
        {"num_leaves": 2},
        {"num_leaves": 100},
        {"zero_as_missing": True},
        {"use_missing": False},
        {"min_gain_to_split": 1e9},
    ],
)
def test_scores_are_lightgbms_own_to_the_last_bit(settings):
    trees, table = fitted(**settings), rows(5000, 1)
    for number, odd in enumerate([np.nan, 0, -1, 1000, 1e30, -1e30]):
        table[np.arange(50) + 50 * number, np.arange(50) % 5] = odd
    booster = Booster(trees.model_to_string(), FEATURES)
    assert (booster.log_odds(table) == trees.predict(table, raw_score=True)).all()
    log_odds, shares = booster.explain(table[:20])
    assert log_odds - shares.sum(axis=1) == pytest.approx(trees.predict(table[:20], pred_contrib=True)[:, -1])


@pytest.mark.parametrize("name", ["us", "us-2025", "us-2024", "alberta"])
def test_a_shipped_model_agrees_with_lightgbm_on_its_very_thresholds(name):
    booster, random = load_model(available_models()[name]).booster, np.random.default_rng(0)
    feature, threshold = booster.forest.feature, booster.forest.threshold
    table = np.column_stack(
        [random.choice([*threshold[feature == at], np.nan, 1], 500) for at in range(len(booster.features))]
    )
    assert (booster.log_odds(table) == booster.trees.predict(table, raw_score=True)).all()


def test_no_rows_have_no_scores():
    assert Booster(fitted().model_to_string(), FEATURES).explain(rows(0, 0))[1].shape == (0, 5)


def test_trees_with_sloping_leaves_are_refused():
    with pytest.raises(ValueError, match="constant leaves"):
        Booster(fitted(linear_tree=True).model_to_string(), FEATURES).log_odds(rows(1, 0))
