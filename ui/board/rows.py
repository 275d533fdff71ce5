"""One fire as a row of the board: its figures, words, marks and buttons, as plain data."""

import pandas as pd

from core.decisions.dispatch.advice import INITIAL_ATTACK, NEEDS_ENGINE, REINFORCE, is_override
from core.decisions.dispatch.faults import CLOCK
from core.decisions.dispatch.flags import Flag, flags_of
from core.decisions.dispatch.moment import GROWN_WITHIN
from core.heat.measures import HeatState
from core.identity.mapped_sizes import SIZE_MAPPED_AT
from core.ignitions.wording import with_sizes
from core.shift.book import Fire
from core.shift.last_size import sized_at
from core.sources.schema import POSITION, WHOLE_ROW
from core.watch.board import Board

from ..shell import text
from ..shell.choices import is_metric
from ..shell.palette import risk_step
from .drawn import Drawn, action, clock_time, fire_name, short_name
from .heat import heat_words, shared_words, spot_name, spot_place, spot_words
from .identity import identity_lines
from .radio import flag_words, size_up_line
from .sending import proposal_words, send_actions, sent_lines
from .threatened import threat_words

_FAULTS = {POSITION: "Check position", CLOCK: "Check time", WHOLE_ROW: "Check record"}

_WHY_HIDDEN = {"contained": "Listed as contained", "unscorable": "No score", "scored": "Ranked without heat"}
_STANDING = {"contained": "Contained", "not_wildfire": "Not wild", "unscorable": "No score"}


def reason(fire: Fire) -> str:
    """The model's reason, with sizes as the rest of the row gives them."""
    if fire["status"] == "already_large":
        return f"Already {text.size(fire['acres'], is_metric())}: past this question."
    if fire["status"] != "scored":
        return fire["reason"]
    if not fire["has_chance"]:
        return "Size-up needed: its chance is unknown, not low."
    return with_sizes(fire["reason_form"], lambda acres: text.size(acres, is_metric()))


def full_row(fire: Fire, board: Board) -> Drawn:
    """A row of the main list."""
    sent = sent_lines(fire, board)
    passed = board.state.passes.get(fire["fire_id"])
    why, advice = reason(fire), "" if pd.isna(fire["advice"]) else fire["advice"]
    is_advised, is_settled = advice == REINFORCE, fire["group"] == "committed" and pd.isna(fire["line"])
    if not is_advised and any(send.is_engine for send in board.state.engines(fire["fire_id"])):
        advice = "✓ Reinforced"
    elif passed and not is_advised and (fire["group"] in ("passed", "flagged") or is_settled):
        advice = f"Passed {clock_time(passed.at, board)}"
    why_not = _why_unsent(fire, board, advice)
    size = [text.size(fire["acres"], is_metric())] if fire["acres"] > 0 or fire["has_chance"] else []
    size = [", ".join([*size, *_size_age(fire, board)])] if size else []
    holds_slot = pd.notna(fire["slot"])
    return _row(fire, board) | {
        "badge": "" if pd.isna(fire["rank"]) else str(fire["rank"]),
        "holds_slot": holds_slot,
        "is_committed": bool(sent),
        "sent": sent,
        "aside": proposal_words(fire, board) if is_advised else "",
        "figures": [_main_figure(fire)],
        "lines": [" · ".join([*size, *_facts(fire), *threat_words(fire, board)]), *([] if sent else [why])],
        "size_up": size_up_line(fire, board),
        "advice": advice,
        "why": why_not,
    }


def size_up_row(fire: Fire, board: Board) -> Drawn:
    return _side_row(fire, board) | {"figures": [], "lines": [" · ".join(_facts(fire))]}


def large_row(fire: Fire, board: Board) -> Drawn:
    facts = _size_age(fire, board)
    if fire["percent_contained"] > 0:
        facts.append(f"{fire['percent_contained']:.0f}% contained")
    size = {"value": text.size(fire["acres"], is_metric()), "note": "", "step": "none"}
    return _side_row(fire, board) | {
        "figures": [size],
        "lines": [" · ".join(facts), " · ".join(_facts(fire)), *threat_words(fire, board)],
    }


def hot_row(fire: Fire, board: Board) -> Drawn:
    """A hot fire that its place in the lists would hide."""
    facts = [_WHY_HIDDEN[fire["status"]], text.size(fire["acres"], is_metric()), *_facts(fire)]
    return _side_row(fire, board) | {"figures": [], "lines": [" · ".join(facts)]}


def spot_row(spot: Fire, board: Board) -> Drawn:
    """Heat with no report yet."""
    name = spot_name(spot)
    return {
        **{"id": spot["spot_id"], "name": name, "marks": [], "figures": [], "identity": []},
        "lines": [spot_place(spot)],
        "heat": {"text": spot_words(spot, board), "kind": "hot", "trend": [], "shared": ""},
        "actions": [action("Call in", f"Call in {name}", do="call_in", spot_id=spot["spot_id"])],
    }


def mark_words(fire: Fire, board: Board) -> str:
    """For paper: a row's marks, and a doubt over which fire it is."""
    doubt = [] if pd.isna(fire["duplicate_id"]) else [f"Same as {fire['duplicate_of']}?"]
    return "; ".join([*(mark["text"] for mark in _marks(fire, board)), *doubt])


def _why_unsent(fire: Fire, board: Board, advice: str) -> str:
    if advice == NEEDS_ENGINE:
        return "(none left)"
    if advice != INITIAL_ATTACK:
        return ""
    threshold = fire["bar"] if pd.notna(fire["bar"]) else board.last_bar.probability
    return f"(under {text.percent(threshold)})" if fire["probability"] < threshold else ""


