"""What is published. Every column is named here, so nothing of the log or of a desk can slip out."""

import threading
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
import shapely
from cachetools import TTLCache, cached

from ..decisions.dispatch.areas import Area, require_real
from ..decisions.threat_areas import ids_in_or_beside, zones_in_area
from ..places.sphere import is_placed
from ..shift.book import real_book
from ..sources.feeds.feed import Feed
from ..sources.feeds.goes import SATELLITES
from ..sources.feeds.perimeter_layers import PERIMETER_LAYERS
from ..sources.feeds.status_layers import status_layers_under
from ..sources.incidents import FIRES
from ..watch.board import Board, BoardChoices, build_board, log_revision
from ..watch.feeds import FEEDS
from ..watch.listing import live_listing
from ..watch.live import Watch
from ..watch.shipped import shipped_model
from ..watch.threat import build_threat
from ..watch.threat_reports import fires_weather
from ..weather.live import FORECAST
from ..zones.features import fire_features, hot_area
from ..zones.forecast import WORTH_NAMING, ThreatForecast
from ..zones.forecaster import ThreatForecaster
from ..zones.geometry import Shapes
from ..zones.kept import kept_revision
from ..zones.model import HORIZONS
from ..zones.scenario_plan import Plan
from ..zones.situation import knows_statuses
from ..zones.threat import CHANCE_COLUMNS, DEFAULT_RADIUS_KM
from ..zones.timetable import Timetable, make_timetable

TITLES = {
    "ranked": "Ranked fires",
    "fires": "Fires",
    "heat": "Satellite heat",
    "scenario": "Wind scenario",
    "zones": "Threatened zones",
}
REFRESH_SECONDS = 60
GOOD_FOR = pd.Timedelta(minutes=10)  # a GIS goes on showing its last copy when this server is gone

_NOTES = {
    "ranked": "Our estimate. No chance means unknown, not low.",
    "fires": "The newest perimeter, or a circle of the reported size.",
    "heat": "Satellite pixels, a mile or more across. Not a perimeter.",
    "scenario": "Planning scenario, not a forecast.",
    "zones": "Our estimate, not an order. A zone that is not shown is not thereby safe.",
}
_RANKED = [
    *("fire_id", "name", "rank", "group", "flags", "chance", "acres", "percent_contained", "heat_mw"),
    *("discovered_at", "town", "county", "state", "time"),
]
_ZONES = [
    *("zone_id", "zone_name", "status", "fire_id", "fire_name", "basis", "gap_km", "radius_km"),
    *CHANCE_COLUMNS,
    *(f"time_{hours}h" for hours in HORIZONS),
    *("closing_fast", "may_be_within", "arrival", "arrival_basis", "decide_by"),
    *("population", "population_is_estimate", "official_status", "official_source", "official_since"),
    *("official_disagreement", "official_unknown", "time"),
]
_DEGREE_STEP = 1e-5  # about a meter


@dataclass(frozen=True, eq=False)
class Layer:
    """One kind of shape, as ArcGIS requires. `time` is what a row shows, and `as_of` when it was made."""

    name: str
    table: pd.DataFrame
    shapes: Shapes
    as_of: pd.Timestamp
    stale_sources: tuple[str, ...]

    @property
    def is_unknown(self) -> bool:
        """Empty for want of a source, which must not pass for a quiet day."""
        return self.table.empty and bool(self.stale_sources)


