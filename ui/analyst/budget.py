"""The Budget page's budgets: their controls, sentences and chart."""

from collections.abc import Callable, Sequence
from enum import StrEnum
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
import streamlit as st

from core.decisions.analysis.backtest import ARRIVAL_RATIOS, ENGINES, SAVED_BUSY_HOURS
from core.decisions.analysis.budget_curves import (
    BudgetCurve,
    arrival_budget,
    daily_budget,
    period_budget,
    slot_grid,
)
from core.decisions.analysis.cost import DEFAULT_RATIO
from core.decisions.analysis.season import (
    MONTHS,
    SEASON_MODEL,
    Player,
    areas_replayed,
    season_budget,
    season_counts,
)
from core.decisions.analysis.simulation import MOST_ENGINES, Rule
from core.decisions.analysis.track_record import RANDOM
from core.decisions.dispatch.send_threshold import BUSY_HOURS
from core.evaluation.reliability import FEWEST_POSITIVES

from ..shell import text
from ..shell.address import AWAY_HOURS, COST_RATIOS
from ..shell.choices import bound, choose, choose_tab, chosen, chosen_area, cost_ratio
from ..shell.frame import show_source
from ..shell.provenance import Source
from .download import Basis, offer_download, tagged
from .explorer import (
    BEST,
    CHANCE,
    RIVALS,
    SUBJECT,
    ExplorerAxis,
    SliderStop,
    band,
    explorer_view,
    line,
    round_ticks,
    show_explorer,
)
from .number_words import NONE, amount, interval, portion, signed
from .track_record import ChosenRecord, RecordKind

_HINDSIGHT = "This is hindsight: the best-scored fires {} are picked after all have been seen."

Describe = Callable[[Any, dict[str, Any]], tuple[str, str, list[str]]]


class BudgetKind(StrEnum):
    PERIOD = "Whole period"
    DAILY = "Each area and day"
    ARRIVING = "As fires arrive"
    REPLAY = "With heat, 2026"


def choose_kind() -> str:
    """It opens on the budget that takes no hindsight, as hindsight understates the engines needed.

    Only the shipped backtest, whole by year and cause, is sure to hold that one.
    """
    if chosen("budget") is None:
        is_whole = not any(chosen(name) for name in ("model", "years", "causes", "period_slots"))
        can_play = is_whole and chosen("record") == RecordKind.BACKTEST
        choose("budget", str(BudgetKind.ARRIVING if can_play else BudgetKind.PERIOD))
    return choose_tab("Budget", "budget", BudgetKind, size="medium")


def show_period_budget(source: ChosenRecord) -> None:
    fires, days = source.record.totals[0], source.record.days
    limits = (1, fires)
    grid = slot_grid(fires)
    slots = _position("period_slots", limits) or int(grid[np.abs(grid - fires / 20).argmin()])
    curve = source.computed(period_budget, source.model, () if slots in grid else (slots,))

    def describe(row: Any, rows: dict[str, Any]) -> tuple[str, str, list[str]]:
        tiles = [amount(row.slots / days) if days else NONE, portion(row.slots / fires), _gain(row.gain)]
        return (
            _reinforces(f"{text.count(row.slots, 'engine')} sent", row, rows, curve),
            _HINDSIGHT.format("of the period"),
            tiles,
        )

    tiles = ("Engines sent a day", "Fires reinforced", "One more engine")
    view = _view(
        curve, "Engines", "Engines to send in the whole period (log scale)", describe, tiles, log=True
    )
    _show(source.provenance, "period_slots", view, slots, limits, curve, "engine", " sent")


def show_daily_budget(source: ChosenRecord) -> None:
    slots = min(chosen("daily_slots"), MOST_ENGINES)
    curve = source.computed(daily_budget, source.model, () if slots in slot_grid(MOST_ENGINES) else (slots,))
    limits = (1, int(curve.table["slots"].max()))

    def describe(row: Any, rows: dict[str, Any]) -> tuple[str, str, list[str]]:
        budget = f"{text.count(row.slots, 'engine')} per area and day"
        tiles = [amount(row.sent), portion(row.sent / curve.fires), _gain(row.gain)]
        return _reinforces(budget, row, rows, curve), _HINDSIGHT.format("of each day"), tiles

    tiles = ("Dispatches", "Fires reinforced", "One more engine")
    view = _view(curve, "Engines", "Engines for each area and day (log scale)", describe, tiles, log=True)
    _show(
        source.provenance,
        "daily_slots",
        view,
        _position("daily_slots", limits),
        limits,
        curve,
        "engine",
        " per area and day",
    )


