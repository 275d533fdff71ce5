"""Fires with no perimeter: a hot day's national feed against 26,000 zones, beside GeoPandas's gaps."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import geopandas
import pandas as pd

from core.sources.heat import heat_between, read_heat
from core.sources.history import feed_at, read_history
from core.sources.zones import read_zones
from core.zones.geometry import to_plane
from core.zones.hot_ground import hot_ground
from core.zones.model import HORIZONS
from core.zones.threat import zones_in_reach
from core.zones.unmapped_model import load_unmapped_model
from core.zones.unmapped_pairs import describe_unmapped

from .ground import write_inputs
from .harness import SHARED, Timing, is_chosen, time_call
from .heat import MOMENT
from .plain_threat import BASELINE, report_gaps


def timings(folder: Path) -> Iterator[Timing]:
    season = SHARED / "season-2026"
    if not season.is_dir() or not is_chosen("usual"):
        return
    fires = feed_at(read_history(season / "wfigs_updates.parquet"), MOMENT).dropna(subset="latitude")
    heat = heat_between(read_heat(season / "goes_heat.parquet"), MOMENT - pd.Timedelta(hours=72), MOMENT)
    zones, model = read_zones(write_inputs(folder, 1, 26_000)[1]), load_unmapped_model()

    def chances() -> None:
        ground = hot_ground(fires, replace(heat, reports=fires))
        fire, zone = zones_in_reach(ground["geometry"].to_numpy(), zones)
        targets = to_plane(zones["geometry"].to_numpy())[zone]
        model.curves(describe_unmapped(fires, ground, fire, targets), 5, HORIZONS)

    def gaps() -> None:
        report_gaps(fires, geopandas.GeoDataFrame(zones[["zone_id", "geometry"]], crs=4326))

    size = f"{len(fires):,} fires, {len(heat.pixels):,} pixels, {len(zones):,} zones"
    job = "Chances for fires with no perimeter"
    yield Timing(job, "import", size, time_call(chances), BASELINE, time_call(gaps))
