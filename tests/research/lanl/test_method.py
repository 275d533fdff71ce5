import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import mean_squared_error

from research.lanl.method import WINNERS_CYCLES, apply_method, blend_across_folds, targets_of

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def segment():
    pytest.importorskip("librosa")
    return pytest.importorskip("research.lanl.segment")


def test_auxiliary_targets_match_a_sum_on_paper():
    targets = targets_of(pd.DataFrame({"cycle": [0, 1, 1, 1], "time_to_failure": [0.4, 9, 5, 0.25]}))
    assert targets["time_since_failure"].tolist() == pytest.approx([np.nan, 0, 4, 8.75], nan_ok=True)
    assert targets["fails_soon"].tolist() == [True, False, False, True]


def test_a_peak_must_top_two_neighbours_on_each_side(segment):
    signal = np.array([0, 9, 0, 0, 4, 0, 0, 5, 1, 6, 0, 0, 7, 7, 0, 0], dtype=float)
    assert segment.count_peaks(signal, support=2) == 2  # the 4 and the 6


def test_a_drifting_offset_changes_no_feature(segment):
    counts = np.random.default_rng(1).normal(0, 3, 20_000).round()
    features = segment.segment_features(counts)
    assert segment.segment_features(counts + 4) == pytest.approx(features)
    # Chi-squared with 49 degrees of freedom has its 20th percentile at 40.53.
    expected = np.sqrt((9 + 0.25 + 1 / 12) * 40.53 / 49)
    assert features["rolling_sd_20th_percentile"] == pytest.approx(expected, rel=0.02)


def test_the_method_finds_most_of_the_winners_cycles_and_a_skilful_blend(shared):
    found = apply_method(shared / "lanl")
    errors = found.errors.loc["chosen"]
    assert found.screening["feature"][0] == "mean"
    assert len(set(found.cycles) & set(WINNERS_CYCLES)) >= 7
    assert (errors["blend"] < 0.75 * errors["median"]).all()
    assert errors["blend"]["shuffled"] < errors["blend"]["whole cycles"]


def test_a_fold_is_blended_with_weights_from_the_other_folds():
    out_of_fold = pd.DataFrame({"a": [0.0, 5.0], "b": [7.0, 0.0], "fold": [0, 1]})
    assert blend_across_folds(out_of_fold, [0, 0], mean_squared_error).tolist() == [7, 5]
