"""A typed wind: from the fire's shape to each zone's decide-by time, and the outlines to draw.

The baseline is plain GeoPandas. It sweeps one ellipse along the fire's hull for each quarter of an hour, and
gives each zone the first that meets it. That has no doubt about direction, and is up to 15 minutes late.
"""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

import geopandas
import numpy as np
import pandas as pd
import shapely
from shapely import affinity

from core.sources.zones import conform_zones, read_zones
from core.zones.deciding import to_decide, with_decide_by
from core.zones.geometry import boxes_around
from core.zones.people import town_zones
from core.zones.scenario import Scenario
from core.zones.scenario_wind import DEFAULT_FUEL, head_rate_kmh, length_to_breadth, typed_wind
from core.zones.threat import REACH_KM, zones_in_reach

from .ground import write_inputs
from .harness import SHARED, Timing, is_chosen, time_call

NOW = pd.Timestamp("2025-01-08 02:30", tz="UTC")
WIND_KMH, FROM_DEGREES = 80.0, 45.0


def ours(fire: shapely.Geometry, zones: pd.DataFrame) -> object:
    scenario = Scenario(fire, typed_wind(NOW, WIND_KMH, FROM_DEGREES))
    return to_decide(with_decide_by(zones, [scenario], NOW)), scenario.outlines


def plain(fire: shapely.Geometry, zones: pd.DataFrame) -> object:
    ground = geopandas.GeoDataFrame(zones, crs=4326).to_crs(3310)
    hull = shapely.get_coordinates(geopandas.GeoSeries([fire], crs=4326).to_crs(3310).convex_hull)
    half_m = float(head_rate_kmh(WIND_KMH, DEFAULT_FUEL)) * 500
    ratio = float(length_to_breadth(WIND_KMH, DEFAULT_FUEL))
    ellipse = affinity.scale(shapely.Point(0, -half_m).buffer(half_m), 1 / ratio, 1)
    ring = shapely.get_coordinates(affinity.rotate(ellipse, -FROM_DEGREES, origin=(0, 0)))
    hours = np.arange(1, 49) / 4
    swept = [shapely.linestrings((hull[:, None] + ring * time).reshape(-1, 2)).convex_hull for time in hours]
    fronts = geopandas.GeoDataFrame({"hours": hours}, geometry=swept, crs=3310)
    arrival = ground.sjoin(fronts).groupby(level=0)["hours"].min()
    return zones.assign(decide_by=arrival - 2).sort_values("decide_by"), fronts.iloc[[3, 11, 23, 47]].to_crs(
        4326
    )


def cases(scratch: Path) -> Iterator[tuple[str, shapely.Geometry, pd.DataFrame]]:
    eaton = shapely.Point(-118.1054, 34.1916)
    towns = town_zones(boxes_around(np.array([eaton]), REACH_KM))
    if is_chosen("small"):
        yield "Eaton's report, towns", eaton, towns
    if is_chosen("usual") and (SHARED / "perimeters").is_dir():
        zones = geopandas.read_parquet(SHARED / "perimeters" / "evac_zones_california.parquet")
        zones = conform_zones(
            pd.DataFrame({"zone_id": zones["zone_id"], "geometry": zones.geometry.to_numpy()})
        )
        fires = geopandas.read_parquet(SHARED / "perimeters" / "perimeters_firis.parquet")
        hughes = fires[fires["fire_id"] == "20250122-HUGHES"].sort_values("time").geometry.iloc[5]
        yield "Eaton's report, real zones and towns", eaton, pd.concat([zones, towns], ignore_index=True)
        yield "Hughes's perimeter, real zones and towns", hughes, pd.concat([zones, towns], ignore_index=True)
    if is_chosen("ten-times"):
        fires, zones = write_inputs(scratch, 1, 2_000)
        yield "a perimeter, made-up zones", geopandas.read_parquet(fires).geometry.iloc[-1], read_zones(zones)


def timings(scratch: Path) -> Iterator[Timing]:
    for name, fire, zones in cases(scratch):
        zones = zones.iloc[zones_in_reach(np.array([fire]), zones)[1]]
        seconds, theirs = (time_call(partial(method, fire, zones), 5) for method in (ours, plain))
        size = f"{name}: {len(zones):,}"
        yield Timing("Typed wind", "import", size, seconds, "GeoPandas, 15-minute steps", theirs)
