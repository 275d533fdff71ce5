"""The layers as a GIS meets them: over HTTP, read by GDAL."""

import socket
from contextlib import contextmanager, suppress
from io import StringIO
from xml.etree import ElementTree

import geopandas
import pandas as pd
import pyogrio
import pytest
import requests
import shapely
import time_machine

from core.alerts.history import WatchState, report_watch
from core.ignitions.model import load_model
from core.layers import tokens
from core.layers.health import health
from core.layers.server import serve_layers
from core.layers.tables import TITLES
from core.shift.access import Access
from core.shift.book import Desk, real_book
from core.sources.fires import read_fires
from core.sources.incidents import FIRES
from core.watch.board import BoardChoices, build_board
from core.watch.feeds import FEEDS
from core.watch.listing import file_listing, live_listing
from core.watch.live import Watch
from tests.support.alerts import running_watch
from tests.support.dashboard import free_port, running_dashboard
from tests.support.feeds import INCIDENTS, Reply, layer, wfigs_fire
from tests.support.goes import GoesBuckets
from tests.support.maps import disc, feature
from tests.support.waiting import eventually

pytestmark = pytest.mark.slow

KML = "{http://www.opengis.net/kml/2.2}"
MARKED_UP = 'Elk <img src=x onerror="alert(1)"> & ]]> \x07'
OAK, HOT = (39.0, -121.0), (41.2, -122.9)


def minutes_ago(minutes):
    return (pd.Timestamp.now("UTC") - pd.Timedelta(minutes=minutes)).floor("min")


@contextmanager
def served(watch, access=None):
    watch.catch_up(*FEEDS, seconds=60)
    watch.catch_up(*FEEDS, seconds=60)  # weather and zones follow the fires
    listener = socket.create_server(("127.0.0.1", 0))
    server = serve_layers(watch, listener, access or Access())
    yield f"http://127.0.0.1:{listener.getsockname()[1]}/layers/{tokens.issue('County GIS')}/"
    server.should_exit = True


@pytest.fixture
def day(feeds, monkeypatch):
    """A mapped fire beside two zones, a hot one with no perimeter, and one in Oregon."""
    (buckets := GoesBuckets(feeds)).use(monkeypatch)
    for satellite in ("G18", "G19"):
        buckets.add(satellite, minutes_ago(9), [(*HOT, 600)])
    feeds.serve_fires(
        [
            wfigs_fire(1, *OAK, IncidentName="Oak", IncidentSize=780),
            wfigs_fire(2, *HOT, IncidentName=MARKED_UP, IncidentSize=20),
            wfigs_fire(3, 44.0, -121.5, IncidentName="Butte", POOState="US-OR", GACC="NWCC"),
        ]
    )
    mapped = {
        "attr_IrwinID": "fire-1",
        "attr_IncidentName": "Oak",
        "poly_DateCurrent": minutes_ago(30).value // 10**6,
    }
    feeds.routes["/perimeters"] = layer([feature(disc(), **mapped) | {"id": 1}])
    zones = [feature(disc(3 * n), zone_id=f"NEV-{n}", est_population=10) for n in (1, 3)]
    feeds.routes["/zones"] = layer(zones)
    feeds.routes["/evacuations"] = layer(
        [feature(disc(3), ZONE_ID="US-CA-XNE-NEV-1", STATUS="Evacuation Order")]
    )
    return feeds


def test_gdal_reads_each_layer_and_it_agrees_with_the_commands(day, start, cli):
    with served(start()) as base:
        read = {name: geopandas.read_file(f"{base}{name}.geojson") for name in TITLES}
        link = ElementTree.fromstring(requests.get(f"{base}link.kml").content).find(f".//{KML}Link")
        followed = link.findtext(f"{KML}href")
        folders = [name for name, _ in pyogrio.list_layers(f"/vsicurl/{followed}")]
        kml = [pyogrio.read_dataframe(f"/vsicurl/{followed}", layer=name) for name in folders]
        oregon = geopandas.read_file(f"{base}ranked.geojson?area=state:OR")
    assert (link.findtext(f"{KML}refreshMode"), link.findtext(f"{KML}refreshInterval")) == (
        "onInterval",
        "60",
    )
    for (name, table), folder, same in zip(read.items(), folders, kml, strict=True):
        assert folder.startswith(TITLES[name])
        assert len(table) == len(same) > 0
        assert table["time"].notna().all() and not table["is_stale"].any()
        assert set(table.geom_type) <= ({"Point"} if name == "ranked" else {"Polygon", "MultiPolygon"})
        assert shapely.hausdorff_distance(table.geometry, same.geometry).max() < 2e-5
    printed = pd.read_csv(StringIO(cli("rank").out)).set_index("fire_id")
    ranked = read["ranked"].set_index("fire_id")
    assert list(ranked.index) == list(printed.index)
    assert ranked.at["fire-2", "chance"] == pytest.approx(printed.at["fire-2", "probability"], abs=0.01)
    assert pd.isna(ranked.at["fire-3", "chance"])  # it has no size, and a low number would read as safe
    assert list(oregon["name"]) == ["Butte"]
    oak = read["fires"].set_index("fire_name").loc["Oak"]
    assert (oak["basis"], oak["time"] < minutes_ago(29)) == ("perimeter", True)
    assert read["heat"].contains(shapely.Point(HOT[::-1])).tolist() == [True]
    zones = read["zones"].set_index("zone_id")
    assert zones.loc["NEV-1", ["status", "official_status"]].tolist() == ["within", "order"]
    assert zones.at["NEV-3", "gap_km"] == pytest.approx(7, abs=0.1)
    assert not any("<" in text for table in kml for text in table["Name"])