def choose_simulation(source: ChosenRecord) -> tuple[float, float]:
    """The hours away and the ratio that every page shares. A backtest holds only some, and says so."""
    away, prevented = chosen("busy"), chosen("prevented")
    hours, ratio = away, (worth := max(cost_ratio() * prevented / 100, COST_RATIOS[0]))
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
        for label, name, saved, limits in (
            ("Hours away once sent", "busy", SAVED_BUSY_HOURS, AWAY_HOURS),
            ("Cost ratio", "cost_ratio", ARRIVAL_RATIOS, COST_RATIOS),
        ):
            pair = st.container(horizontal=True, vertical_alignment="center", gap="xsmall", width="content")
            pair.markdown(label, width="content")
            look: dict[str, Any] = {"label_visibility": "collapsed", "width": 90}
            if source.is_saved:
                options = sorted({*map(float, saved), chosen(name)})
                pair.selectbox(label, format_func="{:g}".format, **look, **bound(name, options))
            else:
                pair.number_input(label, limits[0], limits[1], step=1.0, format="%g", **look, **bound(name))
        if prevented < 100:
            st.caption(f"An engine prevents {prevented}% of escalations, so the ratio counts as {worth:g}.")
    if source.is_saved:
        hours, ratio = _nearest(SAVED_BUSY_HOURS, away), _nearest(ARRIVAL_RATIOS, worth)
    if (hours, ratio) != (away, worth):
        st.warning(
            f"The backtest was not played at {away:g} hours and a ratio of {worth:g}. "
            f"These figures are for the nearest: {hours:g} hours and a ratio of {ratio:g}."
        )
    return hours, ratio


def _nearest(saved: Sequence[float], value: float) -> float:
    return min(saved, key=lambda each: abs(np.log(each / value)))


def show_arrival_budget(source: ChosenRecord, busy_hours: float, ratio: float) -> None:
    limits = (1, ENGINES[-1] if source.is_saved else MOST_ENGINES)
    engines = _position("engines", limits)
    grid = ENGINES if engines in ENGINES else (*ENGINES, engines)
    curve = source.computed(arrival_budget, source.model, grid, busy_hours, ratio)

    def describe(row: Any, rows: dict[str, Any]) -> tuple[str, str, list[str]]:
        simple = (rows[rule] for rule in (Rule.FIXED, Rule.BIGGEST, Rule.FIRST_COME) if rule in rows)
        rival = max(simple, key=lambda each: each.net_benefit)
        sentence = (
            f"With **{text.count(row.slots, 'engine')}** per area, the board's rule reinforces "
            f"**{row.caught:,.0f} of {curve.escalations:,}** escalations in {row.sent:,.0f} dispatches. "
            f"{rival.ranking}, the best simple rule: {rival.caught:,.0f} in {rival.sent:,.0f}."
        )
        lead = interval(rival.net_benefit_lead_low, rival.net_benefit_lead_high, signed)
        detail = f"Net of needless dispatches, the board's lead is {signed(rival.net_benefit_lead)}{lead}. "
        two_more = (
            f"Two more per area would reinforce {row.gain_of_two:,.0f} more"
            f"{interval(row.gain_of_two_low, row.gain_of_two_high, '{:,.0f}'.format)}. "
        )
        tiles = [
            f"{row.net_benefit:,.0f} vs {rival.net_benefit:,.0f}",
            text.percent(rows[Rule.FIXED].threshold),
            _gain(row.gain),
        ]
        return sentence, detail + (two_more if pd.notna(row.gain_of_two) else "") + curve.note, tiles

    tiles = ("Net benefit vs rival", "Fixed threshold", "One more engine each")
    view = _view(
        curve,
        "Engines",
        f"Engines for each area, busy {busy_hours:g} hours once sent",
        describe,
        tiles,
        log=grid[-1] > 30,
    )
    assumed = f"an engine is busy for {busy_hours:g} hours; cost ratio {ratio:g}"
    basis = tagged(source.provenance, f"{busy_hours:g}h", f"ratio {ratio:g}")
    _show(basis, "engines", view, engines, limits, curve, "engine", " per area", assumed)
    st.caption(
        "Each fire gets an engine when it arrives, or never. Reinforce or wait is the board's rule: it "
        "raises the send threshold when few engines are free and more fires are likely. Fixed threshold and "
        "biggest first use the chance or size that paid best on earlier fires. Net benefit is escalations "
        "reinforced, less needless dispatches over the cost ratio. Perfect foresight is the ceiling."
    )


