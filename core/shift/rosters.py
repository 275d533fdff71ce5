"""The log's one roster: which units an area has, and what saving an area's list makes of the whole.

A listed unit is a record of the roster's columns but `status`, with the `state` and `county` of its station,
the `areas` whose desks listed it, and `listed_at`.
"""

from collections.abc import Collection
from operator import itemgetter
from typing import Any

import pandas as pd

from ..decisions.dispatch.areas import parse_area
from ..errors import UserError
from ..places.counties import locate
from ..places.sphere import distance_km
from ..sources.roster import MAX_UNITS, unit_key
from .entries import Entry

Listed = dict[str, Any]

SAME_STATION_KM = 1
_TYPED = itemgetter("unit", "kind", "station", "latitude", "longitude")


def listed_units(roster: Entry | None) -> dict[str, Listed]:
    return {unit_key(unit["unit"]): unit for unit in roster.change["units"]} if roster else {}


def units_of(listed: dict[str, Listed], area_key: str) -> dict[str, Listed]:
    """An area has the units stationed in it, and any others that its own desks listed."""
    if not listed:
        return {}
    area, units = parse_area(area_key), listed.values()
    if area.circle:
        north, east = ([unit[name] for unit in units] for name in ("latitude", "longitude"))
        inside = (distance_km(north, east, *area.circle[:2]) <= area.circle[2]).tolist()
    elif area.coordination:
        states = area.states
        inside = [unit["state"] in states for unit in units]
    else:
        county = (area.county or "").lower()
        inside = [
            area.state in (None, unit["state"]) and county in ("", (unit["county"] or "").lower())
            for unit in units
        ]
    return {
        key: unit
        for (key, unit), is_inside in zip(listed.items(), inside, strict=True)
        if is_inside or area_key in unit["areas"]
    }


def as_listed(roster: pd.DataFrame) -> dict[str, Listed]:
    units = roster.drop(columns="status")
    units = units.join(
        locate(units["latitude"], units["longitude"])[["state", "county"]].set_axis(units.index)
    )
    records = units.astype(object).where(units.notna(), None).to_dict("records")
    return {unit_key(unit["unit"]): {str(name): value for name, value in unit.items()} for unit in records}


def with_others_edits(
    given: dict[str, Listed], edited: dict[str, Listed], standing: dict[str, Listed]
) -> tuple[dict[str, Listed], list[str]]:
    """`given` was made from `edited`, which is now `standing`: both edits, and the units where they clash."""
    merged, clashes = {}, []
    for key, known in (given | standing | edited).items():
        mine, base, theirs = (key in units and _TYPED(units[key]) for units in (given, edited, standing))
        if mine not in (base, theirs) and theirs != base:
            clashes.append(known["unit"])
        elif unit := (standing if mine == base else given).get(key):
            merged[key] = unit
    return merged, clashes


def with_area_replaced(
    listed: dict[str, Listed], area: str, given: dict[str, Listed], out: Collection[str], now: str
) -> dict[str, Listed]:
    """The roster with `given` for this area's units. Other areas' stay, as do those `out` on a fire."""
    ours, saved = units_of(listed, area), {}
    for key, unit in given.items():
        before = listed.get(key, {"areas": [area], "listed_at": now})
        if key in listed and key not in ours and _gap_km(before, unit) > SAME_STATION_KM:
            where = ", ".join(filter(None, (before["station"], before["state"]))) or "another station"
            raise UserError(
                f"Not saved: another area already has a unit named {before['unit']}, at {where}. "
                "Put your agency's letters before the name."
            )
        saved[key] = unit | {"areas": before["areas"], "listed_at": before["listed_at"]}
    for key in saved.keys() - units_of(saved, area).keys():
        saved[key]["areas"] = [*saved[key]["areas"], area]
    for key, unit in listed.items():
        if key in out or key not in ours:
            saved.setdefault(key, unit)
        elif key not in saved and (others := [other for other in unit["areas"] if other != area]):
            borrowed = {key: unit | {"areas": others}}
            saved |= {} if units_of(borrowed, area) else borrowed  # it goes back to the area that listed it
    if len(saved) > MAX_UNITS:
        raise UserError(f"Not saved: all areas together may have {MAX_UNITS:,} units.")
    return saved


def _gap_km(one: Listed, other: Listed) -> float:
    return float(distance_km(one["latitude"], one["longitude"], other["latitude"], other["longitude"]))
