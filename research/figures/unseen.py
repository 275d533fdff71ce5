"""The escalation model's clean test: January to May 2026, which played no part in choosing the recipe.

The fires are those that the feed first showed within six hours in the lower 48, still under 100 acres and
not contained. `us-2025` scores their first reports by the road that `score` takes. The records hold no
station weather and no heat for these months, so the test says nothing of either term.
"""

from collections.abc import Mapping
from pathlib import Path

import pandas as pd

from core.evaluation.intervals import Estimate
from core.ignitions.baselines import biggest_first
from core.ignitions.model import Model, load_model
from core.ignitions.scoring import score_fires
from core.ignitions.training.sampling import first_reports, is_benchmark
from core.sources.history import read_history
from core.study.paired_scores import counts_of, draws_for, figure
from research.figures.escalation import flatten, season_files
from research.figures.fast_fires import HEAT_BENCHMARK_BEGINS
from research.shipped_heat import UNSEEN_MODEL

_METRICS = ["average_precision", "brier_skill", "roc_auc", "observed_to_expected"]


def published_figures(data: Path) -> dict[str, float]:
    fires, found = score_unseen(data, {"model": load_model(UNSEEN_MODEL)})
    biggest = draws_for(fires).metrics(fires["outcome"], biggest_first(fires), ["average_precision"])
    found["biggest_first"] = biggest
    found["model_less_biggest_first"] = {name: found["model"][name] - one for name, one in biggest.items()}
    figures = {name: {metric: figure(one) for metric, one in own.items()} for name, own in found.items()}
    return flatten("unseen", counts_of(fires) | figures)


def score_unseen(
    data: Path, models: Mapping[str, Model]
) -> tuple[pd.DataFrame, dict[str, dict[str, Estimate]]]:
    """The fires that every model scores, with their `outcome`, and each model's metrics on the same draws."""
    fires = first_reports(read_history(season_files(data)))
    on_mainland = fires["latitude"].between(24, 50) & fires["longitude"].between(-125, -66)
    is_early = fires["discovered_at"] < HEAT_BENCHMARK_BEGINS
    fires = fires[is_benchmark(fires) & on_mainland & is_early & ~fires["is_false_alarm"]]
    chances = pd.DataFrame({name: score_fires(fires, one)["probability"] for name, one in models.items()})
    chances, threshold = chances.dropna(), next(iter(models.values())).threshold_acres
    fires = fires.loc[chances.index].assign(outcome=fires["final_acres"] >= threshold)
    draws = draws_for(fires)
    return fires, {name: draws.metrics(fires["outcome"], chances[name], _METRICS) for name in models}
