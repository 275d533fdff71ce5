"""No evacuation order is hidden, from the layers' replies to the table of zones."""

import gzip
import io
import json

import numpy as np
import pandas as pd
import pytest
import shapely

from core.sources.feeds.feed import look, restored
from core.sources.feeds.status_layers import STATUS_LAYERS
from core.sources.official import official_as_of
from core.sources.zones import read_zones
from core.watch.live import Watch
from core.watch.threat import build_threat
from tests.support.feeds import Reply, layer
from tests.support.maps import disc, feature, write_features

pytestmark = pytest.mark.slow

NOW = pd.Timestamp.now("UTC").floor("s")
ORDER, WARNING = "Evacuation Order", "Evacuation Warning"
OREGON = {"latitude": 44.0, "longitude": -122.0}


def stamp(hours):
    return (NOW + pd.Timedelta(hours=hours)).value // 10**6


def cal_fire(shape, zone_id, status=ORDER, hours=-1, **fields):
    return feature(shape, zone_id=zone_id, zone_status=status, last_updated=stamp(hours), **fields)


def cal_oes(shape, zone_id, status=ORDER, hours=-1, **fields):
    return feature(shape, EditDate=stamp(0), ZONE_ID=zone_id, STATUS=status, EDIT_DATE=stamp(hours), **fields)


def serve(feeds, origin=None, **layers):
    fire = feature(
        disc(**origin or {}), attr_IrwinID="oak", attr_IncidentName="Oak", poly_DateCurrent=stamp(-2)
    )
    feeds.routes |= {
        f"/{name}": layer(features) for name, features in {"perimeters": [fire], **layers}.items()
    }


def listed(zones=None):
    forecaster = build_threat(Watch(), zones=zones)
    return forecaster.forecast("oak", forecaster.latest, 5.0).zones.query("not is_town").set_index("zone_id")


def column(zones, name="official"):
    return zones[name].fillna("").to_dict()


def test_an_order_stamped_hours_ahead_shows_on_the_page_and_in_the_command(feeds, cli):
    serve(feeds, zone_status=[cal_fire(disc(3), "A-1", hours=6.5)])
    assert column(listed()) == {"A-1": "order"}
    printed = pd.read_csv(io.StringIO(cli("threat").out), index_col="zone_id")
    assert printed.at["A-1", "official_status"] == "order"
    assert pd.Timestamp(printed.at["A-1", "official_since"]) == NOW + pd.Timedelta(hours=6.5)


def test_so_does_one_in_a_users_file_beside_live_fires(feeds, tmp_path):
    serve(feeds)
    own = read_zones(write_features(tmp_path / "own.geojson", cal_fire(disc(3), "A-1", hours=6.5)))
    assert column(listed(own)) == {"A-1": "order"}


def test_an_old_order_has_its_date_and_cause_and_is_not_taken_as_settled(feeds):
    serve(
        feeds,
        zone_status=[
            cal_fire(disc(3), "A-1", hours=-8993, zone_status_reason="Flooding"),
            cal_fire(disc(-3), "A-2"),
        ],
        evacuations=[cal_oes(disc(3), "US-CA-XTU-A-1", hours=-9000), cal_oes(disc(-3), "US-CA-XTU-A-2")],
    )
    zones = listed()
    assert zones.loc["A-1", ["official_since", "official_cause", "official_source"]].tolist() == [
        NOW - pd.Timedelta(hours=9000),
        "Flooding",
        "CAL FIRE and Cal OES",
    ]
    assert column(zones, "is_ordered") == {"A-1": False, "A-2": True}


