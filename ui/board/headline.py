"""The answer, as names and actions, and under it what is expected and the send threshold."""

import re
from html import escape

import pandas as pd
import streamlit as st

from core.decisions.board import Summary, summarise
from core.decisions.dispatch.advice import REINFORCE
from core.decisions.dispatch.briefing import Caution, Point, Topic, briefing, cautions, is_just_large
from core.decisions.dispatch.flags import Flag, Level, flags_of
from core.shift.book import Fire
from core.watch.board import Board
from core.words import listed

from ..shell import text
from ..shell.choices import is_metric
from ..shell.provenance import listing_flag
from .drawn import records, short_name
from .radio import FLAG_WORDS

MOST_CHARACTERS = 165  # two lines at 1366 px, with room for a label such as EXERCISE
_LONGEST_NAME = 26
_MOST_NAMED = {
    Topic.FLAGGED: 2,
    Topic.JUST_LARGE: 2,
    Topic.LARGE: 2,
    Topic.SIZE_UP: 2,
    Topic.DANGEROUS: 2,
    Topic.REINFORCE: 3,
    Topic.NO_ENGINE: 2,
}
_MOST_READ = max(_MOST_NAMED.values()) + 1  # with the one that is next
_CAUTIONS = {
    Caution.CRITICAL_WEATHER: "today's critical weather",
    Caution.HIGH_LEVEL: "the high dispatch level",
    Caution.LARGE_FIRE: "what a large fire may need",
    Caution.FLAG: "what a flagged fire may need",
    Caution.UNKNOWN_WEATHER: "today's weather, which is not known",
}


def show_headline(board: Board) -> None:
    flag = list_flag(board)
    chip = f'<span class="flag">{flag}</span> ' if flag else ""
    counts = "" if board.listing.missing else expected_words(summarise(board.fires))
    # A line must not break inside "E-31" or "18 min".
    words = re.sub(
        r"\S+-\S+|\d+ (?:min|ac|ha)\b",
        r'<span class="whole">\g<0></span>',
        escape(headline(board, is_metric())),
    )
    st.html(
        f'<div class="headline{" over-units" * (not board.units.empty)}"><h1>{chip}{words}</h1>'
        f'<p title="{escape(board.bar.assumed)}">{escape(counts)} <b>{escape(_threshold(board))}</b> '
        f"{escape(outlook(board))}</p></div>"
    )


def list_flag(board: Board) -> str:
    return listing_flag(board.listing)


def critical_weather(board: Board) -> str:
    if critical := int((board.fires["is_new"] & board.fires["is_critical_weather"]).sum()):
        fires = text.count(critical, "new fire")
        return f"The weather is critical at {fires}, and the send threshold does not allow for that."
    return ""


def headline(board: Board, metric: bool = False) -> str:
    """`Elk just went large. Reinforce Baldy with E-31, 18 min. 3 engines free.`

    Each point is said in its fewest words while there is room. What room is left then goes to more names.
    """
    points = briefing(board.fires, board.unreported, board.last_bar.probability)
    opening, closing = board.listing.missing or _calm(board, points), _engines(board)
    said: list[str] = []

    def fits(sentences: list[str]) -> bool:
        return len(" ".join([opening, *sentences, closing])) <= MOST_CHARACTERS

    rows = [row for point in points if point.topic != Topic.UNREPORTED for row in point.rows[:_MOST_READ]]
    fires = dict(zip(rows, records(board.fires, rows), strict=True))
    for point in points:
        sentence = _say(point, 1, fires, board, metric)
        if said and not fits([*said, sentence]):
            break
        said.append(sentence)
    for place, point in enumerate(points[: len(said)]):
        for named in range(2, min(_MOST_NAMED.get(point.topic, 1), len(point.rows)) + 1):
            longer = [*said[:place], _say(point, named, fires, board, metric), *said[place + 1 :]]
            said = longer if fits(longer) else said
    return " ".join(filter(None, [opening, *said, closing]))


def expected_words(summary: Summary) -> str:
    """`17 new fires, 1.6 escalations expected (1.1 in the top 3).`"""
    if not summary.new_fires:
        return ""
    new = text.count(summary.new_fires, "new small fire")
    # With most sizes unknown, a small expected count would read as a quiet day.
    if summary.unsized * 2 > summary.new_fires:
        return f"{new}, {summary.unsized:,} with no size: the risk is not known."
    is_part = 0 < summary.in_slots < summary.new_fires
    top = f" ({text.expected(summary.held)} in the top {summary.in_slots})" if is_part else ""
    return f"{new}, {text.expected(summary.expected)} escalations expected{top}."


def outlook(board: Board) -> str:
    """What is expected comes from past seasons, and knows nothing of today."""
    if board.listing.missing:
        return ""
    if found := cautions(board.fires, board.level.highest == Level.HIGH):
        return f"It does not allow for {_CAUTIONS[found[0]]}."
    bar = board.bar
    if bar.rivals is None:
        return "The cost ratio alone sets it."
    ahead = f"in {bar.busy_hours:g} h"
    if bar.rivals < 0.75:
        coming = f"Another fire worth an engine {'is unlikely' if bar.rivals < 0.1 else 'may come'} {ahead}"
    else:
        coming = f"About {text.count(round(bar.rivals), 'more fire')} worth an engine {ahead}"
    return f"{coming}." if bar.is_raised else f"{coming}: little reason to hold an engine back."


