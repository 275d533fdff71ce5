"""Predictions beside outcomes, in the one shape from which every curve is drawn.

A predictions table is what `read_predictions` returns. Only `outcome` and a probability are needed.
"""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from ...errors import UserError
from ...evaluation.intervals import (
    MOST_UNITS,
    Bootstrap,
    Codes,
    Estimate,
    Resampled,
    block_bootstrap,
    choose_units,
    deal_units,
    degree_blocks,
)
from ...evaluation.metrics import METRICS, measure
from ...evaluation.tally import Tally, tally
from ...places.clock import time_zones, to_local
from ...sources.predictions import FILTER_PREFIX
from ...sources.schema import TIME
from ..dispatch.expected_fires import calendar_days
from .budget import area_days, places_in_group
from .simulation import Arrivals, simulate

MODEL, RAW = "Model", "Raw"
CLIMATOLOGY, BIGGEST, RANDOM, CEILING = "Climatology", "Biggest first", "Random choice", "Ceiling"
UNKNOWN = "Unknown"
NO_YEAR = 0

Filters = Mapping[str, Sequence[Any]]


@dataclass(frozen=True)
class DailyRanks:
    """How escalations ranked within their area and day.

    `ranks` counts `escalations` by `ranking`, `year`, `area`, `unit`, fires `ahead` and fires `tied`.
    `sizes` counts `days` by `year`, `area` and the number of `fires` that day.
    """

    ranks: pd.DataFrame
    sizes: pd.DataFrame


class TrackRecord(ABC):
    """A model's saved counts, or an analyst's own rows."""

    models: list[str]  # rankings that are probabilities
    baselines: list[str]
    has_raw: bool
    unit: str  # what the intervals resample
    calendar: pd.DataFrame
    filters: Filters

    @abstractmethod
    def counts(self, ranking: str) -> pd.DataFrame:
        """`fires` and `escalations` by `year`, `area`, `cause`, `block`, `unit` and `score`."""

    @abstractmethod
    def choices(self) -> dict[str, list[Any]]:
        """The values of each column that can be filtered."""

    @abstractmethod
    def where(self, filters: Filters) -> Self:
        """The fires whose columns have the given values. No values means all."""

    @abstractmethod
    def daily_ranks(self) -> DailyRanks: ...

    @abstractmethod
    def arrivals(self, model: str, engines: Sequence[int], busy_hours: float, ratio: float) -> Arrivals: ...

    @property
    def days(self) -> int:
        """Calendar days on record; 0 with no dates."""
        dated = {name: values for name, values in self.filters.items() if name in self.calendar}
        return int(matching(self.calendar, dated)["days"].sum())

    @cached_property
    def totals(self) -> tuple[int, int]:
        """Fires and escalations."""
        counts = self.counts(self.models[0])
        return int(counts["fires"].sum()), int(counts["escalations"].sum())

    @property
    def has_intervals(self) -> bool:
        return len(self._draws[1].weights) > 0

    def bootstrap(self, table: pd.DataFrame) -> Bootstrap:
        """The record's one set of draws, for the rows of any of its tables, so that all are paired."""
        place, draws = self._draws
        return draws.rows(place[table["unit"].to_numpy()])

    def tally(self, ranking: str) -> Tally:
        counts = self.counts(ranking)
        return tally(counts["escalations"], counts["score"], counts["fires"])

    def metric_values(self, model: str) -> dict[str, float]:
        return measure(self.tally(model))

    def metrics(self, model: str) -> dict[str, Estimate]:
        resampled = self.resample(model)
        return {name: resampled.estimate(metric) for name, metric in METRICS.items()}

    def resample(self, ranking: str, cuts: ArrayLike = ()) -> Resampled:
        """One ranking's tally, with its draws."""
        counts = self.counts(ranking)
        return self.bootstrap(counts).resample(counts["escalations"], counts["score"], counts["fires"], cuts)

    @cached_property
    def _draws(self) -> tuple[Codes, Bootstrap]:
        is_present = np.bincount(self.counts(self.models[0])["unit"]) > 0
        return np.cumsum(is_present) - 1, block_bootstrap(np.flatnonzero(is_present))


