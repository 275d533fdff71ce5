"""Queued alerts as the message that one address gets."""

import unicodedata
from collections.abc import Sequence

import pandas as pd

from ..sources.fires import EXERCISE
from .channels import LEAST_ROOM, Link, Message
from .history import Alert
from .outbox import FIRE
from .settings import AlertSettings

LATE = pd.Timedelta(minutes=5)
ALERTS_PATH = "/Places"

_ROOM_FOR_THE_END = 200
_SHORT_TITLE = 90  # with its one line, a single text message


def message_of(alerts: Sequence[Alert], settings: AlertSettings, is_repeat: bool, room: int) -> Message:
    """Of one alert, or a digest of several, which come worst first. `room` is in characters."""
    lead, now = alerts[0], pd.Timestamp.now("UTC")
    title = lead.headline.removeprefix(f"{EXERCISE}: ")
    base = settings.link_base

    def dated(alert: Alert, line: str) -> str:
        opening = "As of" if is_repeat else "Sent late; as of"
        is_late = now - alert.made_at > LATE
        return f"{opening} {clock_time(alert.true_at, alert.zone)}: {line}" if is_late else line

    lines: list[str | Link] = [dated(lead, lead.detail), *lead.also, Link("", base + lead.path)]
    room = max(room, LEAST_ROOM) - _ROOM_FOR_THE_END - _length(lines)
    for number, alert in enumerate(alerts[1:], 1):
        line = " ".join([f"{alert.headline.rstrip('.')}.", alert.detail, *alert.also])
        entry: list[str | Link] = [dated(alert, line), Link("", base + alert.path)]
        if (room := room - _length(entry)) < 0:
            lines.append(Link(f"{len(alerts) - number:,} more", base + ALERTS_PATH))
            break
        lines += entry
    if len(alerts) > 1:
        title = f"{len(alerts):,} alerts. Worst: {title}"
    if lead.topic == FIRE and settings.second and not lead.path.startswith(ALERTS_PATH):
        lines.append(Link("Acknowledge", base + ALERTS_PATH))
    return Message(_marked(title, lead, is_repeat), tuple(lines))


def short_messages(alert: Alert, is_repeat: bool) -> list[Message]:
    """For an address that refuses the alert: its headline in plain letters, then none of its words at all."""
    headline = unicodedata.normalize("NFKD", alert.headline.removeprefix(f"{EXERCISE}: "))
    titles = headline.encode("ascii", "ignore").decode(), "Fire alert" if alert.topic == FIRE else "Notice"
    line = f"As of {clock_time(alert.true_at, alert.zone)}. Shortened: see My places in Second Engine."
    return [Message(_marked(title, alert, is_repeat)[:_SHORT_TITLE], (line,)) for title in titles]


def clock_time(moment: pd.Timestamp, zone: str) -> str:
    """`02:10 PDT Jul 9`."""
    local = moment.tz_convert(zone)
    return f"{local:%H:%M %Z %b} {local.day}"


def _marked(title: str, alert: Alert, is_repeat: bool) -> str:
    return f"{EXERCISE}: " * alert.is_exercise + "Not acknowledged: " * is_repeat + title


def _length(lines: list[str | Link]) -> int:
    return sum(len(line if isinstance(line, str) else line.url) + 1 for line in lines)
