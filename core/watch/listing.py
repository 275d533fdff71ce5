"""A list of fires at one moment, from the live feed, a file or a replay, with the log that goes with it."""

import hashlib
import threading
from dataclasses import dataclass, replace

import pandas as pd
from cachetools import TTLCache, cached

from ..decisions.dispatch.areas import fill_areas
from ..decisions.dispatch.moment import clock_doubts, known_at, newest_time, place_moment, undated
from ..errors import FeedError
from ..identity.ids import numbered_repeats
from ..shift.book import Book, practice_book, real_book
from ..shift.replay import Replay
from ..sources.incidents import FIRES, FireList, list_as_it_stands
from ..sources.schema import conform
from .live import Watch

STILL_TODAY = pd.Timedelta(hours=3)  # so long, a list goes with today's weather and perimeters
_STILL_CURRENT = pd.Timedelta(days=1)  # and so long, decisions on it are real


@dataclass(frozen=True, eq=False)
class Listing:
    fires: pd.DataFrame  # with states and counties filled in, and unique ids; `listed_id` is each as given
    digest: str  # of `fires`
    kind: str  # live, file, exercise or replay
    source: str
    as_of: pd.Timestamp
    book: Book | None  # where decisions on these fires are logged; with none, the list stands alone
    fetched_at: pd.Timestamp | None = None
    is_stale: bool = False
    notices: tuple[str, ...] = ()
    replay: Replay | None = None  # of the exercise too
    missing: str = ""  # why there is no list: an empty one must not pass for a quiet day
    failure: str = ""  # why the feed gave none
    follows_clock: bool = False  # its moment is the present
    feed_revision: int | None = None

    @property
    def is_today(self) -> bool:
        return self.kind in ("live", "file") and abs(pd.Timestamp.now("UTC") - self.as_of) <= STILL_TODAY

    @property
    def replayed_from(self) -> pd.Timestamp | None:
        """When the real day that is being replayed began."""
        return self.replay.start if self.kind == "replay" and self.replay else None

    @property
    def link(self) -> tuple[tuple[str, str], ...]:
        """What a page's address needs, to open this replay or exercise."""
        if self.kind == "replay" and self.replay:
            label = self.replay.book.name.removeprefix("replay-").rpartition("-run")[0]
            return ("fires", "replay"), ("replay", label)
        return (("fires", "exercise"),) if self.kind == "exercise" else ()

    def is_behind(self, watch: Watch) -> bool:
        """Whether the clock or the feed has moved on since. Cheap enough to ask every second."""
        if self.replay:
            return self.replay.book.now().floor("min") != self.as_of
        if self.kind != "live":
            return False
        reading, now = watch.snapshot()[FIRES], pd.Timestamp.now("UTC")
        is_older = self.follows_clock and now.floor("min") != self.as_of.floor("min")
        return is_older or reading.revision != self.feed_revision or reading.is_old(now) != self.is_stale


def live_listing(watch: Watch, moment: pd.Timestamp | None = None, time_zone: str | None = None) -> Listing:
    """The watch's newest list, now or as of a typed `moment`."""
    watch.wait_for_first(FIRES)
    reading, now = watch.snapshot(FIRES)[FIRES], pd.Timestamp.now("UTC")
    if reading.value is None and reading.failure is None:
        listing = no_listing("live", "WFIGS", "Waiting for the national fire feed.")
    else:
        try:
            listed = list_as_it_stands(reading, now)
            if moment is None and not listed.is_stale:
                news = (watch, reading.revision, real_book())
                listing = replace(_first_in_minute(news, listed, now), fetched_at=listed.fetched_at)
            else:
                listing = feed_listing(listed, now, moment, time_zone)
        except FeedError as error:
            listing = replace(
                no_listing(
                    "live", "WFIGS", "The national fire feed is not answering. This is not a quiet day."
                ),
                failure=str(error),
                notices=(f"{error} You can call fires in, or load a file under Fires.",),
            )
    return replace(listing, feed_revision=reading.revision)


@cached(TTLCache(4, 120), lambda news, _, now: (news, now.floor("min")), condition=threading.Condition())
def _first_in_minute(news: tuple, listed: FireList, now: pd.Timestamp) -> Listing:
    """A look at the feed that finds no change keeps the minute's moment, and so its scores."""
    return feed_listing(listed, now)


