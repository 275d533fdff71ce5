"""The Threat page, from top to bottom."""

from contextlib import suppress
from dataclasses import dataclass
from html import escape
from pathlib import Path
from typing import Any

import pandas as pd
import streamlit as st

from core.decisions.dispatch.areas import areas_of
from core.shift.book import Desk
from core.shift.store import LogError
from core.sources.incidents import FIRES
from core.watch.heat import heat_revision
from core.watch.listing import Listing
from core.watch.service import running_watch
from core.watch.threat import REFRESH, threat_revision
from core.watch.threat_reports import fires_weather
from core.watch.weather import weather_revision
from core.weather.report import Weather
from core.zones.forecast import ThreatForecast
from core.zones.forecaster import ThreatForecaster
from core.zones.model import HORIZONS
from core.zones.situation import knows_statuses
from core.zones.timetable import make_timetable

from ..shell import text
from ..shell.area_picker import show_area_picker
from ..shell.choices import choose, chosen, chosen_area, is_metric, require
from ..shell.clock import show_clock
from ..shell.fires import awaiting_other_list, chosen_fires, show_fires_notes
from ..shell.fires_picker import show_fires_picker
from ..shell.frame import plain_errors, show_source
from ..shell.palette import palette
from ..shell.provenance import Provenance
from ..shell.refresh import keep_current
from ..shell.sign_in import operator
from ..shell.weather import weather_credit, weather_words, wind_layer
from . import map as threat_map
from .answer import Answer, threat_provenance
from .downloads import offer_downloads
from .headline import within_words
from .pickers import choose_fire, choose_model, choose_radius, open_fire, show_fires_near
from .scenario_controls import chosen_plan, show_scenario_controls
from .scenario_map import scenario_key, scenario_layers
from .scenario_words import scenario_html
from .source import chosen_radius_km, map_doubts, session_forecaster, show_files_button, show_map_accounts
from .time_slider import chosen_moment, show_time_slider
from .words import NO_ALL_CLEAR, Words
from .zones import matching, show_table, show_zone

_STYLE = f"<style>{Path(__file__).with_suffix('.css').read_text(encoding='utf-8')}</style>"
_TABLE_HEIGHT = 346
_ZONE_HEIGHT = 222
_FIRST_ROWS = 60  # the browser is sent the rest on request


@dataclass(frozen=True)
class _Still:
    """What stays the same while only the horizon, the zone or the scenario changes."""

    words: Words
    key: tuple
    drawing: threat_map.Drawing
    weather: Weather
    weather_html: str
    arrows: Any
    facts: str
    cautions: str


def show_threat() -> None:
    st.html(_STYLE)
    bar = st.container(key="controls", horizontal=True, vertical_alignment="center", gap="xsmall")
    with bar:
        show_fires_picker()
        listing = chosen_fires()
        revisions = _revisions(listing)  # before the threat is read, so that no news is missed
        show_area_picker(areas_of(listing.fires), width=170)
        pickers = st.container(key="threat-pickers", horizontal=True, width="content", gap="xsmall")
        show_files_button()
    show_fires_notes()
    if not show_map_accounts():
        return
    choose_model(bar)
    forecaster = session_forecaster()
    focus = choose_fire(forecaster, pickers)
    choose_radius(pickers)
    layers = threat_provenance(forecaster, focus, listing)
    if listing.replay and forecaster.situation.now is not None and not forecaster.situation.is_current:
        zone = Words(forecaster.forecast(focus, forecaster.latest, chosen_radius_km()), False).time_zone
        with bar:
            show_clock(listing.replay, Desk(operator(), chosen_area().key), zone)
    _show_forecast(forecaster, focus, layers)
    if forecaster.situation.now is not None:
        due, has_other_list = pd.Timestamp.now("UTC") + REFRESH, awaiting_other_list(listing)
        keep_current(
            lambda: pd.Timestamp.now("UTC") > due or _revisions(listing) != revisions or has_other_list(), 3
        )


def _revisions(listing: Listing) -> list[object]:
    watch = running_watch()
    found: list[object] = [watch.snapshot().revision(FIRES), threat_revision(watch), weather_revision(watch)]
    with suppress(LogError):  # a size-up on the board, or a step of the clock at another desk
        found += [listing.book.revision(), listing.book.now().floor(REFRESH)] if listing.book else []
    return [*found, heat_revision(listing, watch)]


