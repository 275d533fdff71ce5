from datetime import timedelta

import numpy as np
import pandas as pd
import pytest

from core.sources.feeds import layers
from core.sources.feeds.feed import Needs, Reading, look
from core.sources.feeds.perimeter_layers import WFIGS_PERIMETERS
from core.sources.feeds.zone_layers import ZONES
from core.watch.live import Watch
from core.watch.threat import build_threat
from tests.support.feeds import Reply, arcgis_error, layer
from tests.support.maps import disc, feature
from tests.support.waiting import eventually

NOW = pd.Timestamp.now("UTC").floor("s")


def hours_ago(hours):
    return (NOW - pd.Timedelta(hours=hours)).value // 10**6


def wfigs(shape, hours, number=1, **fields):
    usual = {
        "attr_IrwinID": f"{{AB-{number}}}",
        "attr_IncidentName": f"Oak {number}",
        "Shape__Area": shape.area,
    }
    return feature(shape, **usual | {"poly_DateCurrent": hours_ago(hours)} | fields) | {"id": number}


def situation():
    """As a command sees it: with what earlier processes saved."""
    return build_threat(Watch()).situation


def hours_old(perimeters):
    return ((NOW - perimeters["time"]) / pd.Timedelta(hours=1)).tolist()


def test_a_flight_over_a_wfigs_fire_joins_its_series(feeds):
    feeds.routes["/perimeters"] = layer([wfigs(disc(), 3, attr_IncidentName="Oak")])
    feeds.routes["/firis"] = layer(
        [feature(disc(km=1.5), mission="CA-NEU-OAK-N40Y", poly_DateCurrent=hours_ago(1))]
    )
    assert situation().perimeters["fire_id"].tolist() == ["{AB-1}", "{AB-1}"]


def test_earlier_wfigs_shapes_are_kept_so_that_motion_can_be_told(feeds):
    for km, hours in ((1, 9), (1, 5), (2, 1), (2, 1)):
        feeds.routes["/perimeters"] = layer([wfigs(disc(km=km), hours)])
        perimeters = situation().perimeters
    assert hours_old(perimeters) == [5, 1]


def test_history_accrues_with_nobody_looking(feeds, start, monkeypatch):
    monkeypatch.setattr(type(WFIGS_PERIMETERS), "every", timedelta(seconds=0.05))
    watch = start(WFIGS_PERIMETERS)
    for count, (km, hours) in enumerate(((1, 9), (2, 5), (3, 1)), 1):
        feeds.routes["/perimeters"] = layer([wfigs(disc(km=km), hours)])
        eventually(lambda n=count: (held := watch.snapshot()[WFIGS_PERIMETERS].value) and len(held.rows) == n)
    assert hours_old(build_threat(watch).situation.perimeters) == [9, 5, 1]


@pytest.mark.parametrize("doubted_minutes", [15, 0])
def test_an_empty_reply_erases_no_history(feeds, monkeypatch, doubted_minutes):
    monkeypatch.setattr(layers, "DOUBTED_FOR", timedelta(minutes=doubted_minutes))
    seen = []
    for served in ([wfigs(disc(km=1), 9)], [wfigs(disc(km=2), 5)], [], [wfigs(disc(km=3), 1)]):
        feeds.routes["/perimeters"] = layer(served)
        seen.append(situation())
    assert (hours_old(seen[2].perimeters), seen[2].is_stale) == (
        ([9, 5], True) if doubted_minutes else ([], False)
    )
    assert hours_old(seen[3].perimeters) == [9, 5, 1]


def test_only_shapes_that_changed_are_asked_for_and_they_are_generalized(feeds):
    served = [wfigs(disc(30 * n), 5, n) for n in range(1, 6)]
    feeds.routes["/perimeters"] = layer(served)
    situation()
    served[2] = wfigs(disc(90, km=2), 1, 3)
    served[0]["properties"]["attr_PercentContained"] = 100
    feeds.requests.clear()
    perimeters = situation().perimeters
    fields, shapes = (request.query for request in feeds.requests if request.path == "/perimeters")
    assert (fields["returnGeometry"], shapes["objectIds"], shapes["maxAllowableOffset"]) == (
        "false",
        "3",
        "0.0001",
    )
    assert hours_old(perimeters) == [5, 5, 5, 1, 5, 5]
    assert perimeters["closed"].notna().tolist() == [True, *[False] * 5]
    assert perimeters["geometry"][3].area == pytest.approx(disc(90, km=2).area)


def test_a_perimeter_stamped_in_the_future_stays_at_when_it_was_first_seen(feeds):
    feeds.routes["/perimeters"] = layer([wfigs(disc(), -48)])
    first, second = (situation().perimeters["time"][0] for _ in range(2))
    assert NOW <= first == second <= pd.Timestamp.now("UTC")


