import sqlite3
from contextlib import closing
from datetime import UTC, datetime, timedelta

import pytest
import time_machine

from core.alerts import outbox as outbox_module
from core.alerts.channels import Link
from core.alerts.courier import Courier, deliver_now
from core.alerts.history import (
    WatchState,
    acknowledge,
    alert_history,
    alert_status,
    open_alerts,
    queue_test,
    report_watch,
)
from core.alerts.outbox import post, tidy
from core.alerts.settings import read_settings
from core.alerts.store import OutboxError, outbox_path
from core.alerts.wording import message_of
from core.errors import UserError
from tests.support.alerts import SECRET, notice, webhook

pytestmark = pytest.mark.usefixtures("home")


@pytest.fixture
def hook():
    with webhook() as server:
        yield server


@pytest.fixture
def clock():
    with time_machine.travel(datetime(2026, 7, 10, 9, 10, tzinfo=UTC)) as traveler:
        yield traveler


def tell(hook, *notices, **options):
    """With settings read afresh, as after a restart."""
    settings = read_settings([hook.url()])
    post(notices, settings, **options)
    return deliver_now(settings)


def test_a_fire_is_told_once_for_each_level_even_if_it_flickers(hook):
    for level in (10, 10, 21, 10, 21):
        tell(hook, notice("Park", level=level))
        tell(hook)
    assert hook.titles == ["Chico: Park fire 3 mi NE"] * 2
    assert hook.taken[0]["message"] == (
        "40 ac. Our estimate, not an order.\nhttp://localhost:8501/Places?fire=Park"
    )


def test_a_spot_that_becomes_a_report_and_then_merges_is_one_fire(hook):
    for ids in (["spot"], ["report", "spot"], ["lead", "report"], ["lead"]):
        tell(hook, notice(*ids))
    assert len(hook.taken) == 1


def test_one_fire_near_thirty_places_is_one_message_led_by_the_worst(hook):
    tell(hook, *(notice("Park", place=f"Town {n}", level=30 if n == 7 else 10) for n in range(30)))
    assert hook.titles == ["Town 7: Park fire 3 mi NE"]
    assert "Also for Town 0, Town 1, Town 2 and 26 more." in hook.taken[0]["message"]


def test_a_storm_is_one_digest_with_the_worst_first_and_no_exercise_in_it(hook):
    storm = [notice(f"F{n}", level=31 if n == 25 else 10) for n in range(40)]
    tell(hook, notice("Drill", level=40, is_exercise=True), *storm)
    assert hook.titles == ["40 alerts. Worst: Chico: F25 fire 3 mi NE", "EXERCISE: Chico: Drill fire 3 mi NE"]
    assert all(f"fire=F{n}\n" in hook.taken[0]["message"] + "\n" for n in range(40))


def test_a_storm_that_comes_fire_by_fire_is_gathered_but_a_worse_fire_never_waits(hook, clock):
    settings = read_settings([hook.url()])
    courier = Courier(settings.channels[0], settings)

    def minute(*notices):
        clock.shift(60)
        post(notices, settings)
        courier.deliver()
        return len(hook.taken)

    assert [minute(notice(f"F{n}")) for n in range(10)] == [1, 2, 3, 4, 5, 5, 5, 5, 5, 6]
    assert hook.titles[-1].startswith("5 alerts.")
    assert minute(notice("Bad", level=21)) == 7


def test_an_exercise_does_not_count_as_telling_the_real_fire(hook):
    tell(hook, notice("Park", is_exercise=True))
    tell(hook, notice("Park"))
    assert len(hook.taken) == 2


def test_old_news_is_never_sent(hook):
    tell(hook, known=[notice("Old")])
    tell(hook, notice("Old"))
    assert not hook.asked


def test_a_failing_address_is_retried_ever_less_often_and_its_alert_says_when_it_was_true(hook, clock):
    settings = read_settings([hook.url()])
    courier, hook.status, tries = Courier(settings.channels[0], settings), 503, []
    post([notice("Park")], settings, "America/Los_Angeles")
    for seconds in (0, 1, 5, 5, 6, 10, 11):
        clock.shift(seconds)
        courier.deliver()
        tries.append(len(hook.asked))
    assert tries == [1, 1, 2, 2, 3, 3, 4]
    assert alert_history()[0].deliveries[0].failure == "Refused, with code 503."
    hook.status = 200
    clock.shift(3600)
    assert courier.deliver()
    assert hook.taken[0]["message"].startswith("Sent late; as of 02:10 PDT Jul 10: 40 ac.")


