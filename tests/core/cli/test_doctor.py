from io import StringIO

import pandas as pd
import pytest

from core.shift.book import Desk, real_book
from tests.support.alerts import mail_server, webhook
from tests.support.dashboard import free_port
from tests.support.feeds import INCIDENTS, LAYERS, Reply, feed_server, layer, point, wfigs_fire
from tests.support.goes import GoesBuckets
from tests.support.maps import disc, feature
from tests.support.shift import NOON, fires, hours, look
from tests.support.units import osrm, roster
from tests.support.weather import alert, weather_services

pytestmark = pytest.mark.slow

CENSUS = b"\xef\xbb\xbfSTATEFP,COUNTYFP,POPULATION,LATITUDE,LONGITUDE\n32,007,1200,+40.800000,-115.800000\n"
SERVICES = 18  # that it tries


def shape(**fields):
    """With the fields of a perimeter, a zone and a status."""
    about = {"attr_IncidentName": "Oak", "poly_DateCurrent": NOON.value // 10**6, "zone_id": "A-1"}
    return feature(disc(), **about | {"STATUS": "Order", "Fire_Evacuation_Level": 3} | fields) | {"id": 1}


@pytest.fixture
def feeds(home, monkeypatch):
    monkeypatch.setattr("core.sources.feeds.web.FIRST_PAUSE_SECONDS", 0)
    with feed_server() as server, weather_services() as weather:
        server.weather = weather
        server.use(monkeypatch, **{name: f"/{name}" for name in (*LAYERS, "osrm")})
        server.serve_places(*[[("Elko", "32", 20_000, 40.8, -115.8)]] * 2)
        server.buckets = GoesBuckets(server)
        server.buckets.use(monkeypatch)
        for satellite in ("G18", "G19"):
            server.buckets.add(satellite, pd.Timestamp.now("UTC") - hours(0.1), [(39.6, -121.5, 620)])
        server.routes |= {f"/{name}": layer([shape()]) for name in LAYERS}
        server.serve_fires([wfigs_fire(1), wfigs_fire(2, discovered=NOON)])
        weather.alerts = [alert(NOON)]
        for name, value in weather.settings.items():
            monkeypatch.setenv(name, value)
        monkeypatch.setenv("SECOND_ENGINE_PLACES_URL", server.url("/places"))
        monkeypatch.setenv("SECOND_ENGINE_TILES_URL", server.url("/tiles/{z}/{y}/{x}"))
        monkeypatch.setenv("SECOND_ENGINE_STATIONS_URL", server.url("/stations"))
        server.routes["/stations"] = layer([wfigs_fire(1)])
        server.routes["/tiles/4/6/3"] = Reply(b"\x89PNG", headers={"Access-Control-Allow-Origin": "*"})
        monkeypatch.setenv("SECOND_ENGINE_CENSUS_URL", server.url("/census"))
        server.routes["/census"], server.otherwise = Reply(CENSUS), osrm(lambda start, end: 60)
        yield server


def doctor(cli):
    result = cli("doctor")
    return result.code, pd.read_csv(StringIO(result.out), index_col="check")


def test_it_says_what_each_feed_holds(cli, feeds):
    code, findings = doctor(cli)
    assert (code, set(findings["status"]), findings["host"].count()) == (0, {"ok"}, SERVICES)
    assert findings.loc["WFIGS fires", "found"].startswith("2 records, 1 under a day old")
    assert findings.loc["Red flag warnings", "found"].startswith("1 zones under a warning")
    assert findings.loc["GOES West heat", "found"].endswith("from G18, with 1 hot pixels.")


def test_a_secondary_feed_is_reported_and_only_the_main_one_fails_the_command(cli, feeds):
    feeds.routes["/firis"] = Reply(status=403)
    code, findings = doctor(cli)
    assert (code, findings.index[findings["status"] == "failed"].tolist()) == (0, ["FIRIS perimeters"])
    feeds.routes[INCIDENTS] = {"error": {"code": 400, "message": "Invalid field"}}
    code, findings = doctor(cli)
    assert code == 1
    assert "Invalid field" in findings.loc["WFIGS fires", "found"]


def test_offline_it_calls_nothing_and_still_checks_the_log(cli, feeds, home, monkeypatch):
    monkeypatch.setenv("SECOND_ENGINE_OFFLINE", "1")
    home.touch()
    code, findings = doctor(cli)
    assert (code, findings.loc["Log", "status"], findings.loc["WFIGS fires", "status"]) == (
        1,
        "failed",
        "off",
    )
    assert feeds.requests == []


@pytest.mark.parametrize(
    ("ahead", "status"), [([0], "ok"), ([48], "warning"), ([48, 0], "warning"), ([-1], "warning")]
)
def test_a_look_in_the_future_or_a_stopped_recording_is_a_warning(cli, feeds, ahead, status):
    for count in ahead:
        look(real_book(), fires("oak"), pd.Timestamp.now("UTC") + hours(count))
    code, findings = doctor(cli)
    assert (code, findings.loc["Log", "status"]) == (0, status)


NONSENSE = {
    "down": (Reply(status=503), "down or busy"),
    "a web filter's page": (Reply(b"<html>Blocked by policy</html>"), "Check the address in SECOND_ENGINE_"),
    "other JSON": (Reply({"code": "Ok"}), "Check the address in SECOND_ENGINE_"),
    "another layer": (Reply({"features": [point(1, 99, 200, Owner="A")]}), "Check the address"),
}


@pytest.mark.parametrize(("reply", "to_do"), NONSENSE.values(), ids=NONSENSE)
def test_every_service_can_fail_and_says_what_to_do(cli, feeds, reply, to_do):
    feeds.routes, feeds.otherwise = {}, reply
    feeds.weather.refusal = lambda request: (reply.status, reply.body)
    code, findings = doctor(cli)
    services = findings.dropna(subset="host")
    assert (code, services["status"].to_dict()) == (1, dict.fromkeys(services.index, "failed"))
    assert services["to_do"].str.contains(f"{to_do}.* Until then, ").sum() == SERVICES


def test_a_host_that_cannot_be_reached_is_named_for_the_firewall(cli, feeds, monkeypatch):
    monkeypatch.setenv("SECOND_ENGINE_NWS_URL", f"http://{(closed := f'127.0.0.1:{free_port()}')}")
    assert f"reach {closed}" in doctor(cli)[1].loc["Red flag warnings", "to_do"]


def test_what_answers_but_would_not_serve_does_not_pass(cli, feeds):
    feeds.routes |= {
        "/zones": layer([]),
        "/evacuations": layer([feature(disc(), ZONE_ID="A-1", STATUS="Phase 9")]),
        "/tiles/4/6/3": Reply(b"\x89PNG"),
        "/census": Reply(CENSUS.splitlines()[0]),
    }
    feeds.serve_fires([wfigs_fire(1, discovered=NOON)])
    feeds.weather.wind_at = lambda hour: None if hour.hour == 0 else 10
    feeds.otherwise = osrm(lambda start, end: 60, snap=lambda place: [place[0], max(place[1], 39.9)])
    real_book().save_roster(Desk("Desk", "all"), roster(E1=0, E2=50, H1=(0, {"kind": "helicopter"})))
    findings = doctor(cli)[1].query("status != 'ok'")
    assert findings["status"].to_dict() == {
        **dict.fromkeys(["California's zones", "Map tiles", "The census's population"], "failed"),
        **dict.fromkeys(["Weather forecast", "Past weather"], "failed"),
        **dict.fromkeys(["WFIGS fires", "Cal OES evacuations", "Drive times by road"], "warning"),
    }
    assert findings.loc["Drive times by road", "found"].endswith("no road near E1.")
    assert findings["to_do"].notna().all()


def test_an_address_for_alerts_is_reached_but_sent_nothing(cli, home, monkeypatch):
    with mail_server() as mailbox, webhook() as hook:
        monkeypatch.setenv("SECOND_ENGINE_NOTIFY", f"{mailbox.url()} {hook.url()}")
        code, findings = doctor(cli)
    assert (code, findings["status"].tail(2).tolist()) == (0, ["warning"] * 2)
    assert findings["found"].tail(2).str.contains("server answers").all()
    assert not (mailbox.mails or hook.asked)
    code, findings = doctor(cli)
    assert (code, findings["found"].tail(2).tolist()) == (1, ["Connection refused."] * 2)
