"""Peak memory of `train` on simulated records as long and as wide as the full FOD-Attributes.

It writes 4 GB of CSV and takes many minutes, so it runs only when asked:

    python -m benchmarks.training_memory [ROWS]

The rows are for timing alone. Nothing about skill follows from them.
"""

import os
import sys
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv

from core.places.towns import towns

from .harness import SHARED, Timing, sized, time_command

ROWS = 2_300_000
LIMIT_MB = 8000
_YEARS = range(1992, 2021)


def simulate(path: Path, rows: int) -> int:
    """One CSV with the real columns and cells of their real lengths. Returns the number of columns."""
    sample = pd.read_csv(SHARED / "records" / "fod_attributes_sample_b.csv.gz", dtype="str").iloc[:, 1:]
    sample = sample.dropna(subset=["tmmx", "rmin", "vs", "erc"])
    places = towns().query("24 < latitude < 50 and -125 < longitude < -66")
    random = np.random.default_rng(0)
    with path.open("wb") as file:
        for year, ids in zip(_YEARS, np.array_split(np.arange(rows), len(_YEARS)), strict=True):
            count = len(ids)
            near = places.iloc[random.integers(len(places), size=count)]
            day = random.integers(1, 366, count)
            days = pd.date_range(f"{year}-01-01", periods=365).strftime("%Y-%m-%d").to_numpy()
            humidity, erc = random.uniform(5, 80, count).round(1), random.uniform(5, 100, count).round()
            fires = sample.iloc[random.integers(len(sample), size=count)].assign(
                FOD_ID=ids,
                FPA_ID=[f"SIMULATED-{number}" for number in ids],
                FIRE_YEAR=year,
                DISCOVERY_DOY=day,
                DISCOVERY_DATE=days[day - 1],
                LATITUDE=(near["latitude"].to_numpy() + random.normal(0, 0.1, count)).round(5),
                LONGITUDE=(near["longitude"].to_numpy() + random.normal(0, 0.1, count)).round(5),
                STATE=near["state"].to_numpy(),
                tmmx=random.uniform(280, 312, count).round(1),
                vs=random.gamma(4, 1, count).round(1),
                rmin=humidity,
                erc=erc,
                FIRE_SIZE=np.exp(random.normal(0, 2.2, count) + (erc - humidity - 20) / 50).round(2) + 0.01,
            )
            options = pyarrow.csv.WriteOptions(include_header=year == _YEARS[0])
            pyarrow.csv.write_csv(pa.Table.from_pandas(fires, preserve_index=False), file, options)
    return sample.shape[1]


def timings(scratch: Path) -> Iterator[Timing]:
    if SHARED.is_dir():
        yield from (time_wide(scratch, rows) for rows in sized(ROWS // 100, ROWS // 10, ROWS))


def time_wide(scratch: Path, rows: int = ROWS) -> Timing:
    records = scratch / "simulated_fod_attributes.csv"
    columns = simulate(records, rows)
    seconds, peak_mb = time_command("train", records, "--output", scratch / "model")
    size = f"{rows:,} simulated rows of {columns} columns"
    return Timing("Train on FOD-Attributes' width", "command", size, seconds, peak_mb=peak_mb)


if __name__ == "__main__":
    with TemporaryDirectory() as folder:
        os.environ["SECOND_ENGINE_HOME"] = str(Path(folder) / "home")  # an empty cache
        timing = time_wide(Path(folder), *map(int, sys.argv[1:2]))
    print(f"{timing.size}: {timing.seconds:.0f} s, {timing.peak_mb:,.0f} MB of {LIMIT_MB:,} allowed")
    sys.exit((timing.peak_mb or 0) > LIMIT_MB)
