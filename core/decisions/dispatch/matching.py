"""Which engine goes to which fire. `minutes` has a row for each engine and a column for each fire.

The board's order says which fires get one, so that the proposal agrees with the line. The solver says
which engine, for all of them together.
"""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from ...evaluation.tally import Floats
from .travel import REACH_MINUTES

NO_ENGINE = -1
# What going without counts as. At twice the reach, no fire loses its only engine to one half as likely.
UNMET_MINUTES = 2 * REACH_MINUTES
_LEAST_CHANCE = 1e-4  # so that even a fire with no chance gets its closest engine
_TIE = 1e-7

Rows = NDArray[np.intp]
Mask = NDArray[np.bool_]


def match(minutes: Floats, chances: Floats) -> Rows:
    """For each fire its engine's row, or NO_ENGINE: the pairs with the least sum of chance times minutes.

    No engine goes beyond its reach, or where the minutes are unknown. Of two engines that are equally
    close, as at one station, the earlier goes to the earlier fire, so that a redraw never trades them.
    """
    from scipy.optimize import linear_sum_assignment

    engines, fires = minutes.shape
    is_in_reach = minutes <= REACH_MINUTES
    saved = (UNMET_MINUTES - minutes) * np.fmax(chances, _LEAST_CHANCE)
    saved += _TIE * np.outer(np.linspace(1, 0.5, engines), np.linspace(1, 0.5, fires))
    rows, columns = linear_sum_assignment(np.where(is_in_reach, saved, 0), maximize=True)
    found = np.full(fires, NO_ENGINE)
    found[columns] = np.where(is_in_reach[rows, columns], rows, NO_ENGINE)
    return found


def match_in_order(
    minutes: Floats, chances: Floats, is_first: Mask, choose: Callable[[Mask], Mask]
) -> tuple[Rows, Mask]:
    """Each fire's engine, and which fires have no engine left in reach.

    `choose` is told which fires those are, and says which others are to get one. So an engine that cannot
    reach a fire goes on down the list. Fires that `is_first` marks are matched before any other, whatever
    their chances: each counts twice as much as the next, so the gravest never goes without.
    """
    is_in_reach = minutes <= REACH_MINUTES
    is_unmet = is_in_reach.sum(axis=0) == 0
    while True:
        is_chosen = choose(is_unmet) & ~is_unmet
        gravities = 0.5 ** (np.cumsum(is_chosen & is_first) - 1.0)
        found, is_idle = np.full(len(chances), NO_ENGINE), np.ones(len(minutes), bool)
        for is_due, weights in ((is_first, gravities), (~is_first, chances)):
            idle, fires = np.flatnonzero(is_idle), np.flatnonzero(is_chosen & is_due)
            rows = match(minutes[np.ix_(idle, fires)], weights[fires])
            taken = idle[rows[rows != NO_ENGINE]]
            found[fires[rows != NO_ENGINE]], is_idle[taken] = taken, False
        is_left_out = found == NO_ENGINE
        if not (is_chosen & is_left_out).any():
            return found, is_unmet
        is_unmet = is_unmet | (is_left_out & (is_chosen | ~is_in_reach[is_idle].any(axis=0)))
