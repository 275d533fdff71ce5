"""Fires at moments of a season, made-up targets round them, and whether each was reached by each horizon.

- A fire that ended small, or never got a size, is a circle of its final size at the reported point.
- A larger one is its own detections so far. After the last pass that saw it, it stays put only if its size on
  record hardly grew.
- A large fire with no footprint, or with one far too small or too large for its size, is unknown.
"""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
import pandas as pd
import shapely
from scipy.spatial import KDTree

from ...heat.record import Heat, in_hours
from ...identity.pixels import radius_km
from ...places.clock import week_of
from ...sources.predictions import LARGE_ACRES
from ...units import ACRES_PER_SQUARE_KM
from ..geometry import Floats, area_km2, ground_scale, to_plane
from ..hot_ground import hot_ground
from ..model import HORIZONS
from ..terms import burning_hours
from ..unmapped_pairs import CHANCE, describe_unmapped
from .footprints import own_detections, pass_number, whole_fires

Chances = Callable[[pd.DataFrame], pd.Series]

AGES = (3, 6, 12, 24, 48, 96, 192)  # hours after discovery, at which a fire is asked about again
FIRST_SIGHT = 0
PASSES = (1, 2, 4, 6)  # after the moment of asking: the horizons of fitting, at which nothing is interpolated
TRUTH = ("hours", "outcome", "raw")
TARGETS = 16
TEST_RADIUS_KM = 5.0
TEST_RANGE_KM = (5.3, 30.0)
TRAINED_RADII_KM = (0, 1, 2, 5, 5, 10, 25)
TRAINED_ADVANCE_KM = (0.1, 45.0)
PIXEL_RADIUS_KM = 0.19
LEAST_SHARE_SEEN = 1 / 3  # of the size on record, inside the footprint's hull
MOST_SHARE_SEEN = 5  # of its final size, and some more for the pixels' scatter: the rest is another fire's
SCATTER_KM2 = 3.0
LONGEST_STEP_HOURS = 48.0
SIZE_LAG_HOURS = 12.0  # of the size on record behind the fire
STOPPED_WITHIN = 1.2  # of its size when last seen

_SOON_HOURS = 6
_LOWER_48 = {"latitude": (24, 50), "longitude": (-125, -66)}


def moments_of(history: pd.DataFrame, start: pd.Timestamp, end: pd.Timestamp) -> pd.DataFrame:
    """Each open wildfire found in that span as the feed showed it, at first sight and at each of `AGES`.

    `is_benchmark` marks fires first seen within six hours, and still under 100 acres then.
    """
    history = history.sort_values("as_of", kind="stable")
    first = history.drop_duplicates("fire_id")
    is_wanted = first["discovered_at"].between(start, end) & ~first["is_false_alarm"]
    for name, limits in _LOWER_48.items():
        is_wanted &= first[name].between(*limits)
    first = first[is_wanted]
    lag = in_hours(first["as_of"]) - in_hours(first["discovered_at"])
    benchmark = first["fire_id"][(lag >= 0) & (lag <= _SOON_HOURS) & ~(first["acres"] >= LARGE_ACRES)]
    asked = first[["fire_id", "discovered_at"]].merge(pd.DataFrame({"moment": AGES}), how="cross")
    asked["asked_at"] = asked.pop("discovered_at") + pd.to_timedelta(asked["moment"], "h")
    asked = asked.astype({"asked_at": history["as_of"].dtype}).sort_values("asked_at", kind="stable")
    later = pd.merge_asof(asked, history, left_on="asked_at", right_on="as_of", by="fire_id")
    listed_until = later["fire_id"].map(history.groupby("fire_id")["seen_to"].max())
    later = later[later["as_of"].notna() & (later["asked_at"] <= listed_until + pd.Timedelta(hours=1))]
    later = later.assign(as_of=later["asked_at"]).drop(columns="asked_at")
    moments = pd.concat([first.assign(moment=FIRST_SIGHT), later]).astype(first.dtypes.to_dict())
    is_open = moments["percent_contained"].ne(100) & moments["incident_type"].fillna("wildfire").eq(
        "wildfire"
    )
    moments = moments[is_open & (moments["as_of"] <= end)].dropna(subset=list(_LOWER_48))
    return moments.assign(
        is_benchmark=moments["fire_id"].isin(benchmark),
        week=week_of(moments["fire_id"].map(first.set_index("fire_id")["discovered_at"])),
    ).sort_values(["fire_id", "moment"], ignore_index=True)


