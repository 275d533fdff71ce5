"""How unlike the training rows are the current ones: by feature, all at once, and in the predictions.

Judge by the gaps. With thousands of rows, a p-value is tiny for a difference too small to matter.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from ..errors import UserError


def comparable_values(values: ArrayLike) -> NDArray[np.float64]:
    """Numbers in which a missing one counts as the lowest, so that a column going empty is drift too."""
    numbers = pd.Series(values).to_numpy(dtype=float, na_value=np.nan)
    return np.where(np.isnan(numbers), -np.inf, numbers)


def require_shared_columns(training: pd.DataFrame, current: pd.DataFrame) -> None:
    if training.empty or current.empty:
        raise UserError("Drift needs at least one training row and one current row.")
    if missing := [str(name) for name in training.columns if name not in current.columns]:
        raise UserError(f"The current table lacks these training columns: {', '.join(missing)}.")


def compare_samples(training: pd.Series, current: pd.Series) -> dict[str, float]:
    """The `gap` between two samples, from 0 (alike) to 1 (no overlap), and its `p_value`.

    For numbers it is the two-sample Kolmogorov-Smirnov statistic. Categories have no order, so theirs is
    the largest value that the statistic takes under any order (the total variation), with a chi-squared test.
    """
    from scipy import stats

    if pd.api.types.is_numeric_dtype(training):
        test = stats.ks_2samp(comparable_values(training), comparable_values(current), method="asymp")
        return {"gap": float(test.statistic), "p_value": float(test.pvalue)}
    codes, categories = pd.factorize(pd.concat([training, current]), use_na_sentinel=False)
    counts = np.array(
        [np.bincount(side, minlength=len(categories)) for side in np.split(codes, [len(training)])]
    )
    gap = np.abs(counts[0] / len(training) - counts[1] / len(current)).sum() / 2
    return {"gap": float(gap), "p_value": float(stats.chi2_contingency(counts).pvalue)}


def screen_features(training: pd.DataFrame, current: pd.DataFrame) -> pd.DataFrame:
    """One row for each training column, widest gap first: feature, gap, p_value and the shares missing."""
    require_shared_columns(training, current)
    rows = [
        {
            "feature": name,
            **compare_samples(training[name], current[name]),
            "missing_in_training": training[name].isna().mean(),
            "missing_in_current": current[name].isna().mean(),
        }
        for name in training.columns
    ]
    return pd.DataFrame(rows).sort_values("gap", ascending=False, kind="stable", ignore_index=True)


def compare_predictions(out_of_fold: ArrayLike, current: ArrayLike) -> dict[str, float]:
    """The same test on a model's outputs, with both means. It shows drift that the model responds to.

    Predictions for rows that the model fitted on are too sharp to compare: pass out-of-fold ones.
    """
    before, now = pd.Series(out_of_fold, dtype=float), pd.Series(current, dtype=float)
    return compare_samples(before, now) | {"out_of_fold_mean": before.mean(), "current_mean": now.mean()}


@dataclass(frozen=True)
class Adversary:
    """`roc_auc` is 0.5 when the tables cannot be told apart. `importance` is each feature's share of gain."""

    roc_auc: float
    importance: pd.Series


def adversarial_validation(
    training: pd.DataFrame, current: pd.DataFrame, folds: int = 3, max_rows: int = 20_000, seed: int = 0
) -> Adversary:
    """Train a booster to tell current rows from training rows, and score it on rows that it has not seen.

    It finds what screening cannot: features that look the same alone but no longer go together.
    """
    from sklearn.metrics import roc_auc_score
    from sklearn.model_selection import StratifiedKFold

    from .lightgbm_loader import lightgbm

    require_shared_columns(training, current)
    if min(len(training), len(current)) < folds:
        raise UserError(f"Adversarial validation needs at least {folds} rows in each table.")
    sides = [side.sample(min(len(side), max_rows), random_state=seed) for side in (training, current)]
    rows = pd.concat(sides, ignore_index=True)[training.columns]
    rows = rows.astype(dict.fromkeys(rows.select_dtypes(exclude=["number", "bool"]).columns, "category"))
    rows.columns = pd.RangeIndex(rows.shape[1])  # LightGBM refuses punctuation in names
    is_current = np.arange(len(rows)) >= len(sides[0])

    settings = {
        "objective": "binary",
        "num_leaves": 15,
        "deterministic": True,
        "seed": seed,
        "num_threads": 1,
        "verbose": -1,
    }
    areas, gain = [], np.zeros(rows.shape[1])
    for fitted, held_out in StratifiedKFold(folds, shuffle=True, random_state=seed).split(rows, is_current):
        booster = lightgbm.train(settings, lightgbm.Dataset(rows.iloc[fitted], is_current[fitted]), 60)
        areas.append(roc_auc_score(is_current[held_out], booster.predict(rows.iloc[held_out], num_threads=1)))
        gain += booster.feature_importance("gain")
    importance = pd.Series(gain / (gain.sum() or 1), index=training.columns, name="importance")
    return Adversary(float(np.mean(areas)), importance.sort_values(ascending=False, kind="stable"))
