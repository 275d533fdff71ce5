"""Deciding which records are one fire, beside matching equal names that lie close together."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components
from scipy.spatial import KDTree

from core.identity.fires import Verdict, identify, merge_fires
from core.places.sphere import to_points_km
from core.shift.amending import amend_fires
from core.shift.state import ShiftState
from core.sources.schema import conform

from .harness import Timing, sized, time_call

NOW = pd.Timestamp("2026-07-10T22:00Z")
REPEATED = 0.02  # several times the feed's share
VERDICTS = 1000


def made_up_records(count: int, degrees: float = 10) -> pd.DataFrame:
    """Two days of fires in a square of the West, five to a name. Some are reported twice."""
    random = np.random.default_rng(0)
    fires = pd.DataFrame(
        {
            "name": [f"Creek {number}" for number in random.integers(count // 5, size=count)],
            "latitude": 36 + degrees * random.random(count),
            "longitude": -120 + degrees * random.random(count),
            "discovered_at": NOW - pd.to_timedelta(random.integers(48 * 60, size=count), unit="min"),
            "acres": (60 * random.random(count) ** 3).round(1),
        }
    )
    repeats = int(count * REPEATED)
    fires = pd.concat([fires.iloc[repeats:], fires.iloc[-repeats:]])
    return conform(fires.assign(fire_id=[f"fire-{row}" for row in range(count)], source="WFIGS"))


def merge(records: pd.DataFrame) -> pd.DataFrame:
    return merge_fires(records, identify(records))


def plain_merge(records: pd.DataFrame) -> pd.DataFrame:
    tree = KDTree(to_points_km(records["latitude"], records["longitude"]))
    pairs, names = tree.query_pairs(2, output_type="ndarray"), pd.factorize(records["name"].str.lower())[0]
    pairs = pairs[names[pairs[:, 0]] == names[pairs[:, 1]]]
    links = coo_array((np.ones(len(pairs)), pairs.T), shape=(len(records),) * 2)
    return records.groupby(connected_components(links, directed=False)[1]).first()


def timings(scratch: Path) -> Iterator[Timing]:
    for count in sized(200, 2_000, 20_000):
        records, size = made_up_records(count), f"{count:,} fires"
        ours, plain = (time_call(partial(way, records)) for way in (merge, plain_merge))
        yield Timing("Match and merge", "import", size, ours, "a k-d tree and equal names", plain)
        seconds = time_call(partial(merge, made_up_records(count, 0)))
        yield Timing("Match and merge, all at one point", "import", size, seconds)
        verdicts = [Verdict(f"fire-{2 * n}", f"fire-{2 * n + 1}", n % 2 == 0) for n in range(count // 2)]
        seconds = time_call(partial(amend_fires, records, ShiftState(verdicts=verdicts[:VERDICTS]), NOW))
        yield Timing(
            f"The same, after {min(count // 2, VERDICTS):,} joins and partings", "import", size, seconds
        )
