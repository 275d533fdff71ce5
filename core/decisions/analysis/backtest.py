"""A model's track record on years that it was not fitted on, kept in its folder as counts alone.

Scores are kept in bins that meet at the cost slider's stops. So counts at those stops are exact when an
engine prevents every escalation, as are the budgets by day and by arrival. Other thresholds round to a bin,
and the whole-period budget treats a bin as a tie.
"""

import json
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache
from itertools import product
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd

from ...errors import UserError
from ...evaluation.intervals import Estimate, UnitKind, deal_units
from ...evaluation.metrics import all_metrics
from ...evaluation.reliability import FEWEST_POSITIVES
from ..dispatch.expected_fires import ExpectedFires, fit_expected_fires
from .case_ground import count_ground
from .cost import binned_chances, round_ratios
from .simulation import Arrivals, simulate
from .track_record import (
    BIGGEST,
    MODEL,
    RAW,
    DailyRanks,
    Filters,
    FireRecord,
    TrackRecord,
    arrivals_matching,
    matching,
    timed,
)

FORMAT_VERSION = 1
ENGINES = tuple(range(1, 9))
SAVED_BUSY_HOURS = (4.0, 8.0, 12.0, 24.0)
ARRIVAL_RATIOS = (10.0, 20.0, 50.0, 100.0)

_FOLDER, _INDEX = "backtest", "backtest.json"
_MOST_UNNAMED_UNITS = 100
_FILTERS = ("year", "area", "cause")
_CELL = [*_FILTERS, "block", "unit", "score"]


@dataclass
class Backtest(TrackRecord):
    """The counts in a model's folder. Each table is read when first needed."""

    folder: Path
    index: dict[str, Any]
    filters: Filters = field(default_factory=dict)

    def __post_init__(self) -> None:
        self.models = [MODEL]
        self.baselines = self.index["baselines"]
        self.has_raw = self.index["has_raw"]
        self.unit = self.index["unit"]
        self.calendar = pd.DataFrame(self.index["calendar"])

    def counts(self, ranking: str) -> pd.DataFrame:
        return matching(self._table("counts"), {**self.filters, "ranking": [ranking]})

    def choices(self) -> dict[str, list[Any]]:
        counts = self._table("counts")
        return {name: sorted(counts[name].unique().tolist()) for name in _FILTERS}

    def where(self, filters: Filters) -> Self:
        return replace(self, filters=filters)

    def metric_values(self, model: str) -> dict[str, float]:
        """As measured before binning, which lowers average precision by a part in a hundred or so.

        Those are kept for one or all of each filter. Any other choice is measured on the bins.
        """
        chosen = {name: self.filters.get(name, ()) for name in _FILTERS}
        key = _key(
            {name: values for name, values in chosen.items() if set(values) != set(self.choices()[name])}
        )
        exact = self._table("metrics").set_index("fires_chosen")
        return exact.loc[key].to_dict() if key in exact.index else super().metric_values(model)

    def metrics(self, model: str) -> dict[str, Estimate]:
        binned, exact = super().metrics(model), self.metric_values(model)
        return {
            name: Estimate(np.asarray(exact[name]), e.draws + exact[name] - e.value)
            for name, e in binned.items()
        }

    def daily_ranks(self) -> DailyRanks:
        if self.index["outlook"] is None:
            raise UserError("This model's records have no dates, so there is no budget for each day.")
        filters = self._filters_of_whole_areas()
        return DailyRanks(*(matching(self._table(name), filters) for name in ("ranks", "day_sizes")))

    def arrivals(self, model: str, engines: Sequence[int], busy_hours: float, ratio: float) -> Arrivals:
        if self.index["arrivals_problem"]:
            raise UserError(self.index["arrivals_problem"])
        if (
            busy_hours not in SAVED_BUSY_HOURS
            or ratio not in ARRIVAL_RATIOS
            or not set(engines) <= set(ENGINES)
        ):
            raise UserError("The saved backtest does not hold that simulation. With your own file, any runs.")
        setting = {"engines": engines, "busy_hours": [busy_hours], "ratio": [0, ratio]}
        results = matching(self._table("arrivals"), setting)
        is_old = "escalations" not in self._table("outlook")
        whole = Arrivals(self._table("played"), results, self.index["arrivals_fitted_on"], is_old)
        return arrivals_matching(whole, self._filters_of_whole_areas())

    def expected_fires(self) -> ExpectedFires | None:
        """What the hours ahead usually bring, from every year of the backtest."""
        return self.index["outlook"] and ExpectedFires(self._table("outlook"), **self.index["outlook"])

    def ground(self) -> pd.DataFrame | None:
        """As `count_ground` gives it. None for a model from before that table was kept."""
        return (
            matching(self._table("ground"), self.filters)
            if (self.folder / "ground.parquet").exists()
            else None
        )

    def _filters_of_whole_areas(self) -> Filters:
        if self.filters.get("cause"):
            raise UserError(
                "Fires of every cause compete for an area's engines, so the saved backtest does not split "
                "this budget by cause. Clear the cause, or use your own file."
            )
        return self.filters

    def _table(self, name: str) -> pd.DataFrame:
        path = self.folder / f"{name}.parquet"
        try:
            return _read(path, path.stat().st_mtime_ns)
        except (OSError, ValueError) as error:
            raise UserError(
                f"The backtest file {path} is missing or damaged. Train the model again."
            ) from error


