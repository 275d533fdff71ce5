"""The log's SQLite file: its format, its transactions, and what its failures mean to a user."""

import json
import math
import operator
import os
import sqlite3
from collections.abc import Callable, Iterator, Mapping
from contextlib import closing, contextmanager, suppress
from datetime import UTC, datetime
from functools import cache
from pathlib import Path
from typing import Any
from urllib.parse import quote

import numpy as np
import pandas as pd
import pyarrow as pa
from pyarrow.json import ParseOptions, ReadOptions, read_json

from ..decisions.dispatch.flags import Flag, Level
from ..errors import UserError
from ..sources.columns.unit_words import STATUSES
from ..sources.schema import FIRE_COLUMNS, TIME, conform

FORMAT_VERSION = 2
WAIT_SECONDS = 15
ROWS_PER_READ = 2000

_TABLES = (
    """CREATE TABLE entries (
        id INTEGER PRIMARY KEY, at TEXT NOT NULL, saved_at TEXT NOT NULL, operator TEXT NOT NULL,
        action TEXT NOT NULL, subject TEXT NOT NULL, area TEXT, fire_id TEXT, name TEXT, reason TEXT,
        is_override INTEGER NOT NULL, advice TEXT, probability REAL, model TEXT, change TEXT NOT NULL,
        inputs TEXT NOT NULL, replaces INTEGER, undoes INTEGER, part_of INTEGER)""",
    "CREATE INDEX entries_by_time ON entries (at)",
    "CREATE INDEX entries_by_undoes ON entries (undoes) WHERE undoes IS NOT NULL",
    "CREATE INDEX entries_by_part ON entries (part_of) WHERE part_of IS NOT NULL",
    """CREATE TABLE sightings (
        id INTEGER PRIMARY KEY, at TEXT NOT NULL, fire_id TEXT NOT NULL, event TEXT NOT NULL,
        fire TEXT NOT NULL)""",
    "CREATE TABLE looks (id INTEGER PRIMARY KEY, at TEXT NOT NULL UNIQUE)",
    # The last two only index the others, so that a year of log is as quick as a day.
    """CREATE TABLE standing (
        subject TEXT PRIMARY KEY, entry INTEGER NOT NULL, action TEXT NOT NULL, at TEXT NOT NULL)""",
    "CREATE INDEX standing_by_action ON standing (action, at)",
    "CREATE TABLE in_feed (fire_id TEXT PRIMARY KEY, state TEXT NOT NULL)",
)
# `_TABLES` are format 1. No row is rewritten, so a send from then stands as an engine with no name.
_TO_FORMAT_2 = ("ALTER TABLE entries ADD COLUMN unit TEXT", "PRAGMA user_version = 2")
_AS_FORMAT_2 = "CREATE TEMP VIEW entries AS SELECT *, NULL AS unit FROM main.entries"
_APPEND_ONLY = tuple(
    f"CREATE TRIGGER {table}_refuse_{verb.lower()} BEFORE {verb} ON {table} "
    "BEGIN SELECT RAISE(ABORT, 'The log is append-only.'); END"
    for table in ("entries", "sightings", "looks")
    for verb in ("UPDATE", "DELETE")
)
_STAMPS = {"entries": ("at", "saved_at"), "sightings": ("at",), "looks": ("at",)}
_FIRE_TIMES = ["discovered_at", "as_of", "grown_at", "heat_at"]
_LISTED = operator.itemgetter(
    "unit", "kind", "station", "latitude", "longitude", "state", "county", "areas", "listed_at"
)
# What an entry cannot be used without, by its action: the column, and each key with how it is read.
_NEEDED_KEYS: dict[str, tuple[str, dict[str, Callable[[Any], object]]]] = {
    "send": ("inputs", {"fire_id": str}),
    "call_in": ("inputs", {"fire_id": str, "discovered_at": datetime.fromisoformat}),
    "correct_size": ("change", {"acres": math.isfinite}),
    "correct_position": ("change", {"latitude": math.isfinite, "longitude": math.isfinite}),
    "set_slots": ("change", {"slots": operator.index}),
    "set_drawdown": ("change", {"engines": operator.index}),
    "set_level": ("change", {"level": Level}),
    "size_up": ("change", {"reported": lambda flags: [*map(Flag, flags)]}),
    "set_status": ("change", {"status": STATUSES.__getitem__}),
    "set_roster": ("change", {"units": lambda units: [*map(_LISTED, units)]}),
    "set_zones": ("change", {"zones": operator.index}),
    "set_clock": ("change", {"time": datetime.fromisoformat, "speed": math.isfinite}),
}

