"""Drive times from the agency's own OSRM server, by its table service. There is no default server.

As in its HTTP API (http.md in Project-OSRM/osrm-backend): places are longitude first, times are seconds,
and an error is HTTP 400 with a `message`. A pair with no route has no time.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from itertools import product

import numpy as np
import pandas as pd

from ...errors import FeedError
from ...places.sphere import distance_km
from .feed import Feed, Needs, Reading
from .web import get_json, host_of

# A stock server takes 100 places in a request: newer ones 100 by 100, and older ones 100 in all.
BLOCK = 50
FRESH_FOR = timedelta(hours=1)  # then it is asked again, in case a road has been closed
_SECONDS = 10


@dataclass(frozen=True, eq=False)
class Roads:
    """By `place_keys`. The server drives between the points of its roads that are nearest to the places."""

    # From (rows) and to. NaN where it has not been asked, and infinite where it knows no route.
    minutes: pd.DataFrame = field(default_factory=lambda: pd.DataFrame(dtype=float))
    off_road_km: dict[str, float] = field(default_factory=dict)
    asked_at: datetime | None = None  # of the oldest


def place_keys(places: pd.DataFrame) -> list[str]:
    """As OSRM writes a place: the longitude first."""
    return [f"{x:.5f},{y:.5f}" for x, y in places[["longitude", "latitude"]].to_numpy(float).tolist()]


class RoadTimes(Feed[Roads]):
    name, title, default_url = "osrm", "Drive times by road", "off"
    follows_needs = True

    def fetch(self, last: Reading[Roads], needs: Needs, now: datetime) -> Iterator[tuple[Roads, datetime]]:
        """One value, when it is whole: road times for half of the engines would reshuffle the proposals."""
        known = last.value or Roads()
        if known.asked_at is None or abs(now - known.asked_at) > FRESH_FOR:
            known = Roads(asked_at=now)
        origins, destinations = (sorted({key for trip in needs.trips for key in trip[end]}) for end in (0, 1))
        table = known.minutes.reindex(index=origins, columns=destinations)
        minutes, is_new = table.to_numpy(float, copy=True), False
        gaps = {key: known.off_road_km.get(key, np.nan) for key in (*origins, *destinations)}
        for starts, ends in needs.trips:
            rows, columns = table.index.get_indexer(starts), table.columns.get_indexer(ends)
            is_missing = np.isnan(minutes[np.ix_(rows, columns)])
            rows, columns = _blocks(rows[is_missing.any(axis=1)]), _blocks(columns[is_missing.any(axis=0)])
            for some, others in product(rows, columns):
                if np.isnan(minutes[np.ix_(some, others)]).any():
                    minutes[np.ix_(some, others)], found = self._ask(table.index[some], table.columns[others])
                    gaps, is_new = gaps | found, True
        if is_new or last.value is None:
            yield Roads(pd.DataFrame(minutes, table.index, table.columns), gaps, known.asked_at), now
        else:
            yield last.value, now

    def probe(self) -> str:
        """The largest table that we ask for. Any places will do: the server moves them onto its roads."""
        places = [f"{-116.2 + number / 1000:.5f},43.60000" for number in range(2 * BLOCK)]
        minutes, _ = self._ask(places[:BLOCK], places[BLOCK:])
        if not np.isfinite(minutes).any():
            raise FeedError("It answered, but with no route between any two places.")
        return f"It gave a table of {BLOCK} by {BLOCK} times."

    def off_road_km(self, places: Sequence[str]) -> list[float]:
        """How far each place lies from the server's nearest road."""
        gaps: dict[str, float] = {}
        for start in range(0, len(places), BLOCK):
            gaps |= self._ask(places[start : start + BLOCK], places[:1])[1]
        return [gaps[place] for place in places]

    def _ask(self, starts: Sequence[str], ends: Sequence[str]) -> tuple[np.ndarray, dict[str, float]]:
        keys = [*starts, *ends]
        numbers = [str(number) for number in range(len(keys))]
        # Written out, because not every release reads an escaped semicolon.
        query = f"sources={';'.join(numbers[: len(starts)])}&destinations={';'.join(numbers[len(starts) :])}"
        address = f"{self.url.rstrip('/')}/table/v1/driving/{';'.join(keys)}?{query}"
        reply = get_json(address, attempts=2, seconds=_SECONDS)
        try:
            seconds = np.array(reply["durations"], float).reshape(len(starts), len(ends))
            on_road = [point["location"] for point in (*reply["sources"], *reply["destinations"])]
            east, north = np.array(on_road, float).reshape(len(keys), 2).T
        except (KeyError, TypeError, ValueError) as error:
            raise FeedError(f"{host_of(self.url)} did not answer with OSRM's table of times.") from error
        longitude, latitude = np.array([key.split(",") for key in keys], float).T
        gaps = dict(zip(keys, distance_km(latitude, longitude, north, east).tolist(), strict=True))
        return np.where(seconds >= 0, seconds / 60, np.inf), gaps


ROADS = RoadTimes()


def _blocks(rows: np.ndarray) -> list[np.ndarray]:
    return [rows[start : start + BLOCK] for start in range(0, len(rows), BLOCK)]