@st.fragment
def _show_forecast(forecaster: ThreatForecaster, focus: str | None, layers: Provenance) -> None:
    plan = chosen_plan()
    if fire_id := st.session_state.pop("threat_clicked_fire", None):
        open_fire(fire_id)
        st.rerun()
    if focus and plan.wind_kmh is not None and chosen("threat_fire") is None:
        choose("threat_fire", focus)  # or the wind would pass to whichever fire comes to lead the list
    with plain_errors():
        moments = forecaster.moments(focus)
        still = _still(
            forecaster, forecaster.forecast(focus, chosen_moment(focus, moments), chosen_radius_km())
        )
        words = still.words
        require("horizon", chosen("horizon") in HORIZONS)
        hours = chosen("horizon") or words.first_open_horizon()
        timetable = st.session_state.get("threat_timetable")
        if timetable is None or timetable.forecast is not words.forecast or timetable.plan != plan:
            timetable = st.session_state["threat_timetable"] = make_timetable(
                words.forecast, plan, still.weather
            )
        is_known = knows_statuses(forecaster.zones_round(focus))
        facts = f"{still.facts} {still.cautions}".strip()
        answer = Answer(words, timetable, hours, facts, still.weather, still.weather_html, layers, is_known)
        _show_answer(answer, still)
        left, right = st.container(key="threat-main").columns([11, 10], gap="small")
        with left, st.container(gap="xsmall"):
            _show_scenario(answer)
            with st.container(gap="xsmall"):
                _show_zones(answer, forecaster)
            with st.container(key="threat-sources"):
                show_source("; ".join(map(layers.aged, layers.sources)))
        with right, st.container(key="threat-map", gap="xsmall"):
            with st.container(gap="xsmall"):
                if words.forecast.has_estimate:
                    _show_horizons(words, hours)
            _show_map(answer, still)
            if len(moments) > 1:
                labels = [f"As known {words.stamp(moment)}" for moment in moments]
                if forecaster.situation.now is not None:
                    labels[-1] = f"Now, {words.stamp(moments[-1])}"
                show_time_slider(focus, moments, labels)


def _still(forecaster: ThreatForecaster, forecast: ThreatForecast) -> _Still:
    key = (is_metric(), palette(), weather_revision(running_watch()))
    kept = st.session_state.get("threat_still")
    if kept and kept.words.forecast is forecast and kept.key == key:
        return kept
    words, is_latest = Words(forecast, is_metric()), forecast.as_of == forecaster.latest
    cautions = words.cautions(forecaster.outgrown if is_latest else pd.Series(dtype=float))
    if not is_latest and forecast.zones["official_is_live"].any():
        cautions.append("Official statuses are today's.")
    weather, fires = fires_weather(running_watch(), forecaster, forecast)
    here = fires[(fires["fire_id"] == forecast.focus) & fires["wind_kmh"].notna()]
    said = f"{weather_words(here.iloc[0], words.metric)}." if len(here) else ""
    st.session_state.pop("threat_timetable", None)
    st.session_state["threat_still"] = _Still(
        words,
        key,
        threat_map.draw(words, threat_map.frame(forecaster.shapes(forecast.focus), forecast.radius_km)),
        weather,
        f"{escape(said)} {weather_credit(weather, as_html=True)}",
        wind_layer(fires),
        f"{words.basis()} {within_words(words)}".strip(),
        " ".join(cautions),
    )
    return st.session_state["threat_still"]


def _show_answer(answer: Answer, still: _Still) -> None:
    flag, layers = answer.provenance.flag, answer.layers
    chip = f'<span class="flag">{flag}</span> ' * bool(flag)
    now, later = map(escape, answer.headline_parts)
    st.html(
        f'<div class="headline threat-answer"><h1>{chip}'
        f'<span class="lead">{now} <span class="next">{later}</span></span></h1>'
        f"<p>{escape(still.facts)} <b>{escape(still.cautions)}</b> {answer.weather_html}</p></div>"
    )
    with st.container(key="threat-warnings", gap=None):
        said = map_doubts()
        if unsaid := [warning for warning in layers.warnings if warning not in said]:
            st.warning(text.plain(text.in_local_time(" ".join(unsaid), answer.words.time_zone)))


