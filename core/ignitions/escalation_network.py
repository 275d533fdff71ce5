"""The neural half of a model: smooth where trees are stepped, and taught by other size thresholds too."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ..evaluation.tally import Floats
from .inputs.registry import FAMILIES
from .inputs.table import Feature, family_members

# Sizes under the first are placeholders as often as not, so the network takes them as one.
_KNOT_SIZES = np.array([0.01, 0.03, 0.1, 0.3, 1])
_BATCH_ROWS = 512  # whose hidden layer fits in a processor's cache
_ORDERED = ("acres", "percent_contained")


@dataclass(frozen=True)
class EscalationNetwork:
    """Several one-layer networks side by side, which makes their mean one wider network."""

    features: Sequence[Feature]
    threshold_acres: float
    centre: Floats  # of each feature
    scale: Floats
    typical: Floats  # the mean of each encoded input
    hidden_weights: Floats
    hidden_biases: Floats
    output_weights: Floats
    output_bias: Floats

    def log_odds(self, table: NDArray[np.floating]) -> Floats:
        inputs, _ = encode(table, self.features, self.centre, self.scale)
        ordered, output = ordered_inputs(table, self.features, self.threshold_acres), np.empty(len(table))
        for rows in _batches(table):
            output[rows] = self._ordered(self._context(inputs[rows]), ordered[rows])
        return output

    def explain(self, table: NDArray[np.floating]) -> tuple[Floats, Floats]:
        """Log odds, and each family's share of their distance from a typical fire's.

        Shares follow DeepLIFT's rescale rule (Shrikumar and others 2017), which is exact in sum.
        """
        inputs, owners = encode(table, self.features, self.centre, self.scale)
        ordered = ordered_inputs(table, self.features, self.threshold_acres)
        names = [feature.name for feature in self.features]
        size, containment = (names.index(name) if name in names else 0 for name in _ORDERED)
        members = family_members(self.features)[owners + [size] * (len(_KNOT_SIZES) - 1) + [containment]]
        before = self.typical @ self.hidden_weights + self.hidden_biases
        through = (self.hidden_weights * self.output_weights).T
        output, shares = np.empty(len(table)), np.empty((len(table), members.shape[1]))
        for rows in _batches(table):
            context = self._context(inputs[rows])
            after = context + ordered[rows] @ self.hidden_weights[inputs.shape[1] :]
            slopes = (np.maximum(after, 0) - np.maximum(before, 0)) / (after - before + 1e-300)
            moved = np.hstack([inputs[rows], ordered[rows]]) - self.typical
            output[rows] = self._ordered(context, ordered[rows])
            shares[rows] = (moved * (slopes @ through)) @ members
        return output, shares

    def _context(self, inputs: Floats) -> Floats:
        return inputs @ self.hidden_weights[: inputs.shape[1]] + self.hidden_biases

    def _ordered(self, context: Floats, ordered: Floats) -> Floats:
        """The network's output, forced to rise with size and to fall with containment."""
        ramps, contained = ordered[:, :-1], ordered[:, -1]
        output = self._rising(context, ramps)
        some = np.flatnonzero(contained)
        if_contained = self._rising(context[some] + self.hidden_weights[-1], ramps[some])
        output[some] += contained[some] * np.minimum(if_contained - output[some], 0)
        return output

    def _rising(self, context: Floats, ramps: Floats) -> Floats:
        """Straight lines between the highest output reached by each knot of size."""
        highest = np.maximum(context, 0) @ self.output_weights + self.output_bias
        output, rows = highest.copy(), np.arange(len(context))
        for ramp, weights in zip(ramps.T, self.hidden_weights[-len(_KNOT_SIZES) : -1], strict=True):
            climbing = ramp[rows] > 0
            rows, context, highest = rows[climbing], context[climbing] + weights, highest[climbing]
            rise = np.maximum(np.maximum(context, 0) @ self.output_weights + self.output_bias - highest, 0)
            output[rows] += ramp[rows] * rise
            highest += rise
        return output


def _batches(table: NDArray[np.floating]) -> list[slice]:
    return [slice(start, start + _BATCH_ROWS) for start in range(0, len(table), _BATCH_ROWS)]


def encode(
    table: NDArray[np.floating], features: Sequence[Feature], centre: Floats, scale: Floats
) -> tuple[Floats, list[int]]:
    """Finite inputs of about unit size, and the number of the feature behind each."""
    inputs: list[NDArray[np.generic]] = []
    owners = []
    for number, (feature, values) in enumerate(zip(features, table.T, strict=True)):
        if feature.name in _ORDERED or FAMILIES[feature.family].is_left_to_booster:
            columns = []
        elif feature.levels:
            columns = [2.0 * (values == level) for level in range(len(feature.levels))]
        elif feature.period:
            turns = 2 * np.pi * values / feature.period
            columns = [1.4 * wave(turns * overtone) for wave in (np.sin, np.cos) for overtone in (1, 2)]
        else:
            columns = [np.arcsinh((values - centre[number]) / scale[number]).clip(-4, 4)]
        if feature.flags_missing:
            columns.append(2.0 * np.isnan(values))
        inputs += columns
        owners += [number] * len(columns)
    return np.nan_to_num(np.array(inputs, dtype=float).T, copy=False), owners


def ordered_inputs(
    table: NDArray[np.floating], features: Sequence[Feature], threshold_acres: float
) -> Floats:
    """How far size has climbed, from 0 to 1, between each pair of knots; then the share contained."""
    columns = {feature.name: values for feature, values in zip(features, table.T, strict=True)}
    acres, contained = (np.nan_to_num(columns.get(name, np.zeros(len(table)))) for name in _ORDERED)
    knots = np.log(_KNOT_SIZES * threshold_acres)
    ramps = (np.log(np.maximum(acres, 1e-9))[:, None] - knots[:-1]) / np.diff(knots)
    return np.column_stack([ramps, contained / 100]).clip(0, 1)
