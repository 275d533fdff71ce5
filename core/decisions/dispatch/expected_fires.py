"""What the hours ahead usually bring: how many fires, and how likely to escalate."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from ...evaluation.tally import Floats, running_sum, share
from ..analysis.cost import binned_chances
from .assignment import send_thresholds

RECENT_HOURS = 48
_MOST_PER_FIRE = 0.2  # one runaway fire does not make a busy spell
_USUAL_WEIGHT = 0.1  # in summed chance: how firmly a quiet season's usual pace is held to
_FASTEST_PACE = 20.0
_PRIOR_ESCALATIONS = 20  # an area with fewer on record is judged mostly by the whole record


@dataclass(frozen=True)
class Ground:
    """One desk's ground: fires a day by month (rows) and chance (columns), and each local hour's share."""

    chances: Floats
    per_day: Floats
    hour_shares: Floats
    came_true: float  # escalations seen here for each one expected, and at most 1

    def pace(self, month: ArrayLike, recent: ArrayLike) -> Floats:
        """How many times busier than usual the last `RECENT_HOURS` were, given their summed `activity`."""
        usual = (self.per_day @ activity(self.chances))[np.asarray(month) - 1] * RECENT_HOURS / 24
        return np.minimum((np.asarray(recent) + _USUAL_WEIGHT) / (usual + _USUAL_WEIGHT), _FASTEST_PACE)

    def expected(self, month: ArrayLike, hour: ArrayLike, hours_ahead: float) -> Floats:
        """The usual number of fires in the `hours_ahead` after a local hour, such as 13.5."""
        start = np.asarray(hour, dtype=float)
        days = self._days_until(start + hours_ahead) - self._days_until(start)
        return self.per_day.sum(1)[np.asarray(month) - 1] * days

    def bars(self, month: int, expected: ArrayLike, engines: int, floor: float) -> Floats:
        """The least chance worth sending to, for each expected number of fires and 1 to `engines` free."""
        chances = self.chances * self.came_true
        bars = send_thresholds(chances, self.per_day[month - 1], expected, engines, floor)
        return np.minimum(bars / self.came_true, 1)

    def bars_at(
        self, local: pd.Series, recent: Floats, engines: int, busy_hours: float, floor: float
    ) -> Floats:
        """`bars` at each of many `local` times, with the summed `activity` that was `recent` then."""
        month, hour = local.dt.month.to_numpy(), (local.dt.hour + local.dt.minute / 60).to_numpy()
        expected = self.expected(month, hour, busy_hours) * self.pace(month, recent)
        bars = np.empty((len(local), engines))
        for each in np.unique(month):
            bars[month == each] = self.bars(each, expected[month == each], engines, floor)
        return bars

    def _days_until(self, hour: Floats) -> Floats:
        return hour // 24 + np.interp(hour % 24, np.arange(25), running_sum(self.hour_shares))


@dataclass(frozen=True)
class ExpectedFires:
    """Past `fires` and `escalations` by `area`, `block`, `month` and `score`, with each month's days."""

    counts: pd.DataFrame
    month_days: list[int]
    hour_shares: list[float]

    def ground(self, inside: ArrayLike) -> Ground:
        """The ground that holds a share, from 0 to 1, of each row of `counts`."""
        shares = np.asarray(inside, dtype=float)
        month, score, counted = (
            self.counts[name].to_numpy()[shares > 0] for name in ("month", "score", "fires")
        )
        chances, level = np.unique(score, return_inverse=True)
        fires = np.zeros((12, len(chances)))
        np.add.at(fires, (month - 1, level), counted * shares[shares > 0])
        days = np.array(self.month_days, dtype=float)[:, None]
        seasonal = share(_with_neighbours(fires), _with_neighbours(days))
        per_day = np.where(np.isnan(seasonal), fires.sum(0) / days.sum(), seasonal)
        return Ground(chances, per_day, np.array(self.hour_shares), self._came_true(shares))

    def _came_true(self, shares: Floats) -> float:
        """Chances that ran low are left as they are, so that no threshold is under the cost ratio's."""
        expected = self.counts["fires"].to_numpy() * self.counts["score"].to_numpy()
        seen = np.asarray(self.counts.get("escalations", expected))  # the first release saved none
        everywhere = (seen.sum() + _PRIOR_ESCALATIONS) / (expected.sum() + _PRIOR_ESCALATIONS)
        here = (seen @ shares + _PRIOR_ESCALATIONS * everywhere) / (expected @ shares + _PRIOR_ESCALATIONS)
        return min(float(here), 1.0)


def fit_expected_fires(fires: pd.DataFrame) -> ExpectedFires:
    """From fires with `area`, `block`, `score`, `outcome` and `arrived_local`."""
    local = fires["arrived_local"]
    cells = fires[["area", "block"]].assign(
        month=local.dt.month, score=binned_chances(fires["score"], every=5)
    )
    outcomes = cells.assign(outcome=fires["outcome"]).groupby(list(cells), observed=True)["outcome"]
    counts = outcomes.agg(fires="size", escalations="sum").reset_index()
    month_days = calendar_days(local).groupby("month")["days"].sum()
    by_hour: np.ndarray = np.ones(24)
    if has_time_of_day(local):
        by_hour = np.bincount(local.dt.hour, fires["score"], 24) + 0.05
    return ExpectedFires(
        counts, month_days.reindex(range(1, 13), fill_value=0).tolist(), (by_hour / by_hour.sum()).tolist()
    )


def activity(chances: ArrayLike) -> Floats:
    """What each fire adds to the pace of a spell."""
    return np.minimum(np.asarray(chances, dtype=float), _MOST_PER_FIRE)


def calendar_days(times: pd.Series) -> pd.DataFrame:
    """`days` from the first time to the last, by `year` and `month`. A year with no fire is not on record."""
    known = times.dropna()
    dates = pd.date_range(known.min().date(), known.max().date()) if len(known) else pd.DatetimeIndex([])
    days = pd.DataFrame({"year": dates.year, "month": dates.month})
    days = days[days["year"].isin(known.dt.year.unique())]
    return days.groupby(["year", "month"]).size().rename("days").reset_index()


def has_time_of_day(local: pd.Series) -> bool:
    """False where most times are one stand-in, such as noon, for a date alone."""
    return bool(np.bincount(local.dt.hour * 60 + local.dt.minute).max() <= len(local) / 2)


def _with_neighbours(by_month: Floats) -> Floats:
    # One past July says little about the next, so June and August count half as much again.
    return by_month + (np.roll(by_month, 1, axis=0) + np.roll(by_month, -1, axis=0)) / 2
