"""The log: saving a decision, the record of fires, and `log`."""

import json
import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing
from itertools import count
from pathlib import Path
from unittest.mock import patch

import numpy as np
import pandas as pd

from core.decisions.board import rank_fires
from core.ignitions.model import load_model
from core.shift.book import Book, Desk, real_book
from core.shift.running_record import current_endings
from core.shift.store import encode, stamp, writing
from core.sources.exercise import EXERCISE_NOW, exercise_day
from core.sources.history import feed_at

from .harness import Timing, sized, time_call, time_command, time_python

ENTRIES_A_DAY = 100
DAYS = (7, 365, 3_650)
RECORD_DAYS = (7, 36, 365)
FIRES_A_DAY = 110
STATES_A_FIRE = 4
LOOKS_A_DAY = 288
DESK = Desk("Desk", "all")

_PLAIN_EXPORT = """
import json, sqlite3, sys, pandas as pd
log = pd.read_sql("SELECT * FROM log", sqlite3.connect(sys.argv[1]))
log.join(pd.DataFrame(map(json.loads, log.pop("inputs"))), rsuffix="_then").to_csv(sys.stdout)
"""


def fill(book: Book, days: int, fire: dict) -> None:
    """Passes with a whole board row each, in one transaction: one at a time would take too long."""
    times = pd.date_range(
        end=pd.Timestamp.now("UTC"), periods=days * ENTRIES_A_DAY, freq=pd.Timedelta(days=1) / ENTRIES_A_DAY
    )
    inputs = encode(fire)
    with writing(book.path) as database:
        database.executemany(
            """INSERT INTO entries (at, saved_at, operator, action, subject, area, fire_id, is_override,
            change, inputs) VALUES (?1, ?1, 'Desk', 'pass', 'engine:' || ?2, 'all', ?2, 0, '{}', ?3)""",
            ((stamp(at), f"past-{number}", inputs) for number, at in enumerate(times)),
        )
        database.execute("INSERT INTO standing SELECT subject, id, action, at FROM entries")


def saving(book: Book, size: str, fire: dict, scratch: Path) -> Iterator[Timing]:
    numbers = count()

    def decide() -> None:
        book.pass_on(DESK, fire | {"fire_id": str(next(numbers))})
        book.state()

    with closing(sqlite3.connect(scratch / f"{size}.sqlite")) as plain:
        with closing(sqlite3.connect(book.path)) as ours:
            entries = pd.read_sql("SELECT at, fire_id, action, inputs FROM entries", ours)
        entries.to_sql("log", plain, index=False)
        plain.executescript("PRAGMA journal_mode = WAL; CREATE INDEX by_time ON log (at)")

        def decide_plainly() -> None:
            now = pd.Timestamp.now("UTC")
            with plain:
                plain.execute(
                    "INSERT INTO log VALUES (?, ?, 'pass', ?)", (stamp(now), next(numbers), encode(fire))
                )
            dict(
                plain.execute(
                    "SELECT fire_id, action FROM log WHERE at > ?", [stamp(now - pd.Timedelta(days=1))]
                )
            )

        baseline = "a SQLite insert, and the last day by an index", time_call(decide_plainly, 11)
    yield Timing("Save a decision and read what stands", "import", size, time_call(decide, 11), *baseline)
    yield Timing("Ask whether anything changed", "import", size, time_call(book.revision, 51))
    seconds, peak_mb = time_command("log")
    plain_seconds, _ = time_python("-c", _PLAIN_EXPORT, scratch / f"{size}.sqlite")
    yield Timing("log", "command", size, seconds, "pandas, from SQLite to CSV", plain_seconds, peak_mb)


def sending(book: Book, units: int, fire: dict) -> Timing:
    """With half of the roster already out."""
    names, numbers = [f"E-{number}" for number in range(units)], count()
    book.save_roster(DESK, pd.DataFrame({"unit": names, "latitude": 40.0, "longitude": -122.0}))

    def send(ledger: Book) -> None:
        number = next(numbers)
        ledger.send(DESK, fire | {"fire_id": f"sent-{number}"}, unit=names[number], eta_minutes=20)

    with book.one_action() as together:
        for _ in range(units // 2):
            send(together)
    seconds = time_call(lambda: (send(book), book.state().units), 7)
    return Timing("Send a unit and place every unit", "import", f"{units} units", seconds)


def fill_record(book: Book, days: int, fire: dict) -> None:
    """Made-up fires with a whole board row each, which change every three hours and then leave."""
    looks = pd.date_range(
        end=pd.Timestamp.now("UTC") - pd.Timedelta(hours=1), periods=days * LOOKS_A_DAY, freq="5min"
    )
    stamps, random, usual = [stamp(at) for at in looks], np.random.default_rng(0), json.loads(encode(fire))
    firsts = random.integers(len(looks), size=days * FIRES_A_DAY)
    luck = random.random((len(firsts), 3))
    steps = np.add.outer(firsts, 36 * np.arange(STATES_A_FIRE + 1))

    def sightings() -> Iterator[tuple[str, ...]]:
        for place in np.argsort(steps, axis=None)[: (steps < len(looks)).sum()]:
            number, step = divmod(int(place), STATES_A_FIRE + 1)
            north, east, size = luck[number]
            own = {
                "fire_id": f"past-{number}",
                "name": f"Fire {number}",
                "discovered_at": stamps[firsts[number]],
            }
            own |= {"latitude": 32 + 16 * north, "longitude": -123 + 40 * east}
            state = usual | own | {"acres": round(0.1 + 3 * 5**step * size**40, 1)}
            event = ("seen", json.dumps(state)) if step < STATES_A_FIRE else ("left", "{}")
            yield stamps[steps[number, step]], own["fire_id"], *event

    with writing(book.path) as database:
        database.executemany("INSERT INTO looks (at) VALUES (?)", [(at,) for at in stamps])
        database.executemany("INSERT INTO sightings VALUES (NULL, ?, ?, ?, ?)", sightings())


def record(book: Book, size: str) -> Iterator[Timing]:
    seconds, peak_mb = time_command("log", "training")
    yield Timing("log training", "command", size, seconds, peak_mb=peak_mb)

    def after_a_look() -> None:
        with writing(book.path) as database:
            now = stamp(pd.Timestamp.now("UTC"))
            database.execute("INSERT INTO looks (at) VALUES (?)", (now,))
            database.execute(
                """INSERT INTO sightings SELECT NULL, ?, fire_id, event, fire FROM sightings
                WHERE event = 'seen' ORDER BY id DESC LIMIT 1""",
                (now,),
            )
        current_endings(book)

    yield Timing("Bring the record up to date", "import", size, time_call(after_a_look))


def board_row() -> dict:
    board = rank_fires(feed_at(exercise_day(), EXERCISE_NOW), load_model(), 3)
    return board.iloc[0].to_dict() | {"is_exercise": False}


def timings(scratch: Path) -> Iterator[Timing]:
    fire = board_row()
    for days in sized(*DAYS):
        with patch.dict(os.environ, SECOND_ENGINE_HOME=str(scratch / str(days))):
            fill(real_book(), days, fire)
            yield from saving(real_book(), f"{days:,} days of log", fire, scratch)
    for days in sized(*RECORD_DAYS):
        with patch.dict(os.environ, SECOND_ENGINE_HOME=str(scratch / f"record {days}")):
            fill_record(real_book(), days, fire)
            yield from record(real_book(), f"{days} days of record, {days * FIRES_A_DAY:,} fires")
    for units in sized(20, 200, 2_000):
        yield sending(Book(scratch / f"{units} units" / "real.sqlite"), units, fire)
