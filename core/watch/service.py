"""The one running watch of a server, with the work that follows it."""

import threading

from ..decisions.dispatch.send_threshold import reinforcement_bar
from ..ignitions.model import DEFAULT_MODEL, Model
from ..settings import is_offline
from ..shift.book import real_book
from ..sources.incidents import FIRES
from .board import BoardChoices, build_board
from .listing import live_listing
from .live import Watch
from .recorder import LOOKS_BETWEEN_RECORDS, Recorder

_running: list[Watch] = []
_starting = threading.Lock()


def running_watch(others_after: threading.Event | None = None) -> Watch:
    """Started at the first call, which the server makes as it starts."""
    with _starting:
        if not _running:
            watch = Watch()
            watch.start(others_after)
            if not is_offline():
                every_seconds = LOOKS_BETWEEN_RECORDS * FIRES.every.total_seconds()
                watch.follow([FIRES], "Recording", Recorder(watch, real_book()).record, every_seconds)
            _running.append(watch)
        return _running[0]


def work_ahead(watch: Watch, model: Model, is_drawn: threading.Event) -> None:
    """What the first desk will ask for: the live list's scores, and once that `is_drawn`, a smaller area."""
    if (listing := live_listing(watch)).missing:
        return
    board = build_board(listing, model, BoardChoices(scores_ahead=True), watch)
    is_drawn.wait()
    # The first send threshold for any state or county places all the past fires.
    reinforcement_bar(DEFAULT_MODEL, 1, board.as_of, board.areas[-1], board.choices.cost_ratio)
