"""What a user would write with pandas and LightGBM: trees as large as ours, on a file's own columns.

It has no checks, no town or place history, no network, no backtest and no reasons.

    python -m benchmarks.stock_model train RECORDS MODEL TIME FINAL_SIZE LARGE INPUT...
    python -m benchmarks.stock_model score FIRES MODEL TIME INPUT...
"""

import sys

import joblib
import pandas as pd
from lightgbm import LGBMClassifier
from sklearn.calibration import CalibratedClassifierCV


def inputs(fires: pd.DataFrame, time: str, columns: tuple[str, ...]) -> pd.DataFrame:
    found = pd.to_datetime(fires[time], format="ISO8601", errors="coerce")
    table = fires[list(columns)].assign(day=found.dt.day_of_year, hour=found.dt.hour)
    return table.astype(dict.fromkeys(table.select_dtypes("str"), "category"))


def train(records: str, model: str, time: str, final_size: str, large: str, *columns: str) -> None:
    fires = pd.read_csv(records)
    trees = LGBMClassifier(n_estimators=500, learning_rate=0.04, num_leaves=16, verbose=-1)
    calibrated = CalibratedClassifierCV(trees, ensemble=False)
    joblib.dump(calibrated.fit(inputs(fires, time, columns), fires[final_size] >= float(large)), model)


def score(path: str, model: str, time: str, *columns: str) -> None:
    fires = pd.read_csv(path)
    chances = joblib.load(model).predict_proba(inputs(fires, time, columns))[:, 1]
    fires.assign(probability=chances).to_csv(sys.stdout, index=False)


if __name__ == "__main__":
    {"train": train, "score": score}[sys.argv[1]](*sys.argv[2:])
