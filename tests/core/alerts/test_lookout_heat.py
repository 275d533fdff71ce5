import pandas as pd
import pytest

from core.alerts.lookout import PARTIAL_HEAT, take_look
from core.decisions.dispatch.areas import Area
from core.watch.listing import live_listing
from core.watch.live import Watch
from tests.support.feeds import feed_server, wfigs_fire
from tests.support.goes import GoesBuckets

pytestmark = pytest.mark.slow


@pytest.mark.parametrize("satellites", [(), ("G19",), ("G18", "G19")])
def test_an_areas_alert_says_when_it_was_made_without_all_the_heat(satellites, home, monkeypatch):
    with feed_server() as feed:
        feed.serve_fires([wfigs_fire(1, IncidentSize=80)])
        buckets, watch = GoesBuckets(feed), Watch()
        buckets.use(monkeypatch)
        for name in ("FORECAST", "NWS"):
            monkeypatch.setenv(f"SECOND_ENGINE_{name}_URL", feed.url("/weather"))
        for satellite in satellites:
            buckets.add(satellite, pd.Timestamp.now("UTC").floor("min") - pd.Timedelta(minutes=5))
        (told,) = take_look(watch, live_listing(watch), (), [Area()]).notices
    assert told.detail.endswith(PARTIAL_HEAT) == (len(satellites) < 2)
