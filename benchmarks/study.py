"""The US study, quick and full, each from an empty cache."""

import os
import shutil
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd

from .harness import SHARED, Timing, is_chosen, time_command


def timings(scratch: Path) -> Iterator[Timing]:
    if not SHARED.is_dir():
        return
    records = shutil.copytree(SHARED / "reports", scratch / "reports", copy_function=shutil.copyfile)
    records.chmod(0o755)
    # Shuffled outcomes in the test year make the same work, and spend no look at it.
    first = pd.read_parquet(records / "wfigs_first_reports.parquet")
    is_test = first["FireDiscoveryDateTime"].dt.year == 2025
    first.loc[is_test, "last_IncidentSize"] = np.random.default_rng(0).permutation(
        first["last_IncidentSize"][is_test]
    )
    first.to_parquet(records / "wfigs_first_reports.parquet")
    for name, options in (("quick", ["--quick"]), ("full", [])):
        if not is_chosen("usual" if options else "ten-times"):
            continue
        os.environ["SECOND_ENGINE_HOME"] = str(scratch / f"home-{name}")
        seconds, _ = time_command("study", records, "--output", scratch / name, *options)
        yield Timing(f"study, {name}", "command", "93,291 real fires", seconds)
