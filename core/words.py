"""Chances, sizes, distances and directions in a dispatcher's words, for pages and alerts alike."""

from collections.abc import Iterable

import pandas as pd

from .sources.columns.vocabulary import COMPASS_DEGREES
from .units import HECTARES_PER_ACRE, KM_PER_MILE


def percent(probability: float) -> str:
    """`12%`, `3.4%`. A chance is never shown as none or as certain."""
    if probability < 0.001:
        return "<0.1%"
    if probability > 0.99:
        return ">99%"
    return f"{probability:.1%}" if probability < 0.0995 else f"{probability:.0%}"


def size(acres: float, metric: bool = False) -> str:
    """`0.25 ac`, `1,200 ac`, `4 ha`, or `no size`."""
    if pd.isna(acres):
        return "no size"
    amount, unit = (acres * HECTARES_PER_ACRE, "ha") if metric else (acres, "ac")
    amount = 99.9 if 99.9 < amount < 100 else amount  # "100 ac" would read as already large
    return (
        f"{amount:,.0f} {unit}"
        if amount >= 100
        else f"{amount:.{2 if amount < (10 if metric else 1) else 3}g} {unit}"
    )


def distance(km: float, metric: bool = False, tenths_below: float = 2) -> str:
    """`0.4 mi`, `3 mi`, `19 km`: as it is said on the radio."""
    amount, unit = (km, "km") if metric else (km / KM_PER_MILE, "mi")
    return f"{round(amount, 1 if amount < tenths_below else 0):,g} {unit}"


def gap(km: float, metric: bool = False) -> str:
    """`3.3 mi`: from a fire's edge to a zone, where whole miles could put it inside the radius."""
    return distance(km, metric, tenths_below=10)


def compass(degrees: float, points: int = 8) -> str:
    """The nearest of 8 or 16 points, or nothing for an unknown direction."""
    names = list(COMPASS_DEGREES)[:: len(COMPASS_DEGREES) // points]
    return "" if pd.isna(degrees) else names[round(degrees / 360 * points) % points]


def count(number: int, noun: str) -> str:
    """`1 engine`, `1,200 engines`."""
    return f"{number:,} {noun if number == 1 else noun + 's'}"


def listed(names: Iterable[str], most: int | None = 3, more: int = 0) -> str:
    """`Elk, Oak and Ash`, or `Chico, CA; Paradise, CA and 27 more`. `more` counts any that are not given."""
    given = list(names)
    shown = given[:most]
    more += len(given) - len(shown)
    *some, last = shown + [f"{more:,} more"] * (more > 0) or [""]
    between = "; " if any(", " in name for name in shown) else ", "
    return f"{between.join(some)} and {last}" if some else last


def fire_title(name: str) -> str:
    """`Elk fire`, but `Elk Fire 2` as it is."""
    return name if "fire" in name.casefold().split() else f"{name} fire"
