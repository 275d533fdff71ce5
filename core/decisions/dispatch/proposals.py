"""The board's advice with named units: the engine proposed for each fire, and every other that could go.

Only an available engine is ever proposed. A dozer, an aircraft or a returning engine is for a desk to pick.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, islice
from math import isnan

import numpy as np
import pandas as pd

from ...sources.roster import AVAILABLE, ENGINE, FLYING
from .advice import REINFORCE, advise, reinforced
from .arrivals import Arrivals, Basis
from .matching import NO_ENGINE, match, match_in_order
from .travel import REACH_MINUTES

_NOTICED_MINUTES = 1.0


@dataclass(frozen=True)
class Option:
    unit: str
    kind: str
    station: str
    minutes: float | None  # None where the unit or the fire has no position
    basis: Basis
    is_proposed: bool = False
    held_for: str | None = None  # another fire, which it is proposed for
    has_no_route: bool = False  # says the road server
    status: str = AVAILABLE


@dataclass(frozen=True, eq=False)
class Proposals:
    """`fires` has the advice, and these.

    - `unit` and `eta_minutes`, where an engine is advised.
    - `is_out_of_reach`, where one is advised and none is left in reach. Such a fire takes no slot.
    - `slot_unit` and `slot_minutes`: those, and for the other slots what the engines left over could do.
    - `is_by_road`, where those minutes are the road server's.
    """

    fires: pd.DataFrame
    units: pd.DataFrame  # that could be sent
    arrivals: Arrivals

    def options(self, fire_id: str, most: int | None = None) -> list[Option]:
        """Every unit: the proposed one, other engines in reach, then the rest, each by their minutes.

        For a fire that is advised no engine, the proposal is the closest in reach that no other fire needs.
        """
        return list(islice(self._in_order(fire_id), most))

    def _in_order(self, fire_id: str) -> Iterator[Option]:
        """Made as they are asked for, since each row of a board needs only its first few."""
        if (column := self._columns.get(fire_id)) is None:
            return
        arrivals, holders = self.arrivals, self._holders
        minutes, (units, kinds, stations, statuses) = arrivals.minutes[:, column], self._names
        order = np.lexsort((minutes, ~(self._is_engine & (minutes <= REACH_MINUTES))))
        spare = order[(self._reach[:, column] & self._is_spare)[order]]
        proposed = self._own_rows.get(fire_id, int(spare[0]) if len(spare) else NO_ENGINE)
        for row in map(int, chain(order[order == proposed], order[order != proposed])):
            yield Option(
                units[row],
                kinds[row],
                stations[row],
                None if isnan(minutes[row]) else float(minutes[row]),
                _basis(kinds[row], arrivals.is_by_road[row, column]),
                row == proposed,
                None if row == proposed else holders[row],
                bool(arrivals.has_no_route[row, column]),
                statuses[row],
            )

    def held_back(self, fire_id: str) -> Option | None:
        """The closest engine, if this fire would have had it sooner but for the one that it is `held_for`."""
        limit = REACH_MINUTES
        for option in self._in_order(fire_id):
            if option.minutes is None or option.minutes > limit:
                break
            if option.is_proposed:
                limit = option.minutes - _NOTICED_MINUTES
            elif option.held_for and not option.has_no_route:
                return option
        return None

    @cached_property
    def _columns(self) -> dict[str, int]:
        return {fire_id: column for column, fire_id in enumerate(self.fires["fire_id"].tolist())}

    @cached_property
    def _holders(self) -> list[str | None]:
        """The fire that each unit is proposed for."""
        held = dict(self.fires[["unit", "fire_id"]].dropna().to_numpy().tolist())
        return [held.get(unit) for unit in self._names[0]]

    @cached_property
    def _own_rows(self) -> dict[str | None, int]:
        return {fire_id: row for row, fire_id in enumerate(self._holders)}

    @cached_property
    def _is_spare(self) -> np.ndarray:
        return np.array([fire_id is None for fire_id in self._holders], bool)

    @cached_property
    def _is_engine(self) -> np.ndarray:
        return (self.units["kind"] == ENGINE).to_numpy(bool)

    @cached_property
    def _names(self) -> list[list[str]]:
        return [self.units[name].fillna("").tolist() for name in ("unit", "kind", "station", "status")]

    @cached_property
    def _reach(self) -> np.ndarray:
        return (self.arrivals.trusted_minutes <= REACH_MINUTES) & _is_suitable(self.units)[:, None]


def without_engines(advised: pd.DataFrame) -> pd.DataFrame:
    """With a plain count, no fire has a unit and none is out of reach."""
    unit = pd.Series(index=advised.index, dtype="str")
    return advised.assign(unit=unit, eta_minutes=np.nan, is_out_of_reach=False)


def propose(
    board: pd.DataFrame,
    units: pd.DataFrame,
    arrivals: Arrivals,
    free: int,
    taken: int,
    bar_for: Callable[[int], float],
) -> Proposals:
    """Advise an arranged board that may send `free` more engines, and has `taken` slots already."""
    is_engine = _is_suitable(units)
    names, minutes = units["unit"].to_numpy(object)[is_engine], arrivals.trusted_minutes[is_engine]
    chances, is_first = board["probability"].to_numpy(float), board["wants_engine"].to_numpy(bool)
    found, is_unmet = match_in_order(
        minutes, chances, is_first, lambda is_unmet: reinforced(board, free, bar_for, is_unmet)[0]
    )
    fires = advise(board, free, bar_for, is_unmet)
    is_advised = found != NO_ENGINE
    is_out_of_reach = (fires["advice"] == REINFORCE).to_numpy(bool) & ~is_advised

    places = board["line"].mask(is_out_of_reach).rank().to_numpy()
    has_slot = places <= free
    idle, others = np.setdiff1d(np.arange(len(names)), found), np.flatnonzero(has_slot & ~is_advised)
    rows = match(minutes[np.ix_(idle, others)], chances[others])
    found[others[rows != NO_ENGINE]] = idle[rows[rows != NO_ENGINE]]

    paired = np.flatnonzero(found != NO_ENGINE)
    unit = pd.Series(names[found[paired]], board.index[paired], "str").reindex(board.index)
    eta = pd.Series(minutes[found[paired], paired], board.index[paired]).reindex(board.index)
    is_by_road = np.zeros(len(board), bool)
    is_by_road[paired] = arrivals.is_by_road[is_engine][found[paired], paired]
    held = board["slot"].where(board["slot"] <= taken)
    fires = fires.assign(
        slot=held.mask(has_slot & held.isna(), taken + places),
        unit=unit.where(is_advised),
        eta_minutes=eta.where(is_advised),
        is_out_of_reach=is_out_of_reach,
        slot_unit=unit,
        slot_minutes=eta,
        is_by_road=is_by_road,
    )
    return Proposals(fires, units, arrivals)


def _is_suitable(units: pd.DataFrame) -> np.ndarray:
    return ((units["kind"] == ENGINE) & (units["status"] == AVAILABLE)).to_numpy(bool)


def _basis(kind: str, is_by_road: bool) -> Basis:
    return Basis.FLIGHT if kind in FLYING else Basis.ROAD if is_by_road else Basis.ESTIMATE
