import io

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import average_precision_score

from core.ignitions.model import read_card
from core.study.heat_skill import heat_skill
from tests.support.heat import ORIGIN, burning, seen
from tests.support.records import simulated_records

pytestmark = pytest.mark.slow


def with_simulated_heat(records):
    """Most large fires, and a few others, are hot at their report. A fire far off shows that East scanned."""
    random = np.random.default_rng(0)
    is_hot = random.random(len(records)) < np.where(records["final_acres"] >= 100, 0.7, 0.03)
    time = pd.to_datetime(records["discovered_at"], utc=True) - pd.Timedelta(minutes=10)
    scans = records[["latitude", "longitude"]].assign(time=time, satellite="G19", tier="good", frp_mw=500.0)
    return pd.concat([scans[is_hot], scans.assign(**ORIGIN)])


def test_train_learns_heat_and_says_what_it_adds_on_unseen_weeks(cli, tmp_path):
    records = simulated_records(years=(2022, 2023))
    records["discovered_at"] = records["discovered_at"].dt.tz_localize("UTC")
    records.to_csv(tmp_path / "records.csv", index=False)
    with_simulated_heat(records).to_csv(tmp_path / "heat.csv", index=False)
    result = cli(
        "train", tmp_path / "records.csv", "--heat", tmp_path / "heat.csv", "--output", tmp_path / "m"
    )
    assert "leaving out a week at a time" in result.err

    card = read_card(tmp_path / "m")
    skill = card["heat"]["first_sight"]
    assert card["terms"][-1] == "heat"
    assert skill["with_heat"]["average_precision"][0] > skill["without_heat"]["average_precision"][0] + 0.2


def test_add_heat_says_how_much_it_would_fetch_before_it_stops_offline(cli, tmp_path, home, monkeypatch):
    monkeypatch.setenv("SECOND_ENGINE_GOES_URL", "http://127.0.0.1:1/{number}")  # never asked
    simulated_records(years=(2022, 2023)).to_csv(tmp_path / "records.csv", index=False)
    result = cli("train", tmp_path / "records.csv", "--add-heat", "--output", tmp_path / "m")
    assert result.code == 1
    assert " GB" in result.err
    assert not (tmp_path / "m").exists()


def test_the_figures_are_scikit_learns_and_hottest_first_breaks_ties_by_size():
    random = np.random.default_rng(0)
    fires = simulated_records(400).assign(outcome=lambda fires: fires["final_acres"] >= 100)
    peak = np.where(random.random(400) < 0.1, random.uniform(50, 900, 400), np.nan)
    fires = fires.assign(probability=random.random(400), without_heat=0.1, heat_peak_mw=peak)
    skill = heat_skill(fires)
    hottest = 1e6 * np.nan_to_num(peak) + fires["acres"]
    for name, score in {"with_heat": fires["probability"], "hottest_first": hottest}.items():
        expected = average_precision_score(fires["outcome"], score)
        assert skill[name]["average_precision"][0] == pytest.approx(expected, abs=1e-6)
        top = fires["outcome"][pd.Series(score).nlargest(20).index]
        assert skill[name]["recall_top"][0] == pytest.approx(top.sum() / fires["outcome"].sum(), abs=1e-6)


@pytest.mark.parametrize("model", ["us", "us-2025", "us-2024"])
def test_each_us_model_raises_a_hot_fire_lowers_a_clear_one_and_leaves_an_unseen_one(cli, tmp_path, model):
    seen(burning(30, 5, 2500.0)).pixels.to_csv(tmp_path / "heat.csv", index=False)
    fires = pd.DataFrame({"latitude": [31, 32, 64.8], "longitude": [-84, -85, -147.7], "acres": 0.1})
    times = {"discovered_at": "2026-07-10T20:00Z", "as_of": "2026-07-10T22:00Z"}
    fires.assign(**times).to_csv(tmp_path / "fires.csv", index=False)
    without, scored = (
        pd.read_csv(io.StringIO(cli("score", tmp_path / "fires.csv", "--model", model, "--heat", heat).out))
        for heat in ("off", tmp_path / "heat.csv")
    )
    assert np.sign(scored["probability"] - without["probability"]).tolist() == [1, -1, 0]
    assert scored["probability"][0] > 0.3
    assert scored["reason"][0].startswith("Raised by: satellite heat of 2,500 MW")
    assert scored["heat_mw"].fillna(-1).tolist() == [2500, 0, -1]
