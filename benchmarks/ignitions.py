"""Scoring, beside LightGBM's own prediction, and the command beside a script that gives no reasons."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from core.ignitions.inputs.families.age import with_age
from core.ignitions.model import Model, load_model
from core.ignitions.scoring import score_fires
from core.sources.fires import read_fires

from .harness import Timing, sized, time_call, time_command, time_python
from .reading import simulated_fires

ROWS = (200, 2_000, 20_000)
COMMAND_ROWS = (200, 100_000, 1_000_000)
STOCK = ("-m", "benchmarks.stock_model")
_INPUTS = ("latitude", "longitude", "acres", "cause")


def plain_scores(fires: pd.DataFrame, model: Model) -> None:
    model.booster.trees.predict(model.table(with_age(fires)))


def timings(scratch: Path) -> Iterator[Timing]:
    path, stock_model, model = scratch / "fires.csv", scratch / "stock.joblib", load_model()
    for rows in sized(*ROWS):
        simulated_fires(rows).to_csv(path, index=False)
        fires = read_fires(path)
        ours, stock = (time_call(partial(job, fires, model)) for job in (score_fires, plain_scores))
        baseline = "LightGBM's predict, with no network or reasons"
        yield Timing("Score, with reasons", "import", f"{rows:,} fires", ours, baseline, stock)

    records = simulated_fires(5_000)
    final_acres = records["acres"].fillna(1) * np.random.default_rng(0).lognormal(0, 2, len(records))
    records.assign(final_acres=final_acres).to_csv(path, index=False)
    time_python(*STOCK, "train", path, stock_model, "discovered_at", "final_acres", 100, *_INPUTS)
    for rows in sized(*COMMAND_ROWS):
        simulated_fires(rows).to_csv(path, index=False)
        seconds, peak_mb = time_command("score", path)
        stock, _ = time_python(*STOCK, "score", path, stock_model, "discovered_at", *_INPUTS)
        baseline = "pandas and LightGBM, with no checks or reasons"
        yield Timing("`score`", "command", f"{rows:,} fires", seconds, baseline, stock, peak_mb)
