"""The baseline for a WiDS submission, as a script: `plain_wids.py TRAIN TEST`. It compares no models."""

import sys
from typing import IO

import pandas as pd
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.model_selection import cross_val_predict

BASELINE = "a cross-validated scikit-learn booster for each horizon"


def submission(train: str | IO[bytes], test: str | IO[bytes]) -> pd.DataFrame:
    training, new = pd.read_csv(train), pd.read_csv(test)
    inputs = new.columns.drop("event_id")
    for hours in (12, 24, 48, 72):
        hit = (training["event"] == 1) & (training["time_to_hit_hours"] <= hours)
        booster = HistGradientBoostingClassifier()
        cross_val_predict(booster, training[inputs], hit, method="predict_proba")
        new[f"prob_{hours}h"] = booster.fit(training[inputs], hit).predict_proba(new[inputs])[:, 1]
    return new.drop(columns=inputs)


if __name__ == "__main__":
    submission(*sys.argv[1:]).to_csv(sys.stdout, index=False)
