import json
from io import StringIO

import pandas as pd
import pytest

from core.heat.unreported import unreported_heat
from core.ignitions.model import load_model
from core.shift.book import Desk, practice_book, real_book
from core.shift.replay import DAY_BEGINS, open_replay, start_replay
from core.shift.sightings import read_states
from core.shift.table import log_table
from core.sources.exercise import EXERCISE_END, EXERCISE_NOW, exercise_day
from core.sources.feeds.goes import SATELLITES
from core.sources.incidents import FIRES
from core.watch.board import BoardChoices, build_board
from core.watch.listing import live_listing, replay_listing
from core.watch.live import Watch
from core.watch.recorder import Recorder
from tests.support.feeds import Reply, reports_at, wfigs_fire
from tests.support.goes import GoesBuckets

pytestmark = pytest.mark.slow

MODEL, DESK = load_model(), Desk("Desk 1", "all")
HOT, QUIET, CLOUDED, ALASKA, GEORGIA = (
    (39.6, -121.5),
    (36.0, -119.0),
    (44.0, -120.0),
    (64.8, -147.7),
    (32, -83),
)
STATES = ["hot", "none", "cloud", "out_of_view", "none"]


def ago(minutes):
    return pd.Timestamp.now("UTC").floor("s") - pd.Timedelta(minutes=minutes)


@pytest.fixture
def buckets(feeds, monkeypatch):
    buckets = GoesBuckets(feeds)
    buckets.use(monkeypatch)
    places = (HOT, QUIET, CLOUDED, ALASKA, GEORGIA)
    feeds.serve_fires([wfigs_fire(number, *place, IncidentSize=1) for number, place in enumerate(places, 1)])
    for satellite, mw in (("G18", 620), ("G19", 500)):
        buckets.add(satellite, ago(9), [(*HOT, mw)], clouds=[CLOUDED])
    return buckets


def by_id(result):
    assert result.code == 0, result.err
    return pd.read_csv(StringIO(result.out)).set_index("fire_id").sort_index()


def write_fire(path, as_of, place=HOT):
    path.write_text(
        "fire_id,latitude,longitude,discovered_at,as_of,acres\n"
        f"mine,{place[0]},{place[1]},{(as_of - pd.Timedelta(hours=1)).isoformat()},{as_of.isoformat()},1\n"
    )
    return path


def test_live_fires_get_heat_with_no_option(cli, buckets):
    result = cli("rank")
    assert by_id(result)["heat_state"].tolist() == STATES
    assert by_id(result)["heat_mw"].fillna(-1).tolist() == [620, 0, -1, -1, 0]
    assert "Heat: NOAA GOES, last scanned" in result.err and "Satellite heat" not in result.err


def test_heat_off_asks_for_none(cli, buckets):
    assert by_id(cli("rank", "--heat", "off"))["heat_state"].isna().all()
    assert not [request for request in buckets.server.requests if "goes" in request.path]


@pytest.mark.parametrize("command", ["score", "rank"])
def test_a_file_has_the_heat_of_its_own_moment_if_that_is_today(cli, buckets, tmp_path, command):
    def state(minutes, *words):
        return (
            by_id(cli(command, write_fire(tmp_path / "f.csv", ago(minutes)), *words))["heat_state"]
            .astype("str")
            .fillna("")
        )

    assert [state(3000).item(), state(0, "--heat", "off").item(), buckets.downloads()] == ["", "", []]
    assert [state(0).item(), state(8).item()] == ["hot", "no_scan"]


@pytest.mark.parametrize("command", ["score", "rank"])
def test_a_table_gives_heat_only_within_its_span_and_in_utc(cli, home, tmp_path, command):
    heat = tmp_path / "heat.csv"
    heat.write_text("time,latitude,longitude,satellite,frp_mw\n2024-07-24 22:01,39.6,-121.5,G18,620\n")

    def run(moment):
        fires = write_fire(tmp_path / "f.csv", pd.Timestamp(moment))
        return cli(command, fires, "--heat", heat, "--time-zone", "America/Los_Angeles")

    assert by_id(run("2024-07-24T22:10Z"))["heat_mw"].item() == 620
    assert by_id(outside := run("2024-07-24T22:03Z"))["heat_mw"].isna().all() and "no scan" in outside.err
    assert cli(command, tmp_path / "f.csv", "--heat", tmp_path / "absent").code == 2


def test_the_national_feed_and_not_a_files_other_rows_can_explain_heat(cli, buckets, tmp_path):
    path = write_fire(tmp_path / "f.csv", ago(0), (39.6, -121.54))
    assert by_id(cli("score", path))["heat_state"].item() != "hot"
    buckets.server.serve_fires([wfigs_fire(2, *QUIET)])
    beside = write_fire(tmp_path / "g.csv", ago(0)).read_text().splitlines()[1].replace("mine", "other")
    path.write_text(f"{path.read_text()}{beside}\n")
    assert by_id(cli("rank", path))["heat_state"]["mine"] == "hot"


def test_with_one_satellite_down_its_own_ground_is_unknown_and_the_command_says_so(cli, buckets):
    buckets.server.routes["/goes19/"] = Reply(status=503)
    result = cli("rank")
    assert by_id(result)["heat_state"].tolist() == [*STATES[:4], "no_scan"]
    assert "GOES East: no scan has come" in result.err and "HTTP 503" in result.err


def test_with_both_down_the_chances_are_those_without_heat(cli, buckets):
    buckets.server.routes |= dict.fromkeys(["/goes18/", "/goes19/"], Reply(status=503))
    result = cli("rank", "--as-of", moment := ago(0).isoformat())
    without = by_id(cli("rank", "--as-of", moment, "--heat", "off"))
    assert by_id(result)["probability"].tolist() == without["probability"].tolist()
    assert "GOES East and West: no scan has come" in result.err


