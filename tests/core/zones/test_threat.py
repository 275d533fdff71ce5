import numpy as np
import pandas as pd
import pytest
import shapely
from hypothesis import given, settings
from hypothesis import strategies as st
from pyproj import Geod

from core.sources.maps.perimeter_series import conform_perimeters
from core.zones.geometry import nearest_points
from core.zones.measurements import HEAT, MOTION
from core.zones.model import load_threat_model
from core.zones.threat import CHANCE_COLUMNS, fires_without_rows, survey, threat, threat_table
from tests.support.maps import START, disc, perimeters, run_east, zones

SLACK = 1e-12
speeds, steps = st.floats(0, 50), st.floats(0.05, 500)


@st.composite
def situations(draw):
    """Any row of `describe`, including ones that no fire would give."""
    ranges = {"gap_km": (0, 60), "fire_radius_km": (0, 60), "longitude": (-180, 180), "day_of_year": (0, 365)}
    row = {name: draw(st.floats(*ends)) for name, ends in (ranges | {"solar_hour": (0, 24)}).items()}
    motion = {name: draw(steps if name.endswith("hours") else speeds) for name in MOTION}
    motion["lately_along_km"] = motion["lately_drift_km"] * draw(st.floats(-1, 1))
    return pd.DataFrame([row | (motion if draw(st.booleans()) else dict.fromkeys(MOTION, np.nan))])


def curve(known, radius_km, hours=(0.5, 12, 24, 48, 72)):
    return load_threat_model().curves(known, radius_km, hours)[0]


@settings(max_examples=150)
@given(situations(), st.floats(0, 25), st.floats(0, 20))
def test_chances_rise_with_horizon_and_radius_and_fall_with_gap(known, radius_km, more_km):
    over_time = curve(known, radius_km, np.linspace(0, 150, 301))
    assert over_time[0] >= 0
    assert over_time[-1] <= 1
    assert (np.diff(over_time) >= -SLACK).all()
    assert (curve(known, radius_km + more_km) >= curve(known, radius_km) - SLACK).all()
    further = known.assign(gap_km=known["gap_km"] + more_km)
    assert (curve(further, radius_km) <= curve(known, radius_km) + SLACK).all()


@settings(max_examples=150)
@given(situations(), st.floats(0, 1), st.floats(0, 1), st.floats(0, np.pi), st.floats(0.01, 20))
def test_swinging_a_zone_toward_the_head_never_lowers_its_chance(known, slower, nearer, angle, drift_km):
    def at(angle, closed_km):
        heading = {"lately_along_km": drift_km * np.cos(angle), "lately_drift_km": drift_km}
        closed = {"lately_closed_km": closed_km, "days_closed_km": closed_km}
        return curve(known.assign(mapped_hours=1.0, **closed, **heading), 5)

    assert (at(angle * nearer, 2.0) >= at(angle, 2.0 * slower) - 1e-9).all()


@given(situations(), st.floats(0, 100))
def test_from_a_later_moment_with_heat_unknown_the_curve_is_the_perimeters_own(known, age_hours):
    later = known.assign(age_hours=age_hours, **dict.fromkeys(HEAT, np.nan))
    assert curve(later, 5, [12, 72]).tolist() == curve(known, 5, [age_hours + 12, age_hours + 72]).tolist()


@given(situations(), st.floats(0, 72), st.floats(0, 60), st.floats(0, 5))
def test_heat_never_lowers_a_chance_and_only_a_clear_look_does(known, age_hours, heat_gap_km, nearer_km):
    known = known.assign(age_hours=age_hours)
    running = known.assign(is_running=1.0, heat_gap_km=heat_gap_km + nearer_km)
    assert (curve(running, 5) >= curve(known, 5) - SLACK).all()
    assert (curve(running.assign(heat_gap_km=heat_gap_km), 5) >= curve(running, 5) - SLACK).all()
    assert (curve(known.assign(is_running=0.0), 5) <= curve(known, 5) + SLACK).all()


@given(st.floats(-60, 70), st.floats(0, 360), st.floats(3, 48))
def test_the_gap_is_the_geodesic_distance_from_edge_to_edge(latitude, bearing, km):
    east, north, _ = Geod(ellps="WGS84").fwd(-120, latitude, bearing, km * 1000)
    fire, zone = disc(latitude=latitude, longitude=-120), disc(km=0.5, latitude=north, longitude=east)
    assert threat(perimeters(fire), zones(z=zone))["gap_km"][0] == pytest.approx(km - 1.5, abs=0.003)


@given(st.integers(0, 10_000))
def test_gaps_to_many_ragged_zones_are_those_of_a_plain_search(seed):
    random, turn = np.random.default_rng(seed), np.exp(2j * np.pi * np.arange(30) / 30)
    rings = turn * random.uniform(0.2, 1, (121, 30)) * random.lognormal(0.5, 1, (121, 1))
    rings[1:] += random.normal(0, 12, (120, 2)) @ np.array([[1], [1j]])
    fire, *targets = shapely.polygons(np.stack([rings.real, rings.imag], axis=-1))
    found = nearest_points(fire, np.array(targets))[0]  # at the equator, the plane's scale is 1
    assert found == pytest.approx(shapely.distance(fire, targets), rel=1e-4)


