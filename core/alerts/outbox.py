"""Turns notices into queued alerts: each address is told once for each fire and level."""

import hashlib
import sqlite3
import time
from collections.abc import Sequence
from urllib.parse import quote, urlencode

from ..words import count, listed
from .notice import ORDER, Notice
from .settings import AlertSettings
from .store import mend_outbox, outbox

FIRE, SOURCE, TEST = "fire", "source", "test"  # an alert's topic; only a fire waits to be acknowledged
DAY_SECONDS = 86_400
KEPT_DAYS = 90  # after an alert was made, and after what was told last held
MOST_KEPT = 5_000
# Once an order is lifted or eased so long, the zone's next is news. With a source down, we are unsure.
ORDER_LAPSES_SECONDS, UNSURE_ORDER_LAPSES_SECONDS = 3600, 12 * 3600
SAME_ALERT_SECONDS = 600  # within which what two watches find, each for its own addresses, is one alert

_REFRESH_SECONDS = 600


def post(
    notices: Sequence[Notice],
    settings: AlertSettings,
    zone: str = "UTC",
    known: Sequence[Notice] = (),
    is_sure_of_orders: bool = False,
) -> list[int]:
    """Queue what is news, and return the alerts. What is `known` counts as told, and sends nothing.

    Being told and being queued are one transaction, so a kill loses neither. With no address, alerts
    still reach the history.
    """
    now, made = time.time(), []
    lapsed_at = now - (ORDER_LAPSES_SECONDS if is_sure_of_orders else UNSURE_ORDER_LAPSES_SECONDS)
    with outbox(writes=True) as database:
        for key, label in [(channel.key, channel.label) for channel in settings.first] or [("", "")]:
            news = [notice for notice in notices if _mark_told(database, key, notice, now, lapsed_at)]
            for notice in known:
                _mark_told(database, key, notice, now, lapsed_at)
            for group in _by_subject(news):
                made.append(alert := _alert(database, group, zone, now))
                if key:
                    queue(database, alert, key, label)
                for second in settings.second if _topic(group[0]) == FIRE else ():
                    queue(database, alert, second.key, second.label, now + 60 * settings.repeat_minutes)
            database.execute(
                "DELETE FROM told WHERE channel = ? AND kind = ? AND held_at < ?", (key, ORDER, lapsed_at)
            )
    return list(dict.fromkeys(made))


def queue(database: sqlite3.Connection, alert: int, key: str, label: str, repeat_at: float = 0) -> None:
    database.execute(
        "INSERT OR IGNORE INTO deliveries VALUES (?, ?, ?, ?, ?, NULL)",
        (alert, key, label, bool(repeat_at), repeat_at),
    )


def add_alert(database: sqlite3.Connection, **columns: object) -> int:
    marks = ", ".join("?" * len(columns))
    query = f"INSERT INTO alerts ({', '.join(columns)}) VALUES ({marks}) RETURNING id"
    return database.execute(query, tuple(columns.values())).fetchone()[0]


def tidy() -> None:
    """An alert that still waits for an address goes only with age, however many came after it."""
    mend_outbox()
    oldest = time.time() - KEPT_DAYS * DAY_SECONDS
    with outbox(writes=True) as database:
        database.execute(
            """DELETE FROM alerts WHERE made_at < ? OR id <= (SELECT max(id) FROM alerts) - ?
            AND id NOT IN (SELECT alert FROM deliveries WHERE sent_at IS NULL)""",
            (oldest, MOST_KEPT),
        )
        for table, column in (("told", "held_at"), ("failures", "tried_at")):
            database.execute(f"DELETE FROM {table} WHERE {column} < ?", (oldest,))


def _mark_told(
    database: sqlite3.Connection, channel: str, notice: Notice, now: float, lapsed_at: float
) -> bool:
    """Whether it is news. Every id of a fire inherits what was told under any of them, news or not."""
    is_news, query = (
        False,
        "SELECT level, held_at FROM told WHERE (channel, kind, audience, id) = (?, ?, ?, ?)",
    )
    audience = f"{'exercise ' * notice.is_exercise}{notice.audience.kind} {notice.audience.key}"
    for kind, reached in notice.ladders.items():
        keys = [(channel, kind, audience, about) for about in notice.about]
        told = [tuple(database.execute(query, key).fetchone() or (0, 0)) for key in keys]
        highest, highest_held_at = max(told)
        is_news |= reached > highest
        if kind == ORDER and reached < highest:
            if highest_held_at >= lapsed_at:
                continue
            highest = reached
        highest = max(highest, reached)
        for key, (level, held_at) in zip(keys, told, strict=True):
            if level != highest or now - held_at > _REFRESH_SECONDS:
                database.execute("REPLACE INTO told VALUES (?, ?, ?, ?, ?, ?)", (*key, highest, now))
    return is_news


def _by_subject(news: list[Notice]) -> list[list[Notice]]:
    """One group for each fire, whatever places it is near; for a place's zones that get the same status;
    and for sources that fail together.

    The highest level leads, and among equals the notice that came first.
    """
    groups: list[list[Notice]] = []
    by_name: dict[tuple[bool, str], list[Notice]] = {}
    for notice in sorted(news, key=lambda notice: -notice.level):
        names = [(notice.is_exercise, name) for name in _subjects(notice)]
        group = next((by_name[name] for name in names if name in by_name), [])
        if not group:
            groups.append(group)
        group.append(notice)
        by_name |= dict.fromkeys(names, group)
    return groups


def _subjects(notice: Notice) -> tuple[str, ...]:
    if notice.kind == ORDER:
        return *notice.about, f"{notice.audience.key} {notice.level}"
    return notice.about if _topic(notice) == FIRE else (notice.kind,)


def _topic(notice: Notice) -> str:
    return SOURCE if notice.audience.kind == "source" else FIRE


def _alert(database: sqlite3.Connection, group: list[Notice], zone: str, now: float) -> int:
    lead = group[0]
    parts = sorted((one.kind, one.audience.key, one.about[0], one.level, one.is_exercise) for one in group)
    digest = hashlib.sha256(ascii(parts).encode()).hexdigest()[:32]
    query = "SELECT id FROM alerts WHERE digest = ? AND made_at > ?"
    if same := database.execute(query, (digest, now - SAME_ALERT_SECONDS)).fetchone():
        return same["id"]
    return add_alert(
        database,
        made_at=now,
        true_at=lead.at.timestamp(),
        zone=zone,
        topic=_topic(lead),
        subject=_subjects(lead)[0],
        level=lead.level,
        headline=lead.lines[0],
        detail=lead.lines[1],
        also=_also(group),
        path=f"{lead.path}?{urlencode(lead.query, quote_via=quote)}".rstrip("?"),
        is_exercise=lead.is_exercise,
        digest=digest,
    )


def _also(group: list[Notice]) -> str:
    """What else is new of the same fire: a line for each other kind, and one for the other places."""
    leads: dict[str, Notice] = {}
    for notice in group:
        leads.setdefault(notice.kind, notice)
    said = {notice.audience.name for notice in leads.values()}
    lines = [f"Also: {notice.lines[0]}" for notice in list(leads.values())[1:]]
    if group[0].kind == ORDER and (zones := len({notice.about[0] for notice in group}) - 1):
        lines.append(f"And {count(zones, 'more zone')}.")
    if others := dict.fromkeys(notice.audience.name for notice in group if notice.audience.name not in said):
        lines.append(f"Also for {listed(others)}." if _topic(group[0]) == FIRE else f"Also {listed(others)}.")
    return "\n".join(" ".join(line.split()) for line in lines)