class FireRecord(TrackRecord):
    """One row for each fire, which allows any filter and any simulation. Make one with `FireRecord.of`."""

    def __init__(self, every: pd.DataFrame, unit: str, calendar: pd.DataFrame, filters: Filters) -> None:
        self.every, self.unit, self.calendar, self.filters = every, unit, calendar, filters
        self.fires = matching(every, filters)
        # A user's model may share a name with one of our rankings, and must not be taken for it.
        ours = (RAW, CLIMATOLOGY, BIGGEST, RANDOM, CEILING)
        self.columns = {
            f"{name} (yours)" if name in ours else name: column
            for name, column in model_columns(every).items()
        }
        self.models = list(self.columns)
        others = {CLIMATOLOGY: "climatology", BIGGEST: "acres", RAW: "raw_probability"}
        self.columns |= {name: column for name, column in others.items() if _is_known(every, column)}
        self.baselines = [name for name in (CLIMATOLOGY, BIGGEST) if name in self.columns]
        self.has_raw = RAW in self.columns

    @classmethod
    def of(cls, predictions: pd.DataFrame) -> Self:
        table = predictions.reset_index(drop=True)
        units, unit = resampling_units(table)
        clock = _clock(table)
        local = clock["discovered_local"]
        labelled = ["area", "cause", *(name for name in table if name.startswith(FILTER_PREFIX))]
        every = table.assign(
            **clock,
            **{name: _labels(table, name) for name in labelled},
            outcome=table["outcome"].astype(int),
            year=table.get("year", local.dt.year).fillna(NO_YEAR).astype(int),
            month=local.dt.month.fillna(0).astype(int),
            block=_blocks(table),
            unit=deal_units(units, MOST_UNITS),
        )
        return cls(every, unit, matching(calendar_days(local), {"year": every["year"].unique().tolist()}), {})

    def counts(self, ranking: str) -> pd.DataFrame:
        cells = self.fires[["year", "area", "cause", "block", "unit"]]
        return cells.assign(
            score=self._score(self.fires, ranking), fires=1, escalations=self.fires["outcome"]
        )

    def choices(self) -> dict[str, list[Any]]:
        names = [
            "year",
            "area",
            "cause",
            "month",
            *(name for name in self.every if name.startswith(FILTER_PREFIX)),
        ]
        return {name: sorted(self.every[name].dropna().unique().tolist()) for name in names}

    def where(self, filters: Filters) -> Self:
        return type(self)(self.every, self.unit, self.calendar, filters)

    def daily_ranks(self) -> DailyRanks:
        fires = timed(self.fires)
        if fires.empty:
            raise UserError("A budget for each day needs a discovered_at column with each fire's date.")
        day = area_days(fires["area"], fires["discovered_local"])
        escalated = fires["outcome"].to_numpy() > 0
        scores = {name: self._score(fires, name) for name in (*self.models, *self.baselines)}
        ranks = []
        for name, score in (scores | {RANDOM: np.zeros(len(fires)), CEILING: escalated}).items():
            ahead, tied = places_in_group(score, day)
            cells = fires.loc[escalated, ["year", "area", "unit"]]
            ranks.append(cells.assign(ranking=name, ahead=ahead[escalated], tied=tied[escalated]))
        days = fires.groupby(day).agg(year=("year", "min"), area=("area", "first"), fires=("year", "size"))
        return DailyRanks(_count_rows(pd.concat(ranks), "escalations"), _count_rows(days, "days"))

    def arrivals(self, model: str, engines: Sequence[int], busy_hours: float, ratio: float) -> Arrivals:
        # The rules are fitted on every area's earlier years, so years and areas are chosen afterwards.
        after = {name: values for name, values in self.filters.items() if name in ("year", "area")}
        fires = matching(
            self.every, {name: self.filters[name] for name in self.filters.keys() - after.keys()}
        )
        fires = timed(fires.assign(score=self._score(fires, model)))
        return arrivals_matching(simulate(fires, engines, [busy_hours], [ratio]), after)

    def _score(self, fires: pd.DataFrame, ranking: str) -> np.ndarray:
        """A fire that a baseline knows nothing of ranks last."""
        return fires[self.columns[ranking]].to_numpy(dtype=float, na_value=-1.0)


