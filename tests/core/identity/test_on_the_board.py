"""A fire through its merges, from feeds and sheets to the board, the log, the handoff and the threat."""

from io import StringIO

import pandas as pd
import pytest

from core.ignitions.model import load_model
from core.shift.book import ConflictError, Desk, real_book
from core.shift.handoff import prepare_handoff
from core.shift.outcomes import MERGED, fire_endings
from core.shift.table import log_table
from core.sources.fires import read_fires
from core.sources.tables.positions import parse_position
from core.watch.board import BoardChoices, build_board
from core.watch.listing import file_listing, live_listing
from core.watch.live import Watch
from core.watch.recorder import Recorder
from core.watch.threat import build_threat
from tests.support.feeds import CALFIRE, LAYERS, feed_server, layer, point, wfigs_fire

pytestmark = pytest.mark.slow

DESK, OTHER_DESK = Desk("Desk 1", "all"), Desk("Desk 2", "all")
RIDGE = parse_position("35 12.30 N 118 40.50 W")
NOW = pd.Timestamp.now("UTC").floor("min")
HOUR = pd.Timedelta(hours=1)
MODEL = load_model()
RIVAL = wfigs_fire(9, IncidentName="Rival", IncidentSize=80)


@pytest.fixture
def feeds(home, monkeypatch):
    with feed_server() as server:
        server.use(monkeypatch, **{name: f"/{name}" for name in LAYERS})
        server.routes |= {f"/{name}": layer([]) for name in LAYERS}
        server.serve_fires([RIVAL])
        real_book().set_slots(DESK, 1)
        yield server


def board_of(listing=None):
    board = build_board(listing or live_listing(Watch()), MODEL, BoardChoices())
    board.keep_merges()
    return board


def standing(board):
    return {fire.name: (fire.group, fire.acres) for fire in board.fires.itertuples() if fire.name != "Rival"}


def ridge(acres, number=1, name="RIDGE", **fields):
    return wfigs_fire(number, RIDGE[0] + 0.003, RIDGE[1], IncidentName=name, IncidentSize=acres, **fields)


def calfire_ridge(acres, **fields):
    usual = {"Name": "Ridge Fire", "UniqueId": "cal-1", "Started": f"{NOW - HOUR:%Y-%m-%dT%H:%M:%SZ}"}
    return {"features": [point(None, *RIDGE, **usual | {"AcresBurned": acres, "Type": "Wildfire"} | fields)]}


def send_to_a_call(name="Ridge"):
    fire = {"name": name, "latitude": RIDGE[0], "longitude": RIDGE[1], "discovered_at": NOW, "acres": 0.1}
    call = real_book().call_in(DESK, fire).fire_id
    real_book().send(DESK, board_of().fire(call))
    return call


def test_a_call_that_the_feed_brings_and_grows_is_one_fire_that_holds_its_engine(feeds, cli):
    call = send_to_a_call()
    assert board_of().swap.release["fire_id"] == call
    for acres in (2, 400):
        feeds.serve_fires([RIVAL, ridge(acres)])
        board = board_of()
        assert standing(board) == {"RIDGE": ("committed", acres)}
    assert (board.swap, board.free, board.fire(call)["slot"]) == (None, 0, 1)

    printed = pd.read_csv(StringIO(cli("rank").out))
    assert printed[["name", "group"]].to_numpy().tolist() == [["RIDGE", "committed"], ["Rival", "waiting"]]
    handoff = prepare_handoff(board.book, board.fires, NOW - HOUR, 0.05)
    assert handoff.watch["name"].tolist() == ["Rival"]
    threat = build_threat(Watch(), board.listing)
    assert threat.resolve(call) == "fire-1"
    assert sorted(threat.unmapped()["acres"]) == [80, 400]

    board.book.set_slots(DESK, 2)
    with pytest.raises(ConflictError, match="already sent"):
        board.book.send(OTHER_DESK, {"fire_id": "fire-1"})
    board.book.release(DESK, board.fire("fire-1"))
    assert standing(board_of()) == {"RIDGE": ("already_large", 400)}


def test_a_merge_made_with_no_tab_open_outlasts_a_new_name_and_the_records_leaving(feeds):
    send_to_a_call()
    for listed in ([ridge(2)], [ridge(400, name="Breckenridge")], []):
        feeds.serve_fires([RIVAL, *listed])
        Recorder(Watch(), real_book()).record()
    assert standing(board_of()) == {"Breckenridge": ("committed", 400)}
    assert log_table(real_book())["action"].tolist().count("merge") == 1


