"""Alerts on the My places page: acknowledging them, their history, and what is set up."""

from collections.abc import Callable

import pandas as pd
import streamlit as st

from core.alerts.areas import keep_areas, kept_areas
from core.alerts.history import (
    Alert,
    AlertStatus,
    ChannelState,
    Delivery,
    acknowledge,
    alert_history,
    alert_status,
    open_alerts,
    queue_test,
)
from core.alerts.outbox import FIRE
from core.alerts.settings import link_caution
from core.alerts.wording import clock_time
from core.decisions.dispatch.areas import Area, parse_area, usual_areas
from core.shift.book import Desk
from core.sources.my_places import kept_places

from ..shell import text
from ..shell.choices import chosen_area
from ..shell.deciding import ask_for_name, decide, noting_refusal
from ..shell.frame import plain_errors

_SHOWN = 30
_NAMED = 3


def alerts_revision() -> tuple:
    """Differs once anything here would read differently, as "3 min ago" does with the minute."""
    status, minute = alert_status(), pd.Timestamp.now("UTC").floor("min")
    return minute, set(map(repr, status.watches)), set(status.channels), open_alerts(), alert_history(_NAMED)


@st.fragment
def show_acknowledge() -> None:
    """Opening a link acknowledges nothing, since mail scanners open links. Only this button does."""
    with plain_errors():
        if not (alerts := open_alerts()):
            return
        with st.container(border=True, key="acknowledge", gap="xsmall"):
            lines = [
                text.plain(f"{text.local_time(one.true_at, one.zone, with_date=False)} alert: {one.headline}")
                for one in alerts[:_NAMED]
            ]
            if len(alerts) > _NAMED:
                lines.append(f"and {len(alerts) - _NAMED:,} more, under History")
            st.markdown("  \n".join(lines))
            label = "Acknowledge" if len(alerts) == 1 else f"Acknowledge all {len(alerts):,}"
            # In the key, so that a click never answers for an alert that came after it was drawn.
            ids = [alert.id for alert in alerts]
            if st.button(label, key=f"decides_acknowledge_{max(ids)}", type="primary", width="stretch"):
                _decide(lambda desk: acknowledge(ids, desk.operator))
                st.rerun()


def show_alerts() -> None:
    st.subheader("Alerts", anchor=False)
    if refusal := st.session_state.pop("refusal", None):
        st.error(text.plain(refusal))
    _show_state()
    with plain_errors(), st.expander("Dispatch areas"):
        _choose_areas()
    ask_for_name()


@st.fragment
def _show_state() -> None:
    with plain_errors():
        status = alert_status()
        for problem in _problems(status):
            st.warning(text.plain(problem))
        if status.channels:
            st.markdown("  \n".join(text.plain(_channel_words(one, status)) for one in status.channels))
            if notes := _notes(status):
                st.caption(text.plain(" ".join(notes)))
            if st.button("Send a test", key="decides_test", width="stretch"):
                _decide(lambda desk: queue_test(desk.operator))
                st.rerun()
        if (history := st.expander("History", key="alert_history", on_change="rerun")).open:
            with history:
                if not (alerts := alert_history(_SHOWN + len(open_alerts()))):
                    st.caption("No alert yet.")
                for alert in alerts:
                    _show_alert(alert)


def _decide(save: Callable[[Desk], object]) -> None:
    with noting_refusal():
        decide(Desk("", Area().key), save)


def _problems(status: AlertStatus) -> list[str]:
    if not status.is_alive:
        return ["No watch is running, so nobody will be alerted."]
    problems = status.faults
    if not (status.channels or problems):
        problems.append("Nobody will be alerted. Ask whoever runs this server to add an address.")
    elif status.channels and not (
        kept_places() or kept_areas() or any(watch.places or watch.areas for watch in status.watches)
    ):
        problems.append("Nothing is watched yet. Add a place or a dispatch area.")
    for channel in status.channels:
        if channel.failure:
            waiting = text.count(channel.waiting, "alert")
            problems.append(f"{channel.label} is failing, with {waiting} waiting. {channel.failure}")
    return problems


def _channel_words(channel: ChannelState, status: AlertStatus) -> str:
    watch = next(one for one in status.watches if channel.key in (key for key, *_ in one.channels))
    role = f", if not acknowledged in {watch.repeat_minutes:g} min" if channel.is_second else ""
    last = f"last sent {_ago(channel.sent_at)}" if channel.sent_at else "nothing sent yet"
    return f"{channel.label}{role}: {last}"


def _notes(status: AlertStatus) -> list[str]:
    watches = [watch for watch in status.watches if watch.channels]
    daily = next((watch.daily_at for watch in watches if watch.daily_at), "")
    notes = [
        *(link_caution(watch.link_base) for watch in watches),
        "" if any(channel.is_second for channel in status.channels) else "No second address.",
        f"A daily message comes at {daily}." if daily else "No daily message.",
    ]
    return list(filter(None, dict.fromkeys(notes)))


def _show_alert(alert: Alert) -> None:
    facts = [clock_time(alert.made_at, alert.zone)]
    facts += [_delivery_words(one, alert.zone) for one in alert.deliveries] or ["Sent to nobody"]
    if alert.acknowledged_at:
        facts.append(
            f"Acknowledged by {alert.acknowledged_by}, {clock_time(alert.acknowledged_at, alert.zone)}"
        )
    title = text.plain(alert.headline)
    title = f"[{title}](.{alert.path})" if alert.topic == FIRE else title
    lines = [f"**{title}**", *map(text.plain, (alert.detail, *alert.also))]
    st.markdown("  \n".join([*lines, *(f":small[:gray[{text.plain(fact)}]]" for fact in facts)]))


def _delivery_words(delivery: Delivery, zone: str) -> str:
    if delivery.sent_at:
        return f"{delivery.label}: sent {text.local_time(delivery.sent_at, zone, with_date=False)}"
    if delivery.due_at > pd.Timestamp.now("UTC"):
        due = text.local_time(delivery.due_at, zone, with_date=False)
        return f"{delivery.label}: at {due} if not acknowledged"
    return f"{delivery.label}: not sent yet. {delivery.failure or ''}"


def _choose_areas() -> None:
    kept = kept_areas()
    states = dict.fromkeys([chosen_area().state, *(area.state for area in kept)])
    offered = [*kept, chosen_area(), *(area for state in states for area in usual_areas(state))]
    labels = {area.key: area.label for area in offered}
    picked = st.multiselect(
        "Alert when a fire passes the send threshold, goes large or is flagged in",
        labels,
        keys := [area.key for area in kept],
        format_func=labels.__getitem__,
        placeholder="No area",
        key=f"alert_areas_{'|'.join(keys)}",
    )
    if picked != keys and st.button("Save areas", key="decides_areas", type="primary"):
        _decide(lambda _: keep_areas([parse_area(key) for key in picked]))
        st.rerun()
    fixed = dict.fromkeys(parse_area(key).label for watch in alert_status().watches for key in watch.areas)
    note = "Save a state, and its counties are offered too."
    st.caption(text.plain(f"{note} The server also watches: {'; '.join(fixed)}." if fixed else note))


def _ago(moment: pd.Timestamp) -> str:
    return f"{text.duration((pd.Timestamp.now('UTC') - moment) / pd.Timedelta(hours=1))} ago"
