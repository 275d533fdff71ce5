"""Scoring and training, beside the same model run through LightGBM's own contributions."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

import pandas as pd

from core.ignitions.inputs.families.age import with_age
from core.ignitions.model import Model, load_model
from core.ignitions.scoring import score_fires
from core.sources.fires import read_fires

from .harness import SHARED, Timing, sized, time_call, time_command, time_python
from .reading import simulated_fires

ROWS = (200, 2_000, 20_000)
COMMAND_ROWS = (200, 100_000, 1_000_000)


def stock_reasons(fires: pd.DataFrame, model: Model) -> None:
    model.booster.trees.predict(model.table(with_age(fires)), pred_contrib=True)


def timings(scratch: Path) -> Iterator[Timing]:
    path, model = scratch / "fires.csv", load_model()
    yield Timing("--help", "command", "", time_command("--help")[0], "Python alone", time_python("-c", "")[0])
    for rows in sized(*ROWS):
        simulated_fires(rows).to_csv(path, index=False)
        fires = read_fires(path)
        ours, stock = (time_call(partial(job, fires, model)) for job in (score_fires, stock_reasons))
        yield Timing("score with reasons", "import", f"{rows:,} fires", ours, "LightGBM pred_contrib", stock)
    for rows in sized(*COMMAND_ROWS):
        simulated_fires(rows).to_csv(path, index=False)
        seconds, peak_mb = time_command("score", path)
        yield Timing("score", "command", f"{rows:,} fires", seconds, peak_mb=peak_mb)
    if SHARED.is_dir():
        seconds, peak_mb = time_command("train", SHARED / "reports", "--output", scratch / "model")
        yield Timing("train", "command", "93,291 real fires", seconds, peak_mb=peak_mb)
