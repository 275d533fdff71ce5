"""The Case page's parts: the slider, the stations, and what goes to the chief."""

from dataclasses import replace
from functools import partial
from html import escape
from typing import Any

import pandas as pd
import streamlit as st

from core.decisions.analysis.case import MOST_ADDED, Case
from core.decisions.analysis.case_table import SEASON, USUAL, case_table

from ..shell import text
from ..shell.choices import choose
from ..shell.download import offer_file, offer_table
from ..shell.palette import palette
from ..shell.provenance import Source
from ..shell.table import Worded, show_sortable
from . import case_words as words
from .case_inputs import Request
from .case_map import MAP_HEIGHT, station_map
from .case_paper import case_paper
from .case_scene import legend
from .case_words import tenths
from .explorer import (
    BEST,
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
from .number_words import NONE, amount
from .track_record import computed

_SEASON_LINES = 4
_TILES = ["Escalations a season", "Dispatches a season", "Engines in all", "Yearly cost"]


def show_gain(request: Request) -> None:
    view = computed((request.key, request.engine_cost), partial(_view, request.case, request.engine_cost))
    show_explorer("explore_added", view, request.added, (0, MOST_ADDED), partial(choose, "added"))


def show_downloads(request: Request) -> None:
    provenance, case, added = request.provenance, request.case, request.added
    assumed = Source(
        "Assumed", " ".join([words.basis(case), *words.assumptions(case, added, request.is_metric)])
    )
    name = partial(provenance.file_name, f"case-for-{added}", provenance.shown_at)
    with st.container(horizontal=True, vertical_alignment="center"):
        offer_file("One page to print", name("html"), partial(case_paper, request))
        table = partial(case_table, case, added, request.engine_cost)
        offer_table(
            "Download its table",
            name("csv"),
            table,
            replace(provenance, sources=(*provenance.sources, assumed)),
        )
        st.caption(words.NOT_STOPPED)


def show_stations(request: Request) -> None:
    sites, colors, names = request.case.ranking(request.added), palette(), legend(request)
    on_map, listed = st.columns([3, 2])
    with on_map:
        st.pydeck_chart(station_map(request), height=MAP_HEIGHT)
        keys = {
            names["added"]: (colors.accent, colors.accent),
            "Candidate, larger if it adds more": ("none", colors.accent),
            names["today"]: (colors.ink, colors.ink),
            names["reached"]: (colors.muted, colors.muted),
            names["gap"]: (colors.contrast, colors.contrast),
        }
        spans = (
            f'<span><i style="background: {fill}; border-color: {edge}"></i> {escape(name)}</span>'
            for name, (fill, edge) in keys.items()
        )
        st.html(f'<div class="legend">{"".join(spans)}</div>')
    with listed:
        columns = {
            "Rank": sites["rank"],
            "Station": sites["name"],
            "Adds": Worded(sites["adds"], map(amount, sites["adds"].round(3))),
            "Engines added": sites["added"],
            "Today": sites["engines"],
        }
        show_sortable(columns, height=MAP_HEIGHT, column_config={"Station": {"width": "medium"}})
        st.caption(
            "Adds: expected escalations a season that gain a free engine within reach, if picked or picked "
            "next. It only ranks stations. Like the map, it is in hindsight, so it is not the gain."
        )


def show_method(request: Request) -> None:
    case = request.case
    with st.expander("Each season"):
        table = case_table(case, request.added, request.engine_cost)
        rows = pd.concat([table[table["row"] == SEASON], table[table["row"] == USUAL]])
        names = [*(words.season_name(case, season) for season in case.record.seasons.index), "Average season"]
        headings = {
            "escalations": "Escalations",
            "within_reach": "Within reach",
            "over_threshold": "And over the send threshold",
            "reinforced": "Reinforced",
            "gain": "Gain",
            "dispatches": "Dispatches",
        }
        counts = {heading: Worded(rows[name], map(tenths, rows[name])) for name, heading in headings.items()}
        show_sortable({"Season": names} | counts)
    with st.expander("Assumptions"):
        lines = words.assumptions(case, request.added, request.is_metric)
        st.markdown("\n".join(f"1. {text.plain(each)}" for each in lines))
    st.caption(text.plain(request.provenance.source_words))


def _view(case: Case, engine_cost: float | None) -> dict[str, Any]:
    usual, newest = case.usual, case.record.seasons.index[-_SEASON_LINES:]
    seasons = {words.season_name(case, season): case.by_season.loc[season] for season in newest}
    lines = [
        line("Reinforced, average season", usual["reinforced"], SUBJECT),
        line("Within reach, average season", usual["within_reach"], BEST),
        *(
            line(f"Reinforced in {name}", counts["reinforced"], style)
            for (name, counts), style in zip(seasons.items(), RIVALS, strict=False)
        ),
    ]
    series = [
        (usual, "reinforced"),
        (usual, "within_reach"),
        *((one, "reinforced") for one in seasons.values()),
    ]
    basis, stops = words.basis(case), []
    for added in usual.index:
        counts = [(table.at[added, name], table.at[added, "escalations"]) for table, name in series]
        readings = [(f"{tenths(part)} of {tenths(whole)}", part / (whole or 1)) for part, whole in counts]
        tiles = [
            tenths(usual.at[added, "escalations"]),
            tenths(usual.at[added, "dispatches"]),
            f"{case.engines_today + added:,}",
            NONE if engine_cost is None else words.dollars(engine_cost * added),
        ]
        detail = f"{words.shortfall(case, added)} {basis}".strip()
        stops.append(SliderStop(added, words.headline(case, added), detail, readings, tiles))
    top = max(usual["reinforced_high"].max(), *(max(each["y"]) for each in lines), 1) * 1.05
    axes = (
        ExplorerAxis("Engines added", (0, MOST_ADDED), round_ticks(0, MOST_ADDED)),
        ExplorerAxis("Escalations a season", (0, top), round_ticks(0, top)),
    )
    shaded = band(usual["reinforced_low"], usual["reinforced_high"])
    return explorer_view("Engines added", stops, lines, axes, "Escalations", _TILES, band=shaded)
