import json
import os
import shutil
import sqlite3
import subprocess
import sys
import tempfile
from contextlib import closing
from pathlib import Path

import pytest

from core.settings import ROOT
from core.shift.book import Book, ConflictError, practice_book, real_book
from core.shift.sightings import read_states
from core.shift.store import DamagedLogError, LogError, start_new_log, writing
from core.shift.table import log_table
from core.sources.tables.export import to_csv
from tests.support.shift import DAY, NOON, fire

forks = pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")


@pytest.fixture
def book(tmp_path):
    return Book(tmp_path / "real.sqlite")


def trial(name, folder):
    command = [sys.executable, "-m", "tests.support.log_writers", name, folder]
    return json.loads(subprocess.run(command, cwd=ROOT, stdout=subprocess.PIPE, check=True).stdout)


def run_sql(book, script):
    with closing(sqlite3.connect(book.path)) as database:
        database.executescript(script)


@pytest.mark.slow
@forks
def test_200_kills_during_writes_lose_no_acknowledged_decision_and_split_no_swap(book):
    result, table = trial("kills", book.path.parent), log_table(book)
    sent = table.loc[table["action"] == "send", "fire_id"]
    assert result["torn"] > 0, "no kill landed inside a transaction"
    assert len(result["acknowledged"]) >= 200
    assert set(result["acknowledged"]) <= set(sent)
    assert result["commitments"] == [1]
    assert (table["action"] == "release").sum() == len(sent) - 1
    with closing(sqlite3.connect(book.path)) as database:
        assert database.execute("PRAGMA integrity_check").fetchall() == [("ok",)]


@forks
def test_ten_writers_at_once_fill_the_slots_exactly_and_lose_nothing(book):
    acknowledged = trial("race", book.path.parent)["acknowledged"]
    state = book.state()
    assert (len(state.commitments), len(state.passes)) == (25, 100)
    assert sorted(acknowledged) == sorted([*state.commitments, *state.passes])


@forks
def test_a_file_that_cannot_grow_gives_a_clear_error_and_keeps_what_was_saved(book):
    result = trial("no_room", book.path.parent)
    assert result["error"].startswith("Not saved")
    assert "full" in result["error"]
    assert result["saved"] == result["acknowledged"]


def test_sqlites_own_disk_full_error_is_explained(book):
    with pytest.raises(LogError, match=r"Not saved.*full disk"), writing(book.path) as database:
        database.execute("PRAGMA max_page_count = 1")
        database.execute("INSERT INTO in_feed VALUES ('oak', zeroblob(100000))")


@forks
@pytest.mark.parametrize(("name", "held"), [("read_only", "first"), ("read_only_format_1", "oak")])
def test_a_read_only_folder_can_be_read_and_refuses_decisions(name, held):
    with tempfile.TemporaryDirectory() as folder:  # pytest's own folders are closed to other users
        committed, error = trial(name, folder)
    assert committed == held
    assert error.startswith("LogError: Not saved")
    assert "writable" in error


def test_a_home_that_is_a_file_is_explained(tmp_path):
    (tmp_path / "home").touch()
    with pytest.raises(LogError, match="cannot be opened") as refusal:
        Book(tmp_path / "home" / "log" / "real.sqlite").send(DAY, fire("oak"))
    assert "SECOND_ENGINE_HOME" in refusal.value.advice and "SECOND_ENGINE" not in str(refusal.value)


def cut_to(size):
    return lambda book: book.path.write_bytes(book.path.read_bytes()[:size])


def edited(change):
    return lambda book: run_sql(book, f"DROP TRIGGER entries_refuse_update; UPDATE entries SET {change}")


def replace_with_another_database(book):
    book.path.unlink()
    run_sql(book, "CREATE TABLE recipes (name)")


DAMAGE = {
    **{f"cut to {size}": cut_to(size) for size in (0, 1, 100, 4096, -4096, -1)},
    "text": lambda book: book.path.write_text("not a database" * 50),
    "zeros": lambda book: book.path.write_bytes(bytes(book.path.stat().st_size)),
    "another database": replace_with_another_database,
    "table gone": lambda book: run_sql(book, "DROP TABLE looks"),
    "column gone": lambda book: run_sql(book, "ALTER TABLE entries DROP COLUMN advice"),
    "broken JSON": edited("inputs = '{\"acres'"),
    "JSON that is no record": edited("inputs = '[]'"),
    "broken time": edited("saved_at = 'noon'"),
    "time with no zone": edited("saved_at = '2024-07-24T19:00:00'"),
    "broken text": edited("name = CAST(x'ff' AS TEXT)"),
}


@pytest.mark.parametrize("damage", DAMAGE)
def test_a_damaged_log_is_reported_and_left_alone_until_a_new_one_is_started(book, damage):
    book.send(DAY, fire("oak"))
    DAMAGE[damage](book)
    left = book.path.read_bytes()
    with pytest.raises(DamagedLogError, match=r"real.sqlite is damaged.*Restore a backup, or start a new"):
        book.state()
    with pytest.raises(DamagedLogError, match=r"^Not saved"):
        book.send(DAY, fire("elm"))
    assert book.path.read_bytes() == left
    assert start_new_log(book.path).read_bytes() == left
    book.send(DAY, fire("elm"))
    assert list(book.state().commitments) == ["elm"]


