"""Shortens the start and the exit of a process that runs Second Engine and nothing else."""

import atexit
import gc
import os
from functools import cache
from itertools import count

from .settings import OWN_PROCESS_SETTING

_OBJECTS_BETWEEN_COLLECTIONS = 50_000  # at Python's own pace, a tenth of the start goes on new modules
_COLLECTIONS_OF_THE_START = 14


@cache
def own_process() -> None:
    """For the commands and the dashboard, before they import any library. Never for a caller's program."""
    os.environ[OWN_PROCESS_SETTING] = "1"
    _collect_seldom_at_first()
    atexit.register(gc.freeze)  # the system frees the libraries' memory sooner than a last collection does


def _collect_seldom_at_first() -> None:
    """Only at first: later, a few objects of garbage can hold large tables."""
    usual, collections = gc.get_threshold(), count(1)

    def after_collection(phase: str, _: object) -> None:
        if phase == "stop" and next(collections) == _COLLECTIONS_OF_THE_START:
            gc.set_threshold(*usual)

    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    gc.callbacks.append(after_collection)
