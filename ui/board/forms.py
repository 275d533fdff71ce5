"""What the dispatcher types in from the radio: a new fire, a size-up, or a correction."""

import math
from contextlib import suppress
from typing import Any

import pandas as pd
import streamlit as st

from core.decisions.dispatch.flags import REPORTED, Flag, SizeUp, Spread
from core.decisions.dispatch.typed_positions import Doubt, doubt_position
from core.errors import UserError
from core.places.clock import time_zones
from core.shift.book import MAX_ACRES, Desk
from core.shift.radio import size_up_of
from core.sources.columns.declarations import OPTIONAL_COLUMNS
from core.sources.schema import CAUSES, OWNERS
from core.sources.tables.positions import parse_position
from core.units import HECTARES_PER_ACRE
from core.watch.board import Board

from ..shell import text
from ..shell.choices import is_metric
from ..shell.clicks import decision_form
from ..shell.deciding import decide
from ..shell.frame import plain_errors
from ..shell.measures import measure
from .drawn import fire_name
from .radio import FLAG_WORDS, SPREAD_WORDS, size_up_line, standing_size_up
from .sections import input_label

_POSITION_HINT = "34.0725, -118.5425  or  34 04.35 N 118 32.55 W"
_WORDS = {"cause": CAUSES, "owner": OWNERS}
_INITIALS = ("usfs", "blm", "nps", "usfws")


def show_call_in(board: Board) -> None:
    """A form that asks for what the chosen model uses."""
    made = st.session_state.get("calls_made", 0)
    with decision_form(f"call_{made}", width=600), plain_errors():
        position = st.text_input("Position", placeholder=_POSITION_HINT)
        name, size, minutes = st.columns([3, 3, 3])
        called = name.text_input("Name", max_chars=60)
        with size:
            acres = _ask_size("unknown")
        ago = minutes.number_input("Found, minutes ago", 0, 7 * 24 * 60, 0, step=5)
        spread, reported = _ask_size_up(f"call_{made}")
        inputs = _ask_inputs(board, {})
        if not _is_submitted("Put it on the board", f"call_{made}", board, position):
            return
        now = board.as_of if board.book.kind != "real" else pd.Timestamp.now("UTC").floor("min")
        found = now - pd.Timedelta(minutes=ago)
        latitude, longitude = parse_position(position)
        clock = text.local_time(now, time_zones([latitude], [longitude])[0], with_date=False)
        fire: dict[str, Any] = {"name": called.strip() or f"Call of {clock}"}
        fire |= {"latitude": latitude, "longitude": longitude, "discovered_at": found, "acres": acres}

        def save(desk: Desk) -> None:
            with board.book.one_action() as book:
                entry = book.call_in(desk, fire | inputs)
                if spread or reported:
                    book.size_up(desk, entry.inputs, spread, reported)
            st.session_state.update(selected=entry.fire_id, calls_made=made + 1, close="call_in")

        decide(board.desk, save)
        st.rerun()


def show_size_up(board: Board, fire: pd.Series) -> None:
    """It starts from the size-up that stands, so that entering a new size does not take a flag down."""
    key = f"size_up_{st.session_state.get('size_ups_made', 0)}_{fire['fire_id']}"
    last = standing_size_up(fire, board)
    if f"reported_{key}" not in st.session_state:  # the form has just opened
        st.session_state["size_up_seen"] = last.id if last else 0
        st.session_state["size_up_start"] = last and size_up_of(last, board.state)
    with decision_form(key), plain_errors():
        st.markdown(f"**{text.plain(fire_name(fire))}**. {text.plain(size_up_line(fire, board))}")
        spread, reported = _ask_size_up(key, st.session_state["size_up_start"])
        size, whom = st.columns(2, wrap=False)
        with size:
            acres = _ask_size("unchanged")
        source = whom.text_input("From whom (optional)", max_chars=200, placeholder="E-31")
        if not st.form_submit_button("Save the size-up", type="primary"):
            return
        is_reported = bool(spread or reported or st.session_state["size_up_start"])
        if acres is None and not is_reported:
            raise UserError("Nothing was entered, so nothing was saved.")
        seen, st.session_state["size_up_seen"] = st.session_state["size_up_seen"], last.id if last else 0

        def save(desk: Desk) -> None:
            with board.book.one_action() as book:
                if is_reported:
                    book.size_up(
                        desk, {**fire, "acres": acres or fire["acres"]}, spread, reported, source, seen
                    )
                if acres is not None:
                    book.correct_size(desk, fire, acres, source)
            st.session_state.update(
                size_ups_made=st.session_state.get("size_ups_made", 0) + 1, close="size-up"
            )

        decide(board.desk, save)
        st.rerun()


