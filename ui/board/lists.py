"""The units and the lists, which one component draws in the browser."""

from pathlib import Path
from typing import Any

import streamlit as st

from core.watch.board import Board
from core.zones.colors import OFFICIAL

from ..shell.clicks import give_head_start
from ..shell.palette import DARK, LIGHT
from .acting import act_on, answered
from .link import link_notes
from .saved import last_decision, news
from .sections import notes, sections
from .sending import picker
from .units import unit_strip

_PAINT_SECONDS = 0.06  # that a browser takes to show the lists


def _colors() -> str:
    pairs = {name: (getattr(LIGHT, name), getattr(DARK, name)) for name in ("muted", "accent", "contrast")}
    pairs |= {f"risk-{step}": pair for step, pair in enumerate(zip(LIGHT.risk, DARK.risk, strict=True))}
    variables = "".join(f"--{name}: light-dark({light}, {dark});" for name, (light, dark) in pairs.items())
    return f":host {{{variables} --official: {OFFICIAL['order']};}}\n"


def _read(*names: str) -> str:
    return "\n".join(Path(__file__).with_name(name).read_text("utf-8") for name in names)


_component = st.components.v2.component(
    "board_list",
    html=_read("lists.html"),
    css=_colors() + _read("lists.css", "units.css"),
    js=_read("actions.js", "units.js", "keys.js", "lists.js"),
)


def show_units(board: Board) -> None:
    with st.container(key="units"):  # there with no units too, so that a new roster does not move the map
        if len(board.units):
            _show("units", unit_strip(board), board)


def show_lists(board: Board) -> None:
    picking = st.session_state.get("picking")
    fire = board.fire(picking["fire_id"]) if picking else None
    data = {
        "notes": link_notes(board) + notes(board) + news(board),
        "columns": sections(board),
        "last": last_decision(board),
        "selected": st.session_state.get("selected") or "",
        "refusal": st.session_state.get("refusal", ""),
        "answered": list(answered()),
        "picker": picker(fire, board) | {"id": picking["id"]} if picking and fire is not None else None,
        "counts": {"engines": board.slots, "drawdown": board.drawdown},
    }
    _show("lists", data, board)
    give_head_start(_PAINT_SECONDS)


def _show(part: str, data: dict[str, Any], board: Board) -> None:
    # `drawn` differs each time, so that a refused click's button never stays grayed.
    st.session_state["drawn"] = drawn = st.session_state.get("drawn", 0) + 1
    key = f"board_{part}"
    _component(key=key, data=data | {"part": part, "drawn": drawn}, on_act_change=lambda: act_on(board, key))
