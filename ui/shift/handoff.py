"""The handoff sheet: shown on the Shift page, printed from it, or saved as one HTML file."""

from html import escape
from pathlib import Path
from typing import Any

import pandas as pd
import streamlit as st
from jinja2 import Environment

from core.decisions.dispatch.faults import CLOCK
from core.identity.mapped_sizes import SIZE_MAPPED_AT
from core.shift.entries import Entry
from core.shift.handoff import prepare_handoff
from core.shift.units import AT_STATION
from core.sources.roster import KINDS, STATUSES
from core.watch.board import Board

from ..board.drawn import fire_name
from ..board.heat import (
    UNREPORTED,
    heat_sentences,
    spot_name,
    spot_place,
    spot_position,
    spot_words,
    spots_doubt,
)
from ..board.provenance import board_provenance
from ..board.radio import size_up_line
from ..board.rows import mark_words
from ..shell import text
from ..shell.choices import bound, is_metric
from ..shell.download import offer_file
from ..shell.provenance import Provenance
from ..shell.weather import weather_credit, weather_words
from .handoff_zones import zones_part
from .words import NO_GPS, action_words, area_words, clock_words, free_words, place_words

Cell = tuple[str, str]  # a line, and a smaller one under it

_SOURCE = Path(__file__)
_STYLE = f"<style>{_SOURCE.with_suffix('.css').read_text(encoding='utf-8')}</style>"
_TEMPLATE = Environment(autoescape=True).from_string(_SOURCE.with_suffix(".html").read_text(encoding="utf-8"))
_STANDING = {"already_large": "already large", "not_wildfire": "not a wildfire", "unscorable": "no score"}

_print_button = st.components.v2.component(
    "print_button",
    html="<button>Print</button>",
    css="""button { font: inherit; color: #fff; background: var(--st-primary-color); border: 0;
        border-radius: var(--st-button-radius); padding: 0 1.1rem; height: 2.5rem; cursor: pointer; }""",
    js="export default (part) => { part.parentElement.querySelector('button').onclick = () => print() }",
)


def show_handoff(board: Board, buttons: Any) -> None:
    """The sheet, with its controls in `buttons`."""
    with buttons:
        hours = st.selectbox(
            "Length of the shift",
            format_func="{}-hour shift".format,
            label_visibility="collapsed",
            width=140,
            **bound("shift_hours", (8, 12, 24)),
        )
        save = st.empty()
        _print_button(width="content")
    provenance = board_provenance(board)
    # Two parts, so that commitments never wait for the perimeter feeds.
    st.html(fires := _STYLE + _fires_part(board, provenance, hours))
    st.html(zones := _TEMPLATE.render(zones=zones_part(board, provenance)))
    name = provenance.file_name("handoff", board.as_of, "html")
    document = (
        f'<!doctype html><html lang="en"><meta charset="utf-8"><title>{escape(Path(name).stem)}</title>'
        f'<body style="font: 15px system-ui, sans-serif; margin: 1rem">{fires}{zones}</body></html>'
    )
    with save:
        offer_file("Save", name, lambda: document)


def _fires_part(board: Board, provenance: Provenance, hours: int) -> str:
    since = board.as_of - pd.Timedelta(hours=hours)
    handoff = prepare_handoff(board.book, board.fires, since, board.bar.threshold)
    large = text.size(board.model.threshold_acres, is_metric())
    # Every area's: one left out would be an engine forgotten.
    elsewhere = [entry for entry in board.state.sends if entry.area != board.area.key]
    return _TEMPLATE.render(
        provenance=provenance,
        area=board.area.label,
        time=text.local_time(board.as_of, board.zone),
        clock=f"{board.as_of.tz_convert(board.zone):%Z}",
        operator=board.desk.operator,
        chances=f"Chances are of reaching {large}.",
        weather_credit=weather_credit(board.weather, as_html=True),
        free=free_words(board),
        units=_units(board),
        no_gps=NO_GPS,
        commitments=_commitments(board.state.committed(board.area.key), board),
        elsewhere=_commitments(elsewhere, board),
        watch=[
            [_fire(fire), (fire["why"], ""), _now(fire), _marks(fire, board)]
            for _, fire in handoff.watch.iterrows()
        ],
        no_watch=board.listing.missing or "No new fire stands out.",
        more_to_watch=", ".join(f"{why.lower()} ({count})" for why, count in handoff.more_to_watch.items()),
        unreported=None if board.heat.record is None else _unreported(board),
        hours=hours,
        overrides=[
            [
                (str(entry.name), area_words(entry)),
                (action_words(entry), f"Advice: {entry.advice or 'none'}"),
                *_who(entry, board),
            ]
            for entry in handoff.overrides
        ],
    )