def saved_at(model_folder: Path) -> int:
    """When a folder's backtest was written, to key a cache with; 0 where it has none."""
    path = Path(model_folder) / _FOLDER / _INDEX
    return path.stat().st_mtime_ns if path.exists() else 0


def load_backtest(model_folder: Path) -> Backtest | None:
    """The backtest in a model's folder, or None where it has none."""
    path = Path(model_folder) / _FOLDER / _INDEX
    if not path.exists():
        return None
    try:
        index = json.loads(path.read_text(encoding="utf-8"))
        if index["format_version"] > FORMAT_VERSION:
            raise UserError(f"The backtest in {model_folder} needs a newer release of Second Engine.")
        return Backtest(path.parent, index)
    except (ValueError, KeyError, TypeError) as error:
        raise UserError(f"The backtest file {path} is damaged. Train the model again.") from error


def save_backtest(predictions: pd.DataFrame, model_folder: Path) -> None:
    """Count a predictions table, such as `walk_forward` gives, and write the counts into a model's folder.

    No identifier, time, position or size is kept: only how many fires fell in each cell.
    """
    folder = Path(model_folder) / _FOLDER
    (folder / _INDEX).unlink(missing_ok=True)
    if predictions.empty:
        return
    record = FireRecord.of(predictions)
    if record.unit != UnitKind.BLOCKS:  # a day or a row would single fires out
        dealt = record.every.assign(unit=deal_units(record.every["unit"], _MOST_UNNAMED_UNITS))
        record = FireRecord(dealt, record.unit, record.calendar, {})
    rankings = [MODEL, *record.baselines, *[RAW] * record.has_raw]
    tables = {"counts": pd.concat([_binned_counts(record, ranking) for ranking in rankings])}
    tables["metrics"] = _exact_metrics(record)
    tables["ground"] = count_ground(record.fires)
    index: dict[str, Any] = {
        "format_version": FORMAT_VERSION,
        "baselines": record.baselines,
        "has_raw": record.has_raw,
        "unit": record.unit,
        "calendar": record.calendar.to_dict("list"),
        "outlook": None,
        "arrivals_fitted_on": None,
        "arrivals_problem": None,
    }
    dated = timed(record.fires.assign(score=record.fires["probability"]))
    if len(dated):
        daily, expected_fires = record.daily_ranks(), fit_expected_fires(dated)
        tables |= {"ranks": daily.ranks, "day_sizes": daily.sizes, "outlook": expected_fires.counts}
        index["outlook"] = {
            "month_days": expected_fires.month_days,
            "hour_shares": expected_fires.hour_shares,
        }
    try:
        arrivals = simulate(dated, ENGINES, SAVED_BUSY_HOURS, ARRIVAL_RATIOS)
    except UserError as problem:
        index["arrivals_problem"] = str(problem)
    else:
        tables |= {"played": arrivals.played, "arrivals": arrivals.results}
        index["arrivals_fitted_on"] = arrivals.fitted_on
    folder.mkdir(parents=True, exist_ok=True)
    for name, table in tables.items():
        labels = dict.fromkeys(table.select_dtypes("str"), "category")
        path = folder / f"{name}.parquet"
        table.astype(labels).to_parquet(path, index=False, compression="zstd", compression_level=15)
    (folder / _INDEX).write_text(json.dumps(index) + "\n", encoding="utf-8")


def _binned_counts(record: FireRecord, ranking: str) -> pd.DataFrame:
    counts = record.counts(ranking)
    if ranking == BIGGEST:
        score = np.searchsorted(np.r_[0, round_ratios(-2, 3)], counts["score"], side="right").astype(float)
    else:
        score = binned_chances(counts["score"])
    cells = counts.assign(score=score).groupby(_CELL, observed=True)[["fires", "escalations"]].sum()
    return cells.reset_index().assign(ranking=ranking)


def _exact_metrics(record: FireRecord) -> pd.DataFrame:
    counts = record.counts(MODEL)
    # A value with too few escalations in all has too few in any combination.
    seen = (counts.groupby(name)["escalations"].sum() for name in _FILTERS)
    options = [[[], *([value] for value in each.index[each >= FEWEST_POSITIVES])] for each in seen]
    rows: list[dict[str, Any]] = []
    for values in product(*options):
        filters = dict(zip(_FILTERS, values, strict=True))
        chosen = matching(counts, filters)
        if not rows or chosen["escalations"].sum() >= FEWEST_POSITIVES:
            rows.append({"fires_chosen": _key(filters)} | all_metrics(chosen["escalations"], chosen["score"]))
    return pd.DataFrame(rows)


def _key(filters: Filters) -> str:
    return json.dumps([list(map(str, filters.get(name, ()))) for name in _FILTERS])


@lru_cache(maxsize=32)
def _read(path: Path, changed_at: int) -> pd.DataFrame:
    return pd.read_parquet(path)
