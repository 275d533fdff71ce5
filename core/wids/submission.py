"""Compare the candidates on a training table, and write a submission with the best."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from ..errors import UserError
from ..extras import require_extra
from .candidates import CANDIDATES, candidate_fit
from .folds import assign_folds, predict_held_out
from .prior import is_inside
from .survival import HORIZONS, scores

FEWEST_HITS = 5
QUICK_MODELS = tuple(name for name, candidate in CANDIDATES.items() if candidate.is_quick)
COLUMNS = [f"prob_{horizon}h" for horizon in HORIZONS]


@dataclass(frozen=True)
class Submission:
    table: pd.DataFrame
    model: str
    comparison: pd.DataFrame | None


def compare_candidates(
    training: pd.DataFrame,
    names: Iterable[str] = QUICK_MODELS,
    folds: np.ndarray | None = None,
    seeds: int | None = None,
) -> pd.DataFrame:
    """Each candidate's hybrid score and its parts, from pooled out-of-fold predictions, best first."""
    names = list(names)
    _check(training, names)
    folds = assign_folds(training) if folds is None else folds
    if len(np.unique(folds[is_inside(training) & training["hit"]])) < 2:
        raise UserError("The hits inside 5 km must be spread over at least two folds.")
    rows = [
        {"model": name, **scores(training, predict_held_out(candidate_fit(name, seeds), training, folds))}
        for name in names
    ]
    return pd.DataFrame(rows).sort_values("hybrid", ascending=False, kind="stable", ignore_index=True)


def make_submission(
    training: pd.DataFrame,
    test: pd.DataFrame,
    model: str | None = None,
    compare: Iterable[str] | None = None,
    folds: np.ndarray | None = None,
    seeds: int | None = None,
) -> Submission:
    """`event_id` and the four chances for each test fire, in order, identical from run to run.

    Without `model`, the quick candidates and any in `compare` are cross-validated, and the best one that
    uses the physical prior is fitted on every training fire. `seeds` caps the fits in each bag of boosters.
    """
    extra = list(compare or ())
    _check(training, [*extra, *([model] if model else [])])
    comparison = None
    if model is None or extra:
        comparison = compare_candidates(training, dict.fromkeys([*QUICK_MODELS, *extra]), folds, seeds)
        model = model or next(name for name in comparison["model"] if CANDIDATES[name].uses_prior)
    predict = candidate_fit(model, seeds)(training)
    curves = np.where(test[["distance_m"]].notna(), predict(test), predict(training).mean(axis=0))
    table = pd.DataFrame(curves, columns=COLUMNS)
    table.insert(0, "event_id", test["event_id"].array)
    return Submission(table, model, comparison)


def _check(training: pd.DataFrame, names: list[str]) -> None:
    if unknown := [name for name in names if name not in CANDIDATES]:
        raise UserError(f"There is no model named {unknown[0]}. Choose from {', '.join(CANDIDATES)}.")
    if not set(names) <= set(QUICK_MODELS):
        require_extra("wids", "A third-placed model")
    if (hits := int(training["hit"][is_inside(training)].sum())) < FEWEST_HITS:
        raise UserError(
            f"The training table has {hits} hits among fires inside 5 km, and fitting needs {FEWEST_HITS}."
        )
