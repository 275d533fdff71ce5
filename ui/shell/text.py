"""Numbers, units and times in a dispatcher's words, and users' text made safe for Markdown."""

import re
from datetime import datetime

import pandas as pd

from core.words import count as count
from core.words import distance as distance
from core.words import gap as gap
from core.words import percent as percent
from core.words import size as size

_PUNCTUATION = re.compile(r"[!-/:-@\[-`{-~]")
_UTC_TIME = re.compile(r"(?<=of )20\d\d-\d\d-\d\d \d\d:\d\d UTC(?=, )")
_WORD_JOINER = "\u2060"
# Streamlit finds bare addresses, emoji codes and arrows after Markdown's escapes are gone.
_SHORTHAND = re.compile(r"(?<=[:@<=])(?=[^\s\d])|(?<=-)(?=[->])|(?<=www)(?=\.)|(?<=>)(?==)", re.IGNORECASE)


def plain(text: object) -> str:
    """Text that Markdown (labels, captions and alerts too) shows exactly as it is."""
    return _PUNCTUATION.sub(r"\\\g<0>", _SHORTHAND.sub(_WORD_JOINER, str(text)))


def one_in(probability: float, is_terse: bool = False) -> str:
    """`1 in 8`, or `7 in 10` where one in a whole number would be too coarse."""
    if probability < 0.001:
        return "<1 in 1,000" if is_terse else "under 1 in 1,000"
    if probability >= 0.95:
        return "over 9 in 10"
    if probability >= 0.37:
        tenths = round(probability * 10)
        return "1 in 2" if tenths == 5 else f"{tenths} in 10"
    return f"1 in {float(f'{1 / probability:.2g}'):,.0f}"


def chance(probability: float) -> str:
    """`12% (1 in 8)`."""
    return f"{percent(probability)} ({one_in(probability)})"


def people(number: float) -> str:
    """Two significant digits, as town populations are a rough guide: `12,000`."""
    return f"{float(f'{number:.2g}'):,.0f}"


def duration(hours: float) -> str:
    """`25 min`, `3 h`, `4 days`."""
    if hours < 1.5:
        return f"{max(hours, 0) * 60:.0f} min"
    return f"{hours:.0f} h" if hours < 48 else f"{hours / 24:,.0f} days"


def local_time(time: datetime, zone: str, with_date: bool = True) -> str:
    """`2025-01-07 10:30 PST`, on the 24-hour clock of an IANA zone."""
    return pd.Timestamp(time).tz_convert(zone).strftime("%Y-%m-%d %H:%M %Z" if with_date else "%H:%M")


def in_local_time(notice: str, zone: str) -> str:
    """A feed knows no time zone, and words its times in UTC."""
    return _UTC_TIME.sub(lambda found: local_time(pd.Timestamp(found[0]), zone), notice)


def expected(number: float) -> str:
    """An expected count of fires: `1.6`, `0.04`."""
    return f"{number:,.1f}" if number >= 0.95 else f"{number:.{2 if number >= 0.0095 else 3}f}"
