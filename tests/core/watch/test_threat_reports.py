"""The threat follows the board: its chances, its size-ups and its corrections."""

from dataclasses import replace

import pandas as pd
import pytest

from core.decisions.dispatch.areas import Area
from core.ignitions.model import load_model
from core.shift.book import Desk, real_book
from core.sources.incidents import FIRES
from core.watch.board import BoardChoices, build_board
from core.watch.listing import feed_listing, live_listing
from core.watch.live import Watch
from core.watch.threat import build_threat
from core.watch.timetable import area_timetable
from core.zones.scenario_plan import Plan
from tests.support.feeds import LAYERS, feed_server, layer, wfigs_fire

DESK, MODEL = Desk("Desk 1", "all"), load_model()


@pytest.fixture
def feeds(home, monkeypatch):
    with feed_server() as server:
        server.use(monkeypatch, **{name: f"/{name}" for name in LAYERS})
        server.routes |= {f"/{name}": layer([]) for name in LAYERS}
        for name in ("FORECAST", "NWS"):
            monkeypatch.setenv(f"SECOND_ENGINE_{name}_URL", "off")
        yield server


def board_and_forecast(watch):
    listing = live_listing(watch)
    forecaster = build_threat(watch, listing, escalation_model=MODEL)
    board = build_board(listing, MODEL, BoardChoices(rank_by="threat"), watch)
    return board, forecaster.forecast(next(iter(forecaster.by_urgency(5.0)), None), forecaster.latest, 5.0)


def test_a_size_up_and_a_corrected_position_move_the_threat(feeds):
    feeds.serve_fires([wfigs_fire(1, 34.2, -118.1, IncidentName="Canyon", IncidentSize=0.1)])
    board, small = board_and_forecast(watch := Watch())
    real_book().correct_size(DESK, board.fire("fire-1"), 60)
    board, sized = board_and_forecast(watch)
    assert sized.fire["escalation"] == board.fire("fire-1")["probability"] > small.fire["escalation"]
    assert sized.totals.at[24, "more_people"] > 2 * small.totals.at[24, "more_people"]
    assert "Pasadena" in board.fire("fire-1")["threatens"]

    real_book().correct_position(DESK, board.fire("fire-1"), 39.76, -121.6)
    board, moved = board_and_forecast(watch)
    assert moved.zones["name"].iloc[0] == board.fire("fire-1")["threatens"].split(",")[0] == "Paradise"


def test_between_two_steps_only_news_or_an_old_source_makes_a_new_threat(feeds, monkeypatch):
    monkeypatch.setattr("core.watch.threat.REFRESH", pd.Timedelta(days=36_500))  # so that none ends here
    fires, watch = [wfigs_fire(1, 34.2, -118.1, IncidentSize=50)], Watch()
    feeds.serve_fires(fires)

    def threat(minutes_on):
        reading, now = watch.snapshot(FIRES)[FIRES], pd.Timestamp.now("UTC")
        listing = feed_listing(reading.value, now + pd.Timedelta(minutes=minutes_on))
        return build_threat(watch, replace(listing, feed_revision=reading.revision), escalation_model=MODEL)

    threat(0)  # which hears from the layers for the first time
    first = threat(0)
    assert threat(1) is first

    feeds.serve_fires([*fires, wfigs_fire(2, 39.76, -121.6, IncidentSize=50)])
    assert list(threat(1).fires.index) == ["fire-1", "fire-2"]

    monkeypatch.setattr(type(FIRES), "old_after", pd.Timedelta(-1))
    assert threat(2) is not threat(3)


def test_a_kept_timetable_follows_the_plan_and_the_area(feeds):
    feeds.serve_fires([wfigs_fire(1, 34.2, -118.1, IncidentSize=500, POOState="US-CA")])
    forecaster = build_threat(watch := Watch(), live_listing(watch), escalation_model=MODEL)
    forecast = forecaster.forecast(None, forecaster.latest, 5.0)

    def timetable(wind_kmh, state):
        return area_timetable(watch, forecaster, forecast, Plan(wind_kmh), Area(state=state))

    calm, windy = timetable(5, "CA"), timetable(60, "CA")
    assert windy.zones["arrival"].count() > calm.zones["arrival"].count()
    assert timetable(60, "CA") is windy
    assert not timetable(60, "NV").scenarios


def test_with_no_burning_fire_nobody_is_threatened(feeds):
    feeds.serve_fires([wfigs_fire(1, IncidentSize=5, PercentContained=100)])
    board, forecast = board_and_forecast(Watch())
    assert board.fires["threatens"].isna().tolist() == [True]
    assert not forecast.has_estimate
