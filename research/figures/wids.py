"""The scores of the `wids` command's models on the competition's table.

The table is small, and the form of `timing` was chosen on these same fires, so differences in the third
decimal are noise. The time of a hit mostly shows how soon the fire was mapped again. The two slow candidates
are left out: `second-engine wids --compare stack --compare third-place --seeds 1` prints their scores.
"""

from pathlib import Path

import numpy as np

from core.sources.wids import read_folds, read_test, read_training
from core.wids.folds import assign_folds
from core.wids.prior import arrival_prior
from core.wids.submission import compare_candidates, make_submission

FAR_M = 50_000
OTHER_SPLITS = range(1, 21)


def published_figures(data: Path) -> dict[str, float]:
    """Scores on the fixed folds, the best candidate's on other splits, and checks of the prior."""
    training, test = read_training(data / "wids/train.csv"), read_test(data / "wids/test.csv")
    submission = make_submission(training, test, folds=read_folds(data / "wids/folds.csv", training))
    assert submission.comparison is not None
    figures = {
        f"wids.{row.model}_{score}": getattr(row, score)
        for row in submission.comparison.itertuples()
        for score in ("hybrid", "concordance")
    }
    others = [
        compare_candidates(training, [submission.model], assign_folds(training, seed=seed))["hybrid"][0]
        for seed in OTHER_SPLITS
    ]
    closing = test[:1].assign(
        distance_m=5500, closing_m_per_h=354, radial_rate_m_per_h=0, centroid_speed_m_per_h=0
    )
    return figures | {
        "wids.other_splits_mean": np.mean(others),
        "wids.other_splits_lowest": min(others),
        "wids.far_highest_72h": submission.table["prob_72h"][test["distance_m"] > FAR_M].max(),
        "wids.closing_12h": arrival_prior(closing)[0, 0],
    }
