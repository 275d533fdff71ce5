"""Which hot pixels are a fire's own.

The answer rests on the fire's own row and on what the satellites and the national feed showed by then, so
it never changes with the other rows of a file.

Two new reports close together share their heat, since they may be one fire. Yielding pixels to a neighbor or
a prescribed burn needs the national feed, so it applies live and in replays, but not in training or with a
file's heat. The limits were chosen on June 2026.
"""

from itertools import chain
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.spatial import KDTree

from ..heat.record import MEMORY_HOURS, Heat, in_hours, spanned
from ..places.sphere import is_placed, to_points_km
from ..sources.predictions import LARGE_ACRES
from ..units import ACRES_PER_SQUARE_KM
from .limits import WIDEST_FIRE_KM

Floats = NDArray[np.float64]
Rows = NDArray[np.intp]

OWN_HEAT_HOURS = 24
_NEW_HOURS = 24
_SMALL_FIRE_BURNS_HOURS = 48  # ground that has been hot for longer is some larger fire's
_SAME_START_HOURS = 0.25
TOUCH_KM = 4  # some of a fire's heat lies this near its report
_TOUCH_KM_WHEN_OLD = 2.5  # by when a crew has corrected the position
REACH_KM = 8  # and the rest, this near
HOT_BEFORE_DISCOVERY_HOURS = 3
_SCATTER_KM = 1  # a pixel about as near to earlier heat as to the report goes to the earlier heat,
_FLARE = 3  # unless that was at the report too, and this is so many times hotter
_NEIGHBOR_KM = 3  # a nearer report may be a second record of the same fire
_NEARER_KM = 1.5
_MUCH_LARGER = 10
_OF_RIVALS = ["latitude", "longitude", "acres", "discovered_at", "as_of", "incident_type"]


def radius_km(acres: pd.Series) -> Floats:
    """Of a round fire of that size; 0 with none."""
    radius = np.sqrt(acres.fillna(0).clip(lower=0).to_numpy() / ACRES_PER_SQUARE_KM / np.pi)
    return np.minimum(radius, WIDEST_FIRE_KM)


def earliest_own_heat(fires: pd.DataFrame) -> Floats:
    """As `in_hours`. Ground that was hot before then belongs to something else."""
    return in_hours(fires["discovered_at"]) - np.where(
        fires["has_time_of_day"], HOT_BEFORE_DISCOVERY_HOURS, 12
    )


def claim_pixels(fires: pd.DataFrame, heat: Heat) -> pd.DataFrame:
    """Each `fire` and each `pixel` of the last day in its reach, as row positions, with `km` and `is_own`.

    `fires` have a position, a discovery time and an `as_of`; the pixels are those of `heat.placed`.
    """
    as_of, length = in_hours(fires["as_of"]), 2 * radius_km(fires["acres"])
    is_old = as_of - in_hours(fires["discovered_at"]) > _NEW_HOURS
    is_small = ~(fires["acres"] >= LARGE_ACRES).to_numpy()
    start = np.fmax(earliest_own_heat(fires), np.where(is_small, as_of - _SMALL_FIRE_BURNS_HOURS, np.nan))
    origins = to_points_km(fires["latitude"], fires["longitude"])

    fire, pixel, km = heat.near(origins, as_of, 2 * REACH_KM + length)
    time, is_fire = heat.hours[pixel], ~heat.placed["is_recurring"].to_numpy()[pixel]
    touches = km <= (np.where(is_old, _TOUCH_KM_WHEN_OLD, TOUCH_KM) + length)[fire]
    first, is_after = np.full(len(fires), np.inf), is_fire & (time >= start[fire])
    np.minimum.at(first, fire[is_after & touches], time[is_after & touches])
    is_near = (time >= np.maximum(start, as_of - OWN_HEAT_HOURS)[fire]) & (km <= (REACH_KM + length)[fire])

    def if_any_touches(own: Rows) -> Rows:
        return own[np.bincount(fire[own[touches[own]]], minlength=len(fires))[fire[own]] > 0]

    own = if_any_touches(np.flatnonzero(is_near & is_fire))
    # A new report may be misplaced. Heat that reaches an old one from further off is a passing fire's.
    is_earlier = is_fire & (
        time < np.where(is_old, np.maximum(start, first - _SAME_START_HOURS), start)[fire]
    )
    is_earlier &= np.bincount(fire[own], minlength=len(fires)).astype(bool)[fire]
    pairs = _Pairs(fire, pixel, km, touches)
    own = own[~_is_earlier_heat(pairs.at(own), pairs.at(np.flatnonzero(is_earlier)), heat)]
    if heat.reports is not None and len(own):
        own = own[~_is_a_neighbors(pairs.at(own), fires, is_old, heat, heat.reports)]
    is_own = np.zeros(len(fire), dtype=bool)
    is_own[if_any_touches(own)] = True
    claims = {"fire": fire, "pixel": pixel, "km": km, "is_own": is_own}
    return pd.DataFrame({name: values[is_near] for name, values in claims.items()}, copy=False)


