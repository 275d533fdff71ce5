"""A live fire is as large as its own perimeter."""

import io
import math
import threading
from dataclasses import replace
from unittest import mock

import pandas as pd
import pytest
from shapely.errors import GEOSException

from core.alerts.area_notices import area_notices
from core.shift.book import Desk, real_book
from core.shift.sightings import read_states
from core.sources.feeds.perimeter_layers import PERIMETER_LAYERS
from core.sources.incidents import FIRES
from core.watch import live
from core.watch.board import BoardChoices, build_board
from core.watch.listing import live_listing
from core.watch.live import Watch
from core.watch.recorder import Recorder
from core.watch.shipped import shipped_model
from core.watch.threat import build_threat
from tests.support.feeds import Reply, layer, wfigs_fire
from tests.support.maps import disc, feature
from tests.support.waiting import eventually

pytestmark = pytest.mark.slow

DESK = Desk("Desk 1", "all")
SQUARE_KM = 247.105  # acres


def ago(hours):
    return pd.Timestamp.now("UTC").floor("s") - pd.Timedelta(hours=hours)


def outline(acres=1000, at=None, **fields):
    """Round the first test fire, and under its id unless told."""
    shape = disc(km=math.sqrt(acres / SQUARE_KM / math.pi), latitude=39.6, longitude=-121.5)
    usual = {"attr_IrwinID": "{FIRE-1}", "attr_IncidentName": "Test 1"}
    return feature(shape, **usual | {"poly_DateCurrent": (at or ago(0.5)).value // 10**6} | fields)


def board(watch=None, model=None):
    watch = watch or Watch()
    return build_board(live_listing(watch), model or shipped_model(), BoardChoices(), watch)


def fire():
    return board().fire("fire-1")


def test_a_fire_mapped_large_is_large_and_grew_when_it_was_mapped(feeds):
    feeds.serve_fires([wfigs_fire(1, IncidentSize=4, discovered=ago(40)), wfigs_fire(2, latitude=None)])
    feeds.routes["/perimeters"] = layer([outline(at=(at := ago(0.5)))])
    found = board()
    mapped = found.fire("fire-1")
    assert mapped["acres"] == pytest.approx(1000, rel=0.01)
    assert mapped[["group", "is_new", "grown_at", "feed_acres"]].tolist() == ["already_large", True, at, 4]
    (notice,), _ = area_notices(found)
    assert notice.kind == "large" and "as mapped" in repr(notice)


def test_a_long_large_fire_mapped_larger_is_not_told_as_newly_large(feeds):
    feeds.serve_fires([wfigs_fire(1, IncidentSize=800, discovered=ago(200))])
    feeds.routes["/perimeters"] = layer([outline()])
    found = board()
    assert found.fire("fire-1")["acres"] > 990
    assert [notice.kind for notice in area_notices(found)[0] if notice.kind == "large"] == []


@pytest.mark.parametrize(
    ("reported", "mapped"),
    [
        ({}, {"acres": 95}),
        ({"IncidentSize": 2000}, {}),
        ({"IncidentSize": 985}, {}),
        ({"IncidentTypeCategory": "RX"}, {}),
        ({"IncidentTypeCategory": "CX"}, {}),
        ({}, {"attr_IncidentTypeCategory": "RX"}),
        ({}, {"at": ago(30)}),
        ({}, {"at": ago(30), "attr_IrwinID": "old"}),
        ({}, {"attr_IrwinID": "other", "attr_IncidentName": "Test Complex"}),
    ],
    ids=["small", "outgrown", "same", "burn", "complex", "burn's map", "too early", "old scar", "another's"],
)
def test_a_map_that_changes_nothing(feeds, reported, mapped):
    feeds.serve_fires([wfigs_fire(1, **{"IncidentSize": 4} | reported)])
    feeds.routes["/perimeters"] = layer([outline(**mapped)])
    found = board()
    assert len(found.maps.perimeters) == 1
    assert found.fire("fire-1")["acres"] == reported.get("IncidentSize", 4)
    assert pd.isna(found.fire("fire-1")["grown_at"])


def test_a_namesake_does_not_borrow_the_map_of_a_listed_fire(feeds):
    near = wfigs_fire(2, latitude=39.65, IncidentName="Test 1", IncidentSize=9, discovered=ago(5))
    feeds.serve_fires([near, wfigs_fire(1, IncidentSize=4)])
    feeds.routes["/perimeters"] = layer([outline()])
    found = board()
    assert (found.fire("fire-1")["status"], found.fire("fire-2")["acres"]) == ("already_large", 9)


def test_a_model_with_a_higher_threshold_scores_no_mapped_size(feeds):
    feeds.routes["/perimeters"] = layer([outline(150)])
    model = shipped_model()
    higher = replace(model, card=model.card | {"threshold_acres": 300})
    assert (fire()["status"], board(model=higher).fire("fire-1")["acres"]) == ("already_large", 4)


@pytest.mark.parametrize("acres", [2, 60])
def test_a_correction_after_the_map_stands(feeds, acres):
    feeds.routes["/perimeters"] = layer([outline(at=(at := ago(0.5)))])
    real_book().correct_size(DESK, fire(), acres)
    corrected = fire()
    assert (corrected["acres"], corrected["status"]) == (acres, "scored")
    assert corrected["grown_at"] != at and not corrected["previous_acres"] > 4


def test_a_map_after_the_correction_wins(feeds, monkeypatch):
    with monkeypatch.context() as earlier:
        earlier.setattr(pd.Timestamp, "now", lambda _=None, then=ago(0.75): then)  # noqa: B008
        real_book().correct_size(DESK, {"fire_id": "fire-1", "acres": 4}, 60)
    assert fire()["acres"] == 60
    feeds.routes["/perimeters"] = layer([outline()])
    assert fire()["status"] == "already_large"


def test_a_layer_that_fails_turns_no_fire_small_again(feeds):
    feeds.routes["/perimeters"] = layer([outline()])
    acres = fire()["acres"]
    feeds.routes["/perimeters"] = Reply(status=404)
    found = board()
    assert found.fire("fire-1")["acres"] == acres > 990
    assert found.maps.notices == ("WFIGS perimeters are not current: a fire may be larger than shown.",)


def test_outlines_that_cannot_be_joined_leave_the_board_standing(feeds):
    feeds.routes["/perimeters"] = layer([outline()])
    with mock.patch("core.watch.mapped.perimeters_in", side_effect=GEOSException):
        found = board()
    assert found.fire("fire-1")["acres"] == 4 and "cannot be read" in found.maps.notices[0]


def test_a_slow_layer_holds_up_no_board_and_is_news_when_it_comes(feeds, start, monkeypatch):
    may_answer, answer = threading.Event(), layer([outline()])
    feeds.routes["/perimeters"] = lambda request: may_answer.wait(30) and answer(request)
    monkeypatch.setattr(live, "IN_TIME_SECONDS", 0.05)
    watch = start(FIRES, *PERIMETER_LAYERS)
    try:
        boards = [board(watch), board()]
    finally:
        may_answer.set()
    for early in boards:
        assert early.fire("fire-1")["acres"] == 4 and "still to come" in early.maps.notices[0]
    eventually(lambda: board(watch).fire("fire-1")["status"] == "already_large")
    assert boards[0].is_behind(watch)


def test_the_log_and_the_threat_keep_the_reported_size(feeds):
    feeds.routes["/perimeters"] = layer([outline()])
    watch = Watch()
    assert board(watch).fire("fire-1")["status"] == "already_large"
    Recorder(watch, real_book()).record()
    assert read_states(real_book())[["acres", "status"]].to_numpy().tolist() == [[4, "scored"]]
    assert build_threat(watch, live_listing(watch)).situation.reports["acres"].tolist() == [4]


def test_rank_agrees_and_asks_each_layer_once(feeds, cli):
    feeds.routes["/perimeters"] = layer([outline()])
    (row,) = pd.read_csv(io.StringIO(cli("rank").out)).itertuples()
    asked = [request.path for request in feeds.requests]
    assert (asked.count("/perimeters"), asked.count("/firis"), asked.count("/zones")) == (1, 1, 0)
    assert (row.status, row.acres) == ("already_large", fire()["acres"]) and "as mapped" in row.reason
