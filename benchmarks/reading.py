"""Reading and writing tables of simulated fires, beside plain pandas."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from core.sources.fires import read_fires
from core.sources.history import read_history
from core.sources.tables.export import to_csv

from .harness import SHARED, Timing, is_chosen, sized, time_call

ROWS = (200, 100_000, 1_000_000)
WIDE_ROWS = (500, 5_000, 50_000)
WIDE_COLUMNS = 300


def simulated_fires(rows: int) -> pd.DataFrame:
    random = np.random.default_rng(rows)
    return pd.DataFrame(
        {
            "fire_id": np.arange(rows),
            "latitude": random.uniform(32, 48, rows).round(5),
            "longitude": random.uniform(-122, -95, rows).round(5),
            "discovered_at": pd.to_datetime(random.integers(1.70e9, 1.73e9, rows), unit="s", utc=True),
            "acres": np.where(random.random(rows) < 0.3, np.nan, random.exponential(5, rows).round(2)),
            "cause": random.choice(["Human", "Natural", "Undetermined"], rows),
        }
    )


def write_wide(path: Path, rows: int) -> None:
    """An archive as wide as FOD-Attributes."""
    header, *lines = to_csv(simulated_fires(rows).rename(columns={"acres": "FIRE_SIZE"})).splitlines()
    with path.open("w") as file:
        file.write(header + "".join(f",measure_{number}" for number in range(WIDE_COLUMNS)) + "\n")
        filler = ",12.3456" * WIDE_COLUMNS + "\n"
        file.writelines(line + filler for line in lines)


def timings(scratch: Path) -> Iterator[Timing]:
    path = scratch / "fires.csv"
    plain_read = partial(pd.read_csv, path, parse_dates=["discovered_at"])
    for rows in sized(*ROWS):
        fires, repeats, size = simulated_fires(rows), 1 if rows > 100_000 else 3, f"{rows:,} fires"
        path.write_text(to_csv(fires))
        ours, theirs = time_call(partial(read_fires, path), repeats), time_call(plain_read, repeats)
        yield Timing("read_fires", "import", size, ours, "pandas.read_csv, unchecked", theirs)
        ours, theirs = time_call(partial(to_csv, fires), repeats), time_call(fires.to_csv, repeats)
        yield Timing("to_csv", "import", size, ours, "DataFrame.to_csv", theirs)
    for rows in sized(*WIDE_ROWS):
        write_wide(path, rows)
        ours = time_call(partial(read_history, path))
        theirs = time_call(partial(plain_read, usecols=range(6)))
        size = f"{rows:,} fires, {WIDE_COLUMNS} columns"
        yield Timing(
            "read_history", "import", size, ours, "pandas.read_csv of six columns, unchecked", theirs
        )
    if SHARED.is_dir() and is_chosen("usual"):
        seconds = time_call(partial(read_history, SHARED / "reports"), 1)
        yield Timing("read_history", "import", "93,291 real fires and their updates", seconds)