def test_where_sources_disagree_the_graver_shows_and_the_other_is_named(feeds):
    serve(
        feeds,
        zone_status=[
            cal_fire(disc(3), "A-1", WARNING, zone_status_reason="Be ready"),
            cal_fire(disc(6), "A-2"),
            cal_fire(disc(12), "A-4", "Advisory"),
        ],
        evacuations=[cal_oes(disc(3), "A-1", NOTES="Leave"), cal_oes(disc(9), "A-3")],
    )
    zones = listed()
    assert column(zones) == {"A-1": "order", "A-2": "order", "A-3": "order", "A-4": "advisory"}
    assert column(zones, "official_disagreement") == {
        **{"A-1": "CAL FIRE has warning", "A-2": "Cal OES has none", "A-3": "CAL FIRE has none", "A-4": ""}
    }
    assert zones.at["A-1", "official_cause"] == "Leave"
    assert not zones["is_ordered"].any()


@pytest.mark.parametrize(
    "reply", [Reply(status=404), layer([feature(disc(3), ZONE_ID="A-1", STATE="Order")])]
)
def test_a_source_that_fails_is_reported_and_disputes_nothing(feeds, reply):
    serve(feeds, zone_status=[cal_fire(disc(3), "A-1")])
    feeds.routes["/evacuations"] = reply
    assert column(listed(), "official_disagreement") == {"A-1": ""}
    assert "Cal OES evacuations could not be had" in build_threat(Watch()).zones_round("oak").notices[0]


@pytest.mark.parametrize("ids", [("BUT-BC-649", "US-CA-BUT-BC-649"), ("CDER-01", "US-CA-552"), ("X-1", None)])
@pytest.mark.parametrize("is_zoned", [True, False])
def test_one_zone_under_two_ids_is_listed_once(feeds, ids, is_zoned):
    serve(
        feeds,
        zones=[feature(disc(3), zone_id=ids[0], est_population=40)] * is_zoned,
        zone_status=[cal_fire(disc(3), ids[0])],
        evacuations=[cal_oes(disc(3.01), ids[1]), cal_oes(disc(3.01), ids[1], WARNING)],
    )
    zones = listed()
    assert (column(zones), column(zones, "official_disagreement")) == ({ids[0]: "order"}, {ids[0]: ""})


def test_two_zones_under_one_id_keep_their_own_statuses(feeds):
    serve(feeds, zones=[feature(disc(3), zone_id="1")], zone_status=[cal_fire(disc(20), "1")])
    assert listed()["official"].fillna("").tolist() == ["", "order"]


def test_an_order_covers_all_its_ground_and_every_zone_under_it(feeds):
    serve(
        feeds,
        zones=[feature(disc(km), zone_id=f"A-{km}") for km in (5, 20, 30)],
        zone_status=[cal_fire(disc(5, km=2), "A-5"), cal_fire(disc(20, km=4), "Canyon")],
    )
    zones = listed()
    assert column(zones) == {"A-5": "order", "Canyon": "order", "A-20": "order", "A-30": ""}
    assert zones.at["A-5", "gap_km"] == pytest.approx(2, abs=0.05)


def test_an_order_with_no_outline_finds_its_zone_by_id_or_is_named(feeds):
    statuses = [cal_fire(None, "A-1"), cal_fire(None, "A-9"), cal_fire(disc(9), "A-2", "Code Purple")]
    serve(feeds, zones=[feature(disc(3), zone_id="A-1")], zone_status=statuses)
    zones = listed()
    assert column(zones) == {"A-1": "order", "A-2": ""}
    assert zones.at["A-2", "official_unknown"] == "Code Purple"
    assert "A-9 (order)" in build_threat(Watch()).zones_round("oak").notices[0]


def test_oregons_levels_are_read_and_its_editors_details_never_asked_for(feeds, cli):
    about = {"Evac_Area_Name": "Oak", "Fire_Name": "Oak", "HazardType": "Fire", "created_date": stamp(-30)}
    areas = [feature(disc(12 - 3 * n, **OREGON), Fire_Evacuation_Level=n, **about) for n in (1, 2, 3)]
    serve(feeds, OREGON, oregon_evacuations=areas)
    zones = listed()
    assert zones["official"].tolist() == ["order", "warning", "advisory"]
    assert set(zones["official_cause"]) == {"Oak (fire)"}
    assert set(zones["official_since"]) == {NOW - pd.Timedelta(hours=30)}
    assert zones["official_disagreement"].isna().all()
    found = pd.read_csv(io.StringIO(cli("doctor").out), index_col="check")["found"]
    assert found[["Oregon OEM evacuations", "Cal OES evacuations"]].tolist() == ["3 records.", "0 records."]
    asked = {request.query["outFields"] for request in feeds.requests if "oregon" in request.path}
    assert len(asked) == 1 and "*" not in asked


