import pandas as pd
import pytest

from core.sources.feeds.census import download_census, saved_census
from core.sources.options import ReadOptions
from core.sources.zones import read_zones, zone_labels
from tests.support.feeds import Reply, feed_server
from tests.support.maps import disc, feature, write_features


def read(tmp_path, *features):
    return read_zones(write_features(tmp_path / "zones.geojson", *features)).set_index("zone_id")


def test_an_unknown_population_is_not_zero(tmp_path):
    counts = {"a": "1,250", "b": "12,500,000", "c": 0, "d": None, "e": -9999, "f": "n/a", "g": float("nan")}
    zones = read(
        tmp_path, *(feature(disc(), ZONE_ID=name, Population=count) for name, count in counts.items())
    )
    assert zones["population"].fillna(-1).tolist() == [1250, 12_500_000, 0, -1, -1, -1, -1]


def test_a_corner_that_is_no_number_costs_only_its_own_zone(tmp_path):
    broken = {"type": "Polygon", "coordinates": [[[float("nan"), 39], [-121, float("inf")], [-121, 39]]]}
    zones = read(tmp_path, feature(broken, zone_id="bad"), feature(disc(), zone_id="good"))
    assert zones.index.tolist() == ["good"]
    assert "bad" in zones.attrs["notices"][0]


def test_pieces_of_a_zone_are_one_zone_with_its_gravest_status(tmp_path):
    zones = read(
        tmp_path,
        feature(disc(), zone_id="a", population=80, status="Evacuation Warning"),
        feature(disc(5), zone_id="a", population=80, status="Evacuation Order"),
        feature(disc(9), zone_id="b", status="Evacuation Order Lifted"),
    )
    assert zones.loc["a", ["population", "official"]].tolist() == [80, "order"]
    assert zones.loc["a", "geometry"].area == pytest.approx(2 * disc().area, rel=1e-3)
    assert zones["official"].isna()["b"]


def test_zones_with_one_id_in_two_counties_or_with_no_id_stay_apart(tmp_path):
    ones = [feature(disc(9 * n), zone_id="1", county=county) for n, county in enumerate(["YUBA", "BUTTE"])]
    zones = read(tmp_path, *ones, feature(disc(20)), feature(disc(30)))
    assert len(zones) == 4
    assert {"Yuba 1", "Butte 1"} < set(zones.index)


@pytest.mark.parametrize(
    ("apart_km", "one", "other", "people"),
    [
        (40, {"id": 7, "population": 50}, {"id": 7, "population": 900}, [50, 900]),
        (2, {"id": 7, "name": "Up", "population": 50}, {"id": 7, "name": "Down", "population": 50}, [50, 50]),
        (2, {"id": 0, "population": 50}, {"id": 0, "population": 50}, [50, 50]),
        (2, {"id": 7, "population": 50}, {"id": 7, "population": 900}, [950]),
        (40, {"id": 7, "population": 50}, {"id": 7, "population": 50}, [50]),  # islands, exploded
    ],
)
def test_rows_with_one_id_are_one_zone_only_if_they_can_be_its_pieces(tmp_path, apart_km, one, other, people):
    rows = [feature(disc(), **one), feature(disc(apart_km), **other)]
    zones = read(tmp_path, *rows)
    assert sorted(zones["population"]) == people
    assert zones["population"].equals(read(tmp_path, *reversed(rows))["population"])


def test_two_files_share_a_zone_only_where_it_lies_on_the_same_ground(tmp_path):
    county = [feature(disc(), id=1, name="Ridge"), feature(disc(5), id=2, name="Flat")]
    city = [
        feature(disc(), id=1, name="The Ridge", status="Go"),
        feature(disc(8), id=2, name="Town", status="Go"),
    ]
    zones = read_zones(
        [write_features(tmp_path / "a.json", *county), write_features(tmp_path / "b.json", *city)]
    )
    statuses = zones.set_index("zone_id")["official"].fillna("").to_dict()
    assert statuses == {"1": "order", "2 (Flat)": "", "2 (Town)": "order"}


def test_a_status_under_any_heading_and_in_any_words_is_pointed_out_and_can_be_mapped(tmp_path):
    rows = [
        feature(disc(9 * n), id=n, Phase=word) for n, word in enumerate(["Level 3 - Go", "Purple", "None"])
    ]
    path, options = write_features(tmp_path / "zones.json", *rows), ReadOptions({"status": "Phase"})
    (note,) = read_zones(path).attrs["account"].files[0].doubts
    assert "official=Phase" in note.advice
    zones = read_zones(path, options)
    assert zones["official_unknown"].dropna().tolist() == ["Purple"]
    assert zones.attrs["account"].files[0].words[0].unknown == (("Purple", 1, None),)
    answered = read_zones(path, options.with_word("status", "Purple", "shelter"))
    assert answered["official"].fillna("").tolist() == ["order", "shelter", ""]


