"""Serving the map layers, from a changed list of fires to the last byte, and `layers`."""

import io
import socket
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import geopandas
import requests

from core.decisions.dispatch.areas import parse_area
from core.layers import tokens
from core.layers.kml import to_kml
from core.layers.server import serve_layers
from core.layers.tables import Layer, publication
from core.shift.access import Access
from core.watch.live import Watch
from core.zones.geojson import to_geojson

from .harness import Timing, sized, time_call, time_command
from .live_day import FIRES_A_DAY, catch_up, live_day, started_watch, western_fires


def timings(scratch: Path) -> Iterator[Timing]:
    for count in sized(*FIRES_A_DAY):
        fires, size = western_fires(count), f"{count:,} fires"
        with live_day(scratch / str(count), fires), started_watch() as watch:
            yield from _served(watch, fires, size)
            yield from _written(publication(watch, parse_area("all")).layer("ranked"), size)
    seconds, peak_mb = time_command("layers", "--add", "County GIS")
    yield Timing("layers --add", "command", "one token", seconds, peak_mb=peak_mb)


def _served(watch: Watch, fires: list[dict], size: str) -> Iterator[Timing]:
    listener = socket.create_server(("127.0.0.1", 0))
    server = serve_layers(watch, listener, Access())
    base = f"http://127.0.0.1:{listener.getsockname()[1]}/layers/{tokens.issue('Timing')}/"

    def fetch(file: str) -> None:
        requests.get(base + file).raise_for_status()

    fetch("all.kml")  # loads the models, and asks for the weather
    for file in ("ranked.geojson", "all.kml"):
        fires[0]["properties"]["IncidentSize"] += 1
        catch_up(watch)
        yield Timing(f"{file}, after the feed changes", "HTTP", size, time_call(partial(fetch, file), 1))
        yield Timing(f"{file} again", "HTTP", size, time_call(partial(fetch, file)))
    server.should_exit = True


def _written(layer: Layer, size: str) -> Iterator[Timing]:
    frame = geopandas.GeoDataFrame(layer.table, geometry=layer.shapes, crs=4326)
    ways = {
        "GeoJSON": (lambda: to_geojson((layer.table, layer.shapes)), lambda: frame.to_json(default=str)),
        "KML": (lambda: to_kml([layer]), lambda: frame.to_file(io.BytesIO(), driver="KML")),
    }
    for form, (ours, plain) in ways.items():
        job = f"Write the ranked fires as {form}"
        yield Timing(job, "import", size, time_call(ours), "GeoPandas", time_call(plain))