def test_only_what_nobody_acknowledged_repeats_to_the_second_address(hook, clock):
    with webhook() as second:
        settings = read_settings([hook.url()], [second.url()])
        post([notice("Seen")], settings)
        seen, _ = post([notice("Seen", level=20), notice("Missed")], settings)
        acknowledge([seen], "Rivera")
        acknowledge([seen], "Someone later")
        clock.shift(timedelta(minutes=14))
        deliver_now(settings)
        assert not second.taken
        clock.shift(timedelta(minutes=2))
        deliver_now(settings)
        deliver_now(settings)
    assert second.titles == ["Not acknowledged: Chico: Missed fire 3 mi NE"]
    assert second.taken[0]["message"].startswith("As of 09:10 UTC Jul 10: ")
    assert [alert.acknowledged_by for alert in alert_history()].count("Rivera") == 2
    assert [alert.headline for alert in open_alerts()] == ["Chico: Missed fire 3 mi NE"]


def test_a_dashboard_with_no_address_does_not_use_up_the_telling_of_a_watch_with_one(hook):
    post([notice("Park")], read_settings())
    tell(hook, notice("Park"))
    assert (len(hook.taken), len(alert_history())) == (1, 1)


def test_mending_a_password_keeps_the_queue_and_no_file_holds_it(hook, home):
    wrong, right = (
        read_settings([hook.url().replace("//", f"//me:{word}@")]) for word in ("typo", "pa55word")
    )
    post([notice("Park")], wrong)
    deliver_now(right)
    assert len(hook.taken) == 1
    stored = b"".join(path.name.encode() + path.read_bytes() for path in home.rglob("*") if path.is_file())
    assert not any(secret.encode() in stored for secret in (SECRET, "typo", "pa55word"))


def test_an_order_is_news_again_only_once_it_has_been_lifted_for_half_a_day(hook, clock):
    order = notice("zone", kind="order")
    for held in ([order], [order], [], [order]):
        tell(hook, *held)
        clock.shift(timedelta(hours=13))
    assert len(hook.taken) == 2


def test_a_page_can_test_the_addresses_of_another_process_while_it_lives(hook, clock):
    settings = read_settings([hook.url()])
    report_watch("other", WatchState([(one.key, one.label, False) for one in settings.channels]))
    queue_test("Rivera")
    with pytest.raises(UserError, match="just been sent"):
        queue_test("Rivera")
    deliver_now(settings)
    assert hook.titles == ["TEST: Second Engine alerts reach you"]
    clock.shift(timedelta(minutes=7))
    assert not alert_status().is_alive
    with pytest.raises(UserError, match="no running watch"):
        queue_test("Rivera")


def test_history_is_bounded_but_keeps_what_waits_and_a_fire_that_burns_on_is_not_told_again(
    hook, clock, monkeypatch
):
    monkeypatch.setattr(outbox_module, "MOST_KEPT", 5)
    post([notice("Waiting")], read_settings([hook.url()]))
    post([notice(f"F{n}") for n in range(20)], read_settings())
    tidy()
    assert len(alert_history()) == 6
    for _ in range(2):
        clock.shift(timedelta(days=50))
        assert not post([notice("F0")], read_settings())
        tidy()
    assert not alert_history()
    with closing(sqlite3.connect(outbox_path())) as database:
        assert database.execute("SELECT id FROM told").fetchall() == [("F0",)]
        assert not database.execute("SELECT * FROM deliveries").fetchall()


def test_a_later_format_is_left_alone_and_a_damaged_file_is_set_aside(hook):
    tell(hook, notice("Park"))
    with closing(sqlite3.connect(outbox_path())) as database:
        database.execute("PRAGMA user_version = 2")
    with pytest.raises(OutboxError, match="later release"):
        tidy()
    outbox_path().write_bytes(b"not a database" * 100)
    tidy()
    tell(hook, notice("Park"))
    assert len(hook.taken) == 2
    assert len(list(outbox_path().parent.glob("damaged-*"))) == 1


def test_a_digest_for_a_text_message_counts_what_it_has_no_room_for():
    settings = read_settings()
    post([notice(f"F{n}") for n in range(20)], settings)
    *lines, last = message_of(open_alerts(), settings, is_repeat=False, room=160).lines
    links = sum(isinstance(line, Link) for line in lines)
    assert 1 < links < 5
    assert last == Link(f"{20 - links} more", "http://localhost:8501/Places")
