"""Scores for past fires, each from a model fitted on earlier years alone.

A model takes all of those years. Keeping only the seasons most like the one scored loses more escalations to
learn from than the likeness repays.
"""

from collections.abc import Mapping
from itertools import pairwise

import numpy as np
import pandas as pd
from scipy.special import expit

from ..baselines import climatology
from ..model import Model
from .examples import FEWEST_ESCALATIONS, Examples
from .sampling import is_benchmark

MOST_YEARS = 3
_BATCH_ROWS = 50_000


def backtest_years(examples: Examples, last: int) -> dict[int, int]:
    """The newest years to `last` that have enough escalations before them, each with the year before it."""
    first = examples.rows.loc[examples.rows["is_first"], ["outcome", "year"]]
    so_far = first["outcome"].groupby(first["year"]).sum().cumsum()
    pairs = [(year, before) for before, year in pairwise(examples.years) if year <= last]
    return dict([pair for pair in pairs if so_far[pair[1]] >= FEWEST_ESCALATIONS][-MOST_YEARS:])


def predict(model: Model, rows: pd.DataFrame) -> pd.DataFrame:
    """`rows`, which have `age_hours`, with `probability` and `raw_probability`, as the board would give."""
    batches = [rows.iloc[start : start + _BATCH_ROWS] for start in range(0, len(rows), _BATCH_ROWS)]
    log_odds = np.concatenate([[], *(model.log_odds(model.table(batch)) for batch in batches)])
    return rows.assign(probability=model.chances(rows, log_odds)[0], raw_probability=expit(log_odds))


def walk_forward(examples: Examples, models: Mapping[int, Model]) -> pd.DataFrame:
    """Every sampled state of each year in `models`, scored by that year's model of earlier years.

    Adds `probability`, `raw_probability`, `climatology`, and `is_benchmark`: a first report that came
    within six hours, from outside Alaska and on the mainland (where the records are national).
    """
    rows = examples.rows
    is_counted = rows["is_first"] & is_benchmark(rows)
    on_mainland = rows["latitude"].between(24, 50) & rows["longitude"].between(-125, -66)
    if on_mainland.mean() > 0.5:
        is_counted &= on_mainland
    rows = rows.assign(is_benchmark=is_counted)
    years = []
    for year, model in models.items():
        own = rows[rows["year"] == year]
        earlier = rows.loc[
            (rows["year"] < year) & rows["is_first"], ["latitude", "longitude", "discovered_at", "outcome"]
        ]
        years.append(predict(model, own).assign(climatology=climatology(earlier, own)))
    return pd.concat(years or [rows.iloc[:0].assign(probability=0.0)], ignore_index=True)
