"""`train` beside a busy process on every core, and the board beside `train`."""

import subprocess
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path

from joblib import cpu_count

from core.ignitions.training.examples import Recipe
from core.sources.options import ReadOptions
from core.study.job import TrainingJob, start_job
from tests.support.dashboard import chromium

from .board import page_seconds
from .busy_day import busy_day
from .harness import SHARED, Timing, is_chosen, sized, time_call
from .training import SOURCES, empty_home, time_training

FIRES = 2_000
_SOURCE = SOURCES["California's, 15 years"]


def train_for_the_page(records: Path, scratch: Path) -> None:
    """The job that the Evidence page starts."""
    empty_home(scratch)
    start_job(job := TrainingJob([records], "timed", ReadOptions(), Recipe(), None)).join()
    if job.error:
        raise job.error


WAYS: dict[str, Callable[[Path, Path], object]] = {"command": time_training, "page": train_for_the_page}


@contextmanager
def busy_cores() -> Iterator[None]:
    with ExitStack() as loops:
        for _ in range(cpu_count()):
            loops.callback(loops.enter_context(subprocess.Popen([sys.executable, "-c", "while 1: 0"])).kill)
        yield


@contextmanager
def repeating(work: Callable[[], object]) -> Iterator[None]:
    is_over, failures = threading.Event(), []

    def repeat() -> None:
        try:
            while not is_over.is_set():
                work()
        except Exception as failure:
            failures.append(failure)

    (thread := threading.Thread(target=repeat)).start()
    try:
        yield
    finally:
        is_over.set()
        thread.join()
    for failure in failures:
        raise failure


def training_timings(scratch: Path) -> Iterator[Timing]:
    for rows in sized(1_700, 17_000, 50_000):
        size = f"{_SOURCE.sample(rows, scratch / 'records.csv'):,} real fires"
        for way, train in WAYS.items():
            work = partial(train, scratch / "records.csv", scratch)
            alone = time_call(work, 1)
            with busy_cores():
                seconds = time_call(work, 1)
            yield Timing(
                "Train with half of each core", way, size, seconds, "Twice its time alone", 2 * alone
            )


def board_timings(scratch: Path) -> Iterator[Timing]:
    _SOURCE.sample(17_000, scratch / "records.csv")
    with busy_day(FIRES) as settings, chromium() as browser:
        idle = page_seconds(browser, scratch, settings)
        for way, train in WAYS.items():
            with repeating(partial(train, scratch / "records.csv", scratch)):
                board = page_seconds(browser, scratch, settings)
            for job, seconds in board.items():
                doing = f"{job}, while the {way} trains"
                yield Timing(doing, "page", f"{FIRES:,} fires", seconds, "With no training", idle[job])


def timings(scratch: Path) -> Iterator[Timing]:
    if SHARED.is_dir():
        yield from training_timings(scratch)
        if is_chosen("usual"):
            yield from board_timings(scratch)