def _row(fire: Fire, board: Board) -> Drawn:
    return {
        "id": fire["fire_id"],
        "name": short_name(fire),
        "marks": _marks(fire, board),
        "heat": _heat(fire, board),
        "identity": identity_lines(fire, fire_name(fire)),
        "actions": _actions(fire, board),
    }


def _heat(fire: Fire, board: Board) -> Drawn | None:
    if not (words := heat_words(fire, board)):
        return None
    trend = board.own_heat.trends.get(fire["fire_id"], [])
    return {
        "text": words,
        "kind": {HeatState.HOT: "hot", HeatState.WAS_HOT: "warm"}.get(fire["heat_state"], "quiet"),
        "trend": [round(mw / max(trend), 2) for mw in trend] if any(trend) else [],
        "shared": shared_words(fire, board),
    }


def _side_row(fire: Fire, board: Board) -> Drawn:
    row = _row(fire, board)
    first, *others = row["actions"]
    if picks := [each for each in others if each["key"] == "o" and board.has_roster]:
        first = picks[0] | {"label": "Send…", "key": "s"}  # a proposal has room only in the main list
    return row | {"actions": [first]}


def _main_figure(fire: Fire) -> Drawn:
    if fire["status"] == "already_large":
        return {"value": "Large", "note": "", "step": risk_step(1.0)}
    if fire["status"] != "scored":
        return {"value": "", "note": _STANDING[fire["status"]], "step": "none"}
    if not fire["has_chance"]:
        return {"value": "?", "note": "no size", "step": "none"}
    chance = fire["probability"]
    return {
        "value": text.percent(chance),
        "note": text.one_in(chance, is_terse=True),
        "step": risk_step(chance),
    }


def _size_age(fire: Fire, board: Board) -> list[str]:
    if not fire["acres"] > 0:
        return []
    if pd.notna(mapped_at := fire.get(SIZE_MAPPED_AT)):
        return [f"mapped {clock_time(mapped_at, board)}"]
    if (at := sized_at(fire, board.state)) is not None:
        return [f"sized {text.duration((board.as_of - at) / pd.Timedelta(hours=1))} ago"]
    return ["no new size seen"] if fire["age_hours"] >= 1 else []


def _facts(fire: Fire) -> list[str]:
    has_age = fire["age_hours"] > -1 and fire["fault"] != CLOCK
    facts = [f"{text.duration(fire['age_hours'])} old" if has_age else "age unknown"]
    if pd.notna(fire["town"]) and (fire["latitude"] or fire["longitude"]):
        facts.append(f"{text.distance(fire['town_km'], is_metric())} from {fire['town']}")
    return facts


def _marks(fire: Fire, board: Board) -> list[Drawn]:
    marks = [(words, "urgent") for words in flag_words(fire)]
    if fire["weather_note"]:
        is_official = pd.notna(fire["red_flag"]) and fire["red_flag"]
        marks.append((fire["weather_note"], "official" if is_official else "urgent"))
    if fire["is_just_in"]:
        marks.append(("Just in", "plain"))
    is_old = fire["age_hours"] > board.choices.new_hours
    is_old_but_growing = is_old and board.as_of - fire["grown_at"] <= GROWN_WITHIN
    if fire["has_moved"] and fire["status"] == "already_large":
        marks.append(("Just grew large", "urgent"))
    elif fire["has_moved"] and fire["has_chance"]:
        rose = fire["probability"] > fire["moved_from"]
        before = "large" if fire["moved_from"] == 1 else text.percent(fire["moved_from"])
        marks.append((f"▲ from {before}", "urgent") if rose else (f"▼ from {before}", "quiet"))
    elif is_old_but_growing and Flag.GROWING not in flags_of(fire):
        marks.append(("Growing", "plain"))  # why an old fire is among the new ones
    if fire["is_lately_hot"] and fire["status"] == "scored" and is_old:
        marks.append(("New again: heat", "urgent"))
    if fire["group"] == "stale":
        marks.append(("Stale", "quiet"))
    if fire["group"] == "committed" and pd.isna(fire["slot"]):
        marks.append(("Another area's engine", "quiet"))
    if fire["group"] == "committed" and len(held := board.state.engines(fire["fire_id"])) > 1:
        marks.append((f"{len(held)} {'units' if any(sent.unit for sent in held) else 'engines'}", "plain"))
    if pd.notna(fire["fault"]):
        marks.append((_FAULTS[fire["fault"]], "urgent"))
    gone = "Not in this list" if board.listing.missing or board.listing.kind == "file" else "Left the feed"
    flags = {"has_left_feed": gone, "is_called_in": "Called in", "is_corrected": "Corrected"}
    marks += [(words, "quiet") for flag, words in flags.items() if fire[flag]]
    return [{"text": words, "kind": kind} for words, kind in marks]


def _actions(fire: Fire, board: Board) -> list[Drawn]:
    sends, name = send_actions(fire, board), fire_name(fire)
    if fire["group"] not in ("waiting", "stale", "flagged") and pd.isna(fire["line"]):
        return sends
    is_against = pd.notna(fire["advice"]) and is_override("pass", fire["advice"])
    question = f"The board advises reinforcing {name}. Why pass?" if is_against else ""
    return [*sends, action("Pass", f"Pass on {name}", question, key="p", do="pass", fire_id=fire["fire_id"])]
