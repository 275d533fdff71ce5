"""The LightGBM half of a model."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from ..evaluation.lightgbm_loader import lightgbm
from .inputs.table import Feature, family_members


@dataclass(frozen=True)
class Booster:
    trees: "lightgbm.Booster"
    features: Sequence[Feature]

    def log_odds(self, table: NDArray[np.floating]) -> NDArray[np.float64]:
        return np.asarray(self.trees.predict(table, raw_score=True, num_threads=1))

    def explain(self, table: NDArray[np.floating]) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
        """Log odds, and each family's share of their distance from the training average.

        Each split is credited with the change in the expected score along the path taken (Saabas 2014).
        That is a table look-up for each leaf, where SHAP values would cost a hundred times the score.
        """
        first_leaf, by_leaf = self._leaves
        leaves = (
            np.asarray(self.trees.predict(table, pred_leaf=True, num_threads=1)).reshape(len(table), -1)
            + first_leaf
        )
        starts = np.arange(len(table) + 1, dtype=np.int32) * len(first_leaf)
        reached = csr_array((np.ones(leaves.size), leaves.ravel(), starts), (len(table), len(by_leaf)))
        sums = reached @ by_leaf
        return sums[:, 0], sums[:, 1:]

    @cached_property
    def _leaves(self) -> tuple[NDArray[np.int32], NDArray[np.float64]]:
        """The number of each tree's first leaf; and each leaf's value, then its families' shares."""
        members = family_members(self.features)
        trees = self.trees.dump_model()["tree_info"]
        starts = np.cumsum([0] + [tree["num_leaves"] for tree in trees], dtype=np.int32)
        by_leaf = np.zeros((starts[-1], 1 + members.shape[1]))
        for start, tree in zip(starts, trees, strict=False):
            _weigh(tree["tree_structure"])
            waiting = [(tree["tree_structure"], np.zeros(members.shape[1]))]
            while waiting:
                node, shares = waiting.pop()
                if "leaf_value" in node:
                    row = by_leaf[start + node.get("leaf_index", 0)]
                    row[0], row[1:] = node["leaf_value"], shares
                    continue
                for child in (node["left_child"], node["right_child"]):
                    step = child["expected"] - node["expected"]
                    waiting.append((child, shares + step * members[node["split_feature"]]))
        return starts[:-1], by_leaf


def _weigh(node: dict[str, Any]) -> int:
    """Set `expected`, the mean leaf value of the training rows, on a node and below. Returns their count."""
    if "leaf_value" in node:
        node["expected"] = node["leaf_value"]
        return node.get("leaf_count", 1)
    left, right = node["left_child"], node["right_child"]
    on_left, on_right = _weigh(left), _weigh(right)
    node["expected"] = (on_left * left["expected"] + on_right * right["expected"]) / (on_left + on_right)
    return on_left + on_right
