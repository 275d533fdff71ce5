"""When a dispatch is worth its cost, by decision curve analysis (Vickers and Elkin 2006).

The cost ratio is the cost of a missed escalation over that of a needless dispatch.

With a ratio r, where an engine prevents the share e of escalations, and in needless dispatches:

    threshold = 1 / (1 + r e)
    net benefit = (reinforced - needless / (r e)) / fires
    total cost = needless + r (missed + (1 - e) reinforced)
"""

import numpy as np
from numpy.typing import ArrayLike

from ...evaluation.tally import Floats, Tally, share

_STEPS = np.r_[10:20, 20:25:2, 25, 26:35:2, 35, 36:50:2, 50:100:5]


def round_ratios(lowest_power: int, highest_power: int) -> Floats:
    """Round numbers from one power of ten to another, at most a tenth apart."""
    decades = [f"{step}e{power - 1}" for power in range(lowest_power, highest_power) for step in _STEPS]
    return np.array([*decades, f"1e{highest_power}"], dtype=float)


RATIOS = round_ratios(0, 3)
DEFAULT_RATIO = 20.0


def threshold(ratio: ArrayLike) -> Floats:
    """The least chance of escalation at which sending pays."""
    return 1 / (1 + np.asarray(ratio, dtype=float))


def binned_chances(chances: ArrayLike, every: int = 1) -> Floats:
    """Each chance as the mean of its bin.

    Bins meet at the thresholds of round ratios (or `every` few), so binning changes no decision at those.
    """
    values, edges = np.asarray(chances, dtype=float), threshold(round_ratios(-3, 5))[::-every]
    bins = np.searchsorted(edges, values, side="right")
    means = share(np.bincount(bins, values), np.bincount(bins))
    return np.maximum(means[bins], np.r_[-np.inf, edges][bins])


def sent_and_caught(counts: Tally, ratio: ArrayLike) -> tuple[Floats, Floats]:
    """Fires at or above each ratio's threshold, and the escalations among them."""
    reached = counts.scores_reaching(threshold(ratio))
    return counts.cases_above[..., reached], counts.positives_above[..., reached]


def benefit(sent: ArrayLike, caught: ArrayLike, ratio: ArrayLike) -> Floats:
    """Escalations caught, less needless dispatches priced in escalations."""
    return np.asarray(caught) - np.subtract(sent, caught) / np.asarray(ratio, dtype=float)


def net_benefit(counts: Tally, ratios: ArrayLike) -> Floats:
    """Benefit for each fire, at each of several ratios, of sending at the threshold. Sending to none is 0."""
    return share(benefit(*sent_and_caught(counts, ratios), ratios), counts.total_cases[..., None])


def net_benefit_of_all(counts: Tally, ratios: ArrayLike) -> Floats:
    """The same, for sending to every fire."""
    fires = counts.total_cases[..., None]
    return share(benefit(fires, counts.total_positives[..., None], ratios), fires)
