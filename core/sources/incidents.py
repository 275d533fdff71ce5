"""Today's fires, from the national WFIGS feed and CAL FIRE's list."""

import os
import threading
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta
from functools import partial

import pandas as pd
from cachetools import LRUCache, cached

from ..errors import FeedError, UserError
from ..settings import feed_url
from .feeds import saved
from .feeds.arcgis import query_features
from .feeds.calfire import merge_calfire
from .feeds.feed import NO_ANSWER, Caution, Feed, Needs, Reading, failure_in_words, look, when
from .feeds.growth import note_growth
from .feeds.odd_records import Features, read_around_odd
from .feeds.web import get_json
from .fires import fires_from_table
from .options import ReadOptions
from .predictions import LARGE_ACRES
from .schema import TIME, WHOLE_ROW, conform
from .tables.json_records import POINT_LATITUDE, POINT_LONGITUDE, feature_table
from .tables.times import parse_times

WFIGS_URL = (
    "https://services3.arcgis.com/T4QMspbfLg3qTGWY/arcgis/rest/services/"
    "WFIGS_Incident_Locations_Current/FeatureServer/0/query"
)
CALFIRE_URL = "https://incidents.fire.ca.gov/umbraco/api/IncidentApi/GeoJsonList?inactive=false"
REFRESH_SETTING = "SECOND_ENGINE_REFRESH_SECONDS"
CALFIRE_SECONDS = 5  # and one attempt: a secondary feed must not hold up the board
CALFIRE_COPY_LASTS = timedelta(hours=6)
# A layer that is being reloaded answers with a few records and no error.
SHRINK_WINDOW = timedelta(hours=3)

# Both agencies write US numbers and dates, so no record can raise a question about the whole list.
_OPTIONS = ReadOptions(
    time_zone="UTC",
    containment_unit="percent",
    swap_coordinates=False,
    decimal=".",
    day_first=False,
    west=False,
    midnight_is_date=False,
)
_EDITED = "ModifiedOnDateTime_dt"


@dataclass(frozen=True)
class FireList:
    fires: pd.DataFrame
    source: str
    fetched_at: pd.Timestamp
    is_stale: bool = False  # the feed failed or has gone silent, and this is the last good list
    notices: tuple[str, ...] = ()


class FireFeed(Feed[FireList]):
    name, title, default_url = "incidents", "WFIGS fires", WFIGS_URL

    @property
    def every(self) -> timedelta:
        try:
            return timedelta(seconds=max(float(os.environ.get(REFRESH_SETTING) or 60), 1))
        except (ValueError, OverflowError) as error:
            raise UserError(f"{REFRESH_SETTING} must be a number of seconds.") from error

    def fetch(
        self, last: Reading[FireList], needs: Needs, now: datetime
    ) -> Iterator[tuple[FireList, datetime]]:
        with ThreadPoolExecutor(1) as pool:
            calfire = pool.submit(_calfire_reply)
            national = saved.fetch_or_saved(self.name, self.url, self._believable)
        # With a disk that takes no copy, the saved list may be older than the one in hand.
        if not (national.failure and last.fetched_at and national.fetched_at < last.fetched_at):
            yield self._joined(national, calfire.result()), national.fetched_at
        if national.failure:
            raise FeedError(national.failure)

    def restore(self) -> tuple[FireList, datetime] | None:
        national = saved.load(self.name, self.url)
        if national is None:
            return None
        calfire = saved.load("calfire", calfire_url())
        is_usable = calfire and abs(national.fetched_at - calfire.fetched_at) <= CALFIRE_COPY_LASTS
        return self._joined(national, calfire if is_usable else None), national.fetched_at

    def is_news(self, before: FireList, after: FireList) -> bool:
        is_same = before.fires.drop(columns="as_of").equals(after.fires.drop(columns="as_of"))
        return not (is_same and before.notices == after.notices)

    def probe(self) -> str | Caution:
        fires = _fires(self._ask(), "WFIGS")
        is_new = fires["discovered_at"] > pd.Timestamp.now("UTC") - pd.Timedelta(days=1)
        found = (
            f"{len(fires):,} records, {is_new.sum():,} under a day old, {fires['problem'].count():,} "
            f"unreadable; the newest was discovered {fires['discovered_at'].max():%Y-%m-%d %H:%M} UTC."
        )
        if is_new.any() or "?" in self.url:  # a list that is filtered may well have no new fire
            return found
        return Caution(found, "It seems frozen. Check this server's clock, or ask NIFC about an outage.")

    def _ask(self) -> Features:
        if not (features := query_features(self.url, seconds=10)):
            raise FeedError("It sent an empty list, which the nation's list of fires never is.")
        return features

    def _believable(self) -> Features:
        """Only such a reply may replace the last good one."""
        _fires(features := self._ask(), "WFIGS")
        if last := saved.load(self.name, self.url):
            saved.refuse_shrunken(len(last.data), len(features), _now() - last.fetched_at, SHRINK_WINDOW)
        return features

    def _joined(self, national: saved.Saved, calfire: saved.Saved | FeedError | None) -> FireList:
        fetched_at = pd.Timestamp(national.fetched_at).floor("s")
        fires, source, notices = _fires(national.data, "WFIGS"), "WFIGS", []
        edited = parse_times(feature_table(national.data, lambda _: [_EDITED])[_EDITED], False)["time"]
        edited = edited.set_axis(fires["fire_id"]).groupby(level=0).max()
        if isinstance(calfire, FeedError):
            notices.append(f"CAL FIRE's list is missing, so sizes in California may lag. {calfire}")
        elif calfire:
            source = "WFIGS and CAL FIRE"
            if calfire.data:
                fires = merge_calfire(fires, _fires(calfire.data, "CAL FIRE"), _now())
            if calfire.failure:
                notices.append(
                    f"CAL FIRE's list is that of {when(calfire.fetched_at, _now())}. {calfire.failure}"
                )
        edited = edited.reindex(fires["fire_id"]).set_axis(fires.index)
        fires = note_growth(self.url, fires, edited, national.fetched_at)
        fires = fires.assign(as_of=pd.Series(fetched_at, fires.index, TIME))
        return FireList(fires, source, fetched_at, notices=tuple(notices))


