"""A server on this machine that stands in for ArcGIS layers and other JSON feeds.

with feed_server() as server:
    server.serve_fires(reports_at(shared, "2025-01-08T03:00Z"))
    server.routes["/points/34,-118"] = {"properties": {}}
    server.fail(INCIDENTS, Reply(status=503), times=2)
    ...  # with `server.settings()` in the environment, or after `server.use(monkeypatch)`
"""

import json
import threading
import time
from collections import defaultdict, deque
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from functools import cache
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace
from urllib.parse import parse_qsl, urlsplit

import pandas as pd

from core.sources.maps.static_layers import coordination_areas

INCIDENTS = "/incidents/FeatureServer/0/query"
CALFIRE = "/calfire"
LAYERS = ("perimeters", "firis", "zones", "zone_status", "evacuations", "oregon_evacuations")
GACC_CODES = {
    **{"Alaska": "AICC", "Northern California": "ONCC", "Southern California": "OSCC", "Northwest": "NWCC"},
    **{"Northern Rockies": "NRCC", "Great Basin": "GBCC", "Southwest": "SWCC", "Rocky Mountain": "RMCC"},
    **{"Eastern": "EACC", "Southern": "SACC"},
}


@dataclass
class Reply:
    """`body` is JSON data or bytes. `cut` sends only that share of it, and `drip` pauses after each byte."""

    body: object = b""
    status: int = 200
    headers: dict = field(default_factory=dict)
    delay: float = 0
    cut: float = 1
    drip: float = 0


def arcgis_error(code=500, message="Unable to complete operation."):
    """An error as ArcGIS sends it, inside an HTTP 200."""
    return Reply({"error": {"code": code, "message": message, "details": []}})


def layer(features, page_size=2000):
    """A route that pages through GeoJSON features as an ArcGIS layer does. The list may be changed later."""

    def answer(request):
        if request.query.get("returnIdsOnly") == "true":
            return {"objectIds": [feature["id"] for feature in features if "id" in feature]}
        asked = request.query.get("objectIds")
        found = [feature for feature in features if not asked or str(feature["id"]) in asked.split(",")]
        if request.query.get("returnGeometry") == "false":
            found = [feature | {"geometry": None} for feature in found]
        start = int(request.query.get("resultOffset", 0))
        stop = start + min(page_size, int(request.query.get("resultRecordCount", page_size)))
        more = {"properties": {"exceededTransferLimit": True}} if stop < len(found) else {}
        return {"type": "FeatureCollection", "features": found[start:stop], **more}

    return answer


def point(number, latitude, longitude, **properties):
    geometry = {"type": "Point", "coordinates": [longitude, latitude]}
    return {"type": "Feature", "id": number, "geometry": geometry, "properties": properties}


