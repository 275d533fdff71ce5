import json

import numpy as np
import pandas as pd
import pytest
from shapely.geometry import box, mapping

from core.sources.feeds.feed import Needs, Reading, look
from core.sources.feeds.open_meteo import Service
from core.sources.feeds.open_meteo_quota import reserve
from core.weather.live import FORECAST, WARNINGS, live_weather, places_of
from tests.support.shift import NOON, fires, hours
from tests.support.weather import alert

INSIDE_AND_OUT = fires("oak", "elm", latitude=[39.8, 37.5], longitude=[-121.8, -120.0])


class Held:
    """Both feeds' readings from one look to the next, on a clock that the test sets."""

    def __init__(self):
        self.readings = [Reading(FORECAST), Reading(WARNINGS)]


def settled(listed=INSIDE_AND_OUT, now=NOON, live=None):
    live, places = live or Held(), places_of(listed)
    live.readings = [list(look(last, now, lambda: Needs(places)))[-1] for last in live.readings]
    return live_weather(places, *live.readings, now)


def flagged(listed=INSIDE_AND_OUT, **options):
    return settled(listed, **options).add_to(listed)


def test_fires_are_batched_and_not_asked_for_again_within_the_hour(services):
    many = fires(*map(str, range(120)), latitude=35 + np.arange(120) // 2 * 0.05)
    live = Held()
    assert flagged(many, live=live)["temperature_c"].to_numpy() == pytest.approx(many["latitude"].to_numpy())
    settled(many, NOON + hours(0.9), live)
    assert [len(request.query["latitude"].split(",")) for request in services.asked("forecast")] == [50, 10]
    assert len(settled(many, NOON + hours(1.1), live).hours) == 60 * 48
    assert len(services.asked("forecast")) == 4


def test_the_hours_at_a_fire_are_this_hour_and_the_next_twelve(services):
    coming = settled(now=NOON + hours(0.9)).hours_at(INSIDE_AND_OUT.iloc[0])
    assert coming["gust_kmh"].tolist() == [19, 20, 21, 22, 23, *range(8)]


def test_wind_that_is_yet_to_come_marks_the_fire(services):
    services.wind_at = lambda hour: 45.0 if hour == NOON + hours(12) else 5.0
    assert flagged()["weather_note"].tolist() == ["Dry and windy within 12 h"] * 2
    assert not flagged(now=NOON - hours(1))["is_critical_weather"].any()


def test_a_null_wind_is_unknown_not_calm(services):
    services.wind_at = lambda hour: None
    assert flagged()[["wind_kmh", "fosberg", "hot_dry_windy"]].isna().all(axis=None)


def test_other_units_than_those_asked_for_are_refused(services):
    services.units["wind_speed_10m"] = "mp/h"
    weather = settled()
    assert weather.hours.empty
    assert "units" in weather.notices[0]


def test_a_warning_with_no_outline_reaches_the_fires_in_its_fire_zone(services):
    services.alerts = [alert(NOON), alert(NOON, zone="fire/TXZ001")]
    table = flagged()
    assert table["red_flag"].tolist() == table["is_critical_weather"].tolist() == [True, False]
    assert [request.path for request in services.asked("zones")] == ["/zones/fire/CAZ215"]
    assert "second-engine" in services.asked("alerts")[0].headers["User-Agent"]


@pytest.mark.parametrize(
    ("changes", "red_flag", "note"),
    [
        ({"geometry": mapping(box(-122, 39, -121, 40)), "zone": "fire/CAZ999"}, True, "Red flag warning"),
        ({"starts_in": 6}, True, "Red flag within 12 h"),
        ({"starts_in": 15}, False, ""),
        ({"ends_in": -1}, False, ""),
        ({"ends": None}, True, "Red flag warning"),
        ({"event": "Fire Weather Watch"}, False, "Fire weather watch"),
        ({"messageType": "Cancel"}, False, ""),
        ({"parameters": {"VTEC": ["/O.CAN.KSTO.FW.W.0003.000000T0000Z-240725T1500Z/"]}}, False, ""),
        ({"status": "Test"}, False, ""),
    ],
)
def test_only_a_warning_that_holds_within_twelve_hours_is_a_red_flag(services, changes, red_flag, note):
    services.alerts = [alert(NOON, **changes)]
    assert flagged().loc[0, ["red_flag", "weather_note"]].tolist() == [red_flag, note]


def test_red_flags_are_unknown_abroad_without_a_position_and_near_a_zone_that_failed(services):
    services.alerts = [alert(NOON, zone="fire/CAZ999")]
    listed = fires(
        "ca", "abroad", "lost", "nv", latitude=[39.8, 54, np.nan, 39], longitude=[-121, -114, 0, -117]
    )
    assert flagged(listed)["red_flag"].isna().tolist() == [True, True, True, False]


def test_an_outage_keeps_the_forecast_and_the_warning_but_not_the_all_clear(services):
    services.alerts = [alert(NOON)]
    live = Held()
    settled(live=live)
    services.refusal = lambda request: (400, {"error": True, "reason": "Down for work"})
    weather = settled(now=NOON + hours(3), live=live)
    table = weather.add_to(INSIDE_AND_OUT)
    assert table["gust_kmh"].tolist() == [22, 22]
    assert table["red_flag"].tolist() == [True, pd.NA]
    assert (weather.fetched_at, len(weather.notices)) == (NOON, 2)
    assert flagged(now=NOON + hours(13), live=live)["wind_kmh"].isna().all()


def test_no_call_is_made_past_the_free_limit(services, monkeypatch):
    monkeypatch.setattr("core.weather.live.forecast_service", lambda: Service(services.url, is_free=True))
    reserve(599)
    assert "free limit" in settled().notices[0]
    assert services.asked("forecast") == []


def test_a_fires_own_weather_is_kept(services):
    assert flagged(fires("oak", "elm", wind_kmh=[33, np.nan]))["wind_kmh"].tolist() == [33, 10]


IN_SOUTH_DAKOTA = fires("butte", latitude=[45.6], longitude=[-103.5])


def test_a_zone_named_for_one_state_warns_a_fire_across_the_line(services):
    services.alerts = [alert(NOON, zone="fire/MTZ900", geocode={"SAME": ["030011", "046063"]})]
    assert flagged(IN_SOUTH_DAKOTA)["red_flag"].isna().all()  # its outline cannot be had yet
    services.zones["fire/MTZ900"] = mapping(box(-104.5, 45.2, -103, 45.9))
    assert flagged(IN_SOUTH_DAKOTA)["red_flag"].tolist() == [True]


def test_a_real_alert_reaches_into_south_dakota(services, shared):
    reply = json.loads((shared / "feeds/official/nws_alert_cross_state_excerpt.json").read_bytes())
    services.alerts = reply["features"]
    services.zones |= dict.fromkeys(["fire/MTZ131", "fire/WYZ274"], mapping(box(-107, 44.6, -106, 45.6)))
    services.zones["fire/MTZ133"] = mapping(box(-104.5, 45.2, -103, 45.9))
    assert flagged(IN_SOUTH_DAKOTA, now=pd.Timestamp("2026-10-23T19:00Z"))["red_flag"].tolist() == [True]


def test_a_warning_on_a_later_page_is_not_missed(services):
    first = {"features": [alert(NOON, zone="fire/ORZ600")]}
    pages = {None: first, "a": {"features": [alert(NOON)]}, "b": {"features": []}}

    def paged(request):
        if request.path.startswith("/alerts"):
            cursor = request.query.get("cursor")
            link = f"https://api.weather.gov/alerts?active=true&cursor={'b' if cursor else 'a'}"
            return 200, pages[cursor] | {"pagination": {"next": link}}
        return None

    services.refusal = paged
    assert flagged()["red_flag"].tolist() == [True, False]


def test_a_warning_that_gives_its_zones_only_as_codes_is_placed(services):
    services.alerts = [alert(NOON, affectedZones=[], geocode={"UGC": ["CAZ215"]})]
    assert flagged()["red_flag"].tolist() == [True, False]


def test_once_the_weather_service_blocks_us_no_more_outlines_are_asked_for(services):
    services.alerts = [alert(NOON, zone=f"fire/CAZ{number}") for number in range(215, 225)]
    services.refusal = lambda request: (403, b"Access Denied") if "zones" in request.path else None
    assert flagged()["red_flag"].isna().all()
    assert len(services.asked("zones")) == 1
