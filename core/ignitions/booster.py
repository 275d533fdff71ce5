"""The LightGBM half of a model."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from ..evaluation.tally import Floats
from .forest import Forest
from .inputs.table import Feature, family_members

if TYPE_CHECKING:
    from ..evaluation.lightgbm_loader import lightgbm

_BATCH_ROWS = 1024  # whose bits fit in a processor's cache


@dataclass(frozen=True)
class Booster:
    text: str  # as LightGBM saves it
    features: Sequence[Feature]

    @cached_property
    def forest(self) -> Forest:
        return Forest.read(self.text)

    @cached_property
    def trees(self) -> "lightgbm.Booster":
        """LightGBM's own object, which scoring does without."""
        from ..evaluation.lightgbm_loader import lightgbm

        return lightgbm.Booster(model_str=self.text)

    def log_odds(self, table: NDArray[np.floating]) -> Floats:
        return self._sum(table, self._values)

    def explain(self, table: NDArray[np.floating]) -> tuple[Floats, Floats]:
        """Log odds, and each family's share of their distance from the training average.

        Each split is credited with the change in the expected score along the path taken (Saabas 2014).
        That is a table look-up for each leaf, where SHAP values would cost a hundred times the score.
        """
        sums = self._sum(table, self._values_and_shares)
        return sums[:, 0], sums[:, 1:]

    def _sum(self, table: NDArray[np.floating], by_place: Floats) -> Floats:
        """Over the leaves that each row reaches, in the order of the trees, as LightGBM adds them."""
        sums = np.empty((len(table), *by_place.shape[1:]))
        ones = np.empty(0)
        for start in range(0, len(table), _BATCH_ROWS):
            places = self.forest.places(table[start : start + _BATCH_ROWS])
            ones = ones if ones.size == places.size else np.ones(places.size)
            starts = np.arange(len(places) + 1, dtype=np.int32) * places.shape[1]
            reached = csr_array((ones, places.ravel(), starts), (len(places), len(by_place)))
            sums[start : start + _BATCH_ROWS] = reached @ by_place
        return sums

    @cached_property
    def _values(self) -> Floats:
        return self.forest.by_place(self.forest.value)

    @cached_property
    def _values_and_shares(self) -> Floats:
        forest, members = self.forest, family_members(self.features)
        leaf, split, node = forest.paths
        rows = forest.count[leaf]
        means = np.bincount(split, rows * forest.value[leaf]) / np.bincount(split, rows)
        expected = np.r_[means, forest.value]  # the mean leaf value of the training rows at each node
        shares = np.zeros((len(forest.value), members.shape[1]))
        np.add.at(shares, (leaf, members.argmax(1)[forest.feature[split]]), expected[node] - expected[split])
        return forest.by_place(np.column_stack([forest.value, shares]))
