import json

import pandas as pd
import pytest

from core.errors import FeedError
from core.sources.feeds.open_meteo import Service, fetch_hours, forecast_service, history_service
from core.sources.feeds.open_meteo_quota import reserve
from tests.support.feeds import Reply, feed_server
from tests.support.shift import NOON


def test_a_key_moves_to_the_subscription_hosts_and_lifts_the_free_limits(monkeypatch):
    assert forecast_service() == Service("https://api.open-meteo.com/v1/forecast", is_free=True)
    monkeypatch.setenv("SECOND_ENGINE_OPEN_METEO_KEY", "k")
    paid = "https://customer-historical-forecast-api.open-meteo.com/v1/forecast"
    assert history_service() == Service(paid, "k")


def test_a_key_is_not_sent_to_the_free_history_host(monkeypatch):
    free = "https://historical-forecast-api.open-meteo.com/v1/forecast"
    monkeypatch.setenv("SECOND_ENGINE_OPEN_METEO_KEY", "k")
    monkeypatch.setenv("SECOND_ENGINE_WEATHER_HISTORY_URL", free)
    assert history_service() == Service(free, is_free=True)


@pytest.mark.parametrize(
    ("reason", "said"),
    [
        ("Not in your plan", r"Professional.*WEATHER_HISTORY_URL"),
        ("Your API key is over quota.", r"quota\.$"),
    ],
)
def test_only_a_key_whose_plan_has_no_history_is_told_the_ways_on(monkeypatch, reason, said):
    spans = pd.DataFrame({"latitude": [39.0], "longitude": -121.0, "start": NOON, "end": NOON})
    with feed_server() as server:
        server.use(monkeypatch, weather_history="/history")
        monkeypatch.setenv("SECOND_ENGINE_OPEN_METEO_KEY", "secret")
        server.routes["/history"] = Reply({"error": True, "reason": reason}, 403)
        with pytest.raises(FeedError, match=said) as refusal:
            fetch_hours(history_service(), spans)
    assert len(server.requests) == 1
    assert "secret" not in str(refusal.value)


def test_a_real_reply_to_another_question_is_refused(shared, monkeypatch):
    reply = json.loads((shared / "feeds" / "open_meteo_forecast.json").read_bytes())
    monkeypatch.setattr("core.sources.feeds.open_meteo.get_json", lambda *_, **__: reply)
    spans = pd.DataFrame({"latitude": [43.7], "longitude": -79.4, "start": NOON, "end": NOON})
    with pytest.raises(FeedError, match="asked for"):
        fetch_hours(forecast_service(), spans)


def test_calls_stay_within_the_limits_by_the_minute_hour_and_day(home, monkeypatch):
    now, made = 0.0, []
    monkeypatch.setattr("core.sources.feeds.open_meteo_quota.time.time", lambda: now)
    while len(made) < 60:
        if wait := reserve(200):
            now += wait
        else:
            made.append(now)
    for seconds, limit in ((60, 600), (3600, 5000), (86_400, 10_000)):
        assert max(sum(200 for at in made if start <= at < start + seconds) for start in made) == limit
