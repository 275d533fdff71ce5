"""The notices that hold for a dispatch area. They come from its board, so they agree with it."""

from dataclasses import replace

import pandas as pd

from .. import words
from ..decisions.dispatch.advice import REINFORCE
from ..decisions.dispatch.flags import FLAG_WORDS, Flag, flags_of
from ..decisions.dispatch.moment import NEW_HOURS
from ..identity.mapped_sizes import SIZE_MAPPED_AT
from ..identity.merging import ids_of
from ..sources.growth import GROWN_WITHIN
from ..sources.predictions import LARGE_ACRES
from ..watch.board import Board
from .notice import NOT_AN_ORDER, Audience, Notice
from .triggers import fire_name

SEND_LEVEL, LARGE_LEVEL, GRAVEST_FLAG_LEVEL = 10, 20, 30  # on the scale of the places' levels
LIVE = (("fires", "live"),)  # or the board may open the exercise while the feed is down


def area_notices(board: Board) -> tuple[list[Notice], list[Notice]]:
    """Those to tell, in the board's order, and those that are old news: fires that were large long ago."""
    fires = board.fires
    is_large = fires["status"] == "already_large"
    has_grown = (board.as_of - fires["grown_at"] <= GROWN_WITHIN) & ~(fires["previous_acres"] >= LARGE_ACRES)
    is_lately_large = is_large & ((fires["age_hours"] <= NEW_HOURS) | has_grown)
    # Nobody may be at the board to send engines, so the first few fires must not hide the next.
    is_over = (fires["group"] == "waiting") & fires["has_chance"]
    if is_over.any():
        is_over &= fires["probability"] >= board.bar_for(1).probability
    is_send = ((fires["advice"] == REINFORCE) | is_over) & ~fires["is_flagged"]
    is_flagged = fires["wants_engine"] | (fires["is_flagged"] & (fires["flags"] != Flag.GROWING))

    audience = Audience("area", board.area.key, board.area.label)
    is_exercise = not board.listing.is_today or bool(fires["is_exercise"].any())

    def notice(kind: str, level: int, fire: dict, news: str) -> Notice:
        query = (("fire", fire["fire_id"]), ("area", board.area.key), *(board.listing.link or LIVE))
        lines = f"{fire_name(fire['name'])}: {news}", _detail(fire)
        return Notice(
            kind, audience, tuple(ids_of(fire)), level, board.as_of, *lines, "/", query, is_exercise
        )

    def rows(holds: pd.Series) -> list[dict]:
        return fires[holds].to_dict("records")

    due = [
        *(
            notice("flag", GRAVEST_FLAG_LEVEL - list(Flag).index(flag), fire, FLAG_WORDS[flag])
            for fire in rows(is_flagged)
            for flag in flags_of(fire)[:1]
        ),
        *(notice("large", LARGE_LEVEL, fire, "Now a large fire") for fire in rows(is_lately_large)),
        *(notice("send", SEND_LEVEL, fire, _send_words(fire)) for fire in rows(is_send)),
    ]
    old = Notice("large", audience, (), LARGE_LEVEL, board.as_of, "", "", is_exercise=is_exercise)
    ids = fires.loc[is_large & ~is_lately_large, ["fire_id", "merged_from"]].to_dict("records")
    return due, [replace(old, about=tuple(ids_of(fire))) for fire in ids]


def _send_words(fire: dict) -> str:
    return REINFORCE if fire["advice"] == REINFORCE else "Over the send threshold, no engine left"


def _detail(fire: dict) -> str:
    size = words.size(fire["acres"]) if fire["acres"] > 0 else "No size yet"
    size += " as mapped" * pd.notna(fire.get(SIZE_MAPPED_AT))
    where = "" if pd.isna(fire["town"]) else f", {words.distance(fire['town_km'])} from {fire['town']}"
    chance = f"{words.percent(fire['probability'])} chance of {words.size(LARGE_ACRES)}. "
    return f"{size}{where}. {chance if fire['has_chance'] else ''}{NOT_AN_ORDER}"