def build_cases(
    history: pd.DataFrame, heat: Heat, viirs: pd.DataFrame, chances: Chances, seed: int
) -> pd.DataFrame:
    """`describe_unmapped` for each moment and target, with `radius_km` and `TRUTH` at four horizons.

    By `hours_0`, `outcome_0` is 1, 0, or missing where the records cannot say, and `raw_0` takes the
    detections at face value. `is_test` rows have the targets of the published test; the rest are for fitting.
    """
    fires = whole_fires(history)
    end = min(viirs["time"].max(), heat.scans["time"].max()) - pd.Timedelta(hours=HORIZONS[-1])
    moments = moments_of(history, max(viirs["time"].min(), heat.scans["time"].min()), end)
    moments = moments[moments["fire_id"].isin(fires.index)].reset_index(drop=True)
    moments[CHANCE] = chances(moments)
    ground = hot_ground(moments, replace(heat, reports=history.drop_duplicates("fire_id")))

    cases = _targets(moments, np.random.default_rng(seed))
    row = cases["row"].to_numpy()
    points = shapely.points(cases[["east", "north"]].to_numpy())
    about = ["fire_id", "moment", "week", "is_benchmark", "discovered_at", "as_of", "final_acres"]
    passes = pass_number(in_hours(moments["as_of"]), moments["longitude"].to_numpy())[row, None]
    hours = np.where(cases[["is_test"]], HORIZONS, 12 * (np.floor(passes) + PASSES - passes))
    cases = cases.join(describe_unmapped(moments, ground, row, points))
    cases = cases.join(moments[about].iloc[row].reset_index(drop=True))

    # A fire that ended small stayed round its report, at the size on record.
    needed_km = (cases["gap_km"] - cases["radius_km"]).to_numpy()
    truth = np.repeat(1.0 * (needed_km <= radius_km(cases["final_acres"]))[:, None], len(HORIZONS), axis=1)
    raw = np.zeros_like(truth)
    truth[cases["final_acres"] >= LARGE_ACRES] = np.nan
    rows_of, states_of = cases.groupby("fire_id").indices, history.groupby("fire_id").indices
    for fire_id, detections in own_detections(fires, viirs).groupby("fire_id"):
        if (rows := rows_of.get(fire_id)) is not None:
            states = history.iloc[states_of[fire_id]]
            truth[rows], raw[rows] = _reached(cases.iloc[rows], hours[rows], detections, states)
    for name, values in zip(TRUTH, (hours, truth, raw), strict=True):
        cases[[f"{name}_{number}" for number in range(len(HORIZONS))]] = values
    return cases.drop(columns=["east", "north"])


def _targets(moments: pd.DataFrame, random: np.random.Generator) -> pd.DataFrame:
    """Points on the plane in all directions, at distances spread evenly on a log scale."""
    is_tested = moments["moment"].isin([FIRST_SIGHT, 6, 24, 96])
    rows = np.r_[np.arange(len(moments)), np.flatnonzero(is_tested)]
    is_test = (np.arange(len(rows)) >= len(moments)).repeat(TARGETS)
    row = rows.repeat(TARGETS)
    step = (np.tile(np.arange(TARGETS), len(rows)) + random.random(len(row))) / TARGETS
    radius = np.where(is_test, TEST_RADIUS_KM, random.choice(TRAINED_RADII_KM, len(row)))
    tested, trained = (low * (high / low) ** step for low, high in (TEST_RANGE_KM, TRAINED_ADVANCE_KM))
    origins = shapely.get_coordinates(to_plane(shapely.points(moments["longitude"], moments["latitude"])))[
        row
    ]
    reach = np.where(is_test, tested, radius + trained) / ground_scale(origins[:, 1])
    turn = random.uniform(0, 2 * np.pi, len(row))
    east, north = origins[:, 0] + reach * np.sin(turn), origins[:, 1] + reach * np.cos(turn)
    return pd.DataFrame({"row": row, "is_test": is_test, "radius_km": radius, "east": east, "north": north})


