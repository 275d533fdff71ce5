"""A decision is saved when it is clicked or not at all, and the desk is told which.

The browser refuses a click while it knows that the server is gone. A server or network that only hangs
delivers the click later, so each one carries its time, and an old one is refused here.
"""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import streamlit as st

from core.errors import UserError

LATE_SECONDS = 15
_HEAD_START_SECONDS = 0.03
_PREFIX = "unseen_click_"

_component = st.components.v2.component("clicks", js=Path(__file__).with_suffix(".js").read_text("utf-8"))
_receipt = st.components.v2.component(
    "receipt",
    js='export default ({ data }) => void dispatchEvent(new CustomEvent("receipt", { detail: data }))',
)


def leave_receipt(line: dict[str, Any]) -> None:
    """What the log says of a decision that is on the disk."""
    st.session_state["receipt"] = line


def show_receipt() -> None:
    """First on each page, so that a decision shows as saved without waiting for the redraw."""
    line = st.session_state.pop("receipt", None)
    _receipt(key="unseen_receipt", data=line)
    if line:
        give_head_start()


def give_head_start(seconds: float = _HEAD_START_SECONDS) -> None:
    """To what has just been drawn. The rest of the page would hold up its sending, and then the browser."""
    time.sleep(seconds)


def watch_clicks() -> None:
    """Once on each page. It times the widgets whose key starts with `decides_`, and the board's buttons."""
    _mount("page", {"now": time.time(), "answered": _last_click(), "late_seconds": LATE_SECONDS})


@contextmanager
def decision_form(key: str, **options: Any) -> Iterator[None]:
    """A form that carries the time at which it was submitted."""
    with st.form(key, border=False, **options):
        _mount(f"form_{key}", None)
        yield


def refuse_if_late() -> None:
    if (clicked := _last_click()) and time.time() - clicked > LATE_SECONDS:
        raise UserError("Not saved: that click took too long to reach the server. Decide again.")


def _mount(name: str, data: dict[str, float] | None) -> None:
    _component(key=_PREFIX + name, data=data, on_at_change=lambda: None, on_back_at_change=lambda: None)


def _last_click() -> float:
    """On the server's clock; 0 before the first."""
    timers = [st.session_state[key] for key in st.session_state if str(key).startswith(_PREFIX)]
    return max((timer.get("at") or 0 for timer in timers), default=0)
