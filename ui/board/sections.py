"""The board's groups of fires and the notes above them, as plain data for the browser to show."""

import threading
from collections.abc import Callable
from itertools import islice

import numpy as np
import pandas as pd
import streamlit as st
from cachetools import LRUCache, cached

from core.decisions.board import seen_in_training, size_up_order
from core.decisions.dispatch.hot import is_hot, is_hot_but_hidden
from core.ignitions.model import Model
from core.shift.book import Fire
from core.shift.store import DamagedLogError
from core.sources.columns.declarations import OPTIONAL_COLUMNS
from core.watch.assessment import Assessment
from core.watch.board import Board

from ..evidence.drift import drift_line
from ..shell import text
from ..shell.choices import is_metric, unseen_model
from ..shell.fires import file_doubts
from .drawn import Drawn, action, banner, records, short_name
from .heat import UNREPORTED, spots_doubt, unused_inputs
from .rows import full_row, hot_row, large_row, size_up_row, spot_row
from .sending import swap_notes
from .threatened import towns_come_later

PAGE_ROWS = 20

_LONG_SILENCE = pd.Timedelta(days=2)
_FOLDED = {
    "passed": ("Passed", "left to initial attack, unless the chance doubles"),
    "apart": ("Alaska", "ranked apart: choose it as the area to give it engines"),
    "older": ("No longer new", "get no engine unless they grow or are hot"),
    "contained": ("Contained", ""),
    "not_wildfire": ("Prescribed or not wildfires", ""),
    "unscorable": ("Cannot be scored", "not low risk: unknown"),
}


def sections(board: Board) -> dict[str, list[Drawn]]:
    """The main column and the side column."""
    fires = board.fires
    group = fires["group"].array
    is_above = fires["slot"].notna() | fires["is_flagged"] | fires["is_out_of_reach"] | (group == "committed")
    # Below the line, a fire with no size or heat would look like a low risk, so it stands in its own group.
    is_listed = (group == "waiting") & (is_above | ~fires["needs_size_up"] | fires["is_lately_hot"])
    ranked = fires.index[(group == "committed") | fires["is_flagged"] | is_listed]
    above = int(np.flatnonzero(is_above[ranked]).max(initial=-1)) + 1
    unsized = size_up_order(fires)
    large = fires.index[group == "already_large"]
    hot, is_hidden = is_hot(fires).to_numpy(), is_hot_but_hidden(fires).to_numpy()
    large_acres = text.size(board.model.threshold_acres, is_metric())
    due: list[tuple[list[Drawn], list[int], Callable[[Fire, Board], Drawn]]] = []

    def section(key: str, title: str, note: str, rows: pd.Index, draw: Callable) -> Drawn:
        # With no list, a count of none would read as a quiet day.
        is_counted = key != "ranked" and (len(rows) or not board.listing.missing)
        title += f": {len(rows):,}" if is_counted else ""
        if key not in ("ranked", "hot") and (count := hot[rows].sum()):
            title += f" ({count:,} hot)"
        heading = {"title": title, "note": note}
        shown, more = _page(board, key, rows, above if key == "ranked" else 0, hot)
        drawn: list[Drawn] = []
        due.append((drawn, shown, draw))
        return heading | {"key": key, "rows": drawn, "more": more}

    unused = f"; the score does not use {unused_inputs(board)}" if unused_inputs(board) else ""
    later = "; threatened towns are still to come" * (towns_come_later() and len(fires) > 0)
    note = f"chance of reaching {large_acres}{unused}{later}"
    first = section("ranked", "Next engine", note, ranked, full_row)
    if len(ranked) or not board.listing.missing:
        first["cut"] = {"after": above, "text": _cut(board) + _weather_below(board)}
    main = [first | {"empty": _nothing_ranked(board, len(unsized))}]
    for key, (title, note) in _FOLDED.items():
        if len(rows := fires.index[group == key]):
            is_folded = key != "unscorable" or len(ranked) > 0
            main.append(section(key, title, note, rows, full_row) | {"is_folded": is_folded})
    side = [_unreported(board)] if board.heat.record is not None else []
    if is_hidden.any():
        side.append(section("hot", "Hot, so check", "", fires.index[is_hidden], hot_row))
    side += [
        section("large", "Already large", f"{large_acres} or more; your call", large, large_row),
        section("size_up", "Size-up needed", "unknown, not low", unsized, size_up_row),
    ]
    # All at once, as taking any rows from so wide a table costs more than drawing them.
    taken = iter(records(fires, [row for _, shown, _ in due for row in shown]))
    for drawn, shown, draw in due:
        drawn += [draw(fire, board) for fire in islice(taken, len(shown))]
    return {"main": main, "side": side}


