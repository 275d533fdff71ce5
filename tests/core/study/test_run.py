import json
import re
from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest
from sklearn.metrics import average_precision_score

from core.errors import UserError
from core.ignitions.scoring import score_fires
from core.sources.fires import fires_from_table
from core.study import rival_learners
from core.study.fit_runner import fit_cache
from core.study.names import Ranking
from core.study.plan import Plan
from core.study.report.findings import findings, negative_results
from core.study.report.html import report_page
from core.study.results import is_study_of, load_results
from core.study.run import study
from core.study.train import train
from tests.support.records import simulated_records
from tests.support.study import HOSTILE_NAME, TINY, two_state_records

pytestmark = pytest.mark.slow

RECORDS = two_state_records()
IN_TEST = RECORDS["discovered_at"].dt.year == 2022
RIDGES = [
    f"Ridge@{day:%Y-%m-%d}" for day in RECORDS.loc[RECORDS["name"] == "Ridge", "discovered_at"].sort_values()
]
PLAN = Plan(TINY, named=[*RIDGES, HOSTILE_NAME])


@pytest.fixture(scope="module")
def done(tmp_path_factory):
    folder = tmp_path_factory.mktemp("study")
    RECORDS.to_csv(folder / "records.csv", index=False)
    steps = []
    study(folder / "records.csv", folder / "out", plan=PLAN, progress=lambda *step: steps.append(step))
    return SimpleNamespace(folder=folder, results=load_results(folder / "out"), steps=steps)


@pytest.fixture(scope="module")
def as_trained(done):
    """The test year, scored as the board would by the model that `train` makes from earlier years."""
    model = train(done.folder / "records.csv", done.folder / "model", through=2021, cache=fit_cache())
    fires = RECORDS[IN_TEST].drop(columns=["final_acres", "PrimaryFuelModel"])
    chances = score_fires(fires_from_table(fires, "test"), model)["probability"].to_numpy()
    return SimpleNamespace(model=model, fires=RECORDS[IN_TEST].assign(probability=chances))


def test_periods_are_in_time_order(done):
    spans = [(period["from"][:4], period["to"][:4]) for period in done.results["periods"].values()]
    assert spans == [("2019", "2020"), ("2021", "2021"), ("2022", "2022")]
    assert all(row["fitted_through"] < str(row["year"]) for row in done.results["years"])
    assert [row["year"] for row in done.results["years"]] == [2020, 2021, 2022]
    assert len({doing for doing, *_ in done.steps}) > 10


def test_the_headline_is_that_of_the_model_that_train_makes(done, as_trained):
    fires = as_trained.fires
    expected = average_precision_score(fires["final_acres"] >= 100, fires["probability"])
    assert done.results["test"]["learners"][Ranking.RECIPE]["average_precision"][0] == pytest.approx(
        expected, abs=1e-5
    )
    assert not is_study_of(done.results, as_trained.model.card)  # which has not learnt from the last year


def test_it_finds_the_inputs_that_matter_and_reports_the_rest_as_negative(done):
    results = done.results
    assert {row["family"] for row in results["permutation"]["families"][:2]} == {"size", "weather"}
    assert {row["input"] for row in results["shap"]["inputs"][:2]} == {"Size so far", "Relative humidity"}
    idle = {row["sentence"].split()[1] for row in results["negative_results"] if row["topic"] == "Inputs"}
    assert len(idle) >= 4  # of seven that mean nothing
    assert not idle & {"size", "weather"}


def test_leaks_fake_skill_and_shuffled_labels_have_none(done):
    rungs = {rung["leak"]: rung for rung in done.results["ladder"]["rungs"]}
    for leak in ("Only whether later columns are filled in", "Final size as size so far"):
        assert rungs[leak]["average_precision"][0] > 0.95 > rungs["No leak"]["average_precision"][2]
        assert rungs[leak]["tripwire_catches"]
    assert rungs["Oversampling before the split"]["faked"][0] > rungs["Random split"]["faked"][0]
    assert done.results["shuffled"]["passes"]


def test_balanced_weights_overstate_risk_and_recalibration_repairs_it(done):
    _, weighted, _, repaired = (
        row["expected_to_observed"][0] for row in done.results["class_weights"]["variants"]
    )
    assert weighted > 1.3
    assert repaired == pytest.approx(1, abs=0.25)


