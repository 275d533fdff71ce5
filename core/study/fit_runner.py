"""Runs a study's fits side by side, remembers them, and reports progress."""

import hashlib
import shutil
import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path
from typing import Any, TypeVar

from joblib import Memory, Parallel, delayed
from threadpoolctl import threadpool_limits

from ..ignitions.training.fitting import Progress
from ..settings import home

Result = TypeVar("Result")

_KEPT_SECONDS = 7 * 24 * 3600
_MOST_BYTES = "4G"
_LIBRARIES = ("lightgbm", "numpy", "pandas", "scikit-learn")


def fit_cache() -> Memory:
    """The cache of fits by this very code. It holds pickles, so it stays at home, apart from any output.

    joblib watches only the cached function's own text, not what that calls.
    """
    core = Path(__file__).parent.parent
    sources = [path for part in ("evaluation", "ignitions") for path in (core / part).rglob("*.py")]
    digest = hashlib.sha256(" ".join(map(version, _LIBRARIES)).encode())
    for path in [*sorted(sources), core / "study" / "rival_learners.py"]:
        digest.update(path.read_bytes())
    folder = home() / "cache" / "fits" / digest.hexdigest()[:16]
    for other in folder.parent.glob("*"):
        if other != folder and time.time() - other.stat().st_mtime > _KEPT_SECONDS:
            shutil.rmtree(other, ignore_errors=True)
    cache = Memory(folder, verbose=0)
    cache.reduce_size(_MOST_BYTES)
    return cache


@dataclass(frozen=True)
class FitRunner:
    cache: Memory
    progress: Progress
    workers: int

    def run(self, doing: str, job: Callable[..., Result], each: Iterable[tuple[Any, ...]]) -> list[Result]:
        """`job(*arguments)` for each, in order. Without a name for what it is `doing`, it reports nothing."""
        calls = [delayed(self.cache.cache(job))(*arguments) for arguments in each]
        results: list[Result] = []
        with threadpool_limits(1):  # for a caller's program, whose libraries are as it set them
            for result in Parallel(self.workers, return_as="generator", max_nbytes=None)(calls):
                results.append(result)
                if doing:
                    self.progress(doing, len(results), len(calls))
        return results
