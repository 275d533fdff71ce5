"""The case in a chief's words, for the screen and the paper alike."""

import calendar
import math
from typing import Any

import pandas as pd

from core.decisions.analysis.case import Case
from core.decisions.analysis.case_ground import CELL_DEGREES
from core.units import EARTH_RADIUS_KM

from ..shell import text

NOT_STOPPED = (
    "Reaching a fire is not stopping it. Reinforced means that an engine was sent and could arrive in time. "
    "The records cannot say what it would have changed."
)
_CELL_KM = EARTH_RADIUS_KM * math.radians(CELL_DEGREES)


def tenths(number: float) -> str:
    """`3`, `0.4`, `1,204.5`."""
    return f"{round(number, 1) + 0.0:,.1f}".removesuffix(".0")


def dollars(amount: float) -> str:
    return f"${amount:,.0f}"


def more_engines(case: Case, added: int) -> str:
    return text.count(added, "more engine" if case.engines_today else "engine")


def headline(case: Case, added: int) -> str:
    """With ** around the answer."""
    usual = case.usual.loc[added]
    if not added:
        return (
            f"With {text.count(case.engines_today, 'engine')}, **{tenths(usual['reinforced'])} of "
            f"{tenths(usual['escalations'])} escalations a season** would have been reinforced in time."
        )
    noun = f"{'more ' * bool(case.engines_today)}escalation{'s' * (tenths(usual['gain']) != '1')}"
    return (
        f"{more_engines(case, added)} would have reinforced **{tenths(usual['gain'])} {noun} a season** in "
        f"time (range {tenths(usual['gain_low'])} to {tenths(usual['gain_high'])})."
    )


def basis(case: Case) -> str:
    """How much the headline rests on."""
    escalations = round(case.by_season["escalations"].xs(0, level="added").sum())
    counted = f"{text.count(escalations, 'escalation')} in {text.count(len(case.record.seasons), 'season')}"
    few = ", too few to tell one station from another" if escalations < 10 else ""
    how = " Estimated from counts, with simulated places and times." if case.record.is_counts else ""
    how += " Some fires' chances are simulated." if case.record.drawn_chances else ""
    start = "" if case.engines_today else " It starts from no engines."
    return f"This rests on {counted}{few}.{start}{how}"


def shortfall(case: Case, added: int) -> str:
    """Why escalations within reach go without, where that is most of them: more engines would not help."""
    usual = case.usual.loc[added]
    if usual["over_threshold"] >= usual["within_reach"] / 2:
        return ""
    share = "None" if usual["over_threshold"] < 0.05 else "Under half"
    return f"{share} of those within reach got to the {case.terms.threshold:.1%} at which an engine is sent."


def cost_sentence(usual: Any) -> str:
    """From the case table's row for a usual season."""
    if pd.isna(usual["yearly_cost"]):
        return "No cost was given."
    words = f"At the analyst's figure of {dollars(usual['engine_cost'])} an engine."
    if usual["gain"] < 0.05:  # it reads as 0
        return words
    each, low, high = (dollars(float(f"{usual[f'cost_per_gain{end}']:.2g}")) for end in ("", "_low", "_high"))
    span = (
        f"{low} or more"
        if pd.isna(usual["cost_per_gain_high"]) or usual["gain_low"] < 0.05
        else f"{low} to {high}"
    )
    return f"{words} About {each} for each further escalation reinforced (range {span})."


def season_name(case: Case, season: int) -> str:
    """`2025`, or `2026, Jan to Jul` for part of one."""
    first, last, share = case.record.seasons.loc[season]
    months = dict.fromkeys(calendar.month_abbr[int(month)] for month in (first, last))
    is_whole = share == 1 and (case.record.has_other_seasons or (first, last) == (1, 12))
    return str(season) if is_whole else f"{season}, {' to '.join(months)}"


def assumptions(case: Case, added: int, is_metric: bool) -> list[str]:
    record, terms = case.record, case.terms
    unseen = "Each season is played with stations picked on the other seasons"
    if not record.has_other_seasons:
        unseen = "With one season, even weeks are played with stations picked on odd weeks, and the reverse"
    hindsight = tenths(case.usual.loc[added, "hindsight_gain"])
    lines = [
        NOT_STOPPED,
        f"In time is a drive of {terms.drive_minutes:g} minutes or less from the station, once the fire is "
        f"on the board. Drives are estimates: {terms.pace.words}. Mountain roads take longer.",
        f"A fire gets the nearest free engine if its chance at first report is {terms.threshold:.1%} or "
        f"more. The engine is then away {terms.busy_hours:g} hours. Every engine is staffed day and night, "
        "and runs no other calls. The board differs: it holds back its last engines, and looks again.",
        f"{unseen}. The stations named here are picked on all the fires. Scored on those same fires, which "
        f"tends to flatter, they show a gain of {hindsight}.",
        "The range is a 95% range for the average season, given how few fires escalate. One season can "
        "fall outside it, and it does not cover these assumptions.",
    ]
    if (record.seasons["share"] < 1).any():
        lines[-1] += " In the average, part of a season counts for its usual share of a year's fires."
    if record.is_counts:
        lines.append(
            "The model's record is coarse: counts by season, county and cells up to "
            f"{text.distance(_CELL_KM, is_metric)} across. Places within a cell, days and chances are "
            "simulated. It holds only fires listed within 6 hours and while under 100 acres, so it misses "
            "many. Your own records are better."
        )
    if record.drawn_chances:
        lines.append(
            f"No model could fairly score {text.count(record.drawn_chances, 'fire')} here. Their chances are "
            "simulated, from scored fires that ended the same way."
        )
    if record.is_unsized:
        lines.append(
            "The records hold no size at first report, so fewer escalations stand out than on the board."
        )
    if not record.has_clock:
        lines.append("The records have dates but no times, so a day's fires all ask for engines at once.")
    if record.unplaced:
        lines.append(f"Left out, for want of a position or a date: {text.count(record.unplaced, 'fire')}.")
    return lines
