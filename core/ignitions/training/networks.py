"""Fits the neural half of a model."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ...evaluation.network import fit_in_step
from ...evaluation.tally import Floats
from ..escalation_network import EscalationNetwork, encode, ordered_inputs
from ..inputs.table import Feature
from .labels import soft_labels, way_gone

SEEDS = 4
_HIDDEN_UNITS = 48
_ROWS_TO_SEE = 1_000_000
_MOST_ROWS = 300_000  # so small a network gains little from more, and their inputs take gigabytes
_SCORED_OUTPUTS = 4  # the score is the mean of the first outputs of `_targets`; the others only teach


def fit_networks(
    table: NDArray[np.floating],
    features: Sequence[Feature],
    fires: pd.DataFrame,
    threshold_acres: float,
    seed: int = 0,
) -> EscalationNetwork:
    """Average `SEEDS` networks. `fires` gives each row's `acres` and `final_acres`."""
    if len(table) > _MOST_ROWS:
        chosen = np.random.default_rng(seed).choice(len(table), _MOST_ROWS, replace=False)
        table, fires = table[chosen], fires.iloc[chosen]
    known = pd.DataFrame(table, copy=False)
    centre = known.median().fillna(0).to_numpy(float)
    spread = ((known.quantile(0.9) - known.quantile(0.1)) / 2.56).where(lambda gap: gap > 0, known.std())
    scale = spread.where(spread > 0, 1).to_numpy(float)
    inputs = np.hstack(
        [encode(table, features, centre, scale)[0], ordered_inputs(table, features, threshold_acres)]
    )
    typical = inputs.mean(axis=0)
    inputs -= typical
    targets = _targets(fires["acres"], fires["final_acres"], threshold_acres)
    networks = fit_in_step(
        inputs,
        targets,
        [True] * targets.shape[1],
        range(seed * SEEDS, (seed + 1) * SEEDS),
        auxiliary_weight=1,
        hidden=(_HIDDEN_UNITS,),
        epochs=int(np.clip(_ROWS_TO_SEE / len(inputs), 2, 25)),
        learning_rate=0.008,
        decay=0.2,
    )
    fitted = [network.layers for network in networks]
    weights = np.hstack([hidden[0] for hidden, _ in fitted])
    return EscalationNetwork(
        features,
        threshold_acres,
        centre,
        scale,
        typical,
        weights,
        np.concatenate([hidden[1] for hidden, _ in fitted]) - typical @ weights,
        np.concatenate([output[0][:, :_SCORED_OUTPUTS].mean(axis=1) for _, output in fitted]) / SEEDS,
        np.array(np.mean([output[1][:_SCORED_OUTPUTS] for _, output in fitted])),
    )


def _targets(acres: pd.Series, final_acres: pd.Series, threshold_acres: float) -> Floats:
    """The outcome, and others like it that are commoner or graver.

    Smaller sizes are set by the way left to go: a fixed one would be met already by the larger fires.
    """
    gone = way_gone(acres, final_acres, threshold_acres)
    times = final_acres.fillna(0).to_numpy() / threshold_acres
    soft = soft_labels(acres, final_acres, threshold_acres)
    return np.column_stack([soft, times >= 1, times >= 3, gone >= 0.7, times >= 10, gone >= 0.4, gone >= 0.2])
