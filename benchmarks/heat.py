"""Satellite heat: files to pixels, a new scan to the board, measuring fires, and memory over a week."""

import gc
import io
import os
import time
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from unittest.mock import patch

import h5py
import numpy as np
import pandas as pd
import psutil
from pyproj import Proj
from scipy.spatial import KDTree

from core.decisions.board import assess_fires
from core.decisions.dispatch.hot import own_heat, unreported_spots
from core.heat.measures import with_heat
from core.ignitions.model import load_model
from core.places.sphere import to_points_km
from core.sources.feeds.feed import Reading, look
from core.sources.feeds.goes import MEMORY, SATELLITES
from core.sources.feeds.goes_files import SCAN_EVERY, heat_of_scans, read_scan, scan_file
from core.sources.feeds.goes_sky import MaskSky
from core.sources.heat import heat_between, read_heat
from core.sources.history import read_history
from core.sources.incidents import FIRES
from core.watch.board import BoardChoices, build_board
from core.watch.listing import live_listing
from core.watch.live import Watch
from tests.support.feeds import feed_server, wfigs_fire
from tests.support.goes import GoesBuckets, scan_key

from .harness import SHARED, Timing, time_call, time_command
from .refreshes import made_up_feed

MOMENT = pd.Timestamp("2026-06-29T00:00Z")  # after three of the season's hottest days
WEEK = pd.Timedelta(days=7)


def plain_pixels(content: bytes) -> pd.DataFrame:
    """The usual script: whole arrays, then the fire pixels' places. It keeps no cloud."""
    with h5py.File(io.BytesIO(content)) as file:
        mask, power, temperature = (file[name][:] for name in ("Mask", "Power", "Temp"))
        x, y = (file[n][:] * file[n].attrs["scale_factor"] + file[n].attrs["add_offset"] for n in "xy")
        above = file["goes_imager_projection"].attrs["longitude_of_projection_origin"][0]
    at = np.nonzero(np.isin(mask, [10, 11, 13, 14, 30, 31, 33, 34]))
    height = 35_786_023
    east, north = Proj(proj="geos", sweep="x", h=height, lon_0=above)(
        x[at[1]] * height, y[at[0]] * height, inverse=True
    )
    return pd.DataFrame({"latitude": north, "longitude": east, "frp_mw": power[at], "temp": temperature[at]})


def hottest_within_5_km(fires: pd.DataFrame, pixels: pd.DataFrame) -> list[float]:
    """Far less than we measure: no parallax, neighbors, earlier heat, trend or cloud."""
    tree, power = KDTree(to_points_km(pixels["latitude"], pixels["longitude"])), pixels["frp_mw"].to_numpy()
    near = tree.query_ball_point(to_points_km(fires["latitude"], fires["longitude"]), 5)
    return [power[own].max(initial=0) for own in near]


def decoding(files: dict[str, bytes]) -> Timing:
    named = {scan_file(scan_key(satellite, MOMENT)): content for satellite, content in files.items()}
    return Timing(
        "Both satellites' files to pixels and sky",
        "import",
        "2 real files",
        time_call(lambda: heat_of_scans(read_scan(*pair) for pair in named.items()), 7),
        "h5py and pyproj, pixels alone",
        time_call(lambda: [plain_pixels(content) for content in files.values()], 7),
    )


def measuring(files: dict[str, bytes]) -> Iterator[Timing]:
    season = SHARED / "season-2026"
    heat = heat_between(read_heat(season / "goes_heat.parquet"), MOMENT - MEMORY, MOMENT)
    states = read_history(sorted(season.glob("wfigs_*.parquet"))).query("as_of <= @MOMENT")
    fires = states.drop_duplicates("fire_id", keep="last").dropna(subset=["latitude", "longitude"])
    fires = fires.nlargest(2_000, "discovered_at").assign(as_of=MOMENT)
    packed = {name: read_scan(scan_file(scan_key(name, MOMENT)), files[name]).sky.packed for name in files}
    cloudy = heat.scans.assign(sky=[MaskSky(packed[name]) for name in heat.scans["satellite"]])
    baseline = time_call(lambda: hottest_within_5_km(fires, heat.pixels), 5)
    for sky, scans in (("no cloud", heat.scans), ("real cloud that never moves", cloudy)):
        yield Timing(
            f"Heat from three days of scans, {sky}",
            "import",
            f"{len(fires):,} fires, {len(heat.pixels):,} pixels",
            # A new record each time, as after each new scan.
            time_call(lambda scans=scans: with_heat(fires, replace(heat, scans=scans, reports=fires)), 5),
            "peak power alone, by k-d tree",
            baseline,
        )
    known, model = fires.assign(merged_into=None), load_model()
    assessed = assess_fires(known, model, MOMENT, heat=heat)
    yield Timing(
        "The board's trends, pixels and unreported heat, once for each scan or list",
        "import",
        f"{len(fires):,} fires",
        time_call(lambda: (own_heat(assessed, known, heat, MOMENT), unreported_spots(known, heat, MOMENT))),
        "scoring them with heat",
        time_call(lambda: assess_fires(known, model, MOMENT, heat=heat)),
    )


