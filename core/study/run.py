"""From files of records to a study: results.json and report.html."""

import logging
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict
from datetime import date
from pathlib import Path
from typing import Any

import joblib
import pandas as pd

from ..errors import UserError
from ..evaluation.splits import Sealed
from ..extras import require_extra
from ..ignitions.training.examples import Examples, Recipe
from ..ignitions.training.fitting import Progress
from ..sources.columns.declarations import OUTCOME_COLUMNS, Moment, moments_of
from ..sources.history import read_history
from ..sources.maps.static_layers import as_list
from ..sources.options import ReadOptions
from ..sources.tables.reader import Source, source_name
from .experiments import breakdowns, comparison, families, ladder, named, reliance, sanity, search, transfer
from .fit_runner import FitRunner, fit_cache
from .heat_skill import heat_scorecard, weigh_heat
from .openings import Opening, describe_period, record_opening
from .paired_scores import counts_of, units_of
from .periods import Periods, before, choose_periods
from .plan import FULL, Plan, StudyEffort
from .report.findings import findings, negative_results
from .report.html import report_page
from .results import Results, load_results, save_results
from .time_split import TimeSplit, fit_split, known_at
from .train import HeatSource, load_records

_FEWEST_ROWS_FOR_WORKERS = 5000  # starting them takes longer than small fits


def study(
    paths: Source | Iterable[Source],
    output: Path,
    options: ReadOptions | None = None,
    recipe: Recipe | None = None,
    plan: Plan | None = None,
    progress: Progress | None = None,
    heat: HeatSource | None = None,
) -> Results:
    """Prove or refute the model that `train` makes from these records. A rerun reuses every finished fit."""
    require_extra("tuning", "A study")
    output, given, plan = Path(output), as_list(paths), plan or Plan()
    report = progress or (lambda *_: None)
    if output.exists() and not output.is_dir():
        raise UserError(f"{output} is a file. Name a folder for the study.")
    carried = (load_results(output) or {}).get("looks", {}).get("openings", [])
    report("Reading", 0, 1)
    history, examples = load_records(given, options, recipe, heat)
    periods = choose_periods(examples, plan)
    wanted = named.find_named(history, plan.named)
    if plan.transfer:
        transfer.check_regions(examples, plan.transfer)
    output.mkdir(parents=True, exist_ok=True)

    runner = FitRunner(fit_cache(), report, -1 if len(examples.rows) > _FEWEST_ROWS_FOR_WORKERS else 1)
    openings: list[Opening] = []
    tested = describe_period(examples.fires[examples.fires["discovered_at"] >= periods.test_start])
    sealed = Sealed(
        (history, examples), lambda fixed: openings.extend(record_opening(tested, fixed, carried))
    )
    development = before(examples, periods.test_start)
    del history, examples

    validation = fit_split(development, periods.validation_start, plan.effort, runner, "Fitting the recipe")
    results, choices = _develop(
        validation, development, periods, _later_columns(given, options), plan.effort, runner
    )
    span = validation.scored["year"].nunique()
    earlier = breakdowns.earlier_splits(development, periods.validation_start, span, plan.effort, runner)
    sealed.commit(choices)

    splits = [*(("training", split) for split in earlier), ("validation", validation)]
    results = {
        "records": [source_name(source) for source in given],
        "is_quick": plan.effort != FULL,
        "effort": asdict(plan.effort),
        **_test(sealed, periods, splits, wanted, plan, runner),
        **results,
        "choices": choices,
        "looks": {"purposes": sealed.looks, "openings": openings},
    }
    results = {"findings": findings(results), "negative_results": negative_results(results), **results}
    save_results(results, output)
    (output / "report.html").write_text(report_page(results), encoding="utf-8")
    return results


