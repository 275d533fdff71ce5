"""Every choice that a page's address holds: its name there, its default, and how it is read."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from core.errors import UserError

COST_RATIOS = (1.0, 1000.0)
NEW_HOURS = (1, 168)
DRIVE_MINUTES = (5, 120)
AWAY_HOURS = (0.25, 336.0)
ENGINE_COSTS = (1, 100_000_000)
TYPED_COSTS = (0.01, 1e12)


@dataclass(frozen=True)
class Choice:
    default: Any  # a tuple, for a choice of several values
    read: Callable[[str], Any] | None = str  # None keeps it out of the address
    page: str = ""  # on which it goes by its `short` name, which other pages use for something else
    short: str = ""

    def key(self, name: str, page: str) -> str:
        return self.short if self.page and page == self.page else name


def _number(kind: type, low: float, high: float) -> Callable[[str], Any]:
    def read(text: str) -> Any:
        if not low <= kind(text) <= high:
            raise ValueError(text)
        return kind(text)

    return read


def _one_of(*words: str) -> Callable[[str], str]:
    return lambda text: words[words.index(text)]


def _area(text: str) -> str:
    from core.decisions.dispatch.areas import parse_area

    return parse_area(text).key


_ENGINES = _number(int, 1, 10**9)
# Where a page has the options, any text is read here, and `choices.require` checks it there.
CHOICES = {
    "slots": Choice(3, None),  # as the board last showed them; the log holds them
    "desk": Choice("", None),  # the operator's name, which the browser keeps: a shared link must not lend it
    "fires": Choice(None, _one_of("live", "file", "exercise", "replay")),
    "replay": Choice(None),
    "files": Choice(""),  # which of a browser's uploads are in use: see `upload.py`
    "as_of": Choice(""),
    "area": Choice("all", _area),
    "rank_by": Choice("chance", _one_of("chance", "threat", "people")),
    "model": Choice(None),
    "units": Choice("us", _one_of("us", "metric")),
    "cost_ratio": Choice(20.0, _number(float, *COST_RATIOS)),
    "prevented": Choice(100, _number(int, 1, 100)),  # percent of escalations that an engine prevents
    "new_hours": Choice(24, _number(int, *NEW_HOURS)),
    # Threat. None is the page's own default.
    "threat_fire": Choice(None, page="Threat", short="fire"),
    "threat_model": Choice(None),
    "radius_km": Choice(None, float),
    "horizon": Choice(None, int),
    "mapped_at": Choice(None),  # a fire's id and an earlier perimeter's time, joined by @
    "wind_kmh": Choice(None, float),
    "wind_from": Choice(None),
    "wind_at": Choice(None, _one_of("10m", "20ft")),
    "fuel": Choice(None),
    "clearance": Choice(None, int),
    # Shift
    "shift_view": Choice("Handoff", page="Shift", short="view"),
    "shift_hours": Choice(12, int),
    # The analyst's track record and filters
    "record": Choice("Model's backtest"),
    "judged": Choice(None),
    "areas": Choice(""),  # joined by |, where no one area of the board says it
    "years": Choice(()),
    "causes": Choice(()),
    "filters": Choice(()),  # each a column and a value, joined by a colon
    # Budget
    "budget": Choice(None),  # the page picks one that its track record can answer
    "period_slots": Choice(None, _ENGINES),
    "daily_slots": Choice(1, _ENGINES),
    "engines": Choice(1, _ENGINES),
    "replay_engines": Choice(3, _ENGINES),
    "months": Choice("Both"),
    "catch": Choice(60, _number(int, 1, 100)),
    "busy": Choice(12.0, _number(float, *AWAY_HOURS)),
    # Case. Only the analyst can say what an engine costs.
    "added": Choice(2, _number(int, 0, 40)),
    "fleet": Choice("roster", _one_of("roster", "none")),
    "candidates": Choice("open", _one_of("open", "towns", "usgs", "roster")),
    "drive_minutes": Choice(45, _number(int, *DRIVE_MINUTES)),
    "engine_cost": Choice(None, _number(int, *ENGINE_COSTS)),
    # Cost. A miss costs the ratio times a needless dispatch, so it is held only until that is typed.
    "needless_cost": Choice(None, _number(float, *TYPED_COSTS)),
    "missed_cost": Choice(None, _number(float, *TYPED_COSTS)),
    # Reliability and Evidence
    "chances": Choice("Escalation"),
    "axes": Choice("Log"),
    "by": Choice("Area"),
    "evidence_view": Choice("Findings", page="Evidence", short="view"),
}


def read_address(address: Mapping[str, Sequence[str]], page: str) -> tuple[dict[str, Any], list[str]]:
    """The choices that an address gives, and those of its parts that cannot be read."""
    found, unread = {}, []
    for name, choice in CHOICES.items():
        key = next((key for key in (choice.key(name, page), name) if key in address), None)
        if key is None or choice.read is None:
            continue
        try:
            values = tuple(choice.read(text) for text in address[key])
            found[name] = values if isinstance(choice.default, tuple) else values[-1]
        except (ValueError, UserError):
            unread.append(f"{key}={address[key][-1][:80]}")
    return found, unread


def written(name: str, value: Any) -> list[str]:
    """A choice as an address holds it. A default is left out."""
    choice = CHOICES[name]
    if choice.read is None or value == choice.default:
        return []
    return [str(each) for each in (value if isinstance(value, tuple) else [value])]
