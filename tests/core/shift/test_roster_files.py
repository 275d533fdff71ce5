"""A new name in a roster file does not free a unit."""

import pytest

from core.errors import UserError
from core.shift.book import Desk, real_book
from core.shift.roster_drafts import file_changes, file_to_save
from tests.support.units import at, roster

DESK = Desk("Desk 1", "all")


@pytest.fixture
def book(home):
    real_book().save_roster(DESK, roster(E1=0, E2=(0, {"status": "out_of_service"}), E3=30))
    return real_book()


def load(book, file, sets_statuses=False):
    book.save_roster(DESK, file_to_save(file, book.state().units, sets_statuses), None, sets_statuses)
    return book.state().units.set_index("unit")["status"].to_dict()


@pytest.mark.parametrize(
    ("in_file", "is_taken", "status"),
    [
        (None, False, "out_of_service"),
        (None, True, "out_of_service"),
        ("available", False, "out_of_service"),
        ("available", True, "available"),
    ],
)
def test_a_renamed_unit_keeps_its_status_unless_the_files_is_taken(book, in_file, is_taken, status):
    file = roster(E1=0, E22=0, E3=30).assign(status=in_file).astype({"status": "str"})
    changes = file_changes(file, book.state().units)
    assert (changes.renamed, changes.added, changes.removed) == ({"E22": "E2"}, [], [])
    assert changes.statuses == ({"E22": ("out_of_service", "available")} if in_file else {})
    assert load(book, file, is_taken) == {"E1": "available", "E22": status, "E3": "available"}


def test_a_unit_of_another_kind_or_station_is_a_new_one(book):
    assert set(load(book, roster(E1=0, D1=(0, {"kind": "dozer"}), E4=15, E3=30)).values()) == {"available"}


def test_a_unit_on_a_fire_does_not_come_back_as_a_second_free_one(book):
    book.send(DESK, {"fire_id": "oak", "name": "Oak", **at(10)}, unit="E3")
    with pytest.raises(UserError, match="rename E3"):
        load(book, roster(E1=0, E2=0, E33=30))
    assert load(book, roster(E1=0, E2=0, E3=30, E33=30))["E3"] == "en_route"
