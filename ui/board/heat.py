"""What the satellites say, in the words that the screen and paper share."""

import pandas as pd

from core.decisions.dispatch.hot import uses_heat
from core.heat.measures import HeatState
from core.shift.book import Fire
from core.sources.fires import EXERCISE
from core.watch.board import Board
from core.words import listed

from ..shell import text
from ..shell.choices import is_metric

UNREPORTED = "Heat with no report yet"

_UNSEEN = "satellite cannot see"
_NO_HEAT = {
    HeatState.NONE: "no heat seen",
    HeatState.OTHER_HEAT: "heat nearby may not be its own",
    HeatState.CLOUD: f"{_UNSEEN}: cloud or glare",
    HeatState.NO_SCAN: f"{_UNSEEN}: no new scan",
    HeatState.OUT_OF_VIEW: f"{_UNSEEN}: out of view",
}
_MOST_SHARERS = 2


def heat_words(fire: Fire, board: Board) -> str:
    """`Satellite: 620 MW and rising, 4 min ago`; nothing where heat is not in use."""
    if board.heat.record is None:
        return ""
    state = fire["heat_state"]
    if state == HeatState.HOT:
        return _seen(f"{_power(fire['heat_mw'])} and {fire['heat_trend']}, {_ago(fire, board)}", board)
    if state == HeatState.WAS_HOT:
        peak = f" (peak {_power(fire['heat_peak_mw'])})" if fire["heat_peak_mw"] > 0 else ""
        now = "none seen now" if fire["heat_mw"] == 0 else "unknown now"
        return _seen(f"hot {_ago(fire, board)}{peak}, {now}", board)
    return _NO_HEAT.get(state, f"{_UNSEEN}: no position or time")


def shared_words(fire: Fire, board: Board) -> str:
    """The satellites cannot say which of two fires is the hot one, and both chances count that heat."""
    names = [
        name.removeprefix(f"{EXERCISE} ")[:24] for name in board.own_heat.shared.get(fire["fire_id"], [])
    ]
    return (
        f"Shares this heat with {listed(names, _MOST_SHARERS)}: it may be only one fire's." if names else ""
    )


def heat_sentences(fire: Fire, board: Board) -> str:
    words = heat_words(fire, board)
    return f"{words[0].upper()}{words[1:]}. {shared_words(fire, board)}".strip() if words else ""


def unused_inputs(board: Board) -> str:
    """`weather or heat`: what the board shows and the chosen model does not use."""
    unused = {
        "weather": not board.model.card["uses_weather"],
        "heat": board.heat.record is not None and not uses_heat(board.model),
    }
    return " or ".join(name for name, is_unused in unused.items() if is_unused)


def spot_name(spot: Fire) -> str:
    return f"Heat near {spot['town']}"


def spot_place(spot: Fire) -> str:
    county = "" if pd.isna(spot["county"]) else f"{spot['county']}, "
    return f"{text.distance(spot['town_km'], is_metric())} from {spot['town']} · {county}{spot['state']}"


def spot_position(spot: Fire) -> str:
    """A pixel is 2 km wide or more, so further digits would mislead."""
    return f"{spot['latitude']:.2f}, {spot['longitude']:.2f}"


def spot_words(spot: Fire, board: Board) -> str:
    """`Satellite: 620 MW, 4 min ago; since 14:05`."""
    since = text.local_time(spot["first_at"], board.zone, with_date=False)
    return _seen(f"{_power(spot['heat_mw'])}, {_ago(spot, board)}; since {since}", board)


def spots_doubt(board: Board) -> str:
    """Why the list of spots may be short, or hold fires that have been reported."""
    if board.heat.is_stale:
        return "unknown: no new scan"
    return (
        "may be reported: the list of fires is not current"
        if board.listing.is_stale or board.listing.missing
        else ""
    )


def _seen(words: str, board: Board) -> str:
    is_simulated = board.heat.record is not None and board.heat.record.is_simulated
    return f"{EXERCISE} " * is_simulated + f"Satellite: {words}"


def _power(mw: float) -> str:
    """Some hot pixels come with no power."""
    return f"{mw:,.0f} MW" if mw >= 1 else "hot"


def _ago(seen: Fire, board: Board) -> str:
    return f"{text.duration((board.as_of - seen['heat_at']) / pd.Timedelta(hours=1))} ago"
