"""My places on a real day's national feed and perimeters: its work, its page, `watch --once` and `doctor`."""

import gzip
import json
from collections.abc import Iterator
from pathlib import Path

import geopandas
import pandas as pd

from core.alerts.triggers import place_notices
from core.sources.my_places import Places, add_places
from core.sources.place_files import read_places
from core.watch.listing import live_listing
from core.watch.places import places_situation
from tests.support.feeds import reports_at, wfigs_fire

from .browsing import dashboard_tab, time_visit
from .harness import SHARED, Timing, sized, time_call, time_command
from .live_day import catch_up, live_day, started_watch, western_towns
from .plain_threat import BASELINE, CRS

MOMENT = pd.Timestamp("2026-06-20T07:23Z")


def timings(scratch: Path) -> Iterator[Timing]:
    if not SHARED.is_dir():
        return
    fires, mapped = reports_at(SHARED, MOMENT, as_if_now=True), _perimeters_as_if_now()
    for count in sized(5, 500, 5_000):
        size, home = (
            f"{count:,} towns, {len(fires)} real fires, {len(mapped)} perimeters",
            scratch / str(count),
        )
        western_towns(count).to_csv(path := scratch / "places.csv", index=False)
        with live_day(home, fires, mapped) as settings:
            add_places(places := read_places(path))
            for command in ("watch --once", "doctor"):
                seconds, peak_mb = time_command(*command.split())
                yield Timing(command, "command", size, seconds, peak_mb=peak_mb)
            yield from _notices(places, fires, mapped, size)
            with dashboard_tab(home, **settings) as page:
                yield Timing("Open My places", "page", size, time_visit(page, "/Places", ".places-answer"))


def _perimeters_as_if_now() -> list[dict]:
    saved = SHARED / "feeds" / "wfigs_perimeters_current_2026-06-20T0723Z.json.gz"
    mapped = json.loads(gzip.decompress(saved.read_bytes()))["features"]
    for number, feature in enumerate(mapped):
        feature["id"], fields = number, feature["properties"]
        for name in ("poly_DateCurrent", "poly_PolygonDateTime", "attr_FireDiscoveryDateTime"):
            if fields.get(name):
                fields[name] += (pd.Timestamp.now("UTC") - MOMENT).value // 10**6
    return mapped


def _notices(places: Places, fires: list[dict], mapped: list[dict], size: str) -> Iterator[Timing]:
    towns = geopandas.GeoDataFrame(geometry=[place.geometry for place in places], crs=4326)
    shapes = geopandas.GeoDataFrame.from_features([*fires, *mapped], 4326)[["geometry"]]

    def plain() -> None:
        towns.to_crs(CRS).sjoin_nearest(shapes.to_crs(CRS), max_distance=50_000, distance_col="gap")

    with started_watch() as watch:

        def ours() -> None:
            place_notices(places_situation(watch, live_listing(watch), places))

        ours()  # loads the models, and asks for the weather
        fires.append(wfigs_fire(len(fires), IncidentSize=200))
        catch_up(watch)
        job = "My places and their notices"
        yield Timing(f"{job}, after a change", "import", size, time_call(ours, 1), BASELINE, time_call(plain))
        yield Timing(f"{job}, with no change", "import", size, time_call(ours))
