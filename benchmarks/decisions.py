"""The analyst's curves and `evaluate`, each with 1,000 draws of the bootstrap."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

import pandas as pd

from core.decisions.analysis import reliability
from core.decisions.analysis.backtest import save_backtest
from core.decisions.analysis.budget_curves import period_budget
from core.decisions.analysis.cost_curves import cost_curve
from core.decisions.analysis.track_record import MODEL, FireRecord
from core.sources.tables.export import to_csv
from tests.support.predictions import simulated_predictions

from . import plain_analysis
from .harness import Timing, sized, time_call, time_command, time_python

PREDICTIONS = (2_000, 200_000, 2_000_000)
BASELINE = "NumPy, all draws in one matrix product"


def timings(scratch: Path) -> Iterator[Timing]:
    for fires in sized(*PREDICTIONS):
        table, size = simulated_predictions(fires, seed=fires), f"{fires:,} predictions"
        bare = table[["probability", "outcome", "latitude", "longitude"]]
        ours, plain = (time_call(partial(way, bare)) for way in (_all_curves, plain_analysis.curves))
        yield Timing("Budget, cost and reliability curves, with bands", "import", size, ours, BASELINE, plain)
        (path := scratch / "predictions.csv").write_text(to_csv(bare.round(8)))
        seconds, peak_mb = time_command("evaluate", path, "--draws", plain_analysis.DRAWS)
        plain, _ = time_python(plain_analysis.__file__, path)
        yield Timing("evaluate", "command", size, seconds, BASELINE, plain, peak_mb)
    for fires in sized(600, 6_000, 60_000):
        save = partial(save_backtest, simulated_predictions(fires, years=3), scratch)
        yield Timing("Save a backtest", "import", f"{fires:,} fires", time_call(save, 1))


def _all_curves(table: pd.DataFrame) -> None:
    record = FireRecord.of(table)
    period_budget(record, MODEL)
    cost_curve(record, MODEL)
    reliability.curves(record)
