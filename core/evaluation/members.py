"""Three unlike models to blend: a booster, a support-vector model and a network with auxiliary targets.

Each takes a table of numbers and categories, gaps allowed, and a table of targets whose first column is
the one to predict. A boolean target is predicted as a probability; any other is fitted for absolute error.
"""

from typing import Any

import numpy as np
import pandas as pd
from scipy.special import expit, logit
from sklearn.calibration import CalibratedClassifierCV
from sklearn.compose import ColumnTransformer, TransformedTargetRegressor, make_column_transformer
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, QuantileTransformer, StandardScaler
from sklearn.svm import SVC, SVR

from .blending import Member, Predict
from .lightgbm_loader import lightgbm
from .network import fit_network


def fit_booster(features: pd.DataFrame, targets: pd.DataFrame, trees: int = 300, **settings: Any) -> Predict:
    """LightGBM with log loss, or with the fair loss: a smooth stand-in for absolute error."""
    outcome = targets.iloc[:, 0]
    defaults = {
        "objective": "binary" if is_chance(outcome) else "fair",
        "learning_rate": 0.03,
        "num_leaves": 8,
        "min_data_in_leaf": 40,
        "feature_fraction": 0.7,
        "lambda_l2": 5,
        "num_threads": 1,
        "deterministic": True,
        "force_col_wise": True,
        "verbose": -1,
    }
    rows = lightgbm.Dataset(features, outcome.astype(float))
    booster = lightgbm.train(defaults | settings, rows, trees)
    return lambda new: np.asarray(booster.predict(new, num_threads=1))


def fit_support_vectors(
    features: pd.DataFrame, targets: pd.DataFrame, max_rows: int = 3000, seed: int = 0
) -> Predict:
    """A radial-kernel model on at most `max_rows` rows, since its cost grows with their square.

    For a probability, each outcome fills up to half of the sample. The odds are then put back to the
    whole table's, so a rare outcome is neither lost in sampling nor overstated.
    """
    outcome = targets.iloc[:, 0].to_numpy()
    encoder = fit_encoder(features)
    order = np.random.default_rng(seed).permutation(len(outcome))
    if not is_chance(targets.iloc[:, 0]):
        rows = order[:max_rows]
        regressor = TransformedTargetRegressor(SVR(C=0.5), transformer=StandardScaler())
        regressor.fit(encoder.transform(features.iloc[rows]), outcome[rows])
        return lambda new: regressor.predict(encoder.transform(new))

    rows = np.concatenate([order[outcome[order] == value][: max_rows // 2] for value in (False, True)])
    classifier = CalibratedClassifierCV(SVC(C=0.5), cv=3, ensemble=False)
    classifier.fit(encoder.transform(features.iloc[rows]), outcome[rows])
    shift = logit(outcome.mean()) - logit(outcome[rows].mean())
    return lambda new: expit(logit(classifier.predict_proba(encoder.transform(new))[:, 1]) + shift)


def fit_auxiliary_network(features: pd.DataFrame, targets: pd.DataFrame, **settings: Any) -> Predict:
    """A network that learns every target at once, and predicts the first."""
    encoder = fit_encoder(features)
    network = fit_network(
        encoder.transform(features),
        targets.to_numpy(dtype=float, na_value=np.nan),
        [is_chance(target) for _, target in targets.items()],
        **settings,
    )
    return lambda new: network.predict(encoder.transform(new))[:, 0]


MEMBERS: dict[str, Member] = {
    "booster": fit_booster,
    "support_vectors": fit_support_vectors,
    "network": fit_auxiliary_network,
}


def is_chance(target: pd.Series) -> bool:
    return pd.api.types.is_bool_dtype(target)


def fit_encoder(features: pd.DataFrame) -> ColumnTransformer:
    """Numbers become standardised ranks, with a flag where missing; categories become one flag each."""
    numbers = features.select_dtypes(["number", "bool"]).columns
    categories = features.columns.difference(numbers)
    ranks = make_pipeline(
        QuantileTransformer(n_quantiles=min(200, len(features)), random_state=0),
        StandardScaler(),
        SimpleImputer(strategy="constant", fill_value=0, add_indicator=True),
    )
    flags = OneHotEncoder(handle_unknown="infrequent_if_exist", max_categories=20, sparse_output=False)
    known = [name for name in numbers if features[name].notna().any()]
    return make_column_transformer((ranks, known), (flags, list(categories))).fit(features)
