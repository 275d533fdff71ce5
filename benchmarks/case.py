"""Picking and playing the stations of a case, beside a plain NumPy version."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from core.decisions.analysis.backtest import load_backtest
from core.decisions.analysis.case import MOST_ADDED, Terms, make_case
from core.decisions.analysis.case_boundary import Boundary
from core.decisions.analysis.case_record import record_of_rows
from core.settings import SHIPPED_MODELS
from tests.support.case import minutes_by_hand
from tests.support.predictions import simulated_predictions

from .harness import Timing, sized, time_call

TERMS = Terms(drive_minutes=60, busy_hours=12, threshold=0.048)
TODAY = 10


def timings(scratch: Path) -> Iterator[Timing]:
    for count, stations in sized((1_000, 20), (100_000, 200), (1_000_000, 200)):
        fires = simulated_predictions(count, years=3)
        sites = fires[:stations].assign(name="Station")
        yield Timing(
            f"Pick and play 0 to {MOST_ADDED} engines, each season held out",
            "import",
            f"{stations:,} stations, {count:,} fires",
            time_call(partial(_case, fires, sites), 1 if count * stations > 10**8 else 3),
            "NumPy, and a loop for each fleet",
            time_call(partial(_plain_case, fires, sites), 1) if count * stations < 10**8 else None,
        )


def _case(fires: pd.DataFrame, sites: pd.DataFrame) -> None:
    backtest = load_backtest(SHIPPED_MODELS / "us")
    make_case(record_of_rows(fires, Boundary("all"), backtest), sites[:TODAY], sites, TERMS)


def _plain_case(fires: pd.DataFrame, sites: pd.DataFrame) -> None:
    """The same picks and plays, with one busy share for all fires, and no local time, ranges or reach."""
    fires = fires.sort_values("discovered_at")
    minutes, chance = minutes_by_hand(fires, sites), fires["probability"].to_numpy()
    reach, year = (
        (minutes <= TERMS.drive_minutes).astype(np.float32),
        fires["discovered_at"].dt.year.to_numpy(),
    )
    hours = (fires["discovered_at"] - fires["discovered_at"].min()).dt.total_seconds().to_numpy() / 3600

    def pick(rows: np.ndarray) -> list[int]:
        own, fleet = reach[rows], list(range(TODAY))
        worth = (chance[rows] * 0.2 ** own[:, fleet].sum(axis=1)).astype(np.float32)
        for _ in range(MOST_ADDED):
            fleet.append(int((worth @ own).argmax()))
            worth[own[:, fleet[-1]] > 0] *= 0.2
        return fleet

    def play(rows: np.ndarray, fleet: list[int]) -> None:
        drives = minutes[rows][:, fleet]
        nearest = [
            order[row[order] <= TERMS.drive_minutes].tolist()
            for row, order in zip(drives, drives.argsort(), strict=True)
        ]
        for size in range(TODAY, len(fleet) + 1):
            back = [0.0] * size
            for hour, engines in zip(hours[rows].tolist(), nearest, strict=True):
                for engine in engines:
                    if engine < size and back[engine] <= hour:
                        back[engine] = hour + TERMS.busy_hours
                        break

    play(chance >= TERMS.threshold, pick(year > 0))
    for each in np.unique(year):
        play((year == each) & (chance >= TERMS.threshold), pick(year != each))