def _units(board: Board) -> list[list[Cell]]:
    """The area's, and any of another area's that is away from its station."""
    state, zone = board.state, board.zone
    ours = state.units_in(board.area.key)["unit"]
    units = state.units_in("all", fires=board.known)
    return [
        [
            (unit["unit"], ", ".join(filter(pd.notna, [KINDS[unit["kind"]], unit["station"]]))),
            (STATUSES[unit["status"]], ""),
            place_words(unit, state.now, zone),
            (clock_words(unit["status_at"], zone), unit["status_by"] if unit["status_id"] else "when listed"),
        ]
        for unit in units[units["unit"].isin(ours) | (units["place"] != AT_STATION)].to_dict("records")
    ]


def _unreported(board: Board) -> dict[str, Any]:
    return {
        "title": UNREPORTED,
        "note": spots_doubt(board) or "some are burns, and positions are rough",
        "rows": [
            [(spot_name(spot), spot_place(spot)), (spot_position(spot), ""), (spot_words(spot, board), "")]
            for _, spot in board.unreported.iterrows()
        ],
        "none": "The satellites cannot say." if board.heat.is_stale else "None is seen.",
    }


def _commitments(sends: list[Entry], board: Board) -> list[list[Cell]]:
    """A row for each fire, with all that one area has sent to it."""
    by_fire: dict[tuple[str, str | None], list[Entry]] = {}
    for entry in sends:
        by_fire.setdefault((board.state.current_id(entry.fire_id), entry.area), []).append(entry)
    return [[*_committed_fire(held[0], board), *_sent(held, board)] for held in by_fire.values()]


def _committed_fire(entry: Entry, board: Board) -> list[Cell]:
    sender = f"Sent from {area_words(entry)}" * (entry.area != board.area.key)
    if (fire := board.fire(entry.fire_id)) is None:
        known = board.record(board.state.current_id(entry.fire_id))
        size = "" if known is None else text.size(known["acres"], is_metric())
        return [(str(entry.name), sender), (size, f"Outside {board.area.label}"), ("", "")]
    name, place = _fire(fire)
    return [(name, ". ".join(filter(None, [place, sender]))), _now(fire), _marks(fire, board)]


def _sent(held: list[Entry], board: Board) -> list[Cell]:
    names = [entry.unit for entry in held if entry.unit]
    if unnamed := len(held) - len(names):
        names.append(text.count(unnamed, "unnamed engine" if names else "engine"))
    times = dict.fromkeys(f"{clock_words(entry.at, board.zone)}, {entry.operator}" for entry in held)
    return [
        (", ".join(names), "; ".join(times)),
        ("; ".join(entry.reason for entry in held if entry.reason), ""),
    ]


def _who(entry: Entry, board: Board) -> list[Cell]:
    return [(clock_words(entry.at, board.zone), entry.operator), (entry.reason or "", "")]


def _fire(fire: pd.Series) -> Cell:
    near = (
        "" if pd.isna(fire["town"]) else f"{text.distance(fire['town_km'], is_metric())} from {fire['town']}"
    )
    return fire_name(fire), near


def _now(fire: pd.Series) -> Cell:
    size = text.size(fire["acres"], is_metric())
    details = [f"{text.duration(fire['age_hours'])} old"] if pd.notna(fire["age_hours"]) else []
    if fire["fault"] == CLOCK:
        details = ["discovery time in doubt"]
    if fire["percent_contained"] > 0:
        details.append(f"{fire['percent_contained']:.0f}% contained")
    if pd.notna(fire.get(SIZE_MAPPED_AT)):
        details.append("size as mapped")
    if fire["has_left_feed"]:
        details.append("as last known")
    detail = ", ".join(details)
    if fire["status"] != "scored":
        return f"{size}, {_STANDING.get(fire['status'], fire['status'])}", detail
    if fire["has_chance"]:
        return f"{size}, {text.chance(fire['probability'])}", detail
    return "No size: chance unknown", detail


def _marks(fire: pd.Series, board: Board) -> Cell:
    marks = ". ".join(
        filter(
            None,
            [
                mark_words(fire, board),
                size_up_line(fire, board).removesuffix("."),
                heat_sentences(fire, board),
            ],
        )
    )
    return marks, weather_words(fire, is_metric())
