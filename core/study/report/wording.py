"""Figures in words. A figure is [value, low, high], and any of the three may be unknown."""

from collections.abc import Sequence

from ... import words
from ..names import PROPER_NAMES

NONE = "\u2013"
_STYLES = {
    "score": "{:z.3f}",
    "fine": "{:.4f}",
    "change": "{:+z.3f}",
    "ratio": "{:.2f}",
    "share": "{:.1%}",
    "points": "{:+.1%}",
    "count": "{:,.0f}",
    "plain": "{:z.3g}",
    "size": "{:,g}",
}


def number(value: float | None, style: str = "score") -> str:
    return NONE if value is None else _STYLES[style].format(value).replace("-", "\u2212")


def interval(figure: Sequence[float | None], style: str = "score") -> str:
    _, low, high = figure
    return "no interval" if low is None else f"{number(low, style)} to {number(high, style)}"


def spelt(figure: Sequence[float | None], style: str = "score") -> str:
    """`0.241 (0.205 to 0.280)`."""
    return f"{number(figure[0], style)} ({interval(figure, style)})"


def side(figure: Sequence[float | None], of: float = 0) -> int:
    """1 if the whole interval is above a value, -1 if below, and otherwise 0."""
    _, low, high = figure
    return 0 if low is None or high is None else (low > of) - (high < of)


def lowered(name: str) -> str:
    """A table's label, within a sentence."""
    return name if name in PROPER_NAMES else name[0].lower() + name[1:]


def listed(names: Sequence[str]) -> str:
    return words.listed(names, most=None)


def years(period: dict[str, str]) -> str:
    first, last = period["from"][:4], period["to"][:4]
    return first if first == last else f"{first} to {last}"
