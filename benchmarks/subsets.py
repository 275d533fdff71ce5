"""The search for training groups like the current rows: 10,000 subsets of 17 groups, on four features."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from core.evaluation.subsets import choose_subsets, search_subsets

from .harness import Timing, sized, time_call

GROUPS, KEPT, SUBSETS = 17, 10, 10_000
BASELINE = "NumPy, each group's counts times the subsets"


def plain_search(training: pd.DataFrame, groups: np.ndarray, current: pd.DataFrame) -> np.ndarray:
    """Each subset's mean Kolmogorov-Smirnov statistic, in rising order."""
    chosen, gaps = choose_subsets(GROUPS, [KEPT], SUBSETS, 0), []
    shares = chosen / (chosen @ np.bincount(groups))[:, None]
    for name in training:
        before, now = training[name].to_numpy(), np.sort(current[name])
        pooled = np.concatenate([before, now])
        counts = np.array(
            [np.sort(before[groups == each]).searchsorted(pooled, "right") for each in range(GROUPS)], float
        )
        wanted = now.searchsorted(pooled, "right") / len(now)
        gaps.append([np.abs(part @ counts - wanted).max(axis=1) for part in np.split(shares, 500)])
    return np.sort(np.mean(gaps, axis=0), axis=None)


def timings(scratch: Path) -> Iterator[Timing]:
    for rows in sized(400, 4_000, 40_000):
        random = np.random.default_rng(rows)
        groups = random.integers(GROUPS, size=rows)
        training = pd.DataFrame(random.normal(groups[:, None] / 50, size=(rows, 4)))
        tables = training, groups, pd.DataFrame(random.normal(size=(rows * 5 // 8, 4)))
        found: list = []
        ways = partial(search_subsets, *tables, [KEPT], SUBSETS), partial(plain_search, *tables)
        ours, plain = (time_call(lambda way=way, found=found: found.append(way()), 1) for way in ways)
        np.testing.assert_allclose(found[0]["mean_gap"], found[1])
        yield Timing(f"Search {SUBSETS:,} subsets", "import", f"{rows:,} rows", ours, BASELINE, plain)
