"""The board for this desk's choices."""

import streamlit as st

from core.watch.board import Board, BoardChoices, Viewer, build_board
from core.watch.service import running_watch

from ..shell.choices import choose, chosen, chosen_area, chosen_model, chosen_model_folder, cost_ratio
from ..shell.fires import chosen_fires
from ..shell.sign_in import operator


def load_board() -> Board:
    listing = chosen_fires()
    choices = BoardChoices(
        chosen_area(),
        rank_by=chosen("rank_by"),
        new_hours=chosen("new_hours"),
        cost_ratio=cost_ratio() * chosen("prevented") / 100,
        model_folder=chosen_model_folder(),
        operator=operator(),
        scores_ahead=True,
    )
    viewer = st.session_state.setdefault("viewer", Viewer())
    board = build_board(listing, chosen_model(), choices, running_watch(), viewer)
    board.keep_merges()
    if selected := st.session_state.get("selected"):
        st.session_state["selected"] = board.state.current_id(selected)
    choose("slots", board.slots)
    return board
