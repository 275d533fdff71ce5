"""Agencies' words and codes in ours: the one vocabulary of fires, perimeters and zones."""

import re
import unicodedata
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cache, partial
from typing import NamedTuple

import numpy as np
import pandas as pd

from ...errors import UserError
from ...places.states import state_names
from ..tables.grid import column_key
from ..tables.values import is_blank, parse_text
from . import terms, unit_words
from .declarations import FUEL_TYPES, OPTIONAL_COLUMNS
from .evacuation_words import NO_STATUS, STATUS_WORDS, read_status

_AREAS = {
    "Alaska": r"aicc|(us)?aka?cc|alaska",
    "Northern California": r"(usca|ca)?oncc|northops|northerncalifornia",
    "Southern California": r"(usca|ca)?oscc|southops|southerncalifornia",
    "Northwest": r"nwcc|(us)?ornwc|northwest",
    "Northern Rockies": r"nrcc|(us)?mtnrc|northernrockies",
    "Great Basin": r"[gew]bcc|(us)?utgbc|greatbasin",
    "Southwest": r"swcc|(us)?nmswc|southwest",
    "Rocky Mountain": r"rma?cc|(us)?cormc|rockymountain",
    "Eastern": r"(uswi|wi)?eacc|eastern",
    "Southern": r"sacc|(us)?gasac|southern",
}
_SIZE_UP = {
    "sky": {"dry_thunderstorm": "cbdry", "wet_thunderstorm": "cbwet", "showers": "rainshowers"},
    "slope_position": {"lower": "lower13", "middle": "middle13", "upper": "upper13"},
    "detection_agent": {
        **{"unplanned": "unp", "lookout": "lkt", "ground_patrol": "grp"},
        **{"air_patrol": "air", "camera": "cam"},
    },
    "fuel_type": {code: code.lower() for code in FUEL_TYPES},
}
_COMPASS = "N NNE NE ENE E ESE SE SSE S SSW SW WSW W WNW NW NNW"

AREAS = tuple(_AREAS)
COMPASS_DEGREES = {point: 22.5 * step for step, point in enumerate(_COMPASS.split())}


class Word(NamedTuple):
    text: str  # as the file has it
    rows: int
    meaning: str | None  # None where it is not known


@dataclass(frozen=True)
class Kind:
    """One kind of word. `meanings` gives the label of each of ours."""

    label: str
    look_up: Callable[[str], str | None]
    meanings: Mapping[str, str]
    otherwise: str = "They are taken as unknown."


def word_key(text: str) -> str:
    """A word without letter case, accents, spaces or punctuation."""
    letters = unicodedata.normalize("NFKD", column_key(text))
    return "".join(letter for letter in letters if not unicodedata.combining(letter)) or text


def _look_up(patterns: Mapping[str, str], text: str) -> str | None:
    key = word_key(text)
    return next((word for word, pattern in patterns.items() if re.fullmatch(pattern, key)), None)


def _area(text: str) -> str:
    """An agency's own areas keep their names."""
    short = re.sub(r"( (interagency|geographic|area|coordination|center))+$", "", text, flags=re.IGNORECASE)
    return _look_up(_AREAS, short) or text


@cache
def _state_codes() -> dict[str, str]:
    codes = {column_key(name): code for code, name in state_names().items()}
    return {**codes, "puertorico": "PR", **terms.PROVINCES}


def _state(text: str) -> str | None:
    """Mexico's codes are left out, because its CA is not California."""
    if code := re.fullmatch(r"(?:US|CA)?([A-Z]{2})", column_key(text).upper()):
        return code[1]
    return None if text.startswith("MX-") else _state_codes().get(word_key(text))


def _county(text: str) -> str | None:
    name = re.sub(r" (county|parish)$", "", text, flags=re.IGNORECASE)
    return (
        None if re.fullmatch(r"[\d.]+", name) else name.title() if name.isupper() or name.islower() else name
    )


def _category(column: str) -> Callable[[str], str]:
    """A category that we do not know is kept, for a model trained on the agency's own records."""
    return lambda text: _look_up(_SIZE_UP.get(column, {}), text) or re.sub(r"\W+", "_", text.lower())


def _status(text: str) -> str | None:
    """A code beside its words, as in `UC - Under Control`, counts where the two agree."""
    parts = {_look_up(terms.STATUSES, part) for part in re.split(r" - |[(/:]", text)}
    return _look_up(terms.STATUSES, text) or (parts.pop() if len(parts) == 1 else None)


def _flag_or_status(text: str) -> str | None:
    return _look_up(terms.FLAGS, text.removesuffix(".0")) or _status(text)


