"""Fitting, blending and calibrating a model, with the folds that this takes.

The blend is a weighted mean of the booster's and the network's log odds. Its weight is the one with the least
log loss on folds that left the rows out. The calibration, and then the terms, are fitted on those same
held-out scores. A fold keeps all of a fire's states together.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from joblib import Memory, Parallel, delayed
from scipy.special import expit
from threadpoolctl import threadpool_limits

from ...evaluation.blending import hill_climb
from ...evaluation.calibration import Sigmoid, fit_sigmoid
from ...evaluation.intervals import degree_blocks
from ...evaluation.metrics import log_loss
from ...places.surface import Surface
from ...sources.columns.declarations import Moment
from ..booster import Booster
from ..calls import idle_calls
from ..drift import fit_reference
from ..escalation_network import EscalationNetwork
from ..ground import fit_ground
from ..inputs.registry import FAMILIES
from ..inputs.table import Feature, describe_features, input_columns, surface_values, to_table
from ..model import ELSEWHERE, Model, calibrate, final_chances
from ..terms.term import Term
from .boosting import fit_booster
from .examples import FEWEST_ESCALATIONS, Examples, Recipe
from .labels import soft_labels
from .land_surface import Land, fit_terrain
from .networks import fit_networks
from .place_history import fit_place_history
from .terms import fit_terms

Progress = Callable[[str, int, int], None]  # what is being done, steps done, steps in all

MOST_FOLDS = 5
_MOST_ROWS_IN_A_FOLD = 250_000
_FEWEST_ROWS_FOR_WORKERS = 20_000  # fewer are fitted before workers start, unless a caller has started them
_BLOCK_FOLDS = 3
_NEEDED_TO_FIT = ["latitude", "longitude", "discovered_at", "acres", "final_acres", "is_first"]
_LATER_STATE_WEIGHT = 0.4  # one fire's states share one outcome, which trees would learn by heart


@dataclass(frozen=True)
class YearFold:
    """The rows of these years, less one share of their 1° blocks if `block` is set."""

    years: tuple[int, ...]
    block: int | None = None


@dataclass(frozen=True)
class FittedFold:
    features: list[Feature]
    terrain: list[Surface]
    booster: Booster
    network: EscalationNetwork

    def log_odds(self, rows: pd.DataFrame, values: pd.DataFrame) -> pd.DataFrame:
        table = to_table(pd.concat([values, surface_values(rows, self.terrain)], axis=1), self.features)
        scores = {"booster": self.booster.log_odds(table), "network": self.network.log_odds(table)}
        return pd.DataFrame(scores, index=rows.index)


def train_models(
    examples: Examples,
    last_years: Iterable[int],
    progress: Progress | None = None,
    cache: Memory | None = None,
) -> dict[int, Model]:
    """For each of `last_years`, the model that the records up to its end give. They share their folds."""
    spans = {last: tuple(year for year in examples.years if year <= last) for last in last_years}
    folds = list(dict.fromkeys(fold for years in spans.values() for fold in _folds(years)))
    is_large = len(examples.rows) > _FEWEST_ROWS_FOR_WORKERS
    if is_large:
        folds.sort(key=lambda fold: -_fitted_on(examples, fold).sum())
    fit = cache.cache(fit_one_fold) if cache else fit_one_fold
    is_fire = ~idle_calls(examples.rows, examples.recipe.threshold_acres)  # a term speaks for the calls

    def fit_fold(fold: YearFold) -> tuple[YearFold, FittedFold]:
        rows = examples.rows.loc[_fitted_on(examples, fold) & is_fire, _NEEDED_TO_FIT]
        if fold != YearFold(examples.years) and len(rows) > _MOST_ROWS_IN_A_FOLD:
            rows = rows.sample(_MOST_ROWS_IN_A_FOLD, random_state=examples.recipe.seed)
        return delayed(_keyed)(
            fold, fit, rows, examples.values.loc[rows.index], examples.land, examples.recipe
        )

    report = progress or (lambda *_: None)
    report("Fitting", 0, len(folds))
    fitted: dict[YearFold, FittedFold] = {}
    models = {}
    # Large folds are cut one at a time, and their models put together afterwards, to spare memory.
    calls = map(fit_fold, folds) if is_large else [fit_fold(fold) for fold in folds]
    jobs, ahead = (-1, "n_jobs") if is_large else (None, "2 * n_jobs")
    workers = Parallel(jobs, return_as="generator_unordered", pre_dispatch=ahead, batch_size=1)
    with threadpool_limits(1):
        for fold, members in workers(calls):
            fitted[fold] = members
            report("Fitting", len(fitted), len(folds))
            if not is_large or len(fitted) == len(folds):
                for last, years in spans.items():
                    if last not in models and fitted.keys() >= {*_folds(years)}:
                        models[last] = _assemble(examples, years, fitted)
    return {last: models[last] for last in spans}


def fit_one_fold(rows: pd.DataFrame, values: pd.DataFrame, land: Land | None, recipe: Recipe) -> FittedFold:
    """The terrain surface, the booster and the network, from these rows alone."""
    threshold = recipe.threshold_acres
    terrain = fit_terrain(land, rows[rows["is_first"]], threshold, recipe.seed) if land else []
    values = pd.concat([values, surface_values(rows, terrain)], axis=1)
    features = describe_features(values)
    table = to_table(values, features)
    labels = soft_labels(rows["acres"], rows["final_acres"], threshold)
    weights = np.where(rows["is_first"], 1, _LATER_STATE_WEIGHT)
    booster = fit_booster(table, features, labels, {"seed": recipe.seed, **recipe.booster}, weights)
    return FittedFold(features, terrain, booster, fit_networks(table, features, rows, threshold, recipe.seed))


def _keyed(fold: YearFold, fit: Callable[..., FittedFold], *arguments: Any) -> tuple[YearFold, FittedFold]:
    with threadpool_limits(1):
        return fold, fit(*arguments)


def _folds(years: tuple[int, ...]) -> list[YearFold]:
    return [YearFold(years), *_inner_folds(years)]


def _inner_folds(years: tuple[int, ...]) -> list[YearFold]:
    """Leave out one year at a time; of many years, every fifth; of one, a third of the ground."""
    if len(years) == 1:
        return [YearFold(years, block) for block in range(_BLOCK_FOLDS)]
    left_out = [years[start::MOST_FOLDS] for start in range(min(len(years), MOST_FOLDS))]
    return [YearFold(tuple(year for year in years if year not in own)) for own in left_out]


def _known_by(examples: Examples, fires: pd.DataFrame, last_year: int) -> pd.Series:
    """Whether each fire had ended by the end of that year. The newest year takes all that is on record."""
    return (fires["ended_at"].dt.year <= last_year) | (last_year == examples.years[-1])


def _fitted_on(examples: Examples, fold: YearFold) -> pd.Series:
    rows = examples.rows
    chosen = rows["year"].isin(fold.years) & _known_by(examples, rows, fold.years[-1])
    if fold.block is None:
        return chosen
    blocks = degree_blocks(rows["latitude"], rows["longitude"])
    if np.unique(blocks[chosen]).size < 4 * _BLOCK_FOLDS:
        blocks = pd.factorize(rows["fire_id"])[0]
    return chosen & ((blocks + blocks // 360) % _BLOCK_FOLDS != fold.block)


def _held_out_log_odds(
    examples: Examples, fold: YearFold, members: FittedFold, rows: pd.DataFrame
) -> pd.DataFrame:
    """Scores for rows that a fold left out, with place history from that fold's own years, as in service.

    With the thin history known then, early years score too low, and calibration would inflate every chance.
    """
    values = examples.values.loc[rows.index]
    if fold.block is None:
        fires = examples.fires[_known_by(examples, examples.fires, fold.years[-1])]
        year = np.searchsorted(examples.years[:-1], fires["discovered_at"].dt.year)
        fires = fires[np.isin(np.array(examples.years)[year], fold.years)]
        history = surface_values(
            rows, fit_place_history(fires, examples.grids, examples.recipe.threshold_acres)
        )
        values = values.assign(**history)
    return members.log_odds(rows, values)


def _held_out(
    examples: Examples, years: tuple[int, ...], fitted: dict[YearFold, FittedFold]
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """These years' rows, telling ones too, and each member's log odds from a fold that left them out."""
    sampled = examples.rows.index
    if more := examples.telling:
        ours = more.rows["fire_id"].isin(examples.rows["fire_id"]) & more.rows["year"].isin(examples.years)
        rows, values = (
            pd.concat([examples.rows, more.rows[ours]]),
            pd.concat([examples.values, more.values[ours]]),
        )
        examples = replace(examples, rows=rows, values=values)
    own = _fitted_on(examples, YearFold(years))
    held_out = []
    for fold in _inner_folds(years):
        unseen = (
            ~examples.rows["year"].isin(fold.years) if fold.block is None else ~_fitted_on(examples, fold)
        )
        rows = examples.rows[own & unseen]
        if len(rows):
            rows = rows.sample(min(len(rows), _MOST_ROWS_IN_A_FOLD // 2), random_state=0)
            held_out.append(_held_out_log_odds(examples, fold, fitted[fold], rows))
    scores = pd.concat(held_out)
    return examples.rows.loc[scores.index].assign(is_sampled=scores.index.isin(sampled)), scores


def _assemble(examples: Examples, years: tuple[int, ...], fitted: dict[YearFold, FittedFold]) -> Model:
    own = _fitted_on(examples, YearFold(years))
    rows, scores = _held_out(examples, years, fitted)
    is_fair = (rows["is_sampled"] & ~idle_calls(rows, examples.recipe.threshold_acres)).to_numpy()
    weights = hill_climb(scores[is_fair], rows["outcome"][is_fair], _calibrated_loss)
    log_odds = scores.to_numpy() @ weights.to_numpy()
    calibrations = _calibrations(rows[is_fair], expit(log_odds[is_fair]))
    calibrated = calibrate(calibrations, log_odds, rows["region"])
    terms = fit_terms(rows, calibrated, examples.recipe.threshold_acres)
    chances, _ = final_chances(calibrations, terms, rows, log_odds)

    members = fitted[YearFold(years)]
    fires = examples.fires[_known_by(examples, examples.fires, years[-1])]
    card = _card(examples, own, fires, members.features, terms)
    return Model(
        card,
        members.features,
        [*members.terrain, *fit_place_history(fires, examples.grids, examples.recipe.threshold_acres)],
        fit_ground(fires),
        members.booster,
        members.network,
        float(weights["network"]),
        calibrations,
        fit_reference(rows.assign(probability=chances)[rows["is_sampled"]], card["inputs"]),
        terms,
    )


def _calibrated_loss(outcome: np.ndarray, log_odds: np.ndarray) -> float:
    raw = expit(log_odds.round(2))  # equal scores are tallied once, which makes each try quick
    return log_loss(outcome, fit_sigmoid(outcome, raw)(raw))


def _calibrations(rows: pd.DataFrame, raw: np.ndarray) -> dict[str, Sigmoid]:
    """One map for each region with enough escalations, and one for all the others."""
    enough = rows["outcome"].groupby(rows["region"]).transform("sum") >= FEWEST_ESCALATIONS
    region = rows["region"].where(enough).fillna(ELSEWHERE)
    maps = {
        name: fit_sigmoid(rows["outcome"].to_numpy()[own], raw[own])
        for name, own in region.groupby(region).indices.items()
    }
    return {ELSEWHERE: fit_sigmoid(rows["outcome"], raw)} | maps


def _card(
    examples: Examples, is_fitted: pd.Series, fires: pd.DataFrame, features: list[Feature], terms: list[Term]
) -> dict[str, Any]:
    first = examples.rows.loc[is_fitted & examples.rows["is_first"], ["discovered_at", "outcome"]]
    inputs = input_columns(features)
    moments = [examples.moments.get(name) or Moment.REPORT for name in inputs]
    threshold = examples.recipe.threshold_acres
    return {
        "name": "model",
        "predicts": f"Whether a reported wildfire reaches {threshold:g} acres, given the usual response.",
        "threshold_acres": threshold,
        "moment": str(max(moments, key=list(Moment).index, default=Moment.REPORT)),
        "features": [feature.name for feature in features],
        "inputs": inputs,
        "terms": [term.name for term in terms],
        "essential_inputs": examples.essential_inputs,
        "uses_weather": any(FAMILIES[feature.family].is_weather for feature in features)
        or any(term.is_weather for term in terms),
        "trained_from": first["discovered_at"].min().isoformat(),
        "trained_until": max(
            fires["discovered_at"].max(), fires["last_seen"].fillna(fires["discovered_at"]).max()
        ).isoformat(),
        "fires": len(first),
        "escalations": int(first["outcome"].sum()),
        "examples": int(is_fitted.sum()),
        "left_out": examples.left_out,
    }
