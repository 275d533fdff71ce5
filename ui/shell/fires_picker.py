"""The button that chooses the fires for every page."""

from datetime import date

import streamlit as st

from core.errors import UserError
from core.settings import SHIPPED_DATA
from core.shift.replay import (
    open_exercise,
    open_replay,
    replay_days,
    replay_sources,
    source_and_day,
)

from .choices import bound, choose, chosen, chosen_model, key_showing
from .download import offer_file
from .fires import FIRES_FILE, choose_kind, chosen_kind
from .frame import plain_errors, popover
from .upload import PRIVACY, show_uploader

_KINDS = {"live": "Live feed", "file": "File", "exercise": "Exercise", "replay": "Replay"}
_REPLAYED = {"log": "This agency's log", "reports": "Saved reports"}


def show_fires_picker() -> None:
    """It does not depend on the fires loading, so a choice that fails can always be changed."""
    kind = chosen_kind()
    if not (picker := popover("Fires", "fires_picker")).open:
        return
    with picker, st.container(width=440), plain_errors():
        key = key_showing("fires", kind)
        st.radio(
            "Fires",
            _KINDS,
            list(_KINDS).index(kind),
            _KINDS.__getitem__,
            key,
            on_change=lambda: choose_kind(st.session_state[key]),
            horizontal=True,
            label_visibility="collapsed",
        )
        if kind == "live":
            st.caption(
                "The national WFIGS feed, with CAL FIRE's sizes in California. It refreshes by itself."
            )
        elif kind == "file":
            show_uploader(FIRES_FILE, closes="fires_picker")
            st.caption(PRIVACY)
            template = _template()
            offer_file("Download a template", "fires_template.csv", lambda: template)
        elif kind == "exercise":
            st.caption("A simulated summer day in California. Its decisions never enter the real log.")
            if st.button("Start again, at every desk"):
                open_exercise(afresh=True)
                st.session_state["close"] = "fires_picker"
                st.rerun()
        else:
            _show_replay()
        if kind in ("live", "file"):
            usual = "now" if kind == "live" else "the newest time in the file"
            st.text_input("Score as of", placeholder=f"{usual}; or 2025-01-07T10:30-08:00", **bound("as_of"))


def _template() -> str:
    """The shipped template, with an empty column for each further input of the chosen model."""
    header, *rows = (SHIPPED_DATA / "fires_template.csv").read_text("utf-8").splitlines()
    more = [name for name in chosen_model().card["inputs"] if name not in header.split(",")]
    return "".join(
        f"{line}\n" for line in [",".join([header, *more]), *(row + "," * len(more) for row in rows)]
    )


def _open_day() -> tuple[str, date | None]:
    try:
        return source_and_day(chosen("replay") or "")
    except UserError:
        return "", None


def _show_replay() -> None:
    sources = replay_sources()
    if not sources:
        st.info(
            "There is no past day to play yet. The log records the live feed while the server runs. "
            "Whoever runs it can also add saved reports."
        )
        return
    # A closed popover forgets its widgets, so they start from the replay that is open.
    open_source, open_day = _open_day()
    place = sources.index(open_source) if open_source in sources else 0
    source = st.radio("From", sources, place, _REPLAYED.__getitem__, horizontal=True)
    with st.spinner("Reading the days"):
        days = replay_days(source)
    first = open_day if open_day and source == open_source and open_day in days.index else days.index[-1]
    day: date = st.date_input("Day", first, days.index[0], days.index[-1], format="YYYY-MM-DD")
    st.caption(f"{days.get(day, 0):,} fires were first seen that day. The clock shows only what was known.")
    with st.container(horizontal=True):
        opened, afresh = (
            st.button("Open this day", type="primary"),
            st.button("Start it again, at every desk", disabled=(source, day) != (open_source, open_day)),
        )
    if opened or afresh:
        open_replay(f"{source}-{day}", afresh)
        choose("replay", f"{source}-{day}")
        st.session_state["close"] = "fires_picker"
        st.rerun()
