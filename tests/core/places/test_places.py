import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pyproj import Geod
from scipy.spatial import KDTree

from core.places.borders import border_lines
from core.places.clock import time_zones, to_local, to_utc
from core.places.counties import locate
from core.places.sphere import arc_km, distance_km, to_points_km
from core.places.towns import NEARBY_KM, describe_places, nearest_town, people_nearby, town_km, towns

latitudes, longitudes = st.floats(-80, 80), st.floats(-180, 180)


@given(latitudes, longitudes, latitudes, longitudes)
def test_distance_agrees_with_the_ellipsoid(north, east, other_north, other_east):
    metres = Geod(ellps="WGS84").inv(east, north, other_east, other_north)[2]
    assert distance_km(north, east, other_north, other_east) == pytest.approx(metres / 1000, 0.006, 1e-6)


def test_nearest_town_and_people_agree_with_a_search_of_every_town():
    every = towns()
    km = distance_km(39.74, -121.83, every["latitude"], every["longitude"])
    place = describe_places([39.74], [-121.83]).iloc[0]
    assert place["town"] == "Chico"
    assert place["town_km"] == pytest.approx(km.min())
    assert place["people_nearby"] == every["population"][km <= NEARBY_KM].sum()


@pytest.mark.parametrize("least", [0, 50_000])
def test_the_search_of_home_agrees_with_one_of_the_world_at_its_edges_and_between_twins(least):
    every = towns()[towns()["population"] >= least]
    twins = towns()[towns().duplicated(["latitude", "longitude"])][["latitude", "longitude"]].to_numpy()
    edges = np.random.default_rng(0).uniform((-5, -190), (85, -40), (3000, 2))
    north, east = np.r_[edges, twins + 0.001].T
    world = KDTree(
        to_points_km(every["latitude"], every["longitude"]), balanced_tree=False, compact_nodes=False
    )
    chord_km, found = world.query(to_points_km(north, east))
    rows, km = nearest_town(north, east, least)
    assert rows.tolist() == every.index[found].tolist()
    assert km.tolist() == town_km(north, east, least).tolist() == arc_km(chord_km).tolist()


def test_people_just_over_the_equator_are_counted():
    every = towns()
    km = distance_km(0.001, -78.45, every["latitude"], every["longitude"])
    assert (every["latitude"][km <= NEARBY_KM] < 0).any()
    assert people_nearby([0.001], [-78.45])[0] == every["population"][km <= NEARBY_KM].sum()


def test_missing_position_keeps_its_row():
    assert describe_places([np.nan, 39.74], [0, -121.83])["town"].isna().tolist() == [True, False]
    assert locate([np.nan, 51.0], [0, -114.0]).isna().all(axis=None)
    assert describe_places([], []).empty
    assert locate([], []).empty


def test_county_is_found_inland_and_just_offshore():
    found = locate([39.74, 34.02, 61.2], [-121.83, -118.68, -149.8])
    assert found.to_numpy().tolist() == [["CA", "Butte"], ["CA", "Los Angeles"], ["AK", "Anchorage"]]


def test_arizona_keeps_standard_time_in_summer():
    zones = time_zones([33.45, 39.74], [-112.07, -104.99])
    noon = pd.Series(pd.to_datetime(["2025-07-01 12:00"] * 2))
    assert to_utc(noon, zones).dt.hour.tolist() == [19, 18]
    assert to_local(to_utc(noon, zones), zones).tolist() == noon.tolist()


def test_times_at_a_clock_change_are_not_lost():
    local = pd.Series(pd.to_datetime(["2025-03-09 02:30", "2025-11-02 01:30"]))
    assert to_utc(local, ["America/Los_Angeles"] * 2).dt.strftime("%H:%M").tolist() == ["10:30", "08:30"]


def test_borders_include_the_42nd_parallel_between_california_and_oregon():
    state_points = np.concatenate(border_lines((-124, 41, -121, 43))["state"])
    assert np.allclose(state_points[:, 1], 42, atol=0.03)
