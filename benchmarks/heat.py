"""Satellite heat: files to pixels, and measuring fires."""

import io
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import h5py
import numpy as np
import pandas as pd
from pyproj import Proj
from scipy.spatial import KDTree

from core.decisions.board import assess_fires
from core.decisions.dispatch.hot import own_heat, unreported_spots
from core.heat.measures import with_heat
from core.ignitions.model import load_model
from core.places.sphere import to_points_km
from core.sources.feeds.goes import MEMORY
from core.sources.feeds.goes_files import heat_of_scans, read_scan, scan_file
from core.sources.feeds.goes_sky import MaskSky
from core.sources.heat import heat_between, read_heat
from core.sources.history import read_history
from tests.support.goes import scan_key

from .harness import SHARED, Timing, sized, time_call

MOMENT = pd.Timestamp("2026-06-29T00:00Z")  # after three of the season's hottest days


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


def measuring(files: dict[str, bytes], count: int) -> Iterator[Timing]:
    season = SHARED / "season-2026"
    heat = heat_between(read_heat(season / "goes_heat.parquet"), MOMENT - MEMORY, MOMENT)
    states = read_history(sorted(season.glob("wfigs_*.parquet"))).query("as_of <= @MOMENT")
    fires = states.drop_duplicates("fire_id", keep="last").dropna(subset=["latitude", "longitude"])
    fires = fires.nlargest(count, "discovered_at").assign(as_of=MOMENT)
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
    )


def real_files() -> dict[str, bytes]:
    """A scan for each of today's satellites, from the one that stood there before it."""
    return {
        now: next((SHARED / "feeds" / "goes").glob(f"*_{then}_*.nc")).read_bytes()
        for now, then in (("G19", "G16"), ("G18", "G17"))
    }


def timings(scratch: Path) -> Iterator[Timing]:
    if SHARED.is_dir():
        yield decoding(files := real_files())
        for count in sized(200, 2_000, 20_000):
            yield from measuring(files, count)