def choose_months() -> tuple[str, ...]:
    month = st.selectbox("Months", width=110, **bound("months", ["Both", *MONTHS]))
    return (month,) if month in MONTHS else MONTHS


def show_season_budget(months: tuple[str, ...]) -> None:
    """It rests on one saved replay, whichever model and track record are chosen."""
    areas, limits = areas_replayed(chosen_area()), (1, ENGINES[-1])
    curve = season_budget(season_counts(), months, areas)
    played = f"{' and '.join(months)} 2026 in {' and '.join(areas) or 'the lower 48'}"

    def times(row: Any) -> str:
        ends = interval(row.board_times_low, row.board_times_high, "{:.2f}".format)
        is_enough = ends and row.caught >= FEWEST_POSITIVES
        return f"{row.board_times:.2f} times as many{ends}" if is_enough else "too few to compare"

    def describe(row: Any, rows: dict[str, Any]) -> tuple[str, str, list[str]]:
        first, cold = rows[Player.FIRST_SIGHT], rows[Player.RECONSIDERED]
        rival = max(rows[Player.HOTTEST], rows[Player.BIGGEST], key=lambda each: each.caught)
        sentence = (
            f"With **{text.count(row.slots, 'engine')}** per area, the board reinforces "
            f"**{row.caught:,.0f} of {curve.escalations:,}** escalations in time. At first sight with no "
            f"heat: {first.caught:,.0f}. {rival.ranking}: {rival.caught:,.0f}."
        )
        detail = f"Against first sight, {times(first)}. Against {rival.ranking.lower()}, {times(rival)}."
        gains = [
            f"{signed(more.caught - less.caught)} reinforced" for more, less in ((cold, first), (row, cold))
        ]
        return sentence, f"{detail} {played}.", [f"{row.sent:,.0f} vs {first.sent:,.0f}", *gains]

    tiles = ("Dispatches vs first sight", "From looking again", "Then from heat")
    view = _view(
        curve,
        "Engines",
        f"Engines for each area, busy {BUSY_HOURS:g} hours once sent",
        describe,
        tiles,
        log=False,
    )
    record = (
        f"{played}, scored by {SEASON_MODEL}, which saw none of its "
        f"{text.count(curve.fires, 'real fire')}. Intervals are 95%, from resampling 1\u00b0 blocks"
    )
    assumed = (
        f"an engine is busy for {BUSY_HOURS:g} hours; cost ratio {DEFAULT_RATIO:g}; drives are estimated"
    )
    engines = _position("replay_engines", limits)
    provenance = Basis((Source("Replay", record),), tags=(*months, *areas))
    _show(provenance, "replay_engines", view, engines, limits, curve, "engine", " per area", assumed)
    st.caption(
        "Fires are ranked again at every report and satellite scan. An engine drives from the nearest town, "
        "and counts only if it arrives while the feed still shows under 100 acres; on the ground the fire "
        "may be larger. Nationwide, no rule but the uncapped board sends more often than first sight does. "
        f"The cost ratio is {DEFAULT_RATIO:g}. June helped to choose the methods, and July ends on the 19th."
    )
    show_source(f"{record}.")