@pytest.mark.parametrize("lose", [Path.unlink, lambda path: shutil.rmtree(path.parent)])
def test_a_log_that_has_gone_is_not_taken_for_a_first_run(home, lose):
    book = real_book()
    book.send(DAY, fire("oak"))
    lose(book.path)
    for use in (book.state, lambda: book.send(DAY, fire("elm"))):
        with pytest.raises(DamagedLogError, match="missing"):
            use()
    assert not book.path.exists()
    assert start_new_log(book.path) is None
    assert book.state().commitments == {}


def test_a_released_log_is_missed_once_it_has_been_read_and_its_backup_restores_it(book):
    run_sql(book, Path(__file__).with_name("log_version_1.sql").read_text())
    book.state()
    backup = book.path.rename(book.path.with_name("backup"))
    with pytest.raises(DamagedLogError, match="missing"):
        book.state()
    shutil.copy(backup, book.path)
    assert start_new_log(book.path) is None
    assert "oak" in book.state().commitments


def test_a_practice_log_may_be_deleted(home):
    book = practice_book("exercise", "0")
    book.send(DAY, fire("oak"))
    book.path.unlink()
    assert book.state().commitments == {}


def test_a_second_desk_that_starts_a_new_log_keeps_the_first_desks(book):
    book.path.touch()
    start_new_log(book.path)
    book.send(DAY, fire("oak"))
    assert start_new_log(book.path) is None
    assert "oak" in book.state().commitments


def test_a_first_decision_that_is_refused_leaves_a_sound_log(book):
    with pytest.raises(ConflictError):
        book.release(DAY, fire("oak"))
    assert book.revision() == 0


def test_a_folder_may_have_any_name(tmp_path):
    book = Book(tmp_path / "Cañada #1 100%" / "real.sqlite")
    book.send(DAY, fire("oak"))
    assert book.revision() == 1


@forks
def test_a_kill_during_the_very_first_write_raises_no_false_alarm(book):
    found = trial("first_kills", book.path.parent)
    assert not all(each["is_kept"] for each in found), "no kill came in time"
    assert all(each["said"] == ["saved"] and each["is_kept"] for each in found if each["said"])


@forks
def test_desks_that_meet_at_the_very_first_write_all_get_through(book):
    assert trial("first_race", book.path.parent) == [{"errors": [], "saved": 4}] * 5


@forks
def test_a_kill_while_format_1_migrates_loses_nothing(book):
    found = trial("migration_kills", book.path.parent)
    assert any(each["is_torn"] for each in found), "no kill landed inside the migration"
    assert all(each["held"] in (["oak"], ["first", "oak"]) for each in found)
    assert all(each["said"] == ["saved"] and each["is_kept"] for each in found if each["said"])


@forks
def test_desks_that_meet_at_the_migration_all_get_through(book):
    assert trial("migration_race", book.path.parent) == [{"errors": [], "saved": 4 + 4}] * 5


@forks
def test_of_eight_racing_desks_one_gets_each_unit(book):
    assert trial("unit_race", book.path.parent) == [f"E-{number}" for number in range(10)]


def test_a_log_from_a_later_release_is_refused(book):
    run_sql(book, "PRAGMA user_version = 3")
    with pytest.raises(LogError, match="later release"):
        book.state()
    with pytest.raises(LogError, match="later release"):
        start_new_log(book.path)


def test_a_stored_version_1_log_opens_and_takes_more(book):
    run_sql(book, Path(__file__).with_name("log_version_1.sql").read_text())
    stored, before = book.path.read_bytes(), log_table(book)
    sent = book.state().commitments["oak"]
    assert (sent.unit, book.path.read_bytes()) == (None, stored)
    assert (sent.operator, sent.probability, sent.inputs["acres"]) == ("Day desk", 0.12, 2)
    assert book.state().free(DAY.area) == 1
    assert read_states(book)[["fire_id", "as_of"]].to_numpy().tolist() == [["oak", NOON]]
    book.undo(DAY, sent.id)
    assert log_table(book)["is_undone"].tolist() == [False, True, True, False, False]
    assert log_table(book)[:4].drop(columns="is_undone").equals(before.drop(columns="is_undone"))
    with closing(sqlite3.connect(book.path)) as database:
        assert database.execute("PRAGMA user_version").fetchone() == (2,)


def test_the_export_keeps_formulas_as_text_and_marks_practice(tmp_path):
    book = Book(tmp_path / "exercise-1-run1.sqlite")
    book.send(DAY, fire("oak", name="=1+1"), "@SUM(A1)")
    row = to_csv(log_table(book)).splitlines()[1]
    assert row.startswith("EXERCISE")
    assert ",'=1+1,'@SUM(A1)," in row
