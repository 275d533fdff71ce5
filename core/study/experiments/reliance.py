"""What the recipe's model leans on: permutation by family, the correlations behind that, and SHAP values."""

from typing import Any

import numpy as np
import pandas as pd

from ...evaluation.intervals import Estimate
from ...evaluation.metrics import average_precision
from ..fit_runner import FitRunner
from ..paired_scores import PairedScorer, counts_of, figure
from ..plan import StudyEffort
from ..time_split import TimeSplit, at_most

_PAIRS_SHOWN = 12
_INPUTS_SHOWN = 15
_SHAP_FIRES = 2000
_FIFTHS = 5


def permute_families(split: TimeSplit, effort: StudyEffort, runner: FitRunner) -> dict[str, Any]:
    """The average precision lost when a family's columns are shuffled together, and when each is alone."""
    fires = at_most(split.scored, effort.most_explained_fires)
    table, scorer = split.scored_table[fires.index], PairedScorer(fires)
    whole = scorer.precision(split.model.log_odds(table))

    def shuffled(columns: list[int], seed: int = 0) -> np.ndarray:
        changed = table.copy()
        changed[:, columns] = table[:, columns][np.random.default_rng(seed).permutation(len(table))]
        return split.model.log_odds(changed)

    rows: list[dict[str, Any]] = []
    for family in split.model.families:
        columns = [number for number, feature in enumerate(split.features) if feature.family == family]
        left = [scorer.precision(shuffled(columns, seed)) for seed in range(effort.repeats)]
        together = whole - Estimate(
            np.mean([one.value for one in left], 0), np.mean([one.draws for one in left], 0)
        )
        alone = None
        if len(columns) > 1:
            alone = float(whole.value) - min(
                average_precision(scorer.outcome, shuffled([one])) for one in columns
            )
        rows.append(
            {"family": family, "inputs": len(columns), "loss": figure(together), "largest_alone": alone}
        )
        runner.progress("Shuffling families of inputs", len(rows), len(split.model.families))
    return {**counts_of(fires), "families": sorted(rows, key=lambda row: -(row["loss"][0] or 0))}


def correlations(split: TimeSplit) -> dict[str, Any]:
    """Spearman's correlation among numeric inputs: the closest pairs, overall and by family."""
    numbers = [number for number, feature in enumerate(split.features) if not feature.levels]
    features = [split.features[number] for number in numbers]
    ranks = at_most(pd.DataFrame(split.fitted_table[:, numbers]), 10_000).rank()
    rho = ranks.corr(min_periods=30).fillna(0).to_numpy(copy=True)
    np.fill_diagonal(rho, 0)
    first, second = np.triu_indices(len(rho), 1)
    closest = np.argsort(-np.abs(rho[first, second]), kind="stable")[:_PAIRS_SHOWN]
    names = pd.Index([feature.family for feature in features])
    strongest = pd.DataFrame(np.abs(rho), names, names).groupby(level=0, sort=False).max()
    strongest = strongest.T.groupby(level=0, sort=False).max()
    return {
        "pairs": [
            {
                "inputs": [features[one].label, features[other].label],
                "families": [features[one].family, features[other].family],
                "rho": round(float(rho[one, other]), 3),
            }
            for one, other in zip(first[closest], second[closest], strict=True)
        ],
        "close_pairs": int((np.abs(rho[first, second]) >= 0.7).sum()),
        "families": strongest.index.tolist(),
        "strongest": strongest.to_numpy().round(2).tolist(),
    }


def shap_summary(split: TimeSplit) -> dict[str, Any]:
    """Exact tree SHAP values (Lundberg and others 2020) of the recipe's booster, in log odds."""
    table = split.scored_table[at_most(split.scored, _SHAP_FIRES).index]
    values = np.asarray(split.model.booster.trees.predict(table, pred_contrib=True, num_threads=1))[:, :-1]
    sizes = np.abs(values).mean(axis=0)
    inputs = []
    for number in np.argsort(-sizes, kind="stable")[:_INPUTS_SHOWN]:
        feature, column, own = (
            split.features[number],
            pd.Series(table[:, number]),
            pd.Series(values[:, number]),
        )
        group = column if feature.levels else np.ceil(column.rank(pct=True) * _FIFTHS) - 1
        means = own.groupby(group).mean().round(4)
        inputs.append(
            {
                "input": feature.label,
                "family": feature.family,
                "mean_size": round(float(sizes[number]), 4),
                "by_fifth": [] if feature.levels else [[int(at), mean] for at, mean in means.items()],
                "by_level": {feature.levels[int(at)]: mean for at, mean in means.items() if feature.levels},
                "when_missing": round(float(own[column.isna()].mean()), 4) if column.isna().any() else None,
            }
        )
    return {"fires": len(table), "booster_share": 1 - split.model.network_share, "inputs": inputs}
