"""Columns whose cells belie their heading, or show that passing them over would misread the file."""

import re
from collections.abc import Callable, Mapping

import pandas as pd

from ..account import option_for
from ..options import ReadOptions
from ..questions import ColumnQuestionError, QuestionError
from ..tables.times import parse_clock, parse_times
from ..tables.values import cell_at, is_blank, parse_text
from .declarations import Moment, moment_of
from .matching import ColumnPlan
from .vocabulary import translate, word_key

_NO_COLUMN = "None of these"
_TIME_NAME = r"time|tm$|hour|hrs?$|heure|clock"
_END_NAME = r"contain|control|^cont(?!act)|(^|fire|date|time)out|extinguish|eteint|maitris"
_LATER_NAME = (
    rf"{_END_NAME}|updat|modif|edit|^end|end(time)?$|clear|close|arriv|scene|duration|elapsed|response"
)


def ask_about_area(table: pd.DataFrame, plan: ColumnPlan, options: ReadOptions) -> None:
    """To us an area is a region. In a list with no size, numbers under that heading may be the size."""
    match = plan.first("area")
    if (
        not (match and plan.is_list_to_rank)
        or match.is_chosen
        or plan.first("acres")
        or "acres" in options.columns
    ):
        return
    cells = table[match.column]
    text = _filled(cells.head(1_000))
    if text.str.fullmatch(r"[~<>]?[\d.,\s]+(ha|ac|acres?|hectares?|\+)?", case=False).mean() > 0.5:
        column = match.column
        acres, hectares, area = (
            option_for("--column", f"{ours}={column}") for ours in ("acres", "hectares", "area")
        )
        raise QuestionError(
            f"{cell_at(cells, text.index[0])} is a number. Is it the fire's size, or the name of an area?",
            f"Add {acres}, {hectares} or {area}.",
            "columns",
            {
                "The size, in acres": {"acres": column},
                "The size, in hectares": {"hectares": column},
                "The name of an area": {"area": column},
            },
        )


def ask_about_passed_over(plan: ColumnPlan, fires: pd.DataFrame) -> None:
    """Ask before a fire is put at noon, or a dead one or a burn is ranked, if the file seems to know."""
    used = {*plan.columns(), *(match.column for match in plan.hints.values())}
    is_agency_export = plan.matches["discovered_at"][0].spelling.publisher  # whose other columns we know
    open_moments = (None,) if is_agency_export else (None, Moment.REPORT)
    spare = {
        column: filled
        for column, cells in plan.first_rows.items()
        if column not in used
        and moment_of(column) in open_moments
        and len(filled := _filled(pd.Series(cells, dtype="str", name=column)))
    }
    is_whole = len(fires) <= max(map(len, plan.first_rows.values()), default=0)

    def ask(ours: str, meaning: str, settled_by: set[str], fits: Callable[[pd.Series], bool]) -> None:
        if settled_by & {*plan.matches, *plan.answered}:
            return
        if found := [column for column, cells in spare.items() if fits(cells)]:
            question = ColumnQuestionError(
                f"{plan.account.source}: {found[0]} holds {spare[found[0]].iloc[0][:40]!r}, and was not "
                f"recognized. Which column holds {meaning}?",
                f"Add {option_for('--column', f'{ours}={found[0]}')}, or --column {ours}= if none does.",
                ours,
                found,
            )
            question.choices[_NO_COLUMN] = ""
            raise question

    def has_words(kind: str, usual: str, cells: pd.Series) -> bool:
        """Mostly words of this kind, among them one that matters, unless more rows follow."""
        meanings = translate(kind, cells)
        is_telling = (meanings.dropna() != usual).any() or (not is_whole and cells.str.len().max() > 3)
        return bool(meanings.notna().mean() > 0.5 and is_telling)

    if not fires["has_time_of_day"].all():
        ask("time", "the time of day of the discovery", {"discovery_clock"}, _has_clocks)
    ask(
        "incident_type",
        "the type of incident",
        {"incident_type", "kind"},
        lambda cells: (
            cells.str.contains(r"fire|burn|feu|^rx|^wf|prescri|alarm|br[uû]lage", case=False).any()
            and has_words("incident_type", "wildfire", cells)
        ),
    )
    if plan.is_list_to_rank:
        ask("status", "whether the fire still burns", {"status"}, lambda c: has_words("status", "active", c))
        _note_end_dates(spare, plan)


def _note_end_dates(spare: Mapping[str, pd.Series], plan: ColumnPlan) -> None:
    """Such a date may be only an estimate, so it ends no fire unasked."""
    if {"ended", "status"} & {*plan.matches, *plan.answered}:
        return
    for column, cells in spare.items():
        if re.search(_END_NAME, word_key(column)) and parse_times(cells, False)["time"].notna().any():
            plan.account.assume(
                f"{column} was passed over, so a fire with a date there is taken as still burning.",
                f"If it is over, add {option_for('--column', f'ended={column}')}.",
                option="columns",
            )


def _has_clocks(cells: pd.Series) -> bool:
    """Bare numbers are military time only under a heading that says so."""
    name = word_key(str(cells.name))
    is_clock = cells.str.contains(r"(?:^|[ T])\d\d?[:h]\d\d|^\d\d? ?[ap]m$", case=False) & (
        cells.str.len() < 36
    )
    if re.search(_TIME_NAME, name):
        is_clock |= parse_clock(cells).notna()
    return bool(is_clock.mean() > 0.5) and not re.search(_LATER_NAME, name)


def _filled(cells: pd.Series) -> pd.Series:
    text = parse_text(cells)
    return text[~is_blank(text)]
