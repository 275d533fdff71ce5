"""The log: saving a decision, reading what stands, exporting, and the record of fires."""

import json
import os
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from itertools import count
from pathlib import Path
from statistics import median
from unittest.mock import patch

import numpy as np
import pandas as pd

from core.decisions.board import rank_fires
from core.ignitions.model import load_model
from core.shift.book import Book, Desk, real_book
from core.shift.outcomes import fire_endings, training_set
from core.shift.running_record import current_endings
from core.shift.store import encode, stamp, writing
from core.shift.table import log_table
from core.sources.exercise import EXERCISE_NOW, exercise_day
from core.sources.history import feed_at
from core.sources.tables.export import to_csv
from tests.support.board import BoardPage
from tests.support.dashboard import SCREEN, chromium, running_dashboard
from tests.support.feeds import feed_server
from tests.support.weather import weather_services

from .harness import Timing, time_call, time_python
from .refreshes import made_up_feed

ENTRIES_A_DAY = 100
DAYS = {"a week": 7, "a year": 365, "ten years": 3650}
FIRES_A_DAY = 110
STATES_A_FIRE = 4
LOOKS_A_DAY = 288
DESKS = 5
DESK = Desk("Desk", "all")

# In the browser, from the click to the frame that shows "Saved".
_CLICK_TO_SAVED = """(root, [label, words]) => new Promise(done => {
    const buttons = [...root.querySelectorAll('[data-section="ranked"] button')]
    const button = buttons.find(each => each.textContent === label), start = performance.now()
    const look = () => root.querySelector('.last').textContent.includes(words)
        ? done((performance.now() - start) / 1000) : requestAnimationFrame(look)
    button.click()
    look()
})"""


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
    plain, numbers = scratch / "log.csv", count()
    exported = time_call(lambda: plain.write_text(to_csv(log_table(book)), encoding="utf-8"), 1)
    row = log_table(book).tail(1)

    def decide() -> None:
        book.pass_on(DESK, fire | {"fire_id": str(next(numbers))})
        book.state()

    def decide_plainly() -> None:
        row.to_csv(plain, mode="a", header=False, index=False)
        pd.read_csv(plain, usecols=["fire_id", "action"], dtype="str").drop_duplicates("fire_id", keep="last")

    baseline = ("append to a CSV and read it back", time_call(decide_plainly, 1))
    yield Timing("Save a decision and read what stands", "import", size, time_call(decide, 11), *baseline)
    yield Timing("Ask whether anything changed", "import", size, time_call(book.revision, 51))
    yield Timing("Export the log", "import", size, exported)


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


def record_view(book: Book, size: str) -> Iterator[Timing]:
    """Each way is first run in a process of its own, for its peak memory."""
    cold = "from core.shift import book, {0}; {0}.{1}(book.real_book())"
    seconds, peak_mb = time_python("-c", cold.format("running_record", "current_endings"))
    whole_seconds, whole_mb = time_python("-c", cold.format("outcomes", "fire_endings"))
    baseline = f"decode every sighting whole ({whole_mb:,.0f} MB)"
    yield Timing("Read the record, with start-up", "import", size, seconds, baseline, whole_seconds, peak_mb)

    def after_a_look(read: Callable[[Book], pd.DataFrame]) -> None:
        with writing(book.path) as database:
            now = stamp(pd.Timestamp.now("UTC"))
            database.execute("INSERT INTO looks (at) VALUES (?)", (now,))
            database.execute(
                """INSERT INTO sightings SELECT NULL, ?, fire_id, event, fire FROM sightings
                WHERE event = 'seen' ORDER BY id DESC LIMIT 1""",
                (now,),
            )
        read(book)

    if to_csv(training_set(current_endings(book))) != to_csv(training_set(fire_endings(book))):
        raise RuntimeError("The two ways of reading the record disagree.")
    seconds = time_call(lambda: after_a_look(current_endings))
    whole_seconds = time_call(lambda: after_a_look(fire_endings), 1)
    yield Timing("Bring the record up to date", "import", size, seconds, "read it all again", whole_seconds)


def five_desks(home: Path) -> Timing:
    with ExitStack() as stack:
        feeds, weather = stack.enter_context(feed_server()), stack.enter_context(weather_services())
        feeds.serve_fires(made_up_feed(700))
        address = stack.enter_context(running_dashboard(home, **feeds.settings() | weather.settings))
        browser = stack.enter_context(chromium())
        desks = [
            BoardPage(browser.new_page(viewport=SCREEN), f"{address}/?fires=live&desk={n}")
            for n in range(DESKS)
        ]
        spans = []
        for _ in range(4):
            for label, words in (("Send", "Engine sent"), ("Release", "Engine released")):
                time.sleep(3)  # the other desks catch up
                spans.append(desks[0].page.locator(".board").evaluate(_CLICK_TO_SAVED, [label, words]))
    size = f"a year of log, {DESKS} desks, 700 fires"
    return Timing("Click to a decision shown as saved", "page", size, median(spans))


def timings(scratch: Path) -> Iterator[Timing]:
    board = rank_fires(feed_at(exercise_day(), EXERCISE_NOW), load_model(), 3)
    fire = board.iloc[0].to_dict() | {"is_exercise": False}
    for size in ("a week", "a year"):  # first, since a child's peak memory is never below this process's
        with patch.dict(os.environ, SECOND_ENGINE_HOME=str(scratch / f"{size} of record")):
            fill_record(real_book(), DAYS[size], fire)
            yield from record_view(real_book(), f"{size} of record, {DAYS[size] * FIRES_A_DAY:,} fires")
    for size, days in DAYS.items():
        with patch.dict(os.environ, SECOND_ENGINE_HOME=str(scratch / size)):
            fill(real_book(), days, fire)
            yield from saving(real_book(), f"{size} of log", fire, scratch)
    for units in (20, 200):
        yield sending(Book(scratch / f"{units} units" / "real.sqlite"), units, fire)
    yield five_desks(scratch / "a year")