def _show_scenario(answer: Answer) -> None:
    timetable = answer.timetable
    with st.container(gap="xsmall"):
        if not answer.scenario_sentences:
            return
        show_scenario_controls()
        if timetable.forecast.focus is None:
            st.html(f'<p class="threat-note scenario-note">{escape(answer.scenario_sentences[0])}</p>')
        else:
            st.html(scenario_html(timetable.scenario, timetable.limits, answer.words.metric))


def _show_zones(answer: Answer, forecaster: ThreatForecaster) -> None:
    words, hours = answer.words, answer.hours
    with st.container(horizontal=True, gap="xsmall"):
        query = st.text_input(
            "Find a zone, or the fires near a town",
            placeholder="Find a zone or town",
            label_visibility="collapsed",
            key="threat_find",
        )
        offer_downloads(answer)
    with st.container(gap="xsmall"):
        has_fires = show_fires_near(forecaster, query)
    is_chosen = answer.zones["zone_id"] == st.session_state.get("threat_zone")
    zones = matching(answer.zones, query)
    is_long = len(zones) > _FIRST_ROWS
    shown = zones
    if is_long and not st.session_state.get("threat_unfold"):
        shown = zones[zones.index.isin(zones.index[:_FIRST_ROWS]) | is_chosen[zones.index]]
    if len(shown):
        show_table(words, shown, hours, _TABLE_HEIGHT - _ZONE_HEIGHT * int(is_chosen.sum()))
    elif not has_fires:
        st.info("No zone or town matches that search." if query.strip() else "No zone to list.")
    if is_chosen.any():
        show_zone(words, answer.zones[is_chosen].iloc[0])
    if is_long:
        st.checkbox(f"List all {len(zones):,}, not just the first {_FIRST_ROWS}", key="threat_unfold")


def _show_horizons(words: Words, chosen_hours: int) -> None:
    with st.container(key="threat-horizons", horizontal=True, gap="xsmall"):
        for hours in HORIZONS:
            more, whole = words.expected(hours)
            st.button(
                f"{hours} h · {words.horizon(hours)}  \n**{more}**  \n{whole or '&nbsp;'}",
                key=f"threat_{hours}h",
                type="primary" if hours == chosen_hours else "secondary",
                on_click=choose,
                args=("horizon", hours),
                width="stretch",
            )
    st.html(f'<p class="threat-note">{words.totals_note(chosen_hours)}</p>')


def _show_map(answer: Answer, still: _Still) -> None:
    def pick() -> None:
        for picked, *_ in filter(None, st.session_state["threat_deck"]["selection"]["objects"].values()):
            st.session_state["threat_clicks"] = clicks + 1
            st.session_state["threat_zone"] = words.forecast.zones["zone_id"].get(picked.get("zone"))
            if picked.get("fire", words.forecast.focus) != words.forecast.focus:
                st.session_state["threat_clicked_fire"] = picked["fire"]

    words, scenario, clicks = (
        answer.words,
        answer.timetable.scenario,
        st.session_state.get("threat_clicks", 0),
    )
    above = [still.arrows, *scenario_layers(scenario, still.drawing.bounds, words.hour)]
    deck = threat_map.threat_deck(
        words, still.drawing, answer.hours, st.session_state.get("threat_zone"), above
    )
    # Streamlit fades all that is not selected, which would read as a lower chance. It forgets a selection
    # whose layer is gone, so the layers take new ids after each click.
    for layer in deck.layers:
        layer.id = f"{layer.id.partition('#')[0]}#{clicks}" if getattr(layer, "pickable", False) else layer.id
    alt = "Map of the fire and the zones around it. The table lists the same zones."
    st.pydeck_chart(deck, height=threat_map.HEIGHT, on_select=pick, key="threat_deck", alt=alt)
    legend = threat_map.legend(words, scenario_key(scenario))
    st.html(f'{legend}<p class="threat-note"><b>{NO_ALL_CLEAR}</b></p>')