def test_a_zone_with_an_order_on_part_of_it_does_not_say_that_none_is_listed(day, start):
    day.routes["/zone_status"] = layer([feature(disc(10), zone_id="RIDGE", zone_status="Evacuation Order")])
    with served(start()) as base:
        zones = geopandas.read_file(f"{base}zones.geojson").set_index("zone_id")
    assert zones.loc[["RIDGE", "NEV-3"], "official_status"].tolist() == ["order", "order on part of it"]


def test_nothing_of_a_desk_or_its_files_is_published(day, start, tmp_path):
    path = tmp_path / "secret-plan.csv"
    path.write_text(
        f"fire_id,name,latitude,longitude,discovered_at,acres\nown,Hidden,39.02,-121.1,{minutes_ago(20).isoformat()},70\n"
    )
    desk, watch, model = Desk("Night operator", "all"), start(), load_model()
    with served(watch) as base:
        own = build_board(file_listing(read_fires(path), path.name), model, BoardChoices())
        real_book().send(desk, own.fire("own"), "a private reason")
        board = build_board(live_listing(watch), model, BoardChoices())
        real_book().correct_size(desk, board.fire("fire-3"), 12, "a private reason")
        assert board.fire("own") is not None
        files = ["all.kml", "health", *(f"{name}.geojson" for name in TITLES)]
        replies = [requests.get(base + file) for file in files]
        ranked = geopandas.read_file(f"{base}ranked.geojson").set_index("fire_id")
    assert ranked.at["fire-3", "acres"] == 12
    for reply in replies:
        assert reply.ok
        assert not [word for word in ("operator", "private", "secret", "Hidden") if word in reply.text]


def test_old_data_says_so_and_no_data_never_passes_for_a_quiet_day(feeds, start):
    with served(watch := start()) as base:
        assert requests.get(f"{base}health").json()["status"] == "ok"
        assert requests.get(f"{base}heat.geojson").status_code == 503  # heat is switched off
        assert requests.get(f"{base}ranked.geojson?area=state:ME").json()["features"] == []
        misspelled = requests.get(f"{base}ranked.geojson?area=county:OR:Jakson")
        assert (misspelled.status_code, "Did you mean Jackson?" in misspelled.text) == (400, True)

        feeds.routes[INCIDENTS] = Reply(status=404)
        watch.catch_up(FIRES, seconds=60)
        assert requests.get(f"{base}health").status_code == 503
        fire = geopandas.read_file(f"{base}ranked.geojson").iloc[0]
        assert (fire["is_stale"], fire["stale_sources"]) == (True, "WFIGS fires")
        names = [
            name.text
            for name in ElementTree.fromstring(requests.get(f"{base}ranked.kml").content).iter(f"{KML}name")
        ]
        assert [name.split()[0] for name in names[1:]] == ["STALE", "STALE"]
        assert requests.get(f"{base}ranked.geojson?area=state:ME").status_code == 503


def test_another_host_is_served_only_where_sign_in_is_set_up(feeds, start):
    watch, elsewhere = start(), {"Host": "fires.agency.example"}
    with served(watch) as base:
        assert requests.get(f"{base}health", headers=elsewhere).status_code == 403
    tokens.revoke("county gis")
    with served(watch, Access(proxy_header="X-User")) as base:
        assert "//fires.agency.example/layers/" in requests.get(f"{base}link.kml", headers=elsewhere).text


def test_the_dashboard_serves_layers_from_when_a_token_is_made_until_it_is_revoked(feeds, home, cli):
    with running_dashboard(home, **feeds.settings()) as address:

        def status(token, file="ranked.geojson", method="GET", **headers):
            return requests.request(method, f"{address}/layers/{token}/{file}", headers=headers).status_code

        assert (status("x"), status("x", "health")) == (404, 404)
        token = cli("layers", "--add", "=County GIS").out.strip()
        other = cli("layers", "--add", "Monitor").out.strip()
        assert cli("layers", "--add", "monitor").code == 2
        assert eventually(lambda: status(token) == 200, 60)
        assert list(geopandas.read_file(f"{address}/layers/{token}/ranked.kml")["Name"]) == ["1. Test 1"]
        assert status(token, Host="fires.agency.example") == 403
        assert status(token, method="POST") == 405
        assert not any(token.encode() in path.read_bytes() for path in home.rglob("*") if path.is_file())
        left = cli("layers", "--revoke", "=County GIS").out
        assert (status(token), status(other), "GIS" in left, "Monitor" in left) == (404, 200, False, True)


def test_a_server_whose_alerts_have_stalled_is_down(feeds):
    (watch := Watch()).snapshot(FIRES)
    with time_machine.travel(pd.Timestamp.now("UTC").timestamp() - 600):
        report_watch("stalled", WatchState([("key", "Email", False)]))
    assert [health(watch)[part] for part in ("status", "alerts")] == ["down", "down"]


def test_a_watch_with_no_dashboard_tells_its_monitor_that_alerts_are_failing(feeds, home, cli):
    assert "no sign-in" in cli("watch", "--port", free_port(), "--host", "0.0.0.0").err
    port, nobody, token = free_port(), f"json://127.0.0.1:{free_port()}", tokens.issue("Monitor")

    def health():
        with suppress(requests.ConnectionError):
            reply = requests.get(f"http://localhost:{port}/layers/{token}/health")
            return reply.status_code, reply.json()["alerts"]

    with running_watch("--port", str(port), "--area", "state:CA", "--notify", nobody):
        assert eventually(lambda: health() == (200, "ok"), 60)
        assert cli("watch", "--test", "--notify", nobody).code == 1
        assert eventually(lambda: health() == (503, "down"), 60)
