"""Whom a fire on the board threatens, in a few words."""

import pandas as pd
import streamlit as st

from core.shift.book import Fire
from core.watch.board import Board

from ..shell import text

_LATER = "towns_come_later"


def plan_towns(board: Board) -> None:
    """A tab's first list does not wait for them. Later ones do, so that no row shifts under the pointer."""
    is_first = _LATER not in st.session_state
    st.session_state[_LATER] = (
        is_first and board.listing.kind == "live" and not board.assessment.knows_threats
    )


def towns_come_later() -> bool:
    return st.session_state.get(_LATER, False)


def threat_words(fire: Fire, board: Board) -> list[str]:
    """The towns, after the figure that the list is ranked by if that is people. Silence is no all-clear."""
    threatens, people = (None, 0) if towns_come_later() else board.assessment.threats_by_fire[fire["fire_id"]]
    words = [] if pd.isna(threatens) else [f"may threaten {threatens}"]
    if board.choices.rank_by == "threat" and fire["has_chance"] and people >= 0.5:
        words.insert(0, f"{text.people(round(people))} people threatened on average")
    if board.choices.rank_by == "people" and fire["people_nearby"] > 0:
        words.insert(0, f"{text.people(fire['people_nearby'])} people")
    return words
