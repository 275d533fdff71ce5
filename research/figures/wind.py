"""The wind scenario against real runs: its heading, its reach, and whether it held the fire.

The rules were fixed before this check. A run's heading and reach are those of its furthest advance. No run
with a known wind direction had the strong wind that the rules are for, so the doubt allowed about direction
is unchecked. These fires were fought, many steps include the night, and a first run is usually over before
the first perimeter.
"""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import shapely

from core.places.sphere import to_points_km
from core.sources.maps.perimeter_archives import read_archives
from core.units import KMH_PER_METRE_PER_SECOND
from core.zones.geometry import area_km2, scale_at, to_plane, widen
from core.zones.scenario import Scenario
from core.zones.scenario_wind import (
    LEAST_SPREAD_KMH,
    RULES_HOLD_FROM_KMH,
    SCENARIO_HOURS,
    Fuel,
    Wind,
    forecast_wind,
    typed_wind,
)

LEAST_RUN_KM = {"FEDS": 1.0, "FIRIS": 0.3}  # well over what each can resolve
SHORTEST_STEP_HOURS = 0.25
STATION_WITHIN_KM = 50.0
EATON_ORIGIN, EATON_BEGAN = shapely.Point(-118.1054, 34.1916), pd.Timestamp("2025-01-08 02:18", tz="UTC")

_HOUR = pd.Timedelta(hours=1)


def published_figures(data: Path) -> dict[str, float]:
    """By wind record, then each archive's speeds, then the Eaton Fire."""
    perimeters = read_archives(data)
    runs = pd.DataFrame(real_runs(perimeters))
    feds, firis = (runs[runs["source"] == source] for source in LEAST_RUN_KM)
    weather = data / "weather"
    tables = {
        "ghcn": _scored(feds, partial(_station_day, _ghcn(weather))),
        "gfs": _scored(
            firis, partial(_forecast, pd.read_parquet(weather / "gfs_wind_southwest_2026.parquet"))
        ),
        "gsod": _scored(firis, partial(_station_day, _gsod(weather))),
    }
    figures = {
        f"wind.{name}.{key}": value
        for name, table in tables.items()
        for key, value in _summary(table).items()
    }
    for name, table in (("feds", feds), ("firis", firis)):
        figures[f"wind.{name}.runs"] = len(table)
        figures[f"wind.{name}.over_least"] = (table["km"] / table["hours"] > LEAST_SPREAD_KMH).mean()
        figures[f"wind.{name}.fastest_kmh"] = (table["km"] / table["hours"]).max()
    return figures | _eaton(perimeters)


def real_runs(perimeters: pd.DataFrame) -> Iterator[dict[str, Any]]:
    """Steps of up to 12 hours between two perimeters, in which some edge moved further than maps err."""
    for _, fire in perimeters[perimeters["source"].isin(LEAST_RUN_KM)].groupby("fire_id"):
        steps = list(fire.assign(plane=to_plane(fire["geometry"].to_numpy())).itertuples())
        for before, after in pairwise(steps):
            hours = (after.time - before.time) / _HOUR
            if (
                not SHORTEST_STEP_HOURS <= hours <= SCENARIO_HOURS[-1] + 0.01
                or after.plane.area <= before.plane.area
            ):
                continue
            # A piece that does not touch the earlier fire may be another fire.
            shapely.prepare(before.plane)
            parts = shapely.get_parts(after.plane)
            corners = shapely.get_coordinates(parts[shapely.intersects(before.plane, parts)])
            edge = shapely.points(corners[~shapely.intersects_xy(before.plane, corners)])
            if not len(edge):
                continue
            lines = shapely.shortest_line(before.plane, edge)
            start, end = shapely.get_coordinates(lines[shapely.length(lines).argmax()])
            km = float(np.hypot(*(end - start))) * scale_at(before.plane)
            if km >= LEAST_RUN_KM[before.source]:
                middle = before.geometry.centroid
                yield {
                    "source": before.source,
                    "fire_id": before.fire_id,
                    "start": before.time,
                    "hours": min(hours, SCENARIO_HOURS[-1]),
                    "latitude": middle.y,
                    "longitude": middle.x,
                    "shape": before.geometry,
                    "edge": shapely.multipoints(edge),
                    "km": km,
                    "heading": np.degrees(np.arctan2(*(end - start))) % 360,
                }


def _scored(runs: pd.DataFrame, wind_of: Callable[[Any], Wind | None]) -> pd.DataFrame:
    """The rival of each scenario is the same area of ground, added evenly all round the fire."""
    rows = []
    for run in runs.itertuples():
        if (wind := wind_of(run)) is None:
            continue
        spells = wind.spells[wind.spells["hours"].cumsum() - wind.spells["hours"] < run.hours]
        blown = -(
            spells["hours"] * spells["wind_kmh"] * np.exp(1j * np.radians(spells["wind_from_degrees"]))
        ).sum(skipna=False)
        row = {
            "fire_id": run.fire_id,
            "wind_kmh": np.average(spells["wind_kmh"], weights=spells["hours"]),
            "miss": abs(np.angle(blown / np.exp(1j * np.radians(run.heading)), deg=True)),
        }
        for fuel in Fuel:
            scenario = Scenario(run.shape, wind, fuel)
            drawn = to_plane(scenario.outline(run.hours))
            row |= {
                f"{fuel}_reach": scenario.run_km(run.hours) / run.km,
                f"{fuel}_held": drawn.covers(run.edge),
                f"{fuel}_ring_held": area_km2(widen(to_plane(run.shape), run.km)) <= area_km2(drawn),
            }
        rows.append(row)
    return pd.DataFrame(rows)


