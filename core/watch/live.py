"""The watch: the one owner of live data. Everything else reads its snapshots."""

import threading
import time
from collections.abc import Callable, Collection, Iterable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Any

import pandas as pd

from ..sources.feeds.feed import Feed, Needs, Reading, look, restored
from ..sources.incidents import FIRES
from .feeds import FEEDS
from .needs import Requests, needs_of_live_fires
from .repeating import Repeating
from .snapshot import Snapshot

FIRST_ANSWER_SECONDS = 3.0
IN_TIME_SECONDS = 10.0  # that a command gives a feed which it can do without

_NOTHING = Needs()


class Watch:
    """Once started it polls every feed in the background, and `snapshot` returns at once.

    Until then, as in a command, `snapshot` first asks the feeds that it is given. If it `asks_once`,
    it asks again only those that follow needs.
    """

    def __init__(self, feeds: Iterable[Feed[Any]] = FEEDS, asks_once: bool = False) -> None:
        self._asks_once = asks_once
        self._feeds = tuple(feeds)
        self._snapshot = Snapshot({})
        self._requests = Requests()
        self._changed = threading.Condition()
        self._turns: dict[Feed[Any], int] = dict.fromkeys(self._feeds, 0)  # begun
        self._begun_at: dict[Feed[Any], float] = {}  # of each feed's last turn that has ended
        self._first_at: dict[Feed[Any], float] = {}  # when its first began
        self._asked_ahead: dict[Feed[Any], float] = {}
        self._polls: dict[Feed[Any], Repeating] = {}
        self._followers: list[tuple[Collection[Feed[Any]], Repeating]] = []
        self._started_at: float | None = None
        self._others_after: threading.Event | None = None

    def start(self, others_after: threading.Event | None = None) -> None:
        """The fires are asked for at once. The other feeds, and what follows any, may be made to wait."""
        self._others_after = others_after
        self._polls = {
            feed: Repeating(feed.title, partial(self._look, feed), feed.every.total_seconds())
            for feed in self._feeds
        }
        self._started_at = time.monotonic()
        for feed, poll in self._polls.items():
            poll.start(None if feed is FIRES else others_after)

    def stop(self) -> None:
        for repeating in (*self._polls.values(), *(follower for _, follower in self._followers)):
            repeating.stop()

    def follow(
        self, feeds: Collection[Feed[Any]], name: str, work: Callable[[], bool], every_seconds: float
    ) -> None:
        """Do some work whenever one of some feeds brings news, and at least so often."""
        follower = Repeating(name, work, every_seconds)
        self._followers.append((feeds, follower))
        follower.start(self._others_after)

    def snapshot(self, *feeds: Feed[Any], needs: Needs = _NOTHING) -> Snapshot:
        """The newest readings. Ground in `needs` that is not yet covered is sent for, and comes later."""
        is_new = self._requests.add(needs)
        if self._started_at is None:
            if self._asks_once:
                feeds = tuple(one for one in feeds if one.follows_needs or not self.has_asked(one))
            with ThreadPoolExecutor(max(len(feeds), 1)) as pool:
                list(pool.map(self._look, feeds))
        elif is_new:
            self._wake_for_needs()
        return self._snapshot

    def ask_ahead(self, *feeds: Feed[Any]) -> None:
        """Until it is started: ask some feeds once, in the background. The command may end before they do."""
        for feed in feeds if self._started_at is None else ():
            if feed in self._feeds and not self._turns[feed] and feed not in self._asked_ahead:
                self._asked_ahead[feed] = time.monotonic()
                threading.Thread(target=self._look, args=(feed,), daemon=True).start()

    def snapshot_in_time(self, *feeds: Feed[Any]) -> Snapshot:
        """As `snapshot`, but a command goes on without the feeds that are slow."""
        self.ask_ahead(*feeds)
        for feed in self._asked_ahead.keys() & feeds:
            since = self._asked_ahead[feed]
            self._wait([feed], since, since + IN_TIME_SECONDS - time.monotonic())
        return self._snapshot

    def has_asked(self, feed: Feed[Any]) -> bool:
        """Whether a turn of this feed has ended, well or not."""
        return feed in self._begun_at

    def wait_for_first(self, feed: Feed[Any]) -> None:
        """In a feed's first moments, let the answer that is on its way arrive."""
        if self._started_at is not None and feed in self._polls:
            now = time.monotonic()
            self._wait([feed], self._started_at, self._first_at.get(feed, now) + FIRST_ANSWER_SECONDS - now)

    def catch_up(self, *feeds: Feed[Any], seconds: float) -> None:
        """Have some feeds take a turn now, and wait so long for it. Never for a page."""
        if self._started_at is not None:
            since = time.monotonic()
            for feed in feeds:
                self._polls[feed].wake()
            self._wait([feed for feed in feeds if not self._snapshot[feed].failure], since, seconds)

    def _wait(self, feeds: list[Feed[Any]], since: float, seconds: float) -> None:
        with self._changed:
            self._changed.wait_for(
                lambda: all(self._begun_at.get(feed, -1) >= since for feed in feeds), max(seconds, 0)
            )

    def _look(self, feed: Feed[Any]) -> bool:
        begun_at, turn = time.monotonic(), self._turns[feed] + 1
        self._turns[feed] = turn
        self._first_at.setdefault(feed, begun_at)
        if feed not in self._snapshot.readings:
            self._publish(restored(feed), turn)
        if not feed.is_off:
            now = pd.Timestamp.now("UTC")
            for reading in look(self._snapshot[feed], now, partial(self._needs, feed, now)):
                self._publish(reading, turn)
        with self._changed:
            self._begun_at[feed] = begun_at
            self._changed.notify_all()
        return self._snapshot[feed].failure is None

    def _needs(self, feed: Feed[Any], now: pd.Timestamp) -> Needs:
        if not feed.follows_needs:
            return _NOTHING
        own = _NOTHING if self._started_at is None else needs_of_live_fires(self._snapshot, now)
        return self._requests.joined_with(own)

    def _publish(self, reading: Reading[Any], turn: int) -> None:
        feed = reading.feed
        with self._changed:
            if turn != self._turns[feed]:
                return  # this turn was given up on, and a later one knows better
            is_news = reading.revision != self._snapshot[feed].revision
            self._snapshot = self._snapshot.with_reading(reading)
        if is_news:
            for followed, follower in self._followers:
                if feed in followed:
                    follower.wake()
            if not feed.follows_needs:
                self._wake_for_needs()

    def _wake_for_needs(self) -> None:
        for feed, poll in self._polls.items():
            if feed.follows_needs:
                poll.wake()
