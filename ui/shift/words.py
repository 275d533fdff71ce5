"""The log's entries in a dispatcher's words."""

from collections.abc import Mapping
from typing import Any

import pandas as pd

from core.decisions.dispatch.areas import parse_area
from core.shift.entries import Entry
from core.shift.rosters import units_of
from core.shift.state import DEFAULT_SLOTS
from core.shift.units import AT_FIRE, AT_STATION, BETWEEN
from core.sources.columns.declarations import OPTIONAL_COLUMNS
from core.sources.roster import EN_ROUTE, ENGINE, STATUSES
from core.watch.board import Board

from ..board.radio import size_up_words
from ..board.sections import input_label
from ..shell import text
from ..shell.choices import is_metric
from ..shell.measures import measure

NO_GPS = "A place follows from the status that a desk set: there is no GPS."

_ACTIONS = {
    "pass": "Passed",
    "call_in": "Called in",
    "close_call": "Closed the call",
}


def action_words(entry: Entry) -> str:
    change = entry.change
    match entry.action:
        case "send":
            return f"Sent {entry.unit or 'an engine'}"
        case "release":
            return f"Released {entry.unit or 'an engine'}"
        case "set_status":
            return f"{entry.unit} {STATUSES[change['status']].lower()}"
        case "set_roster":
            return f"Saved the roster, {text.count(len(change['units']), 'unit')}"
        case "set_drawdown":
            return f"Drawdown level set to {text.count(change['engines'], 'engine')}"
        case "set_zones" if change.get("source") is None:
            return f"Removed the kept zones{f', {replaced}' if (replaced := change.get('replaced')) else ''}"
        case "set_zones":
            instead = f", in place of {replaced}" if (replaced := change.get("replaced")) else ""
            return f"Kept {text.count(change['zones'], 'zone')} of {change['source']} for every desk{instead}"
        case "correct_size":
            return f"Size set to {text.size(change['acres'], is_metric())}"
        case "correct_position":
            return f"Moved to {change['latitude']:.4f}, {change['longitude']:.4f}"
        case "correct_inputs":
            return "Entered " + (", ".join(_input_words(*each) for each in change.items()) or "nothing")
        case "set_slots":
            return f"Engines set to {change['slots']}"
        case "join" | "merge":
            return f"{'Joined' if entry.action == 'join' else 'Merged'} with {change['other_name']}"
        case "part":
            return f"Parted from {change['other_name']}"
        case "size_up":
            return f"Size-up: {size_up_words(entry)}"
        case "set_level":
            return f"Dispatch level set to {change['level']}"
        case "undo":
            return f"Undid entry {entry.undoes}"
    return _ACTIONS[entry.action]


def _input_words(name: str, value: float | str | None) -> str:
    declared = OPTIONAL_COLUMNS.get(name)
    if isinstance(value, float | int):
        value = measure(declared.unit if declared else "", is_metric()).words(value)
    return f"{input_label(name).lower()} {'unknown' if value is None else value}"


def free_words(board: Board) -> str:
    state, area = board.state, board.area.key
    if state.has_roster(area):
        engines = sum(unit["kind"] == ENGINE for unit in units_of(state.listed, area).values())
    else:
        engines = state.slot_counts.get(area, DEFAULT_SLOTS)
    return f"{state.free(area)} of {text.count(engines, 'engine')} free"


def place_words(unit: Mapping[Any, Any] | pd.Series, now: pd.Timestamp, zone: str) -> tuple[str, str]:
    """Where a row of the log's `units` is, and how well that is known."""
    station, fire = ("" if pd.isna(unit[name]) else unit[name] for name in ("station", "fire_name"))
    north, east = unit["place_latitude"], unit["place_longitude"]
    position = "" if pd.isna(north) else f"{north:.2f}, {east:.2f}"
    if unit["place"] == AT_STATION:
        return f"At {station or f'its station, {position}'}", ""
    if unit["place"] == AT_FIRE:
        return f"At {fire}", ""
    if unit["place"] != BETWEEN:
        return "Place not known", f"Last assigned to {fire}" if fire else "Away, on no fire in this log"
    way = (
        f"On the way to {fire}"
        if unit["status"] == EN_ROUTE
        else f"On the way back from {fire} to {station or 'its station'}"
    )
    if pd.isna(due := unit["due_at"]):
        return way, "No estimate of its arrival"
    if due < now:
        return way, f"Was due {clock_words(due, zone)} by the estimate; no arrival is logged"
    return way, f"Estimate: {f'near {position}, ' * bool(position)}due {due.tz_convert(zone):%H:%M}"


def area_words(entry: Entry) -> str:
    return parse_area(entry.area or "all").label


def clock_words(time: pd.Timestamp, zone: str) -> str:
    """`Jul 24 15:10`: a commitment can be days old."""
    return time.tz_convert(zone).strftime("%b %d %H:%M")
