import io
import signal
import time

import pandas as pd
import pytest

from core.alerts.areas import keep_areas, kept_areas
from core.alerts.courier import deliver_now
from core.alerts.history import alert_history, alert_status
from core.alerts.outbox import tidy
from core.alerts.service import Alerting
from core.alerts.settings import read_settings
from core.alerts.store import outbox_path
from core.decisions.dispatch.areas import Area
from core.shift.book import real_book
from core.shift.sightings import last_look
from core.sources.incidents import FIRES
from core.sources.my_places import add_places, places_path
from core.sources.place_files import read_places
from core.watch.feeds import FEEDS
from core.watch.live import Watch
from tests.support.alerts import SECRET, mail_server, running_watch, webhook
from tests.support.feeds import INCIDENTS, Reply, feed_server, wfigs_fire
from tests.support.waiting import eventually

pytestmark = pytest.mark.slow

FAR = wfigs_fire(1, 34.0, -110.0, IncidentSize=0.1, POOState="US-AZ", GACC="SWCC")
NEAR = wfigs_fire(2, 39.6, -121.5, IncidentName="Ridge", IncidentSize=60)


@pytest.fixture
def feed(home, monkeypatch):
    with feed_server() as server:
        server.use(monkeypatch)
        for other in set(FEEDS) - {FIRES}:
            monkeypatch.setenv(f"SECOND_ENGINE_{other.name.upper()}_URL", "off")
        monkeypatch.setenv("SECOND_ENGINE_REFRESH_SECONDS", "1")
        server.serve_fires([FAR, NEAR])
        yield server


@pytest.fixture
def hook():
    with webhook() as server:
        yield server


@pytest.fixture
def places(tmp_path):
    (path := tmp_path / "places.csv").write_text("name,latitude,longitude\nOak Flat,39.55,-121.5\n")
    return path


def test_once_mails_the_near_fire_records_the_feed_and_does_not_mail_again(feed, places, cli):
    with mail_server() as server:
        first, again = (cli("watch", "--places", places, "--notify", server.url(), "--once") for _ in "12")
    (mail,) = server.mails
    assert mail["Subject"].startswith("Oak Flat: Ridge fire 3")
    assert "not an order" in mail.get_content()
    assert "http://localhost:8501/?fire=fire-2&fires=live" in mail.get_content()
    assert pd.read_csv(io.StringIO(first.out))["sent_to"].tolist() == ["Email to d…@county.example"]
    assert (first.code, again.code, len(again.out.splitlines())) == (0, 0, 1)
    assert "a phone cannot open" in first.err
    assert last_look(real_book())


def test_once_exits_1_for_an_undelivered_alert_and_sends_it_next_time(feed, places, hook, cli):
    hook.status = 500
    assert cli("watch", "--places", places, "--notify", hook.url(), "--once").code == 1
    hook.status = 200
    feed.serve_fires([FAR])
    assert cli("watch", "--places", places, "--notify", hook.url(), "--once").code == 0
    assert len(hook.taken) == 1


def test_a_dead_feed_exits_1_and_is_told_but_those_switched_off_never_are(
    feed, places, hook, cli, monkeypatch
):
    monkeypatch.setenv("SECOND_ENGINE_DOWN_MINUTES", "0")
    words = ("watch", "--places", places, "--notify", hook.url(), "--once")
    feed.routes[INCIDENTS] = Reply(status=404)
    assert [cli(*words).code, cli(*words).code] == [1, 1]
    feed.serve_fires([FAR])
    assert [cli(*words).code, cli(*words).code] == [0, 0]
    assert hook.titles == ["Source down: WFIGS fires", "Source back: WFIGS fires"]


def test_offline_the_daily_word_reaches_a_local_address_and_says_it_is_blind(
    home, places, hook, cli, monkeypatch
):
    monkeypatch.setenv("SECOND_ENGINE_DAILY_AT", "00:00")
    monkeypatch.setenv("SECOND_ENGINE_DOWN_MINUTES", "0")
    assert cli("watch", "--places", places, "--notify", hook.url(), "--once").code == 1
    assert hook.titles == ["NOT watching 1 place"]


def test_an_area_is_told_what_its_board_advises_and_not_of_old_large_fires(feed, hook, cli):
    long_ago = pd.Timestamp.now("UTC") - pd.Timedelta(days=9)
    old = [wfigs_fire(n, 37 + n / 10, -119.5, long_ago, IncidentSize=5000) for n in range(10, 20)]
    words = ("watch", "--area", "state:CA", "--notify", hook.url(), "--once")
    for acres, growth in ((60, 0), (60, 0), (400, 900), (900, 2000)):
        old[0]["properties"]["IncidentSize"] += growth
        feed.serve_fires([FAR, wfigs_fire(2, IncidentName="Ridge", IncidentSize=acres), *old])
        time.sleep(1)  # the feed's saved copy serves for as long as its pace
        assert cli(*words).code == 0
    assert hook.titles == ["Ridge fire: Reinforce", "Ridge fire: Now a large fire"]
    assert hook.taken[0]["message"].endswith("/?fire=fire-2&area=state%3ACA&fires=live")


def test_the_exercise_sends_only_when_asked_and_says_so_first(home, hook, cli):
    words = ("--exercise", "--area", "all", "--until", "2026-08-14T22:00Z")
    assert cli("watch", *words, "--notify", hook.url()).code == 0
    assert [title.partition(" ")[0] for title in hook.titles] == ["EXERCISE:"]
    assert "Growing at high dispatch level" in hook.titles[0]