def show_correction(board: Board, fire: pd.Series) -> None:
    """The new score shows in the list as soon as the correction is saved."""
    made = st.session_state.get("corrections_made", 0)
    with decision_form(key := f"correct_{made}_{fire['fire_id']}"), plain_errors():
        st.markdown(f"**{text.plain(fire_name(fire))}**")
        size, place = st.columns([1, 2])
        with size:
            acres = _ask_size("unchanged")
        position = place.text_input("Position", placeholder="unchanged")
        inputs = _ask_inputs(board, fire)
        whom, twin = st.columns(2)
        reason = whom.text_input("From whom (optional)", max_chars=200, placeholder="Engine 12, on scene")
        near = {
            other["fire_id"]: f"{fire_name(other)} ({text.distance(other['gap_km'], is_metric())})"
            for _, other in board.neighbors(fire).iterrows()
        }
        same_id = twin.selectbox(
            "The same fire as",
            near,
            None,
            near.__getitem__,
            key=f"same_{made}_{fire['fire_id']}",
            placeholder="no other",
        )
        if not _is_submitted("Save the correction", key, board, position, fire):
            return
        moved_to = parse_position(position) if position.strip() else None
        same = board.fire(same_id) if same_id else None
        if acres is None and not moved_to and not inputs and same is None:
            raise UserError("Nothing was entered, so nothing was saved.")

        def save(desk: Desk) -> None:
            with board.book.one_action() as book:
                if acres is not None:
                    book.correct_size(desk, fire, acres, reason)
                if moved_to:
                    book.correct_position(desk, fire, *moved_to, reason)
                if inputs:
                    book.correct_inputs(desk, fire, inputs, reason)
                if same is not None:
                    book.join(desk, fire, same, reason)
            st.session_state.update(corrections_made=made + 1, close="correct")

        decide(board.desk, save)
        st.rerun()


def _is_submitted(label: str, key: str, board: Board, typed: str, fire: pd.Series | None = None) -> bool:
    """Draws the form's button. A doubtful position takes another, so that Enter twice confirms nothing."""
    question, buttons = st.container(), st.container(horizontal=True)
    is_pressed = buttons.form_submit_button(label, type="primary")
    is_sure = bool(st.session_state.get(f"sure_{key}"))
    doubt = None
    with suppress(UserError):  # told when the form is saved
        last = None if fire is None else (fire["latitude"], fire["longitude"])
        doubt = doubt_position(parse_position(typed), board.area, board.known, last)
    asked_about, st.session_state["doubted"] = st.session_state.get("doubted"), (key, typed)
    if doubt is None:
        return is_pressed or is_sure
    question.warning(text.plain(_doubt_words(doubt, board)))
    buttons.form_submit_button("Yes, save it there", key=f"sure_{key}")
    return is_sure and asked_about == (key, typed)


def _doubt_words(doubt: Doubt, board: Board) -> str:
    facts = [f"in {doubt.county.label}" if doubt.county else "at sea or outside the US"]
    if doubt.moved_km:
        facts.append(f"{text.distance(doubt.moved_km, is_metric())} from the fire's last position")
    if doubt.is_outside:
        facts.append("far from every listed fire" if board.area.key == "all" else "outside your area")
    return f"Not saved yet. That position is {', '.join(facts)}. Is it right?"


def _ask_size_up(key: str, start: SizeUp | None = None) -> tuple[Spread | None, list[Flag]]:
    spread = st.segmented_control(
        "Rate of spread",
        list(Spread),
        default=start.spread if start else None,
        format_func=SPREAD_WORDS.__getitem__,
        key=f"spread_{key}",
    )
    reported = st.pills(
        "The crew reports",
        REPORTED,
        selection_mode="multi",
        default=[flag for flag in REPORTED if start and flag in start.flags],
        format_func=FLAG_WORDS.__getitem__,
        key=f"reported_{key}",
    )
    return spread, reported


def _ask_size(hint: str) -> float | None:
    unit, per_acre = ("hectares", HECTARES_PER_ACRE) if is_metric() else ("acres", 1.0)
    size = st.number_input(f"Size, {unit}", 0.01, MAX_ACRES * per_acre, None, 1.0, "%g", placeholder=hint)
    return None if size is None else size / per_acre


def _ask_inputs(board: Board, fire: dict[str, Any] | pd.Series) -> dict[str, Any]:
    """The model's other inputs, its essential ones first. Returns those that were filled in."""
    essential = board.model.card["essential_inputs"]
    names = sorted(board.model.card["inputs"], key=lambda name: name not in essential)
    names = [name for name in names if name != "acres"]
    answers: dict[str, Any] = {}
    columns = [column for _ in names[::3] for column in st.columns(3, vertical_alignment="bottom")]
    for name, column in zip(names, columns, strict=False):
        declared = OPTIONAL_COLUMNS.get(name)
        typed_in = measure(declared.unit if declared else "", is_metric())
        label = input_label(name) + (f", {typed_in.unit}" if typed_in.unit else "")
        label += " (needed)" if name in essential else ""
        hint = "unknown" if pd.isna(fire.get(name)) else "unchanged"
        if words := _WORDS.get(name) or (declared and declared.categories):
            answers[name] = column.selectbox(label, words, None, _spelled, placeholder=hint)
        elif declared or name == "percent_contained":
            low, high = map(typed_in.shown, declared.bounds if declared and declared.bounds else (0, 100))
            limits = float(math.ceil(low)), float(math.floor(high))
            typed = column.number_input(label, *limits, None, 1.0, "%g", placeholder=hint)
            answers[name] = None if typed is None else typed_in.stored(typed)
    return {name: answer for name, answer in answers.items() if answer is not None}


def _spelled(word: str) -> str:
    return word.upper() if word in _INITIALS else word.replace("_", " ").capitalize()
