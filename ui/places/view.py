"""The My places page, from top to bottom. On a phone it is one column, with the news first."""

from contextlib import suppress
from html import escape
from pathlib import Path
from typing import Any

import pandas as pd
import streamlit as st

from core.alerts.notice import NOT_AN_ORDER
from core.errors import UserError
from core.shift.book import Desk
from core.sources.my_places import kept_places, places_revision
from core.sources.zones import zone_labels
from core.watch.board import log_revision
from core.watch.feeds import FEEDS
from core.watch.listing import Listing
from core.watch.places import PlacesSituation, Standing, places_situation
from core.watch.places_rules import Stage
from core.watch.service import running_watch
from core.words import fire_title, listed
from core.zones.colors import OFFICIAL

from ..shell import text
from ..shell.choices import choose, chosen, chosen_area, is_metric
from ..shell.clock import show_clock
from ..shell.fires import awaiting_other_list, chosen_fires, show_fires_notes
from ..shell.fires_picker import show_fires_picker
from ..shell.provenance import listing_flag
from ..shell.refresh import keep_current
from ..shell.sign_in import operator
from .alerts import alerts_revision, show_acknowledge, show_alerts
from .editor import show_editor
from .map import show_place_map
from .words import PlaceWords, lacking_words, quiet_headline, quiet_words, source_words

_STYLE = f"<style>{Path(__file__).with_suffix('.css').read_text(encoding='utf-8')}</style>"
_GRAVE = (Standing.OFFICIAL, Standing.THREATENED, Standing.HEAT)
_FIRST_PLACES, _FIRST_FIRES, _FIRST_ORDERS = 6, 3, 3


def show_places() -> None:
    st.html(_STYLE)
    news, setup = st.container(key="places").columns([3, 2], gap="medium")
    with news:
        if places_revision() and not chosen("fires"):  # the exercise must not stand in for a silent feed
            choose("fires", "live")
        listing = chosen_fires()
        revisions, places = _revisions(listing), kept_places()
        with st.container(gap="xsmall"):
            if places:
                _show_situation(places_situation(running_watch(), listing, places), listing)
            else:
                _show_headline(
                    "", "Name the places that you answer for.", ["This page then says what threatens them."]
                )
                show_acknowledge()
    with setup, st.container(gap="xsmall"):
        show_editor(places)
        show_alerts()
    has_other_list = awaiting_other_list(listing)
    keep_current(
        lambda: _revisions(listing) != revisions or listing.is_behind(running_watch()) or has_other_list(), 5
    )


def _revisions(listing: Listing) -> list[object]:
    found: list[object] = [running_watch().snapshot().revision(*FEEDS), log_revision(listing.book)]
    with suppress(UserError):
        found.append(places_revision())
    with suppress(UserError):
        found.append(alerts_revision())
    return found


def _show_situation(situation: PlacesSituation, listing: Listing) -> None:
    asked_place, asked_fire = st.query_params.get("place"), st.query_params.get("fire")
    shown = [PlaceWords(situation, place, is_metric()) for place in situation.with_news(asked_place)]
    fire = situation.fire(asked_place or "", asked_fire)
    grave = [words for words in shown if situation.standings[words.place.place_id] in _GRAVE]
    first = shown[0] if fire is not None else next(iter(grave), None)
    others = [words.place.name for words in grave if words is not first]
    lines = [f"Also: {listed(others)}."] * bool(others)
    if asked_fire and not situation.holds(asked_place, asked_fire):
        lines.append("The fire in your link is no longer listed near that place.")
    lines += [NOT_AN_ORDER if situation.orders.empty else "Only the orders are official."] * bool(shown)
    lines += ["Seen in training: the model learned from this day."] * situation.seen_in_training
    _show_headline(
        listing_flag(listing), first.lead(fire) if first else quiet_headline(situation, is_metric()), lines
    )
    with st.container(gap="xsmall"):
        if lacking := lacking_words(situation):
            st.warning(text.plain(lacking))
    with st.container(gap="xsmall"):
        show_acknowledge()
    with st.container(gap="xsmall"):
        is_long = len(shown) > _FIRST_PLACES and not st.session_state.get("places_unfold")
        for words in shown[:_FIRST_PLACES] if is_long else shown:
            _show_place(words, asked_fire, has_map=words is shown[0])
        if len(shown) > _FIRST_PLACES:
            st.checkbox(f"Show all {len(shown):,} places with a fire or an order", key="places_unfold")
        if quiet := [place for place in situation.places if all(place is not words.place for words in shown)]:
            st.html(f'<p class="places-quiet">{escape(quiet_words(situation, quiet))}</p>')
    _show_sources(situation, listing)


