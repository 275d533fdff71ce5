"""A list's fires as the desks' log amends them, for the board and the threat alike."""

import threading
from dataclasses import replace
from typing import TYPE_CHECKING

import pandas as pd
from cachetools import TTLCache, cached

from ..decisions.dispatch.areas import fill_areas
from ..identity.mapped_sizes import with_mapped_sizes
from ..shift.amending import Amended, amend_fires, amendments
from ..shift.book import Book
from ..shift.last_size import corrected_at
from ..shift.state import ShiftState
from ..shift.store import LogError

if TYPE_CHECKING:  # the threat starts sooner without it
    from .listing import Listing
    from .mapped import SeenMaps


def read_log(book: Book | None) -> tuple[ShiftState, LogError | None]:
    try:
        return (book.state() if book else ShiftState()), None
    except LogError as error:
        return ShiftState(), error


def known_key(listing: "Listing", state: ShiftState) -> tuple:
    """Changes when the list or the log changes what is known of the fires, as most decisions do not."""
    return listing.digest, listing.book, *amendments(state, listing.fires)


@cached(
    TTLCache(6, 600),
    lambda listing, state, as_of: (known_key(listing, state), as_of),
    condition=threading.Condition(),
)
def known_fires(listing: "Listing", state: ShiftState, as_of: pd.Timestamp) -> Amended:
    amended = amend_fires(listing.fires, state, as_of)
    return replace(amended, fires=fill_areas(amended.fires))


@cached(TTLCache(6, 600), lambda key, *_: key, condition=threading.Condition())
def mapped_fires(
    key: tuple, known: pd.DataFrame, state: ShiftState, maps: "SeenMaps", least_acres: float
) -> pd.DataFrame:
    """`key` must tell all the rest apart. `state` is under the fires' current ids."""
    if maps.perimeters is None:
        return known
    return with_mapped_sizes(known, maps.perimeters, least_acres, corrected_at(known, state))
