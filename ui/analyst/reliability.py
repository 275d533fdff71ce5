"""The sections of the Reliability page."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
import streamlit as st

from core.decisions.analysis import reliability
from core.decisions.analysis.track_record import NO_YEAR, UNKNOWN
from core.evaluation.reliability import FEWEST_POSITIVES

from ..shell import text
from ..shell.browser import is_phone
from ..shell.choices import choose_tab
from .download import offer_download
from .number_words import NONE, amount, interval, portion
from .reliability_charts import reliability_chart, score_histogram, verdict_colours, verdict_map
from .track_record import ChosenRecord

_THREE, _TWO = "{:.3f}".format, "{:.2f}".format
_MEASURES: dict[str, tuple[str, Callable[[float], str], str]] = {
    "brier_skill": (
        "Brier skill",
        _THREE,
        "Error saved against always giving the base rate. Under 0 is worse",
    ),
    "ece": ("Calibration error", "{:.2%}".format, "Usual gap between the chance given and what happened"),
    "calibration_slope": ("Slope", _TWO, "1 is right. Under 1, chances are too extreme"),
    "calibration_intercept": ("Intercept", "{:+.2f}".format, "0 is right. Under 0, risk is overstated"),
    "average_precision": ("Average precision", _THREE, "How well escalations gather at the top"),
    "roc_auc": ("ROC AUC", _THREE, "How often an escalation outranks another fire. 0.5 is a coin"),
}


def show_verdict(source: ChosenRecord) -> None:
    whole = source.computed(reliability.overall, source.model)
    counts = f"In all, {whole['escalations']:,.0f} escalated where {amount(whole['expected'])} were expected"
    if whole["verdict"] == reliability.Verdict.NOT_ENOUGH:
        st.header("Not enough data to judge these chances.", anchor=False)
        st.markdown(f"{counts}. A verdict needs {FEWEST_POSITIVES} escalations.")
        return
    curves = source.computed(reliability.curves)
    headline, flaw = reliability.verdict_in_words(whole, curves[curves["model"] == source.model])
    st.header(headline, anchor=False)
    ratio = f"{whole['ratio']:.2f} times as many{interval(whole['ratio_low'], whole['ratio_high'], _TWO)}"
    st.markdown(f"{counts}: {ratio}. {flaw} {_latest_year(source)}")


def _latest_year(source: ChosenRecord) -> str:
    """Good years can hide a bad one in the total, and the latest says most about the next."""
    years = source.computed(reliability.by_group, source.model, "year")
    years = years[years["year"] != NO_YEAR]
    if len(years) < 2:
        return ""
    last = years.iloc[-1]
    if last["verdict"] not in (reliability.Verdict.HIGH, reliability.Verdict.LOW):
        return ""
    way = "overstated" if last["verdict"] == reliability.Verdict.HIGH else "understated"
    return (
        f"  \n**In {last['year']}, the latest year, the model {way} risk:** "
        f"{last['escalations']:,.0f} escalated where {amount(last['expected'])} were expected, "
        f"or {last['ratio']:.2f} for each one expected"
        f"{interval(last['ratio_low'], last['ratio_high'], _TWO)}."
    )


def show_curves(source: ChosenRecord, log: bool) -> None:
    curves = source.computed(reliability.curves).sort_values(
        "model", key=lambda names: names != source.model, kind="stable"
    )
    histogram, card = (
        source.computed(reliability.histogram, source.model, log),
        source.computed(reliability.scorecard, source.model),
    )
    left, right = st.columns([3, 2], gap="medium")
    with left, st.container(gap=None):
        st.vega_lite_chart(reliability_chart(curves, "model", log, 380), width="stretch")
        st.vega_lite_chart(score_histogram(histogram, log), width="stretch")
    with right:
        _show_scorecard(card[card["model"] == source.model].set_index("metric"))
    with st.container(horizontal=True):
        offer_download(source.provenance, curves, "reliability", "Download the curve")
        offer_download(source.provenance, histogram, "scores", "Download the histogram")
        offer_download(source.provenance, card, "metrics", "Download the measures")
    if card["model"].nunique() > 1:
        _show_comparison(card, source.model)


def show_recalibration(source: ChosenRecord, log: bool) -> None:
    st.subheader("Would recalibrating help?", anchor=False)
    result = source.computed(reliability.recalibration, source.model)
    if result is None:
        st.markdown(
            f"Not enough data: it takes {FEWEST_POSITIVES} escalations to fit on, and as many to judge."
        )
        return
    st.caption(
        "Raw is the model before its own calibration, where that is on record. "
        "Sigmoid bends its chances smoothly, and keeps the ranking. "
        f"Isotonic fits steps, and fires on one step tie. {result.split}"
    )
    methods = result.curves.groupby("method", sort=False)
    for column, (method, curve) in zip(st.columns(len(methods)), methods, strict=True):
        column.vega_lite_chart(
            reliability_chart(curve, "method", log, 340) | {"title": method}, width="stretch"
        )
    scores = result.scores
    costs = [
        "none"
        if abs(row.ranking_cost) < 1e-9
        else _THREE(row.ranking_cost) + interval(row.ranking_cost_low, row.ranking_cost_high, _THREE)
        for row in scores.itertuples()
    ]
    _show_table(
        pd.DataFrame({"Method": scores["method"]} | _spelled(scores) | {"Average precision lost": costs})
    )
    with st.container(horizontal=True):
        offer_download(source.provenance, result.curves, "recalibration_curves", "Download the curves")
        offer_download(source.provenance, scores, "recalibration")


def show_groups(source: ChosenRecord) -> None:
    st.subheader("Where does it run high or low?", anchor=False)
    column = choose_tab("By", "by", ("Year", "Area", "Cause")).lower()
    table = source.computed(reliability.by_group, source.model, column)
    ratios = [
        NONE if pd.isna(row.ratio) else _TWO(row.ratio) + interval(row.ratio_low, row.ratio_high, _TWO)
        for row in table.itertuples()
    ]
    shown = {
        column.capitalize(): [UNKNOWN if value == NO_YEAR else str(value) for value in table[column]],
        "Verdict": table["verdict"],
        "Fires": table["fires"].map("{:,.0f}".format),
        "Escalated": table["escalations"].map("{:,.0f}".format),
        "Expected": table["expected"].map(amount),
        "Escalated / expected": ratios,
    }
    _show_table(pd.DataFrame(shown | _spelled(table)))
    if len(table) == reliability.MOST_GROUPS:
        st.caption(f"These are the {reliability.MOST_GROUPS} with the most fires. Filter to see others.")
    offer_download(source.provenance, table, f"reliability_by_{column}")


def show_map(source: ChosenRecord) -> None:
    cells = source.computed(reliability.by_cell, source.model)
    if cells.empty:
        st.caption("There is no map, because these fires have no positions.")
        return
    keys = [
        f'<span style="white-space: nowrap; margin-right: 1.2rem">'
        f'<span style="background: {colour}{round(opacity * 255):02x}; padding: 0 0.6rem; '
        f'margin-right: 0.2rem; border: 1px solid #7f8c8944"></span> '
        f"{verdict.capitalize()}</span>"
        for verdict, (colour, opacity) in verdict_colours().items()
    ]
    st.html(" ".join(keys))
    width, height = (360, 260) if is_phone() else (900, 520)
    st.pydeck_chart(verdict_map(cells, width, height), height=height)
    st.caption(
        f"Cells are {cells['degrees'].iloc[0]}° across. Where the model runs low, more fires escalated "
        "than it expected. Fires in a cell are taken as independent, so a few cells will stand out by chance."
    )
    offer_download(source.provenance, cells, "reliability_by_cell")


def _show_scorecard(card: pd.DataFrame) -> None:
    if card.empty:
        st.markdown(f"Not enough data for measures: they need {FEWEST_POSITIVES} escalations.")
        return
    base_rate, rows = card.loc["base_rate", "value"], []
    for metric, (name, spell, meaning) in _MEASURES.items():
        value, low, high = card.loc[metric, ["value", "low", "high"]]
        if metric == "average_precision":
            meaning += f": {value / base_rate:.1f} times the base rate of {portion(base_rate)}"
        rows.append(
            f'<div style="padding: 0.6rem 0; border-bottom: 1px solid #7f8c8944"><b>{name}</b>'
            f'<span style="float: right"><b style="font-size: 1.15rem">{_number(value, spell)}</b>'
            f"{interval(low, high, spell)}</span>"
            f'<div style="opacity: 0.75; font-size: 0.9rem; clear: both">{meaning}.</div></div>'
        )
    st.html("".join(rows))


def _show_comparison(card: pd.DataFrame, model: str) -> None:
    st.subheader("Side by side", anchor=False)
    st.caption(text.plain(f"A difference is {model} less the other model, and its interval is paired."))
    rows: list[dict[str, Any]] = []
    for name, each in card[card["metric"].isin(list(_MEASURES))].groupby("model", sort=False):
        values, leads = {"Model": name}, {"Model": f"{model} less {name}"}
        for row in each.itertuples():
            label, spell, _ = _MEASURES[row.metric]
            values[label] = _number(row.value, spell)
            leads[label] = _number(row.lead, spell) + interval(row.lead_low, row.lead_high, spell)
        rows += [values] if name == model else [values, leads]
    _show_table(pd.DataFrame(rows))


def _show_table(table: pd.DataFrame) -> None:
    st.table(table.map(text.plain), border="horizontal", hide_index=True)


def _number(value: float, spell: Callable[[float], str]) -> str:
    return spell(value) if np.isfinite(value) else NONE


def _spelled(table: pd.DataFrame) -> dict[str, list[str]]:
    return {
        name: [_number(value, spell) for value in table[metric]]
        for metric, (name, spell, _) in _MEASURES.items()
    }
