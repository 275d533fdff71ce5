"""The one choice of fires across pages: the live feed, a file, the exercise or a replay."""

from collections.abc import Callable

import pandas as pd
import streamlit as st

from core.errors import UserError
from core.shift.book import real_book
from core.shift.replay import open_exercise, open_replay
from core.shift.store import LogError
from core.sources.fires import read_fires
from core.sources.options import ReadOptions
from core.sources.tables.reader import Source
from core.sources.tables.times import parse_moment
from core.sources.uploads import Purpose
from core.watch.listing import (
    Listing,
    file_listing,
    is_feed_answering,
    live_listing,
    no_listing,
    replay_listing,
)
from core.watch.service import running_watch

from .account import show_account
from .choices import choose, chosen, chosen_model
from .upload import reading_of

MOST_FIRES = 200_000


def _read_list(source: Source, options: ReadOptions) -> pd.DataFrame:
    fires = read_fires(source, options)
    if len(fires) > MOST_FIRES:
        raise UserError(f"The board holds up to {MOST_FIRES:,} fires. Split the file.")
    return fires


FIRES_FILE = Purpose("fires", "A list of fires", _read_list)


def chosen_kind() -> str:
    """The exercise that stands in for a silent feed is nobody's choice, so it never enters the address."""
    return chosen("fires") or ("exercise" if st.session_state.get("is_standing_in") else "live")


def choose_kind(kind: str) -> None:
    choose("fires", kind)
    choose("as_of", "")
    st.session_state.pop("why_exercise", None)
    st.session_state["knows_of_feed"] = True


def chosen_fires() -> Listing:
    """The fires that this session has chosen, as they stand now."""
    kind = chosen_kind()
    if kind == "exercise":
        return replay_listing("exercise", open_exercise())
    if kind == "replay" and chosen("replay"):
        return replay_listing("replay", open_replay(chosen("replay")))
    if kind == "replay":
        return no_listing("replay", "Replay", "Choose a day to replay, under Fires.")
    if kind == "file":
        return _uploaded()
    return _live()


def show_fires_notes() -> None:
    """Under a page's controls: the account of its file, or that there are real fires to go back to."""
    with st.container(key="fires_notes"):
        st.session_state["offered_feed"] = is_offered = _should_offer_feed()
        if chosen_kind() == "file":
            show_account(FIRES_FILE, chosen_model().card["inputs"])
        elif is_offered:
            st.session_state.pop("why_exercise", None)
            with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
                st.warning("The live feed is answering. These fires are still the simulated ones.")
                st.button("Open the live feed", type="primary", on_click=choose_kind, args=("live",))
                st.button("Stay in the exercise", on_click=choose_kind, args=("exercise",))


def file_doubts() -> tuple[str, ...]:
    """Those of the listing's notices that `show_fires_notes` has shown."""
    return reading_of(FIRES_FILE).doubts if chosen_kind() == "file" else ()


def _should_offer_feed() -> bool:
    return _is_unasked_exercise() and is_feed_answering(running_watch())


def _is_unasked_exercise() -> bool:
    """A bookmark or a failure brought this tab to it. No list changes unasked."""
    return chosen_kind() == "exercise" and not st.session_state.get("knows_of_feed")


def awaiting_other_list(listing: Listing) -> Callable[[], bool]:
    """A test for `keep_current`: whether another desk has begun a new run, or there is a feed to offer."""
    day = chosen("replay")
    awaits_feed = _is_unasked_exercise() and not st.session_state.get("offered_feed", True)

    def has_come() -> bool:
        if listing.replay is None:
            return False
        newest = open_exercise() if listing.kind == "exercise" else open_replay(day)
        return newest.book != listing.book or (awaits_feed and is_feed_answering(running_watch()))

    return has_come


def _live() -> Listing:
    listing = live_listing(running_watch(), _typed_moment())
    if listing.failure and chosen("fires") is None and _is_first_run():
        st.session_state.update(is_standing_in=True, why_exercise=listing.failure)
        return chosen_fires()
    if not listing.missing:
        choose("fires", "live")  # from here on, a failure never brings up the exercise
    return listing


def _is_first_run() -> bool:
    try:
        return not real_book().revision()
    except LogError:
        return False


def _uploaded() -> Listing:
    reading = reading_of(FIRES_FILE)
    if reading.table is not None:
        return file_listing(reading.table, reading.files[0].name, _typed_moment())
    if reading.files:
        return no_listing("file", reading.files[0].name, "The file is not read yet, so no fire is ranked.")
    return no_listing("file", "no file", "Load a file, under Fires.")


def _typed_moment() -> pd.Timestamp | None:
    return parse_moment(chosen("as_of")) if chosen("as_of") else None
