"""The table of zones, and one zone's curve and facts."""

from collections.abc import Iterable
from typing import Any
from uuid import uuid4

import numpy as np
import pandas as pd
import streamlit as st

from core.units import KM_PER_MILE
from core.zones.forecast import HOUR

from ..shell import text
from ..shell.table import Worded, show_sortable
from .curve_chart import curve_chart
from .scenario_words import ARRIVAL, LABEL
from .words import Words, flags, official_label, outcome, residents

_FLAGS = ["may_be_within", "closing_fast"]
_ORDERED = 1_000.0  # hours: where a zone with nothing left to decide sorts
_DECIDE_BY = "Earliest arrival, less the time to clear the zone. A blank is no all-clear."


def matching(zones: pd.DataFrame, query: str) -> pd.DataFrame:
    """The zones whose id, name or nearest town holds every word of a search."""
    if not query.strip():
        return zones
    about = (
        zones["zone_id"].str.cat([zones["name"], zones["town"].astype("str")], " ", na_rep="").str.casefold()
    )
    return zones[np.all([about.str.contains(word, regex=False) for word in query.casefold().split()], axis=0)]


def _columns(words: Words, zones: pd.DataFrame, hours: int) -> dict[str, Any]:
    is_expired, chances = words.is_expired(hours), zones[f"prob_{hours}h"]
    outcomes = [outcome(*pair, is_expired) for pair in zip(zones["status"], chances, strict=True)]
    said = zones[zones[["official", "official_unknown", "official_part"]].notna().any(axis=1)]
    official = pd.Series([_official(words, zone) for zone in said.itertuples()], said.index, dtype="str")
    rows = list(zones[["is_ordered", "is_due", "decide_by", "arrival"]].itertuples())
    hours_to = {name: (zones[name] - words.forecast.as_of) / HOUR for name in ("decide_by", "arrival")}
    columns = {
        "Zone": zones["label"],
        "Decide by": Worded(
            hours_to["decide_by"].clip(lower=0).mask(zones["is_ordered"], _ORDERED),
            map(words.decide_by, rows),
        ),
        "Arrival": Worded(hours_to["arrival"], map(words.arrival, rows)),
        "Chance": Worded(chances.mask((zones["status"] != "within") & is_expired), outcomes),
        "Flag": pd.Series([flags(zone) for zone in zones[_FLAGS].itertuples()], zones.index, "str"),
        "Gap": zones["gap_km"] / (1 if words.metric else KM_PER_MILE),
        "Fire": zones["fire_name"],
        "People": Worded(zones["population"], map(residents, zones["population"], zones["is_estimate"])),
        "Official": official.reindex(zones.index),
        "Near": zones["town"],
        "Cause": zones["official_cause"],
    }
    unneeded = {
        "Decide by": zones["decide_by"].isna().all(),
        "Arrival": not (hours_to["arrival"] > 0).any(),
        "Flag": not zones[_FLAGS].any(axis=None),
        "Official": said.empty,
        "Fire": (zones["fire_id"] == words.forecast.focus).all(),
        "Near": zones["is_town"].all(),
        "Cause": zones["official_cause"].isna().all(),
    }
    return {name: column for name, column in columns.items() if not unneeded.get(name)}


def _official(words: Words, zone: Any) -> str:
    label = official_label(zone) + " (disputed)" * pd.notna(zone.official_disagreement)
    return ", ".join(filter(None, [label, words.official_date(zone)]))