def wfigs_fire(number, latitude=39.6, longitude=-121.5, discovered=None, **fields):
    """A made-up record in the national feed's form, discovered an hour ago unless told."""
    discovered = pd.Timestamp(discovered or pd.Timestamp.now("UTC") - pd.Timedelta(hours=1))
    usual = {
        **{"OBJECTID": number, "IrwinID": f"fire-{number}", "IncidentName": f"Test {number}"},
        **{"FireDiscoveryDateTime": discovered.value // 10**6, "IncidentTypeCategory": "WF"},
        **{"IncidentSize": None, "PercentContained": None, "POOState": "US-CA", "GACC": "ONCC"},
    }
    return point(number, latitude, longitude, **usual | fields)


@cache
def _updates(shared, year):
    return pd.read_parquet(shared / ("season-2026" if year == 2026 else "reports") / "wfigs_updates.parquet")


def reports_at(shared, moment, as_if_now=False, shift=None):
    """The real feed's last capture before `moment`. Its times move by `shift`, or so that `moment` is now."""
    moment = pd.Timestamp(moment)
    updates = _updates(shared, moment.year)
    captures = pd.concat([updates["seen_from"], updates["seen_to"]])
    capture = captures[captures <= moment].max()
    shown = updates[(updates["seen_from"] <= capture) & (updates["seen_to"] >= capture)]
    shown = shown.sort_values("seen_from", kind="stable").drop_duplicates("fire_id", keep="last")
    shift = pd.Timestamp.now("UTC") - moment if as_if_now else shift or pd.Timedelta(0)
    records = shown.assign(
        OBJECTID=shown["fire_id"],
        IrwinID=shown["fire_id"].astype(str),
        FireDiscoveryDateTime=shown["FireDiscoveryDateTime"] + shift,
        ModifiedOnDateTime_dt=shown["seen_from"] + shift,
        GACC=coordination_areas(shared / "reports", shown).map(GACC_CODES),
    ).drop(columns=["fire_id", "seen_from", "seen_to"])
    for name in ("FireDiscoveryDateTime", "ModifiedOnDateTime_dt"):
        records[name] = records[name].dt.as_unit("ms").astype("int64")
    rows = json.loads(records.sort_values("OBJECTID").to_json(orient="records"))
    return [point(row["OBJECTID"], **row) for row in rows]


class FeedServer(ThreadingHTTPServer):
    """`routes` maps a path to JSON data, a `Reply`, or a function of the request that returns either.

    `otherwise` answers every other path.
    """

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.routes = {CALFIRE: {"type": "FeatureCollection", "features": []}}
        self.otherwise = Reply(status=404)
        self.requests = []
        self.faults = defaultdict(deque)

    def url(self, path=""):
        return f"http://127.0.0.1:{self.server_port}{path}"

    def serve_fires(self, features, page_size=2000):
        self.routes[INCIDENTS] = layer(features, page_size)

    def serve_places(self, cities, others):
        """The census's two layers under `/places`, from (name, state's FIPS code, people, north, east)."""
        for number, places in ((26, cities), (28, others)):
            features = [
                point(row, 0, 0, BASENAME=name, STATE=state, POP100=people, INTPTLAT=f"{north:+011.7f}")
                for row, (name, state, people, north, _) in enumerate(places)
            ]
            for feature, (*_, east) in zip(features, places, strict=True):
                feature["properties"]["INTPTLON"] = f"{east:+012.7f}"
            self.routes[f"/places/{number}/query"] = layer(features)

    def fail(self, path, reply, times=1, after=0):
        """Answer `times` requests with `reply`, once `after` more have been served as usual."""
        self.faults[path].extend([None] * after + [reply] * times)

    def settings(self, **paths):
        """The environment that sends feeds here: `settings(nws="/nws")` adds SECOND_ENGINE_NWS_URL.

        This server is also the proxy, and refuses to act as one, so no other feed can leave the machine.
        """
        feeds = {"incidents": INCIDENTS, "calfire": CALFIRE} | paths
        proxies = dict.fromkeys(["http_proxy", "https_proxy"], self.url()) | {
            "no_proxy": "127.0.0.1,localhost"
        }
        return {
            "SECOND_ENGINE_OFFLINE": "0",
            "SECOND_ENGINE_CENSUS_URL": "off",
            "SECOND_ENGINE_GOES_URL": "off",
            "SECOND_ENGINE_PLACES_URL": "off",
            "SECOND_ENGINE_STATIONS_URL": "off",
            "SECOND_ENGINE_TILES_URL": "off",
            **{f"SECOND_ENGINE_{name.upper()}_URL": self.url(path) for name, path in feeds.items()},
            **proxies,
            **{name.upper(): value for name, value in proxies.items()},
        }

    def with_no_perimeters(self):
        """`settings`, with perimeter layers that answer and are empty."""
        self.routes["/no-perimeters"] = layer([])
        return self.settings(perimeters="/no-perimeters", firis="/no-perimeters")

    def use(self, monkeypatch, **paths):
        for name, value in self.settings(**paths).items():
            monkeypatch.setenv(name, value)


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        address = urlsplit(self.path)
        request = SimpleNamespace(
            url=self.path, path=address.path, query=dict(parse_qsl(address.query)), headers=self.headers
        )
        self.server.requests.append(request)
        faults = self.server.faults[request.path]
        reply = (faults.popleft() if faults else None) or self.server.routes.get(
            request.path, self.server.otherwise
        )
        reply = reply(request) if callable(reply) else reply
        reply = reply if isinstance(reply, Reply) else Reply(reply)
        body = reply.body if isinstance(reply.body, bytes) else json.dumps(reply.body).encode()
        time.sleep(reply.delay)
        with suppress(OSError):  # the client may have given up
            self.send_response(reply.status)
            for name, value in {"Content-Length": len(body), **reply.headers}.items():
                self.send_header(name, str(value))
            self.end_headers()
            body = body[: int(len(body) * reply.cut)]
            for part in [body[at : at + 1] for at in range(len(body))] if reply.drip else [body]:
                self.wfile.write(part)
                time.sleep(reply.drip)

    def log_message(self, *_):
        pass


@contextmanager
def feed_server():
    with FeedServer() as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()
