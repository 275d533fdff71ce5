import threading
from datetime import UTC, datetime, timedelta

import pandas as pd
import pytest

from core.sources.feeds import saved
from core.sources.feeds.feed import Feed
from core.sources.feeds.zone_layers import ZONES
from core.sources.incidents import FIRES, live_fires
from core.watch import repeating
from core.watch.listing import live_listing
from core.watch.live import Watch
from core.weather.live import FORECAST
from tests.support.feeds import INCIDENTS, Reply, wfigs_fire
from tests.support.waiting import eventually


class Scripted(Feed):
    """Each turn takes the next step: a value to give, or a function to call."""

    name, title, default_url, every = "scripted", "Scripted", "http://127.0.0.1", timedelta(seconds=0.02)

    def __init__(self, *steps):
        self.steps, self.turns = list(steps), 0

    def fetch(self, last, needs, now):
        self.turns += 1
        step = self.steps.pop(0) if len(self.steps) > 1 else self.steps[0]
        yield (step() if callable(step) else step), now

    def probe(self):
        return ""


def fail():
    raise ZeroDivisionError


def test_a_watch_gathers_fires_weather_and_zones_with_nobody_looking(start):
    watch = start()
    hours = (
        eventually(lambda: watch.snapshot()[FORECAST].value is not None) and watch.snapshot()[FORECAST].value
    )
    assert set(hours["latitude"]) == {39.6}
    assert eventually(lambda: (-122, 39) in (watch.snapshot()[ZONES].value or {}))


def test_any_exception_is_a_failure_that_keeps_the_last_value_and_its_age(start):
    watch = start(feed := Scripted("first", fail))
    eventually(lambda: feed.turns > 3)
    reading = watch.snapshot()[feed]
    assert (reading.value, reading.is_old(datetime.now(UTC))) == ("first", True)
    assert "ZeroDivisionError" in reading.notice(datetime.now(UTC))
    feed.steps = ["second"]
    assert eventually(lambda: watch.snapshot()[feed].failure is None)
    assert watch.snapshot()[feed].value == "second"


def test_a_silent_feed_grows_old_by_the_clock_alone(start):
    release = threading.Event()
    watch = start(feed := Scripted("first", release.wait))
    eventually(lambda: feed.turns == 2)
    reading = watch.snapshot()[feed]
    assert reading.failure is None
    ages = (timedelta(seconds=1), timedelta(minutes=2), timedelta(minutes=-5))
    assert [reading.is_old(reading.fetched_at + age) for age in ages] == [False, True, True]
    release.set()


@pytest.mark.filterwarnings("ignore::pytest.PytestUnhandledThreadExceptionWarning")
def test_a_turn_that_dies_or_hangs_is_followed_by_another_and_cannot_undo_it(start, monkeypatch):
    monkeypatch.setattr(repeating, "GIVE_UP_SECONDS", 0.2)
    release, hold = threading.Event(), threading.Event()
    watch = start(feed := Scripted(exit, lambda: release.wait() and "late", "newer", hold.wait))
    eventually(lambda: watch.snapshot()[feed].value == "newer")
    release.set()
    turns = feed.turns
    eventually(lambda: feed.turns > turns + 1)
    assert watch.snapshot()[feed].value == "newer"
    hold.set()


def test_a_failed_feed_rests_however_often_it_is_woken(start):
    feed = Scripted(fail)
    feed.every, feed.follows_needs = timedelta(minutes=2), True
    watch = start(feed)
    eventually(lambda: watch.snapshot()[feed].failure)
    for _ in range(3):
        watch.catch_up(feed, seconds=1)
    assert not threading.Event().wait(0.1) and feed.turns == 1


@pytest.mark.slow
def test_a_restart_under_a_hanging_feed_shows_the_saved_list_marked_old(feeds, start):
    live_fires()
    copy = saved.load("incidents", FIRES.url)
    saved.save("incidents", FIRES.url, copy.data, copy.fetched_at - timedelta(minutes=10))
    feeds.routes[INCIDENTS] = Reply(delay=8)
    listing = live_listing(start(FIRES))
    assert (listing.fires["name"].tolist(), listing.is_stale) == (["Test 1"], True)
    assert "10 min ago" in listing.notices[0]


def test_a_copy_stamped_in_the_future_is_old_and_its_fires_still_count(feeds):
    saved.save("incidents", FIRES.url, [wfigs_fire(1)], datetime.now(UTC) + timedelta(days=20))
    feeds.routes[INCIDENTS] = Reply(status=404)
    listing = live_listing(Watch())
    assert listing.is_stale
    assert listing.as_of <= pd.Timestamp.now("UTC")
    assert listing.fires["problem"].isna().all()


def test_a_list_that_has_not_changed_is_no_news(feeds):
    watch = Watch()
    first, second = (watch.snapshot(FIRES)[FIRES] for _ in range(2))
    feeds.serve_fires([wfigs_fire(1, IncidentSize=9)])
    assert second.fetched_at > first.fetched_at
    assert first.revision == second.revision < watch.snapshot(FIRES)[FIRES].revision


def test_a_fault_in_finding_the_ground_is_the_feeds_failure(start, monkeypatch):
    monkeypatch.setattr("core.watch.live.needs_of_live_fires", lambda *_: fail())
    watch = start(FORECAST)
    assert "ZeroDivisionError" in eventually(lambda: watch.snapshot()[FORECAST].failure)


def test_the_fires_can_go_ahead_of_the_other_feeds_and_of_followers(feeds):
    watch, may_start, followed = Watch([FIRES, other := Scripted("value")]), threading.Event(), []
    watch.start(may_start)
    try:
        watch.follow([FIRES], "Follower", lambda: followed.append(1) is None, 60)
        assert eventually(lambda: watch.has_asked(FIRES))
        assert (other.turns, followed) == (0, [])
        may_start.set()
        assert eventually(lambda: other.turns and followed)
    finally:
        watch.stop()
