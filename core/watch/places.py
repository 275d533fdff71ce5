"""What threatens each of My places, as it stands. The page and the alerts both come through here."""

import threading
from dataclasses import dataclass, replace
from enum import StrEnum
from functools import cached_property

import numpy as np
import pandas as pd
import shapely
from cachetools import LRUCache, TTLCache, cached

from ..decisions.board import seen_in_training
from ..decisions.dispatch.hot import unreported_spots
from ..heat.unreported import recent_spots
from ..identity.merging import all_ids
from ..ignitions.model import Model, model_before
from ..places.sphere import is_placed
from ..sources.my_places import Place, Places
from ..sources.official import official_as_of
from ..sources.predictions import LARGE_ACRES
from ..sources.zones import conform_zones
from ..weather.report import Weather
from ..zones.chances import ThreatModels, load_threat_models
from ..zones.forecaster import ThreatForecaster
from ..zones.geometry import boxes_around
from ..zones.situation import Situation
from ..zones.threat import REACH_KM
from .board import Board, build_board, log_revision
from .heat import SeenHeat, heat_revision
from .known import read_log
from .listing import Listing
from .live import Watch
from .places_fires import as_zones, fires_at_places, fires_of_spots, spots_at_places
from .places_rules import SPOT_LIMIT, Stage
from .places_sources import (
    Freshness,
    SourceAge,
    orders_at_places,
    source_ages,
    states_of,
    unseen_by_satellite,
)
from .shipped import shipped_model
from .threat import live_zones, mapped_situation, threat_revision
from .threat_reports import AS_REPORTED, with_reports_of
from .weather import weather_for, weather_revision

REFRESH = pd.Timedelta(minutes=5)  # fires age even when nothing arrives

_MARGIN_KM = 15  # beyond the threat's reach, for the fires that may claim the same heat


class Standing(StrEnum):
    """Of a place, the gravest first."""

    OFFICIAL = "official"  # a recent order or warning lies on it
    THREATENED = "threatened"  # by a fire that is worth an alert
    HEAT = "heat"  # lasting heat with no report, within its trigger distance
    UNKNOWN = "unknown"  # nothing is seen to threaten it, but a source is down
    NOTED = "noted"  # an advisory lies on it, or a status that was given long ago
    NEARBY = "nearby"  # only fires that are small, quiet or far
    CLEAR = "clear"


@dataclass(frozen=True, eq=False)
class PlacesSituation:
    """Each table has `place_id`, and its most urgent row first."""

    places: Places
    as_of: pd.Timestamp
    fires: pd.DataFrame  # `places_fires.FIRE_COLUMNS`, and `ids`: each that it has or had, a spot's too
    spots: pd.DataFrame  # `spots_at_places`
    orders: pd.DataFrame  # `orders_at_places`
    states: pd.Series  # by place: two letters, or none
    heat: SeenHeat
    unseen: frozenset[str]  # the places where no heat is no news: `unseen_by_satellite`
    is_exercise: bool  # or a replay, or a list of another day
    seen_in_training: bool
    link: tuple[tuple[str, str], ...]  # what an address needs, to open the same list
    notices: tuple[str, ...]
    sources: tuple[SourceAge, ...] = ()

    @cached_property
    def standings(self) -> dict[str, Standing]:
        """By `place_id`, the gravest first."""
        down = {source.state for source in self.sources if source.is_down}
        holds = {
            Standing.OFFICIAL: self.orders["place_id"][self.orders["is_pressing"]],
            Standing.THREATENED: self.fires["place_id"][self.fires["stage"] > Stage.NONE],
            Standing.HEAT: self.spots["place_id"],
            Standing.UNKNOWN: self.states.index[self.states.isin(down) | ("" in down)],
            Standing.NOTED: self.orders["place_id"],
            Standing.NEARBY: self.fires["place_id"],
            Standing.CLEAR: self.states.index,
        }
        found: dict[str, Standing] = {}
        for standing, place_ids in holds.items():
            for place_id in place_ids.tolist():
                found.setdefault(place_id, standing)
        return found

    def place(self, place_id: str | None) -> Place | None:
        return self._by_id.get(place_id or "")

    def fire(self, place_id: str, any_id: str | None) -> pd.Series | None:
        own = self.fires[self.fires["place_id"] == place_id]
        return next((fire for _, fire in own.iterrows() if any_id in fire["ids"]), None)

    def holds(self, place_id: str | None, any_id: str) -> bool:
        """Whether a fire, or a spot of heat, is listed near a place."""
        spots = self.spots["spot_id"][self.spots["place_id"] == place_id]
        return self.fire(place_id or "", any_id) is not None or any_id in spots.tolist()

    def with_news(self, first_id: str | None = None) -> list[Place]:
        """The places with a fire, heat or an official status: one that is asked for, then the gravest."""
        listed = {
            key for table in (self.fires, self.spots, self.orders) for key in table["place_id"].tolist()
        }
        ids = sorted((key for key in self.standings if key in listed), key=lambda key: key != first_id)
        return [self._by_id[key] for key in ids]

    def knows_orders(self, place_id: str) -> bool:
        """Whether a current source of official statuses covers a place. Without one, no order is no news."""
        own = (source for source in self.sources if source.kind == "orders")
        return any(one.state == self.states[place_id] and one.freshness == Freshness.FRESH for one in own)

    @cached_property
    def _by_id(self) -> dict[str, Place]:
        return {place.place_id: place for place in self.places}


