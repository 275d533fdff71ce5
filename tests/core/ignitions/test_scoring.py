import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from core.ignitions.inputs.families.age import with_age
from core.ignitions.model import load_model
from core.ignitions.scoring import score_fires
from core.sources.schema import conform

NOON = pd.Timestamp("2026-07-20 19:00", tz="UTC")
MODEL = load_model()

reports = st.fixed_dictionaries(
    {
        "latitude": st.floats(35, 45),
        "longitude": st.floats(-118, -90),
        "discovered_at": st.integers(0, 8760).map(lambda hours: NOON + pd.Timedelta(hours=hours)),
        "hours": st.floats(0, 300),
        "acres": st.none() | st.floats(0, 99),
        "percent_contained": st.none() | st.floats(0, 99),
        "cause": st.sampled_from([None, "human", "natural"]),
        "owner": st.sampled_from([None, "private", "usfs", "blm"]),
    }
)


def fires(*changes):
    usual = {"latitude": 39.8, "longitude": -121.7, "discovered_at": NOON, "hours": 1, "acres": 2}
    table = pd.DataFrame([usual | change for change in changes])
    as_of = pd.to_datetime(table["discovered_at"], utc=True) + pd.to_timedelta(table.pop("hours"), "h")
    return conform(table.assign(fire_id=table.index.astype(str), as_of=as_of.dt.floor("s")))


def chances(*changes):
    return score_fires(fires(*changes), MODEL)["probability"].to_numpy()


@given(reports)
def test_more_acres_never_lower_the_chance(report):
    """From the least size on: 0 acres is how the feed says that it has none."""
    rising = chances(*(report | {"acres": acres} for acres in [0.001, *np.geomspace(0.01, 99.9, 40)]))
    assert (np.diff(rising) >= 0).all()
    assert rising[-1] > rising[0]


@given(reports)
def test_more_containment_never_raises_the_chance(report):
    assert (
        np.diff(chances(*(report | {"percent_contained": share} for share in range(0, 100, 9)))) <= 0
    ).all()


@given(st.lists(reports, min_size=2, max_size=6))
def test_a_score_depends_on_its_own_row_alone(rows):
    together, backward = chances(*rows), chances(*rows[::-1])
    assert together == pytest.approx(backward[::-1], abs=1e-11)
    assert together[0] == pytest.approx(chances(rows[0])[0], abs=1e-11)


@pytest.mark.parametrize(
    ("change", "status", "words"),
    [
        ({"incident_type": "prescribed", "acres": 500}, "not_wildfire", "prescribed"),
        ({"percent_contained": 100}, "contained", "100%"),
        ({"acres": 100}, "already_large", "100 acres"),
        ({"acres": 500, "latitude": None}, "already_large", "no usable position"),
        ({"latitude": 0, "longitude": 0}, "unscorable", "position"),
        ({"latitude": None}, "unscorable", "position"),
        ({"discovered_at": None}, "unscorable", "discovery time"),
        ({"hours": -5}, "unscorable", "later than"),
        ({"problem": "Line 3: odd size."}, "unscorable", "Line 3"),
        ({"latitude": -33.9, "longitude": 151.2}, "unscorable", "Outside the ground"),
        ({"latitude": 51.0, "longitude": -114.1}, "unscorable", "Outside the ground"),
        ({"latitude": 36.0, "longitude": -124.0}, "unscorable", "Outside the ground"),
    ],
)
def test_a_fire_with_no_chance_keeps_its_row_and_says_why(change, status, words):
    usual, odd = score_fires(fires({}, change), MODEL).itertuples()
    assert (usual.status, odd.status) == ("scored", status)
    assert np.isnan(odd.probability)
    assert words in odd.reason


def test_a_fire_with_no_size_gives_its_chance_at_1_and_10_acres():
    unsized = score_fires(fires({"acres": None}), MODEL).iloc[0]
    assert unsized["needs_size_up"]
    assert unsized["reason"].startswith("No size reported")
    assert [unsized["chance_at_1_acre"], unsized["chance_at_10_acres"]] == pytest.approx(
        chances({"acres": 1}, {"acres": 10})
    )


def test_a_missing_size_is_not_taken_for_zero():
    unknown, zero = chances({"acres": None}, {"acres": 0})
    assert unknown != zero


def test_a_row_with_no_moment_is_a_fresh_report():
    assert chances({"hours": None}, {})[0] == chances({"hours": 0})[0]


def test_alaska_is_marked_and_the_yukon_is_not():
    places = [(64.8, -147.7), (58.3, -134.4), (60.7, -135.1)]
    scored = score_fires(fires(*({"latitude": north, "longitude": east} for north, east in places)), MODEL)
    assert scored["region"].fillna("").tolist() == ["Alaska", "Alaska", ""]


def test_size_leads_the_reasons_of_a_big_fire():
    assert score_fires(fires({"acres": 80}), MODEL)["reason"][0].startswith("Raised by: 80 acres so far")


@given(st.lists(reports, min_size=2, max_size=5))
def test_the_boosters_contributions_add_up_to_lightgbms_own_score(rows):
    table = MODEL.table(with_age(fires(*rows)))
    log_odds, shares = MODEL.booster.explain(table)
    assert log_odds == pytest.approx(MODEL.booster.trees.predict(table, raw_score=True))
    expected = MODEL.booster.trees.predict(table, pred_contrib=True)[:, -1]
    assert log_odds - shares.sum(axis=1) == pytest.approx(expected)


def test_the_networks_contributions_add_up_to_its_score():
    table = MODEL.table(with_age(fires({"acres": 0.5}, {"acres": None, "latitude": 44, "owner": "blm"})))
    log_odds, shares = MODEL.network.explain(table)
    assert np.diff(shares.sum(axis=1)) == pytest.approx(np.diff(log_odds))


def test_the_alberta_model_refuses_a_fire_with_no_weather():
    assessed = {"latitude": 56.7, "longitude": -111.4, "temperature_c": 30, "wind_kmh": 25}
    rows = fires(assessed | {"humidity_percent": 15}, assessed | {"humidity_percent": 80}, assessed)
    dry, damp, bare = score_fires(rows, load_model("alberta")).itertuples()
    assert dry.probability > damp.probability
    assert bare.status == "unscorable"
    assert "humidity" in bare.reason


def test_an_empty_list_is_scored():
    assert score_fires(fires({}).iloc[:0], MODEL).empty


def test_batches_scored_side_by_side_give_what_one_batch_gives(monkeypatch):
    listed = fires(
        *({"acres": number % 7 * 20 or None, "latitude": 36 + number / 10} for number in range(60))
    )
    whole = score_fires(listed, MODEL)
    monkeypatch.setattr("core.ignitions.scoring._BATCH_ROWS", 7)
    pd.testing.assert_frame_equal(score_fires(listed, MODEL), whole, rtol=0, atol=1e-11)
