"""Changing the zones that every desk uses. The real log says who did, and what they replaced."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial

import pandas as pd

from ..errors import UserError
from ..zones.kept import keep_zones, kept_zones, remove_kept_zones
from .book import Desk, real_book


def keep_for_every_desk(desk: Desk, zones: pd.DataFrame) -> None:
    _change(desk, partial(keep_zones, zones, desk.operator), zones.attrs["source"], len(zones))


def remove_for_every_desk(desk: Desk) -> None:
    _change(desk, remove_kept_zones, None, 0)


def _change(desk: Desk, write: Callable[[], None], source: str | None, count: int) -> None:
    """The file changes inside the log's transaction, so what either refuses changes neither."""
    with real_book().one_action() as book:
        replaced = None
        with suppress(UserError):  # zones that cannot be read are not in use
            replaced = kept.source if (kept := kept_zones()) else None
        book.set_zones(desk, source, count, replaced)
        write()
