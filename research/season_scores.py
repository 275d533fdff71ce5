"""A model's log odds for the same reports at many moments, with no work repeated that age cannot change."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from core.evaluation.tally import Floats
from core.ignitions.inputs.table import model_values, to_table
from core.ignitions.model import Model

_AGING_FAMILIES = ("age", "time of day")


@dataclass(frozen=True)
class AgingReports:
    model: Model
    reports: pd.DataFrame

    def log_odds(self, looks: pd.DataFrame) -> Floats:
        """As `Model.log_odds`, for rows of `reports` at a later `age_hours`. `state` is each one's label."""
        model, state = self.model, self.reports.index.get_indexer(pd.Index(looks["state"]))
        features = [model.features[column] for column in self._splits]
        table = self._table.T.take(state, axis=1).T
        table[:, list(self._splits)] = to_table(model_values(looks, features, ()), features)
        # The trees cannot tell a row from the one before until it crosses one of their splits.
        steps = [state, *(np.searchsorted(at, table[:, column]) for column, at in self._splits.items())]
        differs = np.diff(steps, prepend=-1).any(axis=0)
        trees = model.booster.log_odds(table[differs])[differs.cumsum() - 1]
        return model.blend(trees, model.network.log_odds(table))

    @cached_property
    def _table(self) -> NDArray[np.float32]:
        return self.model.table(self.reports)

    @cached_property
    def _splits(self) -> dict[int, Floats]:
        """The values at which the trees split each column that can change with age."""
        column, value = self.model.booster.forest.feature, self.model.booster.forest.threshold
        aging = [number for number, one in enumerate(self.model.features) if one.family in _AGING_FAMILIES]
        return {number: np.unique(value[column == number]) for number in aging}