def places_situation(
    watch: Watch, listing: Listing, places: Places, model: Model | None = None
) -> PlacesSituation:
    """Worked out again only when a source, the log or the places change. Its `sources` are always current.

    The chances are the shipped model's or, for a replay, those of one that never saw its day.
    """
    is_live = listing.follows_clock and listing.feed_revision is not None
    key = (
        watch,
        places,
        id(model),
        (listing.kind, listing.source, listing.book, listing.is_stale, listing.missing),
        (listing.feed_revision, listing.as_of.floor(REFRESH)) if is_live else (listing.digest, listing.as_of),
        log_revision(listing.book),
        heat_revision(listing, watch),
        (threat_revision(watch), weather_revision(watch)) if listing.is_today else None,
    )
    found, _ = _situation(key, watch, listing, places, model)
    return replace(found, sources=source_ages(listing, found.heat, watch.snapshot(), set(found.states)))


@cached(TTLCache(4, 2 * REFRESH.total_seconds()), lambda key, *_: key, condition=threading.Condition())
def _situation(
    key: tuple, watch: Watch, listing: Listing, places: Places, given: Model | None
) -> tuple[PlacesSituation, Model | None]:
    """The model is held too, so that no other can take the `id` in the key."""
    replayed = listing.replayed_from
    model = given or (model_before(replayed) if replayed else None) or shipped_model()
    zones, states, reach = _ground(places)
    board = build_board(_narrowed(listing, reach), model, AS_REPORTED, watch)
    situation = with_reports_of(mapped_situation(watch, listing, None), board, takes_exercise=True)
    as_of, is_simulated = situation.now or board.as_of, bool(listing.fires["is_exercise"].any())
    forecaster = ThreatForecaster(_with_near_perimeters(situation, reach), None, _threat_models(replayed))

    areas, area_notices = _official_areas(watch, situation, zones, as_of)
    orders = orders_at_places(areas, zones, as_of)
    is_sure = (orders["official"] == "order") & orders["official_disagreement"].isna() & ~orders["is_old"]
    zones = zones.assign(
        is_ordered=zones["zone_id"].isin(orders["place_id"][is_sure & ~orders["is_partial"]])
    )

    def weather_at(fires: pd.DataFrame) -> Weather:
        return weather_for(fires.assign(is_exercise=is_simulated), as_of, listing.is_today, watch)

    fires = fires_at_places(
        forecaster.fires, forecaster.situation.perimeters, zones, forecaster.models, as_of, weather_at
    )
    ids = _ids(forecaster, board) if len(fires) else {}
    spots = spots_at_places(unreported_spots(board.known, board.heat.record, board.as_of, SPOT_LIMIT), zones)
    is_listed = board.assessed["fire_id"].isin(fires["report_id"])
    log_faults = [str(board.log_fault)] if board.log_fault else []
    found = PlacesSituation(
        places,
        as_of,
        fires.assign(ids=fires["fire_id"].astype(object).map(ids)),
        spots,
        orders,
        states,
        board.heat,
        unseen_by_satellite(zones, board.heat),
        is_exercise=is_simulated or not listing.is_today,
        seen_in_training=bool(seen_in_training(board.assessed[is_listed], model).any()),
        link=listing.link,
        notices=tuple(dict.fromkeys([*listing.notices, *situation.notices, *area_notices, *log_faults])),
    )
    return found, given


