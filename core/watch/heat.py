"""Which heat goes with which fires. Today's real scans go with today's real fires alone."""

import threading
from dataclasses import dataclass, replace
from functools import cache

import pandas as pd
from cachetools import TTLCache, cached

from ..decisions.dispatch.moment import newest_time, undated
from ..heat.record import Heat
from ..heat.satellites import WEST, is_western
from ..settings import is_offline
from ..sources.exercise import exercise_day
from ..sources.exercise_heat import exercise_heat
from ..sources.feeds.feed import when
from ..sources.feeds.goes import MEMORY, SATELLITES, HeldScans
from ..sources.feeds.goes_files import heat_of_scans
from ..sources.fires import EXERCISE
from ..sources.heat import heat_between
from ..sources.history import feed_at
from ..sources.incidents import FIRES
from .listing import Listing
from .live import Watch
from .snapshot import Snapshot

LIVE_FOR = pd.Timedelta(days=1)  # so long, a list goes with the watch's scans
NOAA, SIMULATED, GIVEN = "NOAA GOES", f"{EXERCISE}: simulated satellite heat", "the file given"

_LOADING = "It is still loading."
_TOO_FEW_LACKING = 3  # to be worth a notice


@dataclass(frozen=True, eq=False)
class SeenHeat:
    """The heat that a list is scored with."""

    as_of: pd.Timestamp
    record: Heat | None = None  # with nothing that was public only later; None where heat is not in use
    source: str = ""
    notices: tuple[str, ...] = ()
    is_partial: bool = False  # a satellite's live scans are late, or are still catching up

    @property
    def scanned_at(self) -> pd.Timestamp | None:
        """When the newest scan began."""
        return None if self.record is None or self.record.scans.empty else self.record.scans["time"].max()

    @property
    def is_stale(self) -> bool:
        """Heat is in use, and neither satellite has a current scan."""
        scanned_at = self.scanned_at
        return self.record is not None and not (
            scanned_at and self.as_of - scanned_at <= SATELLITES[0].old_after
        )

    def account(self) -> list[str]:
        """For a command's standard error."""
        at = self.scanned_at
        return [*([f"Heat: {self.source}, last scanned {at:%Y-%m-%dT%H:%MZ}."] if at else []), *self.notices]


def heat_for(
    listing: Listing, as_of: pd.Timestamp, watch: Watch | None, given: Heat | None = None
) -> SeenHeat:
    """What was `given`, else simulated heat for simulated fires, a replay's own, or the watch's for today's.

    A list that follows the clock moves on to the newest scan, so that none waits for the next minute.
    """
    feed = listing.fires if listing.kind != "file" else None
    if given:
        return _recorded(given, GIVEN, as_of, listing.digest, feed)
    if listing.kind == "exercise" or _is_simulated(listing.fires):
        return _simulated(as_of)
    if listing.replay and listing.replay.heat:
        return _recorded(listing.replay.heat, NOAA, as_of, listing.digest, feed)
    if listing.replay:
        return SeenHeat(as_of, notices=("No satellite heat was kept for this day.",))
    if watch and _is_live(listing):
        return _live(watch, as_of, listing.follows_clock, fetches_fires=feed is None)
    return SeenHeat(as_of)


def heat_for_rows(fires: pd.DataFrame, watch: Watch, given: Heat | None = None) -> SeenHeat:
    """For the rows of a file that are each scored at their own moment."""
    as_of = newest_time(fires)
    if given:
        heat = heat_between(given, fires["discovered_at"].min() - MEMORY, as_of)
        missed = () if len(heat.scans) else ("The heat given has no scan at the time of these fires.",)
        return SeenHeat(as_of, heat, GIVEN, missed)
    if _is_simulated(fires):
        return _simulated(as_of)
    if _is_today(as_of) and not fires["is_exercise"].any():
        return _live(watch, as_of, follows_clock=False, fetches_fires=True)
    return SeenHeat(as_of)


def heat_revision(listing: Listing, watch: Watch | None) -> int:
    """Rises when `heat_for` has news."""
    return watch.snapshot().revision(*SATELLITES, FIRES) if watch and _is_live(listing) else 0


def _is_today(as_of: pd.Timestamp) -> bool:
    return abs(pd.Timestamp.now("UTC") - as_of) <= LIVE_FOR


def _is_live(listing: Listing) -> bool:
    is_real = listing.kind in ("live", "file") and not listing.fires["is_exercise"].any()
    return is_real and _is_today(listing.as_of)