def test_a_population_that_is_no_number_is_counted_in_the_account(tmp_path):
    zones = read(tmp_path, feature(disc(), id=1, pop="lots"), feature(disc(5), id=2, pop="40"))
    (notice,) = zones.attrs["account"].notices
    assert "'lots'" in notice


def test_an_order_drawn_with_no_id_reaches_the_zones_under_it(tmp_path):
    order = feature(disc(km=4), STATUS="Evacuation Order")
    zones = read(tmp_path, order, feature(disc(1), zone_id="in"), feature(disc(9), zone_id="out"))
    assert zones["official"][["in", "out"]].fillna("").tolist() == ["order", ""]


def test_the_two_state_feeds_of_one_moment_name_the_same_zones(shared):
    both = read_zones(sorted((shared / "feeds").glob("*evacuations_2026*")))
    assert both["official"].value_counts().to_dict() == {"advisory": 13, "order": 12, "warning": 6}


def test_the_census_is_downloaded_once_and_kept(home, monkeypatch):
    header = "\ufeffSTATEFP,COUNTYFP,TRACTCE,BLKGRPCE,POPULATION,LATITUDE,LONGITUDE\r\n"
    assert saved_census() is None
    with feed_server() as server:
        server.use(monkeypatch, census="/census")
        server.routes["/census"] = Reply(f"{header}06,001,000100,1,1200,+39.000000,-121.500000\r\n".encode())
        download_census()
    assert saved_census().to_numpy().tolist() == [[1200, 39, -121.5]]


@pytest.mark.parametrize(
    ("column", "cells"),
    [
        ("clearance_minutes", [90, 45, None]),
        ("Clearance (hours)", [1.5, 0.75, None]),
        ("Clearance Time (min)", ["90", "0.75 hr", ""]),
        ("clearance_", ["1 h 30 min", "45 Minutes", "n/a"]),
        ("ETE", ["1,5 h", "45m", None]),
    ],
)
def test_a_clearance_time_is_read_with_its_unit(tmp_path, column, cells):
    zones = read(
        tmp_path, *(feature(disc(), zone_id=n, **{column: c}) for n, c in zip("abc", cells, strict=True))
    )
    assert zones["clearance_minutes"].fillna(-1).tolist() == [90, 45, -1]
    assert not zones.attrs["account"].notices


@pytest.mark.parametrize(
    ("column", "cell", "said"),
    [
        ("clearance", 2, "with its unit"),
        ("clearance_hours", "1:30", "with its unit"),
        ("clearance_minutes", 0, "under 5 minutes"),
        ("clearance_hours", 90, "over 72 hours"),
    ],
)
def test_a_doubtful_clearance_time_is_named_and_not_guessed(tmp_path, column, cell, said):
    zones = read(tmp_path, feature(disc(), zone_id="a", **{column: cell}))
    assert zones["clearance_minutes"].isna().all()
    assert said in zones.attrs["account"].notices[0]


def test_a_zone_in_pieces_takes_the_longest_clearance(tmp_path):
    zones = read(tmp_path, *(feature(disc(km), zone_id="a", clearance_min=30 * km) for km in (1, 3)))
    assert zones["clearance_minutes"].tolist() == [90]


def test_a_label_drops_the_states_prefix_unless_two_zones_would_then_read_alike():
    ids = ["US-CA-XLA-CAS-RIDGE", "US-CA-XLA-E016", "US-CA-XVE-E016", "US-CA-XLA-9", "US-CA-XLA-CAS-RIDGE"]
    zones = pd.DataFrame({"zone_id": ids, "name": [None, None, None, "Val Verde", None]})
    assert zone_labels(zones).tolist() == ["CAS-RIDGE", *ids[1:3], "Val Verde", "CAS-RIDGE"]
    assert zone_labels(zones[:0]).empty


def test_a_long_name_is_cut_unless_two_zones_would_then_read_alike():
    road = "All homes on Old Stage Road between the county line and the creek, "
    names = [f"{road}north side", f"{road}south side", "x" * 100]
    labels = zone_labels(pd.DataFrame({"zone_id": ["1", "2", "3"], "name": names}))
    assert labels.tolist() == [*names[:2], "x" * 60]
