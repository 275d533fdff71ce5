"""What the board rests on. Each source listed here, and each note above the lists, reaches paper too."""

from dataclasses import replace

from core.watch.board import Board

from ..shell import text
from ..shell.provenance import Provenance, Source, each_once
from .headline import critical_weather, list_flag
from .heat import unused_inputs
from .radio import level_words
from .sections import notes

WEATHER = "Weather"


def board_sources(board: Board) -> Provenance:
    """Without the warnings, for the line beside the map."""
    listing, weather, heat = board.listing, board.weather, board.heat
    unused = f" (does not use {unused_inputs(board)})" if unused_inputs(board) else ""
    sources = [
        Source("Fires", listing.source or "a list with no name", listing.fetched_at),
        Source(WEATHER, weather.source, weather.fetched_at),
        Source("Heat", heat.source, heat.scanned_at, "scanned", heat.as_of),
        Source("Model", board.model.card["name"] + unused),
    ]
    return Provenance(tuple(each for each in sources if each.name), flag=list_flag(board), zone=board.zone)


def board_provenance(board: Board) -> Provenance:
    listing, level = board.listing, board.level
    # A note that can be dismissed is about this desk's last click, not about the fires.
    standing = [
        note["text"]
        for note in notes(board)
        if all(action["event"]["do"] != "dismiss" for action in note["actions"])
    ]
    warnings = each_once(
        [listing.missing, *(text.in_local_time(notice, board.zone) for notice in listing.notices)],
        standing,
        [critical_weather(board), level_words(board) if level.by_hand or level.is_raised else ""],
        board.weather.notices,
    )
    return replace(board_sources(board), warnings=warnings)
