import pandas as pd
import pytest

from core.sources.feeds.feed import when
from ui.shell import text


@pytest.mark.parametrize(
    ("probability", "words"),
    [
        (0.125, "12% (1 in 8)"),
        (0.034, "3.4% (1 in 29)"),
        (0.0998, "10% (1 in 10)"),
        (0.7, "70% (7 in 10)"),
        (0.0, "<0.1% (under 1 in 1,000)"),
        (1.0, ">99% (over 9 in 10)"),
    ],
)
def test_a_chance_is_said_both_ways_and_is_never_none_or_certain(probability, words):
    assert text.chance(probability) == words


def test_units_follow_the_choice():
    assert (text.size(1200), text.size(100, metric=True), text.size(0.25)) == (
        "1,200 ac",
        "40.5 ha",
        "0.25 ac",
    )
    assert (text.distance(16.09344), text.distance(16.09344, metric=True)) == ("10 mi", "16 km")
    assert [text.distance(km) for km in (0.7, 1.6, 5, 4000)] == ["0.4 mi", "1 mi", "3 mi", "2,485 mi"]
    assert text.gap(5.3) == "3.3 mi"


def test_a_fire_just_under_the_threshold_never_rounds_up_to_it():
    assert text.size(99.96) == "99.9 ac"


def test_a_feeds_note_is_put_into_the_pages_time():
    at = pd.Timestamp("2026-07-10T22:00Z")
    note = f"This is the list of {when(at, at + pd.Timedelta(minutes=12))}: fires are missing."
    assert text.in_local_time(note, "America/Los_Angeles") == (
        "This is the list of 2026-07-10 15:00 PDT, 12 min ago: fires are missing."
    )


def test_a_command_can_be_copied_and_an_arrow_stays_as_typed():
    assert "\u2060" not in text.plain('pip install -e "second-engine[tuning]"')
    assert all("\u2060" in text.plain(f"a {sign} b") for sign in ("->", "<-", "<->", "--"))
