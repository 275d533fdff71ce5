"""Work that is done again and again in the background, whatever became of the last turn."""

import logging
import threading
from collections.abc import Callable

log = logging.getLogger(__name__)

REST_SECONDS = 60.0
GIVE_UP_SECONDS = 600.0


class Repeating:
    """Each turn has a thread of its own, so one that dies or hangs for good costs that turn alone.

    `work` returns whether it went well. After a turn that did not, `wake` waits out a rest.
    """

    def __init__(self, name: str, work: Callable[[], bool], every_seconds: float) -> None:
        self._name, self._work, self._every_seconds = name, work, every_seconds
        self._woken, self._stopped = threading.Event(), threading.Event()
        self._went_well = False

    def start(self, after: threading.Event | None = None) -> None:
        threading.Thread(target=self._repeat, args=(after,), name=self._name, daemon=True).start()

    def wake(self) -> None:
        """Take the next turn now."""
        self._woken.set()

    def stop(self) -> None:
        self._stopped.set()
        self.wake()

    def _repeat(self, after: threading.Event | None) -> None:
        if after:
            after.wait()
        while not self._stopped.is_set():
            self._woken.clear()
            self._went_well = False
            turn = threading.Thread(target=self._turn, name=f"{self._name} turn", daemon=True)
            turn.start()
            turn.join(GIVE_UP_SECONDS)
            if self._went_well:
                self._woken.wait(self._every_seconds)
            else:
                self._stopped.wait(min(self._every_seconds, REST_SECONDS))

    def _turn(self) -> None:
        try:
            self._went_well = self._work()
        except Exception:
            log.exception("%s failed, and will be tried again.", self._name)