@pytest.mark.parametrize(
    "words",
    [
        ["watch", "URL"],
        ["--notify", "URL", "watch"],
        ["watch", "--not=URL"],
        ["watch", "--places", "URL", "--once"],
        ["watch", "--area", "URL", "--once"],
        ["watch", "--column", "URL"],
        ["watch", "--notify", "URL", "--area", "county:CA:Bute", "--once"],
        ["watch", "--notify", "xURL", "--once"],
        ["watch", "--notify", "URL", "--once"],
        ["watch", "--notify-second", "URL", "--once"],
    ],
)
def test_bad_input_exits_2_and_never_quotes_an_address(words, home, cli):
    result = cli(*(word.replace("URL", f"json://me:a b{SECRET}@127.0.0.1:9") for word in words))
    assert result.code == 2
    assert SECRET not in result.out + result.err


def test_doctor_names_each_address_and_sends_nothing(home, hook, cli, monkeypatch):
    monkeypatch.setenv("SECOND_ENGINE_NOTIFY", hook.url())
    out = cli("doctor").out
    assert "Webhook on this machine,warning" in out and "No watch is running" in out
    assert SECRET not in out and not hook.asked
    assert cli("watch", "--test").code == 0
    assert "Webhook on this machine,ok" in cli("doctor").out


def test_a_running_watch_follows_edits_and_a_hanging_address_delays_no_other(feed, places, hook, monkeypatch):
    monkeypatch.setattr("core.alerts.service.EDITS_SECONDS", 0.1)
    monkeypatch.setattr("core.alerts.service.STOP_SECONDS", 0)
    with webhook() as hanging:
        hanging.is_answering.clear()
        watch = Watch([FIRES])
        alerting = Alerting(watch, read_settings([hanging.url(), hook.url()]))
        watch.start(), alerting.start()
        try:
            eventually(lambda: alert_status().is_alive)
            add_places(read_places(places))
            eventually(lambda: hook.taken and hanging.asked)
            keep_areas([Area(state="CA")])
            eventually(lambda: len(hook.taken) == 2)
            assert len(hanging.asked) == 1
        finally:
            watch.stop(), alerting.stop()
    assert "/Places?place=" in hook.taken[0]["message"]
    assert not alert_status().is_alive


def test_a_watch_that_cannot_write_its_outbox_says_so_once(feed, hook, monkeypatch):
    outbox_path().mkdir(parents=True)
    alerting = Alerting(Watch([FIRES]), read_settings([hook.url()]))
    alerting._look_if_changed(), alerting._look_if_changed()
    assert hook.titles == ["Alerts have STOPPED"]


def test_a_fire_with_no_name_does_not_silence_its_area(feed, hook, cli):
    feed.serve_fires([FAR, wfigs_fire(2, IncidentName=None, IncidentSize=60)])
    assert cli("watch", "--area", "state:CA", "--notify", hook.url(), "--once").code == 0
    assert hook.titles == ["Unnamed fire: Reinforce"]


@pytest.mark.parametrize("broken", ["list", "places"])
def test_a_watch_that_cannot_look_says_so(feed, hook, monkeypatch, broken):
    monkeypatch.setenv("SECOND_ENGINE_DOWN_MINUTES", "0")
    if broken == "list":
        monkeypatch.setattr("core.alerts.service.live_listing", lambda _: 1 / 0)
    else:
        places_path().parent.mkdir(exist_ok=True)
        places_path().symlink_to(places_path())
    settings = read_settings([hook.url()])
    Alerting(Watch([FIRES]), settings)._look_if_changed()
    deliver_now(settings)
    assert hook.titles == ["Source down: Second Engine's own checks"]


def test_nobody_is_woken_for_another_states_source(feed, places, hook, cli, monkeypatch):
    monkeypatch.setenv("SECOND_ENGINE_DOWN_MINUTES", "0")
    feed.serve_fires([FAR])
    for name in ("oregon_evacuations", "evacuations", "zones"):
        monkeypatch.setenv(f"SECOND_ENGINE_{name.upper()}_URL", feed.url("/gone"))
    watch, settings = Watch(), read_settings([hook.url()])
    watch.snapshot(*FEEDS)
    Alerting(watch, settings, read_places(places)).look()
    deliver_now(settings)
    assert hook.titles == ["Source down: Cal OES evacuations"]
    assert "Also" not in hook.taken[0]["message"]


def test_the_chosen_areas_outlive_a_damaged_outbox(home):
    keep_areas([Area(state="CA")])
    tidy()
    outbox_path().write_bytes(b"not a database" * 100)
    tidy()
    assert kept_areas() == [Area(state="CA")]


def test_a_kill_while_sending_loses_nothing_and_two_watches_tell_once(feed, places, hook):
    words = ("--places", places, "--notify", hook.url())
    hook.is_answering.clear()
    with running_watch(*words):
        eventually(lambda: hook.asked, 180)
    assert not alert_status().is_alive
    hook.is_answering.set()
    with running_watch(*words) as one, running_watch(*words) as other:
        eventually(lambda: hook.taken and len(alert_status().watches) == 2, 180)
        feed.serve_fires([FAR, NEAR, wfigs_fire(3, 39.5, -121.56, IncidentName="Gulch", IncidentSize=300)])
        eventually(lambda: len(hook.taken) > 1)
        changed_at = pd.Timestamp.now("UTC")
        feed.serve_fires([NEAR, wfigs_fire(3, 39.5, -121.56, IncidentName="Gulch", IncidentSize=300)])
        eventually(lambda: alert_status().looked_at > changed_at)
        for process in (one, other):
            process.send_signal(signal.SIGTERM)
        assert [one.wait(30), other.wait(30)] == [0, 0]
    assert [title.split()[2] for title in hook.titles] == ["Ridge", "Gulch"]
    assert len(alert_history()) == 2
