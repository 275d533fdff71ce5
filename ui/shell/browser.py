"""What a browser remembers of its desk, in a cookie: which desk it is, its name, and the news it has read.

None of it is in the address, so a shared link never makes one desk pass for another.
"""

import json
import secrets
from contextlib import suppress
from pathlib import Path
from urllib.parse import quote, unquote

import streamlit as st

from .choices import choose, chosen

COOKIE = "second_engine_desk"
NAME_LENGTH = 60
_MOST_READ = 30
_KEY = "unseen_browser"

_component = st.components.v2.component("browser", js=Path(__file__).with_suffix(".js").read_text("utf-8"))


def remember_browser() -> None:
    """Read the cookie when a session starts, and keep it current from then on."""
    if "browser_id" not in st.session_state:
        st.session_state.update(browser_id=secrets.token_hex(8), news_read=[])
        _adopt(st.context.cookies.get(COOKIE, ""))
    kept = {"id": browser_id(), "name": chosen("desk"), "read": news_read()}
    _component(
        key=_KEY,
        data={"name": COOKIE, "value": quote(json.dumps(kept, separators=(",", ":")), safe="")},
        on_changed_change=lambda: _adopt(st.session_state[_KEY].get("changed") or ""),
    )


def browser_id() -> str:
    return st.session_state.get("browser_id", "")


def news_read() -> list[str]:
    return st.session_state.get("news_read", [])


def mark_read(news: str) -> None:
    st.session_state["news_read"] = [*news_read(), news][-_MOST_READ:]


def _adopt(cookie: str) -> None:
    with suppress(ValueError):
        match json.loads(unquote(cookie)):
            case {"id": str(known_as), "name": str(name), "read": list(read)}:
                st.session_state.update(browser_id=known_as, news_read=read)
                choose("desk", name[:NAME_LENGTH])


def is_phone() -> bool:
    """For a map's first view, which is fitted before the browser has said how wide it is."""
    return "Mobi" in st.context.headers.get("User-Agent", "")