def _show_headline(flag: str, headline: str, lines: list[str]) -> None:
    chip = f'<span class="flag">{flag}</span> ' * bool(flag)
    answer = f"<h1>{chip}{escape(headline)}</h1><p>{escape(' '.join(lines))}</p>"
    st.html(f'<div class="headline places-answer">{answer}</div>')


def _show_place(words: PlaceWords, asked_fire: str | None, has_map: bool) -> None:
    situation = words.situation
    orders, spots = words.own(situation.orders), words.own(situation.spots)
    orders = orders.assign(label=zone_labels(orders))
    fires = sorted(
        (fire for _, fire in words.own(situation.fires).iterrows()),
        key=lambda fire: asked_fire not in fire["ids"],
    )
    worth_opening = sum(fire["stage"] > Stage.NONE or asked_fire in fire["ids"] for fire in fires)
    opened = min(max(worth_opening, 1), _FIRST_FIRES)
    said = [_order_html(words, order) for _, order in orders[:_FIRST_ORDERS].iterrows()]
    if others := words.other_orders(orders[_FIRST_ORDERS:]):
        said.append(f"<p>{escape(others)}</p>")
    with st.container(border=True, gap="xsmall"):
        official = "".join(said) or f"<p>{words.no_order()}</p>"
        st.html(f'<div class="place"><h2>{escape(words.place.name)}</h2>{official}</div>')
        for _, spot in spots.iterrows():
            _show_facts("Heat with no report yet", words.spot_facts(spot))
        for fire in fires[:opened]:
            _show_facts(fire_title(fire["name"]), words.fire_facts(fire))
            st.page_link("pages/Threat.py", label="Zones and wind", query_params={"fire": fire["fire_id"]})
        if rest := [f"{fire['name']} ({text.gap(fire['km'], words.metric)})" for fire in fires[opened:]]:
            st.caption(text.plain(f"Also near: {listed(rest, None)}."))
        if has_map:
            show_place_map(words.place, words.own(situation.fires), spots)


def _order_html(words: PlaceWords, order: Any) -> str:
    color = OFFICIAL.get(order["official"], "currentColor")
    zone, said = map(escape, words.order(order))
    return f'<p class="official" style="border-color:{color}"><b>{zone}:</b> {said}</p>'


def _show_facts(title: str, facts: dict[str, str], kind: str = "fire") -> None:
    rows = "".join(f"<dt>{escape(label)}</dt><dd>{escape(fact)}</dd>" for label, fact in facts.items())
    st.html(f'<div class="place {kind}"><h3>{escape(title)}</h3><dl>{rows}</dl></div>')


def _show_sources(situation: PlacesSituation, listing: Listing) -> None:
    now = situation.as_of if listing.replay else pd.Timestamp.now("UTC")
    zone = situation.places[0].time_zone
    ages = {source.title: source_words(source, now) for source in situation.sources}
    _show_facts(f"As of {text.local_time(situation.as_of, zone)}", ages, "sources")
    with st.container(gap="xsmall"):
        if situation.notices:
            st.expander(text.count(len(situation.notices), "note") + " on the sources").caption(
                "  \n".join(text.plain(text.in_local_time(notice, zone)) for notice in situation.notices)
            )
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
        show_fires_picker()
        if listing.replay:
            show_clock(listing.replay, Desk(operator(), chosen_area().key), zone)
    show_fires_notes()
