"""Worker processes for a training, started before its records are read."""

import os
import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from importlib import import_module

import psutil
from joblib import Parallel, cpu_count, delayed, parallel_config

from ..process import own_process

_MOST_WORKERS = 6  # the fits of one model; each worker takes 150 MB


@contextmanager
def early_workers() -> Iterator[None]:
    """Workers take as long to start as a small file takes to fit, so they load while the caller reads.

    For the main thread of a process of our own. `cpu_count` heeds a container's quota, and with one core
    there are no workers.
    """
    workers = min(cpu_count(), _MOST_WORKERS)
    with parallel_config("loky", n_jobs=workers, initializer=_start_worker, initargs=(os.getpid(),)):
        # Ctrl-C reaches the workers too. They inherit this deafness, and the caller stops them.
        handler = signal.signal(signal.SIGINT, signal.SIG_IGN)
        try:
            started = Parallel(return_as="generator")([delayed(int)()])
        finally:
            signal.signal(signal.SIGINT, handler)
        try:
            yield
        finally:
            list(started)


def _start_worker(parent: int) -> None:
    def end_with_parent() -> None:
        with suppress(psutil.NoSuchProcess):
            psutil.Process(parent).wait()
        os._exit(1)

    threading.Thread(target=end_with_parent, daemon=True).start()
    own_process()
    import_module("..ignitions.training.fitting", __package__)
