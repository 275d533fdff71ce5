"""Empties one address's queue. A message is marked once it is taken, so a kill may repeat but not lose it."""

import logging
import sqlite3
import threading
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor

from filelock import FileLock, Timeout

from ..words import count
from .channels import Channel, Message
from .failures import Blame
from .history import Alert, alert_of
from .outbox import FIRE, TEST
from .settings import AlertSettings
from .store import outbox, outbox_path
from .wording import message_of, short_messages

FIRST_PAUSE_SECONDS, LONGEST_PAUSE_SECONDS = 5, 300
TRIES_IN_DOUBT = 2  # of the whole message, where a failure may be its fault or the address's
DIGEST_FROM = 3  # alerts that are due together
STORM_MESSAGES, STORM_SECONDS, STORM_PAUSE_SECONDS = 5, 900, 300

log = logging.getLogger(__name__)


class Courier:
    def __init__(self, channel: Channel, settings: AlertSettings) -> None:
        self.channel, self._settings = channel, settings
        # Messages that were taken and could not be marked, as on a full disk, which must not send them again.
        self._unmarked: list[tuple[list[Alert], bool]] = []
        self._sending = threading.Lock()

    def deliver(self, is_patient: bool = True) -> bool:
        """Send what is due, and say whether it all went. If not `is_patient`, no pause is waited out."""
        if not self._due(is_patient):
            return True
        # The system frees the lock of a process that is killed, so the next one need not wait.
        lock = FileLock(outbox_path().with_name(f"{self.channel.key}.lock"), timeout=0 if is_patient else 60)
        try:
            with self._sending, lock:
                self._mark_sent()
                while alerts := self._due(is_patient):
                    if not self._send(_next_message(alerts), is_patient):
                        return False
        except Timeout:
            return False
        return True

    def finish(self, seconds: float) -> None:
        """Wait so long for what is being sent, and start nothing more."""
        self._sending.acquire(timeout=max(seconds, 0))

    def _due(self, is_patient: bool) -> list[Alert]:
        key, now = self.channel.key, time.time()
        with outbox() as database:
            rows = database.execute(
                """SELECT alerts.* FROM deliveries JOIN alerts ON id = alert
                WHERE channel = ? AND sent_at IS NULL AND due_at <= ?
                AND NOT (is_repeat AND acknowledged_at IS NOT NULL)
                ORDER BY is_exercise, topic, iif(topic = ?, -level, 0), id""",
                (key, now, FIRE),
            ).fetchall()
            if rows and is_patient:
                if _is_backing_off(database, key, now):
                    return []
                level = _level_in_storm(database, key, now)
                if all(row["topic"] == FIRE and row["level"] <= level for row in rows):
                    return []
        return [alert_of(row) for row in rows]

    def _send(self, alerts: list[Alert], is_patient: bool) -> bool:
        """All of them or the first few. No one message that is refused may hold up those behind it."""
        channel = self.channel
        with outbox() as database:
            query = "SELECT cause, tries FROM failures WHERE channel = ?"
            cause, tries = database.execute(query, (channel.key,)).fetchone() or ("", 0)
        for some, message, is_short in self._ever_less(alerts):
            if (failure := channel.send(message)) is None:
                self._unmarked.append((some, is_short))
                self._mark_sent()
                if is_short:
                    log.warning("%s: an alert was refused, and went in a shortened form.", channel.label)
                log.info("%s: sent %s.", channel.label, count(len(some), "alert"))
                return True
            words = failure.words
            if failure.blame is Blame.ADDRESS or (failure.blame is Blame.EITHER and tries < TRIES_IN_DOUBT):
                break
        if not is_patient or words != cause:
            log.warning("%s: not sent, and kept to try again. %s", channel.label, words)
        with outbox(writes=True) as database:
            database.execute(
                """INSERT INTO failures VALUES (?1, ?2, 1, ?3)
                ON CONFLICT DO UPDATE SET cause = ?2, tries = tries + 1, tried_at = ?3""",
                (channel.key, words, time.time()),
            )
        return False

    def _ever_less(self, alerts: list[Alert]) -> Iterator[tuple[list[Alert], Message, bool]]:
        """The whole, then ever the first half, then the first alert's short forms."""
        lead, some = alerts[0], alerts
        is_repeat = self.channel.is_second and lead.topic != TEST
        while some:
            yield some, message_of(some, self._settings, is_repeat, self.channel.room), False
            some = some[: len(some) // 2]
        yield from (([lead], message, True) for message in short_messages(lead, is_repeat))

    def _mark_sent(self) -> None:
        while self._unmarked:
            key, now, (alerts, is_short) = self.channel.key, time.time(), self._unmarked[0]
            with outbox(writes=True) as database:
                database.executemany(
                    "UPDATE deliveries SET sent_at = ?, label = label || ? WHERE alert = ? AND channel = ?",
                    [(now, ", shortened" * is_short, alert.id, key) for alert in alerts],
                )
                database.execute("DELETE FROM failures WHERE channel = ?", (key,))
            self._unmarked.pop(0)


def deliver_now(settings: AlertSettings) -> bool:
    """To every address side by side, for a command that is about to exit."""
    with ThreadPoolExecutor(max(len(settings.channels), 1)) as pool:
        results = [pool.submit(Courier(channel, settings).deliver, False) for channel in settings.channels]
    return all(result.result() for result in results)


def _next_message(due: list[Alert]) -> list[Alert]:
    """A digest never mixes real fires with an exercise, or with a test."""
    alike = [one for one in due if (one.topic, one.is_exercise) == (due[0].topic, due[0].is_exercise)]
    return alike if len(alike) >= DIGEST_FROM else alike[:1]


def _is_backing_off(database: sqlite3.Connection, key: str, now: float) -> bool:
    failure = database.execute("SELECT * FROM failures WHERE channel = ? AND tries", (key,)).fetchone()
    if failure is None:
        return False
    pause = min(FIRST_PAUSE_SECONDS * 2 ** min(failure["tries"] - 1, 10), LONGEST_PAUSE_SECONDS)
    return 0 <= now - failure["tried_at"] < pause


def _level_in_storm(database: sqlite3.Connection, key: str, now: float) -> int:
    """Up to which alerts wait for the next digest: their reader has just been told of as bad, many times."""
    messages, last, level = database.execute(
        """SELECT count(DISTINCT sent_at), max(sent_at), max(level) FROM deliveries JOIN alerts ON id = alert
        WHERE channel = ? AND sent_at BETWEEN ? AND ? AND topic = ? AND NOT is_exercise""",
        (key, now - STORM_SECONDS, now, FIRE),
    ).fetchone()
    return level if messages >= STORM_MESSAGES and now - last < STORM_PAUSE_SECONDS else 0
