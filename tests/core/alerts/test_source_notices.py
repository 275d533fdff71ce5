from datetime import UTC, datetime, time, timedelta

import pytest
import time_machine

from core.alerts.history import alert_history
from core.alerts.outbox import post
from core.alerts.settings import AlertSettings
from core.alerts.source_notices import Source, daily_notice, outage_notices

pytestmark = pytest.mark.usefixtures("home")

ZONE = "America/Denver"


@pytest.fixture
def clock():
    with time_machine.travel(datetime(2026, 7, 10, 12, tzinfo=UTC)) as traveler:
        yield traveler


def told():
    return [alert.headline for alert in reversed(alert_history())]


def play(clock, states, names=("WFIGS",)):
    """A look every ten minutes: down, up, or not yet known after a restart."""
    for state in states:
        sources = {name: Source(name, {"x": True, ".": False, "?": None}[state]) for name in names}
        post(outage_notices(sources, 30, ZONE), AlertSettings())
        clock.shift(timedelta(minutes=10))


def test_a_blip_is_not_told_and_each_outage_and_its_return_are_told_once(clock):
    play(clock, "?.xx.x.xx..x????.")
    assert not told()
    play(clock, "xx?xxx?xx....xxxx.")
    assert told() == ["Source down: WFIGS", "Source back: WFIGS"] * 2


def test_sources_that_fail_together_are_one_alert(clock):
    play(clock, "xxxx", names="ABC")
    (alert,) = alert_history()
    assert (alert.detail[:34], alert.also) == ("Nothing new since 06:00 MDT Jul 10", ("Also B and C.",))
    assert not alert.is_open


def test_the_daily_word_comes_once_a_local_day_and_never_calls_a_blind_watch_well(clock):
    def day(fires, heat, watched="2 places"):
        sources = {"fires": Source("Fires", fires, is_vital=True), "heat": Source("Heat", heat)}
        for hours in (0, 2, 22):  # it is 06:00, 06:00 and 08:00
            post(daily_notice(time(7), ZONE, watched, sources, []), AlertSettings())
            post(daily_notice(time(7), ZONE, watched, sources, []), AlertSettings())
            clock.shift(timedelta(hours=hours))

    day(False, False), day(False, True), day(True, False), day(None, False), day(False, False, "")
    assert told() == [
        "Still watching 2 places",
        "Watching 2 places, partly blind",
        "NOT watching 2 places",
        "NOT watching: no place or area is chosen",
    ]
