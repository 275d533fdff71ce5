import threading
from datetime import timedelta
from io import StringIO

import pandas as pd
import pytest

from core.decisions.dispatch.arrivals import Basis
from core.decisions.dispatch.cover import Drawdown, Uncovered
from core.ignitions.model import load_model
from core.shift.book import Desk, real_book
from core.sources.feeds.feed import Needs, Reading, look
from core.sources.feeds.osrm import ROADS
from core.sources.incidents import FIRES
from core.watch.board import BoardChoices, build_board
from core.watch.listing import live_listing
from core.watch.live import Watch
from tests.support.feeds import Reply, wfigs_fire
from tests.support.units import LONGITUDE, at, osrm, roster
from tests.support.waiting import eventually

pytestmark = pytest.mark.slow

DESK = Desk("Desk 1", "all")
UNITS = roster(E1=10, E2=30, E3=70, E4=(1, {"status": "out_of_service"}), H1=(90, {"kind": "helicopter"}))


@pytest.fixture(scope="module")
def model():
    return load_model()


@pytest.fixture
def look_at(feeds, model):
    feeds.serve_fires([wfigs_fire(1, **at(0), IncidentSize=90), wfigs_fire(2, **at(70), IncidentSize=900)])
    real_book().save_roster(DESK, UNITS)

    def board(watch=None):
        watch = watch or Watch()
        return build_board(live_listing(watch), model, BoardChoices(operator="Desk 1", cost_ratio=100), watch)

    return board


@pytest.fixture
def roads(feeds, monkeypatch):
    monkeypatch.setenv("SECOND_ENGINE_OSRM_URL", feeds.url("/osrm/"))
    return feeds


def asked(server):
    return [request for request in server.requests if request.path.startswith("/osrm")]


def round_the_lake(start, _):
    return 3000 if start[1] < at(20)["latitude"] else 600


def first(board, fire_id="fire-1"):
    option = board.options(fire_id)[0]
    return option.unit, round(option.minutes), option.basis


def test_sends_draw_the_area_down_and_a_helicopter_is_no_engine(look_at):
    board = look_at()
    assert (board.free, board.drawdown, board.warnings_for("E2")) == (3, 1, [])
    board.book.send(DESK, board.fire("fire-2"), unit="H1")
    board.book.send(DESK, board.fire("fire-1"), unit="E1")
    board = look_at()
    assert (board.free, first(board)) == (2, ("E2", 32, Basis.ESTIMATE))
    assert [type(warning) for warning in board.warnings_for("E2")] == [Uncovered]
    board.book.set_drawdown(DESK, 2)
    board = look_at()
    assert (board.warnings_for("E2")[0], board.warnings_for("H1")) == (Drawdown(1, 2), [])


def test_a_plain_count_has_no_units_and_warns_only_once_a_level_is_set(feeds, model):
    real_book().set_slots(DESK, 1)
    board = build_board(live_listing(Watch()), model, BoardChoices())
    assert (len(board.units), board.options("fire-1"), board.warnings_for()) == (0, [], [])
    real_book().set_drawdown(DESK, 1)
    assert build_board(live_listing(Watch()), model, BoardChoices()).warnings_for() == [Drawdown(0, 1)]


def test_the_command_names_the_engines_that_the_board_does(look_at, cli, tmp_path):
    UNITS.to_csv(tmp_path / "units.csv", index=False)
    fires = look_at().fires.dropna(subset="unit")
    assert "fire-1" in fires["fire_id"].tolist()
    for more in ([], ["--units", tmp_path / "units.csv"]):
        result = cli("rank", *more)
        printed = pd.read_csv(StringIO(result.out)).dropna(subset="unit")
        assert (
            printed[["fire_id", "unit"]].to_numpy().tolist() == fires[["fire_id", "unit"]].to_numpy().tolist()
        )
        assert printed["eta_minutes"].tolist() == fires["eta_minutes"].round().tolist()
        assert "estimates" in result.err
    result = cli("rank", "--units", tmp_path / "units.csv", "--slots", 2)
    assert result.code == 2 and "not allowed with argument --units" in result.err


def test_a_roster_file_cannot_free_an_engine_that_a_desk_has_sent(look_at, cli, tmp_path):
    UNITS[["unit", "kind", "latitude", "longitude"]].to_csv(tmp_path / "units.csv", index=False)
    real_book().send(DESK, look_at().fire("fire-2"), unit="E1")
    printed = pd.read_csv(StringIO(cli("rank", "--units", tmp_path / "units.csv").out), index_col="fire_id")
    assert printed["unit"]["fire-1"] == "E2"


