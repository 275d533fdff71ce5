"""The default install from nothing: its time, and its size on disk. It needs the package index."""

import compileall
import subprocess
import sys
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from venv import create

from .harness import ROOT, Timing, time_call


def on_disk(venv: Path) -> str:
    """In whole blocks, as `du -m` counts. Outside site-packages is a copy of pydeck's Jupyter extension."""
    packages, whole = (
        sum(path.lstat().st_blocks for path in folder.rglob("*")) / 2048 for folder in (venv / "lib", venv)
    )
    return f"{packages:,.0f} MB of site-packages, {whole:,.0f} MB in all"


def timings(scratch: Path) -> Iterator[Timing]:
    create(folder := scratch / "venv")  # with no pip of its own, so that only what we bring is counted
    pip = [sys.executable, "-m", "pip", "--python", folder, "install", "--quiet", "--no-compile", ROOT]
    seconds = time_call(partial(subprocess.run, pip, check=True), repeats=1)
    yield Timing("`pip install --no-compile .`", "command", on_disk(folder), seconds)
    seconds = time_call(partial(compileall.compile_dir, folder, quiet=2), repeats=1)
    yield Timing("Its bytecode, which plain pip adds", "command", on_disk(folder), seconds)