def live(files: dict[str, bytes]) -> Iterator[Timing]:
    with feed_server() as server:
        buckets, now = GoesBuckets(server), pd.Timestamp.now("UTC")
        for began in pd.date_range(now - MEMORY, now - pd.Timedelta(minutes=8), freq=SCAN_EVERY):
            for satellite, content in files.items():
                buckets.put(satellite, scan_key(satellite, began), content, began + pd.Timedelta(minutes=4))
        server.serve_fires([*made_up_feed(300), wfigs_fire(999, 44.0, -120.0, IncidentSize=1)])
        with patch.dict(os.environ, server.settings() | buckets.settings):
            without, _ = time_command("rank", "--heat", "off")
            seconds, megabytes = time_command("rank")
            yield Timing(
                "rank, with a cold cache", "command", "301 fires", seconds, "--heat off", without, megabytes
            )
            yield Timing(
                "A new scan on the board while catching up, published just after a look",
                "import",
                "301 fires",
                _publication_to_board(buckets),
            )


def _publication_to_board(buckets: GoesBuckets) -> float:
    model, watch = load_model(), Watch([FIRES, *SATELLITES])
    watch.start()
    try:
        watch.catch_up(FIRES, *SATELLITES, seconds=60)
        board = build_board(live_listing(watch), model, BoardChoices(), watch)
        asked = len(buckets.server.requests)
        while not any(request.path == "/goes18/" for request in buckets.server.requests[asked:]):
            time.sleep(0.01)
        time.sleep(0.2)
        now, start = pd.Timestamp.now("UTC"), time.perf_counter()
        buckets.add("G18", now - pd.Timedelta(minutes=3), [(44.0, -120.0, 900)], published=now)
        while board.fire("fire-999")["heat_mw"] != 900:
            time.sleep(1)  # as often as a page asks
            if time.perf_counter() - start > 120:
                raise RuntimeError("The scan never reached the board.")
            if board.is_behind(watch):
                board = build_board(live_listing(watch), model, BoardChoices(), watch)
        return time.perf_counter() - start
    finally:
        watch.stop()


def week(files: dict[str, bytes], scratch: Path) -> Timing:
    """Every scan of a week through both feeds, with a turn and a new record every half hour."""
    readings, megabytes, spans = [Reading(feed) for feed in SATELLITES], [], []
    with feed_server() as server:
        buckets, home = GoesBuckets(server), scratch / "week"
        with patch.dict(os.environ, server.settings() | buckets.settings | {"SECOND_ENGINE_HOME": str(home)}):
            for step, now in enumerate(pd.date_range(MOMENT, MOMENT + WEEK, freq="30min")):
                buckets.clock = lambda now=now: now
                for began in pd.date_range(end=now - pd.Timedelta(minutes=4), periods=6, freq=SCAN_EVERY):
                    for satellite, content in files.items():
                        buckets.put(satellite, scan_key(satellite, began), content, now)
                start = time.perf_counter()
                readings = [[*look(reading, now.to_pydatetime())][-1] for reading in readings]
                heat = heat_of_scans(scan for reading in readings for scan in reading.value.scans.values())
                for sky in heat.scans["sky"].tail(12):
                    sky.is_clear(np.array([40.0]), np.array([-120.0]))  # which unpacks it
                spans.append(time.perf_counter() - start)
                server.requests.clear()
                if step and step % 48 == 0:
                    gc.collect()
                    megabytes.append(psutil.Process().memory_info().rss / 2**20)
    kept = sum(path.stat().st_size for path in (home / "heat").iterdir()) / 2**20
    daily = ", ".join(f"{size:.0f}" for size in megabytes)
    return Timing(
        f"A week of scans; MB each day: {daily}; {kept:.0f} MB on disk",
        "import",
        "12 files a turn",
        float(np.median(spans)),
        peak_mb=max(megabytes),
    )


def timings(scratch: Path) -> Iterator[Timing]:
    if not (folder := SHARED / "feeds" / "goes").is_dir():
        return
    files = {
        now: next(folder.glob(f"*_{then}_*.nc")).read_bytes()
        for now, then in (("G19", "G16"), ("G18", "G17"))
    }
    yield decoding(files)
    yield from measuring(files)
    yield from live(files)
    yield week(files, scratch)
