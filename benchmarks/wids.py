"""The WiDS submission, and the search for training groups like the current rows."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.stats import ks_2samp
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.model_selection import cross_val_predict

from core.evaluation.subsets import search_subsets
from core.sources.wids import read_test, read_training
from core.wids.submission import make_submission
from tests.support.dashboard import chromium, running_dashboard
from tests.support.wids import simulated_table, upload_tables

from .harness import Timing, time_call, time_command, time_python

SIZES = {"small": 60, "usual": 221, "ten times": 2210}
PLAIN = "pandas and one cross-validated scikit-learn booster a horizon"
LOOPED_SUBSETS = 30


def plain_submission(train: Path | str, test: Path | str) -> None:
    training, new = pd.read_csv(train), pd.read_csv(test)
    inputs = new.columns.drop("event_id")
    for horizon in (12, 24, 48, 72):
        hit = (training["event"] == 1) & (training["time_to_hit_hours"] <= horizon)
        cross_val_predict(HistGradientBoostingClassifier(), training[inputs], hit, method="predict_proba")
        HistGradientBoostingClassifier().fit(training[inputs], hit).predict_proba(new[inputs])


def submission_timings(scratch: Path) -> Iterator[Timing]:
    with running_dashboard(scratch / "home") as address, chromium() as browser:
        for size, fires in SIZES.items():
            train, test = scratch / f"train{fires}.csv", scratch / f"test{fires}.csv"
            simulated_table(fires, seed=fires).to_csv(train, index=False)
            simulated_table(fires // 2).drop(columns=["event", "time_to_hit_hours"]).to_csv(test, index=False)
            yield from one_size(f"{size}: {fires:,} fires", train, test, browser.new_page(), address)


def one_size(size: str, train: Path, test: Path, page: object, address: str) -> Iterator[Timing]:
    job = "WiDS submission"
    plain = time_call(lambda: plain_submission(train, test), repeats=1)
    ours = time_call(lambda: make_submission(read_training(train), read_test(test)), repeats=1)
    yield Timing(job, "import", size, ours, PLAIN, plain)

    seconds, peak_mb = time_command("wids", train, test)
    script = "import sys; from benchmarks.wids import plain_submission; plain_submission(*sys.argv[1:])"
    yield Timing(job, "command", size, seconds, PLAIN, time_python("-c", script, train, test)[0], peak_mb)

    upload = upload_tables(page, address)
    yield Timing(job, "page", size, time_call(lambda: upload(train, test), repeats=1), PLAIN, plain)


def search_timing(size: str, rows: int) -> Timing:
    """10,000 subsets of 17 groups on four features, as the LANL winners searched."""
    random = np.random.default_rng(rows)
    groups = random.integers(17, size=rows)
    training = pd.DataFrame(random.normal(groups[:, None] / 50, size=(rows, 4)))
    current = pd.DataFrame(random.normal(size=(rows * 5 // 8, 4)))
    sample = search_subsets(training, groups, current, sizes=[10], limit=LOOPED_SUBSETS)

    def loop() -> None:
        before, now = training.to_numpy(), current.to_numpy()
        for subset, _, gap in sample.itertuples(index=False):
            kept = before[np.isin(groups, subset)]
            gaps = [
                ks_2samp(kept[:, column], now[:, column], method="asymp").statistic for column in range(4)
            ]
            if not np.isclose(np.mean(gaps), gap):
                raise AssertionError("The search and scipy disagree.")

    return Timing(
        "Search 10,000 subsets of groups",
        "import",
        f"{size}: {rows:,} rows",
        time_call(lambda: search_subsets(training, groups, current, sizes=[10]), repeats=1),
        f"a loop over ks_2samp, scaled up from {LOOPED_SUBSETS} subsets",
        time_call(loop, repeats=1) * 10_000 / LOOPED_SUBSETS,
    )


def timings(scratch: Path) -> Iterator[Timing]:
    for size, rows in {"small": 400, "usual": 4000, "ten times": 40_000}.items():
        yield search_timing(size, rows)
    yield from submission_timings(scratch)
