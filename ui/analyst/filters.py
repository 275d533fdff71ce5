"""The filters of a track record, and the mark that some are on."""

import calendar
from collections.abc import Callable, Mapping
from typing import Any

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from core.decisions.analysis.track_record import NO_YEAR, UNKNOWN, Filters
from core.decisions.dispatch.areas import Area
from core.sources.columns.vocabulary import AREAS
from core.sources.predictions import FILTER_PREFIX

from ..shell import text
from ..shell.choices import choose, chosen, chosen_area, give_up, key_showing

_OWN_CHOICE = {"year": "years", "cause": "causes"}  # all other columns but the area share one
_MORE = "filters"


def choose_filters(
    controls: DeltaGenerator, columns: Mapping[str, list[Any]], holding: Callable[[Area], list[str]]
) -> tuple[dict[str, tuple[Any, ...]], str]:
    """The filters, and a warning if the chosen area could not be one."""
    held = {
        column: {_held(column, value): value for value in values}
        for column, values in columns.items()
        if column != "area"
    }
    for name in (*_OWN_CHOICE.values(), _MORE):
        offered = {word for column, words in held.items() if _choice(column) == name for word in words}
        if lacking := [word for word in chosen(name) if word not in offered]:
            give_up(name, _lacks(lacking), tuple(word for word in chosen(name) if word in offered))
    held = {column: words for column, words in held.items() if len(words) > 1}
    filters: dict[str, list[Any]] = {}
    unmet = ""
    for column in ("year", "area", "cause"):
        if column == "area":
            filters[column], unmet = _choose_areas(controls, columns.get(column, []), holding)
        elif column in held:
            filters[column] = _pick(controls, column, held.pop(column), width=135, wrap=False)
    if held:
        count = sum(not words.keys().isdisjoint(chosen(_MORE)) for words in held.values())
        more = controls.popover(
            f"More filters: {count} on" if count else "More filters",
            type="primary" if count else "secondary",
            key="more_filters",
        )
        filters |= {column: _pick(more, column, words) for column, words in held.items()}
    on = {column: tuple(values) for column, values in filters.items() if values}
    if on:
        with st.container(key="filtered", horizontal=True, vertical_alignment="center", gap="xsmall"):
            st.markdown(f":green-badge[Filtered] {text.plain(filter_words(on))}", width="content")
            st.button("Clear", type="tertiary", on_click=_clear, help="An area is cleared for every page.")
    return on, unmet


def filter_words(filters: Filters) -> str:
    return "; ".join(
        f"{_label(column)} {', '.join(_spelled(column, value) for value in values)}"
        for column, values in filters.items()
    )


def _clear() -> None:
    for name in (*_OWN_CHOICE.values(), _MORE):
        choose(name, ())
    _keep_areas([])


def _lacks(words: list[str]) -> str:
    return f"This track record has no {', '.join(words)[:80]}, so that filter is off."


def _pick(place: DeltaGenerator, column: str, held: dict[str, Any], **look: Any) -> list[Any]:
    name = _choice(column)
    words = [word for word in chosen(name) if word in held]
    key = key_showing(f"filter_{column}_{hash(tuple(held))}", words)

    def keep() -> None:
        choose(name, (*(word for word in chosen(name) if word not in held), *st.session_state[key]))

    place.multiselect(
        text.plain(_label(column)),
        list(held),
        words,
        lambda word: _spelled(column, held[word]),
        key,
        on_change=keep,
        placeholder="All",
        **look,
    )
    return [held[word] for word in words]


def _choose_areas(
    controls: DeltaGenerator, areas: list[str], holding: Callable[[Area], list[str]]
) -> tuple[list[str], str]:
    """Those that hold the board's area, unless others were picked here."""
    area, unmet = chosen_area(), ""
    picked = list(filter(None, chosen("areas").split("|")))
    if lacking := [name for name in picked if name not in areas]:
        give_up("areas", _lacks(lacking), "|".join(name for name in picked if name in areas))
    if not picked and area != Area():
        picked = holding(area)
        if not picked:
            unmet = f"{area.label}: this record has no such area, so all of its fires count."
            st.warning(text.plain(unmet))
        elif not area.coordination:
            nearest = f"the nearest that this record comes to {area.label}"
            st.caption(text.plain(f"Showing {' and '.join(picked)}, {nearest}."))
    if len(areas) > 1:
        key = key_showing(f"areas_{hash(tuple(areas))}", picked)
        controls.multiselect(
            "Area",
            areas,
            picked,
            key=key,
            on_change=lambda: _keep_areas(st.session_state[key]),
            placeholder="All",
            width=215,
            wrap=False,
        )
    return picked, unmet


def _keep_areas(picked: list[str]) -> None:
    """One coordination area, or none, becomes every page's area."""
    if len(picked) == 1 and picked[0] in AREAS:
        choose("area", Area(coordination=picked[0]).key)
        picked = []
    elif not picked:
        choose("area", Area().key)
    choose("areas", "|".join(picked))


def _choice(column: str) -> str:
    return _OWN_CHOICE.get(column, _MORE)


def _held(column: str, value: Any) -> str:
    """A value as the address holds it."""
    return _spelled(column, value) if column in _OWN_CHOICE else f"{column}:{_spelled(column, value)}"


def _label(column: str) -> str:
    return column.removeprefix(FILTER_PREFIX) if column.startswith(FILTER_PREFIX) else column.capitalize()


def _spelled(column: str, value: Any) -> str:
    return UNKNOWN if value == NO_YEAR else calendar.month_name[value] if column == "month" else str(value)
