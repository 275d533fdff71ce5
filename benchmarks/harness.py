"""What every benchmark shares. A topic is a module here whose `timings(scratch)` yields `Timing`s."""

import subprocess
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from statistics import median
from tempfile import TemporaryFile
from typing import TypeVar

import psutil

ROOT = Path(__file__).resolve().parent.parent
SHARED = ROOT.parent / "shared" / "data"
SIZES = ("small", "usual", "ten-times")
chosen_sizes = set(SIZES)  # `--size` narrows it

_SAMPLE_SECONDS = 0.2
_MAXRSS_BYTES = 1 if sys.platform == "darwin" else 2**10
# A child's peak memory starts at its parent's, so a bare Python stands between the benchmark and the job.
_LAUNCHER = """
import os, sys, time
start, silence = time.perf_counter(), [(os.POSIX_SPAWN_OPEN, 1, os.devnull, os.O_WRONLY, 0)]
_, status, usage = os.wait4(os.posix_spawn(sys.argv[1], sys.argv[1:], os.environ, file_actions=silence), 0)
print(time.perf_counter() - start, usage.ru_maxrss)
sys.exit(status != 0)
"""

Input = TypeVar("Input")


@dataclass(frozen=True)
class Timing:
    job: str
    interface: str  # page, command or import
    size: str
    seconds: float
    baseline: str = ""
    baseline_seconds: float | None = None
    peak_mb: float | None = None


def sized(small: Input, usual: Input, ten_times: Input) -> list[Input]:
    """Those of a job's three inputs that this run is to time."""
    return [each for size, each in zip(SIZES, (small, usual, ten_times), strict=True) if is_chosen(size)]


def is_chosen(size: str) -> bool:
    """For a job that has an input of only one size."""
    return size in chosen_sizes


def time_call(call: Callable[[], object], repeats: int = 3) -> float:
    """Median wall seconds."""
    spans = []
    for _ in range(repeats):
        start = time.perf_counter()
        call()
        spans.append(time.perf_counter() - start)
    return median(spans)


def time_python(*words: object, cwd: Path = ROOT) -> tuple[float, float]:
    """Wall seconds of a fresh Python process, and the most megabytes that it and its workers held at once.

    One process's peak is exact. The sum over workers is sampled, and counts shared libraries once for each.
    """
    command = [sys.executable, "-S", "-c", _LAUNCHER, sys.executable, *map(str, words)]
    with (
        TemporaryFile("w+") as errors,
        subprocess.Popen(command, cwd=cwd, stdout=subprocess.PIPE, stderr=errors) as launcher,
    ):
        together = 0
        while launcher.poll() is None:
            with suppress(psutil.NoSuchProcess):
                family = psutil.Process(launcher.pid).children(recursive=True)
                together = max(together, sum(each.memory_info().rss for each in family))
            time.sleep(_SAMPLE_SECONDS)
        if launcher.returncode:
            errors.seek(0)
            raise RuntimeError(f"python {' '.join(command[5:])} failed:\n{errors.read()}")
        seconds, alone = map(float, launcher.communicate()[0].split())
    return seconds, max(together, alone * _MAXRSS_BYTES) / 2**20


def time_command(*words: object, cwd: Path = ROOT) -> tuple[float, float]:
    """Wall seconds and peak megabytes of `second-engine WORDS`, as the checkout in `cwd` has it."""
    return time_python("-m", "core.cli", *words, cwd=cwd)