def _is_simulated(fires: pd.DataFrame) -> bool:
    return len(fires) > 0 and fires["is_exercise"].all()


def _live(watch: Watch, as_of: pd.Timestamp, follows_clock: bool, fetches_fires: bool) -> SeenHeat:
    feeds = [feed for feed in SATELLITES if not feed.is_off]
    if not feeds:
        return SeenHeat(as_of)
    if is_offline():
        return SeenHeat(as_of, notices=("No satellite heat: the network is switched off.",))
    snapshot = watch.snapshot(*feeds, *([FIRES] if fetches_fires else []))
    key = (watch, snapshot.revision(*SATELLITES, FIRES))
    heat, now = _held(key, snapshot), pd.Timestamp.now("UTC")
    if len(heat.scans) and (newest := heat.scans["first_seen"].max()) > as_of:
        as_of = max(as_of, min(newest, now.floor("s"))) if follows_clock else as_of
        heat = heat if newest <= as_of else _public_at(heat, as_of)
    failures = {
        feed.side.word: snapshot[feed].failure if feed in snapshot.readings else _LOADING for feed in feeds
    }
    held = [side for feed in feeds if (side := snapshot[feed].value)]
    gaps, backlog = _gaps(heat, as_of, failures), _backlog(held)
    store_fault = [side.store_fault for side in held if side.store_fault][:1]
    return SeenHeat(as_of, heat, NOAA, (*gaps, *store_fault, *backlog), bool(gaps or backlog))


@cached(TTLCache(2, 600), lambda key, _: key, threading.Lock())
def _held(key: tuple, snapshot: Snapshot) -> Heat:
    held = filter(None, (snapshot[feed].value for feed in SATELLITES))
    heat, listed = heat_of_scans(scan for side in held for scan in side.scans.values()), snapshot[FIRES].value
    return replace(heat, reports=undated(listed.fires) if listed else None)


@cached(TTLCache(4, 600), lock=threading.Lock())
def _public_at(heat: Heat, as_of: pd.Timestamp) -> Heat:
    return heat_between(heat, as_of - MEMORY, as_of)


@cached(TTLCache(4, 600), lambda heat, source, as_of, digest, _: (heat, as_of, digest), threading.Lock())
def _recorded(
    whole: Heat, source: str, as_of: pd.Timestamp, digest: str, feed: pd.DataFrame | None
) -> SeenHeat:
    heat = heat_between(whole, as_of - MEMORY, as_of)
    heat = heat if feed is None else replace(heat, reports=feed)
    return SeenHeat(as_of, heat, source, _gaps(heat, as_of, {feed.side.word: None for feed in SATELLITES}))


@cached(TTLCache(4, 600), lock=threading.Lock())
def _simulated(as_of: pd.Timestamp) -> SeenHeat:
    heat = heat_between(exercise_heat(), as_of - MEMORY, as_of)
    return SeenHeat(as_of, replace(heat, reports=feed_at(_exercise_day(), as_of)), SIMULATED)


_exercise_day = cache(exercise_day)


def _gaps(heat: Heat, as_of: pd.Timestamp, failures: dict[str, str | None]) -> tuple[str, ...]:
    """A notice for each side with no current scan, or one for both."""
    gaps = {}
    for feed in (feed for feed in SATELLITES if feed.side.word in failures):
        newest = heat.scans["time"][is_western(heat.scans["satellite"]) == (feed.side.post is WEST)].max()
        if not as_of - newest <= feed.old_after:
            gaps[feed.side.word] = newest
    if not gaps:
        return ()
    newest = pd.Series(gaps).max()
    lack = "no scan has come" if pd.isna(newest) else f"the last scan is that of {when(newest, as_of)}"
    causes = dict.fromkeys(filter(None, map(failures.get, gaps)))
    effect = "Heat is unknown." if len(gaps) == len(failures) else "Heat is unknown where only it can see."
    return (" ".join([f"Satellite heat, GOES {' and '.join(gaps)}: {lack}.", *causes, effect]),)


def _backlog(held: list[HeldScans]) -> tuple[str, ...]:
    if (lacking := sum(side.lacking for side in held)) <= _TOO_FEW_LACKING:
        return ()
    return (
        f"Satellite heat is catching up: {lacking:,} earlier scans are still to come, "
        "so earlier heat may be missed.",
    )
