"""Editing an area's roster in a grid, with the fire stations near it to pick from."""

from dataclasses import dataclass, field
from uuid import uuid4

import pandas as pd
import streamlit as st

from core.errors import UserError
from core.shift.book import Desk
from core.shift.roster_drafts import EDITED, changes_by, finished, with_statuses_kept
from core.sources.roster import KINDS, MAX_NAME, ROSTER_COLUMNS
from core.watch.board import Board
from core.watch.stations import stations_near
from core.words import listed

from ..shell import text
from ..shell.deciding import decide, noting_refusal

_DRAFT = "roster_draft"


@dataclass(frozen=True, eq=False)
class Draft:
    """A grid's edits are kept under its `key`, against `units`, which stay as they are until a new key."""

    of: tuple[object, str]  # the book and the area
    based_on: int
    units: pd.DataFrame
    renamed: dict[str, str] = field(default_factory=dict)  # in earlier grids: the first name, by the new
    key: str = field(default_factory=lambda: f"roster_{uuid4().hex}")


def draft_of(board: Board) -> Draft | None:
    draft = st.session_state.get(_DRAFT)
    return draft if draft and draft.of == (board.book, board.area.key) else None


def begin_editing(board: Board, units: pd.DataFrame) -> None:
    based_on = board.state.roster.id if board.state.roster else 0
    _keep(Draft((board.book, board.area.key), based_on, units.reset_index(drop=True)))


def show_editor(board: Board, draft: Draft) -> None:
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
        st.button("Save the roster", "decides_roster", type="primary", on_click=_save, args=(board, draft))
        st.button("Cancel", on_click=_keep, args=(None,))
        is_picking = st.toggle("Add from fire stations nearby")
    with st.container():
        if is_picking:
            _show_stations(board, draft)
    column = st.column_config
    st.data_editor(
        draft.units,
        key=draft.key,
        num_rows="dynamic",
        hide_index=True,
        placeholder="",
        column_config={
            "unit": column.TextColumn("Unit", max_chars=MAX_NAME),
            "kind": column.SelectboxColumn(
                "Kind", options=[*KINDS], format_func=lambda kind: KINDS[str(kind)]
            ),
            "station": column.TextColumn("Station", max_chars=MAX_NAME, width="large"),
            "latitude": column.NumberColumn("Latitude", format="%.4f", min_value=-90.0, max_value=90.0),
            "longitude": column.NumberColumn("Longitude", format="%.4f", min_value=-180.0, max_value=180.0),
        },
    )
    st.caption(
        "A row for each unit; rows can be pasted from a spreadsheet. A station's position is needed "
        "only once. To remove a unit, check its row and press Delete."
    )


def _show_stations(board: Board, draft: Draft) -> None:
    try:
        reading = stations_near(board.area)
    except UserError as error:
        st.info(text.plain(error))
        return
    if (stations := reading.value) is None:
        if reading.failure:
            st.warning(text.plain(f"{reading.notice(pd.Timestamp.now('UTC'))} Type the stations in below."))
        else:
            st.caption("Asking the USGS for the stations near this area.")
            st.fragment(_await_stations, run_every=1)(board)
        return
    names = stations["station"] + (", " + stations["city"]).fillna("")
    where = (
        " ("
        + stations["latitude"].round(3).astype(str)
        + ", "
        + stations["longitude"].round(3).astype(str)
        + ")"
    )
    names = names.mask(names.duplicated(keep=False), names + where).sort_values()
    key = f"{draft.key}_stations"
    with st.container(horizontal=True, vertical_alignment="bottom", gap="xsmall"):
        label = f"{text.count(len(names), 'station')} in or near {board.area.label}"
        st.multiselect(text.plain(label), names.tolist(), key=key, placeholder="Type a station or a town")

        def add() -> None:
            picked = stations.loc[names.index[names.isin(st.session_state.get(key, []))]]
            rows = picked.assign(station=picked["station"].str[:MAX_NAME]).reindex(columns=EDITED)
            _keep(_with_units(draft, pd.concat([_as_edited(draft), rows])))

        st.button("Add a row for each", on_click=add)
    fetched = text.local_time(reading.fetched_at, board.zone) if reading.fetched_at else ""
    st.caption(
        f"USGS National Map, fetched {fetched}. It lists buildings, not engines: name each unit below."
    )


def _await_stations(board: Board) -> None:
    reading = stations_near(board.area)
    if reading.value is not None or reading.failure:
        st.rerun()


def _save(board: Board, draft: Draft) -> None:
    with noting_refusal():
        units = _units_now(board, draft)
        roster = with_statuses_kept(finished(_as_edited(draft)), units, _renamed(draft))
        # A unit that was renamed while out would come back as a second, free one.
        if kept := changes_by(roster, units).kept:
            raise UserError(
                f"Not saved: release {listed(kept, None)} from the fire before you remove or rename it."
            )

        def save(desk: Desk) -> None:
            board.book.save_roster(desk, roster, draft.based_on)
            _keep(None)

        decide(board.desk, save)


def _units_now(board: Board, draft: Draft) -> pd.DataFrame:
    """The units that the draft began with, as they stand now."""
    units = board.book.state().units
    return units[units["unit"].isin(draft.units["unit"])]


def _as_edited(draft: Draft) -> pd.DataFrame:
    """From the widget's state, since a cell's last edit can arrive together with the click."""
    edits = st.session_state.get(draft.key, {})
    changed, deleted = edits.get("edited_rows", {}), edits.get("deleted_rows", [])
    rows = [
        unit | changed.get(row, {})
        for row, unit in enumerate(draft.units.to_dict("records"))
        if row not in deleted
    ]
    return pd.DataFrame([*rows, *edits.get("added_rows", [])], columns=EDITED)


def _renamed(draft: Draft) -> dict[str, str]:
    changed, names = st.session_state.get(draft.key, {}).get("edited_rows", {}), draft.units["unit"]
    typed = {cells["unit"]: names[row] for row, cells in changed.items() if cells.get("unit")}
    return draft.renamed | {new: draft.renamed.get(old, old) for new, old in typed.items() if pd.notna(old)}


def _with_units(draft: Draft, units: pd.DataFrame) -> Draft:
    units = units.astype({name: ROSTER_COLUMNS[name] for name in EDITED}).reset_index(drop=True)
    return Draft(draft.of, draft.based_on, units, _renamed(draft))


def _keep(draft: Draft | None) -> None:
    st.session_state[_DRAFT] = draft
    st.session_state.pop("refusal", None)
