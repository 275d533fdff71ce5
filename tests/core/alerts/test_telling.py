"""Official orders and sizes, from the feeds' replies to the messages that are sent."""

import gzip
import json
from datetime import UTC, datetime, timedelta

import pandas as pd
import pytest
import shapely
import time_machine

from core.alerts.courier import deliver_now
from core.alerts.service import Alerting
from core.alerts.settings import read_settings
from core.sources.my_places import add_places, make_place
from core.watch.live import Watch
from tests.support.alerts import webhook
from tests.support.feeds import Reply, layer, wfigs_fire
from tests.support.maps import feature, on_ground
from tests.support.watching import feeds

pytestmark = pytest.mark.slow

__all__ = ["feeds"]


@pytest.fixture
def told(feeds):
    """The messages of a look that a watch, just restarted, takes so many minutes later."""
    with time_machine.travel(datetime(2026, 7, 22, 0, 10, tzinfo=UTC)) as clock, webhook() as hook:
        feeds.serve_fires([wfigs_fire(1, 34.0, -110.0, IncidentSize=0.1)])
        settings = read_settings([hook.url()])

        def look(minutes=15):
            hook.taken.clear()
            clock.shift(timedelta(minutes=minutes))
            assert not Alerting(Watch(), settings).look()[0].faults
            deliver_now(settings)
            return list(hook.taken)

        yield look


def say(feeds, *statuses):
    """CAL FIRE lists a zone 2 km wide for each status, side by side, stamped now."""
    stamp = pd.Timestamp.now("UTC").value // 10**6
    zones = [
        feature(on_ground(shapely.box(2 * n, 0, 2 * n + 2, 2)), zone_id=f"NEV-{n}", zone_status=status)
        for n, status in enumerate(statuses)
    ]
    for zone in zones:
        zone["properties"]["last_updated"] = stamp
    feeds.routes["/zone_status"] = layer(zones)


@pytest.fixture
def town(feeds):
    add_places([make_place("Mill", on_ground(shapely.box(0, 0, 8, 2)))])


def test_the_zones_of_one_place_are_one_alert_and_together_they_cover_it(feeds, town, told):
    say(feeds, *["Evacuation Order"] * 4)
    (message,) = told()
    assert message["title"] == "Mill: Evacuation order"
    assert "And 3 more zones." in message["message"]


def test_a_warning_is_never_folded_into_the_order_beside_it(feeds, town, told):
    say(feeds, "Evacuation Warning", "Evacuation Order")
    assert [message["title"] for message in told()] == [
        "Mill: Evacuation order for part of it",
        "Mill: Evacuation warning for part of it",
    ]


def test_an_order_that_is_edited_the_next_day_is_not_told_again(feeds, town, told):
    say(feeds, "Evacuation Order")
    assert len(told()) == 1
    assert not told(24 * 60)
    say(feeds, "Evacuation Order")
    assert not told()


@pytest.mark.parametrize("between", [(), ("Evacuation Warning",)])
def test_an_order_that_is_lifted_or_eased_and_given_again_that_night_is_told(feeds, town, told, between):
    def after(minutes, *statuses):
        say(feeds, *statuses)
        return len(told(minutes))

    order = "Evacuation Order"
    assert [after(15, order), after(15, *between), after(15, order)] == [1, 0, 0]
    assert [after(45, *between), after(45, *between), after(45, *between), after(15, order)] == [0, 0, 0, 1]


def test_an_order_is_not_taken_for_lifted_while_its_source_is_unknown(feeds, town, told, monkeypatch):
    say(feeds, "Evacuation Order")
    assert len(told()) == 1
    feeds.routes["/zone_status"] = Reply(status=403)
    with monkeypatch.context() as patch:  # with no saved copy, as in the first moment after a restart
        patch.setenv("SECOND_ENGINE_ZONE_STATUS_URL", feeds.url("/elsewhere"))
        assert not told(120)
    say(feeds, "Evacuation Order")
    assert not told()


def test_a_tenfold_size_is_told_once_though_the_fire_is_past_its_most_urgent(feeds, town, told):
    def after(acres, wind_kmh):
        feeds.weather.wind_at = lambda hour: wind_kmh
        at = on_ground(shapely.Point(11, 1))
        feeds.serve_fires([wfigs_fire(1, at.y, at.x, IncidentSize=acres)])
        return [message["message"].partition(" Our")[0] for message in told(120)]

    assert after(150, 60.0) == ["150 ac. Decide now."]
    assert [after(1200, 0.5), after(1300, 0.5)] == [["1,200 ac."], []]


def test_a_real_order_is_told_once_though_each_agency_has_its_own_id_for_the_zone(feeds, shared, told):
    add_places([make_place("California", shapely.box(-124, 33, -115, 42))])
    sent = []
    for path, agency in (("/evacuations", "caloes"), ("/zone_status", "calfire")):
        saved = shared / "feeds" / "official" / f"{agency}_evacuations_2026-07-22T0013Z.json.gz"
        feeds.routes[path] = layer(json.loads(gzip.decompress(saved.read_bytes()))["features"])
        sent.append([message["title"] for message in told()])
    assert sent == [[f"California: Evacuation {word} for part of it" for word in ("order", "warning")], []]