_UNWRITABLE = (sqlite3.SQLITE_READONLY, sqlite3.SQLITE_CANTOPEN)
_ELSEWHERE = "To keep it elsewhere, set SECOND_ENGINE_HOME."
_CAUSES = {
    sqlite3.SQLITE_FULL: "is on a full disk. Free some space and try again",
    sqlite3.SQLITE_IOERR: "is on a disk that is full or failing. Free some space and try again",
    **dict.fromkeys(_UNWRITABLE, "cannot be opened for writing. Make it and its folder writable"),
    sqlite3.SQLITE_BUSY: "is locked by another program. Close that program and try again",
}
_CUT_SHORT = "is damaged: it was cut short or partly overwritten"
_OVERWRITTEN = "is damaged: it was overwritten, or parts of it are gone"
_UNREADABLE = "is damaged: one of its records cannot be read"
_DAMAGE = {sqlite3.SQLITE_CORRUPT: _CUT_SHORT, sqlite3.SQLITE_NOTADB: _OVERWRITTEN}


class LogError(UserError):
    """The log could not be read, or nothing was saved."""


class DamagedLogError(LogError):
    """The log is missing, empty or damaged. Only a backup or `start_new_log` gets past this."""

    def __init__(self, what: str, log: str = "The log") -> None:
        super().__init__(
            f"{log} {what}. Engines may be committed that no longer show. Restore a backup, or start a new "
            "log from the board and enter them again."
        )
        self.what = what


@contextmanager
def writing(path: Path, migrates: bool = True) -> Iterator[sqlite3.Connection]:
    """One transaction, alone among writers. When the block has ended, its rows are on the disk."""
    with _explained(path, "Not saved: the log"):
        if _is_unwritten(path):
            with _alone_in(path.parent):
                if _is_unwritten(path):
                    _begin(path)
        with closing(_connect(path)) as database:
            # A rollback journal, not a write-ahead one: that could not be read on a full or read-only disk.
            database.execute("PRAGMA synchronous = EXTRA")
            database.execute("PRAGMA fullfsync = ON")
            database.execute("BEGIN IMMEDIATE")
            if _checked_format(database, path) == 1 and migrates:
                for statement in _TO_FORMAT_2:  # in this transaction, so a kill leaves format 1 whole
                    database.execute(statement)
            yield database
            database.execute("COMMIT")
        _leave_marker(path)


@contextmanager
def reading(path: Path) -> Iterator[sqlite3.Connection]:
    """One consistent view, to be held briefly. A log that was never written reads as empty."""
    with _explained(path, "The log"):
        if _is_unwritten(path):
            with closing(_blank()) as database:
                yield database
            return
        with closing(_connect(path)) as database:
            database.execute("PRAGMA temp_store = MEMORY")
            database.execute("BEGIN")
            if _checked_format(database, path) == 1:  # reading changes nothing: the disk may be read-only
                database.execute(_AS_FORMAT_2)
            _leave_marker(path)
            yield database


def start_new_log(path: Path) -> Path | None:
    """Begin again where a log is damaged or missing, and return where the damaged file is now kept, if any.

    A sound log is left as it is, so a second desk that asks cannot set the first one's new log aside.
    """
    with _explained(path, "No new log was started: the log"), _alone_in(path.parent):
        with suppress(DamagedLogError):
            read_through(path)
            return None
        _leave_marker(path)
        aside = path.with_name(f"damaged-{datetime.now(UTC):%Y-%m-%d-%H%M%S-%f}-{path.name}")
        for old, new in ((path, aside), (_journal(path), _journal(aside))):
            with suppress(FileNotFoundError):
                old.rename(new)
        _begin(path)
    return aside if aside.exists() else None


def read_through(path: Path) -> None:
    """Read every page and record, to raise `DamagedLogError` for damage that daily use has not yet met."""
    with reading(path) as database:
        if database.execute("PRAGMA integrity_check(1)").fetchone()[0] != "ok":
            raise DamagedLogError(_CUT_SHORT)
    with _explained(path, "The log"):
        for table, columns in _STAMPS.items():
            for rows in read_batches(path, table):
                for text in (row[name] for row in rows for name in columns):
                    parse_stamp(text)
                if table == "entries":
                    _decode_entries(rows)
                elif table == "sightings":
                    decode_fires([decode(row["fire"]) for row in rows if row["event"] == "seen"])


