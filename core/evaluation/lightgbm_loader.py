"""LightGBM for every module that uses it, with a plain error where it cannot be loaded."""

import os
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager

from ..errors import UserError
from ..settings import OWN_PROCESS_SETTING


class _Unloadable:
    """Fails on use and not on import, so that a page that can train still opens."""

    def __init__(self, cause: OSError) -> None:
        self.cause = cause

    def __getattr__(self, name: str) -> None:
        if name.startswith("_"):  # Python's own probes, such as for a module's file
            raise AttributeError(name)
        raise UserError(
            "LightGBM, which trains the models, cannot be loaded without the OpenMP library. On a Mac run "
            "'brew install libomp', or on Debian or Ubuntu 'apt install libgomp1'. Then start again."
        ) from self.cause


class _NoScikitLearn:
    """An import hook that hides scikit-learn from the thread that made it, and from no other."""

    def __init__(self) -> None:
        self.thread = threading.get_ident()

    def find_spec(self, name: str, *_: object) -> None:
        if name == "sklearn" and threading.get_ident() == self.thread:
            raise ModuleNotFoundError(name=name)


@contextmanager
def _trees_alone() -> Iterator[None]:
    """Where LightGBM finds scikit-learn it imports it, which takes longer than all of `rank`.

    That serves only `LGBMClassifier` and its kin. We use none, but a program that imports us may.
    """
    hook = _NoScikitLearn()
    if os.environ.get(OWN_PROCESS_SETTING):
        sys.meta_path = [hook, *sys.meta_path]  # a new list, since other threads may be walking the old
    try:
        yield
    finally:
        sys.meta_path = [finder for finder in sys.meta_path if finder is not hook]


try:
    with _trees_alone():
        import lightgbm as lightgbm
except OSError as error:  # its wheels leave OpenMP to the system, and macOS comes without it
    lightgbm = _Unloadable(error)  # type: ignore[assignment]
