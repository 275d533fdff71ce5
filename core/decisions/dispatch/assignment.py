"""The price of an engine: how good must a fire be to take one of a few, with more fires to come?"""

from collections.abc import Iterator
from itertools import count, islice, pairwise

import numpy as np
from numpy.typing import ArrayLike

from ...evaluation.tally import Floats

_TRIED_THRESHOLDS = 120
_LOAD_STEP = 0.02  # expected fires are rounded to this share of themselves, so a season needs few solutions


def erlang_losses(loads: Floats) -> Iterator[Floats]:
    """Erlang's loss formula: at each load, the chance that all of 0, 1, 2, ... engines are out."""
    lost = np.ones(loads.shape)
    for engines in count(1):
        yield lost
        turned_away = loads * lost
        lost = turned_away / (engines + turned_away)


def send_thresholds(
    chances: Floats, weights: Floats, expected: ArrayLike, engines: int, floor: float
) -> Floats:
    """The least chance worth an engine, by `expected` fires (rows) and 1 to `engines` free (columns).

    `expected` counts the fires that come while a sent engine is away. They are drawn from the ascending
    `chances` with the given `weights`, and one is worth its chance less `floor`. With k engines, Erlang's
    loss formula B(k) is the share of those over a threshold that find none free. So the k-th engine saves
    B(k - 1) - B(k) of their worth, and the threshold is where a fire is worth just that. For one engine and
    a steady stream this is the best rule. For more it is an approximation, which leaves out the busy ones.
    """
    steps = np.round(np.log(np.maximum(np.asarray(expected, dtype=float), 1e-9)) / _LOAD_STEP)
    steps, row = np.unique(steps, return_inverse=True)
    thresholds = np.full((len(steps), engines), floor)
    if not weights.any() or floor >= 1:
        return thresholds[row]
    shares, tried = weights / weights.sum(), np.geomspace(floor, 1, _TRIED_THRESHOLDS)
    over = np.interp(tried, chances, np.cumsum(shares[::-1])[::-1] - shares / 2, right=0)
    worth = np.maximum(chances - tried[:, None], 0) @ shares + (tried - floor) * over
    fires, rows = np.exp(steps * _LOAD_STEP)[:, None], np.arange(len(steps))
    for free, (lost_before, lost) in enumerate(islice(pairwise(erlang_losses(fires * over)), engines), 1):
        short = floor + fires * worth * (lost_before - lost) - tried
        above = np.maximum((short <= 0).argmax(1), 1)
        before, after = short[rows, above - 1], short[rows, above]
        thresholds[:, free - 1] = tried[above - 1] + np.diff(tried)[above - 1] * before / (before - after)
        if (fires * lost).max(initial=0) < 1e-9:
            break
    # In a crush the first few engines are worth about the same, and rounding must not reverse their order.
    return np.minimum.accumulate(thresholds, axis=1)[row]
