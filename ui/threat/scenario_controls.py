"""The wind, fuel and clearance time of the planning scenario. The page's address holds them."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

import streamlit as st

from core.sources.columns.vocabulary import COMPASS_DEGREES
from core.sources.zones import LONGEST_CLEARANCE_MINUTES
from core.zones.deciding import DEFAULT_CLEARANCE_MINUTES
from core.zones.scenario_plan import Plan
from core.zones.scenario_wind import DEFAULT_FUEL, STRONGEST_KMH, Fuel

from ..shell.choices import choose, chosen, is_metric, key_showing, require
from ..shell.measures import measure
from .pickers import ALL_FIRES
from .scenario_words import FUEL_WORDS

_AT_20_FT = "20ft"
_HEIGHTS = {"10m": "33 ft (10 m): public forecasts, airports", _AT_20_FT: "20 ft: RAWS, spot forecasts"}


def chosen_plan() -> Plan:
    speed, clearance = chosen("wind_kmh"), chosen("clearance")
    require("wind_kmh", 0 <= (speed or 0) <= STRONGEST_KMH)
    require("wind_from", chosen("wind_from") in COMPASS_DEGREES)
    require("fuel", chosen("fuel") in list(Fuel))
    require("clearance", 0 <= (clearance or 0) <= LONGEST_CLEARANCE_MINUTES)
    return Plan(
        speed,
        COMPASS_DEGREES.get(chosen("wind_from")),
        chosen("wind_at") == _AT_20_FT,
        Fuel(chosen("fuel") or DEFAULT_FUEL),
        DEFAULT_CLEARANCE_MINUTES if clearance is None else clearance,
    )


def plan_for_all_fires() -> Plan:
    """A wind that was typed for one fire does not blow at the others."""
    plan = chosen_plan()
    return (
        plan
        if chosen("threat_fire") in (None, ALL_FIRES)
        else replace(plan, wind_kmh=None, from_degrees=None)
    )


def show_scenario_controls() -> Plan:
    """One row, about 600 pixels wide. Put it in the fragment that draws the scenario."""
    plan, speed = chosen_plan(), measure("km/h", is_metric())
    most = int(speed.shown(STRONGEST_KMH))
    with st.container(key="scenario-controls", horizontal=True, vertical_alignment="center", gap="xsmall"):
        st.markdown("**Wind**", width="content")
        shown = None if plan.wind_kmh is None else min(round(speed.shown(plan.wind_kmh)), most)
        st.number_input(
            f"Sustained wind, {speed.unit}",
            min_value=0,
            max_value=most,
            value=None,
            placeholder="forecast",
            label_visibility="collapsed",
            width=100,
            **_filled("wind_kmh", shown, lambda typed: round(speed.stored(typed), 1)),
        )
        st.markdown(f"{speed.unit} from", width="content")
        point = None if plan.from_degrees is None else chosen("wind_from")
        unset = "forecast" if shown is None else "any"
        _pick("Wind from", "wind_from", list(COMPASS_DEGREES), point, None, 112, placeholder=unset)
        _pick("Fuel", "fuel", list(FUEL_WORDS), plan.fuel, 0, 150, format_func=_fuel_label)
        with st.popover(f"{plan.clearance_minutes:,} min to clear", key="scenario-more"):
            _show_more(plan)
        if point and shown is None:
            st.caption("Type a speed to use this direction. Until then, both are the forecast's.")
    return plan


def _show_more(plan: Plan) -> None:
    """Not `_filled`: in a closed popover a widget misses the session's value, and reports its default."""
    st.number_input(
        "Minutes to clear a zone",
        min_value=0,
        max_value=LONGEST_CLEARANCE_MINUTES,
        step=15,
        value=plan.clearance_minutes,
        **_tied("clearance", plan.clearance_minutes),
    )
    st.caption(
        "From the decision until the last person is out, for a zone whose file gives no time of its own. "
        f"The default of {DEFAULT_CLEARANCE_MINUTES} is our assumption: use your evacuation plan's figure."
    )
    height = _AT_20_FT if plan.is_at_20_ft else "10m"
    st.radio(
        "Height of a typed wind",
        list(_HEIGHTS),
        list(_HEIGHTS).index(height),
        format_func=_HEIGHTS.__getitem__,
        **_tied("wind_at", height),
    )
    st.caption(
        "Type the sustained wind in the open, not the gusts. A reading at eye level is far too low. "
        "Empty the box to go back to the hourly forecast."
    )


def _fuel_label(fuel: Fuel) -> str:
    return FUEL_WORDS[fuel].capitalize()


def _pick(
    label: str, name: str, options: Sequence[Any], value: Any, index: int | None, width: int, **more: Any
) -> None:
    st.selectbox(
        label, options, index, label_visibility="collapsed", width=width, **more, **_filled(name, value)
    )


def _filled(name: str, shown: Any, stored: Callable[[Any], Any] = lambda value: value) -> dict[str, Any]:
    """`_tied`, and filled by the session, as a widget with a default cannot be emptied."""
    tie = _tied(name, shown, stored)
    st.session_state.setdefault(tie["key"], shown)
    return tie


def _tied(name: str, shown: Any, stored: Callable[[Any], Any] = lambda value: value) -> dict[str, Any]:
    """Ties a widget to a choice."""
    key = key_showing(name, shown)

    def keep() -> None:
        value = st.session_state[key]
        choose(name, None if value is None else stored(value))
        if name == "wind_kmh" and value is None:
            choose("wind_from", None)

    return {"key": key, "on_change": keep}
