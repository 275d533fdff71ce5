"""How far the Case page's two shortcuts are from the real thing: greedy picks, and a backtest's counts.

It plays the real fires of 2025 and 2026, with a 45-minute limit and towns as candidates. A near tie between
stations can fall either way, so one area's figure from counts is rougher than the total.
"""

from dataclasses import replace
from itertools import combinations_with_replacement
from pathlib import Path

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.optimize import LinearConstraint, milp

from core.decisions.analysis.backtest import Backtest, load_backtest
from core.decisions.analysis.case import Case, Terms, make_case, picking_terms
from core.decisions.analysis.case_boundary import SPOT, Boundary, town_sites
from core.decisions.analysis.case_record import lowest_threshold, record_of_counts, record_of_rows
from core.decisions.analysis.cost import DEFAULT_RATIO
from core.decisions.analysis.stations import all_out, pick_stations, play_fleets
from core.decisions.dispatch.areas import Area
from core.decisions.dispatch.send_threshold import BUSY_HOURS
from core.evaluation.intervals import Codes
from core.evaluation.tally import Floats
from core.ignitions.model import load_model
from core.ignitions.training.walk_forward import walk_forward
from core.places.counties import locate
from core.settings import SHIPPED_MODELS
from core.study.train import load_records
from research.figures.escalation import us_files

_UNSEEN_BY = {2025: "us-2024", 2026: "us-2025"}
_DRIVE_MINUTES, _ADDED = 45, 2
# Counties are chosen by their fires, not their escalations, so that a lucky season does not choose them.
_FEWEST_FIRES = 60
_SOLVED_FLEETS, _SOLVED_SITES = (2, 3, 5), 30


def published_figures(data: Path) -> dict[str, float]:
    examples = load_records(us_files(data))[1]
    examples = replace(examples, rows=examples.rows[examples.rows["is_first"]])
    scored = walk_forward(examples, {year: load_model(name) for year, name in _UNSEEN_BY.items()})
    return case_figures(scored[scored["is_benchmark"]])


def case_figures(scored: pd.DataFrame) -> dict[str, float]:
    """Two engines for each busy county with none, and for California, whose cities dwarf its wildland."""
    backtest = load_backtest(SHIPPED_MODELS / "us")
    assert backtest is not None
    backtest = backtest.where({"year": [*_UNSEEN_BY]})
    rows = scored[["probability", "outcome", *SPOT, "discovered_at", "as_of", "year"]].reset_index(drop=True)
    fires = locate(rows["latitude"], rows["longitude"]).value_counts()
    found, gaps, missed = [], [], []
    for state, county in fires.index[fires >= _FEWEST_FIRES]:
        if not (cases := _both_ways(rows, backtest, Area(state, county))):
            continue
        found.append(pd.concat({name: case.usual.loc[_ADDED] for name, case in cases.items()}))
        gaps += _greedy_gaps(cases["rows"])
        missed.append(_played_gap(cases["rows"]))
    table, (played, best) = pd.DataFrame(found), np.sum(missed, axis=0)
    ours, true = table["counts"], table["rows"]
    has_any = true["escalations"] > 0
    california = _both_ways(rows, backtest, Area("CA"))
    figures = {
        "counties": len(table),
        "counties_with_escalations": has_any.sum(),
        "escalations": true["escalations"].sum(),
        **{
            f"{side}_{name}": table[side][name].sum()
            for side in california
            for name in ("gain", "within_reach", "hindsight_gain")
        },
        **{f"california_{side}": case.usual.loc[_ADDED, "gain"] for side, case in california.items()},
        "error": (ours["gain"] - true["gain"])[has_any].abs().mean(),
        "mean_gain": true["gain"][has_any].mean(),
        "in_range": true["gain"]
        .between(ours["gain_low"].round(1), ours["gain_high"].round(1))[has_any]
        .mean(),
        "solved": len(gaps),
        "solved_exactly": np.mean(np.array(gaps) < 1e-4),
        "mean_gap": np.mean(gaps),
        "worst_gap": np.max(gaps),
        "played": played,
        "best_played": best,
    }
    return {f"case.{name}": float(value) for name, value in figures.items()}