def test_a_fire_that_calfire_lists_first_keeps_its_engine_growth_and_history(feeds):
    feeds.routes[CALFIRE] = calfire_ridge(5)
    Recorder(Watch(), real_book()).record()
    real_book().send(DESK, board_of().fire("cal-1"))
    feeds.serve_fires([RIVAL, ridge(30)])
    Recorder(Watch(), real_book()).record()
    board = board_of()
    assert standing(board) == {"RIDGE": ("committed", 30)}
    assert board.fire("cal-1")["grown_at"] >= NOW
    endings = fire_endings(real_book()).set_index("fire_id")
    assert (endings.at["fire-1", "acres"], endings.at["cal-1", "ending"]) == (5, MERGED)

    feeds.routes[CALFIRE] = {"features": []}
    assert standing(board_of()) == {"RIDGE": ("committed", 30)}


def test_a_merge_with_calfire_can_be_parted_and_the_engine_stays_with_its_record(feeds):
    feeds.routes[CALFIRE] = calfire_ridge(50)
    real_book().send(DESK, board_of().fire("cal-1"))
    feeds.serve_fires([RIVAL, ridge(3)])
    board = board_of()
    parted = board.book.part(DESK, board.fire("fire-1"), board.record("cal-1"))
    board = board_of()
    assert standing(board) == {"Ridge Fire": ("committed", 50), "RIDGE": ("waiting", 3)}
    assert board.fires["duplicate_id"].isna().all()
    board.book.undo(DESK, parted.id)
    assert standing(board_of()) == {"RIDGE": ("committed", 50)}


def sheet(folder, file_name, name, latitude):
    (path := folder / file_name).write_text(
        f"name,latitude,longitude,discovered_at,acres\n{name},{latitude},-118.675,{NOW.isoformat()},4\n"
    )
    return board_of(file_listing(read_fires(path), file_name))


@pytest.mark.parametrize("name", ["Ridge", ""])
@pytest.mark.parametrize("file_name", ["fires.csv", "fires (1).csv"])
def test_a_sheet_sent_again_with_a_position_350_m_off_keeps_engine_and_size(home, tmp_path, name, file_name):
    first = sheet(tmp_path, "fires.csv", name, 35.205).fires.iloc[0]
    real_book().send(DESK, first)
    real_book().correct_size(DESK, first, 25)
    for latitude in (35.20815, 35.2113):
        fires = sheet(tmp_path, file_name, name, latitude).fires
        assert fires[["group", "acres", "latitude"]].to_numpy().tolist() == [["committed", 25, latitude]]
        assert not fires["has_left_feed"].any()


def test_a_size_from_the_radio_follows_its_fire_until_the_feed_brings_a_larger_one(feeds):
    call = send_to_a_call()
    real_book().correct_size(DESK, board_of().fire(call), 40)
    for listed, shown in ((2, 40), (400, 400)):
        feeds.serve_fires([ridge(listed)])
        assert standing(board_of()) == {"RIDGE": ("committed", shown)}


def test_a_doubt_stops_a_swap_and_a_join_keeps_both_engines(feeds):
    call = send_to_a_call("Smoke by the tower")
    feeds.serve_fires([RIVAL, ridge(60)])
    board = board_of()
    assert (board.fire(call)["duplicate_id"], board.swap) == ("fire-1", None)
    board.book.set_slots(DESK, 2)
    board.book.send(OTHER_DESK, board.fire("fire-1"))
    board.book.join(DESK, board.fire(call), board.fire("fire-1"))
    board = board_of()
    assert standing(board) == {"RIDGE": ("committed", 60)}
    assert (len(board.state.engines("fire-1")), board.free) == (2, 0)
    board.book.release(DESK, board.fire(call))
    board = board_of()
    assert (standing(board), board.free) == ({"RIDGE": ("committed", 60)}, 1)


