"""By when each zone must be decided on, and which comes next. These are rules, and give no chance."""

from collections.abc import Iterable
from enum import StrEnum

import numpy as np
import pandas as pd
import shapely

from ..errors import UserError
from ..sources.zones import LONGEST_CLEARANCE_MINUTES
from .scenario import Scenario
from .scenario_wind import SCENARIO_HOURS

DEFAULT_CLEARANCE_MINUTES = 120
DECIDING_COLUMNS = [
    "arrival",
    "arrival_basis",
    "clearance_minutes",
    "is_own_clearance",
    "decide_by",
    "is_due",
]

_HOUR = pd.Timedelta(hours=1)


class Basis(StrEnum):
    AT_ZONE = "at_zone"  # the fire's edge touches it already
    WIND = "wind"  # the scenario
    CLOSING = "closing"  # it is closing fast, and keeps its measured pace


def with_decide_by(
    zones: pd.DataFrame,
    scenarios: Iterable[Scenario],
    now: pd.Timestamp,
    clearance_minutes: float = DEFAULT_CLEARANCE_MINUTES,
) -> pd.DataFrame:
    """The zones with `DECIDING_COLUMNS`, under the scenarios of any number of fires, or of none.

    `arrival` is the earliest that a fire's edge touches the zone's edge, on any `Basis`, and never before
    `now`. It is missing if none gives a time within 12 hours, which is no all-clear. `decide_by` is that
    less the zone's own `clearance_minutes`, or else the one given here, and `is_due` once it has come.

    `zones` needs `geometry`. It may have a forecast's `gap_km`, `status`, `closing_fast`, `closing_inside`,
    `closing_kmh` and `perimeter_time`, from which the other two bases come.
    """
    if not 0 <= clearance_minutes <= LONGEST_CLEARANCE_MINUTES:
        raise UserError(
            f"The clearance time must be from 0 to {LONGEST_CLEARANCE_MINUTES:,} minutes, "
            f"not {clearance_minutes:g}."
        )
    known = zones.reindex(columns=["gap_km", "status", "closing_kmh", "clearance_minutes"])
    is_closing = zones.reindex(columns=["closing_fast", "closing_inside"]).eq(True).any(axis=1)
    gap_km = known["gap_km"].mask(known["status"] == "inactive").to_numpy(float)
    is_at, wind = gap_km == 0, np.full(len(zones), np.nan)
    tree = shapely.STRtree(zones["geometry"].to_numpy())
    for scenario in scenarios:
        near = np.sort(tree.query(scenario.reached))
        hours = scenario.arrival_hours(tree.geometries[near])
        is_at[near] |= (hours == 0) & np.isnan(gap_km[near])  # a shape drawn from heat is no measurement
        wind[near] = np.fmin(wind[near], hours + (scenario.wind.start - now) / _HOUR)
    pace_kmh = known["closing_kmh"].where(is_closing & (known["closing_kmh"] > 0))
    closing = gap_km / pace_kmh.to_numpy(float)
    if "perimeter_time" in zones:
        closing -= ((now - pd.to_datetime(zones["perimeter_time"], utc=True)) / _HOUR).fillna(0).to_numpy()
    closing[closing > SCENARIO_HOURS[-1]] = np.nan
    hours = np.where(is_at, 0, np.fmin(wind, closing).clip(min=0))
    basis = np.select([is_at, np.fmin(wind, closing) == wind], [Basis.AT_ZONE, Basis.WIND], Basis.CLOSING)
    clearance = known["clearance_minutes"].astype(float).fillna(clearance_minutes)
    arrival = pd.Series(now + pd.to_timedelta(np.ceil(hours * 3600), unit="s"), zones.index)
    decide_by = arrival - pd.to_timedelta(clearance, unit="min")
    return zones.assign(
        arrival=arrival,
        arrival_basis=pd.Series(basis, zones.index, "str").where(arrival.notna()),
        clearance_minutes=clearance,
        is_own_clearance=known["clearance_minutes"].notna(),
        decide_by=decide_by,
        is_due=decide_by <= now,
    )


def to_decide(zones: pd.DataFrame) -> pd.DataFrame:
    """The zones of `with_decide_by` that have no standing order, the most pressing first.

    Those that are due come in the order that the fire reaches them. Next is any within the radius for which
    no time is known, and then the rest by `decide_by`, by their chance and by distance. Of zones that tie,
    as when the fire is in both, the smaller leads: its people are the nearer.
    """
    is_ordered = zones["is_ordered"] if "is_ordered" in zones else zones["official"].eq("order")
    zones = zones[~is_ordered.to_numpy(bool)]
    keys = zones.reindex(columns=["prob_12h", "prob_24h", "prob_72h", "gap_km", "zone_id"])
    keys = keys.assign(due=zones["arrival"].where(zones["is_due"]), decide_by=zones["decide_by"])
    keys["area"] = shapely.area(zones["geometry"].to_numpy())
    keys["is_near"] = zones["arrival"].isna() & (zones.get("status") == "within")
    rising = {"due": True, "is_near": False, "decide_by": True, "prob_12h": False, "prob_24h": False}
    rising |= {"prob_72h": False, "gap_km": True, "area": True, "zone_id": True}
    order = keys.reset_index(drop=True).sort_values(list(rising), ascending=list(rising.values())).index
    return zones.iloc[order]
