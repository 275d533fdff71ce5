"""What the map shows besides the zones, for a GIS: each fire, its heat, its ring and its scenario."""

from collections.abc import Collection, Mapping
from typing import Any

import numpy as np
import pandas as pd
import shapely

from .forecast import ThreatForecast
from .geometry import Shapes, to_degrees, to_plane, widen
from .hot_ground import PIXEL_RADIUS_KM
from .scenario import Scenario

KINDS = ("fire", "ring", "heat", "scenario")


def ring(shape: shapely.Geometry, radius_km: float) -> shapely.Geometry:
    """The ground within a radius of a shape, in degrees."""
    return to_degrees(widen(to_plane(shape), radius_km))


def hot_area(hot: shapely.Geometry) -> shapely.Geometry:
    """The ground that a fire's hot pixels cover, from their centers."""
    return ring(hot, PIXEL_RADIUS_KM)


def fire_features(
    forecast: ThreatForecast, scenarios: Mapping[str, Scenario], kinds: Collection[str] = KINDS
) -> tuple[pd.DataFrame, Shapes]:
    """A row for each shape of some `kinds`, with its `kind` and the `time` that it shows."""
    rows: list[dict[str, Any]] = []
    for fire_id, fire in forecast.counted.to_dict("index").items():
        own: list[dict[str, Any]] = []
        if "fire" in kinds:
            own.append(
                {"kind": "fire", "shape": fire["geometry"], "basis": fire["basis"], "acres": fire["acres"]}
            )
        if "ring" in kinds:
            shape = ring(fire["geometry"], forecast.radius_km)
            own.append({"kind": "ring", "shape": shape, "radius_km": forecast.radius_km})
        if "heat" in kinds and pd.notna(fire["hot"]):
            heat = {"shape": hot_area(fire["hot"]), "heat_mw": fire["heat_mw"], "time": fire["heat_at"]}
            own.append({"kind": "heat", **heat})
        if "scenario" in kinds and (scenario := scenarios.get(fire_id)):
            own += [
                {"kind": "scenario", "shape": outline, "hours": hours}
                | {"time": scenario.wind.start + pd.Timedelta(hours=hours)}
                for hours, outline in scenario.outlines.items()
            ]
        time = fire["mapped_at"] if fire["perimeters"] else fire["as_of"]
        about = {
            "fire_id": fire_id,
            "fire_name": fire["name"],
            "time": time,
            "is_exercise": fire["is_exercise"],
        }
        rows += [about | row for row in own]
    return pd.DataFrame(rows).drop(columns="shape", errors="ignore"), np.array(
        [row["shape"] for row in rows], object
    )
