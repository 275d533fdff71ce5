"""A WiDS submission, by command and on its page."""

from collections.abc import Iterator
from pathlib import Path

from tests.support.wids import simulated_table

from . import plain_wids
from .browsing import dashboard_tab, time_upload, time_visit, uploader
from .harness import Timing, sized, time_command, time_python

_ANSWER = "strong", "fires predicted"


def timings(scratch: Path) -> Iterator[Timing]:
    for fires in sized(60, 221, 2_210):
        train, test, size = scratch / "train.csv", scratch / "test.csv", f"{fires:,} fires"
        simulated_table(fires, seed=fires).to_csv(train, index=False)
        simulated_table(fires // 2).drop(columns=["event", "time_to_hit_hours"]).to_csv(test, index=False)
        seconds, peak_mb = time_command("wids", train, test)
        plain, _ = time_python(plain_wids.__file__, train, test)
        yield Timing("wids", "command", size, seconds, plain_wids.BASELINE, plain, peak_mb)

        with dashboard_tab(scratch / str(fires)) as page:
            time_visit(page, "/WiDS", "input[type=file]")
            seconds = time_upload(
                page, {uploader("wids_training"): train, uploader("wids_test"): test}, *_ANSWER
            )
        with dashboard_tab(scratch / "stock", "benchmarks/stock_wids.py") as page:
            plain = time_upload(page, {".st-key-train": train, ".st-key-test": test}, *_ANSWER)
        yield Timing(
            "WiDS: from upload to submission", "page", size, seconds, "the same, in stock Streamlit", plain
        )
