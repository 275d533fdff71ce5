"""`train` on samples of real records, with no kept fits, beside the imports and a stock script."""

import os
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from statistics import median
from tempfile import mkdtemp

import pandas as pd

from .harness import SHARED, Timing, is_chosen, sized, time_command, time_python
from .ignitions import STOCK

IMPORTS = "import pandas, lightgbm, sklearn"
_FEWEST_LARGE = 70  # 300 fires drawn evenly hold too few escalations to train on


@dataclass(frozen=True)
class Records:
    file: str
    time: str
    final_size: str
    large: float  # 100 acres, in the file's unit
    inputs: str  # for the stock script
    fewest: int = 0

    def sample(self, rows: int, path: Path) -> int:
        """Write that many, or all that there are. Returns their number."""
        fires = pd.read_parquet(SHARED / self.file).sample(frac=1, random_state=rows)
        large = fires[fires[self.final_size] >= self.large].head(_FEWEST_LARGE)
        if (fires.head(rows)[self.final_size] >= self.large).sum() < _FEWEST_LARGE / 2:
            fires = pd.concat([large, fires.drop(large.index)])
        fires.head(rows).sort_index().to_csv(path, index=False)
        return min(rows, len(fires))


SOURCES = {
    "California's, 15 years": Records(
        "records/fod_california_2001_2015.parquet",
        "DISCOVERY_DATE",
        "FIRE_SIZE",
        100,
        "LATITUDE LONGITUDE STAT_CAUSE_DESCR tmax_c tmin_c prcp_mm wind_ms prcp_prev30d_mm prcp_prev180d_mm",
    ),
    "Alberta's, 19 years": Records(
        "records/alberta_2006_2024.parquet",
        "fire_start_date",
        "current_size",
        40.47,
        "latitude longitude assessment_hectares fire_spread_rate temperature relative_humidity wind_speed",
    ),
    "WFIGS's, 4 years": Records(
        "reports/wfigs_first_reports.parquet",
        "FireDiscoveryDateTime",
        "last_IncidentSize",
        100,
        "latitude longitude IncidentSize PercentContained FireCause POOLandownerCategory",
        fewest=3_000,  # fewer are too thinly spread over the nation
    ),
}


def empty_home(scratch: Path) -> None:
    os.environ["SECOND_ENGINE_HOME"] = mkdtemp(dir=scratch)


def time_training(records: Path, scratch: Path) -> tuple[float, float]:
    empty_home(scratch)
    return time_command("train", records, "--output", scratch / "model")


def timings(scratch: Path) -> Iterator[Timing]:
    if not SHARED.is_dir():
        return
    path, imports = scratch / "records.csv", median(time_python("-c", IMPORTS)[0] for _ in range(3))
    for rows in sized(300, 3_000, 30_000):
        for name, source in SOURCES.items():
            if rows < source.fewest:
                continue
            size = f"{source.sample(rows, path):,} real fires: {name}"
            seconds, peak_mb = time_training(path, scratch)
            columns = source.time, source.final_size, source.large, *source.inputs.split()
            stock, _ = time_python(*STOCK, "train", path, scratch / "stock.joblib", *columns)
            yield Timing("`train`", "command", size, seconds, f"`{IMPORTS}`", imports, peak_mb)
            yield Timing("`train`", "command", size, seconds, "Calibrated LightGBM, with no backtest", stock)
    if is_chosen("ten-times"):
        seconds, peak_mb = time_training(SHARED / "reports", scratch)
        yield Timing("`train`", "command", "93,291 real fires and their updates", seconds, peak_mb=peak_mb)
