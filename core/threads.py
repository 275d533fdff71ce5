"""How work shares the cores: each library call on one thread, and whole jobs side by side.

The threads of OpenMP and BLAS meet after every small step, and spin while they wait. When another process,
or a container's quota, holds one of them up, the rest burn their turns, and seconds become minutes.
"""

import os
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from typing import TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")

_MOST_THREADS = 4  # more only wait for the interpreter, each holding a batch in memory
_SETTINGS = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS")


def keep_libraries_to_one_thread() -> None:
    """For this process and its children. A library reads this as it loads, so it comes before NumPy."""
    os.environ.update(dict.fromkeys(_SETTINGS, "1"))


def in_threads(job: Callable[[Item], Result], items: Sequence[Item]) -> Iterator[Result]:
    """`map` on the cores that this process may use, for jobs whose time goes to NumPy or Arrow.

    The first runs alone, and loads what they share. Only a few run ahead of the reader.
    """
    yield from map(job, items[:1])
    if len(items) > 1:
        from concurrent.futures import Future, ThreadPoolExecutor

        from joblib import cpu_count  # which heeds a container's quota

        threads = min(cpu_count(), _MOST_THREADS)
        with ThreadPoolExecutor(threads) as pool:
            begun: deque[Future[Result]] = deque()
            for item in items[1:]:
                begun.append(pool.submit(job, item))
                if len(begun) > threads:
                    yield begun.popleft().result()
            yield from (future.result() for future in begun)
