"""Play a record as its fires arrived: each area has some engines, and a sent engine is busy for some hours.

A fire is sent an engine when it arrives, or never. Rules are fitted on fires before those that they play.

Those are the earlier years, or the first half of a single year. The fixed threshold is the chance, and
biggest first the size, that paid best there for that fleet. Intervals hold the dispatches fixed, and draw
only the ground.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import StrEnum
from itertools import product

import numpy as np
import pandas as pd

from ...errors import UserError
from ...evaluation.intervals import Codes
from ...evaluation.tally import Floats, running_sum
from ..dispatch.expected_fires import (
    RECENT_HOURS,
    ExpectedFires,
    activity,
    fit_expected_fires,
    has_time_of_day,
)
from .cost import benefit, threshold

MOST_ENGINES = 500  # for one area

_THRESHOLDS = np.array([1, 2, 3, 4, 5, 6, 8, 10, 12.5, 15, 20, 25, 30, 40, 50, 65, 80]) / 100
_SIZES_ACRES = (0.1, 0.25, 0.5, 1, 2, 3, 5, 10, 15, 20, 30, 50)
_FEWEST_TO_FIT = 30
HOURS_BETWEEN_AREAS = 2e6  # areas are laid end to end on one time line, too far apart to share an engine
_CELL = ["year", "area", "unit"]


class Rule(StrEnum):
    """Saved backtests and `evaluate` hold these values, so they never change."""

    FIRST_COME = "First come, first served"
    FIXED = "Fixed threshold"
    BIGGEST = "Biggest first"
    WAIT = "Reinforce or wait"
    FORESIGHT = "Perfect foresight"


@dataclass(frozen=True)
class Arrivals:
    """Counts by `year`, `area` and resampling `unit`.

    `played` has `fires` and `escalations`. `results` has `sent` and `met` for each `rule`, `engines`,
    `busy_hours` and cost `ratio` (0 for a rule that takes none), and the `threshold` that a simple rule
    was given: a chance, or for biggest first, acres.
    """

    played: pd.DataFrame
    results: pd.DataFrame
    fitted_on: str
    is_of_old_rule: bool = False  # saved when reinforce or wait set its thresholds another way


def play(hours: Floats, needs: Codes, engines: int, busy_hours: float, fire: Codes | None = None) -> Codes:
    """The rows that get an engine, of those seen at ascending `hours`. Each `needs` that many free.

    Where rows are repeated looks, `fire` says whose each is, and no fire gets a second engine.
    """
    candidates = np.flatnonzero(needs <= engines)
    # The engine that must be back is this many dispatches ago, as a negative index.
    backs = (needs[candidates] - engines - 1).tolist()
    fires = (candidates if fire is None else fire[candidates]).tolist()
    returns, sent = [-np.inf] * engines, {}
    for row, key, hour, back in zip(
        candidates.tolist(), fires, hours[candidates].tolist(), backs, strict=True
    ):
        if returns[back] <= hour + 1e-5 and key not in sent:  # hours are rounded floats
            returns.append(hour + busy_hours)
            sent[key] = row
    return np.array(list(sent.values()), dtype=np.intp)


def simulate(
    fires: pd.DataFrame, engines: Sequence[int], busy_hours: Sequence[float], ratios: Sequence[float]
) -> Arrivals:
    """Every rule, for every combination, on a `FireRecord`'s timed fires with a `score`."""
    if len(fires) < 2 * _FEWEST_TO_FIT:
        raise UserError(f"Playing fires as they arrive needs {2 * _FEWEST_TO_FIT} or more, each with a time.")
    if not has_time_of_day(fires["arrived_local"]):
        raise UserError("Playing fires as they arrive needs their time of day, and these have only a date.")
    fires = _lined_up(fires)
    periods, fitted_on = _periods(fires)
    is_played = np.any([now for _, now in periods], axis=0)
    cells = fires.groupby(_CELL, observed=True)
    cell, keys = cells.ngroup().to_numpy(), cells.size().index.to_frame(index=False)
    outcome = fires["outcome"].to_numpy()

    def count(rows: Codes) -> Codes:
        """The cells that hold these fires, and the fires and escalations in each."""
        sums = [np.bincount(cell[rows], values, len(keys)).astype(int) for values in (None, outcome[rows])]
        return np.array([np.arange(len(keys)), *sums])[:, sums[0] > 0]

    plays = _plays(fires, periods, engines, busy_hours, ratios)
    settings, counts = zip(*((setting, count(sent[now[sent]])) for setting, sent, now in plays), strict=True)
    own, sent, met = np.hstack(counts)
    of_play = np.repeat(np.arange(len(counts)), [each.shape[1] for each in counts])
    parts = keys.iloc[own].assign(sent=sent, met=met), pd.DataFrame(list(settings)).iloc[of_play]
    results = pd.concat([part.reset_index(drop=True) for part in parts], axis=1)
    own, seen, escalations = count(np.flatnonzero(is_played))
    return Arrivals(keys.iloc[own].assign(fires=seen, escalations=escalations), results, fitted_on)


Period = tuple[np.ndarray, np.ndarray]  # which fires fit the rules, and which are then played