def notes(board: Board) -> list[Drawn]:
    """What must be read before the list."""
    source, found = board.listing, []
    if refusal := st.session_state.get("refusal"):
        found.append(banner(refusal, "urgent", action("OK", "Dismiss", do="dismiss")))
    if board.log_fault:
        is_damaged = isinstance(board.log_fault, DamagedLogError)
        restart = [action("Start a new log", "Start a new log", do="new_log")] if is_damaged else []
        found.append(banner(f"Decisions cannot be saved. {board.log_fault}", "urgent", *restart))
    if source.kind == "exercise" and st.session_state.get("why_exercise"):
        words = "The live feed could not be reached, so these are simulated fires. Real ones are under Fires."
        found.append(banner(words, "urgent", action("OK", "Dismiss", do="dismiss")))
    said = file_doubts()
    unsaid = [notice for notice in source.notices if notice not in said]
    kinds = dict.fromkeys(unsaid[:3], "urgent" if source.is_stale else "plain")
    kinds |= dict.fromkeys(board.heat.notices, "urgent" if board.heat.is_stale else "quiet")
    kinds |= dict.fromkeys(board.maps.notices, "quiet")
    found += [banner(text.in_local_time(notice, board.zone), kind) for notice, kind in kinds.items()]
    found += swap_notes(board)
    found += _model_notes(board)
    is_current_feed = source.follows_clock and not source.missing
    if is_current_feed and board.as_of - (newest := source.fires["discovered_at"].max()) > _LONG_SILENCE:
        words = (
            f"The feed seems to have stopped: its newest report is of {text.local_time(newest, board.zone)}."
        )
        then = action("Score as of then", "Score as of then", do="choose", as_of=newest.isoformat())
        found.append(banner(words, "urgent", then))
    return found


def _model_notes(board: Board) -> list[Drawn]:
    found, fires = [], board.fires
    if (seen_in_training(fires, board.model) & fires["is_new"]).any():
        words = (
            "Seen in training: the model learned from this period, so it will look better here than it is."
        )
        name = unseen_model(fires["discovered_at"][fires["is_new"]].quantile(0.5))
        switch = [action(f"Use {name}", f"Use {name}", do="choose", model=name)] if name else []
        found.append(banner(words, "plain", *switch))
    if ignored := (fires["is_heat_ignored"] & (fires["status"] == "scored")).sum():
        words = (
            f"This model does not use heat, so the chance may be far too low at {text.count(ignored, 'fire')}"
        )
        found.append(banner(f"{words} with heat.", "urgent"))
    if not board.model.uses_size:
        words = "This model ignores size: a fire scores the same at 90 acres as at one. Go by the size-up."
        found.append(banner(words, "urgent"))
    essential = board.model.card["essential_inputs"]
    is_lacking = fires.reindex(columns=essential).isna().any(axis=1) & (fires["status"] == "unscorable")
    if is_lacking.any():
        labels = ", ".join(input_label(name).lower() for name in essential)
        words = f"Not scored: {is_lacking.sum():,}. This model needs {labels}. Pick a fire and press Correct."
        found.append(banner(words, "urgent"))
    if drift := _drift(board.assessment, board.model, is_metric()):
        found.append(banner(drift, "plain"))
    return found


@cached(LRUCache(12), lambda assessment, _, metric: (assessment, metric), threading.Lock())
def _drift(assessment: Assessment, model: Model, metric: bool) -> str | None:
    return None if assessment.fires["is_exercise"].any() else drift_line(assessment.fires, model)


def input_label(name: str) -> str:
    own = {"acres": "Size", "percent_contained": "Percent contained", "owner": "Land owner"}
    return OPTIONAL_COLUMNS[name].label if name in OPTIONAL_COLUMNS else own.get(name, name.capitalize())


def _unreported(board: Board) -> Drawn:
    spots = board.unreported
    is_counted = len(spots) or not board.heat.is_stale
    return {
        "key": "unreported",
        "title": f"{UNREPORTED}: {len(spots):,}" if is_counted else UNREPORTED,
        "note": spots_doubt(board) if len(spots) or not is_counted else "",
        "rows": [spot_row(spot, board) for spot in records(spots, list(spots.index))],
    }


def _page(board: Board, key: str, rows: pd.Index, least: int, hot: np.ndarray) -> tuple[list[int], str]:
    """A page of rows at a time, and the button for more. Fires that are selected or hot always show."""
    fires = board.fires
    limit = least + st.session_state.get("rows_shown", {}).get(key, PAGE_ROWS if key not in _FOLDED else 5)
    rest = rows[limit:]
    is_selected = (fires["fire_id"] == st.session_state.get("selected")).to_numpy()
    is_wanted = (is_selected | (hot & (key != "not_wildfire")))[rest]
    pinned = rest[is_wanted]
    more = ""
    if hidden := len(rest) - len(pinned):
        critical = (fires["is_critical_weather"].to_numpy()[rest] & ~is_wanted).sum()
        more = f"Show more: {hidden:,} left" + (f", {critical:,} in critical weather" if critical else "")
    return [*rows[:limit], *pinned], more


def _cut(board: Board) -> str:
    fires = board.fires
    line = fires.loc[~fires["is_out_of_reach"], "line"].dropna().sort_values()
    if (spare := board.free - len(line)) >= 0:
        return f"{text.count(spare, 'engine')} to spare." if spare else "No other fire is waiting."
    fire = fires.loc[line.index[board.free]]
    if fire["needs_size_up"] and not fire["has_chance"]:
        return f"One more engine would go to {short_name(fire)}, which has no size yet."
    if fire["probability"] < board.last_bar.probability and not fire["wants_engine"]:
        return f"Next in line: {short_name(fire)}."
    return f"One more engine would go to {short_name(fire)}."


def _weather_below(board: Board) -> str:
    fires = board.fires
    is_below = fires["group"].isin(["waiting", "stale", "passed"]) & fires["slot"].isna()
    critical = (is_below & fires["is_critical_weather"]).sum()
    return f" Critical weather at {text.count(critical, 'fire')} below this line." if critical else ""


def _nothing_ranked(board: Board, unsized: int) -> str:
    if board.listing.missing:
        return "There is no list of fires to rank."
    return "No new fire has a size yet." if unsized else "No new fire is waiting in this area."
