"""The dashboard: its server when this file is imported, and the dispatch board when it is run as a page."""

import streamlit as st
from starlette.middleware import Middleware

from ui.server import LAYERS, hearing_tabs, once_loaded, spare_streamlit_its_searches, while_serving
from ui.shell.download import DOWNLOADS
from ui.shell.frame import page
from ui.shell.refresh import NEWS

if __name__ != "__main__":
    spare_streamlit_its_searches()
    app = st.App(
        __file__,
        lifespan=while_serving,
        routes=[DOWNLOADS, LAYERS, NEWS],
        middleware=[Middleware(once_loaded), Middleware(hearing_tabs)],
    )
else:
    with page("Board"):
        # Imported here so that the server answers while the libraries load.
        from ui.board.controls import keep_current, show_board_source, show_controls
        from ui.board.current import load_board
        from ui.board.headline import show_headline
        from ui.board.link import follow_link
        from ui.board.lists import show_lists, show_units
        from ui.board.threatened import plan_towns, towns_come_later
        from ui.shell.deciding import ask_for_name
        from ui.shell.fires import show_fires_notes
        from ui.shell.fires_picker import show_fires_picker

        controls = st.container(key="controls", horizontal=True, vertical_alignment="center", gap="xsmall")
        try:
            board = load_board()
        finally:
            with controls:
                show_fires_picker()
            show_fires_notes()
        follow_link(board)
        show_headline(board)
        plan_towns(board)
        show_units(board)
        lists, beside = st.container(key="board").columns([72, 28])
        with lists:
            show_lists(board)
        with controls:
            show_controls(board)
        with st.container(key="board_source"):
            show_board_source(board)
        if towns_come_later():
            st.rerun()
        # And these here, so that the first list does not wait for the map's libraries.
        from ui.board.map import show_map
        from ui.board.selected_fire import show_selected_fire

        with beside, st.container(gap="xxsmall"):
            show_map(board)
            show_selected_fire(board)
        ask_for_name()
        keep_current(board)