def _develop(
    split: TimeSplit,
    development: Examples,
    periods: Periods,
    later: pd.DataFrame,
    effort: StudyEffort,
    runner: FitRunner,
) -> tuple[Results, dict[str, Any]]:
    """Every choice, and every experiment that could prompt one. No fire of the test period gets here."""
    recipe = development.recipe
    searches = search.compare_searches(split, effort, runner, recipe.seed)
    settings = searches["best"][searches["winner"]]["settings"]
    choices = {"settings": settings, "index": comparison.choose_index(split), "seed": recipe.seed}
    compared = comparison.compare_learners(split, choices, runner, "Fitting rival learners", in_sample=True)
    learners = compared["learners"]
    choices |= {
        "best_learner": max(learners, key=lambda name: learners[name]["average_precision"][0]),
        "inputs": [feature.name for feature in split.features],
        # Any change to the recipe, in its options or its code, shows in the chances that it gives.
        "recipe": joblib.hash(split.scored["probability"].to_numpy().round(6))[:12],
    }
    known = known_at(development, periods.validation_start, effort)
    results = {
        "search": searches,
        "validation": compared,
        "seeds": comparison.seed_spread(split, known, choices, effort, runner),
        "families": families.add_families(split, effort, runner),
        "permutation": reliance.permute_families(split, effort, runner),
        "correlations": reliance.correlations(split),
        "shap": reliance.shap_summary(split),
        "thresholds": families.other_thresholds(split, runner),
        "ladder": ladder.leak_ladder(split, later, runner),
        "shuffled": sanity.shuffled_labels(split, effort, runner),
        "class_weights": sanity.class_weights(split, effort, runner),
    }
    return results, choices


def _test(
    sealed: Sealed[tuple[pd.DataFrame, Examples]],
    periods: Periods,
    splits: Sequence[tuple[str, TimeSplit]],
    wanted: Sequence[dict[str, Any]],
    plan: Plan,
    runner: FitRunner,
) -> Results:
    (_, examples), choices = sealed.look("The learners and baselines")
    split = fit_split(examples, periods.test_start, plan.effort, runner, "Refitting the recipe for the test")
    splits = [*splits, ("test", split)]
    results = {
        **_setting(examples, periods, split),
        "test": comparison.compare_learners(split, choices, runner, "Refitting rival learners for the test"),
    }
    (history, _), _ = sealed.look("Skill by region, by age, and within an area and day")
    results["breakdowns"] = breakdowns.break_down(split, history)
    sealed.look("Skill by year")
    results["years"] = breakdowns.skill_by_year(splits)
    if "heat_state" in examples.rows:
        sealed.look("What heat adds")
        scored = pd.concat(
            [own.states.assign(year=at) for at, (_, own) in enumerate(splits)], ignore_index=True
        )
        results["heat"] = heat_scorecard(
            *weigh_heat(scored, {at: own.model for at, (_, own) in enumerate(splits)})
        )
    if wanted:
        sealed.look("Named fires")
    results["named"] = named.score_named(wanted, [own for _, own in splits])
    pair = plan.transfer or transfer.DEFAULT_PAIR
    if transfer.holds(examples, pair):
        sealed.look("Transfer to another region")
        moved = transfer.transfer(examples, periods.test_start, pair, plan.effort, runner)
    else:
        moved = {"skipped": f"These records lack {pair[0]} or {pair[1]}."}
    return results | {"transfer": moved}


def _setting(examples: Examples, periods: Periods, split: TimeSplit) -> Mapping[str, Any]:
    first = examples.rows[examples.rows["is_first"]]
    period = sum(first["discovered_at"] >= start for start in (periods.validation_start, periods.test_start))
    return {
        "threshold_acres": examples.recipe.threshold_acres,
        "moment": split.model.card["moment"],
        "is_simulated": bool(first["is_exercise"].any()),
        "left_out": examples.left_out,
        "interval_units": units_of(split.scored)[1],
        "periods": {
            name: {
                "from": f"{fires['discovered_at'].min():%Y-%m-%d}",
                "to": str(_last_day(fires)),
                **counts_of(fires),
            }
            for name, (_, fires) in zip(
                ("training", "validation", "test"), first.groupby(period), strict=True
            )
        },
    }


def _last_day(fires: pd.DataFrame) -> date:
    """New Year's Eve in America is the next year in UTC."""
    last = fires.nlargest(1, "discovered_at")
    return min(named.local_days(last).item(), last["discovered_at"].item().date())


def _later_columns(given: list[Source], options: ReadOptions | None) -> pd.DataFrame:
    """What the records hold that is known only afterwards, by fire, for the leak ladder alone."""
    logging.disable(logging.WARNING)  # the first reading gave the notices
    try:
        history = read_history(given, options, later=True)
    finally:
        logging.disable(logging.NOTSET)
    later = [name for name, moment in moments_of(history).items() if moment == Moment.LATER]
    fires = history.drop_duplicates("fire_id").set_index("fire_id")
    return fires[[name for name in later if name not in OUTCOME_COLUMNS]]
