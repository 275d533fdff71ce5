import numpy as np
import pytest
from scipy.optimize import approx_fprime
from scipy.special import expit
from sklearn.metrics import log_loss, mean_absolute_error, roc_auc_score

from core.evaluation.network import activations, fit_in_step, fit_network, gradients


def test_gradients_match_finite_differences_of_scikit_learns_losses():
    random = np.random.default_rng(0)
    inputs = random.normal(size=(20, 3))
    targets = np.c_[random.normal(size=20), random.integers(0, 2, 20)]

    def unpack(flat):
        return [(flat[:12].reshape(3, 4), flat[12:16]), (flat[16:24].reshape(4, 2), flat[24:])]

    def loss(flat):
        outputs = activations(unpack(flat), inputs)[-1]
        chance_loss = log_loss(targets[:, 1], expit(outputs[:, 1]))
        return mean_absolute_error(targets[:, 0], outputs[:, 0]) + 0.5 * chance_loss

    flat = random.normal(size=26)
    slopes = gradients(unpack(flat), inputs, targets, np.array([False, True]), np.array([1, 0.5]))
    assert np.concatenate([part.ravel() for part in slopes]) == pytest.approx(
        approx_fprime(flat, loss), abs=1e-5
    )


def test_an_auxiliary_target_helps_when_the_main_one_is_mostly_missing():
    random = np.random.default_rng(0)
    inputs = random.normal(size=(4000, 8))
    signal = inputs[:, 0] * inputs[:, 1]
    targets = np.c_[np.where(np.arange(3000) < 80, signal[:3000] > 0, np.nan), signal[:3000]]

    def skill(weight):
        network = fit_network(inputs[:3000], targets, [True, False], auxiliary_weight=weight)
        return roc_auc_score(signal[3000:] > 0, network.predict(inputs[3000:])[:, 0])

    assert skill(1) > skill(0) + 0.05


def test_networks_fitted_in_step_are_those_that_each_seed_gives_alone():
    inputs = np.random.default_rng(0).normal(size=(300, 4))
    targets = np.c_[inputs[:, 0] > 0, inputs[:, 1] ** 2]
    for seed, network in zip([3, 8], fit_in_step(inputs, targets, [True, False], [3, 8]), strict=True):
        alone = fit_network(inputs, targets, [True, False], seed=seed)
        assert network.predict(inputs) == pytest.approx(alone.predict(inputs))
