"""The threat as it stands: the one road from fires, perimeters and zones to forecasts.

Pages and the handoff come through `build_threat`, and `threat` takes the same steps, so they agree for the
same moment.
"""

from __future__ import annotations

import threading
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd
import shapely
from cachetools import TTLCache, cached

from ..errors import UserError
from ..sources.feeds.feed import Feed, Needs
from ..sources.feeds.goes import SATELLITES
from ..sources.feeds.layers import JoinedLayers
from ..sources.feeds.perimeter_layers import PERIMETER_LAYERS, perimeters_in
from ..sources.feeds.places import PLACES
from ..sources.feeds.status_layers import STATUS_LAYERS, status_layers_under
from ..sources.feeds.zone_layers import ZONES, tiles_under, zones_in
from ..sources.incidents import FIRES
from ..zones.chances import load_threat_models
from ..zones.exercise import exercise_situation
from ..zones.forecaster import ThreatForecaster
from ..zones.geometry import Shapes
from ..zones.kept import kept_revision, kept_zones
from ..zones.model import SHIPPED
from ..zones.situation import Situation, file_situation, unmapped_situation
from .known import known_key, read_log
from .live import Watch

if TYPE_CHECKING:  # `threat` on perimeters alone starts sooner without them
    from ..ignitions.model import Model
    from .listing import Listing

REFRESH = pd.Timedelta(minutes=2)  # horizons expire, and layers age, even when nothing arrives

_ZONE_LAYERS: tuple[Feed[Any], ...] = (ZONES, *STATUS_LAYERS)
_AGED: tuple[Feed[Any], ...] = (FIRES, *SATELLITES, *PERIMETER_LAYERS, *_ZONE_LAYERS)
_PAST_DAY = "No perimeters for this day: forecasts rest on reports. Load some under Perimeters and zones."


def build_threat(
    watch: Watch,
    listing: Listing | None = None,
    perimeters: pd.DataFrame | None = None,
    zones: pd.DataFrame | None = None,
    census: pd.DataFrame | None = None,
    model_folder: Path = SHIPPED,
    escalation_model: Model | None = None,
) -> ThreatForecaster:
    """A user's own `perimeters` and `zones`, or those that go with the `listing`: by default, today's.

    The listed fires have the heat and the chance that the board gives them with the `escalation_model`. By
    default that is the shipped one, or for a replay one that never saw its day.
    """
    is_played = listing is not None and listing.replay is not None and perimeters is None
    clock = None if is_played else (pd.Timestamp.now("UTC").floor(REFRESH), threat_revision(watch))
    listed = listing and (listing.kind, listing.source, listing.is_stale, listing.missing)
    key = (
        watch,
        clock,
        kept_revision(),
        watch.snapshot().revision(PLACES),
        listed,
        listing and known_key(_ageless(listing, watch), read_log(listing.book)[0]),
        listing and listing.as_of.floor(REFRESH),
        id(perimeters),
        id(zones),
        id(census),
        model_folder,
        id(escalation_model),
        listing and _board_revision(listing, watch),
    )
    return _forecaster(key, watch, listing, perimeters, zones, census, model_folder, escalation_model)[0]


def threat_revision(watch: Watch) -> int:
    """Changes when a layer brings news, fails or recovers, and when the agency's zones do."""
    return watch.snapshot().revision(*PERIMETER_LAYERS, *_ZONE_LAYERS, PLACES) + kept_revision()


def _ageless(listing: Listing, watch: Watch) -> Listing:
    """The live list's digest changes each minute. Between two steps, only its news makes a new threat.

    A report that was ahead of the clock loses its `problem` when its time comes, which is news too. So is
    each minute while a source is old, since a notice tells its age.
    """
    snapshot, now = watch.snapshot(), pd.Timestamp.now("UTC")
    is_aging = any(snapshot[feed].is_old(now) for feed in _AGED)
    if is_aging or not listing.follows_clock or listing.feed_revision is None:
        return listing
    return replace(listing, digest=f"{listing.feed_revision} {listing.fires['problem'].count()}")


def _board_revision(listing: Listing, watch: Watch) -> tuple[int, int]:
    from .heat import heat_revision
    from .weather import weather_revision

    return heat_revision(listing, watch), weather_revision(watch) if listing.is_today else 0


@cached(TTLCache(6, 2 * REFRESH.total_seconds()), lambda key, *_: key, threading.Lock())
def _forecaster(
    key: tuple,
    watch: Watch,
    listing: Listing | None,
    perimeters: pd.DataFrame | None,
    zones: pd.DataFrame | None,
    census: pd.DataFrame | None,
    model_folder: Path,
    escalation_model: Model | None,
) -> tuple[ThreatForecaster, object]:
    """The tables and models are held too, so that no others can take the `id`s in the key."""
    situation = with_zones(watch, mapped_situation(watch, listing, perimeters), zones)
    if listing:
        from .threat_reports import with_board

        situation = with_board(situation, watch, listing, escalation_model, perimeters is None)
    models = load_threat_models(model_folder, listing.replayed_from if listing else None)
    return ThreatForecaster(situation, census, models), (perimeters, zones, census, escalation_model)


def with_zones(watch: Watch, situation: Situation, zones: pd.DataFrame | None) -> Situation:
    """With a user's own `zones` or else the usual ones, and for today's fires the official statuses."""
    if situation.is_current:
        situation = replace(situation, live_zones=partial(live_zones, watch, zones is None))
    if zones is not None:
        situation = situation.with_zones(zones)
    return _with_usual_zones(watch, situation) if situation.zones is None else situation


def mapped_situation(watch: Watch, listing: Listing | None, perimeters: pd.DataFrame | None) -> Situation:
    """With perimeters alone: a user's own, or those that go with the `listing`."""
    if perimeters is not None:
        situation = file_situation(perimeters)
        if listing and listing.replayed_from:
            return replace(situation, now=listing.as_of, is_current=False)
        return situation
    if listing and (listing.kind == "exercise" or listing.fires["is_exercise"].any()):
        return exercise_situation(listing.as_of)
    if listing and not listing.is_today:
        return unmapped_situation(listing.as_of, _PAST_DAY)
    for feed in PERIMETER_LAYERS:
        watch.wait_for_first(feed)
    snapshot, now = watch.snapshot(*PERIMETER_LAYERS), pd.Timestamp.now("UTC")
    live = perimeters_in([snapshot[feed] for feed in PERIMETER_LAYERS], now)
    return Situation(
        live.table,
        live.source or "no perimeters",
        now,
        is_current=True,
        fetched_at=live.fetched_at,
        is_stale=live.is_stale,
        notices=live.notices,
    )


def _with_usual_zones(watch: Watch, situation: Situation) -> Situation:
    situation = replace(situation, places=watch.snapshot(PLACES)[PLACES].value)
    try:
        return replace(situation, kept=kept_zones())
    except UserError as error:
        return replace(situation, notices=(*situation.notices, str(error)))


def live_zones(watch: Watch, needs_zones: bool, boxes: Shapes) -> JoinedLayers:
    """The areas with an official status in some boxes and, if it `needs_zones`, every other zone there."""
    tiles = tiles_under(shapely.bounds(boxes)) if needs_zones else frozenset()
    layers = status_layers_under(boxes)
    snapshot = watch.snapshot(*([ZONES] if tiles else []), *layers, needs=Needs(tiles=tiles))
    statuses = {feed: snapshot[feed] for feed in layers}
    return zones_in(tiles, snapshot[ZONES], statuses, pd.Timestamp.now("UTC"))
