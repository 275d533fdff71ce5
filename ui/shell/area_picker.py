"""The box that chooses the area for every page."""

import streamlit as st

from core.decisions.dispatch.areas import Area, usual_areas
from core.places.states import state_names

from . import text
from .choices import bound, choose, chosen_area, is_metric


def show_area_picker(with_fires: list[Area], width: int = 235) -> None:
    """The areas that have a fire come first."""
    current = chosen_area()
    areas = {area.key: _searchable(area) for area in [*with_fires, *usual_areas(current.state), current]}
    if current.circle:
        areas[current.key] = f"{text.distance(current.circle[2], is_metric())} around the base"
    choose("area", current.key)
    tie = bound("area", areas)
    choose_picked = tie.pop("on_change")

    def on_change() -> None:
        choose_picked()
        st.session_state["has_new_area"] = True

    st.selectbox(
        "Area",
        format_func=areas.__getitem__,
        width=width,
        label_visibility="collapsed",
        on_change=on_change,
        **tie,
    )


def _searchable(area: Area) -> str:
    """A state is found by its name as well as by its two letters."""
    name = None if area.county else state_names().get(area.state or "")
    return f"{area.label} ({name})" if name else area.label
