"""The baseline for threats, as a script: `plain_threat.py PERIMETERS.parquet ZONES.parquet`.

It joins zones to fires within 50 km in an equal-area projection, and takes each pair's distance to the
newest perimeter and the one before. For a report it takes the distance to its point, from a CSV file given
in place of the perimeters. It gives no chance at all, and reads no heat.
"""

import sys

import geopandas
import pandas as pd
from geopandas import GeoDataFrame

BASELINE = "GeoPandas, distances alone"
CRS = 5070


def perimeter_gaps(fires: GeoDataFrame, zones: GeoDataFrame) -> pd.DataFrame:
    fires, zones = fires.to_crs(CRS).sort_values("time"), zones.to_crs(CRS)
    newest, before = (fires.groupby("fire_id").nth(n).set_index("fire_id") for n in (-1, -2))
    pairs = newest.sjoin(zones, predicate="dwithin", distance=50_000)
    shapes = zones.geometry.iloc[pairs["index_right"]]
    pairs["gap"] = pairs.distance(shapes, align=False)
    pairs["before"] = before.loc[pairs.index].distance(shapes, align=False)
    return pairs[["zone_id", "gap", "before"]]


def report_gaps(fires: pd.DataFrame, zones: GeoDataFrame) -> pd.DataFrame:
    points = geopandas.points_from_xy(fires["longitude"], fires["latitude"], crs=4326).to_crs(CRS)
    zones = zones.to_crs(CRS)
    pairs = GeoDataFrame(fires[["fire_id"]], geometry=points).sjoin(
        zones, predicate="dwithin", distance=50_000
    )
    pairs["gap"] = pairs.distance(zones.geometry.iloc[pairs["index_right"]], align=False)
    return pairs[["fire_id", "zone_id", "gap"]]


if __name__ == "__main__":
    fires_file, given = sys.argv[1], geopandas.read_parquet(sys.argv[2])
    if fires_file.endswith(".csv"):
        report_gaps(pd.read_csv(fires_file), given).to_csv(sys.stdout)
    else:
        perimeter_gaps(geopandas.read_parquet(fires_file), given).to_csv(sys.stdout)