def model_columns(predictions: pd.DataFrame) -> dict[str, str]:
    """Each model's name and column, `probability` first."""
    named = {
        name.removeprefix("probability_"): name for name in predictions if name.startswith("probability_")
    }
    if "probability" not in predictions:
        return named
    return {MODEL: "probability"} | {
        f"{name} (yours)" if name == MODEL else name: one for name, one in named.items()
    }


def resampling_units(predictions: pd.DataFrame) -> tuple[Codes, str]:
    """What each row is resampled with, and its name: 1° blocks, days or rows."""

    def row_keys() -> Codes:
        """Rows dealt into hands, from an order that their values alone decide."""
        columns = ["outcome", *model_columns(predictions).values()]
        hashes = pd.util.hash_pandas_object(predictions[columns].astype(float), index=False).to_numpy()
        keys = np.empty(len(hashes), dtype=np.intp)
        keys[np.argsort(hashes)] = np.random.default_rng(0).permutation(len(hashes)) % MOST_UNITS
        return keys

    days = _discovered(predictions).dt.tz_convert(None).to_numpy().astype("datetime64[D]") - np.datetime64(
        "1800-01-01"
    )
    return choose_units(_blocks(predictions), days.astype(np.intp), row_keys)


def _clock(table: pd.DataFrame) -> dict[str, pd.Series]:
    """When each fire was discovered and when it `arrived` on the desk, in UTC and local time.

    With no position, local time is the clock that the times were written in.
    """
    discovered = _discovered(table)
    arrived = table["as_of"].fillna(discovered) if _is_known(table, "as_of") else discovered
    times = {"discovered_at": discovered, "arrived": arrived}
    if not all(_is_known(table, name) for name in ("discovered_at", "latitude", "longitude")):
        return times | {
            "discovered_local": discovered.dt.tz_convert(None),
            "arrived_local": arrived.dt.tz_convert(None),
        }
    # One look-up for each tenth of a degree, as there may be millions of fires.
    positions = (table["latitude"].round(1) + 1j * table["longitude"].round(1)).to_numpy()
    spot, spots = pd.factorize(positions, use_na_sentinel=False)
    zones = time_zones(spots.real, spots.imag)[spot]
    local = to_local(discovered, zones)
    return times | {
        "discovered_local": local,
        "arrived_local": local if arrived is discovered else to_local(arrived, zones),
    }


def timed(fires: pd.DataFrame) -> pd.DataFrame:
    """Those of a `FireRecord`'s fires that have a time."""
    return fires[fires["discovered_at"].notna()]


def matching(table: pd.DataFrame, filters: Filters) -> pd.DataFrame:
    for name, values in filters.items():
        if len(values):
            table = table[table[name].isin(values)]
    return table


def arrivals_matching(arrivals: Arrivals, filters: Filters) -> Arrivals:
    played = matching(arrivals.played, filters)
    if played.empty:
        years = ", ".join(map(str, sorted(arrivals.played["year"].unique())))
        raise UserError(f"The rules are fitted on {arrivals.fitted_on}, so only fires of {years} are played.")
    return replace(arrivals, played=played, results=matching(arrivals.results, filters))


def _count_rows(table: pd.DataFrame, name: str) -> pd.DataFrame:
    return table.groupby(list(table), observed=True).size().rename(name).reset_index()


def _is_known(table: pd.DataFrame, column: str) -> bool:
    return column in table and bool(table[column].notna().any())


def _discovered(table: pd.DataFrame) -> pd.Series:
    known = _is_known(table, "discovered_at")
    return table["discovered_at"] if known else pd.Series(pd.NaT, index=table.index, dtype=TIME)


def _blocks(table: pd.DataFrame) -> Codes:
    positions = table.reindex(columns=["latitude", "longitude"])
    return degree_blocks(positions["latitude"], positions["longitude"])


def _labels(table: pd.DataFrame, column: str) -> pd.Series:
    if column not in table:
        return pd.Series(pd.Categorical.from_codes(np.zeros(len(table), np.int8), [UNKNOWN]), table.index)
    return table[column].astype("str").fillna(UNKNOWN).astype("category")