@pytest.mark.slow
@given(st.floats(0.05, 6), st.floats(0.2, 24), st.floats(5.1, 40))
def test_a_zone_ahead_of_a_run_outranks_one_as_far_behind(run_km, step_hours, gap_km):
    fire = perimeters(run_east(1), run_east(1 + run_km), step_hours=step_hours)
    table = threat(fire, zones(ahead=disc(2 + run_km + gap_km), behind=disc(-2 - gap_km))).set_index(
        "zone_id"
    )
    assert table["closing_kmh"].tolist() == pytest.approx([run_km / step_hours, 0], abs=0.005)
    assert (table.loc["ahead", CHANCE_COLUMNS] > table.loc["behind", CHANCE_COLUMNS]).all()


def test_one_perimeter_means_unknown_motion_which_is_worse_than_none():
    single, still = (threat(perimeters(*[disc(km=2)] * n, step_hours=12), zones(z=disc(9))) for n in (1, 2))
    assert np.isnan(single["closing_kmh"][0])
    assert still["closing_kmh"][0] == 0
    assert single["prob_24h"][0] > 1.5 * still["prob_24h"][0]


def test_a_shrinking_remap_counts_as_a_standstill_and_two_aircraft_at_once_as_no_motion():
    near = zones(z=disc(9))
    shrunk, still = (threat(perimeters(first, disc()), near) for first in (disc(1, km=3), disc()))
    pd.testing.assert_frame_equal(shrunk, still)
    assert threat(perimeters(disc(), disc(km=1.4), step_hours=0.02), near)["closing_kmh"].isna().all()


def test_statuses_and_the_limit_of_50_km():
    ground = zones(
        touching=disc(), near=disc(6.9), outside=disc(7.1), last=disc(0, 51.9), past=disc(0, -52.1)
    )
    table = threat(perimeters(disc()), ground).set_index("zone_id")
    assert table["status"].to_dict() == {
        "touching": "within",
        "near": "within",
        "outside": "outside",
        "last": "outside",
    }
    assert table.loc["near", CHANCE_COLUMNS].tolist() == [1, 1, 1, 1]


@pytest.mark.parametrize(
    ("closed", "hours", "status"),
    [(None, 71.9, "outside"), (None, 72.1, "inactive"), ("prescribed", 0, "inactive")],
)
def test_closed_and_old_fires_get_no_chance(closed, hours, status):
    row = threat(perimeters(disc(), closed=closed), zones(z=disc(9)), START + pd.Timedelta(hours=hours)).iloc[
        0
    ]
    assert (row["status"], pd.isna(row["prob_72h"])) == (status, status == "inactive")


def test_a_later_perimeter_changes_nothing_that_was_known_before_it():
    shapes, near = [run_east(km) for km in (1, 2, 6)], zones(z=disc(12))
    then = threat(perimeters(*shapes), near, START + pd.Timedelta(hours=1.5))
    pd.testing.assert_frame_equal(then, threat(perimeters(*shapes[:2]), near))


FIRES = st.tuples(
    st.sampled_from("ABCD"), st.sampled_from([0, 20, 400]), st.integers(0, 100), st.integers(1, 3)
)


@given(st.lists(FIRES, min_size=1, max_size=8), st.integers(-1, 120), st.integers(0, 99))
def test_no_fire_goes_missing_and_row_order_changes_nothing(rows, hours, seed):
    shape = shapely.box(-121, 39, -120.99, 39.01)
    table = pd.DataFrame(
        {
            "fire_id": fire_id,
            "time": START + pd.Timedelta(hours=hour),
            "geometry": shapely.affinity.translate(shape.buffer(size / 200), east / 100),
        }
        for fire_id, east, hour, size in rows
    )
    near, as_of = zones(a=disc(9), b=disc(30), c=disc(-45)), START + pd.Timedelta(hours=hours)
    ground = survey(fires := conform_perimeters(table), near, as_of)
    named = {sentence[0] for sentence in fires_without_rows(fires, ground)}
    assert named ^ set(threat_table(ground)["fire_id"]) == set(table["fire_id"])
    shuffled = threat(conform_perimeters(table.sample(frac=1, random_state=seed)), near[::-1], as_of)
    pd.testing.assert_frame_equal(shuffled, threat_table(ground))


def test_an_order_given_later_is_not_shown_at_an_earlier_moment():
    fires = conform_perimeters(pd.DataFrame({"fire_id": ["a"], "time": START, "geometry": disc(0)}))
    ordered_at = START + pd.Timedelta(hours=2)
    near = zones(a=disc(9)).assign(official="order", official_since=ordered_at)
    assert threat(fires, near, START)["official_status"].isna().all()
    assert threat(fires, near, ordered_at)["official_status"].tolist() == ["order"]
