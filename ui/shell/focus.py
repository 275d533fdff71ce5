"""The keyboard's place on a page, which only the browser can keep."""

from pathlib import Path

import streamlit as st

_component = st.components.v2.component("focus", js=Path(__file__).with_suffix(".js").read_text("utf-8"))


def keep_focus() -> None:
    """Once on each page. Tab then goes through an open form, and a redraw does not lose the focus."""
    _component(key="unseen_focus")
