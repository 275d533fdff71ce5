"""Satellite heat: five numbers, since one summer holds few escalations.

The table that the shipped weights learned from records no cloud, so its "clear" looks include cloudy ones.
The fall for a clear look is thus less than a truly clear one would earn. A model without this term shows
heat, and does not use it.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np
import pandas as pd

from ...evaluation.tally import Floats
from ...heat.looks import TOO_SOON_HOURS
from ...heat.measures import HeatState
from ...places.clock import week_of
from ..wording import Texts, each
from .likelihood import ANY, NOT_NEGATIVE
from .term import Term, numbers

FEWEST_HOT_ESCALATIONS = 20
_USUAL_MWH, _USUAL_MW = 10, 50  # of the least heat that a satellite finds
_LEAST_LOG_ODDS = -6  # what looked like an idle call is a fire, once it is hot
_LATER_STATE_WEIGHT = 0.4
_MOST_FOLDS = 10


@dataclass(frozen=True)
class HeatTerm(Term):
    """Heat never lowers a chance, and more of it never counts for less. Only a clear look may lower one.

    The `weights` are: for being hot; the share of its log odds that a hot fire keeps, so that place and
    season fade; for energy; for power; and for a clear look that finds nothing. A fire found in one of the
    weeks `left_out` takes weights that never saw that week.
    """

    name = "heat"

    weights: Sequence[float]
    threshold_acres: float
    left_out: Mapping[str, Sequence[float]] = field(default_factory=dict)  # by Monday

    @classmethod
    def fit(cls, rows: pd.DataFrame, log_odds: Floats, threshold_acres: float) -> Self | None:
        from scipy.optimize import minimize

        is_hot = numbers(rows, "heat_mwh") > 0
        if rows["fire_id"][is_hot & rows["outcome"]].nunique() < FEWEST_HOT_ESCALATIONS:
            return None
        inputs = _inputs(rows, log_odds, threshold_acres)
        sign, weight = np.where(rows["outcome"], -1, 1), np.where(rows["is_first"], 1, _LATER_STATE_WEIGHT)
        is_moved = inputs.any(axis=1)
        inputs, before, sign, weight = (part[is_moved] for part in (inputs, log_odds, sign, weight))

        def loss(weights: Floats) -> float:
            penalty = ((weights[1:] - [1, 0, 0, 0]) ** 2).sum() / 2
            return weight @ np.logaddexp(0, sign * (before + _shift(weights, inputs, before))) + penalty

        bounds = [ANY, (0, 1), NOT_NEGATIVE, NOT_NEGATIVE, (None, 0)]
        return cls(
            minimize(loss, [0, 0.7, 0.5, 0.5, -0.5], bounds=bounds).x.round(3).tolist(), threshold_acres
        )

    @classmethod
    def fit_leaving_out_weeks(
        cls, rows: pd.DataFrame, log_odds: Floats, threshold_acres: float
    ) -> Self | None:
        """Of many weeks, every tenth is left out together. None unless every fold can support a term."""
        week, mondays = pd.factorize(week_of(rows["discovered_at"]), sort=True)
        kept = [week % _MOST_FOLDS != fold for fold in range(min(len(mondays), _MOST_FOLDS))]
        folds = [cls.fit(rows[own], log_odds[own], threshold_acres) for own in kept]
        whole, fitted = cls.fit(rows, log_odds, threshold_acres), [term.weights for term in folds if term]
        if not whole or len(fitted) < len(folds):
            return None
        weeks = {f"{day:%Y-%m-%d}": fitted[number % _MOST_FOLDS] for number, day in enumerate(mondays)}
        return replace(whole, left_out=weeks)

    def shift(self, fires: pd.DataFrame, log_odds: Floats) -> Floats:
        weights = np.array([*self.left_out.values(), self.weights])
        weeks = pd.to_datetime(list(self.left_out), utc=True)
        own = weights[weeks.get_indexer(week_of(fires["discovered_at"])) if self.left_out else -1]
        return _shift(own, _inputs(fires, log_odds, self.threshold_acres), log_odds)

    def phrases(self, fires: pd.DataFrame, shift: Floats) -> Texts:
        texts = np.where(shift < 0, "no heat seen", "").astype(object)
        for column, when in (("heat_peak_mw", " earlier"), ("heat_mw", "")):
            mw = numbers(fires, column)
            texts[mw > 0] = each(
                pd.Series(mw[mw > 0]).round(), f"satellite heat of {{:,.0f}} MW{when}".format
            )
        return texts


def _inputs(fires: pd.DataFrame, log_odds: Floats, threshold_acres: float) -> Floats:
    """A clear look counts for less as a fire is known to be larger, and for nothing in its first minutes."""
    energy, power = (np.nan_to_num(numbers(fires, name)) for name in ("heat_mwh", "heat_recent_mw"))
    is_hot, kept = energy > 0, np.logaddexp(log_odds, _LEAST_LOG_ODDS)
    is_cold = (fires.reindex(columns=["heat_state"])["heat_state"] == HeatState.NONE).to_numpy()
    settled = (numbers(fires, "age_hours") / TOO_SOON_HOURS - 1).clip(0, 1)
    small = (1 - np.nan_to_num(numbers(fires, "acres")) / threshold_acres).clip(0, 1)
    hot = [is_hot, is_hot * kept, np.log1p(energy / _USUAL_MWH), np.log1p(power / _USUAL_MW)]
    return np.column_stack([*hot, np.where(is_cold, settled * small, 0)])


def _shift(weights: Floats, inputs: Floats, log_odds: Floats) -> Floats:
    parts = inputs * weights
    return inputs[:, 0] * np.maximum(parts[:, :-1].sum(axis=1) - log_odds, 0) + parts[:, -1]