def test_rank_gives_a_fire_listed_twice_one_slot_and_prints_both_rows(feeds, cli):
    feeds.serve_fires([ridge(3), ridge(20, 2)])
    printed = pd.read_csv(StringIO(cli("rank", "--slots", 2).out)).fillna({"slot": 0, "merged_into": ""})
    assert printed[["fire_id", "slot", "group", "merged_into"]].to_numpy().tolist() == [
        ["fire-2", 1, "waiting", ""],
        ["fire-1", 0, "merged", "fire-2"],
    ]


def assert_in_sight(board, name):
    (fire,) = board.fires[board.fires["name"] == name].itertuples()
    assert (fire.group, fire.acres) == ("already_large", 5000)
    assert name in prepare_handoff(board.book, board.fires, NOW - HOUR, 0.05).watch["name"].tolist()


def milliseconds(time):
    return time.value // 10**6


@pytest.mark.parametrize(
    "fault",
    [
        {"FireDiscoveryDateTime": milliseconds(NOW + HOUR)},
        {"FireDiscoveryDateTime": milliseconds(NOW + 9000 * HOUR)},
        {"FireDiscoveryDateTime": milliseconds(NOW - 8760 * HOUR)},
        {"FireDiscoveryDateTime": 0},
        {"FireDiscoveryDateTime": None},
        {"FireDiscoveryDateTime": "soon"},
        {"PercentContained": 250},
        {"PercentContained": "most"},
        {"IncidentTypeCategory": "??"},
        {"POOState": "US-??"},
        {"IrwinID": None},
        {"geometry": None},
        {"geometry": {"type": "Point", "coordinates": [0, 0]}},
        {"geometry": {"type": "Point", "coordinates": [35.2, -118.7]}},
    ],
    ids=lambda fault: next(iter(fault)),
)
def test_no_faulty_field_in_the_feed_hides_a_large_fire(feeds, fault):
    feeds.serve_fires([RIVAL, ridge(5000) | fault if "geometry" in fault else ridge(5000, **fault)])
    assert_in_sight(board_of(), "RIDGE")


@pytest.mark.parametrize("size", [None, "big", -5])
def test_a_large_fire_whose_size_goes_bad_keeps_the_one_it_had(feeds, size):
    for acres in (5000, size):
        feeds.serve_fires([RIVAL, ridge(acres)])
        assert_in_sight(board_of(), "RIDGE")


@pytest.mark.parametrize("fault", [{"Started": "soon"}, {"PercentContained": 250}])
def test_no_faulty_field_hides_a_large_fire_that_only_calfire_lists(feeds, fault):
    feeds.routes[CALFIRE] = calfire_ridge(5000, **fault)
    assert_in_sight(board_of(), "Ridge Fire")


@pytest.mark.parametrize(
    "fault",
    [
        {"discovered_at": (NOW + HOUR).isoformat()},
        {"discovered_at": "noonish"},
        {"as_of": (NOW + 9000 * HOUR).isoformat()},
        {"as_of": "later"},
        {"latitude": "north"},
        {"percent_contained": -3},
        {"incident_type": "wldfire"},
    ],
    ids=lambda fault: next(iter(fault)),
)
def test_no_faulty_field_in_a_sheet_hides_a_large_fire(home, tmp_path, fault):
    usual = {"name": "Oak", "latitude": 39, "longitude": -121, "discovered_at": (NOW - HOUR).isoformat()}
    usual |= {"acres": 2, "percent_contained": 0, "incident_type": "wildfire", "as_of": None}
    rows = [usual, usual | {"name": "Huge", "latitude": 38, "acres": 5000} | fault]
    pd.DataFrame(rows).to_csv(path := tmp_path / "fires.csv", index=False)
    assert_in_sight(board_of(file_listing(read_fires(path), "fires.csv", NOW)), "Huge")


@pytest.mark.parametrize(("contained", "group"), [(0, "waiting"), ("latitude", "unscorable")])
def test_a_corrected_position_clears_that_fault_alone_whatever_the_words(home, tmp_path, contained, group):
    (path := tmp_path / "fires.csv").write_text(
        "name,latitude,longitude,discovered_at,acres,percent_contained\n"
        f"Oak,39,-121,{NOW.isoformat()},2,0\nLost,north,-121,{NOW.isoformat()},2,{contained}\n"
    )
    listing = file_listing(read_fires(path), "fires.csv")
    real_book().correct_position(DESK, board_of(listing).fires.iloc[1], 38, -121)
    assert standing(board_of(listing))["Lost"] == (group, 2)
