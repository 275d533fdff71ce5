"""Whether chances hold for sizable, growing and city fires, and on dry, windy days.

`calibration` pools January 2024 to May 2026. Two of those years were milder than the years before them, so
most groups run high. A fire that has just grown runs highest, most of all a small one on its first day: such
a rise is often the final size taking a placeholder's place. The model does not use that, because a larger
size from the scene must never lower a chance. Late rises meant far more in 2023 than since, so the fit that
scores 2024 overshoots them.

`weather` is of 2024 and 2025, which helped to choose the term's form. A dry, windy day had a gust of 18 m/s
(40 mph) within 75 km, and least humidity of 25% or less.
"""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from scipy.spatial import KDTree

from core.ignitions.calls import is_numbered_call
from core.ignitions.model import Model
from core.ignitions.terms.growth import hours_since_growth
from core.ignitions.training.examples import Examples
from core.ignitions.training.walk_forward import predict, walk_forward
from core.places.sphere import to_points_km
from core.places.towns import people_nearby
from core.study.paired_scores import PairedScorer, draws_for, figure
from core.units import KMH_PER_METRE_PER_SECOND

HEAT_BENCHMARK_BEGINS = pd.Timestamp("2026-06-01", tz="UTC")
_SIZES = {"under 1": 1, "1 to 10": 10, "10 to 20": 20, "20 to 50": 50, "50 to 100": 100}
_CITY_PEOPLE = 50_000  # within 10 km
_JUST_HOURS = 3
_GUST_KMH, _GUST_REACH_KM, _DRY_PERCENT = 18 * KMH_PER_METRE_PER_SECOND, 75, 25


def seen_and_expected(rows: pd.DataFrame) -> dict[str, Any]:
    """A fire may give several rows, and is counted once among those that `escalated`."""
    draws = draws_for(rows)
    return {
        "rows": len(rows),
        "escalated": rows["fire_id"][rows["outcome"]].nunique(),
        "chance": rows["probability"].mean(),
        "share": rows["outcome"].mean(),
        "ratio": figure(draws.total(rows["outcome"]) / draws.total(rows["probability"])),
    }


def calibration(examples: Examples, scored: pd.DataFrame, models: Mapping[int, Model]) -> dict[str, Any]:
    """By size and place at the first report, and by growth at each rise. `scored` is from `walk_forward`."""
    assert examples.telling
    states = pd.concat([scored, walk_forward(examples.telling, models)], ignore_index=True)
    states = states[states["region"].isna() & (states["discovered_at"] < HEAT_BENCHMARK_BEGINS)]
    first = states[states["is_benchmark"]]
    is_call, acres = is_numbered_call(first), first["acres"].where(first["acres"] > 0)
    in_city = people_nearby(first["latitude"].to_numpy(), first["longitude"].to_numpy()) > _CITY_PEOPLE
    groups = {
        "numbered": first[is_call],
        "no size": first[acres.isna() & ~is_call],
        **dict(iter(first.groupby(pd.cut(acres, [0, *_SIZES.values()], right=False, labels=[*_SIZES])))),
        "city small": first[in_city & ~(acres >= 10)],
        "city sizable": first[in_city & (acres >= 10)],
        "wild small": first[~in_city & ~(acres >= 10)],
        "wild sizable": first[~in_city & (acres >= 10)],
    }
    sized = states[~states["is_first"] & (states["acres"] >= 10)]
    grew = states[(hours_since_growth(states) <= _JUST_HOURS) & (states["acres"] >= 1)]
    is_old, is_large = grew["age_hours"] > 24, grew["acres"] >= 50
    groups |= {
        "not grown": sized[~(hours_since_growth(sized) <= 12)],
        "grown young small": grew[~is_old & (grew["acres"] < 10)],
        "grown young sizable": grew[~is_old & (grew["acres"] >= 10)],
        "grown old": grew[is_old],
        "doubled old": grew[is_old & is_large & (grew["acres"] >= 2 * grew["previous_acres"])],
    }
    return {name: seen_and_expected(rows) for name, rows in groups.items()}


def weather(scored: pd.DataFrame, models: Mapping[int, Model], stations: pd.DataFrame) -> dict[str, Any]:
    """First reports that have station weather, with the weather term and without it."""
    first = scored[scored["is_benchmark"] & scored["mean_wind_kmh"].notna()].reset_index(drop=True)
    without = pd.concat(
        predict(replace(models[year], terms=[t for t in models[year].terms if not t.is_weather]), own)
        for year, own in first.groupby(first["year"].astype(int))
    ).sort_index()
    is_bad = _had_gust(first, stations) & (first["min_humidity_percent"] <= _DRY_PERCENT)
    figures: dict[str, Any] = {}
    for name, own in {"dry windy": is_bad, "other": ~is_bad}.items():
        scorer = PairedScorer(first[own])
        after, before = (
            scorer.draws.metrics(
                scorer.outcome, rows["probability"][own], ["average_precision", "brier_skill"]
            )
            for rows in (first, without)
        )
        figures[name] = {
            "with": seen_and_expected(first[own]),
            "without": seen_and_expected(without[own]),
            "gain": {metric: figure(after[metric] - before[metric]) for metric in after},
        }
    return figures


def _had_gust(fires: pd.DataFrame, stations: pd.DataFrame) -> pd.Series:
    """Whether any station in reach had a strong one that day."""
    gusty = stations[stations["max_gust_kmh"] >= _GUST_KMH - 0.01].dropna(subset=["latitude", "longitude"])
    days_apart = 1e-6  # km for each microsecond, which puts another day out of reach

    def points(table: pd.DataFrame, day: pd.Series) -> np.ndarray:
        return np.c_[to_points_km(table["latitude"], table["longitude"]), day.astype("int64") * days_apart]

    km, _ = KDTree(points(gusty, gusty["day"])).query(points(fires, fires["as_of"].dt.floor("D")))
    return pd.Series(km <= _GUST_REACH_KM, fires.index)
