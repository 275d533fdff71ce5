"""Redraws a page when there is news for it. Between times no script runs, and the browser draws nothing.

A fragment on a timer would do both at every tick. Here the tab asks a plain address instead.
A hidden tab is not redrawn until it is shown.
"""

import secrets
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from weakref import WeakValueDictionary

import streamlit as st
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from core.errors import UserError

from .frame import plain_errors

_component = st.components.v2.component("refresh", js=Path(__file__).with_suffix(".js").read_text("utf-8"))


@dataclass
class _Question:
    has_news: Callable[[], bool]
    token: str = field(default_factory=secrets.token_urlsafe)
    has_failed: bool = False

    def ask(self) -> bool:
        """A failure is news, for the page to tell. So is its end."""
        had_failed, self.has_failed = self.has_failed, True
        try:
            is_news = self.has_news()
        except UserError:
            return True
        self.has_failed = False
        return is_news or had_failed


# Only its session holds a question, so an address dies with the session that was given it.
_questions: WeakValueDictionary[str, _Question] = WeakValueDictionary()


def keep_current(has_news: Callable[[], bool], every_seconds: float = 2) -> None:
    """Last on a page: redraw it once `has_news`, which runs outside it and so can read no choice."""
    question = st.session_state.setdefault("question", _Question(has_news))
    question.has_news, _questions[question.token] = has_news, question
    st.session_state["just_drawn"] = True
    _check(question, every_seconds)


@st.fragment
def _check(question: _Question, every_seconds: float) -> None:
    """The tab runs this on any answer but "no news", so a request that fails cannot freeze the page."""
    data = {"token": question.token, "every_seconds": every_seconds, "answered_at": time.time()}
    _component(key="unseen_news", data=data, on_news_change=lambda: None)
    if st.session_state.pop("just_drawn", False):
        return  # or a running clock would redraw without a pause
    with plain_errors():
        if question.has_news():
            st.rerun()


def _answer(request: Request) -> Response:
    question = _questions.get(request.path_params["token"])
    status = 410 if question is None else 200 if question.ask() else 204
    return Response(status_code=status, headers={"Cache-Control": "no-store"})


# Under any page's address, so that it holds behind a proxy that serves the dashboard from a folder.
NEWS = Route("/{page:path}news/{token}", _answer)
