"""Shortens the start and the exit of a process that runs Second Engine and nothing else."""

import atexit
import gc
import os

from .settings import OWN_PROCESS_SETTING

_OBJECTS_BETWEEN_COLLECTIONS = 50_000  # at Python's 700, a tenth of the start goes on searching new modules


def own_process() -> None:
    """For the commands and the dashboard, before they import any library. Never for a caller's program."""
    os.environ[OWN_PROCESS_SETTING] = "1"
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    atexit.unregister(gc.freeze)
    atexit.register(gc.freeze)  # the system frees the libraries' memory sooner than a last collection does