def _both_ways(rows: pd.DataFrame, backtest: Backtest, area: Area) -> dict[str, Case]:
    """The case from the real `rows` and from the backtest's `counts`; neither, for ground with no town."""
    boundary = Boundary(area.label, area)
    counted, near = record_of_counts(backtest, boundary), rows[boundary.is_near(rows)]
    real = replace(record_of_rows(near, boundary, backtest), seasons=counted.seasons)
    towns = town_sites(boundary, real.fires)
    if towns.empty:
        return {}
    terms = Terms(_DRIVE_MINUTES, BUSY_HOURS, lowest_threshold(backtest, counted, DEFAULT_RATIO))
    return {
        "rows": make_case(real, towns[:0], towns, terms),
        "counts": make_case(counted, towns[:0], towns, terms),
    }


def worth_of(minutes: sparse.csr_array, worth: Floats, loads: Floats, standing: Codes, picks: Codes) -> float:
    """What `pick_stations` raises, for some picks over none."""
    before, after = ((minutes[:, each] > 0).sum(axis=1) for each in (standing, np.r_[standing, picks]))
    out, fires = all_out(loads, len(standing) + len(picks)), np.arange(len(worth))
    return float(worth @ (out[fires, before] - out[fires, after]))


def best_worth(minutes: sparse.csr_array, worth: Floats, loads: Floats, standing: Codes, added: int) -> float:
    """The most that any picks are worth, by integer programming: engines at each site, and steps of cover."""
    reach, (fires, sites) = (minutes > 0).toarray(), minutes.shape
    turns = reach[:, standing].sum(axis=1)[:, None] + np.arange(added)
    steps = worth[:, None] * np.take_along_axis(
        -np.diff(all_out(loads, len(standing) + added)), turns, axis=1
    )
    kinds, kind = np.unique(reach, axis=0, return_inverse=True)
    steps = sparse.csr_array((np.ones(fires), (kind, np.arange(fires)))) @ steps
    is_site = np.r_[np.ones(sites), np.zeros(steps.size)]
    covering = sparse.hstack([-kinds.astype(float), sparse.kron(sparse.eye(len(kinds)), np.ones((1, added)))])
    limits = [LinearConstraint(covering, ub=0), LinearConstraint(is_site, ub=added)]
    gains, most = np.r_[np.zeros(sites), steps.ravel()], np.where(is_site, added, 1)
    return -milp(
        -gains, integrality=is_site, bounds=(0, most), constraints=limits, options={"mip_rel_gap": 0}
    ).fun


def _greedy_gaps(case: Case) -> list[float]:
    """The share of the best picks' worth that greedy ones lose, among the county's largest towns."""
    given = (*picking_terms(case.record, case.sites[:_SOLVED_SITES], case.terms), np.array([], int))
    bests = {added: best_worth(*given, added) for added in _SOLVED_FLEETS}
    return [
        1 - worth_of(*given, pick_stations(*given, added)[0]) / best for added, best in bests.items() if best
    ]


def _played_gap(case: Case) -> tuple[int, int]:
    """Escalations reinforced from the picked pair of towns, and from the best pair in hindsight."""
    fires, none = case.record.fires, np.array([], int)
    minutes, *weights = picking_terms(case.record, case.sites[:_SOLVED_SITES], case.terms)
    is_sent = (fires["chance"] >= case.terms.threshold).to_numpy()
    asking, hours, outcome = (
        minutes[is_sent],
        *(fires[name].to_numpy()[is_sent] for name in ("hours", "outcome")),
    )

    def reinforced(picks: Codes) -> int:
        return int(outcome @ play_fleets(asking, hours, none, picks, case.terms.busy_hours)[:, -1])

    pairs = combinations_with_replacement(np.flatnonzero(outcome @ asking), _ADDED)
    best = max((reinforced(np.array(pair)) for pair in pairs), default=0)
    return reinforced(pick_stations(minutes, weights[0], weights[1], none, _ADDED)[0]), best