@cached(LRUCache(4), lock=threading.Lock())
def _threat_models(replayed: pd.Timestamp | None) -> ThreatModels:
    return load_threat_models(replayed=replayed)


@cached(LRUCache(4), lock=threading.Lock())
def _ground(places: Places) -> tuple[pd.DataFrame, pd.Series, shapely.STRtree]:
    zones = as_zones(places)
    boxes = boxes_around(zones["geometry"].to_numpy(), REACH_KM + _MARGIN_KM)
    return zones, states_of(zones), shapely.STRtree(boxes)


def _is_in(shapes: np.ndarray, reach: shapely.STRtree) -> np.ndarray:
    return np.isin(np.arange(len(shapes)), reach.query(shapes)[0])


def _narrowed(listing: Listing, reach: shapely.STRtree) -> Listing:
    """Without the small fires that are far from every place, unless a desk has moved or resized them."""
    fires, state = listing.fires, read_log(listing.book)[0]
    is_kept = _is_in(shapely.points(fires[["longitude", "latitude"]].to_numpy(float)), reach)
    is_kept |= ~is_placed(fires["latitude"], fires["longitude"]) | (fires["acres"] >= LARGE_ACRES).to_numpy()
    is_kept |= fires.index.isin(all_ids(fires)[lambda ids: ids.isin([*state.positions, *state.sizes])].index)
    digest = f"{listing.digest} {np.packbits(is_kept).tobytes().hex()}"
    return replace(listing, fires=fires[is_kept].reset_index(drop=True), digest=digest)


def _with_near_perimeters(situation: Situation, reach: shapely.STRtree) -> Situation:
    """Far fires stay among the reports, where they are only circles, and cost little."""
    perimeters = situation.perimeters
    near = perimeters["fire_id"][_is_in(perimeters["geometry"].to_numpy(), reach)]
    return replace(situation, perimeters=perimeters[perimeters["fire_id"].isin(near)])


def _ids(forecaster: ThreatForecaster, board: Board) -> dict[str, tuple[str, ...]]:
    """For each fire: its id on the board, its perimeters', its other records', and its heat's as a spot."""
    fires, reports = forecaster.fires, forecaster.situation.reports
    found = {key: [own] for key, own in fires["report_id"].fillna(fires.index.to_series()).items()}
    records = all_ids(reports)
    owners = forecaster.report_ids.fillna(reports["fire_id"])[records.index]
    others = [*zip(fires.index, fires.index, strict=True), *zip(records, owners, strict=True)]
    if board.heat.record is not None and fires["hot"].notna().any():
        others += fires_of_spots(recent_spots(board.heat.record, board.as_of, SPOT_LIMIT), fires).items()
    for other, key in others:
        found.get(key, []).append(other)
    return {key: tuple(dict.fromkeys(ids)) for key, ids in found.items()}


def _official_areas(
    watch: Watch, situation: Situation, zones: pd.DataFrame, as_of: pd.Timestamp
) -> tuple[pd.DataFrame, tuple[str, ...]]:
    if situation.is_current:
        live = live_zones(watch, False, zones["geometry"].to_numpy())
        return live.table, live.notices
    return official_as_of(
        conform_zones(pd.DataFrame()) if situation.zones is None else situation.zones, as_of
    ), ()