def _lined_up(fires: pd.DataFrame) -> pd.DataFrame:
    """By area and time. Of fires that arrive together, a rule with scores looks at the best first."""
    elapsed = (fires["arrived"] - fires["arrived"].min()).dt.total_seconds() / 3600
    fires = fires.assign(
        hours=elapsed + fires["area"].cat.codes * HOURS_BETWEEN_AREAS,
        # Breaks the last ties by chance, yet the same way whatever the order of rows.
        lot=pd.util.hash_pandas_object(fires[["discovered_at", "block", "score", "outcome"]], index=False),
    )
    return fires.iloc[np.lexsort((fires["lot"], -fires["score"], fires["hours"]))].reset_index(drop=True)


def _periods(fires: pd.DataFrame) -> tuple[list[Period], str]:
    year = fires["year"].to_numpy()
    periods = [(year < each, year == each) for each in np.unique(year)]
    periods = [(past, now) for past, now in periods if past.sum() >= max(_FEWEST_TO_FIT, now.sum() / 5)]
    if periods:
        return periods, "earlier years"
    past = (fires["arrived"] < fires["arrived"].median()).to_numpy()
    return [(past, ~past)], "the first half of the record"


def _plays(
    fires: pd.DataFrame,
    periods: list[Period],
    engines: Sequence[int],
    busy_hours: Sequence[float],
    ratios: Sequence[float],
) -> Iterator[tuple[dict[str, object], Codes, np.ndarray]]:
    """Each setting, the fires that it sends to, and the fires for which that counts."""
    hours, score, outcome = (fires[name].to_numpy() for name in ("hours", "score", "outcome"))
    by_report = np.lexsort((fires["lot"], fires["discovered_at"].astype("int64"), hours))
    is_played = np.any([now for _, now in periods], axis=0)
    never = max(engines) + 1
    bars = np.union1d(_THRESHOLDS, threshold(ratios))
    expectations = [fit_expected_fires(fires[past]) for past, _ in periods]
    acres = fires.reindex(columns=["acres"])["acres"].to_numpy(float, na_value=np.nan)
    by_size = np.lexsort((fires["lot"], -acres, hours))
    sizes = _SIZES_ACRES if (acres > 0).any() else ()
    for busy in busy_hours:
        needs = _needs(fires, periods, expectations, max(engines), busy, ratios)
        for count in engines:
            setting = {"engines": count, "busy_hours": busy, "ratio": 0.0, "threshold": np.nan}
            first_come = by_report[play(hours, np.ones(len(fires), dtype=int), count, busy)]
            yield setting | {"rule": Rule.FIRST_COME}, first_come, is_played
            # With equal busy times, taking each escalation that can be taken reinforces the most.
            foresight = play(hours, np.where(outcome > 0, 1, never), count, busy)
            yield setting | {"rule": Rule.FORESIGHT}, foresight, is_played
            fixed = {bar: play(hours, np.where(score >= bar, 1, never), count, busy) for bar in bars}
            biggest = {
                size: by_size[play(hours, np.where(acres[by_size] >= size, 1, never), count, busy)]
                for size in sizes
            }
            for ratio in ratios:
                setting = setting | {"ratio": ratio}
                yield setting | {"rule": Rule.WAIT}, play(hours, needs[ratio], count, busy), is_played
                floor = threshold(ratio)
                allowed = {bar: fixed[bar] for bar in (float(floor), *_THRESHOLDS[floor < _THRESHOLDS])}
                for (rule, tried), (past, now) in product(
                    [(Rule.FIXED, allowed), *[(Rule.BIGGEST, biggest)] * bool(sizes)], periods
                ):
                    earned = [benefit(past[s].sum(), outcome[s] @ past[s], ratio) for s in tried.values()]
                    best = list(tried)[np.argmax(earned)]
                    yield setting | {"rule": rule, "threshold": best}, tried[best], now


def _needs(
    fires: pd.DataFrame,
    periods: list[Period],
    expectations: list[ExpectedFires],
    engines: int,
    busy_hours: float,
    ratios: Sequence[float],
) -> dict[float, Codes]:
    """At each ratio, how many engines must be free for reinforce or wait to send one to each fire."""
    hours, score = fires["hours"].to_numpy(), fires["score"].to_numpy()
    so_far = running_sum(activity(score))
    recent = so_far[np.searchsorted(hours, hours)] - so_far[np.searchsorted(hours, hours - RECENT_HOURS)]
    needs = {ratio: np.full(len(fires), engines + 1) for ratio in ratios}
    for (area, in_area), ((_, now), expected_fires) in product(
        fires.groupby("area", observed=True).indices.items(), zip(periods, expectations, strict=True)
    ):
        ground = expected_fires.ground(expected_fires.counts["area"] == area)
        for ratio, floor in zip(ratios, threshold(ratios).tolist(), strict=True):
            rows = in_area[now[in_area] & (score[in_area] >= floor)]
            bars = ground.bars_at(fires["arrived_local"].iloc[rows], recent[rows], engines, busy_hours, floor)
            needs[ratio][rows] = 1 + (score[rows, None] < bars).sum(1)
    return needs