UNKNOWN = "unknown"  # the meaning of a word that says that nobody knows
KINDS = {
    "status": Kind(
        "Fire status",
        _status,
        {
            **{"active": "Still burning", "contained": "Contained or controlled", "out": "Out"},
            **{"inactive": "Closed or inactive", "prescribed": "Prescribed burn"},
            "false_alarm": "False alarm",
        },
        "Those fires are taken as still burning.",
    ),
    "incident_type": Kind(
        "Type of incident",
        partial(_look_up, terms.INCIDENT_TYPES),
        {
            **{"wildfire": "Wildfire", "prescribed": "Prescribed burn"},
            **{"complex": "Complex", "other": "Not a wildfire"},
        },
        "Those are taken as wildfires.",
    ),
    "cause": Kind(
        "Cause",
        partial(_look_up, terms.CAUSES),
        {
            "human": "Human",
            "natural": "Natural",
            "prescribed": "Prescribed burn, not a wildfire",
            UNKNOWN: "Unknown",
        },
    ),
    "owner": Kind(
        "Landowner",
        partial(_look_up, terms.OWNERS),
        {
            **{"private": "Private", "usfs": "US Forest Service", "blm": "Bureau of Land Management"},
            **{"tribal": "Tribal", "state": "State or province", "nps": "National Park Service"},
            **{"usfws": "US Fish and Wildlife Service", "other_federal": "Other federal", "local": "Local"},
            UNKNOWN: "Unknown",
        },
    ),
    "evacuation": Kind(
        "Evacuation status",
        read_status,
        STATUS_WORDS | {NO_STATUS: "Nothing in force"},
        "Those zones may be under an order: check them.",
    ),
    "unit_kind": Kind(
        "Kind of unit",
        partial(_look_up, unit_words.KIND_WORDS),
        unit_words.KINDS,
        "Those units are listed as Other, and are not counted as engines.",
    ),
    "unit_status": Kind(
        "Unit status",
        partial(_look_up, unit_words.STATUS_WORDS),
        unit_words.STATUSES,
        "Those units are taken as out of service.",
    ),
    "outcome": Kind(
        "Outcome", partial(_look_up, terms.OUTCOMES), {"yes": "Escalated", "no": "Did not escalate"}
    ),
}
"""The kinds of word that have a closed list of meanings, which a user can give to any word."""

_NAMES: dict[str, Callable[[str], str | None]] = {
    "area": _area,
    "state": _state,
    "county": _county,
    **{name: _category(name) for name, column in OPTIONAL_COLUMNS.items() if not column.is_number},
}
COORDINATION_AREAS = tuple(_AREAS)
NAME_COLUMNS = tuple(_NAMES)  # whose words are tidied, and otherwise kept
_ALSO_CALLED = {"type": ("incident_type",), "status": ("status", "evacuation"), "official": ("evacuation",)}


def checked_meaning(name: str, meaning: str) -> tuple[str, str]:
    """The kind and the meaning that a user has in mind. A `status` may be a fire's or a zone's."""
    kinds = [kind for kind in _ALSO_CALLED.get(name, (name,)) if kind in KINDS]
    if not kinds:
        raise UserError(f"We have no kind of word named {name}. Ours are {', '.join(KINDS)}.")
    known = {word_key(ours): (kind, ours) for kind in reversed(kinds) for ours in KINDS[kind].meanings}
    if word_key(meaning) not in known:
        choices = ", ".join(ours for kind in kinds for ours in KINDS[kind].meanings)
        raise UserError(f"A word for {name} cannot mean {meaning!r}. It can mean: {choices}.")
    return known[word_key(meaning)]


def read_words(
    kind: str, cells: pd.Series, answers: Mapping[str, str] | None = None
) -> tuple[pd.Series, tuple[Word, ...]]:
    """Our meaning for each cell, and the distinct words: the unknown first, then the commonest.

    `kind` is one of `KINDS` or `NAME_COLUMNS`. The user's `answers` come before our own terms.
    """
    look_up = KINDS[kind].look_up if kind in KINDS else _NAMES[kind]
    if kind == "status" and re.search(terms.FLAG_HEADING, word_key(str(cells.name))):
        look_up = _flag_or_status
    answered = {word_key(word): meaning for word, meaning in (answers or {}).items()}
    codes, distinct = pd.factorize(cells)
    text = parse_text(pd.Series(distinct))
    counts = np.bincount(codes[codes >= 0], minlength=len(text)).tolist()
    meanings: list[str | None] = []
    words = []
    for word, is_empty, count in zip(text.fillna("").tolist(), is_blank(text).tolist(), counts, strict=True):
        meaning = (answered and answered.get(word_key(word))) or (None if is_empty else look_up(word))
        meanings.append(None if meaning == UNKNOWN else meaning)
        if meaning or not is_empty:
            words.append(Word(word, count, meaning))
    words.sort(key=lambda word: (word.meaning is not None, -word.rows))
    return pd.Series(pd.array(meanings, "str").take(codes, allow_fill=True), index=cells.index), tuple(words)


def translate(kind: str, cells: pd.Series, answers: Mapping[str, str] | None = None) -> pd.Series:
    """`read_words` for a feed, which gives no account. Missing where a word is blank or not known."""
    return read_words(kind, cells, answers)[0]
