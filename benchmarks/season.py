"""The summer of 2026 with every scan replayed. Reading the files and loading libraries are not timed."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from time import perf_counter

import pandas as pd

from core.decisions.analysis.season import SEASON_MODEL
from core.decisions.board import score_reports
from core.heat.record import MEMORY_HOURS
from core.ignitions.model import load_model
from core.shift.state import DEFAULT_SLOTS
from core.sources.heat import heat_between
from core.sources.history import feed_at
from research import season_replay as replay

from .harness import SHARED, Timing, time_call

_SAMPLED_SCANS = 20


def timings(scratch: Path) -> Iterator[Timing]:
    if not SHARED.is_dir():
        return
    history, heat = replay.read_season(SHARED)
    model, scans = load_model(SEASON_MODEL), heat.scans["first_seen"]
    scans = scans[scans.between(replay.START, replay.END)].drop_duplicates()  # two satellites share a time

    def score_at(moments: pd.Series) -> None:
        """The obvious way: the board's own scoring, once a scan, of only the fires that are still small."""
        for at in moments:
            feed, seen = feed_at(history, at), heat_between(heat, at - pd.Timedelta(hours=MEMORY_HOURS), at)
            small = feed[~(feed["acres"] >= model.threshold_acres) & ~(feed["percent_contained"] >= 100)]
            score_reports(small, model, heat=replace(seen, reports=feed))

    score_at(scans.tail(1))
    sample = scans.sample(_SAMPLED_SCANS, random_state=0)
    each_scan = time_call(lambda: score_at(sample), 1) / _SAMPLED_SCANS
    start = perf_counter()
    states, looks = replay.scored_season(history, heat)
    scoring = perf_counter() - start
    playing = time_call(lambda: replay.by_chance(looks).sent(DEFAULT_SLOTS, cut=1))
    size = f"{len(scans):,} scans, {len(looks):,} looks"
    yield Timing(
        "A season from its records: heat, chances, thresholds and dispatches",
        "import",
        size,
        scoring + playing,
        f"Scoring at each scan (from {_SAMPLED_SCANS} of them)",
        each_scan * len(scans),
    )
    yield Timing("Once scored: thresholds and dispatches for one fleet", "import", size, playing)
    every = time_call(lambda: replay.play_season(states, looks), 1)
    yield Timing("Once scored: 8 rules and 8 fleets, held level", "import", size, every)
