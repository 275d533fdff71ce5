"""Fresh, lasting heat that no known fire explains.

The western limit was chosen on June 2026, when a report followed six in ten of the spots that met it. Later
weeks did worse, as docs/methods-escalation.md says. No limit did that in the East, so only the strongest are
kept there.
"""

from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.spatial import KDTree

from ..identity.pixels import REACH_KM, TOUCH_KM, claim_pixels, radius_km
from ..identity.reports import components
from ..places.counties import locate
from ..places.sphere import is_placed, to_points_km
from ..sources.schema import TIME
from .looks import CURRENT_HOURS
from .measures import power_by_scan
from .record import Heat

MERIDIAN = -100
_ONE_SPOT_KM = 5
_CELL_KM = 2
_FRESH_HOURS = 18  # under a day, so that glint which comes back each noon is never fresh twice

SPOT_COLUMNS = {
    "spot_id": "str",  # the same while it burns
    "latitude": "float64",
    "longitude": "float64",
    "first_at": TIME,
    "heat_at": TIME,
    "heat_mw": "float64",
    "heat_peak_mw": "float64",
    "scans": "int64",
    "state": "str",
    "county": "str",
}


class SpotLimit(NamedTuple):
    """What heat must reach to be listed."""

    scans: int
    peak_mw: float


WESTERN_LIMIT = SpotLimit(4, 100)
_EASTERN_LIMIT = SpotLimit(4, 500)  # east of the meridian, few spots are ever reported as wildfires


def unreported_heat(
    heat: Heat, as_of: pd.Timestamp, known: pd.DataFrame, western: SpotLimit = WESTERN_LIMIT
) -> pd.DataFrame:
    """One row for each such spot in the US, hottest first. `known` is every listed fire, in any area."""
    pixels, spots = _lasting(_spots(heat, as_of.timestamp() / 3600, CURRENT_HOURS), western)
    is_explained = pixels["spot"].isin(pixels["spot"].loc[_explained(pixels, heat, as_of, known)])
    return _described(pixels[~is_explained], spots)


def recent_spots(heat: Heat, as_of: pd.Timestamp, western: SpotLimit) -> pd.DataFrame:
    """Each spot that may have been listed in the last hours, though it has since cooled or been reported."""
    return _described(*_lasting(_spots(heat, as_of.timestamp() / 3600, _FRESH_HOURS), western))


def _lasting(pixels: pd.DataFrame, western: SpotLimit) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The pixels of the spots that are lasting and hot enough, and those spots."""
    scans = power_by_scan(pixels, "spot").groupby("spot")
    spots = scans.agg(
        first_at=("time", "first"),
        heat_at=("time", "last"),
        heat_mw=("mw", "last"),
        heat_peak_mw=("mw", "max"),
        scans=("mw", "size"),
    )
    is_western = pixels.groupby("spot")["longitude"].mean() < MERIDIAN
    least_scans, least_mw = np.where(is_western.to_numpy()[:, None], western, _EASTERN_LIMIT).T
    spots = spots[(spots["scans"] >= least_scans) & (spots["heat_peak_mw"] >= least_mw)]
    return pixels[pixels["spot"].isin(spots.index)], spots


def _described(pixels: pd.DataFrame, spots: pd.DataFrame) -> pd.DataFrame:
    first = pixels.sort_values(["time", "mw"], ascending=[True, False]).groupby("spot").first()
    sums = pixels[["latitude", "longitude"]].mul(pixels["mw"], axis=0).groupby(pixels["spot"]).sum()
    places = sums.div(pixels["mw"].groupby(pixels["spot"]).sum(), axis=0).round(4)
    ids = [
        f"heat-{one.time:%Y%m%dT%H%M}Z{one.latitude:+.2f}{one.longitude:+.2f}" for one in first.itertuples()
    ]
    spots = places.join(spots.round({"heat_mw": 1, "heat_peak_mw": 1})).assign(spot_id=ids)
    spots = spots.reset_index(drop=True).join(locate(spots["latitude"], spots["longitude"]))
    spots = spots[spots["state"].notna()].sort_values("heat_mw", ascending=False, ignore_index=True)
    return spots[list(SPOT_COLUMNS)].astype(SPOT_COLUMNS)


def _spots(heat: Heat, now: float, hot_within_hours: float) -> pd.DataFrame:
    """The pixels of each `spot` of connected heat that is fresh, and was lately hot."""
    rows = np.flatnonzero(heat.is_known(now) & ~heat.placed["is_recurring"].to_numpy())
    steps = np.rint(heat.points_km[rows] / _CELL_KM).astype(np.int64)
    _, first, cell = np.unique(steps @ (1 << 40, 1 << 20, 1), return_index=True, return_inverse=True)
    one, other = KDTree(heat.points_km[rows[first]]).query_pairs(_ONE_SPOT_KM, output_type="ndarray").T
    spot, ago = components(len(first), one, other)[cell], now - heat.hours[rows]
    is_listed = ~np.isin(spot, spot[ago > _FRESH_HOURS]) & np.isin(spot, spot[ago <= hot_within_hours])
    return heat.placed.iloc[rows[is_listed]].assign(spot=spot[is_listed])


def _explained(pixels: pd.DataFrame, heat: Heat, as_of: pd.Timestamp, known: pd.DataFrame) -> pd.Index:
    """The pixels that a fire claims, or that lie at a new report which came hours after its heat."""
    known = known[is_placed(known["latitude"], known["longitude"]) & known["discovered_at"].notna()]
    apart, _ = KDTree(heat.points_km[pixels.index]).query(to_points_km(known["latitude"], known["longitude"]))
    near = known[apart <= REACH_KM + 2 * radius_km(known["acres"])].assign(as_of=as_of)
    claims = claim_pixels(near, heat)
    is_recent = (near["discovered_at"] > as_of - pd.Timedelta(hours=_FRESH_HOURS)).to_numpy()
    is_explained = claims["is_own"] | (is_recent[claims["fire"]] & (claims["km"] <= TOUCH_KM))
    return pixels.index.intersection(claims["pixel"][is_explained])