def read_rows(path: Path, table: str) -> Iterator[sqlite3.Row]:
    for rows in read_batches(path, table):
        yield from rows


def read_batches(path: Path, table: str, after_id: int = 0) -> Iterator[list[sqlite3.Row]]:
    """An append-only table in order, a little at a time, so that no decision waits for a long read."""
    while True:
        with reading(path) as database:
            rows = database.execute(
                f"SELECT * FROM {table} WHERE id > ? ORDER BY id LIMIT ?", (after_id, ROWS_PER_READ)
            ).fetchall()
        if not rows:
            return
        yield rows
        after_id = rows[-1]["id"]


def still_holds(path: Path, table: str, row: sqlite3.Row) -> bool:
    """Whether a row read earlier is there yet. It is not once a backup or a new log has taken the place."""
    with reading(path) as database:
        return database.execute(f"SELECT * FROM {table} WHERE id = ?", (row["id"],)).fetchone() == row


def stamp(time: datetime) -> str:
    """UTC text of fixed width, which sorts as time does."""
    return pd.Timestamp(time).tz_convert("UTC").isoformat(timespec="microseconds")


def parse_stamp(text: str) -> pd.Timestamp:
    with _decoding():
        return pd.Timestamp(datetime.fromisoformat(text)).tz_convert("UTC")


def parse_stamps(stamps: pd.Series) -> pd.Series:
    with _decoding():
        return pd.to_datetime(stamps, utc=True, format="ISO8601").astype(TIME)


def encode(record: Mapping[str, Any]) -> str:
    """A record as JSON, without its missing values."""
    known = {name: value for name, value in record.items() if np.ndim(value) or not pd.isna(value)}
    return json.dumps(known, default=_plain, separators=(",", ":"))


def decode(text: str) -> dict[str, Any]:
    with _decoding():
        return {**json.loads(text)}


def decode_entry(row: sqlite3.Row) -> dict[str, dict[str, Any]]:
    """An entry's `change` and `inputs`. One that has lost what its action needs is damage."""
    records = {column: decode(row[column]) for column in ("change", "inputs")}
    column, readers = _NEEDED_KEYS.get(row["action"], ("change", {}))
    with _decoding():
        for key, read in readers.items():
            read(records[column][key])
    return records


def decode_fires(records: list[dict[str, Any]]) -> pd.DataFrame:
    """Records that came back from JSON, as a fires table."""
    fires = pd.DataFrame([{"has_time_of_day": True, "is_exercise": False} | record for record in records])
    times = fires.columns.intersection(_FIRE_TIMES)
    with _decoding():
        return conform(fires.assign(**{name: parse_stamps(fires[name]) for name in times}))


def decode_columns(texts: list[str], columns: Mapping[str, str]) -> pd.DataFrame:
    """Some columns, given with their types, of records in JSON. The rest never become Python objects."""
    kinds = {"float64": pa.float64(), "bool": pa.bool_(), "str": pa.string(), TIME: pa.timestamp("us", "UTC")}
    schema = pa.schema({name: kinds[kind] for name, kind in columns.items()})
    lines = "\n".join([*texts, ""]).encode() or b"\n"
    with _decoding():
        table = read_json(
            pa.BufferReader(lines),
            ReadOptions(use_threads=False, block_size=len(lines) + 1),
            ParseOptions(explicit_schema=schema, unexpected_field_behavior="ignore"),
        )
        return table.to_pandas().set_axis(range(len(texts)))  # a record that was blanked fails here


def _plain(value: Any) -> Any:
    if isinstance(value, datetime):
        return stamp(value)
    return value.tolist() if isinstance(value, np.generic | np.ndarray) else str(value)


def _decode_entries(rows: list[sqlite3.Row]) -> None:
    """As the board would, which rebuilds a fire from its entry where no feed shows it."""
    fires = []
    for row in rows:
        inputs = decode_entry(row)["inputs"]
        if row["action"] in ("send", "call_in"):
            fires.append({name: inputs[name] for name in FIRE_COLUMNS if name in inputs})
    decode_fires(fires)


def _marker(path: Path) -> Path:
    """A file that says a log was begun. It lies outside the `log` folder, to outlast the loss of that too."""
    folder = path.parent.parent if path.parent.name == "log" else path.parent
    return folder / f"{path.stem}-log-begun"


