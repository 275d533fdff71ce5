"""The check behind the board's drift line."""

from collections.abc import Iterator
from pathlib import Path

import pandas as pd
from scipy.stats import ks_2samp

from core.ignitions.drift import comparable_fires, measure_drift
from core.ignitions.model import load_model
from core.ignitions.scoring import score_fires
from core.ignitions.training.sampling import first_reports
from core.sources.history import read_history

from .harness import SHARED, Timing, sized, time_call

COMPARED = ["acres", "percent_contained", "age_hours", "probability"]


def plain_drift(fires: pd.DataFrame, training: pd.DataFrame) -> list[float]:
    months = fires["discovered_at"].dt.month
    like = training[training["state"].isin(fires["state"]) & training["discovered_at"].dt.month.isin(months)]
    gaps = [ks_2samp(fires[name].fillna(-1), like[name].fillna(-1)).statistic for name in COMPARED]
    for name in ("cause", "owner"):
        now, before = (side[name].value_counts(normalize=True, dropna=False) for side in (fires, like))
        gaps.append(now.sub(before, fill_value=0).abs().max())
    return gaps


def one_size(fires: pd.DataFrame, training: pd.DataFrame) -> Timing:
    reference = load_model().reference
    return Timing(
        "Drift check",
        "import",
        f"{len(fires):,} new fires",
        time_call(lambda: measure_drift(fires, reference), repeats=9),
        "pandas and ks_2samp against every training row, held in memory",
        time_call(lambda: plain_drift(fires, training), repeats=9),
    )


def timings(scratch: Path) -> Iterator[Timing]:
    if not SHARED.is_dir():
        return
    reports = first_reports(read_history(SHARED / "reports"))
    scored = comparable_fires(score_fires(reports[reports["discovered_at"] < "2025"], load_model()))
    summer = scored[scored["discovered_at"] >= "2024-08-10"].sort_values("discovered_at")
    for fires in sized(10, 100, 1_000):
        yield one_size(summer[:fires], scored)
