"""The Shift page's Units view: the area's units as they stand, and the ways to change its roster."""

from collections.abc import Callable
from functools import partial
from typing import Any

import pandas as pd
import streamlit as st

from core.settings import SHIPPED_DATA
from core.shift.book import Desk, real_book
from core.shift.roster_drafts import EDITED, Changes, file_changes, file_to_save
from core.shift.rosters import units_of
from core.sources.roster import KINDS, MAX_UNITS, ROSTER_COLUMNS, STATUSES, read_roster, unit_key
from core.sources.uploads import Purpose, Reading
from core.watch.board import Board
from core.watch.known import read_log
from core.words import listed

from ..shell import text
from ..shell.account import show_account
from ..shell.deciding import ask_for_name, decide, in_this_browser, noting_refusal
from ..shell.download import offer_file, offer_table
from ..shell.frame import popover
from ..shell.provenance import Provenance, Source, listing_flag
from ..shell.upload import remove, show_uploader
from .roster_editor import begin_editing, draft_of, show_editor
from .words import NO_GPS, clock_words, free_words, place_words

ROSTER_FILE = Purpose(
    "roster",
    "A roster",
    partial(read_roster, blank_status=None),
    options=("decimal", "west", "swap_coordinates"),
)
_MOST_NAMED = 12


def show_units(board: Board) -> None:
    if board.log_fault:
        raise board.log_fault
    state, area, flag = board.state, board.area.key, listing_flag(board.listing)
    units = state.units_in(area, fires=board.known)
    ours = units[units["unit"].map(unit_key).isin(units_of(state.listed, area))]
    said = free_words(board) if len(units) else "no roster yet"
    st.subheader(text.plain(f"{flag}: " * bool(flag) + f"{board.area.label}: {said}"), anchor=False)
    with st.container(gap="xxsmall"):  # always there, so that the editor below keeps its place
        if board.book.kind != "real":
            st.caption(
                "These units are for this practice run alone. The real roster is under the live fires."
            )
        if refusal := st.session_state.get("refusal"):
            st.error(text.plain(refusal))
    if draft := draft_of(board):
        show_editor(board, draft)
    else:
        _show_ways_in(board, ours)
        with st.container():
            reading = show_account(ROSTER_FILE)
        if reading.table is not None:
            _show_file(board, ours, reading, reading.table)
        else:
            _show_standing(board, units)
    ask_for_name()


def _show_ways_in(board: Board, units: pd.DataFrame) -> None:
    with st.container(horizontal=True, gap="xsmall"):
        label = "Edit the roster" if len(units) else "Start a roster"
        st.button(label, type="primary", on_click=begin_editing, args=(board, units[EDITED]))
        if (loading := popover("Load a file", "load_roster")).open:
            with loading:
                show_uploader(ROSTER_FILE, closes="load_roster")
                st.caption(f"A row for each unit, up to {MAX_UNITS:,}: its name, and its station's position.")
        if board.book.kind == "replay" and not board.state.listed and read_log(real_book())[0].listed:
            _offer(board, "Use the real roster", partial(board.book.copy_roster, source=real_book()))
        offer_file("Template", "roster_template.csv", (SHIPPED_DATA / "roster_template.csv").read_bytes)
        if len(units):
            source = Source("Roster", f"the {board.book.kind} log")
            provenance = Provenance((source,), flag=listing_flag(board.listing), zone=board.zone)
            name = provenance.file_name("roster", board.state.now, "csv")
            offer_table("Download", name, lambda: units[[*ROSTER_COLUMNS]], provenance)


def _show_standing(board: Board, units: pd.DataFrame) -> None:
    state, zone = board.state, board.zone
    if units.empty:
        st.write("With a roster, the board names the closest free unit. Until then it uses a plain count.")
    else:
        rows = [
            {
                "Unit": unit["unit"],
                "Kind": KINDS[unit["kind"]],
                "Status": STATUSES[unit["status"]],
                "Since": clock_words(unit["status_at"], zone),
                "Place": ". ".join(filter(None, place_words(unit, state.now, zone))),
                "Station": unit["station"],
            }
            for unit in units.to_dict("records")
        ]
        st.dataframe(rows, hide_index=True, placeholder="", height="content" if len(rows) <= 12 else 460)
        st.caption(f"Send units and set their statuses on the board. {NO_GPS}")
    if state.has_roster(board.area.key) and (
        unnamed := [e for e in state.committed(board.area.key) if not e.unit]
    ):
        fires = listed((entry.name or "a fire" for entry in unnamed), None)
        st.warning(
            text.plain(
                f"{text.count(len(unnamed), 'engine')} with no name: at {fires}. "
                "If one is on this roster, it shows as free. Release it on the board, and send it by name."
            )
        )
    if (saved := state.roster) and saved.part_of is None:  # not the one that a practice run began with
        with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
            said = f"Roster saved {clock_words(saved.at, zone)} by {saved.operator}, for every desk."
            st.caption(text.plain(said), width="content")
            if saved.desk == in_this_browser(board.desk).mark:
                _offer(board, "Undo", partial(board.book.undo, entry_id=saved.id), type="tertiary")


def _show_file(board: Board, units: pd.DataFrame, reading: Reading, roster: pd.DataFrame) -> None:
    changes, based_on = file_changes(roster, units), board.state.roster.id if board.state.roster else 0
    st.markdown(text.plain(f"Not saved yet. {_change_words(changes)}"))
    moves = [
        f"{unit} {STATUSES[new].lower()} (now {STATUSES[old].lower()})"
        for unit, (old, new) in changes.statuses.items()
    ]
    sets_statuses = bool(moves) and st.checkbox(
        text.plain(f"Take the file's statuses too: {listed(moves, _MOST_NAMED)}")
    )

    def save(desk: Desk) -> None:
        now = board.book.state().units
        to_save = file_to_save(roster, now[now["unit"].isin(units["unit"])], sets_statuses)
        board.book.save_roster(desk, to_save, based_on, sets_statuses)
        remove(ROSTER_FILE, reading.files)

    _offer(board, "Save this roster", save, type="primary")
    shown = roster.assign(kind=roster["kind"].map(KINDS), status=roster["status"].map(STATUSES))
    shown.attrs = {}
    st.dataframe(shown.rename(columns=str.title), hide_index=True, placeholder="")


def _change_words(changes: Changes) -> str:
    kinds = {
        **{"Adds": changes.added, "Changes": changes.changed, "Removes": changes.removed},
        "Renames, with no change of status:": [f"{old} to {new}" for new, old in changes.renamed.items()],
        "Keeps, as they are on a fire:": changes.kept,
    }
    said = [f"{verb} {listed(names, _MOST_NAMED)}." for verb, names in kinds.items() if names]
    return " ".join(said) or "It has the same units as the roster."


def _offer(board: Board, label: str, save: Callable[[Desk], object], **options: Any) -> None:
    def click() -> None:
        with noting_refusal():
            decide(board.desk, save)

    st.button(label, key=f"decides_{label}", on_click=click, **options)