def test_a_new_scan_reaches_the_board_without_waiting_for_the_minute(buckets, start):
    watch = start(FIRES, *SATELLITES)
    watch.catch_up(FIRES, *SATELLITES, seconds=60)
    first = build_board(live_listing(watch), MODEL, BoardChoices(), watch)
    assert (first.fire("fire-1")["heat_mw"], first.heat.is_stale) == (620, False)
    buckets.add("G18", began := ago(3), [(*HOT, 900)], published=ago(0))
    watch.catch_up(*SATELLITES, seconds=60)
    assert first.is_behind(watch)
    second = build_board(first.listing, MODEL, BoardChoices(), watch)
    assert (second.fire("fire-1")["heat_mw"], second.heat.scanned_at) == (900, began.floor("min"))


def test_the_log_keeps_the_heat_of_a_decision_and_the_day_replays_with_it(buckets, monkeypatch):
    watch = Watch()
    board = build_board(live_listing(watch), MODEL, BoardChoices(operator="Desk 1"), watch)
    real_book().send(board.desk, board.fire("fire-1"))
    seen = json.loads(log_table(real_book())["inputs"].iloc[-1])
    assert (seen["heat_state"], seen["heat_mw"], pd.Timestamp(seen["heat_at"])) == (
        "hot",
        620,
        board.heat.scanned_at,
    )
    Recorder(watch, real_book()).record()
    states = read_states(real_book())
    assert (states["heat_state"].tolist(), states["heat_at"].max()) == (STATES, board.heat.scanned_at)

    monkeypatch.setenv("SECOND_ENGINE_OFFLINE", "1")
    monkeypatch.delenv("SECOND_ENGINE_GOES_URL")
    replay = open_replay(f"log-{(states['as_of'][0] - DAY_BEGINS).date()}")
    assert replay_listing("replay", replay).as_of < states["as_of"][0]
    replay.book.set_clock(DESK, ago(-1), until=ago(-1))
    played = build_board(replay_listing("replay", replay), MODEL, BoardChoices())
    assert played.assessed["heat_state"].tolist() == STATES


def test_a_replay_of_saved_reports_reveals_its_heat_as_it_became_public(home, shared, monkeypatch):
    monkeypatch.setenv("SECOND_ENGINE_REPORTS", str(shared / "season-2026"))
    replay = open_replay("reports-2026-06-27")
    replay.book.set_clock(DESK, moment := pd.Timestamp("2026-06-27T23:00Z"))
    board = build_board(replay_listing("replay", replay), MODEL, BoardChoices())
    saved = pd.read_parquet(shared / "season-2026" / "goes_heat.parquet")
    is_known = (saved["first_seen"] <= moment) & (saved["time"] > moment - pd.Timedelta(hours=72))
    assert len(board.heat.record.pixels) == is_known.sum()
    assert board.heat.record.reports is board.listing.fires and "hot" in set(board.assessed["heat_state"])


def test_the_exercise_has_a_runner_a_cloud_and_a_spot_that_is_reported_later(home):
    replay = start_replay(practice_book("exercise", "0"), exercise_day(), "", EXERCISE_NOW, EXERCISE_END)

    def at(hours):
        replay.book.set_clock(DESK, EXERCISE_NOW + pd.Timedelta(hours=hours))
        board = build_board(replay_listing("exercise", replay), MODEL, BoardChoices())
        return (
            board,
            board.assessed.set_index("name"),
            unreported_heat(board.heat.record, board.as_of, board.known),
        )

    board, fires, spots = at(0)
    assert board.heat.record.is_simulated and board.heat.source.startswith("EXERCISE")
    assert fires.loc["EXERCISE Lookout", "acres"] == 0.1 and fires.loc["EXERCISE Lookout", "heat_mw"] > 300
    assert fires.loc["EXERCISE Talus", "heat_state"] == "cloud" and "EXERCISE Tamarack" not in fires.index
    assert len(spots) == 1
    _, fires, later = at(2)
    assert fires.loc[["EXERCISE Talus", "EXERCISE Tamarack"], "heat_state"].tolist() == ["hot", "hot"]
    assert spots["spot_id"][0] not in set(later["spot_id"])
    assert abs(spots["latitude"][0] - fires.loc["EXERCISE Tamarack", "latitude"]) < 0.01


def test_a_real_evening_played_through_the_buckets_gives_the_tables_own_pixels(feeds, shared, monkeypatch):
    saved, moment = (
        pd.read_parquet(shared / "season-2026" / "goes_heat.parquet"),
        pd.Timestamp("2026-06-27T23:00Z"),
    )
    (buckets := GoesBuckets(feeds)).use(monkeypatch)
    shift = buckets.play(saved, moment, hours_before=0.4, hours_after=0)
    buckets.clock = lambda: moment + shift
    feeds.serve_fires(reports_at(shared, moment, shift=shift))
    board = build_board(live_listing(watch := Watch()), MODEL, BoardChoices(), watch)
    expected = saved[(saved["time"] >= moment - pd.Timedelta(hours=0.4)) & (saved["first_seen"] <= moment)]
    names = ["latitude", "longitude", "frp_mw"]
    got, expected = (
        table.sort_values(["time", "satellite", *names])[names]
        for table in (board.heat.record.pixels, expected)
    )
    assert len(got) > 100 and got.to_numpy() == pytest.approx(expected.to_numpy(), abs=2e-3, nan_ok=True)
    assert "hot" in set(board.assessed["heat_state"])
