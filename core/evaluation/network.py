"""A small neural network whose outputs each have their own loss, which scikit-learn's networks lack."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit, logit

from .tally import Floats

Layers = list[tuple[Floats, Floats]]

BATCH_ROWS = 128


@dataclass(frozen=True)
class MultiTargetNetwork:
    """Weights and biases of each layer, and how to turn each output back into its target's unit."""

    layers: Layers
    is_chance: NDArray[np.bool_]
    centre: Floats
    scale: Floats

    def predict(self, inputs: Floats) -> Floats:
        """One column for each target."""
        outputs = activations(self.layers, inputs)[-1]
        return np.where(self.is_chance, expit(outputs), outputs * self.scale + self.centre)


def fit_network(
    inputs: Floats, targets: Floats, is_chance: Sequence[bool], *, seed: int = 0, **settings: Any
) -> MultiTargetNetwork:
    """One network, with the settings of `fit_in_step`."""
    return fit_in_step(inputs, targets, is_chance, [seed], **settings)[0]


def fit_in_step(
    inputs: Floats,
    targets: Floats,
    is_chance: Sequence[bool],
    seeds: Sequence[int],
    *,
    auxiliary_weight: float = 0.5,
    hidden: Sequence[int] = (48, 24),
    epochs: int = 20,
    learning_rate: float = 0.005,
    decay: float = 0.1,
) -> list[MultiTargetNetwork]:
    """For each seed, fit scaled, finite inputs to the first column of `targets`, helped by the others.

    A chance (0, 1 or a soft label between) is fitted by log loss, any other target by absolute error. A
    missing target adds nothing to the loss. The optimiser is Adam with decoupled weight decay
    (Loshchilov and Hutter, 2019), at a rate that falls linearly to zero.

    Each network is what its seed alone would give. They are stacked because a step is so small that much of
    its time is Python's. The published figures rest on this order of arithmetic: the fit of a term to the
    networks' scores can turn on their last bits.
    """
    randoms = [np.random.default_rng(seed) for seed in seeds]
    chances = np.asarray(is_chance)
    centre = np.where(chances, 0, np.nanmedian(targets, axis=0))
    spread = np.nanstd(targets, axis=0)
    scale = np.where(chances | (spread == 0), 1, spread)
    scaled = (targets - centre) / scale
    weights = np.r_[1, np.full(len(chances) - 1, auxiliary_weight)]

    parameters, layers = _stacked_layers([inputs.shape[1], *hidden, len(chances)], randoms)
    layers[-1][1][:, chances] = logit(np.nanmean(scaled[:, chances], axis=0).clip(1e-4, 1 - 1e-4))
    mean, square = np.zeros((2, len(parameters)))

    inputs, scaled = np.ascontiguousarray(inputs), np.ascontiguousarray(scaled)
    batches = -(-len(inputs) // BATCH_ROWS)
    orders = (np.array([random.permutation(len(inputs)) for random in randoms]) for _ in range(epochs))
    schedule = (rows for order in orders for rows in np.array_split(order, batches, axis=1))
    for step, rows in enumerate(schedule, start=1):
        rate = learning_rate * (1 - (step - 1) / (epochs * batches))
        slopes = gradients(layers, inputs.take(rows, axis=0), scaled.take(rows, axis=0), chances, weights)
        slope = np.concatenate(slopes, axis=None)
        mean += 0.1 * (slope - mean)
        square += 0.001 * (slope**2 - square)
        for part, _ in layers:
            part *= 1 - rate * decay
        parameters -= rate * mean / (1 - 0.9**step) / (np.sqrt(square / (1 - 0.999**step)) + 1e-8)
    return [
        MultiTargetNetwork([(part[own], biases[own]) for part, biases in layers], chances, centre, scale)
        for own in range(len(seeds))
    ]


def _stacked_layers(widths: Sequence[int], randoms: Sequence[np.random.Generator]) -> tuple[Floats, Layers]:
    """Every starting parameter in one vector, and its views as layers with a leading axis of networks."""
    parts = []
    for width, next_width in pairwise(widths):
        weights = [random.normal(0, np.sqrt(1 / width), (width, next_width)) for random in randoms]
        parts += [np.array(weights), np.zeros((len(randoms), next_width))]
    parameters = np.concatenate(parts, axis=None)
    pieces = np.split(parameters, np.cumsum([part.size for part in parts[:-1]]))
    views = [piece.reshape(part.shape) for piece, part in zip(pieces, parts, strict=True)]
    return parameters, list(zip(views[::2], views[1::2], strict=True))


def activations(layers: Layers, inputs: Floats) -> list[Floats]:
    """The inputs, each rectified hidden layer, and the raw outputs. All may have an axis of networks."""
    values = [inputs]
    for number, (weights, biases) in enumerate(layers, start=1):
        value = values[-1] @ weights
        value += biases[..., None, :]
        values.append(np.maximum(value, 0, out=value) if number < len(layers) else value)
    return values


def gradients(
    layers: Layers, inputs: Floats, targets: Floats, is_chance: NDArray[np.bool_], target_weights: Floats
) -> list[Floats]:
    """Slope of the mean weighted loss for each layer's weights and biases, first layer first."""
    *values, outputs = activations(layers, inputs)
    errors = expit(outputs) - targets
    if not is_chance.all():
        errors = np.where(is_chance, errors, np.sign(outputs - targets))
    errors[np.isnan(errors)] = 0
    errors = errors * target_weights / inputs.shape[-2]
    slopes: list[Floats] = []
    for (weights, _), value in zip(reversed(layers), reversed(values), strict=True):
        slopes = [value.mT @ errors, errors.sum(axis=-2), *slopes]
        if value is not inputs:
            errors = errors @ weights.mT
            errors *= value > 0
    return slopes
