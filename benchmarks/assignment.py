"""Proposing engines, beside the same job written plainly with scikit-learn's distances and scipy's solver."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.optimize import linear_sum_assignment
from sklearn.metrics.pairwise import haversine_distances

from core.decisions.board import arrange_board
from core.decisions.dispatch.arrivals import time_arrivals
from core.decisions.dispatch.proposals import propose
from core.decisions.dispatch.travel import USUAL_PACE
from core.ignitions.model import load_model
from core.sources.fires import read_fires
from core.watch.board import BoardChoices, build_board
from core.watch.listing import file_listing
from core.watch.units import placed_units
from tests.support.assessed import NOW, assessed

from .harness import Timing, sized, time_call, time_command

THRESHOLD = 0.05


def timings(scratch: Path) -> Iterator[Timing]:
    for count, fire_count in sized((7, 20), (200, 500), (2_000, 5_000)):
        units, fires = _day(count, fire_count)
        size = f"{count:,} units, {fire_count:,} fires"
        board = arrange_board(fires, count)
        yield Timing(
            "Minutes, advice and engines",
            "import",
            size,
            time_call(partial(_propose, board, placed_units(units))),
            "scikit-learn distances and one call of scipy's solver, with no advice",
            time_call(partial(_plain, board, units)),
        )
        units.to_csv(scratch / "units.csv", index=False)
        fires[["fire_id", "latitude", "longitude", "discovered_at", "acres"]].to_csv(
            scratch / "fires.csv", index=False
        )
        yield Timing("The same on a scored board", "import", size, _on_a_board(scratch, units))
        seconds, peak_mb = time_command("rank", scratch / "fires.csv", "--units", scratch / "units.csv")
        yield Timing("rank --units", "command", size, seconds, peak_mb=peak_mb)


def _day(count: int, fire_count: int) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Simulated, over Oregon. Two engines share a station, and most fires are worth one."""
    random = np.random.default_rng(count)
    corners = (42, -124), (46, -117)
    stations = random.uniform(*corners, (count // 2 + 1, 2)).repeat(2, axis=0)[:count]
    units = pd.DataFrame(stations, columns=["latitude", "longitude"]).assign(
        unit=[f"E-{number}" for number in range(count)], kind="engine", station="", status="available"
    )
    fires = {
        f"f{number}": {"latitude": north, "longitude": east, "probability": chance, "acres": 99 * chance}
        for number, (north, east, chance) in enumerate(
            zip(*random.uniform(*corners, (fire_count, 2)).T, random.random(fire_count) ** 2, strict=True)
        )
    }
    return units, assessed(**fires)


def _propose(board: pd.DataFrame, units: pd.DataFrame) -> None:
    propose(board, units, time_arrivals(units, board, USUAL_PACE), len(units), 0, lambda _: THRESHOLD)


def _plain(fires: pd.DataFrame, units: pd.DataFrame) -> None:
    radians = (np.radians(places[["latitude", "longitude"]]) for places in (units, fires))
    minutes = 2 + haversine_distances(*radians) * 3958.8 * 1.4 / 35 * 60
    saved = np.where(minutes <= 120, (240 - minutes) * fires["probability"].to_numpy(), 0)
    rows, columns = linear_sum_assignment(saved, maximize=True)
    sent = {"unit": units["unit"].to_numpy()[rows], "eta_minutes": minutes[rows, columns]}
    fires.join(pd.DataFrame(sent, fires.index[columns]))


def _on_a_board(scratch: Path, units: pd.DataFrame) -> float:
    """As a redraw has it: with the real send threshold for each number of engines left."""
    listing, model = file_listing(read_fires(scratch / "fires.csv"), "", NOW), load_model()
    boards = [build_board(listing, model, BoardChoices(roster=units)) for _ in range(3)]
    for board in boards:
        _ = board.ranked
    return time_call(lambda: boards.pop().fires)
