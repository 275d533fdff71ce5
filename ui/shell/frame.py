"""What surrounds every page: set-up, navigation, settings, and errors as plain text."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from core.errors import UserError

from . import text
from .address import COST_RATIOS, NEW_HOURS
from .browser import NAME_LENGTH, remember_browser
from .choices import bound, check_models, mirror_choices, show_given_up
from .clicks import show_receipt, watch_clicks
from .focus import keep_focus
from .launch import others_may_start
from .sign_in import require_sign_in, show_account, signed_in_name

_DESK_PAGES = {
    "Board": "app.py",
    "Threat": "pages/Threat.py",
    "My places": "pages/Places.py",
    "Shift": "pages/Shift.py",
}
_ANALYSIS_PAGES = {
    title: f"pages/{title}.py" for title in ("Budget", "Case", "Cost", "Reliability", "Evidence", "WiDS")
}
PAGES = _DESK_PAGES | _ANALYSIS_PAGES
_STYLE = f"<style>{Path(__file__).with_suffix('.css').read_text()}</style>"
_resting_maps = st.components.v2.component(
    "resting_maps", js=Path(__file__).with_name("resting_maps.js").read_text("utf-8")
)


@contextmanager
def page(title: str) -> Iterator[None]:
    """Wrap a whole page: `with page("Budget"): ...`."""
    st.set_page_config(f"{title} · Second Engine", layout="wide")
    if title != "Board":
        others_may_start.set()
    st.html(_STYLE)
    show_receipt()
    with plain_errors():
        require_sign_in()
        mirror_choices(title)
        check_models()
        navigation = st.container(
            key="navigation", horizontal=True, vertical_alignment="center", gap="xxsmall"
        )
        # The last run's stays on the screen meanwhile, and a desk is waiting for its new area.
        comes_last = st.session_state.pop("has_new_area", False) and title == "Board"
        if not comes_last:
            _show_navigation(navigation, title)
        show_given_up()
        with plain_errors():
            yield
        if comes_last:
            _show_navigation(navigation, title)
    others_may_start.set()


@contextmanager
def plain_errors() -> Iterator[None]:
    """Show a `UserError` as text. A fragment or dialog reruns outside `page`, so it needs its own."""
    try:
        yield
    except UserError as error:
        st.error(text.plain(error))


def popover(label: str, key: str, **options: Any) -> Any:
    """Fill it only when it is `.open`. To shut it, set `st.session_state["close"]` to its key and rerun."""
    if st.session_state.get("close") == key:
        del st.session_state["close"]
        st.session_state[key] = False
    return st.popover(label, key=key, on_change="rerun", **options)


def show_source(
    source: str, fetched_at: datetime | None = None, is_stale: bool = False, detail: str = ""
) -> None:
    """One line that says where the page's data is from, and how old it is."""
    line = f"Source: {source}"
    if fetched_at is not None:
        line += f", {text.duration((datetime.now(UTC) - fetched_at).total_seconds() / 3600)} old"
    line += f"; {detail}" if detail else ""
    if is_stale:
        st.warning(text.plain(f"{line}. The feed is not answering, so this is the last good copy."))
    else:
        st.caption(text.plain(line))


def _show_navigation(row: DeltaGenerator, current: str) -> None:
    with row:
        st.container(key="brand", width="content").markdown("Second Engine")
        for title, script in _DESK_PAGES.items():
            st.page_link(script, label=title)
        _show_analysis_menu(current)
        settings = popover("Settings", "settings", type="tertiary", size="medium")
        remember_browser()
        watch_clicks()
        keep_focus()
        _resting_maps(key="unseen_resting_maps")
    if settings.open:
        with settings:
            _show_settings()


def _show_analysis_menu(current: str) -> None:
    """A menu and not a popover of links, which the Tab key would pass by."""
    picked = st.menu_button(
        "Analysis",
        list(_ANALYSIS_PAGES),
        format_func=lambda title: f"**{title}** \u2713" if title == current else title,
        key="analysis_here" if current in _ANALYSIS_PAGES else "analysis",
        type="tertiary",
    )
    if picked and picked != current:
        st.switch_page(_ANALYSIS_PAGES[picked])


def _show_settings() -> None:
    from core.ignitions.model import available_models

    show_account()
    if not signed_in_name():
        st.text_input("Your name or desk, for the log", max_chars=NAME_LENGTH, **bound("desk"))
    units = {"us": "Acres, miles, °F", "metric": "Hectares, km, °C"}
    st.radio("Units", format_func=units.__getitem__, horizontal=True, **bound("units", units))
    models = [None, *available_models()]
    st.selectbox(
        "Model",
        format_func=lambda name: name or "Automatic",
        placeholder="Automatic",
        help="Automatic is the shipped US model, or for a replay the newest one that never saw the day. "
        "Models that you train appear here too.",
        **bound("model", models),
    )
    st.number_input(
        "Cost ratio (an assumption)",
        *COST_RATIOS,
        step=1.0,
        format="%g",
        help="How many needless dispatches you would accept to avoid missing one fire that escalates.",
        **bound("cost_ratio"),
    )
    st.number_input("A fire is new for (hours)", *NEW_HOURS, **bound("new_hours"))
