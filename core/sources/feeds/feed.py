"""What every live source is to the watch: a client with an address, a pace, and a reading with an age."""

import logging
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from typing import Generic, TypeVar

from ...errors import UserError
from ...settings import feed_url

T = TypeVar("T")

_CLOCK_SLIP = timedelta(minutes=1)

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Needs:
    """The ground that someone wants data for. Most feeds send the whole country, and ignore it."""

    places: tuple[tuple[float, float], ...] = ()  # latitude and longitude, the most urgent first
    tiles: frozenset[tuple[int, int]] = frozenset()  # west and south edges of whole degrees
    trips: frozenset[tuple[tuple[str, ...], tuple[str, ...]]] = frozenset()  # from each place to each


@dataclass(frozen=True)
class Caution:
    """What a check found, where the thing works but someone should look."""

    words: str
    to_do: str = ""


class Feed(ABC, Generic[T]):
    name: str  # in SECOND_ENGINE_<NAME>_URL, and of its saved copies
    title: str
    default_url: str
    follows_needs = False  # asked again as soon as more ground is wanted

    @property
    def url(self) -> str:
        return feed_url(self.name, self.default_url)

    @property
    def is_off(self) -> bool:
        return self.url.lower() == "off"

    @property
    def every(self) -> timedelta:
        return timedelta(minutes=2)

    @property
    def old_after(self) -> timedelta:
        """Two missed turns, and the time that a slow reply takes."""
        return 2 * self.every + timedelta(minutes=1)

    @abstractmethod
    def fetch(self, last: "Reading[T]", needs: Needs, now: datetime) -> Iterator[tuple[T, datetime]]:
        """Each fuller value as it arrives, with when its oldest part was fetched."""

    @abstractmethod
    def probe(self) -> str | Caution:
        """Ask and read as `fetch` does, but past any saved copy, and say what was found."""

    def restore(self) -> tuple[T, datetime] | None:
        """The value that this or another process last saved."""
        return None

    def is_news(self, before: T, after: T) -> bool:
        return after is not before


@dataclass(frozen=True, eq=False)
class Reading(Generic[T]):
    """The last that a feed gave. Only a success moves `fetched_at`, so old data can never look fresh."""

    feed: Feed[T]
    value: T | None = None
    fetched_at: datetime | None = None
    failure: str | None = None  # why the last attempt brought nothing newer
    revision: int = 0  # rises when the value or the failure changes

    def is_old(self, now: datetime) -> bool:
        if self.fetched_at is None:
            return False
        return self.failure is not None or not -_CLOCK_SLIP <= now - self.fetched_at <= self.feed.old_after

    def is_down(self, now: datetime) -> bool:
        """Switched on, and failing, old or silent. One that follows needs may have had nothing to fetch."""
        is_silent = self.value is None and not self.feed.follows_needs
        return not self.feed.is_off and (self.failure is not None or self.is_old(now) or is_silent)

    def notice(self, now: datetime) -> str | None:
        """What a user must know of it, if anything."""
        if self.feed.is_off:
            return None
        if self.fetched_at is None:
            lack = f"could not be had. {self.failure}" if self.failure else "have not come yet."
            return f"{self.feed.title} {lack}"
        if not self.is_old(now):
            return None
        return f"{self.feed.title}: the copy of {when(self.fetched_at, now)}. {self.failure or NO_ANSWER}"

    def with_value(self, value: T, fetched_at: datetime) -> "Reading[T]":
        is_news = self.value is None or self.feed.is_news(self.value, value)
        return replace(self, value=value, fetched_at=fetched_at, revision=self.revision + is_news)

    def with_failure(self, failure: str | None) -> "Reading[T]":
        return replace(self, failure=failure, revision=self.revision + (failure != self.failure))


NO_ANSWER = "Nothing newer has come."


def look(last: Reading[T], now: datetime, find_needs: Callable[[], Needs] = Needs) -> Iterator[Reading[T]]:
    """Ask a feed once, and give each reading that follows. Whatever goes wrong becomes its `failure`."""
    try:
        for value, fetched_at in last.feed.fetch(last, find_needs(), now):
            yield (last := last.with_value(value, fetched_at))
    except Exception as error:
        yield last.with_failure(failure_in_words(error))
    else:
        yield last.with_failure(None)


def restored(feed: Feed[T]) -> Reading[T]:
    """A reading of the saved copy. One that cannot be read is as good as none."""
    try:
        found = None if feed.is_off else feed.restore()
    except Exception as error:
        log.warning("The saved copy of %s was passed over. %s", feed.title, failure_in_words(error))
        found = None
    return Reading(feed).with_value(*found) if found else Reading(feed)


def failure_in_words(error: Exception) -> str:
    if isinstance(error, UserError):
        return str(getattr(error, "prompt", error))
    log.debug("A feed's reply could not be read.", exc_info=error)
    return f"Its reply could not be read ({type(error).__name__})."


def when(fetched_at: datetime, now: datetime) -> str:
    """`2026-07-10 22:00 UTC, 12 min ago`."""
    minutes = (now - fetched_at) // timedelta(minutes=1)
    if fetched_at > now + _CLOCK_SLIP:
        age = "which is ahead of this machine's clock"
    elif minutes < 120:
        age = f"{max(minutes, 0)} min ago"
    else:
        age = f"{minutes // 60} hours ago" if minutes < 2880 else f"{minutes // 1440} days ago"
    return f"{fetched_at:%Y-%m-%d %H:%M} UTC, {age}"