def is_feed_answering(watch: Watch) -> bool:
    """Never waits, so it can be asked every second."""
    reading = watch.snapshot()[FIRES]
    return reading.value is not None and not reading.is_old(pd.Timestamp.now("UTC"))


def feed_listing(
    listed: FireList, now: pd.Timestamp, moment: pd.Timestamp | None = None, time_zone: str | None = None
) -> Listing:
    fires = undated(listed.fires)
    if moment is None:
        as_of = max(now.floor("min"), min(listed.fetched_at, now.floor("s")))
        fires = listed.fires.assign(as_of=listed.fires["as_of"].clip(upper=as_of))
    else:
        as_of = place_moment(moment, fires, time_zone)
    return replace(
        _listing("live", listed.source, fires, as_of),
        fetched_at=listed.fetched_at,
        is_stale=listed.is_stale,
        notices=listed.notices,
        follows_clock=moment is None,
    )


def file_listing(
    fires: pd.DataFrame, name: str, moment: pd.Timestamp | None = None, time_zone: str | None = None
) -> Listing:
    """From `read_fires`, as of a typed `moment` or else the newest time in it."""
    as_of = newest_time(fires) if moment is None else place_moment(moment, fires, time_zone)
    notices = (*fires.attrs.get("notices", ()), *(clock_doubts(fires) if moment is None else ()))
    return replace(_listing("file", name, fires, as_of), notices=notices)


def replay_listing(kind: str, replay: Replay) -> Listing:
    """An `exercise` or a `replay`, at the time on its shared clock."""
    now = replay.book.now().floor("min")
    return Listing(*_played(replay, now), kind, replay.source, now, replay.book, replay=replay)


def no_listing(kind: str, source: str, why: str) -> Listing:
    now, fires = pd.Timestamp.now("UTC").floor("min"), conform(pd.DataFrame())
    book = practice_book("replay", "list-empty") if kind == "replay" else real_book()
    return Listing(_as_known(fires, now), "", kind, source, now, book, missing=why, follows_clock=True)


def _listing(kind: str, source: str, fires: pd.DataFrame, as_of: pd.Timestamp) -> Listing:
    """Decisions on simulated fires, or on a day long past, are practice and stay out of the real log."""
    digest = _digest(fires)
    if fires["is_exercise"].any():
        book = practice_book("exercise", f"list-{digest[:12]}")
    elif abs(pd.Timestamp.now("UTC") - as_of) > _STILL_CURRENT:
        book = practice_book("replay", f"list-{digest[:12] if kind == 'file' else as_of.date()}")
    else:
        book = real_book()
    return Listing(_prepared(digest, as_of, fires), f"{digest} {as_of}", kind, source, as_of, book)


def _digest(table: pd.DataFrame) -> str:
    """A cache key that sees every cell."""
    return hashlib.sha256(pd.util.hash_pandas_object(table).to_numpy().tobytes()).hexdigest()


@cached(TTLCache(8, 3600), lambda replay, now: (replay.book, now), threading.Lock())
def _played(replay: Replay, now: pd.Timestamp) -> tuple[pd.DataFrame, str]:
    fires = fill_areas(replay.fires_now(now))
    return fires.assign(listed_id=fires["fire_id"]), _digest(fires)


@cached(TTLCache(4, 3600), lambda digest, as_of, _: (digest, as_of), threading.Lock())
def _prepared(digest: str, as_of: pd.Timestamp, fires: pd.DataFrame) -> pd.DataFrame:
    return _as_known(fires, as_of)


def _as_known(fires: pd.DataFrame, as_of: pd.Timestamp) -> pd.DataFrame:
    fires = fill_areas(known_at(fires.reset_index(drop=True), as_of))
    fires.attrs = {}
    # Decisions name a fire by its id, so the row that stands keeps the plain one.
    is_aside = fires["problem"].notna() & fires["fire_id"].duplicated(keep=False)
    ids = fires["fire_id"].mask(is_aside, fires["fire_id"] + "~unused")
    unique = numbered_repeats(fires.assign(fire_id=ids, as_of=as_of))
    return fires.assign(fire_id=unique, listed_id=fires["fire_id"])
