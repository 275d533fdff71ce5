"""The Cost page: its assumptions, sentence, net-benefit curve and map of limits."""

from functools import partial
from typing import Any

import numpy as np
import pandas as pd
import streamlit as st

from core.decisions.analysis.cost import RATIOS
from core.decisions.analysis.cost_curves import Limit, binding_limits, cost_curve, winning_ranges
from core.words import listed

from ..shell import text
from ..shell.address import COST_RATIOS, TYPED_COSTS
from ..shell.choices import bound, choose, chosen, cost_ratio, key_showing
from ..shell.frame import popover
from ..shell.palette import palette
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
from .track_record import ChosenRecord

_PER = 1000  # net benefit is shown for this many fires


def choose_costs() -> None:
    """Two typed costs, as another way to set the ratio."""
    if not (costs := popover("Type two costs", "two_costs")).open:
        return
    with costs:
        for label, name, shown in (
            ("Cost of a missed escalation", "missed_cost", _missed_cost()),
            ("Cost of a needless dispatch", "needless_cost", chosen("needless_cost")),
        ):
            key = key_showing(name, shown)
            st.session_state.setdefault(key, shown)  # a box with a default could not be emptied
            most = TYPED_COSTS[1] * (COST_RATIOS[1] if name == "missed_cost" else 1)
            st.number_input(
                label, TYPED_COSTS[0], most, None, 100.0, "%.2f", key, on_change=_take_cost, args=(name, key)
            )
        if ratio := st.session_state.pop("ratio_beyond", None):
            st.warning(f"That is a ratio of {ratio:,g}. The page covers 1 to 1,000, so it took the nearest.")
        st.caption("In any one currency, which totals are then given in. A miss's cost follows the ratio.")


def _missed_cost() -> float | None:
    needless = chosen("needless_cost")
    return round(needless * cost_ratio(), 2) if needless else chosen("missed_cost")


def _take_cost(name: str, key: str) -> None:
    costs = {"missed_cost": _missed_cost(), "needless_cost": chosen("needless_cost")}
    missed, needless = (costs | {name: st.session_state[key]}).values()
    if missed and needless:
        ratio = float(f"{missed / needless:.12g}")
        choose("cost_ratio", float(np.clip(ratio, *COST_RATIOS)))
        st.session_state["ratio_beyond"] = ratio if ratio != cost_ratio() else None
    elif name == "missed_cost":
        needless = None  # or the emptied box would fill again
    choose("needless_cost", needless)
    choose("missed_cost", None if needless else missed)


def _basis(source: ChosenRecord) -> Basis:
    return tagged(source.provenance, f"prevents {chosen('prevented')}")


def _assumed() -> str:
    return f"an engine prevents {chosen('prevented')}% of the escalations that it reinforces"


def show_cost_curve(source: ChosenRecord) -> None:
    ratio, prevented = cost_ratio(), chosen("prevented") / 100
    curve = source.computed(cost_curve, source.model, tuple(np.union1d(RATIOS, ratio).tolist()), prevented)
    view = _view(curve, source.model, chosen("needless_cost"))
    show_explorer("explore_cost", view, ratio, COST_RATIOS, partial(choose, "cost_ratio"))
    with st.container(horizontal=True, vertical_alignment="center"):
        st.markdown("**An engine prevents**", width="content")
        label = "Percent of escalations that an engine prevents"
        st.number_input(label, 1, 100, step=5, label_visibility="collapsed", width=130, **bound("prevented"))
        st.markdown(
            "**percent of those it reinforces,** you assume. The threshold is the board's floor: "
            "it may ask more.",
            width="stretch",
        )
        offer_download(_basis(source), curve, "net_benefit", assumed=_assumed())


def show_limits(source: ChosenRecord) -> None:
    table = source.computed(binding_limits, source.model, chosen("prevented") / 100)
    st.subheader("Which limit binds: the budget, or the cost ratio?", anchor=False)
    st.caption(
        "Each cell is the percent of escalations reinforced when you send to the best-scored fires until the "
        "engines run out or the next fire is not worth it. Where the budget binds, more engines would pay; "
        "where the cost ratio binds, they would stand idle. Sends are for the whole period, in hindsight."
    )
    st.html(_limits_table(table))
    offer_download(_basis(source), table, "binding_limits", assumed=_assumed())