def _summary(table: pd.DataFrame) -> dict[str, float]:
    figures = {
        "runs": len(table),
        "fires": table["fire_id"].nunique(),
        "strong": (table["wind_kmh"] >= RULES_HOLD_FROM_KMH).sum(),
        **table.filter(regex="wind_kmh|miss|_reach").median(),
        **table.filter(like="_held").mean(),
    }
    fires = [misses.to_numpy() for _, misses in table.groupby("fire_id")["miss"]]
    draws = np.random.default_rng(0).integers(len(fires), size=(1_000, len(fires)))
    low, high = np.quantile(
        [np.median(np.concatenate([fires[n] for n in draw])) for draw in draws], [0.025, 0.975]
    )
    return figures | {"miss_low": low, "miss_high": high}


def _eaton(perimeters: pd.DataFrame) -> dict[str, float]:
    """How far downwind of its origin the first aircraft perimeter lay, under a northeast wind."""
    first = perimeters[perimeters["fire_id"] == "FIRIS:20250108-EATON"].iloc[0]
    origin = to_plane(EATON_ORIGIN)
    offsets = (shapely.get_coordinates(to_plane(first["geometry"])) - origin.coords[0]) * scale_at(origin)
    downwind_km = -offsets.sum(axis=1) / np.sqrt(2)
    return {
        "wind.eaton.hours": (first["time"] - EATON_BEGAN) / _HOUR,
        "wind.eaton.downwind_km": downwind_km.max(),
        "wind.eaton.upwind_km": -downwind_km.min(),
    }


def _ghcn(weather: Path) -> pd.DataFrame:
    """The day's mean speed, from the direction of its strongest two minutes. Days are local."""
    days = pd.read_parquet(weather / "ghcn_wind_2020.parquet").dropna(
        subset=["wind_ms", "wind_2min_from_deg"]
    )
    noon = pd.to_datetime(days["date"], utc=True) + (12 - days["longitude"] / 15) * _HOUR
    return days.assign(noon=noon, from_degrees=days["wind_2min_from_deg"])


def _gsod(weather: Path) -> pd.DataFrame:
    """The UTC day's highest sustained speed, with no direction."""
    days = pd.read_parquet(
        weather / "gsod_daily.parquet", columns=["station", "date", "wind_max_ms"]
    ).dropna()
    days = days.merge(
        pd.read_parquet(weather / "gsod_stations.parquet")[["station", "latitude", "longitude"]]
    )
    noon = pd.to_datetime(days["date"], utc=True) + 12 * _HOUR
    return days.assign(noon=noon, wind_ms=days["wind_max_ms"], from_degrees=np.nan)


def _nearest(places: pd.DataFrame, run: Any) -> pd.Series | None:
    if places.empty:
        return None
    points = to_points_km(places["latitude"], places["longitude"])
    km = np.linalg.norm(points - to_points_km([run.latitude], [run.longitude]), axis=1)
    return places.iloc[km.argmin()] if km.min() <= STATION_WITHIN_KM else None


def _station_day(days: pd.DataFrame, run: Any) -> Wind | None:
    middle = run.start + run.hours / 2 * _HOUR
    day = _nearest(days[days["noon"].between(middle - 12 * _HOUR, middle + 12 * _HOUR)], run)
    if day is None:
        return None
    return typed_wind(run.start, float(day["wind_ms"]) * KMH_PER_METRE_PER_SECOND, float(day["from_degrees"]))


def _forecast(grid: pd.DataFrame, run: Any) -> Wind | None:
    """The newest forecast that was public when the run began, made hourly by straight lines."""
    known = grid[
        (grid["first_seen"] <= run.start)
        & grid["valid"].between(run.start - 7 * _HOUR, run.start + 18 * _HOUR)
    ]
    if (cell := _nearest(known, run)) is None:
        return None
    known = known[(known["latitude"] == cell["latitude"]) & (known["longitude"] == cell["longitude"])]
    hourly = known.sort_values("cycle").groupby("valid")[["u_ms", "v_ms"]].last().resample("h").interpolate()
    hours = {
        "hour": hourly.index,
        "wind_kmh": np.hypot(hourly["u_ms"], hourly["v_ms"]) * KMH_PER_METRE_PER_SECOND,
        "wind_from_degrees": np.degrees(np.arctan2(-hourly["u_ms"], -hourly["v_ms"])) % 360,
    }
    return forecast_wind(run.start, pd.DataFrame(hours))