def _reached(
    cases: pd.DataFrame, hours: Floats, detections: pd.DataFrame, states: pd.DataFrame
) -> tuple[Floats, Floats]:
    """One large fire's truth and raw truth, by each of its cases' `hours`.

    Its edge starts at the report and moves evenly, in burning hours, from one pass that saw it to the next.
    """
    passes, seen_in = np.unique(detections["pass_hours"], return_inverse=True)
    plane = shapely.get_coordinates(to_plane(shapely.points(detections["longitude"], detections["latitude"])))
    targets = cases[["east", "north"]].to_numpy()
    scale = ground_scale((targets[:, 1] + plane[:, 1].mean()) / 2)
    apart = [KDTree(plane[seen_in == number]).query(targets)[0] * scale for number in range(len(passes))]
    gaps = np.minimum.accumulate(np.c_[cases["gap_km"], np.transpose(apart) - PIXEL_RADIUS_KM], axis=1)
    times = np.r_[min(in_hours(cases["discovered_at"]).min(), passes[0] - 0.5), passes]

    due = in_hours(cases["as_of"])[:, None] + hours
    last = (np.searchsorted(times, due, side="right") - 1).clip(min=0)
    following = np.minimum(last + 1, len(passes))
    burnt = burning_hours(np.array(detections["longitude"].mean() / 15), np.r_[times, due.ravel()])
    at_pass, at_due = burnt[: len(times)], burnt[len(times) :].reshape(due.shape)
    share = ((at_due - at_pass[last]) / np.maximum(at_pass[following] - at_pass[last], 1e-9)).clip(0, 1)
    before, after = (np.take_along_axis(gaps, column, axis=1) for column in (last, following))
    radius = cases["radius_km"].to_numpy()[:, None]

    def acres_by(time: Floats) -> Floats:
        """The size on record a little later, never above the final size."""
        state = (np.searchsorted(in_hours(states["as_of"]), time + SIZE_LAG_HOURS, "right") - 1).clip(min=0)
        return np.minimum(states["acres"].fillna(0).to_numpy()[state], states["final_acres"].iloc[0])

    origin = to_plane(shapely.Point(states[["longitude", "latitude"]].to_numpy()[-1])).coords
    hulls = (
        shapely.MultiPoint(np.vstack([origin, plane[seen_in < count]])).convex_hull
        for count in range(len(times))
    )
    seen_km2 = np.array([area_km2(hull.buffer(PIXEL_RADIUS_KM / scale.mean())) for hull in hulls])
    is_whole = seen_km2[following] * ACRES_PER_SQUARE_KM >= LEAST_SHARE_SEEN * acres_by(due)
    most_km2 = MOST_SHARE_SEEN * states["final_acres"].iloc[0] / ACRES_PER_SQUARE_KM + SCATTER_KM2
    is_whole &= seen_km2[following] <= most_km2
    is_between = (following > last) & (times[following] - times[last] <= LONGEST_STEP_HOURS)
    has_stopped = (last > 0) & (acres_by(due) <= STOPPED_WITHIN * acres_by(times[last] + SIZE_LAG_HOURS))
    gap = np.where(is_between, before + share * (after - before), before)
    return np.where(is_whole & (is_between | has_stopped), gap <= radius, np.nan), before <= radius