class _Pairs(NamedTuple):
    """In order of fire."""

    fire: Rows
    pixel: Rows
    km: Floats
    touches: NDArray[np.bool_]

    def at(self, rows: Rows) -> "_Pairs":
        return _Pairs(self.fire[rows], self.pixel[rows], self.km[rows], self.touches[rows])


def _is_earlier_heat(pairs: _Pairs, earlier: _Pairs, heat: Heat) -> NDArray[np.bool_]:
    """Ground that was hot before this fire was: an old fire, a neighbor, a burn, or yesterday's glint."""
    is_earlier, mw = np.zeros(len(pairs.fire), dtype=bool), heat.placed["mw"].to_numpy()
    if not len(earlier.fire):
        return is_earlier
    hottest = np.full(pairs.fire[-1] + 1, -np.inf)
    np.maximum.at(hottest, earlier.fire, mw[earlier.pixel])
    rows = np.flatnonzero(hottest[pairs.fire] > -np.inf)
    asked = pairs.at(rows)

    def sites(own: _Pairs) -> tuple[Floats, Rows, Rows]:
        """Each fire's distinct places, far from any other fire's; the first pair at each; and each pair's."""
        site = pd.factorize(own.fire * len(mw) + heat.sites[own.pixel])[0]
        first = np.flatnonzero(np.diff(np.maximum.accumulate(site), prepend=-1))
        return np.c_[heat.points_km[own.pixel[first]].round(1), 1000 * own.fire[first]], first, site

    (ground, first, _), (places, _, site) = sites(earlier), sites(asked)
    apart, nearest = KDTree(ground, balanced_tree=False).query(places)
    flares = earlier.touches[first[nearest]][site] & (mw[asked.pixel] > _FLARE * hottest[asked.fire])
    is_earlier[rows] = (apart[site] < asked.km + _SCATTER_KM) & ~flares
    return is_earlier


def _is_a_neighbors(
    pairs: _Pairs, fires: pd.DataFrame, is_old: NDArray[np.bool_], heat: Heat, reports: pd.DataFrame
) -> NDArray[np.bool_]:
    """Clearly nearer to another fire or burn on the feed, or at one that is likelier than an old record."""
    is_usable = is_placed(reports["latitude"], reports["longitude"]) & reports["discovered_at"].notna()
    reports = reports.loc[is_usable & ~(reports["percent_contained"] >= 100), _OF_RIVALS]
    places, length = to_points_km(reports["latitude"], reports["longitude"]), 2 * radius_km(reports["acres"])
    origins, hot = (
        to_points_km(fires["latitude"], fires["longitude"]),
        np.flatnonzero(np.bincount(pairs.fire)),
    )
    within = KDTree(origins[hot]).query_ball_point(places, REACH_KM + length + pairs.km.max())
    other = np.repeat(np.arange(len(reports)), [len(each) for each in within])
    fire = hot[np.fromiter(chain.from_iterable(within), np.intp)]

    found, as_of = in_hours(reports["discovered_at"])[other], in_hours(fires["as_of"])[fire]
    is_listed = in_hours(reports["as_of"].fillna(reports["discovered_at"]))[other] <= as_of
    is_burn = (reports["incident_type"] == "prescribed").to_numpy()  # one record stands for days of burning
    is_apart = np.linalg.norm(places[other] - origins[fire], axis=1) > _NEIGHBOR_KM
    takes_nearer = is_apart & ((as_of - found <= MEMORY_HOURS) | is_burn[other])
    acres = fires["acres"].fillna(0).to_numpy()[fire]
    is_larger = reports["acres"].to_numpy()[other] >= np.maximum(_MUCH_LARGER * acres, _MUCH_LARGER)
    is_likelier = is_old[fire] & (is_larger | ((as_of - found <= _NEW_HOURS) & (acres < LARGE_ACRES)))

    rivals = np.flatnonzero(is_listed & (takes_nearer | is_likelier))
    rival, pair = spanned(*np.searchsorted(pairs.fire, [fire[rivals], fire[rivals] + 1]))
    rival, pixel = rivals[rival], pairs.pixel[pair]
    km = np.linalg.norm(heat.points_km.take(pixel, 0) - places[other].take(rival, 0), axis=1)
    beyond = length[other][rival]
    could_burn = (km <= REACH_KM + beyond) & (heat.hours[pixel] >= found[rival] - HOT_BEFORE_DISCOVERY_HOURS)
    takes = takes_nearer[rival] & (km < pairs.km[pair] - _NEARER_KM)
    takes |= is_likelier[rival] & (km <= TOUCH_KM + beyond)
    return np.bincount(pair[could_burn & takes], minlength=len(pairs.fire)) > 0
