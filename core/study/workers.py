"""Worker processes for a training, started before its records are read."""

from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module

from joblib import Parallel, cpu_count, delayed, parallel_config

from ..process import own_process

_MOST_WORKERS = 6  # the fits of one model; each worker takes 150 MB


@contextmanager
def early_workers() -> Iterator[None]:
    """Workers take as long to start as a small file takes to fit, so they load while the caller reads.

    For a process of our own. `cpu_count` heeds a container's quota, and with one core there are none.
    """
    workers = min(cpu_count(), _MOST_WORKERS)
    with parallel_config(n_jobs=workers):
        loading = Parallel(return_as="generator", batch_size=1)(delayed(_load)() for _ in range(workers))
        try:
            yield
        finally:
            list(loading)


def _load() -> None:
    own_process()
    import_module("..ignitions.training.fitting", __package__)