def _leave_marker(path: Path) -> None:
    is_practice = path.name.startswith(("exercise-", "replay-"))  # which anyone may delete
    with suppress(OSError):  # a full or read-only disk must still be read
        if not is_practice and not _marker(path).exists():
            _marker(path).touch()


def _journal(path: Path) -> Path:
    return path.with_name(f"{path.name}-journal")


def _is_unwritten(path: Path) -> bool:
    # The marker is made after the log, so it is looked for first: a log begun in between is not "missing".
    was_begun = _marker(path).exists()
    if not path.exists():
        if was_begun:
            raise DamagedLogError("is missing, though one was kept there")
        return True
    if path.stat().st_size == 0:
        raise DamagedLogError("is damaged: the file is empty")
    return False


@contextmanager
def _alone_in(folder: Path) -> Iterator[None]:
    """Held while a log is put in place. The system frees the lock if its process is killed."""
    folder.mkdir(parents=True, exist_ok=True)
    with closing(sqlite3.connect(folder / ".lock", timeout=WAIT_SECONDS, isolation_level=None)) as lock:
        lock.execute("BEGIN EXCLUSIVE")
        yield


def _begin(path: Path) -> None:
    """A log appears whole or not at all, so that an empty file is always damage."""
    draft = path.with_name(f"{path.name}-draft")
    for leftover in (draft, _journal(draft), _journal(path)):
        leftover.unlink(missing_ok=True)
    with closing(_blank()) as blank, closing(sqlite3.connect(draft)) as database:
        database.execute("PRAGMA fullfsync = ON")
        blank.backup(database)
    draft.replace(path)


def _connect(path: Path) -> sqlite3.Connection:
    never_creating = f"file:{quote(os.fsencode(path), safe='')}?mode=rw"
    database = sqlite3.connect(never_creating, uri=True, timeout=WAIT_SECONDS, isolation_level=None)
    database.row_factory = sqlite3.Row
    database.text_factory = bytes.decode  # SQLite's own failure to decode has no code to tell it by
    return database


def _blank() -> sqlite3.Connection:
    database = sqlite3.connect(":memory:", isolation_level=None)
    database.row_factory = sqlite3.Row
    for statement in (*_TABLES, *_APPEND_ONLY, *_TO_FORMAT_2):
        database.execute(statement)
    return database


def _columns(database: sqlite3.Connection) -> set[str]:
    query = """SELECT tables.name || '.' || columns.name
        FROM sqlite_master AS tables, pragma_table_info(tables.name) AS columns WHERE tables.type = 'table'"""
    return {name for (name,) in database.execute(query)}


@cache
def _needed_columns() -> set[str]:
    with closing(_blank()) as database:
        return _columns(database)


def _checked_format(database: sqlite3.Connection, path: Path) -> int:
    (version,) = database.execute("PRAGMA user_version").fetchone()
    if version > FORMAT_VERSION:
        raise LogError(f"The log {path} has format {version}, from a later release. Upgrade Second Engine.")
    # SQLite notices lost pages, but fills the rest of a partial one with zeros.
    if path.stat().st_size % database.execute("PRAGMA page_size").fetchone()[0]:
        raise DamagedLogError(_CUT_SHORT)
    if version < 1 or _needed_columns() - _columns(database) != ({"entries.unit"} if version == 1 else set()):
        raise DamagedLogError(_OVERWRITTEN)
    return version


@contextmanager
def _decoding() -> Iterator[None]:
    try:
        yield
    except (KeyError, ValueError, TypeError) as error:
        raise DamagedLogError(_UNREADABLE) from error


@contextmanager
def _explained(path: Path, opening: str) -> Iterator[None]:
    log = f"{opening} {path}"
    try:
        yield
    except DamagedLogError as error:
        raise DamagedLogError(error.what, log) from error
    except (json.JSONDecodeError, UnicodeDecodeError) as error:
        raise DamagedLogError(_UNREADABLE, log) from error
    except sqlite3.DatabaseError as error:
        primary_code = getattr(error, "sqlite_errorcode", 0) & 0xFF
        if primary_code in _DAMAGE:
            raise DamagedLogError(_DAMAGE[primary_code], log) from error
        cause = _CAUSES.get(primary_code, f"failed: {error}")
        raise LogError(f"{log} {cause}.", advice=_ELSEWHERE * (primary_code in _UNWRITABLE)) from error
    except OSError as error:
        raise LogError(
            f"{log} cannot be opened ({error.strerror}). Tell whoever runs this server.", advice=_ELSEWHERE
        ) from error
