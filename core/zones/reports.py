"""Which reported fires the threat follows, so that a fire with no perimeter is never taken for no fire."""

import pandas as pd

from ..places.sphere import is_placed
from ..sources.predictions import LARGE_ACRES
from ..words import listed

RECENT = pd.Timedelta(hours=72)

_FAST_CLOCK = pd.Timedelta(minutes=15)  # a dispatch center's, which the board forgives too


def is_followed(reports: pd.DataFrame, as_of: pd.Timestamp, is_latest: bool = True) -> pd.Series:
    """Open wildfires that were found or grown in the last 72 hours, and large ones of any age.

    A large fire whose time is missing or, at the list's own moment (`is_latest`), still ahead is held too.
    """
    is_recent = reports.filter(["discovered_at", "grown_at"]).ge(as_of - RECENT).any(axis=1)
    is_ahead = reports["discovered_at"] > (as_of + _FAST_CLOCK if is_latest else as_of)
    is_timely = (is_recent & ~is_ahead) | ((reports["acres"] >= LARGE_ACRES) & (~is_ahead | is_latest))
    return is_timely & _is_open(reports)


def unplaced_notices(reports: pd.DataFrame) -> tuple[str, ...]:
    """Names the large fires that no map can show."""
    is_lost = _is_open(reports) & ~is_placed(reports["latitude"], reports["longitude"])
    lost = reports[is_lost & (reports["acres"] >= LARGE_ACRES)].sort_values("acres", ascending=False)
    names = lost["name"].fillna(lost["fire_id"]).tolist()
    if not names:
        return ()
    named = listed(names, 10)
    return (f"Large, but reported with no usable position: {named}. Correct the position on the board.",)


def closed_words(reports: pd.DataFrame) -> pd.Series:
    """As the `closed` of a perimeter: missing for an open wildfire."""
    kind = reports["incident_type"].fillna("wildfire")
    closed = pd.Series("not a wildfire", reports.index, "str").where(kind != "wildfire")
    closed = closed.mask(kind == "prescribed", "prescribed").mask(
        kind == "complex", "a complex of other fires"
    )
    return closed.mask(closed.isna() & (reports["percent_contained"] >= 100), "contained")


def _is_open(reports: pd.DataFrame) -> pd.Series:
    return closed_words(reports).isna()
