"""Reliability with and without heat, and for each kind of threat forecast."""

import pandas as pd
import streamlit as st

from core.decisions.analysis.held_out import heat_shares, heat_table, threat_table
from core.decisions.analysis.reliability import Verdict
from core.settings import SHIPPED_MODELS

from ..shell import text
from ..shell.chart import Spec
from ..shell.choices import chosen
from ..shell.frame import show_source
from ..shell.palette import palette
from ..shell.provenance import Source
from .download import Basis, offer_download
from .held_out_chart import paired_bars
from .number_words import NONE, amount, interval, portion
from .track_record import model_folder

_HEAT_GROUPS = {
    "first_sight": "All, at first sight",
    "hot": "Hot then",
    "was_hot": "Hot earlier",
    "none": "No heat",
    "other_heat": "Other heat nearby",
    "no_scan": "No scan",
    "later": "All, at later reports",
}
_HEAT_SERIES = {"without_heat": "Without heat", "with_heat": "With heat", "observed": "Escalated"}
_THREAT_GROUPS = {
    "all": "all fires, without heat",
    "first": "its first, on a fire that went on",
    "running": "running",
    "quiet": "no heat showing now",
    "overrun": "a hot pixel in the radius, far past its size",
    "without_heat": "all fires, with heat off",
}


def show_heat_reliability() -> None:
    from core.ignitions.model import read_card

    folder = model_folder() or SHIPPED_MODELS / "us"
    if not (heat := read_card(folder).get("heat")):
        st.info(text.plain(f"The model {folder.name} has no test of heat. Choose another under Settings."))
        return
    table = heat_table(heat)
    rows = {(row.group, row.chances): row for row in table.itertuples()}
    group = "hot" if ("hot", "without_heat") in rows else "first_sight"
    if (cold := rows.get((group, "without_heat"))) is not None:
        st.header(
            f"Of {cold.fires:,} fires {'that were hot ' * (group == 'hot')}at first sight, "
            f"{cold.escalations:,} escalated. With heat the model expected "
            f"{amount(rows[group, 'with_heat'].expected)}, and without it {amount(cold.expected)}.",
            anchor=False,
        )
    shown = []
    for group, name in _HEAT_GROUPS.items():
        if (hot := rows.get((group, "with_heat"))) is None:
            continue
        cold = rows.get((group, "without_heat"))
        cells = {"Fires": name, "Escalated": f"{hot.escalations:,} of {hot.fires:,}"}
        for title, row in (("Expected without heat", cold), ("Expected with heat", hot)):
            word = Verdict.NOT_ENOUGH if cold is None else getattr(row, "verdict", "")
            cells[title] = NONE if row is None else f"{amount(row.expected)}: {word}"
        for title, row in (("Brier skill without", cold), ("Brier skill with", hot)):
            cells[title] = NONE
            if cold is not None and row is not None:
                ends = interval(row.brier_skill_low, row.brier_skill_high, "{:.2f}".format)
                cells[title] = f"{row.brier_skill:.2f}{ends}"
        shown.append(cells)
    _show_beside(_heat_chart(table), shown)
    tested = (
        f"the card of the model {folder.name}. Each fire was scored as fitted on earlier years, with heat's "
        f"weights from the other {heat['weeks'] - 1} weeks. Intervals are 95%, and no filter applies"
    )
    show_source(f"{tested}.")
    offer_download(Basis((Source("Track record", tested),), tags=(folder.name,)), table, "heat-reliability")


def show_threat_kinds() -> None:
    from core.zones.model import load_threat_model
    from core.zones.unmapped_model import load_unmapped_model

    if name := chosen("threat_model"):
        st.warning(text.plain(f"These are the shipped threat model's figures, and not those of {name}."))
    table = threat_table(load_threat_model().card, load_unmapped_model().card)
    low = int((table["verdict"] == Verdict.LOW).sum())
    st.header(f"Threat chances run low in {low} of these {len(table)} cases.", anchor=False)
    shown = [
        {
            "Forecast from": f"**{row.basis.capitalize()}**: {_THREAT_GROUPS[row.group]}",
            "Verdict": f"**{row.verdict}**" if row.verdict == Verdict.LOW else str(row.verdict),
            "Chance given": portion(row.stated),
            "Share reached": portion(row.observed) + interval(row.low, row.high),
            "Fires": f"{row.fires:,}",
        }
        for row in table.itertuples()
    ]
    _show_beside(_threat_chart(table), shown)
    tested = (
        "the shipped threat model's cards; each fire scored by weights that never saw it. Chances are means "
        "over test points and horizons, so compare within a row. Intervals are 95%, from resampling fires"
    )
    show_source(f"{tested}.")
    offer_download(Basis((Source("Track record", tested),)), table, "threat-reliability-by-kind")


def _show_beside(chart: Spec, rows: list[dict[str, str]]) -> None:
    drawn, tabled = st.columns([2, 3], gap="medium")
    drawn.vega_lite_chart(chart, width="stretch")
    tabled.table(pd.DataFrame(rows), border="horizontal", hide_index=True)


def _heat_chart(table: pd.DataFrame) -> Spec:
    shares, colors = heat_shares(table), palette()
    shares = pd.concat(shares[shares["group"] == group] for group in _HEAT_GROUPS)
    shares = shares.assign(group=shares["group"].map(_HEAT_GROUPS), series=shares["series"].map(_HEAT_SERIES))
    inks = dict(zip(_HEAT_SERIES.values(), (colors.muted, colors.accent, colors.contrast), strict=True))
    return paired_bars(shares, inks, "Share of fires: expected, and escalated")


def _threat_chart(table: pd.DataFrame) -> Spec:
    groups = table["basis"].str.capitalize() + ": " + table["group"].map(_THREAT_GROUPS)
    inks = {"Chance given": palette().accent, "Share reached": palette().contrast}
    given, reached = inks
    shares = [
        pd.DataFrame({"group": groups, "series": given, "share": table["stated"]}),
        table[["low", "high"]].assign(group=groups, series=reached, share=table["observed"]),
    ]
    return paired_bars(pd.concat(shares, ignore_index=True), inks, "Share of zones")