def test_the_same_law_transfers_from_california_to_florida(done):
    moved = done.results["transfer"]
    assert (moved["source_fires"]["years"], moved["scored_fires"]["years"]) == ([2019, 2021], [2022, 2022])
    assert moved["models"]["transferred"]["roc_auc"][0] > 0.75


def test_a_named_fire_is_scored_only_by_a_model_that_never_saw_it(done, as_trained):
    seen, unseen, _ = done.results["named"]
    assert "probability" not in seen
    day = as_trained.fires[as_trained.fires["discovered_at"].dt.strftime("%Y-%m-%d") == unseen["date"]]
    chance = day.loc[day["name"] == "Ridge", "probability"].item()
    assert unseen["probability"] == pytest.approx(chance, abs=1e-5)
    assert (unseen["rank"], unseen["fires"]) == ((day["probability"] >= chance).sum(), len(day))


def test_the_report_stands_alone_and_keeps_names_as_text(done):
    page = (done.folder / "out" / "report.html").read_text(encoding="utf-8")
    assert page == report_page(done.results)
    assert not re.search(r"<script|<link|<img|https?:|url\(|\bnan\b|\bNone\b", page)
    assert "&lt;b&gt;x&lt;/b&gt;" in page


def test_findings_follow_the_figures_when_they_are_bad(done):
    results = json.loads(json.dumps(done.results))
    for baseline in results["test"]["baselines"].values():
        baseline["recipe_gain"] = [-0.05, -0.09, -0.01]
    results["shuffled"]["passes"] = False
    assert findings(results)[0].startswith("The model loses to the best simple ranking")
    assert any("DISTRUST" in sentence for sentence in findings(results))
    assert negative_results(results)[0]["sentence"] == "On the test, the recipe loses to climatology."


def test_a_rerun_refits_no_rival_and_counts_as_another_look(done, tmp_path, monkeypatch):
    monkeypatch.setattr(rival_learners, "_lightgbm", None)
    again = study(done.folder / "records.csv", tmp_path, plan=PLAN)
    assert again["test"] == done.results["test"]
    assert len(again["looks"]["openings"]) > len(done.results["looks"]["openings"])
    assert "all with the same choices" in again["findings"][-1]


def test_the_test_periods_outcomes_change_no_choice(done, tmp_path):
    scrambled = RECORDS.copy()
    scrambled.loc[IN_TEST, "final_acres"] = np.random.default_rng(0).permutation(
        RECORDS["final_acres"][IN_TEST]
    )
    scrambled.to_csv(tmp_path / "records.csv", index=False)
    study(tmp_path / "records.csv", tmp_path, plan=replace(PLAN, named=()))
    other = load_results(tmp_path)
    for part in ("choices", "search", "validation", "families", "ladder", "class_weights"):
        assert other[part] == done.results[part]
    assert other["test"]["learners"][Ranking.RECIPE]["roc_auc"][0] == pytest.approx(0.5, abs=0.1)


@pytest.mark.parametrize(
    ("plan", "message"),
    [
        (Plan(named=["Ridge"]), r"2 fires fit Ridge\. .* Ridge@20"),
        (Plan(named=["Nowhere"]), "no fire called Nowhere"),
        (Plan(named=["Ridge@July"]), "should look like"),
        (Plan(transfer=("CA", "TX")), "no fires in TX"),
        (Plan(train_through=2021, validate_through=2020), "must end in an earlier year"),
        (Plan(validate_through=2022), "0 to test on"),
    ],
)
def test_a_plan_that_the_records_cannot_meet_is_refused_before_any_fit(done, tmp_path, plan, message):
    with pytest.raises(UserError, match=message):
        study(done.folder / "records.csv", tmp_path / "out", plan=plan)
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize(
    ("records", "options", "message"),
    [
        (simulated_records(years=(2021,)), ["--single-year"], "single year"),
        (simulated_records(120), [], "Too few escalations"),
        (simulated_records().drop(columns="final_acres"), [], "final_acres"),
    ],
)
def test_the_command_names_what_the_records_lack(cli, tmp_path, records, options, message):
    records.to_csv(tmp_path / "records.csv", index=False)
    ran = cli("study", tmp_path / "records.csv", "--output", tmp_path / "out", *options)
    assert (ran.code, message in ran.err) == (2, True)


def test_another_programs_results_are_not_written_over(cli, tmp_path):
    (tmp_path / "results.json").write_text('{"mine": 1}')
    assert "does not hold a study" in cli("study", "records.csv", "--output", tmp_path).err
    assert (tmp_path / "results.json").read_text() == '{"mine": 1}'
