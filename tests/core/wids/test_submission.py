import numpy as np
import pytest

from core.errors import UserError
from core.sources.wids import read_folds, read_training
from core.wids.derived_measures import derive_features
from core.wids.folds import assign_folds, predict_held_out
from core.wids.learners import BoostingEffort
from core.wids.submission import COLUMNS, make_submission
from core.wids.survival import scores
from core.wids.third_place import fit_as_published, fit_out_of_fold
from tests.support.wids import simulated_fires


@pytest.fixture(scope="module")
def training():
    return simulated_fires()


@pytest.fixture(scope="module")
def new_fires():
    return simulated_fires(60, seed=1)


def test_the_default_is_the_candidate_that_cross_validates_best(training, new_fires):
    submission = make_submission(training, new_fires)
    hybrid = submission.comparison.set_index("model")["hybrid"]
    assert submission.model == hybrid.idxmax()
    assert hybrid["timing"] > hybrid["gate"]


def test_held_out_predictions_come_back_in_row_order_from_other_folds(training):
    def fit(fitted):
        return lambda new: np.where(new["event_id"].isin(fitted["event_id"]), np.nan, new["hours"])

    assert (predict_held_out(fit, training, assign_folds(training)) == training["hours"]).all()


@pytest.mark.parametrize("model", ["gate", "timing", "boosters"])
def test_a_fire_closing_fast_from_outside_is_likely_under_every_quick_model(training, new_fires, model):
    closing = new_fires[:1].assign(distance_m=5500, closing_m_per_h=354)
    assert make_submission(training, closing, model).table["prob_12h"][0] > 0.9


def test_arrivals_from_outside_in_the_table_raise_the_prior(training, new_fires):
    arrivals = training.assign(hit=training["distance_m"] < 60_000)
    fire = new_fires[:1].assign(distance_m=15_000)
    assert make_submission(training, fire, "timing").table["prob_72h"][0] < 0.05
    assert make_submission(arrivals, fire, "timing").table["prob_72h"][0] > 0.5


def test_unknown_measures_still_give_a_valid_row(training, new_fires):
    blank = new_fires[:2].assign(
        perimeters=np.nan, area_ha=np.nan, closing_m_per_h=np.nan, distance_m=[900, np.nan]
    )
    near, nowhere = make_submission(training, blank, "timing").table["prob_72h"]
    assert near > 0.95
    assert nowhere == pytest.approx(1 / 3, abs=0.02)


def test_too_few_hits_are_refused(training, new_fires):
    with pytest.raises(UserError, match="has 2 hits"):
        make_submission(training[:6], new_fires)


def test_a_missing_extra_is_named_before_any_fitting(training, new_fires, monkeypatch):
    monkeypatch.setattr("core.extras.find_spec", lambda name: None)
    with pytest.raises(UserError, match="XGBoost and CatBoost") as refusal:
        make_submission(training, new_fires, "third-place")
    assert "[wids]" in str(refusal.value)


def test_derived_features_match_sums_on_paper(training):
    fire = training[:1].assign(
        distance_m=6000, closing_m_per_h=-20, radial_rate_m_per_h=300, area_ha=np.pi * 100
    )
    features = derive_features(fire).iloc[0]
    expected = {"arrival_hours_effective": 20, "arrival_hours_closing": 9999, "edge_gap_m": 5000}
    expected |= {"arrives_by_12h": 0, "arrives_by_24h": 1, "hours_past_48h": -28, "from_5_to_10_km": 1}
    assert len(features) == 34 + 53
    assert features[list(expected)].to_dict() == pytest.approx(expected)


@pytest.mark.parametrize("fit", [fit_as_published, fit_out_of_fold])
def test_the_third_placed_branches_give_ordered_and_skilful_curves(training, new_fires, fit):
    pytest.importorskip("xgboost")
    pytest.importorskip("catboost")
    curves = fit(training, BoostingEffort(seeds=1, thinning=100))(new_fires)
    assert curves.shape == (60, len(COLUMNS))
    assert (np.diff(curves, prepend=0, append=1) >= 0).all()
    assert scores(new_fires, curves)["hybrid"] > 0.92


def test_the_default_folds_are_the_published_ones(shared):
    training = read_training(shared / "wids/train.csv")
    assert (assign_folds(training) == read_folds(shared / "wids/folds.csv", training)).all()