def show_table(words: Words, zones: pd.DataFrame, hours: int, height: int) -> None:
    def pick() -> None:
        picked = _picked_rows(key)
        st.session_state["threat_zone"] = zones["zone_id"].iloc[picked[0]] if picked else None

    rows = np.flatnonzero(zones["zone_id"] == st.session_state.get("threat_zone")).tolist()
    key = st.session_state.setdefault("threat_table_key", "threat_table")
    if _picked_rows(key) != rows:  # the map chose, or the order changed: a new table takes the new row
        key = st.session_state["threat_table_key"] = f"threat_table_{uuid4().hex}"
    columns = _columns(words, zones, hours)
    show_sortable(
        columns,
        height=height,
        row_height=28,
        key=key,
        selection_default={"selection": {"cells": [(row, "Zone") for row in rows]}},
        on_select=pick,
        selection_mode="single-cell",
        column_config={
            "Zone": st.column_config.TextColumn(width=_width(columns["Zone"], 180)),
            "Near": st.column_config.TextColumn(width=85),
            "Decide by": st.column_config.NumberColumn(width=78, help=_DECIDE_BY),
            "Arrival": st.column_config.NumberColumn(width=62, help=f"The earliest. {LABEL}. {ARRIVAL}"),
            "Chance": st.column_config.NumberColumn(
                f"Chance, {hours} h", width=92, help=f"That the fire comes within {words.radius}."
            ),
            "Flag": st.column_config.TextColumn(width=95),
            "Gap": st.column_config.NumberColumn(format=f"%.1f {'km' if words.metric else 'mi'}", width=58),
            "Fire": st.column_config.TextColumn("Gap to", width=75),
            "People": st.column_config.NumberColumn(width=96),
            "Official": st.column_config.TextColumn(width=_width(columns.get("Official", []), 170)),
        },
        alt="Zones, the soonest decision first",
    )


def _width(cells: Iterable[object], most: int) -> int:
    """In pixels: enough for the longest, up to `most`."""
    letters = (sum(8 if letter.isupper() else 6 for letter in str(cell)) for cell in cells)
    return min(max(letters, default=0) + 30, most)


def _picked_rows(key: str) -> list[int]:
    return [row for row, _ in st.session_state[key]["selection"]["cells"]] if key in st.session_state else []


def show_zone(words: Words, zone: pd.Series) -> None:
    with st.container(key="threat-zone", border=True, gap="xxsmall"):
        with st.container(horizontal=True, vertical_alignment="center", horizontal_alignment="distribute"):
            names = " · ".join(dict.fromkeys([zone["label"], zone["zone_id"]]))
            st.markdown(f"**{text.plain(names)}**")
            st.button("Close", type="tertiary", on_click=st.session_state.pop, args=("threat_zone", None))
        if official := words.official(zone):
            whole = text.plain(zone["official_cause"]) if pd.notna(zone["official_cause"]) else None
            st.markdown(f"**Official:** {text.plain(official)}", help=whole)
        facts, curve = st.columns([1, 1], gap="xsmall")
        facts.markdown("  \n".join(map(text.plain, _facts(words, zone))))
        if zone["status"] == "outside":
            curve.vega_lite_chart(curve_chart(words, zone), width="stretch", key="threat_curve")
        elif zone["status"] == "within":
            curve.markdown(
                f"Already within {words.radius} of the fire's edge. This is measured, not predicted."
            )
        else:
            curve.markdown("No estimate.")


def _facts(words: Words, zone: pd.Series) -> list[str]:
    facts = [f"Gap: {words.gap(zone['gap_km'])} to {zone['fire_name']}"]
    if pd.notna(zone["arrival"]):
        whose = "its own" if zone["is_own_clearance"] else "assumed"
        facts.append(f"Decide by: {words.decide_by(zone)}; arrival: {words.arrival(zone)}")
        facts.append(f"To clear: {zone['clearance_minutes']:,.0f} min ({whose})")
    if zone["gap_km"] > 0 and pd.notna(zone["perimeter_time"]):
        flag = ", closing fast" * bool(zone["closing_fast"])
        facts.append(f"Closing speed: {words.closing(zone['closing_kmh'])}{flag}")
    facts.append(f"People: {residents(zone['population'], zone['is_estimate'])}")
    if pd.notna(zone["perimeter_time"]):
        facts.append(f"Perimeter: {words.age(zone['perimeter_time'])} old")
    if zone["fires"] > 1:
        facts.append(f"{zone['fires']} fires combined")
    return facts
