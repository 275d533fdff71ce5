"""What the server's settings and options say of alerts. A page can change none of it."""

import math
import os
import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import time
from urllib.parse import quote, urlsplit

from ..decisions.dispatch.areas import Area, parse_area, require_real
from ..errors import UserError
from ..settings import public_url
from ..shift.access import is_this_machine, read_secrets, sign_in_address
from .channels import Channel, open_channels

DEFAULT_PORT = 8501
_PREFIX = "SECOND_ENGINE_"
_BETWEEN_ADDRESSES = re.compile(r"[\s,]+(?=[A-Za-z0-9]+://)")


@dataclass(frozen=True)
class AlertSettings:
    channels: tuple[Channel, ...] = ()
    areas: tuple[Area, ...] = ()
    link_base: str = f"http://localhost:{DEFAULT_PORT}"
    repeat_minutes: float = 15
    down_minutes: float = 30
    daily_at: time | None = None

    @property
    def first(self) -> list[Channel]:
        return [channel for channel in self.channels if not channel.is_second]

    @property
    def second(self) -> list[Channel]:
        return [channel for channel in self.channels if channel.is_second]

    def cautions(self) -> list[str]:
        """For whoever runs the server."""
        cautions = [
            f"{channel.label} gets nothing while {_PREFIX}OFFLINE is set. Its alerts wait."
            for channel in self.channels
            if channel.is_held
        ]
        if self.channels and (caution := link_caution(self.link_base)):
            cautions.append(f"{caution} Set {_PREFIX}PUBLIC_URL to the dashboard's address.")
        return cautions


def link_caution(base: str) -> str:
    host = urlsplit(base).hostname
    is_here = is_this_machine(host) or host in ("0.0.0.0", "::")
    return f"Links in alerts lead to {base}, which a phone cannot open." if is_here else ""


def read_settings(
    notify: Sequence[str] = (),
    second: Sequence[str] = (),
    areas: Sequence[str] = (),
    port: int = DEFAULT_PORT,
) -> AlertSettings:
    """Each option that is given takes the place of its setting."""
    notify, second = notify or _addresses("NOTIFY"), second or _addresses("NOTIFY_SECOND")
    if second and not notify:
        raise UserError(f"A second address for alerts needs a first. Set {_PREFIX}NOTIFY.")
    areas = areas or [key for key in _setting("ALERT_AREAS").split("|") if key.strip()]
    return AlertSettings(
        open_channels(notify, second),
        tuple(dict.fromkeys(require_real(parse_area(key)) for key in areas)),
        _link_base(port),
        _minutes("REPEAT_MINUTES", AlertSettings.repeat_minutes),
        _minutes("DOWN_MINUTES", AlertSettings.down_minutes),
        _daily_at(),
    )


def _setting(name: str) -> str:
    return os.environ.get(_PREFIX + name, "").strip()


def _addresses(name: str) -> list[str]:
    return _BETWEEN_ADDRESSES.split(_setting(name)) if _setting(name) else []


def _link_base(port: int) -> str:
    base = public_url() or sign_in_address(read_secrets()) or f"http://localhost:{port}"
    if not re.fullmatch(r"https?://([\w.-]+|\[[0-9a-fA-F:]+\])(:\d+)?(/[^\s?#]*)?", base):
        raise UserError(
            f"{_PREFIX}PUBLIC_URL must be the dashboard's address as a phone opens it, such as "
            "https://fires.example.org, with no password and nothing after a ? or #."
        )
    return quote(base, safe=":/[]%")


def _minutes(name: str, default: float) -> float:
    try:
        minutes = float(_setting(name) or default)
    except ValueError:
        minutes = math.nan
    if not 0 <= minutes <= 1440:
        raise UserError(f"{_PREFIX}{name} must be a number of minutes, from 0 to 1440.")
    return minutes


def _daily_at() -> time | None:
    if not (written := _setting("DAILY_AT")):
        return None
    if not (found := re.fullmatch(r"([01]?\d|2[0-3]):?([0-5]\d)", written)):
        raise UserError(f"{_PREFIX}DAILY_AT must be a 24-hour time, such as 07:00.")
    return time(int(found[1]), int(found[2]))