def _reinforces(budget: str, row: Any, rows: dict[str, Any], curve: BudgetCurve) -> str:
    return (
        f"**{budget}** {'reinforces' if row.slots == 1 else 'reinforce'} **{portion(row.recall)}** of "
        f"escalations{interval(row.recall_low, row.recall_high)}: {amount(row.caught)} of "
        f"{curve.escalations:,}. The ceiling is {portion(rows[curve.ceiling].recall)}."
    )


def _gain(escalations: float) -> str:
    return NONE if pd.isna(escalations) else f"+{amount(escalations)} reinforced"


def _lead(rows: dict[str, Any], curve: BudgetCurve) -> str:
    """The paired gap to the best rival."""
    rivals = [row for name, row in rows.items() if name not in (curve.subject, curve.ceiling)]
    best = max(rivals, key=lambda row: row.recall)
    gap = interval(best.lead_low, best.lead_high, lambda share: signed(share * 100, 1))
    return f" Against {best.ranking[0].lower()}{best.ranking[1:]}: {signed(best.lead * 100, 1)} points{gap}."


def _view(
    curve: BudgetCurve, label: str, x_title: str, describe: Describe, tiles: Sequence[str], log: bool
) -> dict[str, Any]:
    tables = {name: curve.of(name) for name in curve.table["ranking"].unique()}
    fixed = {curve.subject: SUBJECT, curve.ceiling: BEST, RANDOM: CHANCE}
    rivals = [name for name in tables if name not in fixed]
    styles = fixed | {name: RIVALS[at % len(RIVALS)] for at, name in enumerate(rivals)}
    stops = []
    for each in zip(*(table.itertuples() for table in tables.values()), strict=True):
        rows, row = dict(zip(tables, each, strict=True)), each[0]
        sentence, detail, values = describe(row, rows)
        readings = [(f"{amount(r.caught)} \u00b7 {portion(r.recall)}", round(r.recall, 4)) for r in each]
        lead = _lead(rows, curve) if RANDOM in rows else ""
        stops.append(
            SliderStop(row.slots, sentence, detail + lead, readings, [portion(row.precision), *values])
        )
    subject = tables[curve.subject]
    most = max(stops[-1].value, 2)
    axes = (
        ExplorerAxis(
            x_title, (1, most), [tick for tick in round_ticks(1, most, log) if tick[0] % 1 == 0], log
        ),
        ExplorerAxis(
            "Share of escalations reinforced, with a 95% band",
            (0, 1),
            [(n / 5, f"{n * 20}%") for n in range(6)],
        ),
    )
    lines = [line(name, table["recall"], styles[name]) for name, table in tables.items()]
    title, shaded = (
        f"Reinforced, of {curve.escalations:,} escalations",
        band(subject["recall_low"], subject["recall_high"]),
    )
    return explorer_view(label, stops, lines, axes, title, ["Precision of dispatches", *tiles], band=shaded)


def _show(
    provenance: Basis,
    name: str,
    view: dict[str, Any],
    value: int,
    limits: tuple[int, int],
    curve: BudgetCurve,
    noun: str,
    each: str,
    assumed: str = "",
) -> None:
    show_explorer(f"explore_{name}", view, value, limits, partial(choose, name))
    with st.container(horizontal=True, vertical_alignment="center"):
        st.markdown(f"**How many {noun}s to reinforce**", width="content")
        percent = st.number_input(
            "Percent of escalations to reinforce",
            1,
            100,
            step=5,
            label_visibility="collapsed",
            width=130,
            **bound("catch"),
        )
        needed, last = curve.needed[percent], curve.of(curve.subject).iloc[-1]
        if needed is None:
            answer = f"More than {last['slots']:,}{each}, which reinforce {portion(last['recall'])}."
        else:
            answer = f"**{text.count(needed, noun)}{each}.**"
        st.markdown(f"**percent?** {answer}", width="stretch")
        offer_download(provenance, curve.table.dropna(axis="columns", how="all"), name, assumed=assumed)


def _position(name: str, limits: tuple[int, int]) -> int:
    """Where a slider was left, as far as this record goes; 0 for nowhere yet."""
    value = chosen(name) or 0
    if value > limits[1]:
        st.warning(f"This record goes up to {limits[1]:,} engines, so it shows those and not {value:,}.")
    return min(value, limits[1])
