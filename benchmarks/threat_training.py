"""`train-threat`, into a scratch folder. It reads whole public archives, so it has only the one size."""

from collections.abc import Iterator
from pathlib import Path

from .harness import SHARED, Timing, is_chosen, time_command


def timings(scratch: Path) -> Iterator[Timing]:
    if SHARED.is_dir() and is_chosen("usual"):
        seconds, peak_mb = time_command("train-threat", SHARED, "--output", scratch / "model")
        yield Timing("train-threat", "command", "the real archives", seconds, peak_mb=peak_mb)