FIRES = FireFeed()


def live_fires() -> FireList:
    """The current list, or the last good one marked stale. With neither, raises a `FeedError`.

    `as_of` is when the list was fetched.
    """
    *_, reading = look(Reading(FIRES), _now())
    return list_as_it_stands(reading, _now())


def list_as_it_stands(reading: Reading[FireList], now: datetime) -> FireList:
    """A reading's list, marked stale if the feed has failed or has not been heard from in time."""
    listed = reading.value
    if listed is None:
        raise FeedError(f"The national fire feed failed, and no earlier list is saved. {reading.failure}")
    if not reading.is_old(now):
        return listed
    cause = f"The national fire feed failed. {reading.failure}" if reading.failure else NO_ANSWER
    notice = (
        f"{cause} This is the list of {when(listed.fetched_at, now)}: fires reported since then are missing."
    )
    return replace(listed, is_stale=True, notices=(notice, *listed.notices))


def calfire_url() -> str:
    return feed_url("calfire", CALFIRE_URL)


def fetch_calfire() -> Features:
    """CAL FIRE's features, asked for now. In winter there may be none."""
    reply = get_json(calfire_url(), attempts=1, seconds=CALFIRE_SECONDS)
    features = reply.get("features") if isinstance(reply, dict) else None
    if not isinstance(features, list):
        raise FeedError("CAL FIRE sent no list of incidents.")
    if features := [feature for feature in features if isinstance(feature, dict)]:
        _fires(features, "CAL FIRE")
    return features


def _now() -> datetime:
    return datetime.now(UTC)


def _calfire_reply() -> saved.Saved | FeedError | None:
    if calfire_url().lower() == "off":
        return None
    try:
        reply = saved.fetch_or_saved("calfire", calfire_url(), fetch_calfire)
    except FeedError as error:
        return error
    return (
        FeedError(reply.failure)
        if reply.failure and _now() - reply.fetched_at > CALFIRE_COPY_LASTS
        else reply
    )


def _fires(features: Features, source: str) -> pd.DataFrame:
    """A reply is read once, to be believed and then to be used."""
    return _held_fires(features, source)[1]


@cached(LRUCache(2), lambda features, _: id(features), threading.Lock())
def _held_fires(features: Features, source: str) -> tuple[Features, pd.DataFrame]:
    """The reply is held too, so that no other can take its `id`."""
    return features, _read_all(features, source)


def _read_all(features: Features, source: str) -> pd.DataFrame:
    """A row for each feature, in order. A record that cannot be read at all keeps its place, in doubt."""
    try:
        fires, odd = read_around_odd(features, partial(_read, source=source))
    except Exception as error:
        raise FeedError(f"{source} sent records that we cannot read. {failure_in_words(error)}") from error
    is_one_large_fire = len(fires) == 1 and fires["acres"].iloc[0] >= LARGE_ACRES  # as on a winter's list
    if fires["problem"].notna().all() and not is_one_large_fire:
        raise FeedError(f"{source} sent records that we cannot read. {fires['problem'].iloc[0]}")
    if odd:
        sound = fires.set_axis(pd.RangeIndex(len(features)).difference(odd))
        doubtful = _in_doubt([features[at] for at in odd], source).set_axis(odd)
        fires = conform(pd.concat([sound, doubtful]).sort_index())
    return fires


def _read(features: Features, source: str) -> pd.DataFrame:
    fires = fires_from_table(feature_table(features), source, _OPTIONS, row_name=f"In the {source} record")
    fires.attrs = {}
    return fires


def _in_doubt(features: Features, source: str) -> pd.DataFrame:
    """What can be told of records that the reader refused, so that a dispatcher still sees them."""
    table = feature_table(features)

    def cells(*names: str) -> pd.Series:
        return table.reindex(columns=list(names)).astype(object).bfill(axis=1).iloc[:, 0]

    facts = {
        "fire_id": cells("IrwinID", "UniqueId").fillna(
            f"{source}-unread-" + table.index.to_series().astype("str")
        ),
        "name": cells("IncidentName", "Name"),
        "latitude": pd.to_numeric(cells(POINT_LATITUDE), errors="coerce"),
        "longitude": pd.to_numeric(cells(POINT_LONGITUDE), errors="coerce"),
        "acres": pd.to_numeric(cells("IncidentSize", "AcresBurned"), errors="coerce"),
    }
    fault = {"problem": f"The {source} record cannot be read.", "problem_field": WHOLE_ROW}
    return conform(pd.DataFrame(facts).assign(source=source, **fault))
