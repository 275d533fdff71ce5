"""The row of controls above the board, and the timer that keeps the board current."""

import gc
from collections.abc import Callable
from functools import cache
from typing import Any

import streamlit as st

from core.decisions.dispatch.areas import Area
from core.shift.book import MAX_SLOTS, Desk
from core.sources.tables.positions import parse_position
from core.units import KM_PER_MILE
from core.watch.board import Board
from core.watch.service import running_watch

from ..shell import refresh, text
from ..shell.area_picker import show_area_picker
from ..shell.choices import bound, choose, is_metric, key_showing
from ..shell.clock import show_clock
from ..shell.deciding import decide, noting_refusal
from ..shell.fires import awaiting_other_list
from ..shell.frame import plain_errors, popover, show_source
from .download import offer_board
from .forms import show_call_in
from .provenance import WEATHER, board_sources
from .radio import show_level

_RANKINGS = {"chance": "By chance", "threat": "By threat", "people": "With people"}


def show_controls(board: Board) -> None:
    """Draws into the row that already holds the choice of fires."""
    show_area_picker(board.areas, width=200)
    _show_radius()
    compact: dict[str, Any] = {"width": 124, "label_visibility": "collapsed"}
    if not board.has_roster:
        st.markdown("Engines", width="content")
        _show_count("Engines available", "slots", board.slots, board, board.book.set_slots, **compact)
    _show_units(board)
    st.selectbox("Rank by", format_func=_RANKINGS.__getitem__, **compact, **bound("rank_by", _RANKINGS))
    show_level(board)
    if (form := popover("Call in", "call_in")).open:
        with form:
            show_call_in(board)
    offer_board(board)
    if board.listing.replay:
        show_clock(board.listing.replay, board.desk, board.zone)


def show_board_source(board: Board) -> None:
    """The weather's line is with the selected fire."""
    provenance = board_sources(board)
    fires, *others = provenance.sources
    lines = [f"{each.topic}: {provenance.aged(each)}" for each in others if each.topic != WEATHER]
    scored = f"as of {text.local_time(board.as_of, board.zone)}"
    show_source(provenance.aged(fires), detail=". ".join([scored, *lines]))


def _show_radius() -> None:
    if (radius := popover("Radius", "radius")).open:
        with radius, st.form("radius_form", border=False, width=360):
            base = st.text_input("Position of the base", placeholder="34.0725, -118.5425")
            reach = st.number_input(f"Radius, {'km' if is_metric() else 'miles'}", 1, 2000, 30, step=5)
            if st.form_submit_button("Use this area", type="primary"):
                with plain_errors():
                    km = reach if is_metric() else reach * KM_PER_MILE
                    choose("area", Area(circle=(*parse_position(base), km)).key)
                    st.session_state["close"] = "radius"
                    st.rerun()


def _show_units(board: Board) -> None:
    if (units := popover("Units", "units_menu")).open:
        with units, st.container(width=300):
            _show_count("Drawdown level", "drawdown", board.drawdown, board, board.book.set_drawdown)
            st.caption("A send that leaves fewer engines free than this warns first.")
            label = "Edit the roster" if len(board.units) else "Name your engines, for arrival times"
            st.page_link("pages/Shift.py", label=label, query_params={"view": "Units"})


def _show_count(
    label: str, name: str, count: int, board: Board, save: Callable[[Desk, int], object], **look: Any
) -> None:
    """A number of engines that the area's desks share."""
    key = key_showing(f"decides_{name}_{hash((board.book, board.area))}", count)

    def on_change() -> None:
        with noting_refusal():
            # A lagging browser can report the box as it was drawn, which is nobody's decision.
            if (typed := st.session_state[key]) != count:
                decide(board.desk, lambda desk: save(desk, typed))

    st.number_input(label, 0, MAX_SLOTS, count, key=key, on_change=on_change, **look)


def keep_current(board: Board) -> None:
    """Redraw when the feed, the weather, the clock or another desk has moved on, and not otherwise."""
    _settle_memory()
    listing, watch = board.listing, running_watch()
    has_other_list = awaiting_other_list(listing)
    refresh.keep_current(lambda: board.is_behind(watch) or has_other_list())


@cache
def _settle_memory() -> None:
    """The libraries and tables loaded by now stay for good. Searching them for garbage stalls a redraw."""
    gc.freeze()