def test_the_thresholds_for_fewer_engines_come_from_one_sum(look_at, model):
    board = build_board(live_listing(Watch()), model, BoardChoices(slots=6))
    ladder = [board.bar.with_free(free) for free in range(1, 7)]
    assert ladder == pytest.approx([board.bar_for(free).probability for free in range(1, 7)])
    assert ladder[0] > ladder[-1]


def test_a_page_shows_the_estimate_until_the_road_server_answers(look_at, roads, start):
    may_answer, answer = threading.Event(), osrm(round_the_lake)
    roads.otherwise = lambda request: may_answer.wait(30) and answer(request)
    watch = start(FIRES, ROADS)
    eventually(lambda: watch.snapshot()[FIRES].value and watch.snapshot()[ROADS].value)
    board = look_at(watch)
    assert first(board) == ("E1", 12, Basis.ESTIMATE)
    may_answer.set()
    eventually(lambda: len(watch.snapshot()[ROADS].value.minutes))
    assert board.is_behind(watch)
    board = look_at(watch)
    assert first(board) == ("E2", 12, Basis.ROAD)
    assert board.options("fire-1")[-1].basis == Basis.FLIGHT
    assert len(asked(roads)) == 1


@pytest.mark.parametrize(
    ("miles", "expected"), [(2, ("E2", 29, Basis.ROAD)), (11, ("E1", 12, Basis.ESTIMATE))]
)
def test_the_way_in_from_the_road_counts_unless_the_fire_is_off_the_map(look_at, roads, miles, expected):
    # 2 to roll, 10 on the road, and 2 miles times 1.4 at 10 mph is 16.8.
    moved = [LONGITUDE, 39.6 - miles / 69.093]
    roads.otherwise = osrm(round_the_lake, lambda place: moved if place[1] == 39.6 else place)
    board = look_at()
    assert first(board) == expected
    assert board.fire("fire-1")["is_by_road"] == (expected[2] == Basis.ROAD)


def test_an_engine_that_no_road_leads_from_is_not_proposed_before_one_that_has_a_route(look_at, roads):
    roads.otherwise = osrm(lambda start, end: None if round_the_lake(start, end) > 600 else 1800)
    options = look_at().options("fire-1")
    assert [(each.unit, each.basis, each.has_no_route) for each in options[:2]] == [
        ("E2", Basis.ROAD, False),
        ("E1", Basis.ESTIMATE, True),
    ]


@pytest.mark.parametrize(
    "reply", [Reply({"code": "NoSegment"}, status=400), {"code": "Ok", "durations": [[1]]}, []]
)
def test_when_the_road_server_fails_the_estimate_is_used_and_named(look_at, roads, cli, reply):
    roads.otherwise = reply
    assert first(look_at()) == ("E1", 12, Basis.ESTIMATE)
    result = cli("rank")
    assert result.code == 0 and "Times are estimates" in result.err and "road server failed" in result.err


def test_offline_the_road_server_is_not_asked(look_at, roads, monkeypatch):
    board = look_at()
    monkeypatch.setenv("SECOND_ENGINE_OFFLINE", "1")
    assert (first(board)[2], asked(roads)) == (Basis.ESTIMATE, [])


def test_doctor_tries_the_road_server(roads, cli):
    for reply, status in ((osrm(round_the_lake), "ok"), ({"code": "Ok"}, "failed")):
        roads.otherwise = reply
        findings = pd.read_csv(StringIO(cli("doctor").out), index_col="check")
        assert findings["status"][ROADS.title] == status


def test_a_large_table_comes_in_blocks_and_only_new_or_old_times_are_asked_again(roads):
    roads.otherwise = osrm(lambda start, end: 60 * (100 * start[1] + end[1]))
    starts, ends = (tuple(f"{east},{north}" for north in range(60)) for east in (-120, -121))
    now, reading = pd.Timestamp.now("UTC"), Reading(ROADS)
    for hours, places, requests in ((0, ends, 4), (0, ends, 4), (0, (*ends, "-122,7"), 6), (2, ends, 10)):
        needs = Needs(trips=frozenset({(starts, places)}))
        *_, reading = look(reading, now + timedelta(hours=hours), lambda needs=needs: needs)
        assert (reading.failure, len(asked(roads))) == (None, requests)
        assert reading.value.minutes.loc["-120,57", "-121,8"] == 5708