def test_an_odd_record_costs_no_other_perimeter(feeds):
    odd = wfigs(
        disc(40), 3, 2, attr_IncidentName="\ud83d", attr_PercentContained="1,250", poly_DateCurrent="01/02/03"
    )
    feeds.routes["/perimeters"] = layer([wfigs(disc(), 3), odd, {"id": 3, "properties": 7, "geometry": [1]}])
    found = situation()
    assert hours_old(found.perimeters[found.perimeters["fire_id"] == "{AB-1}"]) == [3]
    assert not found.is_stale


def test_one_failed_layer_is_reported_and_two_are_an_error_not_a_quiet_day(feeds, cli):
    feeds.routes["/perimeters"] = feeds.routes["/firis"] = arcgis_error(403, "Forbidden")
    result = cli("threat")
    assert (result.code, "Forbidden" in result.err) == (1, True)
    feeds.routes["/perimeters"] = layer([wfigs(disc(), 3)])
    found = situation()
    assert len(found.perimeters) == 1
    assert "FIRIS perimeters could not be had" in found.notices[0]


@pytest.mark.slow
def test_a_slow_layer_holds_up_neither_the_others_nor_a_page(feeds, start):
    feeds.routes["/perimeters"] = layer([wfigs(disc(), 3)])
    feeds.routes["/firis"] = feeds.routes["/zones"] = Reply(delay=50)
    watch = start()
    eventually(lambda: watch.snapshot()[WFIGS_PERIMETERS].value)
    forecaster = build_threat(watch)
    assert forecaster.forecast(None, forecaster.latest, 5.0).has_estimate
    assert forecaster.situation.notices == ("FIRIS perimeters have not come yet.",)
    assert "California's zones have not come yet." in forecaster.zones_round(None).notices


def test_live_zones_take_their_status_from_the_status_layers_alone(feeds):
    every = [feature(disc(3 * n), zone_id=f"NEV-{n}", est_population=10, zone_status="Order") for n in (1, 2)]
    feeds.routes["/zones"] = layer(every)
    feeds.routes["/evacuations"] = layer(
        [feature(disc(3), ZONE_ID="US-CA-XNE-NEV-1", STATUS="Evacuation Warning")]
    )
    zones = situation().zones_near(np.array([disc()]), None).table.query("not is_town")
    assert zones[["zone_id", "population"]].to_numpy().tolist() == [["NEV-1", 10], ["NEV-2", 10]]
    assert zones["official"].fillna("").tolist() == ["warning", ""]


def test_no_zone_layer_is_asked_about_ground_outside_california(feeds):
    assert situation().zones_near(np.array([disc(longitude=-105)]), None).table["is_town"].all()
    assert {request.path for request in feeds.requests} == {"/perimeters", "/firis"}


def zone_turn(last, hours_on, *tiles):
    *_, reading = look(last, NOW + pd.Timedelta(hours=hours_on), lambda: Needs(tiles=frozenset(tiles)))
    return reading


def zone_counts(reading):
    return {tile: len(zones.rows) for tile, zones in reading.value.items()}


ONE_ZONE = [feature(disc(), zone_id="NEV-1")]
WEST, EAST = (-122, 39), (-121, 39)


@pytest.mark.parametrize("spoiled", [[], [ONE_ZONE[0] | {"geometry": None}]])
def test_a_tile_that_loses_its_zones_keeps_the_old_ones_and_holds_up_no_other(feeds, spoiled):
    feeds.routes["/zones"] = layer(ONE_ZONE)
    zone_turn(Reading(ZONES), 0, WEST)
    feeds.fail("/zones", layer(spoiled))
    after_restart = zone_turn(Reading(ZONES), 25, WEST, EAST)
    assert zone_counts(after_restart) == {WEST: 1, EAST: 1}
    assert after_restart.failure and after_restart.fetched_at == NOW
    mended = zone_turn(after_restart, 25.1, WEST, EAST)
    assert mended.failure is None and mended.fetched_at > NOW


@pytest.mark.parametrize(("first", "hours_on"), [([], 0.5), (ONE_ZONE, -48)])
def test_a_tile_that_came_empty_or_is_stamped_in_the_future_is_asked_for_again(feeds, first, hours_on):
    feeds.routes["/zones"] = layer(first)
    before = zone_turn(Reading(ZONES), 0, WEST)
    feeds.routes["/zones"] = layer([*ONE_ZONE, feature(disc(3), zone_id="NEV-2")])
    assert zone_counts(zone_turn(before, 0.1, WEST)) == {WEST: len(first)}
    assert zone_counts(zone_turn(before, hours_on, WEST)) == {WEST: 2}


def test_after_an_outage_the_other_tiles_are_not_asked_for(feeds):
    feeds.routes["/zones"] = layer(ONE_ZONE)
    zone_turn(Reading(ZONES), 0, EAST)
    feeds.routes["/zones"], feeds.requests = Reply(status=404), []
    reading = zone_turn(Reading(ZONES), 25, WEST, EAST)
    assert (zone_counts(reading), len(feeds.requests), "404" in reading.failure) == ({EAST: 1}, 1, True)
