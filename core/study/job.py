"""`train` and then `study` for a dashboard, in a process of their own, so that the board stays live."""

import json
import os
import pickle
import re
import subprocess
import sys
import threading
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ..errors import UserError
from ..extras import require_extra
from ..ignitions.model import available_models, trained_models_folder
from ..ignitions.training.examples import Recipe
from ..settings import SHIPPED_MODELS
from ..sources.options import ReadOptions
from ..sources.tables.reader import Source
from .plan import Plan

_ONE_AT_A_TIME = threading.Lock()  # a job takes every core, and dispatchers share the machine
_last_jobs: dict[str, "TrainingJob"] = {}  # by owner


@dataclass
class TrainingJob:
    """Its thread writes the fields from `doing` on, and a page reads them. No `plan` means no study."""

    files: Sequence[Source]
    name: str
    options: ReadOptions
    recipe: Recipe
    plan: Plan | None
    may_replace: bool = False
    owner: str = ""
    answers: dict[str, Any] = field(default_factory=dict)  # the form as it was sent, to show again
    doing: tuple[str, int, int] = ("Starting", 0, 1)
    notices: list[str] = field(default_factory=list)
    is_trained: bool = False
    is_running: bool = False
    error: UserError | None = None
    _stopped: threading.Event = field(default_factory=threading.Event)

    @property
    def folder(self) -> Path:
        return trained_models_folder() / self.name

    @property
    def should_stop(self) -> bool:
        return self._stopped.is_set()

    def stop(self) -> None:
        """At its next step, so that no model is left half written."""
        self._stopped.set()


def running_job() -> TrainingJob | None:
    return next((job for job in list(_last_jobs.values()) if job.is_running), None)


def last_job_of(owner: str) -> TrainingJob | None:
    return _last_jobs.get(owner)


def start_job(job: TrainingJob) -> threading.Thread:
    if not re.fullmatch(r"[A-Za-z0-9][A-Za-z0-9_-]{0,39}", job.name):
        raise UserError(
            "Name the model with up to 40 letters, digits, hyphens and underscores, as in district-4."
        )
    if job.plan:
        require_extra("tuning", "A study")
    taken = {name.casefold(): folder for name, folder in available_models().items()}.get(job.name.casefold())
    if taken and taken.parent == SHIPPED_MODELS:
        raise UserError(f"{job.name} is the name of a shipped model. Choose another.")
    if taken and not job.may_replace:
        raise UserError(
            f"There is already a model called {job.name}. Choose another name, or allow replacing it."
        )
    if not _ONE_AT_A_TIME.acquire(blocking=False):
        raise UserError("Another model is being trained on this server. Try again when it has finished.")
    job.name = taken.name if taken else job.name  # in the letter case that it has
    job.is_running, _last_jobs[job.owner] = True, job
    thread = threading.Thread(target=_run, args=(job,), daemon=True)
    thread.start()
    return thread


def _run(job: TrainingJob) -> None:
    try:
        _follow(job)
    except OSError as error:
        job.error = UserError(f"The work failed ({error}).")
    finally:
        job.files, job.is_running = (), False
        job.stop()
        _ONE_AT_A_TIME.release()


def _follow(job: TrainingJob) -> None:
    """Hand the work to `job_process`, and copy its reports into the job. Closing its input stops it."""
    command = [sys.executable, "-m", f"{__package__}.job_process"]
    settings = os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)}
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=settings) as process:
        orders, reports = process.stdin, process.stdout
        assert orders is not None and reports is not None
        pickle.dump((job.files, job.folder, job.options, job.recipe, job.plan), orders)
        orders.flush()

        def close_when_stopped() -> None:
            job._stopped.wait()
            with suppress(OSError):
                orders.close()

        threading.Thread(target=close_when_stopped, daemon=True).start()
        for line in reports:
            match json.loads(line):
                case ["doing", doing, done, steps]:
                    job.doing = (doing, done, steps)
                case ["notice", notice] if notice not in job.notices:
                    job.notices.append(notice)
                case ["trained"]:
                    job.is_trained = True
                case ["ended", error]:
                    job.error = error and UserError(error)
                    return
    job.error = UserError("The work ended early. The server may have run out of memory.")
