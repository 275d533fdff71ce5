"""Where added engines should stand, and which fires a fleet standing there would have reinforced."""

from itertools import islice, pairwise

import numpy as np
import pandas as pd
from scipy.sparse import csr_array, vstack

from ...errors import UserError
from ...evaluation.intervals import Codes
from ...evaluation.tally import Floats
from ..dispatch.assignment import erlang_losses
from ..dispatch.travel import Pace, travel_minutes

MOST_PAIRS = 40_000_000  # of a fire and a station within reach of it
_PAIRS_AT_ONCE = 2_000_000


def drives(fires: pd.DataFrame, stations: pd.DataFrame, limit_minutes: float, pace: Pace) -> csr_array:
    """Minutes to each fire (rows) from each station (columns) that is within reach of it."""
    places, step = stations[["latitude", "longitude"]], max(_PAIRS_AT_ONCE // max(len(stations), 1), 1)
    parts, pairs = [csr_array((0, len(stations)))], 0
    for start in range(0, len(fires), step):
        minutes = travel_minutes(places, fires.iloc[start : start + step], pace).T
        parts.append(csr_array(np.where(minutes <= limit_minutes, minutes, 0)))
        if (pairs := pairs + parts[-1].nnz) > MOST_PAIRS:
            raise UserError(
                f"Over {MOST_PAIRS:,} pairs of a fire and a station are within reach of each other. "
                "Choose a smaller boundary, a shorter drive or fewer candidate stations."
            )
    return vstack(parts, format="csr")


def rival_loads(minutes: csr_array, hours: Floats, is_sent: np.ndarray, busy_hours: float) -> Floats:
    """For each fire, at ascending `hours`, how many others were holding an engine in its neighborhood.

    That is those sent to in the `busy_hours` before it, within reach of the station nearest to it.
    """
    loads, by_station = np.zeros(len(hours)), minutes.tocsc()
    least = np.full(len(hours), np.inf)
    np.minimum.at(least, by_station.indices, by_station.data)
    for start, end in pairwise(by_station.indptr):
        reached = by_station.indices[start:end]
        own, rivals = reached[by_station.data[start:end] == least[reached]], reached[is_sent[reached]]
        back = np.searchsorted(hours[rivals], hours[own] - busy_hours, side="right")
        loads[own] = np.searchsorted(rivals, own) - back
    return loads


def all_out(loads: Floats, most_engines: int) -> Floats:
    """The chance that all of 0, 1, ... engines are out, with a row for each load."""
    return np.column_stack([*islice(erlang_losses(loads), most_engines + 1)])


def pick_stations(
    minutes: csr_array, worth: Floats, loads: Floats, standing: Codes, added: int
) -> tuple[Codes, Floats]:
    """The station of each added engine in turn, and what every station would add at each turn (rows).

    An engine adds the `worth` of each fire in its reach, times the rise in the chance that one in reach is
    free. This is expected covering (Daskin 1983), with each fire's own load in place of one busy share.
    Engines already stand at the stations in `standing`, and a station can take several.
    """
    reach = csr_array((np.ones(minutes.nnz), minutes.indices, minutes.indptr), minutes.shape).T.tocsr()
    levels, level = np.unique(loads, return_inverse=True)
    in_reach = (np.bincount(standing, minlength=reach.shape[0]) @ reach).astype(np.intp)
    eased = -np.diff(all_out(levels, int(in_reach.max(initial=0)) + added + 1))
    picks, adds = np.zeros(added, np.intp), np.zeros((added, reach.shape[0]))
    for turn in range(added):
        adds[turn] = reach @ (worth * eased[level, in_reach])
        picks[turn] = station = adds[turn].argmax()
        in_reach[reach.indices[reach.indptr[station] : reach.indptr[station + 1]]] += 1
    return picks, adds


def first_in_reach(minutes: csr_array, standing: Codes, picks: Codes) -> Codes:
    """How many of the `picks` it takes to have each fire within reach; one more than all where none does."""
    turn = np.full(minutes.shape[1], len(picks) + 1)
    turn[picks[::-1]] = np.arange(len(picks), 0, -1)
    turn[standing] = 0
    first, pairs = np.full(minutes.shape[0], len(picks) + 1), minutes.tocoo()
    np.minimum.at(first, pairs.row, turn[pairs.col])
    return first


def play_fleets(
    minutes: csr_array, hours: Floats, standing: Codes, picks: Codes, busy_hours: float
) -> np.ndarray:
    """Whether each fire (rows) gets an engine, with none, one, ... all of the `picks` added (columns).

    Fires ask at ascending `hours`. Each takes the nearest free engine within reach, then or never.
    """
    pairs = minutes[:, np.r_[standing, picks]].tocoo()
    order = np.lexsort((pairs.col, pairs.data, pairs.row))
    nearest_first, starts = pairs.col[order], np.searchsorted(pairs.row[order], np.arange(len(hours) + 1))
    fleets = np.arange(len(picks) + 1)
    joins_at = np.r_[np.zeros(len(standing)), fleets[1:]]
    back_at = np.where(joins_at[:, None] <= fleets, -np.inf, np.inf)
    is_served = np.zeros((len(hours), len(fleets)), bool)
    for fire, (hour, (start, end)) in enumerate(zip(hours.tolist(), pairwise(starts.tolist()), strict=True)):
        if start < end:
            engines = nearest_first[start:end]
            is_free = back_at[engines] <= hour + 1e-5  # hours are rounded floats
            first = is_free.argmax(axis=0)
            is_served[fire] = served = is_free[first, fleets]
            back_at[engines[first[served]], fleets[served]] = hour + busy_hours
    return is_served
