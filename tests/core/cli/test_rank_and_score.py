import io

import pandas as pd
import pytest

from tests.support.feeds import INCIDENTS, Reply, feed_server, wfigs_fire

FIRES = """fire_id,name,latitude,longitude,discovered_at,acres,percent_contained,incident_type
small,Small,39.6,-121.5,2026-07-10T20:00Z,0.1,,
big,=1+1,39.6,-121.4,2026-07-10T21:00Z,60,,
unsized,Unsized,34.1,-118.1,2026-07-10T22:00Z,,,
alaska,Alaska,65.0,-150.0,2026-07-10T21:00Z,80,,
old,Old,39.9,-121.4,2026-07-01T21:00Z,50,,
large,Large,40.6,-121.4,2026-07-10T21:00Z,100,,
out,Out,40.1,-121.4,2026-07-10T21:00Z,5,100,
burn,Burn,40.2,-121.4,2026-07-10T21:00Z,50,,RX
lost,Lost,0,0,2026-07-10T21:00Z,5,,
"""


@pytest.fixture
def fires(tmp_path):
    (path := tmp_path / "fires.csv").write_text(FIRES)
    return path


def table(result):
    assert result.code == 0, result.err
    return pd.read_csv(io.StringIO(result.out), index_col="fire_id")


def test_rank_lists_every_fire_with_its_standing_and_the_moment_used(cli, fires):
    result = cli("rank", fires, "--slots", 1)
    board = table(result)
    assert board["slot"].dropna().to_dict() == {"big": 1}
    assert board["group"][3:].to_dict() == {
        **{"alaska": "apart", "large": "already_large", "old": "older"},
        **{"out": "contained", "burn": "not_wildfire", "lost": "unscorable"},
    }
    assert board["probability"].notna().eq(board["status"] == "scored").all()
    assert board["reason"].notna().all()
    assert board.index[board["needs_size_up"]].tolist() == ["unsized"]
    assert set(board["as_of"]) == {"2026-07-10T22:00:00Z"}
    assert "2026-07-10T22:00:00Z" in result.err
    assert board["name"]["big"] == "'=1+1"


def test_score_keeps_file_order_and_agrees_with_rank_at_the_same_moment(cli, fires):
    ranked = table(cli("rank", fires, "--as-of", "2026-07-10T16:30-07:00"))
    pd.read_csv(fires).assign(as_of="2026-07-10T23:30Z").to_csv(fires, index=False)
    scored = table(cli("score", fires))
    assert scored.index.tolist() == pd.read_csv(fires)["fire_id"].tolist()
    pd.testing.assert_frame_equal(ranked.loc[scored.index, scored.columns], scored)


def test_score_takes_a_row_with_no_moment_as_a_fresh_report(cli, fires):
    old = table(cli("score", fires)).loc["old"]
    assert (old["age_hours"], old["is_new"], old["as_of"]) == (0, True, "2026-07-01T21:00:00Z")


def test_fires_from_the_training_period_are_labelled(cli, fires):
    fires.write_text(FIRES.replace("2026-07", "2026-09"))
    assert not table(cli("score", fires))["seen_in_training"].any()
    fires.write_text(FIRES.replace("2026", "2023"))
    result = cli("rank", fires)
    assert table(result)["seen_in_training"]["big"]
    assert "Seen in training" in result.err


def test_the_exercise_says_so_on_every_row(cli):
    result = cli("rank", "--exercise")
    assert set(table(result)["exercise"]) == {"EXERCISE"}
    assert "EXERCISE" in result.err


def test_an_area_with_no_fire_gives_a_header_and_says_how_many_were_left_out(cli, fires):
    fires.write_text(FIRES.rpartition("lost,")[0])
    result = cli("rank", fires, "--area", "state:ME")
    assert table(result).empty
    assert "0 of 8" in result.err


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["--slots", "-1"], "negative"),
        (["--as-of", "teatime"], "not a clear time"),
        (["--as-of", "2026-07-10T12:00"], "time zone"),
        (["--area", "Butte"], "not an area"),
        (["--model", "nowhere"], "not a model folder"),
        (["--new-hours", "0"], "more than 0"),
    ],
)
def test_bad_options_exit_2_with_the_cause(cli, fires, words, cause):
    result = cli("rank", fires, *words)
    assert (result.code, result.out) == (2, "")
    assert cause in result.err


@pytest.mark.slow
def test_a_failed_feed_exits_1_or_gives_the_last_good_list(cli, home, monkeypatch):
    with feed_server() as server:
        server.use(monkeypatch)
        assert cli("rank").code == 1
        server.serve_fires([wfigs_fire(1, IncidentSize=20)])
        assert table(cli("rank"))["slot"].tolist() == [1]
        server.routes[INCIDENTS] = Reply(status=404)
        stale = cli("rank")
        assert table(stale)["slot"].tolist() == [1]
        assert "feed failed" in stale.err


def test_a_fire_dated_today_takes_a_slot_before_noon(cli, tmp_path):
    (path := tmp_path / "day.csv").write_text(
        "fire_id,latitude,longitude,discovered_at\ntoday,39.6,-121.5,2026-08-14\nnext,39.6,-121.5,2026-08-15\n"
    )
    board = table(cli("rank", path, "--as-of", "2026-08-14T09:00"))
    assert board["status"].to_dict() == {"today": "scored", "next": "unscorable"}
    assert board["slot"]["today"] == 1


def test_the_time_zone_option_holds_for_the_moment_too(cli, fires):
    assert (
        "As of 2026-07-10T23:00:00Z"
        in cli("rank", fires, "--as-of", "2026-07-10T23:00", "--time-zone", "UTC").err
    )
