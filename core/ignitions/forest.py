"""LightGBM's saved trees as arrays, and the leaves that rows reach in them.

Walking a tree costs a missed branch at many splits. Here its leaves are bits, each feature's value strikes
out the leaves that it cannot reach, and one bit is left (after QuickScorer, Lucchese and others 2015).
That gives LightGBM's own scores four times as fast, and spares a command the loading of it.
"""

import re
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import NDArray

from ..evaluation.tally import Floats

Numbers = NDArray[np.intp]
Bits = NDArray[np.uint16]

_BITS = 16  # a tree with more leaves takes several words
_ZERO = float(np.float32(1e-35))  # what LightGBM still takes for zero
# The parts of a split's `decision_type`.
_IS_CATEGORY, _MISSING_GOES_LEFT, _ZERO_IS_MISSING, _KNOWS_MISSING = 1, 2, 4, 8


@dataclass(frozen=True)
class Forest:
    """Splits and leaves are each numbered through all the trees. Nodes are the splits, then the leaves."""

    sizes: Numbers  # the leaves of each tree
    feature: Numbers  # of each split
    threshold: Floats
    kind: Numbers
    children: Numbers  # the left nodes, and the right
    categories: NDArray[np.bool_]  # splits by categories: whether it goes left
    value: Floats  # of each leaf
    count: Floats  # of training rows

    @classmethod
    def read(cls, text: str) -> Self:
        """From `lightgbm.Booster.model_to_string`."""
        if "\nis_linear=1" in text or "\naverage_output" in text:
            raise ValueError("only a sum of trees with constant leaves can be read")

        def field(name: str, kind: type = int) -> NDArray:
            return np.fromstring(" ".join(re.findall(f"\n{name}=(.*)", text)).strip(), kind, sep=" ")

        sizes, kind, threshold = field("num_leaves"), field("decision_type"), field("threshold", float)
        tree = np.repeat(np.arange(len(sizes)), sizes - 1)
        own = np.array([field("left_child"), field("right_child")])  # a leaf is written as its complement
        children = np.where(own < 0, len(tree) + _starts(sizes)[tree] + ~own, _starts(sizes - 1)[tree] + own)
        counts = [line or "0" for line in re.findall("\nleaf_count=(.*)", text)]  # a lone leaf may lack it

        # A category's threshold is the number of its set in the tree, and a set is some words of 32 bits.
        chosen, sets = np.flatnonzero(kind & _IS_CATEGORY), field("num_cat")
        lengths = np.diff(field("cat_boundaries"))
        lengths = lengths[lengths > 0]
        words = np.zeros((len(lengths), lengths.max(initial=0)), "<u4")
        words[np.arange(words.shape[1]) < lengths[:, None]] = field("cat_threshold")
        bits = np.unpackbits(words.view(np.uint8), axis=1, bitorder="little")
        categories = np.zeros((len(tree), bits.shape[1]), bool)
        categories[chosen] = bits[_starts(sets)[tree[chosen]] + threshold[chosen].astype(int)]
        value, count = field("leaf_value", float), np.fromstring(" ".join(counts), sep=" ")
        return cls(sizes, field("split_feature"), threshold, kind, children, categories, value, count)

    @cached_property
    def paths(self) -> tuple[Numbers, Numbers, Numbers]:
        """Every step on the way to every leaf: the leaf, the split, and the node that the step leads to."""
        splits = len(self.feature)
        parent = np.full(splits + len(self.value), -1)
        parent[self.children] = np.arange(splits)
        steps, leaf = [], np.arange(len(self.value))
        node = splits + leaf
        while len(node):
            goes_on = parent[node] >= 0
            leaf, node = leaf[goes_on], node[goes_on]
            steps.append((leaf, parent[node], node))
            node = parent[node]
        leaf, split, node = np.hstack(steps)
        return leaf, split, node

    def by_place(self, of_leaves: Floats) -> Floats:
        """A row for each leaf, laid out so that `places` can look it up."""
        word, bit = self._leaf_bits
        laid_out = np.zeros((len(self.sizes) * self._words, _BITS + 1, *of_leaves.shape[1:]))
        laid_out[word, bit] = of_leaves
        return laid_out.reshape(-1, *of_leaves.shape[1:])

    def places(self, table: NDArray[np.floating]) -> NDArray[np.int32]:
        """For each row, where `by_place` has the leaves that it reaches. Any other place holds zero."""
        every, lookups = self._lookups
        left = np.tile(every, (len(table), 1))
        kept = np.empty_like(left)
        for feature, edges, bits in lookups:
            # With any other mode, `take` writes to a copy first.
            left &= bits.take(edges.searchsorted(table[:, feature]), axis=0, out=kept, mode="clip")
        left -= 1
        return np.bitwise_count(left) + np.arange(len(every), dtype=np.int32) * (_BITS + 1)

    @cached_property
    def _words(self) -> int:
        return -(-int(self.sizes.max()) // _BITS)

    @cached_property
    def _leaf_bits(self) -> tuple[Numbers, Numbers]:
        """Each leaf's word, numbered through all the trees, and its bit there."""
        tree = np.repeat(np.arange(len(self.sizes)), self.sizes)
        return np.divmod(np.arange(len(tree)) - _starts(self.sizes)[tree] + tree * self._words * _BITS, _BITS)

    @cached_property
    def _lookups(self) -> tuple[Bits, list[tuple[int, Floats, Bits]]]:
        """Every leaf; and for each feature its edges, and the leaves left up to each edge and then by NaN."""
        (word, bit), (leaf, _, node), words = self._leaf_bits, self.paths, self._words
        every = np.bincount(word, 1 << bit, len(self.sizes) * words).astype(np.uint16)
        nodes = len(self.feature) + len(self.value)
        below = np.bincount(node * words + word[leaf] % words, 1 << bit[leaf], nodes * words)
        if_right, if_left = ~below.astype(np.uint16).reshape(nodes, words)[self.children]
        tree = np.repeat(np.arange(len(self.sizes)), self.sizes - 1)
        lookups = []
        for feature in np.unique(self.feature).tolist():
            splits = np.flatnonzero(self.feature == feature)
            edges, goes_left = self._decide(splits)
            trees, starts = np.unique(tree[splits], return_index=True)
            kept = np.where(goes_left[..., None], if_left[splits], if_right[splits])
            bits = np.full((len(kept), len(self.sizes), words), 2**_BITS - 1, np.uint16)
            bits[:, trees] = np.bitwise_and.reduceat(kept, starts, axis=1)
            lookups.append((feature, edges, bits.reshape(len(kept), -1)))
        return every, lookups

    def _decide(self, splits: Numbers) -> tuple[Floats, NDArray[np.bool_]]:
        """The edges of one feature's splits, and whether each edge, and then NaN, goes left at each."""
        kind, threshold = self.kind[splits], self.threshold[splits]
        if kind[0] & _IS_CATEGORY:
            edges = np.r_[-1, np.arange(self.categories.shape[1]), np.inf]
            return edges, np.pad(self.categories[splits].T, ((1, 2), (0, 0)))
        edges = np.union1d(threshold, [np.nextafter(-_ZERO, -1), _ZERO, np.inf])
        values = np.r_[edges, np.nan][:, None]
        is_zero = np.isnan(values) | (np.abs(values) <= _ZERO)
        is_missing = np.where(
            kind & _KNOWS_MISSING, np.isnan(values), is_zero & (kind & _ZERO_IS_MISSING > 0)
        )
        return edges, np.where(
            is_missing, kind & _MISSING_GOES_LEFT > 0, np.where(is_zero, 0, values) <= threshold
        )


def _starts(lengths: Numbers) -> Numbers:
    return np.cumsum(lengths) - lengths
