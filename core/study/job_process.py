"""The process that does a `TrainingJob`. It takes the server's orders, and reports in lines of JSON.

It keeps the usual priority. A lower one starves it beside any busy process, and spares a redraw only 40 ms.
"""

import json
import logging
import os
import pickle
import sys
import threading
import traceback
from typing import Any

from ..errors import UserError
from .results import FILE_NAME, STUDY_FOLDER


class _Reporter(logging.Handler):
    def __init__(self) -> None:
        super().__init__(logging.WARNING)
        self._server = os.fdopen(os.dup(1), "w", buffering=1)
        os.dup2(2, 1)  # whatever a library prints goes to the server's console
        self._stopped = threading.Event()

    def tell(self, *words: Any) -> None:
        print(json.dumps(words), file=self._server)

    def emit(self, record: logging.LogRecord) -> None:
        self.tell("notice", record.getMessage())

    def await_stop(self) -> None:
        os.read(0, 1)  # which returns when the server closes the pipe, or dies
        self._stopped.set()

    def progress(self, doing: str, done: int, steps: int) -> None:
        if self._stopped.is_set():
            raise UserError("Stopped. Start again with the same files, and it goes on from there.")
        self.tell("doing", doing, int(done), int(steps))


def _train_and_study(reporter: _Reporter) -> None:
    files, folder, options, recipe, plan = pickle.load(sys.stdin.buffer)  # made by the server, not by a user
    threading.Thread(target=reporter.await_stop, daemon=True).start()
    from .fit_runner import fit_cache
    from .run import study
    from .train import train
    from .workers import early_workers

    with early_workers():
        train(files, folder, options, recipe, reporter.progress, cache=fit_cache())
    for name in (FILE_NAME, "report.html"):  # of the model that this one replaced
        (folder / STUDY_FOLDER / name).unlink(missing_ok=True)
    reporter.tell("trained")
    if plan:
        study(files, folder / STUDY_FOLDER, options, recipe, plan, reporter.progress)


def main() -> None:
    reporter = _Reporter()
    logging.getLogger(str(__package__).rpartition(".")[0]).addHandler(reporter)
    try:
        _train_and_study(reporter)
        reporter.tell("ended", None)
    except UserError as error:
        reporter.tell("ended", str(error))
    except Exception as error:
        traceback.print_exception(error)
        reporter.tell("ended", f"The work failed ({type(error).__name__}: {error}).")


if __name__ == "__main__":
    main()