class Publication:
    """An area's live fires at one moment. Each layer is made when it is first asked for."""

    def __init__(self, watch: Watch, area: Area) -> None:
        self._watch, self._listing = watch, live_listing(watch)
        self._area = require_real(area, self._listing.fires)
        self._snapshot, self._model = watch.snapshot(), shipped_model()
        self._layers: dict[str, Layer] = {}
        self._making = threading.Lock()

    def layer(self, name: str) -> Layer:
        with self._making:
            if name not in self._layers:
                makers = {"ranked": self._ranked, "heat": self._heat, "zones": self._zones}
                makers |= {"fires": self._fires, "scenario": self._scenario}
                self._layers[name] = self._stamped(name, *makers[name]())
            return self._layers[name]

    def _ranked(self) -> tuple[pd.DataFrame, Shapes, list[str]]:
        fires = self._board.fires
        fires = fires[~fires["fire_id"].isin(self._private_ids)]
        table = fires.assign(chance=fires["probability"].where(fires["has_chance"]))
        table["time"] = table["discovered_at"].clip(lower=self._listed_at).fillna(self._listed_at)
        points = shapely.points(fires["longitude"], fires["latitude"])
        points[~is_placed(fires["latitude"], fires["longitude"])] = None
        return table[_RANKED], points, self._down(SATELLITES)

    def _fires(self) -> tuple[pd.DataFrame, Shapes, list[str]]:
        table, shapes = self._features("fire", "basis", "acres")
        is_mapped = table["fire_id"].isin(self._forecast.mapped.index)
        table["time"] = table["time"].where(is_mapped, self._listed_at)
        return table, shapes, self._down(PERIMETER_LAYERS)

    def _heat(self) -> tuple[pd.DataFrame, Shapes, list[str]]:
        table, shapes = self._features("heat", "heat_mw")
        spots = self._board.unreported
        unreported = pd.DataFrame({"heat_mw": spots["heat_mw"], "time": spots["heat_at"]})
        pixels = [hot_area(point) for point in shapely.points(spots["longitude"], spots["latitude"])]
        table = pd.concat([table.assign(is_reported=True), unreported.assign(is_reported=False)])
        is_blind = self._board.heat.record is None or self._board.heat.is_stale
        down = self._down(SATELLITES) or [TITLES["heat"]] * is_blind
        return table, np.array([*shapes, *pixels], object), down

    def _scenario(self) -> tuple[pd.DataFrame, Shapes, list[str]]:
        down = self._down([*PERIMETER_LAYERS, *SATELLITES, FORECAST])
        windless = [FORECAST.title] * bool(self._timetable.windless and not self._timetable.scenarios)
        return *self._features("scenario", "hours"), [*down, *windless]

    def _zones(self) -> tuple[pd.DataFrame, Shapes, list[str]]:
        forecast, zones = self._forecast, self._timetable.zones
        is_said = zones["official"].notna() | zones["official_unknown"].notna()
        zones = zones[is_said | zones["decide_by"].notna() | (zones["prob_72h"] >= WORTH_NAMING)]
        zones = zones_in_area(zones, self._forecaster, self._area) if len(zones) else zones
        table = replace(forecast, zones=zones).export().join(zones[["arrival", "arrival_basis", "decide_by"]])
        none = "none listed" if knows_statuses(self._forecaster.zones_round(None)) else "not known"
        shapes = zones["geometry"].to_numpy()
        unsaid = (table["official_part"] + " on part of it").fillna(none)
        unsaid = unsaid.mask(table["official_unknown"].notna(), "not understood")
        table = table.assign(official_status=table["official_status"].fillna(unsaid), time=forecast.as_of)
        statuses = status_layers_under(self._forecaster.shapes(None))
        return table[_ZONES], shapes, self._down([*PERIMETER_LAYERS, *SATELLITES, *statuses])

    def _features(self, kind: str, *columns: str) -> tuple[pd.DataFrame, Shapes]:
        scenarios = self._timetable.scenarios if kind == "scenario" else {}
        table, shapes = fire_features(self._forecast, scenarios, [kind])
        table = table.reindex(columns=["fire_id", "fire_name", *columns, "time"])
        is_wanted = table["fire_id"].isin(self._fire_ids).to_numpy()
        return table[is_wanted], shapes[is_wanted]

    def _stamped(self, name: str, table: pd.DataFrame, shapes: Shapes, down: list[str]) -> Layer:
        is_list_old = self._listing.is_stale or bool(self._listing.missing)
        stale, as_of = tuple(dict.fromkeys([FIRES.title] * is_list_old + down)), self._board.as_of
        table = table.reset_index(drop=True).assign(
            as_of=as_of,
            good_until=as_of + GOOD_FOR,
            is_stale=bool(stale),
            stale_sources=", ".join(stale),
            note=_NOTES[name],
        )
        if name != "ranked":
            shapes = shapely.set_precision(_as_areas(shapes), _DEGREE_STEP)
        return Layer(name, table, shapes, as_of, stale)

    def _down(self, feeds: Iterable[Feed[Any]]) -> list[str]:
        now = pd.Timestamp.now("UTC")
        return [feed.title for feed in feeds if self._snapshot[feed].is_down(now)]

    @property
    def _listed_at(self) -> pd.Timestamp:
        return self._listing.fetched_at or self._board.as_of

    @cached_property
    def _board(self) -> Board:
        return build_board(self._listing, self._model, BoardChoices(self._area), self._watch)

    @cached_property
    def _private_ids(self) -> pd.Series:
        """A fire from someone's own file stays on every desk's board while it holds an engine."""
        known = self._board.known
        is_public = known["source"].isin(self._listing.fires["source"].unique()) | known["is_called_in"]
        return known["fire_id"][known["has_left_feed"] & ~is_public]

    @cached_property
    def _forecaster(self) -> ThreatForecaster:
        whole = build_threat(self._watch, self._listing)
        if self._private_ids.empty:
            return whole
        reports = whole.situation.reports
        public = replace(whole.situation, reports=reports[~reports["fire_id"].isin(self._private_ids)])
        return ThreatForecaster(public, whole.census, whole.models)

    @cached_property
    def _forecast(self) -> ThreatForecast:
        return self._forecaster.forecast(None, self._forecaster.latest, DEFAULT_RADIUS_KM)

    @cached_property
    def _fire_ids(self) -> list[str]:
        return ids_in_or_beside(self._forecast.counted, self._forecaster, self._area)

    @cached_property
    def _timetable(self) -> Timetable:
        weather, _ = fires_weather(self._watch, self._forecaster, self._forecast)
        return make_timetable(self._forecast, Plan(), weather, self._fire_ids)


def publication(watch: Watch, area: Area) -> Publication:
    """The same one until a feed, the log or the kept zones change, or a minute has passed."""
    revisions = watch.snapshot().revision(*FEEDS), log_revision(real_book()), kept_revision()
    return _publication(watch, area, revisions)


@cached(TTLCache(8, REFRESH_SECONDS), lock=threading.Lock())
def _publication(watch: Watch, area: Area, _: tuple) -> Publication:
    return Publication(watch, area)


def _as_areas(shapes: Shapes) -> Shapes:
    """A zone may be given as a point or a line, and a layer holds polygons alone."""
    is_plain = np.isin(
        shapely.get_type_id(shapes), [shapely.GeometryType.POLYGON, shapely.GeometryType.MULTIPOLYGON]
    )
    shapes = shapely.make_valid(shapes, method="structure", keep_collapsed=True)
    is_odd = ~is_plain | (shapely.area(shapes) == 0)
    shapes[is_odd] = shapely.buffer(shapes[is_odd], 20 * _DEGREE_STEP, quad_segs=3)
    return shapes
