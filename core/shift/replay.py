"""A past day, played on a shared clock that reveals only what was known."""

import os
from contextlib import suppress
from dataclasses import dataclass
from datetime import date
from functools import lru_cache
from pathlib import Path

import pandas as pd

from ..errors import UserError
from ..heat.record import MEMORY_HOURS, Heat
from ..sources.exercise import EXERCISE_END, EXERCISE_NOW, EXERCISE_SOURCE, exercise_day, exercise_roster
from ..sources.feeds.goes_files import heat_of_scans
from ..sources.feeds.goes_store import watched_scans
from ..sources.growth import with_growth
from ..sources.heat import heat_beside, heat_between, read_heat
from ..sources.history import feed_at, read_history
from .book import Book, Desk, practice_book, real_book
from .outcomes import endings_of
from .sightings import last_look, read_looks, read_states
from .store import DamagedLogError, LogError

REPORTS_SETTING = "SECOND_ENGINE_REPORTS"
DAY_BEGINS = pd.Timedelta(hours=10)  # UTC: the small hours from Maine to California
DAY = pd.Timedelta(days=1)

_CLOCK = Desk("Clock", "all")


@dataclass(frozen=True, eq=False)
class Replay:
    """`history` holds outcomes, so pages take their fires from `fires_now` alone."""

    book: Book
    history: pd.DataFrame
    source: str
    heat: Heat | None = None  # of the whole day, so it too holds what is still to come

    @property
    def start(self) -> pd.Timestamp:
        return self.book.clock_span()[0]

    @property
    def end(self) -> pd.Timestamp:
        return self.book.clock_span()[1]

    def fires_now(self, now: pd.Timestamp | None = None) -> pd.DataFrame:
        """The feed as it stood at the book's time, or at an earlier `now`."""
        clock = self.book.now()
        return feed_at(self.history, min(now or clock, clock))

    def finish(self, desk: Desk) -> None:
        """Stop the clock for good, at every desk, which opens the scorecard."""
        self.book.set_clock(desk, until=self.book.now())


def start_replay(
    book: Book,
    history: pd.DataFrame,
    source: str,
    start: pd.Timestamp,
    end: pd.Timestamp,
    heat: Heat | None = None,
) -> Replay:
    """Set a new book's clock to `start`, paused. A book already under way goes on from where it is.

    The exercise has its own units. A replay has a copy of the real ones, all at their stations.
    """
    if book.clock() is None:
        with book.one_action() as new:
            if book.clock() is None:  # or another desk has just begun it
                new.set_clock(_CLOCK, start, until=end)
                if book.kind == "replay":
                    with suppress(DamagedLogError):
                        new.copy_roster(_CLOCK, real_book())
                else:
                    new.save_roster(_CLOCK, exercise_roster())
    return Replay(book, history, source, heat)


def replay_sources() -> list[str]:
    """Which of `log` and `reports` there is to replay from. A log that cannot be read is not offered."""
    has = {"log": False, "reports": bool(os.environ.get(REPORTS_SETTING))}
    with suppress(LogError):
        has["log"] = last_look(real_book()) is not None
    return [source for source in has if has[source]]


def replay_days(source: str) -> pd.Series:
    """How many fires were first seen on each date that a source covers."""
    first = _history(source, _version(source)).drop_duplicates("fire_id")
    return (first["as_of"].fillna(first["discovered_at"]) - DAY_BEGINS).dt.date.value_counts().sort_index()


def source_and_day(label: str) -> tuple[str, date]:
    """Of `reports-2024-07-24` or `log-2024-07-24`."""
    source, _, written = label.partition("-")
    try:
        return source, date.fromisoformat(written)
    except ValueError as error:
        raise UserError(f"'{label}' is not a day to replay. Write it like reports-2024-07-24.") from error


def open_replay(label: str, afresh: bool = False) -> Replay:
    """The current run of the day that `label` names. `afresh` starts another."""
    source, day = source_and_day(label)
    version = _version(source)
    history, heat = _one_day(source, version, day), _heat_of_day(source, version, day)
    start = _beginning(day)
    end = min(start + DAY, history[["as_of", "seen_to"]].max().max()) if source == "log" else start + DAY
    book = practice_book("replay", f"{source}-{day}", afresh)
    name = "this agency's log" if source == "log" else "saved reports"
    return start_replay(book, history, f"Replay of {day}, from {name}", start, end, heat)


def open_exercise(afresh: bool = False) -> Replay:
    """The current run of the simulated day. `afresh` starts another."""
    book = practice_book("exercise", "0", afresh)
    return start_replay(book, _exercise_day(), EXERCISE_SOURCE, EXERCISE_NOW, EXERCISE_END)


_exercise_day = lru_cache(maxsize=1)(exercise_day)


def _beginning(day: date) -> pd.Timestamp:
    return pd.Timestamp(day, tz="UTC") + DAY_BEGINS


def _version(source: str) -> tuple[object, ...]:
    """What a source's history is cached by. The log grows all day, and is read again once an hour."""
    if source == "log" and (looked := last_look(book := real_book())):
        return book, looked.floor("h"), book.path.stat().st_ino  # a new log is another file
    if source != "reports" or not os.environ.get(REPORTS_SETTING):
        raise UserError(
            f"There is no '{source}' to replay from. The log fills while the server runs.",
            advice=f"For saved reports, set {REPORTS_SETTING} to their folder.",
        )
    folder = Path(os.environ[REPORTS_SETTING])
    if not folder.exists():
        raise UserError(
            f"The folder of saved reports, {folder}, does not exist.", advice=f"{REPORTS_SETTING} names it."
        )
    return folder, folder.stat().st_mtime_ns


@lru_cache(maxsize=2)
def _history(source: str, version: tuple) -> pd.DataFrame:
    if source == "reports":
        return read_history(version[0])
    looks, states = read_looks(version[0]), read_states(version[0])
    endings = endings_of(states, looks, version[0].verdicts()).set_index("fire_id")
    fire = states["fire_id"]
    if "merged_into" in endings:
        fire = fire.map(endings["merged_into"]).fillna(fire)
    return with_growth(
        states.assign(
            seen_to=(states["replaced_at"] - pd.Timedelta(microseconds=1)).fillna(looks.max()),
            final_acres=fire.map(endings["final_acres"]),
            is_unsettled=fire.map(endings["outcome"].isna()),
        )
    )


@lru_cache(maxsize=8)
def _one_day(source: str, version: tuple, day: date) -> pd.DataFrame:
    """The states that can show on one day, which keeps each tick of the clock quick."""
    days = replay_days(source).index
    if day not in days:
        covered = f" They run from {days[0]} to {days[-1]}." if len(days) else ""
        raise UserError(f"No fires were recorded on {day}.{covered}")
    history, start = _history(source, version), _beginning(day)
    shown_from = history["as_of"].fillna(history["discovered_at"])
    return history[(shown_from <= start + DAY) & (history["seen_to"].fillna(shown_from) >= start - 2 * DAY)]


@lru_cache(maxsize=2)
def _heat_of_day(source: str, version: tuple, day: date) -> Heat | None:
    start, end = _beginning(day) - pd.Timedelta(hours=MEMORY_HOURS), _beginning(day) + DAY
    whole = heat_of_scans(watched_scans(start, end)) if source == "log" else _saved_heat(version)
    heat = whole and heat_between(whole, start, end)
    return heat if heat and len(heat.scans) else None


@lru_cache(maxsize=1)
def _saved_heat(version: tuple) -> Heat | None:
    path = heat_beside(version[0])
    return read_heat(path) if path else None
