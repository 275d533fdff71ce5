from dataclasses import replace

import pandas as pd
import pytest
import time_machine

from core.decisions.dispatch.areas import Area
from core.sources.schema import conform
from core.watch.board import BoardChoices, build_board
from core.watch.listing import file_listing, live_listing
from core.watch.live import Watch
from core.watch.shipped import shipped_model
from tests.support.assessed import NOW, reports
from tests.support.feeds import wfigs_fire
from tests.support.heat import burning, north, seen

AHEAD = BoardChoices(scores_ahead=True)


@pytest.mark.parametrize("km", [1, 60, 300])
def test_an_area_cut_from_the_whole_list_is_as_if_scored_alone(home, km):
    fires = {f"f{n}": north(3 * n * n) | {"acres": 3.0 * n + 1} for n in range(12)}
    listing = file_listing(reports(**fires), "fires.csv", NOW)
    heat = seen(burning(40, 5, 90.0), burning(40, 5, 300.0, km=108))
    area = Area(circle=(north(0)["latitude"], north(0)["longitude"], km))
    choices = BoardChoices(area, rank_by="threat", heat=heat)
    alone, cut = (
        build_board(listing, shipped_model(), each) for each in (choices, replace(choices, scores_ahead=True))
    )
    assert cut.assessment.cut_from and not alone.assessment.cut_from
    assert 0 < len(cut.fires) < len(fires)
    pd.testing.assert_frame_equal(cut.fires, alone.fires)
    pixels = [board.own_heat.pixels_of(board.fires["fire_id"]) for board in (cut, alone)]
    assert len(pixels[0])
    pd.testing.assert_frame_equal(*pixels)
    assert alone.own_heat.trends.items() <= cut.own_heat.trends.items()


def test_scoring_ahead_sends_for_no_other_areas_weather(feeds):
    now, watch = pd.Timestamp.now("UTC"), Watch()
    fires = {"fire_id": ["ours", "far"], "latitude": [39.6, 44.0], "longitude": -121.5, "discovered_at": now}
    listing = file_listing(conform(pd.DataFrame(fires)), "fires.csv", now)
    board = build_board(listing, shipped_model(), replace(AHEAD, area=Area("CA")), watch)
    assert set(board.weather.hours["latitude"]) == {39.6}
    assert {float(asked.query["latitude"]) for asked in feeds.weather.asked("forecast")} == {39.6}
    assert board.is_behind(watch)


def test_a_look_that_finds_no_change_keeps_the_scores_and_a_change_or_a_new_minute_does_not(feeds):
    listed, watch = [wfigs_fire(1, IncidentSize=5)], Watch()
    feeds.serve_fires(listed)
    with time_machine.travel(pd.Timestamp.now("UTC").ceil("min").to_pydatetime(), tick=False) as clock:

        def look(seconds):
            clock.shift(seconds)
            return build_board(live_listing(watch), shipped_model(), AHEAD)

        first, same = look(5), look(20)
        assert same.assessment is first.assessment
        assert same.listing.fetched_at > first.listing.fetched_at
        listed[0]["properties"]["IncidentSize"] = 50
        grown = look(20)
        assert grown.fires["acres"].tolist() == [50]
        assert look(20).as_of > grown.as_of > first.as_of