def _calm(board: Board, points: list[Point]) -> str:
    if any(point.topic != Topic.OLD_LARGE for point in points):
        return ""
    groups = board.fires["group"]
    if groups.isin(["waiting", "passed"]).any():
        return "Initial attack only, for now."
    if (groups == "stale").any():
        return "Only stale calls, still with no size."
    return "No fire is waiting." if groups.isin(["committed", "apart"]).any() else "No new fire."


def _engines(board: Board) -> str:
    if board.log_fault:
        return "Engines free are not known."
    return f"{text.count(board.free, 'engine')} free." if board.free else "No engine free."


def _say(point: Point, named: int, by_row: dict[int, Fire], board: Board, metric: bool) -> str:
    count, rest = len(point.rows), len(point.rows) - named
    if point.topic == Topic.UNREPORTED:
        town = board.unreported.at[point.rows[0], "town"]
        more = f" and at {text.count(rest, 'more place')}" if rest else ""
        return f"Heat near {town}{more} has no report."
    fires = [by_row[row] for row in point.rows[:named]]
    first, names = fires[0], listed(map(_name, fires), None, rest)
    size = text.size(first["acres"], metric)
    match point.topic:
        case Topic.FLAGGED | Topic.DANGEROUS | Topic.GROWING:
            following = [_name(by_row[row]) for row in point.rows[named : named + 1]]
            more = f" Next: {listed(following, more=rest - 1)}." if rest else ""
            return " ".join(_flagged(fire, board, metric) for fire in fires) + more
        case Topic.JUST_LARGE:
            return f"{names} just went large{_far_past(first, board, metric) * (count == 1)}."
        case Topic.LARGE:
            more = f"; {rest:,} more {'is' if rest == 1 else 'are'} large" if rest else ""
            sizes = [f"{_name(fire)} is {text.size(fire['acres'], metric)}{_state(fire)}" for fire in fires]
            return f"{'; '.join(sizes)}{more}."
        case Topic.REINFORCE:
            sends = [
                _name(fire) + " (growing)" * bool(fire["is_flagged"]) + _unit(fire, " with ")
                for fire in fires
            ]
            if any(_unit(fire, "") for fire in fires):
                return "Reinforce " + "; ".join([*sends, f"and {rest:,} more"] if rest else sends) + "."
            return f"Reinforce {listed(sends, None, rest)}."
        case Topic.NO_ENGINE:
            if first.get("is_out_of_reach"):
                return f"No engine in reach for {names}."
            return f"{names} {'needs' if count == 1 else 'need'} an engine{' too' * bool(board.free)}."
        case Topic.HOT:
            return f"Check the heat at {names}."
        case Topic.YOUR_CALL:
            return f"Your call on {names}."
        case Topic.SIZE_UP:
            return f"Get a size-up on {names}."
        case Topic.UNSCORED:
            return f"{names} cannot be scored."
    return f"{_name(first)} ({size}){f' and {rest:,} more are' if rest else ' is'} large and not contained."


def _flagged(fire: Fire, board: Board, metric: bool) -> str:
    """The gravest flag, and what is to be done."""
    name, flag = _name(fire), flags_of(fire)[0]
    is_large = fire["status"] == "already_large"
    if flag != Flag.GROWING:
        size = f" ({text.size(fire['acres'], metric)})" if is_large else ""
        news = f"{name}{size}: {FLAG_WORDS[flag].lower()}"
    elif is_large and is_just_large(board.fires)[board.fires["fire_id"] == fire["fire_id"]].all():
        news = f"{name} just went large{_far_past(fire, board, metric)}"
    else:
        news = f"{name} is {text.size(fire['acres'], metric) + ' and ' if fire['acres'] > 0 else ''}growing"
    if fire["advice"] == REINFORCE and not fire.get("is_out_of_reach"):
        return f"{news}. {_unit(fire, 'Send ') or 'Reinforce it'}."
    if fire.get("is_out_of_reach"):
        return f"{news}; no engine in reach."
    return f"{news}{'; no engine left for it' * bool(fire['wants_engine'])}."


def _far_past(fire: Fire, board: Board, metric: bool) -> str:
    """Its size, where "just went large" would make it sound small."""
    return (
        f" ({text.size(fire['acres'], metric)})" if fire["acres"] >= 3 * board.model.threshold_acres else ""
    )


def _state(fire: Fire) -> str:
    if fire["is_growing"]:
        return " and growing"
    if fire["is_lately_hot"]:
        return " and hot"
    return f", {text.duration(fire['age_hours'])} old" if fire["age_hours"] >= 0 else ""


def _unit(fire: Fire, lead: str) -> str:
    if pd.isna(fire.get("unit")):
        return ""
    minutes = "" if pd.isna(fire["eta_minutes"]) else f", {fire['eta_minutes']:.0f} min"
    return f"{lead}{_clipped(fire['unit'])}{minutes}"


def _name(fire: Fire) -> str:
    return _clipped(short_name(fire))


def _clipped(name: str) -> str:
    return name if len(name) <= _LONGEST_NAME else f"{name[: _LONGEST_NAME - 1]}…"


def _threshold(board: Board) -> str:
    first, last = text.percent(board.bar.probability), text.percent(board.last_bar.probability)
    if not board.free:
        return f"Send threshold {first} for the first engine back."
    return f"Send threshold {first}{'' if last == first else f', {last} for the last engine'}."