def test_an_area_raised_to_level_3_after_weeks_has_an_order_of_today(feeds):
    for level, edited, since in ((1, -3, -400), (3, -2, -2), (3, -1, -2)):
        dates = {"created_date": stamp(-400), "last_edited_date": stamp(edited)}
        area = feature(disc(3, **OREGON), Evac_Area_Name="Oak", Fire_Evacuation_Level=level, **dates)
        serve(feeds, OREGON, oregon_evacuations=[area | {"id": 1}])
        *_, reading = look(restored(STATUS_LAYERS[-1]), NOW)
        assert reading.value.rows["official_since"].tolist() == [NOW + pd.Timedelta(hours=since)]


def real_zones(feeds, shared, moment, agencies=("calfire", "caloes")):
    paths = {"calfire": "/zone_status", "caloes": "/evacuations"}
    for agency in agencies:
        saved = shared / "feeds" / "official" / f"{agency}_evacuations_{moment}.json.gz"
        feeds.routes[paths[agency]] = layer(json.loads(gzip.decompress(saved.read_bytes()))["features"])
    state = np.array([shapely.box(-124, 32.6, -114.2, 41.9)])
    return build_threat(Watch()).situation.live_zones(state).table


def test_the_real_replies_of_july_give_25_orders_each_once_at_their_own_moment(feeds, shared):
    zones = real_zones(feeds, shared, "2026-07-22T0013Z")
    zones = official_as_of(zones, pd.Timestamp("2026-07-22T00:13Z"))
    assert zones["official"].value_counts().to_dict() == {"order": 25, "advisory": 19, "warning": 13}
    assert zones["official_disagreement"].isna().all()
    assert set(zones["official_since"][zones["official_cause"] == "Flooding"].dt.year) == {2023}


def test_in_august_only_cal_fires_16_orders_are_undisputed_beside_a_layer_that_keeps_lifted_ones(
    feeds, shared
):
    zones = real_zones(feeds, shared, "2026-08-17T0233Z")
    orders = zones[zones["official"] == "order"]
    assert orders["official_disagreement"].isna().sum() == 16
    assert "US-CA-Toulumne117" not in set(zones["zone_id"])  # CAL FIRE's Southgate Dr


def test_oregons_real_reply_is_read(feeds, shared):
    reply = json.loads((shared / "feeds/official/oregon_evacuations_excerpt.geojson").read_bytes())
    feeds.routes["/oregon_evacuations"] = layer(reply["features"])
    found = build_threat(Watch()).situation.live_zones(np.array([disc(**OREGON)]))
    assert found.table[["official", "official_cause"]].to_numpy().tolist() == [
        ["order", "HWY 229 Landslide (other)"]
    ]
    assert "JAC-043 (order)" in found.notices[0]


def test_a_users_own_zones_show_the_live_statuses_and_keep_a_graver_one_of_their_own(feeds, tmp_path):
    own = [
        feature(disc(3), zone_id="silent"),
        feature(disc(6), zone_id="milder", status=WARNING),
        feature(disc(9), zone_id="graver", status=ORDER),
        feature(disc(12), zone_id="alone", status=WARNING),
    ]
    live = [cal_fire(disc(3), "A-1"), cal_fire(disc(6), "A-2"), cal_fire(disc(9), "A-3", WARNING)]
    serve(feeds, zone_status=[*live, cal_fire(disc(-4), "A-4")])
    shown = column(listed(read_zones(write_features(tmp_path / "own.json", *own))))
    assert shown == dict.fromkeys(["silent", "milder", "graver", "A-4"], "order") | {"alone": "warning"}
