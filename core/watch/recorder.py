"""Records the live feed for as long as the server runs: a closed tab must not leave a gap."""

import logging
from dataclasses import replace

import pandas as pd

from ..errors import UserError
from ..shift.book import Book
from ..shift.sightings import remember_feed
from ..sources.feeds.goes import SATELLITES
from ..sources.incidents import FIRES, FireList, list_as_it_stands
from ..weather.live import FORECAST, WARNINGS
from .board import BoardChoices, build_board
from .listing import feed_listing
from .live import Watch
from .shipped import shipped_model

LOOKS_BETWEEN_RECORDS = 5  # while the list stays the same; a change is recorded at once
WEATHER_SECONDS = 20

log = logging.getLogger(__name__)


class Recorder:
    def __init__(self, watch: Watch, book: Book) -> None:
        self._watch, self._book = watch, book

    def record(self) -> bool:
        """Record the newest list. A stale one is no look at all, since fires may have come and gone."""
        self._watch.wait_for_first(FIRES)
        reading, now = self._watch.snapshot(FIRES)[FIRES], pd.Timestamp.now("UTC")
        if reading.value is None or reading.is_old(now):
            return True
        listed = list_as_it_stands(reading, now)
        try:
            remember_feed(
                self._book, listed.fires, listed.fetched_at, lambda fires: self._scored(fires, listed)
            )
            listing = feed_listing(listed, now)
            if listing.book == self._book and self._book.revision():
                build_board(listing, shipped_model(), BoardChoices()).keep_merges()
        except UserError as error:
            log.warning("The feed was not recorded. %s", error)
        return True

    def _scored(self, fires: pd.DataFrame, listed: FireList) -> pd.DataFrame:
        """With the board's weather, heat and scores, as the feed showed them: no corrections or maps."""
        self._watch.catch_up(FORECAST, WARNINGS, *SATELLITES, seconds=WEATHER_SECONDS)
        listing = replace(feed_listing(listed, now=listed.fetched_at), book=None, follows_clock=False)
        model, choices = shipped_model(), BoardChoices(uses_maps=False)
        scored = build_board(listing, model, choices, self._watch).assessed.set_index("fire_id")
        places = scored[["state", "county", "area"]].reindex(fires["fire_id"]).set_axis(fires.index)
        added = scored[scored.columns.difference(fires.columns, sort=False)]
        return fires.fillna(places).join(added, on="fire_id").assign(model=model.card["name"])
