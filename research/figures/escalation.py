"""The figures of skill of the shipped escalation models: as their cards state them, and recomputed.

Each year is scored by a fit on earlier ones, without heat. `years`, `rankings` and `by_region` are for first
reports that came within six hours, in the lower 48, under 100 acres and not contained. Alaska's row counts
all of its first reports, and `by_age` the later states of any fire outside it. `ever_sized` leaves out the
records that never got a size, which elsewhere count as small.

The years through 2025 helped to choose the recipe, and to late August 2025 the day's weather at stations
stands in for a forecast. Both flatter. `unseen` has the test that no choice saw.

Alberta's model is the US recipe with no tuning, and with no terms, since an archive shows each fire once.
Fires with no start time are left out. Two of its three test years were severe, and its chances ran low.
"""

import re
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from core.decisions.analysis.backtest import save_backtest
from core.ignitions.model import US_MODELS, load_model, read_card
from core.ignitions.training.fitting import train_models
from core.ignitions.training.walk_forward import backtest_years, predict, walk_forward
from core.settings import SHIPPED_MODELS
from core.sources.maps.static_layers import read_layers
from core.study.card_skill import scorecard, skill
from core.study.train import load_records
from research.figures import fast_fires
from research.figures.budgets import published_figures as budget_figures
from research.figures.calfire_sizes import compare_sizes

_RULES_JUDGED_BY = "us"  # its backtest plays 2025 and 2026, on which the send rule was not chosen
_CHECKED_FROM = 2024  # the model that scores 2023 had five months to learn from
_ALBERTA_TEST_FROM = 2022


def flatten(name: str, value: Any) -> dict[str, float]:
    """Nested numbers by dotted name. [value, low, high] gives name, name_low and name_high."""
    if isinstance(value, dict):
        parts = (
            flatten(f"{name}.{re.sub(r'[^a-z0-9]+', '_', key.lower())}", one) for key, one in value.items()
        )
        return {key: number for part in parts for key, number in part.items()}
    if isinstance(value, list):
        ends = zip(("", "_low", "_high"), value, strict=True)
        return {name + end: number for end, number in ends if number is not None}
    return {name: value}


def card_figures(*names: str) -> dict[str, float]:
    return {
        k: v for name in names for k, v in flatten(name, read_card(SHIPPED_MODELS / name)["backtest"]).items()
    }


def season_files(data: Path) -> list[Path]:
    return [data / "season-2026" / f"wfigs_{part}.parquet" for part in ("first_reports", "updates")]


def us_files(data: Path) -> list[Path]:
    """What the shipped US models are trained on."""
    return [data / "reports", *season_files(data), data / "weather" / "gsod_daily.parquet"]


def stated_us_figures() -> dict[str, float]:
    return card_figures(*US_MODELS) | budget_figures(SHIPPED_MODELS / _RULES_JUDGED_BY)


def us_figures(data: Path) -> dict[str, float]:
    """Each year is scored by the shipped model of the years before it, or else by a new fit."""
    history, examples = load_records(us_files(data))
    lasts = dict(zip(US_MODELS, reversed(examples.years), strict=False))
    shipped = {last: load_model(SHIPPED_MODELS / name) for name, last in lasts.items()}
    tested = {name: backtest_years(examples, last) for name, last in lasts.items()}
    before = {year: before for own in tested.values() for year, before in own.items()}
    fitted = shipped | train_models(examples, sorted({*before.values()} - {*shipped}))
    models = {year: fitted[before[year]] for year in sorted(before)}
    scored = walk_forward(examples, models)

    figures: dict[str, float] = {}
    for name, years in tested.items():
        own = scored[scored["year"].isin(years)]
        figures |= flatten(name, scorecard(own, history, models))
        if name == _RULES_JUDGED_BY:
            with TemporaryDirectory() as folder:
                save_backtest(own[own["is_benchmark"]], Path(folder))
                figures |= budget_figures(Path(folder))
    stations = read_layers(us_files(data)).stations
    assert stations is not None
    recent = {year: model for year, model in models.items() if year >= _CHECKED_FROM}
    scored = scored[scored["year"].isin(recent)]
    checks = {
        "calibration": fast_fires.calibration(examples, scored, recent),
        "weather": fast_fires.weather(scored, recent, stations),
        "calfire": compare_sizes(data, history, examples, {y: m for y, m in models.items() if y < 2026}),
    }
    return figures | flatten("checks", checks)


def alberta_figures(data: Path) -> dict[str, float]:
    """The card's backtest; and, as `alberta.test`, one model of the years before 2022 on all later ones."""
    history, examples = load_records(data / "records" / "alberta_2006_2024.parquet")
    years = backtest_years(examples, examples.years[-1])
    fitted = train_models(examples, years.values())
    models = {year: fitted[before] for year, before in years.items()}
    test = predict(models[_ALBERTA_TEST_FROM], examples.rows[examples.rows["year"] >= _ALBERTA_TEST_FROM])
    return flatten(
        "alberta", scorecard(walk_forward(examples, models), history, models) | {"test": skill(test)}
    )