def _limits_table(table: pd.DataFrame) -> str:
    """A heat map as a table of whole percents, which fits a phone. It holds numbers alone."""
    colors = {Limit.BUDGET: palette().contrast, Limit.COST_RATIO: palette().accent}

    def cell(row: Any) -> str:
        recall = np.nan_to_num(row.recall)
        color = f"{colors[row.binds]}{round(255 * (0.15 + 0.45 * recall)):02x}"
        about = f"{row.sent:,.0f} sent, {amount(row.caught)} reinforced. The {row.binds} binds."
        percent = "&lt;1" if 0 < recall < 0.005 else f"{min(recall * 100, 99 + (recall == 1)):.0f}"
        shown = f"<u>{percent}</u>" if row.binds == Limit.BUDGET else percent
        return f'<td style="background: {color}" title="{about}">{shown}</td>'

    def budget(row: pd.Series) -> str:
        daily = (
            "" if pd.isna(row["slots_per_day"]) else f"<small> ({amount(row['slots_per_day'])} a day)</small>"
        )
        return f"<th>{row['slots']:,}{daily}</th><td>{np.nan_to_num(row['ceiling']) * 100:.0f}</td>"

    ratios = table["ratio"].unique()
    rows = "".join(
        f"<tr>{budget(own.iloc[0])}{''.join(map(cell, own.itertuples()))}</tr>"
        for _, own in table.groupby("slots")
    )
    return (
        '<table class="limits"><caption>'
        f'<u style="background: {colors[Limit.BUDGET]}55">The budget binds</u> '
        f'<span style="background: {colors[Limit.COST_RATIO]}55">The cost ratio binds</span></caption>'
        f'<tr><th rowspan="2">Engines sent</th><th rowspan="2">Ceil&shy;ing</th>'
        f'<th colspan="{len(ratios)}">Cost ratio</th></tr>'
        f"<tr>{''.join(f'<th>{ratio:g}</th>' for ratio in ratios)}</tr>{rows}</table>"
    )


def _stop(row: Any, rivals: list[Any], unit_cost: float, summary: str) -> SliderStop:
    price = f"{row.ratio:,g} needless {'dispatch' if row.ratio == 1 else 'dispatches'}"
    sentence = (
        f"If a miss costs **{price}**, send at **{text.chance(row.threshold)}** or more. "
        f"That reinforces {row.caught:,.0f} of {row.caught + row.missed:,.0f} escalations."
    )
    cheaper, default = min((row.cost_of_all, "all"), (row.cost_of_none, "none"))
    if row.cost == cheaper or not cheaper:
        against = f"It costs {'the same as' if row.cost == cheaper else 'more than'} sending to {default}."
    else:
        change = row.cost / cheaper - 1
        against = (
            f"It costs {portion(abs(change))} {'more' if change > 0 else 'less'} than sending to {default}."
        )
    for rival in rivals[:1]:
        gap = interval(rival.behind_low, rival.behind_high, lambda each: signed(each * _PER, 1))
        against += f" Net benefit against {rival.model}: {signed(rival.behind * _PER, 1)}{gap}."
    costs = [row.cost, *(rival.cost for rival in rivals), row.cost_of_all, row.cost_of_none]
    readings = [(f"{cost * unit_cost:,.0f}", round(cost / (max(costs) or 1), 4)) for cost in costs]
    per_day = NONE if pd.isna(row.sent_per_day) else amount(row.sent_per_day)
    tiles = [per_day, *(f"{count:,.0f}" for count in (row.needless, row.caught, row.missed))]
    return SliderStop(row.ratio, sentence, f"{against} {summary}", readings, tiles)


def _summary(own: pd.DataFrame) -> str:
    wins, surely = (winning_ranges(own, column) for column in ("lead", "lead_low"))
    if not wins:
        return "At no ratio does the model beat both sending to all and sending to none."
    sure = f"with 95% confidence, {_spans(surely)}"
    return f"The model beats both all and none at ratios of {_spans(wins)}; {sure}."


def _spans(ranges: list[tuple[float, float]]) -> str:
    spans = [f"{low:,g}" if low == high else f"{low:,g} to {high:,g}" for low, high in ranges]
    return listed(spans, None) or "at none"


def _view(curve: pd.DataFrame, model: str, unit_cost: float | None) -> dict[str, Any]:
    tables = dict(list(curve.groupby("model", sort=False)))
    own, summary = tables[model], _summary(tables[model])
    by_stop = zip(*(table.itertuples() for table in tables.values()), strict=True)
    stops = [_stop(row, rivals, unit_cost or 1, summary) for row, *rivals in by_stop]
    styles = [SUBJECT, *RIVALS * len(tables)]
    lines = [
        line(name, table["net_benefit"] * _PER, style)
        for (name, table), style in zip(tables.items(), styles, strict=False)
    ]
    lines += [
        line("Send to all", own["net_benefit_of_all"] * _PER, BEST),
        line("Send to none", own["ratio"] * 0, CHANCE),
    ]
    top = max(curve["net_benefit_high"].fillna(curve["net_benefit"]).max() * _PER * 1.1, 1)
    bottom = float(np.clip(own["net_benefit"].min() * _PER, -2 * top, -top / 6))
    axes = (
        ExplorerAxis(
            "Cost ratio: a miss over a needless dispatch (log scale)",
            COST_RATIOS,
            round_ticks(*COST_RATIOS, log=True),
            log=True,
        ),
        ExplorerAxis(
            f"Net benefit for every {_PER:,} fires, with a 95% band", (bottom, top), round_ticks(bottom, top)
        ),
    )
    return explorer_view(
        "Cost ratio",
        stops,
        lines,
        axes,
        "Total cost, in your currency" if unit_cost else "Total cost, in needless dispatches",
        ("Dispatches a day", "Needless", "Reinforced", "Missed"),
        band=band(own["net_benefit_low"] * _PER, own["net_benefit_high"] * _PER),
        shade={"ranges": winning_ranges(own, "lead_low"), "name": "Shaded: beats both, with 95% confidence"},
    )
