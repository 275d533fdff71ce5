"""Simulated perimeters, zones, reports and heat, as the files that a user would bring."""

from pathlib import Path

import geopandas
import numpy as np
import pandas as pd
import shapely

from core.places.towns import towns

MAPPED_FIRES_AND_ZONES = ((1, 500), (100, 26_000), (1_000, 26_000))


def write_inputs(folder: Path, fires: int, zones: int) -> tuple[Path, Path]:
    """Fires of three 300-vertex perimeters, on ground the size of California tiled by 80-vertex zones."""
    random = np.random.default_rng(11)
    side = 6.5 * (zones / 26_000) ** 0.5
    ground = shapely.box(-122, 34, -122 + side, 34 + side)
    seeds = shapely.multipoints(random.uniform(0, side, (zones, 2)) + ground.bounds[:2])
    cells = shapely.intersection(shapely.get_parts(shapely.voronoi_polygons(seeds)), ground)
    cells = shapely.segmentize(cells, shapely.length(cells) / 77)
    # Real edges are not straight, and a straight one would flatter any method that simplifies.
    cells = shapely.transform(cells, lambda xy: xy + 4e-4 * np.sin(900 * xy[:, ::-1]))
    table = {"zone_id": [f"Z{number}" for number in range(zones)], "population": 1_500}
    geopandas.GeoDataFrame(table, geometry=cells, crs=4326).to_parquet(folder / "zones.parquet")

    angle = np.linspace(0, 2 * np.pi, 300, endpoint=False)
    rows = []
    for fire in range(fires):
        origin = random.uniform(0.1 * side, 0.9 * side, 2) + ground.bounds[:2]
        ring = np.exp(1j * (angle + fire)) * random.uniform(0.9, 1.1, 300) / (1 - 0.7 * np.cos(angle))
        for step in range(3):
            outline = origin + 0.003 * (step + 1) * np.column_stack([ring.real, ring.imag])
            rows.append(
                (f"F{fire}", pd.Timestamp(2019, 8, 1, 18 + 2 * step, tz="UTC"), shapely.Polygon(outline))
            )
    perimeters = geopandas.GeoDataFrame(rows, columns=["fire_id", "time", "geometry"], crs=4326)
    perimeters.to_parquet(folder / "fires.parquet")
    return folder / "fires.parquet", folder / "zones.parquet"


def write_feed(folder: Path, fires: int) -> tuple[Path, Path]:
    """A busy day's national feed, with a quarter of it on the zoned ground, and a day of heat at a tenth."""
    random, now = np.random.default_rng(12), pd.Timestamp("2026-08-20T22:00Z")
    places = towns().query("country == 'US' and -125 < longitude < -67").sample(fires, random_state=12)
    places = places[["longitude", "latitude"]].to_numpy() + random.normal(0, 0.08, (fires, 2))
    places[: fires // 4] = random.uniform([-121.5, 34.5], [-116, 40], (fires // 4, 2))
    feed = pd.DataFrame(places, columns=["longitude", "latitude"]).assign(
        fire_id=[f"R{number}" for number in range(fires)],
        discovered_at=now - pd.to_timedelta(random.integers(1, 72, fires), "h"),
        as_of=now,
        acres=random.lognormal(0, 3, fires).clip(0.1, 50_000).round(1),
    )
    scans = pd.DataFrame({"time": pd.date_range(end=now - pd.Timedelta(minutes=5), periods=288, freq="5min")})
    hot = feed.nlargest(fires // 10, "acres").merge(scans, how="cross").query("time >= discovered_at")
    hot = hot[["time", "latitude", "longitude"]].assign(satellite="G18", tier="good", frp_mw=300, temp_k=600)
    hot[["latitude", "longitude"]] += 0.02 * random.integers(-1, 2, (len(hot), 2))
    feed.to_csv(folder / "feed.csv", index=False)
    hot.to_parquet(folder / "heat.parquet")
    return folder / "feed.csv", folder / "heat.parquet"
