"""Reinforce now, or wait: the chance that a fire must reach to take one of the engines that are free."""

import calendar
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import lru_cache
from pathlib import Path

import numpy as np

from ..analysis.backtest import load_backtest, saved_at
from ..analysis.cost import threshold
from ..analysis.coverage import share_inside
from ..analysis.track_record import UNKNOWN
from .areas import Area
from .expected_fires import RECENT_HOURS, ExpectedFires, Ground, activity

BUSY_HOURS = 12.0


@dataclass(frozen=True)
class Bar:
    """Send at a chance of `probability` or more. That is never under the cost ratio's `threshold`."""

    probability: float
    threshold: float
    assumed: str  # what it rests on
    rivals: float | None = None  # more fires worth an engine, expected in `busy_hours`; None where unknown
    is_raised: bool = False  # to hold an engine back for them
    busy_hours: float = BUSY_HOURS
    ladder: tuple[float, ...] = ()  # `probability` with 1, 2 and so on free, up to now; empty if it is level

    def with_free(self, engines: int) -> float:
        """What `probability` will be when only so many are left."""
        return self.ladder[engines - 1] if self.ladder else self.probability


def reinforcement_bar(
    model_folder: Path,
    free_engines: int,
    local_time: datetime,
    area: Area,
    cost_ratio: float,
    busy_hours: float = BUSY_HOURS,
    recent_chances: Sequence[float] | None = None,
) -> Bar:
    """The send threshold for the next engine; with none free, for the first one back.

    `recent_chances` are those of the area's fires discovered in the last `RECENT_HOURS`, with 1 for a fire
    that is already large. They tell a busy spell from a quiet one. Without them, the season's usual is taken.
    """
    floor = float(threshold(cost_ratio))
    ground, assumed = _ground(Path(model_folder), area, saved_at(model_folder))
    if ground is None:
        return Bar(floor, floor, assumed)
    month, engines = local_time.month, max(free_engines, 1)
    pace = 1.0 if recent_chances is None else float(ground.pace(month, np.nansum(activity(recent_chances))))
    expected = pace * float(ground.expected(month, local_time.hour + local_time.minute / 60, busy_hours))
    ladder = tuple(ground.bars(month, [expected], engines, floor)[0].tolist())
    per_day, least = ground.per_day[month - 1], floor / ground.came_true
    rivals = expected * per_day[ground.chances >= least].sum() / (per_day.sum() or 1)
    basis = f"a usual {calendar.month_name[month]} here"
    if recent_chances is not None:
        basis += f", at the pace of the last {RECENT_HOURS} hours ({pace:.1f} times usual)"
    if ground.came_true < 0.95:
        assumed += f" It allows for past chances here running high: {ground.came_true:.0%} came true."
    assumed = f"Assumes {basis}, and that a sent engine is busy for {busy_hours:g} hours. {assumed.strip()}"
    is_raised = ladder[-1] > least * 1.05
    return Bar(ladder[-1], floor, assumed.strip(), rivals, is_raised, busy_hours, ladder)


@lru_cache(maxsize=64)
def _ground(model_folder: Path, area: Area, changed_at: int) -> tuple[Ground | None, str]:
    """The area's past fires, and what had to be assumed to find them."""
    backtest = load_backtest(model_folder)
    expected_fires = backtest.expected_fires() if backtest else None
    if expected_fires is None:
        return None, "This model has no backtest that says what the hours ahead bring, so none is held back."
    inside, assumed = _ground_shares(expected_fires, area)
    if not inside.any():
        return None, "The model's backtest has no fire in this area, so no engine is held back for later."
    return expected_fires.ground(inside), assumed


def _ground_shares(expected_fires: ExpectedFires, area: Area) -> tuple[np.ndarray, str]:
    counts = expected_fires.counts
    if area.coordination:
        names = counts["area"].astype("str").str.lower()
        if (names != UNKNOWN.lower()).any():
            return (names == area.coordination.lower()).to_numpy(), ""
    if area == Area() or area.coordination:
        return np.ones(
            len(counts)
        ), "Every fire in the model's records is taken to compete for these engines."
    return share_inside(counts, area), "Past fires are taken as spread evenly over each 1° block."
