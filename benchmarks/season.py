"""The summer of 2026 with every scan replayed. Reading the files and loading libraries are not timed.

It has no baseline: the only plain way that ends in minutes is this one, scoring all looks at once.
"""

from collections.abc import Iterator
from pathlib import Path
from time import perf_counter

from core.shift.state import DEFAULT_SLOTS
from research import season_replay as replay

from .harness import SHARED, Timing, is_chosen, time_call


def timings(scratch: Path) -> Iterator[Timing]:
    if not SHARED.is_dir() or not is_chosen("usual"):
        return
    history, heat = replay.read_season(SHARED)
    scans = heat.scans["first_seen"]
    scans = scans[scans.between(replay.START, replay.END)].drop_duplicates()  # two satellites share a time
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
    )
    yield Timing("Once scored: thresholds and dispatches for one fleet", "import", size, playing)
    every = time_call(lambda: replay.play_season(states, looks), 1)
    yield Timing("Once scored: 8 rules and 8 fleets, held level", "import", size, every)
