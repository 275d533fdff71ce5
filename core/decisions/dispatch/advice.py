"""What the board advises for each fire. The dispatcher has the last word."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from .changes import clearly_above
from .flags import Flag, is_under_red_flag
from .hot import is_hot

REINFORCE = "Reinforce"
NEEDS_ENGINE = "Needs an engine"
INITIAL_ATTACK = "Initial attack only"
SIZE_UP = "Size-up first"
YOUR_CALL = "Your call"


@dataclass(frozen=True)
class Swap:
    send: pd.Series
    release: pd.Series
    unit: str | None = None  # with a roster: the engine to move, and its estimated minutes
    minutes: float | None = None


def advise(
    board: pd.DataFrame, free: int, bar_for: Callable[[int], float], is_unmet: np.ndarray | None = None
) -> pd.DataFrame:
    """Add `advice`, and the `bar` that each waiting fire faced. `bar_for(n)` is the bar with n engines free.

    Fires are taken as they stand in `line`, and each one reinforced leaves fewer engines for the next. A fire
    is never left to initial attack with a flag, with no size, in critical weather, or with heat or size
    that the model ignores. Heat that is seen now stands in for a size.
    A flag that wants an engine faces no bar. Once none is left, a fire that would clear the last one's
    bar still needs one.
    """
    reinforce, bars = reinforced(board, free, bar_for, is_unmet)
    board = board.assign(bar=bars)
    is_open = board["group"].isin(["waiting", "stale", "passed"])
    is_understated = _in_bad_weather(board) | board["is_heat_ignored"] | board["is_size_ignored"]
    is_asking = (board["group"] == "flagged") | board["wants_engine"]
    rules = {
        REINFORCE: reinforce,
        SIZE_UP: is_open & board["needs_size_up"] & ~is_hot(board),
        YOUR_CALL: (is_open & is_understated) | (board["group"] == "already_large") | is_asking,
        NEEDS_ENGINE: needs_engine(board, bar_for(1)),
        INITIAL_ATTACK: is_open,
    }
    first = np.select(list(rules.values()), range(len(rules)), -1)
    return board.assign(advice=pd.array(list(rules), "str").take(first, allow_fill=True))


def needs_engine(board: pd.DataFrame, last_bar: float) -> pd.Series:
    """Waiting, with a chance that would clear the last engine's bar, and with none left by its turn."""
    return (
        board["line"].notna() & board["has_chance"] & (board["probability"] >= last_bar) & board["bar"].isna()
    )


def reinforced(
    board: pd.DataFrame, free: int, bar_for: Callable[[int], float], is_unmet: np.ndarray | None = None
) -> tuple[np.ndarray, np.ndarray]:
    """Which fires are worth an engine, and the bar that each faced. One that `is_unmet` uses up none."""
    chances = board["probability"].to_numpy()
    bars, reinforce = np.full(len(board), np.nan), np.zeros(len(board), bool)
    wants_engine = board["wants_engine"].to_numpy(bool)
    for row in np.argsort(board["line"].to_numpy())[: board["line"].count()]:
        if not free:
            break
        if not wants_engine[row]:
            bars[row] = bar_for(free)
        reinforce[row] = wants_engine[row] or chances[row] >= bars[row]
        free -= bool(reinforce[row] and (is_unmet is None or not is_unmet[row]))
    return reinforce, bars


def is_override(action: str, advice: str | None) -> bool:
    """Whether to `send` or `pass` goes against the advice shown."""
    return (action, advice) in (("send", INITIAL_ATTACK), ("pass", REINFORCE))


def suggest_swap(board: pd.DataFrame, threshold: float) -> Swap | None:
    """With no engine free: the fire that most needs one, if it is clearly above the least likely one held.

    An engine is never drawn off a fire whose chance may be understated: one that is large, has no size,
    is in critical weather, has left the feed, or may be the same as another. Nor off one with heat or a flag,
    or whose crew asked for it.
    """
    waiting = board[board["line"].notna() & ((board["probability"] >= threshold) | board["wants_engine"])]
    if waiting.empty:
        return None
    held = board[(board["group"] == "committed") & board["slot"].notna() & ~board["has_left_feed"]]
    is_in_doubt = held["duplicate_id"].notna() | held["fire_id"].isin(board["duplicate_id"].dropna())
    chance = held["probability"].where((held["acres"] > 0) & ~_in_bad_weather(held) & ~is_in_doubt)
    chance = chance.mask(held["is_size_ignored"])
    chance = chance.mask(held["status"] == "contained", 0.0)
    chance = chance[~held["is_lately_hot"] & ~held["is_flagged"] & ~held["has_asked"]].dropna()
    # A crew's word outranks any chance. Growth alone does not, unless the fire is already large.
    is_sure = (waiting["status"] == "already_large") | ~waiting["flags"].isin(["", Flag.GROWING])
    claim = waiting["probability"].mask(is_sure, np.inf).fillna(0)
    if chance.empty or not clearly_above(claim.max(), chance.min()):
        return None
    return Swap(waiting.loc[claim.idxmax()], held.loc[chance.idxmin()])


def standing_passes(assessed: pd.DataFrame, chance_when_passed: dict[str, float | None]) -> list[str]:
    """A pass lapses, and its fire competes again, once the chance is clearly above what was passed on."""
    if not chance_when_passed:
        return []
    passed = assessed.loc[assessed["fire_id"].isin(chance_when_passed.keys()), ["fire_id", "probability"]]
    then = passed["fire_id"].map(chance_when_passed).astype(float).fillna(0.0)
    return passed["fire_id"][~clearly_above(passed["probability"], then)].tolist()


def _in_bad_weather(board: pd.DataFrame) -> pd.Series:
    return board["is_critical_weather"] | is_under_red_flag(board)
